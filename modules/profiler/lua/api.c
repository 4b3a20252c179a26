// Lua 5.4's functions, made of those that the linked Lua has.
#define WEFT_LUA_UNREDIRECTED
#include "lua/api.h"

#include "base/compiler.h"

#include <string.h>

// The symbols that only some versions have, or whose types differ. Integers of 5.3 are 64 bits.
#define OLD_SYMBOLS(X)                                                                   \
    X(old_call, lua_call, void, (lua_State *, int, int))                                 \
    X(old_pcall, lua_pcall, int, (lua_State *, int, int, int))                           \
    X(old_load, luaL_loadbuffer, int, (lua_State *, const char *, size_t, const char *)) \
    X(old_insert, lua_insert, void, (lua_State *, int))                                  \
    X(old_remove, lua_remove, void, (lua_State *, int))                                  \
    X(old_replace, lua_replace, void, (lua_State *, int))                                \
    X(old_objlen, lua_objlen, size_t, (lua_State *, int))                                \
    X(old_tonumber, lua_tonumber, double, (lua_State *, int))
#define JIT_SYMBOLS(X)                                             \
    X(jit_start, luaJIT_profile_start, void,                       \
      (lua_State *, const char *, weft_lua_jit_sampler *, void *)) \
    X(jit_stop, luaJIT_profile_stop, void, (lua_State *))
#define SYMBOLS_BEFORE_54(X) X(old_newuserdata, lua_newuserdata, void *, (lua_State *, size_t))
#define NEW_SYMBOLS(X)                                                                        \
    X(new_callk, lua_callk, void, (lua_State *, int, int, intptr_t, weft_lua_continuation *)) \
    X(new_pcallk, lua_pcallk, int,                                                            \
      (lua_State *, int, int, int, intptr_t, weft_lua_continuation *))                        \
    X(new_load, luaL_loadbufferx, int,                                                        \
      (lua_State *, const char *, size_t, const char *, const char *))                        \
    X(new_rotate, lua_rotate, void, (lua_State *, int, int))                                  \
    X(new_copy, lua_copy, void, (lua_State *, int, int))                                      \
    X(new_rawlen, lua_rawlen, size_t, (lua_State *, int))                                     \
    X(new_tonumberx, lua_tonumberx, double, (lua_State *, int, int *))                        \
    X(new_isinteger, lua_isinteger, int, (lua_State *, int))                                  \
    X(new_tointegerx, lua_tointegerx, long long, (lua_State *, int, int *))                   \
    X(new_tolstring, luaL_tolstring, const char *, (lua_State *, int, size_t *))
#define SYMBOLS_OF_54(X)                                                      \
    X(new_newuserdata, lua_newuserdatauv, void *, (lua_State *, size_t, int)) \
    X(new_toclose, lua_toclose, void, (lua_State *, int))                     \
    X(new_setuservalue, lua_setiuservalue, int, (lua_State *, int, int))

typedef void any_function(void);

#ifdef WEFT_WEAK_REFERENCE
// A weak reference is NULL where the linked Lua lacks the symbol.
#define WEAK(name, symbol, result, parameters) \
    static result name parameters WEFT_WEAK_REFERENCE(symbol);
OLD_SYMBOLS(WEAK)
JIT_SYMBOLS(WEAK)
SYMBOLS_BEFORE_54(WEAK)
NEW_SYMBOLS(WEAK)
SYMBOLS_OF_54(WEAK)
#else
// Elsewhere, the Lua is that of the headers.
#define PRESENT(name, symbol, result, parameters) \
    static result(*name) parameters = (result(*) parameters)(any_function *)symbol;
#define ABSENT(name, symbol, result, parameters) static result(*name) parameters;
#if LUA_VERSION_NUM == 501
OLD_SYMBOLS(PRESENT)
NEW_SYMBOLS(ABSENT)
#else
OLD_SYMBOLS(ABSENT)
NEW_SYMBOLS(PRESENT)
#endif
#if LUA_VERSION_NUM == 504
SYMBOLS_BEFORE_54(ABSENT)
SYMBOLS_OF_54(PRESENT)
#else
SYMBOLS_BEFORE_54(PRESENT)
SYMBOLS_OF_54(ABSENT)
#endif
#ifdef LUA_JITLIBNAME
#include <luajit.h>
JIT_SYMBOLS(PRESENT)
#else
JIT_SYMBOLS(ABSENT)
#endif
#endif

// A function that every version has, with the type that the linked one gives it. It goes through
// memory, or the compiler would hold the headers' type against the call.
// NOLINTBEGIN(bugprone-macro-parentheses): the first is a list of types
#define AS(parameters, function) \
    ((void(*) parameters)(any_function *volatile){(any_function *)(function)})
// NOLINTEND(bugprone-macro-parentheses)

enum { OLD_REGISTRY = -10000, OLD_GLOBALS = -10002, NEW_GLOBALS_SLOT = 2 };
#if LUA_VERSION_NUM == 501
enum { NEW_REGISTRY = -1001000 };
#else
enum { NEW_REGISTRY = LUA_REGISTRYINDEX };
#endif

bool weft_lua_can_call(weft_lua_kind kind) {
    switch (kind) {
    case WEFT_LUA_51:
        return old_pcall != NULL;
    case WEFT_LUA_JIT:
        return old_pcall != NULL && jit_start != NULL;
    case WEFT_LUA_53:
        return new_rotate != NULL && old_newuserdata != NULL;
    case WEFT_LUA_54:
        return new_newuserdata != NULL;
    default:
        return false;
    }
}

// ---- Calls -----------------------------------------------------------------------------------

void weft_lua_call(lua_State *lua, int arguments, int results) {
    if (weft_lua_has_old_api()) {
        old_call(lua, arguments, results);
    } else {
        new_callk(lua, arguments, results, 0, NULL);
    }
}

int weft_lua_pcall(lua_State *lua, int arguments, int results, int handler) {
    return weft_lua_has_old_api() ? old_pcall(lua, arguments, results, handler)
                                  : new_pcallk(lua, arguments, results, handler, 0, NULL);
}

int weft_lua_load(lua_State *lua, const char *text, size_t size, const char *name,
                  const char *mode) {
    if (!weft_lua_has_old_api()) {
        return new_load(lua, text, size, name, mode);
    }
    // LuaJIT passes over a byte-order mark and a "#" line, and then refuses a binary chunk itself.
    const bool is_binary = size && *text == '\033';
    if (mode && !strchr(mode, is_binary ? 'b' : 't')) {
        lua_pushfstring(lua, "attempt to load a %s chunk (mode is '%s')",
                        is_binary ? "binary" : "text", mode);
        return LUA_ERRSYNTAX;
    }
    return old_load(lua, text, size, name);
}

int weft_lua_53_pcallk(lua_State *lua, int arguments, int results, int handler, intptr_t context,
                       weft_lua_continuation *finish) {
    return new_pcallk(lua, arguments, results, handler, context, finish);
}

void weft_lua_54_callk(lua_State *lua, int arguments, int results, weft_lua_continuation *finish) {
    new_callk(lua, arguments, results, 0, finish);
}

void weft_lua_54_toclose(lua_State *lua, int index) {
    new_toclose(lua, index);
}

void weft_lua_54_setuservalue(lua_State *lua, int index) {
    new_setuservalue(lua, index, 1);
}

void weft_lua_jit_profile_start(lua_State *lua, const char *mode, weft_lua_jit_sampler *take,
                                void *context) {
    jit_start(lua, mode, take, context);
}

void weft_lua_jit_profile_stop(lua_State *lua) {
    jit_stop(lua);
}

// ---- The stack -------------------------------------------------------------------------------

int weft_lua_absindex(lua_State *lua, int index) {
    const int registry = weft_lua_has_old_api() ? OLD_REGISTRY : NEW_REGISTRY;
    return index > 0 || index <= registry ? index : lua_gettop(lua) + index + 1;
}

void weft_lua_insert(lua_State *lua, int index) {
    if (weft_lua_has_old_api()) {
        old_insert(lua, index);
    } else {
        new_rotate(lua, index, 1);
    }
}

void weft_lua_remove(lua_State *lua, int index) {
    if (weft_lua_has_old_api()) {
        old_remove(lua, index);
    } else {
        new_rotate(lua, index, -1);
        lua_pop(lua, 1);
    }
}

void weft_lua_replace(lua_State *lua, int index) {
    if (weft_lua_has_old_api()) {
        old_replace(lua, index);
    } else {
        new_copy(lua, -1, index);
        lua_pop(lua, 1);
    }
}

// ---- Numbers ---------------------------------------------------------------------------------

lua_Number weft_lua_tonumber(lua_State *lua, int index) {
    return weft_lua_has_old_api() ? old_tonumber(lua, index) : new_tonumberx(lua, index, NULL);
}

lua_Integer weft_lua_tointegerx(lua_State *lua, int index, int *is_whole) {
    if (!weft_lua_has_old_api()) {
        return (lua_Integer)new_tointegerx(lua, index, is_whole);
    }
    const double number = old_tonumber(lua, index);
    const bool fits = lua_isnumber(lua, index) && number >= -0x1p63 && number < 0x1p63;
    const bool whole = fits && number == (double)(long long)number;
    if (is_whole) {
        *is_whole = whole;
    }
    return whole ? (lua_Integer)(long long)number : 0;
}

bool weft_lua_isinteger(lua_State *lua, int index) {
    if (!weft_lua_has_old_api()) {
        return new_isinteger(lua, index);
    }
    int is_whole;
    weft_lua_tointegerx(lua, index, &is_whole);
    return is_whole && lua_type(lua, index) == LUA_TNUMBER;
}

int weft_lua_typeerror(lua_State *lua, int argument, const char *expected) {
    const char *given = luaL_typename(lua, argument);
    return luaL_argerror(lua, argument,
                         lua_pushfstring(lua, "%s expected, got %s", expected, given));
}

lua_Integer weft_lua_checkinteger(lua_State *lua, int argument) {
    int is_whole;
    const lua_Integer value = weft_lua_tointegerx(lua, argument, &is_whole);
    if (!is_whole && lua_isnumber(lua, argument)) {
        luaL_argerror(lua, argument, "number has no integer representation");
    } else if (!is_whole) {
        weft_lua_typeerror(lua, argument, "number");
    }
    return value;
}

lua_Integer weft_lua_optinteger(lua_State *lua, int argument, lua_Integer absent) {
    return lua_isnoneornil(lua, argument) ? absent : weft_lua_checkinteger(lua, argument);
}

void weft_lua_pushinteger(lua_State *lua, lua_Integer value) {
    if (weft_lua_has_old_api()) {
        lua_pushnumber(lua, (lua_Number)value);
    } else {
        AS((lua_State *, long long), lua_pushinteger)(lua, value);
    }
}

// ---- Strings and userdata --------------------------------------------------------------------

size_t weft_lua_rawlen(lua_State *lua, int index) {
    if (!weft_lua_has_old_api()) {
        return new_rawlen(lua, index);
    }
    // Lua 5.1 would turn a number into a string where it lies.
    return lua_type(lua, index) == LUA_TNUMBER ? 0 : old_objlen(lua, index);
}

const char *weft_lua_pushlstring(lua_State *lua, const char *text, size_t length) {
    lua_pushlstring(lua, length ? text : "", length);
    return lua_tostring(lua, -1);
}

const char *weft_lua_pushstring(lua_State *lua, const char *text) {
    lua_pushstring(lua, text);
    return lua_tostring(lua, -1);
}

const char *weft_lua_tolstring(lua_State *lua, int index, size_t *length) {
    if (!weft_lua_has_old_api()) {
        return new_tolstring(lua, index, length);
    }
    if (luaL_callmeta(lua, index, "__tostring")) {
        if (!lua_isstring(lua, -1)) {
            luaL_error(lua, "'__tostring' must return a string");
        }
    } else if (lua_isstring(lua, index)) {
        lua_pushvalue(lua, index);
    } else if (lua_isboolean(lua, index)) {
        lua_pushstring(lua, lua_toboolean(lua, index) ? "true" : "false");
    } else if (lua_isnil(lua, index)) {
        lua_pushstring(lua, "nil");
    } else {
        lua_pushfstring(lua, "%s: %p", luaL_typename(lua, index), lua_topointer(lua, index));
    }
    return lua_tolstring(lua, -1, length);
}

void *weft_lua_newuserdata(lua_State *lua, size_t size) {
    return weft_lua_linked() == WEFT_LUA_54 ? new_newuserdata(lua, size, 1)
                                            : old_newuserdata(lua, size);
}

// ---- Tables ----------------------------------------------------------------------------------

int weft_lua_getfield(lua_State *lua, int index, const char *key) {
    lua_getfield(lua, index, key);
    return lua_type(lua, -1);
}

int weft_lua_rawget(lua_State *lua, int index) {
    lua_rawget(lua, index);
    return lua_type(lua, -1);
}

int weft_lua_rawgeti(lua_State *lua, int index, lua_Integer position) {
    if (weft_lua_has_old_api()) {
        AS((lua_State *, int, int), lua_rawgeti)(lua, index, (int)position);
    } else {
        AS((lua_State *, int, long long), lua_rawgeti)(lua, index, position);
    }
    return lua_type(lua, -1);
}

void weft_lua_rawseti(lua_State *lua, int index, lua_Integer position) {
    if (weft_lua_has_old_api()) {
        AS((lua_State *, int, int), lua_rawseti)(lua, index, (int)position);
    } else {
        AS((lua_State *, int, long long), lua_rawseti)(lua, index, position);
    }
}

int weft_lua_rawgetp(lua_State *lua, int index, const void *key) {
    index = weft_lua_absindex(lua, index);
    lua_pushlightuserdata(lua, (void *)key);
    return weft_lua_rawget(lua, index);
}

void weft_lua_rawsetp(lua_State *lua, int index, const void *key) {
    index = weft_lua_absindex(lua, index);
    lua_pushlightuserdata(lua, (void *)key);
    weft_lua_insert(lua, -2);
    lua_rawset(lua, index);
}

int weft_lua_getsubtable(lua_State *lua, int index, const char *key) {
    index = weft_lua_absindex(lua, index);
    // Raw, since a host's strict globals would take the look-up for a slip.
    lua_pushstring(lua, key);
    if (weft_lua_rawget(lua, index) == LUA_TTABLE) {
        return true;
    }
    lua_pop(lua, 1);
    lua_newtable(lua);
    lua_pushstring(lua, key);
    lua_pushvalue(lua, -2);
    lua_rawset(lua, index);
    return false;
}

void weft_lua_pushglobaltable(lua_State *lua) {
    if (weft_lua_has_old_api()) {
        lua_pushvalue(lua, OLD_GLOBALS);
    } else {
        weft_lua_rawgeti(lua, NEW_REGISTRY, NEW_GLOBALS_SLOT);
    }
}

int weft_lua_getglobal(lua_State *lua, const char *name) {
    weft_lua_pushglobaltable(lua);
    const int type = weft_lua_getfield(lua, -1, name);
    weft_lua_remove(lua, -2);
    return type;
}

void weft_lua_setglobal(lua_State *lua, const char *name) {
    weft_lua_pushglobaltable(lua);
    weft_lua_insert(lua, -2);
    lua_setfield(lua, -2, name);
    lua_pop(lua, 1);
}
