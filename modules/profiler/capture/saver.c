// Follows a history's blocks in the order they were sealed, and accounts for every zone.
#include "capture/saver.h"

#include "base/assert.h"
#include "base/error.h"

// Whoever names a file for one of the export formats expects that format in it.
bool weft_capture_check_name(const char *path) {
    static const char *const exported[] = {".json", ".csv", ".folded", ".html", ".htm"};
    for (size_t i = 0; i < WEFT_COUNT_OF(exported); i++) {
        if (weft_path_ends_in(path, exported[i])) {
            return weft_fail(
                "cannot write %s: a capture is a .weft file, which `weft export` turns into %s",
                path, exported[i]);
        }
    }
    return !weft_path_ends_in(path, ".lua") ||
           weft_fail("cannot write %s: that is the name of a script, a preset or a budget file",
                     path);
}

weft_saver *weft_saver_create(weft_history *history, const char *path, uint64_t first_frame,
                              uint64_t end_frame) {
    return weft_saver_create_as(history, path, WEFT_FILE_CAPTURE, first_frame, end_frame);
}

weft_saver *weft_saver_create_as(weft_history *history, const char *path, weft_file_kind kind,
                                 uint64_t first_frame, uint64_t end_frame) {
    if (!weft_capture_check_name(path)) {
        return NULL;
    }
    const weft_allocator *allocator = &history->memory->allocator;
    weft_saver *saver = allocator->allocate(allocator->context, sizeof *saver);
    if (!saver) {
        weft_fail("cannot write %s: out of memory", path);
        return NULL;
    }
    memset(saver, 0, sizeof *saver);
    weft_memory_init(&saver->memory, allocator, SIZE_MAX);
    saver->history = history;
    saver->first_frame = first_frame;
    saver->end_frame = end_frame;
    saver->ending.first_frame_asked = WEFT_MIN(first_frame, WEFT_CAPTURE_MAX_NUMBER);
    if (!weft_capture_writer_open(&saver->writer, &saver->memory, history, path, kind)) {
        weft_saver_destroy(saver);
        return NULL;
    }
    saver->writer.progress.first_frame = first_frame;
    return saver;
}

// Each slab has one pin, which goes with the last of its blocks to be written.
static bool is_last_in_slab(const weft_saver *saver, size_t index) {
    return !index || saver->pinned.items[index - 1]->slab != saver->pinned.items[index]->slab;
}

static void drop_oldest_pinned(weft_saver *saver) {
    const size_t index = --saver->pinned.count;
    if (is_last_in_slab(saver, index)) {
        weft_slab_unpin(saver->history, saver->pinned.items[index]->slab);
    }
}

void weft_saver_destroy(weft_saver *saver) {
    weft_hold_let_go(&saver->held);
    while (saver->pinned.count) {
        drop_oldest_pinned(saver);
    }
    weft_array_release(&saver->memory, &saver->pinned);
    weft_capture_writer_close(&saver->writer);
    const weft_allocator allocator = saver->memory.allocator;
    allocator.release(allocator.context, saver, sizeof *saver);
}

// The history counts the zones of a block that it evicts too young as dropped, in a later block. A
// saver that was following by then has either written them, or counts them in its ending.
static uint64_t drops_to_leave_out(const weft_saver *saver, const weft_block *block) {
    return block->serial >= saver->first_later_serial ? block->inherited_drops : 0;
}

// The oldest frame may have lost its beginning, and would then look like a short one. It is left
// out as aged, unless it is one of the last two or never fitted. Those are kept as having a gap.
static void pass_over_partial_frame(weft_saver *saver, weft_history_extent extent) {
    if (extent.first < extent.first_whole && extent.first >= saver->first_frame) {
        saver->follows_hole =
            extent.first + 2 >= extent.end || extent.first < saver->history->overflowed_end;
        saver->first_whole_frame = saver->follows_hole ? 0 : extent.first_whole;
    }
}

void weft_saver_hold(weft_saver *saver) {
    weft_history *history = saver->history;
    const weft_history_counts *counts = &history->counts;
    WEFT_ASSERT(!saver->held.history && !saver->pinned.count);
    weft_mutex_lock(&history->lock);
    if (!saver->next_serial) {
        saver->ending.aged_out = saver->zones_passed = counts->aged_out;
        saver->first_later_serial = history->next_serial;
        saver->first_pin_lacks_zones = history->evicted_drops != 0;
        pass_over_partial_frame(saver, history->extent);
    } else {
        saver->follows_hole |= saver->first_pin_lacks_zones;
        saver->first_pin_lacks_zones = false;
    }
    saver->follows_hole |= saver->next_serial && saver->next_serial < history->first_serial;
    // A later pin may start within a slab, whose zones then cannot be passed over as a whole.
    const weft_hold_order order = {.first_serial = saver->next_serial,
                                   .first_frame = saver->next_serial ? 0 : saver->first_frame,
                                   .end_frame = saver->end_frame};
    saver->held = weft_hold_take(history, order);
    saver->ending.aged_out += saver->held.zones_before;
    saver->ending.gpu_pending_frame = saver->held.gpu_pending_frame;
    saver->zones_begun = counts->kept + counts->aged_out + counts->dropped;
    saver->next_serial = history->next_serial;
    weft_mutex_unlock(&history->lock);
}

static uint64_t first_frame_to_save(const weft_saver *saver) {
    return WEFT_MAX(saver->first_frame, saver->first_whole_frame);
}

bool weft_saver_has_frames(const weft_saver *saver) {
    return weft_hold_has_frames(&saver->held, first_frame_to_save(saver), saver->end_frame);
}

// Turns the hold into a list of the blocks to write, with a pin on each of their slabs.
static bool list_held_blocks(weft_saver *saver) {
    weft_chain chain = saver->held.blocks;
    if (!weft_array_reserve(&saver->memory, &saver->pinned, (size_t)chain.count)) {
        return weft_fail("cannot write %s: out of memory", saver->writer.file.path);
    }
    for (; chain.count; weft_chain_step(&chain)) {
        const weft_block *block = chain.block;
        saver->zones_passed += block->zones + block->dropped - drops_to_leave_out(saver, block);
        if (block->frame < first_frame_to_save(saver)) {
            saver->zones_passed -= block->dropped - drops_to_leave_out(saver, block);
            saver->ending.aged_out += block->zones;
            continue;
        }
        if (block->frame >= saver->end_frame) {
            continue;
        }
        saver->pinned.items[saver->pinned.count++] = block;
        if (is_last_in_slab(saver, saver->pinned.count - 1)) {
            weft_mutex_lock(&saver->history->lock);
            weft_slab_pin(block->slab);
            weft_mutex_unlock(&saver->history->lock);
        }
    }
    weft_hold_let_go(&saver->held);
    // Whatever is neither in a block seen here nor known to have aged out was lost.
    const bool whole = !saver->first_frame && saver->end_frame == UINT64_MAX;
    const uint64_t begun = saver->zones_begun;
    saver->ending.dropped = whole ? begun - WEFT_MIN(begun, saver->zones_passed) : 0;
    return true;
}

bool weft_saver_pin(weft_saver *saver) {
    weft_saver_hold(saver);
    return list_held_blocks(saver);
}

static bool write_saved_block(weft_saver *saver, const weft_block *block, uint32_t flags) {
    if (!drops_to_leave_out(saver, block)) {
        return weft_capture_write_block(&saver->writer, block, flags);
    }
    weft_block own = *block;
    own.dropped -= own.inherited_drops;
    own.flags &= own.has_own_gap ? ~0u : ~(uint32_t)WEFT_BLOCK_GAP;
    return weft_capture_write_block(&saver->writer, &own, flags);
}

// An empty block stands for what a frame has lost before this one, so that it keeps its length.
static bool write_lost_beginning(weft_saver *saver, const weft_block *block) {
    const weft_block *lead = weft_block_lead(block);
    if (!lead || saver->writer.frames.end_frame > block->frame) {
        return true;
    }
    weft_block lost = *lead;
    lost.flags = 0;
    lost.held = block->held;
    lost.held_count = block->held_count;
    return weft_capture_write_block(&saver->writer, &lost, WEFT_BLOCK_GAP);
}

bool weft_saver_write_pinned(weft_saver *saver) {
    bool written = !saver->held.history || list_held_blocks(saver);
    while (written && saver->pinned.count) {
        const weft_block *block = saver->pinned.items[saver->pinned.count - 1];
        const bool after_hole = saver->follows_hole && !(block->flags & WEFT_BLOCK_GPU);
        saver->follows_hole &= !after_hole;
        written = !after_hole || write_lost_beginning(saver, block);
        written = written && write_saved_block(saver, block, after_hole ? WEFT_BLOCK_GAP : 0);
        if (saver->progress) {
            atomic_store(saver->progress, block->serial + 1);
        }
        drop_oldest_pinned(saver);
    }
    return written;
}

bool weft_saver_finish(weft_saver *saver) {
    return weft_saver_write_pinned(saver) &&
           weft_capture_writer_finish(&saver->writer, &saver->ending);
}
