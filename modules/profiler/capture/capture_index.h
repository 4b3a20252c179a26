// Where the blocks of a long capture are in its file. They are read when they are asked for, so
// that the memory taken follows the question and not the capture.
#pragma once

#include "capture/block_replay.h"
#include "capture/chunk_reader.h"
#include "history/excerpt.h"

// A chunk of blocks or images.
typedef struct weft_indexed_chunk {
    weft_chunk_place place;
    size_t outline_begin, outline_end; // in the index's `outlines`
    size_t held_begin, held_end;       // in its `held`: the step plots to start from
    uint64_t digest;
    size_t bytes;                    // that its blocks take in memory
    uint64_t first_frame, end_frame; // of its blocks
    uint64_t end_frame_so_far;       // the largest, here and in earlier chunks
    uint64_t first_frame_to_come;    // the smallest, here and in later chunks
} weft_indexed_chunk;

// Holds the blocks of a run of chunks.
typedef struct weft_chunk_window {
    weft_excerpt *excerpt;
    weft_block_replay replay;
    uint64_t first_frame; // it lacks blocks of earlier frames,
    size_t next_chunk;    // and those from this chunk on
} weft_chunk_window;

typedef struct weft_capture_index {
    weft_block_source source; // first, so that a pointer to it is a pointer to the index
    weft_capture *capture;
    WEFT_ARRAY(weft_indexed_chunk) chunks;
    weft_buffer outlines;
    WEFT_ARRAY(weft_held_plot) held;
    // Where the CPU's blocks so far end:
    uint64_t next_frame;
    int64_t next_begin;
    double time_bound; // no sum of the times in outlines is larger

    weft_mutex lock; // for all below
    weft_chunk_reader *reader;
    // Where the latest walks stopped, in outline and in detail. The next often starts there.
    weft_chunk_window *resting[2];
} weft_capture_index;

// ---- capture_index.c: making one. Functions that fail set the error. ----

// It reads through `reader`, which must last as long. NULL on failure.
weft_capture_index *weft_capture_index_create(weft_chunk_reader *reader);
// NULL is ignored.
void weft_capture_index_destroy(weft_capture_index *index);

// Each takes the reader's chunk, of which only the header has been read.
// Keeps its outlines, for the chunk that follows.
bool weft_capture_index_add_outlines(weft_capture_index *index);
// Passes over blocks or images that have outlines. Others are read once, to make them.
bool weft_capture_index_add_blocks(weft_capture_index *index, bool has_outlines);
// After the last chunk. The capture's recording then reads through the index.
void weft_capture_index_finish(weft_capture_index *index);

// ---- chunk_window.c: reading through one. ----

// NULL on failure.
weft_chunk_window *weft_chunk_window_create(weft_capture *capture);
// NULL is ignored.
void weft_chunk_window_destroy(weft_chunk_window *window);
// Adds the blocks or images of the reader's chunk to the replay's history.
bool weft_chunk_replay(weft_chunk_reader *reader, weft_block_replay *replay);
// The same for a window. It calls `visit` with each in order.
bool weft_chunk_window_replay(weft_chunk_window *window, weft_chunk_reader *reader,
                              void (*visit)(void *context, const weft_block *block), void *context);

extern const weft_block_source weft_indexed_source;
