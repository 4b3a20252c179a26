// The limits that stop an endless loop or runaway allocation.
#include "console/sandbox.h"

#include "base/error.h"
#include "base/os.h"
#include "base/text.h"
#include "lua/api.h"

#include <stdlib.h>
#include <string.h>

enum { INSTRUCTIONS_BETWEEN_CHECKS = 200 };

// The sandbox that a Lua thread belongs to.
static weft_sandbox *sandbox_of(lua_State *lua) {
    void *owner;
    lua_getallocf(lua, &owner);
    return owner;
}

static void *allocate(void *context, void *block, size_t old_size, size_t size) {
    weft_sandbox *self = context;
    old_size = block ? old_size : 0;
    if (size > old_size && self->call_depth > 0 &&
        self->heap_bytes + (size - old_size) > self->heap_ceiling) {
        self->refused_bytes = size;
        return NULL;
    }
    if (size == self->refused_bytes)
        self->refused_bytes = 0;
    void *moved = self->limits.reallocate(block, size);
    if (moved || size == 0)
        self->heap_bytes += size - old_size;
    return moved;
}

static void *reallocate(void *block, size_t size) {
    if (size > 0)
        return realloc(block, size);
    free(block);
    return NULL;
}

static double seconds_now(void) {
    return (double)weft_os_monotonic_ns() * 1e-9;
}

// Coroutines inherit this hook. Once a call is stopped it fails at every instruction, so code that
// catches the error gets no further.
static void check_limits(lua_State *lua, lua_Debug *unused) {
    (void)unused;
    weft_sandbox *self = sandbox_of(lua);
    if (self->call_depth > 0 && self->stop == WEFT_SANDBOX_RUNNING) {
        if (self->refused_bytes)
            self->stop = WEFT_SANDBOX_OUT_OF_MEMORY;
        else if (seconds_now() > self->deadline)
            self->stop = WEFT_SANDBOX_OUT_OF_TIME;
    }
    int interval = self->stop == WEFT_SANDBOX_RUNNING ? INSTRUCTIONS_BETWEEN_CHECKS : 1;
    if (lua_gethookcount(lua) != interval)
        lua_sethook(lua, check_limits, LUA_MASKCOUNT, interval);
    if (self->stop != WEFT_SANDBOX_RUNNING) {
        lua_pushliteral(lua, "stopped");
        lua_error(lua);
    }
}

static int is_stopped(lua_State *lua) {
    lua_pushboolean(lua, sandbox_of(lua)->stop != WEFT_SANDBOX_RUNNING);
    return 1;
}

// Lua runs no hook in compiled code, a finalizer, or the handler of an error that a hook raised.
// The rest of what goes would lift the limits, skip the shutdown, or change how numbers are
// written.
static const char restrictions[] =
    "local is_stopped = ...\n"
    "local xpcall, setmetatable, type, rawget, error = xpcall, setmetatable, type, rawget, error\n"
    "function _G.xpcall(body, handler, ...)\n"
    "  if type(handler) ~= 'function' then error('xpcall needs a function as handler', 2) end\n"
    "  return xpcall(body, function(cause)\n"
    "    if is_stopped() then return cause end\n"
    "    return handler(cause)\n"
    "  end, ...)\n"
    "end\n"
    "function _G.setmetatable(object, metatable)\n"
    "  if type(metatable) == 'table' and rawget(metatable, '__gc') ~= nil then\n"
    "    error('__gc is not allowed, since a finalizer cannot be stopped', 2)\n"
    "  end\n"
    "  return setmetatable(object, metatable)\n"
    "end\n"
    "debug.sethook, debug.debug, os.exit, os.setlocale, newproxy = nil\n"
    "if jit then jit.off() end\n";

static int open_libraries(lua_State *lua) {
    luaL_openlibs(lua);
    luaL_loadbuffer(lua, restrictions, sizeof restrictions - 1, "=sandbox");
    lua_pushcfunction(lua, is_stopped);
    lua_call(lua, 1, 0);
    weft_source_replace_loaders(lua);
    return 0;
}

bool weft_sandbox_open(weft_sandbox *sandbox, const weft_sandbox_config *config) {
    *sandbox = (weft_sandbox){.limits = {config->seconds > 0 ? config->seconds : 2,
                                         config->bytes ? config->bytes : 64 << 20,
                                         config->reallocate ? config->reallocate : reallocate}};
    lua_State *lua = lua_newstate(allocate, sandbox);
    if (!lua)
        return weft_fail("cannot start Lua: out of memory");
    lua_pushcfunction(lua, open_libraries);
    if (lua_pcall(lua, 0, 0, 0) != LUA_OK) {
        lua_close(lua);
        return weft_fail("cannot start Lua: out of memory");
    }
    lua_sethook(lua, check_limits, LUA_MASKCOUNT, INSTRUCTIONS_BETWEEN_CHECKS);
    sandbox->lua = lua;
    return true;
}

static int describe_error(lua_State *lua) {
    if (sandbox_of(lua)->stop == WEFT_SANDBOX_RUNNING)
        luaL_tolstring(lua, 1, NULL);
    return 1;
}

static bool pop_error(lua_State *lua, weft_shell_error *error) {
    bool is_text = lua_type(lua, -1) == LUA_TSTRING;
    weft_text_copy(error->text, sizeof error->text,
                   is_text ? lua_tostring(lua, -1) : "an error with no message");
    lua_pop(lua, 1);
    return false;
}

static void report_stop(weft_sandbox *self, weft_shell_error *error) {
    if (self->stop == WEFT_SANDBOX_OUT_OF_TIME)
        snprintf(error->text, sizeof error->text, "stopped: still running after %s seconds",
                 weft_format_exact(self->limits.seconds).text);
    else
        snprintf(error->text, sizeof error->text, "stopped: allocated more than %u MiB",
                 (unsigned)(self->limits.bytes >> 20));
    if (self->call_depth == 0) {
        self->stop = WEFT_SANDBOX_RUNNING;
        lua_gc(self->lua, LUA_GCCOLLECT, 0);
    }
}

bool weft_sandbox_call(weft_sandbox *sandbox, int argument_count, int result_count,
                       weft_shell_error *error) {
    lua_State *lua = sandbox->lua;
    int base = lua_gettop(lua) - argument_count;
    lua_pushcfunction(lua, describe_error);
    lua_insert(lua, base);
    if (sandbox->call_depth++ == 0) {
        sandbox->deadline = seconds_now() + sandbox->limits.seconds;
        sandbox->heap_ceiling = sandbox->heap_bytes + sandbox->limits.bytes;
        sandbox->refused_bytes = 0;
    }
    int status = lua_pcall(lua, argument_count, result_count, base);
    sandbox->call_depth--;
    lua_remove(lua, base);
    if (sandbox->stop == WEFT_SANDBOX_RUNNING && sandbox->refused_bytes)
        sandbox->stop = WEFT_SANDBOX_OUT_OF_MEMORY;
    if (sandbox->stop == WEFT_SANDBOX_RUNNING)
        return status == LUA_OK || pop_error(lua, error);
    lua_settop(lua, base - 1);
    report_stop(sandbox, error);
    return false;
}
