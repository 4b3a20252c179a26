// What each hitch of a capture cost, and its root cause. The ranking and the tables both take them
// from here.
#pragma once

#include "playtest/capture_batch.h"
#include "reports/cell_text.h"

typedef struct weft_hitch_cost {
    const weft_hitch *hitch;
    const char *section;
    int64_t onset_ns;     // when the first of its slow frames began
    int64_t lost_ns;      // in all of them
    uint64_t slow_frames; // how many they are
    uint64_t cause_frame; // the one that was explained
    // "channel/name", or words in brackets where no zone is to blame. The second is for people.
    weft_cell_text cause, shown;
    bool preempted;          // the cause's thread was, for most of the extra time
    uint8_t compared_frames; // that its explanation rests on
} weft_hitch_cost;

// To stop, it sets the error and is false.
typedef bool weft_hitch_cost_visitor(void *context, const weft_hitch_cost *cost);

// These set the error on failure. The first visits the task's hitches in order.
bool weft_hitch_costs_visit(weft_batch_task *task, weft_hitch_cost_visitor *visit, void *context);
// The sentence that `weft explain` begins with for this frame.
bool weft_frame_summary(weft_capture *capture, uint64_t frame, char *out, size_t size);
