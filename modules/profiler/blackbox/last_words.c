// What a crash does to the black box.
#include "blackbox/last_words.h"

#include "base/text.h"
#include "blackbox/box.h"
#include "record/fiber.h"
#include "recording/last_moments.h"

// The holder of a lock may be the thread that crashed, or be waiting for it.
enum { LONG_LOCK_PATIENCE_US = 1000000, SHORT_LOCK_PATIENCE_US = 50000, LOCK_POLL_US = 200 };
// Another thread's last words may take this long.
enum { CRASH_PATIENCE_US = 60000000, CRASH_POLL_US = 1000 };

enum { HELD_BOX, HELD_COLLECTOR, HELD_LOCKS = 7 };

static struct {
    weft_mutex *held[HELD_LOCKS]; // NULL where it could not be had
    bool was_collecting, was_allocating;
} stillness;

bool weft_last_words_begin(bool (*was_survived)(const void *context), const void *context) {
    weft_box *box = &weft_the_box;
    for (unsigned waited_us = 0; waited_us < CRASH_PATIENCE_US; waited_us += CRASH_POLL_US) {
        weft_box_state state = atomic_load(&box->state);
        if (state == WEFT_BOX_OFF || (state == WEFT_BOX_CRASHED && !was_survived(context))) {
            return false;
        }
        if (state != WEFT_BOX_CRASHING &&
            atomic_compare_exchange_strong(&box->state, &state, WEFT_BOX_CRASHING)) {
            atomic_store(&box->crashed_thread, weft_thread_own_slot());
            atomic_fetch_add(&box->crashes, 1);
            return true;
        }
        weft_os_sleep_us(CRASH_POLL_US);
    }
    return false;
}

static weft_mutex *lock_with_patience(weft_mutex *mutex, unsigned patience_us) {
    const uint64_t deadline = weft_os_monotonic_ns() + patience_us * UINT64_C(1000);
    while (!weft_mutex_try_lock(mutex)) {
        if (weft_os_monotonic_ns() >= deadline) {
            return NULL;
        }
        weft_os_sleep_us(LOCK_POLL_US);
    }
    return mutex;
}

void weft_last_words_hold_still(weft_death_note *note) {
    weft_box *box = &weft_the_box;
    weft_session *session = box->scribe.session;
    weft_mutex **held = stillness.held;
    note->frame = atomic_load(&session->collector.frames_marked);
    note->time_ns = session->recorder.timebase.clock.read ? 0 : weft_session_now(session);
    stillness.was_collecting = atomic_load(&session->collector.runner) == weft_collector_caller();
    stillness.was_allocating = weft_thread_is_in_allocator();
    const bool is_own_thread = note->os_thread == atomic_load(&box->own_thread);
    held[HELD_BOX] = lock_with_patience(&box->lock, is_own_thread ? 0 : LONG_LOCK_PATIENCE_US);
    weft_last_words_write_note(note);
    held[HELD_COLLECTOR] = lock_with_patience(&session->collector.lock,
                                              stillness.was_collecting ? 0 : LONG_LOCK_PATIENCE_US);
    weft_mutex *const others[] = {&session->history.append_lock, &session->keeper.lock,
                                  &session->history.pools.lock, &session->recorder.pool.lock,
                                  &session->history.lock};
    for (size_t i = 0; i < WEFT_COUNT_OF(others); i++) {
        held[HELD_COLLECTOR + 1 + i] = lock_with_patience(others[i], SHORT_LOCK_PATIENCE_US);
    }
}

void weft_last_words_let_go(void) {
    for (size_t i = HELD_LOCKS; i-- > 0;) {
        if (stillness.held[i]) {
            weft_mutex_unlock(stillness.held[i]);
        }
    }
}

void weft_last_words_end(void) {
    atomic_store(&weft_the_box.state, WEFT_BOX_CRASHED);
}

static bool note_zones_of(weft_death_note *note, const weft_thread *thread,
                          const weft_context *context) {
    const weft_catalog *catalog = &weft_the_box.scribe.session->recorder.catalog;
    for (uint32_t depth = weft_thread_depth_of(thread, context); depth; depth--) {
        const weft_site *zone = weft_catalog_site(catalog, weft_token_site(context->stack[depth]));
        if (!*note->path) {
            weft_text_copy(note->channel, sizeof note->channel, zone->source.channel);
            weft_text_copy(note->zone, sizeof note->zone, zone->source.name);
        }
        if (!weft_zone_path_prepend(note->path, sizeof note->path, zone)) {
            return false;
        }
    }
    return true;
}

void weft_last_words_describe_place(weft_death_note *note) {
    weft_recorder *recorder = &weft_the_box.scribe.session->recorder;
    const weft_thread *thread = atomic_load(&weft_the_box.crashed_thread);
    if (recorder->timebase.clock.read) {
        note->time_ns = weft_timebase_ns(&recorder->timebase, weft_recorder_latest(recorder));
    }
    if (thread && *thread->own.name) {
        weft_text_copy(note->thread, sizeof note->thread, thread->own.name);
    }
    if (thread && atomic_load(&thread->session) == recorder->session) {
        const bool is_in_fiber = thread->context != &thread->own;
        note->track = atomic_load(&thread->usage.track);
        weft_text_copy(note->fiber, sizeof note->fiber, is_in_fiber ? thread->context->name : "");
        if (note_zones_of(note, thread, thread->context) && is_in_fiber) {
            note_zones_of(note, thread, &thread->own);
        }
    }
    note->flags |= WEFT_NOTE_HAS_PLACE;
}

void weft_last_words_write_note(const weft_death_note *note) {
    weft_scribe *scribe = &weft_the_box.scribe;
    static uint8_t chunk[WEFT_NOTE_CHUNK_SIZE];
    weft_death_note_pack(note, &weft_the_box.checksums, chunk);
    weft_box_file_write(&scribe->reel.file, WEFT_CAPTURE_HEADER_SIZE, chunk, sizeof chunk);
}

bool weft_last_words_collection_was_cut_short(void) {
    return stillness.was_collecting && stillness.was_allocating;
}

static void collect_up_to_crash(const weft_death_note *note) {
    weft_session *session = weft_the_box.scribe.session;
    session->collector.before_seal = NULL;
    session->collector.stops_at = note->time_ns + 1;
    weft_collector_run(&session->collector, WEFT_COLLECT_MARKED_FRAMES);
    weft_collector_restate_fibers(&session->collector);
    weft_collector_run(&session->collector, WEFT_COLLECT_EVERYTHING);
    session->collector.stops_at = 0;
}

bool weft_last_words_write_frames(const weft_death_note *note, bool collects, bool afresh) {
    weft_scribe *scribe = &weft_the_box.scribe;
    if (!afresh && (!stillness.held[HELD_BOX] || weft_the_box.is_stalled)) {
        return false;
    }
    if (collects &&
        (stillness.held[HELD_COLLECTOR] || weft_last_words_collection_was_cut_short())) {
        collect_up_to_crash(note);
    }
    weft_reel_drop_spare(&scribe->reel);
    weft_the_box.is_stalled = true; // nothing may follow the ending
    if (afresh) {
        weft_box_file_delete(scribe->reel.spare_path);
        weft_scribe_forget(scribe);
        weft_scribe_set_note(scribe, note, &weft_the_box.checksums);
    } else if (!weft_box_file_cut(&scribe->reel.file, scribe->reel.size)) {
        return false;
    }
    if (!(afresh ? weft_scribe_begin(scribe) : weft_scribe_follow(scribe))) {
        weft_reel_drop_spare(&scribe->reel);
        return false;
    }
    weft_scribe_end(scribe); // without it the file is only cut short
    return true;
}
