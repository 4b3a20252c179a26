// Lua 5.4's C API on whichever Lua the program links: 5.1, LuaJIT 2.1, 5.3 or 5.4. Include this in
// place of Lua's own headers. It redirects each name whose symbol, arguments, result or value
// differs between them, so code that is compiled once serves all four. A name that is missing here
// and not common to all shows as an undefined symbol in tests/lua/test_lua_versions.sh.
#pragma once

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#if LUA_VERSION_NUM != 501 && LUA_VERSION_NUM != 503 && LUA_VERSION_NUM != 504
#error "Weft works with Lua 5.1, LuaJIT, Lua 5.3 and Lua 5.4, and these headers are of another"
#endif

// ---- The version (version.c) -----------------------------------------------------------------

typedef enum weft_lua_kind {
    WEFT_LUA_UNSUPPORTED = 1,
    WEFT_LUA_51,
    WEFT_LUA_JIT,
    WEFT_LUA_53,
    WEFT_LUA_54,
} weft_lua_kind;

extern atomic_int weft_lua_known_kind; // 0 until it is first asked for
weft_lua_kind weft_lua_find_kind(void);

static inline weft_lua_kind weft_lua_linked(void) {
    const int kind = atomic_load_explicit(&weft_lua_known_kind, memory_order_acquire);
    return kind ? (weft_lua_kind)kind : weft_lua_find_kind();
}

// LuaJIT has the interface of 5.1.
static inline bool weft_lua_has_old_api(void) {
    return weft_lua_linked() < WEFT_LUA_53;
}

// Call it before anything else that takes a state. False, with the error set, for any other Lua.
bool weft_lua_is_supported(void);
// The same, and false too if a host's LUA_VERSION_NUM is of another Lua. 0 stands for any.
bool weft_lua_has_headers_of(int version);
// Such as "Lua 5.3" or "LuaJIT".
const char *weft_lua_name(void);
// The base library's own pcall or xpcall. NULL in LuaJIT, where they are not C functions.
lua_CFunction weft_lua_standard_pcall(bool with_handler);
// The instructions left until a thread's count hook, which lua_sethook would reset. Not in LuaJIT.
volatile int *weft_lua_countdown(lua_State *thread);

// ---- Stack frames (frames.c), in place of lua_Debug, whose layout differs ---------------------

typedef struct weft_lua_frame {
    const char *name;         // from 'n'; may be NULL
    const char *what;         // from 'S': "Lua", "C", "main" or "tail"
    const char *source;       // from 'S'
    const char *short_source; // from 'S'; points into this struct
    int first_line;           // from 'S'
    int line;                 // from 'l'
    uint64_t lua_debug[64];   // room for Lua's own record, also with a raised LUA_IDSIZE
} weft_lua_frame;

// lua_getstack. At level 0 it is safe in a signal handler.
bool weft_lua_frame_at(lua_State *lua, int level, weft_lua_frame *frame);
// lua_getinfo, with the letters above, or 'f' to push the function.
void weft_lua_frame_describe(lua_State *lua, const char *what, weft_lua_frame *frame);
// Whether a thread has begun a function that has not returned, failed or yielded.
bool weft_lua_is_active(lua_State *thread);
// The coroutine that an active thread is waiting for, if it called coroutine.resume or a function
// from coroutine.wrap; or else NULL.
lua_State *weft_lua_resumed_by(lua_State *thread);

// ---- Messages (frames.c) ---------------------------------------------------------------------

// Whether a syntax error is that the text ended too soon.
bool weft_lua_error_is_at_end(const char *message);

// ---- The names that differ (api.c) -----------------------------------------------------------

// lua_pushfstring is Lua's own, so it takes only %s, %d, %f, %p and %c.

void weft_lua_call(lua_State *lua, int arguments, int results);
int weft_lua_pcall(lua_State *lua, int arguments, int results, int handler);
int weft_lua_load(lua_State *lua, const char *text, size_t size, const char *name,
                  const char *mode);
int weft_lua_absindex(lua_State *lua, int index);
void weft_lua_insert(lua_State *lua, int index);
void weft_lua_remove(lua_State *lua, int index);
void weft_lua_replace(lua_State *lua, int index);
size_t weft_lua_rawlen(lua_State *lua, int index);
lua_Number weft_lua_tonumber(lua_State *lua, int index);
// Before 5.3 every number is a double, and a whole one counts as an integer.
bool weft_lua_isinteger(lua_State *lua, int index);
lua_Integer weft_lua_tointegerx(lua_State *lua, int index, int *is_whole);
lua_Integer weft_lua_checkinteger(lua_State *lua, int argument);
lua_Integer weft_lua_optinteger(lua_State *lua, int argument, lua_Integer absent);
void weft_lua_pushinteger(lua_State *lua, lua_Integer value);
const char *weft_lua_pushlstring(lua_State *lua, const char *text, size_t length);
const char *weft_lua_pushstring(lua_State *lua, const char *text);
const char *weft_lua_tolstring(lua_State *lua, int index, size_t *length);
void *weft_lua_newuserdata(lua_State *lua, size_t size);
void weft_lua_pushglobaltable(lua_State *lua);
int weft_lua_getglobal(lua_State *lua, const char *name);
void weft_lua_setglobal(lua_State *lua, const char *name);
int weft_lua_getfield(lua_State *lua, int index, const char *key);
int weft_lua_rawget(lua_State *lua, int index);
int weft_lua_rawgeti(lua_State *lua, int index, lua_Integer position);
void weft_lua_rawseti(lua_State *lua, int index, lua_Integer position);
int weft_lua_rawgetp(lua_State *lua, int index, const void *key);
void weft_lua_rawsetp(lua_State *lua, int index, const void *key);
int weft_lua_getsubtable(lua_State *lua, int index, const char *key);
int weft_lua_typeerror(lua_State *lua, int argument, const char *expected);

// Each of these is only for the versions that it names.
typedef int weft_lua_continuation(lua_State *lua, int status, intptr_t context);
int weft_lua_53_pcallk(lua_State *lua, int arguments, int results, int handler, intptr_t context,
                       weft_lua_continuation *finish); // and 5.4
void weft_lua_54_callk(lua_State *lua, int arguments, int results, weft_lua_continuation *finish);
void weft_lua_54_toclose(lua_State *lua, int index);
void weft_lua_54_setuservalue(lua_State *lua, int index);
typedef void weft_lua_jit_sampler(void *context, lua_State *lua, int ticks, int state);
void weft_lua_jit_profile_start(lua_State *lua, const char *mode, weft_lua_jit_sampler *take,
                                void *context);
void weft_lua_jit_profile_stop(lua_State *lua);
// Whether the functions of that version are there to be called.
bool weft_lua_can_call(weft_lua_kind kind);

#ifndef WEFT_LUA_UNREDIRECTED
#include "lua/names.h"
#endif
