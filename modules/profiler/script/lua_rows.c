// Rows as Lua tables.
#include "script/lua_rows.h"

#include "base/error.h"
#include "script/prof.h"

static void push_cell(lua_State *lua, const weft_cell *cell) {
    if (cell->kind == WEFT_CELL_ABSENT) {
        lua_pushnil(lua);
    } else if (cell->kind == WEFT_CELL_TEXT) {
        lua_pushstring(lua, cell->text);
    } else if (cell->kind == WEFT_CELL_FLAG) {
        lua_pushboolean(lua, cell->flag);
    } else if (cell->kind == WEFT_CELL_INTEGER) {
        lua_pushinteger(lua, cell->integer);
    } else if (cell->kind == WEFT_CELL_COUNT && cell->count <= INT64_MAX) {
        lua_pushinteger(lua, (lua_Integer)cell->count);
    } else {
        weft_prof_push_number(lua, weft_cell_number(cell));
    }
}

// Takes the fields, the cells, and on top the table to set them in.
static int set_row_keys(lua_State *lua) {
    const weft_field *fields = lua_touserdata(lua, 1);
    const weft_cell *cells = lua_touserdata(lua, 2);
    for (size_t i = 0; fields[i].key; i++) {
        push_cell(lua, &cells[i]);
        lua_setfield(lua, -2, fields[i].key);
    }
    return 0;
}

// Takes the fields, the cells and the list.
static int append_row_table(lua_State *lua) {
    lua_newtable(lua);
    set_row_keys(lua);
    lua_rawseti(lua, 3, (lua_Integer)lua_rawlen(lua, 3) + 1);
    return 0;
}

static bool put_protected(weft_rows *rows, const weft_cell *cells, lua_CFunction put) {
    lua_State *lua = rows->context;
    lua_pushcfunction(lua, put);
    lua_pushlightuserdata(lua, (void *)rows->fields);
    lua_pushlightuserdata(lua, (void *)cells);
    lua_pushvalue(lua, -4);
    if (lua_pcall(lua, 3, 0, 0) == LUA_OK) {
        return true;
    }
    weft_fail("%s", lua_type(lua, -1) == LUA_TSTRING ? lua_tostring(lua, -1) : "cannot add a row");
    lua_pop(lua, 1);
    return false;
}

static bool put_lua_table(weft_rows *rows, const weft_cell *cells) {
    return put_protected(rows, cells, append_row_table);
}

static bool put_lua_keys(weft_rows *rows, const weft_cell *cells) {
    return put_protected(rows, cells, set_row_keys);
}

weft_rows weft_rows_as_lua(const weft_field *fields, lua_State *lua) {
    return (weft_rows){.fields = fields, .put = put_lua_table, .context = lua};
}

weft_rows weft_row_as_lua_keys(const weft_field *fields, lua_State *lua) {
    return (weft_rows){.fields = fields, .put = put_lua_keys, .context = lua};
}
