// A site's channel is where its function is defined, which tells functions of one name apart.
#include "script/lua_stack.h"

#include "base/text.h"
#include "script/lua_zones.h"

#include <stdio.h>

enum { MOST_FIELDS_SEARCHED = 4000, MOST_RESUMERS = 16, SEARCH_STACK_SLOTS = 8 };

typedef struct name_search {
    lua_State *lua;
    int function; // its place on the stack
    int fields_left;
    struct weft_lua_name *found;
} name_search;

// Looks through the table on top of the stack, and with `into_tables` through the tables in it.
static bool search_table(name_search *search, bool into_tables) {
    lua_State *lua = search->lua;
    const int table = lua_gettop(lua);
    bool found = false;
    lua_pushnil(lua);
    while (!found && search->fields_left-- > 0 && lua_next(lua, table)) {
        const bool has_name = lua_type(lua, -2) == LUA_TSTRING;
        if (has_name && into_tables) {
            found = lua_istable(lua, -1) && !lua_rawequal(lua, -1, table) &&
                    search_table(search, false);
        } else if (has_name && lua_rawequal(lua, -1, search->function)) {
            weft_text_copy(search->found->text, sizeof search->found->text, lua_tostring(lua, -2));
            found = true;
        }
        lua_pop(lua, 1);
    }
    lua_settop(lua, table);
    return found;
}

// Its name among the globals, or in a global table. NULL if it has none.
static const char *search_for_name(lua_State *lua, weft_lua_frame *frame, weft_lua_names *names) {
    if (!lua_checkstack(lua, SEARCH_STACK_SLOTS)) {
        return NULL;
    }
    weft_lua_frame_describe(lua, "f", frame);
    const void *function = lua_topointer(lua, -1);
    struct weft_lua_name *known =
        &names->items[(uintptr_t)function / 16 % WEFT_COUNT_OF(names->items)];
    if (known->function != function || known->source != frame->source ||
        known->first_line != frame->first_line) {
        *known = (struct weft_lua_name){function, frame->source, frame->first_line, ""};
        name_search search = {lua, lua_gettop(lua), MOST_FIELDS_SEARCHED, known};
        lua_pushglobaltable(lua);
        if (!search_table(&search, false)) {
            search_table(&search, true);
        }
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
    return *known->text ? known->text : NULL;
}

static const char *file_name_of(const weft_lua_frame *frame) {
    const char *name = frame->source[0] == '@' ? frame->source + 1 : frame->short_source;
    for (const char *at = name; frame->source[0] == '@' && *at; at++) {
        name = *at == '/' || *at == '\\' ? at + 1 : name;
    }
    return name;
}

// 0 for a frame that is not the script's, or when the catalog is full.
static uint32_t site_of_frame(lua_State *lua, int level, weft_lua_frame *frame,
                              weft_recorder *recorder, weft_lua_names *names) {
    weft_lua_frame_describe(lua, "Sln", frame);
    if (strcmp(frame->what, "tail") == 0 || strcmp(frame->source, WEFT_LUA_OWN_CHUNK) == 0) {
        return 0;
    }
    const bool is_c = strcmp(frame->what, "C") == 0, is_chunk = strcmp(frame->what, "main") == 0;
    const char *name = frame->name && strcmp(frame->name, "?") != 0 ? frame->name : NULL;
    name = name || is_chunk ? name : search_for_name(lua, frame, names);
    weft_lua_frame caller;
    if (is_c && !name && level > 0 && !weft_lua_frame_at(lua, level + 1, &caller)) {
        return 0; // the host's way into the script
    }
    if (is_c) {
        const weft_source source = {.channel = "C", .name = name ? name : "[C]", .function = "Lua"};
        return weft_recorder_site(recorder, WEFT_SITE_CODE, &source);
    }
    char defined[160], nameless[sizeof defined + 16];
    snprintf(defined, sizeof defined, is_chunk ? "%.128s" : "%.128s:%d", file_name_of(frame),
             frame->first_line);
    snprintf(nameless, sizeof nameless, is_chunk ? "chunk %s" : "function at %s", defined);
    const weft_source source = {.channel = defined,
                                .name = name && !is_chunk ? name : nameless,
                                .file = frame->source[0] == '@' ? frame->source + 1
                                                                : frame->short_source,
                                .function = "Lua",
                                .line = (uint32_t)WEFT_MAX(frame->line, 0)};
    return weft_recorder_site(recorder, WEFT_SITE_CODE, &source);
}

static void read_thread_frames(weft_lua_stack *stack, lua_State *thread, int level,
                               weft_recorder *recorder, weft_lua_names *names) {
    weft_lua_frame frame;
    // Lua finds each level by counting from the top, so a deep stack must not be read to its end.
    for (; level < 2 * WEFT_MAX_STACK_DEPTH && stack->depth < WEFT_MAX_STACK_DEPTH &&
           weft_lua_frame_at(thread, level, &frame);
         level++) {
        const uint32_t site = site_of_frame(thread, level, &frame, recorder, names);
        stack->sites[stack->depth] = site;
        stack->depth += site != 0;
    }
}

void weft_lua_stack_read(weft_lua_stack *stack, lua_State *lua, int level, lua_State *main_thread,
                         weft_recorder *recorder, weft_lua_names *names) {
    read_thread_frames(stack, lua, level, recorder, names);
    lua_State *resumers[MOST_RESUMERS];
    size_t count = 0;
    lua_State *thread = weft_lua_is_active(main_thread) ? main_thread : NULL;
    for (; thread && thread != lua && count < MOST_RESUMERS; thread = weft_lua_resumed_by(thread)) {
        resumers[count++] = thread;
    }
    while (count) {
        read_thread_frames(stack, resumers[--count], 0, recorder, names);
    }
}

void weft_lua_stack_add(weft_lua_stack *stack, weft_recorder *recorder, const char *name) {
    const uint32_t site = weft_recorder_site(recorder, WEFT_SITE_CODE,
                                             &(weft_source){.name = name, .function = "Lua"});
    stack->sites[stack->depth] = site;
    stack->depth += site != 0;
}
