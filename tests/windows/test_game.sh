#!/bin/bash
# The Windows game on Direct3D 11, with real keys, in folders whose names are not ASCII.
# It needs scripts/with-wine.sh around it.
# shellcheck source=tests/e2e/lib.sh disable=SC2317
source "$(dirname "$0")/../e2e/lib.sh"

PATIENCE=60
MENU_BAR=181C27
SCENE=tests/profiler/capture/fixtures/scene_v1.weft
INSTALLED="$WORK/Spiele für 日本"
USER_DIR="$WORK/пользователь 🧵"
mkdir "$INSTALLED" && cp -r assets "$WEFT_WINDOWS_BIN/weft-game.exe" "$INSTALLED"

GAME=$WORK/game
printf '#!/bin/sh\nexec wine "%s/weft-game.exe" --renderer d3d11 "$@"\n' "$INSTALLED" >"$GAME"
chmod +x "$GAME"

play() {
    "$GAME" --headless --user-dir "$USER_DIR" --size 640x360 "$@" >"$GAME_LOG" 2>&1
}

# capture_has FILE JQ_FILTER VALUE
capture_has() {
    [[ $("$WEFT_BIN/weft" info --json "$1" | jq -c "$2") == "$3" ]]
}

# differing PERCENT: how many pixels of the two images differ by more than that.
differing() {
    compare -metric AE -fuzz "$1%" "$WORK/gl.png" "$WORK/d3d11 ü.png" null: 2>&1
}

# No pixel differs by more than 12 in 255, and 99 in 100 by 4 at most. The image is not blank.
agrees_with_gl() {
    play --frames 20 --screenshot "$WORK/d3d11 ü.png" "$@" &&
        play --frames 20 --screenshot "$WORK/gl.png" "$@" --renderer gl &&
        (($(identify -format %k "$WORK/gl.png") > 1000)) &&
        (($(differing 4.8) == 0 && $(differing 1.6) < 640 * 360 / 100))
}
check "a frame agrees with OpenGL's" agrees_with_gl --level fireworks
check "and so does one under the overlay" agrees_with_gl --level caverns "$SCENE" --exec 'prof.show("timeline")'

play --frames 10 --capture "$WORK/снимок.weft" --exec "prof.stream.start('$WORK/流れ.weft')" \
    --exec "io.open('$WORK/ĺua.txt', 'w'):close() print('naïve')"
check "a headless run ends well" test $? = 0
check "text and Lua's own files keep their accents" test -e "$WORK/ĺua.txt" -a "$(grep -cx naïve "$GAME_LOG")" = 1
check "its capture opens on Linux, with every kind of track and no loss" capture_has "$WORK/снимок.weft" \
    '[.frames, .dropped, .problems, ([.tracks[].kind] | unique)]' '[10,0,[],["fiber","gpu","thread"]]'
check "and so does its stream" capture_has "$WORK/流れ.weft" .frames 10

WEFT_ASSETS=$WORK/нет play --frames 1
check "the environment is read as UTF-8" grep -q 'WEFT_ASSETS is .*/нет, which has no levels' "$GAME_LOG"
play --frames 1 --screenshot "$WORK/absent/a.png"
check "a file that cannot be written says why" grep -q 'absent/a.png: No such file' "$GAME_LOG"
play --renderer vulkan
check "a renderer that is not there names those that are" grep -qE 'no vulkan renderer.* gl.* d3d11' "$GAME_LOG"

# menu_bar_at X: whether the window shows the overlay's menu bar there.
menu_bar_at() {
    screenshot "$WORK/now.png" && [[ $(pixel "$WORK/now.png" "$1" 1) == "$MENU_BAR" ]]
}

no_menu_bar() {
    screenshot "$WORK/now.png" && ! menu_bar_at 500
}

close_window() {
    local pid=$game_pid
    game_pid=''
    press alt+F4
    wait "$pid"
}

start_game --size 640x360
check "the overlay starts hidden" poll no_menu_bar
press F1
check "F1 draws it" poll menu_bar_at 500
xdotool windowsize "$WINDOW" 800 400
check "it follows the window's size" poll menu_bar_at 790
press F2
toggle_console
check "F2 shows the next view, and the console answers" answers 'prof.get("view")' timeline
check "passes are timed on the GPU" poll answers "(function() for _, z in ipairs(prof.read('zones')) do \
if z.channel == 'gpu' and z.name == 'scene' then return z.total_ns > 0 end end end)()" true
enter 'prof.set("reference_ms", 33.3) prof.preset.save("\u{65e5}\u{672c}") prof.preset.save("default")'
check "a preset's file has its name" poll test -s "$USER_DIR/presets/swarm/日本.lua"
toggle_console
press F5
wait_for '^Saving to '
saved=${MATCH#Saving to }
check "Alt+F4 ends the game cleanly" close_window
check "F5 saved a capture" capture_has "$saved" .complete true

play --frames 1 --exec 'print(prof.get("reference_ms"), table.concat(prof.preset.list(), " "))'
check "the presets come back after a restart" grep -qx '33.3	default 日本' "$GAME_LOG"
play "$saved" --frames 2 --exec 'prof.stats(0)'
check "the game opens its own capture" grep -q '^gpu/scene ' "$GAME_LOG"
finish
