#!/usr/bin/env bash
# The overlay in the real game, under a real mouse, at three display scales.
# shellcheck disable=SC2317 # functions are called through check
# shellcheck source=tests/e2e/lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=tests/e2e/by_key.sh
source "$(dirname "$0")/by_key.sh"

# point X Y: in pixels at scale 1.
point() {
    xdotool mousemove --window "$WINDOW" $(($1 * percent / 100)) $(($2 * percent / 100))
}

draw_calls() {
    "$GAME" --user-dir "$USER_DIR" --headless --size 960x540 --level fireworks --frames 5 "$@" \
        --exec-at-exit 'for _, plot in ipairs(prof.read("plots")) do print(plot.name, plot.last) end' |
        sed -n 's/^draw calls\t//p'
}

hidden=$(draw_calls)
for view in hud timeline; do
    check "$view is one draw call" test "$(draw_calls --exec "prof.show('$view')")" = $((hidden + 1))
done
check "so are all the level's panels" test "$(draw_calls --exec 'prof.show()')" = $((hidden + 1))

start_display
for percent in 100 150 200; do
    scale=${percent:0:1}.${percent:1}
    start_game --size $((480 * percent / 100))x$((300 * percent / 100)) --scale "$scale" \
        --level fireworks --exec "$BIND_F6" \
        --exec 'prof.show("timeline")'
    poll reports 'game.frame() > 3' true

    point 440 14
    xdotool click 1
    check "scale $scale: a click lands on Pause" reports 'prof.get("paused")' true
    point 300 75
    xdotool click 1
    check "scale $scale: one on the strip selects a frame" reports 'prof.get("frame") >= 0' true
    point 200 170
    xdotool click 4
    check "scale $scale: the wheel zooms" reports 'prof.get("zoom_ms") > 0' true

    # The time axis runs from a quarter of the width to 8 pixels from the edge: 352 pixels.
    xdotool mousedown 3
    point 376 170
    xdotool mouseup 3
    check "scale $scale: a right-drag over half of the axis measures half of it" \
        reports 'math.abs(prof.get("range_ms") / prof.get("zoom_ms") - 0.5) < 0.01' true

    press d
    check "scale $scale: the paused timeline keeps its keys" reports 'game.player().autopilot' true
    press F3
    xdotool keydown d
    check "scale $scale: the live one leaves them to the game" poll reports 'game.player().autopilot' false
    xdotool keyup d
    stop_game
done

start_game --size 480x300 --level fireworks \
    --exec "$BIND_F6"
poll reports 'game.frame() > 20' true
run "game.level('caverns') changed = game.frame()"
poll reports 'game.frame() > changed + 10' true
press F4
check "after a level change, F4 explains a frame of this level" \
    reports "prof.get('frame') > 20 and prof.get('section') == ''" true
run 'prof.explain(5)'
check "a frame of the level before is shown in its section" reports "prof.get('section')" fireworks
press F3
check "F3 comes back to the current one" reports "prof.get('section')" ''
stop_game
finish
