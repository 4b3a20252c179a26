// Statistics for each zone from the calls themselves. Unlike a tally, this costs a step for each
// call, and so can choose tracks and give percentiles.
#pragma once

#include "history/snapshot.h"
#include "query/distribution.h"

// Patterns as for weft_text_matches. NULL matches everything.
typedef struct weft_zone_filter {
    const char *channel, *track;
} weft_zone_filter;

typedef struct weft_zone_summary {
    uint32_t site; // canonical
    bool gpu;
    uint64_t count; // calls that began in the frames
    uint64_t open;  // calls that had not ended when the last frame did
    int64_t total_ns, self_ns, suspended_ns;
    // The running time of whole calls that ended in the frames. Zeroes if there were none.
    weft_spread call;
} weft_zone_summary;
typedef WEFT_ARRAY(weft_zone_summary) weft_zone_summary_list;

// Replaces the contents of `out`, in no particular order. False when out of memory.
bool weft_zones_summarise(weft_frames frames, weft_zone_filter filter, weft_memory *memory,
                          weft_zone_summary_list *out);
