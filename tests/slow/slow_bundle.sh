#!/bin/bash
# The single-file library builds with nothing but a compiler, and does its job.
# shellcheck disable=SC2317 # functions are called through check
# shellcheck source=../e2e/lib.sh
source "$(dirname "$0")/../e2e/lib.sh"

weft=$(realpath "$WEFT_BIN/weft")
scripts/bundle.sh "$WORK/bundle" || bail_out "the bundle is written"
cp tests/api/programs/bundled.c "$WORK/bundle/app.c"
cp tests/api/programs/passing_threads.c "$WORK/bundle"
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
with_clang() {
    clang -Wall -Wextra -Werror -fPIC -femulated-tls -c weft.c -o emulated.o >"$GAME_LOG" 2>&1 &&
        does_its_job clang emulated.o app.c
}
check "and with clang, which here emulates thread-locals" with_clang
outlasts_threads() {
    build clang emulated.o passing_threads.c && ./a.out >"$GAME_LOG" && [[ $(<"$GAME_LOG") == 3000 ]]
}
check "with which each of 3,000 threads in turn is recorded" outlasts_threads
check "it links from C++" from_cxx
vanishes() {
    build cc -DWEFT_ENABLED=0 weft.c app.c && ! nm a.out | grep weft_ >"$GAME_LOG"
}
check "disabled, it leaves nothing" vanishes
finish
