// The worst and the sums of each few frames of a snapshot, so that a column of many costs little to
// draw.
#pragma once

#include "history/snapshot.h"

enum { WEFT_FRAMES_IN_A_PEAK = 16 };

typedef struct weft_peak {
    int64_t longest_ns, gpu_ns; // of frames that have ended
    int64_t total_ns, gpu_total_ns;
    uint32_t count, gpu_count; // the second is of those that have GPU results
    bool gap, gpu_lost;
} weft_peak;
typedef WEFT_ARRAY(weft_peak) weft_peak_list;

static inline int64_t weft_peak_average(weft_peak peak) {
    return peak.count ? peak.total_ns / peak.count : 0;
}

static inline int64_t weft_peak_gpu_average(weft_peak peak) {
    return peak.gpu_count ? peak.gpu_total_ns / peak.gpu_count : 0;
}

// Catches up with a snapshot that has gained frames at its end. Out of memory, it stays behind.
void weft_peaks_extend(weft_peak_list *peaks, weft_memory *memory, const weft_snapshot *snapshot);
// It reads the frames themselves where the list has no peak that lies within them.
weft_peak weft_peak_of(const weft_peak_list *peaks, weft_frames frames);

// Of columns of about `size` frames each, the one that has this frame. Wide ones start with a peak.
weft_frames weft_column_around(weft_frames frames, size_t size, size_t index);
