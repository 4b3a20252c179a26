#!/bin/bash
# `weft run` with real keys, in a game that has no marks.
# shellcheck disable=SC2317 # the functions are called through `check`
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

compile unmarked "$sources/unmarked_game.c" "${sdl[@]}"
mkfifo level.pak
start_display

game_said() {
    poll grep -qx "$1" output
}

# Whether the window is the game's own picture, to the pixel.
is_untouched() {
    [[ $(signature 800x450+0+0) == "$own_picture" ]]
}

./unmarked >output &
game_pid=$!
game_said warm || bail_out "the game runs by itself"
find_only_window
own_picture=$(signature 800x450+0+0)
stop_game

run_in_window --exec 'bind("F9", "prof.toggle()") unbind("F3")' -- ./unmarked 0 level.pak
game_said warm
check "hidden, the picture is the game's own" is_untouched
press F1
check "F1 shows the overlay" poll shows 500 1 "$MENU_BAR"
press F9
check "a key that --exec bound hides it, and the picture is the game's again" poll is_untouched
toggle_console
type_text '-- '
xdotool keydown w sleep 0.2 keyup w key Return
check "the console runs a line" answers '6 * 7' 42
toggle_console
press F3
check "a key that --exec freed reaches the game" game_said 'released F3'
check "no other key, text or state has" test "$(<output)" = $'warm\npressed F3\nreleased F3'
xdotool keydown w
check "with the console shut, they do" game_said walking
xdotool keyup w
check "to its filter and its watch too" test "$(grep ' saw w' output | sort -u)" = $'filter saw w\nwatch saw w'

# explained REGEX: on a busy machine, an explanation may ask to be repeated for its functions' names.
explained() {
    logged "$1" && return
    logged 'still being named' && press F4 && wait_for '^Frame [0-9]+ took'
    return 1
}

# explain_stall KEY REGEX: presses F4 once the game has gone on from that key's stall.
explain_stall() {
    game_said "pressed $1" && press x && game_said 'released X' && : >output || return
    press F4
    wait_for '^Frame [0-9]+ took' && poll explained "$2"
}

press 1
check "F4 names the thread that held a lock" explain_stall 1 'because Main waited .* saver'
check "and its function" poll explained 'compress_world'
toggle_console
enter 'prof.set("paused", false)'
toggle_console
press 2
game_said reading && sleep 1.1 && echo >level.pak
check "F4 names a slow file" explain_stall 2 'read.*level\.pak'
toggle_console
enter 'prof.set("paused", false)'
toggle_console
press 3
check "F4 names a slow function" explain_stall 3 '^Frame .* program/frame .*in rebuild_navigation'

toggle_console
enter 'prof.set("paused", false)'
toggle_console
press 4
check "and a loop of short sleeps" explain_stall 4 '^Frame .*because .*threads/sleep'

press p
game_said 'released P' && : >output
toggle_console && sleep 1.2 && press p
check "a console that cannot be drawn leaves the keys to the game" game_said 'pressed P'
enter 'prof.show("graphs") prof.preset.save("default")'
check "a preset is saved for the program" poll test -f "$XDG_DATA_HOME/weft/run/unmarked/presets/unmarked/default.lua"
check "closing it ends it normally" stop_game
check "and the preset is there the next time" run_to_end --frames 2 --exec 'print(prof.get("view"))' -- ./unmarked
check "with its view" logged '^graphs$'

run_to_end --capture whole.weft -- ./unmarked 10
check "its own exit status passes through" test $? = 7
check "through SDL and GLX both, each frame counts once" fact whole.weft '.frames == 10 and .dropped == 0 and .problems == []'

compile xlib_game "$sources/xlib_game.c" -lGL -lX11
run_in_window -- ./xlib_game
game_said warm
check "a game that only counts its events is not said to read none" is_quiet
press F1
poll shows 2 1 "$MENU_BAR"
xdotool mousemove --window "$WINDOW" 30 10 click 1 key g
check "the overlay takes a click" game_said grabbed
xdotool click 1
check "but not while the game holds the pointer" game_said click
check "and the game got only that one" test "$(<output)" = $'warm\ngrabbed\nclick'
kill -KILL "$game_pid"
stop_game 2>/dev/null
finish
