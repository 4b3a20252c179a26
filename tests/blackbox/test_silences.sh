#!/bin/bash
# What is and is not a hang or a death, where no signal says so.
# shellcheck source=lib.sh disable=SC2317
source "$(dirname "$0")/lib.sh"

# lasted MILLISECONDS: the last frame of $BOX did, to within a few.
lasted() {
    gives "[.frame, (.duration_ns / 1e6 - $1 | fabs < 5)]" '[20,true]' explain "$BOX"
}

VICTIM_WAITS=1 begin endless_loop
check "a hang that has outgrown the disk budget keeps its length" soon lasted "$(head -n 1 "$GAME_LOG")"
kill_victim
check "and is a hang" death '[.kind, .zone]' '["hang","stuck"]'
meet endless_loop crashed_loop
check "so does one that ends in a crash" lasted "$OUTPUT"
check "and its capture is whole" gives .complete true info "$BOX"
begin late_in_loop
kill_victim
check "and one that began before the black box did" lasted 5000

# is_last_seen FATE ZONE
is_last_seen() {
    begin "$1"
    poll grep -q 'last words' "$BOX"
    kill_victim
    death '[.kind, .zone, (.text | test("which had lasted 5.00 s"))]' "[\"killed\",\"$2\",true]"
}
check "a wait in an idle zone is no hang" is_last_seen idle 'wait for a key'
check "a kill in a level's load says how long that had lasted" is_last_seen long_load load

export VICTIM_FILE=$WORK/copies/saved.weft
mkdir "$WORK/copies"
begin until_told < <(poll test -e "$WORK/go" && echo)
poll gives .frames 20 info "$BOX" &>/dev/null
cp "$BOX" "$WORK/copies"
mv "$WORK/until_told" "$WORK/moved"
touch "$WORK/go"
wait "$game_pid"
game_pid=''
check "a file that was moved is no death once its run has ended cleanly" \
    gives '[.files, .deaths.count]' '[1,0]' hitches "$WORK/moved"
check "nor is a copy, if another file shows the run going on" gives '[.files, .deaths.count]' '[2,0]' hitches "$WORK/copies"
meet tell moved
check "nor does the next start take it for one" same "$OUTPUT" 'last death: '

meet late_start cut
head -c "$(($(stat -c %s "$BOX") - 10))" "$BOX" >"$WORK/cut.weft"
check "a crash's file that is cut short is said to be" prints 'the file is cut short' info "$WORK/cut.weft"

begin play order
older=$BOX
meet fault order
meet tell order
kill_victim
touch -d '1 hour ago' "$older"
meet tell order
check "a death is given whenever its file was last written" same "$OUTPUT" "last death: $older"

for name in a_long_game_name_client a_long_game_name_server; do
    cp "${VICTIM[0]}" "$WORK/$name"
done
{ "$WORK/a_long_game_name_client" "$WORK/names" fault; } 2>/dev/null
check "a program with a like name does not take another's death" \
    same "$("$WORK/a_long_game_name_server" "$WORK/names" tell)" 'last death: '

begin play stopped
poll gives '.frames > 100' true info "$BOX" &>/dev/null
kill -STOP "$game_pid" && sleep 1.5 && kill -CONT "$game_pid"
longest='[.rows[] | select(.duration_ns > 1.4e9) | .excused]'
check "the frame in which the process was stopped is excused" soon gives "$longest" '[true]' report frames "$BOX"
kill_victim
check "with a message" grep -q 'The whole process stood still for 1\.' "$BOX"
finish
