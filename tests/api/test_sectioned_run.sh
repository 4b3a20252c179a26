#!/bin/bash
# A program with three sections, through weft report and weft explain, and through the report that
# docs/developing.md adds.
# shellcheck disable=SC2317 # the functions are called through `check`
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

{ build_with weft "$programs/three_sections.c" && ./program; } || bail_out "the program saves a capture"
weft=$prefix/bin/weft

# json_of FILTER ARGUMENT...
json_of() {
    "$weft" "${@:2}" run.weft --json | jq -c "$1"
}

check "each section gets a table" prints 'Section "menu", frames 15-19.
name   zone         total  average
draws  game/update     10        2

Section "caverns", frames 20-21.
name   zone         total  average
draws  game/update     60       30' "$weft" report counters run.weft --frames 15-21
check "rows tell sections of one name apart" prints '[["menu",0,2],["caverns",20,30],["menu",40,3]]' \
    json_of '[.rows[] | [.section, .section_first_frame, .average]]' report counters
check "--section takes each of that name" \
    prints $'name,zone,total,average,section,section_first_frame\r\n"draws","game/update",40,2,"menu",0\r\n"draws","game/update",30,3,"menu",40\r' \
    "$weft" report counters run.weft --section menu --csv
check "the sections report has each one's own median" prints '[["menu",0,2,1],["caverns",20,30,0],["menu",40,3,0]]' \
    json_of '[.rows[] | [.name, .first_frame, .median_ns / 1e6, .hitches]]' report sections
check "and the frames that info gives" prints "$(json_of '[.sections[] | [.name, .first_frame, .last_frame]]' info)" \
    json_of '[.rows[] | [.name, .first_frame, .last_frame]]' report sections

check "explain takes the frame furthest above its own section's median" prints '[10,"menu",2]' \
    json_of '[.frame, .section, .median_ns / 1e6]' explain
check "and names the section" says '^Frame 10 took 22.0 ms \(median 2.00 ms\) in section "menu", ' "$weft" explain run.weft
check "--section narrows the frame and the hitches" prints '[30,"caverns",30,[]]' \
    json_of '[.frame, .section, .median_ns / 1e6, .hitches]' explain --section caverns
check "its hitches are those of the report" prints "$(json_of .hitches explain)" json_of .rows report hitches

documented_report_runs() {
    local profiler=$checkout/modules/profiler
    # shellcheck disable=SC2016 # the quotes are Markdown's
    sed -n '/^```c$/,/^```$/{/^```/!p}' "$checkout/docs/developing.md" >blocks_report.c
    mkdir reports
    sed 's/^    X(zones) .*/&\n    X(blocks) \\/' "$profiler/reports/report.h" >reports/report.h
    build_with weft-static -I. "-I$profiler" blocks_report.c "$profiler/reports/report.c" "$programs/print_report.c" &&
        says '^ +30 +40\.0 ms +[0-9]+$' ./program blocks run.weft && grep -qx 'Section "caverns", frames 20-39.' "$GAME_LOG"
}
check "a new report is one file and one row" documented_report_runs
finish
