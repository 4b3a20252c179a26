// The figures since weft_stats_reset, which outlive the frames that they come from. They start with
// the frame that was being recorded then. Any thread may call these.
#pragma once

#include "query/breakdown.h"
#include "query/pace.h"

// Percentiles, counters and call trees are not kept. A view that shows one takes all its figures
// from the frames since reset that the history has, or from this many of the latest.
enum { WEFT_PERCENTILE_FRAMES = 600 };

typedef struct weft_idle_thread {
    uint32_t track;
    int64_t ns;
} weft_idle_thread;

typedef struct weft_since_reset {
    _Atomic uint64_t first_frame; // may be read without the lock
    weft_mutex lock;
    weft_breakdown zones;
    weft_pace pace; // without the two frames below
    // The CPU's frame that has not ended:
    bool open;
    uint64_t frame;
    int64_t begin, end;
    WEFT_ARRAY(weft_idle_thread) idle_threads;
    // The GPU's latest, to which more may yet be added:
    uint64_t gpu_end_frame; // one more than its number, or 0 with none
    uint32_t gpu_queue;     // of its latest block
    int64_t gpu_ns, gpu_queue_ns;
} weft_since_reset;

// Allocates nothing. `since` is zeroed.
void weft_since_reset_init(weft_since_reset *since, weft_memory *memory,
                           const weft_catalog *catalog);
void weft_since_reset_release(weft_since_reset *since);

void weft_since_reset_restart(weft_since_reset *since, uint64_t first_frame);
// Blocks of frames before the first are left out, however late they come.
void weft_since_reset_add(weft_since_reset *since, const weft_block *block);

// Replaces the contents of `zones`, which is then done, and gives the pace of the same frames. That
// has no percentiles and no low. `zones` may be NULL.
weft_pace weft_since_reset_read(weft_since_reset *since, weft_memory *memory,
                                weft_breakdown *zones);
// False if the zone may be one that there was no room to follow.
bool weft_since_reset_stats(weft_since_reset *since, uint32_t site, weft_stats *out);
// Those of the frames that are not from before the reset.
weft_frames weft_since_reset_frames(const weft_since_reset *since, weft_frames frames);
