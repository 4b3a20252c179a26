// A list of samples that turns into a histogram, with 128 slots for each power of two that it
// spans.
#include "query/distribution.h"

#include "base/assert.h"
#include "query/rank.h"

enum { SLOTS_IN_AN_OCTAVE = 1 << WEFT_HISTOGRAM_BITS };

void weft_distribution_clear(weft_distribution *distribution) {
    *distribution = (weft_distribution){.values = distribution->values};
}

void weft_distribution_release(weft_distribution *distribution, weft_memory *memory) {
    weft_array_release(memory, &distribution->values);
    weft_distribution_clear(distribution);
}

// Gives the histogram the slots for `ns` and for every sample so far.
static bool widen_histogram(weft_distribution *distribution, weft_memory *memory, int64_t ns) {
    const size_t lowest = weft_histogram_slot(WEFT_MIN(distribution->min, ns));
    const size_t highest = weft_histogram_slot(WEFT_MAX(distribution->max, ns));
    const size_t first = lowest - lowest % SLOTS_IN_AN_OCTAVE;
    const size_t count = highest - highest % SLOTS_IN_AN_OCTAVE + SLOTS_IN_AN_OCTAVE - first;
    if (!weft_array_reserve(memory, &distribution->values, count)) {
        return false;
    }
    int64_t *slots = distribution->values.items;
    const size_t kept = distribution->slot_count,
                 before = kept ? distribution->first_slot - first : 0;
    WEFT_ASSERT(before + kept <= count);
    memmove(slots + before, slots, kept * sizeof *slots);
    memset(slots, 0, before * sizeof *slots);
    memset(slots + before + kept, 0, (count - before - kept) * sizeof *slots);
    distribution->first_slot = first;
    distribution->slot_count = count;
    return true;
}

static WEFT_NOINLINE bool add_to_new_slot(weft_distribution *distribution, weft_memory *memory,
                                          int64_t ns) {
    int64_t samples[WEFT_EXACT_SAMPLES];
    const size_t sample_count = distribution->slot_count ? 0 : WEFT_EXACT_SAMPLES;
    memcpy(samples, distribution->values.items, sample_count * sizeof *samples);
    if (!widen_histogram(distribution, memory, ns)) {
        return false;
    }
    for (size_t i = 0; i < sample_count; i++) {
        distribution->values.items[weft_histogram_slot(samples[i]) - distribution->first_slot]++;
    }
    distribution->values.items[weft_histogram_slot(ns) - distribution->first_slot]++;
    return true;
}

bool weft_distribution_keep(weft_distribution *distribution, weft_memory *memory, int64_t ns) {
    WEFT_ASSERT(ns >= 0);
    if (distribution->count >= WEFT_EXACT_SAMPLES) {
        return add_to_new_slot(distribution, memory, ns);
    }
    if (!weft_array_reserve(memory, &distribution->values, (size_t)distribution->count + 1)) {
        return false;
    }
    distribution->values.items[distribution->count] = ns;
    return true;
}

// What the samples in one of the histogram's slots are taken to be.
static int64_t middle_of_slot(const weft_distribution *distribution, size_t index) {
    const size_t slot = distribution->first_slot + index;
    const size_t shift = WEFT_MAX(slot >> WEFT_HISTOGRAM_BITS, 1) - 1;
    const int64_t start = (int64_t)(slot - (shift << WEFT_HISTOGRAM_BITS)) << shift;
    const int64_t middle = start + ((int64_t)1 << shift) / 2;
    return WEFT_MAX(distribution->min, WEFT_MIN(middle, distribution->max));
}

int64_t weft_distribution_percentile(weft_distribution *distribution, double percent) {
    const uint64_t rank = weft_percentile_rank(distribution->count, percent);
    if (rank <= 1 || rank == distribution->count) {
        return rank <= 1 ? distribution->min : distribution->max;
    }
    int64_t *values = distribution->values.items;
    if (!distribution->slot_count) {
        return weft_value_of_rank(values, (size_t)distribution->count, (size_t)rank);
    }
    size_t index = 0;
    for (int64_t seen = values[0]; (uint64_t)seen < rank; seen += values[index]) {
        index++;
    }
    return middle_of_slot(distribution, index);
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

int64_t weft_distribution_longest(weft_distribution *distribution, double percent) {
    const int64_t wanted = (int64_t)weft_percentile_rank(distribution->count, percent);
    int64_t *values = distribution->values.items, sum = 0;
    if (!wanted) {
        return 0;
    }
    if (!distribution->slot_count) {
        const size_t count = (size_t)distribution->count, first = count - (size_t)wanted;
        weft_value_of_rank(values, count, first + 1);
        for (size_t i = first; i < count; i++) {
            sum += values[i];
        }
        return sum / wanted;
    }
    size_t index = distribution->slot_count;
    for (int64_t left = wanted; left;) {
        const int64_t taken = WEFT_MIN(left, values[index - 1]);
        sum += taken * middle_of_slot(distribution, --index);
        left -= taken;
    }
    return sum / wanted;
}
