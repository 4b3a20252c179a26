// Numbers and strings as bytes: little-endian words, varints, and text with its length in front.
#pragma once

#include "base/buffer.h"
#include "base/compiler.h"

static inline uint32_t weft_load_32(const uint8_t *at) {
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

static inline uint64_t weft_load_64(const uint8_t *at) {
    return weft_load_32(at) | (uint64_t)weft_load_32(at + 4) << 32;
}

static inline void weft_store_32(uint8_t *at, uint32_t value) {
    const uint8_t bytes[] = {(uint8_t)value, (uint8_t)(value >> 8), (uint8_t)(value >> 16),
                             (uint8_t)(value >> 24)};
    memcpy(at, bytes, sizeof bytes);
}

// Differences, which wrap, as small unsigned numbers: 0, -1, 1, -2 become 0, 1, 2, 3.
static inline uint64_t weft_zigzag(uint64_t difference) {
    return difference << 1 ^ (0 - (difference >> 63));
}

static inline uint64_t weft_unzigzag(uint64_t number) {
    return number >> 1 ^ (0 - (number & 1));
}

WEFT_ALWAYS_INLINE void weft_put_number(weft_buffer *out, uint64_t number) {
    for (; number >= 0x80; number >>= 7) {
        weft_put_byte(out, (uint8_t)(number | 0x80));
    }
    weft_put_byte(out, (uint8_t)number);
}

static inline void weft_put_string(weft_buffer *out, const char *text) {
    weft_put_number(out, strlen(text));
    weft_buffer_append(out, text, strlen(text));
}

// Reads bytes that nobody vouches for. A bad read gives zero and is remembered, so callers check
// once for a whole record.
typedef struct weft_cursor {
    const uint8_t *at, *end;
    bool failed;
} weft_cursor;

static inline bool weft_cursor_has_more(const weft_cursor *cursor) {
    return !cursor->failed && cursor->at < cursor->end;
}

WEFT_ALWAYS_INLINE uint64_t weft_take_number(weft_cursor *cursor) {
    uint64_t number = 0;
    for (unsigned shift = 0; WEFT_LIKELY(shift < 64 && cursor->at < cursor->end); shift += 7) {
        const uint8_t byte = *cursor->at++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            return number;
        }
    }
    cursor->failed = true;
    return 0;
}

static inline uint64_t weft_take_at_most(weft_cursor *cursor, uint64_t limit) {
    const uint64_t number = weft_take_number(cursor);
    cursor->failed |= number > limit;
    return number > limit ? 0 : number;
}

// The next `size` bytes as a cursor of their own, which is empty if there are too few.
static inline weft_cursor weft_take_bytes(weft_cursor *cursor, uint64_t size) {
    const uint8_t *start = cursor->at;
    if (size > (uint64_t)(cursor->end - start)) {
        cursor->failed = true;
        return (weft_cursor){start, start, true};
    }
    cursor->at += size;
    return (weft_cursor){start, cursor->at, false};
}

// `out` has room for `limit` bytes and a zero.
static inline void weft_take_string(weft_cursor *cursor, char *out, size_t limit) {
    const weft_cursor text = weft_take_bytes(cursor, weft_take_at_most(cursor, limit));
    memcpy(out, text.at, (size_t)(text.end - text.at));
    out[text.end - text.at] = 0;
}
