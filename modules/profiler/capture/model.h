// The guesses that a capture's writer and reader both make, so that only the surprise is stored.
// They start from zero in each chunk.
#pragma once

#include "base/compiler.h"
#include "capture/format.h"
#include "capture/wire.h"
#include "record/event.h"

enum { WEFT_TIME_CONTEXTS = 4096, WEFT_VALUE_CONTEXTS = 1024, WEFT_LAST_BUCKET = 123 };

typedef struct weft_capture_model {
    uint64_t frame[2], end[2];            // of the previous CPU block, and the previous GPU block
    uint32_t context;                     // a hash of the last three steps
    uint16_t buckets[WEFT_TIME_CONTEXTS]; // a running mean in sixteenths; 0 before the first
    uint64_t values[WEFT_VALUE_CONTEXTS]; // the previous `a`, by site
} weft_capture_model;

// Which fiber or thread comes next says little about how long things take, so that is left out.
WEFT_ALWAYS_INLINE uint32_t weft_model_context(uint32_t context, uint64_t step) {
    const unsigned kind = step >> 1 & 7;
    const uint32_t known =
        kind == WEFT_STEP_ENTER || kind == WEFT_STEP_TRACK ? step & 15 : (uint32_t)step;
    return (context << 4 ^ known * 0x9e3779b1u >> 20) % WEFT_TIME_CONTEXTS;
}

WEFT_ALWAYS_INLINE unsigned weft_model_expected(uint16_t mean) {
    return (mean + 8u) >> 4;
}

WEFT_ALWAYS_INLINE uint16_t weft_model_learn(uint16_t mean, unsigned bucket) {
    return (uint16_t)(mean ? (3u * mean + 16 * bucket) >> 2 : 16 * bucket);
}

// A bucket is a time's three leading bits and its size; the bits below those are noise.
WEFT_ALWAYS_INLINE unsigned weft_bucket_of(uint32_t ns) {
    const unsigned noise = weft_highest_bit(ns | 4) - 2;
    return 4 * noise + (ns >> noise);
}

WEFT_ALWAYS_INLINE unsigned weft_bucket_noise_bits(unsigned bucket) {
    return bucket < 8 ? 0 : bucket / 4 - 1;
}

WEFT_ALWAYS_INLINE uint32_t weft_bucket_start(unsigned bucket) {
    const unsigned noise = weft_bucket_noise_bits(bucket);
    return (bucket - 4 * noise) << noise;
}

static inline bool weft_event_has_number(unsigned kind) {
    return kind >= WEFT_EVENT_VALUE && kind <= WEFT_EVENT_PLOT;
}

// Whether `b` is how long a lock was waited for or held. That is most often the time since the
// track's previous lock event.
static inline bool weft_event_ends_lock_span(unsigned kind) {
    return kind >= WEFT_EVENT_LOCK_ACQUIRED && kind <= WEFT_EVENT_LOCK_RELEASED;
}

static inline bool weft_event_is_of_lock(unsigned kind) {
    return kind == WEFT_EVENT_LOCK_WAIT || weft_event_ends_lock_span(kind);
}

// A double's bits, turned so that whole numbers near each other are near as integers too:
// those from 0 to 2^32 trade places with the smallest subnormals.
static inline uint64_t weft_model_swap_whole(uint64_t bits) {
    double number = (double)bits;
    if (bits <= UINT32_MAX) {
        memcpy(&bits, &number, sizeof bits);
        return bits;
    }
    memcpy(&number, &bits, sizeof number);
    return number >= 1 && number <= UINT32_MAX && number == (uint32_t)number ? (uint32_t)number
                                                                             : bits;
}

// The expected value and 0 trade places, since a field that is 0 is not stored.
static inline uint64_t weft_model_swap_expected(uint64_t value, uint64_t expected) {
    return value == expected ? 0 : value ? value : expected;
}
