#!/usr/bin/env bash
# The real game is killed while it saves, runs out of disk, and has a read-only user folder.
# Each time the earlier files stay whole, and an error names its cause.
# shellcheck disable=SC2317 # functions are called through check
# shellcheck source=../e2e/lib.sh
source "$(dirname "$0")/../e2e/lib.sh"
export MESA_SHADER_CACHE_DISABLE=true

SAVE_PRESET='prof.set("frames", 9) prof.preset.save("mine")'
SAVE_CAPTURE="prof.save('$USER_DIR/run.weft') prof.wait()"

play() {
    "$GAME" --headless --size 160x120 --frames 3 --user-dir "$USER_DIR" "$@" >"$GAME_LOG" 2>&1
}

save_earlier_files() {
    play --exec 'prof.set("frames", 7) prof.preset.save("mine")' --capture "$USER_DIR/run.weft" ||
        bail_out "the game saves a preset and a capture"
}

earlier_files_are_whole() {
    play --exec 'prof.preset.load("mine") assert(prof.get("frames") == 7)' \
        --exec 'assert(table.concat(prof.preset.list(), " ") == "default mine")' &&
        [[ $("$WEFT_BIN/weft" info "$USER_DIR/run.weft" --json | jq .frames) == 3 ]]
}

# fails_with CAUSE LUA: the line is refused, the game carries on, and nothing is left behind.
fails_with() {
    play --frames 5 --exec-at-exit "$2" --exec-at-exit 'print("carried on")'
    [[ $? == 1 ]] && grep -q "^error: .*cannot .*$USER_DIR.*: $1" "$GAME_LOG" &&
        grep -qx 'carried on' "$GAME_LOG" && [[ -z $(find "$USER_DIR" -name '*.tmp') ]] &&
        earlier_files_are_whole
}

# This part runs in a mount namespace of its own, on a small disk.
if [[ ${1:-} == on-a-small-disk ]]; then
    mkdir "$USER_DIR"
    mount -t tmpfs -o size=1m tmpfs "$USER_DIR" || bail_out "a small disk mounts"
    save_earlier_files
    cat /dev/zero >"$USER_DIR/filler" 2>/dev/null
    check "a full disk refuses a preset" fails_with "No space left" "$SAVE_PRESET"
    check "a full disk refuses a capture" fails_with "No space left" "$SAVE_CAPTURE"
    mount -o remount,bind,ro "$USER_DIR"
    check "a read-only user folder refuses a preset" fails_with "Read-only" "$SAVE_PRESET"
    check "a read-only user folder refuses a capture" fails_with "Read-only" "$SAVE_CAPTURE"
    umount "$USER_DIR"
    finish
fi

cc -D_GNU_SOURCE -shared -fPIC tests/faults/kill_at.c -o "$WORK/kill_at.so" || bail_out "the killer builds"
save_earlier_files

# survives_a_kill STEP LUA
survives_a_kill() {
    KILL_AT=$1 LD_PRELOAD=$WORK/kill_at.so play --frames 5 --exec-at-exit "$2" 2>/dev/null
    [[ $? == 137 && -n $(find "$USER_DIR" -name '*.tmp' -print -delete) ]] && earlier_files_are_whole
}
for step in write fsync rename; do
    check "a kill at a preset's $step keeps the earlier one" survives_a_kill $step "$SAVE_PRESET"
    check "a kill at a capture's $step keeps the earlier one" survives_a_kill $step "$SAVE_CAPTURE"
done

if unshare -rm true 2>/dev/null; then
    unshare -rm bash "$0" on-a-small-disk || failures=$((failures + 1))
else
    echo "ok - a full and a read-only disk # SKIP this system allows no private mounts"
fi
finish
