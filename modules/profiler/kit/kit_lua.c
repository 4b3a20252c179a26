// The kit's Lua state, its own or the host's, and the shell and the console in it.
#include "kit/kit_state.h"

#include "base/error.h"
#include "base/text.h"
#include "console/shell_state.h"
#include "script/prof.h"

// What the shell and the console define. `print` comes first.
static const char *const console_globals[] = {"print",  "help",     "bind",
                                              "unbind", "bindings", "console"};

// The registry has, under the address of each, a table of the globals above.
static const char consoles_own = 0, hosts_own = 0;
static const char closer_key = 0;

static void push_field(lua_State *lua, int table, const char *name) {
    lua_pushstring(lua, name);
    lua_rawget(lua, table);
}

static void copy_field(lua_State *lua, int from, int to, const char *name) {
    lua_pushstring(lua, name);
    push_field(lua, from, name);
    lua_rawset(lua, to);
}

typedef struct global_tables {
    int globals, console, host; // places on the stack
} global_tables;

static global_tables push_global_tables(lua_State *lua) {
    const int top = lua_gettop(lua);
    lua_pushglobaltable(lua);
    lua_rawgetp(lua, LUA_REGISTRYINDEX, &consoles_own);
    lua_rawgetp(lua, LUA_REGISTRYINDEX, &hosts_own);
    return (global_tables){top + 1, top + 2, top + 3};
}

void weft_kit_enter_lua(weft_kit *kit, bool insists) {
    if (kit->lua_depth++ > 0 || kit->sandbox.lua) {
        return;
    }
    lua_State *lua = kit->lua;
    const global_tables tables = push_global_tables(lua);
    for (size_t i = 0; i < WEFT_COUNT_OF(console_globals); i++) {
        copy_field(lua, tables.globals, tables.host, console_globals[i]);
        push_field(lua, tables.globals, console_globals[i]);
        if (lua_isnil(lua, -1) || i == 0 || insists) {
            copy_field(lua, tables.console, tables.globals, console_globals[i]);
        }
        lua_pop(lua, 1);
    }
    lua_settop(lua, tables.globals - 1);
}

// A global that a line has set in the meantime is the user's, and stays.
void weft_kit_leave_lua(weft_kit *kit) {
    if (--kit->lua_depth > 0 || kit->sandbox.lua) {
        return;
    }
    lua_State *lua = kit->lua;
    const global_tables tables = push_global_tables(lua);
    for (size_t i = 0; i < WEFT_COUNT_OF(console_globals); i++) {
        push_field(lua, tables.globals, console_globals[i]);
        push_field(lua, tables.console, console_globals[i]);
        if (lua_rawequal(lua, -1, -2)) {
            copy_field(lua, tables.host, tables.globals, console_globals[i]);
        }
        lua_pop(lua, 2);
    }
    lua_settop(lua, tables.globals - 1);
}

// Takes the console's globals out of the global table, and keeps them under `key`.
static void shelve_globals(lua_State *lua, const void *key) {
    lua_pushglobaltable(lua);
    lua_newtable(lua);
    const int shelf = lua_gettop(lua), globals = shelf - 1;
    for (size_t i = 0; i < WEFT_COUNT_OF(console_globals); i++) {
        copy_field(lua, globals, shelf, console_globals[i]);
        lua_pushstring(lua, console_globals[i]);
        lua_pushnil(lua);
        lua_rawset(lua, globals);
    }
    lua_rawsetp(lua, LUA_REGISTRYINDEX, key);
    lua_pop(lua, 1);
}

static void restore_host_globals(lua_State *lua) {
    const global_tables tables = push_global_tables(lua);
    for (size_t i = 0; i < WEFT_COUNT_OF(console_globals); i++) {
        copy_field(lua, tables.host, tables.globals, console_globals[i]);
    }
    lua_settop(lua, tables.globals - 1);
}

static int close_kit_lua(lua_State *lua) {
    weft_kit *kit = *(weft_kit **)lua_touserdata(lua, 1);
    weft_parts_leave(&kit->parts);
    weft_console *console = kit->console;
    kit->console = NULL;
    if (console) {
        weft_console_destroy(console);
    }
    if (kit->shell) {
        weft_shell_destroy(kit->shell);
    }
    kit->shell = NULL;
    kit->lua = NULL;
    weft_kit_let_go(kit);
    return 0;
}

// Finalizers run newest first, so those of the console's lines, and that of `prof`, come before it.
static void close_with_state(weft_kit *kit, lua_State *lua) {
    weft_kit **closer = lua_newuserdata(lua, sizeof(weft_kit *));
    *closer = kit;
    lua_newtable(lua);
    lua_pushcfunction(lua, close_kit_lua);
    lua_setfield(lua, -2, "__gc");
    lua_setmetatable(lua, -2);
    kit->lua = lua;
    lua_rawsetp(lua, LUA_REGISTRYINDEX, &closer_key);
}

static bool call_under_limits(void *context, int argument_count, weft_shell_error *error) {
    weft_kit *kit = context;
    return weft_sandbox_call(&kit->sandbox, argument_count, 0, error);
}

static bool has_passed_limits(void *context) {
    const weft_kit *kit = context;
    return kit->sandbox.stop != WEFT_SANDBOX_RUNNING;
}

static void copy_to_clipboard(void *context, const char *text) {
    const weft_kit_window *window = weft_kit_get_window(context);
    if (window->set_clipboard) {
        window->set_clipboard(window->context, text);
    }
}

static void paste_from_clipboard(void *context, weft_console *console) {
    const weft_kit_window *window = weft_kit_get_window(context);
    const char *text = window->get_clipboard ? window->get_clipboard(window->context) : NULL;
    if (text) {
        weft_console_paste(console, text);
    }
}

static void run_kit_line(void *kit, const char *line) {
    weft_kit_run(kit, line);
}

static bool make_kit_console(weft_kit *kit) {
    const char *user_dir = kit->user_dir[0] ? kit->user_dir : NULL;
    kit->shell = weft_shell_create(&(weft_shell_config){
        .lua = kit->lua,
        .memory = &kit->memory,
        .context = kit,
        .log = weft_kit_write_log,
        .call = kit->sandbox.lua ? call_under_limits : NULL,
        .is_stopped = has_passed_limits,
    });
    if (!kit->shell) {
        return false;
    }
    kit->console = weft_console_create(&(weft_console_config){
        .shell = kit->shell,
        .history_folder = user_dir,
        .context = kit,
        .set_clipboard = copy_to_clipboard,
        .ask_clipboard = paste_from_clipboard,
    });
    if (!kit->console) {
        return false;
    }
    return weft_parts_join(&kit->parts,
                           &(weft_parts_host){
                               .lua = kit->lua,
                               .shell = kit->shell,
                               .console = kit->console,
                               .user_dir = user_dir,
                               .assets_dir = kit->assets_dir[0] ? kit->assets_dir : NULL,
                               .context = kit,
                               .log = weft_kit_write_log,
                               .run_line = run_kit_line,
                           });
}

// A host may guard its globals with a metatable, which is off while the console defines its own.
static bool make_console_as_guest(weft_kit *kit, lua_State *lua) {
    lua_pushglobaltable(lua);
    const int globals = lua_gettop(lua);
    if (!lua_getmetatable(lua, globals)) {
        lua_pushnil(lua);
    }
    lua_pushnil(lua);
    lua_setmetatable(lua, globals);
    shelve_globals(lua, &hosts_own);
    const bool made = make_kit_console(kit);
    shelve_globals(lua, &consoles_own);
    restore_host_globals(lua);
    lua_setmetatable(lua, globals);
    return made;
}

static int open_kit_lua(lua_State *lua) {
    weft_kit *kit = lua_touserdata(lua, 1);
    lua_rawgetp(lua, LUA_REGISTRYINDEX, &closer_key);
    if (!lua_isnil(lua, -1)) {
        return luaL_error(lua, "this Lua state has had a kit already");
    }
    if (!lua_pushthread(lua)) {
        return luaL_error(lua, "it needs the main thread of a Lua state, and not a coroutine");
    }
    close_with_state(kit, lua);
    const bool made = kit->sandbox.lua ? make_kit_console(kit) : make_console_as_guest(kit, lua);
    return made ? 0 : luaL_error(lua, "%s", weft_last_error());
}

bool weft_kit_open_lua(weft_kit *kit, lua_State *host_lua) {
    if (!weft_lua_is_supported()) {
        return false;
    }
    if (!host_lua && !weft_sandbox_open(&kit->sandbox, &(weft_sandbox_config){0})) {
        return false;
    }
    lua_State *lua = host_lua ? host_lua : kit->sandbox.lua;
    lua_pushcfunction(lua, open_kit_lua);
    lua_pushlightuserdata(lua, kit);
    if (lua_pcall(lua, 1, 0, 0) == LUA_OK) {
        return true;
    }
    weft_fail("cannot make a kit: %s", lua_tostring(lua, -1));
    lua_pop(lua, 1);
    return false;
}

static int run_source_file(lua_State *lua) {
    if (weft_source_push_file(lua, lua_touserdata(lua, 1), "t") != LUA_OK) {
        return lua_error(lua);
    }
    lua_call(lua, 0, 0);
    return 0;
}

void weft_kit_run_autoexec(weft_kit *kit) {
    char path[WEFT_PATH_SIZE + sizeof "/autoexec.lua"];
    snprintf(path, sizeof path, "%s/autoexec.lua", kit->user_dir);
    if (!kit->user_dir[0] || !weft_file_exists(path)) {
        return;
    }
    weft_prof_find(kit->lua)->presets.keeps_first_view = true;
    weft_kit_enter_lua(kit, false);
    lua_pushcfunction(kit->lua, run_source_file);
    lua_pushlightuserdata(kit->lua, path);
    weft_shell_error error;
    if (!weft_shell_call(kit->shell, 1, &error)) {
        weft_kit_write_log(kit, WEFT_SHELL_ERROR, error.text);
    }
    weft_kit_leave_lua(kit);
}
