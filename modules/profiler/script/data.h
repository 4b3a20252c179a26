// Data files: one Lua table literal, read in a fresh state that has no libraries and lets no
// function run, under caps on size, memory and instructions.
#pragma once

#include "base/buffer.h"
#include "lua/api.h"

enum { WEFT_MAX_DATA_FILE = 256 << 10 };

typedef struct weft_data {
    lua_State *lua; // the table is at index 1
    const char *path;
    const char *text; // as UTF-8
} weft_data;

// May raise Lua errors in `data->lua`, as weft_data_refuse does.
typedef void weft_data_user(const weft_data *data, void *context);

// Reads the table, with or without `return` before it, in UTF-8 or UTF-16, and hands it to `use`.
// On failure it sets the error to "path:line: cause".
bool weft_data_parse(weft_memory *memory, const char *path, const char *bytes, size_t size,
                     weft_data_user *use, void *context);
bool weft_data_load(weft_memory *memory, const char *path, weft_data_user *use, void *context);

// The line on which `key` is given a value, or 1.
int weft_data_line(const weft_data *data, const char *key);
// Fails the parse at the line of `key`. It does not return.
void weft_data_refuse(const weft_data *data, const char *key, const char *cause);

// A key that one table has twice. Only its later value was read.
typedef struct weft_data_repeat {
    const char *key;
    int earlier_line, line;
} weft_data_repeat;
typedef void weft_data_repeat_user(const weft_data *data, const weft_data_repeat *repeat,
                                   void *context);
// Hands each to `use`, which may raise Lua errors, in the order of the text.
void weft_data_find_repeats(const weft_data *data, weft_data_repeat_user *use, void *context);

// These append Lua literals that read back exactly, whatever the locale.
void weft_data_write_text(weft_buffer *out, const char *text, size_t length);
void weft_data_write_number(weft_buffer *out, double number);
// Appends each comment in the file but `left_out`, with a newline after it.
void weft_data_write_comments(const weft_data *data, const char *left_out, weft_buffer *out);
// Appends "  key = value,\n" for each field of the table at `index` that `keep` accepts, sorted.
// `keep` gets NULL for a key that is not a string.
void weft_data_write_fields(const weft_data *data, int index,
                            bool (*keep)(const weft_data *, const char *key, void *context),
                            void *context, weft_buffer *out);
