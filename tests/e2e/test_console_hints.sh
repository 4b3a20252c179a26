#!/usr/bin/env bash
# Completion, hints and bindings, typed into the real game's console.
# shellcheck disable=SC2317 # functions are called through check
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

mkdir -p "$WORK/runs/night"
: >"$WORK/runs/night/castle.weft"
start_display
start_game --size 640x360 --level swarm --exec 'bind("Left Alt", "print(\"alt ran\")")'
press 64
check "a modifier that is bound by itself runs" wait_for '^alt ran$'
toggle_console

# completes TYPED LINE: Tab and a closing parenthesis make that line.
completes() {
    type_text "$1" && press Tab && enter ')' && wait_for '^> ' && [[ $MATCH == "> $2" ]]
}
check "a setting's own values are completed" completes 'prof.set("view", "ti' 'prof.set("view", "timeline")'
check "and no other setting's" completes 'prof.set("corner", "top_r' 'prof.set("corner", "top_right")'
check "a zone is completed from its last part" completes 'prof.graph("stee' 'prof.graph("jobs/steer")'
type_text "prof.open(\"$WORK/ru" && press Tab Tab
check "a path is completed folder by folder" completes c "prof.open(\"$WORK/runs/night/castle.weft\")"

enter 'prof.show(timeline)'
check "a view without quotes gets a hint" wait_for 'timeline is nil; did you mean "timeline", in quotes'
enter 'help("hitch")'
check "help finds a word" wait_for '^prof.hitch.save.start'
starts_short() {
    local first
    enter 'help()' && wait_for '^> help\(\)' && first=$seen_lines && wait_for '^presets  ' &&
        wait_for '^help\("word"\)' && ((seen_lines - first <= 14))
}
check "help starts with a line for each topic" starts_short

enter 'prof.hitch.save.start() prof.hitch.save.start()'
check "starting to save hitches twice is an error" wait_for 'already being saved'
check "which loses no output, so the run ends well" stop_game
finish
