#!/bin/bash
# Cross-builds everything for Windows, and runs the tests under Wine.
set -eu
cd "$(dirname "$0")/.."
config=${config:-release}
shopt -s nullglob
scripts/packages.sh build run windows
scripts/build-windows.sh
# The host's own command checks the captures.
make --no-print-directory all TARGETS=weft
export LIBGL_ALWAYS_SOFTWARE=1 WEFT_RUNNER=wine WEFT_WINDOWS_BIN=build/windows/bin/$config
exec scripts/with-wine.sh scripts/run-tests.sh "$WEFT_WINDOWS_BIN"/test_*.exe tests/windows/test_*.sh
