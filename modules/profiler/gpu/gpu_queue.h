// One GPU queue's zones in flight, and turning a frame of them into a block. Not thread-safe.
#pragma once

#include "gpu/gpu_clock.h"
#include "history/builder.h"

#include <weft/gpu.h>

// Zone n owns queries 2n and 2n + 1.
typedef struct weft_gpu_record {
    struct weft_gpu_record *parent, *first_child, *last_child;
    struct weft_gpu_record *next; // sibling, outermost zone in flight, or free record
    uint64_t frame;
    uint64_t ticks[2];
    int64_t issued; // when the CPU recorded it
    int64_t begin, end;
    uint32_t site, cpu_zone;
    uint32_t generation; // odd while in use
    uint8_t results;     // how many of `ticks` have arrived
    bool ended;
} weft_gpu_record;

typedef struct weft_gpu_queue {
    weft_gpu_config config;
    weft_gpu_clock clock;
    weft_builder builder;
    weft_open_track *track;
    WEFT_ARRAY(weft_gpu_record) records;
    WEFT_ARRAY(weft_gpu_record *) roots; // of the frame being sealed
    weft_gpu_record *free, *oldest, *newest;
} weft_gpu_queue;

// Release it even if this fails. `config` has no defaults left to fill in.
bool weft_gpu_queue_init(weft_gpu_queue *queue, weft_history *history,
                         const weft_gpu_config *config);
void weft_gpu_queue_release(weft_gpu_queue *queue);

// NULL if the zone is not in flight.
weft_gpu_record *weft_gpu_queue_find(weft_gpu_queue *queue, const weft_gpu_zone *zone);
// The caller fills in `site`, `cpu_zone` and `issued`. NULL when every query is in flight.
weft_gpu_record *weft_gpu_queue_add(weft_gpu_queue *queue, weft_gpu_record *parent, uint64_t frame);
weft_gpu_zone weft_gpu_queue_handle(const weft_gpu_queue *queue, const weft_gpu_record *record);

// Seals each frame before `frame` whose results are in, or will never be.
void weft_gpu_queue_poll(weft_gpu_queue *queue, uint64_t frame);
// Seals everything in flight with the results that it has.
void weft_gpu_queue_abandon(weft_gpu_queue *queue);
