// What is known of a slow frame besides its marked waits, set against the usual frames near it.
#pragma once

#include "base/map.h"
#include "explain/baseline.h"
#include "query/call.h"
#include "query/sightings.h"
#include "query/thread_usage.h"

enum { WEFT_MAX_USUAL_FRAMES = 120 };

// One zone on every track.
typedef struct weft_zone_habits {
    int64_t self_ns, total_ns, longest_ns, calls; // in the slow frame
    // Means for a usual frame:
    double usual_self_ns, usual_total_ns, usual_calls;
    int64_t usual_longest_ns[2]; // the two longest calls that ended in different usual frames
} weft_zone_habits;

typedef struct weft_clues {
    weft_memory *memory;
    const weft_snapshot *snapshot;
    const weft_frame_info *frame;
    size_t index; // of the frame
    const weft_baseline *baseline;
    size_t usual[WEFT_MAX_USUAL_FRAMES]; // frames of about the median length, the samples first
    size_t usual_count;
    weft_usage_list usage;       // from the slow frame on
    weft_usage_list usual_usage; // in the samples
    weft_sighting_list sightings;
    weft_map zones; // by canonical site, once weft_clues_learn_zones has run
} weft_clues;

// Both are false when out of memory. Release it in any case.
bool weft_clues_gather(weft_clues *clues, weft_memory *memory, const weft_snapshot *snapshot,
                       size_t frame, const weft_baseline *baseline);
bool weft_clues_learn_zones(weft_clues *clues);
void weft_clues_release(weft_clues *clues);

// Zeroes for a zone that is not in the slow frame.
const weft_zone_habits *weft_clues_zone(const weft_clues *clues, uint32_t site);

// How much more time a zone has than usual: its self time, or with `whole` its total.
int64_t weft_zone_growth(const weft_zone_habits *zone, bool whole);
// The same, less what a zone that takes no notice of frames gains only from the frame being long.
int64_t weft_zone_unusual_growth(const weft_clues *clues, const weft_zone_habits *zone, bool whole);

// The watcher's looks at one thread between two times.
typedef struct weft_looks {
    const weft_sighting *items;
    size_t count;
} weft_looks;
weft_looks weft_clues_looks(const weft_clues *clues, uint32_t thread, int64_t begin, int64_t end);

// Its name in the frame, or in the nearest frame before that has it.
const char *weft_clues_track_name(const weft_clues *clues, uint32_t track, weft_track_name *room);
