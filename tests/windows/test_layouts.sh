#!/bin/bash
# The console's key is a dead ^ on a German layout, and types ² on a French one. Keys here are X key
# codes, which are positions. It needs scripts/with-wine.sh around it.
# shellcheck source=tests/e2e/lib.sh disable=SC2317
source "$(dirname "$0")/../e2e/lib.sh"
# shellcheck source=tests/kit/examples.sh
source "$(dirname "$0")/../kit/examples.sh"

PATIENCE=60
key_e=26 key_p=33 key_right_of_l=47 key_2=11
cp -r assets "$WEFT_WINDOWS_BIN/weft-game.exe" "$WORK"
GAME=$WORK/game
printf '#!/bin/sh\nexec wine "%s/weft-game.exe" --renderer d3d11 "$@"\n' "$WORK" >"$GAME"
chmod +x "$GAME"
cd "$WORK" || exit

# echoes TEXT KEY...: presses the keys and Enter, and expects the console to have held that text.
echoes() {
    press "${@:2}" Return
    wait_for '^> ' && [[ $MATCH == "> $1" ]]
}

is_open() {
    has_colour 1x200+300+0 "$CONSOLE_EDGE"
}

is_closed() {
    screenshot now.png && ! is_open
}

# toggles is_open|is_closed
toggles() {
    toggle_console
    poll "$1"
}

quits() {
    local pid=$game_pid
    game_pid=''
    press alt+F4
    wait "$pid"
}

take_display
for layout in de fr; do
    press shift # the server gives xdotool's keyboard a layout of its own on its first key
    setxkbmap "$layout"
    start_game --size 320x200 --level fireworks --exec 'prof.set("hitch_notices", false)'
    check "$layout: the key opens the console" toggles is_open
    check "$layout: it leaves no character or accent" echoes e $key_e
    check "$layout: it closes the console" toggles is_closed
    check "$layout: and opens it again" toggles is_open
    check "$layout: it swallows no letter" echoes p $key_p
    case $layout in
    de) check "de: letters beyond ASCII can be typed" echoes ö $key_right_of_l ;;
    fr) check "fr: letters beyond ASCII can be typed" echoes é $key_2 ;;
    esac
    check "$layout: the game ends cleanly" quits
done
setxkbmap us
finish
