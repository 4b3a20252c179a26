#!/bin/bash
# The Windows game on Direct3D 11, with real keys, in folders whose names are not ASCII.
# It needs scripts/with-wine.sh around it.
# shellcheck source=tests/e2e/lib.sh disable=SC2317
source "$(dirname "$0")/../e2e/lib.sh"
# shellcheck source=tests/e2e/frames.sh
source "$(dirname "$0")/../e2e/frames.sh"

PATIENCE=60
PANEL_TITLE=232938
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

agrees_with_gl() {
    draw_scripted_frame "$1" "$WORK/gl.png" "$GAME" --renderer gl &&
        draw_scripted_frame "$1" "$WORK/d3d11 ü.png" "$GAME" &&
        frames_agree "$WORK/gl.png" "$WORK/d3d11 ü.png"
}
check "a scripted frame agrees with OpenGL's" agrees_with_gl fireworks

# A capture's figures are the same in every run.
overlay_agrees_with_gl() {
    local renderer
    for renderer in gl d3d11; do
        play "$SCENE" --level fireworks --frames 2 --exec 'prof.show("timeline")' \
            --renderer "$renderer" --screenshot "$WORK/$renderer.png" || return
    done
    frames_agree "$WORK/gl.png" "$WORK/d3d11.png"
}
check "and so does one with the overlay" overlay_agrees_with_gl

play --frames 10 --exec 'prof.images()' --capture "$WORK/снимок.weft" --exec "prof.stream.start('$WORK/流れ.weft')" \
    --exec "io.open('$WORK/ĺua.txt', 'w'):close() print('naïve')"
check "a headless run ends well" test $? = 0
check "text and Lua's own files keep their accents" test -e "$WORK/ĺua.txt" -a "$(grep -cx naïve "$GAME_LOG")" = 1
check "its capture opens on Linux, with every kind of track and no loss" capture_has "$WORK/снимок.weft" \
    '[.frames, .dropped, .problems, ([.tracks[].kind] | unique)]' '[10,0,[],["fiber","gpu","thread"]]'
check "and holds frame images" grep -q IMAG "$WORK/снимок.weft"
check "its stream opens too" capture_has "$WORK/流れ.weft" .frames 10

WEFT_ASSETS=$WORK/нет play --frames 1
check "the environment is read as UTF-8" grep -q 'WEFT_ASSETS is .*/нет, which has no levels' "$GAME_LOG"
play --frames 1 --screenshot "$WORK/absent/a.png"
check "a file that cannot be written says why" grep -q 'absent/a.png: No such file' "$GAME_LOG"
play --renderer vulkan
check "a renderer that is not there names those that are" grep -qE 'no vulkan renderer.* gl.* d3d11' "$GAME_LOG"
WINE_D3D_CONFIG=renderer=no3d play --frames 1
check "with no Direct3D device, it says so" grep -q '^weft-game: no Direct3D 11 device' "$GAME_LOG"
check "and names what would start" grep -qx 'weft-game: --renderer gl starts here' "$GAME_LOG"
play --frames 1 --exec 'prof.serve()' --exec 'prof.system.start()' --exec-at-exit "prof.save('$WORK/página.html')"
check "serving names the DLL that was not copied" grep -q 'cannot serve without libmicrohttpd-12.dll' "$GAME_LOG"
check "system tracing says that Wine has none" grep -q 'Wine has no event tracing' "$GAME_LOG"
check "a capture is saved as a web page" grep -qi '<!doctype html' "$WORK/página.html"

# panel_at X: whether the window shows a panel's title there.
panel_at() {
    screenshot "$WORK/now.png" && [[ $(pixel "$WORK/now.png" "$1" 1) == "$PANEL_TITLE" ]]
}

no_panel() {
    screenshot "$WORK/now.png" && ! panel_at 500
}

close_window() {
    local pid=$game_pid
    game_pid=''
    press alt+F4
    wait "$pid"
}

start_game --size 640x360
check "the overlay starts hidden" poll no_panel
press F1
check "F1 draws it" poll panel_at 500
xdotool windowsize "$WINDOW" 800 400
check "it follows the window's size" poll panel_at 790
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
