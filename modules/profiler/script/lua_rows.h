// Rows as Lua tables. No Lua error escapes from adding one, so the session may be held meanwhile:
// the rows fail instead, with the error set.
#pragma once

#include "lua/api.h"
#include "reports/rows.h"

// Each row is a table at the end of the list that is on top of the stack, and must stay there.
// Lua's integers are signed, so a count of 2^63 or more becomes the nearest float.
weft_rows weft_rows_as_lua(const weft_field *fields, lua_State *lua);
// One row, whose keys go into the table that is on top of the stack.
weft_rows weft_row_as_lua_keys(const weft_field *fields, lua_State *lua);
