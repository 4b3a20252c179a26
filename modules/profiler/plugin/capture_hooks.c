// Captures for the engine: --capture, a file on the command line, and news of background saves.
#include "plugin/plugin.h"

#include "saving/hitch_saver.h"
#include "saving/whole_run.h"

#include <weft/capture.h>

#include <lauxlib.h>

enum { FRAMES_BETWEEN_REPORTS = 16 };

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

void plugin_report_captures(bool quitting) {
    if (!weft_whole_run_keep_up() && !weft_whole_run_finish()) {
        log_format(LOG_ERROR, "The run is not being captured: %s", weft_last_error());
    }
    if ((quitting || !weft_capture_save_is_running()) && weft_capture_save_wait() != 0) {
        log_format(LOG_ERROR, "The capture was not saved: %s", weft_last_error());
    }
    if ((quitting || !weft_capture_stream_is_running()) && weft_capture_stream_stop() != 0) {
        log_format(LOG_ERROR, "The stream has stopped: %s", weft_last_error());
    }
    if ((quitting || !weft_hitch_save_is_running()) && !weft_hitch_saver_stop()) {
        log_format(LOG_ERROR, "Hitches are no longer being saved: %s", weft_last_error());
    }
    if (weft_hitch_saver_take_skip()) {
        log_text(LOG_WARNING, weft_last_error());
    }
}

static unsigned failures_before_start, failures_seen;

void plugin_tend_captures(uint64_t frame) {
    const unsigned failures = weft_output_failures();
    const bool has_stopped = !weft_whole_run_keep_up();
    if (has_stopped || failures != failures_seen || frame % FRAMES_BETWEEN_REPORTS == 0) {
        failures_seen = failures;
        plugin_report_captures(false);
    }
}

void plugin_watch_outputs(void) {
    failures_before_start = weft_output_failures();
}

bool plugin_has_failed(void *context) {
    (void)context;
    return weft_output_failures() != failures_before_start;
}
