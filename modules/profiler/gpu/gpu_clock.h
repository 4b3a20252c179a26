// Maps a GPU's ticks onto the CPU's time axis, through wrap-around and drift.
#pragma once

#include "base/compiler.h"

#include <stdbool.h>

// An error beyond this is not drift: the GPU's clock was reset, or the machine slept.
#define WEFT_GPU_JUMP_NS 5000000

typedef struct weft_gpu_clock {
    uint64_t mask;
    double nominal_rate, rate; // nanoseconds a tick
    bool anchored;
    bool calibrated;       // or else the anchor is an estimate
    uint64_t anchor_ticks; // the latest calibration, unwrapped
    int64_t anchor_ns;     // where the mapping puts it
    uint64_t base_ticks;   // the first since the last jump, for measuring drift
    int64_t base_ns;
    int64_t lead;      // how far early the latest calibration has proved to be
    int64_t fitted_at; // the latest weft_gpu_clock_fit

    uint64_t read_ticks; // the latest reading, as it was given
    int64_t read_ns;
    unsigned stops; // readings in a row before which it had stood still

    int64_t busy_until; // the end of the latest submit
    // While work queues up: the least `slack`, and the least time from an end until it was known.
    struct {
        int64_t began_at; // this second; 0 if the latest work did not queue
        int64_t slack, room;
        bool has_usual;
        int64_t usual_slack, usual_room;
    } backlog;
} weft_gpu_clock;

void weft_gpu_clock_init(weft_gpu_clock *clock, double ns_per_tick, unsigned valid_bits);

// A small error is steered out over the following calibrations, so that times never jump.
void weft_gpu_clock_calibrate(weft_gpu_clock *clock, uint64_t ticks, int64_t now);
// Some GPUs' clocks stand still while they are idle. Readings then say nothing of when work ran.
static inline bool weft_gpu_clock_stops(const weft_gpu_clock *clock) {
    return clock->stops >= 2;
}
// Gives a clock with no anchor yet a first estimate.
void weft_gpu_clock_guess(weft_gpu_clock *clock, uint64_t ticks, int64_t earliest);

// One submit, on the CPU's axis as the clock now maps it.
typedef struct weft_gpu_work {
    int64_t released; // when its first zone could have begun
    int64_t slack;    // how long after it could have its promptest zone began
    int64_t end;
} weft_gpu_work;

// Returns what to add to its times, whose results were found at `now`. A clock with no calibration
// learns from this.
int64_t weft_gpu_clock_fit(weft_gpu_clock *clock, weft_gpu_work work, int64_t now);

// Of the values that wrap to `ticks`, the one from a little before `earliest` onwards.
uint64_t weft_gpu_clock_unwrap(const weft_gpu_clock *clock, uint64_t ticks, int64_t earliest);

// Half away from zero, and to within about 60 years either way.
static inline int64_t weft_gpu_round(double value) {
    const double limit = 2e18, above = value > -limit ? value : -limit;
    const int64_t twice = (int64_t)(2 * (above < limit ? above : limit));
    return twice - twice / 2;
}

// `earliest` is a time shortly before the timestamp was taken, which settles any wrap-around.
WEFT_ALWAYS_INLINE int64_t weft_gpu_clock_ns(const weft_gpu_clock *clock, uint64_t ticks,
                                             int64_t earliest) {
    ticks = WEFT_LIKELY(clock->mask == UINT64_MAX) ? ticks
                                                   : weft_gpu_clock_unwrap(clock, ticks, earliest);
    return clock->anchor_ns +
           weft_gpu_round((double)(int64_t)(ticks - clock->anchor_ticks) * clock->rate);
}
