// What the watcher saw, on its way to the collector, which puts each sighting on the track of the
// thread that was seen. One thread adds and one takes, and neither ever waits for the other.
#pragma once

#include "history/decoder.h"

// Captures store these numbers.
typedef enum weft_doing {
    WEFT_DOING_RUNNING,
    WEFT_DOING_SPINNING, // running, in a loop that only waits: it pauses or yields
    WEFT_DOING_READY,    // it had work to do and no core
    // The rest are asleep:
    WEFT_DOING_AWAITING, // for another thread, on a lock, a condition or the like
    WEFT_DOING_POLLING,  // for a pipe, a socket or an event, which a thread may be behind
    WEFT_DOING_SLEEPING, // for a set time
    WEFT_DOING_BLOCKED,  // for anything else, such as a file or a page fault
    WEFT_DOINGS
} weft_doing;

// In a WEFT_EVENT_SIGHTING, the lower and upper halves of `a` are the stack and the doing, and
// those of `b` the track and the owner.
typedef struct weft_queued_sighting {
    int64_t time;
    uint32_t track, owner; // threads' ids
    uint32_t stack;
    uint32_t call; // a site of kind WEFT_SITE_CALL, or 0
    weft_doing doing;
} weft_queued_sighting;

static inline weft_queued_sighting weft_sighting_of_event(const weft_block *block,
                                                          const weft_event *event) {
    return (weft_queued_sighting){.time = weft_event_time(block, event),
                                  .track = (uint32_t)event->b,
                                  .owner = (uint32_t)(event->b >> 32),
                                  .stack = (uint32_t)event->a,
                                  .call = event->site,
                                  .doing = (weft_doing)(event->a >> 32)};
}

// A zeroed one is empty, and has no room.
typedef struct weft_sighting_queue {
    weft_queued_sighting *items;
    size_t capacity;
    _Atomic uint64_t added, taken; // each is released after its item is written or read
} weft_sighting_queue;

// For the thread that adds. The first makes room, unless there is some; false when out of memory.
bool weft_sighting_queue_open(weft_sighting_queue *queue, weft_memory *memory);
// False if it is full.
bool weft_sighting_queue_add(weft_sighting_queue *queue, const weft_queued_sighting *sighting);
bool weft_sighting_queue_is_filling(const weft_sighting_queue *queue);

// For the collector. The oldest, or NULL.
const weft_queued_sighting *weft_sighting_queue_next(const weft_sighting_queue *queue);
// Makes an event of the oldest, once every stream has been read up to its time. `stream` is its
// thread's, or NULL. One that comes after its block was sealed, or after its thread was read
// further, is left out.
void weft_sighting_queue_deliver(weft_sighting_queue *queue, weft_builder *builder,
                                 weft_stream *stream);

void weft_sighting_queue_release(weft_sighting_queue *queue, weft_memory *memory);
