#!/bin/bash
# The kit's example for Direct3D 11, built from only the public headers and the libraries.
# It needs scripts/with-wine.sh around it.
# shellcheck source=tests/e2e/lib.sh disable=SC2317
source "$(dirname "$0")/../e2e/lib.sh"
# shellcheck source=tests/kit/examples.sh
source "$(dirname "$0")/../kit/examples.sh"

PATIENCE=60
example=$PWD/modules/profiler/examples/kit/d3d11_game_win32.c
libraries=$(scripts/windows-libraries.sh)
mkdir "$WORK/lib"
cp -r modules/profiler/include "$WORK" && cp "$WEFT_WINDOWS_BIN"/libweft*.a "$WORK/lib"
cd "$WORK" || exit

check "the example takes at most ten lines" takes_ten_lines "$example"
x86_64-w64-mingw32-gcc -Wall -Wextra -Werror -O1 -static -DSDL_MAIN_HANDLED -Iinclude -Llib \
    -isystem "$libraries/include/SDL2" "-L$libraries/lib" "$example" -lweft{-kit,-console,} \
    -l{lua,zstd,z,ws2_32,SDL2,d3d11,dxguid,gdi32,imm32,ole32,oleaut32,setupapi,uuid,version,winmm} \
    -o sky.exe >"$GAME_LOG" 2>&1 || bail_out "the example builds"

run_sky() {
    exec wine sky.exe "$@" > >(sed -u 's/\r$//')
}
start_example Sky run_sky
check_example "Direct3D 11"
check_recovery "Direct3D 11" Sky

# X's key 49 is a dead ^ there. The overlay shows that the kit has seen its first event.
setxkbmap de
start_example Sky run_sky
press F1
poll shows 500 1 $MENU_BAR
toggle_console
check "the console opens on a German keyboard" poll has_colour 1x540+900+0 $CONSOLE_EDGE
press p r i n t parenleft 16 parenright Return
check "and its key swallows no letter" wait_for '^7$'
toggle_console
console_is_gone() {
    ! has_colour 1x540+900+0 "$CONSOLE_EDGE"
}
check "and closes it" poll console_is_gone
check "after which the game has the keys" quits_cleanly
setxkbmap us
finish
