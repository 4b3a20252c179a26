#!/bin/bash
# Runs the tests of the library and the job system again: under sanitizers, with link-time
# optimisation on both compilers, and as aarch64 under qemu. Then the scripts in tests/slow.
# Usage: test-slow.sh [SUITE]...   the default is all of them
# shellcheck disable=SC2317 # suites are called by name
set -u
# shellcheck source=private-apt.sh
source "$(dirname "$0")/private-apt.sh"
(($#)) || set -- asan tsan lto aarch64 long

tests_in() {
    find "$@" -name 'test_*.c' -not -name '*_win32.c' -printf '%f\n' | sed 's/\.c$//' | LC_ALL=C sort
}

# suite "TEST..." BUILD CONFIG [VARIABLE=VALUE]...
suite() {
    local names build=build/$2 config=$3
    read -rd '' -a names <<<"$1"
    if ! env "${@:4}" make -s all TARGETS="${names[*]}" BUILD="$build" config="$config" >/dev/null; then
        echo "0 1 0" >>"${WEFT_TALLY:-/dev/null}"
        return 1
    fi
    scripts/run-tests.sh "${names[@]/#/$build/bin/$config/}"
}

# How often explain is right does not depend on the build, so a sixth of those runs will do.
asan() {
    WEFT_RUNS=10 suite "$(tests_in tests/profiler tests/console tests/engine/jobs)" linux asan
}

# The overlay, Lua and the queries run on one thread. gcc 12's TSan needs a fixed address space.
tsan() {
    WEFT_RUNNER="setarch $(uname -m) -R" suite \
        "$(tests_in tests/profiler/{record,session,gpu,capture} tests/engine/jobs)" linux tsan
}

lto() {
    suite test_engine_migration gcc-lto release OPTIONS=--lto CC=gcc AR=gcc-ar &&
        suite test_engine_migration clang-lto release OPTIONS=--lto CC=clang AR=llvm-ar \
            LDFLAGS=-fuse-ld=lld
}

# Of libc6, only the converters for iconv are used. The cross compiler's C library has none.
unpack_arm64_libraries() (
    boost=$(dpkg-query -W -f '${Depends}' libboost-context-dev | cut -d' ' -f1)
    rm -rf "$1.new" && mkdir -p "$1.new" && cd "$1.new" &&
        private_apt arm64 download libc6 libcmocka-dev libcmocka0 liblua5.4-dev "$boost" &&
        find . -name '*.deb' -exec dpkg-deb -x {} . ';' -delete &&
        find . -xtype l -delete && mv "$1.new" "$1"
)

# This one is also the build without zstd, zlib or libmicrohttpd.
aarch64() {
    local root=$WEFT_CACHE/arm64-2 triple=aarch64-linux-gnu
    [[ -d $root ]] || unpack_arm64_libraries "$root" || return
    local libraries=$root/usr/lib/$triple
    WEFT_RUNNER="qemu-aarch64 -L /usr/$triple -E LD_LIBRARY_PATH=$libraries -E GCONV_PATH=$libraries/gconv" suite \
        "$(tests_in tests/profiler/{base,record,session,gpu,capture,script} tests/engine/jobs)" \
        aarch64 release OPTIONS="--no-zstd --no-zlib --no-microhttpd" CC="$triple-gcc" AR="$triple-ar" \
        CPPFLAGS="-I$root/usr/include/$triple" LDFLAGS="-L$libraries"
}

# Built first, so that scripts that run side by side never build in one folder.
long() {
    make -s all TARGETS="weft weft-shared weft-game weft-compat soak-game" >/dev/null &&
        scripts/run-tests.sh tests/slow/slow_*.sh
}

status=0
for name; do
    echo "---- $name"
    started=$SECONDS
    "$name" || status=1
    echo "---- $name took $((SECONDS - started)) s"
done
exit $status
