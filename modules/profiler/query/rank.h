// Order statistics, and a sort whose cost is linear in the number of items.
#pragma once

#include <stddef.h>
#include <stdint.h>

// The smallest value that `percent` of the values do not exceed; 0 with none. Reorders them, so
// that none before it is larger and none after it is smaller.
int64_t weft_percentile(int64_t *values, size_t count, unsigned percent);

typedef struct weft_ranked {
    uint32_t key, item;
} weft_ranked;

// Keys are in the order of their values, to a float's precision. NaN comes first.
uint32_t weft_rank_key(double value);
// By rising key, and stable. `scratch` has room for `count` items.
void weft_rank_sort(weft_ranked *items, weft_ranked *scratch, size_t count);
