// A Lua state with the `prof` table, for tests.
#include "tests/profiler/support/lua_host.h"

#include "base/file.h"

#include <weft/overlay.h>

#include <ftw.h>
#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

lua_State *host_lua;
weft_overlay *host_overlay;
static char root[64];

static const char helpers[] =
    "OUTPUT = ''\n"
    "function print(text) OUTPUT = OUTPUT .. tostring(text) .. '\\n' end\n"
    "function write(path, text)\n"
    "  make_folder(path:match('.*/'))\n"
    "  local file <close> = assert(io.open(path, 'wb')); file:write(text)\n"
    "end\n"
    "function read(path) local file <close> = io.open(path, 'rb'); return file and file:read('a') "
    "end\n"
    "function same(actual, expected)\n"
    "  if actual ~= expected then error(('%q is not %q'):format(actual, expected), 2) end\n"
    "end\n"
    "function holds(text, part)\n"
    "  if not text:find(part, 1, true) then error(('%q lacks %q'):format(text, part), 2) end\n"
    "end\n";

static int set_clock(lua_State *lua) {
    at(luaL_checkinteger(lua, 1));
    return 0;
}

static int end_frame(lua_State *lua) {
    (void)lua;
    weft_frame();
    return 0;
}

static int list_calls(lua_State *lua) {
    lua_pushstring(lua, frame_text(0));
    return 1;
}

static int make_folder(lua_State *lua) {
    assert_true(weft_folder_create(luaL_checkstring(lua, 1)));
    return 0;
}

static int push_file(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)walk;
    lua_pushfstring(host_lua, type == FTW_F ? "%s\n" : "", path);
    lua_concat(host_lua, 2);
    return 0;
}

// The path of every file that the test has made, one a line.
static int list_files(lua_State *lua) {
    lua_pushliteral(lua, "");
    nftw(root, push_file, 16, FTW_PHYS);
    return 1;
}

static void close_state(void) {
    if (host_lua) {
        lua_close(host_lua);
        weft_overlay_destroy(host_overlay);
    }
    host_lua = NULL;
}

static const char *set_folder(const char *global, const char *name) {
    const char *path = lua_pushfstring(host_lua, "%s/%s", root, name);
    lua_setglobal(host_lua, global);
    return path;
}

void lua_host_restart(const char *before) {
    close_state();
    host_overlay = weft_overlay_create();
    host_lua = luaL_newstate();
    luaL_openlibs(host_lua);
    lua_register(host_lua, "at", set_clock);
    lua_register(host_lua, "frame", end_frame);
    lua_register(host_lua, "calls", list_calls);
    lua_register(host_lua, "make_folder", make_folder);
    lua_register(host_lua, "files", list_files);
    run_lua(helpers);
    run_lua(before);
    const weft_lua_config config = {host_overlay, set_folder("USER", "user"),
                                    set_folder("ASSETS", "assets")};
    assert_int_equal(weft_lua_open(host_lua, &config), 0);
}

int lua_host_setup(void **state) {
    scripted_setup(state);
    weft_thread_name("Main");
    snprintf(root, sizeof root, "/tmp/weft-test-XXXXXX");
    assert_non_null(mkdtemp(root));
    lua_host_restart("");
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

int lua_host_teardown(void **state) {
    close_state();
    const int leaked = scripted_teardown(state); // first, since Windows removes no open file
    return leaked | nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

// NULL on success.
static const char *try_script(const char *script) {
    lua_settop(host_lua, 0);
    const bool failed = luaL_loadbuffer(host_lua, script, strlen(script), "@test.lua") ||
                        lua_pcall(host_lua, 0, 0, 0);
    return failed ? lua_tostring(host_lua, -1) : NULL;
}

void run_lua(const char *script) {
    const char *error = try_script(script);
    if (error) {
        fail_msg("%s", error);
    }
}

void run_lua_failing(const char *script, const char *cause) {
    const char *error = try_script(script);
    if (!error || !strstr(error, cause)) {
        fail_msg("%s\nwanted: %s\ngot: %s", script, cause, error ? error : "no error");
    }
}
