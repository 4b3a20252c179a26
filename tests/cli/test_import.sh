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

jq -c '.traceEvents[]' "$TRACE" >"$WORK/one a line"
tail -n +2 "$WORK/unclosed" >"$WORK/with no brackets"
sed 's/^/,/' "$WORK/one a line" >"$WORK/with commas in front"
{ echo '{"version":3}'; cat "$WORK/one a line"; } >"$WORK/under a heading"
{ cat "$WORK/unclosed"; head -c 5000 /dev/zero; } >"$WORK/padded with zeros"
{ cat "$WORK/cut"; head -c 20000000 /dev/zero; } >"$WORK/cut and padded"
for form in "one a line" "with no brackets" "with commas in front" "under a heading" "padded with zeros" \
    "cut and padded"; do
    check "the same trace, $form" imports_as "$WORK/$form" "$every_zone"
done
check "JSON Lines are complete, and their first event is read as the others are" \
    gives '[.events, .complete, .skipped, .left_out]' '[31,true,7,[]]' import "$WORK/one a line" -o "$OUT"
check "one event alone is a trace" text_imports_as '{"name":"a","ts":1,"dur":2,"ph":"X"}' '[["a",1,2000,2000]]'

# slice NAME TS DUR [TID]
slice() {
    printf '{"ph":"X","name":"%s","pid":1,"tid":%s,"ts":%s,"dur":%s}\n' "$1" "${4:-1}" "$2" "$3"
}
# import_text TEXT OPTION...
import_text() {
    printf '%s' "$1" | "$WEFT" import - -o "$OUT" "${@:2}" >/dev/null
}

check "a child that ends 1 us after its parent is nested" text_imports_as \
    "$(slice parent 0 100; slice child 10 91)" '[["child",1,90000,90000],["parent",1,100000,10000]]'
check "and is counted" gives '[.rounded, .overlapping]' '[1,0]' import "$WORK/in.json" -o "$OUT"
check "so is its own child, 1 us later still" text_imports_as \
    "$(slice a 0 100; slice b 10 91; slice c 20 82)" \
    '[["a",1,100000,10000],["b",1,90000,10000],["c",1,80000,80000]]'
check "and a call of the same function" text_imports_as "$(slice a 0 100; slice a 10 91; slice b 20 5)" \
    '[["a",2,100000,95000],["b",1,5000,5000]]'
import_text "$(slice frame 0 10; slice frame 10 10; slice frame 20 500)" --frame-mark frame
check "the last slice that marks a frame ends it too" gives '[.frames, .frame_time.max_ns]' '[3,500000]' info "$OUT"
check "a slice that begins 1 us before the last one ends follows it" text_imports_as \
    "$(slice frame 0 100; slice a 0 51; slice inner 40 11; slice b 50 50)" \
    '[["a",1,50000,40000],["b",1,50000,50000],["frame",1,100000,0],["inner",1,10000,10000]]'
check "a slice that ends 2 us late keeps its length" text_imports_as \
    "$(slice a 0 100; slice b 10 92)" '[["a",1,100000,100000],["b",1,92000,92000]]'

# blames ZONE THREAD TEXT OPTION...
blames() {
    import_text "${@:3}" && gives '.causes[0] | [.name, .track]' "[\"$1\",\"$2\"]" explain "$OUT"
}
check "a trace with no frames is explained on its busiest thread" blames solve "Thread 7" \
    "$(slice listen 0 5 3; slice solve 50 40000 7; slice listen 40100 5 3)"
# Thread 1 ticks, and its fifth tick is slow. Thread 2 is busier, and ends a slice later in each frame.
ticks=$(for frame in {0..9}; do
    begin=$((frame * 10000 + (frame > 4) * 30000)) length=$((frame == 4 ? 39000 : 9000))
    slice mix $((begin + 1)) $((length + 900)) 2
    slice tick $begin $length 1
done)
check "marked frames are explained on the thread that marks them" blames tick "Thread 1" "$ticks" --frame-mark tick
vsyncs=$(for frame in {0..9}; do
    begin=$((frame * 10000 + (frame > 4) * 30000)) length=$((frame == 4 ? 39000 : 9000))
    echo "{\"ph\":\"i\",\"name\":\"vsync\",\"pid\":1,\"tid\":9,\"ts\":$begin}"
    slice listen $((begin + length + 100)) 5 2
    slice tick $begin $length 1
done)
check "or on the busiest, if that thread has no slices" blames tick "Thread 1" "$vsyncs" --frame-mark vsync

# flow PHASE TS
flow() {
    printf '{"ph":"%s","name":"wake","id":4,"pid":1,"tid":1,"ts":%s,"bp":"e"}\n' "$@"
}
# has_flows ROWS TEXT
has_flows() {
    import_text "$2" && "$GAME" --headless --user-dir "$USER_DIR" --size 64x64 --frames 1 \
        --exec "prof.open('$OUT') prof.report('flows', 0)" >"$GAME_LOG" 2>&1 &&
        same "$(grep -c wake "$GAME_LOG")" "$1"
}
check "a flow that ends on a step is one flow" has_flows 1 "$(slice a 0 90; flow s 10; flow t 20)"
check "so is one that starts on a step" has_flows 1 "$(slice a 0 90; flow t 10; flow f 20)"
check "a step does not lead to the next use of its id" has_flows 2 \
    "$(slice a 0 90; flow s 10; flow t 20; flow s 30; flow f 40)"

# folds_as EXPECTED TEXT
folds_as() {
    import_text "$2" && "$WEFT" export "$OUT" -o "$WORK/out.folded" 2>/dev/null &&
        same "$(sort "$WORK/out.folded")" "$1"
}
frames='"stackFrames":{"5":{"name":"sort","parent":2},"2":{"name":"main","category":"game"},
    "7":{"name":"loop","parent":"7"}}'
samples='"samples":[{"tid":8,"ts":30,"sf":5},{"tid":8,"ts":10,"sf":"5"},{"tid":8,"ts":70,"sf":2},
    {"tid":3,"ts":20,"sf":7},{"tid":8,"ts":40,"sf":99}]'
events="\"traceEvents\":[$(slice step 0 50 8),{\"ph\":\"P\",\"pid\":1,\"tid\":8,\"ts\":45,\"sf\":5}]"
stacks=$'Thread 3;loop 1\nThread 8;main 1\nThread 8;trace/step;main;sort 3'
check "samples get their stacks, threads and zones" folds_as "$stacks" "{$events,$frames,$samples}"
check "in whatever order the lists come" folds_as "$stacks" "{$samples,$frames,$events}"
check "samples alone are a trace" folds_as $'Thread 3;loop 1\nThread 8;main 1\nThread 8;main;sort 2' "{$frames,$samples}"
echo "{$events,$frames,$samples,\"systemTraceEvents\":\"# tracer: nop\",\"powerTraceAsString\":\"\",
    \"displayTimeUnit\":\"ms\"}" >"$WORK/rich"
check "what is left out is named" gives '[.samples, .skipped_by_cause, .left_out]' \
    '[5,{"sample":1},["systemTraceEvents"]]' import "$WORK/rich" -o "$OUT"
check "to people too" prints 'left out: "systemTraceEvents"' import "$WORK/rich" -o "$OUT"
check "and in the capture" gives '.details["left out"]' '"systemTraceEvents"' info "$OUT"

two_clocks() {
    import_text "$(echo '{"ph":"i","name":"start","ts":0}'; slice a 1700000000000000 40)" &&
        gives '[.duration_ns, .zones, .events]' '[40000,1,1]' info "$OUT"
}
check "an instant at 0 joins slices that are timed from 1970" two_clocks

# Each of 3,000 frames restates 300 open slices, which is 70 MB of blocks.
overlapping_async_slices() {
    jq -nc 'range(3000) | {cat: "io", name: "load", id: .} as $load | (. * 10) as $ts
        | $load + {ph: "b", $ts}, $load + {ph: "e", ts: ($ts + 3000)}, {ph: "i", name: "mark", $ts}' |
        "$WEFT" import - -o "$OUT" --frame-mark mark --memory 32M >/dev/null &&
        gives '[.frames, .dropped, .aged_out, .frames_with_gaps]' '[2999,0,0,0]' info "$OUT" &&
        gives "$ZONES" '[["load",3000,9000000000,9000000000]]' stats "$OUT"
}
check "slices that are open across many frames take no memory for each" overlapping_async_slices

check "nanoseconds since 1970 are exact" text_imports_as \
    '[{"ph":"B","name":"a","ts":1700000000000000.001},{"ph":"E","ts":1700000000000000.008}]' '[["a",1,7,7]]'
check "with exponents, as text, and across a whole microsecond" text_imports_as \
    '[{"ph":"B","name":"a","ts":1.699999999999999999e15},{"ph":"E","ts":"17E14"},
      {"ph":"B","name":"a","ts":17000000000000000030e-4},{"ph":"E","ts":1700000000000000.004}]' '[["a",2,2,2]]'
check "before 1970 too" text_imports_as \
    '[{"ph":"X","name":"a","ts":-1700000000000000.003,"dur":0.009},
      {"ph":"X","name":"b","ts":-1699999999999999.999,"dur":0.002}]' '[["a",1,9,7],["b",1,2,2]]'
check "an hour-long slice is one call" text_imports_as \
    '[{"ph":"X","name":"a","ts":-5,"dur":3.6e9},{"ph":"X","name":"b","ts":1e9,"dur":1}]' \
    '[["a",1,3600000000000,3599999999000],["b",1,1000,1000]]'
check "named ends may cross" text_imports_as \
    '[{"ph":"B","name":"a","ts":0},{"ph":"B","name":"b","ts":1},{"ph":"E","name":"a","ts":3},{"ph":"E","name":"b","ts":7}]' \
    '[["a",1,3000,3000],["b",1,6000,6000]]'
check "one thread id in two processes is two threads" text_imports_as \
    '[{"ph":"X","name":"a","pid":1,"tid":1,"ts":0,"dur":4},{"ph":"X","name":"a","pid":2,"tid":1,"ts":1,"dur":1}]' \
    '[["a",2,5000,5000]]'

jq -nc '[range(3000) | {ph: "X", name: "deep \(.)", ts: ., dur: (6000 - 2 * .)}]' >"$WORK/deep"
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
check "a slice that begins on one clock and ends on another is refused" \
    refuses_text 'one clock' '[{"ph":"B","ts":0},{"ph":"E","ts":1.7e15}]'
check "a trace with no usable time says so" refuses_text '"ts" or "dur" is missing' '[{"ph":"X","time":3}]'
{ printf '{"ph":"X","ts":0,"dur":1,"name":"'; head -c 17000000 /dev/zero | tr '\0' a; printf '"}'; } >"$WORK/huge"
{ echo '['; cat "$WORK/huge"; echo ']'; } >"$WORK/huge in a list"
for form in huge "huge in a list"; do
    check "an event over the limit names it: $form" refuses 'limit of 16 MiB' import "$WORK/$form" -o "$WORK/refused.weft"
done

# is_named WHAT TEXT
is_named() {
    refuses_text "is $1; Weft imports Chrome Trace Event JSON" "$2"
}
check "Perfetto's protobuf is named" is_named 'a Perfetto protobuf trace' '\n\x04\x40\x01\x50\x02\n\x02\x40\x05'
check "even if its first length is a brace" is_named 'a Perfetto protobuf trace' \
    "\n{\x40\x01$(printf '%0121d' 0)\n\x02\x40\x05"
check "speedscope's JSON is named" is_named 'a speedscope profile' '{"shared":{"frames":[]},"profiles":[{}]}'
(cd "$WORK" && node --cpu-prof --cpu-prof-name node.cpuprofile -e 0)
check "node's cpuprofile is named" refuses 'is a V8 cpuprofile' import "$WORK/node.cpuprofile" -o "$WORK/refused.weft"
check "perf's text is named" is_named 'the output of `perf script`' \
    'game 4021 [003]  5120.250113:     250000 cycles:\n\t  55d0c0de main+0x1e (/bin/game)\n'
check "PresentMon's table is named" is_named 'a PresentMon CSV table' \
    '\xef\xbb\xbfApplication,ProcessID,SwapChainAddress,Runtime\r\ngame.exe,4,0x1,DXGI\r\n'
python3 -m zipfile -c "$WORK/trace.zip" "$TRACE"
check "a zip file is named" refuses 'is a zip archive' import "$WORK/trace.zip" -o "$WORK/refused.weft"
check "zstd is named" is_named 'compressed with zstd' '\x28\xb5\x2f\xfd\x04\x58\x11\x00\x00[]'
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
