// Reads the functions that a Lua state is in, as code sites.
#pragma once

#include "lua/api.h"
#include "session/session.h"
#include "system/tracer.h"

// Names that were searched for, since a function that C or a tail call called has none in its
// frame.
typedef struct weft_lua_names {
    struct weft_lua_name {
        const void *function, *source;
        int first_line;
        char text[64]; // empty if it has none
    } items[64];
} weft_lua_names;

typedef struct weft_lua_stack {
    uint32_t sites[WEFT_MAX_STACK_DEPTH]; // innermost first; outer ones may be left out
    size_t depth;
} weft_lua_stack;

// Appends the running thread's functions from `level` outwards, and then those of the threads that
// resumed it, from `main_thread` down. It makes no Lua object and raises no error.
void weft_lua_stack_read(weft_lua_stack *stack, lua_State *lua, int level, lua_State *main_thread,
                         weft_recorder *recorder, weft_lua_names *names);
// Appends a frame that is no function, such as the collector.
void weft_lua_stack_add(weft_lua_stack *stack, weft_recorder *recorder, const char *name);
