#!/bin/bash
# Runs the tests of real drivers, and the game's, on graphics hardware. What finds none is skipped.
# Usage: test-gpu.sh PROGRAM...
set -u
status=0 passed=0 skipped=0
log=$(mktemp)
trap 'rm -f "$log"' EXIT
export WEFT_TEST_HARDWARE=1

for test in "$@" tests/gpu/test_renderers.sh; do
    echo "== ${test##*/}"
    if timeout 900 "$test" >"$log" 2>&1 </dev/null; then
        grep -E '^(# |ok |\[       OK \])' "$log" | uniq
    else
        cat "$log"
        status=1
    fi
    skipped=$((skipped + $(grep -c '# SKIP' "$log")))
    passed=$((passed + $(grep -v '# SKIP' "$log" | grep -cE '^(ok |\[       OK \])')))
done

echo "$passed passed on hardware, $skipped skipped$( ((status)) && echo ', and some FAILED')"
((passed || status)) || echo "SKIPPED: this machine has no GPU, so nothing was verified on one."
exit $status
