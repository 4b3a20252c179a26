#!/bin/bash
# The page's figures, against those of the command and of C.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
read -ra flags <<<"${PUPPET_CFLAGS:-}"
cc -std=c11 -O1 "${flags[@]}" -Imodules/profiler -Imodules/profiler/include tests/viewer/spell.c \
    -o "$WORK/spell" "$WEFT_BIN/libweft.a" -lm -pthread || bail_out "the speller builds"
run_suite figures.js
