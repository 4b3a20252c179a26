#!/bin/bash
# What the Visual Studio solution builds, through clang in its MSVC mode and Wine's headers. This
# takes the _MSC_VER branches and refuses GNU C, but it is not Microsoft's compiler or SDK.
# shellcheck source=tests/e2e/lib.sh disable=SC2317
source "$(dirname "$0")/../e2e/lib.sh"

profiler=modules/profiler
wine_headers=/usr/include/wine/wine
libraries=$(scripts/windows-libraries.sh)

# Wine has POSIX headers that MSVC lacks. MinGW's getopt.h stands in for the one from vcpkg.
include=$WORK/include
mkdir -p "$include/sys"
for header in unistd.h sys/unistd.h dirent.h; do
    echo "#error MSVC has no $header" >"$include/$header"
done
ln -s /usr/share/mingw-w64/include/getopt.h /usr/include/{GLFW,vulkan,vk_video} "$include"

flags=(--target=x86_64-pc-windows-msvc -fms-compatibility-version=19.38 -std=c11
    -Wall -Werror -pedantic -Wvla -Wno-language-extension-token
    -isystem "$include" -isystem "$(clang -print-resource-dir)/include" -isystem "$wine_headers/msvcrt"
    -isystem "$wine_headers/windows" -isystem "$libraries/include" -isystem "$libraries/include/SDL2"
    -isystem build/gen/glad/include -I. -Imodules "-I$profiler" "-I$profiler/include" "-I$profiler/plugin"
    -D_UCRT -DWIN32_LEAN_AND_MEAN -DENGINE_TRACE_BINDING -DENGINE_WITH_D3D11 -DGAME_WITH_PROFILER
    -DWEFT_WITH_VIEWER -DWEFT_WITH_ZSTD -DWEFT_WITH_ZLIB -DWEFT_WITH_MICROHTTPD -Ibuild/gen
    # Wine's headers lack the first four, and define the last although clang has it built in.
    '-DRtlCaptureStackBackTrace(...)=0' '-DSetThreadStackGuarantee(size)=(void)size'
    '-DRtlPcToFileHeader(address,base)=((void)(address), (void)(base))'
    -D_Scanf_format_string_impl_= -D_InterlockedCompareExchange128=wine_exchange_128)

mapfile -t sources < <(find engine game modules -name '*.c' -not -name '*_posix.c' \
    -not -name '*_linux.c' -not -path '*/examples/*/*' -not -path '*/node_modules/*')

# Wine's headers lack most of event tracing.
mapfile -t sources < <(printf '%s\n' "${sources[@]}" | grep -vE '/system/(etw_events|tracer)_win32')

compiles() {
    ((${#sources[@]} > 200)) && clang "${flags[@]}" -fsyntax-only "${sources[@]}" >"$GAME_LOG" 2>&1
}
check "every source compiles as ISO C11 in MSVC mode" compiles

# Even in MSVC mode, clang takes these. run/, and what thread_block.h defines, are for Linux alone.
has_no_extension() {
    ! grep -rnE '\b__(attribute__|builtin_|asm|typeof|extension__|int128|atomic_|sync_|thread\b)|\[static ' \
        engine game modules --include='*.[ch]' --exclude=compiler.h --exclude=thread_block.h --exclude='*_linux.c' \
        --exclude-dir=include --exclude-dir=run --exclude-dir=node_modules >"$GAME_LOG"
}
check "GNU extensions are only in the compiler headers and the public ones" has_no_extension

# Wine's headers have POSIX names that MSVC lacks or keeps to 32 bits. Its long double is a double.
has_nothing_foreign() {
    ! grep -nE '\b(S_IS[A-Z]+|strn?casecmp|lseek|off_t|strtold)\b|^[^/]*\blong double\b' "${sources[@]}" \
        "$profiler"/{cli,formats,playtest,remote}/*.h >"$GAME_LOG"
}
check "nothing relies on POSIX's names, or on a wide long double" has_nothing_foreign
finish
