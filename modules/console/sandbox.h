// A Lua state with limits, which stop an endless loop or runaway allocation, and which reads files
// as an editor may have saved them. The engine and the kit each have one. One thread only.
#pragma once

#include "console/shell.h"

// What one call into Lua may use before it is stopped. A zero field takes the default.
typedef struct weft_sandbox_config {
    double seconds; // 2
    size_t bytes;   // 64 MiB more than the heap held when the call began
    // As realloc, and frees the block when `size` is 0.
    void *(*reallocate)(void *block, size_t size);
} weft_sandbox_config;

typedef enum weft_sandbox_stop {
    WEFT_SANDBOX_RUNNING,
    WEFT_SANDBOX_OUT_OF_TIME,
    WEFT_SANDBOX_OUT_OF_MEMORY,
} weft_sandbox_stop;

// Keeps its address until its state is closed, with lua_close.
typedef struct weft_sandbox {
    lua_State *lua;
    weft_sandbox_config limits;
    int call_depth; // limits hold while it is above zero
    double deadline;
    size_t heap_bytes, heap_ceiling;
    size_t refused_bytes; // the last refused request, until Lua's retry of it succeeds
    weft_sandbox_stop stop;
} weft_sandbox;

// Sets the error if out of memory.
bool weft_sandbox_open(weft_sandbox *sandbox, const weft_sandbox_config *config);
// As lua_pcall, under the limits. On failure nothing is left on the stack.
bool weft_sandbox_call(weft_sandbox *sandbox, int argument_count, int result_count,
                       weft_shell_error *error);

// As luaL_loadfilex, in any state, for a file in any encoding that base/encoding.h reads.
int weft_source_push_file(lua_State *lua, const char *path, const char *mode);
// Makes loadfile, dofile and require read files in that way.
void weft_source_replace_loaders(lua_State *lua);
