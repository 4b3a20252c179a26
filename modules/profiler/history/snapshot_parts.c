// Making a snapshot out of the frames of others.
#include "history/snapshot.h"

#include "base/assert.h"
#include "base/error.h"

bool weft_snapshot_borrow_more(weft_snapshot *snapshot, weft_frames frames) {
    const weft_blocks cpu = weft_frames_blocks(frames), gpu = weft_frames_gpu_blocks(frames);
    weft_memory *memory = snapshot->history->memory;
    bool copied = true;
    for (size_t i = 0; copied && i < frames.count; i++) {
        const weft_frame_info *first = &frames.snapshot->frames.items[frames.first];
        weft_frame_info frame = first[i];
        frame.first_block += (uint32_t)snapshot->blocks.count - first->first_block;
        frame.first_gpu_block += (uint32_t)snapshot->gpu_blocks.count - first->first_gpu_block;
        copied = weft_array_append(memory, &snapshot->frames, frame);
    }
    for (size_t i = 0; copied && i < cpu.count; i++) {
        copied = weft_array_append(memory, &snapshot->blocks, cpu.items[i]);
    }
    for (size_t i = 0; copied && i < gpu.count; i++) {
        copied = weft_array_append(memory, &snapshot->gpu_blocks, gpu.items[i]);
    }
    if (!copied) {
        weft_snapshot_unpin(snapshot);
        return weft_fail("cannot read the history: out of memory");
    }
    return true;
}

bool weft_snapshot_borrow(weft_snapshot *snapshot, weft_frames frames) {
    weft_snapshot_release(snapshot);
    snapshot->history = frames.snapshot->history;
    snapshot->catalog = frames.snapshot->catalog;
    return weft_snapshot_borrow_more(snapshot, frames);
}

// Reserving would zero the room, and so fault in all its pages at once.
#define ALLOCATE_UNTOUCHED(memory, array, count)                                      \
    ((array)->items = weft_memory_allocate(memory, (count) * sizeof *(array)->items), \
     (array)->capacity = (array)->items ? (count) : 0)

bool weft_snapshot_make_room(weft_snapshot *snapshot, const weft_hold *hold, uint64_t frames) {
    WEFT_ASSERT(!snapshot->history && !hold->history->excerpt);
    weft_memory *memory = hold->history->memory;
    const size_t blocks = (size_t)hold->blocks.count + 1; // and a lead
    snapshot->history = hold->history;
    snapshot->catalog = hold->history->catalog;
    ALLOCATE_UNTOUCHED(memory, &snapshot->frames, (size_t)WEFT_MIN(frames, blocks));
    ALLOCATE_UNTOUCHED(memory, &snapshot->blocks, blocks);
    ALLOCATE_UNTOUCHED(memory, &snapshot->gpu_blocks, blocks);
    if (!snapshot->frames.items || !snapshot->blocks.items || !snapshot->gpu_blocks.items) {
        return weft_fail("cannot read the history: out of memory");
    }
    return true;
}

#undef ALLOCATE_UNTOUCHED

bool weft_snapshot_append(weft_snapshot *snapshot, const weft_snapshot *part) {
    weft_history *history = snapshot->history;
    WEFT_ASSERT(part->history == history && !part->excerpt);
    if (!weft_array_reserve(history->memory, &snapshot->slabs,
                            snapshot->slabs.count + part->slabs.count)) {
        return weft_fail("cannot read the history: out of memory");
    }
    weft_mutex_lock(&history->lock);
    for (size_t i = 0; i < part->slabs.count; i++) {
        struct weft_slab *slab = part->slabs.items[i];
        if (!snapshot->slabs.count || snapshot->slabs.items[snapshot->slabs.count - 1] != slab) {
            weft_slab_pin(slab);
            snapshot->slabs.items[snapshot->slabs.count++] = slab;
        }
    }
    weft_mutex_unlock(&history->lock);
    return weft_snapshot_borrow_more(snapshot, weft_frames_all(part));
}
