#!/bin/bash
# What `weft run` adds to a packaged program's CPU time, on all its threads, with the overlay hidden.
# A shared processor's speed wanders by more than the limit from one run to the next. So each run's
# time is taken against that of the driver's drawing threads, whose work Weft does not change.
# shellcheck disable=SC2317 # a function is called through poll
# shellcheck source=../run/lib.sh
source "$(dirname "$0")/../run/lib.sh"
ROUNDS=${ROUNDS:-9} PLAY_SECONDS=${PLAY_SECONDS:-4} LIMIT=2
TIMEFORMAT='%3U %3S'
export LC_ALL=C
# Left alone, malloc raises these once Weft frees a large block, which spares the driver many faults.
export MALLOC_MMAP_THRESHOLD_=$((32 << 20)) MALLOC_TRIM_THRESHOLD_=$((256 << 20))
start_display

# times_of PID: the seconds of the whole process, ended threads too, and of its drawing threads.
times_of() {
    awk -v tick="$(getconf CLK_TCK)" '
        NR == 1 { sub(/.*\) /, ""); all = ($12 + $13) / tick }
        FILENAME ~ /comm$/ && /^llvmpipe/ {
            sub(/comm$/, "schedstat", FILENAME)
            getline <FILENAME
            drawing += $1 / 1e9
        }
        END { print all, drawing + 0 }' "/proc/$1/stat" "/proc/$1"/task/*/comm 2>/dev/null
}

has_drawn() {
    times_of "$1" | awk '{ exit !($2 > 0.02) }'
}

# play WORD...: from its first frames on, the process's time against its drawing threads'.
# Each @ in a word stands for the number of frames.
play() {
    local before after
    "${offline[@]}" "${@//@/1000000}" >/dev/null 2>&1 &
    poll has_drawn $! || bail_out "$1 draws on a software driver's threads"
    before=$(times_of $!)
    sleep "$PLAY_SECONDS"
    after=$(times_of $!)
    kill $!
    wait $!
    awk '{ print ($3 - $1) / ($4 - $2) }' <<<"$before $after"
}

seconds_to_start() {
    { time "${offline[@]}" "${@//@/1}" >/dev/null 2>&1; } 2>&1 | awk '{ print $1 + $2 }'
}

# quantile COLUMN SHARE
quantile() {
    cut -d' ' -f"$1" rounds | sort -g | awk -v share="$2" '{ all[NR] = $1 } END { print all[int(share * (NR - 1) + 1.5)] }'
}

measure() {
    local round added
    for ((round = 0; round < ROUNDS; round++)); do
        echo "$(play "${@:2}") $(play "$weft" run -- "${@:2}")" \
            "$(seconds_to_start "${@:2}") $(seconds_to_start "$weft" run -- "${@:2}")"
    done | awk 'NF == 4 { print 100 * ($2 / $1 - 1), 1000 * ($4 - $3) }' >rounds
    (($(wc -l <rounds) == ROUNDS)) || bail_out "$1 plays every round"
    added=$(quantile 1 0.5)
    printf '  %-12s %5.1f%% (%.1f to %.1f), and %.0f ms to start  (at most %d%%)' \
        "$1" "$added" "$(quantile 1 0.25)" "$(quantile 1 0.75)" "$(quantile 2 0.5)" $LIMIT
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
