// Percentiles of durations in bounded memory: exact up to 1,024 samples, and within 0.4% beyond.
#pragma once

#include "base/compiler.h"
#include "base/memory.h"

enum { WEFT_EXACT_SAMPLES = 1024, WEFT_HISTOGRAM_BITS = 7 };

typedef WEFT_ARRAY(int64_t) weft_time_list;

// A zeroed one is empty.
typedef struct weft_distribution {
    uint64_t count;
    int64_t sum, min, max;
    // The samples, until there are too many. Then it is a histogram: a count for each of these
    // slots.
    weft_time_list values;
    size_t first_slot, slot_count;
} weft_distribution;

typedef struct weft_spread {
    int64_t min_ns, average_ns, p50_ns, p95_ns, p99_ns, max_ns;
} weft_spread;

// Empties it but keeps its memory.
void weft_distribution_clear(weft_distribution *distribution);
void weft_distribution_release(weft_distribution *distribution, weft_memory *memory);

// These reorder the samples, and give zeroes if there are none. The rule is weft_percentile_rank's.
int64_t weft_distribution_percentile(weft_distribution *distribution, double percent);
weft_spread weft_distribution_spread(weft_distribution *distribution);
// The average of the longest `percent` of the samples, which is at least one.
int64_t weft_distribution_longest(weft_distribution *distribution, double percent);

// For weft_distribution_add.
bool weft_distribution_keep(weft_distribution *distribution, weft_memory *memory, int64_t ns);

static inline size_t weft_histogram_slot(int64_t ns) {
    const unsigned shift =
        weft_highest_bit((uint64_t)ns | 1 << WEFT_HISTOGRAM_BITS) - WEFT_HISTOGRAM_BITS;
    return ((size_t)shift << WEFT_HISTOGRAM_BITS) + (size_t)(ns >> shift);
}

// `ns` is not negative. False when out of memory.
static inline bool weft_distribution_add(weft_distribution *distribution, weft_memory *memory,
                                         int64_t ns) {
    const size_t slot = weft_histogram_slot(ns) - distribution->first_slot;
    if (slot < distribution->slot_count) {
        distribution->values.items[slot]++;
    } else if (!weft_distribution_keep(distribution, memory, ns)) {
        return false;
    }
    distribution->min = distribution->count++ ? WEFT_MIN(distribution->min, ns) : ns;
    distribution->max = WEFT_MAX(distribution->max, ns);
    distribution->sum += ns;
    return true;
}
