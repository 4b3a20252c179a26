#!/bin/bash
# Programs with other profilers' marks: how they start and end, who ends frames, and libraries.
# shellcheck disable=SC2317 # the functions are called through `check`
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=expected.sh
source "$checkout/tests/compat/expected.sh"

# ---- Frames ----

# repeated TEXT TIMES
repeated() {
    local i
    for ((i = 0; i < $2; i++)); do printf %s "$1"; done
}

# Two places of one profiler are seen to take turns only when the first comes again.
compile "gcc -O2" weft-compat frame_places.c || bail_out "frame_places.c builds"
check "a library's FrameMark does not double the game's frames" prints 51 ./program "$(repeated lg 50)"
check "whichever comes first" prints 51 ./program "$(repeated gl 50)"
check "nor with four steps in a frame" prints 54 ./program "$(repeated llllg 50)"
check "nor with a step in every third frame" prints 151 ./program "$(repeated gggl 50)"
check "nor in a game that calls weft_frame" prints 50 ./program "$(repeated wl 50)"
check "nor in one that uses another profiler" prints 50 ./program "$(repeated pl 50)"
check "a library alone ends frames" prints 50 ./program "$(repeated l 50)"
check "a menu's frames and the game's all count" prints 40 ./program "$(repeated "$(repeated m 10)$(repeated g 10)" 2)"
check "a library takes over 32 steps after the game stops" prints 29 ./program "$(repeated lg 20)$(repeated l 40)"
check "frames end on a timer" says '^([3-9]|[0-9]{2,})$' ./program t

library_has_a_frame_set() {
    WEFT_CAPTURE=run.weft ./program "$(repeated wl 5)" >"$GAME_LOG" && has_recorded $'frames 5\nset library_step x4'
}
check "the library's marks become a frame set" library_has_a_frame_set

# ---- Starting and ending ----

# leaves WAY TEXT: its frames, zones and problems.
leaves() {
    rm -f run.weft
    WEFT_CAPTURE=run.weft prints "" ./program "$1" &&
        diff <(sort <<<"$2") <(recorded | grep -v '^plot' | sed -E '/^problem/s/ x[0-9]+$//' | sort) >"$GAME_LOG"
}

before=$'zone tracy/malloc x1\nzone remotery/before x1' after="zone remotery/after x1"
compile "gcc -O1" weft-compat-static lifetimes.c || bail_out "lifetimes.c builds"
check "the first mark may be inside malloc" leaves exit $'frames 2\n'"$before"$'\n'"$after"
check "a later weft_init takes the session over" leaves init $'frames 2\n'"$before"$'\n'"$after"
check "with options, it starts the session and the capture afresh" leaves init-with-options $'frames 1\n'"$after"
check "after weft_shutdown no mark starts Weft again" leaves shutdown $'frames 1\n'"$before"
check "a program with no frames leaves its zones" leaves no-frames $'frames 0\nzone tracy/malloc x1\nzone remotery/Work x4000'
check "names past the limit are a problem" leaves names $'frames 2\nproblem too_many_names\n'"$before"$'\n'"$after"

writes_nothing() {
    mkdir empty && (cd empty && prints "" ../program exit) && rmdir empty
}
check "with no WEFT_CAPTURE it writes nothing" writes_nothing
check "a capture that cannot be written is said, and the program runs on" \
    says '^weft: WEFT_CAPTURE is ignored: .*missing/run.weft' env WEFT_CAPTURE=missing/run.weft ./program exit

# ---- Libraries, and Jolt's hooks ----

for name in A B; do
    compile "g++ -std=c++17 -O1" weft-compat physics_library.cpp -shared -fPIC "-DNAME=\"$name\"" ||
        bail_out "the library builds"
    mv program "$name.so"
done
compile gcc weft-compat physics_host.c || bail_out "the host builds"
check "libraries' marks join the executable's, and a reloaded one's names are its own" records "$(physics A B)" ./A.so ./B.so
check "each inside the others" nests "Game > library > void JPH::SystemB::Update(float) > job 1 > solve"

shared_jolt() {
    build "g++ -std=c++17" -shared -fPIC -DJPH_SHARED_LIBRARY "$marked/physics_library.cpp" && mv program libJolt.so &&
        compile gcc weft-compat physics_host.c -DLINKED ./libJolt.so && records "$(physics A | grep -v tracy/)"
}
check "a Jolt that is a shared library gets the hooks too" shared_jolt

mkdir app
cat >app/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.16)
project(app C CXX)
find_package(weft-compat REQUIRED)
add_library(physics STATIC "$marked/physics_library.cpp")
target_include_directories(physics PRIVATE \$<TARGET_PROPERTY:weft::compat,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(physics PRIVATE TRACY_ENABLE)
add_executable(program "$marked/physics_host.c")
target_compile_definitions(program PRIVATE LINKED)
target_link_libraries(program weft::compat physics)
END
through_cmake() {
    { cmake -S app -B built "-DCMAKE_PREFIX_PATH=$prefix" && cmake --build built; } >"$GAME_LOG" 2>&1 &&
        mv built/program . && records "$(physics A)"
}
check "CMake's weft::compat gives the hooks, even if Jolt is named after it" through_cmake
finish
