// Each thread's recording state. It lives in a static table, so that it outlasts sessions and can
// be reached safely whatever order threads and Weft stop in.
#pragma once

#include "base/thread_block.h"
#include "record/context.h"

enum { WEFT_MAX_THREADS = 2048 };

// What other threads may read of one, in order to ask the system about it. See record/usage.h.
typedef struct weft_thread_usage {
    _Atomic uint32_t track; // its id, or 0 while it has no stream; released after the rest
    _Atomic uint64_t os_thread;
    _Atomic uint64_t reading;        // its CPU time, and the time at which that was read
    _Atomic(uint64_t *) read_cursor; // its cursor then
} weft_thread_usage;

typedef struct weft_thread {
    // Set for the length of each call. Stopping waits for it, and a mark made meanwhile by an
    // allocator hook, a sink or a signal handler is ignored.
    _Alignas(64) atomic_uintptr_t busy; // first, and a whole word; see weft_thread_at_once
    _Atomic uint32_t stamp;     // of the short path's latest word; 0 if none is in `last`'s epoch
    uint32_t zone_tag;          // of site 0 in this session
    _Atomic(uint64_t *) cursor; // released after each event, for the collector
    // `limit` while the short path may be used, or else 0. Stopping clears it from another thread.
    atomic_uintptr_t short_limit;
    uint64_t epoch;          // of `last`
    uint64_t key;            // the session's key, plus `epoch`
    uint64_t *top, *ceiling; // of the running context's stack; it is full when they are equal

    uint32_t zone_serial;    // for tokens
    uint64_t *limit;         // events must start before it
    _Atomic uint64_t last;   // the clock's reading at the general path's latest event
    _Atomic uint64_t origin; // the timebase's, as of `last`; stored after it
    weft_context *context;   // `own`, the fiber's, or weft_void_context
    weft_recorder *recorder; // during a call, or while the short path is open; NULL if none runs
    atomic_uint session;     // which session the fields from `stamp` on belong to
    weft_stream *stream;
    weft_chunk *chunk;   // NULL during a gap
    atomic_bool watched; // by the collector; see rest.h
    bool in_gap;
    bool clock_behind;
    bool has_guest; // it may be in one; see guest.h
    atomic_bool summoned;
    uint32_t id_serial; // for jobs and flows
    weft_thread_usage usage;
    struct weft_fiber_slot *fiber;
    struct weft_thread *next_free;
    weft_context own;
} weft_thread;

// Never NULL. A thread with no state of its own points at a stand-in that is always busy.
extern WEFT_FAST_THREAD_LOCAL weft_thread *weft_thread_pointer;
#define weft_this_thread WEFT_OWN_COPY(weft_thread_pointer)

// weft_this_thread for the short path, or else something that is always busy. With an offset of 0
// that is the system's own record of the thread, whose first word is its address.
#ifdef WEFT_HAS_THREAD_BLOCK
extern WEFT_HIDDEN intptr_t weft_thread_pointer_offset;
#define weft_thread_at_once ((weft_thread *)weft_thread_block_read(weft_thread_pointer_offset))
#else
#define weft_thread_at_once weft_this_thread
#endif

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

WEFT_ALWAYS_INLINE void weft_thread_close_short_path(weft_thread *thread) {
    atomic_store_explicit(&thread->short_limit, 0, memory_order_relaxed);
}

// Hands the top of the stack back to the running context. weft_thread_run follows.
WEFT_ALWAYS_INLINE void weft_thread_park(weft_thread *thread) {
    if (thread->context != &weft_void_context) {
        thread->context->top = thread->top;
    }
}

WEFT_ALWAYS_INLINE void weft_thread_run(weft_thread *thread, weft_context *context) {
    thread->context = context;
    thread->top = context->top;
    thread->ceiling = context->capacity ? context->stack + context->capacity : context->top;
}

// How many zones are open in the running context.
WEFT_ALWAYS_INLINE uint32_t weft_thread_depth(const weft_thread *thread) {
    return (uint32_t)(thread->top - thread->context->stack);
}

// The same for a context that may be parked.
WEFT_ALWAYS_INLINE uint32_t weft_thread_depth_of(const weft_thread *thread,
                                                 const weft_context *context) {
    return (uint32_t)((context == thread->context ? thread->top : context->top) - context->stack);
}

// The depth of a zone in the running context, from 1, or 0 if it is not open there.
static inline uint32_t weft_thread_find_zone(const weft_thread *thread, weft_zone zone) {
    uint32_t depth = weft_thread_depth(thread);
    while (depth && thread->context->stack[depth] != zone.id) {
        depth--;
    }
    return depth;
}

WEFT_ALWAYS_INLINE uint64_t weft_thread_new_token(weft_thread *thread, uint32_t tag) {
    return (uint64_t)++thread->zone_serial << 32 | tag;
}

// Zeroed if no zone is open.
WEFT_ALWAYS_INLINE weft_zone weft_thread_innermost_zone(const weft_thread *thread) {
    return (weft_zone){weft_thread_depth(thread) ? *thread->top : 0};
}

// The latest reading of the clock that the thread has recorded. Any thread may ask.
uint64_t weft_thread_latest_reading(const weft_thread *thread);

// Every thread's state is among the first `*count` of these. Of another's, read only the atomics.
weft_thread *weft_thread_slots(unsigned *count);
// The calling thread's, even while it is muted; or NULL.
weft_thread *weft_thread_own_slot(void);

weft_thread *weft_thread_claim(void);
void weft_thread_join(weft_thread *thread);
// Whether it has a stream that is not resting. A frame looks only at those that have.
void weft_thread_set_awake(weft_thread *thread, bool awake);
// The next such thread, of any session, or NULL. `after` is NULL for the first.
weft_thread *weft_threads_next_awake(const weft_thread *after);

// Has each thread run the recorder's `summons` in its next mark.
void weft_threads_summon(void);
// For a thread that is summoned or watched, or has a guest.
void weft_thread_answer(weft_thread *thread);
void weft_thread_check_guests(weft_thread *thread);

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
        weft_thread_close_short_path(thread);
    } else if (WEFT_UNLIKELY(atomic_load_explicit(&thread->session, memory_order_relaxed) !=
                             recorder->session)) {
        weft_thread_join(thread);
    } else if (WEFT_UNLIKELY(atomic_load_explicit(&thread->summoned, memory_order_relaxed) ||
                             atomic_load_explicit(&thread->watched, memory_order_relaxed) ||
                             thread->has_guest)) {
        weft_thread_answer(thread);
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
void weft_threads_close_short_paths(void);
bool weft_threads_stop(uint64_t deadline);
void weft_threads_forget_others(void);
void weft_threads_release(weft_recorder *recorder);
uint64_t weft_threads_latest_tick(const weft_recorder *recorder);
