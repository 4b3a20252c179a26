#!/usr/bin/env bash
# Makes the web viewer's pictures, then the overlay's: records each level, opens the capture in the
# game on an Xvfb display, and points a real mouse at it. The figures in them are this machine's, so
# keep it quiet.
# Usage: screenshots.sh [FOLDER]   which is docs/images by default
# shellcheck disable=SC2317 # functions are called through poll
# shellcheck source=tests/viewer/lib.sh
source "$(dirname "$0")/../tests/viewer/lib.sh"

out=$(realpath -m "${1:-docs/images}")
mkdir -p "$out"
(run_suite screenshot.js "$out") || exit
GAME=$(realpath "$GAME")
cd "$WORK" || exit

# record LEVEL [OPTION]...: with no frame limit, so that a frame's time is its work.
record() {
    local level=$1
    shift
    "$GAME" --user-dir "$USER_DIR" --headless --level "$level" --frames 460 "$@" \
        --capture "$level.weft" >"$GAME_LOG" 2>&1 || bail_out "$level is recorded"
}

# lua CODE: runs it through a key, so that the console stays shut. Sets ANSWER to its result.
lua() {
    echo "$1 return nil" >step.lua
    press F6
    wait_for '^(step	|error)' || bail_out "$1"
    [[ $MATCH == step* ]] || bail_out "$1"
    ANSWER=${MATCH#*	}
}

# open LEVEL: its capture, over the level itself.
open() {
    lua "game.level('$1') prof.open('$1.weft')"
    point 1270 4
}

point() {
    xdotool mousemove --window "$WINDOW" "$1" "$2"
}

has_reached() {
    lua 'do return game.frame() end'
    ((ANSWER >= $1))
}

# play FRAMES
play() {
    lua 'do return game.frame() end'
    poll has_reached $((ANSWER + $1))
}

# point_at X RRGGBB DOWN: at the first lane with this colour in that column.
point_at() {
    play 20
    screenshot shot.png
    local y
    y=$(convert shot.png -alpha off -depth 8 -crop "1x500+$1+200" +repage txt: |
        sed -n "/#$2/{s/^0,\([0-9]*\):.*/\1/p;q}")
    [[ -n $y ]] || bail_out "a lane has the colour $2"
    point "$1" $((200 + y + $3))
}

# keep FILE NAME [CROP]: 255 colours are plenty, and a quarter of the size.
keep() {
    convert "$1" -crop "${3:-100%}" +repage -alpha off +dither -colors 255 -strip \
        -define png:compression-level=9 -define png:compression-filter=0 "PNG8:$out/$2.png" ||
        bail_out "$2.png is written"
    echo "$2.png"
}

# shoot NAME [CROP]: once the view has come to rest.
shoot() {
    play 15
    screenshot shot.png
    keep shot.png "$@"
}

# Where the system refuses to be traced, the two views of that keep their old pictures.
record swarm --size 480x270 \
    --exec 'prof.system.start({ sample_hz = 1000 }) print("traced", prof.system.status().running)'
traced=$(grep '^traced' "$GAME_LOG")
record caverns --size 640x360
record fireworks --size 720x360 --screenshot hud.png \
    --exec 'prof.show("hud") prof.set("plots", { "triangles", "lua heap" })'
keep hud.png hud

start_display
start_game --exec "bind('F6', function() io.write('step\\t', tostring(dofile('step.lua')), '\\n'):flush() end)"
no_plots='prof.set("plots", { "none" })'

# Live, with the ship flown by real keys.
lua 'prof.set("hitch_notices", false) prof.show()'
point 1270 600
play 90
xdotool keydown d keydown Down
shoot panels
xdotool keyup d keyup Down

open caverns
lua 'prof.show("locks")'
shoot locks 1280x300+0+0
point 300 221 # the longest wait
xdotool click 1
lua "$no_plots prof.set('fibers', 'lanes')"
point_at 760 F0C05A -8 # the zone that waits for the lock
shoot waits
lua "prof.set('fibers', 'workers') prof.set('hidden_tracks', { 'simulation' })"
press F4
wait_for '^ +[0-9.]+ ms: '
[[ $MATCH == *"held by Streamer"* ]] || bail_out "the lock is the worst hitch; is the machine quiet?"
point 1270 4
shoot explain
point 712 300
xdotool click 5
point 1270 4
shoot timeline
lua 'prof.set("explain", false) prof.resume() prof.show("hitches")'
shoot hitches 1280x460+0+0
lua 'prof.show("memory")'
shoot memory 1280x520+0+0

open swarm
lua "$no_plots prof.show('timeline') prof.set('fibers', 'lanes') prof.set('frame', 400)
     prof.set('switches', false) prof.set('search', 'jobs/flocks')"
play 5
press n
lua 'prof.set("search", "")'
point_at 712 FFFFFF 8 # the match
xdotool click 3
point_at 820 FFFFFF 8
shoot fibers
press Escape
lua 'prof.show("bars") prof.resume() prof.set("group", "top_down")
     prof.set("columns", { "average", "max", "p50", "p99", "self", "calls", "bar" })'
point 1270 4
shoot bars 1280x560+0+0
if [[ $traced == *true* ]]; then
    lua 'prof.show("cpu")'
    shoot cpu 1280x460+0+0
    lua 'prof.flame()'
    shoot flame 1280x460+0+0
else
    echo "cpu.png and flame.png are left as they are: the system refused tracing"
fi

open fireworks
lua 'prof.show("graphs") prof.set("plots", { "triangles", "lua heap", "engine heap" })'
point 200 230
shoot graphs 1280x600+0+0

lua 'prof.close() prof.message("Checkpoint saved") prof.message("rock.dds has no mipmaps", "warning")'
lua 'prof.message("nova.ogg is missing", "error") prof.show("messages")'
point 1270 4
shoot messages 1280x240+0+0

lua 'prof.pop() prof.show("status")'
shoot status 1280x460+0+0
lua 'prof.hide() console.clear()'
toggle_console
enter 'help("prof.graph")'
enter 'prof.stast()'
enter 'game.player()'
type_text 'prof.graph("gpu/bl'
press Tab
wait_for '^gpu/blur'
shoot console 1280x250+0+150
stop_game

# Another program, with Freedoom's levels and art.
HOME=$WORK XDG_DATA_HOME=$WORK "${GAME%/*}/weft" run --frames 500 --screenshot shot.png \
    --exec 'prof.show("timeline")' -- /usr/games/chocolate-doom -geometry 960x720 -nosound \
    -iwad /usr/share/games/doom/freedoom1.wad -timedemo demo1 >"$GAME_LOG" 2>&1 || bail_out "Doom runs"
keep shot.png run
finish
