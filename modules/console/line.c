// Runs a console line, as an expression if it is one and else as statements.
#include "console/shell_state.h"

#include "console/secrets.h"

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
    if (weft_lua_error_is_at_end(as_expression))
        lua_pop(lua, 1);
    else
        lua_remove(lua, -2);
    return false;
}

bool weft_shell_is_unfinished(weft_shell *shell, const char *line) {
    bool unfinished =
        !compile(shell->lua, line) && weft_lua_error_is_at_end(lua_tostring(shell->lua, -1));
    lua_pop(shell->lua, 1);
    return unfinished;
}

// Takes the shell and the line.
static int evaluate(lua_State *lua) {
    const weft_shell *shell = lua_touserdata(lua, 1);
    if (!compile(lua, lua_touserdata(lua, 2)))
        return lua_error(lua);
    lua_call(lua, 0, LUA_MULTRET);
    bool is_stopped = shell->host.is_stopped && shell->host.is_stopped(shell->host.context);
    if (lua_gettop(lua) > 2 && !is_stopped)
        weft_shell_log_values(shell, lua, 3);
    return 0;
}

bool weft_shell_run_line(weft_shell *shell, const char *line) {
    weft_secrets_find_in_line(line);
    weft_shell_warn_of_bare_words(shell, line);
    lua_pushcfunction(shell->lua, evaluate);
    lua_pushlightuserdata(shell->lua, shell);
    lua_pushlightuserdata(shell->lua, (void *)line);
    weft_shell_error error;
    if (weft_shell_call(shell, 2, &error))
        return true;
    weft_shell_suggest_name(shell, line, &error);
    weft_shell_log(shell, WEFT_SHELL_ERROR, error.text);
    return false;
}
