// Sorting and searching. The sort is stable, and unlike qsort it never calls malloc.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef int weft_compare(const void *a, const void *b, void *context);

// `scratch` has room for `count` items. Input that is already a few sorted runs sorts quickly.
void weft_sort(void *items, void *scratch, size_t count, size_t item_size, weft_compare *compare,
               void *context);

// The same with scratch space of its own, which it gives back. False when there is none.
struct weft_memory;
bool weft_sort_in(struct weft_memory *memory, void *items, size_t count, size_t item_size,
                  weft_compare *compare, void *context);

// Sorts a WEFT_ARRAY, growing it to hold the scratch space. False when that fails.
#define weft_array_sort(memory, array, compare, context)                                          \
    ((array)->count < 2 || (weft_array_reserve(memory, array, 2 * (array)->count) &&              \
                            (weft_sort((array)->items, (array)->items + (array)->count,           \
                                       (array)->count, sizeof *(array)->items, compare, context), \
                             true)))

#define WEFT_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

// Binary search. Sets `index` to the lowest value below `count` for which `reached`, an expression
// in `index`, is true, or else to `count`. Once true, it must stay true for higher values.
#define WEFT_SEARCH(index, count, reached)            \
    do {                                              \
        size_t low_ = 0;                              \
        for (size_t high_ = (count); low_ < high_;) { \
            (index) = low_ + (high_ - low_) / 2;      \
            if (reached) {                            \
                high_ = (index);                      \
            } else {                                  \
                low_ = (index) + 1;                   \
            }                                         \
        }                                             \
        (index) = low_;                               \
    } while (0)
