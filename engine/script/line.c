// Runs a console line, as an expression if it is one and else as statements.
#include "engine/script/private.h"

#include "engine/console/secrets.h"
#include "engine/core/log.h"

#include <string.h>

// Pushes the compiled line, or the error.
static bool compile(lua_State *lua, const char *line) {
    const char *expression = lua_pushfstring(lua, "return %s", line);
    int status = luaL_loadbufferx(lua, expression, strlen(expression), "=console", "t");
    lua_remove(lua, -2);
    if (status == LUA_OK)
        return true;
    const char *as_expression = lua_tostring(lua, -1);
    if (luaL_loadbufferx(lua, line, strlen(line), "=console", "t") == LUA_OK) {
        lua_remove(lua, -2);
        return true;
    }
    // "1 +" is no statement at all, so what is wrong with it as an expression says more.
    if (strstr(as_expression, "near <eof>"))
        lua_pop(lua, 1);
    else
        lua_remove(lua, -2);
    return false;
}

bool script_is_unfinished(script *script, const char *line) {
    bool unfinished =
        !compile(script->lua, line) && strstr(lua_tostring(script->lua, -1), "near <eof>");
    lua_pop(script->lua, 1);
    return unfinished;
}

static int evaluate(lua_State *lua) {
    if (!compile(lua, lua_touserdata(lua, 1)))
        return lua_error(lua);
    lua_call(lua, 0, LUA_MULTRET);
    if (lua_gettop(lua) > 1 && script_of(lua)->stop == SCRIPT_RUNNING)
        script_log_values(lua, 2);
    return 0;
}

bool script_run_line(script *script, const char *line) {
    secrets_find_in_line(line);
    lua_pushcfunction(script->lua, evaluate);
    lua_pushlightuserdata(script->lua, (void *)line);
    error_message error;
    if (script_call(script, 1, 0, &error))
        return true;
    script_suggest_name(script, line, &error);
    log_text(LOG_ERROR, error.text);
    return false;
}
