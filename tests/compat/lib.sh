# shellcheck shell=bash disable=SC2034
# For programs that are marked for other profilers, built against an installed Weft.
marked=$PWD/tests/compat/programs
# shellcheck source=../api/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../api/lib.sh"
# shellcheck source=recorded.sh
source "$checkout/tests/compat/recorded.sh"

weft=$prefix/bin/weft
export LD_LIBRARY_PATH=$prefix/lib

# compile "COMPILER FLAGS" "PACKAGE..." SOURCE ARGUMENT...: makes ./program, under strict warnings.
compile() {
    local packages flags
    read -ra packages <<<"$2"
    # Without -r, so that the escaped space in the prefix is undone.
    # shellcheck disable=SC2162
    read -a flags < <(pkg-config --cflags --libs "${packages[@]}") &&
        build "$1" "$marked/$3" "${@:4}" "${flags[@]}"
}

# records TEXT ARGUMENT...: whether ./program says nothing, and leaves a capture with that in it.
records() {
    rm -f run.weft
    WEFT_CAPTURE=run.weft prints "" ./program "${@:2}" && has_recorded "$1"
}
