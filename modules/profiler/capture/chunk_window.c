// Reading an indexed capture: the chunks that hold some frames go into a history of their own,
// which is pinned, or which a walk moves along.
#include "base/assert.h"
#include "base/sort.h"
#include "capture/block_outline.h"
#include "capture/capture_index.h"
#include "history/thumbnail.h"

static bool window_lacks_memory(const weft_capture *capture) {
    return weft_capture_fail_for_memory(capture, capture->path);
}

weft_chunk_window *weft_chunk_window_create(weft_capture *capture) {
    weft_excerpt *excerpt = weft_excerpt_create_empty(&capture->history);
    weft_chunk_window *window =
        excerpt ? weft_memory_allocate_zeroed(&capture->memory, sizeof *window) : NULL;
    if (!window) {
        weft_excerpt_release(excerpt);
        window_lacks_memory(capture);
        return NULL;
    }
    window->excerpt = excerpt;
    excerpt->history.gpu_pending_frame = atomic_load(&capture->history.gpu_pending_frame);
    if (!weft_block_replay_init(&window->replay, &excerpt->history)) {
        weft_chunk_window_destroy(window);
        window_lacks_memory(capture);
        return NULL;
    }
    return window;
}

void weft_chunk_window_destroy(weft_chunk_window *window) {
    if (window) {
        weft_memory *memory = window->excerpt->history.memory;
        weft_block_replay_release(&window->replay);
        weft_excerpt_release(window->excerpt);
        weft_memory_release(memory, window, sizeof *window);
    }
}

static bool replay_images(weft_chunk_reader *reader, weft_cursor in, weft_history *history) {
    while (weft_cursor_has_more(&in)) {
        const uint64_t frame = weft_take_at_most(&in, WEFT_CAPTURE_MAX_NUMBER);
        const uint32_t width = (uint32_t)weft_take_at_most(&in, WEFT_THUMBNAIL_SIDE);
        const uint32_t height = (uint32_t)weft_take_at_most(&in, WEFT_THUMBNAIL_SIDE);
        const weft_cursor tiles = weft_take_bytes(&in, weft_thumbnail_bytes(width, height));
        if (in.failed || !width || !height) {
            return weft_chunk_reader_reject(reader, "an image is not valid");
        }
        if (!weft_thumbnail_store(history, frame, width, height, tiles.at)) {
            return window_lacks_memory(reader->capture);
        }
    }
    return true;
}

bool weft_chunk_replay(weft_chunk_reader *reader, weft_block_replay *replay) {
    weft_cursor in;
    if (!weft_chunk_reader_contents(reader, &in)) {
        return false;
    }
    if (reader->kind == WEFT_CHUNK_IMAGES) {
        return replay_images(reader, in, replay->history);
    }
    if (weft_block_replay_chunk(replay, in)) {
        return true;
    }
    return replay->damage ? weft_chunk_reader_reject(reader, replay->damage)
                          : window_lacks_memory(reader->capture);
}

bool weft_chunk_window_replay(weft_chunk_window *window, weft_chunk_reader *reader,
                              void (*visit)(void *context, const weft_block *block),
                              void *context) {
    const weft_history *history = &window->excerpt->history;
    const uint64_t first_serial = history->next_serial;
    if (!weft_chunk_replay(reader, &window->replay)) {
        return false;
    }
    const size_t count = (size_t)(history->next_serial - first_serial);
    WEFT_ARRAY(const weft_block *) blocks = {0};
    if (!weft_array_reserve(history->memory, &blocks, count)) {
        return window_lacks_memory(reader->capture);
    }
    for (const weft_block *block = history->newest_block; blocks.count < count;
         block = block->previous) {
        blocks.items[blocks.count++] = block;
    }
    while (blocks.count) {
        visit(context, blocks.items[--blocks.count]);
    }
    weft_array_release(history->memory, &blocks);
    return true;
}

static void add_to_digest(void *context, const weft_block *block) {
    uint64_t *digest = context;
    *digest = weft_block_digest(*digest, block);
}

// The caller holds the index's lock.
static bool read_indexed_chunk(weft_capture_index *index, weft_chunk_window *window,
                               const weft_indexed_chunk *chunk) {
    const size_t held_count = chunk->held_end - chunk->held_begin;
    if (held_count && !weft_held_plots_copy(&window->excerpt->history.held, &index->capture->memory,
                                            &index->held.items[chunk->held_begin], held_count)) {
        return window_lacks_memory(index->capture);
    }
    uint64_t digest = 0;
    if (!weft_chunk_reader_return_to(index->reader, &chunk->place)) {
        return false;
    }
    if (!weft_chunk_window_replay(window, index->reader, add_to_digest, &digest)) {
        return false;
    }
    return digest == chunk->digest ||
           weft_chunk_reader_reject(index->reader, "its blocks and its index disagree");
}

static bool add_chunk_in_outline(const weft_capture_index *index, weft_history *history,
                                 const weft_indexed_chunk *chunk) {
    const uint8_t *bytes = (const uint8_t *)index->outlines.bytes.items;
    weft_cursor in = {bytes + chunk->outline_begin, bytes + chunk->outline_end, false};
    for (weft_outline_model model = {0}; weft_cursor_has_more(&in);) {
        const weft_block outline = weft_take_block_outline(&in, &model);
        WEFT_ASSERT(!in.failed); // it was read once before, to make the index
        if (!(outline.flags & WEFT_BLOCK_IMAGE) && !weft_history_add_outline(history, &outline)) {
            return window_lacks_memory(index->capture);
        }
    }
    return true;
}

static bool add_chunk_to_window(weft_capture_index *index, weft_chunk_window *window,
                                const weft_indexed_chunk *chunk, bool detailed) {
    if (!detailed) {
        return add_chunk_in_outline(index, &window->excerpt->history, chunk);
    }
    weft_mutex_lock(&index->lock);
    const bool read = read_indexed_chunk(index, window, chunk);
    weft_mutex_unlock(&index->lock);
    return read;
}

// No earlier chunk has a block of this frame or a later one.
static size_t first_chunk_for(const weft_capture_index *index, uint64_t frame) {
    size_t at;
    WEFT_SEARCH(at, index->chunks.count, index->chunks.items[at].end_frame_so_far > frame);
    return at;
}

// The frames before this one have all their blocks in the chunks before `next_chunk`.
static uint64_t end_of_whole_frames(const weft_capture_index *index, size_t next_chunk) {
    return next_chunk < index->chunks.count ? index->chunks.items[next_chunk].first_frame_to_come
                                            : UINT64_MAX;
}

static bool chunk_overlaps(const weft_indexed_chunk *chunk, weft_range range) {
    return chunk->first_frame < weft_range_end(range) && chunk->end_frame > range.first_frame;
}

// Gives it both ends, leaving in at least the frames that its limits do.
static weft_range frames_to_read(const weft_capture_index *index, weft_range range) {
    const weft_history_extent extent = index->capture->history.extent;
    const uint64_t end = WEFT_MIN(weft_range_end(range), extent.end);
    weft_range read = {.first_frame = WEFT_MAX(range.first_frame, extent.first), .end_frame = end};
    if (range.max_frames && range.max_frames < end) {
        read.first_frame = WEFT_MAX(read.first_frame, end - range.max_frames - 1);
    }
    size_t bytes = 0;
    for (size_t i = index->chunks.count; range.max_bytes && i-- > 0;) {
        const weft_indexed_chunk *chunk = &index->chunks.items[i];
        bytes += chunk->end_frame <= end ? chunk->bytes : 0;
        if (bytes > range.max_bytes) {
            read.first_frame = WEFT_MAX(read.first_frame, chunk->first_frame);
            break;
        }
    }
    return read.first_frame < end ? read : WEFT_NO_FRAMES;
}

static bool pin_indexed_frames(weft_block_source *source, weft_snapshot *snapshot, weft_range range,
                               weft_range detailed) {
    weft_capture_index *index = (weft_capture_index *)source;
    weft_snapshot_unpin(snapshot);
    weft_chunk_window *window = weft_chunk_window_create(index->capture);
    if (!window) {
        return false;
    }
    const weft_range read = frames_to_read(index, range);
    bool pinned = true;
    for (size_t i = first_chunk_for(index, read.first_frame);
         pinned && end_of_whole_frames(index, i) < weft_range_end(read); i++) {
        const weft_indexed_chunk *chunk = &index->chunks.items[i];
        if (chunk_overlaps(chunk, read)) {
            pinned = add_chunk_to_window(index, window, chunk, chunk_overlaps(chunk, detailed));
        }
    }
    range.first_frame = WEFT_MAX(range.first_frame, read.first_frame);
    if (pinned) {
        pinned = weft_snapshot_pin(snapshot, &window->excerpt->history, range);
    }
    weft_chunk_window_destroy(window);
    return pinned;
}

static weft_chunk_window *swap_resting_window(weft_capture_index *index, bool detailed,
                                              weft_chunk_window *window) {
    weft_mutex_lock(&index->lock);
    weft_chunk_window *resting = index->resting[detailed];
    index->resting[detailed] = window;
    weft_mutex_unlock(&index->lock);
    return resting;
}

// One from which a walk can start at `frame`. NULL on failure.
static weft_chunk_window *take_window(weft_capture_index *index, bool detailed, uint64_t frame) {
    const size_t first_chunk = first_chunk_for(index, frame);
    weft_chunk_window *window = swap_resting_window(index, detailed, NULL);
    if (window && window->first_frame <= frame && window->next_chunk >= first_chunk) {
        return window;
    }
    weft_chunk_window_destroy(window);
    window = weft_chunk_window_create(index->capture);
    if (window) {
        window->next_chunk = first_chunk;
    }
    return window;
}

// Lets go of what is before `frame`, and reads until that frame is whole.
static bool move_window(weft_capture_index *index, weft_chunk_window *window, bool detailed,
                        uint64_t frame) {
    window->first_frame = frame;
    weft_history_forget_before(&window->excerpt->history, frame);
    while (end_of_whole_frames(index, window->next_chunk) <= frame) {
        const weft_indexed_chunk *chunk = &index->chunks.items[window->next_chunk++];
        if (!add_chunk_to_window(index, window, chunk, detailed)) {
            return false;
        }
    }
    return true;
}

static bool walk_indexed_frames(weft_block_source *source, weft_range range, bool detailed,
                                weft_frames_visitor *visit, void *context) {
    weft_capture_index *index = (weft_capture_index *)source;
    const weft_range read = frames_to_read(index, range);
    if (!read.end_frame) {
        return true;
    }
    WEFT_ASSERT(!range.max_frames && !range.max_bytes);
    weft_chunk_window *window = take_window(index, detailed, read.first_frame);
    weft_snapshot snapshot = {0};
    bool walked = window != NULL;
    for (weft_range run = read; walked && run.first_frame < read.end_frame;
         run.first_frame = run.end_frame) {
        walked = move_window(index, window, detailed, run.first_frame);
        run.end_frame = WEFT_MIN(read.end_frame, end_of_whole_frames(index, window->next_chunk));
        if (walked) {
            walked = weft_snapshot_pin(&snapshot, &window->excerpt->history, run);
        }
        if (walked) {
            walked = visit(context, weft_frames_all(&snapshot));
        }
        weft_snapshot_unpin(&snapshot);
    }
    weft_snapshot_release(&snapshot);
    weft_chunk_window_destroy(walked ? swap_resting_window(index, detailed, window) : window);
    return walked;
}

const weft_block_source weft_indexed_source = {pin_indexed_frames, walk_indexed_frames};
