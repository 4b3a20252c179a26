#!/bin/sh
# Runs premake when the build's description or its list of sources has changed.
# Usage: configure.sh BUILD_DIR PREMAKE CC [PREMAKE_OPTION]...
set -eu
build=$1 premake=$2 compiler=$3
shift 3

notes=$(mktemp)
trap 'rm -f "$notes"' EXIT
case " $* " in
*" --os=windows "*) ;;
*)
    found=$(scripts/libraries.sh 2>"$notes") || { cat "$notes" >&2; exit 1; }
    # shellcheck disable=SC2086 # it is a list of words
    set -- $found "$@"
    ;;
esac
# A warning that only a compiler newer than those tested gives is no reason to stop.
version=$($compiler -dumpversion)
[ "${version%%[!0-9]*}" -le 14 ] || set -- --no-werror "$@"

flags="$(cat premake4.lua premake5.lua modules/profiler/weft.lua | cksum) $premake $compiler $*"
sources=$(find engine game modules tests -name '*.[ch]' 2>/dev/null | LC_ALL=C sort | cksum)
# premake reads from this file which functions the linker is to wrap.
sources="$sources $(cksum tests/bench/timed_game.c 2>/dev/null || true)"

# Generated makefiles notice neither changed flags nor deleted sources.
if [ "$flags" != "$(cat "$build/flags.stamp" 2>/dev/null)" ]; then
    cat "$notes" >&2
    rm -rf "$build"
elif [ "$sources" != "$(cat "$build/sources.stamp" 2>/dev/null)" ]; then
    rm -rf "${build:?}/bin"
    # An object whose source has moved would ask for the old path for ever.
    find "$build" -name '*.d' | while read -r list; do
        source=$(grep -o -m1 '[^ ]*\.c\b' "$list" | head -n 1)
        [ -e "$build/$source" ] || rm -f "$list" "${list%.d}.o"
    done
else
    exit 0
fi

log=$("$premake" --build-dir="$build" "$@" gmake 2>&1) || { echo "$log" >&2; exit 1; }
echo "$flags" >"$build/flags.stamp"
echo "$sources" >"$build/sources.stamp"
