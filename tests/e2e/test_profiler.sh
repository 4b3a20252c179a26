#!/usr/bin/env bash
# The profiler's main job in the real game, with real keys: the overlay, the console, and presets
# across a change of level and a restart. Checks both state and pixels.
# shellcheck disable=SC2317 # functions are called through check
# shellcheck source=tests/e2e/lib.sh
source "$(dirname "$0")/lib.sh"

MARKED=$WORK/marked.png

# The menu bar and a panel's title are opaque, and have no text on their top rows of pixels.
is_overlay_at_top() {
    [[ $(pixel "$WORK/now.png" 300 1) =~ ^(181C27|232938)$ ]]
}

overlay_is_drawn() {
    screenshot "$WORK/now.png" && is_overlay_at_top
}

overlay_is_gone() {
    screenshot "$WORK/now.png" && ! is_overlay_at_top
}

# The menu bar lights up the view's tab, and the game does not show through it.
cut_menu_bar() {
    screenshot "$WORK/now.png" && convert "$WORK/now.png" -crop 400x20+0+0 +repage "$1"
}

menu_bar_is_as_marked() {
    cut_menu_bar "$WORK/bar.png" && compare -metric AE "$WORK/bar.png" "$MARKED" null: 2>/dev/null
}

menu_bar_differs() {
    overlay_is_drawn && ! menu_bar_is_as_marked
}

# ask EXPRESSION VALUE: opens the console for one question.
ask() {
    toggle_console
    answers "$@"
    local status=$?
    toggle_console
    return "$status"
}

STATE='prof.get("view") .. " " .. prof.get("reference_ms") .. " " .. tostring(prof.channel("render"))'

start_display
start_game --size 960x540
check "the overlay starts hidden" poll overlay_is_gone
press F1
check "F1 draws the overlay" poll overlay_is_drawn
check "its first view is the timer table" ask "$STATE" 'bars 16.7 true'

# is_timed CHANNEL NAME
is_timed() {
    echo "(function() for _, z in ipairs(prof.read('zones')) do" \
        "if z.channel == '$1' and z.name == '$2' then return z.total_ns > 0 end end end)()"
}
check "jobs are timed with nothing to enable" poll ask "$(is_timed jobs steer)" true
check "so are GL passes" poll ask "$(is_timed gpu scene)" true

press F2
check "F2 shows the next view" ask 'prof.get("view")' timeline
press F3
check "F3 pauses" ask 'prof.get("paused")' true
press F3
check "and resumes" ask 'prof.get("paused")' false

toggle_console
enter 'prof.set("reference_ms", "soon")'
check "a wrong value prints its cause" wait_for '^error: .*reference_ms takes a number'
enter 'prof.show("graphs") prof.set("reference_ms", 33.3) prof.channel("render", false)'
enter 'prof.preset.save("ai") prof.preset.save("default")'
check "commands change the view" answers "$STATE" 'graphs 33.3 false'
# From its second section on, a run has a Sections menu, as it will in the pictures to come.
enter 'game.level("swarm")'
check "a reload keeps it" answers "$STATE" 'graphs 33.3 false'
toggle_console
check "a preset is a file of its level" test -s "$USER_DIR/presets/swarm/ai.lua"
settled() {
    overlay_is_drawn && cut_menu_bar "$MARKED"
}
poll settled

toggle_console
enter 'game.level("caverns")'
check "another level brings its own default" answers "$STATE" 'timeline 16.7 true'
check "and does not list this one's presets" answers 'table.concat(prof.preset.list())' default
toggle_console
check "the screen shows the other view" poll menu_bar_differs
press F1
check "F1 hides the overlay" poll overlay_is_gone
check "the game quits cleanly" stop_game

start_game --size 960x540 --level fireworks
toggle_console
enter 'game.level("swarm")'
check "after a restart, the level's saved default comes back" answers "$STATE" 'graphs 33.3 false'
toggle_console
press F1
check "and the screen is as it was" poll menu_bar_is_as_marked
stop_game

preset=$USER_DIR/presets/swarm/default.lua
truncate -s 100 "$preset"
cp "$preset" "$WORK/cut.lua"
start_game --size 960x540
check "a cut-off default is reported with file and line" grep -qE 'presets/swarm/default\.lua:[0-9]+: ' "$GAME_LOG"
toggle_console
check "the game starts with its defaults" answers "$STATE" 'bars 16.7 true'
enter 'prof.preset.load("ai")'
check "a named preset still loads" answers "$STATE" 'graphs 33.3 false'
enter 'prof.preset.save("default")'
wait_for '^error: '
stop_game
check "the cut-off file is never overwritten" cmp -s "$preset" "$WORK/cut.lua"
finish
