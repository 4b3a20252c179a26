// How much some frames hold, and how long they took.
#pragma once

#include "history/snapshot.h"
#include "query/distribution.h"

typedef struct weft_overview {
    uint64_t frames; // that have ended
    uint64_t frames_with_gaps;
    int64_t duration_ns;
    uint64_t zones;      // that began in the frames, Weft's own left out
    uint64_t own_zones;  // in the channel "weft"
    uint64_t open_zones; // that had not ended when the last frame did
    uint64_t events;
    weft_spread frame_time; // of the frames that have ended
} weft_overview;

// Everything but `frame_time`.
weft_overview weft_overview_count(weft_frames frames);
// False when out of memory.
bool weft_overview_of(weft_frames frames, weft_memory *memory, weft_overview *out);

// Each kind's count over all its sites.
void weft_problems_by_kind(weft_problems *problems, uint64_t counts[WEFT_PROBLEM_KINDS]);
