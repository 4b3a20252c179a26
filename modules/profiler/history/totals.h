// Finding one name's totals in a block. A block with many has a hash table of them, by canonical
// site, which follows them in memory.
#pragma once

#include "history/block.h"

// In bytes, a multiple of 8, for a block with this many totals.
size_t weft_totals_index_size(size_t count);
// Fills in that many bytes after them.
void weft_totals_index(const weft_catalog *catalog, weft_total *totals, size_t count);

// Steps through the totals of every site with one channel and name:
//   for (weft_totals_search search = weft_totals_of(...); weft_totals_next(&search);) ...
typedef struct weft_totals_search {
    const weft_catalog *catalog;
    const weft_block *block;
    uint32_t site; // canonical
    size_t slot_count, next;
    const weft_total *total;
} weft_totals_search;

weft_totals_search weft_totals_of(const weft_catalog *catalog, const weft_block *block,
                                  uint32_t site);
bool weft_totals_next(weft_totals_search *search);
