// Keeps a list of every thread of a Lua state, for which Lua has no call. Those that exist are
// read from the collector's list, and the state's allocator tells of the rest. Not for LuaJIT.
#pragma once

#include "base/map.h"
#include "lua/trip.h"

typedef struct weft_lua_census {
    weft_memory memory;
    weft_map threads; // a weft_lua_trip for each, by its address
    size_t block_size, state_offset, global_offset;
    const void *global;    // what all threads of the state share
    char *_Atomic newborn; // a block that may be a thread, once Lua has filled it in
} weft_lua_census;

// Lists the threads, in time that grows with the number of Lua's objects. `newest` is the latest
// of those. False when out of memory; close it either way.
bool weft_lua_census_open(weft_lua_census *census, lua_State *newest, lua_State *main_thread);
void weft_lua_census_close(weft_lua_census *census);

// Whether a call of the allocator with these sizes needs the two calls below around it.
static inline bool weft_lua_census_cares(const weft_lua_census *census, size_t old_size,
                                         size_t size) {
    return old_size == census->block_size || size == census->block_size ||
           atomic_load_explicit(&census->newborn, memory_order_relaxed);
}
void weft_lua_census_before(weft_lua_census *census, void *block, size_t old_size);
// For a block that is new.
void weft_lua_census_after(weft_lua_census *census, void *block, size_t size);

// NULL for a thread that is not listed.
weft_lua_trip *weft_lua_census_trip(const weft_lua_census *census, const lua_State *thread);
// Visits each thread: start `*cursor` at 0, and stop at NULL.
weft_lua_trip *weft_lua_census_next(const weft_lua_census *census, size_t *cursor,
                                    lua_State **thread);
