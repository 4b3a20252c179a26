// A GPU queue of another profiler's. Those do not say when commands are submitted, so unless the
// API needs no submit, each outermost zone is a list of its own that is submitted as it ends.
#pragma once

#include "compat/include/weft_compat_gpu.h"

#include <weft/gpu.h>

#include <stdatomic.h>

enum {
    WEFT_COMPAT_QUERIES = 1 << 15,       // Weft's
    WEFT_COMPAT_QUERY_NUMBERS = 1 << 16, // the program's, which wrap at this
    WEFT_COMPAT_OPEN_LISTS = 64,
    WEFT_COMPAT_GPU_DEPTH = 64
};

typedef struct weft_compat_list {
    atomic_uintptr_t owner; // a command buffer or a thread, while a zone is open; or else 0
    weft_gpu_list list;
    void *commands;
    uint32_t number; // of the query that is being written
    uint32_t depth;
    weft_gpu_zone zones[WEFT_COMPAT_GPU_DEPTH];
} weft_compat_list;

// Weft's queries, and the numbers that their results come under.
typedef struct weft_compat_queries {
    _Atomic uint16_t by_number[WEFT_COMPAT_QUERY_NUMBERS];
    _Atomic uint64_t numbers[WEFT_COMPAT_QUERIES]; // plus 1
    _Atomic uint64_t ticks[WEFT_COMPAT_QUERIES];
} weft_compat_queries;

typedef struct weft_compat_timestamps weft_compat_timestamps;

struct weft_compat_gpu_ {
    // Runs at the first zone, by when the queue has its name.
    weft_gpu (*create)(weft_compat_gpu_ *self);
    atomic_uint stage;
    weft_gpu gpu;
    char name[WEFT_COMPAT_TEXT_SIZE_];
    void *device;
    double ns_per_tick;
    _Atomic uint64_t collected_in; // a frame
    weft_compat_queries *queries;  // NULL where Weft's own back end writes them
    weft_compat_timestamps *vulkan;
    weft_compat_list lists[WEFT_COMPAT_OPEN_LISTS];
};

// A ring of Vulkan queries. Creating gives NULL on failure, and sets the error.
weft_compat_timestamps *weft_compat_timestamps_create(const weft_compat_vulkan_ *vulkan,
                                                      double *ns_per_tick);
void weft_compat_timestamps_destroy(weft_compat_timestamps *ring);
// False if the ring is full. Any thread.
bool weft_compat_timestamps_write(weft_compat_timestamps *ring, void *commands, uint32_t *number);
// Supplies the results that are in. Their queries are used again if they can be reset.
void weft_compat_timestamps_read(weft_compat_timestamps *ring, weft_compat_gpu_ *gpu,
                                 void *commands);
