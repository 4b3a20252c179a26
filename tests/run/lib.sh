# shellcheck shell=bash disable=SC2317,SC2034 # the functions are called through `check`
# For tests of `weft run`, from an installed Weft.
# shellcheck source=../kit/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../kit/lib.sh"

weft=$prefix/bin/weft
sources=$checkout/tests/run/programs
export HOME=$WORK/home XDG_DATA_HOME=$WORK/data XDG_RUNTIME_DIR=$WORK TMPDIR=$WORK/scratch
export LIBGL_ALWAYS_SOFTWARE=1 SDL_AUDIODRIVER=dummy ALSOFT_DRIVERS=null
mkdir "$HOME" "$TMPDIR"
read -ra sdl < <(pkg-config --cflags --libs sdl2)

# Games may open sockets, so they get a network of their own where the system allows that.
offline=(unshare -rn)
unshare -rn true 2>/dev/null || offline=()

# compile OUTPUT ARGUMENT...
compile() {
    cc -D_GNU_SOURCE -Wall -Wextra -Werror -O1 -g "${@:2}" -o "$1" >"$GAME_LOG" 2>&1 || bail_out "$1 compiles"
}

# run_to_end ARGUMENT...: `weft run`, with its own words in the log and the program's in ./output.
run_to_end() {
    timeout 120 "${offline[@]}" "$weft" run "$@" >output 2>"$GAME_LOG"
}

# Not every program gives it a title.
find_only_window() {
    WINDOW=$(xwininfo -root -children | awk '/^ +0x.* [0-9][0-9][0-9]+x[0-9]+\+/ { print $1; exit }') && [[ $WINDOW ]]
}

# run_in_window ARGUMENT...: returns once the program has drawn, and has the keyboard.
run_in_window() {
    seen_lines=0
    : >"$GAME_LOG"
    "${offline[@]}" "$weft" run --exec 'print("first frame")' "$@" >output 2>>"$GAME_LOG" &
    game_pid=$!
    wait_for '^first frame$' || bail_out "the program draws"
    poll find_only_window || bail_out "the program has a window"
    xdotool windowfocus --sync "$WINDOW"
}

# fact CAPTURE FILTER: whether jq finds it true of `weft info`.
fact() {
    "$weft" info "$1" --json | jq -e "$2" >"$GAME_LOG"
}

# has_zones CAPTURE ZONE...
has_zones() {
    local zone
    "$weft" stats "$1" >"$GAME_LOG" || return
    for zone in "${@:2}"; do
        grep -q "^$zone " "$GAME_LOG" || return
    done
}

logged() {
    grep -qE -- "$1" "$GAME_LOG"
}

is_quiet() {
    ! logged '^weft: '
}
