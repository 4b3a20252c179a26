#!/usr/bin/env bash
# Plays the game under Xvfb with seeded random keys, mouse and console lines, level changes, saves
# and a viewer that comes and goes. Then checks that memory was flat and that no zone went missing.
# Usage: soak.sh SECONDS [BUDGET_MIB] [SEED]
# shellcheck disable=SC2317,SC2015 # functions are called through check; bail_out exits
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

COMMANDS=('prof.system.start({ sample_hz = 500 })' 'prof.images(8)' 'prof.hitch.save.start(nil, 8)'
    'prof.show()' 'prof.next_view()' 'prof.explain()' 'prof.resume()' 'prof.stats()' 'prof.reset_stats()'
    'prof.report("locks")' 'prof.report("memory")' 'prof.channel("r*", false)' 'prof.channel("*", true)'
    'prof.graph("engine/update")' 'prof.preset.save("soak")' 'prof.preset.load("soak")'
    'prof.set("scale", 2)' 'prof.preset.load("default")' 'prof.zone("typed", error, "x")' 'prof.pop()'
    'prof.set("scale", 1)' 'prof.set("maximised", false)' 'prof.set("menu_bar", true)'
    'prof.set("frames", -1)' 'non sense' 'help()' 'prof.close()' 'prof.hitch.clear()'
    'prof.hitch.save.stop()' 'prof.images(0)' 'prof.system.stop()')

type_a_command() {
    pick "${COMMANDS[@]}"
    say "$PICKED"
}

# A save that is refused would fail the run, so each first ends what stands in its way.
save() {
    pick "prof.save('$WORK/saved.weft')" "pcall(prof.stream.stop) prof.stream.start('$WORK/streamed.weft')" 'prof.stream.stop()' \
        "pcall(prof.close) prof.save('$WORK/part.weft', math.max(0, game.frame() - 30)) prof.wait() prof.open('$WORK/part.weft')"
    say "prof.wait() $PICKED"
}

press_keys() {
    pick F1 F2 F3 F4 F2 shift+F1 shift+F2 Tab Down Left Right Home Escape w space plus minus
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

# act_until SECONDS
act_until() {
    while ((SECONDS < $1)) && kill -0 "$game_pid" 2>/dev/null; do
        pick change_level save save open_viewer type_a_command{,,,,,} press_keys{,,,,,} move_mouse{,,,,,,,,,,,,,}
        done_count[$PICKED]=$((${done_count[$PICKED]:-0} + 1))
        $PICKED
        sleep 0.05
    done
}

# What is in use depends on what the game is doing, so it is measured in one and the same state.
measure_memory() {
    wait "$viewer_pid"
    say "for _, stop in ipairs { prof.wait, prof.stream.stop, prof.hitch.save.stop, prof.system.stop, prof.close } \
do pcall(stop) end game.level('swarm') prof.preset.load('default') collectgarbage() print('at rest')"
    wait_for '^at rest$' && wait_for '^memory ' && wait_for '^memory ' || bail_out "the game answers"
    read -r _ resident heap _ <<<"$MATCH"
    residents+=("$resident") heaps+=("$heap")
}

scripts/node-packages.sh || bail_out "the browser's driver installs"
start_display
start_game --size ${WIDTH}x$HEIGHT --serve --exec 'prof.show()'
address=$(grep -om1 'http://[^ ]*' "$GAME_LOG") || bail_out "the game serves a viewer"
started=$SECONDS viewer_pid='' residents=() heaps=()

# Warm-up does everything once, and goes on until the history is full.
open_viewer
for line in "game.level('fireworks')" "game.level('caverns')" "${COMMANDS[@]}" "prof.save('$WORK/saved.weft')"; do
    say "$line"
done
until grep -q '^memory .* full$' "$GAME_LOG"; do
    ((SECONDS < started + 1200)) && kill -0 "$game_pid" || bail_out "the history fills"
    act_until $((SECONDS + 2))
done
measure_memory
echo "# warm-up took $((SECONDS - started)) s"
stretches=$((duration < 300 ? 3 : 9))
stretch=$((((left = started + duration - SECONDS) > 15 ? left : 15) / stretches))
for ((i = 0; i < stretches; i++)); do
    act_until $((SECONDS + stretch))
    measure_memory
done
echo "# the run took $((SECONDS - started)) s"
quits_cleanly() {
    stop_game && return
    echo "# its exit status was $?; of outputs it said:"
    grep -iE 'cannot|not saved|stopped|no longer|in use' "$GAME_LOG" | tail -n 8 | sed 's/^/#   /'
    return 1
}
check "it quits cleanly, with every zone kept, aged out or counted as dropped" quits_cleanly
for action in "${!done_count[@]}"; do echo "# $action: ${done_count[$action]} times"; done | sort
tail -n 4 "$GAME_LOG" | sed 's/^/# /'

# is_flat WHAT SLACK_KIB KIB...: the later half peaks no higher than the earlier, give or take.
is_flat() {
    local what=$1 slack=$2
    shift 2
    echo "# $what, in KiB: $*"
    (($(printf '%s\n' "${@:$#/2+1}" | sort -n | tail -n 1) <= $(printf '%s\n' "${@:1:$#/2}" | sort -n | tail -n 1) + slack))
}
check "memory outside Weft's budget is flat after warm-up" is_flat allocated 4096 "${heaps[@]}"
# The C library keeps what a passing peak has freed, and a short run may meet its first one late.
check "resident memory is flat too" is_flat resident $((residents[0] / (duration < 300 ? 3 : 20))) "${residents[@]}"
check "levels changed" test "$(grep -c '^Level .* loaded' "$GAME_LOG")" -gt 1
viewers_were_served() {
    echo "# viewers: $(grep -c '^got ' "$WORK/viewers")"
    grep -q '^got ' "$WORK/viewers" && ! grep -v '^got ' "$WORK/viewers"
}
check "each viewer was served, with no error in its page" viewers_were_served
saved_capture_opens() {
    "$WEFT_BIN/weft" info "$WORK/saved.weft" >/dev/null
}
check "a capture saved on the way opens" saved_capture_opens
finish
