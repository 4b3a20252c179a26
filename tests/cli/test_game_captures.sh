#!/bin/bash
# Captures in the real game: from the command line, from Lua, and with the save key.
# shellcheck source=lib.sh disable=SC2317
source "$(dirname "$0")/lib.sh"

play() {
    "$GAME" --headless --user-dir "$USER_DIR" --size 320x200 "$@" >"$GAME_LOG" 2>&1
}
logged() {
    grep -qE -- "$1" "$GAME_LOG"
}

play --level fireworks --frames 20 --capture "$WORK/whole.weft" --exec "prof.stream.start('$WORK/stream.weft')" \
    --exec-at-exit "prof.save('$WORK/range.weft', 5, 9) prof.save('$WORK/last.weft', -3) prof.stream.stop()"
check "--capture holds the run and its level" \
    gives '[.frames, .details.level, .dropped, .problems]' '[20,"fireworks",0,[]]' info "$WORK/whole.weft"
check "with threads, fibers and the GPU" \
    gives '[.tracks[].kind] | unique' '["fiber","gpu","thread"]' info "$WORK/whole.weft"
check "prof.save takes a range" gives '[.first_frame, .last_frame]' '[5,9]' info "$WORK/range.weft"
check "or the last frames" gives '[.first_frame, .last_frame]' '[17,19]' info "$WORK/last.weft"
check "a stream holds the run" gives '[.frames, .complete]' '[20,true]' info "$WORK/stream.weft"

opens_into_capture() {
    play "$SCENE" --frames 2 --exec 'print("visible", prof.get("visible")) prof.stats(0)' &&
        logged '^visible	true' && logged '^ai/think '
}
check "weft-game FILE.weft opens into it" opens_into_capture
goes_back() {
    play --frames 3 --exec "prof.open('$SCENE')" --exec-at-exit 'prof.close() prof.stats(0)' &&
        logged '^engine/draw ' && ! logged '^ai/think '
}
check "prof.close goes back to the live history" goes_back
opens_what_it_saves() {
    play --frames 3 --exec-at-exit "prof.save('$WORK/a.weft') prof.open('$WORK/a.weft') prof.stats(0)" &&
        logged 'over 3 frames'
}
check "a capture can be opened on the line that saves it" opens_what_it_saves
keeps_shown_capture() {
    ! play --frames 1 --exec "prof.open('$SCENE')" --exec "prof.open('LICENSE')" --exec 'prof.stats(0)' &&
        logged 'LICENSE is not a Weft capture' && logged '^ai/think '
}
check "a bad file is an error that leaves the open capture alone" keeps_shown_capture
refuses_bad_file() {
    : >"$WORK/empty.weft"
    play "$WORK/empty.weft" --frames 1
    same "$?" 2 && logged 'empty.weft is empty'
}
check "a bad file on the command line ends the game with its cause" refuses_bad_file
reports_failed_save() {
    play --frames 2 --exec "prof.save('/dev/full')"
    logged 'was not saved: .*No space left'
}
check "a background save that fails says so" reports_failed_save

start_display
start_game --size 320x200 --level caverns
press F5
saved_by_key() {
    wait_for '^Saving to ' && stop_game && [[ $MATCH == *"$USER_DIR/captures/caverns-"* ]] &&
        gives .complete true info "${MATCH#Saving to }"
}
check "F5 saves under the user directory" saved_by_key

# Six frames of caverns, with GPU zones and frame images, as release 1.0 saved and read them.
RELEASED=tests/profiler/capture/fixtures/game_v1.weft
check "a capture of format 1 opens whole" gives '[.frames, .zones, .events, .dropped, .complete]' \
    '[6,452,2025,0,true]' info "$RELEASED"
check "and claims nothing of Weft's cost" gives .cost null info "$RELEASED"
check "and has the same times" gives '[(.zones | length), ([.zones[].total_ns] | add)]' \
    '[65,668834943]' stats "$RELEASED"
finish
