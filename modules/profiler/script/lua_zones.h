// The zones that one Lua thread has open. A coroutine with zones open is a fiber to Weft, so they
// are suspended while it is, and never get mixed with those of whoever resumes it.
#pragma once

#include "script/prof.h"

enum { WEFT_MAX_LUA_DEPTH = 256 };

typedef struct weft_lua_zone {
    weft_zone zone;
    weft_zone anchor; // `zone`, or the one around it if its channel was off: gone when this is
    bool scoped;      // from prof.zone, which ends it whatever happens
} weft_lua_zone;

typedef struct weft_lua_zones {
    weft_prof *prof;
    bool is_coroutine;
    bool entered;
    weft_fiber fiber, resumer;
    size_t depth;
    weft_lua_zone stack[WEFT_MAX_LUA_DEPTH];
} weft_lua_zones;

// Call it from a function whose first upvalue is the weft_prof.
// Pushes the running thread's zones, as a userdata whose __close ends the innermost scoped one.
weft_lua_zones *weft_lua_zones_push(lua_State *lua);

// Raises a Lua error past the limit on depth.
void weft_lua_zones_begin(lua_State *lua, weft_lua_zones *zones, const weft_source *source,
                          bool scoped);
// Ends the innermost zone. False if there is none, or it is scoped.
bool weft_lua_zones_pop(weft_lua_zones *zones);
