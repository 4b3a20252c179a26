# shellcheck shell=bash
# Helpers for tests that run the real game, in a window on an Xvfb display of their own.
# Source this, make checks, and end with `finish`. Everything started here is stopped on exit.
set -u

WEFT_BIN=${WEFT_BIN:-build/linux/bin/release}
GAME=$WEFT_BIN/weft-game
WORK=$(mktemp -d)      # scratch space, removed on exit
USER_DIR=$WORK/user
GAME_LOG=$WORK/game.log
PATIENCE=${PATIENCE:-30} # seconds before a wait gives up
failures=0 game_pid='' display_pid='' seen_lines=0 queries=0

clean_up() {
    local pid
    for pid in $game_pid $display_pid; do
        kill "$pid" 2>/dev/null
        wait "$pid" 2>/dev/null
    done
    rm -rf "$WORK"
}
trap clean_up EXIT

# check NAME COMMAND...: one test, which passes if the command does.
check() {
    local name=$1
    shift
    if "$@"; then
        echo "ok - $name"
    else
        echo "not ok - $name"
        tail -n 8 "$GAME_LOG" 2>/dev/null | sed 's/^/#   /'
        failures=$((failures + 1))
    fi
}

finish() {
    exit $((failures > 0))
}

bail_out() {
    check "$1" false
    finish
}

# poll COMMAND...: repeats the command until it passes, or patience runs out.
poll() {
    local deadline=$((SECONDS + PATIENCE))
    until "$@"; do
        ((SECONDS < deadline)) || return 1
        sleep 0.02
    done
}

start_display() {
    Xvfb -displayfd 3 -screen 0 1920x1080x24 -nolisten tcp -noreset 3>"$WORK/display" 2>/dev/null &
    display_pid=$!
    poll grep -qs . "$WORK/display" || bail_out "Xvfb starts"
    DISPLAY=:$(<"$WORK/display")
    export DISPLAY SDL_VIDEODRIVER=x11
}

# Under Wine all tests share one display, so those that use it take turns. A turn lasts until exit.
take_display() {
    [[ ${WEFT_RUNNER:-} == wine && -z ${has_display:-} ]] || return 0
    has_display=true
    read -r < <(exec flock "$WINEPREFIX.display" sh -c "echo && exec tail --pid=$$ -s 0.2 -f /dev/null >/dev/null")
}

# start_game [OPTION]...: returns once the game has the keyboard. Sets WINDOW.
start_game() {
    take_display
    : >"$GAME_LOG"
    seen_lines=0
    "$GAME" --user-dir "$USER_DIR" "$@" --exec 'print("game started")' >"$GAME_LOG" 2>&1 &
    game_pid=$!
    wait_for '^game started$' || bail_out "the game starts"
    WINDOW=$(xdotool search --onlyvisible --name '^Weft$' | tail -n 1)
    xdotool windowfocus --sync "$WINDOW"
}

# Closes the game as a window manager would, and returns its exit status.
stop_game() {
    local pid=$game_pid
    game_pid=''
    kill -TERM "$pid" 2>/dev/null
    wait "$pid"
}

find_new_line() {
    local found
    found=$(tail -n "+$((seen_lines + 1))" "$GAME_LOG" | grep -n -m 1 -E -- "$1") || return 1
    seen_lines=$((seen_lines + ${found%%:*}))
    MATCH=${found#*:}
}

# wait_for REGEX: waits for a line of output after the last one waited for. Sets MATCH to it.
wait_for() {
    poll find_new_line "$1"
}

# press KEY...: xdotool's names, or X key codes.
press() {
    xdotool key --delay 4 "$@"
}

type_text() {
    xdotool type --delay 4 -- "$1"
}

# 49 is the X code of the key left of 1, whatever the layout.
toggle_console() {
    press 49
}

# enter LINE: types a line into the open console and runs it.
enter() {
    type_text "$1"
    press Return
}

# query EXPRESSION: evaluates it in the open console. Sets ANSWER to the first line of its value.
query() {
    queries=$((queries + 1))
    enter "'q$queries', $1"
    wait_for "^q$queries	" || return 1
    ANSWER=${MATCH#*	}
}

# answers EXPRESSION VALUE: whether the expression prints as that value.
answers() {
    query "$1" && [[ $ANSWER == "$2" ]]
}

# screenshot FILE.png: the window as the display shows it.
screenshot() {
    import -silent -window "$WINDOW" "$1"
}

# pixel FILE.png X Y: prints its colour as RRGGBB.
pixel() {
    convert "$1" -alpha off -depth 8 -format "%[hex:p{$2,$3}]" info:
}
