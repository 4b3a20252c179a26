// UTF-8, patterns, and numbers as text. Nothing here depends on the locale.
#pragma once

#include <weft/weft.h>

#include <stdarg.h>

enum { WEFT_REPLACEMENT_CHARACTER = 0xfffd };

// Reads one character at `*cursor`, which is before `end`, and steps past it. A byte that does not
// start valid UTF-8 reads as U+FFFD and is stepped over alone.
uint32_t weft_text_next(const char **cursor, const char *end);
size_t weft_text_characters(const char *text);
// The same for the first `length` bytes.
size_t weft_text_characters_in(const char *text, size_t length);

static inline bool weft_text_is_continuation(char byte) {
    return ((unsigned char)byte & 0xc0) == 0x80;
}

// The length of `text`, cut to at most `limit` bytes between two characters.
size_t weft_text_length_within(const char *text, size_t limit);
// Both cut between two characters, end with a zero, and return the length kept.
size_t weft_text_copy(char *out, size_t size, const char *text);
size_t weft_text_vformat(char *out, size_t size, const char *format, va_list arguments);

// `*` stands for any text and `?` for one character.
bool weft_text_matches(const char *pattern, const char *text);
// A source path without the "../" that a build folder puts in front of it.
const char *weft_short_path(const char *path);
uint64_t weft_text_hash(const char *text, size_t length);

// Returned by value, so that several can be arguments of one printf: weft_format_bytes(n).text.
typedef struct weft_short_text {
    char text[32];
} weft_short_text;

// "12.50" for (12.5, 2), with up to 9 decimals. Values too large for that get an exponent.
weft_short_text weft_format_fixed(double value, int decimals);
// A finite value with as many digits as it takes to read it back, as JSON, CSV and Lua spell it.
weft_short_text weft_format_exact(double value);
// Three significant digits in the unit that fits: "850 ns", "12.3 us", "1.25 ms", "2.00 s".
weft_short_text weft_format_duration(int64_t ns);
weft_short_text weft_format_bytes(double bytes);
// In the unit of a plot's style. Whole numbers have no decimals.
weft_short_text weft_format_value(double value, uint32_t style);
