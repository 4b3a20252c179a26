#!/bin/bash
# How often `weft compare --check` is right about real runs of the game. In each round, three sides
# of five runs are recorded in turns: weft-game, weft-game again, and slowed-game, whose zone
# jobs/steer takes a tenth longer.
# Usage: bench_compare.sh [ROUNDS [FRAMES]]
set -u
export LC_ALL=C
rounds=${1:-20} frames=${2:-300}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work"/{user,before,again,slowed}

# record PROGRAM CAPTURE
record() {
    "$WEFT_BIN/$1" --headless --size 320x180 --frames "$frames" --user-dir "$work/user" \
        --capture "$work/$2" >"$work/log" 2>&1 && return
    cat "$work/log"
    echo "benchmark failed: $1 plays"
    exit 2
}

# judge BEFORE AFTER: returns the gate's status, and leaves its JSON in result.json.
judge() {
    "$WEFT_BIN/weft" compare "$work/$1" "$work/$2" --check --json >"$work/result.json" 2>/dev/null
}

# row WHAT COUNT OF [LEAST_IN_20]
row() {
    local missed=$((20 * $2 < ${4:-0} * $3))
    printf '  %-58s %3d of %d%s' "$1" "$2" "$3" "${4:+  (at least $4 in 20)}"
    ((missed)) && echo '  MISSED' || echo
    return $missed
}

echo "$(sed -n 's/^model name\s*: //p' /proc/cpuinfo | head -n 1), $(nproc) cores"
same=(0 0 0) single=(0 0 0) found=0
for ((round = 1; round <= rounds; round++)); do
    for run in 1 2 3 4 5; do
        record weft-game "before/$run.weft"
        record weft-game "again/$run.weft"
        record slowed-game "slowed/$run.weft"
        judge "before/$run.weft" "again/$run.weft"
        ((single[$?]++))
    done
    judge before again
    ((same[$?]++))
    itself=$(jq -r '"\(.outcome), frame at worst \(100 * .frame.worst_change_ns / .frame.before_ns | ceil)%"' \
        "$work/result.json")
    judge before slowed
    status=$?
    steer=$(jq -r '.zones[] | select(.name == "steer").result' "$work/result.json")
    [[ $status == 1 && $steer == slower ]] && ((found++))
    echo "  round $round, load $(cut -d ' ' -f 1 /proc/loadavg): itself: $itself; planted: $steer"
done
status=0
row "five runs a side: one binary passes against itself" "${same[0]}" "$rounds" 19 || status=1
row "  it fails" "${same[1]}" "$rounds"
row "five runs a side: the planted slowdown is found" "$found" "$rounds" 18 || status=1
row "one run a side: one binary does not fail against itself" \
    $((single[0] + single[2])) $((5 * rounds)) 19 || status=1
row "  it passes" "${single[0]}" $((5 * rounds))
exit $status
