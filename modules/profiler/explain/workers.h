// How well a frame used the threads that run its jobs.
#pragma once

#include "explain/critical_path.h"

typedef struct weft_worker_use {
    uint32_t workers; // other threads that ran a job or a fiber in this frame or those around it
    int64_t busy_ns;  // of them all in this frame, as thread_use.h counts it
    uint64_t jobs;    // that started in the frame
    int64_t queued_ns, max_queued_ns; // from submit, or the frame's beginning, to start
} weft_worker_use;

// For the frame of a path that has just been found. False when out of memory.
bool weft_worker_use_of(const weft_path *path, weft_memory *memory, weft_worker_use *out);
