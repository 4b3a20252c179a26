# shellcheck shell=bash
# Helpers for tests that run victim.c. Each fate has the folder $WORK/FATE.
# shellcheck source=../cli/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../cli/lib.sh"

VICTIM=("$(realpath -m "$WEFT_BIN/victim")")
ulimit -Sc 0

# shellcheck disable=SC2034 # the tests read OUTPUT
# meet FATE [FOLDER]: runs it to its end. Sets STATUS, OUTPUT and BOX.
meet() {
    local folder=$WORK/${2:-$1}
    OUTPUT=$(
        timeout -s KILL 120 "${VICTIM[@]}" "$folder" "$1" 2>&1 | tr -d '\r'
        exit "${PIPESTATUS[0]}"
    )
    STATUS=$?
    BOX=$(echo "$folder"/*.weft)
}

# begin FATE [FOLDER]: starts one that waits, and returns once it does. Sets BOX and game_pid.
begin() {
    local folder=$WORK/${2:-$1}
    : >"$GAME_LOG"
    "${VICTIM[@]}" "$folder" "$1" >"$GAME_LOG" 2>&1 <&0 &
    game_pid=$!
    poll grep -q waiting "$GAME_LOG"
    BOX=$(echo "$folder"/*.weft)
}

kill_victim() {
    kill -KILL "$game_pid"
    wait "$game_pid" 2>/dev/null
    game_pid=''
}

# death FILTER EXPECTED: what jq's filter gives of the death in $BOX.
death() {
    gives ".death | $1" "$2" explain "$BOX"
}

# soon COMMAND...: it passes in the end.
soon() {
    poll "$@" &>/dev/null || "$@"
}

# dies FATE STATUS FILTER EXPECTED: it leaves one file, which is a capture with that death.
dies() {
    meet "$1"
    same "$STATUS" "$2" && same "$(ls -A "$WORK/$1")" "${BOX##*/}" && death "$3" "$4"
}

# leaves_nothing FATE STATUS
leaves_nothing() {
    meet "$1"
    same "$STATUS" "$2" && same "$(ls -A "$WORK/$1")" ''
}
