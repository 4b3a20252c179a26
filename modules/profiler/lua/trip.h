// A hook that fires once, and then gives way to the hook that the thread had, which misses no
// event and keeps its count. It is for PUC-Rio's Lua, where each thread has a hook of its own.
// Lua 5.3's lua_sethook makes a line hook see the current line once more.
#pragma once

#include "lua/api.h"

// The thread's own hook, while the trip is set. A zeroed one is not set.
typedef struct weft_lua_trip {
    lua_Hook hook;
    int mask, count, countdown;
    int set_mask; // that the thread was given
} weft_lua_trip;

// Has `hook` called before the thread's next instruction, or at an earlier event of `mask`. It is
// safe in a signal handler on the thread that runs the state.
void weft_lua_trip_set(weft_lua_trip *trip, lua_State *thread, lua_Hook hook, int mask);
// Puts the thread's own hook back. `event` is NULL outside the hook. Returns the hook that wants
// this event too, or NULL; call it last, since it may raise an error or yield.
lua_Hook weft_lua_trip_clear(weft_lua_trip *trip, lua_State *thread, const lua_Debug *event);

// LUA_MASKCALL, LUA_MASKRET, LUA_MASKLINE or LUA_MASKCOUNT.
int weft_lua_mask_of(const lua_Debug *event);
