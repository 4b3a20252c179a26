// Writing Lua literals.
#include "base/sort.h"
#include "base/text.h"
#include "script/data.h"

#include <math.h>
#include <stdio.h>

enum { MAX_DATA_DEPTH = 16 };

void weft_data_write_text(weft_buffer *out, const char *text, size_t length) {
    weft_buffer_append(out, "\"", 1);
    for (const char *end = text + length; text < end;) {
        const char *start = text;
        const uint32_t code = weft_text_next(&text, end);
        if (code == '"' || code == '\\') {
            weft_buffer_printf(out, "\\%c", (char)code);
        } else if (code < 0x20 || code == 0x7f || (code >= 0x80 && text == start + 1)) {
            weft_buffer_printf(out, "\\%03u", (unsigned char)*start);
        } else {
            weft_buffer_append(out, start, (size_t)(text - start));
        }
    }
    weft_buffer_append(out, "\"", 1);
}

void weft_data_write_number(weft_buffer *out, double number) {
    if (!isfinite(number)) {
        weft_buffer_printf(out, "%s", isnan(number) ? "0/0" : number < 0 ? "-1e999" : "1e999");
        return;
    }
    weft_buffer_printf(out, "%s", weft_format_exact(number).text);
}

static bool is_plain_key(const char *key, size_t length) {
    static const char reserved[] =
        " and break do else elseif end false for function goto if in local nil "
        "not or repeat return then true until while ";
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    char word[12];
    snprintf(word, sizeof word, " %.9s ", key);
    return length && strspn(key, letters) == length && (*key < '0' || *key > '9') &&
           !strstr(reserved, word);
}

static int compare_field_texts(const void *a, const void *b, void *context) {
    (void)context;
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

typedef struct literal_writer {
    const weft_data *data;
    weft_buffer *out;
    bool (*keep)(const weft_data *data, const char *key, void *context);
    void *context;
} literal_writer;

static void write_table(const literal_writer *writer, int index, int depth);

static void write_literal(const literal_writer *writer, int index, int depth) {
    lua_State *lua = writer->data->lua;
    size_t length;
    if (lua_type(lua, index) == LUA_TSTRING) {
        const char *text = lua_tolstring(lua, index, &length);
        weft_data_write_text(writer->out, text, length);
    } else if (lua_isinteger(lua, index)) {
        weft_buffer_printf(writer->out, "%lld", (long long)lua_tointeger(lua, index));
    } else if (lua_type(lua, index) == LUA_TNUMBER) {
        weft_data_write_number(writer->out, lua_tonumber(lua, index));
    } else if (lua_isboolean(lua, index)) {
        weft_buffer_printf(writer->out, lua_toboolean(lua, index) ? "true" : "false");
    } else if (lua_istable(lua, index) && depth < MAX_DATA_DEPTH) {
        weft_buffer_printf(writer->out, "{ ");
        write_table(writer, lua_absindex(lua, index), depth + 1);
        weft_buffer_printf(writer->out, "}");
    } else {
        weft_data_refuse(writer->data, NULL,
                         lua_istable(lua, index)
                             ? "tables are nested more than 16 deep"
                             : "this file holds data, and cannot hold a function");
    }
}

// Pushes "key = value" for the pair on top of the stack, using the end of the output as scratch.
static void push_field_text(const literal_writer *writer, int depth) {
    lua_State *lua = writer->data->lua;
    weft_buffer *out = writer->out;
    const size_t start = out->bytes.count;
    if (lua_type(lua, -2) == LUA_TSTRING &&
        is_plain_key(lua_tostring(lua, -2), lua_rawlen(lua, -2))) {
        weft_buffer_printf(out, "%s = ", lua_tostring(lua, -2));
    } else {
        weft_buffer_printf(out, "[");
        write_literal(writer, -2, depth);
        weft_buffer_printf(out, "] = ");
    }
    write_literal(writer, -1, depth);
    lua_pushlstring(lua, weft_buffer_text(out) + start, out->bytes.count - start);
    out->bytes.count = start;
}

// The outermost table, at depth 0, gets a line for each field; others stay on one line.
static void write_table(const literal_writer *writer, int index, int depth) {
    lua_State *lua = writer->data->lua;
    luaL_checkstack(lua, 8, NULL);
    lua_Integer listed = 0, count = 0;
    for (; depth && lua_rawgeti(lua, index, listed + 1) != LUA_TNIL; listed++) {
        write_literal(writer, -1, depth);
        weft_buffer_printf(writer->out, ", ");
        lua_pop(lua, 1);
    }
    lua_pop(lua, depth > 0);
    lua_newtable(lua);
    for (lua_pushnil(lua); lua_next(lua, index); lua_pop(lua, 1)) {
        const lua_Integer position = lua_isinteger(lua, -2) ? lua_tointeger(lua, -2) : 0;
        const char *key = lua_type(lua, -2) == LUA_TSTRING ? lua_tostring(lua, -2) : NULL;
        if (depth ? position < 1 || position > listed
                  : writer->keep(writer->data, key, writer->context)) {
            push_field_text(writer, depth);
            lua_rawseti(lua, -4, ++count);
        }
    }
    const char **fields = lua_newuserdatauv(lua, 2 * (size_t)count * sizeof *fields, 0);
    for (lua_Integer i = 0; i < count; i++, lua_pop(lua, 1)) {
        lua_rawgeti(lua, -2, i + 1);
        fields[i] = lua_tostring(lua, -1);
    }
    weft_sort(fields, fields + count, (size_t)count, sizeof *fields, compare_field_texts, NULL);
    for (lua_Integer i = 0; i < count; i++) {
        weft_buffer_printf(writer->out, depth ? "%s, " : "  %s,\n", fields[i]);
    }
    lua_pop(lua, 2);
}

void weft_data_write_fields(const weft_data *data, int index,
                            bool (*keep)(const weft_data *, const char *, void *), void *context,
                            weft_buffer *out) {
    write_table(&(literal_writer){data, out, keep, context}, lua_absindex(data->lua, index), 0);
}
