// Private to script/: the state that its files share.
#pragma once

#include "engine/script/script.h"

typedef struct registered_command {
    script_command command;
    void *context;
} registered_command;

typedef enum script_stop { SCRIPT_RUNNING, SCRIPT_OUT_OF_TIME, SCRIPT_OUT_OF_MEMORY } script_stop;

struct script {
    lua_State *lua;

    script_limits limits;
    int call_depth; // limits hold while it is above zero
    double deadline;
    size_t heap_bytes, heap_ceiling;
    size_t refused_bytes; // the last refused request, until Lua's retry of it succeeds
    script_stop stop;

    registered_command *commands; // sorted by name
    int command_count, command_capacity;

    int bindings; // reference to a table from key and modifiers to a line or a function
};

// The script that a Lua thread belongs to.
script *script_of(lua_State *lua);

// Makes loadfile, dofile and require read files as script_push_file does.
void script_open_files(script *script);
// As luaL_loadfilex, for a file in any encoding that base/encoding.h reads.
int script_push_file(lua_State *lua, const char *path, const char *mode);

void script_open_help(script *script);
void script_open_bindings(script *script);
void script_open_print(script *script);

const registered_command *script_find_command(const script *script, const char *name,
                                              size_t length);

// Pushes the value at a dotted path such as "prof.preset", or nil. An empty path is the globals.
void script_push_path(lua_State *lua, const char *path, size_t length);

// Logs the values from `first` to the top on one line. May raise a Lua error.
void script_log_values(lua_State *lua, int first);

// Adds "did you mean" to an error about a nil name in `line`, if a close name exists.
void script_suggest_name(script *script, const char *line, error_message *error);
