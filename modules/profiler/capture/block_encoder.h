// Packs blocks into the parts of one chunk.
#pragma once

#include "capture/format.h"
#include "capture/model.h"
#include "history/block.h"

typedef struct weft_block_encoder {
    weft_memory *memory;
    weft_buffer parts[WEFT_PARTS];
    weft_buffer system; // follows the parts, to the end of the chunk
    weft_capture_model model;
    uint64_t waiting_bits; // that do not yet fill a byte
    unsigned waiting_bit_count;
    bool failed; // out of memory
    // For the block in hand:
    const weft_block *block;
    uint32_t current; // the track that steps belong to
    WEFT_ARRAY(struct weft_encoded_track) tracks;
    WEFT_ARRAY(uint32_t) room;
} weft_block_encoder;

void weft_block_encoder_init(weft_block_encoder *encoder, weft_memory *memory);
void weft_block_encoder_release(weft_block_encoder *encoder);

// `flags` are added to the block's own.
void weft_block_encoder_add(weft_block_encoder *encoder, const weft_block *block, uint32_t flags);
size_t weft_block_encoder_size(const weft_block_encoder *encoder);

// Makes the parts ready to write. False if memory ran out at any point since the last restart.
bool weft_block_encoder_finish(weft_block_encoder *encoder);
void weft_block_encoder_restart(weft_block_encoder *encoder);
