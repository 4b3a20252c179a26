#!/bin/bash
# The examples, built for Windows.
# shellcheck source=tests/e2e/lib.sh disable=SC2317
source "$(dirname "$0")/../e2e/lib.sh"

# prints EXAMPLE REGEX
prints() {
    wine "$WEFT_WINDOWS_BIN/$1.exe" >"$GAME_LOG" 2>&1 && grep -qE "$2" "$GAME_LOG"
}

# A row of the table, with a count of calls and a time above zero.
timed='^gpu/copies .* [0-9]*[1-9][0-9]*\.[0-9]{3} |^gpu/copies .* 0\.[0-9]*[1-9]'
check "the minimal example runs under Wine" prints example_minimal '^maths/count_primes '
check "the Direct3D 11 example times its copies" prints example_d3d11_win32 "$timed"
check "the Direct3D 12 example times its copies" prints example_d3d12_win32 "$timed"

imports_no_graphics() {
    x86_64-w64-mingw32-objdump -p "$WEFT_WINDOWS_BIN/shared/weft.dll" >"$WORK/dll" &&
        grep -q weft_d3d12_create "$WORK/dll" && grep 'DLL Name' "$WORK/dll" >"$GAME_LOG" &&
        ! grep -qviE 'kernel32|advapi32|msvcrt|ws2_32' "$GAME_LOG"
}
check "weft.dll has the back ends, and imports no graphics library" imports_no_graphics
finish
