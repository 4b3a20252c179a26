#!/bin/bash
# A zone through other profilers' marks against a native one, both through the shared library as
# weft-compat links it: in time, and in instructions with the caller's loop.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
bin=$(realpath "${WEFT_BIN:-build/linux/bin/release}")
c++ -std=c++17 -O2 -DTRACY_ENABLE -I. -Ibuild/gen -Imodules/profiler/{compat/,}include \
    tests/bench/compat_zones.cpp "$bin"/lib{bench-support,weft-compat}.a "-L$bin/shared" -lweft \
    "-Wl,-rpath,$bin/shared" -o "$work/zones"
status=0
"$work/zones" || status=1
valgrind --quiet --tool=callgrind "--callgrind-out-file=$work/counts" "$work/zones" count
# shellcheck disable=SC2046 # paths in a folder that mktemp named
LC_ALL=C awk '
    /^desc: Trigger: Client Request:/ { limit = $5; what = $0; sub(/^[^0-9]*[0-9.]+ /, "", what) }
    /^totals:/ {
        native = native ? native : $2
        missed = limit && $2 / native > limit
        printf "  %-58s %9.3f native zones, %.1f instructions%s%s\n", what, $2 / native, $2 / 10000,
            limit ? "  (at most " limit ")" : "", missed ? "  MISSED" : ""
        misses += missed
    }
    END { exit misses || !native }' $(printf '%s\n' "$work"/counts.* | sort -V) || status=1
exit $status
