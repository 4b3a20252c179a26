// A block in outline: its frame, times and counts, without what happened in it. The outlines in
// front of each chunk of blocks or images are a capture's index.
#pragma once

#include "capture/wire.h"
#include "history/block.h"

// Frames and times are stored as differences from these, which start at zero in each chunk.
typedef struct weft_outline_model {
    uint64_t frame[2], end[2]; // of the previous CPU block, and the previous GPU block or image
} weft_outline_model;

// `flags` are added to the block's own.
void weft_put_block_outline(weft_buffer *out, weft_outline_model *model, const weft_block *block,
                            uint32_t flags);
// The result has WEFT_BLOCK_OUTLINE.
weft_block weft_take_block_outline(weft_cursor *in, weft_outline_model *model);

// Stands for what a block and its outline must agree on, and for its place among the others.
uint64_t weft_block_digest(uint64_t of_earlier_blocks, const weft_block *block);
