// The Lua state, and the limits that stop an endless loop or runaway allocation.
#include "engine/script/private.h"

#include "engine/core/memory.h"
#include "engine/core/thread.h"
#include "engine/trace.h"

#include <lualib.h>
#include <stdlib.h>
#include <string.h>

enum { INSTRUCTIONS_BETWEEN_CHECKS = 200 };

// The script that a Lua thread belongs to.
static script *script_of(lua_State *lua) {
    void *owner;
    lua_getallocf(lua, &owner);
    return owner;
}

static void *allocate(void *context, void *block, size_t old_size, size_t size) {
    script *self = context;
    old_size = block ? old_size : 0;
    if (size > old_size && self->call_depth > 0 &&
        self->heap_bytes + (size - old_size) > self->heap_ceiling) {
        self->refused_bytes = size;
        return NULL;
    }
    if (size == self->refused_bytes)
        self->refused_bytes = 0;
    self->heap_bytes += size - old_size;
    if (block) {
        TRACE_FREE("lua", block);
    }
    if (size == 0) {
        free(block);
        return NULL;
    }
    void *moved = realloc(block, size);
    if (!moved)
        error_fatal("out of memory");
    TRACE_ALLOC("lua", moved, size);
    return moved;
}

// Coroutines inherit this hook. Once a call is stopped it fails at every instruction, so code that
// catches the error gets no further.
static void check_limits(lua_State *lua, lua_Debug *unused) {
    (void)unused;
    script *self = script_of(lua);
    if (self->call_depth > 0 && self->stop == SCRIPT_RUNNING) {
        if (self->refused_bytes)
            self->stop = SCRIPT_OUT_OF_MEMORY;
        else if (thread_now() > self->deadline)
            self->stop = SCRIPT_OUT_OF_TIME;
    }
    int interval = self->stop == SCRIPT_RUNNING ? INSTRUCTIONS_BETWEEN_CHECKS : 1;
    if (lua_gethookcount(lua) != interval)
        lua_sethook(lua, check_limits, LUA_MASKCOUNT, interval);
    if (self->stop != SCRIPT_RUNNING) {
        lua_pushliteral(lua, "stopped");
        lua_error(lua);
    }
}

static int is_stopped(lua_State *lua) {
    lua_pushboolean(lua, script_of(lua)->stop != SCRIPT_RUNNING);
    return 1;
}

// Lua runs no hook in a finalizer, nor in the handler of an error that a hook raised. The rest of
// what goes would lift the limits, skip the shutdown, or change how numbers are written.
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
    "debug.sethook, debug.debug, os.exit, os.setlocale = nil\n";

script *script_create(const script_limits *limits) {
    script *self = memory_allocate(sizeof *self);
    self->limits.seconds = limits && limits->seconds > 0 ? limits->seconds : 2;
    self->limits.bytes = limits && limits->bytes ? limits->bytes : 64 << 20;
    lua_State *lua = self->lua = lua_newstate(allocate, self);
    luaL_openlibs(lua);
    luaL_loadbuffer(lua, restrictions, sizeof restrictions - 1, "=engine");
    lua_pushcfunction(lua, is_stopped);
    lua_call(lua, 1, 0);
    lua_sethook(lua, check_limits, LUA_MASKCOUNT, INSTRUCTIONS_BETWEEN_CHECKS);
    script_open_files(self);
    script_open_shell(self);
    return self;
}

void script_destroy(script *script) {
    lua_close(script->lua);
    weft_shell_destroy(script->shell);
    memory_free(script);
}

lua_State *script_get_lua(script *script) {
    return script->lua;
}

void script_collect(script *script) {
    TRACE_BEGIN(zone, "script", "lua gc");
    lua_gc(script->lua, LUA_GCSTEP, 0);
    TRACE_VALUE(zone, script->heap_bytes);
    TRACE_END(zone);
    TRACE_PLOT_BYTES("lua heap", script->heap_bytes);
}

static int describe_error(lua_State *lua) {
    if (script_of(lua)->stop == SCRIPT_RUNNING)
        luaL_tolstring(lua, 1, NULL);
    return 1;
}

static bool pop_error(lua_State *lua, error_message *error) {
    bool is_text = lua_type(lua, -1) == LUA_TSTRING;
    error_set(error, "%s", is_text ? lua_tostring(lua, -1) : "an error with no message");
    lua_pop(lua, 1);
    return false;
}

static void report_stop(script *self, error_message *error) {
    if (self->stop == SCRIPT_OUT_OF_TIME)
        error_set(error, "stopped: still running after %g seconds", self->limits.seconds);
    else
        error_set(error, "stopped: allocated more than %zu MiB", self->limits.bytes >> 20);
    if (self->call_depth == 0) {
        self->stop = SCRIPT_RUNNING;
        lua_gc(self->lua, LUA_GCCOLLECT);
    }
}

bool script_call(script *script, int argument_count, int result_count, error_message *error) {
    lua_State *lua = script->lua;
    int base = lua_gettop(lua) - argument_count;
    lua_pushcfunction(lua, describe_error);
    lua_insert(lua, base);
    if (script->call_depth++ == 0) {
        script->deadline = thread_now() + script->limits.seconds;
        script->heap_ceiling = script->heap_bytes + script->limits.bytes;
        script->refused_bytes = 0;
    }
    int status = lua_pcall(lua, argument_count, result_count, base);
    script->call_depth--;
    lua_remove(lua, base);
    if (script->stop == SCRIPT_RUNNING && script->refused_bytes)
        script->stop = SCRIPT_OUT_OF_MEMORY;
    if (script->stop == SCRIPT_RUNNING)
        return status == LUA_OK || pop_error(lua, error);
    lua_settop(lua, base - 1);
    report_stop(script, error);
    return false;
}

bool script_load_file(script *script, const char *path, error_message *error) {
    return script_push_file(script->lua, path, "t") == LUA_OK || pop_error(script->lua, error);
}
