#!/usr/bin/env bash
# weft explain, check and compare: on made-up captures with known answers, and as the gate for CI
# that docs/budgets.md gives.
# shellcheck disable=SC2317 # functions are called through check
# shellcheck source=tests/cli/lib.sh
source "$(dirname "$0")/lib.sh"

# record NAME THINK_US SLOW_US OTHER: frames 0 to 60, of "think", 1 ms of OTHER and 7 ms of "draw".
# In frame 30, "think" takes SLOW_US more.
record() {
    jq -n --argjson think "$2" --argjson slow "$3" --arg other "$4" '
        def zone($cat; $name; $ts; $dur): {ph: "X", pid: 1, tid: 1, $cat, $name, $ts, $dur};
        [range(62) as $n | ($n * ($think + 8000) + if $n > 30 then $slow else 0 end) as $ts |
         ($think + if $n == 30 then $slow else 0 end) as $dur |
         {ph: "i", pid: 1, tid: 1, name: "frame", $ts},
         if $n == 61 then empty else
             zone("ai"; "think"; $ts; $dur), zone("ai"; $other; $ts + $dur; 1000),
             zone("render"; "draw"; $ts + $dur + 1000; 7000) end]' >"$WORK/trace.json"
    "$WEFT" import "$WORK/trace.json" --frame-mark frame -o "$WORK/$1.weft" >/dev/null ||
        bail_out "$1 is imported"
}

start_up_is_passed_over() {
    jq -n '[0, 900000, 910000, 940000, 950000] | [{ph: "X", name: "load", ts: 0, dur: 900000}] +
        map({ph: "i", name: "frame", ts: .})' >"$WORK/start.json" &&
        "$WEFT" import "$WORK/start.json" --frame-mark frame -o "$WORK/start.weft" >/dev/null &&
        gives '[.frame, .duration_ns]' '[2,30000000]' explain "$WORK/start.weft" &&
        gives '[.frame, .duration_ns]' '[0,900000000]' explain "$WORK/start.weft" --frames 0
}
check "explain takes frame 0 only when there is no other" start_up_is_passed_over

# exits STATUS ARGUMENT...: the command's output is left in GAME_LOG.
exits() {
    local status=$1
    shift
    "$WEFT" "$@" >"$GAME_LOG" 2>&1
    same "$?" "$status"
}

budgets() {
    echo "return { version = 1, $1 }" >"$BUDGETS"
}

# junit EXPRESSION EXPECTED: Python's XML parser reads the file, and `suite` is its test suite.
junit() {
    same "$(python3 -X utf8 -c 'import sys, xml.etree.ElementTree as tree
suite = tree.parse(sys.argv[1]).getroot()[0]
print(eval(sys.argv[2]))' "$XML" "$1")" "$2"
}

record hitch 2000 40000 wander
record before 2000 0 wander
record after 3000 0 flock
RUN=$WORK/hitch.weft BUDGETS=$WORK/budgets.lua XML=$WORK/budgets.xml

check "explain takes the slowest frame, and names its cause" \
    gives '[.frame, .duration_ns, .median_ns, (.causes[] | .channel, .name, .extra_ns, .change)]' \
    '[30,50000000,10000000,"ai","think",40000000,"slower_calls"]' explain "$RUN"
check "the path's stretches add up to the frame" \
    gives '[.critical_path.stretches[] | .end_ns - .begin_ns] | add' 50000000 explain "$RUN"
check "the capture's hitches are listed" gives '[.hitches[].frame]' '[30]' explain "$RUN" --frame 5
check "an ordinary frame is said to be one" prints 'no slower than usual' explain "$RUN" --frame 5
check "and the hitch is pointed out" prints 'for --frame: 30 \(50.0 ms\)' explain "$RUN" --frame 5
check "--frames narrows the search" gives .verdict '"usual"' explain "$RUN" --frames 40-
check "a frame that is not there is refused" refuses "has no frame 99: its frames are 0-" \
    explain "$RUN" --frame 99
check "so is one that is no number" refuses "--frame takes a whole number" explain "$RUN" --frame 3x

budgets 'frame_ms = { p95 = 12 }, zone_ms = { ["ai/think"] = 42 }'
check "budgets that are kept exit with 0" exits 0 check "$RUN" --budgets "$BUDGETS"
budgets 'frame_ms = { p95 = 12 }, zone_ms = { ["ai/think"] = 5 }'
check "a broken one exits with 1" exits 1 check "$RUN" --budgets "$BUDGETS" --junit "$XML"
check "and is printed with its worst frame" \
    grep -qE '^BROKEN +ai/think +max +42.0 ms +5.00 ms +1 of 60 +42.0 ms in frame 30$' "$GAME_LOG"
check "JUnit XML has it as a failure" junit \
    '[suite.get("failures")] + [(case.get("name"), case[0].tag) for case in suite]' \
    "['1', ('$RUN: frame p95', 'system-out'), ('$RUN: ai/think max', 'failure')]"
check "JSON has the figures" gives '[.passed, (.budgets[1] | .result, .measured_ns, .worst_frame)]' \
    '[false,"broken",42000000,30]' check "$RUN" --budgets "$BUDGETS"
check "--frames narrows the check" exits 0 check "$RUN" --budgets "$BUDGETS" --frames 31-
check "the XML cannot replace the budgets" refuses "it is the file being read" \
    check "$RUN" --budgets "$BUDGETS" --junit "$BUDGETS"
check "with only frame 0 there is nothing to check" refuses "has no frame to check" \
    check "$RUN" --budgets "$BUDGETS" --frames 0
budgets 'frame_ms = 99,
    zone_ms = { ["ai/<&\"é\1\255>"] = 5 }'
check "a budget that matches no zone is an error" exits 2 check "$RUN" --budgets "$BUDGETS" --junit "$XML"
check "which says so" grep -qaF ' matches nothing in ' "$GAME_LOG"
check "and its odd name stays text in the XML" junit \
    '[(case.get("name"), case[0].tag) for case in suite][1]' "('$RUN: ai/<&\"é��> max', 'error')"
budgets ''
check "a file with no budgets is an error" refuses "has no budgets" check "$RUN" --budgets "$BUDGETS"
budgets 'frame = 1'
check "so is an unknown field" refuses "budgets.lua:1: a budget file has" check "$RUN" --budgets "$BUDGETS"
check "and no file at all" refuses "needs --budgets" check "$RUN"

BEFORE=$WORK/before.weft AFTER=$WORK/after.weft
check "compare lists what is slower, new and gone" \
    gives '[.frame.result, (.zones[] | "\(.name) \(.result) \(.after_ns - .before_ns)")]' \
    '["slower","think slower 1000000","flock new 1000000","wander vanished -1000000","draw same 0"]' \
    compare "$BEFORE" "$AFTER"
check "and as a table" prints '^slower +ai/think +2.00 ms +3.00 ms +\+1.00 ms +\+50.0%' \
    compare "$BEFORE" "$AFTER"
check "--all adds the rest" prints '^same +render/draw' compare "$BEFORE" "$AFTER" --all
check "--check fails on a slowdown" exits 1 compare "$BEFORE" "$AFTER" --check
check "but not on a speed-up" exits 0 compare "$AFTER" "$BEFORE" --check
check "nor on one hitch" exits 0 compare "$BEFORE" "$RUN" --check
check "nor below --min-change" exits 0 compare "$BEFORE" "$AFTER" --check --min-change 51
check "too few frames are refused" refuses "has 5 frames to compare" \
    compare "$BEFORE" "$AFTER" --frames 1-5
check "as is one file" refuses "needs two files" compare "$BEFORE"

# from_docs NAME: the code block that follows <!-- NAME -->.
from_docs() {
    sed -n "/^<!-- $1 -->/,/^\`\`\`\$/p" docs/budgets.md | sed '1,2d;$d' >"$WORK/$1"
}

# gate STATUS LUA: runs the gate with a game that also runs this line.
gate() {
    printf '#!/bin/sh\nexec "%s" "$@" --exec "%s"\n' "$(realpath "$GAME")" "$2" >"$WORK/bin/weft-game"
    chmod +x "$WORK/bin/weft-game"
    (cd "$WORK" && PATH=$WORK/bin:$PATH env -u DISPLAY sh ci-gate.sh >"$GAME_LOG" 2>&1)
    same "$?" "$1"
}

mkdir "$WORK/bin" && ln -s "$WEFT" "$WORK/bin/weft"
from_docs ci-budgets.lua
from_docs ci-gate.sh
check "the documented gate passes the game" gate 0 ''
check "with a test for each budget" junit '[suite.get(key) for key in ("tests", "failures")]' "['4', '0']"
check "it fails a game that leaks" gate 1 "leak = string.rep('x', 8 << 20)"
check "and says why" grep -qE '^BROKEN +plot lua heap' "$GAME_LOG"

"$GAME" --headless --size 320x180 --frames 12 --user-dir "$USER_DIR" \
    --exec "prof.hitch.save.start('$WORK/kept') prof.stream.start('$WORK/streamed.weft')" \
    --exec 'prof.hitch.keep("start")' >"$GAME_LOG" 2>&1
budgets 'frame_ms = 60000'
check "a streamed run can be checked" gives .frames 11 check "$WORK/streamed.weft" --budgets "$BUDGETS"
check "a saved hitch is explained on its own frame" gives .frame 0 explain "$WORK"/kept/hitch-000001-*

# Whether they are kept depends on the machine. That they name real zones does not.
shipped_budgets_match() {
    "$GAME" --headless --level "$1" --size 320x180 --frames 20 --user-dir "$USER_DIR" \
        --capture "$WORK/level.weft" >"$GAME_LOG" 2>&1 && ! grep -q 'not loaded' "$GAME_LOG" &&
        gives '[.budgets[].frames > 0] | unique' '[true]' \
            check "$WORK/level.weft" --budgets "assets/budgets/$1.lua"
}

for level in assets/levels/*.lua; do
    level=$(basename "$level" .lua)
    check "$level ships budgets that all match" shipped_budgets_match "$level"
done
finish
