// A kit's insides, for its own files and its back ends.
#pragma once

#include "base/file.h"
#include "console/sandbox.h"
#include "font/atlas.h"
#include "kit/parts.h"

#include <weft/kit.h>

// Lua's closures point into a kit, so it is freed once it is destroyed and its state is closed,
// in either order.
struct weft_kit {
    bool is_destroyed, started_weft, saves_hitches;
    weft_memory memory;
    weft_parts parts;
    void (*log)(void *context, uint32_t severity, const char *text);
    void *log_context;
    char user_dir[WEFT_PATH_SIZE], assets_dir[WEFT_PATH_SIZE];
    char error[512]; // the latest one logged

    lua_State *lua;       // NULL once it is closed, as are the shell and the console
    weft_sandbox sandbox; // has no state if the host gave its own
    weft_shell *shell;
    weft_console *console;
    int lua_depth; // how many weft_kit_enter_lua are open

    weft_kit_window window;
    bool drops_text; // until a key is next pressed or released

    weft_atlas *atlas;
    uint32_t atlas_version;
    WEFT_ARRAY(weft_quad) quads;
    int width, height;    // of the latest draw
    uint64_t drawn_at_ns; // 0 before the first
};

// Makes the shell and the console in `host_lua`, or in a state of the kit's own if that is NULL,
// and joins the parts to them. Sets the error on failure.
bool weft_kit_open_lua(weft_kit *kit, lua_State *host_lua);
// The last step of destroying a kit, which may be gone afterwards.
void weft_kit_let_go(weft_kit *kit);

// In a host's state, the console's globals exist only between these two. Where the host has a
// global of the same name, that one stays, unless it is `print` or the kit `insists`.
void weft_kit_enter_lua(weft_kit *kit, bool insists);
void weft_kit_leave_lua(weft_kit *kit);
void weft_kit_run_autoexec(weft_kit *kit);

void weft_kit_write_log(void *kit, weft_shell_severity severity, const char *text);
// Tells the window what weft_kit_get_needs gives.
void weft_kit_tell_window(weft_kit *kit);
// Whether this press may open the console or a text field. It changes nothing.
bool weft_kit_may_begin_typing(const weft_kit *kit, const weft_kit_event *event);
