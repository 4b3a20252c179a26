// Follows the coroutines that have zones open, and no others, with the coroutine library left as it
// is. When one is entered, a trip is set on its resumer, and when it has yielded, on itself. A
// yield to the host is noticed by the thread's next mark (record/guest.h).
#include "script/lua_zones.h"

#include "record/guest.h"
#include "record/zone.h"
#include "script/lua_sampler.h"

// After the engine's own fibers, in the list of lanes.
enum { COROUTINE_GROUP = 1000 };

// Lua allows about this many nested resumes.
enum { MAX_RESUMERS = 200 };

static void after_switch(lua_State *lua, lua_Debug *event);

static bool has_trips(void) {
    return weft_lua_linked() != WEFT_LUA_JIT; // whose threads all share one hook
}

static void set_switch_trip(weft_lua_zones *zones) {
    weft_prof *prof = zones->prof;
    prof->is_changing_hooks++;
    weft_lua_sampler_release(prof, zones->thread);
    weft_lua_trip_set(&zones->trip, zones->thread, after_switch, 0);
    prof->latest_trip = zones->trip;
    prof->is_changing_hooks--;
}

// It may be asked from inside Lua's allocator, when LuaJIT's frames cannot be read.
static weft_guest_state ask_coroutine(void *context) {
    weft_lua_zones *zones = context;
    const int status = lua_status(zones->thread);
    if (status == LUA_YIELD && has_trips()) {
        set_switch_trip(zones);
    }
    if (status == LUA_YIELD) {
        return WEFT_GUEST_WAITS;
    }
    const bool runs = has_trips() ? weft_lua_is_active(zones->thread) : status == LUA_OK;
    return runs ? WEFT_GUEST_RUNS : WEFT_GUEST_ENDED;
}

// With no zone open the fiber is set aside for the next coroutine, which keeps the lanes few.
static void drop_innermost(lua_State *lua, weft_prof *prof) {
    weft_lua_zones *zones = prof->innermost_coroutine;
    weft_guest_leave(zones->fiber);
    if (!zones->depth && prof->spare_fiber_count < WEFT_SPARE_COROUTINE_FIBERS) {
        prof->spare_fibers[prof->spare_fiber_count++] = zones->fiber;
        zones->fiber = (weft_fiber){0};
    }
    prof->innermost_coroutine = zones->outer;
    zones->entered = false;
    lua_pushboolean(lua, false);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, &prof->entered_keys[--prof->entered_count]);
}

static void leave_stopped_coroutines(lua_State *lua, weft_prof *prof) {
    weft_lua_zones *zones;
    while ((zones = prof->innermost_coroutine) && !weft_lua_is_active(zones->thread)) {
        weft_guests_settle();
        if (lua_status(zones->thread) == LUA_YIELD) {
            ask_coroutine(zones); // since the thread may have been in another fiber
        } else {
            // Only in LuaJIT can the thread still be in the fiber, whose zones then end here.
            while (zones->depth && weft_zone_is_open(zones->stack[--zones->depth].zone)) {
                weft_zone_end(zones->stack[zones->depth].zone);
            }
            zones->depth = 0;
        }
        drop_innermost(lua, prof);
    }
}

// The nearest of the coroutine's resumers that can be found, or NULL if the host resumed it.
static lua_State *find_resumer(const weft_lua_zones *zones) {
    lua_State *resumer = zones->outer ? zones->outer->thread : zones->prof->lua;
    if (!weft_lua_is_active(resumer)) {
        return NULL;
    }
    for (int i = 0; i < MAX_RESUMERS; i++) {
        lua_State *next = weft_lua_resumed_by(resumer);
        if (!next || next == zones->thread) {
            break;
        }
        resumer = next;
    }
    return resumer;
}

static int before_yield(lua_State *lua) {
    weft_lua_zones *zones = weft_lua_zones_find(lua);
    const bool has_zones = zones && zones->depth;
    if (has_zones) {
        weft_lua_coroutine_follow(lua, zones, false);
        weft_lua_coroutine_leave(lua, zones);
    }
    lua_pushboolean(lua, has_zones);
    return 1;
}

static int after_yield(lua_State *lua) {
    weft_lua_coroutine_follow(lua, weft_lua_zones_find(lua), false);
    return lua_gettop(lua);
}

// LuaJIT's stand-in for the trips. A tail call leaves no trace there.
static void wrap_yield(lua_State *lua) {
    static const char source[] = "local before, after, library = ...\n"
                                 "local yield = library.yield\n"
                                 "function library.yield(...)\n"
                                 "  if before() then return after(yield(...)) end\n"
                                 "  return yield(...)\n"
                                 "end\n";
    const int top = lua_gettop(lua);
    lua_pushcfunction(lua, before_yield);
    lua_pushcfunction(lua, after_yield);
    lua_pushglobaltable(lua);
    lua_pushliteral(lua, "coroutine");
    if (lua_rawget(lua, -2) == LUA_TTABLE) {
        lua_remove(lua, -2);
        weft_lua_run_own(lua, source, 3, 0);
    }
    lua_settop(lua, top);
}

static void enter_fiber_of(weft_lua_zones *zones) {
    weft_prof *prof = zones->prof;
    if (!zones->fiber.id && prof->spare_fiber_count) {
        zones->fiber = prof->spare_fibers[--prof->spare_fiber_count];
    }
    if (zones->fiber.id && weft_guest_enter(zones->fiber, ask_coroutine, zones)) {
        return;
    }
    // Any old one is still on a thread that has made no mark since it ran this state.
    weft_guest_destroy(zones->fiber);
    zones->fiber = weft_fiber_create("Lua coroutine", COROUTINE_GROUP);
    weft_guest_enter(zones->fiber, ask_coroutine, zones);
}

static void add_entered(lua_State *lua, weft_lua_zones *zones) {
    weft_prof *prof = zones->prof;
    if (!has_trips() && !prof->has_wrapped_yield) {
        prof->has_wrapped_yield = true;
        wrap_yield(lua);
    }
    lua_pushthread(lua);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, &prof->entered_keys[prof->entered_count]);
    prof->entered_count++;
    zones->outer = prof->innermost_coroutine;
    zones->entered = true;
    prof->innermost_coroutine = zones;
    lua_State *resumer = has_trips() ? find_resumer(zones) : NULL;
    weft_lua_zones *waiting = resumer ? weft_lua_zones_of(lua, prof, resumer) : NULL;
    if (waiting) {
        set_switch_trip(waiting);
    }
}

void weft_lua_coroutine_follow(lua_State *lua, weft_lua_zones *zones, bool is_beginning) {
    weft_prof *prof = zones->prof;
    leave_stopped_coroutines(lua, prof);
    if (!zones->is_coroutine || !(zones->depth || is_beginning)) {
        return;
    }
    if (!zones->entered && prof->entered_count < WEFT_MAX_ENTERED_COROUTINES) {
        add_entered(lua, zones);
    }
    if (zones == prof->innermost_coroutine) {
        enter_fiber_of(zones);
    }
}

void weft_lua_coroutine_leave(lua_State *lua, weft_lua_zones *zones) {
    if (zones == zones->prof->innermost_coroutine) {
        drop_innermost(lua, zones->prof);
    }
}

static void after_switch(lua_State *lua, lua_Debug *event) {
    weft_prof *prof = weft_prof_find(lua);
    weft_lua_zones *zones = weft_lua_zones_find(lua);
    prof->is_changing_hooks++;
    weft_lua_trip inherited = prof->latest_trip; // by a thread that was made while it was set
    const lua_Hook own_hook =
        weft_lua_trip_clear(zones && zones->trip.set_mask ? &zones->trip : &inherited, lua, event);
    prof->is_changing_hooks--;
    if (zones) {
        weft_lua_coroutine_follow(lua, zones, false);
    }
    if (own_hook) {
        own_hook(lua, event);
    }
}

bool weft_lua_coroutine_has_hook(lua_Hook hook) {
    return hook == after_switch;
}

// A coroutine that was abandoned with zones open has them closed and reported.
void weft_lua_coroutine_forget(lua_State *lua, weft_lua_zones *zones) {
    weft_prof *prof = zones->prof;
    weft_guests_settle();
    while (zones->entered) { // only when the state is closing
        drop_innermost(lua, prof);
    }
    const bool was_closed =
        weft_lua_linked() == WEFT_LUA_54 && zones->depth && lua_status(zones->thread) != LUA_YIELD;
    if (was_closed && zones->fiber.id) {
        weft_guest_enter(zones->fiber, ask_coroutine, zones);
        weft_guests_settle();
    }
    weft_guest_destroy(zones->fiber);
    zones->fiber = (weft_fiber){0};
    zones->depth = 0;
}
