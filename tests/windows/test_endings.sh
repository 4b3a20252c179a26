#!/bin/bash
# Under Wine, a program that exits or unloads a plug-in with no weft_shutdown leaves whole files.
# shellcheck disable=SC2317 # functions are called through check
# shellcheck source=../e2e/lib.sh
source "$(dirname "$0")/../e2e/lib.sh"
# shellcheck source=../api/endings.sh
source "$(dirname "$0")/../api/endings.sh"

weft=$(realpath "$WEFT_BIN/weft")
built=$(realpath "$WEFT_WINDOWS_BIN")
programs=$PWD/tests/api/programs
here=$PWD/tests/windows
compiler=(x86_64-w64-mingw32-gcc -Wall -Wextra -Werror -static "-I$PWD/modules/profiler/include")
static=("$built/libweft.a" "-L$(scripts/windows-libraries.sh)/lib" -lzstd -lz -lws2_32)
cd "$WORK" || exit
cp "$built/shared/weft.dll" .

# quits WAY LIBRARY...
quits() {
    "${compiler[@]}" "$programs/quitter.c" "${@:2}" -pthread -o quitter.exe >"$GAME_LOG" 2>&1 &&
        run_afresh wine ../quitter.exe "$1" && left_whole_files && has_message out/stream.weft "after the save"
}
for way in return thread visitor allocator late-shutdown; do
    check "linked statically, files are whole after: $way" quits $way "${static[@]}"
    check "with weft.dll, files are whole after: $way" quits $way -Wl,-Bdynamic weft.dll -Wl,-Bstatic
done

"${compiler[@]}" "$here/dll_host_win32.c" -o host.exe || bail_out "the host builds"

# unloads ARGUMENT...
unloads() {
    "${compiler[@]}" -shared "$programs/plug_in.c" "$@" -Wl,--export-all-symbols -o plug_in.dll >"$GAME_LOG" 2>&1 &&
        run_afresh wine ../host.exe plug_in.dll first.weft second.weft &&
        is_whole out/first.weft 20 && is_whole out/second.weft 20
}
check "a plug-in with Weft inside is unloaded and loaded again" unloads "${static[@]}"
check "and with a shutdown in its destructor" unloads -DSHUTS_DOWN "${static[@]}"
check "a plug-in with weft.dll is unloaded and loaded again" unloads -Wl,-Bdynamic weft.dll -Wl,-Bstatic
check "and with a shutdown in its destructor" unloads -DSHUTS_DOWN -Wl,-Bdynamic weft.dll -Wl,-Bstatic
finish
