# shellcheck shell=bash
# Helpers for tests of the `weft` command. Source this, make checks, and end with `finish`.
# shellcheck source=../e2e/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../e2e/lib.sh"

WEFT=$(realpath "$WEFT_BIN/weft")
# record_scene in tests/profiler/support/scene.c says what this holds.
# shellcheck disable=SC2034
SCENE=tests/profiler/capture/fixtures/scene_v1_plain.weft

# build_program NAME: makes $WORK/NAME from tests/cli/programs.
build_program() {
    cc -std=c11 -D_GNU_SOURCE -O1 -Imodules/profiler/include "tests/cli/programs/$1.c" \
        "-L$WEFT_BIN/shared" "-Wl,-rpath,$(realpath "$WEFT_BIN/shared")" -lweft -o "$WORK/$1" ||
        bail_out "$1 builds"
}

# same ACTUAL EXPECTED
same() {
    [[ $1 == "$2" ]] || {
        printf '#   expected: %s\n#        got: %s\n' "$2" "$1"
        return 1
    }
}

# gives FILTER EXPECTED ARGUMENT...: whether jq's filter on the command's JSON prints that.
gives() {
    local filter=$1 expected=$2
    shift 2
    same "$("$WEFT" "$@" --json 2>/dev/null | jq -c "$filter")" "$expected"
}

# prints REGEX ARGUMENT...: whether the command succeeds with a line like that.
prints() {
    local pattern=$1 output
    shift
    output=$("$WEFT" "$@" 2>&1) && grep -qE -- "$pattern" <<<"$output"
}

# refuses CAUSE ARGUMENT...: exit status 2, one line that names the cause, and no file left behind.
refuses() {
    local cause=$1 before message
    shift
    before=$(ls -A "$WORK")
    message=$("$WEFT" "$@" 2>&1)
    same "$?" 2 && same "$(ls -A "$WORK")" "$before" && same "$(wc -l <<<"$message")" 1 &&
        { [[ $message == *"$cause"* ]] || same "$message" "...$cause..."; }
}
