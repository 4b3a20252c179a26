#!/usr/bin/env bash
# The game on Vulkan with no display, under validation and sync validation, and beside OpenGL.
# shellcheck disable=SC2317 # functions are called through check
# shellcheck source=tests/e2e/lib.sh
source "$(dirname "$0")/../e2e/lib.sh"
# shellcheck source=tests/e2e/frames.sh
source "$(dirname "$0")/../e2e/frames.sh"
# shellcheck source=tests/gpu/lib.sh
source "$(dirname "$0")/lib.sh"
unset DISPLAY WAYLAND_DISPLAY

play() {
    "$GAME" --headless --size 480x270 --user-dir "$USER_DIR" "$@" >"$GAME_LOG" 2>&1
    status=$?
    return $status
}

device_of() {
    play --renderer "$1" --frames 1 --capture "$WORK/device.weft" &&
        "$WEFT_BIN/weft" info "$WORK/device.weft" | sed -n 's/^ *gpu  *//p' | head -n 1 | grep .
}

for renderer in gl vulkan; do
    device=$(device_of $renderer) || device=nothing
    echo "# $renderer is on $device"
    if [[ ${WEFT_TEST_HARDWARE:-} && $device =~ nothing|llvmpipe|softpipe|SwiftShader ]]; then
        echo "ok - the game's renderers # SKIP $renderer finds no GPU"
        finish
    fi
done

# Not caverns, whose streaming makes it differ from run to run.
for level in swarm fireworks; do
    draw_scripted_frame $level "$WORK/$level-gl.png" "$GAME" --renderer gl
    draw_scripted_frame $level "$WORK/$level-vulkan.png" "$GAME" --renderer vulkan
    check "$level: Vulkan is clean under validation" is_clean
    check "$level: a scripted frame agrees with OpenGL's" \
        frames_agree "$WORK/$level-gl.png" "$WORK/$level-vulkan.png"
done

disagree() {
    convert "$WORK/swarm-gl.png" -roll +1+0 "$WORK/shifted.png" &&
        ! frames_agree "$WORK/swarm-gl.png" "$WORK/shifted.png"
}
check "a frame that is one pixel off would not agree" disagree

play --renderer vulkan --frames 20 --exec 'prof.show("timeline") prof.images()' \
    --exec "game.screenshot('$WORK/early.png')" --exec 'game.level("caverns") prof.show("timeline")' \
    --exec-at-exit 'prof.stats()' --screenshot "$WORK/overlay.png" --capture "$WORK/run.weft"
check "the overlay, frame images, a change of level and screenshots are clean" is_clean
check "the overlay is drawn" test "$(pixel "$WORK/overlay.png" 240 1)" = 181C27
check "passes are timed on the GPU" grep -qE '^gpu/scene +[01]\.[0-9] +[0-9]+\.[0-9]*[1-9]' "$GAME_LOG"
no_problems() {
    "$WEFT_BIN/weft" info --json "$WORK/run.weft" | tr -d ' \n' | grep -q '"dropped":0,.*"problems":\[\]'
}
check "no GPU zone is lost" no_problems
check "the capture holds frame images" grep -q IMAG "$WORK/run.weft"

# has_every_frame FILE: all 12 frames have their GPU zones, and reading it gives no warning.
has_every_frame() {
    "$WEFT_BIN/weft" info --json "$1" | jq -e '.dropped == 0 and .problems == []' >/dev/null || return
    "$WEFT_BIN/weft" stats --json "$1" 2>"$WORK/warnings" |
        jq -e '[.zones[] | select(.channel == "gpu" and .name == "scene").count] == [12]' >/dev/null &&
        [[ ! -s $WORK/warnings ]]
}
for renderer in gl vulkan; do
    play --renderer $renderer --frames 12 --exec "prof.stream.start('$WORK/streamed-$renderer.weft')"
    check "$renderer: a stream keeps the last frames' GPU zones" has_every_frame "$WORK/streamed-$renderer.weft"
    play --renderer $renderer --frames 12 --capture "$WORK/captured-$renderer.weft"
    check "$renderer: so does a capture" has_every_frame "$WORK/captured-$renderer.weft"
done

# Asking lavapipe for a timestamp waits for it, so the game on it never has two frames in flight.
"$WEFT_BIN/test_thumbnails_linux" >"$GAME_LOG" 2>&1
check "frames in flight, with textures and buffers replaced under them, are clean" is_clean

use_meddling_loader
LOSE_AFTER=10 play --renderer vulkan --capture "$WORK/lost.weft"
check "a lost device is reported once, and the game closes" \
    test "$(grep -c 'Vulkan cannot draw: the device was lost' "$GAME_LOG")" = 1
check "and its capture is still saved" test -s "$WORK/lost.weft"

# refused CAUSE OTHERS: the game could not start, and said so.
refused() {
    ((status == 2)) && grep -q "^weft-game: $1" "$GAME_LOG" && grep -qx "weft-game: $2 starts here" "$GAME_LOG"
}
VK_ICD_FILENAMES=$WORK/none.json play --renderer vulkan --frames 1
check "with no Vulkan driver, it says so and names gl" \
    refused "cannot start Vulkan: no driver" "--renderer gl"
# NVIDIA's Vulkan driver needs its EGL one, so OpenGL is taken away from SDL alone.
SDL_VIDEO_EGL_DRIVER=$WORK/none.so play --frames 1
check "with no OpenGL driver, it says so and names vulkan" refused "cannot " "--renderer vulkan"
VK_ICD_FILENAMES=$WORK/none.json __EGL_VENDOR_LIBRARY_FILENAMES=$WORK/none.json play --frames 1
check "with neither, it names none" refused "cannot " "no other renderer"
finish
