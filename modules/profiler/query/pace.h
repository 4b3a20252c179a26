// How long frames took.
#pragma once

#include "history/snapshot.h"

typedef struct weft_pace {
    size_t count; // of frames that have ended; with none, the rest is zero
    int64_t average_ns, median_ns, max_ns;
    int64_t low_ns;   // the average of the slowest 1%
    size_t slowest;   // an index into the snapshot's frames
    size_t gpu_count; // of frames with GPU results
    int64_t gpu_average_ns, gpu_max_ns;
} weft_pace;

typedef WEFT_ARRAY(int64_t) weft_time_list;

// Leaves the median and the low at zero.
weft_pace weft_pace_extremes(weft_frames frames);
// Without memory for `scratch`, the median is the average and the low is the maximum.
weft_pace weft_pace_of(weft_frames frames, weft_memory *memory, weft_time_list *scratch);

// The frames that lie at least partly between two times.
weft_frames weft_frames_between(const weft_snapshot *snapshot, int64_t begin, int64_t end);
// Those of `count` frames, from the one with this number on, that the snapshot has.
weft_frames weft_frames_numbered(const weft_snapshot *snapshot, uint64_t first, uint64_t count);
