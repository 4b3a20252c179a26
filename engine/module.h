// A module extends the engine without the engine or the game knowing what it is.
// Every hook is optional, gets the module's `context`, and runs on the main thread unless it says
// otherwise. They are listed in the order in which they first run.
#pragma once

#include "console/console.h"
#include "engine/core/error.h"
#include "engine/core/log.h"
#include "engine/platform/input.h"
#include "engine/render/renderer.h"
#include "engine/script/script.h"

#include <stdint.h>

// Everything here stays valid until `renderer_closing` returns.
typedef struct module_script {
    script *script; // for script_add_commands and script_bind
    lua_State *lua;
    weft_console *console;
    const char *user_dir; // exists; neither path ends in a separator
    const char *assets_dir;
} module_script;

typedef struct module_overlay {
    render_commands *commands; // set to the material for glyphs and solid quads
    font *font;
    int width, height;  // drawable pixels
    float scale;        // the display's, or --scale
    float seconds;      // since the last frame
    renderer *renderer; // between passes, with the game drawn
} module_overlay;

typedef struct engine_module {
    const char *name;
    void *context;

    // Before the engine has any thread, fiber, lock or allocation. Failing ends the program.
    bool (*start)(void *context, error_message *error);
    // On the thread that logs, at any time between `start` and `stop`. It must not log.
    // It never gets LOG_INPUT.
    void (*log_line)(void *context, log_severity severity, const char *text);
    // Before the first level, autoexec.lua and --exec.
    void (*script_ready)(void *context, const module_script *script);
    // The graphics context is current from here until `renderer_closing` returns.
    void (*renderer_ready)(void *context, const renderer_info *renderer);
    // After a level has loaded, the first one too. It may run inside a Lua call.
    void (*level_changed)(void *context, const char *name);
    // For a FILE.weft on the command line, before --exec. The first module with the hook gets it.
    bool (*open_capture)(void *context, const char *path, error_message *error);
    // For --serve, after autoexec.lua and before --exec. The first module with the hook gets it.
    bool (*serve)(void *context, error_message *error);
    // For --capture, before --exec. The first module with `save_capture` gets it. If it fails, no
    // frame runs and the exit status is 1.
    bool (*begin_capture)(void *context, const char *path, error_message *error);
    // Before a screenshot is written, and for --screenshot before --exec too. Failing refuses it.
    bool (*check_output)(void *context, const char *path, error_message *error);

    // Events go to the console, modules, key bindings and the game, until one returns true.
    // Releases of keys and buttons go to all of them, so that nothing sticks.
    bool (*input)(void *context, const input_event *event);
    // Whether the user is typing in the module, and if so where. Text arrives only then.
    bool (*is_typing)(void *context, weft_console_caret *caret);
    // Whether a press that `input` has yet to get may make that so. It must change nothing.
    bool (*may_begin_typing)(void *context, const input_event *press);
    // As the back end executes a frame, its passes and their command buffers.
    void (*render_event)(void *context, const render_event *event);
    // Draws over the game and under the console.
    void (*overlay)(void *context, const module_overlay *overlay);
    // After presenting, with no zone open on the main thread. Frames count from 0.
    void (*frame_end)(void *context, uint64_t frame);

    // After the last frame of a --frames run, before --exec-at-exit.
    void (*frames_finished)(void *context);
    // For --capture, after --exec-at-exit. The first module with the hook gets it.
    bool (*save_capture)(void *context, const char *path, error_message *error);
    // Runs if `renderer_ready` did. Lua is closed after it.
    void (*renderer_closing)(void *context);
    // After every thread, fiber, lock and allocation is gone. Runs if `start` succeeded.
    void (*stop)(void *context);
    // After `stop`. True makes the exit status 1; the module has logged why.
    bool (*has_failed)(void *context);
} engine_module;
