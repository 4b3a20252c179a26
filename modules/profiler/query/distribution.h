// Percentiles of durations in bounded memory: exact up to 1,024 samples, and within 0.4% beyond.
#pragma once

#include "base/compiler.h"
#include "base/memory.h"

enum { WEFT_EXACT_SAMPLES = 1024, WEFT_HISTOGRAM_BITS = 7 };

// A zeroed one is empty.
typedef struct weft_distribution {
    uint64_t count;
    int64_t sum, min, max;
    WEFT_ARRAY(int64_t) samples;
    uint32_t *histogram; // takes over from `samples`
} weft_distribution;

typedef struct weft_spread {
    int64_t min_ns, average_ns, p50_ns, p95_ns, p99_ns, max_ns;
} weft_spread;

void weft_distribution_release(weft_distribution *distribution, weft_memory *memory);

// The smallest sample that at least `percent` of them do not exceed. 0 if there are none.
int64_t weft_distribution_percentile(weft_distribution *distribution, double percent);
weft_spread weft_distribution_spread(weft_distribution *distribution);

bool weft_distribution_keep(weft_distribution *distribution, weft_memory *memory, int64_t ns);

static inline size_t weft_histogram_slot(int64_t ns) {
    const unsigned shift =
        weft_highest_bit((uint64_t)ns | 1 << WEFT_HISTOGRAM_BITS) - WEFT_HISTOGRAM_BITS;
    return ((size_t)shift << WEFT_HISTOGRAM_BITS) + (size_t)(ns >> shift);
}

// `ns` is not negative. False when out of memory.
static inline bool weft_distribution_add(weft_distribution *distribution, weft_memory *memory,
                                         int64_t ns) {
    if (WEFT_LIKELY(distribution->histogram)) {
        distribution->histogram[weft_histogram_slot(ns)]++;
    } else if (!weft_distribution_keep(distribution, memory, ns)) {
        return false;
    }
    distribution->min = distribution->count++ ? WEFT_MIN(distribution->min, ns) : ns;
    distribution->max = WEFT_MAX(distribution->max, ns);
    distribution->sum += ns;
    return true;
}
