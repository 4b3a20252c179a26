// Scripts in a state without Weft, in one with `prof`, and in one that is being sampled, in turn.
// bench_lua.sh builds this for each version of Lua.
#include "tests/bench/support/measure.h"

#include <weft/lua.h>

#include <lauxlib.h>
#include <lualib.h>

#include <stdbool.h>
#include <stdio.h>

enum { ROUNDS = 21 };

// Each returns a function that takes some tens of milliseconds. LuaJIT needs more turns for that.
#define TURNS "local turns = jit and 2e7 or 4e5\n"
#define SMALL_CALLS                                                 \
    TURNS "local function add(a, b) return a + b end\n"             \
          "local function step(x, i) return add(x, i) % 1013 end\n" \
          "return function() local x = 0 for i = 1, turns do x = step(x, i) end return x end"

static const struct {
    const char *name, *source;
    double sampled_limit; // in percent
} scripts[] = {
    {"many small calls", SMALL_CALLS, 5},
    {"the same beside 1,000 waiting coroutines",
     "waiting = {}\n"
     "for i = 1, 1000 do waiting[i] = coroutine.wrap(coroutine.yield) waiting[i]() "
     "end\n" SMALL_CALLS,
     5},
    {"the same beside 10,000",
     "waiting = {}\n"
     "for i = 1, 1e4 do waiting[i] = coroutine.wrap(coroutine.yield) waiting[i]() "
     "end\n" SMALL_CALLS,
     0},
    {"switching coroutines",
     "local step = coroutine.wrap(function() while true do coroutine.yield() end end)\n"
     "return function() for _ = 1, 3e5 do step() end end",
     5},
    {"pcall", TURNS "return function() for i = 1, turns do pcall(type, i) end end", 5},
    {"making tables", "return function() for i = 1, 2e5 do last = { i } end end", 0},
};

static void run_line(lua_State *lua, const char *line) {
    require(luaL_dostring(lua, line) == 0, lua_tostring(lua, -1));
}

// Leaves the script's function on the stack.
static lua_State *open_script(const char *source, bool with_weft) {
    lua_State *lua = luaL_newstate();
    luaL_openlibs(lua);
    require(!with_weft || weft_lua_open(lua, NULL) == 0, weft_last_error());
    run_line(lua, source);
    return lua;
}

// With its frame, which collects the samples.
static double time_script(lua_State *lua) {
    const double began = thread_ns();
    {
        WEFT_ZONE("bench", "script");
        lua_pushvalue(lua, 1);
        require(lua_pcall(lua, 0, 0, 0) == 0, lua_tostring(lua, -1));
    }
    weft_frame();
    return thread_ns() - began;
}

static void measure_script(size_t index) {
    lua_State *bare = open_script(scripts[index].source, false);
    lua_State *opened = open_script(scripts[index].source, true);
    double off[ROUNDS], on[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        // Starting and stopping make LuaJIT compile again, which is not timed.
        time_script(opened);
        const double bare_ns = time_script(bare), off_ns = time_script(opened);
        run_line(opened, "prof.lua.start()");
        time_script(opened);
        on[round] = 100 * (time_script(opened) / off_ns - 1);
        off[round] = 100 * (off_ns / bare_ns - 1);
        run_line(opened, "prof.lua.stop()");
    }
    run_line(opened, "assert(prof.read('functions', 5)[1], 'nothing was sampled')");
    printf("  %s\n", scripts[index].name);
    report("  with prof, against without Weft", median(off, ROUNDS), "% more", 0);
    report("  sampled, against not", median(on, ROUNDS), "% more", scripts[index].sampled_limit);
    lua_close(bare);
    lua_close(opened);
}

int main(void) {
    require(weft_init(NULL) == 0, weft_last_error());
    for (size_t i = 0; i < sizeof scripts / sizeof *scripts; i++) {
        measure_script(i);
    }
    weft_shutdown();
    return bench_status();
}
