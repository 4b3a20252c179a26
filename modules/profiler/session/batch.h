// While nothing reads the history, weft_frame lets a few light frames wait and then collects them
// together, because most of what collecting one costs is fetching the collector into the caches.
// A reader collects those that are waiting, so none can tell. Any thread may call these.
#pragma once

#include "history/collector.h"

enum {
    WEFT_MOST_FRAMES_IN_BATCH = 16,
    // The frames that wait should take no more than this part of one frame to collect,
    WEFT_BATCH_FRAME_DIVISOR = 50,
    WEFT_BATCH_UNNOTICED_NS = 80000, // or than this, which nobody can feel
};

typedef struct weft_batch {
    unsigned most_frames;      // below 2, no frame waits
    atomic_int followers;      // threads that read new blocks without asking for them
    atomic_bool is_needed;     // the next frame may not wait
    _Atomic int64_t needed_at; // nor may the first that ends after this time, unless it is 0
    _Atomic uint64_t end;      // the frames before this one have been left to wait
    _Atomic int64_t frame_ended_at;
    _Atomic int64_t collecting_ns; // for each frame of the latest batch
} weft_batch;

// For the frame that has just been marked, where `now` was read after that. If true, it is waiting.
bool weft_batch_takes_frame(weft_batch *batch, const weft_collector *collector, int64_t now);
// Follows weft_frame's collection of `frames`, which took `ns`.
void weft_batch_note_collection(weft_batch *batch, uint64_t frames, int64_t ns);

static inline bool weft_batch_is_waiting(const weft_batch *batch, const weft_collector *collector) {
    return atomic_load(&batch->end) > atomic_load(&collector->frames_taken);
}

// Has the next frame collected at once.
static inline void weft_batch_need_next(weft_batch *batch) {
    atomic_store_explicit(&batch->is_needed, true, memory_order_relaxed);
}
