#!/bin/bash
# weft info and weft stats, the command line, and captures that are wrong.
# shellcheck source=lib.sh disable=SC2317
source "$(dirname "$0")/lib.sh"

check "info counts frames and zones" \
    gives '[.frames, .zones, .dropped, .open_zones, .complete]' '[2,18,0,1,true]' info "$SCENE"
check "info lists tracks with their kinds" gives '[.tracks[] | .name + ":" + .kind]' \
    '["Main:thread","Worker:thread","job fiber:fiber","Graphics:gpu"]' info "$SCENE"
check "info lists problems" gives .problems '[{"kind":"extra_end","count":1}]' info "$SCENE"
check "info shows details" prints '^level +caverns$' info "$SCENE"

figures='[.count, .total_ns, .self_ns, .suspended_ns, .min_ns, .max_ns]'
check "stats keeps suspended time apart" \
    gives ".zones[] | select(.name == \"think\") | $figures" '[1,2000,1000,2000,2000,2000]' stats "$SCENE"
check "stats leaves a hosted fiber out of self time" \
    gives ".zones[] | select(.name == \"update\") | $figures" '[2,4000,3000,0,1000,3000]' stats "$SCENE"
check "stats takes a range of frames" \
    gives "[.frames, (.zones[] | $figures)]" '[1,[1,1000,1000,0,1000,1000]]' stats "$SCENE" --frames 1-1 --channel game
check "an open zone is charged to each frame and counted in its first" \
    gives '.zones[] | [.count, .open, .total_ns]' '[0,1,25000]' stats "$SCENE" --frames 1- --channel io
check "stats takes a track, with wildcards" gives '[.zones[].name]' '["think","path"]' stats "$SCENE" --track 'job*'
check "stats sorts and cuts" gives '[.zones[].name]' '["update"]' stats "$SCENE" --sort count --top 1
check "stats gives percentiles of frames" gives '.frame_time | [.p50_ns, .p99_ns]' '[10000,20000]' stats "$SCENE"

is_aligned() {
    same "$("$WEFT" stats "$SCENE" --channel '??' | tail -n +3 | awk '{ print length }' | sort -u | wc -l)" 1
}
check "the table's columns line up" is_aligned
has_no_control_characters() {
    "$WEFT" stats "$SCENE" >"$WORK/table" && grep -q 'line?break' "$WORK/table" && ! grep -q $'[\e\t]' "$WORK/table"
}
check "no name sends control characters to the terminal" has_no_control_characters

for command in info stats export import; do
    check "$command has help" prints "^Usage: weft $command " "$command" --help
done
check "--version names the release" prints "^weft $(scripts/version.sh), capture format 1$" --version
check "an unknown command is refused" refuses 'unknown command "stat"' stat "$SCENE"
check "an unknown option is refused" refuses 'unknown option --fast' stats "$SCENE" --fast
check "another command's option is refused" refuses 'info does not take --sort' info "$SCENE" --sort self
check "a missing file name is refused" refuses 'needs a file' stats
check "a backward range is refused" refuses '--frames takes' stats "$SCENE" --frames 5-2
check "a range outside the capture says what it has" refuses 'its frames are 0-2' stats "$SCENE" --frames 9
check "an unknown channel is refused" refuses 'no channel "phisics"' stats "$SCENE" --channel phisics
check "an unknown track is refused" refuses 'no track "main"' stats "$SCENE" --track main
check "an unknown sort key lists the keys" refuses 'total|self' stats "$SCENE" --sort size

: >"$WORK/empty.weft"
{ head -c 8 "$SCENE"; printf '\7\0\0\0'; } >"$WORK/newer.weft"
{ head -c 600 "$SCENE"; printf '~'; tail -c +602 "$SCENE"; } >"$WORK/corrupt.weft"
head -c -10 "$SCENE" >"$WORK/cut.weft"
truncate -s 100G "$WORK/sparse.weft"
check "a missing file is refused" refuses 'No such file' info "$WORK/absent.weft"
check "an empty file is refused" refuses 'is empty' info "$WORK/empty.weft"
check "a JSON file is pointed to import" refuses 'weft import' stats tests/cli/fixtures/every_phase.json
check "a huge file of something else is refused" refuses 'not a Weft capture' info "$WORK/sparse.weft"
check "a newer file is refused" refuses 'format version 7' info "$WORK/newer.weft"
check "a corrupt file is refused, and exports nothing" \
    refuses 'checksum does not match' export "$WORK/corrupt.weft" -o "$WORK/out.json"
check "a file past the memory limit is refused" refuses 'memory limit of 1.00 MiB' stats "$SCENE" --memory 1M
check "a cut file opens" gives '[.zones, .complete]' '[18,false]' info "$WORK/cut.weft"
check "and says what is missing" prints 'cut short: everything after 35.0 us' stats "$WORK/cut.weft"

# The input comes slowly, so the work is long whatever the machine.
shows_progress() {
    local slow='{ printf "[%70000s" ""; sleep 1; printf "%140000s" ""; echo "{\"ph\":\"i\",\"ts\":1}]"; }'
    script -qec "$slow | '$WEFT' import - -o '$WORK/slow.weft'" /dev/null | grep -q 'Reading [0-9]' &&
        ! bash -c "$slow" | "$WEFT" import - -o "$WORK/slow.weft" 2>&1 | grep -q Reading
}
check "long work shows progress on a terminal, and only there" shows_progress
finish
