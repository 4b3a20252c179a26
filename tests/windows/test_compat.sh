#!/bin/bash
# Other profilers' marks, built by mingw-w64, record under Wine what they do on Linux.
# shellcheck disable=SC2317 # functions are called through check
# shellcheck source=../e2e/lib.sh
source "$(dirname "$0")/../e2e/lib.sh"
# shellcheck source=../compat/recorded.sh
source tests/compat/recorded.sh
# shellcheck source=../compat/expected.sh
source tests/compat/expected.sh

weft=$(realpath "$WEFT_BIN/weft")
built=$(realpath "$WEFT_WINDOWS_BIN")
marked=$PWD/tests/compat/programs
flags=(-Wall -Wextra -Werror -static -DTRACY_ENABLE "-I$PWD/build/gen" "-I$PWD/modules/profiler"/{,compat/}include)
static=("$built"/libweft{-compat,}.a "-L$(scripts/windows-libraries.sh)/lib" -lzstd -lz -lws2_32)
shared=("$built/libweft-compat.a" "-Wl,-Bdynamic" weft.dll "-Wl,-Bstatic")
cd "$WORK" || exit
cp "$built/shared/weft.dll" .

# compile COMPILER ARGUMENT...: makes program.exe. Debian's other g++ has no std::thread.
compile() {
    "x86_64-w64-mingw32-$1-posix" "${flags[@]}" "${@:2}" -o program.exe >"$GAME_LOG" 2>&1
}

# records TEXT [CAPTURE]
records() {
    rm -f run.weft
    WEFT_CAPTURE=${2:-run.weft} wine program.exe >"$GAME_LOG" 2>&1 && ! grep -q '^weft:' "$GAME_LOG" &&
        { [[ -z ${2:-} ]] || mv "$2" run.weft; } && has_recorded "$1"
}

# builds_and_records TEXT COMPILER ARGUMENT...
builds_and_records() {
    compile "${@:2}" && records "$1"
}

check "three profilers' C marks are recorded" builds_and_records "$IN_C" gcc "$marked/c_marks.c" "${static[@]}"
check "WEFT_CAPTURE may be in any script" records "$IN_C" "снимок 日本.weft"
check "Tracy's C++ marks are recorded" builds_and_records "$TRACY" g++ "$marked/tracy_marks.cpp" "${static[@]}"
check "with their threads and fibers" has_tracks "job fiber, main, worker"
check "MicroProfile's, through weft.dll" builds_and_records "$MICROPROFILE" g++ "$marked/microprofile_marks.cpp" "${shared[@]}"
check "Remotery's" builds_and_records "$REMOTERY" g++ "$marked/remotery_marks.cpp" "${shared[@]}"
check "Carbonite's" builds_and_records "$CARBONITE" g++ "$marked/carb_marks.cpp" "${shared[@]}"
check "Jolt's hooks" builds_and_records "$(physics A)" g++ -DLINKED -x c "$marked/physics_host.c" -x none \
    "$marked/physics_library.cpp" "${static[@]}"

times_direct3d() {
    compile g++ "$marked/d3d11_marks_win32.cpp" "${static[@]}" -ld3d11 &&
        WEFT_CAPTURE=run.weft wine program.exe >"$GAME_LOG" 2>&1 &&
        recorded 2>/dev/null | grep '^gpu' | grep -v epilogue | LC_ALL=C sort | diff - <(echo "$1") >"$GAME_LOG"
}
check "Direct3D 11 zones" times_direct3d "gpu gpu/RemoteryFrame x5
gpu gpu/microprofile frame x5
gpu gpu/tracy copy x10
gpu gpu/tracy frame x5"
finish
