#!/usr/bin/env bash
# weft stats, weft info and CSV tables of a run with sections and idle zones.
# shellcheck disable=SC2317 # functions are called through check
# shellcheck source=tests/cli/lib.sh
source "$(dirname "$0")/lib.sh"

build_program three_levels
RUN=$WORK/run.weft
"$WORK/three_levels" "$RUN" || bail_out "the run is recorded"

extent='[.sections[] | [.name, .first_frame, .last_frame]]'
step='(.zones[] | select(.name == "step"))'
check "info lists the sections" gives "$extent" '[["menu",0,9],["caverns",10,19],["menu",20,29]]' info "$RUN"
check "and shows them" prints '^caverns +10 +19$' info "$RUN"
check "a capture without sections has one with no name" gives "$extent" '[["",0,1]]' info "$SCENE"
check "a whole capture misses no frames" gives .missing_frames '[]' info "$RUN"
head -c -10 "$SCENE" >"$WORK/cut.weft"
check "a cut one says which it misses, and why" \
    gives '.missing_frames[-1] | [.last_frame, .reason]' '[null,"cut"]' info "$WORK/cut.weft"
check "in words too" prints '^missing +.*frame' info "$WORK/cut.weft"

check "stats has each section apart" gives "[.sections[] | [.name, .frames, ($step | .count, .p50_ns)]]" \
    '[["menu",10,20,1000000],["caverns",10,20,3000000],["menu",10,20,1000000]]' stats "$RUN"
check "and all the frames at the top" gives "[.frames, ($step | .count, .total_ns)]" '[30,60,100000000]' stats "$RUN"
check "a section has the keys that the top has" \
    gives '(.sections[1] | keys) - ["name"] == keys - ["sections"]' true stats "$RUN"
check "--section keeps every section of that name" gives "[$extent, .frames, ($step | .max_ns)]" \
    '[[["menu",0,9],["menu",20,29]],20,1000000]' stats "$RUN" --section menu
check "--frames cuts sections" gives "$extent" '[["menu",8,9],["caverns",10,11]]' stats "$RUN" --frames 8-11
headings() {
    same "$("$WEFT" stats "$RUN" | grep -oE '^(Section: .*|Frames: [0-9]+ \([0-9-]+\))' | paste -sd '|')" \
        'Section: menu|Frames: 10 (0-9)|Section: caverns|Frames: 10 (10-19)|Section: menu|Frames: 10 (20-29)'
}
check "each table is headed by what it covers" headings
check "a call that began in an earlier section is measured whole where it ends" \
    gives '[.sections[].zones[] | [.count, .open, .total_ns, .max_ns]]' \
    '[[1,1,4000000,0],[0,0,3000000,7000000]]' stats "$RUN" --channel io

check "an idle zone is last, though it takes longest" gives '.zones[-1] | [.name, .idle]' '["vsync",true]' stats "$RUN"
check "and is marked" prints '^render/vsync \(idle\) ' stats "$RUN"
check "CPU time leaves it out" gives '[.frame_time.average_ns, .cpu_time.average_ns]' '[16000000,6500000]' \
    stats "$RUN" --section caverns
check "figures are given for a call and for a frame" \
    gives "$step | [.average_ns, .max_ns, .frame_average_ns, .frame_max_ns]" '[3000000,3000000,6000000,6000000]' \
    stats "$RUN" --section caverns
check "and the headings say which" prints ' average/call .* max/call +average/frame +self/frame +max/frame$' stats "$RUN"

# table_has FILTER EXPECTED OPTION...: jq's filter on the rows of a CSV export, as objects.
table_has() {
    local filter=$1 expected=$2
    shift 2
    "$WEFT" export "$RUN" -o "$WORK/table.csv" "$@" 2>/dev/null &&
        same "$(python3 -c 'import csv, json, sys; print(json.dumps(list(csv.DictReader(sys.stdin))))' \
            <"$WORK/table.csv" | jq -c "$filter")" "$expected"
}
check "CSV has a zone's row for each section" table_has 'map([.section, .section_first_frame, .total_ns])' \
    '[["menu","0","20000000"],["caverns","10","60000000"],["menu","20","20000000"]]' --channel game
check "and each frame's section and CPU time" table_has 'map([.frame, .section, .cpu_ns])' \
    '[["9","menu","2500000"],["10","caverns","6500000"]]' --table frames --frames 9-10
finish
