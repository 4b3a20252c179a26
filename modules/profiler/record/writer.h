// Appends events to a thread's stream. Call these only between entering and leaving the thread,
// with Weft running.
#pragma once

#include "record/event.h"
#include "record/thread.h"

// What restating a context takes, besides a word for each open zone.
enum { WEFT_RESTATE_WORDS = 4 };
// The most that the short path may write from a cursor that is before the limit.
enum { WEFT_SHORT_WORDS = 4 };

void weft_writer_reset(weft_thread *thread);
void weft_writer_close(weft_thread *thread);

bool weft_writer_refill(weft_thread *thread);
void weft_writer_open_short_path(weft_thread *thread);
void weft_writer_wake(weft_thread *thread);
uint64_t weft_writer_odd_stamp(weft_thread *thread, uint64_t reading, uint64_t origin);

WEFT_ALWAYS_INLINE uint64_t *weft_writer_cursor(const weft_thread *thread) {
    return atomic_load_explicit(&thread->cursor, memory_order_relaxed);
}

WEFT_ALWAYS_INLINE void weft_writer_publish(weft_thread *thread, uint64_t *cursor) {
    atomic_store_explicit(&thread->cursor, cursor, memory_order_release);
}

// Makes room for `words` and one weft_writer_tick. False means that the thread is in a gap.
WEFT_ALWAYS_INLINE bool weft_writer_reserve(weft_thread *thread, size_t words) {
    return WEFT_LIKELY(thread->limit - weft_writer_cursor(thread) >= (ptrdiff_t)words) ||
           weft_writer_refill(thread);
}

// Reads the clock, and returns the stamp for the next word.
WEFT_ALWAYS_INLINE uint64_t weft_writer_tick(weft_thread *thread) {
    const weft_timebase *timebase = &thread->recorder->timebase;
    const uint64_t origin = atomic_load_explicit(&timebase->origin, memory_order_acquire);
    const uint64_t now = weft_timebase_read(timebase);
    const uint64_t last = atomic_load_explicit(&thread->last, memory_order_relaxed);
    if (WEFT_UNLIKELY(now >> 32 != thread->epoch || now < last ||
                      origin != atomic_load_explicit(&thread->origin, memory_order_relaxed))) {
        return weft_writer_odd_stamp(thread, now, origin);
    }
    thread->clock_behind = false;
    atomic_store_explicit(&thread->last, now, memory_order_relaxed);
    return (uint32_t)now;
}

WEFT_ALWAYS_INLINE void weft_writer_put(weft_thread *thread, uint64_t word) {
    uint64_t *cursor = weft_writer_cursor(thread);
    *cursor = word;
    weft_writer_publish(thread, cursor + 1);
}

WEFT_ALWAYS_INLINE void weft_writer_put_pair(weft_thread *thread, uint64_t word, uint64_t payload) {
    uint64_t *cursor = weft_writer_cursor(thread);
    cursor[0] = word;
    cursor[1] = payload;
    weft_writer_publish(thread, cursor + 2);
}

// The most words that weft_writer_restate may write.
WEFT_ALWAYS_INLINE size_t weft_writer_restating(const weft_thread *thread,
                                                const weft_context *context) {
    return WEFT_RESTATE_WORDS + weft_thread_depth_of(thread, context);
}

// Tells the collector what it has missed of the running context: its name, and changes to its
// stack during a gap. The room has been reserved.
void weft_writer_restate(weft_thread *thread, weft_context *context);

// Each reserves its own room. An event that is not `timed` shares the time of the word before it.
void weft_writer_event(weft_thread *thread, weft_event_kind kind, uint32_t argument, uint64_t a,
                       uint64_t b, bool timed);
// Hides what is private in `text`, which it may change.
void weft_writer_text(weft_thread *thread, weft_event_kind kind, uint32_t argument, uint64_t a,
                      char *text);
