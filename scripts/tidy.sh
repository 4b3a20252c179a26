#!/bin/bash
# Runs clang-tidy on one source, unless it has passed before with the same text, headers and flags.
# Usage: tidy.sh FILE
set -uo pipefail
# shellcheck source=private-apt.sh
source "$(dirname "$0")/private-apt.sh"
file=$1
profiler=modules/profiler
flags=(-Wall -Wextra -Werror -fno-caret-diagnostics -I. -Imodules "-I$profiler" "-I$profiler/include"
    "-I$profiler/plugin" -Ibuild/gen -DENGINE_TRACE_BINDING -DGAME_WITH_PROFILER -DWEFT_WITH_VIEWER
    -isystem build/gen/glad/include -isystem /usr/include/lua5.4)
linux=(-D_GNU_SOURCE -DWEFT_WITH_{ZSTD,LIBDW,ZLIB,MICROHTTPD} -isystem /usr/include/SDL2)

case $file in
tests/compat/* | tests/bench/compat_*)
    flags+=(-DTRACY_ENABLE "-I$profiler/compat/include" "-I$profiler/compat/include/tracy")
    ;;
esac
case $file in
*/scenarios/*.cpp) flags+=(-std=c++20 -Wno-missing-field-initializers "${linux[@]}") ;;
*/peers/tracy_*)
    tracy=${TRACY_PREFIX:-}/include/tracy
    [[ -d $tracy ]] || { echo "$file is skipped: Tracy is not installed" && exit; }
    flags+=(-std=c++17 "${linux[@]}" -DTRACY_ENABLE -isystem "$tracy")
    ;;
*imgui*.cpp) flags+=(-std=c++20 -Wno-missing-field-initializers "${linux[@]}" -isystem /usr/include/imgui) ;;
*/compat/*_win32.cpp)
    library=$(x86_64-w64-mingw32-g++-posix -print-file-name=include/c++)
    flags=(--target=x86_64-w64-mingw32 -std=c++17 -isystem "$library"
        -isystem "$library/x86_64-w64-mingw32" "${flags[@]}")
    ;;
*.cpp) flags+=(-std=c++17 "${linux[@]}") ;;
*_win32.c)
    libraries=$(scripts/windows-libraries.sh) || exit
    flags=(--target=x86_64-w64-mingw32 -std=c11 -isystem "$libraries/include"
        -isystem "$libraries/include/SDL2" -D_WIN32_WINNT=0x0A00 -DWIN32_LEAN_AND_MEAN
        -DENGINE_WITH_D3D11 "${flags[@]}")
    ;;
*) flags+=(-std=c11 "${linux[@]}") ;;
esac

inputs=$(clang -MM -MT : "${flags[@]}" "$file" | tr -d ':\134') || exit
# shellcheck disable=SC2086 # a list of paths, none with a space
passed=$WEFT_CACHE/tidy/$({ echo "${flags[*]}" && clang-tidy --version && cat .clang-tidy $inputs; } | sha1sum | cut -c-40)
[[ -e $passed ]] || { clang-tidy --quiet "$file" -- "${flags[@]}" && mkdir -p "${passed%/*}" && : >"$passed"; }
