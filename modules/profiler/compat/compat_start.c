// compat_start.h.
#include "compat/compat_start.h"

#include "compat/compat_loader.h"
#include "compat/compat_names.h"
#include "saving/whole_run.h"
#include "session/process.h"
#include "session/session.h"

#include <stdio.h>

// Another thread's marks wait for the start, but not for ever: it may need a lock that they hold.
#define START_PATIENCE_NS UINT64_C(5000000000)

atomic_bool weft_compat_has_started;
static _Atomic uint64_t compat_start_began;       // in nanoseconds, or 0
static WEFT_THREAD_LOCAL bool is_starting_compat; // the program's malloc may make marks
static atomic_bool is_capturing_run;

void weft_compat_complain(const char *what, const char *why) {
    fprintf(stderr, "weft: %s: %s\n", what, why);
}

static void finish_run_capture(weft_attachment *attachment) {
    (void)attachment;
    if (atomic_exchange(&is_capturing_run, false) && !weft_whole_run_finish()) {
        weft_compat_complain("WEFT_CAPTURE was not saved", weft_last_error());
    }
}

static void begin_run_capture(void) {
    static weft_attachment attachment = {.close = finish_run_capture, .duty = WEFT_ENDS_FILES};
    static weft_capture_place place; // too large for a fiber's stack
    const char *path = weft_compat_capture_path();
    weft_session *session = path && *path ? weft_session_hold() : NULL;
    if (!session) {
        return;
    }
    if (weft_whole_run_start(path, &place)) {
        atomic_store(&is_capturing_run, true);
        weft_session_attach(session, &attachment);
        if (place.notice[0]) {
            weft_compat_complain("WEFT_CAPTURE", place.notice);
        }
    } else {
        weft_compat_complain("WEFT_CAPTURE is ignored", weft_last_error());
    }
    weft_session_let_go();
}

void weft_compat_tend_capture(void) {
    if (atomic_load_explicit(&is_capturing_run, memory_order_relaxed)) {
        weft_whole_run_keep_up();
    }
}

void weft_compat_apply_policies(void) {
    const weft_recorder *recorder = weft_recorder_hold();
    if (!recorder) {
        return;
    }
    for (weft_compat_name_ *channel = weft_compat_first_listed(WEFT_COMPAT_OFF_CHANNEL); channel;
         channel = atomic_load(&channel->next_listed)) {
        if (atomic_load(&channel->id) != recorder->session) {
            weft_channel_set_policy(channel->site.source.name, WEFT_OFF_BY_DEFAULT);
            atomic_store(&channel->id, recorder->session);
        }
    }
    weft_recorder_let_go();
}

static void prepare_compat_session(void) {
    weft_compat_apply_policies();
    begin_run_capture();
}

WEFT_OUT_OF_LINE void weft_compat_start_(void) {
    if (WEFT_LIKELY(atomic_load_explicit(&weft_compat_has_started, memory_order_acquire))) {
        return;
    }
    // Inside a call of Weft's, the mark is ignored, and a later one does this.
    if (WEFT_OWN_COPY(is_starting_compat) || weft_recorder_is_in_call()) {
        return;
    }
    uint64_t began = 0;
    if (!atomic_compare_exchange_strong(&compat_start_began, &began, weft_os_monotonic_ns())) {
        while (!atomic_load(&weft_compat_has_started) &&
               weft_os_monotonic_ns() < began + START_PATIENCE_NS) {
            weft_os_sleep_us(100);
        }
        return;
    }
    WEFT_OWN_COPY(is_starting_compat) = true;
    if (weft_lifetime_begin_unasked(prepare_compat_session)) {
        prepare_compat_session();
    } else if (!weft_session_is_forked()) {
        weft_compat_complain("nothing is recorded", weft_last_error());
    }
    atomic_store(&weft_compat_has_started, true);
    WEFT_OWN_COPY(is_starting_compat) = false;
}

uint64_t weft_compat_now_ns_(void) {
    return weft_os_monotonic_ns();
}

uint64_t weft_compat_thread_id_(void) {
    return weft_os_thread_id();
}
