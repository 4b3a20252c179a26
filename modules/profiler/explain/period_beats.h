// Finds hitches that come every so many frames or seconds, as they happen.
#pragma once

#include "explain/period.h"

#include <weft/explain.h>

enum {
    WEFT_LOOSE_HITCHES = 24, // a series is found among this many that are in none
    WEFT_MAX_SERIES = 4,     // going on at once; one more ends the one that is longest overdue
};

typedef struct weft_beat {
    uint64_t frame;
    int64_t begin_ns, excess_ns;
} weft_beat;

// A zeroed one has seen no hitch. It points into the list that it is given.
typedef struct weft_beat_watch {
    uint64_t section;
    size_t loose_count;
    weft_beat loose[WEFT_LOOSE_HITCHES]; // oldest first
    uint64_t quiet_since;                // no hitch in no series is missing from `loose` since then
    uint64_t tries;                      // hitches that were in no series when they came
    weft_period *series[WEFT_MAX_SERIES];
} weft_beat_watch;

// Takes in the first frame of a hitch. True if the list has changed.
bool weft_beat_watch_hitch(weft_beat_watch *watch, weft_period_list *list, uint64_t section,
                           const weft_hitch *hitch);
// Ends each series that is in another section, or has missed a few beats. True if there was one.
bool weft_beat_watch_expire(weft_beat_watch *watch, const weft_frame_info *frame);

// The periodic one that this hitch is part of, or NULL.
const weft_period *weft_periods_series_of(const weft_period_list *list, weft_beat hitch);
