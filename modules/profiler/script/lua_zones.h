// The zones that one Lua thread has open. A coroutine with zones open is a fiber to Weft, so they
// are suspended while it is, and never get mixed with those of whoever resumes it.
#pragma once

#include "lua/trip.h"
#include "script/prof.h"

enum { WEFT_MAX_LUA_DEPTH = 256 };

typedef struct weft_lua_zone {
    weft_zone zone;
    weft_zone anchor; // `zone`, or the one around it if its channel was off: gone when this is
    uint32_t serial;  // of weft_lua_zone_serial
    bool scoped;      // from prof.zone, which ends it whatever happens
} weft_lua_zone;

typedef struct weft_lua_zones {
    weft_prof *prof;
    lua_State *thread; // may be used only while `entered`, or from the thread itself
    bool is_coroutine;
    bool entered; // it is among the state's entered coroutines, which keeps it from being collected
    struct weft_lua_zones *outer; // the next of those
    weft_fiber fiber;
    weft_lua_trip trip;
    size_t depth;
    weft_lua_zone stack[WEFT_MAX_LUA_DEPTH];
} weft_lua_zones;

// ---- lua_zones.c -----------------------------------------------------------------------------

// Goes up by 2 as any zone of a script begins, and wraps around.
extern atomic_uint weft_lua_zone_serial;

// Pushes the running thread's zones, as a userdata whose __close ends the innermost scoped one.
weft_lua_zones *weft_lua_zones_push(lua_State *lua, weft_prof *prof);
// The running thread's, or NULL if it has never had any.
weft_lua_zones *weft_lua_zones_find(lua_State *lua);
// The same for another thread of the state, which is active, and gets them if it has none.
weft_lua_zones *weft_lua_zones_of(lua_State *lua, weft_prof *prof, lua_State *thread);

// Raises a Lua error past the limit on depth.
void weft_lua_zones_begin(lua_State *lua, weft_lua_zones *zones, const weft_source *source,
                          bool scoped);
// Ends the innermost zone. False if there is none, or it is scoped.
bool weft_lua_zones_pop(lua_State *lua, weft_lua_zones *zones);
// Ends the innermost scoped zone. Unless its function failed, pushes with no pop are reported.
void weft_lua_zones_end_scope(lua_State *lua, weft_lua_zones *zones, bool failed);
// After an error: ends the running thread's zones that began once the serial number was `serial`.
void weft_lua_zones_unwind(lua_State *lua, uint32_t serial);

// ---- lua_coroutines.c ------------------------------------------------------------------------

// Call it on the thread whose zones these are. It leaves the coroutines that have stopped, and
// enters this one if it has zones open or `is_beginning` one.
void weft_lua_coroutine_follow(lua_State *lua, weft_lua_zones *zones, bool is_beginning);
// Leaves the running coroutine, which is about to yield or has no zone left.
void weft_lua_coroutine_leave(lua_State *lua, weft_lua_zones *zones);
// For the finalizer of its zones.
void weft_lua_coroutine_forget(lua_State *lua, weft_lua_zones *zones);
// Whether the hook is the one that waits for a coroutine to be resumed, or to yield.
bool weft_lua_coroutine_has_hook(lua_Hook hook);

// ---- lua_errors.c ----------------------------------------------------------------------------

// Gives pcall and xpcall twins that behave the same, and also end the zones that an error skips.
void weft_lua_errors_open(lua_State *lua);
// After any zone has begun. From the first prof.push on, it wraps those that have no twin.
void weft_lua_errors_follow(lua_State *lua, weft_prof *prof, bool is_push);
// Runs Lua source of Weft's own, on the arguments on top of the stack.
void weft_lua_run_own(lua_State *lua, const char *source, int arguments, int results);
#define WEFT_LUA_OWN_CHUNK "=weft"
