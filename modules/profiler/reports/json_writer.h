// Writes JSON into a buffer, and puts in the commas. A `key` is NULL for an item of an array.
#pragma once

#include "base/buffer.h"

typedef struct weft_json_writer {
    weft_buffer text;
    bool needs_comma;
} weft_json_writer;

// `bracket` is one of { [ } ].
void weft_json_open(weft_json_writer *json, const char *key, char bracket);
void weft_json_close(weft_json_writer *json, char bracket);
// Puts the next item on a line of its own.
void weft_json_new_line(weft_json_writer *json);

// Bytes that are not UTF-8 become U+FFFD.
void weft_json_text(weft_json_writer *json, const char *key, const char *text);
void weft_json_count(weft_json_writer *json, const char *key, uint64_t number);
void weft_json_integer(weft_json_writer *json, const char *key, int64_t number);
void weft_json_flag(weft_json_writer *json, const char *key, bool flag);
// With as many digits as it takes to read the same double back. What is not finite becomes null.
void weft_json_number(weft_json_writer *json, const char *key, double number);
// `value` is JSON already.
void weft_json_literal(weft_json_writer *json, const char *key, const char *value);
