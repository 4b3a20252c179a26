// Keeps Lua's zones right across errors and coroutines.
#include "script/lua_zones.h"

#include "record/fiber.h"
#include "record/zone.h"

static const char zones_metatable[] = "weft.zones";

// After the engine's own fibers, in the list of lanes.
enum { COROUTINE_GROUP = 1000 };

static void enter_coroutine(weft_lua_zones *zones) {
    if (!zones->is_coroutine || zones->entered) {
        return;
    }
    weft_prof *prof = zones->prof;
    if (!zones->fiber.id) {
        zones->fiber = prof->spare_fiber_count
                           ? prof->spare_fibers[--prof->spare_fiber_count]
                           : weft_fiber_create("Lua coroutine", COROUTINE_GROUP);
    }
    zones->resumer = weft_fiber_current();
    zones->entered = true;
    weft_fiber_enter(zones->fiber);
}

static void resume_zones(weft_lua_zones *zones) {
    if (zones && zones->depth) {
        enter_coroutine(zones);
    }
}

// With no zone open the fiber is set aside for the next coroutine, which keeps the lanes few.
static void suspend_zones(weft_lua_zones *zones) {
    if (!zones || !zones->entered) {
        return;
    }
    zones->entered = false;
    weft_fiber_leave();
    weft_fiber_enter(zones->resumer);
    weft_prof *prof = zones->prof;
    if (!zones->depth && prof->spare_fiber_count < WEFT_SPARE_COROUTINE_FIBERS) {
        prof->spare_fibers[prof->spare_fiber_count++] = zones->fiber;
        zones->fiber = (weft_fiber){0};
    }
}

static void end_zones_to(weft_lua_zones *zones, size_t depth) {
    resume_zones(zones);
    while (zones->depth > depth) {
        const weft_zone zone = zones->stack[--zones->depth].zone;
        if (weft_zone_is_open(zone)) {
            weft_zone_end(zone);
        }
    }
    if (!zones->depth) {
        suspend_zones(zones);
    }
}

// An error that the host caught skips pops, and the end of the host's own zone then closes those
// zones. This takes them off the stack here too.
static void forget_closed_zones(weft_lua_zones *zones) {
    resume_zones(zones);
    for (; zones->depth; zones->depth--) {
        const weft_lua_zone *top = &zones->stack[zones->depth - 1];
        if (top->scoped || !top->anchor.id || weft_zone_is_open(top->anchor)) {
            break;
        }
    }
}

void weft_lua_zones_begin(lua_State *lua, weft_lua_zones *zones, const weft_source *source,
                          bool scoped) {
    forget_closed_zones(zones);
    if (zones->depth == WEFT_MAX_LUA_DEPTH) {
        luaL_error(lua, "%d zones are open already; is a prof.pop() missing?", WEFT_MAX_LUA_DEPTH);
    }
    enter_coroutine(zones);
    const weft_zone zone = weft_zone_begin(source);
    zones->stack[zones->depth++] =
        (weft_lua_zone){zone, zone.id ? zone : weft_zone_innermost_(), scoped};
}

bool weft_lua_zones_pop(weft_lua_zones *zones) {
    forget_closed_zones(zones);
    const bool has_one = zones->depth && !zones->stack[zones->depth - 1].scoped;
    end_zones_to(zones, zones->depth - has_one);
    return has_one;
}

// On a normal return, zones pushed inside and not popped are reported by the scoped zone's end.
static int close_scoped_zone(lua_State *lua) {
    weft_lua_zones *zones = lua_touserdata(lua, 1);
    size_t depth = zones->depth;
    while (depth && !zones->stack[depth - 1].scoped) {
        depth--;
    }
    if (depth) {
        resume_zones(zones);
        if (lua_isnil(lua, 2) && weft_zone_is_open(zones->stack[depth - 1].zone)) {
            weft_zone_end(zones->stack[depth - 1].zone);
        }
        end_zones_to(zones, depth - 1);
    }
    return 0;
}

// A coroutine that was abandoned with zones open has them closed and reported.
static int collect_zones(lua_State *lua) {
    weft_lua_zones *zones = lua_touserdata(lua, 1);
    const weft_fiber fiber = zones->fiber;
    zones->depth = 1; // so that the fiber is not set aside
    suspend_zones(zones);
    zones->depth = 0;
    zones->fiber = (weft_fiber){0};
    weft_fiber_destroy(fiber);
    return 0;
}

// The zones of the Lua thread at `index`, or NULL if it has never had any.
static weft_lua_zones *zones_of_thread(lua_State *lua, int index) {
    index = lua_absindex(lua, index);
    lua_getiuservalue(lua, lua_upvalueindex(1), 1);
    lua_pushvalue(lua, index);
    lua_rawget(lua, -2);
    weft_lua_zones *zones = lua_touserdata(lua, -1);
    lua_pop(lua, 2);
    return zones;
}

static weft_lua_zones *running_zones(lua_State *lua) {
    lua_pushthread(lua);
    weft_lua_zones *zones = zones_of_thread(lua, -1);
    lua_pop(lua, 1);
    return zones;
}

weft_lua_zones *weft_lua_zones_push(lua_State *lua) {
    lua_getiuservalue(lua, lua_upvalueindex(1), 1);
    const bool is_main = lua_pushthread(lua);
    if (lua_rawget(lua, -2) == LUA_TNIL) {
        lua_pop(lua, 1);
        weft_lua_zones *zones = lua_newuserdatauv(lua, sizeof *zones, 0);
        *zones = (weft_lua_zones){.prof = weft_prof_of(lua), .is_coroutine = !is_main};
        luaL_setmetatable(lua, zones_metatable);
        lua_pushthread(lua);
        lua_pushvalue(lua, -2);
        lua_rawset(lua, -4);
    }
    lua_remove(lua, -2);
    return lua_touserdata(lua, -1);
}

// ---- Wrappers. Each has the weft_prof as its first upvalue and the original as its second. ----

static void push_original_under_arguments(lua_State *lua) {
    lua_pushvalue(lua, lua_upvalueindex(2));
    lua_insert(lua, 1);
}

static int finish_protected_call(lua_State *lua, int status, lua_KContext depth) {
    (void)status;
    luaL_checkstack(lua, 4, NULL);
    weft_lua_zones *zones = lua_toboolean(lua, 1) ? NULL : running_zones(lua);
    if (zones) {
        end_zones_to(zones, (size_t)depth);
    }
    return lua_gettop(lua);
}

// pcall and xpcall: an error ends the zones that were pushed inside.
static int wrap_protected_call(lua_State *lua) {
    luaL_checkany(lua, 1);
    weft_lua_zones *zones = running_zones(lua);
    if (zones) {
        forget_closed_zones(zones);
    }
    const lua_KContext depth = zones ? (lua_KContext)zones->depth : 0;
    push_original_under_arguments(lua);
    lua_callk(lua, lua_gettop(lua) - 1, LUA_MULTRET, depth, finish_protected_call);
    return finish_protected_call(lua, LUA_OK, depth);
}

static int finish_yield(lua_State *lua, int status, lua_KContext unused) {
    (void)status, (void)unused;
    luaL_checkstack(lua, 4, NULL);
    resume_zones(running_zones(lua));
    return lua_gettop(lua);
}

// For coroutines that the host resumes, or that were wrapped before `prof` existed.
static int wrap_yield(lua_State *lua) {
    if (lua_isyieldable(lua)) {
        suspend_zones(running_zones(lua));
    }
    push_original_under_arguments(lua);
    lua_callk(lua, lua_gettop(lua) - 1, LUA_MULTRET, 0, finish_yield);
    return finish_yield(lua, LUA_OK, 0);
}

// Calls the original, which runs the coroutine at index 1, with the arguments that follow it.
static int run_coroutine(lua_State *lua) {
    lua_State *coroutine = lua_tothread(lua, 1);
    const bool suspended = lua_status(coroutine) == LUA_YIELD;
    lua_Debug frame;
    const bool runs = suspended || !lua_getstack(coroutine, 0, &frame); // or else Lua refuses
    resume_zones(suspended ? zones_of_thread(lua, 1) : NULL);
    lua_pushvalue(lua, lua_upvalueindex(2));
    lua_insert(lua, 2);
    const int status = lua_pcall(lua, lua_gettop(lua) - 2, LUA_MULTRET, 0);
    luaL_checkstack(lua, 4, NULL);
    weft_lua_zones *zones = runs ? zones_of_thread(lua, 1) : NULL;
    if (zones && lua_status(coroutine) != LUA_YIELD) {
        end_zones_to(zones, 0);
    }
    suspend_zones(zones);
    return status == LUA_OK ? lua_gettop(lua) - 1 : lua_error(lua);
}

// coroutine.resume and coroutine.close.
static int wrap_resume(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTHREAD);
    lua_pushvalue(lua, 1);
    lua_insert(lua, 1);
    return run_coroutine(lua);
}

static int call_wrapped_coroutine(lua_State *lua) {
    lua_pushvalue(lua, lua_upvalueindex(3));
    lua_insert(lua, 1);
    return run_coroutine(lua);
}

static int wrap_wrap(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TFUNCTION);
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_pushvalue(lua, lua_upvalueindex(2));
    lua_pushvalue(lua, 1);
    lua_call(lua, 1, 1);
    // The standard function keeps its coroutine as its only upvalue. Leave any other as it is.
    const int top = lua_gettop(lua);
    if (lua_getupvalue(lua, -1, 1) && lua_isthread(lua, -1)) {
        lua_pushcclosure(lua, call_wrapped_coroutine, 3);
    } else {
        lua_settop(lua, top);
    }
    return 1;
}

// The table is on top of the stack, with the weft_prof under it.
static void wrap_field(lua_State *lua, const char *name, lua_CFunction wrapper) {
    lua_pushvalue(lua, -2);
    if (lua_getfield(lua, -2, name) == LUA_TFUNCTION) {
        lua_pushcclosure(lua, wrapper, 2);
        lua_setfield(lua, -2, name);
    } else {
        lua_pop(lua, 2);
    }
}

// An object that nothing refers to is finalised once a cycle, and then makes its successor.
static int mark_collection(lua_State *lua) {
    WEFT_INSTANT("lua gc cycle");
    lua_newuserdatauv(lua, 0, 0);
    lua_getmetatable(lua, 1);
    lua_setmetatable(lua, -2);
    return 0;
}

static void set_metamethod(lua_State *lua, const char *name, lua_CFunction function) {
    lua_pushcfunction(lua, function);
    lua_setfield(lua, -2, name);
}

void weft_prof_hook_standard_library(lua_State *lua) {
    const int prof = lua_gettop(lua);
    luaL_newmetatable(lua, zones_metatable);
    set_metamethod(lua, "__close", close_scoped_zone);
    set_metamethod(lua, "__gc", collect_zones);

    lua_newuserdatauv(lua, 0, 0);
    lua_newtable(lua);
    set_metamethod(lua, "__gc", mark_collection);
    lua_setmetatable(lua, -2);

    lua_newtable(lua); // each Lua thread's zones, under a weak key
    lua_newtable(lua);
    lua_pushliteral(lua, "k");
    lua_setfield(lua, -2, "__mode");
    lua_setmetatable(lua, -2);
    lua_setiuservalue(lua, prof, 1);

    lua_settop(lua, prof);
    lua_pushglobaltable(lua);
    wrap_field(lua, "pcall", wrap_protected_call);
    wrap_field(lua, "xpcall", wrap_protected_call);
    lua_settop(lua, prof);
    if (lua_getglobal(lua, "coroutine") == LUA_TTABLE) {
        wrap_field(lua, "resume", wrap_resume);
        wrap_field(lua, "close", wrap_resume);
        wrap_field(lua, "wrap", wrap_wrap);
        wrap_field(lua, "yield", wrap_yield);
    }
    lua_settop(lua, prof);
}
