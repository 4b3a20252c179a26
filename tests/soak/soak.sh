#!/usr/bin/env bash
# Plays the game under Xvfb with seeded random keys, mouse and console lines, level changes, saves
# and a viewer that comes and goes. Then checks that memory was flat and that no zone went missing.
# Usage: soak.sh SECONDS [BUDGET_MIB] [SEED]
# shellcheck disable=SC2317 # functions are called through check
# shellcheck source=../e2e/lib.sh
source "$(dirname "$0")/../e2e/lib.sh"

duration=$1
export SOAK_BUDGET=${2:-256}
RANDOM=${3:-1}
GAME=$WEFT_BIN/soak-game
WIDTH=800 HEIGHT=450
declare -A done_count

pick() {
    shift $((RANDOM % $#))
    PICKED=$1
}

# Random clicks may have opened a menu or a text field, which the console's key gets past.
say() {
    toggle_console
    enter "$1"
    toggle_console
}

change_level() {
    pick swarm caverns fireworks
    say "game.level('$PICKED')"
}

type_a_command() {
    pick 'prof.show()' 'prof.next_view()' 'prof.resume()' 'prof.explain()' 'prof.stats()' \
        'prof.report("locks")' 'prof.report("memory")' 'prof.channel("*", true)' \
        'prof.channel("r*", false)' 'prof.graph("engine/update")' 'prof.reset()' \
        'prof.preset.save("soak")' 'prof.preset.load("soak")' 'prof.preset.load("default")' \
        'prof.zone("typed", error, "x")' 'prof.pop()' 'prof.set("frames", -1)' "nonsense $RANDOM" \
        "prof.set('scale', $((RANDOM % 2 + 1)))" 'prof.close()' 'help()' \
        'prof.system.start({ sample_hz = 500 })' 'prof.system.stop()' 'prof.images(8)' 'prof.images(0)' \
        'prof.hitch.save.start(nil, 8)' 'prof.hitch.save.stop()' 'prof.hitch.clear()'
    say "$PICKED"
}

save() {
    pick "prof.save('$WORK/saved.weft')" "prof.stream.start('$WORK/streamed.weft')" 'prof.stream.stop()' \
        "prof.wait() prof.save('$WORK/part.weft', math.max(0, game.frame() - 30)) prof.wait() prof.open('$WORK/part.weft')"
    say "$PICKED"
}

press_keys() {
    pick F1 F2 F3 F4 F2 Left Right Home Escape w space plus minus
    press "$PICKED"
}

move_mouse() {
    local to=(mousemove --window "$WINDOW" $((RANDOM % WIDTH)) $((RANDOM % HEIGHT)))
    pick 1 1 3 4 5
    xdotool mousedown "$PICKED" "${to[@]}" sleep 0.03 mouseup "$PICKED" click --delay 1 "$PICKED"
}

open_viewer() {
    local stay=$((200 + RANDOM % 3000))
    kill -0 "$viewer_pid" 2>/dev/null && return
    timeout 60 node tests/soak/viewer.js "$address" $stay >>"$WORK/viewers" 2>&1 &
    viewer_pid=$!
}

scripts/node-packages.sh || bail_out "the browser's driver installs"
start_display
start_game --size ${WIDTH}x$HEIGHT --serve --exec 'prof.show()'
address=$(grep -om1 'http://[^ ]*' "$GAME_LOG") || bail_out "the game serves a viewer"
started=$SECONDS viewer_pid=''
open_viewer
change_level
say "prof.save('$WORK/saved.weft')"
while ((SECONDS - started < duration)) && kill -0 "$game_pid" 2>/dev/null; do
    pick change_level save save open_viewer type_a_command{,,,,,} press_keys{,,,,,} move_mouse{,,,,,,,,,,,,,}
    action=$PICKED
    $action
    done_count[$action]=$((${done_count[$action]:-0} + 1))
    sleep 0.05
done
wait "$viewer_pid"
check "the game is still running, and answers" poll eval 'press Escape; toggle_console; PATIENCE=3 answers "6 * 7" 42'
check "it quits cleanly, with every zone kept, aged out or counted as dropped" stop_game
for action in "${!done_count[@]}"; do echo "# $action: ${done_count[$action]} times"; done | sort
tail -n 4 "$GAME_LOG" | sed 's/^/# /'

# Warm-up ends once the history is full. The median rises with a leak, and not with a passing peak.
memory_is_flat() {
    local samples early late
    mapfile -t samples < <(awk '$1 == "memory" && $5 > 0 { print int($3 / 1024) }' "$GAME_LOG")
    local third=$((${#samples[@]} / 3))
    ((third >= 3)) || { echo "# the history never filled" && return 1; }
    early=$(printf '%s\n' "${samples[@]:third:third}" | sort -n | sed -n "$((third / 2 + 1))p")
    late=$(printf '%s\n' "${samples[@]: -third}" | sort -n | sed -n "$((third / 2 + 1))p")
    echo "# resident memory over ${#samples[@]} s with a full history: $early KiB in the middle third, $late KiB in the last"
    ((late <= early + early / ${SOAK_SLACK:-50}))
}
check "memory is flat after warm-up" memory_is_flat
check "levels changed" test "$(grep -c '^Level .* loaded' "$GAME_LOG")" -gt 1
viewers_were_served() {
    echo "# viewers: $(grep -c '^got ' "$WORK/viewers")"
    grep -q '^got ' "$WORK/viewers" && ! grep -v '^got ' "$WORK/viewers"
}
check "each viewer was served, with no error in its page" viewers_were_served
check "a capture saved on the way opens" eval '"$WEFT_BIN/weft" info "$WORK"/saved.weft >/dev/null'
finish
