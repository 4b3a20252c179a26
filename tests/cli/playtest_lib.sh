# shellcheck shell=bash
# Scripted playtests, for the tests of `weft hitches` and `weft tables`. Source this in place of
# lib.sh. It moves to $WORK; the checkout is $ROOT.
# shellcheck source=lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

build_program played_run
# shellcheck disable=SC2034
ROOT=$PWD
GAME=$(realpath "$GAME")
cd "$WORK" || exit

# play FOLDER WORD...: one run, as programs/played_run.c describes.
play() {
    mkdir -p "$1"
    (cd "$1" && "$WORK/played_run" "${@:2}") || bail_out "the run in $1 plays"
}

# Frames 40, 80 and 88 of ann's run, 30 and 81 of bob's, and 20 of cy's are hitches. The file for
# frame 88 has frame 80 too.
play_three_testers() {
    play playtest/ann detail build 1.9 detail machine desk hitches . \
        section menu frames 40 slow 1 io/load 30 frames 9 \
        section caverns frames 30 slow 1 io/load 60 frames 7 slow 1 lua/collect 20 frames 61 \
        save run.weft 0
    play playtest/bob detail build 1.10 detail machine laptop hitches . \
        section caverns frames 30 slow 1 io/load 50 frames 50 slow 1 lua/collect 40 frames 18 \
        save run.weft 0
    play playtest/cy detail build 1.10 detail machine laptop \
        section menu frames 20 slow 1 fx/spawn 30 frames 20 save RUN.WEFT 0
}

# Frames 50 to 52 lose 30, 50 and 20 ms. One file ends within them, and one begins within them.
play_burst() {
    play burst section bridge frames 50 slow 1 io/load 30 save early.weft 0 slow 1 ai/plan 50 \
        slow 1 fx/spawn 20 frames 30 save late.weft 51 save whole.weft 0
}

# A name that would do harm if it were taken for markup, a formula or SQL.
AWKWARD="=1+1 <img src=x onerror=alert(1)> \"é\", 'x'; --"
play_awkward_names() {
    play awkward detail build "$AWKWARD" detail machine $'two\nlines\e[31m\xff' \
        section "$AWKWARD" frames 20 slow 1 "$AWKWARD/load" 30 frames 5 save '<b>&.weft' 0
}
