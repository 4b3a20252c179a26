#!/bin/bash
# Weft in programs that are not this engine: each example in hosts/ is built and run.
# shellcheck disable=SC2317 # the functions are called through `check`
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

hosts=$examples/hosts
weft=$prefix/bin/weft

# has_calls CAPTURE NAME TEST: whether jq's test holds for the zone's number of calls.
has_calls() {
    "$weft" stats "$1" --json | jq -e "[.zones[] | select(.name == \"$2\") | .count] | length == 1 and (.[0] | $3)" >"$GAME_LOG"
}

server_runs() {
    build_with weft "$hosts/server.c" -pthread && ./program && has_calls server.weft answer '. == 2000'
}
check "a server with no window or frames streams every request" server_runs

lua_host_runs() {
    build_with "weft-static lua5.4" "$hosts/lua_host.c" && says '^lua/think +1\.0 ' ./program &&
        grep -qE '^thoughts +lua/think +30000 ' "$GAME_LOG"
}
check "a host adds prof to its own Lua state" lua_host_runs

ucontext_jobs_run() {
    build_with weft "$hosts/ucontext_jobs.c" -pthread &&
        says 'Main waited for job think, which waited for job find path.*ai/search \(across the map\)' ./program
}
check "explain follows the critical path through a job system on ucontext" ucontext_jobs_run

# deploy BUILD
deploy() {
    build_with weft -shared -fPIC "-DBUILD=$1" "$hosts/reload_game.c" && mv program game.so
}

has_loaded() {
    (($(grep -c '^loaded$' reloads) == $1))
}

library_reloads() {
    build_with weft "$hosts/reload_host.c" && mv program host && deploy 1 || return
    ./host ./game.so >reloads &
    game_pid=$!
    poll has_loaded 1 && deploy 2 && poll has_loaded 2 && deploy 3 && poll has_loaded 3 && wait "$game_pid" &&
        has_calls reload.weft "build 1" '. >= 1' && has_calls reload.weft "build 3" '. == 1' &&
        has_calls reload.weft game_update '. >= 3'
}
check "a game library is rebuilt and reloaded while it runs" library_reloads

shares_the_kits_weft() {
    build_with weft-kit "$hosts/reload_host.c" -rdynamic "-L$prefix/lib" \
        -Wl,--whole-archive -l:libweft.a -Wl,--no-whole-archive &&
        says '^game/game_update ' ./program ./game.so
}
check "a game that links the kit lends its Weft to a plug-in" shares_the_kits_weft
finish
