# shellcheck shell=bash
# One scripted frame, for comparing renderers. Source it after lib.sh.

# draw_scripted_frame LEVEL FILE.png COMMAND...: COMMAND starts the game with some renderer.
# The overlay and its notices show times, which differ from run to run, so they are hidden.
draw_scripted_frame() {
    "${@:3}" --headless --level "$1" --size 640x360 --frames 45 --user-dir "$USER_DIR" \
        --exec 'prof.hide() prof.set("hitch_notices", false)' --screenshot "$2" >"$GAME_LOG" 2>&1
}

# frames_agree A.png B.png: neither is blank, their channels differ by at most 1/255 on average,
# and at most 0.2% of pixels have a channel that is over 12/255 apart. Rasterisers round differently.
frames_agree() {
    local colors mean apart
    colors=$(identify -format %k "$1") || return
    mean=$(convert "$1" "$2" -compose difference -composite -format '%[fx:int(mean*255000)]' info:)
    apart=$(convert "$1" "$2" -compose difference -composite -separate -evaluate-sequence max \
        -threshold 4.8% -format '%[fx:int(mean*1000000)]' info:)
    echo "# ${2##*/}: $colors colours; mean difference $mean/1000 of a level; $apart pixels in a million apart"
    ((colors > 200 && mean <= 1000 && apart <= 2000))
}
