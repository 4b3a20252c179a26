// Names that other profilers' marks keep state under. They are in static memory and take no lock,
// so they outlast sessions and may be made inside the program's allocator.
#pragma once

#include "compat/include/weft_compat.h"

#include <stdatomic.h>

typedef enum weft_compat_kind {
    WEFT_COMPAT_ZONE,
    WEFT_COMPAT_POOL,
    WEFT_COMPAT_VARIABLE,
    WEFT_COMPAT_SPAN,
    WEFT_COMPAT_FIBER,
    WEFT_COMPAT_CATEGORY,    // of a channel: its name is the category
    WEFT_COMPAT_OFF_CHANNEL, // one that is off by default
    WEFT_COMPAT_KINDS
} weft_compat_kind;

struct weft_compat_name_ {
    weft_site_ site; // first, so that a pointer to it is a pointer to the name
    uint64_t key;    // tells apart names of the same text
    weft_compat_kind kind;
    struct weft_compat_name_ *next_in_bucket;
    _Atomic(struct weft_compat_name_ *) next_listed;
    atomic_bool is_listed;
    // A variable's.
    atomic_bool is_unplotted, has_first_value, is_reset, follows_32_bits;
    _Atomic double value, reset_value;
    _Atomic(const void *) followed;
    // A fiber's handle, or for a channel the session that has its policy.
    _Atomic uint64_t id;
};

// Once the room has run out, it is the one name of its kind that stands for all further ones.
// Only a zone's style tells it from another.
weft_compat_name_ *weft_compat_name_of(weft_compat_kind kind, const weft_source *source,
                                       uint64_t key);
bool weft_compat_name_is_shared(const weft_compat_name_ *name);

// Each kind has a list, for the names that have to be visited. Listing one again does nothing.
void weft_compat_name_list(weft_compat_name_ *name);
weft_compat_name_ *weft_compat_first_listed(weft_compat_kind kind);

// A number that is never 0, and the way back, which is NULL for one that is not a span's.
uint32_t weft_compat_name_number(const weft_compat_name_ *name);
weft_compat_name_ *weft_compat_span_numbered(uint32_t number);
