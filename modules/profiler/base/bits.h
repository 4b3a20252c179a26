// Questions about the bits of an integer.
#pragma once

#include <stdint.h>

// The position of the highest set bit, from 0. `value` is not 0.
static inline unsigned weft_highest_bit(uint64_t value) {
#ifdef __GNUC__
    return 63 - (unsigned)__builtin_clzll(value);
#else
    unsigned position = 0;
    while (value >>= 1) {
        position++;
    }
    return position;
#endif
}
