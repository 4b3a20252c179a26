#!/bin/bash
# The CPU time of the black box's thread in each level, against that of the game's own threads and
# of the whole process.
# Usage: bench_blackbox.sh [FRAMES]
set -u
export LC_ALL=C
user_dir=$(mktemp -d)
trap 'rm -rf "$user_dir"' EXIT

# Weft's other threads and the driver's are not the game's own. Start-up is left out.
read -rd '' measure <<'END'
function cpu_ns()
  local game, box, all = 0, 0, 0
  local list = io.popen("cd /proc/$PPID/task && for t in *; do cat $t/comm $t/schedstat; done")
  for name, ns in list:read("a"):gmatch("([^\n]*)\n(%d+)[^\n]*\n") do
    local is_other = name:find("^llvmpipe") or name:find(":") or name:find("^weft%-[wsb]")
    game, box = game + (is_other and 0 or ns), box + (name == "weft-blackbox" and ns or 0)
    all = all + ns
  end
  return game, box, all
end
game_before, box_before, all_before = cpu_ns()
END

status=0
for level in ${LEVELS:-swarm caverns fireworks}; do
    "$WEFT_BIN/weft-game" --headless --frames "${1:-1000}" --level "$level" --user-dir "$user_dir" \
        --exec "$measure" --exec-at-exit 'local game, box, all = cpu_ns()
            box = 100 * (box - box_before)
            print("share " .. box / (game - game_before) .. " " .. box / (all - all_before))' |
        awk -v what="$level, the black box's thread" '
            $1 == "share" && $2 > 0 { share = $2; of_all = $3 }
            END {
                missed = !share || share > 0.5
                printf "  %-58s %9.2f %%  (at most 0.5)%s\n", what, share, missed ? "  MISSED" : ""
                printf "  %-58s %9.2f %%\n", "  against the whole process", of_all
                exit missed
            }' || status=1
done
exit $status
