// Maps a GPU's ticks onto the CPU's time axis.
#include "gpu/gpu_clock.h"

#include "base/compiler.h"

// An error beyond this is not drift: the GPU's clock was reset, or the machine slept.
#define JUMP_NS 5000000
// Shorter intervals measure the calibration's own jitter rather than drift.
#define SHORTEST_BASELINE_NS 500000000
#define LARGEST_CORRECTION 0.002

void weft_gpu_clock_init(weft_gpu_clock *clock, double ns_per_tick, unsigned valid_bits) {
    *clock = (weft_gpu_clock){
        .mask = UINT64_MAX >> (64 - valid_bits), .nominal_rate = ns_per_tick, .rate = ns_per_tick};
}

static int64_t round_within_range(double value) {
    const double limit = 2e18;
    return (int64_t)WEFT_MAX(-limit, WEFT_MIN(value + (value < 0 ? -0.5 : 0.5), limit));
}

// Of the values that wrap to `ticks`, the one from a little before `earliest` onwards.
static uint64_t unwrap_ticks(const weft_gpu_clock *clock, uint64_t ticks, int64_t earliest) {
    const int64_t elapsed = round_within_range((double)(earliest - clock->anchor_ns) / clock->rate);
    const uint64_t lowest = clock->anchor_ticks + (uint64_t)elapsed - clock->mask / 8;
    return lowest + ((ticks - lowest) & clock->mask);
}

int64_t weft_gpu_clock_ns(const weft_gpu_clock *clock, uint64_t ticks, int64_t earliest) {
    const int64_t elapsed = (int64_t)(unwrap_ticks(clock, ticks, earliest) - clock->anchor_ticks);
    return clock->anchor_ns + round_within_range((double)elapsed * clock->rate);
}

void weft_gpu_clock_calibrate(weft_gpu_clock *clock, uint64_t ticks, int64_t now) {
    const int64_t mapped = weft_gpu_clock_ns(clock, ticks, now), error = now - mapped;
    if (!clock->calibrated || error > JUMP_NS || error < -JUMP_NS) {
        clock->calibrated = true;
        clock->rate = clock->nominal_rate;
        clock->anchor_ticks = clock->base_ticks = ticks;
        clock->anchor_ns = clock->base_ns = now;
        return;
    }
    ticks = unwrap_ticks(clock, ticks, now);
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
