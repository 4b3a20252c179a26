// Captures for the engine: --capture, and a file on the command line.
#include "plugin/plugin.h"

#include "saving/whole_run.h"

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
    const weft_parts *parts = &((plugin_state *)context)->parts;
    lua_State *lua = parts->host.lua;
    if (!parts->has_prof) {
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

bool plugin_check_output(void *context, const char *path, error_message *error) {
    (void)context;
    weft_new_file file;
    return weft_new_file_check(&file, path, WEFT_FILE_OTHER) ||
           error_set(error, "%s", weft_last_error());
}

bool plugin_begin_capture(void *context, const char *path, error_message *error) {
    (void)context;
    weft_capture_place place;
    if (!weft_whole_run_start(path, &place)) {
        return error_set(error, "%s", weft_last_error());
    }
    if (place.notice[0]) {
        log_text(LOG_WARNING, place.notice);
    }
    return true;
}

bool plugin_save_capture(void *context, const char *path, error_message *error) {
    (void)context, (void)path;
    return weft_whole_run_finish() || error_set(error, "%s", weft_last_error());
}

static unsigned failures_before_start;

void plugin_watch_outputs(void) {
    failures_before_start = weft_output_failures();
}

bool plugin_has_failed(void *context) {
    (void)context;
    return weft_output_failures() != failures_before_start;
}
