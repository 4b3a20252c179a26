// Captures for the engine: --capture, a file on the command line, and news of background saves.
#include "plugin/plugin.h"

#include <weft/capture.h>

#include <lauxlib.h>

static int call_prof_open(lua_State *lua) {
    const char *path = lua_touserdata(lua, 1);
    lua_getglobal(lua, "prof");
    lua_getfield(lua, -1, "open");
    lua_pushstring(lua, path);
    lua_call(lua, 1, 0);
    return 0;
}

bool plugin_open_capture(void *context, const char *path, error_message *error) {
    lua_State *lua = ((plugin_state *)context)->lua;
    if (!lua) {
        error_set(error, "cannot open %s: the console has no prof table", path);
        return false;
    }
    lua_pushcfunction(lua, call_prof_open);
    lua_pushlightuserdata(lua, (void *)path);
    if (lua_pcall(lua, 1, 0, 0) != LUA_OK) {
        error_set(error, "%s", lua_isstring(lua, -1) ? lua_tostring(lua, -1) : path);
        lua_pop(lua, 1);
        return false;
    }
    return true;
}

bool plugin_save_capture(void *context, const char *path, error_message *error) {
    (void)context;
    if (weft_save(path) != 0) {
        error_set(error, "%s", weft_last_error());
        return false;
    }
    return true;
}

void plugin_report_captures(bool quitting) {
    if ((quitting || !weft_capture_save_is_running()) && weft_capture_save_wait() != 0) {
        log_format(LOG_ERROR, "The capture was not saved: %s", weft_last_error());
    }
    if ((quitting || !weft_capture_stream_is_running()) && weft_capture_stream_stop() != 0) {
        log_format(LOG_ERROR, "The stream has stopped: %s", weft_last_error());
    }
    if ((quitting || !weft_hitch_save_is_running()) && weft_hitch_save_stop() != 0) {
        log_format(LOG_ERROR, "Hitches are no longer being saved: %s", weft_last_error());
    }
}
