// The collector's way with a pool's marks. Each goes to the ledger, in order of time across all
// threads. A block keeps only sums: of the allocations that one call made in one pool, and of what
// was freed. So a frame takes about as much history with 100,000 of them as with one.
#pragma once

#include "history/builder.h"

enum { WEFT_ALLOCATION_HINTS = 256, WEFT_POOL_MARKS_A_POST = 512 };

// A zeroed one is empty.
typedef struct weft_allocations {
    WEFT_ARRAY(weft_pool_mark) marks; // not yet posted
    bool out_of_order, lost;
    uint32_t last_track, last_time; // of the block's latest mark
    // Which of the builder's events an allocation may be added to. Each is checked before use.
    uint32_t hints[WEFT_ALLOCATION_HINTS];
} weft_allocations;

// Whether a thread's event of this kind and site is a pool's.
WEFT_ALWAYS_INLINE bool weft_is_pool_mark(weft_event_kind kind, uint32_t site) {
    const uint64_t kinds = UINT64_C(1) << WEFT_EVENT_ALLOC | UINT64_C(1) << WEFT_EVENT_FREE |
                           UINT64_C(1) << WEFT_EVENT_ALLOCS | UINT64_C(1) << WEFT_EVENT_FREES |
                           UINT64_C(1) << WEFT_EVENT_STACK;
    return (kinds >> kind & 1) && site;
}

// Takes the three words of such an event.
void weft_allocations_add(weft_allocations *allocations, weft_builder *builder,
                          weft_open_track *track, int64_t now, const uint64_t *words);
// Every thread has been read up to one moment. `saw_gap` is whether any lost events in this block.
void weft_allocations_post(weft_allocations *allocations, weft_builder *builder, bool saw_gap);
// The same for a block that is about to be sealed, which also gets its frees.
void weft_allocations_end_block(weft_allocations *allocations, weft_builder *builder, bool saw_gap);
