// Starting and stopping the recorder while other threads use it.
#include "record/recorder.h"

#include "base/error.h"
#include "base/privacy.h"
#include "record/fiber.h"
#include "record/hints.h"
#include "record/thread.h"

_Atomic(weft_recorder *) weft_running_recorder;
static atomic_int recorder_holds;
static WEFT_THREAD_LOCAL int own_recorder_holds;

bool weft_recorder_init(weft_recorder *recorder, weft_memory *memory, const weft_config *config) {
    static uint32_t sessions;
    if (!weft_timebase_init(&recorder->timebase, &config->clock)) {
        return false;
    }
    if (!weft_catalog_init(&recorder->catalog, memory, memory->budget / 3)) {
        return weft_fail("cannot start: out of memory");
    }
    weft_home_find();
    weft_os_names_prepare();
    weft_mutex_init(&recorder->clock_lock);
    weft_hints_clear();
    recorder->catalog.hides_private_text = true;
    const weft_sink *sink = &config->sink;
    recorder->session = ++sessions;
    recorder->memory = memory;
    recorder->sink = *sink;
    recorder->has_sink = sink->zone_begin || sink->zone_end;
    // In the smallest budgets the session itself takes half, and the history needs room too.
    const size_t left = memory->budget - atomic_load(&memory->used);
    weft_pool_init(&recorder->pool, memory, WEFT_MIN(memory->budget / 3, left / 2));
    weft_pool_switches_init(&recorder->pool_switches, &recorder->catalog, recorder->session);
    weft_problems_init(&recorder->problems);
    weft_channels_init(&recorder->channels, &recorder->catalog, recorder->session);
    return true;
}

void weft_recorder_start(weft_recorder *recorder) {
    atomic_store(&weft_running_recorder, recorder);
}

// A callback that yields may take its hold to another thread, and leave this one's count wrong.
static WEFT_OUT_OF_LINE int holds_of_this_thread(void) {
    const int own = WEFT_OWN_COPY(own_recorder_holds);
    return own > 0 && own <= atomic_load(&recorder_holds) ? own : 0;
}

bool weft_recorder_stop(uint64_t deadline) {
    atomic_store(&weft_running_recorder, NULL);
    while (atomic_load(&recorder_holds) > holds_of_this_thread()) {
        if (weft_os_monotonic_ns() >= deadline) {
            return false;
        }
        weft_os_sleep_us(50);
    }
    return weft_threads_stop(deadline);
}

bool weft_recorder_is_in_call(void) {
    return holds_of_this_thread() || weft_thread_is_in_call() || weft_mutex_any_is_held() ||
           weft_os_thread_is_own();
}

void weft_recorder_forget_other_threads(void) {
    atomic_store(&weft_running_recorder, NULL);
    atomic_store(&recorder_holds, holds_of_this_thread());
    weft_threads_forget_others();
}

void weft_recorder_release(weft_recorder *recorder) {
    weft_threads_release(recorder);
    weft_fibers_release(recorder);
    weft_channels_release(&recorder->channels);
    weft_problems_release(&recorder->problems);
    weft_pool_switches_release(&recorder->pool_switches);
    weft_pool_release(&recorder->pool);
    weft_mutex_destroy(&recorder->clock_lock);
    weft_catalog_release(&recorder->catalog);
}

WEFT_OUT_OF_LINE weft_recorder *weft_recorder_hold(void) {
    // Looking first keeps a stream of callers from holding up a stop for ever.
    if (!atomic_load(&weft_running_recorder) || weft_thread_is_in_allocator()) {
        return NULL;
    }
    WEFT_OWN_COPY(own_recorder_holds)++;
    atomic_fetch_add(&recorder_holds, 1);
    weft_recorder *recorder = atomic_load(&weft_running_recorder);
    if (!recorder) {
        weft_recorder_let_go();
    }
    return recorder;
}

WEFT_OUT_OF_LINE void weft_recorder_let_go(void) {
    atomic_fetch_sub(&recorder_holds, 1);
    WEFT_OWN_COPY(own_recorder_holds)--;
}

void weft_recorder_problem(weft_recorder *recorder, weft_problem_kind kind, uint32_t site) {
    weft_problems_add(&recorder->problems, kind, site, 1);
}

void weft_recorder_drop_zone(weft_recorder *recorder) {
    atomic_fetch_add_explicit(&recorder->dropped_zones, 1, memory_order_relaxed);
}
