// The registry of commands, and help(), which reads it.
#include "console/shell_state.h"

#include "base/error.h"
#include "base/spelling.h"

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
        *make_place(shell, commands[i].name) = (registered_command){commands[i], context};
        if (commands[i].function)
            define(shell->lua, &commands[i], context);
    }
    return true;
}

static bool in_group(const char *name, const char *group) {
    size_t length = strlen(group);
    return length == 0 || (strncmp(name, group, length) == 0 && name[length] == '.');
}

// Returns how many commands the group has.
static int list_commands(const weft_shell *self, const char *group) {
    int listed = 0;
    for (size_t i = 0; i < self->commands.count; i++) {
        const weft_shell_command *command = &self->commands.items[i].command;
        if (!in_group(command->name, group))
            continue;
        int padding = 34 - (int)strlen(command->name);
        weft_shell_say(self, "%s%-*s %.*s", command->name, padding > 0 ? padding : 0,
                       command->signature, (int)strcspn(command->help, "\n"), command->help);
        listed++;
    }
    return listed;
}

// help(prof.show) and help(prof) work as well as their names in quotes do.
static const char *name_of_argument(lua_State *lua, const weft_shell *self) {
    for (size_t i = 0; i < self->commands.count && !lua_isnoneornil(lua, 1); i++) {
        const char *name = self->commands.items[i].command.name;
        for (size_t length = 1; name[length - 1]; length++) {
            if (name[length] && name[length] != '.')
                continue;
            weft_shell_push_path(lua, name, length);
            if (lua_rawequal(lua, -1, 1))
                return lua_pushlstring(lua, name, length);
            lua_pop(lua, 1);
        }
    }
    return luaL_optstring(lua, 1, "");
}

static int help(lua_State *lua) {
    const weft_shell *self = weft_shell_context(lua);
    const char *name = name_of_argument(lua, self);
    const registered_command *found = weft_shell_find_command(self, name, strlen(name));
    if (found) {
        weft_shell_say(self, "%s%s", name, found->command.signature);
        weft_shell_log(self, WEFT_SHELL_INFO, found->command.help);
        if (found->command.example)
            weft_shell_say(self, "Example: %s", found->command.example);
        return 0;
    }
    if (list_commands(self, name) > 0) {
        weft_shell_log(self, WEFT_SHELL_INFO,
                       "help(\"name\") says more about one. Tab completes names.");
        return 0;
    }
    weft_spelling suggestion = {.wrong = name};
    for (size_t i = 0; i < self->commands.count; i++)
        weft_spelling_consider(&suggestion, self->commands.items[i].command.name);
    if (suggestion.best[0])
        return luaL_error(lua, "no command '%s'; did you mean %s?", name, suggestion.best);
    return luaL_error(lua, "no command '%s'; help() lists them", name);
}

static void complete_command(void *context, int argument, const weft_shell_candidates *candidates) {
    const weft_shell *self = context;
    for (size_t i = 0; i < self->commands.count && argument == 1; i++)
        weft_shell_offer(candidates, self->commands.items[i].command.name);
}

void weft_shell_open_help(weft_shell *shell) {
    static const weft_shell_command command = {
        "help",
        "([name])",
        "Lists the commands, or explains one with an example.",
        "help(\"game.level\")",
        help,
        complete_command};
    weft_shell_add_commands(shell, &command, 1, shell);
}
