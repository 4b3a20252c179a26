#!/usr/bin/env bash
# Makes the pictures of docs/system.md. A checksum competes for one core, so that there are
# preemptions to see. Core lanes need root.
# Usage: screenshots-system.sh [FOLDER]   which is docs/images by default
# shellcheck disable=SC2317 # functions are called through poll
# shellcheck source=tests/e2e/lib.sh
source "$(dirname "$0")/../tests/e2e/lib.sh"

out=$(realpath -m "${1:-docs/images}")
mkdir -p "$out"
GAME=$(realpath "$GAME")
cd "$WORK" || exit

# lua CODE: runs it through a key, so that the console stays shut. Sets ANSWER to its result.
lua() {
    echo "$1 return nil" >step.lua
    press F6
    wait_for '^(step	|error)' || bail_out "$1"
    [[ $MATCH == step* ]] || bail_out "$1"
    ANSWER=${MATCH#*	}
}

has_reached() {
    lua 'do return game.frame() end'
    ((ANSWER >= $1))
}

# shoot NAME X Y HEIGHT: with the pointer there, once the view has come to rest.
shoot() {
    xdotool mousemove --window "$WINDOW" "$2" "$3"
    lua 'do return game.frame() end'
    poll has_reached $((ANSWER + 15))
    screenshot shot.png
    convert shot.png -crop "1280x$4+0+0" +repage -alpha off +dither -colors 255 -strip \
        "PNG8:$out/$1.png" || bail_out "$1.png is written"
    echo "$1.png"
}

timeout 60 taskset -c 0 sha256sum /dev/zero &
rival=$!
"$GAME" --user-dir "$USER_DIR" --headless --size 320x180 --frames 300 --capture swarm.weft \
    --exec 'prof.system.start({ sample_hz = 1000, cores = true })' >"$GAME_LOG" 2>&1
recorded=$?
kill "$rival"
((recorded == 0)) || bail_out "the level is recorded"

start_display
start_game --exec "bind('F6', function() io.write('step\\t', tostring(dofile('step.lua')), '\\n'):flush() end)"
lua "prof.open('swarm.weft') prof.show('timeline') prof.set('plots', { 'none' }) prof.set('frame', 200)
     prof.set('hidden_tracks', { 'GPU', 'simulation' }) prof.set('frame_count', 2)"
shoot switches 1270 4 516
lua 'prof.set("frame_count", 90) prof.flame("jobs/steer")'
shoot samples 700 242 560
finish
