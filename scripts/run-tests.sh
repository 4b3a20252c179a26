#!/bin/bash
# Runs test programs and scripts side by side, shows the output of those that fail, and adds up.
# Usage: run-tests.sh TEST...   A test prints cmocka's lines, or "ok - NAME" and "not ok - NAME".
# WEFT_RUNNER is put in front of each program; WEFT_TALLY names a file to append the counts to.
# TEST_JOBS is how many run at once: by default, one for each core.
set -u
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

count() {
    grep -cE "$1" "$log"
}

# count_named RESULTS: cmocka's tests that had one, leaving out its summary, which names them again.
count_named() {
    awk -v result="^.  ($1) +. [A-Za-z_0-9]+\r?$" '
        /^\[ RUN  / { running = 1 }
        running && $0 ~ result { named++ }
        /^\[==========/ { running = 0 }
        END { print named + 0 }' "$log"
}

# run TEST LOG: prints its result, and leaves its counts beside the log.
run() {
    local test=$1 log=$2 runner started=$SECONDS status skips passes failures
    read -ra runner <<<"${WEFT_RUNNER:-}"
    [[ $test == *.sh ]] && runner=(bash)
    timeout 900 "${runner[@]}" "$test" >"$log" 2>&1 </dev/null
    status=$?
    skips=$(($(count '^ok .*# SKIP') + $(count_named SKIPPED)))
    passes=$(($(count '^(\[       OK \]|ok )') - $(count '^ok .*# SKIP')))
    failures=$(($(count '^not ok ') + $(count_named 'FAILED|ERROR')))
    if ((failures == 0 && (status != 0 || passes + skips == 0))); then
        failures=1
        echo "It exited with status $status after $passes passing tests." >>"$log"
    fi
    {
        ((failures > 0)) && cat "$log"
        grep -E '^ok .*# SKIP|^\[  SKIPPED \] [a-z_]' "$log" | sort -u
        printf '%-4s %-52s %3d passed in %d s\n' "$( ((failures)) && echo FAIL || echo ok)" \
            "${test#build/}" "$passes" $((SECONDS - started))
    } >"$log.result"
    cat "$log.result"
    echo "$passes $failures $skips" >"$log.counts"
}

number=0
for test; do
    ((++number > ${TEST_JOBS:-$(nproc)})) && wait -n
    echo "0 1 0" >"$work/$number.counts" # stands if the run is killed
    run "$test" "$work/$number" &
done
wait

read -r passed failed skipped < <(cat "$work"/*.counts |
    awk '{ passed += $1; failed += $2; skipped += $3 } END { print passed + 0, failed + 0, skipped + 0 }')
echo "$passed $failed $skipped" >>"${WEFT_TALLY:-/dev/null}"
echo "$passed passed, $failed failed, $skipped skipped"
((failed == 0 && passed > 0))
