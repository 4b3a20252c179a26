// Ticks: the CPU's counter, the system's clock where that is unfit, or a clock given by the host.
#pragma once

#include "base/compiler.h"

#include <weft/weft.h>

#include <stdatomic.h>

typedef struct weft_timebase {
    weft_clock clock;        // `read` is NULL for the CPU's counter
    _Atomic uint64_t origin; // the reading at time 0; it moves when the clock steps back
    uint64_t ns_per_tick_q32;
    int64_t jitter; // in ticks: going back by no more than this is not a step
    // A counter that keeps stepping gives way to the system's clock, scaled and moved to match it.
    atomic_bool counter_is_unfit;
    uint64_t ticks_per_ns_q32, system_offset;
    uint64_t step_times[2]; // in ticks: the latest steps, oldest first
    uint64_t step_count;
} weft_timebase;

// Takes 2 ms when it has to measure the counter's rate. Sets the error on failure.
bool weft_timebase_init(weft_timebase *timebase, const weft_clock *clock);

uint64_t weft_timebase_system_reading(const weft_timebase *timebase);

WEFT_ALWAYS_INLINE bool weft_timebase_is_on_counter(const weft_timebase *timebase) {
    return !timebase->clock.read && !atomic_load(&timebase->counter_is_unfit);
}

// Load the origin first: a reading from before a step must not meet the origin from after it.
WEFT_ALWAYS_INLINE uint64_t weft_timebase_read(const weft_timebase *timebase) {
    const weft_clock *clock = &timebase->clock;
    if (WEFT_LIKELY(weft_timebase_is_on_counter(timebase))) {
        return weft_cpu_ticks();
    }
    return clock->read ? clock->read(clock->context) : weft_timebase_system_reading(timebase);
}

// Ticks since time 0, modulo 2^64. A reading from before time 0 has its top bit set.
WEFT_ALWAYS_INLINE uint64_t weft_timebase_ticks(const weft_timebase *timebase) {
    const uint64_t origin = atomic_load(&timebase->origin);
    return weft_timebase_read(timebase) - origin;
}

static inline bool weft_timebase_is_step(const weft_timebase *timebase, uint64_t earlier_ticks,
                                         uint64_t later_ticks) {
    return (int64_t)(earlier_ticks - later_ticks) > timebase->jitter;
}

// After a step, makes the present be `ticks` since time 0. One thread at a time may call it.
void weft_timebase_resume_at(weft_timebase *timebase, uint64_t ticks);

// The reading at which the epoch of `reading` began.
WEFT_ALWAYS_INLINE uint64_t weft_epoch_start(uint64_t reading) {
    return reading >> 32 << 32;
}

WEFT_ALWAYS_INLINE int64_t weft_timebase_ns(const weft_timebase *timebase, uint64_t ticks) {
    return (int64_t)weft_multiply_shift(ticks, timebase->ns_per_tick_q32, 32);
}
