// How much CPU time threads used, from the readings that are taken as frames end.
#pragma once

#include "history/snapshot.h"

// A stretch of one thread's life. It is mostly one frame, but a thread that makes no mark is not
// read, so its next stretch may begin many frames back.
typedef struct weft_usage {
    int64_t begin, end;
    int64_t cpu_ns;
    int64_t step_ns; // how far that may be out, where the clock is coarse
    uint32_t track;  // the thread's id
    // These are known only for the thread that ends the frame:
    bool has_counts, has_ready;
    int64_t ready_ns; // waiting for a core
    uint32_t sleeps, faults, disk_faults;
} weft_usage;

typedef WEFT_ARRAY(weft_usage) weft_usage_list;

// Appends the stretches that end in these frames, in order of their ends. False when out of memory.
bool weft_usage_add(weft_frames frames, weft_memory *memory, weft_usage_list *out);
