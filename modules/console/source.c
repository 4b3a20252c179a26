// Loads files of Lua as an editor may have saved them.
#include "console/sandbox.h"

#include "base/encoding.h"
#include "base/file.h"
#include "console/secrets.h"
#include "lua/api.h"

enum { MAX_SOURCE_SIZE = 16 << 20 };

static bool read_source(const char *path, weft_buffer *source) {
    weft_buffer file = {.memory = source->memory};
    bool read = weft_file_read(path, MAX_SOURCE_SIZE, &file);
    if (read)
        read = weft_encoding_decode(path, weft_buffer_text(&file), file.bytes.count, source);
    weft_buffer_release(&file);
    return read;
}

int weft_source_push_file(lua_State *lua, const char *path, const char *mode) {
    weft_memory memory;
    weft_memory_init(&memory, NULL, SIZE_MAX);
    weft_buffer source = {.memory = &memory};
    if (!read_source(path, &source)) {
        weft_buffer_release(&source);
        lua_pushstring(lua, weft_last_error());
        return LUA_ERRFILE;
    }
    const char *text = weft_buffer_text(&source);
    weft_secrets_find_in_file(text);
    size_t skipped = text[0] == '#' ? strcspn(text, "\r\n") : 0; // as Lua skips "#!/bin/lua"
    char chunk_name[WEFT_PATH_SIZE];
    snprintf(chunk_name, sizeof chunk_name, "@%s", path);
    int status =
        luaL_loadbufferx(lua, text + skipped, source.bytes.count - skipped, chunk_name, mode);
    weft_buffer_release(&source);
    return status;
}

// loadfile(path [, mode [, environment]])
static int load_file(lua_State *lua) {
    bool has_environment = !lua_isnone(lua, 3);
    if (weft_source_push_file(lua, luaL_checkstring(lua, 1), luaL_optstring(lua, 2, NULL)) !=
        LUA_OK) {
        lua_pushnil(lua);
        lua_insert(lua, -2);
        return 2;
    }
    if (has_environment) {
        lua_pushvalue(lua, 3);
        if (!lua_setupvalue(lua, -2, 1))
            lua_pop(lua, 1);
    }
    return 1;
}

static const char loaders[] =
    "local loadfile = ...\n"
    "local package, searchpath, error = package, package.searchpath, error\n"
    "local function load_or_fail(path)\n"
    "  local chunk, cause = loadfile(path)\n"
    "  return chunk or error(cause, 0)\n"
    "end\n"
    "_G.loadfile = loadfile\n"
    "function _G.dofile(path) return load_or_fail(path)() end\n"
    "if not searchpath then return end;\n"
    "(package.searchers or package.loaders)[2] = function(name)\n"
    "  local path, tried = searchpath(name, package.path)\n"
    "  if not path then return tried end\n"
    "  return load_or_fail(path), path\n"
    "end\n";

void weft_source_replace_loaders(lua_State *lua) {
    luaL_loadbuffer(lua, loaders, sizeof loaders - 1, "=sandbox");
    lua_pushcfunction(lua, load_file);
    lua_call(lua, 1, 0);
}
