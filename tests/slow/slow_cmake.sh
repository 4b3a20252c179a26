#!/bin/bash
# A CMake project takes the last commit from a git URL, and gets the libraries that premake builds.
# shellcheck disable=SC2317 # functions are called through check
# shellcheck source=../e2e/lib.sh
source "$(dirname "$0")/../e2e/lib.sh"
unset MAKEFLAGS MAKELEVEL

checkout=$PWD bin=$(realpath "$WEFT_BIN")
mkdir "$WORK/app" && cd "$WORK" || exit
cp "$checkout"/modules/profiler/examples/{example_minimal.c,kit/sdl_game.c} "$checkout/tests/compat/programs/c_marks.c" app
cat >app/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.18)
project(app C)
include(FetchContent)
FetchContent_Declare(weft GIT_REPOSITORY ${URL} GIT_TAG ${TAG})
FetchContent_MakeAvailable(weft)
find_package(SDL2 REQUIRED)
add_executable(minimal example_minimal.c)
target_link_libraries(minimal weft::weft)
add_executable(game sdl_game.c)
target_link_libraries(game weft-kit SDL2::SDL2)
# A library that exports itself, as Box2D does.
add_library(marks STATIC c_marks.c)
target_link_libraries(marks PUBLIC weft::compat)
install(TARGETS marks EXPORT marks)
install(EXPORT marks DESTINATION lib/cmake)
file(TOUCH ${PROJECT_BINARY_DIR}/empty.c)
add_executable(marked ${PROJECT_BINARY_DIR}/empty.c)
target_link_libraries(marked marks)
END

# The build type None leaves out optimisation, which would take most of the time.
builds() {
    { cmake -S app -B built -DCMAKE_BUILD_TYPE=None "-DURL=file://$checkout" \
        "-DTAG=$(git -C "$checkout" rev-parse HEAD)" && cmake --build built; } >"$GAME_LOG" 2>&1
}
builds || bail_out "the project builds"

marks() {
    built/minimal >"$GAME_LOG" && grep -q '^maths/count_primes ' "$GAME_LOG"
}
check "weft::weft records" marks

has_kit() {
    mkdir "$USER_DIR" && echo 'print(6 * 7, prof.get("view"))' >"$USER_DIR/autoexec.lua"
    SDL_VIDEODRIVER=dummy built/game "$USER_DIR" >"$GAME_LOG" 2>&1 &
    game_pid=$!
    wait_for '^42	[a-z]+$' && stop_game
}
check "weft-kit runs Lua in a game" has_kit

records_other_marks() {
    WEFT_CAPTURE=run.weft built/marked >"$GAME_LOG" 2>&1 &&
        "$bin/weft" stats run.weft --json | jq -e 'any(.zones[]; .name == "step" and .count == 4)' >"$GAME_LOG"
}
check "weft-compat records Tracy's marks" records_other_marks

# symbols ARCHIVE...
symbols() {
    nm -g --defined-only "$@" | awk 'NF == 3 { print $3 }' | LC_ALL=C sort -u
}

leaves_nothing_out() {
    symbols "$bin"/libweft{,-kit,-console,-compat}.a >expected
    grep -qx weft_kit_create expected && symbols built/_deps/weft-build/*.a | diff expected - >"$GAME_LOG"
}
check "the libraries define the same symbols as premake's" leaves_nothing_out
finish
