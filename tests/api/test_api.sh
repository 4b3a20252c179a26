#!/bin/bash
# Weft as another project meets it: installed, found by pkg-config, and compiled in or out.
# shellcheck disable=SC2317 # the functions are called through `check`
# shellcheck source=../e2e/lib.sh
source "$(dirname "$0")/../e2e/lib.sh"

programs=$PWD/tests/api/programs
examples=$PWD/modules/profiler/examples
prefix="$WORK/my prefix"
strict=(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror "-I$prefix/include")
shared=("-L$prefix/lib" -lweft "-Wl,-rpath,$prefix/lib")
languages=("gcc -std=c11" "clang -std=c11" "g++ -std=c++17 -x c++" "clang++ -std=c++17 -x c++")

scripts/install.sh "$WEFT_BIN" "$prefix" 0.0.0 >"$GAME_LOG" 2>&1 || bail_out "Weft installs"
cd "$WORK" || exit

# build "COMPILER FLAGS" ARGUMENT...: makes ./program.
build() {
    local compiler
    read -ra compiler <<<"$1"
    "${compiler[@]}" "${strict[@]}" "${@:2}" -o program >"$GAME_LOG" 2>&1
}

prints() {
    "${@:2}" >"$GAME_LOG" 2>&1 && [[ $(<"$GAME_LOG") == "$1" ]]
}

vanishes() {
    # The standard library's own templates may still be instantiated on Weft's mutex types.
    build "$1" -DWEFT_ENABLED=0 "$2" -pthread &&
        ! nm program | grep -E 'weft_|_ZN?K?4weft' >"$GAME_LOG" && prints "$3" ./program
}

records() {
    build "$1" "$2" -x none "${shared[@]}" -pthread && prints "$3" ./program
}

for language in "${languages[@]}"; do
    name=${language%% *}
    check "$name: every mark records" records "$language -O2" "$programs/every_mark.c" "20 evaluated, 15 zones, 0 problems"
    for level in -O0 -O2; do
        check "$name $level: disabled, nothing is left, evaluated or warned of" \
            vanishes "$language $level" "$programs/every_mark.c" "0 evaluated, 0 zones, 0 problems"
    done
done

check "weft.hpp: zones and mutexes record" records "g++ -std=c++17" "$programs/mutexes.cpp" $'0 0 1\n2 zones, 0 problems'
check "weft.hpp: disabled, the mutexes still lock" \
    vanishes "clang++ -std=c++17 -O1" "$programs/mutexes.cpp" $'0 0 1\n0 zones, 0 problems'

each_header_stands_alone() {
    local header
    for header in "$prefix"/include/weft/*.h; do
        [[ $header == */marks.h ]] && continue
        echo "#include <weft/${header##*/}>" >alone.c
        build "${languages[0]}" -c alone.c && build "${languages[2]}" -c alone.c || return
    done
}
check "each header stands alone in C11 and C++17" each_header_stands_alone

# compiles STATEMENTS FLAG...
compiles() {
    printf '#include <weft/weft.h>\nvoid f(void);\nvoid f(void) { %s }\n' "$1" >snippet.c
    build "gcc -std=c11" -c snippet.c "${@:2}"
}

formats_are_checked() {
    local mark enabled
    for mark in 'WEFT_ZONEF("c", ' 'WEFT_LABEL(' 'WEFT_MESSAGE('; do
        for enabled in 0 1; do
            compiles "$mark\"%d\", 1);" -DWEFT_ENABLED=$enabled || return
            ! compiles "$mark\"%s\", 1);" -DWEFT_ENABLED=$enabled || return
        done
    done
}
check "the compiler checks format strings, enabled or not" formats_are_checked

excluded_channel_vanishes() {
    compiles 'WEFT_ZONE("audio", "hidden name"); WEFT_ZONE("ai", "kept name");' -O2 \
        '-DWEFT_EXCLUDED(c)=WEFT_IS(c, "audio")' && grep -q "kept name" program && ! grep -q "hidden name" program
}
check "a channel can be compiled out" excluded_channel_vanishes

only_weft_symbols() {
    { nm -D --defined-only "$prefix/lib/libweft.so" && nm -g --defined-only "$prefix/lib/libweft.a"; } |
        awk 'NF == 3 { print $3 }' >symbols
    grep -qx weft_frame symbols && ! grep -v '^weft_' symbols >"$GAME_LOG"
}
check "only weft_ symbols are exported" only_weft_symbols

builds_with_pkg_config() {
    local flags
    flags=$(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs "${@:2}" weft) &&
        eval "cc \"\$examples/example_minimal.c\" $1 $flags -o program" >"$GAME_LOG" 2>&1 &&
        LD_LIBRARY_PATH=$prefix/lib ./program | grep -Eq '^maths/count_primes +1\.0 '
}
check "the minimal example builds with pkg-config, shared" builds_with_pkg_config ""
check "the minimal example builds with pkg-config, static" builds_with_pkg_config -static --static

check "the external hooks example routes a library's zones" records "g++ -std=c++17" "$examples/external_hooks.cpp" \
    $'step #ff8000\n  solve island #000000\n  solve island #000000\n  solve island #000000'

library_reloads() {
    build "gcc -std=c11" -shared -fPIC "$programs/reloadable.c" "${shared[@]}" && mv program first.so &&
        (echo && cat "$programs/reloadable.c") >edited.c &&
        build "clang -std=c11 -O2" -shared -fPIC edited.c "${shared[@]}" && mv program edited.so &&
        build "gcc -std=c11" -Wno-pedantic "$programs/reloader.c" "${shared[@]}" &&
        prints "whole 3, left open 3" ./program ./first.so ./edited.so ./first.so
}
check "zones keep their identity when a library is reloaded" library_reloads

weft_unloads() {
    build "gcc -std=c11" -Wno-pedantic "$programs/unloader.c" -pthread && ./program "$prefix/lib/libweft.so"
}
check "Weft itself can be unloaded before a thread that used it exits" weft_unloads

ignores_a_decimal_comma() {
    local libraries
    read -ra libraries <<<"$(pkg-config --libs lua5.4) $(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --static --libs-only-l weft)"
    mkdir locales && localedef -i de_DE -f UTF-8 locales/de_DE.UTF-8 &&
        build "gcc -std=c11 -isystem /usr/include/lua5.4" "$programs/decimal_comma.c" \
            "$prefix/lib/libweft.a" -Wl,--as-needed "-L$prefix/lib" "${libraries[@]}" -pthread &&
        LOCPATH=locales LC_ALL=de_DE.UTF-8 ./program 'prof.zone("z", prof.plot, "p", 2.5)' \
            'prof.set("reference_ms", 33.3) prof.preset.save("p") prof.set("reference_ms", 1)' \
            'prof.preset.load("p") assert(prof.get("reference_ms") == 33.3)' \
            'prof.stats() prof.report("zones") prof.report("plots")' >"$GAME_LOG" &&
        grep -rq 'reference_ms = 33\.3,' presets && grep -qE '^p .* 2\.5' "$GAME_LOG" &&
        ! grep -qE '[0-9],[0-9]' "$GAME_LOG"
}
check "presets and tables are the same in a locale with a decimal comma" ignores_a_decimal_comma

installed_game_runs() {
    "$prefix/bin/weft-game" --headless --size 320x200 --frames 2 --user-dir user --level caverns \
        --exec 'prof.preset.load("default")' >"$GAME_LOG" 2>&1 && grep -q "share/weft/assets/presets/caverns/default.lua" "$GAME_LOG"
}
check "the installed game finds its levels and presets from any folder" installed_game_runs

finish
