// Pinning a run of frames, and finding things in it.
#include "history/snapshot.h"

#include "base/error.h"
#include "base/sort.h"
#include "history/excerpt.h"
#include "history/thumbnail.h"

#include <string.h>

enum { SNAPSHOT_GPU_QUEUES = 64, PREFETCHED_BLOCKS = 6 };

typedef struct snapshot_sizes {
    size_t blocks, gpu_blocks, slabs;
} snapshot_sizes;

static weft_history *history_with_blocks(const weft_snapshot *snapshot) {
    return snapshot->excerpt ? &snapshot->excerpt->history : snapshot->history;
}

// Each block leads to the next, so a walk would wait for memory at every step. Blocks tend to be
// alike in size, which tells where one that is a few steps on will be.
static void prefetch_earlier_block(const weft_block *block) {
    const ptrdiff_t distance = -(ptrdiff_t)(PREFETCHED_BLOCKS * block->size);
    for (ptrdiff_t line = 0; line < (ptrdiff_t)sizeof *block + 64; line += 64) {
        WEFT_PREFETCH_TO_READ(block, distance + line);
    }
}

// Walks from the newest block back, storing what the arrays have room for and counting it all.
static snapshot_sizes gather_blocks(weft_snapshot *snapshot, weft_chain chain, weft_range range) {
    snapshot_sizes sizes = {0};
    size_t bytes = 0, read = 0;
    bool frames_counted = !range.max_frames;
    const struct weft_slab *slab = NULL;
    const weft_block *oldest = NULL; // of the CPU's
    for (;; weft_chain_step(&chain), read++) {
        read += weft_chain_seek(&chain, weft_range_end(range));
        if (!chain.count) {
            break;
        }
        const weft_block *block = chain.block;
        prefetch_earlier_block(block);
        const bool gpu = block->flags & WEFT_BLOCK_GPU;
        if (!gpu && !frames_counted) {
            const uint64_t end = block->frame + ((block->flags & WEFT_BLOCK_ENDS_FRAME) != 0);
            const uint64_t first = end - WEFT_MIN(end, range.max_frames);
            range.first_frame = WEFT_MAX(range.first_frame, first);
            frames_counted = true;
        }
        bytes += block->size;
        const bool too_large = range.max_bytes && sizes.blocks && bytes > range.max_bytes;
        if (!gpu && (block->frame < range.first_frame || too_large)) {
            break;
        }
        if (block->slab != slab && sizes.slabs++ < snapshot->slabs.capacity) {
            snapshot->slabs.items[sizes.slabs - 1] = block->slab;
        }
        slab = block->slab;
        oldest = gpu ? oldest : block;
        if (gpu && sizes.gpu_blocks++ < snapshot->gpu_blocks.capacity) {
            snapshot->gpu_blocks.items[sizes.gpu_blocks - 1] = block;
        } else if (!gpu && sizes.blocks++ < snapshot->blocks.capacity) {
            snapshot->blocks.items[sizes.blocks - 1] = block;
        }
    }
    const weft_block *lead = oldest ? weft_block_lead(oldest) : NULL;
    if (lead && sizes.blocks++ < snapshot->blocks.capacity) {
        snapshot->blocks.items[sizes.blocks - 1] = lead;
    }
    snapshot->history->blocks_read += read;
    return sizes;
}

static void reverse_pointers(void *pointers, size_t count) {
    char *bytes = pointers, swap[sizeof(void *)];
    for (size_t low = 0; low < count / 2; low++) {
        char *a = bytes + low * sizeof swap, *b = bytes + (count - 1 - low) * sizeof swap;
        memcpy(swap, a, sizeof swap);
        memcpy(a, b, sizeof swap);
        memcpy(b, swap, sizeof swap);
    }
}

// Arrays cannot grow under the history's lock, so this tries until they are large enough. Held
// blocks may be many, and are walked without it.
static bool pin_blocks(weft_snapshot *snapshot, const weft_hold *hold, weft_range range) {
    weft_history *history = history_with_blocks(snapshot);
    for (;;) {
        snapshot_sizes sizes;
        if (hold) {
            sizes = gather_blocks(snapshot, hold->blocks, range);
            weft_mutex_lock(&history->lock);
        } else {
            weft_mutex_lock(&history->lock);
            sizes = gather_blocks(snapshot, weft_history_chain(history), range);
        }
        const bool fits = sizes.blocks <= snapshot->blocks.capacity &&
                          sizes.gpu_blocks <= snapshot->gpu_blocks.capacity &&
                          sizes.slabs <= snapshot->slabs.capacity;
        for (size_t i = 0; fits && i < sizes.slabs; i++) {
            weft_slab_pin(snapshot->slabs.items[i]);
        }
        weft_mutex_unlock(&history->lock);
        if (fits) {
            reverse_pointers(snapshot->blocks.items, snapshot->blocks.count = sizes.blocks);
            reverse_pointers(snapshot->gpu_blocks.items,
                             snapshot->gpu_blocks.count = sizes.gpu_blocks);
            reverse_pointers(snapshot->slabs.items, snapshot->slabs.count = sizes.slabs);
            return true;
        }
        bool reserved = weft_array_reserve(history->memory, &snapshot->blocks, sizes.blocks + 8);
        reserved = reserved &&
                   weft_array_reserve(history->memory, &snapshot->gpu_blocks, sizes.gpu_blocks + 8);
        reserved =
            reserved && weft_array_reserve(history->memory, &snapshot->slabs, sizes.slabs + 1);
        if (!reserved) {
            return false;
        }
    }
}

static void close_frame_that_lost_its_end(weft_frame_info *frame) {
    if (frame && frame->open) {
        frame->open = false;
        frame->gap = true;
    }
}

// `end_frame` is the whole history's, from before the blocks were pinned.
static bool index_frames(weft_snapshot *snapshot, uint64_t end_frame) {
    weft_frame_info *frame = NULL;
    weft_section_info section = {0};
    for (size_t i = 0; i < snapshot->blocks.count; i++) {
        const weft_block *block = snapshot->blocks.items[i];
        if (!frame || frame->number != block->frame) {
            close_frame_that_lost_its_end(frame);
            frame = weft_array_push(snapshot->history->memory, &snapshot->frames);
            if (!frame) {
                return false;
            }
            if (block->frame >= section.end_frame) {
                section = weft_sections_at(&snapshot->history->sections, block->frame);
            }
            *frame = (weft_frame_info){.number = block->frame,
                                       .section = section.first_frame,
                                       .begin = block->begin,
                                       .first_block = (uint32_t)i};
        }
        frame->end = block->end;
        frame->block_count++;
        frame->dropped += block->dropped;
        frame->gap |= (block->flags & WEFT_BLOCK_GAP) != 0;
        frame->headless |= (block->flags & WEFT_BLOCK_LEAD) != 0;
        frame->outline |= (block->flags & WEFT_BLOCK_OUTLINE) != 0;
        frame->track = block->flags >> WEFT_BLOCK_TRACK_SHIFT;
        frame->excused = block->flags & WEFT_BLOCK_EXCUSED;
        frame->open = !(block->flags & WEFT_BLOCK_ENDS_FRAME);
    }
    if (frame && frame->number + 1 < end_frame) {
        close_frame_that_lost_its_end(frame);
    }
    return true;
}

// Queues finish a frame at different times, so their blocks are nearly in order, but not quite.
static void sort_gpu_blocks(weft_snapshot *snapshot) {
    const weft_block **blocks = snapshot->gpu_blocks.items;
    for (size_t i = 1; i < snapshot->gpu_blocks.count; i++) {
        const weft_block *block = blocks[i];
        size_t at = i;
        for (; at && blocks[at - 1]->frame > block->frame; at--) {
            blocks[at] = blocks[at - 1];
        }
        blocks[at] = block;
    }
}

// One queue's share of a frame may take several blocks. They are added up for as many queues as
// can exist at once, so that a damaged file cannot make this slow.
static int64_t busiest_queue_ns(const weft_block *const *blocks, size_t first, size_t end) {
    int64_t busiest = 0;
    uint32_t queue = 0;
    for (int left = SNAPSHOT_GPU_QUEUES; left >= 0 && queue != UINT32_MAX; left--) {
        int64_t busy = 0;
        uint32_t next = UINT32_MAX;
        for (size_t i = first; i < end; i++) {
            const uint32_t id = weft_block_queue(blocks[i]);
            busy += id == queue ? blocks[i]->busy_ns : 0;
            busiest = WEFT_MAX(busiest, WEFT_MAX(busy, blocks[i]->busy_ns));
            next = id > queue ? WEFT_MIN(next, id) : next;
        }
        queue = next;
    }
    return busiest;
}

// Also drops the GPU blocks of frames that the snapshot does not have.
static void attach_gpu_blocks(weft_snapshot *snapshot, uint64_t pending_frame) {
    const weft_block **blocks = snapshot->gpu_blocks.items;
    size_t next = 0, kept = 0;
    for (size_t i = 0; i < snapshot->frames.count; i++) {
        weft_frame_info *frame = &snapshot->frames.items[i];
        frame->first_gpu_block = (uint32_t)kept;
        bool lost = false;
        for (; next < snapshot->gpu_blocks.count && blocks[next]->frame <= frame->number; next++) {
            if (blocks[next]->frame == frame->number) {
                lost |= (blocks[next]->flags & WEFT_BLOCK_GAP) != 0;
                frame->outline |= (blocks[next]->flags & WEFT_BLOCK_OUTLINE) != 0;
                frame->gpu_block_count++;
                blocks[kept++] = blocks[next];
            }
        }
        frame->gpu_ns = busiest_queue_ns(blocks, frame->first_gpu_block, kept);
        frame->gpu_state = lost                             ? WEFT_GPU_LOST
                           : frame->number >= pending_frame ? WEFT_GPU_PENDING
                           : frame->gpu_block_count         ? WEFT_GPU_COMPLETE
                                                            : WEFT_GPU_NONE;
    }
    snapshot->gpu_blocks.count = kept;
}

// Takes them out of the GPU's blocks, among which they were gathered.
static void attach_images(weft_snapshot *snapshot) {
    size_t kept = 0;
    for (size_t i = 0; i < snapshot->gpu_blocks.count; i++) {
        const weft_block *block = snapshot->gpu_blocks.items[i];
        const weft_frame_info *frame = NULL;
        if (!(block->flags & WEFT_BLOCK_IMAGE)) {
            snapshot->gpu_blocks.items[kept++] = block;
        } else if ((frame = weft_snapshot_frame(snapshot, block->frame))) {
            snapshot->frames.items[frame - snapshot->frames.items].image =
                weft_block_thumbnail(block);
        }
    }
    snapshot->gpu_blocks.count = kept;
}

static bool pin_snapshot(weft_snapshot *snapshot, weft_history *history, const weft_hold *hold,
                         weft_range range) {
    weft_excerpt *excerpt = weft_excerpt_retain(history->excerpt);
    weft_history *whole = excerpt ? excerpt->source : history;
    if (snapshot->history == whole) {
        weft_snapshot_unpin(snapshot);
    } else {
        weft_snapshot_release(snapshot);
    }
    snapshot->history = whole;
    snapshot->excerpt = excerpt;
    snapshot->catalog = history->catalog;
    const uint64_t pending_frame =
        hold ? hold->gpu_pending_frame : atomic_load(&history->gpu_pending_frame);
    const uint64_t end_frame = hold && !excerpt ? hold->end_frame : weft_history_frames(whole).end;
    if (!pin_blocks(snapshot, hold, range) || !index_frames(snapshot, end_frame)) {
        weft_snapshot_unpin(snapshot);
        return weft_fail("cannot read the history: out of memory");
    }
    attach_images(snapshot);
    sort_gpu_blocks(snapshot);
    attach_gpu_blocks(snapshot, pending_frame);
    return true;
}

bool weft_snapshot_pin(weft_snapshot *snapshot, weft_history *history, weft_range range) {
    return pin_snapshot(snapshot, history, NULL, range);
}

bool weft_snapshot_pin_held(weft_snapshot *snapshot, const weft_hold *hold, weft_range range) {
    return pin_snapshot(snapshot, hold->history, hold, range);
}

weft_hold weft_hold_range(weft_history *history, weft_range range) {
    weft_mutex_lock(&history->lock);
    const weft_hold hold =
        weft_hold_take(history, (weft_hold_order){.first_frame = range.first_frame,
                                                  .end_frame = weft_range_end(range),
                                                  .max_bytes = range.max_bytes});
    weft_mutex_unlock(&history->lock);
    return hold;
}

void weft_snapshot_unpin(weft_snapshot *snapshot) {
    for (size_t i = 0; i < snapshot->slabs.count; i++) {
        weft_slab_unpin(history_with_blocks(snapshot), snapshot->slabs.items[i]);
    }
    snapshot->slabs.count = 0;
    weft_excerpt_release(snapshot->excerpt);
    snapshot->excerpt = NULL;
    snapshot->blocks.count = snapshot->gpu_blocks.count = snapshot->frames.count = 0;
}

void weft_snapshot_release(weft_snapshot *snapshot) {
    if (snapshot->history) {
        weft_memory *memory = snapshot->history->memory;
        weft_snapshot_unpin(snapshot);
        weft_array_release(memory, &snapshot->blocks);
        weft_array_release(memory, &snapshot->gpu_blocks);
        weft_array_release(memory, &snapshot->frames);
        weft_array_release(memory, &snapshot->slabs);
    }
    *snapshot = (weft_snapshot){0};
}

weft_frames weft_frames_all(const weft_snapshot *snapshot) {
    return (weft_frames){snapshot, 0, snapshot->frames.count};
}

weft_frames weft_frames_latest(const weft_snapshot *snapshot, size_t count) {
    size_t end = snapshot->frames.count;
    end -= end && snapshot->frames.items[end - 1].open;
    count = WEFT_MIN(count, end);
    return (weft_frames){snapshot, end - count, count};
}

weft_range weft_frames_range(weft_frames frames) {
    if (!frames.count) {
        return WEFT_NO_FRAMES;
    }
    const weft_frame_info *first = &frames.snapshot->frames.items[frames.first];
    return (weft_range){.first_frame = first->number,
                        .end_frame = first[frames.count - 1].number + 1};
}

weft_blocks weft_frames_blocks(weft_frames frames) {
    if (!frames.count) {
        return (weft_blocks){0};
    }
    const weft_frame_info *first = &frames.snapshot->frames.items[frames.first];
    const weft_frame_info *last = first + frames.count - 1;
    return (weft_blocks){frames.snapshot->blocks.items + first->first_block,
                         last->first_block + last->block_count - first->first_block};
}

weft_blocks weft_frames_gpu_blocks(weft_frames frames) {
    if (!frames.count || !frames.snapshot->gpu_blocks.count) {
        return (weft_blocks){0};
    }
    const weft_frame_info *first = &frames.snapshot->frames.items[frames.first];
    const weft_frame_info *last = first + frames.count - 1;
    return (weft_blocks){frames.snapshot->gpu_blocks.items + first->first_gpu_block,
                         last->first_gpu_block + last->gpu_block_count - first->first_gpu_block};
}

size_t weft_snapshot_frame_at(const weft_snapshot *snapshot, int64_t time) {
    size_t index;
    WEFT_SEARCH(index, snapshot->frames.count, snapshot->frames.items[index].end > time);
    return index;
}

size_t weft_snapshot_block_at(const weft_snapshot *snapshot, int64_t time) {
    size_t index;
    WEFT_SEARCH(index, snapshot->blocks.count, snapshot->blocks.items[index]->end > time);
    return index;
}

const weft_frame_info *weft_snapshot_frame(const weft_snapshot *snapshot, uint64_t number) {
    const weft_frame_info *frames = snapshot->frames.items;
    size_t index;
    WEFT_SEARCH(index, snapshot->frames.count, frames[index].number >= number);
    return index < snapshot->frames.count && frames[index].number == number ? &frames[index] : NULL;
}

const weft_thumbnail *weft_snapshot_image(const weft_snapshot *snapshot, size_t index) {
    const weft_frame_info *frames = snapshot->frames.items;
    for (size_t i = index + 1;
         i-- > 0 && frames[index].number - frames[i].number < WEFT_IMAGE_STANDS_FOR_FRAMES;) {
        if (frames[i].image) {
            return frames[i].image;
        }
    }
    return NULL;
}
