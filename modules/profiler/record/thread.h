// Each thread's recording state. It lives in a static table, so that it outlasts sessions and can
// be reached safely whatever order threads and Weft stop in.
#pragma once

#include "record/context.h"

enum { WEFT_MAX_THREADS = 2048 };

typedef struct weft_thread {
    // Set for the length of each call. Stopping waits for it, and a mark made meanwhile by an
    // allocator hook, a sink or a signal handler is ignored.
    _Alignas(64) atomic_uint busy;
    // The session while the short path for zones may be used, or else 0.
    atomic_uint fast_session;
    _Atomic(uint64_t *) cursor; // released after each event, for the collector
    uint64_t *limit;            // events must start before it
    _Atomic uint64_t last;      // the clock's reading at the latest event
    weft_context *context;      // `own`, the fiber's, or weft_void_context

    weft_recorder *recorder; // for the length of a call; NULL when Weft is not running
    atomic_uint session;     // which session the fields from `cursor` on belong to
    weft_stream *stream;
    weft_chunk *chunk; // NULL during a gap
    bool in_gap;
    bool clock_behind;
    uint32_t id_serial; // for jobs and flows
    struct weft_fiber_slot *fiber;
    struct weft_thread *next_free;
    weft_context own;
} weft_thread;

// Never NULL. A thread with no state of its own points at a stand-in that is always busy.
extern WEFT_FAST_THREAD_LOCAL weft_thread *weft_thread_pointer;
#define weft_this_thread WEFT_OWN_COPY(weft_thread_pointer)

// The context of a fiber that Weft cannot follow. Its zones are dropped, and it never changes.
extern weft_context weft_void_context;

// Pairs with weft_os_barrier_all_threads: a stop either sees the flag, or is seen by this thread.
WEFT_ALWAYS_INLINE void weft_thread_set_busy(weft_thread *thread) {
    atomic_store_explicit(&thread->busy, 1, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
}

WEFT_ALWAYS_INLINE void weft_thread_leave(weft_thread *thread) {
    atomic_store_explicit(&thread->busy, 0, memory_order_release);
}

weft_thread *weft_thread_claim(void);
void weft_thread_join(weft_thread *thread);

// Begins a call, whether or not Weft is running. Unless it returns NULL, weft_thread_leave follows.
WEFT_ALWAYS_INLINE weft_thread *weft_thread_enter_always(void) {
    weft_thread *thread = weft_this_thread;
    if (WEFT_UNLIKELY(atomic_load_explicit(&thread->busy, memory_order_relaxed)) &&
        !(thread = weft_thread_claim())) {
        return NULL;
    }
    weft_thread_set_busy(thread);
    weft_recorder *recorder = atomic_load_explicit(&weft_running_recorder, memory_order_acquire);
    thread->recorder = recorder;
    if (WEFT_UNLIKELY(!recorder)) {
        // The session may be stopping, and this call may enter a fiber that never joined it.
        atomic_store_explicit(&thread->fast_session, 0, memory_order_relaxed);
    } else if (WEFT_UNLIKELY(atomic_load_explicit(&thread->session, memory_order_relaxed) !=
                             recorder->session)) {
        weft_thread_join(thread);
    }
    return thread;
}

// As above, but NULL also when Weft is not running.
weft_thread *weft_thread_enter(void);

// Call it when weft_thread_enter refused a zone. Counts the zone if this thread has no state.
void weft_thread_refused_zone(weft_site_ *site, const weft_source *source);

// Between these two, this thread's marks are ignored.
weft_thread *weft_thread_mute(void);
void weft_thread_unmute(weft_thread *muted);
// As weft_thread_mute, and the thread can take no hold either: whoever allocates may have any lock.
weft_thread *weft_thread_mute_for_allocator(void);
bool weft_thread_is_in_allocator(void);

// A number for a job or flow that no other has lately had. It holds the site, which 0 stands in
// for when the number is from another session.
uint64_t weft_thread_new_id(weft_thread *thread, uint32_t site);
uint32_t weft_id_site(uint64_t id, const weft_recorder *recorder, weft_site_kind kind);

bool weft_thread_is_in_call(void);
bool weft_threads_stop(uint64_t deadline);
void weft_threads_forget_others(void);
void weft_threads_release(weft_recorder *recorder);
uint64_t weft_threads_latest_tick(const weft_recorder *recorder);
