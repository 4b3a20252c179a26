// Outlines as bytes.
#include "capture/block_outline.h"

#include "base/text.h"
#include "capture/format.h"

#define OUTLINE_FLAGS                                                               \
    (WEFT_BLOCK_ENDS_FRAME | WEFT_BLOCK_GAP | WEFT_BLOCK_GPU | WEFT_BLOCK_EXCUSED | \
     WEFT_BLOCK_IMAGE | UINT32_MAX << WEFT_BLOCK_TRACK_SHIFT)

void weft_put_block_outline(weft_buffer *out, weft_outline_model *model, const weft_block *block,
                            uint32_t flags) {
    const bool gpu = block->flags & WEFT_BLOCK_GPU;
    const uint32_t queue = gpu ? weft_block_queue(block) << WEFT_BLOCK_TRACK_SHIFT : 0;
    weft_put_number(out, (block->flags | flags | queue) & OUTLINE_FLAGS);
    weft_put_number(out, weft_zigzag(block->frame - model->frame[gpu]));
    weft_put_number(out, weft_zigzag((uint64_t)block->begin - model->end[gpu]));
    weft_put_number(out, (uint64_t)(block->end - block->begin));
    weft_put_number(out, block->dropped);
    weft_put_number(out, block->zones);
    weft_put_number(out, block->size);
    weft_put_number(out, gpu ? (uint64_t)block->busy_ns : 0);
    model->frame[gpu] = block->frame;
    model->end[gpu] = (uint64_t)block->end;
}

weft_block weft_take_block_outline(weft_cursor *in, weft_outline_model *model) {
    const int64_t most = WEFT_CAPTURE_MAX_NUMBER;
    weft_block block = {.flags = (weft_take_number(in) & OUTLINE_FLAGS) | WEFT_BLOCK_OUTLINE};
    const bool gpu = block.flags & WEFT_BLOCK_GPU;
    block.frame = model->frame[gpu] += weft_unzigzag(weft_take_number(in));
    const uint64_t begin = model->end[gpu] + weft_unzigzag(weft_take_number(in));
    model->end[gpu] = begin + weft_take_at_most(in, WEFT_CAPTURE_MAX_NUMBER);
    block.begin = (int64_t)begin;
    block.end = (int64_t)model->end[gpu];
    block.dropped = weft_take_at_most(in, WEFT_CAPTURE_MAX_NUMBER);
    block.zones = weft_take_at_most(in, UINT32_MAX);
    block.size = (size_t)weft_take_at_most(in, UINT32_MAX);
    block.busy_ns = (int64_t)weft_take_at_most(in, WEFT_CAPTURE_MAX_NUMBER);
    in->failed |= block.frame > WEFT_CAPTURE_MAX_NUMBER || block.begin < -most ||
                  block.begin > most || block.end > most ||
                  (!gpu && (block.flags & WEFT_BLOCK_IMAGE));
    return block;
}

uint64_t weft_block_digest(uint64_t of_earlier_blocks, const weft_block *block) {
    const uint32_t kind = WEFT_BLOCK_ENDS_FRAME | WEFT_BLOCK_GPU | WEFT_BLOCK_IMAGE;
    const uint64_t fields[] = {of_earlier_blocks, block->frame, (uint64_t)block->begin,
                               (uint64_t)block->end, block->flags & kind};
    return weft_text_hash((const char *)fields, sizeof fields);
}
