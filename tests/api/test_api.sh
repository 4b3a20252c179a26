#!/bin/bash
# The public headers, compiled in and out, by gcc and clang, as C and as C++.
# shellcheck disable=SC2317 # the functions are called through `check`
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

languages=("gcc -std=c11" "clang -std=c11" "g++ -std=c++17 -x c++" "clang++ -std=c++17 -x c++")

vanishes() {
    # The standard library's own templates may still be instantiated on Weft's mutex types.
    build "$1" -DWEFT_ENABLED=0 "$2" -pthread &&
        ! nm program | grep -E 'weft_|_ZN?K?4weft' >"$GAME_LOG" && prints "$3" ./program
}

records() {
    build "$1" "$2" "${shared[@]}" -pthread && prints "$3" ./program
}

for language in "${languages[@]}"; do
    name=${language%% *}
    check "$name: every mark records" records "$language -O2" "$programs/every_mark.c" "22 evaluated, 17 zones, 0 problems"
    for level in -O0 -O2; do
        check "$name $level: disabled, nothing is left, evaluated or warned of" \
            vanishes "$language $level" "$programs/every_mark.c" "0 evaluated, 0 zones, 0 problems"
    done
done

keeps_values() {
    build "$1" "$programs/values.c" "${shared[@]}" && ./program values.weft &&
        prints "719000000000000123 18446744073709551615 -9223372036854775807 9007199254740993 -7 7.19e17 2.50 0.25 1 5 3$2" \
            value_texts
}

value_texts() {
    "$prefix/bin/weft" report marks values.weft --json | jq -r '[.rows[].text] | join(" ")'
}

for language in "${languages[@]}"; do
    [[ $language == *++* ]] && more=" 9007199254740995 11 1.50 12" || more=""
    check "${language%% *}: a value of any type compiles, and an integer stays exact" keeps_values "$language" "$more"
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
            compiles "$mark\"%d\", 1);" "-DWEFT_ENABLED=$enabled" || return
            ! compiles "$mark\"%s\", 1);" "-DWEFT_ENABLED=$enabled" || return
            ! build "${languages[2]}" -c snippet.c "-DWEFT_ENABLED=$enabled" || return
            grep -q Werror=format "$GAME_LOG" || return
        done
    done
}
check "the compiler checks format strings, enabled or not" formats_are_checked

excluded_channel_vanishes() {
    compiles 'WEFT_ZONE("audio", "hidden name"); WEFT_ZONE("ai", "kept name");' -O2 \
        '-DWEFT_EXCLUDED(c)=WEFT_IS(c, "audio")' && grep -q "kept name" program && ! grep -q "hidden name" program
}
check "a channel can be compiled out" excluded_channel_vanishes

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
    mkdir locales && localedef -i de_DE -f UTF-8 locales/de_DE.UTF-8 &&
        build_with "weft-static lua5.4" "$programs/decimal_comma.c" &&
        LOCPATH=locales LC_ALL=de_DE.UTF-8 ./program 'prof.zone("z", prof.plot, "p", 2.5)' \
            'prof.set("reference_ms", 33.3) prof.preset.save("p") prof.set("reference_ms", 1)' \
            'prof.preset.load("p") assert(prof.get("reference_ms") == 33.3)' \
            'prof.stats() prof.report("zones") prof.report("plots")' >"$GAME_LOG" &&
        grep -rq 'reference_ms = 33\.3,' presets && grep -qE '^p .* 2\.5' "$GAME_LOG" &&
        ! grep -qE '[0-9],[0-9]' "$GAME_LOG"
}
check "presets and tables are the same in a locale with a decimal comma" ignores_a_decimal_comma

finish
