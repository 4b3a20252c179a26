// Rebuilds the blocks of a capture through a builder, so that every total and summary is computed
// as it was live and none is taken on trust.
#pragma once

#include "capture/model.h"
#include "history/builder.h"

typedef struct weft_replayed_track {
    weft_open_track *open;
    weft_track info;
    uint32_t peer;              // the index plus 1 of the track it is in a run with, or 0
    uint32_t first_zone, depth; // in `open_zones`: what was open when the block began
    uint32_t time, lock_time;
} weft_replayed_track;

typedef struct weft_block_replay {
    weft_history *history;
    weft_builder builders[2]; // the CPU's and the GPU's
    uint64_t generations[2];  // counts each builder's fresh starts
    weft_map known_tracks;    // by id
    uint64_t block_count;
    uint64_t next_frame; // no later CPU block belongs to an earlier frame,
    int64_t next_begin;  // or begins sooner
    double time_bound;   // no sum of times that a query makes is larger
    const char *damage;  // what was wrong; NULL if it was memory that ran out
    // For the chunk in hand:
    weft_cursor parts[WEFT_PARTS];
    weft_cursor system;
    uint64_t bits_taken;
    weft_capture_model model;
    // For the block in hand:
    weft_builder *builder;
    int64_t length;
    weft_system_draft draft;
    WEFT_ARRAY(weft_replayed_track) tracks;
    WEFT_ARRAY(uint32_t) open_zones; // site << 1 | broken
} weft_block_replay;

// Release it even if this fails.
bool weft_block_replay_init(weft_block_replay *replay, weft_history *history);
void weft_block_replay_release(weft_block_replay *replay);

// Adds a chunk's blocks to the history. Eight bytes past the chunk's end must be readable.
bool weft_block_replay_chunk(weft_block_replay *replay, weft_cursor chunk);

// Between the two files of the replay. Each is false on damage or out of memory.
bool weft_block_replay_steps(weft_block_replay *replay);
static inline bool weft_block_replay_reject(weft_block_replay *replay, const char *damage) {
    replay->damage = damage;
    return false;
}

#define WEFT_MOST_REPLAYED_NS (4.0 * WEFT_CAPTURE_MAX_NUMBER) // for `time_bound`

// As the time that a zone ran before the capture began. It keeps the call out of min and max.
#define WEFT_CARRIED_UNKNOWN (-((int64_t)1 << 62))
