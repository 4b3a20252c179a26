#!/bin/bash
# Cross-builds everything for Windows, and runs the tests under Wine.
set -eu
cd "$(dirname "$0")/.."
config=${config:-release}
scripts/packages.sh build run windows
scripts/build-windows.sh
# The host's own command checks the captures.
make --no-print-directory all TARGETS=weft
export LIBGL_ALWAYS_SOFTWARE=1 WEFT_RUNNER=wine WEFT_WINDOWS_BIN=build/windows/bin/$config
# Each of the accuracy test's runs starts threads, which is slow under Wine.
export WEFT_RUNS=10
exec scripts/with-wine.sh scripts/run-tests.sh tests/windows/test_*.sh "$WEFT_WINDOWS_BIN"/test_*.exe
