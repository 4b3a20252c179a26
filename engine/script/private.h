// Private to script/: the state that its files share.
#pragma once

#include "engine/script/script.h"

typedef enum script_stop { SCRIPT_RUNNING, SCRIPT_OUT_OF_TIME, SCRIPT_OUT_OF_MEMORY } script_stop;

struct script {
    lua_State *lua;
    weft_shell *shell;

    script_limits limits;
    int call_depth; // limits hold while it is above zero
    double deadline;
    size_t heap_bytes, heap_ceiling;
    size_t refused_bytes; // the last refused request, until Lua's retry of it succeeds
    script_stop stop;
};

// Makes loadfile, dofile and require read files as script_push_file does.
void script_open_files(script *script);
// As luaL_loadfilex, for a file in any encoding that base/encoding.h reads.
int script_push_file(lua_State *lua, const char *path, const char *mode);

// Makes the shell, which logs to the engine's log and calls Lua under the limits.
void script_open_shell(script *script);
