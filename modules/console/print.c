// Writes Lua values for people to read: tables with sorted keys, on one line when they fit.
#include "console/shell_state.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_OUTPUT = 64 << 10, MAX_DEPTH = 4, MAX_ENTRIES = 200, LINE_WIDTH = 90 };

typedef struct printer {
    const weft_shell *shell;
    lua_State *lua;
    const void *open_tables[MAX_DEPTH];
    int depth;
    size_t length;
    char text[MAX_OUTPUT + 1];
} printer;

typedef struct table_key {
    int type;
    lua_Number number;
    const char *text;
    int slot; // in the list of keys
} table_key;

static void put_bytes(printer *out, const char *bytes, size_t count) {
    size_t room = MAX_OUTPUT - out->length;
    count = count < room ? count : room;
    memcpy(out->text + out->length, bytes, count);
    out->length += count;
}

static void put(printer *out, const char *text) {
    put_bytes(out, text, strlen(text));
}

static void put_string(printer *out, const char *text, size_t length, bool quoted) {
    put(out, quoted ? "\"" : "");
    for (size_t i = 0; i < length && out->length < MAX_OUTPUT; i++) {
        if (text[i] == '\0')
            put(out, "\\0");
        else if (quoted && text[i] == '\n')
            put(out, "\\n");
        else if (quoted && (text[i] == '"' || text[i] == '\\'))
            put_bytes(out, (char[]){'\\', text[i]}, 2);
        else
            put_bytes(out, &text[i], 1);
    }
    put(out, quoted ? "\"" : "");
}

static bool is_identifier(const char *text) {
    const char *end = text;
    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    return end > text && !*end && !isdigit((unsigned char)*text);
}

static int compare_keys(const void *first, const void *second) {
    const table_key *a = first, *b = second;
    if (a->type != b->type)
        return a->type - b->type;
    if (a->type == LUA_TSTRING)
        return strcmp(a->text, b->text);
    return (a->number > b->number) - (a->number < b->number);
}

// Pushes a list of the table's first keys, and returns how many keys the table has.
static int push_keys(lua_State *lua, int table, table_key *keys) {
    int count = 0;
    lua_newtable(lua);
    for (lua_pushnil(lua); lua_next(lua, table); count++) {
        lua_pop(lua, 1);
        if (count >= MAX_ENTRIES)
            continue;
        int type = lua_type(lua, -1);
        keys[count] = (table_key){type, lua_tonumber(lua, -1),
                                  type == LUA_TSTRING ? lua_tostring(lua, -1) : NULL, count + 1};
        lua_pushvalue(lua, -1);
        lua_rawseti(lua, -3, count + 1);
    }
    qsort(keys, (size_t)(count < MAX_ENTRIES ? count : MAX_ENTRIES), sizeof *keys, compare_keys);
    return count;
}

static void put_value(printer *out, int index);

static void put_break(printer *out, bool flat, int depth) {
    put(out, flat ? " " : "\n");
    for (int i = 0; i < depth && !flat; i++)
        put(out, "  ");
}

// The list of keys is on top of the stack. A flat attempt gives up once it is too long.
static bool put_entries(printer *out, int table, const table_key *keys, int count, bool flat) {
    size_t start = out->length;
    put(out, "{");
    for (int i = 0; i < count && i < MAX_ENTRIES && out->length < MAX_OUTPUT; i++) {
        put_break(out, flat, out->depth);
        lua_rawgeti(out->lua, -1, keys[i].slot);
        if (keys[i].text && is_identifier(keys[i].text)) {
            put(out, keys[i].text);
            put(out, " = ");
        } else if (keys[i].type != LUA_TNUMBER || keys[i].number != i + 1) {
            put(out, "[");
            put_value(out, lua_gettop(out->lua));
            put(out, "] = ");
        }
        lua_rawget(out->lua, table);
        put_value(out, lua_gettop(out->lua));
        lua_pop(out->lua, 1);
        put(out, flat && i == count - 1 ? "" : ",");
        if (flat && out->length - start > LINE_WIDTH)
            return false;
    }
    if (count > MAX_ENTRIES) {
        put_break(out, flat, out->depth);
        put(out, lua_pushfstring(out->lua, "-- and %d more", count - MAX_ENTRIES));
        lua_pop(out->lua, 1);
    }
    put_break(out, flat, out->depth - 1);
    put(out, "}");
    return true;
}

static void put_table(printer *out, int table) {
    const void *address = lua_topointer(out->lua, table);
    for (int i = 0; i < out->depth; i++) {
        if (out->open_tables[i] == address) {
            put(out, "<cycle>");
            return;
        }
    }
    table_key keys[MAX_ENTRIES];
    int count = push_keys(out->lua, table, keys);
    if (count == 0 || out->depth == MAX_DEPTH) {
        put(out, count ? "{...}" : "{}");
    } else {
        size_t start = out->length;
        out->open_tables[out->depth++] = address;
        if (!put_entries(out, table, keys, count, true)) {
            out->length = start;
            put_entries(out, table, keys, count, false);
        }
        out->depth--;
    }
    lua_pop(out->lua, 1);
}

// Writes a registered function as its name and signature.
static bool put_command(printer *out, int index) {
    const weft_shell *owner = out->shell;
    for (size_t i = 0; i < owner->commands.count; i++) {
        const weft_shell_command *command = &owner->commands.items[i].command;
        weft_shell_push_path(out->lua, command->name, strlen(command->name));
        bool same = lua_rawequal(out->lua, -1, index);
        lua_pop(out->lua, 1);
        if (same) {
            put(out, "function ");
            put(out, command->name);
            put(out, command->signature);
            return true;
        }
    }
    return false;
}

static void put_value(printer *out, int index) {
    lua_State *lua = out->lua;
    luaL_checkstack(lua, 8, "too much to print");
    bool has_tostring = luaL_getmetafield(lua, index, "__tostring") != LUA_TNIL;
    lua_pop(lua, has_tostring ? 1 : 0);
    if (lua_istable(lua, index) && !has_tostring) {
        put_table(out, index);
    } else if (!lua_isfunction(lua, index) || !put_command(out, index)) {
        size_t length;
        const char *text = luaL_tolstring(lua, index, &length);
        put_string(out, text, length, out->depth > 0 && lua_type(lua, index) == LUA_TSTRING);
        lua_pop(lua, 1);
    }
}

void weft_shell_log_values(const weft_shell *shell, lua_State *lua, int first) {
    int last = lua_gettop(lua);
    // On Lua's heap, since a __tostring may print in turn, or raise an error.
    luaL_checkstack(lua, 2, "too much to print");
    printer *out = lua_newuserdatauv(lua, sizeof *out, 0);
    out->shell = shell;
    out->lua = lua;
    out->depth = 0;
    out->length = 0;
    for (int i = first; i <= last; i++) {
        put(out, i > first ? "\t" : "");
        put_value(out, i);
    }
    out->text[out->length] = '\0';
    weft_shell_log(shell, WEFT_SHELL_INFO, out->text);
    if (out->length == MAX_OUTPUT)
        weft_shell_log(shell, WEFT_SHELL_WARNING,
                       lua_pushfstring(lua, "the output was cut at %d KiB", MAX_OUTPUT >> 10));
    lua_settop(lua, last);
}

static int print(lua_State *lua) {
    weft_shell_log_values(weft_shell_context(lua), lua, 1);
    return 0;
}

void weft_shell_open_print(weft_shell *shell) {
    static const weft_shell_command command = {
        "print",
        "(...)",
        "Writes values, tables too, to the console and to standard output.",
        "print(game.levels())",
        print,
        NULL};
    weft_shell_add_commands(shell, &command, 1, shell);
}
