// The fields of a parsed event as text, numbers and hashes.
#pragma once

#include "base/text.h"

#include <json-c/json.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LARGEST_MICROSECONDS 4e15L // in the year 2096, as a time since 1970

static inline json_object *field_of(json_object *object, const char *key) {
    json_object *value = NULL;
    json_object_object_get_ex(object, key, &value);
    return value;
}

static inline const char *text_or(json_object *value, const char *otherwise) {
    return value ? json_object_get_string(value) : otherwise;
}

// A name cannot hold a zero byte, so each becomes U+FFFD, in `room`.
static inline const char *name_from(json_object *value, char *room, size_t size) {
    const char *text = text_or(value, NULL);
    const size_t length = (size_t)json_object_get_string_len(value);
    if (!text || strlen(text) >= length) {
        return text;
    }
    char *out = room;
    for (size_t i = 0; i < length && out + 4 < room + size; i++) {
        const size_t size = text[i] ? 1 : 3;
        memcpy(out, text[i] ? &text[i] : "\xef\xbf\xbd", size);
        out += size;
    }
    *out = 0;
    return room;
}

// From the digits as written: a double cannot hold nanoseconds since 1970.
static inline bool read_number(json_object *value, long double *number) {
    if (json_object_is_type(value, json_type_int)) {
        const int64_t whole = json_object_get_int64(value);
        *number = whole < INT64_MAX ? whole : (long double)json_object_get_uint64(value);
        return true;
    }
    if (!json_object_is_type(value, json_type_double) &&
        !json_object_is_type(value, json_type_string)) {
        return false;
    }
    const char *text = json_object_get_string(value);
    char *end;
    *number = strtold(text, &end);
    return end != text && !*end && isfinite(*number);
}

static inline bool to_nanoseconds(long double microseconds, int64_t *ns) {
    const bool fits = fabsl(microseconds) <= LARGEST_MICROSECONDS;
    *ns = fits ? llroundl(microseconds * 1000) : 0;
    return fits;
}

static inline uint64_t mix_hash(uint64_t hash, const char *text) {
    const uint64_t both[] = {hash, weft_text_hash(text, strlen(text))};
    return weft_text_hash((const char *)both, sizeof both);
}

// 26, "26" and "0x1A" are one id.
static inline uint64_t mix_id(uint64_t hash, json_object *id) {
    const char *text = text_or(id, "0");
    const bool hexadecimal = text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
    char *end;
    const uint64_t both[] = {hash, strtoull(text, &end, hexadecimal ? 16 : 10)};
    const bool whole = end != text && !*end && both[1] != UINT64_MAX;
    return whole ? weft_text_hash((const char *)both, sizeof both) : mix_hash(hash, text);
}
