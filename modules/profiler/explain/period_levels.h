// Finds steps, plateaus and rises as frames end, in fixed memory and with no look at the history.
#pragma once

#include "explain/period.h"

enum {
    WEFT_WINDOW_FRAMES = 8,
    WEFT_RECENT_WINDOWS = 32,
    WEFT_PACED_FRAMES = 64,
    WEFT_MAX_TIERS = 8, // one more step ends the latest, and takes its place
};

typedef struct weft_paced_frame {
    uint64_t number;
    int64_t begin, end;
    int64_t ns;      // without Weft's own time
    int64_t work_ns; // also without the idle zones of the thread that ended it
} weft_paced_frame;

// Of some frames, leaving out the slowest and the quickest.
typedef struct weft_level {
    int64_t ns, work_ns;
    int64_t spread_ns; // of their lengths
} weft_level;

// The pace since a step, or since the section began.
typedef struct weft_tier {
    weft_period *step, *rise; // that are going on, or NULL
    int64_t step_ends_ns;     // the step is over once frames are quicker than this
    int64_t rise_ends_ns;
    weft_level base;   // the lowest that it has kept up; its `ns` is 0 until there is one
    weft_range anchor; // the latest window at that level, which a rise is compared with
    int64_t anchor_end_ns;
} weft_tier;

// A zeroed one has seen no frame. It points into the list that it is given, which is always the
// same one.
typedef struct weft_level_watch {
    uint64_t section;
    bool interrupted; // by an excused frame, after which the pace may be a new level's
    size_t frame_count, window_count;
    unsigned filled;                            // frames of the next window
    weft_paced_frame frames[WEFT_PACED_FRAMES]; // by `frame_count` modulo their count
    weft_level windows[WEFT_RECENT_WINDOWS];    // likewise
    weft_level recent;                          // their median
    unsigned raised, doubled, calm;             // windows in a row
    size_t top;
    weft_tier tiers[WEFT_MAX_TIERS];
} weft_level_watch;

typedef struct weft_level_news {
    bool judged;  // a window was, so an anchor may have moved
    bool changed; // a period began or ended
    // A period in which frames have just been found to be slower, since `onset`; or NULL.
    weft_period *raised;
    weft_paced_frame onset;
} weft_level_news;

// Takes in a frame that has ended.
weft_level_news weft_level_watch_frame(weft_level_watch *watch, weft_period_list *list,
                                       const weft_frame_info *frame, int64_t ns, int64_t work_ns);
// The innermost that is going on, or NULL.
weft_period *weft_level_watch_period(const weft_level_watch *watch);
// Whether a frame of this length stands out from the recent ones.
bool weft_level_watch_is_spike(const weft_level_watch *watch, int64_t ns);
