// Finding the keys that a data file gives twice. Lua keeps the last value and says nothing, so this
// reads the text, which is known to be valid.
#include "script/data.h"

typedef struct key_scan {
    const weft_data *data;
    const char *at;
    int line;
} key_scan;

static void step_over(key_scan *scan, size_t count) {
    for (; count && *scan->at; count--, scan->at++) {
        scan->line += *scan->at == '\n' || (*scan->at == '\r' && scan->at[1] != '\n');
    }
}

// Of [[text]] or [==[text]==] at `text`, or 0 if there is none.
static size_t long_bracket_length(const char *text) {
    const size_t level = *text == '[' ? strspn(text + 1, "=") : 0;
    if (*text != '[' || text[level + 1] != '[') {
        return 0;
    }
    const char *end = text + level + 2;
    while (*end && !(*end == ']' && strspn(end + 1, "=") == level && end[level + 1] == ']')) {
        end++;
    }
    return (size_t)(end - text) + (*end ? level + 2 : 0);
}

// Of the string at `text`, or 0 if there is none.
static size_t string_literal_length(const char *text) {
    if (*text != '"' && *text != '\'') {
        return long_bracket_length(text);
    }
    const char *end = text + 1;
    while (*end && *end != *text) {
        end += *end == '\\' && end[1] ? 2 : 1;
    }
    return (size_t)(end - text) + (*end != 0);
}

static void skip_space_and_comments(key_scan *scan) {
    step_over(scan, strspn(scan->at, " \t\r\n\v\f"));
    while (scan->at[0] == '-' && scan->at[1] == '-') {
        const size_t length = long_bracket_length(scan->at + 2);
        step_over(scan, length ? 2 + length : strcspn(scan->at, "\r\n"));
        step_over(scan, strspn(scan->at, " \t\r\n\v\f"));
    }
}

static bool take_symbol(key_scan *scan, char symbol) {
    skip_space_and_comments(scan);
    const bool found = *scan->at == symbol;
    step_over(scan, found);
    return found;
}

// For `name =` or `["name"] =`, pushes the name. The scan is a copy, so nothing is used up.
static bool push_key_at(key_scan scan) {
    lua_State *lua = scan.data->lua;
    const bool bracketed = !long_bracket_length(scan.at) && take_symbol(&scan, '[');
    skip_space_and_comments(&scan);
    const char *start = scan.at;
    const size_t length =
        bracketed
            ? string_literal_length(start)
            : strspn(start, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    step_over(&scan, length);
    if (!length || (bracketed && !take_symbol(&scan, ']'))) {
        return false;
    }
    if (!take_symbol(&scan, '=') || *scan.at == '=') {
        return false;
    }
    lua_pushstring(lua, bracketed ? "return " : "");
    lua_pushlstring(lua, start, length);
    lua_concat(lua, 2);
    if (bracketed) { // Lua knows what its escapes mean
        if (luaL_loadbufferx(lua, lua_tostring(lua, -1), lua_rawlen(lua, -1), "=", "t") != LUA_OK) {
            lua_error(lua);
        }
        lua_remove(lua, -2);
        lua_call(lua, 0, 1);
    }
    return true;
}

// The key is on top of the stack, above the table that gives the line of each key so far.
static void enter_key(const key_scan *scan, weft_data_repeat_user *use, void *context) {
    lua_State *lua = scan->data->lua;
    lua_pushvalue(lua, -1);
    if (lua_rawget(lua, -3) != LUA_TNIL) {
        const weft_data_repeat repeat = {lua_tostring(lua, -2), (int)lua_tointeger(lua, -1),
                                         scan->line};
        use(scan->data, &repeat, context);
    }
    lua_pop(lua, 1);
    lua_pushinteger(lua, scan->line);
    lua_rawset(lua, -3);
}

void weft_data_find_repeats(const weft_data *data, weft_data_repeat_user *use, void *context) {
    lua_State *lua = data->lua;
    const int outside = lua_gettop(lua);
    key_scan scan = {data, data->text, 1};
    bool starts_field = false;
    for (skip_space_and_comments(&scan); *scan.at; skip_space_and_comments(&scan)) {
        luaL_checkstack(lua, 8, NULL);
        if (starts_field && lua_gettop(lua) > outside && push_key_at(scan)) {
            enter_key(&scan, use, context);
        }
        if (*scan.at == '{') {
            lua_newtable(lua);
        } else if (*scan.at == '}' && lua_gettop(lua) > outside) {
            lua_pop(lua, 1);
        }
        starts_field = strchr("{,;", *scan.at) != NULL;
        const size_t string = string_literal_length(scan.at);
        step_over(&scan, string ? string : 1);
    }
    lua_settop(lua, outside);
}
