// Maps a GPU's ticks onto the CPU's time axis.
#include "gpu/gpu_clock.h"

// Shorter intervals measure the calibration's own jitter rather than drift.
#define SHORTEST_BASELINE_NS 500000000
#define LARGEST_CORRECTION 0.002
// With no calibration, the clocks are taken to drift apart by at most one part in this many.
#define ASSUMED_DRIFT_DIVISOR 5000

void weft_gpu_clock_init(weft_gpu_clock *clock, double ns_per_tick, unsigned valid_bits) {
    *clock = (weft_gpu_clock){
        .mask = UINT64_MAX >> (64 - valid_bits), .nominal_rate = ns_per_tick, .rate = ns_per_tick};
}

uint64_t weft_gpu_clock_unwrap(const weft_gpu_clock *clock, uint64_t ticks, int64_t earliest) {
    const int64_t elapsed = weft_gpu_round((double)(earliest - clock->anchor_ns) / clock->rate);
    const uint64_t lowest = clock->anchor_ticks + (uint64_t)elapsed - clock->mask / 8;
    return lowest + ((ticks - lowest) & clock->mask);
}

void weft_gpu_clock_calibrate(weft_gpu_clock *clock, uint64_t ticks, int64_t now) {
    const int64_t mapped = weft_gpu_clock_ns(clock, ticks, now), error = now - mapped;
    clock->lead = 0;
    if (!clock->calibrated || error > WEFT_GPU_JUMP_NS || error < -WEFT_GPU_JUMP_NS) {
        clock->anchored = clock->calibrated = true;
        clock->rate = clock->nominal_rate;
        clock->anchor_ticks = clock->base_ticks = ticks;
        clock->anchor_ns = clock->base_ns = now;
        return;
    }
    ticks = weft_gpu_clock_unwrap(clock, ticks, now);
    const double nominal = clock->nominal_rate;
    const double measured =
        now - clock->base_ns < SHORTEST_BASELINE_NS
            ? nominal
            : (double)(now - clock->base_ns) / (double)(ticks - clock->base_ticks);
    const double interval = (double)WEFT_MAX(now - clock->anchor_ns, SHORTEST_BASELINE_NS);
    const double steered = measured * (1 + (double)error / interval / 2);
    clock->rate = WEFT_MAX(nominal * (1 - LARGEST_CORRECTION),
                           WEFT_MIN(steered, nominal * (1 + LARGEST_CORRECTION)));
    clock->anchor_ticks = ticks;
    clock->anchor_ns = mapped;
}

void weft_gpu_clock_guess(weft_gpu_clock *clock, uint64_t ticks, int64_t earliest) {
    if (!clock->anchored) {
        clock->anchored = true;
        clock->anchor_ticks = ticks;
        clock->anchor_ns = clock->fitted_at = earliest;
    }
}

int64_t weft_gpu_clock_fit(weft_gpu_clock *clock, int64_t slack, int64_t end, int64_t now) {
    if (clock->calibrated) {
        // Keeping a small correction saves the next submit from seeming to overlap this one.
        clock->lead = -slack < WEFT_GPU_JUMP_NS ? WEFT_MAX(clock->lead, -slack) : clock->lead;
        return WEFT_MAX(clock->lead, -slack);
    }
    // The estimate creeps earlier, as fast as drift could go, until some work runs into its submit.
    const int64_t creep = WEFT_MAX(now - clock->fitted_at, 0) / ASSUMED_DRIFT_DIVISOR;
    const int64_t shift = -WEFT_MIN(slack, WEFT_MAX(creep, end - now));
    clock->fitted_at += creep * ASSUMED_DRIFT_DIVISOR;
    clock->anchor_ns += shift;
    return shift;
}
