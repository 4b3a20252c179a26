#!/bin/bash
# What a user gets from the last commit: a clone, the archives of `make dist`, and a premake module.
# shellcheck disable=SC2317 # functions are called through check
# shellcheck source=../e2e/lib.sh
source "$(dirname "$0")/../e2e/lib.sh"
unset MAKEFLAGS MAKELEVEL WEFT_BIN

version=$(scripts/version.sh)
git clone -q "file://$PWD" "$WORK/weft" >"$GAME_LOG" 2>&1 || bail_out "the repository clones"
cd "$WORK" || exit
make -C weft install dist-linux PREFIX="$WORK/from-clone" >"$GAME_LOG" 2>&1 || bail_out "a clone builds and installs"
mv weft/build/dist . && rm -rf weft/build

# do_their_jobs PREFIX: the game records a level from some other folder, and the command reads it.
do_their_jobs() (
    mkdir "$1.run" && cd "$1.run" && exec >"$GAME_LOG" 2>&1 &&
        "$1/bin/weft-game" --headless --size 320x200 --frames 20 --level caverns --user-dir . \
            --exec 'prof.preset.load("default")' --capture run.weft &&
        grep -qF "Loaded $1/share/weft/assets/presets" "$GAME_LOG" &&
        [[ $("$1/bin/weft" explain run.weft --frame 15 --json | jq .frame) == 15 ]] &&
        "$1/bin/weft" export run.weft -o run.json && jq -e '.traceEvents | length > 100' run.json
)
check "installed from a clone, the game and the command do their jobs" do_their_jobs "$WORK/from-clone"

package=$(echo dist/weft_"$version"_*.deb)
apt_can_install() {
    apt-get install --simulate "./$package" >"$GAME_LOG" 2>&1
}
check "apt can satisfy the package's dependencies" apt_can_install

installs_with_dpkg() {
    mkdir -p root/var/lib/dpkg && : >root/var/lib/dpkg/status &&
        PATH=$PATH:/usr/sbin:/sbin dpkg --root="$WORK/root" --log=/dev/null --force-depends,not-root \
            -i "$package" >"$GAME_LOG" 2>&1 && do_their_jobs "$WORK/root/usr"
}
check "installed from the package, they do too" installs_with_dpkg

package_has_the_kit() {
    local flags
    read -ra flags < <(PKG_CONFIG_PATH=root/usr/lib/pkgconfig pkg-config --define-variable=prefix=root/usr --cflags --libs weft-kit)
    cc -x c - -x none "${flags[@]}" -o with_kit >"$GAME_LOG" 2>&1 <<'END' && [[ $(./with_kit) == 42 ]]
#include <weft/kit.h>
int main(void) { return weft_kit_run(weft_kit_create(NULL), "6 * 7"); }
END
}
check "and a program links the package's kit" package_has_the_kit

source_archive_is_the_clone() {
    tar -xf "dist/weft-$version.tar.gz" && diff -r -x .git "weft-$version" weft >"$GAME_LOG"
}
check "the source archive holds what a clone does" source_archive_is_the_clone

single_file_archive_is_the_bundle() {
    tar -xf "dist/weft-$version-single-file.tar.gz" && (cd weft && scripts/bundle.sh ../bundle) &&
        diff -r "weft-$version-single-file" bundle >"$GAME_LOG"
}
check "the single-file archive holds the bundle" single_file_archive_is_the_bundle

builds_with_premake() {
    local premake=premake4
    command -v premake5 >/dev/null && premake=premake5
    cp weft/modules/profiler/examples/example_minimal.c .
    cat >"$premake.lua" <<'END'
solution "game"
  configurations { "debug" }
dofile "weft/modules/profiler/weft.lua"
weft.project()
project "game"
  kind "ConsoleApp"
  language "C"
  targetdir "out"
  files "example_minimal.c"
  weft.use()
END
    { "$premake" gmake && make -j"$(nproc)" && out/game; } >"$GAME_LOG" 2>&1 && grep -q '^maths/count_primes ' "$GAME_LOG"
}
check "another premake project includes the module from the clone" builds_with_premake
finish
