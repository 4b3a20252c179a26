// Maps a GPU's ticks onto the CPU's time axis, through wrap-around and drift.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct weft_gpu_clock {
    uint64_t mask;
    double nominal_rate, rate; // nanoseconds a tick
    bool calibrated;
    uint64_t anchor_ticks; // the latest calibration, unwrapped
    int64_t anchor_ns;     // where the mapping puts it
    uint64_t base_ticks;   // the first since the last jump, for measuring drift
    int64_t base_ns;
} weft_gpu_clock;

void weft_gpu_clock_init(weft_gpu_clock *clock, double ns_per_tick, unsigned valid_bits);

// A small error is steered out over the following calibrations, so that times never jump.
void weft_gpu_clock_calibrate(weft_gpu_clock *clock, uint64_t ticks, int64_t now);

// `earliest` is a time shortly before the timestamp was taken, which settles any wrap-around.
int64_t weft_gpu_clock_ns(const weft_gpu_clock *clock, uint64_t ticks, int64_t earliest);
