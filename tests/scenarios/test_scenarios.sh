#!/bin/bash
# Judges explain on one saved run of each scenario, so that a busy machine cannot change the result.
# shellcheck disable=SC2317 # the functions are called through `check`
# shellcheck source=tests/e2e/lib.sh
source "$(dirname "$0")/../e2e/lib.sh"
here=$(dirname "$0")

has_every_scenario() {
    local saved=("$here"/fixtures/*.weft)
    ((${#saved[@]} == $(cat "$here"/*.c "$here"/*.cpp | grep -cE '^SCENARIO\(')))
}
check "every scenario has a saved run" has_every_scenario

judged() {
    "$here/judge.sh" --aside "$here/fixtures" >"$GAME_LOG" 2>&1
}
check "the root cause comes first in nine of ten, with few false claims" judged

# A spin that no usual frame has looks like work.
misses_only_the_known() {
    cp "$GAME_LOG" "$WORK/verdicts"
    ! grep -E ' (MISS|FALSE)' "$WORK/verdicts" | grep -vE '^(spin_lock_with_a_sleeping_holder|aside_spin_1) ' >"$GAME_LOG"
}
check "and no answer that was right has gone wrong" misses_only_the_known
finish
