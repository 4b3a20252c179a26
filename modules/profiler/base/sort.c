// A natural merge sort: each pass merges neighbouring runs that are already in order.
#include "base/sort.h"

#include "base/memory.h"

#include <string.h>

typedef struct sort_order {
    size_t item_size;
    weft_compare *compare;
    void *context;
} sort_order;

static const char *end_of_run(const sort_order *order, const char *at, const char *end) {
    if (at == end) {
        return end;
    }
    do {
        at += order->item_size;
    } while (at < end && order->compare(at - order->item_size, at, order->context) <= 0);
    return at;
}

static void merge_runs(const sort_order *order, const char *left, const char *middle,
                       const char *end, char *out) {
    const char *right = middle;
    while (left < middle && right < end) {
        const char **next = order->compare(left, right, order->context) <= 0 ? &left : &right;
        memcpy(out, *next, order->item_size);
        *next += order->item_size;
        out += order->item_size;
    }
    memcpy(out, left, (size_t)(middle - left));
    memcpy(out + (middle - left), right, (size_t)(end - right));
}

void weft_sort(void *items, void *scratch, size_t count, size_t item_size, weft_compare *compare,
               void *context) {
    if (count < 2) {
        return;
    }
    const sort_order order = {item_size, compare, context};
    const size_t size = count * item_size;
    char *from = items, *to = scratch;
    for (size_t merges = 2; merges > 1;) {
        merges = 0;
        for (const char *left = from; left < from + size; merges++) {
            const char *middle = end_of_run(&order, left, from + size);
            if (middle == from + size && left == items) {
                return;
            }
            const char *end = end_of_run(&order, middle, from + size);
            merge_runs(&order, left, middle, end, to + (left - from));
            left = end;
        }
        char *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != items) {
        memcpy(items, from, size);
    }
}

bool weft_sort_in(weft_memory *memory, void *items, size_t count, size_t item_size,
                  weft_compare *compare, void *context) {
    void *scratch = count < 2 ? NULL : weft_memory_allocate(memory, count * item_size);
    if (!scratch) {
        return count < 2;
    }
    weft_sort(items, scratch, count, item_size, compare, context);
    weft_memory_release(memory, scratch, count * item_size);
    return true;
}
