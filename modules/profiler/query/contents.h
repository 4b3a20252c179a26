// How much some frames hold.
#pragma once

#include "history/snapshot.h"

// A zeroed one is empty.
typedef struct weft_contents {
    uint64_t zones;      // that began in the frames, Weft's own left out
    uint64_t own_zones;  // in the channel "weft"
    uint64_t open_zones; // that had not ended when the last frame did
    uint64_t events;
    // For following open zones:
    bool has_blocks;
    int64_t unbroken_since, end;
} weft_contents;

// Runs of frames come in order.
void weft_contents_add(weft_contents *contents, weft_frames frames);
weft_contents weft_contents_of(weft_frames frames);

// Each kind's count over all its sites.
void weft_problems_by_kind(weft_problems *problems, uint64_t counts[WEFT_PROBLEM_KINDS]);
