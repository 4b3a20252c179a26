// Reading a data file safely, however it was edited.
#include "base/compiler.h"
#include "base/encoding.h"
#include "base/error.h"
#include "base/file.h"
#include "script/data.h"

enum { MAX_DATA_MEMORY = 8 << 20, MAX_DATA_INSTRUCTIONS = 1000000 };

static const char return_prefix[] = "return ";

typedef struct data_reading {
    weft_memory *memory;
    size_t used;
    bool refused; // an allocation; Lua reports that of its stack as an overflow
    weft_data data;
    size_t length; // of the text
    weft_data_user *use;
    void *context;
} data_reading;

static void *allocate_capped(void *context, void *block, size_t old_size, size_t size) {
    data_reading *reading = context;
    old_size = block ? old_size : 0;
    void *moved = NULL;
    if (size) {
        const bool allowed = size <= old_size || size - old_size <= MAX_DATA_MEMORY - reading->used;
        moved = allowed ? weft_memory_allocate(reading->memory, size) : NULL;
        if (!moved) {
            reading->refused = true;
            return NULL;
        }
        if (block) {
            memcpy(moved, block, WEFT_MIN(size, old_size));
        }
    }
    weft_memory_release(reading->memory, block, old_size);
    reading->used += size - old_size;
    return moved;
}

// Every loop would have to be inside a function, so refusing calls leaves straight-line code.
static void refuse_code(lua_State *lua, lua_Debug *event) {
    if (event->event == LUA_HOOKCOUNT) {
        luaL_error(lua, "it takes too long to read");
    }
    weft_lua_frame frame;
    weft_lua_frame_at(lua, 0, &frame);
    weft_lua_frame_describe(lua, "S", &frame);
    if (strcmp(frame.what, "Lua") == 0) {
        lua_pushfstring(lua, ":%d: this file holds data, and cannot call a function",
                        frame.first_line);
        lua_error(lua);
    }
}

static int refuse_name(lua_State *lua) {
    return luaL_error(
        lua, "%s means nothing here; put text in quotes, and write true or false in lower case",
        lua_isstring(lua, 2) ? lua_tostring(lua, 2) : "a name");
}

// The chunk has an empty name, so that Lua's messages start with ":line:".
static void load_chunk(lua_State *lua, const data_reading *reading) {
    const size_t prefix = sizeof return_prefix - 1;
    int status =
        luaL_loadbufferx(lua, reading->data.text - prefix, prefix + reading->length, "=", "t");
    if (status == LUA_ERRSYNTAX &&
        strstr(lua_tostring(lua, -1), "unexpected symbol near 'return'")) {
        lua_pop(lua, 1);
        status = luaL_loadbufferx(lua, reading->data.text, reading->length, "=", "t");
    }
    if (status != LUA_OK) {
        lua_error(lua);
    }
}

static int read_protected(lua_State *lua) {
    const data_reading *reading = lua_touserdata(lua, 1);
    lua_settop(lua, 0);
    lua_pushglobaltable(lua);
    lua_newtable(lua);
    lua_pushcfunction(lua, refuse_name);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
    lua_settop(lua, 0);
    load_chunk(lua, reading);
    lua_sethook(lua, refuse_code, LUA_MASKCALL | LUA_MASKCOUNT, MAX_DATA_INSTRUCTIONS);
    lua_call(lua, 0, LUA_MULTRET);
    lua_sethook(lua, NULL, 0, 0);
    if (lua_gettop(lua) != 1 || !lua_istable(lua, 1)) {
        weft_data_refuse(&reading->data, NULL,
                         lua_gettop(lua) ? "expected one table, such as { version = 1 }"
                                         : "the file is empty, or was cut off before its table");
    }
    reading->use(&reading->data, reading->context);
    return 0;
}

static bool read_text(data_reading *reading) {
    const char *path = reading->data.path;
    if (!weft_lua_is_supported()) {
        return false;
    }
    lua_State *lua = reading->data.lua = lua_newstate(allocate_capped, reading);
    if (!lua) {
        return weft_fail("cannot read %s: out of memory", path);
    }
    lua_pushcfunction(lua, read_protected);
    lua_pushlightuserdata(lua, reading);
    const int status = lua_pcall(lua, 1, 0, 0);
    if (status != LUA_OK && reading->refused) {
        weft_fail("%s:1: out of memory; a data file may take up to %d MiB to read", path,
                  MAX_DATA_MEMORY >> 20);
    } else if (status != LUA_OK) {
        const char *cause = lua_tostring(lua, -1);
        weft_fail("%s%s%s", path, *cause == ':' ? "" : ":1: ", cause);
    }
    lua_close(lua);
    return status == LUA_OK;
}

bool weft_data_parse(weft_memory *memory, const char *path, const char *bytes, size_t size,
                     weft_data_user *use, void *context) {
    const size_t prefix = sizeof return_prefix - 1;
    weft_buffer text = {.memory = memory};
    weft_buffer_append(&text, return_prefix, prefix);
    bool done = weft_encoding_decode(path, bytes, size, &text);
    if (done) {
        done = read_text(&(data_reading){.memory = memory,
                                         .data = {NULL, path, weft_buffer_text(&text) + prefix},
                                         .length = text.bytes.count - prefix,
                                         .use = use,
                                         .context = context});
    }
    weft_buffer_release(&text);
    return done;
}

bool weft_data_load(weft_memory *memory, const char *path, weft_data_user *use, void *context) {
    weft_buffer file = {.memory = memory};
    const bool done =
        weft_file_read(path, WEFT_MAX_DATA_FILE, &file) &&
        weft_data_parse(memory, path, weft_buffer_text(&file), file.bytes.count, use, context);
    weft_buffer_release(&file);
    return done;
}

// Lua keeps no line for a table's field, so this looks for `key =` or `["key"] =` in the text.
int weft_data_line(const weft_data *data, const char *key) {
    const size_t length = key ? strlen(key) : 0;
    int line = 1;
    for (const char *at = data->text; length && *at; at++) {
        if (at[0] == '-' && at[1] == '-') {
            at += strcspn(at, "\r\n") - 1;
        } else if (*at == '\n' || (*at == '\r' && at[1] != '\n')) {
            line++;
        } else if (at > data->text && strchr(" \t\r\n{,;\"'", at[-1]) &&
                   strncmp(at, key, length) == 0 &&
                   at[length + strspn(at + length, "\"'] \t")] == '=') {
            return line;
        }
    }
    return 1;
}

void weft_data_refuse(const weft_data *data, const char *key, const char *cause) {
    lua_pushfstring(data->lua, ":%d: %s", weft_data_line(data, key), cause);
    lua_error(data->lua);
}
