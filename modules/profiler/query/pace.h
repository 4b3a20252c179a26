// How long frames took: on the clock, on the CPU and on the GPU.
#pragma once

#include "history/snapshot.h"
#include "query/distribution.h"

// A zeroed one is empty. Except where it says otherwise, it is of the frames that have ended.
typedef struct weft_pace {
    uint64_t count, first_frame, last_frame;
    int64_t total_ns, average_ns, min_ns, max_ns;
    int64_t median_ns, p95_ns, p99_ns;
    int64_t low_ns; // the average of the slowest 1% of the regular frames, or 0 with none
    size_t slowest; // for a single run, an index into its snapshot's frames
    // A frame's CPU time is its length, less the self time of the idle zones on the thread that
    // ended it. A frame in outline has none.
    uint64_t cpu_count;
    int64_t cpu_total_ns, cpu_average_ns, cpu_min_ns, cpu_max_ns;
    // A frame's GPU time is its busiest queue's. A frame with no GPU results has none.
    uint64_t gpu_count;
    int64_t gpu_total_ns, gpu_average_ns, gpu_min_ns, gpu_max_ns;
    // These take in a frame that has not ended:
    int64_t duration_ns;
    uint64_t frames_with_gaps;
    bool unfinished; // there is one
} weft_pace;

// Of the frame at an index. For one in outline, it is the frame's length.
int64_t weft_frame_cpu_ns(const weft_snapshot *snapshot, size_t frame);

// Reads no block, and so leaves the CPU time, the percentiles and the low at zero.
weft_pace weft_pace_extremes(weft_frames frames);
// Without memory for `scratch`, the percentiles and the low are of as many frames as it holds.
weft_pace weft_pace_of(weft_frames frames, weft_memory *memory, weft_time_list *scratch);

// The same figures for any number of runs of frames, in order. A zeroed one is empty.
typedef struct weft_pace_meter {
    weft_pace sums;
    weft_distribution lengths, regular_lengths;
} weft_pace_meter;

// False when out of memory.
bool weft_pace_meter_add(weft_pace_meter *meter, weft_memory *memory, weft_frames frames);
weft_pace weft_pace_meter_read(weft_pace_meter *meter);
void weft_pace_meter_release(weft_pace_meter *meter, weft_memory *memory);

// Adds a run to the sums and averages, which needs no memory.
void weft_pace_add_frames(weft_pace *pace, weft_frames frames);

// For whoever learns a frame's three times apart. The last works out the averages.
void weft_pace_add_length(weft_pace *pace, uint64_t frame, int64_t ns);
void weft_pace_add_cpu(weft_pace *pace, int64_t frame_ns, int64_t idle_ns);
void weft_pace_add_gpu(weft_pace *pace, int64_t ns);
void weft_pace_average(weft_pace *pace);

// The frames that lie at least partly between two times.
weft_frames weft_frames_between(const weft_snapshot *snapshot, int64_t begin, int64_t end);
// Those of `count` frames, from the one with this number on, that the snapshot has.
weft_frames weft_frames_numbered(const weft_snapshot *snapshot, uint64_t first, uint64_t count);
