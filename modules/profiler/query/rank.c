// Quickselect and a radix sort.
#include "query/rank.h"

#include "base/assert.h"
#include "base/compiler.h"

#include <float.h>
#include <math.h>
#include <string.h>

// A percentage such as 99.9 has no exact double, so a product that should be whole may come out a
// few bits above it.
uint64_t weft_percentile_rank(uint64_t count, double percent) {
    const double rank = ceil((double)count * percent / 100 * (1 - 4 * DBL_EPSILON));
    return rank < (double)count ? WEFT_MIN((uint64_t)WEFT_MAX(rank, 1), count) : count;
}

int64_t weft_value_of_rank(int64_t *values, size_t count, size_t rank) {
    WEFT_ASSERT(rank >= 1 && rank <= count);
    const ptrdiff_t wanted = (ptrdiff_t)rank - 1;
    for (ptrdiff_t low = 0, high = (ptrdiff_t)count - 1; low < high;) {
        const int64_t pivot = values[wanted];
        ptrdiff_t left = low, right = high;
        while (left <= right) {
            for (; values[left] < pivot; left++) {
            }
            for (; values[right] > pivot; right--) {
            }
            if (left <= right) {
                const int64_t swap = values[left];
                values[left++] = values[right];
                values[right--] = swap;
            }
        }
        low = right < wanted ? left : low;
        high = wanted < left ? right : high;
    }
    return values[wanted];
}

int64_t weft_percentile(int64_t *values, size_t count, double percent) {
    return count ? weft_value_of_rank(values, count, (size_t)weft_percentile_rank(count, percent))
                 : 0;
}

uint32_t weft_rank_key(double value) {
    if (isnan(value)) {
        return 0;
    }
    const float narrow = (float)WEFT_MAX(-FLT_MAX, WEFT_MIN(value, FLT_MAX));
    uint32_t bits;
    memcpy(&bits, &narrow, sizeof bits);
    return bits >> 31 ? ~bits : bits | 1u << 31;
}

void weft_rank_sort(weft_ranked *items, weft_ranked *scratch, size_t count) {
    for (unsigned shift = 0; shift < 32; shift += 8) {
        uint32_t places[257] = {0};
        for (size_t i = 0; i < count; i++) {
            places[(items[i].key >> shift & 255) + 1]++;
        }
        for (size_t digit = 1; digit < 256; digit++) {
            places[digit] += places[digit - 1];
        }
        for (size_t i = 0; i < count; i++) {
            scratch[places[items[i].key >> shift & 255]++] = items[i];
        }
        weft_ranked *sorted = scratch;
        scratch = items;
        items = sorted;
    }
}
