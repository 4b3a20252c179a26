// Decides whether a frame may wait to be collected.
#include "session/batch.h"

#include "recording/keeper.h"

_Static_assert((int)WEFT_MOST_FRAMES_IN_BATCH <= WEFT_FRAMES_AWAITING_GPU,
               "the keeper must still know a frame when its GPU results are sealed");

// More chunks than this mean that the frames are no longer light.
enum { MOST_WAITING_CHUNKS = 8 };

static bool has_room_to_wait(const weft_recorder *recorder) {
    const weft_pool *pool = &recorder->pool;
    if (atomic_load(&recorder->dropped_zones) || atomic_load(&pool->dry)) {
        return false;
    }
    return atomic_load(&pool->backlog) < WEFT_MIN(MOST_WAITING_CHUNKS, pool->max_chunks / 16);
}

bool weft_batch_takes_frame(weft_batch *batch, const weft_collector *collector, int64_t now) {
    const int64_t ended_at = atomic_load(&collector->frame_began);
    const int64_t frame_ns = ended_at - atomic_exchange(&batch->frame_ended_at, ended_at);
    const uint64_t taken = atomic_load(&collector->frames_taken);
    const uint64_t marked = atomic_load(&collector->frames_marked);
    if (atomic_exchange(&batch->is_needed, false) || atomic_load(&batch->followers)) {
        return false;
    }
    const int64_t needed_at = atomic_load(&batch->needed_at);
    if (needed_at && ended_at >= needed_at) {
        atomic_store(&batch->needed_at, 0);
        return false;
    }
    // Until the clock moves, the next frame's marks could not be told from this one's.
    if (now <= ended_at) {
        return false;
    }
    if (marked - taken >= batch->most_frames || !has_room_to_wait(collector->decoder.recorder)) {
        return false;
    }
    const int64_t expected_ns = (int64_t)(marked - taken) * atomic_load(&batch->collecting_ns);
    if (expected_ns > WEFT_MAX(frame_ns / WEFT_BATCH_FRAME_DIVISOR, WEFT_BATCH_UNNOTICED_NS)) {
        return false;
    }
    // Two threads may be ending frames at once.
    uint64_t end = atomic_load(&batch->end);
    while (end < marked && !atomic_compare_exchange_weak(&batch->end, &end, marked)) {
    }
    return true;
}

void weft_batch_note_collection(weft_batch *batch, uint64_t frames, int64_t ns) {
    if (frames) {
        atomic_store_explicit(&batch->collecting_ns, ns / (int64_t)frames, memory_order_relaxed);
    }
}
