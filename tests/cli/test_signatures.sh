#!/bin/bash
# A C++ signature is short in the command's tables, whole in its files, and named in either form.
# shellcheck disable=SC2317 # functions are called through check
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

whole="virtual void JPH::JobSystemThreadPool::QueueJobs(Job**, uint)"
short="JobSystemThreadPool::QueueJobs"
RUN=$WORK/run.weft

# Twenty frames of 10 ms, each with a call of 2 ms.
jq -n --arg name "$whole" '[range(20) | . * 10000 |
    {ph: "X", cat: "jolt", name: $name, ts: ., dur: 2000},
    {ph: "i", name: "frame", ts: (. + 10000)}]' >"$WORK/run.json"
"$WEFT" import "$WORK/run.json" -o "$RUN" --frame-mark frame >/dev/null 2>&1 || bail_out "the trace imports"

check "stats shows it short" prints "^jolt/$short " stats "$RUN"
check "and so does compare" prints " jolt/$short " compare "$RUN" "$RUN" --all
check "JSON has it whole" gives '.zones[0].name' "\"$whole\"" stats "$RUN"

exports_it_whole() {
    "$WEFT" export "$RUN" -o "$WORK/out.$1" 2>/dev/null && grep -qF "\"$whole\"" "$WORK/out.$1"
}
check "and so has CSV" exports_it_whole csv
check "and a trace" exports_it_whole json

breaks() {
    echo "return { version = 1, zone_ms = { ['$1'] = 1 } }" >"$WORK/budgets.lua"
    gives '.budgets[0] | [.result, .worst_ns]' '["broken",2000000]' check "$RUN" --budgets "$WORK/budgets.lua"
}
check "a budget takes the whole name" breaks "jolt/$whole"
check "the short one" breaks "jolt/$short"
check "or a pattern" breaks "*::Queue*"
finish
