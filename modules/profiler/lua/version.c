// Finds out which Lua the program is linked with, through functions that every version has.
#define WEFT_LUA_UNREDIRECTED
#include "lua/api.h"

#include "base/error.h"
#include "base/os.h"
#include "base/text.h"

#include <string.h>

atomic_int weft_lua_known_kind;

// Written once under the lock, before the kind is.
static struct {
    char name[32];
    const char *objection; // to a version that is otherwise supported
    lua_CFunction pcall, xpcall;
    size_t countdown_offset; // in a lua_State
} linked_lua;
static weft_mutex linked_lua_lock = WEFT_MUTEX_INIT;

static void push_base_field(lua_State *lua, int base, const char *name) {
    lua_pushstring(lua, name);
    lua_rawget(lua, base);
}

// LUA_32BITS changes the arguments of every function that takes a number.
static bool has_wide_numbers(lua_State *lua, weft_lua_kind kind) {
    lua_pushnumber(lua, 1e100);
    if (strcmp(lua_tostring(lua, -1), "1e+100") != 0) {
        return false;
    }
    if (kind < WEFT_LUA_53) {
        return true;
    }
    void (*volatile push_integer)(void) = (void (*)(void))lua_pushinteger;
    ((void (*)(lua_State *, long long))push_integer)(lua, 1LL << 40);
    return strcmp(lua_tostring(lua, -1), "1099511627776") == 0;
}

static void never_called(lua_State *lua, lua_Debug *event) {
    (void)lua, (void)event;
}

// A hook's count and what is left of it lie side by side. The main thread's block is far larger
// than the part that is searched.
static bool find_countdown(lua_State *lua) {
    static const int counts[2] = {0x57656674, 0x57656674};
    lua_sethook(lua, never_called, LUA_MASKCOUNT, counts[0]);
    for (size_t offset = 0; offset < 256; offset += sizeof(int)) {
        if (memcmp((const char *)lua + offset, counts, sizeof counts) == 0) {
            linked_lua.countdown_offset = offset + sizeof(int);
            return true;
        }
    }
    return false;
}

// Symbols would not tell, since a library may have brought a second Lua into the process.
static weft_lua_kind examine(lua_State *lua) {
    const int tables = luaopen_base(lua);
    const int base = lua_gettop(lua) - tables + 1;
    push_base_field(lua, base, "pcall");
    linked_lua.pcall = lua_tocfunction(lua, -1);
    push_base_field(lua, base, "xpcall");
    linked_lua.xpcall = lua_tocfunction(lua, -1);
    push_base_field(lua, base, "_VERSION");
    const char *version = lua_isstring(lua, -1) ? lua_tostring(lua, -1) : "an unknown Lua";
    // LuaJIT alone has a name for one more type of value.
    const bool is_old = strcmp(version, "Lua 5.1") == 0;
    const bool is_jit = is_old && strcmp(lua_typename(lua, 10), "cdata") == 0;
    weft_text_copy(linked_lua.name, sizeof linked_lua.name, is_jit ? "LuaJIT" : version);
    const weft_lua_kind kind = is_jit                            ? WEFT_LUA_JIT
                               : is_old                          ? WEFT_LUA_51
                               : strcmp(version, "Lua 5.3") == 0 ? WEFT_LUA_53
                               : strcmp(version, "Lua 5.4") == 0 ? WEFT_LUA_54
                                                                 : WEFT_LUA_UNSUPPORTED;
    if (kind == WEFT_LUA_UNSUPPORTED) {
        return kind;
    }
    if (!weft_lua_can_call(kind)) {
        linked_lua.objection =
            is_jit ? "that is older than 2.1, or not the one whose headers built Weft"
                   : "that is not the one whose headers built Weft";
    } else if (!has_wide_numbers(lua, kind)) {
        linked_lua.objection = "with 32-bit numbers";
    } else if (!is_jit && !find_countdown(lua)) {
        linked_lua.objection = "whose lua_State has been changed";
    }
    return linked_lua.objection ? WEFT_LUA_UNSUPPORTED : kind;
}

weft_lua_kind weft_lua_find_kind(void) {
    weft_mutex_lock(&linked_lua_lock);
    lua_State *lua = atomic_load(&weft_lua_known_kind) ? NULL : luaL_newstate();
    if (lua) {
        atomic_store(&weft_lua_known_kind, examine(lua));
        lua_close(lua);
    }
    weft_mutex_unlock(&linked_lua_lock);
    const int kind = atomic_load(&weft_lua_known_kind);
    return kind ? (weft_lua_kind)kind : WEFT_LUA_UNSUPPORTED;
}

bool weft_lua_is_supported(void) {
    if (weft_lua_linked() != WEFT_LUA_UNSUPPORTED) {
        return true;
    }
    if (!atomic_load(&weft_lua_known_kind)) {
        return weft_fail("cannot make a Lua state: out of memory");
    }
    return weft_fail("this program is linked with %s%s%s%s; Weft works with Lua 5.1, LuaJIT 2.1, "
                     "Lua 5.3 and Lua 5.4",
                     linked_lua.objection ? "a " : "", linked_lua.name,
                     linked_lua.objection ? " " : "",
                     linked_lua.objection ? linked_lua.objection : "");
}

bool weft_lua_has_headers_of(int version) {
    static const int versions[] = {
        [WEFT_LUA_51] = 501, [WEFT_LUA_JIT] = 501, [WEFT_LUA_53] = 503, [WEFT_LUA_54] = 504};
    if (!weft_lua_is_supported()) {
        return false;
    }
    return !version || version == versions[weft_lua_linked()] ||
           weft_fail("this program was compiled for Lua %d.%d but is linked with %s; name your own "
                     "Lua before weft-kit when you link",
                     version / 100, version % 100, linked_lua.name);
}

const char *weft_lua_name(void) {
    weft_lua_linked();
    return linked_lua.name;
}

lua_CFunction weft_lua_standard_pcall(bool with_handler) {
    if (weft_lua_linked() == WEFT_LUA_JIT) {
        return NULL;
    }
    return with_handler ? linked_lua.xpcall : linked_lua.pcall;
}

volatile int *weft_lua_countdown(lua_State *thread) {
    return (volatile int *)(void *)((char *)thread + linked_lua.countdown_offset);
}
