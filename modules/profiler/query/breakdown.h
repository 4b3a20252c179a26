// Where the time of some frames went: by zone, or as a call tree. It is added up a few blocks at a
// time, so that a view can spread the work over its frames.
#pragma once

#include "base/map.h"
#include "query/tally.h"

typedef enum weft_breakdown_shape {
    WEFT_BY_CHANNEL, // channels, each with its zones as children; the cost is in names
    WEFT_TOP_DOWN,   // a zone's children are what it called; the cost is in zones
    WEFT_BOTTOM_UP,  // a zone's children are its callers, with their share of its figures
} weft_breakdown_shape;

enum {
    WEFT_BREAKDOWN_COUNTERS = 8,   // later counters are left out
    WEFT_BREAKDOWN_CALLERS = 16,   // the depth of a bottom-up tree
    WEFT_PERCENTILE_FRAMES = 600,  // percentiles are of this many of the latest frames
    WEFT_BREAKDOWN_ROWS = 1 << 16, // and as many call paths
};

typedef struct weft_breakdown_request {
    weft_frames frames; // its snapshot must stay as it is until the breakdown is done
    weft_breakdown_shape shape;
    // If `end` is above `begin`, only what lies between them counts, and as a single frame.
    int64_t begin, end;
    bool percentiles, counters;
} weft_breakdown_request;

// Each is a frame's worth, in nanoseconds, unless it says otherwise. As in weft_timing, averages
// count frames in which the zone did not run; minima and percentiles do not.
typedef enum weft_measure {
    WEFT_MEASURE_LAST,
    WEFT_MEASURE_AVERAGE,
    WEFT_MEASURE_MIN,
    WEFT_MEASURE_MAX,
    WEFT_MEASURE_P50,
    WEFT_MEASURE_P95,
    WEFT_MEASURE_P99,
    WEFT_MEASURE_SELF_LAST,
    WEFT_MEASURE_SELF,
    WEFT_MEASURE_SELF_MIN,
    WEFT_MEASURE_SELF_MAX,
    WEFT_MEASURE_CALLS,     // a count
    WEFT_MEASURE_CALL,      // of the average call
    WEFT_MEASURE_SELF_CALL, // the same
    WEFT_MEASURE_SUSPENDED,
    WEFT_MEASURE_TOTAL,   // over all the frames
    WEFT_MEASURE_COUNTER, // plus an index into `counters`
} weft_measure;

// A channel's row adds up the self time of its zones, idle ones aside. It has no minima, maxima or
// percentiles.
typedef struct weft_breakdown_row {
    uint32_t site;   // canonical: a zone's or a channel's
    uint32_t parent; // an earlier row; row 0 is the root, and has no figures
    uint32_t frame;  // the latest in which it ran, counted from 1
    uint16_t sample_count;
    bool gpu, channel, idle;
    weft_frame_share sum, latest;
    int64_t suspended_ns, min_ns, max_ns, self_min_ns, self_max_ns;
} weft_breakdown_row;

typedef struct weft_call_path {
    uint32_t site, parent; // path 0 is the root
    uint32_t last_child;   // the one most recently asked for
    uint32_t row;          // bottom-up, the farthest caller's: it and all above get the figures
} weft_call_path;

// A zeroed one is empty. Starting again reuses its memory.
typedef struct weft_breakdown {
    WEFT_ARRAY(weft_breakdown_row) rows;
    uint32_t counters[WEFT_BREAKDOWN_COUNTERS]; // canonical sites
    size_t counter_count;
    uint64_t frame_count, gpu_frame_count; // that the figures cover
    bool done;
    bool incomplete; // a limit or the memory budget left something out
    weft_breakdown_request request;

    weft_memory *memory;
    const weft_catalog *catalog;
    size_t next_frame, next_block, next_row;
    uint32_t frame, last_gpu_frame; // counted from 1
    size_t counted_frames;          // that the counters cover
    size_t sample_frames;           // each row's room in `samples`
    WEFT_ARRAY(int64_t) samples;    // once done, a row's first three are its percentiles
    WEFT_ARRAY(double) counter_sums;
    WEFT_ARRAY(uint32_t) row_of_site;
    WEFT_ARRAY(weft_call_path) paths;
    WEFT_ARRAY(uint32_t) path_of_span; // in the block being read
    WEFT_ARRAY(uint32_t) walk_room;
    weft_map children; // of paths and of rows, by parent and site
} weft_breakdown;

void weft_breakdown_start(weft_breakdown *breakdown, weft_memory *memory,
                          const weft_breakdown_request *request);
// Reads whole blocks until it has seen about `work` names or a third as many zones. True once done.
bool weft_breakdown_advance(weft_breakdown *breakdown, size_t work);
// Gives a finished breakdown by channel the tally's figures. Percentiles and counters stay.
void weft_breakdown_adopt(weft_breakdown *breakdown, const weft_tally *tally);
void weft_breakdown_release(weft_breakdown *breakdown);

// NaN where the row has no such figure.
double weft_breakdown_measure(const weft_breakdown *breakdown, uint32_t row, unsigned measure);

// For call_paths.c. Rows are 0 when there is no room for them.
uint32_t weft_breakdown_zone_row(weft_breakdown *breakdown, uint32_t site);
uint32_t weft_breakdown_child_row(weft_breakdown *breakdown, uint32_t parent, uint32_t site);
void weft_breakdown_charge(weft_breakdown *breakdown, uint32_t row, const weft_total *total);
void weft_breakdown_count(weft_breakdown *breakdown, uint32_t row, const weft_event *event);
// Adds a block zone by zone, and returns how many it read.
size_t weft_call_paths_add(weft_breakdown *breakdown, const weft_block *block);
