// The fields of a parsed event as text, numbers and hashes.
#pragma once

#include "base/text.h"

#include <json-c/json.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LARGEST_MICROSECONDS 4e15 // in the year 2096, as a time since 1970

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

static inline bool read_number(json_object *value, double *number) {
    if (json_object_is_type(value, json_type_int)) {
        *number = json_object_get_double(value);
        return true;
    }
    if (!json_object_is_type(value, json_type_double) &&
        !json_object_is_type(value, json_type_string)) {
        return false;
    }
    const char *text = json_object_get_string(value);
    char *end;
    *number = strtod(text, &end);
    return end != text && !*end && isfinite(*number);
}

// Microseconds, as a sum. One double cannot hold nanoseconds since 1970, nor can MSVC's long
// double.
typedef struct trace_time {
    double whole, fraction;
} trace_time;

// `text` is a decimal number whose size is from 1 to LARGEST_MICROSECONDS.
static inline trace_time time_from_digits(const char *text, double sign) {
    const char *at = text + strcspn(text, ".0123456789"), *exponent = strpbrk(at, "eE");
    long whole_digits = (long)strspn(at, "0123456789");
    whole_digits += exponent ? strtol(exponent + 1, NULL, 10) : 0;
    trace_time time = {0};
    for (double unit = sign; *at && at != exponent; at++) {
        if (*at == '.') {
            continue;
        }
        if (whole_digits-- > 0) {
            time.whole = time.whole * 10 + sign * (*at - '0');
        } else {
            unit /= 10;
            time.fraction += unit * (*at - '0');
        }
    }
    for (; whole_digits > 0; whole_digits--) {
        time.whole *= 10;
    }
    return time;
}

static inline bool read_time(json_object *value, trace_time *time) {
    double number;
    if (!read_number(value, &number)) {
        return false;
    }
    *time = (trace_time){trunc(number), number - trunc(number)};
    const bool is_rounded = fabs(number) >= 1e9 && fabs(number) <= LARGEST_MICROSECONDS &&
                            !json_object_is_type(value, json_type_int);
    if (is_rounded && !strpbrk(json_object_get_string(value), "xX")) {
        *time = time_from_digits(json_object_get_string(value), number < 0 ? -1 : 1);
    }
    return true;
}

static inline bool to_nanoseconds(trace_time time, int64_t *ns) {
    const bool fits = fabs(time.whole + time.fraction) <= LARGEST_MICROSECONDS;
    *ns = fits ? (int64_t)time.whole * 1000 + llround(time.fraction * 1000) : 0;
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
