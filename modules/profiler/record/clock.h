// Ticks: the CPU's counter, the system's clock where that is unfit, or a clock given by the host.
#pragma once

#include "base/compiler.h"

#include <weft/weft.h>

typedef struct weft_timebase {
    weft_clock clock; // `read` is NULL for the CPU's counter
    uint64_t origin;  // the tick of time 0
    uint64_t ns_per_tick_q32;
} weft_timebase;

// Takes 2 ms when it has to measure the counter's rate. Sets the error on failure.
bool weft_timebase_init(weft_timebase *timebase, const weft_clock *clock);

// Ticks since time 0, modulo 2^64. A reading from before time 0 has its top bit set.
WEFT_ALWAYS_INLINE uint64_t weft_timebase_ticks(const weft_timebase *timebase) {
    const weft_clock *clock = &timebase->clock;
    return (clock->read ? clock->read(clock->context) : weft_cpu_ticks()) - timebase->origin;
}

// The reading at which the epoch of `reading` began.
WEFT_ALWAYS_INLINE uint64_t weft_epoch_start(uint64_t reading) {
    return reading >> 32 << 32;
}

WEFT_ALWAYS_INLINE int64_t weft_timebase_ns(const weft_timebase *timebase, uint64_t ticks) {
    return (int64_t)weft_multiply_shift(ticks, timebase->ns_per_tick_q32, 32);
}
