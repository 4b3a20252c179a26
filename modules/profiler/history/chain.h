// Walking a history's blocks from the newest back, and passing over many of them at once.
#pragma once

#include "history/block.h"

// Only the `count` blocks from `block` back may be read: the memory of older ones may be reused.
typedef struct weft_chain {
    const weft_block *block;
    uint64_t count;
} weft_chain;

static inline void weft_chain_step(weft_chain *chain) {
    chain->block = chain->block->previous;
    chain->count--;
}

// Moves on to the newest block of a frame before `end_frame`, or to the chain's end. Returns how
// many blocks it read, which grows with the logarithm of the distance.
size_t weft_chain_seek(weft_chain *chain, uint64_t end_frame);

// Each block ends a run, as in a Fenwick tree: its length is the lowest set bit of the block's
// serial plus 1. These are the latest runs of each length. A zeroed one has seen no block.
typedef struct weft_chain_runs {
    weft_block_run latest[64];
} weft_chain_runs;

// Fills in the run of the next block, whose `serial` and `previous` are set. It reads no other.
void weft_chain_link(weft_chain_runs *runs, weft_block *block);
