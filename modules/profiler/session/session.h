// Everything between weft_init and weft_shutdown: the recorder, the history, and the collector
// that joins them.
#pragma once

#include "history/collector.h"
#include "record/usage.h"
#include "recording/recording.h"
#include "session/batch.h"
#include "session/cost_meter.h"
#include "session/frame_places.h"
#include "session/host.h"
#include "session/since_reset.h"

// What closing an attachment is for, which decides whether the process's exit closes it.
typedef enum weft_attachment_duty {
    WEFT_SETTLES,      // closed unless a thread is stuck inside Weft
    WEFT_ENDS_FILES,   // always closed
    WEFT_FREES_MEMORY, // never closed, since another thread may still be reading it
} weft_attachment_duty;

// Something that lives no longer than the session, such as a GPU queue or a save in progress.
typedef struct weft_attachment {
    // Called by weft_shutdown, once nothing more can be recorded and a last collection has run.
    // weft_session_hold returns NULL by then, but the history can still be read.
    void (*close)(struct weft_attachment *attachment);
    weft_attachment_duty duty;
    struct weft_attachment *next;
} weft_attachment;

struct weft_watch_status;

typedef struct weft_session {
    weft_recorder recorder; // first, so that a pointer to it is a pointer to the session
    weft_memory memory;
    weft_allocator host_allocator;
    weft_history history;
    weft_collector collector;
    weft_collector_mode mode;
    weft_batch batch;
    weft_cost_meter cost_meter;
    // If set, seals the GPU's frames that have been waiting for the batch.
    void (*_Atomic catch_up_gpu)(void);
    weft_os_thread thread; // for WEFT_COLLECT_ON_THREAD
    bool has_thread;       // started, and not yet joined
    atomic_bool stopping;
    atomic_uint image_interval;
    _Atomic(const void *) frame_thread; // the weft_thread that last ended a frame; only compared

    // The watcher's, or NULL.
    void (*_Atomic frame_ends)(struct weft_session *session);
    void (*_Atomic frame_begins)(struct weft_session *session);
    // Set once the watcher has been asked for, so that its readers need not link it.
    int (*_Atomic watch_status)(struct weft_watch_status *out);

    weft_frame_places frame_places;
    weft_usage_meter usage;
    weft_since_reset since_reset;
    weft_keeper keeper;
    weft_recording recording; // all of the above, as readers take it

    weft_mutex attachments_lock;
    weft_attachment *attachments;
} weft_session;

// The running session, which weft_shutdown leaves alone until it is let go. Holds may nest.
// With none, it returns NULL and sets the error. It catches up, as below.
weft_session *weft_session_hold(void);
void weft_session_let_go(void);

// Brings the history up to the latest weft_frame, unless this is a callback with a lock held.
// A reader that holds only the recorder calls it. One on a thread of Weft's own counts itself among
// the batch's followers, for as long as it runs.
void weft_session_catch_up(weft_session *session);
// The same without the GPU's frames, and whatever locks are held but the collector's.
void weft_session_collect_batch(weft_session *session);

// Whether this process is a child of fork whose parent was running Weft. If so, it sets the error.
// Nothing can be held there, so only what works without a hold need ask.
bool weft_session_is_forked(void);

// For lifetime.c, which calls them in this order. Creating sets the error on failure.
weft_session *weft_session_create(const weft_config *config);
void weft_session_join_collector(weft_session *session);
void weft_session_release(weft_session *session);

// Attachments close newest first.
void weft_session_attach(weft_session *session, weft_attachment *attachment);
void weft_session_detach(weft_session *session, weft_attachment *attachment);

// Makes `recording` stand for the session, whose recorder, history and keeper are ready.
void weft_session_start_recording(weft_session *session);
// Sets the budgets of the current section and those after it, or the error.
bool weft_session_set_limits(weft_session *session, const weft_limit_list *limits);

// Nanoseconds since weft_init.
int64_t weft_session_now(weft_session *session);
// The time since `began`, a reading of that, was Weft's own, and so is no part of a hitch.
void weft_session_note_own_time(weft_session *session, int64_t began);
