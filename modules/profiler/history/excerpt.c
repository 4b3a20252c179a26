// Copying blocks from one history to another.
#include "history/excerpt.h"

#include "history/thumbnail.h"

enum { EXCERPT_SLAB_HEADER_ROOM = 96 + sizeof(weft_block), EXCERPT_PART_BYTES = 512 << 10 };

size_t weft_excerpt_bytes(weft_frames frames) {
    const weft_blocks both[] = {weft_frames_blocks(frames), weft_frames_gpu_blocks(frames)};
    size_t bytes = sizeof(weft_excerpt) + EXCERPT_SLAB_HEADER_ROOM;
    for (size_t kind = 0; kind < WEFT_COUNT_OF(both); kind++) {
        for (size_t i = 0; i < both[kind].count; i++) {
            bytes += both[kind].items[i]->size;
        }
    }
    for (size_t i = 0; i < frames.count; i++) {
        const weft_thumbnail *image = frames.snapshot->frames.items[frames.first + i].image;
        bytes += image ? sizeof(weft_block) + sizeof *image +
                             weft_thumbnail_bytes(image->width, image->height)
                       : 0;
    }
    return bytes;
}

weft_excerpt *weft_excerpt_create_empty(weft_history *source) {
    weft_excerpt *excerpt = weft_memory_allocate_zeroed(source->memory, sizeof *excerpt);
    if (excerpt) {
        weft_history_init(&excerpt->history, source->memory, source->catalog, source->problems);
        excerpt->history.excerpt = excerpt;
        excerpt->source = source;
        atomic_init(&excerpt->references, 1);
    }
    return excerpt;
}

weft_excerpt *weft_excerpt_create(weft_frames frames) {
    weft_excerpt *excerpt = weft_excerpt_create_empty(frames.snapshot->history);
    if (!excerpt) {
        return NULL;
    }
    const weft_frame_info *first = &frames.snapshot->frames.items[frames.first];
    excerpt->first_frame = first->number;
    excerpt->bytes = weft_excerpt_bytes(frames);
    // With everything in one slab, the history has none to evict.
    excerpt->history.slab_size = excerpt->bytes - sizeof *excerpt;
    for (size_t i = frames.count; i-- > 0 && first[i].gpu_state == WEFT_GPU_PENDING;) {
        atomic_store(&excerpt->history.gpu_pending_frame, first[i].number);
    }
    return excerpt;
}

static const void *moved_with_block(const void *part, const weft_block *from, weft_block *to) {
    if (!part) {
        return NULL;
    }
    return (const char *)to + ((const char *)part - (const char *)from);
}

static bool copy_block_into(weft_history *history, const weft_block *block) {
    weft_block *copy = weft_history_reserve(history, block->size);
    if (!copy) {
        return false;
    }
    struct weft_slab *slab = copy->slab;
    memcpy(copy, block, block->size);
    copy->slab = slab;
    copy->tracks = moved_with_block(block->tracks, block, copy);
    copy->columns = moved_with_block(block->columns, block, copy);
    copy->spans = moved_with_block(block->spans, block, copy);
    copy->totals = moved_with_block(block->totals, block, copy);
    copy->events = moved_with_block(block->events, block, copy);
    copy->held = moved_with_block(block->held, block, copy);
    copy->text = moved_with_block(block->text, block, copy);
    copy->system = moved_with_block(block->system, block, copy);
    weft_history_publish(history, copy);
    return true;
}

bool weft_excerpt_add_part(weft_excerpt *excerpt, weft_frames *left, size_t *bytes) {
    const weft_frames one = {left->snapshot, left->first, 1};
    const weft_blocks cpu = weft_frames_blocks(one), gpu = weft_frames_gpu_blocks(one);
    for (*bytes = 0; excerpt->next_block < cpu.count + gpu.count; excerpt->next_block++) {
        if (*bytes >= EXCERPT_PART_BYTES) {
            return true;
        }
        const size_t at = excerpt->next_block;
        const weft_block *block = at < cpu.count ? cpu.items[at] : gpu.items[at - cpu.count];
        if (!copy_block_into(&excerpt->history, block)) {
            return false;
        }
        *bytes += block->size;
    }
    excerpt->next_block = 0;
    left->first++;
    left->count--;
    const weft_thumbnail *image = one.snapshot->frames.items[one.first].image;
    if (!image) {
        return true;
    }
    *bytes += weft_thumbnail_bytes(image->width, image->height);
    return weft_thumbnail_store(&excerpt->history, image->frame, image->width, image->height,
                                image->tiles);
}

weft_excerpt *weft_excerpt_retain(weft_excerpt *excerpt) {
    if (excerpt) {
        atomic_fetch_add(&excerpt->references, 1);
    }
    return excerpt;
}

void weft_excerpt_release(weft_excerpt *excerpt) {
    if (excerpt && atomic_fetch_sub(&excerpt->references, 1) == 1) {
        weft_memory *memory = excerpt->history.memory;
        weft_history_release(&excerpt->history);
        weft_memory_release(memory, excerpt, sizeof *excerpt);
    }
}
