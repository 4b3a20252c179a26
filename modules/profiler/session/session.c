// Start-up, shutdown and frames.
#include "session/session.h"

#include "base/error.h"
#include "base/sized.h"
#include "record/thread.h"

#include <string.h>

#define DEFAULT_BUDGET ((size_t)256 << 20)
#define SMALLEST_BUDGET ((size_t)256 << 10)

enum { COLLECTOR_PERIOD_US = 4000 };

static weft_mutex lifetime_lock = WEFT_MUTEX_INIT;

weft_session *weft_session_hold(void) {
    weft_session *session = (weft_session *)weft_recorder_hold();
    if (!session) {
        weft_fail("Weft is not running: call weft_init first");
    }
    return session;
}

void weft_session_let_go(void) {
    weft_recorder_let_go();
}

static void *allocate_muted(void *context, size_t size) {
    const weft_allocator *host = context;
    weft_thread *muted = weft_thread_mute();
    void *memory = host->allocate(host->context, size);
    weft_thread_unmute(muted);
    return memory;
}

static void release_muted(void *context, void *memory, size_t size) {
    const weft_allocator *host = context;
    weft_thread *muted = weft_thread_mute();
    host->release(host->context, memory, size);
    weft_thread_unmute(muted);
}

weft_allocator weft_muted_allocator(weft_allocator *host) {
    return (weft_allocator){allocate_muted, release_muted, host};
}

static void relieve_backlog(void *session) {
    weft_collector_run(&((weft_session *)session)->collector, WEFT_COLLECT_ONE_BLOCK);
}

static void observe_sealed_block(void *context, const weft_block *block) {
    weft_session *session = context;
    weft_mutex_lock(&session->since_reset_lock);
    weft_tally_add_block(&session->since_reset, block);
    weft_mutex_unlock(&session->since_reset_lock);
    weft_keeper_observe(&session->keeper, block);
}

// Weft's own cost is a zone like any other, unless that zone could only add to a loss.
static void collect_in_zone(weft_session *session, weft_collection how) {
    static weft_site_ site = WEFT_SITE_(WEFT_OWN_CHANNEL, "collect", __func__, 0);
    const bool wanted = weft_site_is_on_(&site) && !atomic_load(&session->recorder.pool.dry);
    const weft_zone zone = wanted ? weft_zone_begin_(&site) : (weft_zone){0};
    weft_collector_run(&session->collector, how);
    WEFT_END(zone);
}

static void collect_in_background(void *context) {
    weft_session *session = context;
    weft_thread_name("Weft collector");
    weft_thread_group(INT32_MAX);
    while (!atomic_load(&session->stopping)) {
        weft_os_sleep_us(COLLECTOR_PERIOD_US);
        if (weft_recorder_hold()) {
            collect_in_zone(session, WEFT_COLLECT_WHAT_IS_DUE);
            weft_recorder_let_go();
        }
    }
}

static bool read_config(const weft_config *given, size_t size, weft_config *config) {
    weft_copy_sized(config, sizeof *config, given, size);
    config->memory_budget = config->memory_budget ? config->memory_budget : DEFAULT_BUDGET;
    if (config->memory_budget < SMALLEST_BUDGET) {
        return weft_fail("memory_budget is %zu bytes, and must be at least %zu",
                         config->memory_budget, SMALLEST_BUDGET);
    }
    if (!config->allocator.allocate != !config->allocator.release) {
        return weft_fail("allocator needs both allocate and release");
    }
    if ((unsigned)config->collector > WEFT_COLLECT_MANUALLY) {
        return weft_fail("collector is %d, which is not a weft_collector_mode", config->collector);
    }
    return true;
}

static weft_session *allocate_session(const weft_config *config) {
    weft_memory host;
    weft_memory_init(&host, config->allocator.allocate ? &config->allocator : NULL, SIZE_MAX);
    weft_session *session = weft_memory_allocate_zeroed(&host, sizeof *session);
    if (!session) {
        weft_fail("cannot start: out of memory");
        return NULL;
    }
    session->host_allocator = host.allocator;
    const weft_allocator muted = weft_muted_allocator(&session->host_allocator);
    weft_memory_init(&session->memory, &muted, config->memory_budget);
    atomic_store(&session->memory.used, sizeof *session);
    return session;
}

static void free_session(weft_session *session) {
    const weft_allocator host = session->host_allocator;
    host.release(host.context, session, sizeof *session);
}

static void release_session(weft_session *session) {
    weft_collector_release(&session->collector);
    weft_tally_release(&session->since_reset);
    weft_keeper_release(&session->keeper);
    weft_history_release(&session->history);
    weft_recorder_release(&session->recorder);
    weft_mutex_destroy(&session->since_reset_lock);
    weft_mutex_destroy(&session->attachments_lock);
    free_session(session);
}

static bool start_session(const weft_config *config) {
    weft_session *session = allocate_session(config);
    if (!session) {
        return false;
    }
    weft_recorder *recorder = &session->recorder;
    if (!weft_recorder_init(recorder, &session->memory, config)) {
        free_session(session);
        return false;
    }
    weft_mutex_init(&session->since_reset_lock);
    weft_mutex_init(&session->attachments_lock);
    weft_tally_init(&session->since_reset, &session->memory, &recorder->catalog);
    session->since_reset.max_rows = config->memory_budget / 16 / sizeof(weft_tally_row);
    weft_history_init(&session->history, &session->memory, &recorder->catalog, &recorder->problems);
    weft_keeper_init(&session->keeper, &session->history);
    weft_session_start_recording(session);
    session->history.observe = observe_sealed_block;
    session->history.observe_context = session;
    session->memory.reclaim = weft_history_reclaim;
    session->memory.reclaim_context = &session->history;
    session->mode = config->collector;
    recorder->relieve = session->mode == WEFT_COLLECT_MANUALLY ? NULL : relieve_backlog;
    recorder->relieve_context = session;
    const bool ready = (weft_collector_init(&session->collector, recorder, &session->history) ||
                        weft_fail("cannot start: out of memory")) &&
                       (session->mode != WEFT_COLLECT_ON_THREAD ||
                        weft_os_thread_start(&session->thread, collect_in_background, session,
                                             config->collector_affinity));
    if (ready) {
        weft_recorder_start(recorder);
    } else {
        release_session(session);
    }
    return ready;
}

int weft_init_(const weft_config *given, size_t size) {
    weft_config config;
    if (!read_config(given, size, &config)) {
        return -1;
    }
    weft_mutex_lock(&lifetime_lock);
    const bool started = atomic_load(&weft_running_recorder)
                             ? weft_fail("Weft is already running: call weft_shutdown first")
                             : start_session(&config);
    weft_mutex_unlock(&lifetime_lock);
    return started ? 0 : -1;
}

static void stop_session(weft_session *session) {
    if (session->mode == WEFT_COLLECT_ON_THREAD) {
        atomic_store(&session->stopping, true);
        weft_os_thread_join(&session->thread);
    }
    weft_recorder_stop();
    if (session->attachments) {
        weft_collector_run(&session->collector, WEFT_COLLECT_EVERYTHING);
    }
    while (session->attachments) {
        weft_attachment *attachment = session->attachments;
        session->attachments = attachment->next;
        attachment->close(attachment);
    }
    release_session(session);
}

void weft_shutdown(void) {
    weft_mutex_lock(&lifetime_lock);
    weft_session *session = (weft_session *)atomic_load(&weft_running_recorder);
    if (session) {
        stop_session(session);
    }
    weft_mutex_unlock(&lifetime_lock);
}

void weft_frame(void) {
    weft_session *session = (weft_session *)weft_recorder_hold();
    if (!session) {
        return;
    }
    weft_collector_mark_frame(&session->collector);
    const weft_sink *sink = &session->recorder.sink;
    if (sink->frame) {
        sink->frame(sink->context);
    }
    if (session->mode == WEFT_COLLECT_AT_FRAME) {
        collect_in_zone(session, WEFT_COLLECT_MARKED_FRAMES);
    }
    weft_session_let_go();
}

void weft_collect(void) {
    weft_session *session = (weft_session *)weft_recorder_hold();
    if (session) {
        weft_collector_run(&session->collector, WEFT_COLLECT_EVERYTHING);
        weft_session_let_go();
    }
}

void weft_session_attach(weft_session *session, weft_attachment *attachment) {
    weft_mutex_lock(&session->attachments_lock);
    attachment->next = session->attachments;
    session->attachments = attachment;
    weft_mutex_unlock(&session->attachments_lock);
}

void weft_session_detach(weft_session *session, weft_attachment *attachment) {
    weft_mutex_lock(&session->attachments_lock);
    weft_attachment **link = &session->attachments;
    while (*link && *link != attachment) {
        link = &(*link)->next;
    }
    if (*link) {
        *link = attachment->next;
    }
    weft_mutex_unlock(&session->attachments_lock);
}

int64_t weft_session_now(weft_session *session) {
    const weft_timebase *timebase = &session->recorder.timebase;
    const uint64_t ticks = weft_timebase_ticks(timebase);
    return (int64_t)ticks < 0 ? 0 : weft_timebase_ns(timebase, ticks);
}
