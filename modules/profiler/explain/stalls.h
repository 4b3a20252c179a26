// The long stretches of a slow frame, on every track, in which time went that usually does not.
#pragma once

#include "explain/clues.h"

// A time in one zone, or outside any, that no long call inside it interrupts.
typedef struct weft_stall {
    int64_t begin, end;     // within the frame
    int64_t true_end;       // later if it went on past the frame; INT64_MAX if it has not ended
    int64_t grown_ns;       // how much of it is more than usual
    int64_t unusual_ns;     // the same, by weft_zone_unusual_growth
    int64_t waiting_ns;     // the part of `grown_ns` in short zones that are idle or named as waits
    uint32_t track, thread; // the same, unless the track is a fiber
    uint32_t site, depth;   // canonical; both 0 outside any zone
    uint32_t next_site;     // of the zone inside this one that began as it ended, or 0
    uint32_t block;         // that it ends in, as an index into the snapshot's
    bool quiet;             // no zone began or ended in it; otherwise it is full of short ones
    bool suspended;         // a fiber that was mostly not running
} weft_stall;

typedef WEFT_ARRAY(weft_stall) weft_stall_list;

// The least time that is worth following to another thread.
int64_t weft_least_stall_ns(const weft_clues *clues);

// In order of track and time. Time outside any zone counts only on `frame_thread`. With no other
// track to look at, the list is empty. False when out of memory.
bool weft_stalls_find(weft_clues *clues, uint32_t frame_thread, weft_stall_list *out);
