// How some frames measure up to a list of budgets.
#pragma once

#include "query/budgets.h"

// A percentile is exact over this many frames, and over more is that of so many chosen at random.
// Whether it is broken follows from the count of frames over the limit, so that is always exact.
enum { WEFT_BUDGET_SAMPLES = 1 << 16 };

typedef struct weft_budget_result {
    uint32_t site;  // canonical, and of several the worst; 0 for the frame, GPU and unknown names
    uint32_t style; // a plot's
    size_t frames;  // in which it was measured; with none, the budget matched nothing
    size_t frames_over;
    double value; // at the percentile
    double worst;
    uint64_t worst_frame;
    bool worst_is_unfinished; // that frame, or a call that had held its thread since an earlier one
    bool broken;
    bool names_several, names_gpu_zone;
    const char *worst_zone; // as it is shown, if the budget names several; otherwise NULL
    weft_off_frames off;    // the first in which its channel was off; `end` is 0 if there were none
    bool was_muted;         // in those frames, it was a zone that was muted instead
} weft_budget_result;

// What a check keeps for one budget while it adds frames.
typedef struct weft_budget_progress {
    WEFT_ARRAY(double) samples; // none for a maximum
    double highest_within, lowest_over;
    int64_t held_ns; // how long one call has held a thread, through whole frames
    weft_off_frames next_off;
    bool next_is_mute;
} weft_budget_progress;

// A zeroed one is empty. Starting again reuses its memory.
typedef struct weft_budget_check {
    WEFT_ARRAY(weft_budget_result) results; // one for each limit
    size_t frames, frames_left_out;         // regular ones, and the others that have ended
    size_t broken, unmatched;

    weft_memory *memory;
    const weft_limit_list *limits;
    bool still_running; // so a frame that has not ended is no hang; may be set after starting
    uint32_t frame_thread;
    weft_gauge gauge;
    WEFT_ARRAY(weft_budget_progress) progress; // used up to its capacity
} weft_budget_check;

// Each sets the error on failure. Frames come in order, and `limits` must last until the finish.
bool weft_budget_check_start(weft_budget_check *check, weft_memory *memory,
                             const weft_limit_list *limits);
bool weft_budget_check_add(weft_budget_check *check, weft_frames frames);
bool weft_budget_check_finish(weft_budget_check *check);
// All three.
bool weft_budgets_check(weft_budget_check *check, weft_memory *memory, weft_frames frames,
                        const weft_limit_list *limits);
void weft_budget_check_release(weft_budget_check *check, weft_memory *memory);

// One line with no newline, such as "p95 is 3.20 ms, over its budget of 2.00 ms; ...".
void weft_budget_describe(const weft_limit *limit, const weft_budget_result *result,
                          weft_buffer *out);
