#!/bin/bash
# Under Wine, each way to die leaves a capture, which the host's command reads.
# shellcheck source=../blackbox/lib.sh disable=SC2317
source "$(dirname "$0")/../blackbox/lib.sh"

VICTIM=(wine "$(realpath "$WEFT_WINDOWS_BIN/victim.exe")")
# The lowest byte of each exception's code, and abort's status.
FAULT=5 OVERFLOW=253 THROW=99 ABORT=3
place='[.kind, .signal, .thread, .zone]'
last='.messages[-1].text'

check "weft_shutdown leaves nothing" leaves_nothing clean 0
check "nor does exit" leaves_nothing exit 3
check "nor a crash once the black box has stopped" leaves_nothing stopped $FAULT

check "an unhandled exception has its code, thread, zone and last mark" dies fault $FAULT \
    "$place + [.address, .frame, $last]" '["fault","0xC0000005","Main","doomed","0x10",20,"last words"]'
check "its stack goes from the program out to the system" \
    death '[.stack[0, 1, -1].module]' '["victim.exe","victim.exe","ntdll.dll"]'
check "it is a whole capture" gives '[.complete, .frames]' '[true,20]' info "$BOX"
check "a worker's has the other threads' zones" dies worker $FAULT \
    '[.thread, (.tracks[] | .name + " " + .zones)]' '["Worker","Main game/join","Worker game/doomed"]'
check "four threads that fault at once" dies four_threads $FAULT '[.kind, .thread]' '["fault","Worker"]'
check "an abort" dies abort $ABORT "$place" '["abort","SIGABRT","Main","doomed"]'
check "a throw as Microsoft's library makes it" dies exception $THROW "$place" '["exception","0xE06D7363","Main","doomed"]'
check "the code of a stack overflow" dies overflow_code $OVERFLOW "$place" '["stack_overflow","0xC00000FD","Main","doomed"]'
echo "ok - a real stack overflow # SKIP Wine 8 runs out of stack before it reaches any filter"
check "a fault with the heap locked" dies locked_heap $FAULT "[.zone, $last]" '["doomed","last words"]'
check "a fault inside a collection" dies in_collection $FAULT .kind '"fault"'

check "the program's filter still runs" dies filter $FAULT "$last" '"last words"'
check "once" same "$OUTPUT" 'filter 16'
check "and so does one that is installed later" dies late_filter $FAULT "$last" '"last words"'
check "faults that a filter mends are no death" leaves_nothing mended 0
check "a real fault after them is" dies mended_then_fault $FAULT '[.address, .frame]' '["0x10",25]'
check "a long run is trimmed, and keeps its hitch" dies long_run $FAULT '.messages[-2].text' '"long ago"'
check "whose frames it has" gives .duration_ns 300000000 explain "$BOX" --frame 80

begin terminated < <(poll test -e "$WORK/go" && echo)
poll grep -q 'last words' "$BOX"
meet tell terminated
check "a game that is running is not the last run that died" same "$OUTPUT" 'last death: '
touch "$WORK/go"
wait "$game_pid"
check "TerminateProcess keeps its status" same $? 9
game_pid=''
check "and leaves the open zone and the last message" death "[.zone, $last]" '["doomed","last words"]'
meet tell terminated
check "which the next start finds" same "${OUTPUT##*/}" "${BOX##*/}"
finish
