// Where the time of some frames went: by zone, or as a call tree. Every surface takes a zone's
// figures from here. It adds up blocks in order, in memory that does not grow with their number:
//   weft_breakdown_start, then weft_breakdown_add_frames for each run, then weft_breakdown_finish;
// or, to spread the work over a view's draws, weft_breakdown_start and weft_breakdown_advance.
#pragma once

#include "query/distribution.h"
#include "query/open_calls.h"

#include <weft/results.h>

typedef enum weft_breakdown_shape {
    WEFT_BY_CHANNEL, // channels, each with its zones as children; the cost is in names
    WEFT_TOP_DOWN,   // a zone's children are what it called; the cost is in zones
    WEFT_BOTTOM_UP,  // a zone's children are its callers, with their share of its figures
} weft_breakdown_shape;

enum {
    WEFT_BREAKDOWN_COUNTERS = 8,   // later counters are left out
    WEFT_BREAKDOWN_CALLERS = 16,   // the depth of a bottom-up tree
    WEFT_BREAKDOWN_ROWS = 1 << 16, // and as many call paths
};

typedef struct weft_breakdown_request {
    // For weft_breakdown_advance, which counts the last as a frame even if it has not ended. Its
    // snapshot must stay as it is until the breakdown is done.
    weft_frames frames;
    const weft_catalog *catalog; // needed only without `frames`
    weft_breakdown_shape shape;
    // If `end` is above `begin`, only what lies between them counts, and as a single frame.
    int64_t begin, end;
    bool percentiles, counters; // of frames
    // By channel only. The first two cost a step for each zone:
    bool calls;         // the spread of single calls
    const char *track;  // a pattern, as for weft_text_matches, or NULL for every track
    uint32_t only_site; // canonical; 0 for every site
    size_t max_rows;    // 0 for WEFT_BREAKDOWN_ROWS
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

typedef struct weft_frame_share {
    int64_t time_ns, self_ns;
    uint64_t calls;
} weft_frame_share;

// A channel's row adds up the self time of its zones, idle ones aside. It has no minima, maxima or
// percentiles.
typedef struct weft_breakdown_row {
    uint32_t site;   // canonical: a zone's or a channel's
    uint32_t parent; // an earlier row; row 0 is the root, and has no figures
    bool gpu, channel, idle;
    bool running;   // it has a share of `frame`
    uint64_t frame; // once done, the one after the last that has ended
    // Its share of that frame, of the one just before, and of all before:
    weft_frame_share open, last, sum;
    int64_t suspended_ns, reentered_ns;
    int64_t min_call_ns, max_call_ns;                 // not known for trees, windows or tracks
    int64_t min_ns, max_ns, self_min_ns, self_max_ns; // of the frames in `sum`
} weft_breakdown_row;

// What a row has besides, if percentiles or calls were asked for.
typedef struct weft_row_spreads {
    weft_distribution frames;
    int64_t frame_percentiles[3]; // once done
    weft_distribution calls;      // the running time of whole calls that ended in the frames
    uint64_t open_calls;          // once done, those that had not ended when the last frame did
} weft_row_spreads;

typedef struct weft_call_path {
    uint32_t site, parent; // path 0 is the root
    uint32_t last_child;   // the one most recently asked for
    uint32_t row;          // bottom-up, the farthest caller's: it and all above get the figures
    uint32_t fresh_rows;   // of those; in the rest, a call that is around this one has its time
} weft_call_path;

// A zeroed one is empty. Starting again reuses its memory.
typedef struct weft_breakdown {
    WEFT_ARRAY(weft_breakdown_row) rows;
    WEFT_ARRAY(weft_row_spreads) spreads;       // used up to its capacity
    uint32_t counters[WEFT_BREAKDOWN_COUNTERS]; // canonical sites
    size_t counter_count;
    uint64_t frame_count, gpu_frame_count; // that have ended, and that the figures cover
    bool done;
    bool incomplete; // a limit or the memory budget left something out
    weft_breakdown_request request;

    weft_memory *memory;
    const weft_catalog *catalog;
    size_t next_frame, next_block, next_row;
    uint64_t frame;                    // of the block being added
    uint64_t end_frame, gpu_end_frame; // one more than the latest so far
    bool frame_is_open;
    WEFT_ARRAY(double) counter_sums;
    WEFT_ARRAY(uint32_t) row_of_site; // used up to its capacity
    WEFT_ARRAY(weft_call_path) paths;
    WEFT_ARRAY(uint32_t) path_of_span; // in the block being read
    weft_map children;                 // of paths and of rows, by parent and site
    weft_open_calls open_calls;        // each is tagged with its row
} weft_breakdown;

// Starting allocates nothing. Nothing after it fails, but it may set `incomplete`.
void weft_breakdown_start(weft_breakdown *breakdown, weft_memory *memory,
                          const weft_breakdown_request *request);
void weft_breakdown_release(weft_breakdown *breakdown);

// A frame that has not ended is in the totals and the counts, but not in the figures a frame.
void weft_breakdown_add_block(weft_breakdown *breakdown, const weft_block *block);
void weft_breakdown_add_frames(weft_breakdown *breakdown, weft_frames frames);
// Calls that began before the frames added wait in `open_calls.headless` to join the spread of
// calls. `earlier` has followed frames up to `frame`. Each call first seen in that frame joins the
// spread, or waits for yet earlier frames, or is given up if `earlier` has no part of it.
void weft_breakdown_add_beginnings(weft_breakdown *breakdown, const weft_open_calls *earlier,
                                   uint64_t frame);
void weft_breakdown_finish(weft_breakdown *breakdown);

// Reads whole blocks until it has seen about `work` names or a third as many zones. True once done.
bool weft_breakdown_advance(weft_breakdown *breakdown, size_t work);
// Starts `to` with the rows of a breakdown by channel, without percentiles, counters or calls.
// Out of memory, `to` is done and has no rows.
void weft_breakdown_copy(weft_breakdown *to, weft_memory *memory, const weft_breakdown *from);

// By channel, the row of any site with the same channel and name, or 0.
uint32_t weft_breakdown_find(const weft_breakdown *breakdown, uint32_t site);
// By channel, a zone's figures so far: zeroes if it has not run.
weft_stats weft_breakdown_stats(const weft_breakdown *breakdown, uint32_t site);
// Once done. NaN where the row has no such figure.
double weft_breakdown_measure(const weft_breakdown *breakdown, uint32_t row, unsigned measure);
// The order of channels in every table.
int weft_compare_channels(const char *a, const char *b);
