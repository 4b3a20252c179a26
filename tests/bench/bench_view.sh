#!/bin/bash
# `weft view` in Chromium, with 100 million zones against one million.
# shellcheck source=../viewer/lib.sh
source "$(dirname "$0")/../viewer/lib.sh"
scripts/packages.sh test || bail_out "Chromium and node are there"
cc -std=c11 -O2 -I. tests/viewer/long_capture.c -o "$WORK/long_capture" \
    "$WEFT_BIN"/lib{bench-support,weft}.a -lzstd -lz -lm -pthread -ldl || bail_out "the recorder builds"
for millions in 1 100; do
    "$WORK/long_capture" "$WORK/$millions.weft" "${millions}000000" || bail_out "a capture is recorded"
done
run_suite sizes.js
