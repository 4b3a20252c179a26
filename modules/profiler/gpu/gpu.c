// <weft/gpu.h>: handles for GPU queues, which stay safe to use whichever of queue and session
// goes first.
#include <weft/gpu.h>

#include "base/error.h"
#include "gpu/gpu_queue.h"
#include "record/context.h"
#include "session/session.h"

enum { MAX_GPU_QUEUES = 64, DEFAULT_QUERIES = 4096, MOST_QUERIES = 1 << 20 };

typedef struct gpu_slot {
    weft_attachment attachment; // first, so that a pointer to it is a pointer to the slot
    weft_mutex lock;            // held for each call, which also holds off the session's end
    uint64_t id;                // 0 while free
    weft_session *session;
    weft_gpu_queue *queue;
    _Atomic uint64_t pending_frame;
} gpu_slot;

static gpu_slot gpu_slots[MAX_GPU_QUEUES];
static atomic_uint gpu_slots_ever_used;
static weft_mutex gpu_slots_lock = WEFT_MUTEX_INIT; // for creating

// The slot, locked, or NULL.
static gpu_slot *lock_gpu_slot(weft_gpu gpu) {
    if (!gpu.id || gpu.id % MAX_GPU_QUEUES >= atomic_load(&gpu_slots_ever_used)) {
        return NULL;
    }
    gpu_slot *slot = &gpu_slots[gpu.id % MAX_GPU_QUEUES];
    weft_mutex_lock(&slot->lock);
    if (slot->id != gpu.id) {
        weft_mutex_unlock(&slot->lock);
        return NULL;
    }
    return slot;
}

static void publish_pending_frame(gpu_slot *slot) {
    uint64_t earliest = slot->queue->oldest ? slot->queue->oldest->frame : UINT64_MAX;
    if (atomic_exchange(&slot->pending_frame, earliest) != earliest) {
        for (unsigned i = 0; i < atomic_load(&gpu_slots_ever_used); i++) {
            const uint64_t other = atomic_load(&gpu_slots[i].pending_frame);
            earliest = WEFT_MIN(earliest, other);
        }
        atomic_store(&slot->session->history.gpu_pending_frame, earliest);
    }
}

static void release_gpu_queue(weft_session *session, weft_gpu_queue *queue) {
    if (queue) {
        weft_gpu_queue_release(queue);
        weft_memory_release(&session->memory, queue, sizeof *queue);
    }
}

// Empties a locked slot and unlocks it.
static void empty_gpu_slot(gpu_slot *slot) {
    weft_gpu_queue_abandon(slot->queue);
    publish_pending_frame(slot);
    release_gpu_queue(slot->session, slot->queue);
    slot->id = 0;
    weft_mutex_unlock(&slot->lock);
}

static void close_gpu_slot(weft_attachment *attachment) {
    gpu_slot *slot = (gpu_slot *)attachment;
    weft_mutex_lock(&slot->lock);
    empty_gpu_slot(slot);
}

static weft_gpu fill_gpu_slot(weft_session *session, weft_gpu_queue *queue) {
    static uint64_t created;
    weft_gpu gpu = {0};
    weft_mutex_lock(&gpu_slots_lock);
    for (unsigned i = 0; i < MAX_GPU_QUEUES && !gpu.id; i++) {
        gpu_slot *slot = &gpu_slots[i];
        if (i == atomic_load(&gpu_slots_ever_used)) {
            weft_mutex_init(&slot->lock);
            slot->attachment.close = close_gpu_slot;
            atomic_store(&slot->pending_frame, UINT64_MAX);
            atomic_store(&gpu_slots_ever_used, i + 1);
        }
        weft_mutex_lock(&slot->lock);
        if (!slot->id) {
            slot->id = gpu.id = ++created * MAX_GPU_QUEUES + i;
            slot->session = session;
            slot->queue = queue;
            weft_session_attach(session, &slot->attachment);
        }
        weft_mutex_unlock(&slot->lock);
    }
    weft_mutex_unlock(&gpu_slots_lock);
    return gpu;
}

static bool read_gpu_config(const weft_gpu_config *given, size_t size, weft_gpu_config *config) {
    *config = (weft_gpu_config){0};
    if (given) {
        memcpy(config, given, WEFT_MIN(size, sizeof *config));
    }
    config->ns_per_tick = config->ns_per_tick != 0 ? config->ns_per_tick : 1;
    config->valid_bits = config->valid_bits ? config->valid_bits : 64;
    config->query_count = config->query_count ? config->query_count : DEFAULT_QUERIES;
    if (!config->read) {
        return weft_fail("a GPU queue needs a read function");
    }
    if (!(config->ns_per_tick >= 1e-3 && config->ns_per_tick <= 1e6)) {
        return weft_fail("ns_per_tick must be from 0.001 to 1,000,000");
    }
    if (config->valid_bits < 16 || config->valid_bits > 64) {
        return weft_fail("valid_bits is %u, and must be from 16 to 64", config->valid_bits);
    }
    if (config->query_count < 2 || config->query_count > MOST_QUERIES) {
        return weft_fail("query_count is %u, and must be from 2 to %d", config->query_count,
                         MOST_QUERIES);
    }
    return true;
}

weft_gpu weft_gpu_create_(const weft_gpu_config *given, size_t size) {
    weft_gpu gpu = {0};
    weft_gpu_config config;
    weft_session *session = read_gpu_config(given, size, &config) ? weft_session_hold() : NULL;
    if (!session) {
        return gpu;
    }
    weft_gpu_queue *queue = weft_memory_allocate(&session->memory, sizeof *queue);
    const bool ready = queue && weft_gpu_queue_init(queue, &session->history, &config);
    gpu = ready ? fill_gpu_slot(session, queue) : gpu;
    if (!gpu.id) {
        weft_fail("cannot add a GPU queue: %s", ready ? "there are 64 already" : "out of memory");
        release_gpu_queue(session, queue);
    }
    weft_session_let_go();
    return gpu;
}

void weft_gpu_destroy(weft_gpu gpu) {
    // Once the session is stopping, it closes the slot itself.
    if (!weft_recorder_hold()) {
        return;
    }
    gpu_slot *slot = lock_gpu_slot(gpu);
    if (slot) {
        weft_session_detach(slot->session, &slot->attachment);
        empty_gpu_slot(slot);
    }
    weft_recorder_let_go();
}

void weft_gpu_calibrate(weft_gpu gpu, uint64_t ticks) {
    gpu_slot *slot = lock_gpu_slot(gpu);
    if (slot) {
        weft_gpu_clock_calibrate(&slot->queue->clock, ticks, weft_session_now(slot->session));
        weft_mutex_unlock(&slot->lock);
    }
}

static weft_gpu_zone begin_gpu_zone(gpu_slot *slot, const weft_gpu_zone *parent,
                                    const weft_source *source) {
    weft_session *session = slot->session;
    weft_recorder *recorder = &session->recorder;
    const uint32_t site = weft_recorder_site(recorder, WEFT_SITE_GPU_ZONE, source);
    if (!weft_recorder_wants(recorder, site)) {
        return (weft_gpu_zone){0};
    }
    weft_gpu_record *record =
        weft_gpu_queue_add(slot->queue, weft_gpu_queue_find(slot->queue, parent),
                           atomic_load(&session->collector.frames_marked));
    if (!record) {
        weft_recorder_drop_zone(recorder);
        weft_recorder_problem(recorder, WEFT_PROBLEM_GPU_QUERIES_FULL, site);
        return (weft_gpu_zone){0};
    }
    record->site = site;
    record->cpu_zone = weft_token_site(weft_zone_innermost_().id);
    record->issued = weft_session_now(session);
    if (record == slot->queue->oldest) {
        publish_pending_frame(slot);
    }
    return weft_gpu_queue_handle(slot->queue, record);
}

weft_gpu_zone weft_gpu_begin(weft_gpu gpu, const weft_gpu_zone *parent, const weft_source *source) {
    weft_gpu_zone zone = {0};
    gpu_slot *slot = source ? lock_gpu_slot(gpu) : NULL;
    if (slot) {
        zone = begin_gpu_zone(slot, parent, source);
        weft_mutex_unlock(&slot->lock);
    }
    return zone;
}

void weft_gpu_end(weft_gpu gpu, weft_gpu_zone zone) {
    gpu_slot *slot = zone.id ? lock_gpu_slot(gpu) : NULL;
    if (slot) {
        weft_gpu_record *record = weft_gpu_queue_find(slot->queue, &zone);
        if (record) {
            record->ended = true;
        }
        weft_mutex_unlock(&slot->lock);
    }
}

void weft_gpu_poll(weft_gpu gpu) {
    gpu_slot *slot = lock_gpu_slot(gpu);
    if (slot) {
        weft_gpu_queue_poll(slot->queue, atomic_load(&slot->session->collector.frames_marked));
        publish_pending_frame(slot);
        weft_mutex_unlock(&slot->lock);
    }
}
