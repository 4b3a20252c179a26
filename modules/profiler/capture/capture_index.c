// Making a capture's index as its chunks go by, from the outlines in the file or from the blocks.
#include "capture/capture_index.h"

#include "capture/block_outline.h"

static bool index_lacks_memory(const weft_capture_index *index) {
    return weft_capture_fail_for_memory(index->capture, index->capture->path);
}

weft_capture_index *weft_capture_index_create(weft_chunk_reader *reader) {
    weft_capture *capture = reader->capture;
    weft_capture_index *index = weft_memory_allocate_zeroed(&capture->memory, sizeof *index);
    if (!index) {
        weft_capture_fail_for_memory(capture, capture->path);
        return NULL;
    }
    index->source = weft_indexed_source;
    index->capture = capture;
    index->reader = reader;
    index->outlines.memory = &capture->memory;
    weft_mutex_init(&index->lock);
    return index;
}

void weft_capture_index_destroy(weft_capture_index *index) {
    if (!index) {
        return;
    }
    weft_memory *memory = &index->capture->memory;
    weft_chunk_window_destroy(index->resting[false]);
    weft_chunk_window_destroy(index->resting[true]);
    weft_array_release(memory, &index->chunks);
    weft_array_release(memory, &index->held);
    weft_buffer_release(&index->outlines);
    weft_mutex_destroy(&index->lock);
    weft_memory_release(memory, index, sizeof *index);
}

// Outlines that no chunk of blocks followed are dropped.
static void start_next_outlines(weft_capture_index *index) {
    const size_t count = index->chunks.count;
    index->outlines.bytes.count = count ? index->chunks.items[count - 1].outline_end : 0;
}

bool weft_capture_index_add_outlines(weft_capture_index *index) {
    weft_cursor in;
    if (!weft_chunk_reader_contents(index->reader, &in)) {
        return false;
    }
    start_next_outlines(index);
    weft_buffer_append(&index->outlines, in.at, (size_t)(in.end - in.at));
    return !index->outlines.failed || index_lacks_memory(index);
}

typedef struct outline_making {
    weft_buffer *out;
    weft_outline_model model;
} outline_making;

static void make_outline_of_block(void *context, const weft_block *block) {
    outline_making *making = context;
    weft_put_block_outline(making->out, &making->model, block, 0);
}

static bool make_outlines(weft_capture_index *index) {
    weft_chunk_window **window = &index->resting[true];
    *window = *window ? *window : weft_chunk_window_create(index->capture);
    if (!*window) {
        return false;
    }
    weft_history_forget_before(&(*window)->excerpt->history, UINT64_MAX);
    start_next_outlines(index);
    outline_making making = {.out = &index->outlines};
    if (!weft_chunk_window_replay(*window, index->reader, make_outline_of_block, &making)) {
        return false;
    }
    const weft_held_plots *held = &(*window)->excerpt->history.held;
    const bool copied = weft_held_plots_copy(&index->capture->history.held, &index->capture->memory,
                                             held->items, held->count);
    return (copied && !index->outlines.failed) || index_lacks_memory(index);
}

// The capture's own history gets no block, but counts them all. False if it is out of order.
static bool count_outlined_block(weft_capture_index *index, const weft_block *block) {
    weft_history *history = &index->capture->history;
    history->counts.kept += block->zones;
    history->counts.dropped += block->dropped;
    index->time_bound += (double)block->busy_ns + (double)block->dropped;
    if (block->flags & WEFT_BLOCK_IMAGE) {
        history->images_end = WEFT_MAX(atomic_load(&history->images_end), block->frame + 1);
    }
    if (!(block->flags & WEFT_BLOCK_GPU)) {
        if (block->frame < index->next_frame || block->begin < index->next_begin) {
            return false;
        }
        index->next_frame = block->frame + ((block->flags & WEFT_BLOCK_ENDS_FRAME) != 0);
        index->next_begin = block->end;
        weft_history_extend(history, block->frame);
    }
    return index->time_bound <= 4.0 * WEFT_CAPTURE_MAX_NUMBER;
}

static bool list_chunk(weft_capture_index *index) {
    const size_t count = index->chunks.count;
    const weft_indexed_chunk before =
        count ? index->chunks.items[count - 1] : (weft_indexed_chunk){0};
    weft_indexed_chunk chunk = {.place = index->reader->place,
                                .outline_begin = before.outline_end,
                                .outline_end = index->outlines.bytes.count,
                                .held_begin = before.held_end,
                                .held_end = index->held.count,
                                .first_frame = UINT64_MAX};
    const uint8_t *bytes = (const uint8_t *)weft_buffer_text(&index->outlines);
    weft_cursor in = {bytes + chunk.outline_begin, bytes + chunk.outline_end, false};
    for (weft_outline_model model = {0}; weft_cursor_has_more(&in);) {
        const weft_block block = weft_take_block_outline(&in, &model);
        if (in.failed || !count_outlined_block(index, &block)) {
            return weft_chunk_reader_reject(index->reader, "its index is not valid");
        }
        chunk.digest = weft_block_digest(chunk.digest, &block);
        chunk.bytes += block.size;
        chunk.first_frame = WEFT_MIN(chunk.first_frame, block.frame);
        chunk.end_frame = WEFT_MAX(chunk.end_frame, block.frame + 1);
    }
    chunk.end_frame_so_far = WEFT_MAX(before.end_frame_so_far, chunk.end_frame);
    return weft_array_append(&index->capture->memory, &index->chunks, chunk) ||
           index_lacks_memory(index);
}

bool weft_capture_index_add_blocks(weft_capture_index *index, bool has_outlines) {
    const weft_held_plots *held = &index->capture->history.held;
    for (size_t i = 0; i < held->count; i++) {
        if (!weft_array_append(&index->capture->memory, &index->held, held->items[i])) {
            return index_lacks_memory(index);
        }
    }
    if (!has_outlines && !make_outlines(index)) {
        return false;
    }
    return list_chunk(index);
}

void weft_capture_index_finish(weft_capture_index *index) {
    uint64_t first = UINT64_MAX;
    for (size_t i = index->chunks.count; i-- > 0;) {
        first = WEFT_MIN(first, index->chunks.items[i].first_frame);
        index->chunks.items[i].first_frame_to_come = first;
    }
    weft_chunk_window_destroy(index->resting[true]);
    index->resting[true] = NULL;
    index->capture->recording.source = &index->source;
}
