// JSON out. Exports run to gigabytes, so nothing here builds a tree.
#include "reports/json_writer.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static void append_quoted(weft_buffer *out, const char *text) {
    weft_put_byte(out, '"');
    for (const char *end = text + strlen(text); text < end;) {
        const char *start = text;
        const uint32_t code = weft_text_next(&text, end);
        if (code == '"' || code == '\\') {
            weft_put_byte(out, '\\');
            weft_put_byte(out, (uint8_t)code);
        } else if (code < 0x20 || (code >= 0x7f && code < 0xa0) ||
                   code == WEFT_REPLACEMENT_CHARACTER) {
            weft_buffer_printf(out, "\\u%04" PRIx32, code);
        } else {
            while (start < text) {
                weft_put_byte(out, (uint8_t)*start++);
            }
        }
    }
    weft_put_byte(out, '"');
}

static void start_item(weft_json_writer *json, const char *key) {
    if (json->needs_comma) {
        weft_put_byte(&json->text, ',');
    }
    if (key) {
        append_quoted(&json->text, key);
        weft_put_byte(&json->text, ':');
    }
    json->needs_comma = true;
}

void weft_json_open(weft_json_writer *json, const char *key, char bracket) {
    start_item(json, key);
    weft_put_byte(&json->text, (uint8_t)bracket);
    json->needs_comma = false;
}

void weft_json_close(weft_json_writer *json, char bracket) {
    weft_put_byte(&json->text, (uint8_t)bracket);
    json->needs_comma = true;
}

void weft_json_new_line(weft_json_writer *json) {
    start_item(json, NULL);
    weft_put_byte(&json->text, '\n');
    json->needs_comma = false;
}

void weft_json_text(weft_json_writer *json, const char *key, const char *text) {
    start_item(json, key);
    append_quoted(&json->text, text);
}

void weft_json_literal(weft_json_writer *json, const char *key, const char *value) {
    start_item(json, key);
    weft_buffer_append(&json->text, value, strlen(value));
}

void weft_json_count(weft_json_writer *json, const char *key, uint64_t number) {
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, number);
    weft_json_literal(json, key, text);
}

void weft_json_integer(weft_json_writer *json, const char *key, int64_t number) {
    char text[24];
    snprintf(text, sizeof text, "%" PRId64, number);
    weft_json_literal(json, key, text);
}

void weft_json_flag(weft_json_writer *json, const char *key, bool flag) {
    weft_json_literal(json, key, flag ? "true" : "false");
}

void weft_json_number(weft_json_writer *json, const char *key, double number) {
    weft_json_literal(json, key, isfinite(number) ? weft_format_exact(number).text : "null");
}
