#!/bin/bash
# weft import, on traces written by hand and by real tools.
# shellcheck source=lib.sh disable=SC2317,SC2016
source "$(dirname "$0")/lib.sh"

TRACE=tests/cli/fixtures/every_phase.json
OUT=$WORK/out.weft
ZONES='[.zones[] | [.name, .count, .total_ns, .self_ns]] | sort'

# imports_as FILE EXPECTED: each zone's name, count, total and self time.
imports_as() {
    "$WEFT" import "$1" -o "$OUT" >/dev/null && gives "$ZONES" "$2" stats "$OUT"
}

# text_imports_as TEXT EXPECTED
text_imports_as() {
    printf '%s' "$1" >"$WORK/in.json" && imports_as "$WORK/in.json" "$2"
}

# refuses_text CAUSE TEXT
refuses_text() {
    printf '%b' "$2" >"$WORK/in.json" && refuses "$1" import "$WORK/in.json" -o "$WORK/refused.weft"
}

every_zone='[["child",1,20250,20250],["endless",1,50000,50000],["frame",1,100000,79750],'
every_zone+='["headers",1,10000,10000],["inside right",1,10000,10000],["left",1,50000,50000],'
every_zone+='["legacy",1,7000,7000],["request",2,130000,120000],["right",1,30000,20000]]'
check "every kind of slice becomes one zone" imports_as "$TRACE" "$every_zone"
check "threads and extra lanes are named" gives '[.tracks[].name]' \
    '["Main","Thread 0","Thread 2","io","io #2","net (async)","net (async) #2","old (async)"]' info "$OUT"
check "a slice that never ends is open" gives '[.zones[] | select(.open > 0).name]' '["endless"]' stats "$OUT"

# exported FILTER EXPECTED: jq's filter on the events of the last import, exported again.
exported() {
    "$WEFT" export "$OUT" -o "$WORK/again.json" 2>/dev/null &&
        same "$(jq -c ".traceEvents | $1" "$WORK/again.json")" "$2"
}
check "each series of a counter is a plot" \
    exported 'map(select(.ph == "C") | [.name, .args.value])' '[["heap.used",1.5],["heap.free",7]]'
check "instants are kept" exported 'map(select(.ph == "i" and .cat == "weft.instant").name)' '["redirect","vsync"]'
check "flows keep their steps, and bind to the next slice unless told otherwise" \
    exported 'map(select(.id)) | group_by(.id) | map(map(.ts)) | sort' '[[0,40],[15,20],[20,150]]'
check "arguments become labels" \
    exported 'map(.args.label // empty)[1]' '"rock.dds"'
check "what is skipped is counted by cause" gives '[.events, .zones, .skipped, .skipped_by_cause]' \
    '[31,10,7,{"end_without_begin":1,"not_an_event":1,"bad_time":1,"counter_without_number":1,"other_metadata":1,"sample":1,"object":1}]' \
    import "$TRACE" -o "$OUT"
echo '[{"ph":"C","name":"heap","ts":1,"args":{"used":null,"free":2}}]' >"$WORK/half"
check "a counter's bad value is counted beside its good one" \
    gives '[.marks, .skipped_by_cause]' '[1,{"counter_without_number":1}]' import "$WORK/half" -o "$OUT"
check "and shown to people" prints '^ *1  skipped: stack samples' import "$TRACE" -o "$OUT"

jq -c '.traceEvents' "$TRACE" >"$WORK/bare"
jq '.traceEvents |= reverse' "$TRACE" >"$WORK/reversed"
jq -r '"[", (.traceEvents[] | tojson + ",")' "$TRACE" >"$WORK/unclosed"
{ cat "$WORK/unclosed"; printf '{"ph":"X","name":"cu'; } >"$WORK/cut"
{ printf '\xef\xbb\xbf'; sed 's/$/\r/' "$TRACE"; } >"$WORK/windows"
iconv -t UTF-16 "$TRACE" >"$WORK/utf-16"
{ printf '\xfe\xff'; iconv -f UTF-8 -t UTF-16BE "$TRACE"; } >"$WORK/big-endian"
gzip -c "$WORK/windows" >"$WORK/gzip"
for form in bare reversed unclosed cut windows utf-16 big-endian gzip; do
    check "the same trace, $form" imports_as "$WORK/$form" "$every_zone"
done
iconv -f UTF-8 -t UTF-16LE "$TRACE" >"$WORK/unmarked"
check "UTF-16 with no mark is refused by name" refuses 'UTF-16 with no byte-order mark' import "$WORK/unmarked" -o "$OUT"
# Each event is an odd number of UTF-16 units, so some pairs fall across the ends of pieces.
jq -nc '[range(10000; 30000) | {ph: "X", name: ("\ud83d\ude00" * 20), ts: ., dur: 1}]' >"$WORK/faces"
iconv -f UTF-8 -t UTF-16 "$WORK/faces" >"$WORK/long-utf-16"
check "a long UTF-16 trace keeps the characters that its pieces split" imports_as "$WORK/long-utf-16" \
    "[[\"$(jq -r '.[0].name' "$WORK/faces")\",20000,20000000,20000000]]"
check "a cut event is counted" gives '[.complete, .skipped_by_cause.cut_off]' '[false,1]' import "$WORK/cut" -o "$OUT"

check "nanoseconds since 1970 are exact" text_imports_as \
    '[{"ph":"B","name":"a","ts":1700000000000000.001},{"ph":"E","ts":1700000000000000.008}]' '[["a",1,7,7]]'
check "an hour-long slice is one call" text_imports_as \
    '[{"ph":"X","name":"a","ts":-5,"dur":3.6e9},{"ph":"X","name":"b","ts":1e9,"dur":1}]' \
    '[["a",1,3600000000000,3599999999000],["b",1,1000,1000]]'
check "named ends may cross" text_imports_as \
    '[{"ph":"B","name":"a","ts":0},{"ph":"B","name":"b","ts":1},{"ph":"E","name":"a","ts":3},{"ph":"E","name":"b","ts":7}]' \
    '[["a",1,3000,3000],["b",1,6000,6000]]'
check "one thread id in two processes is two threads" text_imports_as \
    '[{"ph":"X","name":"a","pid":1,"tid":1,"ts":0,"dur":4},{"ph":"X","name":"a","pid":2,"tid":1,"ts":1,"dur":1}]' \
    '[["a",2,5000,5000]]'

jq -nc '[range(3000) | {ph: "X", name: "deep", ts: ., dur: (6000 - 2 * .)}]' >"$WORK/deep"
jq -nc '[range(3000) | {ph: "X", name: "wide", ts: ., dur: 5000}]' >"$WORK/wide"
jq -nc '[range(5000) | {ph: "X", name: "a", cat: tostring, ts: ., dur: 1}]' >"$WORK/channels"
keeps_all() {
    "$WEFT" import "$WORK/$1" -o "$OUT" >/dev/null &&
        gives '[([.zones[].count] | add), ([.zones[].total_ns] | add)]' "$2" stats "$OUT"
}
check "slices nested past the limit are all kept" keeps_all deep '[3000,9003000000]'
check "thousands of overlapping slices are all kept" keeps_all wide '[3000,15000000000]'
check "categories past the limit share a channel" keeps_all channels '[5000,5000000]'

marks_frames() {
    jq -nc '[range(4) | {ph: "X", name: "tick", ts: (. * 16), dur: 5}]' >"$WORK/ticks" &&
        "$WEFT" import "$WORK/ticks" -o "$OUT" --frame-mark tick >/dev/null &&
        gives '[.frames, .frame_time.max_ns]' '[3,16000]' info "$OUT"
}
check "a slice can mark frames" marks_frames

# Counts and total time by name must be what jq finds in the trace itself.
matches_real_trace() {
    local expected
    expected=$(jq -c '[.traceEvents[] | select(.ph == "X" or .ph == "B" or .ph == "b").name]
        | group_by(.) | map([.[0], length])' "$1")
    [[ $expected != '[]' ]] && "$WEFT" import "$1" -o "$OUT" >/dev/null &&
        gives '.zones | group_by(.name) | map([.[0].name, (map(.count) | add)])' "$expected" stats "$OUT" &&
        gives "[.zones[] | select(.name == \"$2\").total_ns] | add" \
            "$(jq "[.traceEvents[] | select(.name == \"$2\").dur * 1000] | add" "$1")" stats "$OUT"
}
clang -c -ftime-trace -ftime-trace-granularity=10 -Imodules/profiler -Imodules/profiler/include \
    modules/profiler/base/text.c -o "$WORK/clang.o"
check "a trace from clang keeps every slice" matches_real_trace "$WORK/clang.json" Frontend
(cd "$WORK" && node --trace-events-enabled --trace-event-file-pattern node.json \
    -e 'console.time("t"); setTimeout(() => fs.readFile("clang.json", () => console.timeEnd("t")), 1)' >/dev/null)
check "a trace from node keeps every slice" matches_real_trace "$WORK/node.json" RunTimers

# 66 MB of text passes through a process that may allocate 16.
reads_one_event_at_a_time() {
    local padding
    padding=$(printf '%01000d' 0)
    {
        printf '{"samples":['
        yes "\"$padding\"," | head -n 30000
        printf '0],"traceEvents":['
        yes "{\"ph\":\"X\",\"name\":\"a\",\"ts\":0,\"dur\":0,\"unused\":\"$padding\"}," | head -n 30000
    } | gives .zones 30000 import - -o "$OUT" --memory 16M
}
check "import reads one event at a time" reads_one_event_at_a_time

check "an empty file is refused" refuses_text 'is empty' ' \n'
check "text that is not JSON is refused" refuses_text 'not a Chrome JSON trace' 'name,time\n'
check "other JSON is refused" refuses_text 'no "traceEvents" list' '{"name": "weft"}'
check "a trace with no events is refused" refuses_text 'no slices, instants or counters' '[1, 2]'
check "broken JSON is refused with its line" refuses_text 'in.json:3: not valid JSON' '[\n{"ph":"i","ts":1},\n{"ph" "i"}]'
check "a lost brace is not taken for a cut" refuses_text 'in.json:1:' '[{"ph":"i","ts":1,\n{"ph":"i","ts":2},\n'
check "a second trace in the file is not ignored" refuses_text 'more follows' '[{"ph":"i","ts":1}][]'
check "times on two clocks are refused" refuses_text 'one clock' '[{"ph":"i","ts":0},{"ph":"i","ts":1.7e15}]'
{ head -c 100 "$WORK/gzip"; printf 'damage'; tail -c +107 "$WORK/gzip"; } >"$WORK/damaged.gz"
check "damaged gzip is refused" refuses 'gzip data' import "$WORK/damaged.gz" -o "$WORK/refused.weft"
check "a capture is refused" refuses 'a Weft capture already' import "$SCENE" -o "$WORK/refused.weft"
for name in refused.html refused.JSON refused.csv refused.folded; do
    check "a capture is not written as $name" \
        refuses 'a capture is a .weft file' import tests/cli/fixtures/every_phase.json -o "$WORK/$name"
done
check "a folder is refused" refuses 'Is a directory' import "$WORK" -o "$WORK/refused.weft"
check "a trace past the memory limit is refused" refuses 'memory limit' import "$WORK/wide" -o "$WORK/refused.weft" --memory 1M
check "the input is never overwritten" refuses 'the file being read' import "$WORK/bare" -o "$WORK/bare"

has_temporary_file() {
    compgen -G "$WORK/.weft-*" >/dev/null
}
leaves_nothing_when_stopped() {
    local pid
    mkfifo "$WORK/pipe"
    "$WEFT" import "$WORK/pipe" -o "$WORK/stopped.weft" &
    pid=$!
    exec 3>"$WORK/pipe" # returns once the command is reading, with its output open
    has_temporary_file || return 1
    kill "$pid"
    wait "$pid"
    exec 3>&-
    ! has_temporary_file && [[ ! -e $WORK/stopped.weft ]]
}
check "an import that is stopped leaves no file" leaves_nothing_when_stopped
finish
