#!/usr/bin/env bash
# The game on Vulkan in a window, under validation and sync validation.
# shellcheck disable=SC2317 # functions are called through check
# shellcheck source=tests/e2e/lib.sh
source "$(dirname "$0")/../e2e/lib.sh"
# shellcheck source=tests/gpu/lib.sh
source "$(dirname "$0")/lib.sh"

# overlay_reaches X: the display shows the overlay's menu bar there, in its own colour.
overlay_reaches() {
    screenshot "$WORK/window.png" 2>/dev/null && [[ $(pixel "$WORK/window.png" "$1" 1) == 181C27 ]]
}

start_display
use_meddling_loader
start_game --renderer vulkan --size 480x270 --exec 'prof.show("timeline")'
check "with vsync, the swapchain waits for the display" wait_for '^swapchain 480x270 waits$'
check "the window shows the overlay, with red and blue the right way round" poll overlay_reaches 240

xdotool windowsize "$WINDOW" 700 300
check "a resize makes a new swapchain" wait_for '^swapchain 700x300 waits$'
check "which is drawn to its edge" poll overlay_reaches 699
for size in "65 400" "1 1" "900 90" "500 280"; do
    # shellcheck disable=SC2086 # two numbers
    xdotool windowsize --sync "$WINDOW" $size
done
check "so do several in a row" wait_for '^swapchain 500x280 waits$'

xdotool windowunmap --sync "$WINDOW" windowsize "$WINDOW" 600 320 sleep 0.2 windowmap --sync "$WINDOW"
check "it comes back from being minimised, at a new size" poll overlay_reaches 599
xdotool windowfocus --sync "$WINDOW"
toggle_console
check "the console works" answers '6 * 7' 42
check "it closes" stop_game
check "all of that is clean under validation" is_clean

start_game --renderer vulkan --size 320x200 --vsync off
check "without vsync, the swapchain does not wait" wait_for '^swapchain 320x200 does not wait$'
xdotool windowunmap --sync "$WINDOW"
check "it closes while minimised" stop_game
check "and is clean" is_clean
finish
