// Public structs grow at the end, so each comes with the size that the caller's header gave it.
#pragma once

#include <string.h>

// Copies the fields that both sides have, and zeroes the rest of `to`. Either may be NULL.
static inline void weft_copy_sized(void *to, size_t to_size, const void *from, size_t from_size) {
    if (to) {
        memset(to, 0, to_size);
    }
    if (to && from) {
        memcpy(to, from, to_size < from_size ? to_size : from_size);
    }
}
