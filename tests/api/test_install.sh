#!/bin/bash
# What `make install` leaves: found by pkg-config and CMake, static and shared, with a fixed ABI.
# shellcheck disable=SC2317 # the functions are called through `check`
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

TABLE_ROW='^maths/count_primes +1\.0 '

# runs_linked_to SONAME_OR_NOTHING PROGRAM
runs_linked_to() {
    [[ $(objdump -p "$2" | awk '$1 == "NEEDED" && /libweft/ { print $2 }') == "$1" ]] && says "$TABLE_ROW" "$2"
}

through_pkg_config() {
    build_with "$1" "$examples/example_minimal.c" && runs_linked_to "$2" ./program
}
check "pkg-config gives the shared library, by a versioned soname" through_pkg_config weft libweft.so.2
check "pkg-config gives the static library" through_pkg_config weft-static ""

is_small() {
    strip program && stat -c '%s bytes' program >"$GAME_LOG" && (($(stat -c %s program) < 256 * 1024))
}
check "with which a stripped program that only marks and prints is under 256 KiB" is_small

cat >saves.c <<'END'
#include <weft/weft.h>
int main(void) {
    weft_init(NULL);
    weft_frame();
    return weft_save("run.weft") || weft_save("run.html");
}
END
saves_without_server() {
    build_with weft-static saves.c && ./program && grep -q '^<!doctype html>' run.html &&
        nm program >symbols && ! grep -E 'weft_(server|subject|http)' symbols >"$GAME_LOG"
}
check "a program that saves captures and pages does not link the web server" saves_without_server

mkdir app
cp "$examples/example_minimal.c" app
cat >app/kit.c <<'END'
#include <weft/kit.h>
int main(void) {
    weft_kit *kit = weft_kit_create(NULL);
    const int failure = weft_kit_run(kit, "print(6 * 7)");
    weft_kit_destroy(kit);
    return failure;
}
END
cat >app/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.16)
project(app C)
find_package(weft ${WANTED} REQUIRED)
find_package(weft-kit ${WANTED} REQUIRED)
add_executable(with_kit kit.c)
target_link_libraries(with_kit weft-kit)
add_executable(with_shared example_minimal.c)
target_link_libraries(with_shared weft::weft)
add_executable(with_static example_minimal.c)
target_link_libraries(with_static weft::static)
END

through_cmake() {
    { cmake -S app -B built "-DCMAKE_PREFIX_PATH=$prefix" "-DWANTED=$1" && cmake --build built; } >"$GAME_LOG" 2>&1
}
check "CMake's find_package finds it" through_cmake 1.0
check "weft::weft is the shared library" runs_linked_to libweft.so.2 built/with_shared
check "weft::static is the static one" runs_linked_to "" built/with_static
check "weft-kit is the kit" prints 42 built/with_kit
refuses_newer() {
    ! through_cmake 99 && grep -q 'requested version "99"' <(tr -s ' \n' ' ' <"$GAME_LOG")
}
check "a project that needs a later release is told so" refuses_newer

# glibc keeps 1,664 bytes for all the libraries that are opened at run time and ask for such room.
fits_the_loaders_reserve() {
    readelf -lW "$prefix/lib/libweft.so" | awk '$1 == "TLS" { print $6 }' >"$GAME_LOG" &&
        (($(<"$GAME_LOG") > 0 && $(<"$GAME_LOG") <= 768))
}
check "the shared library's thread-locals are few enough for it to be opened at run time" fits_the_loaders_reserve

only_weft_symbols() {
    nm -g --defined-only "$prefix/lib/libweft.a" | awk 'NF == 3 { print $3 }' >symbols
    grep -qx weft_frame symbols && ! grep -v '^weft_' symbols >"$GAME_LOG"
}
check "the static library defines only weft_ symbols" only_weft_symbols

# The prof table and the kit are in static libraries alone, and Direct3D on Windows alone.
exports_are_as_declared() {
    find "$prefix/include/weft" -name '*.h' -not -name lua.h -not -name 'kit*' -not -name 'd3d*' -exec cat {} + |
        sed -nE 's/^WEFT_API [^(]*\b(weft_[a-z0-9_]+)\(.*/\1/p' | LC_ALL=C sort >declared
    nm -D --defined-only "$prefix/lib/libweft.so" | awk '{ print $3 }' | LC_ALL=C sort |
        diff declared - >"$GAME_LOG"
}
check "the shared library exports exactly what the headers declare" exports_are_as_declared

check "the installed game finds its levels and presets from any folder" \
    says "share/weft/assets/presets/caverns/default.lua" "$prefix/bin/weft-game" --headless --size 320x200 \
    --frames 2 --user-dir user --level caverns --exec 'prof.preset.load("default")' --capture run.weft
check "the installed command reads its capture" says '^engine/update +2 ' "$prefix/bin/weft" stats run.weft
finish
