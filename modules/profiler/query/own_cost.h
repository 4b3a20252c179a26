// An estimate of the CPU time that Weft itself took from some frames, on all threads. Marks cannot
// be timed as they are made, so they are counted, and priced by the frames' WEFT_EVENT_COSTs.
#pragma once

#include "query/breakdown.h"

// A zeroed one is empty.
typedef struct weft_cost_sums {
    uint64_t frames; // that ended
    int64_t duration_ns;
    uint64_t marks; // a zone is two
    uint64_t names; // each once for every frame that it ran in
    uint64_t reports, reported_frames;
    double collecting_ns, other_ns, mark_ns, fetch_ns;
} weft_cost_sums;

// Returns the work done, in events and tracks.
size_t weft_cost_sums_add(weft_cost_sums *sums, weft_frames frames);

enum { WEFT_MOST_COSTLY_ZONES = 10 };

typedef struct weft_costly_zone {
    uint32_t site;
    double calls;   // a frame
    double call_ns; // on average, without what timing it adds
    double cost_ns; // a frame
} weft_costly_zone;

// Times are for each frame. It is zeroed if the frames have no reports.
typedef struct weft_own_cost {
    bool is_known;
    double marks_ns, collecting_ns, frame_ns; // the last is the rest of weft_frame, and the watcher
    double own_zones_ns;                      // the overlay, images, and polling the GPU
    double total_ns;
    double share;   // of a frame's length
    double zone_ns; // marking one zone and collecting it
    // The zones whose average call is shorter than that, with the most calls first.
    size_t costly_count, costly_unlisted;
    weft_costly_zone costly[WEFT_MOST_COSTLY_ZONES];
} weft_own_cost;

// `zones` is a finished breakdown by channel, of those frames or of others like them.
weft_own_cost weft_own_cost_estimate(const weft_cost_sums *sums, const weft_breakdown *zones);
