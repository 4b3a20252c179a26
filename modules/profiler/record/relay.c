// relay.h.
#include "record/relay.h"

#include "record/thread.h"

void weft_relay_event(const weft_thread *thread, uint32_t argument, weft_relayed_event event) {
    const weft_recorder *recorder = thread->recorder;
    const bool is_mark = event.kind <= WEFT_EVENT_JOB_WAIT_END || event.kind == WEFT_EVENT_ALLOCS ||
                         event.kind == WEFT_EVENT_FREES;
    if (!is_mark) {
        return;
    }
    if (event.kind == WEFT_EVENT_LABEL || event.kind == WEFT_EVENT_VALUE) {
        event.zone = thread->context->stack[argument + thread->context->capacity];
    } else if (argument) {
        const weft_site *site = weft_catalog_site(&recorder->catalog, argument);
        event.site_kind = (weft_site_kind)site->kind;
        event.source = &site->source;
    }
    // Its call stack stays behind.
    event.kind = event.kind == WEFT_EVENT_ALLOC ? WEFT_EVENT_ALLOCS : event.kind;
    recorder->relay->event(&event);
}
