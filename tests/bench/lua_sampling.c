// What sampling costs a script, in CPU time. With an argument, it is instead a run for callgrind,
// which counts a script without Weft and then with sampling started and stopped.
// bench_lua.sh builds this for each version of Lua.
#include "tests/bench/support/measure.h"

#include "base/compiler.h"

#include <weft/lua.h>

#include <lauxlib.h>
#include <lualib.h>

#include <stdio.h>

enum { ROUNDS = 15, TIMED_TURNS = 200000, COUNTED_TURNS = 20000, COUNTED_SCRIPTS = 3 };

#define SMALL_CALLS                                                    \
    "local function add(a, b) return a + b end\n"                      \
    "local function step(x, i) return add(x, i) % 1013 end\n"          \
    "return function(turns)\n"                                         \
    "  local x = 0\n"                                                  \
    "  for i = 1, jit and 10 * turns or turns do x = step(x, i) end\n" \
    "  return x\n"                                                     \
    "end"

static const struct {
    const char *name, *source;
    double limit; // in percent
} scripts[] = {
    {"many small calls", SMALL_CALLS, 5},
    {"switching coroutines",
     "local step = coroutine.wrap(function() while true do coroutine.yield() end end)\n"
     "return function(turns) for _ = 1, turns do step() end end",
     0},
    {"pcall", "return function(turns) for i = 1, turns do pcall(os.difftime, i, 0) end end", 0},
    {"making tables", "return function(turns) for i = 1, turns / 2 do last = { i } end end", 0},
    {"small calls beside 10,000 coroutines",
     "waiting = {}\n"
     "for i = 1, 1e4 do waiting[i] = coroutine.create(function() end) end\n"
     "local run = (function() " SMALL_CALLS " end)()\n"
     "return function(turns) run(jit and turns or 8 * turns) end",
     0},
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

static void run_script(lua_State *lua, int turns) {
    lua_pushvalue(lua, 1);
    lua_pushinteger(lua, turns);
    require(lua_pcall(lua, 1, 0, 0) == 0, lua_tostring(lua, -1));
}

static WEFT_OUT_OF_LINE void counted(lua_State *lua) {
    run_script(lua, COUNTED_TURNS);
}

static void count_script(const char *source, bool with_weft) {
    lua_State *lua = open_script(source, with_weft);
    if (with_weft) {
        run_line(lua, "prof.lua.start() prof.lua.stop()");
    }
    counted(lua);
    lua_close(lua);
}

// With its frame, which collects the samples. Starting and stopping make LuaJIT compile again,
// which is not timed.
static double time_script(lua_State *lua) {
    run_script(lua, TIMED_TURNS / 100);
    const double began = thread_ns();
    WEFT_BEGIN(zone, "bench", "script");
    run_script(lua, TIMED_TURNS);
    WEFT_END(zone);
    weft_frame();
    return thread_ns() - began;
}

static double percent_added_by_sampling(const char *source) {
    lua_State *lua = open_script(source, true);
    double added[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        const double off_ns = time_script(lua);
        run_line(lua, "prof.lua.start()");
        added[round] = 100 * (time_script(lua) / off_ns - 1);
        run_line(lua, "prof.lua.stop()");
    }
    run_line(lua, "assert(prof.read('functions', 20)[1], 'nothing was sampled')");
    lua_close(lua);
    return median(added, ROUNDS);
}

int main(int count, char **words) {
    (void)words;
    require(weft_init(NULL) == 0, weft_last_error());
    for (size_t i = 0; i < WEFT_COUNT_OF(scripts); i++) {
        if (count == 1) {
            report(scripts[i].name, percent_added_by_sampling(scripts[i].source),
                   "% more time while sampled", scripts[i].limit);
        } else if (i < COUNTED_SCRIPTS) {
            puts(scripts[i].name);
            count_script(scripts[i].source, false);
            count_script(scripts[i].source, true);
        }
    }
    weft_shutdown();
    return bench_status();
}
