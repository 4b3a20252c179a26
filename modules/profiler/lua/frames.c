// Reads what Lua says of a call, in the layout and the words of the linked version.
#define WEFT_LUA_UNREDIRECTED
#include "lua/api.h"

#include <string.h>

// lua_Debug, up to the start of short_src.
typedef struct debug_head {
    int event;
    const char *name, *name_kind, *what, *source;
} debug_head;

typedef struct debug_51 {
    debug_head head;
    int line, upvalues, first_line, last_line;
    char short_source;
} debug_51;

typedef struct debug_53 {
    debug_head head;
    int line, first_line, last_line;
    char counts[4];
    char short_source;
} debug_53;

typedef struct debug_54 {
    debug_head head;
    size_t source_length;
    int line, first_line, last_line;
    char counts[4];
    unsigned short transfers[2];
    char short_source;
} debug_54;

typedef struct debug_layout {
    size_t line, first_line, short_source;
} debug_layout;

#define LAYOUT_OF(type) \
    ((debug_layout){offsetof(type, line), offsetof(type, first_line), offsetof(type, short_source)})

bool weft_lua_frame_at(lua_State *lua, int level, weft_lua_frame *frame) {
    return lua_getstack(lua, level, (lua_Debug *)frame->lua_debug);
}

void weft_lua_frame_describe(lua_State *lua, const char *what, weft_lua_frame *frame) {
    lua_getinfo(lua, what, (lua_Debug *)frame->lua_debug);
    const debug_layout layout = weft_lua_has_old_api()             ? LAYOUT_OF(debug_51)
                                : weft_lua_linked() == WEFT_LUA_53 ? LAYOUT_OF(debug_53)
                                                                   : LAYOUT_OF(debug_54);
    const char *record = (const char *)frame->lua_debug;
    debug_head head;
    memcpy(&head, record, sizeof head);
    if (strchr(what, 'n')) {
        frame->name = head.name;
    }
    if (strchr(what, 'S')) {
        frame->what = head.what;
        frame->source = head.source;
        frame->short_source = record + layout.short_source;
        memcpy(&frame->first_line, record + layout.first_line, sizeof frame->first_line);
    }
    if (strchr(what, 'l')) {
        memcpy(&frame->line, record + layout.line, sizeof frame->line);
    }
}

bool weft_lua_is_active(lua_State *thread) {
    weft_lua_frame frame;
    return lua_status(thread) == 0 && weft_lua_frame_at(thread, 0, &frame);
}

static lua_State *pop_active_coroutine(lua_State *thread) {
    lua_State *coroutine = lua_tothread(thread, -1);
    lua_pop(thread, 1);
    return coroutine && coroutine != thread && weft_lua_is_active(coroutine) ? coroutine : NULL;
}

// The first has it as its argument, and the second as its upvalue.
lua_State *weft_lua_resumed_by(lua_State *thread) {
    weft_lua_frame frame;
    if (!weft_lua_frame_at(thread, 0, &frame) || !lua_checkstack(thread, 3)) {
        return NULL;
    }
    const int top = lua_gettop(thread);
    weft_lua_frame_describe(thread, "f", &frame);
    const bool is_c = lua_iscfunction(thread, -1);
    lua_State *coroutine = NULL;
    if (is_c && lua_getupvalue(thread, -1, 1)) {
        coroutine = pop_active_coroutine(thread);
    }
    if (is_c && !coroutine && top > 0) {
        lua_pushvalue(thread, 1);
        coroutine = pop_active_coroutine(thread);
    }
    lua_settop(thread, top);
    return coroutine;
}

bool weft_lua_error_is_at_end(const char *message) {
    return strstr(message, weft_lua_has_old_api() ? "near '<eof>'" : "near <eof>") != NULL;
}
