// What the kit and the engine's plug-in share: the overlay, `prof` and its keys in a console, the
// services that run beside a game, and the news of them. One thread, unless a comment says not.
#pragma once

#include "base/os.h"
#include "console/console.h"

#include <weft/overlay.h>

// The host's side. It keeps all of this, and the strings, until it stops the parts.
typedef struct weft_parts_host {
    lua_State *lua;
    weft_shell *shell;
    weft_console *console;
    const char *user_dir, *assets_dir; // either may be NULL
    void *context;
    // Writes to the host's log, which comes back through weft_parts_hear.
    void (*log)(void *context, weft_shell_severity severity, const char *text);
    void (*run_line)(void *context, const char *line);
} weft_parts_host;

enum { WEFT_WAITING_NOTICES = 4 };

// The context of one command's completer.
typedef struct weft_parts_command {
    lua_State *lua;
    const struct weft_lua_command *about;
} weft_parts_command;

// Starts zeroed, and keeps its address.
typedef struct weft_parts {
    weft_memory memory;
    weft_overlay *overlay;
    weft_parts_host host;
    bool has_prof, started_watcher, started_blackbox;
    WEFT_ARRAY(weft_parts_command) commands;
    unsigned polls, failures_seen, saves_seen, bindings_seen;

    weft_mutex notices_lock;
    atomic_uint notice_count;
    struct {
        uint32_t severity;
        char text[512];
    } notices[WEFT_WAITING_NOTICES]; // later ones are only logged
} weft_parts;

// Needs weft_init. Makes the overlay, and starts the watcher. Sets the error on failure.
bool weft_parts_start(weft_parts *parts);
// Adds `prof` to the console, with its help, completion and keys. Sets the error on failure, after
// which the parts still log.
bool weft_parts_join(weft_parts *parts, const weft_parts_host *host);
// Call it before the console or its Lua state goes.
void weft_parts_leave(weft_parts *parts);
// With `ends_session`, it first completes every file, whoever began it.
void weft_parts_stop(weft_parts *parts, bool ends_session);

// Logs what was wrong with the level's files, sets the error to it, and fails.
bool weft_parts_set_level(weft_parts *parts, const char *level);
// Once a frame: reports on files, shows notices, and runs the web viewer's lines.
void weft_parts_poll(weft_parts *parts);
// Takes each line of the host's log, on any thread. It is recorded as a message, and a warning or
// an error becomes a notice unless the console is open.
void weft_parts_hear(weft_parts *parts, weft_shell_severity severity, const char *text);

// ---- Between the parts' own files ------------------------------------------------------------

void weft_parts_say(const weft_parts *parts, weft_shell_severity severity, const char *format, ...)
    WEFT_PRINTF_(3);
// Logs the saves and streams that have failed. With `completes`, it finishes them first.
void weft_parts_report_files(weft_parts *parts, bool completes);
// Starts it in the user's folder, and offers to open the capture of a run that died.
void weft_parts_start_blackbox(weft_parts *parts);
// Logs why it has stalled, if it has.
void weft_parts_report_blackbox(weft_parts *parts);
// 0, WEFT_WARNING or WEFT_ERROR.
uint32_t weft_parts_style(weft_shell_severity severity);
