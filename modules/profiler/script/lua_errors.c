// Ends the zones that an error skips on its way to pcall or xpcall.
#include "script/lua_zones.h"

static const char serial_box_key = 0; // in the registry: a table that has the serial number at 1

static uint32_t current_zone_serial(void) {
    return atomic_load_explicit(&weft_lua_zone_serial, memory_order_relaxed);
}

// ---- Twins, which add no call to the stack ---------------------------------------------------

// The context is the serial number, which is even, plus 1 if a handler lies under the results.
static int finish_protected_call(lua_State *lua, int status, intptr_t context) {
    if (status == LUA_OK || status == LUA_YIELD) {
        return lua_gettop(lua) - (context & 1 ? 2 : 0);
    }
    weft_lua_zones_unwind(lua, (uint32_t)context & ~1u);
    lua_pushboolean(lua, false);
    lua_insert(lua, -2);
    return 2;
}

static int twin_of_pcall(lua_State *lua) {
    const int count = lua_gettop(lua);
    if (!count) {
        luaL_checkany(lua, 1);
    }
    const intptr_t context = (intptr_t)current_zone_serial();
    lua_pushboolean(lua, true);
    lua_insert(lua, 1);
    const int status =
        weft_lua_53_pcallk(lua, count - 1, LUA_MULTRET, 0, context, finish_protected_call);
    return finish_protected_call(lua, status, context);
}

static int twin_of_xpcall(lua_State *lua) {
    const int count = lua_gettop(lua);
    luaL_checktype(lua, 2, LUA_TFUNCTION);
    const intptr_t context = (intptr_t)current_zone_serial() + 1;
    lua_pushboolean(lua, true);
    lua_insert(lua, 3);
    lua_pushvalue(lua, 1);
    lua_insert(lua, 4);
    const int status =
        weft_lua_53_pcallk(lua, count - 2, LUA_MULTRET, 2, context, finish_protected_call);
    return finish_protected_call(lua, status, context);
}

// Nothing yields across these in Lua 5.1, so the originals can run in the twin's own frame.
static int run_in_this_frame(lua_State *lua, lua_CFunction original) {
    const uint32_t serial = current_zone_serial();
    const int results = original(lua);
    if (serial != current_zone_serial() && !lua_toboolean(lua, -results)) {
        weft_lua_zones_unwind(lua, serial);
    }
    return results;
}

static int old_twin_of_pcall(lua_State *lua) {
    return run_in_this_frame(lua, weft_lua_standard_pcall(false));
}

static int old_twin_of_xpcall(lua_State *lua) {
    return run_in_this_frame(lua, weft_lua_standard_pcall(true));
}

static lua_CFunction twin_for(bool with_handler) {
    if (weft_lua_has_old_api()) {
        return with_handler ? old_twin_of_xpcall : old_twin_of_pcall;
    }
    return with_handler ? twin_of_xpcall : twin_of_pcall;
}

// Pushes the globals, the function's name and its value.
static void push_protector(lua_State *lua, bool with_handler) {
    lua_pushglobaltable(lua);
    lua_pushstring(lua, with_handler ? "xpcall" : "pcall");
    lua_pushvalue(lua, -1);
    lua_rawget(lua, -3);
}

void weft_lua_errors_open(lua_State *lua) {
    const int top = lua_gettop(lua);
    for (int with_handler = 0; with_handler <= 1; with_handler++) {
        const lua_CFunction standard = weft_lua_standard_pcall(with_handler);
        push_protector(lua, with_handler);
        if (standard && lua_tocfunction(lua, -1) == standard) {
            lua_pop(lua, 1);
            lua_pushcfunction(lua, twin_for(with_handler));
            lua_rawset(lua, -3);
        }
        lua_settop(lua, top);
    }
}

// ---- Wrappers, for LuaJIT's functions and a host's own ---------------------------------------

void weft_lua_run_own(lua_State *lua, const char *source, int arguments, int results) {
    if (luaL_loadbufferx(lua, source, strlen(source), WEFT_LUA_OWN_CHUNK, "t") != LUA_OK) {
        lua_error(lua);
    }
    lua_insert(lua, -1 - arguments);
    lua_call(lua, arguments, results);
}

static int unwind_to_serial(lua_State *lua) {
    weft_lua_zones_unwind(lua, (uint32_t)lua_tonumber(lua, 1));
    return 0;
}

// A call that succeeds stays in Lua, where LuaJIT can compile it.
static bool wrap_protector(lua_State *lua, bool with_handler) {
    static const char source[] = "local original, box, unwind = ...\n"
                                 "local function finish(serial, ok, ...)\n"
                                 "  if not ok then unwind(serial) end\n"
                                 "  return ok, ...\n"
                                 "end\n"
                                 "return function(...) return finish(box[1], original(...)) end\n";
    const int top = lua_gettop(lua);
    push_protector(lua, with_handler);
    const bool needs_wrapper =
        lua_isfunction(lua, -1) && lua_tocfunction(lua, -1) != twin_for(with_handler);
    if (needs_wrapper) {
        lua_rawgetp(lua, LUA_REGISTRYINDEX, &serial_box_key);
        lua_pushcfunction(lua, unwind_to_serial);
        weft_lua_run_own(lua, source, 3, 1);
        lua_rawset(lua, -3);
    }
    lua_settop(lua, top);
    return needs_wrapper;
}

void weft_lua_errors_follow(lua_State *lua, weft_prof *prof, bool is_push) {
    if (is_push && !prof->has_pushed) {
        lua_createtable(lua, 1, 0);
        lua_rawsetp(lua, LUA_REGISTRYINDEX, &serial_box_key);
        prof->has_pushed = true;
        prof->has_wrapped_pcall = wrap_protector(lua, false);
        prof->has_wrapped_pcall |= wrap_protector(lua, true);
    }
    if (prof->has_wrapped_pcall) {
        lua_rawgetp(lua, LUA_REGISTRYINDEX, &serial_box_key);
        lua_pushnumber(lua, current_zone_serial());
        lua_rawseti(lua, -2, 1);
        lua_pop(lua, 1);
    }
}
