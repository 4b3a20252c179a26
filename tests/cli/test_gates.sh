#!/usr/bin/env bash
# The gates on runs that were cut short or lost frames: none passes, and every output says why.
# shellcheck disable=SC2317 # functions are called through check
# shellcheck source=tests/cli/lib.sh
source "$(dirname "$0")/lib.sh"

build_program unlucky_run
cd "$WORK" || exit
echo 'return { version = 1, zone_ms = { ["ai/think"] = 5 } }' >b.lua

./unlucky_run whole.weft whole >/dev/null || bail_out "the whole run is recorded"

./unlucky_run killed.weft killed &
game_pid=$!
poll gives .last_frame 600 info killed.weft >/dev/null || bail_out "the stream reaches the disk"
kill -KILL "$game_pid"
wait "$game_pid" 2>/dev/null

mkfifo pipe
(exec <pipe && poll grep -qs played said && cat >stalled.weft) &
./unlucky_run pipe stalled >said || bail_out "the stalled run is recorded"
wait

# gate STATUS OUTCOME ARGUMENT...: the text, the JSON and the XML all have this outcome.
gate() {
    local status=$1 outcome=$2 title counts
    shift 2
    title=${outcome/_/ }
    "$WEFT" check "$@" --budgets b.lua --junit gate.xml >"$GAME_LOG" 2>&1
    same "$?" "$status" && grep -q "^${title^}: " "$GAME_LOG" &&
        gives '[.passed, .outcome]' "[$( ((status)) && echo false || echo true),\"$outcome\"]" \
            check "$@" --budgets b.lua || return
    counts=$(xml '1 if int(suite.get("failures")) else 2 if int(suite.get("errors")) else 0')
    same "$counts" "$status"
}

xml() {
    python3 -X utf8 -c 'import sys, xml.etree.ElementTree as tree
suite = tree.parse("gate.xml").getroot()[0]
print(eval(sys.argv[1]))' "$1"
}

# says_everywhere TEXT FILE: after `gate`.
says_everywhere() {
    grep -q "^Not checked: .*$1" "$GAME_LOG" && [[ $(xml 'suite[-1][0].get("message")') == *"$1"* ]] &&
        gives "[.missing[].text | select(contains(\"$1\"))] | length > 0" true check "$2" --budgets b.lua
}

check "the whole run fails" gate 1 failed whole.weft
check "with a test for each level" same "$(xml '[case.get("name") for case in suite]')" \
    "['whole.weft: one: ai/think max', 'whole.weft: two: ai/think max']"
check "its first level passes" gate 0 passed whole.weft --section one
check "a level that it lacks is refused" refuses 'has no section "three", but has "one", "two"' \
    check whole.weft --budgets b.lua --section three

# through_trace FILE OPTION...: exports it, and imports that as again.weft.
through_trace() {
    { "$WEFT" export "$@" -o trace.json && "$WEFT" import trace.json -o again.weft; } >/dev/null 2>&1 ||
        bail_out "$1 is exported and imported"
}
through_trace whole.weft --section one
check "its first level passes after an export and an import" gate 0 passed again.weft
through_trace killed.weft
check "which do not make a run whole that was cut" gate 2 cannot_tell again.weft
through_trace stalled.weft
check "or that lost frames" gate 2 cannot_tell again.weft

check "a run that was killed before its slow frame cannot pass" gate 2 cannot_tell killed.weft
check "and each output says what is missing" \
    says_everywhere "frames 601 and later are missing, as the file was cut short" killed.weft
check "JSON has the frames as numbers" gives '.missing[] | [.first_frame, .last_frame, .reason]' \
    '[601,null,"cut"]' check killed.weft --budgets b.lua
check "the level that it finished passes" gate 0 passed killed.weft --section one
check "so do frames that are all there" gate 0 passed killed.weft --frames 1-600
check "but not one more" gate 2 cannot_tell killed.weft --frames 1-601

check "a stalled stream that lost its slow frame cannot pass" gate 2 cannot_tell stalled.weft
check "and each output says what is missing" says_everywhere "were lost while recording" stalled.weft

touch -d '1 minute ago' whole.weft && cp killed.weft whole.unfinished.weft
check "the file of an earlier run does not pass for one that crashed" refuses "is from an earlier run" \
    check whole.weft --budgets b.lua --section one
finish
