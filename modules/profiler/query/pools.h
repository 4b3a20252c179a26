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

// "exact", "partial", "inexact" or "off".
const char *weft_pool_state_name(weft_pool_state state);
