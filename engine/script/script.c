// The engine's Lua state: the console's sandbox, with its allocations marked.
#include "engine/script/private.h"

#include "engine/core/memory.h"
#include "engine/trace.h"

#include <stdlib.h>

static void *reallocate(void *block, size_t size) {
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

script *script_create(const script_limits *limits) {
    script *self = memory_allocate(sizeof *self);
    weft_sandbox_config config = {limits ? limits->seconds : 0, limits ? limits->bytes : 0,
                                  reallocate};
    if (!weft_sandbox_open(&self->sandbox, &config))
        error_fatal(weft_last_error());
    script_open_shell(self);
    return self;
}

void script_destroy(script *script) {
    lua_close(script->sandbox.lua);
    weft_shell_destroy(script->shell);
    memory_free(script);
}

lua_State *script_get_lua(script *script) {
    return script->sandbox.lua;
}

void script_collect(script *script) {
    TRACE_BEGIN(zone, "script", "lua gc");
    lua_gc(script->sandbox.lua, LUA_GCSTEP, 0);
    TRACE_VALUE(zone, script->sandbox.heap_bytes);
    TRACE_END(zone);
    TRACE_PLOT_BYTES("lua heap", script->sandbox.heap_bytes);
}

bool script_call(script *script, int argument_count, int result_count, error_message *error) {
    weft_shell_error cause;
    return weft_sandbox_call(&script->sandbox, argument_count, result_count, &cause) ||
           error_set(error, "%s", cause.text);
}

bool script_load_file(script *script, const char *path, error_message *error) {
    lua_State *lua = script->sandbox.lua;
    if (weft_source_push_file(lua, path, "t") == LUA_OK)
        return true;
    error_set(error, "%s", lua_tostring(lua, -1));
    lua_pop(lua, 1);
    return false;
}
