// Calls as a viewer that knows nothing of fibers needs them: each stretch in which a call ran
// without a break, on the thread that ran it. On any one thread, segments nest properly.
#pragma once

#include "query/call.h"

typedef struct weft_segment {
    uint32_t site;
    uint32_t lane;           // the id of the thread or GPU queue
    const weft_track *fiber; // or NULL
    int64_t begin, end;
    bool resumed; // a fiber's call that had been suspended; the others are each call's first
    bool open;    // it goes on past the frames
    bool broken;
    weft_span_place place; // of its first span
} weft_segment;

// Visits the segments that begin in one block, the `index`th of `frames`' CPU or GPU blocks.
// Parents come before their children. False when out of memory.
bool weft_segments_walk(weft_frames frames, bool gpu, size_t index, weft_memory *memory,
                        void (*visit)(void *context, const weft_segment *segment), void *context);

// The id of the thread that a fiber was on at `time`; for other tracks, their own.
uint32_t weft_track_lane(const weft_block *block, const weft_track *track, int64_t time);
// The same for a track's id, in whichever block has that time.
uint32_t weft_snapshot_lane(const weft_snapshot *snapshot, uint32_t track, int64_t time);
