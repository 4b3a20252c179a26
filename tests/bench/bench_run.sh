#!/bin/bash
# What `weft run` adds to a packaged program's CPU time, on all its threads, with the overlay hidden.
# Each round runs it with Weft and without, for many frames and for one, so that starting is apart.
# shellcheck source=../run/lib.sh
source "$(dirname "$0")/../run/lib.sh"
ROUNDS=${ROUNDS:-9} FRAMES=${FRAMES:-1500} LIMIT=2
TIMEFORMAT='%3U %3S'
export LC_ALL=C
start_display

# cpu_seconds FRAMES WORD...: each @ in a word stands for the number of frames.
cpu_seconds() {
    local words=("${@:2}")
    { time "${offline[@]}" "${words[@]//@/$1}" >/dev/null 2>&1; } 2>&1 | awk '{ print $1 + $2 }'
}

# quantile COLUMN SHARE
quantile() {
    cut -d' ' -f"$1" rounds | sort -g | awk -v share="$2" '{ all[NR] = $1 } END { print all[int(share * (NR - 1) + 1.5)] }'
}

measure() {
    local round added
    for ((round = 0; round < ROUNDS; round++)); do
        echo "$(cpu_seconds 1 "${@:2}") $(cpu_seconds "$FRAMES" "${@:2}")" \
            "$(cpu_seconds 1 "$weft" run -- "${@:2}") $(cpu_seconds "$FRAMES" "$weft" run -- "${@:2}")"
    done | awk -v frames="$FRAMES" '{ print 100 * (($4 - $3) / ($2 - $1) - 1), 1000 * ($2 - $1) / frames, 1000 * ($3 - $1) }' >rounds
    added=$(quantile 1 0.5)
    printf '  %-12s %5.1f%% (%.1f to %.1f) of %.2f ms a frame, and %.0f ms to start  (at most %d%%)' \
        "$1" "$added" "$(quantile 1 0.25)" "$(quantile 1 0.75)" "$(quantile 2 0.5)" "$(quantile 3 0.5)" $LIMIT
    if awk "BEGIN { exit !($added > $LIMIT) }"; then
        printf '  MISSED'
        failures=$((failures + 1))
    fi
    echo
}

mkdir love_game
cat >love_game/main.lua <<'END'
local left = tonumber(arg[2])
function love.draw()
  for i = 1, 300 do
    love.graphics.circle("fill", (i * 37 + left) % 800, i * 2, 12)
  end
  left = left - 1
  if left <= 0 then love.event.quit() end
end
END
measure love love love_game @
measure glmark2 glmark2 -b shading:nframes=@:duration=1000
measure vkcube vkcube --c @
finish
