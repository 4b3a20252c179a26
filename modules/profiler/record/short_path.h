// The short path, which each frequent mark tries first. It takes no lock, and falls back on the
// general path for anything unusual: a new site, a full chunk or stack, a new epoch, a custom
// clock, a sink, or misuse. It does not check that the clock goes forward; the collector does.
#pragma once

#include "record/writer.h"

// What a mark on the short path has learnt so far.
typedef struct weft_short_mark {
    weft_thread *thread;
    uint64_t *cursor; // with room for WEFT_SHORT_WORDS
    uint64_t stamp;
} weft_short_mark;

// If true, the session is running until weft_thread_leave, which follows.
WEFT_ALWAYS_INLINE bool weft_short_enter(weft_short_mark *mark) {
    weft_thread *thread = mark->thread = weft_thread_at_once;
    if (WEFT_UNLIKELY(weft_atomic_is_set(&thread->busy))) {
        return false;
    }
    weft_thread_set_busy(thread);
    mark->cursor = weft_writer_cursor(thread);
    if (WEFT_LIKELY(weft_atomic_is_above(&thread->short_limit, (uintptr_t)mark->cursor))) {
        return true;
    }
    weft_thread_leave(thread);
    return false;
}

// Takes up a mark that has entered. After a call, this is cheaper than keeping it in registers.
WEFT_ALWAYS_INLINE weft_short_mark weft_short_resume(weft_thread *thread) {
    return (weft_short_mark){.thread = thread, .cursor = weft_writer_cursor(thread)};
}

// Reads the clock. False in a new epoch.
WEFT_ALWAYS_INLINE bool weft_short_tick(weft_short_mark *mark) {
    const weft_cpu_halves now = weft_cpu_ticks_in_halves();
    mark->stamp = now.lower;
    return WEFT_LIKELY(now.upper == mark->thread->epoch);
}

// The same, and in the same comparison false if the site is not registered with this session.
WEFT_ALWAYS_INLINE bool weft_short_tick_at(weft_short_mark *mark, const weft_site_ *site) {
    const weft_cpu_halves now = weft_cpu_ticks_in_halves();
    mark->stamp = now.lower;
    return WEFT_LIKELY(weft_atomic_or_into(now.upper, (const _Atomic uint64_t *)&site->key) ==
                       mark->thread->key);
}

// The mark's first word, with a tag of 0. From here on the mark must be written.
WEFT_ALWAYS_INLINE uint64_t weft_short_word(const weft_short_mark *mark) {
    atomic_store_explicit(&mark->thread->stamp, (uint32_t)mark->stamp, memory_order_relaxed);
    return mark->stamp << 32;
}

// The same with the tag of a registered site.
WEFT_ALWAYS_INLINE uint64_t weft_short_word_at(const weft_short_mark *mark,
                                               const weft_site_ *site) {
    return weft_atomic_or_into(weft_short_word(mark), (const _Atomic uint64_t *)&site->tag);
}

// The same with an argument.
WEFT_ALWAYS_INLINE uint64_t weft_short_word_of(const weft_short_mark *mark, uint32_t argument) {
    return weft_short_word(mark) | argument << WEFT_OP_BITS;
}

// The word that begins a zone at a site with this number.
WEFT_ALWAYS_INLINE uint64_t weft_short_begin_word(const weft_short_mark *mark, uint32_t site) {
    return weft_short_word(mark) | (mark->thread->zone_tag + (site << WEFT_OP_BITS));
}

// Publishes the words at the cursor, and leaves the thread.
WEFT_ALWAYS_INLINE void weft_short_finish(const weft_short_mark *mark, size_t words) {
    weft_atomic_advance(&mark->thread->cursor, mark->cursor, words);
    weft_thread_leave(mark->thread);
}

// Puts an event's three words `offset` after the cursor. `word` has its stamp and argument.
WEFT_ALWAYS_INLINE void weft_short_put_event(const weft_short_mark *mark, size_t offset,
                                             uint64_t word, weft_event_kind kind, uint64_t a,
                                             uint64_t b) {
    WEFT_PREFETCH(mark->cursor, 256);
    mark->cursor[offset] = word + WEFT_OP_EVENT + kind;
    mark->cursor[offset + 1] = a;
    mark->cursor[offset + 2] = b;
}

// The whole of an event at a static site. False if it needs the general path.
WEFT_ALWAYS_INLINE bool weft_short_event_at(const weft_site_ *site, weft_event_kind kind,
                                            uint64_t a, uint64_t b) {
    weft_short_mark mark;
    if (!weft_short_enter(&mark)) {
        return false;
    }
    if (!weft_short_tick_at(&mark, site)) {
        weft_thread_leave(mark.thread);
        return false;
    }
    weft_short_put_event(&mark, 0, weft_short_word_at(&mark, site), kind, a, b);
    weft_short_finish(&mark, 3);
    return true;
}

// The token of the zone that `word` begins.
WEFT_ALWAYS_INLINE uint64_t weft_short_token(const weft_short_mark *mark, uint64_t word) {
    return WEFT_CPU_TICKS_ARE_UNIQUE ? word : weft_thread_new_token(mark->thread, (uint32_t)word);
}

// Puts the word that begins a zone at the cursor, and its token above `top`, which has room.
WEFT_ALWAYS_INLINE weft_zone weft_short_put_begin(const weft_short_mark *mark, uint64_t *top,
                                                  uint64_t word) {
    // The collector read this chunk last, perhaps on another core.
    WEFT_PREFETCH(mark->cursor, 256);
    *mark->cursor = word;
    top[1] = weft_short_token(mark, word);
    const weft_zone zone = {top[1]};
    atomic_signal_fence(memory_order_seq_cst); // so that the next line is one addition to memory
    mark->thread->top++;
    return zone;
}
