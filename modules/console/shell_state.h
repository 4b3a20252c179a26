// Private to console/: what the shell's files share.
#pragma once

#include "base/compiler.h"
#include "console/shell.h"
#include "lua/api.h"

typedef struct registered_command {
    weft_shell_command command;
    void *context;
    const char *topic; // or NULL
    size_t order;      // of registering
} registered_command;

struct weft_shell {
    weft_shell_config host;
    lua_State *lua;
    WEFT_ARRAY(registered_command) commands; // sorted by name
    unsigned bindings_version;
    int bindings; // reference to a table from key and modifiers to a line or a function
};

// Each adds its commands, for which there is room already.
void weft_shell_open_help(weft_shell *shell);
void weft_shell_open_bindings(weft_shell *shell);
void weft_shell_open_print(weft_shell *shell);

// Writes text of any length.
void weft_shell_log(const weft_shell *shell, weft_shell_severity severity, const char *text);
// Writes information, cut at 1023 bytes.
void weft_shell_say(const weft_shell *shell, const char *format, ...) WEFT_PRINTF_(2);

// Calls the function under its arguments, through the host if it limits Lua.
bool weft_shell_call(weft_shell *shell, int argument_count, weft_shell_error *error);

const registered_command *weft_shell_find_command(const weft_shell *shell, const char *name,
                                                  size_t length);

// Pushes the value at a dotted path such as "prof.preset", or nil. An empty path is the globals.
void weft_shell_push_path(lua_State *lua, const char *path, size_t length);

// Logs the values from `first` to the top on one line. May raise a Lua error.
void weft_shell_log_values(const weft_shell *shell, lua_State *lua, int first);

// Adds "did you mean" to an error about a nil name in `line`, if a close name exists.
void weft_shell_suggest_name(weft_shell *shell, const char *line, weft_shell_error *error);
// Warns of a command's argument that is an undefined name, and was probably meant as a string.
void weft_shell_warn_of_bare_words(weft_shell *shell, const char *line);
