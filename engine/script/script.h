// The Lua state, the commands registered in it, and key bindings. Main thread only.
#pragma once

#include "engine/core/error.h"
#include "engine/platform/input.h"

#include <lauxlib.h>
#include <lua.h>

typedef struct script script;

// What one call into Lua may use before it is stopped. A zero field takes the default.
typedef struct script_limits {
    double seconds; // 2
    size_t bytes;   // 64 MiB more than the heap held when the call began
} script_limits;

script *script_create(const script_limits *limits);
void script_destroy(script *script);
lua_State *script_get_lua(script *script);

// One step of the collector, once a frame.
void script_collect(script *script);

// As lua_pcall, under the limits. On failure nothing is left on the stack.
bool script_call(script *script, int argument_count, int result_count, error_message *error);

// Pushes a file of Lua source as a function. On failure pushes nothing.
bool script_load_file(script *script, const char *path, error_message *error);

// Runs a console line, and logs the values of an expression, or the error.
bool script_run_line(script *script, const char *line);

// Whether the line is the beginning of a statement that needs more lines.
bool script_is_unfinished(script *script, const char *line);

// Receives the possible values of an argument.
typedef struct script_candidates {
    void (*offer)(void *context, const char *text);
    void *context;
} script_candidates;

// Copies the text. Offer every value: the console does the filtering.
static inline void script_offer(const script_candidates *candidates, const char *text) {
    candidates->offer(candidates->context, text);
}

// help(), Tab completion and "did you mean" all come from these. Strings must outlive the script.
typedef struct script_command {
    const char *name;       // "prof.preset.save"; tables on the way are created
    const char *signature;  // "(name)"
    const char *help;       // help() lists the first line, help(name) shows it all
    const char *example;    // "prof.preset.save(\"ai\")"
    lua_CFunction function; // NULL: only describe a function that is defined some other way
    // Optional: offers strings for an argument, counted from 1.
    void (*complete)(void *context, int argument, const script_candidates *candidates);
} script_command;

// Copies the commands. `context` reaches `complete`, and each function through script_context.
void script_add_commands(script *script, const script_command *commands, int count, void *context);

static inline void *script_context(lua_State *lua) {
    return lua_touserdata(lua, lua_upvalueindex(1));
}

// Binds a key, such as "F1" or "Ctrl+K", to a console line. False if there is no such key.
bool script_bind(script *script, const char *key, const char *line);

// Whether a key event has a binding; with `line` not NULL, whether it is bound to just that line.
bool script_is_bound(script *script, const input_event *event, const char *line);
void script_run_binding(script *script, const input_event *event);

enum { SCRIPT_MAX_MATCHES = 128, SCRIPT_MAX_MATCH_SIZE = 128 };

typedef struct script_completion {
    int start;                               // the offset of the word being completed
    char replacement[SCRIPT_MAX_MATCH_SIZE]; // for the text from `start` to the cursor
    int count;                               // all matches, though only so many are kept
    char matches[SCRIPT_MAX_MATCHES][SCRIPT_MAX_MATCH_SIZE]; // sorted
} script_completion;

// Completes the name, or the string argument of a command, that ends at `cursor`. Runs no Lua.
void script_complete(script *script, const char *line, int cursor, script_completion *completion);
