// help(), which reads the registry of commands.
#include "console/shell_state.h"

#include "base/spelling.h"
#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { TOPIC_LINE_SIZE = 86 };

typedef struct topic_name {
    char text[32];
} topic_name;

static topic_name topic_of(const registered_command *entry) {
    topic_name topic = {"console"};
    const char *name = entry->command.name, *dot = strchr(name, '.');
    if (entry->topic)
        weft_text_copy(topic.text, sizeof topic.text, entry->topic);
    else if (dot)
        weft_text_copy(topic.text, WEFT_MIN(sizeof topic.text, (size_t)(dot - name) + 1), name);
    return topic;
}

// The first of the topic, or of any with NULL, that was registered after `after`.
static const registered_command *next_registered(const weft_shell *self, const char *topic,
                                                 const registered_command *after) {
    const registered_command *next = NULL;
    for (size_t i = 0; i < self->commands.count; i++) {
        const registered_command *entry = &self->commands.items[i];
        if ((after && entry->order <= after->order) || (next && entry->order >= next->order))
            continue;
        if (!topic || strcmp(topic_of(entry).text, topic) == 0)
            next = entry;
    }
    return next;
}

// One line, with as many of its commands as fit.
static void introduce_topic(const weft_shell *self, const char *topic) {
    char line[TOPIC_LINE_SIZE];
    size_t length = (size_t)snprintf(line, sizeof line, "%-10s", topic);
    const registered_command *entry = next_registered(self, topic, NULL);
    for (; entry && length + strlen(entry->command.name) + 2 < sizeof line;
         entry = next_registered(self, topic, entry))
        length += (size_t)snprintf(line + length, sizeof line - length, " %s", entry->command.name);
    weft_shell_say(self, "%s%s", line, entry ? " …" : "");
}

static void introduce_topics(const weft_shell *self) {
    for (const registered_command *entry = NULL; (entry = next_registered(self, NULL, entry));) {
        const topic_name topic = topic_of(entry);
        if (next_registered(self, topic.text, NULL) == entry)
            introduce_topic(self, topic.text);
    }
    weft_shell_say(self, "help(\"word\") explains a topic or a command, or finds the word. "
                         "Tab completes names.");
}

static bool is_in_group(const registered_command *entry, const char *group) {
    size_t length = strlen(group);
    const char *name = entry->command.name;
    return strcmp(topic_of(entry).text, group) == 0 ||
           (strncmp(name, group, length) == 0 && name[length] == '.');
}

static bool text_has_word(const char *text, const char *word) {
    for (; *text; text++) {
        size_t i = 0;
        while (word[i] && tolower((unsigned char)text[i]) == tolower((unsigned char)word[i]))
            i++;
        if (!word[i])
            return true;
    }
    return false;
}

static bool mentions(const registered_command *entry, const char *word) {
    return text_has_word(entry->command.name, word) || text_has_word(entry->command.help, word);
}

// Returns how many commands it listed.
static int list_commands(const weft_shell *self, const char *wanted,
                         bool (*matches)(const registered_command *, const char *)) {
    int listed = 0;
    for (size_t i = 0; i < self->commands.count; i++) {
        const weft_shell_command *command = &self->commands.items[i].command;
        if (!matches(&self->commands.items[i], wanted))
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
    if (!*name) {
        introduce_topics(self);
        return 0;
    }
    const registered_command *found = weft_shell_find_command(self, name, strlen(name));
    if (found) {
        weft_shell_say(self, "%s%s", name, found->command.signature);
        weft_shell_log(self, WEFT_SHELL_INFO, found->command.help);
        if (found->command.example)
            weft_shell_say(self, "Example: %s", found->command.example);
        return 0;
    }
    if (list_commands(self, name, is_in_group) || list_commands(self, name, mentions)) {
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
    for (size_t i = 0; i < self->commands.count && argument == 1; i++) {
        weft_shell_offer(candidates, self->commands.items[i].command.name);
        if (self->commands.items[i].topic)
            weft_shell_offer(candidates, self->commands.items[i].topic);
    }
}

void weft_shell_open_help(weft_shell *shell) {
    static const weft_shell_command command = {
        "help",
        "([name])",
        "Lists the topics, or explains a topic or a command, or finds a word.",
        "help(\"game.level\")",
        help,
        complete_command};
    weft_shell_add_commands(shell, &command, 1, shell);
}
