#!/usr/bin/env bash
# The console key is a position. It types ` on a US layout, is a dead ^ on a German one, and
# types ² on a French one. Keys here are X key codes, so they too are positions.
# shellcheck disable=SC2317 # functions are called through check
# shellcheck source=tests/e2e/lib.sh
source "$(dirname "$0")/lib.sh"

export LC_ALL=C.UTF-8
key_e=26 key_r=27 key_right_of_l=47 key_2=11 key_console=49

# echoes TEXT KEY...: presses the keys and Enter, and expects the console to have held that text.
echoes() {
    local text=$1
    shift
    press "$@" Return
    wait_for '^> ' && [[ $MATCH == "> $text" ]]
}

start_display
for layout in us de fr; do
    # The server gives xdotool's keyboard a layout of its own on its first key.
    press shift
    setxkbmap "$layout"
    start_game --size 320x200 --level fireworks --exec 'bind("F6", "print(console.is_open())")'

    press $key_console F6
    check "$layout: the key opens the console" wait_for '^true$'
    check "$layout: it leaves no character or accent" echoes e $key_e

    # All in one frame, so the letter is on its way before the game has seen the console key.
    press Escape F6
    wait_for '^false$'
    kill -STOP "$game_pid"
    press $key_console $key_e $key_r
    kill -CONT "$game_pid"
    check "$layout: nor when a frame is slow" echoes er Left

    case $layout in
    de) check "de: letters beyond ASCII can be typed and erased" \
        echoes ö $key_right_of_l $key_right_of_l BackSpace ;;
    fr) check "fr: letters beyond ASCII can be typed and erased" echoes é $key_2 $key_2 BackSpace ;;
    esac
    stop_game
done
finish
