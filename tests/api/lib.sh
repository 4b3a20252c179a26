# shellcheck shell=bash disable=SC2034
# Installs Weft in a scratch folder and moves there, for tests that meet it from outside.
# shellcheck source=../e2e/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../e2e/lib.sh"

checkout=$PWD
programs=$PWD/tests/api/programs
examples=$PWD/modules/profiler/examples
prefix="$WORK/my prefix"
strict=(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror "-I$prefix/include")
shared=("-L$prefix/lib" -lweft "-Wl,-rpath,$prefix/lib")

scripts/install.sh "$WEFT_BIN" "$prefix" >"$GAME_LOG" 2>&1 || bail_out "Weft installs"
cd "$WORK" || exit
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig

# build "COMPILER FLAGS" ARGUMENT...: makes ./program.
build() {
    local compiler
    read -ra compiler <<<"$1"
    "${compiler[@]}" "${strict[@]}" "${@:2}" -o program >"$GAME_LOG" 2>&1
}

prints() {
    "${@:2}" >"$GAME_LOG" 2>&1 && [[ $(<"$GAME_LOG") == "$1" ]]
}

# build_with "PACKAGE..." ARGUMENT...: makes ./program with the flags that pkg-config gives.
build_with() {
    local packages flags
    read -ra packages <<<"$1"
    # Without -r, so that the escaped space in the prefix is undone.
    # shellcheck disable=SC2162
    read -a flags < <(pkg-config --cflags --libs "${packages[@]}") &&
        cc -Wall -Wextra -Werror -O1 "${@:2}" "${flags[@]}" "-Wl,-rpath,$prefix/lib" -o program >"$GAME_LOG" 2>&1
}

# says REGEX COMMAND...: whether it succeeds and prints a line like that.
says() {
    "${@:2}" >"$GAME_LOG" 2>&1 && grep -qE -- "$1" "$GAME_LOG"
}
