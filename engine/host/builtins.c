// The console commands that every game gets.
#include "engine/host/host.h"

static int quit(lua_State *lua) {
    ((host *)script_context(lua))->quitting = true;
    return 0;
}

static int level(lua_State *lua) {
    host *self = script_context(lua);
    if (lua_isnone(lua, 1)) {
        lua_pushstring(lua, self->level);
        return 1;
    }
    error_message error;
    if (!host_load_level(self, luaL_checkstring(lua, 1), &error))
        return luaL_error(lua, "%s", error.text);
    return 0;
}

static void complete_level(void *context, int argument, const script_candidates *candidates) {
    if (argument == 1)
        host_offer_levels(context, candidates);
}

static void append_level(void *lua, const char *name) {
    lua_pushstring(lua, name);
    lua_rawseti(lua, -2, (lua_Integer)lua_rawlen(lua, -2) + 1);
}

static int levels(lua_State *lua) {
    lua_newtable(lua);
    host_offer_levels(script_context(lua), &(script_candidates){append_level, .context = lua});
    return 1;
}

static int frame(lua_State *lua) {
    lua_pushinteger(lua, (lua_Integer)((host *)script_context(lua))->frame.number);
    return 1;
}

static int screenshot(lua_State *lua) {
    error_message error;
    if (!host_save_screenshot(script_context(lua), luaL_checkstring(lua, 1), &error))
        return luaL_error(lua, "%s", error.text);
    return 0;
}

void host_add_commands(host *host) {
    static const script_command commands[] = {
        {"quit", "()", "Ends the game.", "quit()", quit, NULL},
        {"game.level", "([name])", "Loads a level, or returns the name of this one.",
         "game.level(\"caverns\")", level, complete_level},
        {"game.levels", "()", "Returns the names of the levels.", "game.levels()", levels, NULL},
        {"game.frame", "()", "Returns the number of this frame, counted from 0.", "game.frame()",
         frame, NULL},
        {"game.screenshot", "(path)", "Saves the window as a PNG file.",
         "bind(\"F12\", \"game.screenshot('shot.png')\")", screenshot, NULL},
    };
    script_add_commands(host->script, commands, COUNT_OF(commands), host);
}
