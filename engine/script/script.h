// The Lua state with its limits, and the console's shell over it. Main thread only.
#pragma once

#include "console/shell.h"
#include "engine/core/error.h"
#include "engine/platform/input.h"

typedef struct script script;

// What one call into Lua may use before it is stopped. A zero field takes the default.
typedef struct script_limits {
    double seconds; // 2
    size_t bytes;   // 64 MiB more than the heap held when the call began
} script_limits;

script *script_create(const script_limits *limits);
void script_destroy(script *script);
lua_State *script_get_lua(script *script);
weft_shell *script_get_shell(script *script);

// One step of the collector, once a frame.
void script_collect(script *script);

// As lua_pcall, under the limits. On failure nothing is left on the stack.
bool script_call(script *script, int argument_count, int result_count, error_message *error);

// Pushes a file of Lua source as a function. On failure pushes nothing.
bool script_load_file(script *script, const char *path, error_message *error);

// What a game or a module needs of the shell. console/shell.h describes each.
typedef weft_shell_command script_command;
typedef weft_shell_candidates script_candidates;

void script_add_commands(script *script, const script_command *commands, int count, void *context);
bool script_bind(script *script, const char *key, const char *line);
bool script_run_line(script *script, const char *line);

static inline void *script_context(lua_State *lua) {
    return weft_shell_context(lua);
}

static inline void script_offer(const script_candidates *candidates, const char *text) {
    weft_shell_offer(candidates, text);
}
