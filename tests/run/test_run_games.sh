#!/bin/bash
# `weft run` on Debian's own games and demos, none of which was built for it.
# shellcheck disable=SC2317 # the functions are called through `check`
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

start_display
export VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT

# check_program NAME "ZONE;..." COMMAND...
check_program() {
    local name=$1 zones
    IFS=';' read -ra zones <<<"$2"
    check "$name: it runs for 12 frames" run_to_end --frames 12 --capture "$name.weft" \
        --screenshot "$name.png" --exec 'prof.show("bars") prof.set("opacity", 1)' -- "${@:3}"
    check "$name: Weft has nothing to complain of" is_quiet
    check "$name: the capture has them, whole" fact "$name.weft" '.frames == 12 and .dropped == 0 and .problems == []'
    check "$name: with its zones" has_zones "$name.weft" program/frame graphics/present "${zones[@]}"
    check "$name: the overlay is in the screenshot" test "$(pixel "$name.png" 2 1)" = "$MENU_BAR"
}

# check_keys NAME COMMAND...
check_keys() {
    local before
    run_in_window -- "${@:2}"
    press F1
    check "$1: F1 shows the overlay" poll shows 2 1 "$MENU_BAR"
    before=$(signature 200x20+0+0)
    xdotool mousemove --window "$WINDOW" 30 10
    check "$1: it follows the mouse" poll differs_from 200x20+0+0 "$before"
    xdotool mousemove 1000 1000
    toggle_console
    # Escape ends each of them, if it gets there.
    check "$1: the console runs a line" answers '("Ab"):rep(2)' AbAb
    press Escape
    toggle_console
    check "$1: and keeps its keys from the program" answers '6 * 7' 42
    toggle_console
    kill -KILL "$game_pid"
    stop_game 2>/dev/null
}

shaders='graphics/compile shader;graphics/link shaders;gpu/frame'
doom=(/usr/games/chocolate-doom -iwad /usr/share/games/doom/freedoom1.wad -geometry 640x480 -nosound -timedemo demo1)
check_program doom "$shaders;graphics/upload texture;graphics/flush" "${doom[@]}"
check_program love "$shaders;graphics/upload texture" love
check_program glmark2 "$shaders;weft/draw with OpenGL;weft/wait for the overlay;graphics/upload texture" glmark2 -b texture
check_program glmark2-es2 "$shaders;graphics/upload texture" glmark2-es2 -b texture
check_program vkcube 'graphics/create pipeline;graphics/upload texture;gpu/submit' vkcube --validate --use_staging
check "vkcube: validation finds nothing" test ! -s output

run_to_end --capture own.weft --exec 'prof.show("bars")' -- vkcube --validate --c 15
check "vkcube: it ends by itself, with nothing found or leaked" test "$?$(<output)" = 0
check "vkcube: after the 15 frames that it counts" fact own.weft '.frames == 15 and .dropped == 0'
check "vkcube: and so it does with no layer under Weft's" run_to_end -- vkcube --c 3
run_to_end --capture scenes.weft -- glmark2 -s 200x200 -b build:nframes=5 -b texture:nframes=7
check "glmark2: it has the frames of two scenes, each with a context" fact scenes.weft '.frames == 12 and .problems == []'

check_keys glmark2 glmark2 -s 500x300 -b build:duration=1000
check_keys vkcube vkcube --width 500 --height 300
finish
