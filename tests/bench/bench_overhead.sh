#!/bin/bash
# What always-on recording costs each level: CPU time of the game's own threads, against a build
# without the profiler. The builds take turns, and each figure is the median of the rounds' ratios.
# Usage: bench_overhead.sh [ROUNDS [FRAMES]]
# RENDERER picks the renderer. PLAIN_GAME is a game without the profiler, in place of building one.
# shellcheck disable=SC2016 # the dollars in single quotes are awk's
set -u
export LC_ALL=C
rounds=${1:-9} frames=${2:-300}
if [[ ! ${PLAIN_GAME:-} ]]; then
    make -s all TARGETS=weft-game BUILD=build/no-profiler OPTIONS=--no-profiler >/dev/null || exit 2
    PLAIN_GAME=build/no-profiler/bin/release/weft-game
fi
user_dir=$(mktemp -d)
trap 'rm -rf "$user_dir"' EXIT

# The driver's threads are left out. Start-up is too: the count runs from the level's loading.
read -rd '' measure <<'END'
function own_ns()
  local sum, list = 0, io.popen("cd /proc/$PPID/task && for t in *; do cat $t/comm $t/schedstat; done")
  for name, ns in list:read("a"):gmatch("([^\n]*)\n(%d+)[^\n]*\n") do
    sum = sum + ((name:find("^llvmpipe") or name:find(":")) and 0 or tonumber(ns))
  end
  return sum
end
started = own_ns()
END

# cost GAME LEVEL [OPTION]...: microseconds a frame.
cost() {
    "$1" --headless --renderer "${RENDERER:-gl}" --frames "$frames" --level "$2" \
        --user-dir "$user_dir" "${@:3}" --exec "$measure" \
        --exec-at-exit "print('us ' .. (own_ns() - started) // 1000 // $frames)" | sed -n 's/^us //p'
}

# row WHAT UNIT AWK_EXPRESSION [LIMIT]: the median over the rounds, and the middle half of them.
row() {
    awk "{ print $3 }" "$user_dir/rounds" | sort -g | awk -v what="$1" -v unit="$2" -v limit="${4:-}" '
        { values[NR] = $1 }
        END {
            median = values[int((NR + 1) / 2)]
            missed = limit != "" && median > limit + 0
            printf "  %-58s %9.1f %s, %.1f to %.1f", what, median, unit, values[int(NR / 4) + 1], values[NR - int(NR / 4)]
            print limit == "" ? "" : "  (at most " limit ")" (missed ? "  MISSED" : "")
            exit missed
        }'
}

status=0
for level in ${LEVELS:-swarm caverns fireworks}; do
    for ((round = 0; round < rounds; round++)); do
        echo "$(cost "$WEFT_BIN/weft-game" "$level")" \
            "$(cost "$PLAIN_GAME" "$level")" \
            "$(cost "$WEFT_BIN/weft-game" "$level" --exec 'prof.channel("gpu", false)')"
    done >"$user_dir/rounds"
    awk 'NF != 3 { exit 1 }' "$user_dir/rounds" || { echo "benchmark failed: $level plays" && exit 2; }
    row "$level, a frame without the profiler" us '$2'
    row "  added by recording everything" % '100 * ($1 / $2 - 1)' 1 || status=1
    row "  added with the channel \"gpu\" off" % '100 * ($3 / $2 - 1)'
done
exit $status
