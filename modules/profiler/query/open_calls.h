// Follows calls from block to block, so that whoever reads runs of frames in order knows the whole
// running time of each without keeping the blocks that it began in.
#pragma once

#include "base/map.h"
#include "history/snapshot.h"

typedef struct weft_open_call {
    uint32_t track, depth; // the track's id
    uint32_t tag;          // the caller's own
    bool headless;         // it was under way when it was first seen
    uint64_t frame;        // in which it was first seen, or would have been if not parked
    int64_t since, until;  // the start of the first block that it was seen in, and the last's end
    int64_t running_ns;    // in those blocks
    bool on_fiber;         // so it may be missing from blocks in which it is open
} weft_open_call;

typedef struct weft_open_calls {
    weft_map open;                       // by track and depth
    WEFT_ARRAY(weft_open_call) headless; // those that have ended
    int64_t until;                       // the end of the latest of the CPU's blocks
    bool has_blocks;
    int64_t unbroken_since;  // no block has been missing from this time on,
    uint64_t unbroken_frame; // which is in this frame
    bool failed;             // for want of memory
} weft_open_calls;

// `calls` is zeroed, or has been started before and keeps its memory.
void weft_open_calls_start(weft_open_calls *calls, weft_memory *memory);
void weft_open_calls_release(weft_open_calls *calls);

// Takes a span that is continued or continues. Returns its call's running time if the call is whole
// and ends here, or else -1.
int64_t weft_open_calls_follow(weft_open_calls *calls, const weft_block *block,
                               const weft_track *track, uint32_t depth, const weft_span *span,
                               uint32_t tag);
// Call it after following the spans of each of the CPU's blocks.
static inline void weft_open_calls_reach(weft_open_calls *calls, const weft_block *block) {
    if (!calls->has_blocks || block->begin != calls->until) {
        calls->unbroken_since = block->begin;
        calls->unbroken_frame = block->frame;
    }
    calls->has_blocks = true;
    calls->until = block->end;
}

// Whether the call is known to be open at the end of the latest block.
static inline bool weft_call_is_still_open(const weft_open_calls *calls,
                                           const weft_open_call *call) {
    return call->until >= (call->on_fiber ? calls->unbroken_since : calls->until) &&
           call->until <= calls->until;
}

// Follows every such span on the CPU, at no cost for the others.
void weft_open_calls_add_frames(weft_open_calls *calls, weft_frames frames);
// The part of a headless call that `earlier` has seen, or NULL.
const weft_open_call *weft_open_calls_before(const weft_open_calls *earlier,
                                             const weft_open_call *call);
