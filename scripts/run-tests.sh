#!/bin/bash
# Runs test programs and scripts, shows the output of those that fail, and adds up the results.
# Usage: run-tests.sh TEST...   A test prints cmocka's lines, or "ok - NAME" and "not ok - NAME".
# WEFT_RUNNER is put in front of each program; WEFT_TALLY names a file to append the counts to.
set -u
passed=0 failed=0 skipped=0
log=$(mktemp)
trap 'rm -f "$log"' EXIT

count() {
    grep -cE "$1" "$log"
}

for test; do
    read -ra runner <<<"${WEFT_RUNNER:-}"
    [[ $test == *.sh ]] && runner=(bash)
    started=$SECONDS
    timeout 900 "${runner[@]}" "$test" >"$log" 2>&1 </dev/null
    status=$?
    skips=$(($(count '^ok .*# SKIP') + $(count '^\[  SKIPPED \] [a-z_]') / 2))
    passes=$(($(count '^(\[       OK \]|ok )') - $(count '^ok .*# SKIP')))
    # cmocka names a skipped or failed test twice: as it happens, and in its summary.
    failures=$(($(count '^not ok ') + ($(count '^\[  (FAILED|ERROR)  +\] [a-z_]') + 1) / 2))
    if ((failures == 0 && (status != 0 || passes + skips == 0))); then
        failures=1
        echo "It exited with status $status after $passes passing tests." >>"$log"
    fi
    ((failures > 0)) && cat "$log"
    grep -E '^ok .*# SKIP|^\[  SKIPPED \] [a-z_]' "$log" | sort -u
    printf '%-4s %-52s %3d passed in %d s\n' "$( ((failures)) && echo FAIL || echo ok)" \
        "${test#build/}" "$passes" $((SECONDS - started))
    ((passed += passes, failed += failures, skipped += skips))
done

echo "$passed $failed $skipped" >>"${WEFT_TALLY:-/dev/null}"
echo "$passed passed, $failed failed, $skipped skipped"
((failed == 0 && passed > 0))
