// Finds the waits that nobody marked, from what grew and ended together.
#pragma once

#include "explain/conduct.h"
#include "explain/critical_path.h"
#include "explain/habit.h"

// A stall that ended with one on the path, without enough evidence that it held that one up.
typedef struct weft_coincidence {
    uint32_t track, site; // of the stall on the path
    uint32_t other_track, other_site;
} weft_coincidence;

// A zeroed one has found nothing.
typedef struct weft_inference {
    weft_clues *clues;
    uint32_t frame_thread;
    weft_stall_list stalls;
    WEFT_ARRAY(struct weft_stall_case) cases; // one for each stall
    weft_found_wait_list waits;
    WEFT_ARRAY(weft_coincidence) coincidences;
    const weft_path *path; // while it is being extended
    size_t cases_tried;
    bool failed;
} weft_inference;

// Both are false when out of memory.
bool weft_inference_start(weft_inference *inference, weft_clues *clues, uint32_t frame_thread);
// Adds to `waits` those of the stalls that lie on the path. If there are any, find the path again
// through them, and repeat.
bool weft_inference_extend(weft_inference *inference, const weft_path *path);
void weft_inference_release(weft_inference *inference, weft_memory *memory);

// ---- Between inference.c and waker.c ---------------------------------------------------------

enum { WEFT_MAX_WAKERS = 8 }; // that one wait is shared among

typedef struct weft_stall_case {
    weft_conduct conduct;
    bool idle, named, paces, marked; // the last is for one that lies in a marked wait
    bool examined, trying, tried, added;
    size_t waker_count;
    weft_found_wait wakers[WEFT_MAX_WAKERS]; // the latest first
} weft_stall_case;

// What is known of a stall by itself.
weft_stall_case *weft_stall_examine(weft_inference *inference, size_t stall);
// The same, with whatever it waited for.
weft_stall_case *weft_stall_find_wakers(weft_inference *inference, size_t stall);
