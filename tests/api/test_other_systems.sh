#!/bin/bash
# What the build makes of other systems' libraries, against made-up pkg-config files.
# shellcheck disable=SC2317 # the functions are called through `check`
# shellcheck source=../e2e/lib.sh
source "$(dirname "$0")/../e2e/lib.sh"
unset MAKEFLAGS MAKELEVEL PKG_CONFIG_PATH
export PKG_CONFIG_LIBDIR=$WORK/pkgconfig
premake=premake4
command -v premake5 >/dev/null && premake=premake5

# has MODULE VERSION [CFLAGS] [LIBS]
has() {
    printf 'Name: %s\nDescription: -\nVersion: %s\nCflags: %s\nLibs: %s\n' "$1" "$2" "${3:-}" "${4:-}" \
        >"$PKG_CONFIG_LIBDIR/$1.pc"
}

configure() {
    scripts/configure.sh "$WORK/build" $premake "${1:-cc}" >"$GAME_LOG" 2>&1
}

# refuses REGEX
refuses() {
    ! configure && grep -qE "$1" "$GAME_LOG"
}

# builds_with PROJECT REGEX
builds_with() {
    grep -qE -- "$2" "$WORK/build/$1.make"
}

mkdir "$PKG_CONFIG_LIBDIR"
has vulkan 1.3.204 && has zlib 1.3 && has json-c 0.17
check "a missing library is named, with its packages" refuses 'needs sdl2 .* found none.* libsdl2-dev .* SDL2-devel'
has sdl2 2.0.14
check "an old one is named, with both versions" refuses 'needs sdl2 2.0.18 or later, and pkg-config found 2.0.14'
has sdl2 2.0.20 -I/opt/sdl/SDL2 "-L/opt/sdl/lib -lSDL2" && has lua 5.5.0 "" "-llua -lm"
check "Lua 5.5 is not taken for 5.4" refuses 'needs Lua 5.4, and pkg-config found 5.5.0'

has lua 5.4.6 "" "-llua -lm" && has libmicrohttpd 0.9.66
configure || bail_out "the build is configured with no optional library"
check "each that is missing or old says what is left out" test "$(grep -v 'needs liblua' "$GAME_LOG" | grep -c ' will .*, since that needs ')" = 6
leaves_them_out() {
    builds_with weft-static WEFT_WITH_ZLIB && ! builds_with weft-static 'WEFT_WITH_(ZSTD|LIBDW|MICROHTTPD)' &&
        builds_with weft-kit kit_sdl && ! builds_with weft-kit kit_glfw && ! builds_with weft-game -lzstd &&
        [[ ! -e $WORK/build/weft-run.make ]]
}
check "and the build does without them" leaves_them_out
takes_their_flags() {
    builds_with weft-game '-isystem /opt/sdl/SDL2' && builds_with weft-game '-L[./]*/opt/sdl/lib' &&
        builds_with weft-game '-llua( |$)' && ! builds_with weft-game 'lua5\.4'
}
check "folders and Lua's name come from pkg-config" takes_their_flags

has libzstd 1.5.4
takes_up_zstd() {
    configure && builds_with weft-static WEFT_WITH_ZSTD
}
check "a library that is installed later is taken up" takes_up_zstd

mkdir "$WORK/bin"
printf '#!/bin/sh\necho 99.1\n' >"$WORK/bin/future-cc"
printf '#!/bin/sh\necho "usage: glad [-h] --out-path OUT --generator {c,c-debug,d}"\n' >"$WORK/bin/glad"
chmod +x "$WORK"/bin/*
tolerates_warnings() {
    configure "$WORK/bin/future-cc" && builds_with weft-static -Wextra && ! builds_with weft-static -Werror
}
check "an untested compiler's warnings are not errors" tolerates_warnings
refuses_glad_1() {
    ! PATH=$WORK/bin:$PATH make -C "$WORK" -f "$PWD/Makefile" build/gen/glad/src/gl.c >"$GAME_LOG" 2>&1 &&
        grep -q 'needs glad 2' "$GAME_LOG"
}
check "glad 1 is refused by name" refuses_glad_1
finish
