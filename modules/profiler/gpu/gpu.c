// Creating, polling and destroying GPU queues.
#include "gpu/gpu_backend.h"
#include "gpu/gpu_extras.h"
#include "gpu/gpu_queue.h"

enum { GPU_CALIBRATION_PERIOD_NS = 1000000000 };
// Reading the GPU's clock is tried again if it took longer than the first of these, since the
// thread may have been preempted. Past the second, the reading is used only for want of any other.
enum { GPU_READINGS = 3, GPU_QUICK_READING_NS = 20000, GPU_SLOW_READING_NS = 500000 };

weft_gpu_slot weft_gpu_slots[WEFT_GPU_MAX_QUEUES];
static atomic_uint gpu_slots_ever_used;
static weft_mutex gpu_slots_lock = WEFT_MUTEX_INIT;   // for creating
static weft_mutex gpu_pending_lock = WEFT_MUTEX_INIT; // for the history's gpu_pending_frame

// The slot, locked, or NULL.
static weft_gpu_slot *lock_gpu_slot(weft_gpu gpu) {
    if (!gpu.id || gpu.id % WEFT_GPU_MAX_QUEUES >= atomic_load(&gpu_slots_ever_used) ||
        weft_session_is_forked()) {
        return NULL;
    }
    if (weft_mutex_any_is_held()) {
        weft_fail("a GPU queue cannot be used from a function that it is calling");
        return NULL;
    }
    weft_gpu_slot *slot = &weft_gpu_slots[gpu.id % WEFT_GPU_MAX_QUEUES];
    weft_mutex_lock(&slot->lock);
    if (slot->id != gpu.id) {
        weft_mutex_unlock(&slot->lock);
        return NULL;
    }
    return slot;
}

// The queue, with its slot locked, or NULL.
static weft_gpu_queue *lock_gpu_queue(weft_gpu gpu) {
    weft_gpu_slot *slot = lock_gpu_slot(gpu);
    weft_gpu_queue *queue = slot ? atomic_load(&slot->queue) : NULL;
    if (slot && !queue) {
        weft_mutex_unlock(&slot->lock);
    }
    return queue;
}

void weft_gpu_queue_publish(weft_gpu_queue *queue) {
    uint64_t earliest = queue->oldest ? queue->oldest->frame : UINT64_MAX;
    earliest = WEFT_MIN(earliest, queue->immediate_frame);
    if (atomic_exchange(&queue->slot->pending_frame, earliest) == earliest) {
        return;
    }
    weft_mutex_lock(&gpu_pending_lock);
    for (unsigned i = 0; i < atomic_load(&gpu_slots_ever_used); i++) {
        const uint64_t other = atomic_load(&weft_gpu_slots[i].pending_frame);
        earliest = WEFT_MIN(earliest, other);
    }
    atomic_store(&queue->session->history.gpu_pending_frame, earliest);
    weft_mutex_unlock(&gpu_pending_lock);
}

static void catch_up_gpu_queues(void) {
    for (unsigned i = 0; i < atomic_load(&gpu_slots_ever_used); i++) {
        weft_gpu_slot *slot = &weft_gpu_slots[i];
        if (!atomic_load(&slot->has_ready_runs)) {
            continue;
        }
        weft_mutex_lock(&slot->lock);
        weft_gpu_queue *queue = atomic_load(&slot->queue);
        if (queue) {
            weft_gpu_queue_seal_ready(queue);
            weft_gpu_queue_publish(queue);
        }
        weft_mutex_unlock(&slot->lock);
    }
}

static void take_gpu_reading(weft_gpu_queue *queue, uint64_t ticks, int64_t now) {
    const bool stopped_before = weft_gpu_clock_stops(&queue->lane.clock);
    weft_gpu_clock_calibrate(&queue->lane.clock, ticks, now);
    if (!stopped_before && weft_gpu_clock_stops(&queue->lane.clock)) {
        weft_problems_add(queue->session->history.problems, WEFT_PROBLEM_GPU_CLOCK_STOPS, 0, 1);
    }
}

// Results that have been read go by the clock as it was, since it may have jumped.
static void calibrate_gpu_queue(weft_gpu_queue *queue) {
    weft_gpu_queue_seal_ready(queue);
    int64_t shortest = INT64_MAX, middle = 0;
    uint64_t best = 0, ticks = 0;
    for (int i = 0; i < GPU_READINGS && shortest > GPU_QUICK_READING_NS; i++) {
        const int64_t before = queue->calibrated_at = weft_session_now(queue->session);
        if (!queue->config.now || !queue->config.now(queue->config.context, &ticks)) {
            return;
        }
        const int64_t taken = weft_session_now(queue->session) - before;
        if (taken < shortest) {
            shortest = taken;
            middle = before + taken / 2;
            best = ticks;
        }
    }
    if (shortest <= GPU_SLOW_READING_NS || !queue->lane.clock.calibrated) {
        take_gpu_reading(queue, best, middle);
    }
}

// ---- Creating and destroying -----------------------------------------------------------------

static void free_gpu_queue(weft_gpu_queue *queue) {
    weft_memory *memory = &queue->session->memory;
    weft_gpu_queue_release(queue);
    weft_memory_release(memory, queue, sizeof *queue);
}

// The slot is locked.
static void empty_gpu_slot(weft_gpu_slot *slot) {
    weft_gpu_queue *queue = atomic_exchange(&slot->queue, NULL);
    weft_gpu_queue_abandon(queue);
    weft_gpu_queue_publish(queue);
    free_gpu_queue(queue);
}

// The back end's own objects stay until weft_gpu_destroy, which runs where its API allows.
static void close_gpu_slot(weft_attachment *attachment) {
    weft_gpu_slot *slot = (weft_gpu_slot *)attachment;
    weft_mutex_lock(&slot->lock);
    empty_gpu_slot(slot);
    slot->id = slot->destroy ? slot->id : 0;
    weft_mutex_unlock(&slot->lock);
}

static bool fill_gpu_slot(weft_gpu_queue *queue) {
    static uint64_t created;
    weft_mutex_lock(&gpu_slots_lock);
    for (unsigned i = 0; i < WEFT_GPU_MAX_QUEUES && !queue->slot; i++) {
        weft_gpu_slot *slot = &weft_gpu_slots[i];
        if (i == atomic_load(&gpu_slots_ever_used)) {
            weft_mutex_init(&slot->lock);
            slot->attachment.close = close_gpu_slot;
            atomic_store(&slot->pending_frame, UINT64_MAX);
            atomic_store(&gpu_slots_ever_used, i + 1);
        }
        weft_mutex_lock(&slot->lock);
        if (!slot->id && !atomic_load(&slot->queue)) {
            slot->id = queue->id = ++created * WEFT_GPU_MAX_QUEUES + i;
            slot->destroy = queue->config.destroy;
            slot->context = queue->config.context;
            queue->slot = slot;
            atomic_store(&slot->queue, queue);
            weft_session_attach(queue->session, &slot->attachment);
        }
        weft_mutex_unlock(&slot->lock);
    }
    weft_mutex_unlock(&gpu_slots_lock);
    return queue->slot != NULL;
}

static bool complete_gpu_config(weft_gpu_config *config) {
    config->ns_per_tick = config->ns_per_tick != 0 ? config->ns_per_tick : 1;
    config->valid_bits = config->valid_bits ? config->valid_bits : 64;
    if (!config->write) {
        return weft_fail("a GPU queue needs a write function");
    }
    if (!(config->ns_per_tick >= 1e-3 && config->ns_per_tick <= 1e6)) {
        return weft_fail("ns_per_tick must be from 0.001 to 1,000,000");
    }
    if (config->valid_bits < 16 || config->valid_bits > 64) {
        return weft_fail("valid_bits is %u, and must be from 16 to 64", config->valid_bits);
    }
    return weft_gpu_check_query_count(&config->query_count);
}

static weft_gpu add_gpu_queue(weft_session *session, const weft_gpu_config *config) {
    weft_gpu_queue *queue = weft_memory_allocate_zeroed(&session->memory, sizeof *queue);
    const bool ready = queue && weft_gpu_queue_init(queue, session, config);
    if (ready) {
        atomic_store(&session->catch_up_gpu, catch_up_gpu_queues);
        calibrate_gpu_queue(queue);
        if (fill_gpu_slot(queue)) {
            return (weft_gpu){queue->id};
        }
    }
    weft_fail("cannot add a GPU queue: %s", ready ? "there are 64 already" : "out of memory");
    if (queue) {
        free_gpu_queue(queue);
    }
    return (weft_gpu){0};
}

weft_gpu weft_gpu_create(const weft_gpu_config *given) {
    weft_gpu gpu = {0};
    weft_gpu_config config = given ? *given : (weft_gpu_config){0};
    weft_session *session = complete_gpu_config(&config) ? weft_session_hold() : NULL;
    if (session) {
        gpu = add_gpu_queue(session, &config);
        weft_session_let_go();
    }
    if (!gpu.id && config.destroy) {
        config.destroy(config.context);
    }
    return gpu;
}

void weft_gpu_destroy(weft_gpu gpu) {
    weft_gpu_slot *slot = lock_gpu_slot(gpu);
    if (!slot) {
        return;
    }
    // Once the session is stopping, it empties the slot itself.
    weft_gpu_queue *queue = atomic_load(&slot->queue);
    if (queue && weft_recorder_hold()) {
        weft_session_detach(queue->session, &slot->attachment);
        weft_gpu_queue_drain(queue);
        empty_gpu_slot(slot);
        weft_recorder_let_go();
    }
    void (*const destroy)(void *) = slot->destroy;
    void *const context = slot->context;
    slot->id = 0;
    weft_mutex_unlock(&slot->lock);
    if (destroy) {
        destroy(context);
    }
}

void weft_gpu_forget(weft_gpu gpu) {
    weft_gpu_slot *slot = lock_gpu_slot(gpu);
    if (!slot) {
        return;
    }
    weft_gpu_queue *queue = atomic_load(&slot->queue);
    if (queue) {
        queue->config.wait = queue->config.poll = NULL;
        queue->config.read = NULL;
        queue->lane.is_forgotten = true;
    }
    slot->destroy = weft_gpu_backend_release;
    weft_mutex_unlock(&slot->lock);
    weft_gpu_destroy(gpu);
}

// ---- Using a queue ---------------------------------------------------------------------------

weft_gpu_list weft_gpu_immediate(weft_gpu gpu) {
    weft_gpu_queue *queue = lock_gpu_queue(gpu);
    if (!queue) {
        return (weft_gpu_list){0};
    }
    weft_gpu_recording *list =
        queue->immediate.id ? NULL
                            : weft_gpu_pool_open(&queue->pool, gpu.id % WEFT_GPU_MAX_QUEUES, NULL);
    if (list) {
        list->immediate = true;
        queue->immediate.id = list->id;
    }
    const weft_gpu_list immediate = queue->immediate;
    weft_mutex_unlock(&queue->slot->lock);
    return immediate;
}

void weft_gpu_calibrate(weft_gpu gpu, uint64_t ticks) {
    // The time is taken first, as the lock may be long in coming.
    weft_session *session = (weft_session *)weft_recorder_hold();
    if (!session) {
        return;
    }
    const int64_t now = weft_session_now(session);
    weft_gpu_queue *queue = lock_gpu_queue(gpu);
    if (queue) {
        weft_gpu_queue_seal_ready(queue);
        weft_gpu_queue_publish(queue);
        take_gpu_reading(queue, ticks, now);
        weft_mutex_unlock(&queue->slot->lock);
    }
    weft_session_let_go();
}

void weft_gpu_supply(weft_gpu gpu, uint32_t first, uint32_t count, const uint64_t *ticks) {
    weft_gpu_queue *queue = ticks ? lock_gpu_queue(gpu) : NULL;
    if (queue) {
        for (uint32_t i = 0; i < count && first + i < queue->config.query_count; i++) {
            weft_gpu_queue_supply(queue, first + i, ticks[i]);
        }
        weft_mutex_unlock(&queue->slot->lock);
    }
}

bool weft_gpu_is_idle(weft_gpu gpu) {
    const weft_gpu_slot *slot = &weft_gpu_slots[gpu.id % WEFT_GPU_MAX_QUEUES];
    return !gpu.id || atomic_load(&slot->pending_frame) == UINT64_MAX;
}

void weft_gpu_poll_unmarked(weft_gpu gpu) {
    weft_gpu_queue *queue = lock_gpu_queue(gpu);
    if (!queue) {
        return;
    }
    weft_gpu_queue_flush(queue);
    if (queue->config.poll) {
        queue->config.poll(queue->config.context);
    }
    if (weft_session_now(queue->session) - queue->calibrated_at >= GPU_CALIBRATION_PERIOD_NS) {
        calibrate_gpu_queue(queue);
    }
    weft_gpu_queue_poll(queue);
    weft_gpu_queue_publish(queue);
    weft_mutex_unlock(&queue->slot->lock);
}

// A threaded driver may keep a poll waiting, and that must not be laid on the program's zones.
void weft_gpu_poll(weft_gpu gpu) {
    if (gpu.id) {
        WEFT_BEGIN(zone, WEFT_OWN_CHANNEL, "poll GPU");
        weft_gpu_poll_unmarked(gpu);
        WEFT_END(zone);
    }
}

void weft_gpu_set_keeper(weft_gpu gpu, const weft_gpu_keeper *keeper) {
    weft_gpu_queue *queue = lock_gpu_queue(gpu);
    if (queue) {
        queue->keeper = keeper;
        weft_mutex_unlock(&queue->slot->lock);
    }
}
