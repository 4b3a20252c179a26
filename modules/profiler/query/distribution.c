// A list of samples that turns into a histogram with 128 slots for each power of two.
#include "query/distribution.h"

#include "base/sort.h"

#include <math.h>

#define HISTOGRAM_BYTES (sizeof(uint32_t) * (64 - WEFT_HISTOGRAM_BITS) << WEFT_HISTOGRAM_BITS)

void weft_distribution_release(weft_distribution *distribution, weft_memory *memory) {
    weft_array_release(memory, &distribution->samples);
    weft_memory_release(memory, distribution->histogram, HISTOGRAM_BYTES);
    *distribution = (weft_distribution){0};
}

bool weft_distribution_keep(weft_distribution *distribution, weft_memory *memory, int64_t ns) {
    if (distribution->count < WEFT_EXACT_SAMPLES) {
        // Twice the room, so that sorting cannot fail.
        return weft_array_reserve(memory, &distribution->samples, 2 * distribution->count + 2) &&
               weft_array_append(memory, &distribution->samples, ns);
    }
    distribution->histogram = weft_memory_allocate_zeroed(memory, HISTOGRAM_BYTES);
    if (!distribution->histogram) {
        return false;
    }
    for (size_t i = 0; i < distribution->samples.count; i++) {
        distribution->histogram[weft_histogram_slot(distribution->samples.items[i])]++;
    }
    distribution->histogram[weft_histogram_slot(ns)]++;
    weft_array_release(memory, &distribution->samples);
    return true;
}

static int compare_durations(const void *a, const void *b, void *context) {
    (void)context;
    return WEFT_ORDER(*(const int64_t *)a, *(const int64_t *)b);
}

static int64_t middle_of_slot(size_t slot) {
    const size_t shift = WEFT_MAX(slot >> WEFT_HISTOGRAM_BITS, 1) - 1;
    return ((int64_t)(slot - (shift << WEFT_HISTOGRAM_BITS)) << shift) + ((int64_t)1 << shift) / 2;
}

int64_t weft_distribution_percentile(weft_distribution *distribution, double percent) {
    const uint64_t count = distribution->count;
    const double wanted = ceil(percent * (double)count / 100);
    if (wanted <= 1 || wanted >= (double)count) {
        return wanted <= 1 ? distribution->min : distribution->max;
    }
    const uint64_t rank = (uint64_t)wanted;
    if (!distribution->histogram) {
        int64_t *samples = distribution->samples.items;
        weft_sort(samples, samples + count, count, sizeof *samples, compare_durations, NULL);
        return samples[rank - 1];
    }
    size_t slot = weft_histogram_slot(distribution->min);
    const size_t last = weft_histogram_slot(distribution->max);
    for (uint64_t seen = 0; slot < last && (seen += distribution->histogram[slot]) < rank;) {
        slot++;
    }
    return WEFT_MAX(distribution->min, WEFT_MIN(middle_of_slot(slot), distribution->max));
}

weft_spread weft_distribution_spread(weft_distribution *distribution) {
    return (weft_spread){
        .min_ns = distribution->min,
        .average_ns = distribution->count ? distribution->sum / (int64_t)distribution->count : 0,
        .p50_ns = weft_distribution_percentile(distribution, 50),
        .p95_ns = weft_distribution_percentile(distribution, 95),
        .p99_ns = weft_distribution_percentile(distribution, 99),
        .max_ns = distribution->max,
    };
}
