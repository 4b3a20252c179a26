// Guesses at the site of a mark that is named at run time, from where its strings lie in memory.
// A guess spares hashing the text. It is checked against the text, since a buffer may be reused and
// a library reloaded; only a constant of the executable is known by its address. Call these only
// between entering and leaving a thread.
#pragma once

#include "base/constants.h"
#include "record/recorder.h"

#include <string.h>

// A site of the running session. Until there is one, it is a blank site that has the number 0 and
// empty strings of its own, and that is never ruled on or off.
typedef _Atomic(const weft_site *) weft_hint;

enum {
    WEFT_ZONE_HINT_BITS = 13,
    WEFT_TEXT_HINT_BITS = 12,
    WEFT_JOB_HINT_BITS = 10,
    WEFT_LOCK_HINT_BITS = 11
};

enum { WEFT_MAX_LOCK_NAMES = 4096 };

// All threads share them. Two names with one hint take turns, at the cost of a look-up each time.
typedef struct weft_hint_tables {
    weft_hint zones[1 << WEFT_ZONE_HINT_BITS];
    weft_hint zones_by_text[1 << WEFT_TEXT_HINT_BITS]; // for a buffer whose text changes
    weft_hint jobs[1 << WEFT_JOB_HINT_BITS];
    weft_hint locks[1 << WEFT_LOCK_HINT_BITS];
    // For each entry in the table of lock names, NULL or the name that its sites have.
    _Atomic(const char *) lock_names[WEFT_MAX_LOCK_NAMES];
    weft_constant_ranges constants;
} weft_hint_tables;

extern weft_hint_tables weft_hints;

// Call it before a session starts.
void weft_hints_clear(void);

// Finds or adds the site, and makes it the guess. NULL if it cannot be added, which is not
// reported.
const weft_site *weft_hint_learn(weft_hint *hint, weft_recorder *recorder, weft_site_kind kind,
                                 const weft_source *source);

// `key` is a sum of addresses and numbers that tell one mark from another.
WEFT_ALWAYS_INLINE size_t weft_hint_index(uintptr_t key, unsigned bits) {
    return (uint32_t)key * 0x9e3779b1u >> (32 - bits);
}

WEFT_ALWAYS_INLINE const weft_site *weft_hint_guess(const weft_hint *hint) {
    return atomic_load_explicit(hint, memory_order_acquire);
}

// A name that never passes the check must not write to a shared cache line each time.
WEFT_ALWAYS_INLINE void weft_hint_set(weft_hint *hint, const weft_site *site) {
    if (weft_hint_guess(hint) != site) {
        atomic_store_explicit(hint, site, memory_order_release);
    }
}

WEFT_ALWAYS_INLINE _Atomic(const char *) *weft_alias_of(const char *stored) {
    return &((weft_catalog_string *)(void *)(stored - offsetof(weft_catalog_string, text)))->alias;
}

WEFT_ALWAYS_INLINE bool weft_hint_is_alias(const char *stored, const char *given) {
    return atomic_load_explicit(weft_alias_of(stored), memory_order_relaxed) == given;
}

// False for text that was cut short or hidden when it was stored, which is then looked up.
WEFT_ALWAYS_INLINE bool weft_hint_text_is(const char *stored, const char *given) {
    return WEFT_LIKELY(weft_hint_is_alias(stored, given)) || (given && strcmp(stored, given) == 0);
}

WEFT_ALWAYS_INLINE bool weft_hint_file_is(const char *stored, const char *given) {
    if (WEFT_LIKELY(weft_hint_is_alias(stored, given))) {
        return true;
    }
    if (WEFT_UNLIKELY(!given)) {
        return false;
    }
    return *stored == '~' ? weft_site_file_is(stored, given) : strcmp(stored, given) == 0;
}
