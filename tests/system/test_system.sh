#!/bin/bash
# Tracing as an ordinary user, in the real game, and through the `weft` command.
# shellcheck disable=SC2317 # the functions are called through `check`
# shellcheck source=../cli/lib.sh
source "$(dirname "$0")/../cli/lib.sh"

# tests/profiler/overlay/test_system_views.c says what this holds.
TRACED=tests/profiler/capture/fixtures/system_v1.weft

# folds EXPECTED OPTION...
folds() {
    local expected=$1
    shift
    "$WEFT" export "$TRACED" -o "$WORK/out.folded" "$@" 2>/dev/null &&
        same "$(LC_ALL=C sort "$WORK/out.folded")" "$expected"
}

check "samples are folded under their thread and zones" folds "Main;game/update;main;think 4
Main;game/update;physics/step;main;step 2
Main;game/update;physics/step;main;step;solve 10"
check "--zone and --frames narrow them" folds "Main;physics/step;main;step 1
Main;physics/step;main;step;solve 5" --zone physics/step --frames 1
check "allocations weigh their bytes" folds "Main;game/update;physics/step;main;step;solve 8192" --stacks allocations
check "live allocations leave out the freed" folds "physics/step;main;step;solve 4096" --stacks live
check "messages have stacks" folds "Main;game/update;main;think 1" --stacks messages
rm -f "$WORK/out.folded"
check "a capture with no samples says how to take them" refuses 'prof.system.start' export "$SCENE" -o "$WORK/out.folded"
check "an unknown zone is refused" refuses 'has no zone "a/b"' export "$TRACED" -o "$WORK/out.folded" --zone a/b
check "an unknown track is refused" refuses 'has no track' export "$TRACED" -o "$WORK/out.folded" --track x
check "an unknown kind of stack is refused" refuses 'samples' export "$TRACED" -o "$WORK/out.folded" --stacks x
check "--zone is refused for other formats" refuses 'only for folded' export "$TRACED" -o "$WORK/out.json" --zone a/b

off_cpu='.zones[] | select(.name == "update") | [.on_cpu_ns, .preempted_ns, .asleep_ns, .untraced_ns]'
check "stats has time on and off the CPU" gives "$off_cpu" '[20000000,8000000,4000000,0]' stats "$TRACED"
check "and the same for one track" gives "$off_cpu" '[20000000,8000000,4000000,0]' stats "$TRACED" --track Main
check "and none where nothing was traced" gives '[.zones[] | has("on_cpu_ns")] | any' false stats "$SCENE"
check "a trace is still exported" prints '^weft: wrote' export "$TRACED" -o "$WORK/out.json"

# The program is copied, since that user may not be able to reach the checkout.
planted_as_ordinary_user() {
    local name="the planted sleep, competitor and hot function are found by an ordinary user"
    if ((EUID != 0)); then
        return # test_tracing_linux has just run as one
    elif ! setpriv --reuid 65534 --regid 65534 --clear-groups true 2>/dev/null; then
        echo "ok - $name # SKIP cannot become another user"
        return
    fi
    chmod 755 "$WORK"
    install -m 755 "$WEFT_BIN/test_tracing_linux" "$WORK/planted"
    (cd "$WORK" && setpriv --reuid 65534 --regid 65534 --clear-groups ./planted) >"$GAME_LOG" 2>&1
    local status=$?
    if ((status == 0)) && grep -q SKIPPED "$GAME_LOG"; then
        echo "ok - $name # SKIP $(grep -m 1 -E 'cannot record|libdw|seccomp' "$GAME_LOG")"
    else
        check "$name" same "$status" 0
    fi
}
planted_as_ordinary_user

# play OPTION...
play() {
    "$GAME" --user-dir "$USER_DIR" --headless --size 160x90 "$@" >"$GAME_LOG" 2>&1
}

rejects_options() {
    ! play --frames 1 --exec 'prof.system.start({ hz = 5 })' --exec 'prof.system.start({ sample_hz = 1e6 })' &&
        grep -q 'the options are sample_hz and cores' "$GAME_LOG" && grep -q 'at most 10000' "$GAME_LOG"
}
check "bad options to prof.system.start are refused" rejects_options

rejects_watch_options() {
    ! play --frames 1 --exec 'prof.watch.start({ ms = 5 })' --exec 'prof.watch.start({ overdue_ms = -1 })' &&
        grep -q 'the options are overdue_ms and no_signal' "$GAME_LOG" && grep -q 'from 0.1' "$GAME_LOG"
}
check "bad options to prof.watch.start are refused" rejects_watch_options

# The loop goes on until the frame has been looked at many times, however busy the machine is.
check "the game plays with a stall" play --frames 3 --capture "$WORK/watched.weft" \
    --exec 'print("watching", prof.watch.status().running)' \
    --exec 'while prof.watch.status().running and prof.watch.status().sightings < 50 do end'
exports_sightings() {
    "$WEFT" export "$WORK/watched.weft" -o "$WORK/watched.folded" 2>/dev/null &&
        "$WEFT" export "$WORK/watched.weft" -o "$WORK/asked.folded" --stacks sightings 2>/dev/null &&
        cmp -s "$WORK/watched.folded" "$WORK/asked.folded" && grep -qE '^(Main|Worker [0-9]+);' "$WORK/watched.folded"
}
check "the game turns the watcher on" grep -q '^watching	true' "$GAME_LOG"
check "with no samples, folded stacks are the watcher's" exports_sightings

check "the game plays while it is traced" play --frames 60 --capture "$WORK/game.weft" \
    --exec 'prof.system.start({ sample_hz = 4000 }) print("running", prof.system.status().running)'

# The game has no marks inside a job, so only samples can tell what steering is made of.
finds_unmarked_function() {
    "$WEFT" export "$WORK/game.weft" -o "$WORK/game.folded" --zone jobs/steer 2>/dev/null &&
        grep -qE '^Worker [0-9]+;jobs/steer;.*;steer;.*look_around' "$WORK/game.folded"
}
name="an unmarked function is found inside a job of the game"
if grep -q '^running	true' "$GAME_LOG"; then
    check "$name" finds_unmarked_function
else
    echo "ok - $name # SKIP $(grep -m 1 'cannot record' "$GAME_LOG")"
fi
finish
