#!/bin/bash
# The real game dies, and its next start offers the capture.
# shellcheck source=lib.sh disable=SC2317
source "$(dirname "$0")/lib.sh"

USER_DIR=$WORK/'a "user" \ folder'
start_display
start_game --level caverns
BOX=$(find "$USER_DIR/blackbox" -name '*.weft')
check "the game keeps a black box up" soon gives '.frames > 5' true info "$BOX"
kill -SEGV "$game_pid"
wait "$game_pid" 2>/dev/null
check "the signal still ends it" same $? 139
check "the capture has the death" death '[.kind, .signal, (.stack | length > 2)]' '["fault","SIGSEGV",true]'
check "and the level" gives '.sections[-1].name' '"caverns"' info "$BOX"

start_game --level swarm
check "the next start says so" grep -q 'The last run died. Press F6' "$GAME_LOG"
check "and how" grep -q 'The program died of a signal that was sent to it (SIGSEGV)' "$GAME_LOG"
press F6
check "F6 opens the capture, and explains the death" wait_for '^The program died of'
stop_game
check "a clean run leaves no more" same "$(find "$USER_DIR/blackbox" -name 'blackbox-*')" "$BOX"
"$GAME" --headless --frames 1 --user-dir "$USER_DIR" >"$GAME_LOG" 2>&1
check "and the start after that says nothing" same "$(grep -c died "$GAME_LOG")" 0
finish
