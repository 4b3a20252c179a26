// Order statistics, and a sort whose cost is linear in the number of items.
#pragma once

#include <stddef.h>
#include <stdint.h>

// The one rule for percentiles: the place, counted from 1 in rising order, of the smallest of
// `count` values that at least `percent` of them do not exceed. 0 with none.
uint64_t weft_percentile_rank(uint64_t count, double percent);

// The value at a place from 1 to `count`. Reorders them, so that none before it is larger and none
// after it is smaller.
int64_t weft_value_of_rank(int64_t *values, size_t count, size_t rank);
// The same for a percentile; 0 with no values.
int64_t weft_percentile(int64_t *values, size_t count, double percent);

typedef struct weft_ranked {
    uint32_t key, item;
} weft_ranked;

// Keys are in the order of their values, to a float's precision. NaN comes first.
uint32_t weft_rank_key(double value);
// By rising key, and stable. `scratch` has room for `count` items.
void weft_rank_sort(weft_ranked *items, weft_ranked *scratch, size_t count);
