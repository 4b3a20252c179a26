#!/bin/bash
# The single-file library builds with mingw-w64, and does its job under Wine.
# shellcheck disable=SC2317 # functions are called through check
# shellcheck source=../e2e/lib.sh
source "$(dirname "$0")/../e2e/lib.sh"

weft=$(realpath "$WEFT_BIN/weft")
scripts/bundle.sh "$WORK/bundle" || bail_out "the bundle is written"
cp tests/api/programs/bundled.c "$WORK/bundle/app.c"
cd "$WORK/bundle" || exit

does_its_job() {
    { x86_64-w64-mingw32-gcc -Wall -Wextra -Werror weft.c app.c -pthread -lm && wine a.exe; } >"$GAME_LOG" 2>&1 &&
        "$weft" stats bundled.weft | grep -qE '^app/draw +5 '
}
check "the single file builds with mingw, records, draws and saves" does_its_job
finish
