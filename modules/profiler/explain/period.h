// Slow periods: stretches of slow frames, and hitches that belong together.
#pragma once

#include "history/snapshot.h"

// Captures store these numbers.
typedef enum weft_period_kind {
    WEFT_PERIOD_NONE,
    WEFT_PERIOD_STEP,     // frames became slower at once, and stayed so
    WEFT_PERIOD_PLATEAU,  // a step that ended
    WEFT_PERIOD_RISE,     // they became slower by degrees
    WEFT_PERIOD_PERIODIC, // a hitch comes at even intervals
    // These two are not listed, but found from the frames when one of them is explained:
    WEFT_PERIOD_SPIRAL, // one slow frame, and others that only catch up with it
    WEFT_PERIOD_BURST,  // a hitch of several frames that is no spiral
} weft_period_kind;

enum {
    WEFT_MAX_PERIODS = 64,
    WEFT_OPENING_FRAMES = 2, // of a step: enough to tell whether it is a spiral
};

// Times are without Weft's own.
typedef struct weft_period {
    weft_period_kind kind;
    bool ongoing; // so later frames are in it too
    uint64_t first_frame, last_frame;
    int64_t begin_ns, end_ns;
    int64_t usual_ns, slow_ns; // a frame's length before it, and in it; for a rise, at its height
    // The frames from before it that its own are compared with end here. A periodic one has none.
    uint64_t usual_first_frame, usual_end_frame;
    uint64_t hitch_frame; // of its one entry in the list of hitches, or 0
    uint64_t peak_frame;  // where a rise was at its height
    // For a periodic one:
    uint64_t hitches;
    uint64_t beats;  // intervals from the first hitch to the last, some of which may have had none
    bool by_frames;  // each interval has the same number of frames; otherwise it is the same time
    int64_t last_ns; // when the last hitch began
} weft_period;

enum { WEFT_PERIOD_CAUSES = 4 };

// The first cause of one frame. The names last as long as the catalog.
typedef struct weft_period_cause {
    uint64_t frame;
    int64_t extra_ns;
    const char *channel, *name, *shown;
} weft_period_cause;

// What explaining one of a period's frames adds to it.
typedef struct weft_period_story {
    bool uneven;               // most of the frames around are no slower than before
    bool spike;                // the frame stands out from the period, and is explained as itself
    const weft_site *catch_up; // the zone that a spiral calls more often, or NULL
    size_t cause_count;        // of the first frames of a burst, or the first of a spiral
    weft_period_cause causes[WEFT_PERIOD_CAUSES];
} weft_period_story;

// In no order. A period keeps its place for as long as it is listed.
typedef struct weft_period_list {
    size_t count;
    weft_period items[WEFT_MAX_PERIODS];
} weft_period_list;

// In a full list, the one that ended with the least time lost makes way.
weft_period *weft_periods_add(weft_period_list *list, const weft_period *period);

// Whether it is a step, a plateau or a rise: every frame of those is slow.
static inline bool weft_period_is_lasting(const weft_period *period) {
    return period->kind >= WEFT_PERIOD_STEP && period->kind <= WEFT_PERIOD_RISE;
}

// Its frames. It has no end while it goes on.
static inline weft_range weft_period_range(const weft_period *period) {
    return (weft_range){.first_frame = period->first_frame,
                        .end_frame = period->ongoing ? 0 : period->last_frame + 1};
}

// The frames that a lasting one needs in order to be explained, however old they are.
weft_range weft_period_reference(const weft_period *period);
double weft_period_lost_ns(const weft_period *period);

// For a copy of the list: leaves those that have frames in `range`, in order of their first.
void weft_periods_keep_within(weft_period_list *list, weft_range range);
// The lasting one that has the frame and began last, or NULL.
const weft_period *weft_periods_lasting_at(const weft_period_list *list, uint64_t frame);
// The frames on both sides of this one, up to the nearest edge of a step or plateau. In a
// rise, they are only the nearest few.
weft_range weft_periods_level_around(const weft_period_list *list, uint64_t frame);

// The mean interval of a periodic one; 0 for any other.
uint64_t weft_period_every(const weft_period *period);
int64_t weft_period_every_ns(const weft_period *period);

// "step", "plateau", "rise", "periodic", "spiral" or "burst".
const char *weft_period_kind_name(weft_period_kind kind);
