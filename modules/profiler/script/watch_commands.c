// The commands for the watcher: prof.watch.
#include "script/prof.h"

#include <weft/watch.h>

static weft_watch_config check_watch_config(lua_State *lua) {
    weft_watch_config config = {0};
    if (lua_isnoneornil(lua, 1)) {
        return config;
    }
    luaL_checktype(lua, 1, LUA_TTABLE);
    for (lua_pushnil(lua); lua_next(lua, 1); lua_pop(lua, 1)) {
        const char *key = lua_type(lua, -2) == LUA_TSTRING ? lua_tostring(lua, -2) : "";
        if (strcmp(key, "overdue_ms") == 0) {
            config.overdue_ms = lua_tonumber(lua, -1);
            luaL_argcheck(lua, config.overdue_ms >= 0.1 && config.overdue_ms <= 1e9, 1,
                          "overdue_ms must be a number from 0.1 to 1000000000");
        } else {
            luaL_argcheck(lua, strcmp(key, "no_signal") == 0, 1,
                          "the options are overdue_ms and no_signal");
            luaL_argcheck(lua, lua_isboolean(lua, -1), 1, "no_signal must be true or false");
            config.no_signal = lua_toboolean(lua, -1);
        }
    }
    return config;
}

static weft_watch_status check_watch_status(lua_State *lua) {
    weft_watch_status status;
    if (weft_watch_status_get(&status) != 0) {
        weft_prof_raise_last_error(lua);
    }
    return status;
}

// A refusal is not the script's mistake, so it is said once, and the script goes on.
static int start_watching(lua_State *lua) {
    weft_prof *prof = weft_prof_of(lua);
    const weft_watch_config config = check_watch_config(lua);
    weft_watch_start(&config);
    const weft_watch_status status = check_watch_status(lua);
    weft_buffer_printf(&prof->output, "The watcher is %s.", status.running ? "on" : "off");
    if (status.refusal[0]) {
        weft_buffer_printf(&prof->output, "\nWeft %s.", status.refusal);
    }
    return weft_prof_print_output(lua, prof);
}

static int stop_watching(lua_State *lua) {
    (void)lua;
    weft_watch_stop();
    return 0;
}

static int push_watch_status(lua_State *lua) {
    const weft_watch_status status = check_watch_status(lua);
    const struct {
        const char *key;
        uint64_t value;
    } counts[] = {
        {"frames", status.frames}, {"sightings", status.sightings}, {"lost", status.lost}};
    lua_newtable(lua);
    for (size_t i = 0; i < WEFT_COUNT_OF(counts); i++) {
        lua_pushinteger(lua, (lua_Integer)counts[i].value);
        lua_setfield(lua, -2, counts[i].key);
    }
    lua_pushboolean(lua, status.running);
    lua_setfield(lua, -2, "running");
    lua_pushnumber(lua, (double)status.overdue_ns / 1e6);
    lua_setfield(lua, -2, "overdue_ms");
    if (status.refusal[0]) {
        lua_pushstring(lua, status.refusal);
        lua_setfield(lua, -2, "refusal");
    }
    return 1;
}

const weft_command weft_watch_commands[] = {
    {{"prof.watch.start", "([options])",
      "Starts the watcher, which looks at threads while a frame is overdue.\nIt notes blocking "
      "calls, their files, mutexes' owners and stacks. overdue_ms fixes when it looks, and with "
      "no_signal = true it has no stacks of running threads. If it cannot start, it says why.",
      "prof.watch.start()"},
     start_watching,
     NULL},
    {{"prof.watch.stop", "()", "Stops the watcher.", "prof.watch.stop()"}, stop_watching, NULL},
    {{"prof.watch.status", "()",
      "Returns what the watcher has done.\nThe keys are running, overdue_ms, frames, sightings, "
      "lost, and refusal if there was one.",
      "print(prof.watch.status().sightings)"},
     push_watch_status,
     NULL},
    {{0}, NULL, NULL},
};
