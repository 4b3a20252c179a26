#!/bin/bash
# Each way to die, in a child process, and what the command then says of its capture.
# shellcheck source=lib.sh disable=SC2317
source "$(dirname "$0")/lib.sh"

SEGV=139 ABRT=134
place='[.kind, .signal, .thread, .zone, .function]'
last='.messages[-1].text'

check "weft_shutdown leaves nothing" leaves_nothing clean 0
check "nor does exit" leaves_nothing exit 3
check "nor quick_exit" leaves_nothing quick_exit 0
check "nor a crash once the black box has stopped" leaves_nothing stopped $SEGV
check "nor the crash of a forked child" leaves_nothing child_fault 0

check "a fault has its signal, thread, zone, function and last mark" dies fault $SEGV \
    "$place + [.address, .frame, $last]" \
    '["fault","SIGSEGV","Main","doomed","fault_in_zone","0x10",20,"last words"]'
check "its stack has files and lines" death '[.stack[0:2][] | .function, (.file | endswith("victim.c")), .line > 0]' \
    '["fault_in_zone",true,true,"main",true,true]'
check "it is a whole capture, with every frame and zone" \
    gives '[.complete, .frames, .details.level, .open_zones]' '[true,20,"caverns",1]' info "$BOX"
leads_with() {
    local first
    first=$("$WEFT" explain "$BOX" 2>/dev/null | head -n 1)
    [[ $first == "$1"* ]] || same "$first" "$1..."
}
check "explain leads with it" leads_with \
    'The program died of a fault (SIGSEGV at address 0x10) in game/doomed, in fault_in_zone, on Main, in frame 20.'
check "a worker's fault has the other threads' zones" dies worker $SEGV \
    '[.thread, (.tracks[] | .name + " " + .zones)]' '["Worker","Main game/join","Worker game/doomed"]'
check "a thread that never made a mark" dies stranger $SEGV "$place" \
    '["fault","SIGSEGV","victim","","fault_unmarked"]'
check "four threads that fault at once" dies four_threads $SEGV '[.kind, .thread]' '["fault","Worker"]'
check "a fiber's fault, with another that is parked" dies fiber $SEGV \
    '[.fiber, .zone, (.tracks[] | select(.kind == "fiber") | .name + " " + .zones)]' \
    '["running","doomed","parked jobs/waiting","running game/doomed"]'
check "a call of a null pointer has its caller" dies null_call $SEGV '.stack[1].function' '"call_nothing"'
check "an illegal instruction" dies trap 132 '[.kind, .signal]' '["fault","SIGILL"]'
check "a signal that was raised is still fatal" dies raised 135 '.text | test("sent to it")' true
check "an abort" dies abort $ABRT "$place" '["abort","SIGABRT","Main","doomed","call_abort"]'
check "an assertion has its text" dies assertion $ABRT '.message | test("health >= 0")' true
check "an uncaught exception has its type and text" dies exception $ABRT "$place + [.message]" \
    '["exception","SIGABRT","Worker","doomed","throw_uncaught","std::out_of_range: no such level"]'
check "one that is no class has its type" dies thrown_number $ABRT '[.kind, .message]' '["exception","int"]'
check "an abort in a catch block is an abort" dies caught $ABRT .kind '"abort"'
overflow='[.kind, .thread, .fiber, .zone, .function, ([.stack[].count] | max > 100)]'
check "a stack overflow" dies overflow $SEGV "$overflow" '["stack_overflow","Main","","doomed","recurse",true]'
check "one on a worker" dies worker_overflow $SEGV "$overflow" '["stack_overflow","Worker","","doomed","recurse",true]'
check "one on a fiber" dies fiber_overflow $SEGV "$overflow" '["stack_overflow","Main","running","doomed","recurse",true]'

check "a corrupt heap, with malloc's lock held" dies corrupt_heap $ABRT \
    "[.zone, .function, $last, (.message | test(\"malloc\"))]" '["doomed","corrupt_heap","last words",true]'
check "and it prints only the C library's own line" same "$(wc -l <<<"$OUTPUT")" 1
check "a fault inside a mark" dies inside_weft $SEGV "[.zone, $last]" '["doomed","frame 19"]'
check "a fault in the allocator, inside a collection" dies in_collection $SEGV "[.kind, $last]" '["fault","last words"]'
check "has the frame that was being collected" gives '.zones[] | select(.name == "many") | .count % 5000' 0 stats "$BOX"
check "a fault with no descriptors left" dies no_descriptors $SEGV "[.function, $last]" '["fault_in_zone","last words"]'
check "a fault with no addresses left" dies no_addresses $SEGV "[.function, $last]" '["fault_in_zone","last words"]'
check "a lambda is known by its line" dies lambda $SEGV '.function | test("^a lambda at .*exceptions.cpp:[0-9]+$")' true
dies_after_rebuild() {
    cp "${VICTIM[0]}" "$WORK/game"
    local VICTIM=("$WORK/game")
    begin play rebuilt
    rm "$WORK/game" && cp "$WEFT" "$WORK/game"
    kill -SEGV "$game_pid"
    wait "$game_pid" 2>/dev/null
    game_pid=''
    death '[.stack[] | select(.function == "main") | .module, (.file | endswith("victim.c"))]' '["game",true]'
}
check "a program that was rebuilt as it ran has its own functions and lines" dies_after_rebuild
export VICTIM_FILE=$WORK/own
: >"$VICTIM_FILE"
check "a fault after the program has reused every descriptor" dies closed_all $SEGV "$last" '"last words"'
check "and the program's file is untouched" test ! -s "$VICTIM_FILE"

# handled FATE STATUS: the program's handler ran once, and saw the fault as it was.
handled() {
    dies "$1" "$2" "[.signal, .zone, $last]" '["SIGSEGV","doomed","last words"]' && same "$OUTPUT" 'handler 0x10'
}
check "a handler that raises the signal again" handled handler_raises $SEGV
check "one that calls exit" handled handler_exits 7
check "one that aborts" handled handler_aborts $ABRT
check "one that runs once" handled handler_resets $SEGV
check "one that is installed later" handled late_handler_raises $SEGV
check "a later one that calls Weft's" handled late_handler_chains $SEGV
check "5,000 faults that a handler mends are no death" leaves_nothing mended 0
check "nor is one that it jumps away from" leaves_nothing jumped 0
check "a real fault after mended ones is" dies mended_then_fault $SEGV '[.address, .frame]' '["0x10",25]'
begin jumped_then_killed
check "the file is kept up again after a fault that was survived" soon gives '[.death, .frames > 30]' '[null,true]' info "$BOX"
kill_victim
check "and a kill is then a kill" death "[.kind, $last]" '["killed","survived"]'

# Its note NT_SIGINFO has SIGSEGV, SEGV_MAPERR and the address.
dumps_as_before() {
    mkdir "$WORK/cores" && (cd "$WORK/cores" && ulimit -Sc unlimited && meet fault dumped)
    same "$(find "$WORK/cores" -type f | wc -l)" 1 &&
        LC_ALL=C grep -qaP 'IGISCORE\x00{4}\x0b\x00{7}\x01\x00{7}\x10\x00{7}' "$WORK"/cores/*
}
if [[ $(</proc/sys/kernel/core_pattern) == core* && $(ulimit -Hc) == unlimited ]]; then
    check "there is one core dump, and it is of the fault" dumps_as_before
else
    echo "ok - there is one core dump, and it is of the fault # SKIP this system leaves none in the folder"
fi

begin no_frames
poll grep -q 'last words' "$BOX"
check "a running program has no death" gives .death null info "$BOX"
kill_victim
check "a kill with no frames has the open zone" death "[.kind, .zone, $last]" '["killed","load","last words"]'
meet orphan < <(poll test -e "$WORK/release") &
poll compgen -G "$WORK/orphan/*.weft" >/dev/null
BOX=$(echo "$WORK"/orphan/*.weft)
check "a child that outlives the program does not keep it alive" soon death .kind '"killed"'
touch "$WORK/release"
wait

begin deadlock
waits='[.kind, .running, (.tracks[] | .doing | split(",")[0])]'
check "a deadlock shows while it lasts, with what each thread waits for" soon death "$waits" \
    '["deadlock",true,"waits for a mutex held by Audio","waits for a mutex held by Main"]'
check "and its cycle" prints '^The cycle: .*Audio.*Main' explain "$BOX"
kill_victim
check "and is the death once it is killed" death '[.kind, .running, .zone]' '["deadlock",false,"doomed"]'
begin hang < <(poll test -e "$WORK/go" && echo)
check "a hang shows while it lasts" soon death '[.kind, .running, .zone, (.tracks[0].doing | test("waits for input"))]' '["hang",true,"stuck",true]'
touch "$WORK/go"
check "and is a hitch once the game recovers" \
    soon gives '[.death, any(.hitches[]; .frame <= 20 and .duration_ns > 2.5e8)]' '[null,true]' explain "$BOX"
kill_victim

outlasts_trimming() {
    death '[any(.messages[]; .text == "long ago"), (.tracks[] | select(.kind == "fiber") | .zones)]' '[true,"jobs/waiting"]' &&
        gives '[.duration_ns >= 1e10, .first_frame > 1000, [.sections[].name]]' '[true,true,["late"]]' info "$BOX" &&
        gives '[.duration_ns, .causes[0].name]' '[300000000,"slow"]' explain "$BOX" --frame 80
}
meet long_run
check "a long run keeps ten seconds, and its early hitch, messages and fibers" outlasts_trimming
VICTIM_WAITS=1 begin long_run long_kill
kill_victim
check "and so does one that is killed" outlasts_trimming

check "one that starts late takes its seconds from the history" dies late_start $SEGV '.messages[-2].text' '"long ago"'
check "and no more" gives '[.first_frame, .frames]' '[200,20]' info "$BOX"
BOX=$(echo "$WORK"/long_kill/*.weft)

opens_everywhere() {
    local format
    for format in json csv html; do
        "$WEFT" export "$BOX" -o "$WORK/out.$format" 2>/dev/null || return
    done
    "$WEFT" stats "$BOX" &>/dev/null && "$WEFT" report frames "$BOX" &>/dev/null
}
check "every tool opens a killed run's file" opens_everywhere

check "a start with no room fails, and says why" leaves_nothing no_room 2
check "a full disk does not stop the game, and its death is still noted" dies full_disk $SEGV \
    '[.function, (.text | test("failed to write"))]' '["fault_in_zone",true]'
check "the status has the cause" grep -q 'File too large' <<<"$OUTPUT"
check "it starts again when there is room" dies disk_freed $SEGV "[$last, (.text | test(\"failed\"))]" '["last words",false]'

stays_under_cap() {
    mkdir "$WORK/capped" && cp "$SCENE" "$WORK/capped/kept.weft"
    for _ in 1 2 3 4 5 6 7 8; do
        meet large capped
    done
    local bytes
    bytes=$(cat "$WORK"/capped/blackbox-* | wc -c)
    ((bytes <= 1 << 20 && bytes > 1 << 19)) && cmp "$SCENE" "$WORK/capped/kept.weft"
}
check "the oldest deaths make way, and other files stay" stays_under_cap

begin play shared
meet tell shared
check "a game that is running is not the last run that died" same "$OUTPUT" 'last death: '
meet fault shared
kill_victim
killed=$(find "$WORK/shared" -name '*.weft' | sort)
check "two games share a folder" same "$(wc -l <<<"$killed")" 2
meet tell shared
check "the next start finds a death" grep -qxF "${OUTPUT#last death: }" <<<"$killed"
meet tell shared
check "and the one after does not" same "$OUTPUT" 'last death: '

check "weft hitches groups deaths" gives '[.deaths.causes[] | [(.cause | split(" (")[0]), .runs]]' \
    '[["SIGSEGV in game/doomed",3],["abort in game/doomed",1],["deadlock in game/doomed",1]]' \
    hitches "$WORK"/{fault,handler_raises,handler_exits,abort,deadlock}
finish
