// Which frames are hitches, and which hitches are worst: the same rules for a running program and
// for a capture.
#pragma once

#include "query/budgets.h"

enum {
    WEFT_MAX_HITCHES = 64,
    WEFT_HITCH_BURST_FRAMES = 2, // hitches at most this far apart count as one
    WEFT_RUNNING_MEDIAN_FRAMES = 63,
};

#define WEFT_RECENT_HITCH_NS INT64_C(10000000000)

typedef struct weft_running_median {
    int64_t latest[WEFT_RUNNING_MEDIAN_FRAMES], sorted[WEFT_RUNNING_MEDIAN_FRAMES];
} weft_running_median;

// Follows frames in order. A zeroed one has seen none, and applies the default rules.
typedef struct weft_hitch_watch {
    weft_hitch_config config;
    uint64_t section;
    size_t seen;                              // in that section
    weft_running_median lengths, net_lengths; // the second without Weft's own time
} weft_hitch_watch;

// Takes in a frame that has ended, and describes it in `out` whether or not it is a hitch. Only the
// frame's number, section, times, `gap` and `excused` are read.
bool weft_hitch_watch_frame(weft_hitch_watch *watch, const weft_frame_info *frame, weft_hitch *out);
// The same for a frame of which Weft itself took `own_ns`. It is judged, and its excess measured,
// by the rest.
bool weft_hitch_watch_net_frame(weft_hitch_watch *watch, const weft_frame_info *frame,
                                int64_t own_ns, weft_hitch *out);
// Whether it has seen enough frames, since the last excuse or section, to know the usual length.
bool weft_hitch_watch_has_median(const weft_hitch_watch *watch);
// The running median in a section, with Weft's own time and without; 0 if there is none yet.
int64_t weft_hitch_watch_median(const weft_hitch_watch *watch, uint64_t section);
int64_t weft_hitch_watch_net_median(const weft_hitch_watch *watch, uint64_t section);
// Whether a time in `values`, from a weft_gauge, passes a budget for its maximum; the frame's own
// are left to the next function. The budget that is passed by most becomes the reason, unless the
// hitch has more excess already. `own_gpu_ns` does not count against a budget for the GPU.
bool weft_hitch_apply_budgets(weft_hitch *hitch, const weft_limit_list *limits,
                              const double *values, int64_t own_gpu_ns);
// The same for the hitch's duration, less `own_ns`.
bool weft_hitch_apply_frame_budgets(weft_hitch *hitch, const weft_limit_list *limits,
                                    int64_t own_ns);

// By the default rule.
bool weft_length_is_hitch(int64_t ns, int64_t median_ns);

// Those that the program asked for come first, and of those the latest.
bool weft_hitch_is_worse(const weft_hitch *a, const weft_hitch *b);

// In order of frame.
typedef WEFT_ARRAY(weft_hitch) weft_hitch_array;

// Adds a hitch, or merges it with a neighbour or with the one at frame `joins` if that is not 0.
// Past WEFT_MAX_HITCHES the mildest makes way, unless it is the worst recent one. False when out of
// memory.
bool weft_hitches_add(weft_hitch_array *list, weft_memory *memory, const weft_hitch *hitch,
                      uint64_t joins);
// The one with the most excess in the 10 seconds up to the latest, or NULL.
const weft_hitch *weft_hitches_worst_recent(const weft_hitch_array *list);
const weft_hitch *weft_hitches_find(const weft_hitch_array *list, uint64_t frame);

// "median", "threshold", "budget" or "requested".
const char *weft_hitch_reason_name(weft_hitch_reason reason);
