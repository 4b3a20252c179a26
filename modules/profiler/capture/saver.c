// Follows a history's blocks in the order they were sealed, and accounts for every zone.
#include "capture/saver.h"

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

void weft_saver_destroy(weft_saver *saver) {
    while (saver->pinned.count) {
        weft_slab_unpin(saver->history, saver->pinned.items[--saver->pinned.count]->slab);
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
// out as aged, unless it is one of the last two, which are kept as having a gap.
static void pass_over_partial_frame(weft_saver *saver, weft_history_extent extent) {
    if (extent.first < extent.first_whole && extent.first >= saver->first_frame) {
        saver->follows_hole = extent.first + 2 >= extent.end;
        saver->first_whole_frame = saver->follows_hole ? 0 : extent.first_whole;
    }
}

// The caller holds the history's lock, and has made room for `count` blocks.
static void pin_newest_blocks(weft_saver *saver, uint64_t count) {
    const weft_history *history = saver->history;
    const weft_history_counts *counts = &history->counts;
    const bool whole = !saver->first_frame && saver->end_frame == UINT64_MAX;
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
    for (const weft_block *block = history->newest_block; count; count--, block = block->previous) {
        saver->zones_passed += block->zones + block->dropped - drops_to_leave_out(saver, block);
        if (block->frame < WEFT_MAX(saver->first_frame, saver->first_whole_frame)) {
            saver->zones_passed -= block->dropped - drops_to_leave_out(saver, block);
            saver->ending.aged_out += block->zones;
        } else if (block->frame < saver->end_frame) {
            weft_slab_pin(block->slab);
            saver->pinned.items[saver->pinned.count++] = block;
        }
    }
    // Whatever is neither in a block seen here nor known to have aged out was lost.
    const uint64_t begun = counts->kept + counts->aged_out + counts->dropped;
    saver->ending.dropped = whole ? begun - WEFT_MIN(begun, saver->zones_passed) : 0;
    saver->ending.gpu_pending_frame = atomic_load(&history->gpu_pending_frame);
    saver->next_serial = history->next_serial;
}

// Arrays cannot grow under the history's lock, so this tries until there is room.
bool weft_saver_pin(weft_saver *saver) {
    weft_history *history = saver->history;
    for (;;) {
        weft_mutex_lock(&history->lock);
        const uint64_t count =
            history->next_serial - WEFT_MAX(saver->next_serial, history->first_serial);
        const bool fits = count <= saver->pinned.capacity;
        if (fits) {
            pin_newest_blocks(saver, count);
        }
        weft_mutex_unlock(&history->lock);
        if (fits) {
            return true;
        }
        if (!weft_array_reserve(&saver->memory, &saver->pinned, (size_t)count + 8)) {
            return weft_fail("cannot write %s: out of memory", saver->writer.file.path);
        }
    }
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

bool weft_saver_write_pinned(weft_saver *saver) {
    bool written = true;
    while (written && saver->pinned.count) {
        const weft_block *block = saver->pinned.items[--saver->pinned.count];
        const bool after_hole = saver->follows_hole && !(block->flags & WEFT_BLOCK_GPU);
        saver->follows_hole &= !after_hole;
        written = write_saved_block(saver, block, after_hole ? WEFT_BLOCK_GAP : 0);
        if (saver->progress) {
            atomic_store(saver->progress, block->serial + 1);
        }
        weft_slab_unpin(saver->history, block->slab);
    }
    return written;
}

bool weft_saver_finish(weft_saver *saver) {
    return weft_saver_write_pinned(saver) &&
           weft_capture_writer_finish(&saver->writer, &saver->ending);
}
