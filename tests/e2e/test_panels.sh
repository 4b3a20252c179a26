#!/usr/bin/env bash
# Panels in the real game: arranged with a real mouse, played under with real keys, saved for the
# level and found again after a restart. Then the overlay with keys alone, and with a gamepad.
# shellcheck disable=SC2317 # functions are called through check
# shellcheck source=tests/e2e/lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=tests/e2e/by_key.sh
source "$(dirname "$0")/by_key.sh"

TITLE=232938
PANELS='table.concat(prof.get("panels"), ", ")'
VIEW='prof.get("view") .. " " .. tostring(prof.get("maximised"))'

# The overlay knows where things are from its latest draw.
await_draws() {
    run 'since = game.frame()' && poll reports 'game.frame() > since + 1' true
}

click() {
    xdotool mousemove --window "$WINDOW" "$1" "$2" click 1
    await_draws
}

drag() {
    xdotool mousemove --window "$WINDOW" "$1" "$2" mousedown 1 \
        mousemove --window "$WINDOW" "$3" "$4" mouseup 1
    await_draws
}

has_title_at() {
    screenshot "$WORK/now.png" && [[ $(pixel "$WORK/now.png" "$1" "$2") == "$TITLE" ]]
}

# The panels are opaque by then, so only their own figures can change these pixels.
look_at_timeline() {
    screenshot "$WORK/now.png" && convert "$WORK/now.png" -crop 380x100+10+30 -format %# info:
}

timeline_differs_from() {
    [[ $(look_at_timeline) != "$1" ]]
}

start_caverns() {
    start_game --size 800x400 --level caverns --exec "$BIND_F6"
}

start_display
start_caverns
run 'prof.set("opacity", 1) prof.set("hitch_notices", false)'
press F1
await_draws
check "F1 shows the level's panels" poll has_title_at 650 2

drag 524 136 400 180
check "a corner resizes a panel" reports "$PANELS:match('timeline[^,]*')" 'timeline 0 0 50.5 46'
drag 401 100 397 100
drag 200 182 200 178
drag 650 10 127 198
check "a title moves one, which snaps to the edge and under another" \
    reports "$PANELS:match('glance[^,]*')" 'glance 0 45 34 25 fit'
click 540 112
check "a button folds one" reports "$PANELS:match('hitches[^,]*')" 'hitches 66 25 34 22 fit folded'
click 370 12
check "another maximises one" reports "$VIEW" 'timeline true'
press F2 shift+F2
check "Shift+F2 goes back, here to the panels" reports "$VIEW" 'timeline false'
check "the game saw none of those clicks" reports 'game.player().autopilot' true

before=$(look_at_timeline)
xdotool keydown d
check "keys fly the ship, with the pointer on a panel" poll reports 'game.player().autopilot' false
check "and the panels go on meanwhile" poll timeline_differs_from "$before"
xdotool keyup d

run "prof.preset.save('default') print('layout', $PANELS)"
layout=$(sed -n 's/^layout\t//p' "$GAME_LOG")
stop_game

start_caverns
check "after a restart, the level has that layout" reports "$PANELS" "$layout"
check "and the display settings are still the user's" reports 'prof.get("opacity")' 1
press F1
check "the moved panel is drawn where it was left" poll has_title_at 130 182
xdotool mousemove --window "$WINDOW" 600 300
xdotool mousedown 1
check "a click beside the panels is the game's" poll reports 'game.player().autopilot' false
xdotool mouseup 1

run 'prof.set("frames", 7) prof.preset.save("mine") prof.preset.load("default") prof.hide()'
press shift+F1
await_draws
press Left
check "keys alone pick a frame" reports 'prof.get("paused") and prof.get("frame") >= 0' true
press p m Down Return
check "and load a preset" reports 'prof.get("frames")' 7
press F1

read -ra flags < <(pkg-config --cflags --libs sdl2 lua5.4)
cc -shared -fPIC tests/e2e/programs/virtual_pad.c "${flags[@]}" -o "$WORK/pad.so" || bail_out "the gamepad builds"
run "pad = assert(package.loadlib('$WORK/pad.so', 'set_button')) pad('a', false)"
await_draws

# tap BUTTON...: all together.
tap() {
    local down button
    for down in true false; do
        for button; do run "pad('$button', $down)"; done
        await_draws
    done
}

run 'planted = game.frame() prof.zone("planted", os.execute, "sleep 3")'
poll reports 'game.frame() > planted + 10' true
check "the overlay is hidden when a hitch comes" reports 'prof.get("visible")' false
tap leftstick rightstick
check "a gamepad's sticks show it" reports 'prof.get("visible")' true
tap y
check "and one button explains that hitch" \
    reports 'prof.get("explain") and prof.get("paused") and prof.get("frame") - planted' 0
check "on the timeline" reports "$VIEW" 'timeline true'
tap x
check "resuming brings the panels back" reports 'prof.get("maximised")' false
tap leftstick rightstick
check "the sticks hide the overlay again" reports 'prof.get("visible")' false
check "the game quits cleanly" stop_game
finish
