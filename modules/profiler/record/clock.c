// Chooses the source of ticks and finds its rate.
#include "record/clock.h"

#include "base/error.h"
#include "base/os.h"
#include "base/os_facts.h"

enum {
    JITTERS_A_SECOND = 10000,
    // A suspend steps the counter once. Three steps this close mean that the cores disagree.
    UNFIT_COUNTER_SECONDS = 60,
};

static uint64_t read_system_clock(void *context) {
    (void)context;
    return weft_os_monotonic_ns();
}

#ifdef WEFT_X86_64
typedef struct clock_pair {
    uint64_t ticks, ns;
} clock_pair;

// Keeps the tightest of several tries, so that an interruption does not spoil it.
static clock_pair read_both_clocks(void) {
    clock_pair best = {0};
    uint64_t best_width = UINT64_MAX;
    for (int i = 0; i < 16; i++) {
        uint64_t before = weft_cpu_ticks(), ns = weft_os_monotonic_ns();
        uint64_t width = weft_cpu_ticks() - before;
        if (width < best_width) {
            best_width = width;
            best = (clock_pair){before + width / 2, ns};
        }
    }
    return best;
}
#endif

// Ticks a second, or 0 when the CPU has no counter that runs at a fixed rate on every core.
static uint64_t cpu_counter_rate(void) {
#ifdef WEFT_X86_64
    const uint32_t last_leaf = 0x80000000, power_leaf = 0x80000007, invariant_counter = 1u << 8;
    if (weft_cpu_identify(last_leaf).a < power_leaf ||
        !(weft_cpu_identify(power_leaf).d & invariant_counter)) {
        return 0;
    }
    if (weft_os_rejects_counter(WEFT_CLOCK_SOURCE_FOLDER)) {
        return 0;
    }
    clock_pair first = read_both_clocks();
    weft_os_sleep_us(2000);
    clock_pair last = read_both_clocks();
    if (last.ticks <= first.ticks || last.ns <= first.ns) {
        return 0;
    }
    return (uint64_t)((double)(last.ticks - first.ticks) * 1e9 / (double)(last.ns - first.ns));
#else
    return weft_cpu_stated_rate();
#endif
}

// 10^9 * 2^32 / rate by long division, rounded up so that whole nanoseconds come out whole.
static uint64_t ns_per_tick_q32(uint64_t rate) {
    uint64_t quotient = 1000000000u / rate, remainder = 1000000000u % rate;
    for (int bit = 0; bit < 32; bit++) {
        remainder *= 2;
        quotient = quotient * 2 + remainder / rate;
        remainder %= rate;
    }
    return quotient + (remainder != 0);
}

bool weft_timebase_init(weft_timebase *timebase, const weft_clock *clock) {
    *timebase = (weft_timebase){.clock = *clock};
    uint64_t rate = clock->read ? clock->ticks_per_second : cpu_counter_rate();
    if (!rate) {
        rate = 1000000000u;
        timebase->clock.read = clock->read ? clock->read : read_system_clock;
    }
    if (rate < 1000 || rate > 1000000000000u) {
        return weft_fail("clock.ticks_per_second must be from 1,000 to 10^12");
    }
    timebase->clock.ticks_per_second = rate;
    timebase->ns_per_tick_q32 = ns_per_tick_q32(rate);
    timebase->ticks_per_ns_q32 = (uint64_t)((double)rate / 1e9 * 0x1p32);
    timebase->jitter = (int64_t)WEFT_MAX(rate / JITTERS_A_SECOND, 1);
    atomic_store(&timebase->origin, weft_timebase_read(timebase));
    return true;
}

uint64_t weft_timebase_system_reading(const weft_timebase *timebase) {
    return weft_multiply_shift(weft_os_monotonic_ns(), timebase->ticks_per_ns_q32, 32) +
           timebase->system_offset;
}

// Returns whether the step is one too many.
static bool count_clock_step(weft_timebase *timebase, uint64_t ticks) {
    const uint64_t since_last_but_one = ticks - timebase->step_times[0];
    timebase->step_times[0] = timebase->step_times[1];
    timebase->step_times[1] = ticks;
    return ++timebase->step_count > WEFT_COUNT_OF(timebase->step_times) &&
           since_last_but_one / timebase->clock.ticks_per_second < UNFIT_COUNTER_SECONDS;
}

void weft_timebase_resume_at(weft_timebase *timebase, uint64_t ticks) {
    const uint64_t reading = weft_timebase_read(timebase);
    if (weft_timebase_is_on_counter(timebase) && count_clock_step(timebase, ticks)) {
        timebase->system_offset = reading - weft_timebase_system_reading(timebase);
        atomic_store(&timebase->counter_is_unfit, true);
    }
    atomic_store(&timebase->origin, reading - ticks);
}
