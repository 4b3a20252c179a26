// The registry of commands.
#include "console/shell_state.h"

#include "base/error.h"

#include <string.h>

const registered_command *weft_shell_find_command(const weft_shell *shell, const char *name,
                                                  size_t length) {
    for (size_t i = 0; i < shell->commands.count; i++) {
        const char *known = shell->commands.items[i].command.name;
        if (strlen(known) == length && memcmp(known, name, length) == 0)
            return &shell->commands.items[i];
    }
    return NULL;
}

void weft_shell_push_path(lua_State *lua, const char *path, size_t length) {
    lua_pushglobaltable(lua);
    for (size_t begin = 0, end; begin < length; begin = end + 1) {
        for (end = begin; end < length && path[end] != '.';)
            end++;
        if (lua_istable(lua, -1)) {
            lua_pushlstring(lua, path + begin, end - begin);
            lua_rawget(lua, -2);
        } else {
            lua_pushnil(lua);
        }
        lua_remove(lua, -2);
    }
}

void *weft_shell_context(lua_State *lua) {
    return lua_touserdata(lua, lua_upvalueindex(1));
}

static void define(lua_State *lua, const weft_shell_command *command, void *context) {
    const char *name = command->name;
    lua_pushglobaltable(lua);
    for (const char *dot; (dot = strchr(name, '.')) != NULL; name = dot + 1) {
        luaL_getsubtable(lua, -2, lua_pushlstring(lua, name, (size_t)(dot - name)));
        lua_replace(lua, -3);
        lua_pop(lua, 1);
    }
    lua_pushlightuserdata(lua, context);
    lua_pushcclosure(lua, command->function, 1);
    lua_setfield(lua, -2, name);
    lua_pop(lua, 1);
}

// Returns the place for a name, which is its old place if it has been registered before.
// There is room for one more.
static registered_command *make_place(weft_shell *self, const char *name) {
    registered_command *at = self->commands.items, *end = at + self->commands.count;
    while (at < end && strcmp(at->command.name, name) < 0)
        at++;
    if (at == end || strcmp(at->command.name, name) != 0) {
        memmove(at + 1, at, (size_t)(end - at) * sizeof *at);
        self->commands.count++;
    }
    return at;
}

bool weft_shell_add_commands(weft_shell *shell, const weft_shell_command *commands, int count,
                             void *context) {
    size_t needed = shell->commands.count + (size_t)count;
    if (!weft_array_reserve(shell->host.memory, &shell->commands, needed))
        return weft_fail("cannot add commands: out of memory");
    for (int i = 0; i < count; i++) {
        const registered_command added = {commands[i], context, NULL, shell->commands.count};
        *make_place(shell, commands[i].name) = added;
        if (commands[i].function)
            define(shell->lua, &commands[i], context);
    }
    return true;
}

void weft_shell_set_topic(weft_shell *shell, const char *name, const char *topic) {
    const registered_command *found = weft_shell_find_command(shell, name, strlen(name));
    if (found)
        shell->commands.items[found - shell->commands.items].topic = topic;
}
