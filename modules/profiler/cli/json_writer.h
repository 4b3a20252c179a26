// Writes JSON into a buffer, and puts in the commas. A `key` is NULL for an item of an array.
#pragma once

#include "base/buffer.h"

typedef struct json_writer {
    weft_buffer text;
    bool needs_comma;
} json_writer;

// `bracket` is one of { [ } ].
void json_open(json_writer *json, const char *key, char bracket);
void json_close(json_writer *json, char bracket);
// Puts the next item on a line of its own.
void json_new_line(json_writer *json);

// Bytes that are not UTF-8 become U+FFFD.
void json_text(json_writer *json, const char *key, const char *text);
void json_count(json_writer *json, const char *key, uint64_t number);
void json_integer(json_writer *json, const char *key, int64_t number);
void json_flag(json_writer *json, const char *key, bool flag);
// With as many digits as it takes to read the same double back. What is not finite becomes null.
void json_number(json_writer *json, const char *key, double number);
// `value` is JSON already.
void json_literal(json_writer *json, const char *key, const char *value);
