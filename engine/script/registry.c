// The registry of commands, and help(), which reads it.
#include "engine/script/private.h"

#include "base/spelling.h"
#include "engine/core/log.h"
#include "engine/core/memory.h"

#include <string.h>

const registered_command *script_find_command(const script *script, const char *name,
                                              size_t length) {
    for (int i = 0; i < script->command_count; i++) {
        const char *known = script->commands[i].command.name;
        if (strlen(known) == length && memcmp(known, name, length) == 0)
            return &script->commands[i];
    }
    return NULL;
}

void script_push_path(lua_State *lua, const char *path, size_t length) {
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

static void define(lua_State *lua, const script_command *command, void *context) {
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
static registered_command *make_place(script *self, const char *name) {
    int at = 0;
    while (at < self->command_count && strcmp(self->commands[at].command.name, name) < 0)
        at++;
    if (at == self->command_count || strcmp(self->commands[at].command.name, name) != 0) {
        self->commands = memory_reserve(self->commands, &self->command_capacity,
                                        self->command_count + 1, sizeof *self->commands);
        memmove(self->commands + at + 1, self->commands + at,
                (size_t)(self->command_count++ - at) * sizeof *self->commands);
    }
    return &self->commands[at];
}

void script_add_commands(script *script, const script_command *commands, int count, void *context) {
    for (int i = 0; i < count; i++) {
        *make_place(script, commands[i].name) = (registered_command){commands[i], context};
        if (commands[i].function)
            define(script->lua, &commands[i], context);
    }
}

static bool in_group(const char *name, const char *group) {
    size_t length = strlen(group);
    return length == 0 || (strncmp(name, group, length) == 0 && name[length] == '.');
}

// Returns how many commands the group has.
static int list_commands(const script *self, const char *group) {
    int listed = 0;
    for (int i = 0; i < self->command_count; i++) {
        const script_command *command = &self->commands[i].command;
        if (!in_group(command->name, group))
            continue;
        int padding = 34 - (int)strlen(command->name);
        log_format(LOG_INFO, "%s%-*s %.*s", command->name, padding > 0 ? padding : 0,
                   command->signature, (int)strcspn(command->help, "\n"), command->help);
        listed++;
    }
    return listed;
}

// help(prof.show) and help(prof) work as well as their names in quotes do.
static const char *name_of_argument(lua_State *lua, const script *self) {
    for (int i = 0; i < self->command_count && !lua_isnoneornil(lua, 1); i++) {
        const char *name = self->commands[i].command.name;
        for (size_t length = 1; name[length - 1]; length++) {
            if (name[length] && name[length] != '.')
                continue;
            script_push_path(lua, name, length);
            if (lua_rawequal(lua, -1, 1))
                return lua_pushlstring(lua, name, length);
            lua_pop(lua, 1);
        }
    }
    return luaL_optstring(lua, 1, "");
}

static int help(lua_State *lua) {
    const script *self = script_context(lua);
    const char *name = name_of_argument(lua, self);
    const registered_command *found = script_find_command(self, name, strlen(name));
    if (found) {
        log_format(LOG_INFO, "%s%s", name, found->command.signature);
        log_text(LOG_INFO, found->command.help);
        if (found->command.example)
            log_format(LOG_INFO, "Example: %s", found->command.example);
        return 0;
    }
    if (list_commands(self, name) > 0) {
        log_text(LOG_INFO, "help(\"name\") says more about one. Tab completes names.");
        return 0;
    }
    weft_spelling suggestion = {.wrong = name};
    for (int i = 0; i < self->command_count; i++)
        weft_spelling_consider(&suggestion, self->commands[i].command.name);
    if (suggestion.best[0])
        return luaL_error(lua, "no command '%s'; did you mean %s?", name, suggestion.best);
    return luaL_error(lua, "no command '%s'; help() lists them", name);
}

static void complete_command(void *context, int argument, const script_candidates *candidates) {
    const script *self = context;
    for (int i = 0; i < self->command_count && argument == 1; i++)
        script_offer(candidates, self->commands[i].command.name);
}

void script_open_help(script *script) {
    static const script_command command = {"help",
                                           "([name])",
                                           "Lists the commands, or explains one with an example.",
                                           "help(\"game.level\")",
                                           help,
                                           complete_command};
    script_add_commands(script, &command, 1, script);
}
