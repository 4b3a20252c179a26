// The Lua side of the console: it runs lines, prints values, and holds the commands and the key
// bindings. It has no window and draws nothing. One thread only, that of the Lua state.
#pragma once

#include "base/memory.h"

#include <lauxlib.h>
#include <lua.h>

typedef struct weft_shell weft_shell;

typedef enum weft_shell_severity {
    WEFT_SHELL_INFO,
    WEFT_SHELL_WARNING,
    WEFT_SHELL_ERROR,
    WEFT_SHELL_ECHO, // a line as it was typed, which may hold a secret and must not be recorded
} weft_shell_severity;

// A key is a position on the keyboard, numbered as a USB HID usage.
enum { WEFT_SHELL_KEY_COUNT = 512 };
enum { WEFT_SHELL_SHIFT = 1, WEFT_SHELL_CONTROL = 2, WEFT_SHELL_ALT = 4 };

typedef struct weft_shell_error {
    char text[512];
} weft_shell_error;

typedef struct weft_shell_config {
    lua_State *lua;
    weft_memory *memory;
    void *context;
    // Gets all output. `text` may hold several lines, and has no final newline.
    void (*log)(void *context, weft_shell_severity severity, const char *text);

    // These two are for a host that limits what Lua may use, and may be NULL.
    // Stands in for lua_pcall with no results. On failure it leaves nothing on the stack.
    bool (*call)(void *context, int argument_count, weft_shell_error *error);
    // Whether the running call has passed its limits, so that its values are not worth printing.
    bool (*is_stopped)(void *context);
} weft_shell_config;

// Defines help, print, bind, unbind and bindings. NULL, with the error set, if out of memory.
weft_shell *weft_shell_create(const weft_shell_config *config);
// Call it once no Lua will run again, before or after closing the state.
void weft_shell_destroy(weft_shell *shell);

// ---- Lines -----------------------------------------------------------------------------------

// Runs a line, and logs the values of an expression, or the error.
bool weft_shell_run_line(weft_shell *shell, const char *line);
// Whether the line is the beginning of a statement that needs more lines.
bool weft_shell_is_unfinished(weft_shell *shell, const char *line);

// ---- Commands --------------------------------------------------------------------------------

// Receives the possible values of an argument.
typedef struct weft_shell_candidates {
    void (*offer)(void *context, const char *text);
    void *context;
    const char *typed; // what the argument has so far
    const char *first; // the call's first argument, if that is an earlier string; otherwise ""
} weft_shell_candidates;

// Copies the text. Offer every value: the shell does the filtering.
static inline void weft_shell_offer(const weft_shell_candidates *candidates, const char *text) {
    candidates->offer(candidates->context, text);
}

// help(), Tab completion and "did you mean" all come from these. Strings must outlive the shell.
typedef struct weft_shell_command {
    const char *name;       // "prof.preset.save"; tables on the way are created
    const char *signature;  // "(name)"
    const char *help;       // help() lists the first line, help(name) shows it all
    const char *example;    // "prof.preset.save(\"ai\")"
    lua_CFunction function; // NULL: only describe a function that is defined some other way
    // Optional: offers strings for an argument, counted from 1.
    void (*complete)(void *context, int argument, const weft_shell_candidates *candidates);
} weft_shell_command;

// Copies the commands. `context` reaches `complete`, and each function through weft_shell_context.
// Out of memory, it sets the error and adds none.
bool weft_shell_add_commands(weft_shell *shell, const weft_shell_command *commands, int count,
                             void *context);

// Puts a command under a heading of help(), in place of the first part of its name.
void weft_shell_set_topic(weft_shell *shell, const char *name, const char *topic);

void *weft_shell_context(lua_State *lua);

// ---- Key bindings ----------------------------------------------------------------------------

// Binds a key, such as "F1" or "Ctrl+K", to a line. False if there is no such key.
bool weft_shell_bind(weft_shell *shell, const char *key, const char *line);
// Whether a key has a binding; with `line` not NULL, whether it is bound to just that line.
bool weft_shell_is_bound(weft_shell *shell, int key, unsigned modifiers, const char *line);
// Writes the name of a key that is bound to just that line, or "" if none is.
void weft_shell_find_key(weft_shell *shell, const char *line, char *out, size_t size);
// Changes whenever a binding does.
unsigned weft_shell_bindings_version(const weft_shell *shell);
void weft_shell_run_binding(weft_shell *shell, int key, unsigned modifiers);

// ---- Completion ------------------------------------------------------------------------------

enum { WEFT_SHELL_MAX_MATCHES = 128, WEFT_SHELL_MAX_MATCH_SIZE = 128 };

typedef struct weft_shell_completion {
    int start;                                   // the offset of the word being completed
    char replacement[WEFT_SHELL_MAX_MATCH_SIZE]; // for the text from `start` to the cursor
    int count;                                   // all matches, though only so many are kept
    char matches[WEFT_SHELL_MAX_MATCHES][WEFT_SHELL_MAX_MATCH_SIZE]; // sorted
} weft_shell_completion;

// Completes the name, or the string argument of a command, that ends at `cursor`. Runs no Lua.
void weft_shell_complete(weft_shell *shell, const char *line, int cursor,
                         weft_shell_completion *completion);
