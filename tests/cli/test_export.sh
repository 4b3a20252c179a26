#!/bin/bash
# weft export, with its traces read by Chrome DevTools' engine and by speedscope, and its tables
# by Python's csv module.
# shellcheck source=lib.sh disable=SC2317,SC2016
source "$(dirname "$0")/lib.sh"

HERE=$(realpath "$(dirname "$0")")
scripts/node-packages.sh || bail_out "the trace readers install"

"$WEFT" export "$SCENE" -o "$WORK/scene.json" 2>/dev/null || bail_out "the scene exports"

# events FILTER EXPECTED
events() {
    same "$(jq -c "(.traceEvents | map(select(.name == \"thread_name\") | {key: \"\(.tid)\", value: .args.name})
        | from_entries) as \$lanes | .traceEvents | map(.lane = \$lanes[\"\(.tid)\"]) | $1" "$WORK/scene.json")" "$2"
}

check "a fiber's zone is cut into segments on the threads that ran it" events \
    'map(select(.name == "think") | [.lane, .ts, .dur, .args.fiber])' '[["Main",2,1,"job fiber"],["Worker",5,1,"job fiber"]]'
check "a zone across frames is one slice, marked open" events \
    'map(select(.name == "streaming") | [.ts, .dur, .args.open])' '[[8,27,true]]'
check "GPU zones have a lane" events 'map(select(.name == "shadows") | [.lane, .ts, .dur])' '[["Graphics",8,4]]'
check "labels, values and counts are arguments" events 'map(select(.name == "update"))[0].args' \
    '{"label":"rock.dds","value":2.5,"counts":{"draw calls":3}}'
check "plots and counts are counters" events 'map(select(.ph == "C") | [.name, .args.value])' \
    '[["entities",100],["entities",0.1],["draw calls",3],["draw calls",0]]'
check "messages, instants and frames are instants" events 'map(select(.ph == "i").name)' \
    '["level \"2\" is\tlate","checkpoint","simulation","end of frame","end of frame"]'
check "flows and jobs are arrows" events 'map(select(.id) | [.ph, .name, .lane, .ts])' \
    '[["s","animate","Main",1.5],["f","animate","Worker",6],["s","load","Main",1.5],["f","load","Worker",6.5]]'

NAMES='["say \"hi\", \\ back","line\nbreak\ttab\u0001\u001b[31m","物理 физика 🎮","bad � byte",'
NAMES+="\"=SUM(A1)\",\"+1\",\"-1\",\"@cell\",\"'=quoted\",\"'plain\"]"
check "names survive in JSON" events 'map(select(.cat == "=names").name)' "$NAMES"
is_utf8() {
    iconv -f UTF-8 -t UTF-16 "$1" >/dev/null
}
check "which is valid UTF-8" is_utf8 "$WORK/scene.json"

# csv FILTER EXPECTED OPTION...: jq's filter on the rows of an export, as objects.
csv() {
    local filter=$1 expected=$2
    shift 2
    "$WEFT" export "$SCENE" -o "$WORK/table.csv" "$@" 2>/dev/null &&
        same "$(python3 -c 'import csv, json, sys
print(json.dumps(list(csv.DictReader(open(sys.argv[1], encoding="utf-8-sig", newline=""), strict=True))))' \
            "$WORK/table.csv" | jq -c "$filter")" "$expected"
}
check "CSV has each zone's figures" csv 'map([.name, .count, .total_ns, .self_ns, .suspended_ns])' \
    '[["think","1","2000","1000","2000"],["path","1","1000","1000","2000"]]' --channel ai
check "CSV has each frame's figures" csv 'map([.frame, .duration_ns, .gpu_ns, .zones, .open])' \
    '[["0","10000","4000","7","0"],["1","20000","0","11","0"],["2","5000","0","0","1"]]' --table frames
check "no cell is a formula" csv '[.[][] | select(test("^[-=+@\t\r]"))] | length' 0
check "names survive in CSV, less the apostrophe that guards them" \
    csv "map(.name | sub(\"^'(?='*[-=+@])\"; \"\")) | sort" "$(jq -c sort <<<"$NAMES")" --channel '=names'

# starts_with HEX CAPTURE OPTION...: the first three bytes of a table.
starts_with() {
    "$WEFT" export "$2" -o "$WORK/table.csv" "${@:3}" 2>/dev/null && same "$(od -An -tx1 -N3 "$WORK/table.csv" | xargs)" "$1"
}
check "a CSV file with other than ASCII has a byte-order mark" starts_with 'ef bb bf' "$SCENE"
check "one with only ASCII has none" starts_with '63 68 61' "$SCENE" --channel ai
jq -nc '(range(3000) | {ph: "X", name: "zone \(.)", ts: (. * 10), dur: 5}), {ph: "X", name: "é", ts: 40000, dur: 1}' |
    "$WEFT" import - -o "$WORK/late.weft" >/dev/null
check "the last of many rows can call for it" starts_with 'ef bb bf' "$WORK/late.weft"
echo '{"ph":"i","cat":"weft.section","name":"château","ts":0} {"ph":"X","name":"a","ts":0,"dur":1}' |
    "$WEFT" import - -o "$WORK/castle.weft" >/dev/null
check "so can a section's name" starts_with 'ef bb bf' "$WORK/castle.weft" --table frames

devtools() {
    same "$(node "$HERE/read_with_devtools.js" "$1" | jq -c "$2")" "$3"
}
check "DevTools nests the segments" devtools "$WORK/scene.json" '.threads | [.Main[0], .Worker, .Graphics]' \
    '[["update",["submit","flow begins",["think",["path"]]]],[["think",["path"]],["animate",["flow ends"]]],["shadows"]]'

# Opens a trace in speedscope, and leaves the page in page.html and its warnings in warnings.
open_in_speedscope() {
    local as_root=()
    ((EUID == 0)) && as_root=(--no-sandbox)
    printf 'speedscope.loadFileFromBase64("trace.json", "%s")' "$(base64 -w 0 "$1")" >"$WORK/load.js"
    timeout 120 "${CHROMIUM:-chromium}" --headless "${as_root[@]}" --user-data-dir="$WORK/chromium" \
        --enable-logging=stderr --disable-background-networking --disable-component-update --no-first-run \
        --enable-unsafe-swiftshader --virtual-time-budget=20000 --dump-dom \
        "file://$PWD/node_modules/speedscope/dist/release/index.html#localProfilePath=$WORK/load.js" \
        >"$WORK/page.html" 2>"$WORK/chromium.log"
    grep -E 'CONSOLE.*(ts=|Tried to|Uncaught|Failed to)' "$WORK/chromium.log" >"$WORK/warnings"
    grep -q 'Importing as Trace Event Format' "$WORK/chromium.log"
}
# It misorders a slice of no length that begins with its parent, in any trace, so those are left out.
speedscope_accepts() {
    grep -v '"dur":0,' "$1" >"$WORK/lasting.json" && open_in_speedscope "$WORK/lasting.json" &&
        grep -q 'Main (tid' "$WORK/page.html" && same "$(head -n 3 "$WORK/warnings")" ''
}
speedscope_objects() {
    echo '[{"ph":"X","name":"a","pid":1,"tid":1,"ts":0,"dur":5},{"ph":"X","name":"b","pid":1,"tid":1,"ts":3,"dur":5}]' \
        >"$WORK/overlap.json"
    open_in_speedscope "$WORK/overlap.json" && [[ -s $WORK/warnings ]]
}
check "speedscope warns of a trace that does not nest" speedscope_objects

"$GAME" --headless --user-dir "$USER_DIR" --size 320x200 --level caverns --frames 60 \
    --capture "$WORK/game.weft" >"$GAME_LOG" 2>&1 || bail_out "the game saves a capture"
"$WEFT" export "$WORK/game.weft" -o "$WORK/game.json" 2>/dev/null
check "speedscope opens the game's trace with no warning" speedscope_accepts "$WORK/game.json"
check "DevTools finds a place for each of its slices" \
    devtools "$WORK/game.json" .slices "$(grep -c '"ph":"X"' "$WORK/game.json")"

arrows_bind() {
    same "$(node "$HERE/bind_arrows.js" "$1" | jq -c '[.arrows > 100, .wrong]')" '[true,0]'
}
check "by Perfetto's rules, each arrow binds to a slice that is running" arrows_bind "$WORK/game.json"

comes_back() {
    local times='[.frames, ([.zones[] | [.channel, .name, .total_ns, .self_ns]] | sort)]'
    gives '[.skipped, .overlapping]' '[0,0]' import "$WORK/game.json" -o "$WORK/back.weft" &&
        gives "$times" "$("$WEFT" stats "$WORK/game.weft" --json | jq -c "$times")" stats "$WORK/back.weft"
}
check "imported again, it has the same frames and times" comes_back

"$GAME" --headless --user-dir "$USER_DIR" --size 64x64 --level fireworks --frames 4 --capture "$WORK/level.weft" \
    >"$GAME_LOG" 2>&1 || bail_out "the game saves a level"
keeps_its_level() {
    "$WEFT" export "$WORK/level.weft" -o "$WORK/level.json" --section fireworks 2>/dev/null &&
        same "$(jq -c '[.traceEvents[] | select(.cat == "weft.section").name]' "$WORK/level.json")" '["fireworks"]'
}
check "a trace shows the game's level" keeps_its_level

# Frames of 10 us: two of a menu, three of a level, one more of the menu, and one in no section.
jq -nc '({"0": "menu", "20": "level", "50": "menu", "60": ""} | to_entries[]
        | {ph: "i", cat: "weft.section", name: .value, ts: (.key | tonumber)}),
    (range(7) | {ph: "X", name: "tick", ts: (. * 10), dur: 5}, {ph: "i", cat: "weft.frame", ts: (. * 10 + 10)})' |
    "$WEFT" import - -o "$WORK/sections.weft" >/dev/null || bail_out "a trace with sections imports"
# sections_come_back EXPECTED OPTION...: the sections' names and first frames, after a round trip.
sections_come_back() {
    "$WEFT" export "$WORK/sections.weft" -o "$WORK/sections.json" "${@:2}" 2>/dev/null &&
        "$WEFT" import "$WORK/sections.json" -o "$WORK/back.weft" >/dev/null &&
        "$WEFT" export "$WORK/back.weft" -o "$WORK/back.json" 2>/dev/null &&
        same "$(jq -c '[.traceEvents[] | select(.cat == "weft.section") | [.name, .args.frame]]' "$WORK/back.json")" "$1"
}
check "sections come back from a trace" sections_come_back '[["menu",0],["level",2],["menu",5],["",6]]'
check "so does one that was chosen" sections_come_back '[["level",0]]' --section level
check "with its frames alone" gives '[.frames, .zones]' '[3,3]' info "$WORK/back.weft"
check "the time between two of one name is a frame in neither" \
    sections_come_back '[["menu",0],["",2],["menu",3]]' --section menu

# The ten with awkward names, both stretches of "path", and the wait for jobs.
check "short zones can be left out" gives .too_short 13 export "$SCENE" -o "$WORK/scene.json" --min-duration 0.001ms
check "which leaves the others" events 'map(select(.ph == "X" and .cat != "weft.anchor").name) | unique' \
    '["animate","shadows","streaming","think","update"]'
check "a length needs its unit" refuses 'such as 50us' export "$SCENE" -o "$WORK/out.json" --min-duration 50
check "and is only for a trace" refuses 'only for a Chrome trace' export "$SCENE" -o "$WORK/out.csv" --min-duration 1s

check "an unknown format is refused" refuses 'cannot tell the format' export "$SCENE" -o "$WORK/out.txt"
check "a filter that would be ignored is refused" refuses 'only for a CSV' export "$SCENE" -o "$WORK/out.json" --channel ai
check "a failed table leaves no file" refuses 'no channel' export "$SCENE" -o "$WORK/out.csv" --channel none
check "a dash is not taken for a file's name" refuses '/dev/stdout' export "$SCENE" -o - --format csv
check "a table can go to standard output" prints '^channel,name,' export "$SCENE" -o /dev/stdout --format csv
check "a missing folder is refused" refuses 'No such file' export "$SCENE" -o "$WORK/absent/out.json"
keeps_earlier_file() {
    echo earlier >"$WORK/kept.json"
    (ulimit -f 16 && refuses 'File too large' export "$WORK/game.weft" -o "$WORK/kept.json") &&
        same "$(<"$WORK/kept.json")" earlier
}
check "a full disk leaves the earlier file as it was" keeps_earlier_file
finish
