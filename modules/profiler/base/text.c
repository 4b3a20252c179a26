// UTF-8, patterns, and numbers as text.
#include "base/text.h"

#include "base/compiler.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t sequence_length(char first) {
    unsigned char byte = (unsigned char)first;
    return byte < 0xc0 ? 1 : byte < 0xe0 ? 2 : byte < 0xf0 ? 3 : 4;
}

uint32_t weft_text_next(const char **cursor, const char *end) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const char *at = (*cursor)++;
    uint32_t code = (unsigned char)*at;
    if (code < 0x80) {
        return code;
    }
    size_t length = sequence_length(*at);
    if (length == 1 || code > 0xf4 || length > (size_t)(end - at)) {
        return WEFT_REPLACEMENT_CHARACTER;
    }
    code &= 0x7fu >> length;
    for (size_t i = 1; i < length; i++) {
        if (!weft_text_is_continuation(at[i])) {
            return WEFT_REPLACEMENT_CHARACTER;
        }
        code = code << 6 | ((unsigned char)at[i] & 0x3f);
    }
    if (code < smallest[length] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000)) {
        return WEFT_REPLACEMENT_CHARACTER;
    }
    *cursor = at + length;
    return code;
}

size_t weft_text_characters(const char *text) {
    return weft_text_characters_in(text, strlen(text));
}

size_t weft_text_characters_in(const char *text, size_t length) {
    size_t count = 0;
    for (const char *end = text + length; text < end; count++) {
        weft_text_next(&text, end);
    }
    return count;
}

// Drops a last character that `length` has cut in two.
static size_t whole_characters(const char *text, size_t length) {
    for (size_t back = 1; back <= 3 && back <= length; back++) {
        if (!weft_text_is_continuation(text[length - back])) {
            return sequence_length(text[length - back]) > back ? length - back : length;
        }
    }
    return length;
}

size_t weft_text_length_within(const char *text, size_t limit) {
    size_t length = strlen(text);
    return length <= limit ? length : whole_characters(text, limit);
}

size_t weft_text_copy(char *out, size_t size, const char *text) {
    size_t length = weft_text_length_within(text, size - 1);
    memmove(out, text, length);
    out[length] = 0;
    return length;
}

size_t weft_text_vformat(char *out, size_t size, const char *format, va_list arguments) {
    int wanted = format ? vsnprintf(out, size, format, arguments) : 0;
    size_t length = wanted < 0 ? 0 : (size_t)wanted;
    if (length >= size) {
        length = whole_characters(out, size - 1);
    }
    out[length] = 0;
    return length;
}

bool weft_text_matches(const char *pattern, const char *text) {
    const char *end = text + strlen(text), *after_star = NULL, *retry = NULL;
    while (text < end) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = text;
        } else if (*pattern == '?') {
            pattern++;
            weft_text_next(&text, end);
        } else if (*pattern == *text) {
            pattern++;
            text++;
        } else if (after_star) {
            pattern = after_star;
            weft_text_next(&retry, end);
            text = retry;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == 0;
}

const char *weft_short_path(const char *path) {
    while (strncmp(path, "../", 3) == 0) {
        path += 3;
    }
    return path;
}

uint64_t weft_text_hash(const char *text, size_t length) {
    const uint64_t odd = 0x9e3779b97f4a7c15u;
    uint64_t hash = length, word;
    for (; length >= 8; text += 8, length -= 8) {
        memcpy(&word, text, 8);
        hash = (hash ^ word) * odd;
        hash ^= hash >> 32;
    }
    for (word = 0; length; length--) {
        word = word << 8 | (unsigned char)text[length - 1];
    }
    hash = (hash ^ word) * odd;
    hash = (hash ^ hash >> 32) * odd;
    return hash ^ hash >> 32;
}

static weft_short_text with_suffix(weft_short_text number, const char *suffix) {
    size_t length = strlen(number.text);
    weft_text_copy(number.text + length, sizeof number.text - length, suffix);
    return number;
}

static weft_short_text format_scaled(bool negative, uint64_t scaled, int decimals) {
    char reversed[24];
    int count = 0;
    weft_short_text out = {{0}};
    char *at = out.text;
    if (negative && scaled) {
        *at++ = '-';
    }
    for (; scaled || count <= decimals; scaled /= 10) {
        reversed[count++] = (char)('0' + scaled % 10);
    }
    while (count) {
        if (count == decimals) {
            *at++ = '.';
        }
        *at++ = reversed[--count];
    }
    return out;
}

weft_short_text weft_format_fixed(double value, int decimals) {
    if (!isfinite(value)) {
        return with_suffix((weft_short_text){{0}}, isnan(value) ? "nan"
                                                   : value < 0  ? "-inf"
                                                                : "inf");
    }
    decimals = WEFT_MAX(0, WEFT_MIN(decimals, 9));
    double scaled = fabs(value);
    for (int i = 0; i < decimals; i++) {
        scaled *= 10;
    }
    if (scaled < 1e18) {
        return format_scaled(value < 0, (uint64_t)(scaled + 0.5), decimals);
    }
    int exponent = 0;
    for (scaled = fabs(value); scaled >= 9.995; exponent++) {
        scaled /= 10;
    }
    char suffix[16];
    snprintf(suffix, sizeof suffix, "e%d", exponent);
    return with_suffix(format_scaled(value < 0, (uint64_t)(scaled * 100 + 0.5), 2), suffix);
}

weft_short_text weft_format_exact(double value) {
    weft_short_text out;
    int digits = 15;
    do {
        snprintf(out.text, sizeof out.text, "%.*g", digits, value);
    } while (digits++ < 17 && strtod(out.text, NULL) != value);
    // Whatever is not part of a number is the locale's decimal point.
    char *point = out.text + strspn(out.text, "0123456789+-e");
    if (*point) {
        const char *fraction = point + strcspn(point, "0123456789");
        *point = '.';
        memmove(point + 1, fraction, strlen(fraction) + 1);
    }
    return out;
}

static weft_short_text three_digits(double value) {
    return weft_format_fixed(value, fabs(value) < 9.995 ? 2 : fabs(value) < 99.95 ? 1 : 0);
}

// The first unit counts whole things, so it gets no decimals.
static weft_short_text in_fitting_unit(double value, double step, const char *const *units,
                                       size_t unit_count) {
    size_t unit = 0;
    for (; unit + 1 < unit_count && fabs(value) >= step - 0.5; unit++) {
        value /= step;
    }
    return with_suffix(unit ? three_digits(value) : weft_format_fixed(value, 0), units[unit]);
}

weft_short_text weft_format_duration(int64_t ns) {
    static const char *const units[] = {" ns", " us", " ms", " s"};
    return in_fitting_unit((double)ns, 1000, units, WEFT_COUNT_OF(units));
}

weft_short_text weft_format_bytes(double bytes) {
    static const char *const units[] = {" B", " KiB", " MiB", " GiB", " TiB"};
    return in_fitting_unit(bytes, 1024, units, WEFT_COUNT_OF(units));
}

weft_short_text weft_format_value(double value, uint32_t style) {
    const uint32_t unit = style & WEFT_WATTS;
    if (unit == WEFT_BYTES) {
        return weft_format_bytes(value);
    }
    weft_short_text number = value == floor(value) ? weft_format_fixed(value, 0)
                             : fabs(value) < 0.1   ? weft_format_fixed(value, 4)
                                                   : three_digits(value);
    return with_suffix(number, unit == WEFT_PERCENT ? "%" : unit == WEFT_WATTS ? " W" : "");
}
