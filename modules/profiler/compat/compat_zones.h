// The short path of a zone, for the callers here that must not pay for one more call.
#pragma once

#include "compat/compat_start.h"
#include "record/short_path.h"

// False if it needs the general path, as a site does at its first use in a session.
WEFT_ALWAYS_INLINE bool weft_compat_short_begin(const weft_site_ *site, weft_zone *zone) {
    weft_short_mark mark;
    if (!weft_short_enter(&mark)) {
        return false;
    }
    uint64_t *top = mark.thread->top;
    if (WEFT_UNLIKELY(top == mark.thread->ceiling) || !weft_short_tick_at(&mark, site)) {
        weft_thread_leave(mark.thread);
        return false;
    }
    *zone = weft_short_put_begin(&mark, top, weft_short_word_at(&mark, site));
    weft_short_finish(&mark, 1);
    return true;
}

// Ends the innermost zone, and leaves the thread either way.
WEFT_ALWAYS_INLINE bool weft_compat_short_pop(weft_short_mark *mark) {
    if (!weft_short_tick(mark)) {
        weft_thread_leave(mark->thread);
        return false;
    }
    *mark->cursor = weft_short_word(mark) | WEFT_OP_END;
    mark->thread->top--;
    weft_short_finish(mark, 1);
    return true;
}

WEFT_ALWAYS_INLINE bool weft_compat_short_end(weft_zone zone) {
    weft_short_mark mark;
    if (!weft_short_enter(&mark)) {
        return false;
    }
    if (WEFT_UNLIKELY(*mark.thread->top != zone.id)) {
        weft_thread_leave(mark.thread);
        return false;
    }
    return weft_compat_short_pop(&mark);
}
