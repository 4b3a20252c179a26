// Zones and plots over more frames than a graph has room for. Each bin sums up a few frames, so
// drawing costs the bins and not the frames.
#pragma once

#include "query/trend.h"

typedef struct weft_trend_bin {
    double last, min, max, sum;
    size_t count; // of frames that have a value
} weft_trend_bin;

// A zeroed one is empty.
typedef struct weft_trend_bins {
    uint32_t sites[WEFT_TREND_SERIES];
    size_t series_count;
    weft_frames frames; // that it is for
    size_t bin_frames;
    size_t begun;          // the bins from here on have had no frame, and are not set
    weft_trend_bin *items; // bin by bin, and then by series
    size_t capacity;
} weft_trend_bins;

// It touches none of the memory that it takes. False when out of memory.
bool weft_trend_bins_start(weft_trend_bins *bins, weft_memory *memory, weft_frames frames,
                           size_t bin_frames, const uint32_t *sites, size_t count);
// Takes its frames in order. They may be those of another snapshot. It is a visitor of frames
// that never fails.
bool weft_trend_bins_add(void *bins, weft_frames frames);
void weft_trend_bins_release(weft_trend_bins *bins, weft_memory *memory);

// For some of its frames: those of the bins that they lie in, and the figures of those bins.
weft_frames weft_trend_bins_around(const weft_trend_bins *bins, weft_frames frames);
weft_trend_summary weft_trend_bins_summarise(const weft_trend_bins *bins, weft_frames frames,
                                             size_t series);
