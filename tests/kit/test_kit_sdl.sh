#!/bin/bash
# The kit on SDL2's input and SDL_Renderer, in a game that has a logical size.
# shellcheck disable=SC2317 # the functions are called through `check`
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

check "the example takes at most ten lines" takes_ten_lines "$examples/kit/sdl_game.c"
build_with "weft-kit sdl2" "$examples/kit/sdl_game.c" || bail_out "the example builds"
start_display

# A hitch's notice would pass for one of those that are looked for.
mkdir -p "$USER_DIR/presets"
echo 'return { version = 1, hitch_notices = false }' >"$USER_DIR/presets/default.lua"
echo 'bind("F6", "missing()")' >"$USER_DIR/autoexec.lua"

SDL_RENDER_DRIVER=opengl start_example Boxes ./program
check_example "OpenGL"
check "it quits cleanly" stop_game

SDL_RENDER_DRIVER=software SDL_FRAMEBUFFER_ACCELERATION=0 start_example Boxes ./program
xdotool mousemove --window "$WINDOW" 500 300
check_example "software"
press w
check "the game gets its own keys" wait_for 'the game got W$'
check "and none of the kit's" test "$(grep -c 'the game got' "$GAME_LOG")" = 1

kill -STOP "$game_pid"
toggle_console
enter 'print("In one frame!")'
kill -CONT "$game_pid"
check "typing that follows the console's key in one frame is whole" wait_for '^In one frame!$'

type_text 'print("twice")'
press ctrl+x ctrl+v ctrl+v Return
pasted_twice() {
    wait_for '^twice$' && wait_for '^twice$'
}
check "the console cuts and pastes" pasted_twice
toggle_console

has_capture() {
    compgen -G "$USER_DIR/captures/boxes-*.weft" >/dev/null
}
NOTICES=900x150+100+550 ERROR=F2735A
has_no_notice() {
    ! has_colour "$NOTICES" "$MENU_BAR" && shows 500 1 "$BACKGROUND"
}
check "the overlay is hidden, and there is no notice" poll has_no_notice
press F5
check "F5 saves a capture of the level" poll has_capture
check "and a notice says so" poll has_colour $NOTICES $MENU_BAR
press F6
check "a failing binding gives a notice" poll has_colour $NOTICES $ERROR
check "it quits cleanly again" stop_game
check "the capture has the game's zones" says '^game/move_boxes ' "$prefix/bin/weft" stats "$USER_DIR"/captures/*.weft

echo "missing()" >"$USER_DIR/autoexec.lua"
SDL_RENDER_DRIVER=software SDL_FRAMEBUFFER_ACCELERATION=0 start_example Boxes ./program
check "an error in autoexec.lua gives a notice" poll has_colour 900x150+30+390 $ERROR
finish
