// Tab completion and "did you mean": both look names up in Lua's tables and in the registry.
#include "console/shell_state.h"

#include "base/spelling.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NESTING = 16 };

typedef struct collector {
    weft_shell_completion *completion;
    const char *typed;
    size_t typed_length;
    bool by_last_part;
} collector;

typedef struct open_bracket {
    int position;
    int argument;
} open_bracket;

// What is still open at the cursor.
typedef struct line_context {
    int quote; // position, or -1
    open_bracket brackets[MAX_NESTING];
    int depth;
} line_context;

static bool is_name_character(char character) {
    return isalnum((unsigned char)character) || character == '_';
}

static int path_start(const char *line, int end) {
    while (end > 0 && (is_name_character(line[end - 1]) || line[end - 1] == '.')) {
        if (end > 1 && line[end - 1] == '.' && line[end - 2] == '.')
            break;
        end--;
    }
    return end;
}

// Offers the string keys of the table that holds the name starting at `name`.
static void offer_siblings(lua_State *lua, const char *line, int name,
                           const weft_shell_candidates *candidates) {
    int start = path_start(line, name);
    weft_shell_push_path(lua, line + start, (size_t)(name > start ? name - start - 1 : 0));
    if (lua_istable(lua, -1)) {
        for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
            if (lua_type(lua, -2) == LUA_TSTRING)
                weft_shell_offer(candidates, lua_tostring(lua, -2));
        }
    }
    lua_pop(lua, 1);
}

// A name with parts, such as "jobs/steer", also matches from the start of its last.
static bool starts_as_typed(const collector *self, const char *text) {
    const char *slash = self->by_last_part ? strrchr(text, '/') : NULL;
    return strncmp(slash ? slash + 1 : text, self->typed, self->typed_length) == 0;
}

static void collect(void *context, const char *text) {
    collector *self = context;
    weft_shell_completion *completion = self->completion;
    size_t length = strlen(text);
    // Room is left for a closing character.
    if (length + 2 > WEFT_SHELL_MAX_MATCH_SIZE || !starts_as_typed(self, text))
        return;
    for (int i = 0; i < completion->count && i < WEFT_SHELL_MAX_MATCHES; i++) {
        if (strcmp(completion->matches[i], text) == 0)
            return;
    }
    if (completion->count == 0)
        memcpy(completion->replacement, text, length + 1);
    size_t shared = 0;
    while (text[shared] && text[shared] == completion->replacement[shared])
        shared++;
    while (shared > 0 && weft_text_is_continuation(text[shared]))
        shared--;
    completion->replacement[shared] = '\0';
    if (completion->count < WEFT_SHELL_MAX_MATCHES)
        memcpy(completion->matches[completion->count], text, length + 1);
    completion->count++;
}

static line_context scan(const char *line, int cursor) {
    line_context context = {.quote = -1};
    for (int i = 0; i < cursor; i++) {
        if (context.quote >= 0) {
            if (line[i] == '\\')
                i++;
            else if (line[i] == line[context.quote])
                context.quote = -1;
        } else if (line[i] == '"' || line[i] == '\'') {
            context.quote = i;
        } else if (strchr("({[", line[i]) && context.depth < MAX_NESTING) {
            context.brackets[context.depth++] = (open_bracket){i, 1};
        } else if (strchr(")}]", line[i]) && context.depth > 0) {
            context.depth--;
        } else if (line[i] == ',' && context.depth > 0) {
            context.brackets[context.depth - 1].argument++;
        }
    }
    return context;
}

static const registered_command *command_before(const weft_shell *self, const char *line, int end) {
    while (end > 0 && line[end - 1] == ' ')
        end--;
    int start = path_start(line, end);
    return weft_shell_find_command(self, line + start, (size_t)(end - start));
}

static void offer_arguments(const weft_shell *self, const char *line, const line_context *context,
                            const weft_shell_candidates *candidates) {
    // A lone string argument needs no parentheses.
    open_bracket call = {context->quote, 1};
    // A string in a list belongs to the argument that the list is.
    for (int depth = context->depth; depth > 0 && !command_before(self, line, call.position);) {
        call = context->brackets[--depth];
        if (line[call.position] != '{')
            break;
    }
    const registered_command *called = command_before(self, line, call.position);
    if (called && called->command.complete)
        called->command.complete(called->context, call.argument, candidates);
}

static void copy_first_argument(const char *line, const line_context *context, char *out,
                                size_t size) {
    *out = '\0';
    int depth = context->depth;
    while (depth > 0 && line[context->brackets[depth - 1].position] != '(')
        depth--;
    if (depth == 0 || context->brackets[depth - 1].argument == 1)
        return;
    const char *text = line + context->brackets[depth - 1].position + 1;
    text += strspn(text, " ");
    const char *end = *text == '"' || *text == '\'' ? strchr(text + 1, *text) : NULL;
    if (end)
        weft_text_copy(out, WEFT_MIN(size, (size_t)(end - text)), text + 1);
}

// What follows a whole name: a parenthesis after a function, a dot after a table.
static char name_ending(lua_State *lua, const char *line, const weft_shell_completion *completion) {
    int start = path_start(line, completion->start);
    lua_pushlstring(lua, line + start, (size_t)(completion->start - start));
    lua_pushstring(lua, completion->replacement);
    lua_concat(lua, 2);
    weft_shell_push_path(lua, lua_tostring(lua, -1), lua_rawlen(lua, -1));
    int type = lua_type(lua, -1);
    lua_pop(lua, 2);
    return type == LUA_TFUNCTION ? '(' : (type == LUA_TTABLE ? '.' : '\0');
}

static int compare_matches(const void *a, const void *b) {
    return strcmp(a, b);
}

void weft_shell_complete(weft_shell *shell, const char *line, int cursor,
                         weft_shell_completion *completion) {
    line_context context = scan(line, cursor);
    bool in_string = context.quote >= 0;
    int start = in_string ? context.quote + 1 : cursor;
    while (!in_string && start > 0 && is_name_character(line[start - 1]))
        start--;
    completion->start = start;
    completion->count = 0;
    completion->replacement[0] = '\0';

    collector found = {completion, line + start, (size_t)(cursor - start), false};
    char typed[WEFT_SHELL_MAX_MATCH_SIZE], first[WEFT_SHELL_MAX_MATCH_SIZE];
    weft_text_copy(typed, WEFT_MIN(sizeof typed, found.typed_length + 1), found.typed);
    copy_first_argument(line, &context, first, sizeof first);
    weft_shell_candidates candidates = {collect, &found, typed, first};
    if (in_string)
        offer_arguments(shell, line, &context, &candidates);
    else
        offer_siblings(shell->lua, line, start, &candidates);
    if (in_string && completion->count == 0) {
        found.by_last_part = true;
        offer_arguments(shell, line, &context, &candidates);
    }
    // What several such names share may not hold what was typed.
    if (found.by_last_part && completion->count > 1 && !strstr(completion->replacement, typed))
        memcpy(completion->replacement, typed, sizeof typed);

    int kept =
        completion->count < WEFT_SHELL_MAX_MATCHES ? completion->count : WEFT_SHELL_MAX_MATCHES;
    qsort(completion->matches, (size_t)kept, WEFT_SHELL_MAX_MATCH_SIZE, compare_matches);
    if (completion->count != 1)
        return;
    char ending = in_string ? line[context.quote] : name_ending(shell->lua, line, completion);
    char *end = completion->replacement + strlen(completion->replacement);
    bool is_folder = in_string && end > completion->replacement && end[-1] == '/';
    end[0] = line[cursor] == ending || is_folder ? '\0' : ending;
    end[1] = '\0';
}

static void consider(void *suggestion, const char *text) {
    weft_spelling_consider(suggestion, text);
}

// Where `name` stands as a whole word in the line, or -1.
static int find_word(const char *line, const char *name) {
    for (const char *at = strstr(line, name); at; at = strstr(at + 1, name)) {
        if ((at == line || !is_name_character(at[-1])) && !is_name_character(at[strlen(name)]))
            return (int)(at - line);
    }
    return -1;
}

// The command whose last word is `name`, for someone who left out or mistook its table.
static const char *command_ending_in(const weft_shell *self, const char *name) {
    for (size_t i = 0; i < self->commands.count; i++) {
        const char *dot = strrchr(self->commands.items[i].command.name, '.');
        if (dot && strcmp(dot + 1, name) == 0)
            return self->commands.items[i].command.name;
    }
    return NULL;
}

// Lua 5.1 and LuaJIT put the name first.
static bool read_nil_name(const char *message, char name[64]) {
    const char *complaint = strstr(message, "a nil value (");
    if (complaint)
        return sscanf(complaint, "a nil value (%*s '%63[^']", name) == 1;
    complaint = strstr(message, "' (a nil value)") ? strstr(message, "attempt to ") : NULL;
    return complaint && sscanf(complaint, "%*[^']'%63[^']", name) == 1;
}

void weft_shell_suggest_name(weft_shell *shell, const char *line, weft_shell_error *error) {
    char name[64];
    if (!read_nil_name(error->text, name))
        return;
    int at = find_word(line, name);
    if (at < 0)
        return;
    weft_spelling suggestion = {.wrong = name};
    offer_siblings(shell->lua, line, at, &(weft_shell_candidates){consider, &suggestion, "", ""});
    const char *command = command_ending_in(shell, name);
    int start = path_start(line, at);
    size_t length = strlen(error->text);
    char *end = error->text + length;
    size_t room = sizeof error->text - length;
    if (command)
        snprintf(end, room, "; did you mean %s?", command);
    else if (suggestion.best[0])
        snprintf(end, room, "; did you mean %.*s%s?", at - start, line + start, suggestion.best);
}

static bool is_undefined_global(lua_State *lua, const char *name) {
    static const char *const values[] = {"nil", "true", "false"};
    for (size_t i = 0; i < WEFT_COUNT_OF(values); i++) {
        if (strcmp(name, values[i]) == 0)
            return false;
    }
    weft_shell_push_path(lua, name, strlen(name));
    bool is_nil = lua_isnil(lua, -1);
    lua_pop(lua, 1);
    return is_nil && !isdigit((unsigned char)*name);
}

// Only a first argument is looked at. A name that the line has earlier may be one of its locals.
void weft_shell_warn_of_bare_words(weft_shell *shell, const char *line) {
    for (const char *open = strchr(line, '('); open; open = strchr(open + 1, '(')) {
        const char *word = open + 1 + strspn(open + 1, " "), *end = word;
        while (is_name_character(*end))
            end++;
        char name[64], after = end[strspn(end, " ")];
        if (end == word || end - word >= (int)sizeof name || (after != ')' && after != ','))
            continue;
        weft_text_copy(name, (size_t)(end - word) + 1, word);
        const registered_command *called = command_before(shell, line, (int)(open - line));
        if (!called || !called->command.complete || !is_undefined_global(shell->lua, name))
            continue;
        if (find_word(line, name) < open - line - (int)strlen(called->command.name) ||
            scan(line, (int)(open - line)).quote >= 0)
            continue;
        char text[256];
        snprintf(text, sizeof text, "%s is nil; did you mean \"%s\", in quotes?", name, name);
        weft_shell_log(shell, WEFT_SHELL_WARNING, text);
        return;
    }
}
