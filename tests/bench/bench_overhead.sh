#!/bin/bash
# What always-on recording costs each level: CPU time of the game's own threads, against a build
# without the profiler. The two builds take turns, and the figure is the median of the pairs' ratios.
# Usage: bench_overhead.sh [PAIRS [FRAMES]]
set -u
pairs=${1:-15} frames=${2:-300}
make -s all TARGETS=weft-game BUILD=build/no-profiler OPTIONS=--no-profiler >/dev/null || exit 2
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

# cost GAME LEVEL
cost() {
    "$1" --headless --frames "$frames" --level "$2" --user-dir "$user_dir" --exec "$measure" \
        --exec-at-exit 'print("ns " .. own_ns() - started)' | sed -n 's/^ns //p'
}

for level in ${LEVELS:-swarm caverns fireworks}; do
    for ((pair = 0; pair < pairs; pair++)); do
        echo "$(cost "$WEFT_BIN/weft-game" "$level") $(cost build/no-profiler/bin/release/weft-game "$level")"
    done | awk -v f="$frames" '{ print $1 / $2, $1/f/1000, $2/f/1000 }' | sort -n
done
