// The executable's read-only memory. Text there never changes and is never unloaded, so its address
// stands for it.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { WEFT_MAX_CONSTANT_RANGES = 8 };

typedef struct weft_constant_ranges {
    size_t count; // 0 if they cannot be found
    struct {
        uintptr_t begin, size;
    } items[WEFT_MAX_CONSTANT_RANGES];
} weft_constant_ranges;

// Takes no lock of the loader's.
void weft_constant_ranges_find(weft_constant_ranges *out);
