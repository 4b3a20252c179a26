// The marks of a memory pool. Their macros have tested its gate, unless the site is new.
#include "record/short_path.h"

static WEFT_NOINLINE void record_in_pool(weft_site_ *site, uint64_t a, uint64_t b,
                                         weft_event_kind kind) {
    weft_thread *thread = weft_thread_enter();
    if (!thread) {
        return;
    }
    const uint32_t pool = weft_recorder_register(thread->recorder, WEFT_SITE_POOL, site);
    if (pool && weft_pool_switches_is_on(&thread->recorder->pool_switches, pool)) {
        weft_writer_event(thread, kind, pool, a, b, true);
    }
    weft_thread_leave(thread);
}

// For a mark that has entered, and has its fields at the cursor.
static WEFT_NOINLINE void start_again_in_pool(weft_site_ *site, weft_event_kind kind) {
    const weft_short_mark mark = weft_short_resume(weft_this_thread);
    const uint64_t a = mark.cursor[1], b = kind == WEFT_EVENT_FREE ? 0 : mark.cursor[2];
    weft_thread_leave(mark.thread);
    record_in_pool(site, a, b, kind);
}

// The fields are stored before the clock is read, which then finds their registers free. A single
// free has no `b`, and leaves its word as it is.
WEFT_ALWAYS_INLINE void mark_in_pool(weft_site_ *site, uint64_t a, uint64_t b,
                                     weft_event_kind kind) {
    weft_short_mark mark;
    if (!weft_short_enter(&mark)) {
        record_in_pool(site, a, b, kind);
        return;
    }
    if (kind != WEFT_EVENT_FREE) {
        WEFT_PREFETCH(mark.cursor, 256);
        mark.cursor[2] = b;
    }
    mark.cursor[1] = a;
    if (!weft_short_tick_at(&mark, site)) {
        start_again_in_pool(site, kind);
        return;
    }
    mark.cursor[0] = weft_short_word_at(&mark, site) + WEFT_OP_EVENT + kind;
    weft_short_finish(&mark, 3);
}

WEFT_OUT_OF_LINE void weft_alloc_(weft_site_ *pool, uint64_t address, uint64_t size) {
    mark_in_pool(pool, address, size, WEFT_EVENT_ALLOCS);
}

WEFT_OUT_OF_LINE void weft_free_(weft_site_ *pool, uint64_t address) {
    mark_in_pool(pool, address, 0, WEFT_EVENT_FREE);
}

// A range that would pass the last address ends there.
WEFT_OUT_OF_LINE void weft_free_range_(weft_site_ *pool, uint64_t address, uint64_t size) {
    const uint64_t last =
        size <= UINT64_MAX - address && size != UINT64_MAX ? address + size - 1 : UINT64_MAX;
    if (size) {
        mark_in_pool(pool, address, last, WEFT_EVENT_FREES);
    }
}
