#!/usr/bin/env bash
# The game with no display, as `make run` and a build server start it.
# shellcheck disable=SC2317 # functions are called through check
# shellcheck source=tests/e2e/lib.sh
source "$(dirname "$0")/lib.sh"
unset DISPLAY WAYLAND_DISPLAY

scripts/run-game.sh "$GAME" --user-dir "$USER_DIR" --size 640x360 --frames 30 \
    --screenshot "$WORK/run.png" >"$GAME_LOG" 2>&1
check "with no display, make run's script plays headless" test $? = 0
check "it prints the timer table" grep -qE '^jobs/steer +[0-9]+\.[0-9] +[0-9]+\.[0-9]{3} ' "$GAME_LOG"
check "its screenshot shows a panel's title" test "$(pixel "$WORK/run.png" 150 1)" = 232938

play() {
    "$GAME" --headless --size 320x200 --frames 3 --user-dir "$USER_DIR" "$@" >"$GAME_LOG" 2>&1
}

play --exec 'error("first")' --exec 'print("second")'
check "a failed --exec line makes the exit status 1" test $? = 1
check "and the later lines still run" grep -qx second "$GAME_LOG"
finish
