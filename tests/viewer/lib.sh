# shellcheck shell=bash
# Runs one of the viewer's suites, which are written for node.
# shellcheck source=../e2e/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../e2e/lib.sh"

# run_suite FILE.js [ARGUMENT]...
run_suite() {
    local library flags
    library=$(realpath "$WEFT_BIN/shared")
    read -ra flags <<<"${PUPPET_CFLAGS:-}"
    scripts/node-packages.sh || bail_out "the browser's driver installs"
    cc -std=c11 -O1 "${flags[@]}" -Imodules/profiler/include tests/viewer/puppet.c -o "$WORK/puppet" \
        "-L$library" -lweft -pthread "-Wl,-rpath,$library" || bail_out "the scripted game builds"
    WORK=$WORK WEFT_BIN=$WEFT_BIN node "tests/viewer/$1" "${@:2}"
    exit
}
