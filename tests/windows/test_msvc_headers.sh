#!/bin/bash
# The public headers and their macros, through clang in its MSVC mode, with GNU C's words forbidden.
# It is not Microsoft's compiler, preprocessor or standard library.
# shellcheck source=tests/e2e/lib.sh disable=SC2317
source "$(dirname "$0")/../e2e/lib.sh"

profiler=modules/profiler
marked=tests/compat/programs
own_headers=$(clang -print-resource-dir)/include
library=$(x86_64-w64-mingw32-g++-posix -print-file-name=include/c++)
flags=(--target=x86_64-pc-windows-msvc -fms-compatibility-version=19.38 -Wall -Werror -pedantic -Wgnu
    -Wno-language-extension-token -include tests/windows/as_msvc.h -include "$WORK/forbidden.h"
    -DTRACY_ENABLE -I. "-I$profiler" "-I$profiler/include" "-I$profiler/compat/include"{,/tracy} -Ibuild/gen)

# C has Wine's standard headers, and C++ has MinGW's.
c() {
    clang "${flags[@]}" -x c -std=c11 -D_UCRT -isystem "$own_headers" \
        -isystem /usr/include/wine/wine/msvcrt -isystem /usr/include/wine/wine/windows "$@" >"$GAME_LOG" 2>&1
}

cpp() {
    clang "${flags[@]}" -x c++ -std=gnu++17 -fgnuc-version=12 -D__MINGW{32,64}__ -D__declspec=__declspec \
        -isystem "$library" -isystem "$library/x86_64-w64-mingw32" -isystem "$own_headers" \
        -isystem /usr/x86_64-w64-mingw32/include "$@" >"$GAME_LOG" 2>&1
}

# Each one that the headers have in any branch, but for the three that MSVC has too.
grep -rhoE '\b__(attribute__|builtin_|asm|typeof|extension__|int128|atomic_|sync_|thread\b|PRETTY)\w*' \
    "$profiler"/{include,compat/include,base/compiler.h} engine/core/compiler.h |
    grep -vxE '__builtin_(FILE|LINE|is_constant_evaluated)' | sort -u |
    sed 's/^/#pragma GCC poison /' >"$WORK/forbidden.h"

# compiles LANGUAGE ARGUMENT...
compiles() {
    "$@" -fsyntax-only
}

# refuses REGEX SOURCE
refuses() {
    echo "$2" >"$WORK/refused.c"
    ! compiles c "$WORK/refused.c" && grep -qE "$1" "$GAME_LOG"
}
check "a GNU extension is caught" refuses poisoned 'int unused __attribute__((unused));'

printf '#include "%s"\n' "$profiler"/include/weft/*.h >"$WORK/public.c"
check "every public header compiles as C11" compiles c "$WORK/public.c"
check "and as C++17" compiles cpp "$WORK/public.c"
check "so do the core's and the engine's compiler headers" compiles c -include "$profiler/base/compiler.h" \
    -include engine/core/compiler.h "$WORK/public.c"
check "every mark compiles in C++" compiles cpp tests/api/programs/strict.c
check "and when Weft is compiled out" compiles cpp -DWEFT_ENABLED=0 tests/api/programs/strict.c
check "in C, a zone that ends with its scope says what to use instead" refuses 'use a BEGIN' \
    $'#include <weft/weft.h>\nvoid step(void) { WEFT_ZONE("game", "step"); }'
check "other profilers' C marks compile" compiles c "$marked/c_marks.c"
check "and their C++ marks" compiles cpp "$marked"/{tracy,microprofile,remotery,carb,unrecorded}_marks.cpp

# The two functions of Weft's stand in for the library, which cannot be built for this linker.
hooks_link() {
    echo 'void weft_jolt_construct_(void) {} void weft_jolt_end(void) {}' >"$WORK/weft.c"
    printf '#include "%s"\nvoid step() { JPH::ExternalProfileMeasurement zone("step"); }\n' \
        "$marked/jolt_like.hpp" >"$WORK/jolt.cpp"
    c -c "$WORK/weft.c" -o "$WORK/weft.obj" &&
        c -c "$profiler/compat/hooks/jolt_hooks_win32.c" -o "$WORK/hooks.obj" &&
        cpp -c "$WORK/jolt.cpp" -o "$WORK/jolt.obj" &&
        lld-link /lib "/out:$WORK/compat.lib" "$WORK/hooks.obj" >"$GAME_LOG" 2>&1 &&
        lld-link /dll /noentry /nodefaultlib /opt:noref /include:weft_jolt_hooks_ "/out:$WORK/game.dll" \
            "$WORK"/{jolt.obj,compat.lib,weft.obj} >"$GAME_LOG" 2>&1
}
check "Jolt's hooks link under MSVC's names" hooks_link
finish
