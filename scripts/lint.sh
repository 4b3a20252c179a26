#!/bin/bash
# Runs every linter, and fails if any of them does.
set -u
status=0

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
# Only `make fuzz` builds these, and clang-tidy lets a call to a function that has gone pass.
each 'fuzz_*.c' -- clang -std=c11 -fsyntax-only -Wall -Wextra -Werror -D_GNU_SOURCE -I. \
    -Imodules/profiler{,/include} -isystem /usr/include/lua5.4
batch=(-P "$(nproc)" -n 1)
each '*.c' '*.cpp' -- scripts/tidy.sh
exit $status
