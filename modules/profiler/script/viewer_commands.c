// The commands for the live web viewer: prof.serve, prof.viewer.stop and prof.viewer.count.
#include "script/prof.h"

#ifdef WEFT_WITH_VIEWER

#include "base/privacy.h"

#include <weft/viewer.h>

// These read the value on top of the stack. The table that it is from keeps a string alive.

static const char *check_viewer_text(lua_State *lua, const char *key) {
    if (lua_type(lua, -1) != LUA_TSTRING || strlen(lua_tostring(lua, -1)) != lua_rawlen(lua, -1)) {
        luaL_error(lua, "%s takes a string", key);
    }
    return lua_tostring(lua, -1);
}

static uint32_t check_viewer_count(lua_State *lua, const char *key) {
    int whole = 0;
    const lua_Integer count =
        lua_type(lua, -1) == LUA_TNUMBER ? lua_tointegerx(lua, -1, &whole) : 0;
    if (!whole || count < 0 || count > UINT32_MAX) {
        luaL_error(lua, "%s takes a whole number that is not negative", key);
    }
    return (uint32_t)count;
}

static void read_viewer_option(lua_State *lua, const char *key, weft_viewer_config *config) {
    if (strcmp(key, "port") == 0) {
        config->port = check_viewer_count(lua, key);
    } else if (strcmp(key, "max_viewers") == 0) {
        config->max_viewers = check_viewer_count(lua, key);
    } else if (strcmp(key, "host") == 0) {
        config->host = check_viewer_text(lua, key);
    } else if (strcmp(key, "token") == 0) {
        config->token = check_viewer_text(lua, key);
    } else if (strcmp(key, "commands") != 0) {
        luaL_error(lua, "prof.serve takes port, host, commands, token and max_viewers, not %s",
                   key);
    } else if (lua_isboolean(lua, -1)) {
        config->commands = lua_toboolean(lua, -1);
    } else {
        luaL_error(lua, "commands takes true or false");
    }
}

// Comes before every check, since a token that fails to be used now may be used later.
static void keep_token_secret(lua_State *lua) {
    const int top = lua_gettop(lua);
    if (lua_istable(lua, 1) && lua_getfield(lua, 1, "token") == LUA_TSTRING) {
        weft_secret_add(lua_tostring(lua, -1), lua_rawlen(lua, -1), WEFT_SECRET_CERTAIN);
    }
    lua_settop(lua, top);
}

static int serve_viewer(lua_State *lua) {
    keep_token_secret(lua);
    const bool has_options = !lua_isnoneornil(lua, 1);
    weft_viewer_config config = {0};
    weft_viewer_status status;
    weft_viewer_status_get(&status);
    if (has_options) {
        luaL_argexpected(lua, lua_istable(lua, 1), 1, "a table such as { port = 7000 }");
        for (lua_pushnil(lua); lua_next(lua, 1); lua_pop(lua, 1)) {
            read_viewer_option(
                lua, lua_type(lua, -2) == LUA_TSTRING ? lua_tostring(lua, -2) : "a list", &config);
        }
    }
    if (status.serving && has_options) {
        return luaL_error(lua, "the viewer is already being served; prof.viewer.stop() ends that");
    }
    if (!status.serving && weft_viewer_start(&config) != 0) {
        return weft_prof_raise_last_error(lua);
    }
    weft_prof *prof = weft_prof_of(lua);
    weft_viewer_status_get(&status);
    weft_buffer_printf(&prof->output, "The viewer is at %s", status.address);
    return weft_prof_print_output(lua, prof);
}

static int stop_serving_viewer(lua_State *lua) {
    (void)lua;
    weft_viewer_stop();
    return 0;
}

static int count_viewers(lua_State *lua) {
    weft_viewer_status status;
    weft_viewer_status_get(&status);
    lua_pushinteger(lua, status.viewers);
    return 1;
}

const weft_command weft_viewer_commands[] = {
    {{"prof.serve", "([table])",
      "Serves the web viewer, and prints its address.\nThe fields are port (any free one), host "
      "(\"127.0.0.1\"), commands (false; true lets the page run console lines), token (random) and "
      "max_viewers (4). With no table, a server that is running prints its address again.",
      "prof.serve({ commands = true })"},
     serve_viewer,
     NULL},
    {{"prof.viewer.stop", "()", "Stops serving the web viewer.", "prof.viewer.stop()"},
     stop_serving_viewer,
     NULL},
    {{"prof.viewer.count", "()", "Returns how many web viewers are connected.",
      "prof.viewer.count()"},
     count_viewers,
     NULL},
    {{0}, NULL, NULL},
};

#else
const weft_command weft_viewer_commands[] = {{{0}, NULL, NULL}};
#endif
