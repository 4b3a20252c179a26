// Allocations by pool and zone. Live figures and peaks are the ledger's, as of the latest
// collection; churn is that of the frames asked about.
#pragma once

#include "history/snapshot.h"

typedef struct weft_pool_row {
    weft_pool_account account;
    uint64_t allocations, allocated_bytes, frees, freed_bytes; // in the frames
} weft_pool_row;
typedef WEFT_ARRAY(weft_pool_row) weft_pool_list;

// Each pool's whole row, followed by its zones with the most live bytes first.
// Starting replaces the contents of `out`, and frames come a run at a time. False when out of
// memory.
bool weft_pools_start(weft_history *history, weft_memory *memory, weft_pool_list *out);
void weft_pools_add(weft_frames frames, weft_pool_list *out);
bool weft_pools_finish(weft_memory *memory, weft_pool_list *out);

// Stores the largest live allocations of a pool, or of all if `pool` is 0, largest first.
// Returns how many were stored.
size_t weft_pools_largest(weft_history *history, uint32_t pool, weft_allocation *out, size_t limit);

// The same for all pools, a part at a time. A zeroed one is at the start.
typedef struct weft_largest_search {
    size_t cursor, count;
    bool done;
} weft_largest_search;

// Looks at `most` more allocations. `out` and `limit` are the same each time.
void weft_pools_seek_largest(weft_history *history, weft_largest_search *search, size_t most,
                             weft_allocation *out, size_t limit);
