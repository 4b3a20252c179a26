#!/usr/bin/env bash
# Types into the real game's console with real key events.
# shellcheck disable=SC2317 # functions are called through check
# shellcheck source=tests/e2e/lib.sh
source "$(dirname "$0")/lib.sh"

mkdir -p "$USER_DIR"
echo 'bind("F6", function() print("six") end)' >"$USER_DIR/autoexec.lua"
start_display
start_game --size 640x360 --level fireworks
toggle_console

enter '6 * 7'
check "an expression prints its value" wait_for '^42$'
screenshot "$WORK/open.png"
check "the console is drawn" test "$(pixel "$WORK/open.png" 600 196)" = 5EC8FF

enter 'game.levle()'
check "a wrong name gets a suggestion" wait_for '^error: .*did you mean game\.level\?$'

type_text 'wasd  '
press Left Right Up Down ctrl+a BackSpace
check "typing leaves the autopilot on" answers 'game.player().autopilot' true

type_text 'gam'
press Tab
type_text 'level("sw'
press Tab parenright Return
check "Tab completes a name and an argument" wait_for '^Level swarm loaded$'

enter 'for i = 1, 2 do'
enter 'print("row " .. i)'
enter 'end'
check "an unfinished statement takes more lines" wait_for '^row 2$'

type_text '2 + 30'
press BackSpace Home 1 Return
check "a line can be edited" wait_for '^15$'

type_text '"ab"'
press ctrl+a ctrl+x ctrl+v period period ctrl+v Return
check "cut and paste use the clipboard" wait_for '^abab$'

press F6
check "a function key bound in autoexec.lua works while the console is open" wait_for '^six$'

enter 'while true do pcall(function() while true do end end) end'
check "an endless loop is stopped" wait_for '^error: stopped: still running'

enter 'bind("K", "print(game.player().autopilot)")'
toggle_console
press k
check "a bound letter runs once the console is closed" wait_for '^true$'
xdotool keydown d
press k
check "a game key takes over from the autopilot" wait_for '^false$'

# The key goes up while the console is open. Had the game missed that, it would cancel A.
toggle_console
xdotool keyup d
enter 'game.level("swarm") bind("K", "print(game.player().x < -40)")'
toggle_console
xdotool keydown a
moved_left() {
    press k
    wait_for '^(true|false)$' && [[ $MATCH == true ]]
}
check "a key released behind the console does not stick" poll moved_left
xdotool keyup a

toggle_console
enter 'unbind("Grave") bind("F10", "console.toggle()")'
press F10 F10
check "the console's key can be rebound" answers '#"`"' 1

enter '"from the last " .. "run"'
wait_for '^from the last run$'
check "the game quits cleanly" stop_game

start_game --size 640x360
toggle_console
press Up Return
check "history is kept across runs" wait_for '^from the last run$'
finish
