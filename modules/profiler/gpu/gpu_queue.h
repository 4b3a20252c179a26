// One GPU queue: its lists, its submits in flight, and the lane that their results go to.
#pragma once

#include "gpu/gpu_extras.h"
#include "gpu/gpu_lane.h"
#include "session/session.h"

// From `immediate` to `lane` it is under the slot's lock, which the functions below need held.
typedef struct weft_gpu_queue {
    uint64_t id;
    weft_gpu_config config;
    weft_session *session;
    struct weft_gpu_slot *slot;
    weft_gpu_list immediate;
    const weft_gpu_keeper *keeper; // or NULL
    uint64_t immediate_frame;      // of the immediate list's zones that are not in flight yet
    int64_t calibrated_at;
    uint64_t submit_count;
    WEFT_ARRAY(weft_gpu_range) ranges; // of the submit being made; has room for every page
    weft_gpu_run *oldest, *newest, *free_runs;
    weft_gpu_run *last_ready; // the runs up to this one wait only to be sealed; may be NULL
    weft_gpu_results *free_results;
    size_t results_made, results_used;
    weft_gpu_lane lane;
    weft_gpu_pool pool;
} weft_gpu_queue;

// Slots are static, so that a handle stays safe whichever of queue and session goes first.
typedef struct weft_gpu_slot {
    weft_attachment attachment;      // first, so that a pointer to it is a pointer to the slot
    weft_mutex lock;                 // the queue's; holding it also holds off the session's end
    uint64_t id;                     // until weft_gpu_destroy
    _Atomic(weft_gpu_queue *) queue; // until that or weft_shutdown
    void (*destroy)(void *context);
    void *context;
    _Atomic uint64_t pending_frame;
    atomic_bool has_ready_runs;
} weft_gpu_slot;

extern weft_gpu_slot weft_gpu_slots[WEFT_GPU_MAX_QUEUES];

// `queue` starts out zeroed. Release it even if this fails. `config` has its defaults filled in.
bool weft_gpu_queue_init(weft_gpu_queue *queue, weft_session *session,
                         const weft_gpu_config *config);
void weft_gpu_queue_release(weft_gpu_queue *queue);

// A submit is any number of calls to the first of these, and then one to the second.
void weft_gpu_queue_add(weft_gpu_queue *queue, weft_gpu_recording *list, int64_t now,
                        uint32_t cpu_zone);
void weft_gpu_queue_announce(weft_gpu_queue *queue);
// Puts what the immediate list holds in flight, unless it has a zone open.
void weft_gpu_queue_flush(weft_gpu_queue *queue);
// Takes what has come of the list's last submit, since its queries are about to be written again.
void weft_gpu_queue_supersede(weft_gpu_queue *queue, const weft_gpu_recording *list);

void weft_gpu_queue_supply(weft_gpu_queue *queue, uint32_t query, uint64_t ticks);
// Finds the frames whose results are in, or will never be, and seals them. While the CPU's frames
// are waiting in a batch they wait too, since a frame's GPU blocks must come after its others.
void weft_gpu_queue_poll(weft_gpu_queue *queue);
// Seals those that are waiting. It calls no back end, so any thread may do it.
void weft_gpu_queue_seal_ready(weft_gpu_queue *queue);
// Waits for the GPU, if the back end can, and reads every result that is ready.
void weft_gpu_queue_drain(weft_gpu_queue *queue);
// Seals everything in flight with the results that it has, and calls no back end.
void weft_gpu_queue_abandon(weft_gpu_queue *queue);

// Tells the history which frames still wait for results.
void weft_gpu_queue_publish(weft_gpu_queue *queue);

// Ends the list's open zones as problems, and takes no more. Needs no lock.
void weft_gpu_list_freeze(weft_gpu_queue *queue, weft_gpu_recording *list);

static inline uint64_t weft_gpu_queue_frame(const weft_gpu_queue *queue) {
    return atomic_load_explicit(&queue->session->collector.frames_marked, memory_order_relaxed);
}
