#!/bin/bash
# Runs every linter, and fails if any of them does.
set -u
status=0
profiler=modules/profiler
flags=(-D_GNU_SOURCE -Wall -Wextra -Werror -I. "-I$profiler" "-I$profiler/include"
    "-I$profiler/plugin" -DWEFT_WITH_ZSTD -DENGINE_TRACE_BINDING -DGAME_WITH_PROFILER -isystem build/gen/glad/include
    -isystem /usr/include/SDL2 -isystem /usr/include/lua5.4)

# each PATTERN... -- COMMAND...: runs the command on the sources with those names.
each() {
    local names=()
    for (( ; $# > 0; )); do
        [[ $1 == -- ]] && shift && break
        names+=(-o -name "$1")
        shift
    done
    echo "lint: $1"
    find .ci assets engine game modules scripts tests premake*.lua -name node_modules -prune -o \
        -name fixtures -prune -o -type f \( -false "${names[@]}" \) -print0 | sort -z |
        xargs -0 -r "${batch[@]}" "$@" || status=1
}

batch=()
each '*.[ch]' '*.[ch]pp' -- clang-format --dry-run --Werror
each '*.lua' -- luacheck --quiet
each '*.sh' run -- shellcheck --external-sources --source-path=SCRIPTDIR
scripts/lint-js.sh || status=1
echo "lint: layout"
scripts/check-layout.sh || status=1
batch=(-P "$(nproc)" -I {})
each '*.c' -- clang-tidy --quiet {} -- -std=c11 -fno-caret-diagnostics "${flags[@]}"
each '*.cpp' -- clang-tidy --quiet {} -- -std=c++17 -fno-caret-diagnostics "${flags[@]}"
exit $status
