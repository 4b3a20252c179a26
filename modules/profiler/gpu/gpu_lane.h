// Turns submits and their results into blocks of the history. Not thread-safe.
#pragma once

#include "gpu/gpu_clock.h"
#include "gpu/gpu_pool.h"
#include "history/builder.h"

// What one submit wrote into one page.
typedef struct weft_gpu_results {
    uint64_t ticks[WEFT_GPU_PAGE_SIZE];
    weft_gpu_page *page;
    struct weft_gpu_results *next;
    bool settled; // no more will come
    bool is_kept; // its queries have been written again, and these await the keeper's word:
    uint64_t note, kept[WEFT_GPU_PAGE_SIZE];
} weft_gpu_results;

// One submit of one list.
typedef struct weft_gpu_run {
    weft_gpu_recording *list;
    weft_gpu_results *results; // for each page of the list, and then of each list that it runs
    uint64_t frame;
    int64_t submitted; // for the immediate list, some time after its zones were
    int64_t ready_at;  // when it and those before it were found ready to seal, if it ends them
    uint32_t cpu_zone; // the site of the CPU zone that submitted it
    struct weft_gpu_run *next;
} weft_gpu_run;

// A mark, with its time on the CPU's axis.
typedef struct weft_gpu_step {
    const weft_gpu_mark *mark;
    int64_t time;
    uint64_t serial; // of its list
    int64_t end;     // of the zone that it begins
} weft_gpu_step;

typedef struct weft_gpu_turn {
    const weft_gpu_run *run;
    int64_t begin;
} weft_gpu_turn;

typedef struct weft_gpu_lane {
    weft_gpu_clock clock;
    weft_builder builder;
    weft_open_track *track;
    int64_t time;                    // a lane only moves forward
    bool block_begun;                // or else the next zone decides where it begins
    bool submit_told;                // the block has this run's WEFT_EVENT_GPU_SUBMITTED
    WEFT_ARRAY(weft_gpu_step) steps; // of the run being written
    WEFT_ARRAY(weft_gpu_turn) turns; // of the frame being written
    bool is_forgotten;               // see weft_gpu_forget
} weft_gpu_lane;

// Release it even if this fails.
bool weft_gpu_lane_init(weft_gpu_lane *lane, weft_history *history, const weft_gpu_config *config);
void weft_gpu_lane_release(weft_gpu_lane *lane);

// Seals the runs from `first` up to `end`, which are of one frame, in the order in which they ran.
// A zone that lacks a timestamp, or has one later than `now`, counts as lost.
void weft_gpu_lane_write(weft_gpu_lane *lane, const weft_gpu_run *first, const weft_gpu_run *end,
                         int64_t now);
