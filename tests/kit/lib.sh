# shellcheck shell=bash disable=SC2317 # the functions are called through `check`
# For the kit's examples, each of which is built against an installed Weft and driven by real keys.
# An example clears its window to 0A283C, takes its user folder as its argument, prints the
# console's output, and ends each line that Weft needs with "// kit".
# shellcheck source=../api/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../api/lib.sh"

BACKGROUND=0A283C MENU_BAR=181C27 CONSOLE_EDGE=5EC8FF

takes_ten_lines() {
    local count
    count=$(grep -c '// kit$' "$1")
    ((count > 0 && count <= 10)) && ! grep -E '^[^/]*weft_[a-z_]+\(' "$1" | grep -v '// kit$' >"$GAME_LOG"
}

find_window() {
    WINDOW=$(xdotool search --onlyvisible --name "^$1\$" | tail -n 1) && [[ $WINDOW ]]
}

# start_example TITLE COMMAND...: returns once its window has the keyboard.
start_example() {
    seen_lines=0
    "${@:2}" "$USER_DIR" >"$GAME_LOG" 2>&1 &
    game_pid=$!
    poll find_window "$1" && poll shows 500 300 $BACKGROUND || bail_out "$1 opens its window"
    xdotool windowfocus --sync "$WINDOW"
}

# shows X Y RRGGBB
shows() {
    screenshot now.png && [[ $(pixel now.png "$1" "$2") == "$3" ]]
}

# has_text GEOMETRY: text has many colours, from its smoothed edges.
has_text() {
    screenshot now.png && (($(convert now.png -crop "$1" -format %k info:) > 20))
}

# has_colour GEOMETRY RRGGBB
has_colour() {
    screenshot now.png && convert now.png -crop "$1" -alpha off -depth 8 -format %c histogram:info: | grep -q "#$2"
}

signature() {
    screenshot now.png && convert now.png -crop "$1" -format %# info:
}

differs_from() {
    [[ $(signature "$1") != "$2" ]]
}

# check_example NAME: what every example must do. Its window is at least 800 by 450.
check_example() {
    local before
    check "$1: it starts with no overlay" shows 500 1 $BACKGROUND
    press F1
    check "$1: F1 draws the overlay" poll shows 500 1 $MENU_BAR
    check "$1: with text" has_text 300x20+0+0
    before=$(signature 200x20+0+0)
    xdotool mousemove --window "$WINDOW" 70 10
    check "$1: it follows the mouse" poll differs_from 200x20+0+0 "$before"
    xdotool windowsize --sync "$WINDOW" 1100 700
    check "$1: it follows a resize" poll shows 1099 1 $MENU_BAR
    press F1
    check "$1: F1 hides it again" poll shows 500 1 $BACKGROUND
    toggle_console
    check "$1: the console runs a line" answers '6 * 7' 42
    check "$1: and is drawn" poll has_colour 1x700+1000+0 $CONSOLE_EDGE
    toggle_console
}
