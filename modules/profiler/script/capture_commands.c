// The commands for captures: prof.save, prof.stream, prof.open and those that end them.
#include "base/error.h"
#include "capture/capture.h"
#include "saving/live_capture.h"
#include "script/prof.h"

#include <weft/capture.h>
#include <weft/results.h>

#include <stdio.h>
#include <time.h>

static bool is_under_pcall(lua_State *lua) {
    weft_lua_frame call;
    for (int level = 1; weft_lua_frame_at(lua, level, &call); level++) {
        weft_lua_frame_describe(lua, "n", &call);
        if (call.name && (strcmp(call.name, "pcall") == 0 || strcmp(call.name, "xpcall") == 0)) {
            return true;
        }
    }
    return false;
}

int weft_prof_raise_output_error(lua_State *lua) {
    if (!is_under_pcall(lua)) {
        weft_output_failures_add();
    }
    return weft_prof_raise_last_error(lua);
}

// "captures/LEVEL-DATE-TIME-FRAME.weft" under the user directory, or the name alone with none.
static const char *push_default_path(lua_State *lua, uint64_t frame) {
    const weft_presets *presets = &weft_prof_of(lua)->presets;
    const char *folder =
        *presets->user_dir ? lua_pushfstring(lua, "%s/captures/", presets->user_dir) : "";
    if (*folder && !weft_folder_create(folder)) {
        weft_prof_raise_output_error(lua);
    }
    char date[32] = "";
    const time_t now = time(NULL);
    const struct tm *local = localtime(&now);
    if (local) {
        strftime(date, sizeof date, "%Y%m%d-%H%M%S", local);
    }
    char number[24];
    snprintf(number, sizeof number, "%llu", (unsigned long long)frame);
    return lua_pushfstring(lua, "%s%s-%s-%s.weft", folder,
                           *presets->level_folder ? presets->level_folder : "capture", date,
                           number);
}

// The path in the first argument, or a new one. It is left on top of the stack.
static const char *push_capture_path(lua_State *lua, uint64_t *frame) {
    weft_status status;
    if (weft_status_get(&status) != 0) {
        weft_prof_raise_last_error(lua);
    }
    *frame = status.frame;
    return lua_isnoneornil(lua, 1) ? push_default_path(lua, status.frame)
                                   : lua_pushstring(lua, weft_prof_check_text(lua, 1));
}

// Starts the task, and says where it writes.
static int start_writing(lua_State *lua, weft_capture_task task, weft_capture_order order) {
    weft_prof *prof = weft_prof_of(lua);
    weft_capture_place place;
    if (!weft_capture_task_start(task, order, &place)) {
        return weft_prof_raise_output_error(lua);
    }
    if (place.notice[0]) {
        weft_buffer_printf(&prof->output, "%s\n", place.notice);
    }
    weft_buffer_printf(&prof->output, "%s to %s", task == WEFT_TASK_SAVE ? "Saving" : "Streaming",
                       place.path);
    if (prof->capture) {
        weft_buffer_printf(&prof->output, "\nThat is the live history, and not the capture shown.");
    }
    return weft_prof_print_output(lua, prof);
}

static int wait_for_save(lua_State *lua) {
    return weft_capture_save_wait() == 0 ? 0 : weft_prof_raise_last_error(lua);
}

static int save_capture(lua_State *lua) {
    const lua_Integer first = luaL_optinteger(lua, 2, 0),
                      last = luaL_optinteger(lua, 3, LUA_MAXINTEGER);
    luaL_argcheck(lua, lua_isnoneornil(lua, 3) || (first >= 0 && last >= first), 3,
                  "expected a frame that is not before the first, which is not negative");
    const weft_file_kind kind = lua_isnoneornil(lua, 1) ? WEFT_FILE_NEW_CAPTURE : WEFT_FILE_CAPTURE;
    uint64_t frame;
    const char *path = push_capture_path(lua, &frame);
    uint64_t from = (uint64_t)first, count = last == LUA_MAXINTEGER ? 0 : (uint64_t)last - from + 1;
    if (first < 0) {
        count = WEFT_MIN(0 - (uint64_t)first, frame);
        from = frame - count;
    }
    wait_for_save(lua);
    return start_writing(lua, WEFT_TASK_SAVE, (weft_capture_order){path, kind, from, count, false});
}

static int stop_stream(lua_State *lua) {
    return weft_capture_stream_stop() == 0 ? 0 : weft_prof_raise_last_error(lua);
}

static int start_stream(lua_State *lua) {
    const weft_file_kind kind = lua_isnoneornil(lua, 1) ? WEFT_FILE_NEW_CAPTURE : WEFT_FILE_STREAM;
    uint64_t frame;
    const char *path = push_capture_path(lua, &frame);
    if (!weft_capture_stream_is_running()) {
        stop_stream(lua); // so that an earlier stream's failure is told
    }
    return start_writing(lua, WEFT_TASK_STREAM, (weft_capture_order){.path = path, .kind = kind});
}

void weft_prof_show_capture(weft_prof *prof, weft_capture *capture, const char *title) {
    weft_capture *before = prof->capture;
    prof->capture = capture;
    if (prof->overlay && (capture || before)) {
        weft_overlay_show_recording(prof->overlay, capture ? &capture->recording : NULL, title);
    }
    weft_capture_close(before);
}

static void show_timeline(weft_overlay *overlay) {
    const char *view = weft_overlay_get_value(overlay, weft_setting_find("view")).text;
    if (strcmp(view, "hud") == 0) {
        weft_overlay_set(overlay, "view", "timeline");
    }
    weft_overlay_set(overlay, "visible", "true");
}

static int open_capture(lua_State *lua) {
    weft_prof *prof = weft_prof_of(lua);
    const char *path = weft_prof_check_text(lua, 1), *slash = strrchr(path, '/');
    wait_for_save(lua);
    weft_capture *capture = weft_capture_open(path, (weft_capture_options){0});
    if (!capture) {
        return weft_prof_raise_last_error(lua);
    }
    capture->hold = weft_file_hold_take(path);
    weft_prof_show_capture(prof, capture, slash ? slash + 1 : path);
    if (prof->overlay) {
        show_timeline(prof->overlay);
    }
    weft_buffer_printf(&prof->output, "Showing %s; prof.close() goes back to the live history.",
                       path);
    if (capture->missing[0]) {
        weft_buffer_printf(&prof->output, "\nWarning: %s.", capture->missing);
    }
    return weft_prof_print_output(lua, prof);
}

static int close_capture(lua_State *lua) {
    weft_prof_show_capture(weft_prof_of(lua), NULL, NULL);
    return 0;
}

const weft_command weft_capture_commands[] = {
    {{"prof.save", "([path [, first [, last]]])",
      "Saves the live history as a capture, in the background.\nWith frame numbers it saves only "
      "those; -N means the last N. With no path it makes one up, in the user directory's "
      "captures/. A path that ends in .html gets the web viewer, as one file.",
      "prof.save(\"run.weft\", -300)"},
     save_capture,
     NULL},
    {{"prof.wait", "()", "Waits until the capture being saved is on the disk.", "prof.wait()"},
     wait_for_save,
     NULL},
    {{"prof.stream.start", "([path])",
      "Writes the history, and all that follows, to a capture.\nAfter a crash, the file opens up "
      "to about half a second before it. A file that already has the name is kept under another.",
      "prof.stream.start(\"session.weft\")"},
     start_stream,
     NULL},
    {{"prof.stream.stop", "()", "Ends the stream, and completes its file.", "prof.stream.stop()"},
     stop_stream,
     NULL},
    {{"prof.open", "(path)",
      "Shows a capture in the overlay, and in prof.stats and reports.\nRecording carries on.",
      "prof.open(\"run.weft\")"},
     open_capture,
     NULL},
    {{"prof.close", "()", "Closes the capture, and shows the live history again.", "prof.close()"},
     close_capture,
     NULL},
    {{0}, NULL, NULL},
};
