#!/bin/bash
# Marks in C++: libraries that reload, names that are variables, and the warnings that engines use.
# shellcheck disable=SC2317 # the functions are called through `check`
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

# reloads COMPILER FLAG...
reloads() {
    local version
    for version in 1 2; do
        build "$1 -std=c++17" "${@:2}" -shared -fPIC "-DVERSION=$version" "$programs/cpp_library.cpp" "${shared[@]}" &&
            ! nm program | grep ' u ' >"$GAME_LOG" && mv program "v$version.so" || return
    done
    prints 12 ./host v1.so v2.so
}

# A constant needs no guard, and no look-up by name.
constants_are_cheap() {
    build "$1 -std=c++17 -O2" -c -DVERSION=1 "$programs/cpp_library.cpp" && nm -u program >symbols &&
        grep -q 'weft_zone_begin_$' symbols && ! grep -E 'weft_zone_begin$|cxa_guard' symbols >"$GAME_LOG"
}

long="a temporary that is too long to be inline:"
zones="render/shadows 0
one/literal 1
one/1 0
render/$long shadows 0
one/shadows 0
render/bloom 0
two/literal 2
two/1 0
render/$long bloom 0
two/bloom 0
c/member 1 0
c/buffer 1 0
c/member 2 0
c/buffer 2 0
game/free_function 0
game/Physics::update 0
game/sound::Audio::Audio 0
game/sound::Audio::update 0
game/sound::Audio::update::lambda 0
render/$long bloom 0
game/update means Physics::update
8 evaluations; GPU shadows;bloom;"

# lists REPORT FIELD TEXT
lists() {
    "$prefix/bin/weft" report "$1" cpp_names.weft --json >rows.json &&
        prints "$3" jq -r "[.rows[].$2] | unique | join(\", \")" rows.json
}

each_name_is_kept() {
    build "$1 -std=c++17 $2" "$programs/cpp_names.cpp" "${shared[@]}" && prints "$zones" ./program &&
        lists plots name "bloom, shadows" && lists counters name "bloom, shadows" &&
        lists memory pool "bloom pool, shadows pool"
}

build "gcc -std=c11" -Wno-pedantic "$programs/version_host.c" "${shared[@]}" && mv program host
for compiler in g++ clang++; do
    check "$compiler: a library with marks in inline code reloads" reloads "$compiler" -O2
    check "$compiler: so does one with variable names, unoptimised" reloads "$compiler" -O0 -DVARIABLE
    check "$compiler: constant names take the cheap path" constants_are_cheap "$compiler"
    for level in -O0 -O2; do
        check "$compiler $level: variables and methods each get their own name" each_name_is_kept "$compiler" "$level"
    done
done
check "weft info lists what was muted" says '^muted +bloom$' "$prefix/bin/weft" info cpp_names.weft

gnu="-Wsign-conversion -Wcast-qual -Wcast-align=strict -Wundef -Wdouble-promotion -Wformat=2 -Wnull-dereference"
gnu+=" -Wlogical-op -Wduplicated-cond -Wduplicated-branches -Wredundant-decls -Wmissing-declarations -Wfloat-equal"
gnu+=" -Wswitch-default -Wswitch-enum -Wunused-const-variable=2"
gnu_cpp="-Wold-style-cast -Wuseless-cast -Wzero-as-null-pointer-constant -Weffc++ -Wextra-semi -Wnon-virtual-dtor"
gnu_cpp+=" -Wctor-dtor-privacy -Wnoexcept -Wsign-promo -Wconditionally-supported"
all="-Weverything -Wno-padded -Wno-declaration-after-statement -Wno-c++98-compat -Wno-c++98-compat-pedantic"
all+=" -Wno-used-but-marked-unused -Wno-disabled-macro-expansion"
all+=" -Wno-unknown-warning-option -Wno-pre-c11-compat" # which newer clangs have, for any use of C11

is_quiet() {
    build "$1" -O1 -c "-DWEFT_ENABLED=$2" "$programs/strict.c"
}

for compiler in "gcc -std=c11 $gnu -Wstrict-prototypes -Wmissing-prototypes -Wc++-compat -Wwrite-strings" \
    "clang -std=c11 $all" "g++ -std=c++17 -x c++ $gnu $gnu_cpp" "g++ -std=c++20 -x c++ $gnu $gnu_cpp" \
    "clang++ -std=c++17 -x c++ $all"; do
    read -r name standard _ <<<"$compiler"
    for enabled in 0 1; do
        check "$name $standard, enabled=$enabled: no strict warning" is_quiet "$compiler" "$enabled"
    done
done

finish
