// One thread's messages, for one listener.
#include "record/tap.h"

#include "record/thread.h"

static weft_tap_listener *_Atomic tap_listener;
static _Atomic(const weft_thread *) tapped_thread; // only compared

void weft_tap_open(weft_tap_listener *listener) {
    weft_thread *thread = weft_thread_enter();
    if (thread) {
        atomic_store(&tap_listener, listener);
        atomic_store(&tapped_thread, thread);
        weft_thread_leave(thread);
    }
}

void weft_tap_close(void) {
    atomic_store(&tapped_thread, NULL);
}

void weft_tap_offer(const weft_thread *thread, uint32_t style, const char *text) {
    if (atomic_load(&tapped_thread) != thread) {
        return;
    }
    weft_tap_listener *listener = atomic_load(&tap_listener);
    const uint64_t ticks = weft_thread_latest_reading(thread);
    listener(weft_timebase_ns(&thread->recorder->timebase, ticks), style, text);
}
