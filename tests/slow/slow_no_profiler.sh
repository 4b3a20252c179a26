#!/bin/bash
# The game builds and plays with the profiler left out.
# shellcheck disable=SC2317 # functions are called through check
# shellcheck source=../e2e/lib.sh
source "$(dirname "$0")/../e2e/lib.sh"

GAME=build/no-profiler/bin/release/weft-game
make -s all TARGETS=weft-game BUILD=build/no-profiler config=release OPTIONS=--no-profiler \
    >"$GAME_LOG" 2>&1 || bail_out "the game builds without the profiler"

weft_symbols() {
    nm --defined-only "$@" | awk '$3 ~ /^weft_/ { print $3 }' | sort -u
}
# The engine shares the console, and base/'s files, threads and text.
has_no_profiler() {
    weft_symbols "$GAME" >"$WORK/linked"
    weft_symbols "${GAME%/*}"/libweft-{base,console}.a >"$WORK/shared"
    grep -q weft_console_draw "$WORK/linked" && ! grep -vxFf "$WORK/shared" "$WORK/linked" >"$GAME_LOG"
}
check "nothing of the profiler is linked in" has_no_profiler

plays() {
    "$GAME" --headless --size 320x200 --frames 40 --user-dir "$USER_DIR" --level "$1" \
        --exec 'assert(prof == nil)' >"$GAME_LOG" 2>&1 && ! grep -qi error "$GAME_LOG"
}
for level in swarm caverns fireworks; do
    check "$level plays" plays $level
done
finish
