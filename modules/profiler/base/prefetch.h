// For a thread that wakes after the game has emptied the caches, and then reads out of order.
#pragma once

#include "base/compiler.h"

#include <stddef.h>
#include <stdint.h>

// Past the first level of cache, it would push out what it had just fetched.
static inline void weft_prefetch_bytes(const void *bytes, size_t size) {
    const size_t line = 64, most = 32 << 10;
    for (size_t at = 0; at < size && at < most; at += line) {
        WEFT_PREFETCH_TO_READ(bytes, at);
    }
}
