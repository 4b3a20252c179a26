// Calls as a viewer that knows nothing of fibers needs them: each stretch in which a call ran
// without a break, on the thread that ran it. On any one thread, segments nest properly.
#pragma once

#include "query/call.h"

// The part of such a stretch that lies in one block.
typedef struct weft_segment {
    uint32_t site;
    uint32_t lane;           // the id of the thread or GPU queue
    const weft_track *track; // whose zone it is, which may be a fiber
    uint32_t depth, index;   // of its span
    int64_t begin, end;
    bool resumed;   // a fiber's call that began before this run or this block
    bool continued; // it was running when the block began
    bool open;      // and when the block ended
    bool broken;
} weft_segment;

// Parents come before their children. False when out of memory.
bool weft_segments_walk(const weft_block *block, weft_memory *memory,
                        void (*visit)(void *context, const weft_segment *segment), void *context);

// The id of the thread that a fiber was on at `time`; for other tracks, their own.
uint32_t weft_track_lane(const weft_block *block, const weft_track *track, int64_t time);
