#!/usr/bin/env bash
# With the overlay hidden and the console closed, a save, a failing binding and a bad autoexec.lua
# each put a notice on the screen.
# shellcheck disable=SC2317 # functions are called through check
# shellcheck source=tests/e2e/lib.sh
source "$(dirname "$0")/lib.sh"

# The game's own picture has no run of the notices' flat panel colour.
has_notice() {
    screenshot "$WORK/now.png" &&
        (($(convert "$WORK/now.png" -crop 200x120+220+240 -alpha off -depth 8 -format %c histogram:info: |
            awk -v colour="#$1" '$0 ~ colour { count = $1 + 0 } END { print count + 0 }') > $2))
}
PANEL=181C27 ERROR=F2735A

has_no_notice() {
    ! has_notice "$PANEL" 500
}

start() {
    start_game --size 640x360 --level fireworks --exec 'prof.hitch.configure{threshold_ms = 1e6, median_factor = 1e6}' \
        --exec 'prof.set("visible", false) bind("F6", "missing()") bind("F7", "print(\"quiet\")")'
}

start_display
start
press F7
wait_for '^quiet$'
check "a binding that works shows nothing" has_no_notice
press F5
check "F5 says that it has saved" poll has_notice $PANEL 500
stop_game

start
press F6
check "a failing binding shows its error" poll has_notice $ERROR 0
stop_game

echo 'this is not Lua' >"$USER_DIR/autoexec.lua"
start
check "so does a bad autoexec.lua" poll has_notice $ERROR 0
stop_game
finish
