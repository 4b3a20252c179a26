// Each Lua thread's stack of zones.
#include "script/lua_zones.h"

#include "record/zone.h"

atomic_uint weft_lua_zone_serial;

// Keys of the registry.
static const char zones_by_thread_key = 0, zones_metatable_key = 0;

static void end_zones_to(lua_State *lua, weft_lua_zones *zones, size_t depth) {
    while (zones->depth > depth) {
        const weft_zone zone = zones->stack[--zones->depth].zone;
        if (weft_zone_is_open(zone)) {
            weft_zone_end(zone);
        }
    }
    if (!zones->depth) {
        weft_lua_coroutine_leave(lua, zones);
    }
}

// An error that the host caught skips pops, and the end of the host's own zone then closes those
// zones. This takes them off the stack here too.
static void forget_closed_zones(weft_lua_zones *zones) {
    for (; zones->depth; zones->depth--) {
        const weft_lua_zone *top = &zones->stack[zones->depth - 1];
        if (top->scoped || !top->anchor.id || weft_zone_is_open(top->anchor)) {
            break;
        }
    }
}

void weft_lua_zones_begin(lua_State *lua, weft_lua_zones *zones, const weft_source *source,
                          bool scoped) {
    weft_lua_coroutine_follow(lua, zones, true);
    forget_closed_zones(zones);
    if (zones->depth == WEFT_MAX_LUA_DEPTH) {
        luaL_error(lua, "%d zones are open already; is a prof.pop() missing?", WEFT_MAX_LUA_DEPTH);
    }
    const uint32_t serial =
        atomic_fetch_add_explicit(&weft_lua_zone_serial, 2, memory_order_relaxed);
    const weft_zone zone = weft_zone_begin(source);
    zones->stack[zones->depth++] =
        (weft_lua_zone){zone, zone.id ? zone : weft_zone_innermost_(), serial, scoped};
    weft_lua_errors_follow(lua, zones->prof, !scoped);
}

bool weft_lua_zones_pop(lua_State *lua, weft_lua_zones *zones) {
    weft_lua_coroutine_follow(lua, zones, false);
    forget_closed_zones(zones);
    const bool has_one = zones->depth && !zones->stack[zones->depth - 1].scoped;
    end_zones_to(lua, zones, zones->depth - has_one);
    return has_one;
}

void weft_lua_zones_end_scope(lua_State *lua, weft_lua_zones *zones, bool failed) {
    weft_lua_coroutine_follow(lua, zones, false);
    size_t depth = zones->depth;
    while (depth && !zones->stack[depth - 1].scoped) {
        depth--;
    }
    if (!depth) {
        return;
    }
    if (!failed && weft_zone_is_open(zones->stack[depth - 1].zone)) {
        weft_zone_end(zones->stack[depth - 1].zone);
    }
    end_zones_to(lua, zones, depth - 1);
}

void weft_lua_zones_unwind(lua_State *lua, uint32_t serial) {
    if (serial == atomic_load_explicit(&weft_lua_zone_serial, memory_order_relaxed)) {
        return;
    }
    weft_lua_zones *zones = lua_checkstack(lua, 8) ? weft_lua_zones_find(lua) : NULL;
    if (!zones) {
        return;
    }
    weft_lua_coroutine_follow(lua, zones, false);
    // As ages, so that the numbers may wrap around.
    const uint32_t now = atomic_load_explicit(&weft_lua_zone_serial, memory_order_relaxed);
    size_t depth = zones->depth;
    while (depth && now - zones->stack[depth - 1].serial <= now - serial) {
        depth--;
    }
    end_zones_to(lua, zones, depth);
}

static int close_scoped_zone(lua_State *lua) {
    weft_lua_zones_end_scope(lua, lua_touserdata(lua, 1), !lua_isnil(lua, 2));
    return 0;
}

static int collect_zones(lua_State *lua) {
    weft_lua_coroutine_forget(lua, lua_touserdata(lua, 1));
    return 0;
}

weft_lua_zones *weft_lua_zones_find(lua_State *lua) {
    lua_rawgetp(lua, LUA_REGISTRYINDEX, &zones_by_thread_key);
    lua_pushthread(lua);
    lua_rawget(lua, -2);
    weft_lua_zones *zones = lua_touserdata(lua, -1);
    lua_pop(lua, 2);
    return zones;
}

// Replaces the thread on top of the stack with its zones.
static weft_lua_zones *zones_for_top(lua_State *lua, weft_prof *prof, bool is_main) {
    const int thread = lua_gettop(lua), table = thread + 1;
    lua_rawgetp(lua, LUA_REGISTRYINDEX, &zones_by_thread_key);
    lua_pushvalue(lua, thread);
    if (lua_rawget(lua, table) == LUA_TNIL) {
        weft_lua_zones *zones = lua_newuserdata(lua, sizeof *zones);
        memset(zones, 0, offsetof(weft_lua_zones, stack));
        zones->prof = prof;
        zones->thread = lua_tothread(lua, thread);
        zones->is_coroutine = !is_main;
        lua_rawgetp(lua, LUA_REGISTRYINDEX, &zones_metatable_key);
        lua_setmetatable(lua, -2);
        if (weft_lua_linked() == WEFT_LUA_54) { // so that the finalizer can see how it ended
            lua_pushvalue(lua, thread);
            weft_lua_54_setuservalue(lua, -2);
        }
        lua_pushvalue(lua, thread);
        lua_pushvalue(lua, -2);
        lua_rawset(lua, table);
    }
    lua_replace(lua, thread);
    lua_settop(lua, thread);
    return lua_touserdata(lua, thread);
}

weft_lua_zones *weft_lua_zones_push(lua_State *lua, weft_prof *prof) {
    const bool is_main = lua_pushthread(lua);
    return zones_for_top(lua, prof, is_main);
}

weft_lua_zones *weft_lua_zones_of(lua_State *lua, weft_prof *prof, lua_State *thread) {
    if (!lua_checkstack(thread, 1)) {
        return NULL;
    }
    const bool is_main = lua_pushthread(thread);
    lua_xmove(thread, lua, 1);
    weft_lua_zones *zones = zones_for_top(lua, prof, is_main);
    lua_pop(lua, 1);
    return zones;
}

// An object that nothing refers to is finalised once a cycle, and then makes its successor.
static int mark_collection(lua_State *lua) {
    WEFT_INSTANT("lua gc cycle");
    lua_newuserdata(lua, 0);
    lua_getmetatable(lua, 1);
    lua_setmetatable(lua, -2);
    return 0;
}

static void set_metamethod(lua_State *lua, const char *name, lua_CFunction function) {
    lua_pushcfunction(lua, function);
    lua_setfield(lua, -2, name);
}

void weft_prof_open_zones(lua_State *lua) {
    lua_newtable(lua);
    set_metamethod(lua, "__close", close_scoped_zone);
    set_metamethod(lua, "__gc", collect_zones);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, &zones_metatable_key);

    lua_newuserdata(lua, 0);
    lua_newtable(lua);
    set_metamethod(lua, "__gc", mark_collection);
    lua_setmetatable(lua, -2);
    lua_pop(lua, 1);

    lua_newtable(lua);
    lua_newtable(lua);
    lua_pushliteral(lua, "k");
    lua_setfield(lua, -2, "__mode");
    lua_setmetatable(lua, -2);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, &zones_by_thread_key);

    weft_lua_errors_open(lua);
}
