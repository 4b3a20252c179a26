// Budget files: a Lua table literal, read as data the way a preset is. docs/budgets.md has the
// form. Unlike a preset's, a field that is not known is an error, as a typing slip must not pass a
// check.
#pragma once

#include "query/budgets.h"

enum { WEFT_BUDGET_FILE_VERSION = 1 };

// These fill an empty list, in the file's order. On failure they set the error to
// "path:line: cause". Release the list either way.
bool weft_budget_file_load(weft_memory *memory, const char *path, weft_limit_list *out);
bool weft_budget_file_parse(weft_memory *memory, const char *path, const char *bytes, size_t size,
                            weft_limit_list *out);
