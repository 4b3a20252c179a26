#!/bin/bash
# What always-on recording costs each level, against the CPU time of the game's own threads in a
# build without the profiler. timed-game says what each part takes, which resolves well under one
# percent. The whole difference between the builds takes in the caches too, but is far noisier.
# The builds take turns, and each figure is the median of the rounds' ratios.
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

# Weft's threads and the driver's are left out. Start-up is too: the count runs from the level's loading.
read -rd '' measure <<'END'
function own_ns()
  local sum, list = 0, io.popen("cd /proc/$PPID/task && for t in *; do cat $t/comm $t/schedstat; done")
  for name, ns in list:read("a"):gmatch("([^\n]*)\n(%d+)[^\n]*\n") do
    sum = sum + ((name:find("^llvmpipe") or name:find(":") or name:find("^weft%-[wsb]")) and 0 or tonumber(ns))
  end
  return sum
end
started = own_ns()
END

# play GAME LEVEL GPU [OPTION]...: GPU is true or false.
play() {
    "$1" --headless --renderer "${RENDERER:-gl}" --frames "$frames" --level "$2" \
        --user-dir "$user_dir" --exec "if prof then prof.channel('gpu', $3) end" "${@:4}"
}

# whole GAME LEVEL GPU: microseconds a frame, and Weft's estimate of its share of them, or 0.
whole() {
    rm -f "$user_dir/run.weft"
    play "$@" --exec "$measure" --exec-at-exit "
        print('us ' .. (own_ns() - started) // 1000 // $frames)
        if prof then prof.save('$user_dir/run.weft') end" | sed -n 's/^us //p'
    if [[ -e $user_dir/run.weft ]]; then
        "$WEFT_BIN/weft" info "$user_dir/run.weft" --json | jq '.cost.total_ns / 1000'
    else
        echo 0
    fi
}

# parts LEVEL GPU: microseconds a frame in all of Weft's code, in its marks, in the plug-in's hooks,
# in weft_frame, in asking the system, in the watcher, in flushes, in other calls of the driver and
# in those that read results; and then the number of flushes.
parts() {
    play "$WEFT_BIN/timed-game" "$@" | awk '
        $1 == "timed" { us[$4] += $2; calls[$4] += $3; reading += $5 ~ /^glGet/ ? $2 : 0 }
        END {
            own = us["mark"] + us["hook"] + us["frame"] + us["usage"] + us["watcher"]
            if (own) print own, us["mark"], us["hook"], us["frame"], us["usage"], us["watcher"] + 0,
                us["flush"] + 0, us["driver"] + 0, reading + 0, calls["flush"] + 0
        }'
}

# row WHAT UNIT AWK_EXPRESSION [LIMIT]: the median over the rounds, and the middle half of them.
row() {
    awk "{ print $3 }" "$user_dir/rounds" | sort -g | awk -v what="$1" -v unit="$2" -v limit="${4:-}" '
        { values[NR] = $1 }
        END {
            median = values[int((NR + 1) / 2)]
            missed = limit != "" && median > limit + 0
            printf "  %-58s %9.2f %s, %.2f to %.2f", what, median, unit, values[int(NR / 4) + 1], values[NR - int(NR / 4)]
            print limit == "" ? "" : "  (at most " limit ")" (missed ? "  MISSED" : "")
            exit missed
        }'
}

# A round's line has two columns for each of three whole runs, and ten for each of three timed ones.
plain='$1' off=3 on=5 timed_off=7 timed_on=17 timed_full=27

# share WHAT COLUMN [LIMIT]
share() {
    row "$1" % "100 * \$$2 / $plain" "${3:-}"
}

# error WHAT ESTIMATE MEASURED
error() {
    row "$1" % "100 * sqrt(($2 / ($3) - 1) ^ 2)" 33.3
}

status=0
for level in ${LEVELS:-swarm caverns fireworks}; do
    for ((round = 0; round < rounds; round++)); do
        {
            whole "$PLAIN_GAME" "$level" false
            whole "$WEFT_BIN/weft-game" "$level" false
            whole "$WEFT_BIN/weft-game" "$level" true
            parts "$level" false
            parts "$level" true
            FULL_HISTORY=1 parts "$level" false
        } | paste -sd ' '
    done >"$user_dir/rounds"
    awk 'NF != 36 { exit 1 }' "$user_dir/rounds" || { echo "benchmark failed: $level plays" && exit 2; }
    row "$level, a frame without the profiler" us "$plain"
    share "  Weft's own code, with the channel \"gpu\" off" $timed_off 1 || status=1
    share "    marks" $((timed_off + 1))
    share "    the plug-in's hooks" $((timed_off + 2))
    share "    marking frames and collecting them" $((timed_off + 3))
    share "    asking the system about threads" $((timed_off + 4))
    share "    the watcher's thread" $((timed_off + 5))
    row "    all but the watcher" % "100 * (\$$timed_off - \$$((timed_off + 5))) / $plain"
    row "    the same once the history is full" % "100 * (\$$timed_full - \$$((timed_full + 5))) / $plain"
    row "    the whole difference, on the game's threads" % "100 * (\$$off / $plain - 1)"
    error "    the error of Weft's estimate" "\$$((off + 1))" "\$$timed_off" || status=1
    share "  Weft's own code, with GPU timing" $timed_on 1 || status=1
    row "    all but the watcher" % "100 * (\$$timed_on - \$$((timed_on + 5))) / $plain"
    share "    besides, the driver's flushes" $((timed_on + 6))
    row "      which number" "a frame" "\$$((timed_on + 9))"
    share "    the driver's timestamps, labels and results" $((timed_on + 7))
    row "    the whole difference, on the game's threads" % "100 * (\$$on / $plain - 1)"
    error "    the error of Weft's estimate, with reading results" "\$$((on + 1))" \
        "\$$timed_on + \$$((timed_on + 8))" || status=1
done
exit $status
