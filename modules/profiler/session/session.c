// Making and freeing a session, and its frames.
#include "session/session.h"

#include "base/error.h"
#include "record/thread.h"

enum { COLLECTOR_PERIOD_US = 4000 };

weft_session *weft_session_hold(void) {
    weft_session *session = (weft_session *)weft_recorder_hold();
    if (!session && !weft_session_is_forked()) {
        weft_fail(weft_thread_is_in_allocator() ? "Weft cannot be called from its allocator"
                                                : "Weft is not running: call weft_init first");
    }
    if (session) {
        weft_session_catch_up(session);
    }
    return session;
}

void weft_session_let_go(void) {
    weft_recorder_let_go();
}

void weft_session_note_own_time(weft_session *session, int64_t began) {
    weft_keeper_add_own_time(&session->keeper, atomic_load(&session->collector.frames_marked),
                             weft_session_now(session) - began);
}

// Only on the thread that ends frames is collecting known to make them longer.
static void run_session_collector(weft_session *session, weft_collection how) {
    if (atomic_load_explicit(&session->frame_thread, memory_order_relaxed) != weft_this_thread) {
        weft_collector_run(&session->collector, how);
        return;
    }
    const int64_t began = weft_session_now(session);
    weft_collector_run(&session->collector, how);
    weft_session_note_own_time(session, began);
}

void weft_session_collect_batch(weft_session *session) {
    if (weft_batch_is_waiting(&session->batch, &session->collector)) {
        run_session_collector(session, WEFT_COLLECT_MARKED_FRAMES);
    }
}

void weft_session_catch_up(weft_session *session) {
    weft_batch_need_next(&session->batch);
    if (weft_mutex_any_is_held()) {
        return;
    }
    weft_session_collect_batch(session);
    void (*const catch_up_gpu)(void) = atomic_load(&session->catch_up_gpu);
    if (catch_up_gpu) {
        catch_up_gpu();
    }
}

static void relieve_backlog(void *session) {
    run_session_collector(session, WEFT_COLLECT_ONE_BLOCK);
}

static void observe_sealed_block(void *context, const weft_block *block) {
    weft_session *session = context;
    weft_since_reset_add(&session->since_reset, block);
    if (weft_keeper_observe(&session->keeper, block)) {
        weft_batch_need_next(&session->batch);
    }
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

static weft_session *allocate_session(const weft_config *config) {
    weft_memory host;
    weft_memory_init(&host, config->allocator.allocate ? &config->allocator : NULL, SIZE_MAX);
    weft_session *session = weft_memory_allocate_zeroed(&host, sizeof *session);
    if (!session) {
        weft_fail("cannot start: out of memory");
        return NULL;
    }
    session->host_allocator = host.allocator;
    const weft_allocator guarded = weft_host_allocator(&session->host_allocator);
    weft_memory_init(&session->memory, &guarded, config->memory_budget);
    atomic_store(&session->memory.used, sizeof *session);
    return session;
}

static void free_session(weft_session *session) {
    weft_allocator host = session->host_allocator;
    weft_host_allocator(&host).release(&host, session, sizeof *session);
}

void weft_session_release(weft_session *session) {
    weft_usage_meter_release(&session->usage);
    weft_collector_release(&session->collector);
    weft_since_reset_release(&session->since_reset);
    weft_keeper_release(&session->keeper);
    weft_history_release(&session->history);
    weft_recorder_release(&session->recorder);
    weft_mutex_destroy(&session->attachments_lock);
    free_session(session);
}

weft_session *weft_session_create(const weft_config *config) {
    weft_session *session = allocate_session(config);
    if (!session) {
        return NULL;
    }
    weft_recorder *recorder = &session->recorder;
    if (!weft_recorder_init(recorder, &session->memory, config)) {
        free_session(session);
        return NULL;
    }
    weft_mutex_init(&session->attachments_lock);
    weft_since_reset_init(&session->since_reset, &session->memory, &recorder->catalog);
    weft_history_init(&session->history, &session->memory, &recorder->catalog, &recorder->problems);
    weft_keeper_init(&session->keeper, &session->history);
    weft_session_start_recording(session);
    session->history.observe = observe_sealed_block;
    session->history.observe_context = session;
    session->memory.reclaim = weft_history_reclaim;
    session->memory.reclaim_context = &session->history;
    session->mode = config->collector;
    // A clock of the program's own may not say how long collecting takes.
    session->batch.most_frames = config->clock.read ? 0 : WEFT_MOST_FRAMES_IN_BATCH;
    weft_batch_need_next(&session->batch);
    recorder->relieve = session->mode == WEFT_COLLECT_MANUALLY ? NULL : relieve_backlog;
    recorder->relieve_context = session;
    recorder->frame_began = &session->collector.frame_began;
    recorder->last_track_id = &session->history.last_track_id;
    if (!weft_collector_init(&session->collector, recorder, &session->history)) {
        weft_fail("cannot start: out of memory");
        weft_session_release(session);
        return NULL;
    }
    session->cost_meter.is_on = session->collector.times_itself = !config->clock.read;
    session->has_thread = session->mode == WEFT_COLLECT_ON_THREAD;
    if (session->has_thread && !weft_os_thread_start(&session->thread, collect_in_background,
                                                     session, config->collector_affinity)) {
        weft_session_release(session);
        return NULL;
    }
    return session;
}

void weft_session_join_collector(weft_session *session) {
    if (session->has_thread) {
        atomic_store(&session->stopping, true);
        weft_os_thread_join(&session->thread);
        session->has_thread = false;
    }
}

static void collect_at_frame(weft_session *session) {
    const weft_collector *collector = &session->collector;
    const int64_t began = weft_session_now(session);
    if (weft_batch_takes_frame(&session->batch, collector, began)) {
        return;
    }
    const uint64_t taken = atomic_load(&collector->frames_taken);
    collect_in_zone(session, WEFT_COLLECT_MARKED_FRAMES);
    const int64_t ns = weft_session_now(session) - began;
    weft_keeper_add_own_time(&session->keeper, atomic_load(&collector->frames_marked), ns);
    weft_batch_note_collection(&session->batch, atomic_load(&collector->frames_taken) - taken, ns);
}

WEFT_NOINLINE void weft_frame(void) {
    weft_session *session = (weft_session *)weft_recorder_hold();
    if (!session) {
        return;
    }
    atomic_store_explicit(&session->frame_thread, weft_this_thread, memory_order_relaxed);
    void (*frame_ends)(weft_session *) = atomic_load(&session->frame_ends);
    if (frame_ends) {
        frame_ends(session);
    }
    const bool is_timed = weft_cost_meter_begin_frame(&session->cost_meter, &session->collector);
    weft_usage_end_frame(&session->usage);
    weft_collector_mark_frame(&session->collector);
    if (is_timed) {
        weft_cost_meter_end_frame(&session->cost_meter);
    }
    void (*frame_begins)(weft_session *) = atomic_load(&session->frame_begins);
    if (frame_begins) {
        frame_begins(session);
    }
    const weft_sink *sink = &session->recorder.sink;
    if (sink->frame) {
        sink->frame(sink->context);
    }
    if (session->mode == WEFT_COLLECT_AT_FRAME) {
        collect_at_frame(session);
    }
    // The stack tells apart callers that come through one wrapper.
    const uintptr_t place = (uintptr_t)WEFT_RETURN_ADDRESS * 31 + (uintptr_t)&session;
    weft_frame_places_note(&session->frame_places, place, &session->history);
    weft_session_let_go();
}

void weft_collect(void) {
    weft_session *session = (weft_session *)weft_recorder_hold();
    if (session) {
        run_session_collector(session, WEFT_COLLECT_EVERYTHING);
        weft_session_catch_up(session);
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
