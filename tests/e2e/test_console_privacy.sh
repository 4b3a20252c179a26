#!/usr/bin/env bash
# The viewer's token and the home folder's name stay out of the files that the real game writes.
# shellcheck disable=SC2317 # functions are called through check
# shellcheck source=tests/e2e/lib.sh
source "$(dirname "$0")/lib.sh"

# Deep enough that Lua's messages shorten the path in the middle of the home folder.
export HOME=$WORK/private.name
USER_DIR=$HOME/.local/share/weft-tests
HISTORY=$USER_DIR/console_history.txt
mkdir -p "$USER_DIR"
printf 'older\n' >"$HISTORY"
chmod 644 "$HISTORY"
printf '%s\r\n' 'kept = "Hush-autoexec-0123456789" print(kept) -- a token' \
    'bind("F6", "prof.viewer.stop() prof.serve{token = kept}")' \
    'prof.zone("from a file", function() end)' 'error("autoexec é fails")' |
    iconv -f UTF-8 -t UTF-16 >"$USER_DIR/autoexec.lua"

start_display
start_game --size 320x200 --capture "$WORK/shared.weft" --serve \
    --exec 'flag = "Hush-exec-0123456789" print(flag)'
check "a UTF-16 autoexec.lua runs" grep -q 'autoexec.lua:4: autoexec é fails' "$GAME_LOG"
random_token=$(sed -n 's/^The viewer is at .*token=//p' "$GAME_LOG")
check "an older history is closed to other users" test "$(stat -c %a "$HISTORY")" = 600

# step NAME LINE REGEX: types the line, and waits for its answer.
step() {
    enter "$2"
    check "$1" wait_for "$3"
}
toggle_console
step "a line fails to parse at its token" 'prof.serve{port = 0 "Hush-syntax-0123456789"}' '^error.*Hush-syntax'
enter 'prof.serve{token = "Hush-unclosed-0123456789}'
press Return
check "a string is left open" wait_for '^error.*unfinished string'
step "a line fails as it runs" 'prof.serve{token = "Hush-refused-0123456789", prot = 1}' '^error'
enter 'early = "Hush-variable-0123456789"'
step "a token in a variable is printed" 'early' '^Hush-variable'
step "and then served" 'prof.viewer.stop() prof.serve{token = early}' 'token=Hush-variable'
enter 'function go(t) prof.viewer.stop() prof.serve{token = t, commands = true} end'
step "a token is passed to a function" 'go("Hush-argument-0123456789")' 'token=Hush-argument'
step "it is printed across the end of a message" 'print(("x"):rep(990) .. early)' '^x+Hush'
step "a zone is named after it" 'prof.zone(early, function() print("named") end)' '^named$'
press F6
check "a key binding serves" wait_for 'token=Hush-autoexec'
step "a file is saved in the home folder" 'game.screenshot(os.getenv("HOME") .. "/a.png")' '^Saved '
stop_game

"$WEFT_BIN/weft" export "$WORK/shared.weft" -o "$WORK/shared.json" >/dev/null 2>&1
"$WEFT_BIN/weft" stats --json "$WORK/shared.weft" >>"$WORK/shared.json" 2>/dev/null
lacks() {
    [[ -s $2 ]] && ! grep -aoE ".{0,40}($1).{0,40}" "$2"
}
check "the export has the log" grep -q 'Saved ~/a.png' "$WORK/shared.json"
check "and the Lua zone's file" grep -q '"~/.local/share/weft-tests/autoexec.lua"' "$WORK/shared.json"
check "it has no token" lacks "Hush|0123456789\"|${random_token:-.}" "$WORK/shared.json"
check "and not the home folder's name" lacks 'private\.name' "$WORK/shared.json"
check "the history has no token" lacks 'Hush' "$HISTORY"
check "and keeps the other lines" test "$(grep -cxE 'older|early|prof.zone.*' "$HISTORY")" = 3

# Two games at once, with a history that neither has made yet.
rm "$HISTORY" "$USER_DIR/autoexec.lua"
start_game --size 320x200
first_pid=$game_pid first_window=$WINDOW
trap 'kill "$first_pid" 2>/dev/null; clean_up' EXIT
GAME_LOG=$WORK/second.log
start_game --size 320x200
xdotool windowfocus --sync "$(xdotool search --onlyvisible --pid "$game_pid" | tail -n 1)"
toggle_console
enter 111
poll grep -qs 111 "$HISTORY"
xdotool windowfocus --sync "$first_window"
toggle_console
enter 222
poll grep -qs 222 "$HISTORY"
check "two games both keep their lines" test "$(xargs <"$HISTORY")" = "111 222"
check "a new history is private" test "$(stat -c %a "$HISTORY")" = 600
kill "$first_pid"
wait "$first_pid"
trap clean_up EXIT
finish
