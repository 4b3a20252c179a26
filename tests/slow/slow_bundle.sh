#!/bin/bash
# The single-file library builds with nothing but a compiler, and does its job.
# shellcheck disable=SC2317 # functions are called through check
# shellcheck source=../e2e/lib.sh
source "$(dirname "$0")/../e2e/lib.sh"

weft=$(realpath "$WEFT_BIN/weft")
scripts/bundle.sh "$WORK/bundle" || bail_out "the bundle is written"
cp tests/api/programs/bundled.c "$WORK/bundle/app.c"
cd "$WORK/bundle" || exit

# build COMPILER ARGUMENT...
build() {
    rm -f a.out a.exe bundled.weft
    "$@" -Wall -Wextra -Werror -pthread -lm >"$GAME_LOG" 2>&1
}

does_its_job() {
    build "$@" && ./a.out >"$GAME_LOG" &&
        [[ $("$weft" stats bundled.weft --json | jq -c '[.zones[] | select(.channel == "app") | .count]') == "[5]" ]]
}

from_cxx() {
    build cc -std=c11 -c weft.c && does_its_job c++ -std=c++17 -x c++ app.c -x none weft.o
}

check "it builds with gcc, records, draws and saves" does_its_job gcc weft.c app.c
check "and with clang" does_its_job clang weft.c app.c
check "it links from C++" from_cxx
vanishes() {
    build cc -DWEFT_ENABLED=0 weft.c app.c && ! nm a.out | grep weft_ >"$GAME_LOG"
}
check "disabled, it leaves nothing" vanishes
finish
