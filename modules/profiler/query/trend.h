// Zones and plots frame by frame, and the spread of one zone's calls.
#pragma once

#include "query/breakdown.h"
#include "query/pace.h"

// One zone's share of one frame, of the CPU or the GPU as the zone is.
weft_frame_share weft_zone_in_frame(const weft_snapshot *snapshot, size_t frame, uint32_t site);

enum { WEFT_TREND_SERIES = 32 };

// Remembers the frames that it has read, so that following a live history costs a frame a draw.
// A zeroed one is empty.
typedef struct weft_trend {
    uint32_t sites[WEFT_TREND_SERIES]; // canonical: zones and plots
    size_t series_count;
    size_t slot_count;           // a frame's slot is its number modulo this
    WEFT_ARRAY(uint64_t) stamps; // the number, plus 1, of a frame whose values are final
    WEFT_ARRAY(double) values;
    bool is_behind; // the latest update left frames unread
} weft_trend;

// Reads the newest frames first. Past two frames and `work`, as weft_frame_work counts it, the rest
// are NaN until a later update. Out of memory, it is false and every value is NaN.
bool weft_trend_update(weft_trend *trend, weft_memory *memory, weft_frames frames,
                       const uint32_t *sites, size_t count, size_t work);
void weft_trend_release(weft_trend *trend, weft_memory *memory);

// For a frame of the latest update: a zone's running time in nanoseconds, or a plot's last value.
// NaN if the plot was not set in that frame and holds no value, or the GPU has no results for it.
double weft_trend_value(const weft_trend *trend, const weft_frame_info *frame, size_t series);
// The same for each of some sites, read from the frame.
void weft_trend_read_frame(weft_frames one, const uint32_t *sites, size_t count, double *values);

// NaN throughout if there is no value.
typedef struct weft_trend_summary {
    double last, min, max, average;
} weft_trend_summary;
weft_trend_summary weft_trend_summarise(const weft_trend *trend, weft_frames frames, size_t series);

enum { WEFT_HISTOGRAM_BINS = 48 };

// Bins are of equal ratio, from `min_ns` (or 1) to `max_ns`.
typedef struct weft_histogram {
    uint32_t bins[WEFT_HISTOGRAM_BINS];
    size_t calls, frame_count;
    int64_t min_ns, max_ns, p50_ns, p95_ns, p99_ns;
} weft_histogram;

// The running times of the whole calls that began in the frames. It reads back from the latest,
// and stops after the frame in which it has looked at `most_zones`, or when out of memory.
weft_histogram weft_histogram_of(weft_frames frames, uint32_t site, size_t most_zones,
                                 weft_memory *memory, weft_time_list *scratch);
// Where a time lies among the bins, from 0 to their number; and the reverse.
double weft_histogram_position(const weft_histogram *histogram, int64_t ns);
double weft_histogram_time(const weft_histogram *histogram, double position);
