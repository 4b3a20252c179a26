# shellcheck shell=bash disable=SC2317,SC2034 # `check` calls these, and e2e/lib.sh reads the variables
# Drives the kit's examples by real keys, with the functions of e2e/lib.sh.
# An example clears its window to 0A283C, takes its user folder as its argument, prints the
# console's output, and ends each line that Weft needs with "// kit".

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
    take_display
    seen_lines=0
    "${@:2}" "$USER_DIR" >"$GAME_LOG" 2>&1 &
    game_pid=$!
    poll find_window "$1" || bail_out "$1 opens its window"
    poll shows 500 300 $BACKGROUND || bail_out "$1 draws"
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

quits_cleanly() {
    local pid=$game_pid
    press q
    wait_for 'the game got Q' || return
    game_pid=''
    wait "$pid"
}

# shows_menu_again TITLE: the window may be a new one, or be in the middle of going.
shows_menu_again() {
    find_window "$1" 2>/dev/null && shows 500 1 "$MENU_BAR" 2>/dev/null && xdotool windowfocus --sync "$WINDOW"
}

# check_recovery NAME TITLE: follows check_example, if R replaces its graphics and Q quits.
check_recovery() {
    press F1
    poll shows 500 1 "$MENU_BAR"
    press r
    check "$1: the game gets its own keys" wait_for 'the game got R'
    check "$1: and none of the kit's" test "$(grep -c 'the game got' "$GAME_LOG")" = 1
    check "$1: the game starts its graphics afresh" wait_for 'the graphics are new'
    poll shows_menu_again "$2"
    press F1
    poll shows 500 1 "$BACKGROUND"
    press F1
    check "$1: and the overlay is drawn with them" poll shows 500 1 "$MENU_BAR"
    check "$1: with its text" has_text 300x20+0+0
    xdotool mousemove --window "$WINDOW" 500 300 # off the menu, for the next example
    check "$1: it quits cleanly" quits_cleanly
}
