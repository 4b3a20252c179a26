// Measures how the scope's frames used their threads, over several draws. For Glance and Threads.
#pragma once

#include "explain/thread_use.h"
#include "overlay/feed.h"

struct weft_view;

typedef struct weft_use_reading {
    weft_thread_use use;
    weft_pace pace;        // with no percentiles
    uint32_t frame_thread; // the id of the one that ended the last frame, or 0
} weft_use_reading;

// A zeroed one is due.
typedef struct weft_use_meter {
    weft_scope_scan scan;
    weft_sleepers sleepers;
    bool knows_sleepers; // the first pass over the frames is done
    weft_use_reading adding, shown;
    uint64_t version; // changes with `shown`
    bool failed;
} weft_use_meter;

// NULL if there are no figures for this scope, for the reason that the next function gives.
const weft_use_reading *weft_use_meter_read(weft_use_meter *meter, struct weft_view *view,
                                            bool follows_zones);
const char *weft_use_meter_excuse(const weft_use_meter *meter);
void weft_use_meter_release(weft_use_meter *meter);

// A frame's worth of a time that was summed over the reading's frames.
double weft_use_per_frame(const weft_use_reading *reading, int64_t ns);
// A frame's worth of a thread's time in zones that are not known to wait, and for the frame's
// thread in no zone. It is never more than the thread's CPU time, if that was read.
double weft_use_work(const weft_use_reading *reading, const weft_thread_share *share);
weft_line_text weft_use_thread_name(const struct weft_view *view, const weft_thread_share *share);
