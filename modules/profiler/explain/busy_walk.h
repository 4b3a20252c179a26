// What each thread was working on in a block, piece by piece. Time outside any zone, idle zones,
// and marked waits for jobs and locks are left out. A thread that hosts a fiber does the fiber's
// work.
#pragma once

#include "history/snapshot.h"

typedef struct weft_busy_level {
    int64_t end;
    uint32_t next;  // the index of the next span at the depth below
    uint32_t site;  // canonical; 0 for a fiber that is in no zone
    uint32_t flags; // of its span
} weft_busy_level;

// A stretch in which one zone was innermost.
typedef struct weft_busy_piece {
    int64_t begin, end;
    const weft_busy_level *levels; // the zone is at `depth`, and those around it from 1
    uint32_t depth;
} weft_busy_piece;

typedef struct weft_lock_stall {
    int64_t begin, end;
    uint32_t track; // an id
} weft_lock_stall;

// Set `memory` and `catalog` in a zeroed one.
typedef struct weft_busy_walk {
    weft_memory *memory;
    const weft_catalog *catalog;
    int64_t grain_ns;   // may be set: a shorter call that is no wait is taken whole
    int64_t outside_ns; // adds up the time that it passes in which a thread was in no zone
    const weft_block *block;
    WEFT_ARRAY(weft_lock_stall) stalls;  // of the block, in order of track and time
    WEFT_ARRAY(weft_lock_stall) unended; // at its end
    WEFT_ARRAY(weft_busy_level) levels;
} weft_busy_walk;

// Moves to the next block. False when out of memory.
bool weft_busy_walk_enter(weft_busy_walk *walk, const weft_block *block);
// Visits a thread's pieces between two times of that block, in order.
void weft_busy_walk_thread(weft_busy_walk *walk, const weft_track *thread, int64_t begin,
                           int64_t end, void (*visit)(void *context, const weft_busy_piece *piece),
                           void *context);
void weft_busy_walk_release(weft_busy_walk *walk);
