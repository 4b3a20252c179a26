// Threads arriving, being named and leaving.
#include "record/thread.h"

#include "base/text.h"
#include "record/fiber.h"
#include "record/relay.h"
#include "record/usage.h"
#include "record/writer.h"
#include "record/zone.h"

static weft_thread thread_slots[WEFT_MAX_THREADS];
static atomic_uint threads_ever_used;
static _Atomic uint64_t awake_threads[WEFT_MAX_THREADS / 64]; // a bit for each slot
static _Atomic(weft_thread *) free_threads;
static weft_mutex thread_slots_lock = WEFT_MUTEX_INIT;

static weft_thread unclaimed_thread = {.busy = 1};
static weft_thread muted_thread = {.busy = 1};
static weft_thread allocating_thread = {.busy = 1};
static weft_thread exited_thread = {.busy = 1};

WEFT_FAST_THREAD_LOCAL weft_thread *weft_thread_pointer = &unclaimed_thread;
static WEFT_THREAD_LOCAL weft_thread *own_thread_slot; // even while muted
weft_context weft_void_context = {.stack = weft_empty_stack, .top = weft_empty_stack};

#ifdef WEFT_HAS_THREAD_BLOCK
intptr_t weft_thread_pointer_offset;

WEFT_AT_LOAD static void locate_thread_pointer(void) {
    weft_thread_pointer_offset = weft_thread_block_offset_of((void *)&weft_thread_pointer);
}
#endif

static weft_thread *take_thread_slot(void) {
    if (!atomic_load(&free_threads) && atomic_load(&threads_ever_used) == WEFT_MAX_THREADS) {
        return NULL;
    }
    weft_mutex_lock(&thread_slots_lock);
    weft_thread *thread = atomic_load(&free_threads);
    if (thread) {
        atomic_store(&free_threads, thread->next_free);
    } else if (atomic_load(&threads_ever_used) < WEFT_MAX_THREADS) {
        thread = &thread_slots[atomic_fetch_add(&threads_ever_used, 1)];
        thread->context = &thread->own;
    }
    weft_mutex_unlock(&thread_slots_lock);
    return thread;
}

WEFT_OUT_OF_LINE weft_thread *weft_thread_own_slot(void) {
    return WEFT_OWN_COPY(own_thread_slot);
}

weft_thread *weft_thread_slots(unsigned *count) {
    *count = atomic_load(&threads_ever_used);
    return thread_slots;
}

static void return_thread_slot(weft_thread *thread) {
    weft_mutex_lock(&thread_slots_lock);
    thread->next_free = atomic_load(&free_threads);
    atomic_store(&free_threads, thread);
    weft_mutex_unlock(&thread_slots_lock);
}

static void on_thread_exit(void *slot) {
    // The thread may have been cancelled in the middle of a call.
    weft_this_thread = slot;
    weft_thread_leave(slot);
    weft_thread *thread = weft_thread_enter_always();
    weft_fiber_switch(thread, (weft_fiber){0});
    if (thread->recorder) {
        weft_zones_unwind(thread, 0, WEFT_PROBLEM_THREAD_EXIT_IN_ZONE);
        weft_usage_end(thread);
        weft_writer_close(thread);
    }
    thread->own.name[0] = 0;
    thread->own.group = 0;
    thread->own.described = thread->own.lost_events = false;
    weft_this_thread = &exited_thread;
    weft_thread_leave(thread);
    WEFT_OWN_COPY(own_thread_slot) = NULL;
    return_thread_slot(thread);
}

weft_thread *weft_thread_claim(void) {
    if (weft_this_thread != &unclaimed_thread) {
        return NULL;
    }
    // Registering for the exit may allocate, and the program's malloc may make marks.
    weft_this_thread = &muted_thread;
    weft_thread *thread = take_thread_slot();
    if (thread && !weft_os_at_thread_exit(on_thread_exit, thread)) {
        return_thread_slot(thread);
        thread = NULL;
    }
    if (thread) {
        atomic_store(&thread->summoned, true); // the slot may be in the session already
    }
    WEFT_OWN_COPY(own_thread_slot) = thread;
    weft_this_thread = thread ? thread : &unclaimed_thread;
    return thread;
}

static void answer_summons(weft_thread *thread) {
    atomic_store(&thread->summoned, false);
    void (*summons)(unsigned) = atomic_load(&thread->recorder->summons);
    if (summons) {
        summons((unsigned)(thread - thread_slots));
    }
    void (*prepare_for_crash)(void) = atomic_load(&thread->recorder->prepare_for_crash);
    if (prepare_for_crash) {
        prepare_for_crash();
    }
    weft_writer_open_short_path(thread);
}

static void relay_thread_name(const weft_thread *thread) {
    if (thread->recorder && thread->recorder->relay && thread->own.name[0]) {
        thread->recorder->relay->name_thread(thread->own.name);
    }
}

void weft_thread_join(weft_thread *thread) {
    const weft_recorder *recorder = thread->recorder;
    weft_writer_reset(thread);
    weft_thread_park(thread);
    weft_context_join(&thread->own, recorder);
    if (thread->fiber) {
        weft_fiber_join(thread->fiber, recorder);
    }
    weft_thread_run(thread, thread->context);
    thread->zone_tag = weft_zone_tag(recorder->session, 0);
    // Starting each thread at its own serial number keeps their tokens apart.
    thread->zone_serial = (uint32_t)((uintptr_t)thread * 0x9e3779b97f4a7c15u >> 32);
    atomic_store(&thread->session, recorder->session);
    relay_thread_name(thread);
    answer_summons(thread);
    if (thread->has_guest) {
        weft_thread_check_guests(thread);
    }
}

// A thread that is just then opening the short path answers when it next leaves it.
void weft_threads_summon(void) {
    for (unsigned i = 0; i < atomic_load(&threads_ever_used); i++) {
        atomic_store(&thread_slots[i].summoned, true);
        weft_thread_close_short_path(&thread_slots[i]);
    }
}

void weft_thread_answer(weft_thread *thread) {
    if (atomic_load(&thread->watched)) {
        weft_writer_wake(thread);
    }
    if (atomic_load(&thread->summoned)) {
        answer_summons(thread);
    }
    if (thread->has_guest) {
        weft_thread_check_guests(thread);
    }
}

weft_thread *weft_thread_enter(void) {
    if (!atomic_load_explicit(&weft_running_recorder, memory_order_relaxed)) {
        return NULL;
    }
    weft_thread *thread = weft_thread_enter_always();
    if (thread && !thread->recorder) {
        weft_thread_leave(thread);
        return NULL;
    }
    return thread;
}

void weft_thread_refused_zone(weft_site_ *site, const weft_source *source) {
    const weft_thread *stand_in = weft_this_thread;
    if (stand_in != &unclaimed_thread && stand_in != &exited_thread) {
        return;
    }
    // With a slot to be had, the zone was refused because Weft was not running.
    const bool past_limit = atomic_load(&threads_ever_used) == WEFT_MAX_THREADS;
    weft_recorder *recorder =
        stand_in == &exited_thread || past_limit ? weft_recorder_hold() : NULL;
    if (!recorder) {
        return;
    }
    const uint32_t id = site ? weft_recorder_register(recorder, WEFT_SITE_ZONE, site)
                             : weft_recorder_site(recorder, WEFT_SITE_ZONE, source);
    if (weft_recorder_wants(recorder, id)) {
        weft_recorder_drop_zone(recorder);
        if (stand_in == &unclaimed_thread) {
            weft_recorder_problem(recorder, WEFT_PROBLEM_TOO_MANY_THREADS, 0);
        }
    }
    weft_recorder_let_go();
}

WEFT_OUT_OF_LINE weft_thread *weft_thread_mute(void) {
    weft_thread *thread = weft_this_thread;
    weft_this_thread = &muted_thread;
    return thread;
}

WEFT_OUT_OF_LINE void weft_thread_unmute(weft_thread *muted) {
    weft_this_thread = muted;
}

WEFT_OUT_OF_LINE weft_thread *weft_thread_mute_for_allocator(void) {
    weft_thread *thread = weft_this_thread;
    weft_this_thread = &allocating_thread;
    return thread;
}

WEFT_OUT_OF_LINE bool weft_thread_is_in_allocator(void) {
    return weft_this_thread == &allocating_thread;
}

// From the top: 8 bits of session, 20 of site, 11 of thread and 25 of serial number.
uint64_t weft_thread_new_id(weft_thread *thread, uint32_t site) {
    return (uint64_t)thread->recorder->session << 56 | (uint64_t)site << 36 |
           (uint64_t)(thread - thread_slots) << 25 | (++thread->id_serial & ((1u << 25) - 1));
}

uint32_t weft_id_site(uint64_t id, const weft_recorder *recorder, weft_site_kind kind) {
    const uint32_t site = id >> 36 & (WEFT_MAX_SITES - 1);
    const bool valid = id >> 56 == (recorder->session & 0xff) &&
                       site < weft_catalog_count(&recorder->catalog) &&
                       weft_catalog_site(&recorder->catalog, site)->kind == kind;
    return valid ? site : 0;
}

WEFT_OUT_OF_LINE bool weft_thread_is_in_call(void) {
    const weft_thread *own = WEFT_OWN_COPY(own_thread_slot);
    return weft_this_thread == &muted_thread || weft_thread_is_in_allocator() ||
           (own && atomic_load(&own->busy));
}

static WEFT_OUT_OF_LINE bool wait_for_calls_of_others(uint64_t deadline) {
    weft_os_barrier_all_threads();
    for (unsigned i = 0; i < atomic_load(&threads_ever_used); i++) {
        const weft_thread *thread = &thread_slots[i];
        while (thread != WEFT_OWN_COPY(own_thread_slot) && atomic_load(&thread->busy)) {
            if (weft_os_monotonic_ns() >= deadline) {
                return false;
            }
            weft_os_sleep_us(50);
        }
    }
    return true;
}

void weft_threads_close_short_paths(void) {
    for (unsigned i = 0; i < atomic_load(&threads_ever_used); i++) {
        atomic_store(&thread_slots[i].short_limit, 0);
    }
}

// After the first wait no thread can open the short path; after the second none is on it.
bool weft_threads_stop(uint64_t deadline) {
    const bool in_time = wait_for_calls_of_others(deadline);
    weft_threads_close_short_paths();
    return in_time && wait_for_calls_of_others(deadline);
}

WEFT_OUT_OF_LINE void weft_threads_forget_others(void) {
    weft_threads_close_short_paths();
    for (unsigned i = 0; i < atomic_load(&threads_ever_used); i++) {
        if (&thread_slots[i] != WEFT_OWN_COPY(own_thread_slot)) {
            weft_thread_leave(&thread_slots[i]);
        }
    }
}

void weft_threads_release(weft_recorder *recorder) {
    for (unsigned i = 0; i < atomic_load(&threads_ever_used); i++) {
        weft_context_release(&thread_slots[i].own, recorder);
    }
}

// The stamp is cleared before `last` changes epoch, so it is never taken for one of a later epoch.
uint64_t weft_thread_latest_reading(const weft_thread *thread) {
    const uint64_t last = atomic_load(&thread->last);
    return WEFT_MAX(last, weft_epoch_start(last) | atomic_load(&thread->stamp));
}

void weft_thread_set_awake(weft_thread *thread, bool awake) {
    const size_t index = (size_t)(thread - thread_slots);
    const uint64_t bit = UINT64_C(1) << index % 64;
    if (awake) {
        atomic_fetch_or(&awake_threads[index / 64], bit);
    } else {
        atomic_fetch_and(&awake_threads[index / 64], ~bit);
    }
}

weft_thread *weft_threads_next_awake(const weft_thread *after) {
    const size_t count = atomic_load(&threads_ever_used);
    for (size_t at = after ? (size_t)(after - thread_slots) + 1 : 0; at < count;
         at += 64 - at % 64) {
        const uint64_t awake = atomic_load(&awake_threads[at / 64]) >> at % 64;
        if (awake) {
            return &thread_slots[at + weft_highest_bit(awake & (0 - awake))];
        }
    }
    return NULL;
}

// A thread with another origin has recorded nothing since the clock last stepped.
uint64_t weft_threads_latest_tick(const weft_recorder *recorder) {
    const uint64_t origin = atomic_load(&recorder->timebase.origin);
    int64_t latest = 0;
    for (const weft_thread *thread = NULL; (thread = weft_threads_next_awake(thread));) {
        if (atomic_load(&thread->session) == recorder->session &&
            atomic_load(&thread->origin) == origin) {
            const int64_t ticks = (int64_t)(weft_thread_latest_reading(thread) - origin);
            latest = WEFT_MAX(latest, ticks);
        }
    }
    return (uint64_t)latest;
}

static void describe_thread(const char *name, const int *group) {
    weft_thread *thread = weft_thread_enter_always();
    if (!thread) {
        return;
    }
    if (name) {
        weft_text_copy(thread->own.name, sizeof thread->own.name, name);
        relay_thread_name(thread);
    }
    thread->own.group = group ? *group : thread->own.group;
    thread->own.described = false;
    if (thread->recorder &&
        weft_writer_reserve(thread, weft_writer_restating(thread, &thread->own)) &&
        thread->context == &thread->own) {
        weft_writer_restate(thread, &thread->own);
    }
    weft_thread_leave(thread);
}

WEFT_OUT_OF_LINE void weft_thread_name(const char *name) {
    describe_thread(name, NULL);
}

WEFT_OUT_OF_LINE void weft_thread_group(int group) {
    describe_thread(NULL, &group);
}
