// Guesses at the site of a mark that is named at run time, from where its strings lie in memory.
// A guess spares hashing the text. It is always checked against the text, since a buffer may be
// reused and a library reloaded. Call these only between entering and leaving a thread.
#pragma once

#include "record/recorder.h"

#include <string.h>

// NULL, or a site of the running session. A zone's channel has a gate that is right.
typedef _Atomic(const weft_site *) weft_hint;

enum { WEFT_ZONE_HINT_BITS = 13, WEFT_JOB_HINT_BITS = 10, WEFT_LOCK_HINT_BITS = 11 };

// All threads share them. Two names with one hint take turns, at the cost of a look-up each time.
typedef struct weft_hint_tables {
    weft_hint zones[1 << WEFT_ZONE_HINT_BITS];
    weft_hint jobs[1 << WEFT_JOB_HINT_BITS];
    weft_hint locks[1 << WEFT_LOCK_HINT_BITS];
} weft_hint_tables;

extern weft_hint_tables weft_hints;

// Call it before a session starts.
void weft_hints_clear(void);

// Finds or adds the site, and makes it the guess. NULL if it cannot be added, which is not
// reported.
const weft_site *weft_hint_learn(weft_hint *hint, weft_recorder *recorder, weft_site_kind kind,
                                 const weft_source *source);

WEFT_ALWAYS_INLINE size_t weft_hint_index(const char *name, const char *other, uint32_t line,
                                          unsigned bits) {
    const uint64_t key = (uint64_t)(uintptr_t)name + 2 * (uint64_t)(uintptr_t)other;
    return (size_t)((key + ((uint64_t)line << 32)) * 0x9e3779b97f4a7c15u >> (64 - bits));
}

WEFT_ALWAYS_INLINE const weft_site *weft_hint_guess(const weft_hint *hint) {
    return atomic_load_explicit(hint, memory_order_acquire);
}

// False for text that was cut short or hidden when it was stored, which is then looked up.
WEFT_ALWAYS_INLINE bool weft_hint_text_is(const char *stored, const char *given) {
    return given ? strcmp(stored, given) == 0 : !*stored;
}

WEFT_ALWAYS_INLINE bool weft_hint_file_is(const char *stored, const char *given) {
    if (!given) {
        return !*stored;
    }
    return *stored == '~' ? weft_site_file_is(stored, given) : strcmp(stored, given) == 0;
}

// For a zone's site that came from a hint.
WEFT_ALWAYS_INLINE bool weft_hinted_zone_is_off(const weft_site *site) {
    return weft_atomic_is_set(&weft_channel_gates[site->channel]);
}
