#!/bin/bash
# The manual is true: its examples build and run, its names exist, and its links lead somewhere.
# shellcheck disable=SC2317 # the functions are called through `check`
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

docs=$checkout/docs
pages=("$checkout/README.md" "$docs"/*.md)

# blocks LANGUAGE PAGE
blocks() {
    sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p}" "$2"
}

# program NUMBER: one of the integration guide's, each of which ends with its main function.
program() {
    blocks c "$docs/integrating.md" | awk -v wanted="$1" 'ended + 1 == wanted; /^}/ { ended++ }'
}

kit_program_runs() {
    program 1 >game.c && build_with "weft-kit sdl2" game.c || return
    mkdir weft && echo 'print(6 * 7)' >weft/autoexec.lua
    SDL_VIDEODRIVER=dummy ./program >"$GAME_LOG" 2>&1 &
    game_pid=$!
    wait_for '^42$' && stop_game
}
check "the integration guide's game runs with the kit" kit_program_runs

marked_program_runs() {
    program 2 >app.c && build_with weft app.c && says '^render/draw +1\.0 ' ./program &&
        says '^Frame [0-9]+ took ' "$prefix/bin/weft" explain run.weft
}
check "the integration guide's marked program runs" marked_program_runs

snippets_compile() {
    blocks c "$docs/instrumenting.md" >snippets
    { grep '^#define' snippets && cat "$programs/snippet_types.h" snippets; } >snippets.c && build_with weft -c snippets.c
}
check "the instrumenting guide's snippets compile" snippets_compile

reference_is_current() {
    "$checkout/$WEFT_BIN/reference" | diff "$docs/lua.md" - >"$GAME_LOG"
}
check "the Lua reference is current; make docs writes it" reference_is_current

# In order, and again for those that needed a later one's file.
lua_examples_run() {
    blocks lua "$docs/lua.md" >examples.lua
    "$prefix/bin/weft-game" --headless --size 320x200 --frames 40 --user-dir user \
        --exec-at-exit "dofile('$programs/run_examples.lua')" >"$GAME_LOG" 2>&1
}
check "each example of the Lua reference runs in the game" lua_examples_run

each_export_is_listed() {
    local name missing=''
    while read -r name; do
        [[ $name == *_ ]] || grep -qw "$name" "$docs/c-api.md" || missing+=" $name"
    done < <(nm -D --defined-only "$prefix/lib/libweft.so" | awk '{ print $3 }')
    echo "missing:$missing" >"$GAME_LOG"
    [[ -z $missing ]]
}
check "the C reference lists each exported function" each_export_is_listed

names_exist() {
    grep -ohwE '(weft|WEFT)_[A-Za-z0-9_]+' "${pages[@]}" | sort -u >named
    (cd "$checkout" && grep -rohwE '(weft|WEFT)_[A-Za-z0-9_]+' modules engine scripts tests Makefile) | sort -u >known
    blocks c "$docs/developing.md" | grep -o 'weft_report_blocks' | sort -u -o known - known # it is defined there
    grep -qx weft_frame named && ! comm -23 named known | grep . >"$GAME_LOG"
}
check "each name in the docs is in the source" names_exist

# anchors PAGE
anchors() {
    sed -n 's/^#\+ //p' "$1" | tr -d '`.,:'\' | tr 'A-Z ' 'a-z-'
}

links_lead_somewhere() {
    local page link target
    : >"$GAME_LOG"
    for page in "${pages[@]}"; do
        while read -r link; do
            target=${page%/*}/${link%%#*}
            [[ $link == '#'* ]] && target=$page
            [[ -e $target ]] && { [[ $link != *'#'* ]] || anchors "$target" | grep -qx -- "${link#*#}"; } ||
                echo "${page##*/}: $link" >>"$GAME_LOG"
        done < <(grep -oE '\]\([^):]+\)' "$page" | tr -d '])(')
    done
    [[ ! -s $GAME_LOG ]]
}
check "each link leads somewhere" links_lead_somewhere
finish
