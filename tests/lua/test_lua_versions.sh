#!/bin/bash
# One installed Weft with each version of Lua: the `prof` table, the sampler and the kit's console.
# shellcheck disable=SC2317 # the functions are called through `check`
cases=$(realpath "$(dirname "$0")")/programs
# shellcheck source=../api/lib.sh
source "$(dirname "$0")/../api/lib.sh"

# run_cases MODE FILE
run_cases() {
    ./host "$1" "$cases/helpers.lua" "$cases/$2" >"$GAME_LOG" 2>&1 && grep -q '^passed' "$GAME_LOG"
}

bystander_sees_no_change() {
    run_cases without bystander.lua && cp "$GAME_LOG" without.txt && run_cases scripted bystander.lua &&
        cp "$GAME_LOG" with.txt && diff without.txt with.txt >"$GAME_LOG"
}

# folds CAPTURE REGEX
folds() {
    "$prefix/bin/weft" export "$1" -o run.folded >"$GAME_LOG" 2>&1 && cp run.folded "$GAME_LOG" &&
        grep -qE "$2" run.folded
}

# The host works for 80 ms in physics, and a frame that the kernel held up may shift one sample.
stacks_are_under_their_zones() {
    folds functions.weft '^Main;game/ai;.*;think;crunch [0-9]+$' &&
        folds resumed.weft '^Main;game/scripts;function at functions.lua:[0-9]+;crunch [0-9]+$' &&
        ! grep -qE 'physics.* ([2-9]|[0-9]{2,})$' run.folded
}

# console_works host|own
console_works() {
    ./kit "$1" '{ 1, 2.5, a = "x", print }' 'prof.shw()' 'prnt(1)' '1 +' 'help("prof.lua")' \
        'bind("F9", "print(1)")' 'bindings()' 'prof.lua.start()' \
        'function busy() local x = 0 for i = 1, 5e6 do x = (x + i) % 13 end end' \
        'busy()' 'busy()' 'busy()' 'prof.report("functions")' >"$GAME_LOG" 2>&1 || return
    local wanted
    for wanted in '\{ 1, 2\.5, function print\(\.\.\.\), a = "x" \}' 'did you mean prof\.show\?' \
        'did you mean print\?' "near '?<eof>" 'prof\.lua\.stop\(\)' 'F9.*print\(1\)' '^busy .*console:1'; do
        grep -qE "$wanted" "$GAME_LOG" || return
    done
}

for lua in lua5.1 luajit lua5.3 lua5.4; do
    if ! build_with "weft-static $lua" "$cases/cases_host.c" -pthread || ! mv program host; then
        bail_out "$lua: a host links"
    fi
    check "$lua: a script that never uses prof runs as without Weft" bystander_sees_no_change
    check "$lua: zones follow errors and coroutines, and commands work" run_cases scripted zones.lua
    check "$lua: functions are sampled" run_cases real functions.lua
    check "$lua: a capture has them under the engine's zones" stacks_are_under_their_zones
    if ! build_with "$lua weft-kit" "$cases/kit_host.c" || ! mv program kit; then
        bail_out "$lua: a host of the kit links"
    fi
    check "$lua: the kit's console works in the host's state" console_works host
    check "$lua: and in a state of its own" console_works own
done

advice='name your own Lua before weft-kit'

# wrong_order_is_named LUA LINKER_FLAG CAUSE
wrong_order_is_named() {
    build_with "weft-kit $1" "$cases/kit_host.c" "$2" || return
    ./program host >"$GAME_LOG" 2>/dev/null
    (($? == 1)) && grep -qE "$3.*$advice" "$GAME_LOG"
}
check "LuaJIT after the kit is refused" \
    wrong_order_is_named luajit -Wl,--no-as-needed 'two Luas, and liblua5.4.* libluajit'
check "and so is a Lua that the linker then drops" \
    wrong_order_is_named lua5.3 -Wl,--as-needed 'compiled for Lua 5.3 but is linked with Lua 5.4'

# Its lua_pcall is LuaJIT's, which Lua 5.4's state could crash.
is_warned_before_main() {
    printf '%s\n' '#include <weft/kit.h>' '#include <lua.h>' \
        'int main(int count, char **words) { (void)words;' \
        'return count > 1 && lua_pcall(NULL, 0, 0, 0) && weft_kit_create(NULL); }' >early.c
    build_with "weft-kit luajit" early.c && ./program >"$GAME_LOG" 2>&1 && grep -qF "$advice" "$GAME_LOG" &&
        build_with "luajit weft-kit" early.c -Wl,--no-as-needed -llua5.1 && ./program >"$GAME_LOG" 2>&1 &&
        [[ ! -s $GAME_LOG ]]
}
check "two Luas are named before main, but only if the kit's is first" is_warned_before_main

refusal='Weft works with Lua 5.1, LuaJIT'

other_version_stops_the_build() {
    ! build_with "weft-static lua5.2" "$cases/cases_host.c" && grep -qF "$refusal" "$GAME_LOG"
}
check "Lua 5.2's headers stop the build, with the versions that work" other_version_stops_the_build

# As when a system's Lua is newer than the one that the program was written for.
other_version_is_refused() {
    printf '%s\n' '#include <weft/kit.h>' '#include <weft/lua.h>' '#include <stdio.h>' \
        'struct lua_State *luaL_newstate(void);' \
        'int main(void) { if (weft_lua_open(luaL_newstate(), NULL)) puts(weft_last_error());' \
        'if (!weft_kit_create(NULL)) puts(weft_last_error()); }' >other.c
    build_with "lua5.2 weft-kit" other.c && ./program >"$GAME_LOG" 2>&1 &&
        [[ $(grep -cF "linked with Lua 5.2; $refusal" "$GAME_LOG") == 2 ]]
}
check "linked with Lua 5.2, prof and the kit say so" other_version_is_refused

finish
