# shellcheck shell=bash disable=SC2154
# Checks of what a host leaves behind when it ends. Set `weft` to the command, and source this.

# run_afresh COMMAND...: runs it in an empty folder, ./out, and fails if it hangs.
run_afresh() {
    rm -rf out && mkdir out && (cd out && timeout -s KILL 60 "$@") >"$GAME_LOG" 2>&1
}

# is_whole CAPTURE FRAMES
is_whole() {
    "$weft" info "$1" --json 2>&1 | jq -c '{complete, missing, frames, skipped_chunks}' >"$GAME_LOG" &&
        jq -e ".complete and .skipped_chunks == 0 and .frames == $2" "$GAME_LOG" >/dev/null
}

# has_message CAPTURE TEXT
has_message() {
    "$weft" export "$1" -o trace.json >"$GAME_LOG" 2>&1 && grep -qF "$2" trace.json
}

# What programs/quitter.c began, and no temporary file.
left_whole_files() {
    local hitch=(out/hitches/hitch-*-frame29-*.weft)
    is_whole out/stream.weft 30 && is_whole out/saved.weft 30 &&
        "$weft" info "${hitch[0]}" --json | jq -e .complete >"$GAME_LOG" &&
        ! find out -name '.*' | grep . >"$GAME_LOG"
}
