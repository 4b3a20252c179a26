// The usual frames that a slow one is compared with.
#pragma once

#include "history/snapshot.h"

enum {
    WEFT_BASELINE_FRAMES = 240, // the median is of this many, the nearest that are fit for it
    WEFT_BASELINE_REACH = 300,  // none of them is further than this from the frame
    WEFT_BASELINE_SAMPLES = 15,
};

typedef struct weft_baseline {
    size_t frame_count; // that the medians are of
    int64_t median_ns, median_gpu_ns;
    size_t sample_count;
    size_t samples[WEFT_BASELINE_SAMPLES]; // indices of frames, the nearest to the median first
} weft_baseline;

// `frame` indexes the snapshot's frames.
weft_baseline weft_baseline_of(const weft_snapshot *snapshot, size_t frame);
// The same from the frames of `range` alone, unless it has no other.
weft_baseline weft_baseline_within(const weft_snapshot *snapshot, size_t frame, weft_range range);
// From the frames of `range` however far away they are, as for a frame of a slow period.
weft_baseline weft_baseline_from(const weft_snapshot *snapshot, size_t frame, weft_range range);

// The frames whose zones are read to explain this one. The others may be in outline.
weft_frames weft_frames_to_explain(const weft_snapshot *snapshot, size_t frame);

// Whether `a` is the one to explain rather than `b`: it is slower. Frame 0, which takes in
// start-up, and those that are excused or have not ended count only where there is no other.
bool weft_frame_outranks(const weft_frame_info *a, const weft_frame_info *b);
// The index of the frame that outranks the others. `frames` is not empty.
size_t weft_frames_slowest(weft_frames frames);
