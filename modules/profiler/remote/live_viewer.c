// <weft/viewer.h>: the one server of the running session.
#include <weft/viewer.h>

#include "base/error.h"
#include "base/privacy.h"
#include "base/text.h"
#include "record/tap.h"
#include "remote/web_server.h"
#include "saving/live_details.h"
#include "session/session.h"

static struct {
    weft_mutex lock; // for starting and stopping
    bool serving, attached;
    weft_attachment attachment;
    weft_session *session;
    weft_subject subject;
    weft_server server;
} live_viewer = {.lock = WEFT_MUTEX_INIT, .server.inbox.lock = WEFT_MUTEX_INIT};

// They last as long as the session, for a page that comes back to a later server.
static weft_replies live_replies = {.lock = WEFT_MUTEX_INIT};
static _Atomic uint64_t frame_of_commands;

static void close_live_viewer(weft_attachment *attachment) {
    (void)attachment;
    weft_viewer_stop();
    weft_replies_clear(&live_replies);
    live_viewer.attached = false;
}

// The caller holds the lock.
static bool start_live_viewer(weft_session *session, const weft_viewer_config *config) {
    if (live_viewer.serving) {
        return weft_fail("the viewer is already being served, on port %u", live_viewer.server.port);
    }
    if (!live_viewer.attached) {
        live_viewer.attached = true;
        live_viewer.attachment.close = close_live_viewer;
        weft_session_attach(session, &live_viewer.attachment);
    }
    // Opening a growing recording reads nothing, and so cannot fail.
    weft_subject_open(&live_viewer.subject, &(weft_page_scope){.recording = &session->recording},
                      NULL);
    live_viewer.subject.commands = config->commands;
    live_viewer.subject.replies = &live_replies;
    live_viewer.serving = weft_server_start(&live_viewer.server, &live_viewer.subject, config);
    const char *token = live_viewer.server.guard.token;
    weft_secret_add(token, strlen(token), WEFT_SECRET_CERTAIN);
    if (!live_viewer.serving) {
        weft_subject_close(&live_viewer.subject);
    }
    live_viewer.session = session;
    atomic_fetch_add(&session->batch.followers, live_viewer.serving);
    return live_viewer.serving;
}

int weft_viewer_start(const weft_viewer_config *given) {
    weft_viewer_config config = given ? *given : (weft_viewer_config){0};
    weft_session *session = weft_live_details_hold();
    if (!session) {
        return -1;
    }
    weft_mutex_lock(&live_viewer.lock);
    const bool started = start_live_viewer(session, &config);
    weft_mutex_unlock(&live_viewer.lock);
    weft_session_let_go();
    return started ? 0 : -1;
}

void weft_viewer_stop(void) {
    if (weft_session_is_forked()) {
        return;
    }
    weft_mutex_lock(&live_viewer.lock);
    if (live_viewer.serving) {
        weft_server_stop(&live_viewer.server);
        weft_subject_close(&live_viewer.subject);
        live_viewer.serving = false;
        atomic_fetch_sub(&live_viewer.session->batch.followers, 1);
    }
    weft_mutex_unlock(&live_viewer.lock);
}

void weft_viewer_status_get(weft_viewer_status *out) {
    weft_viewer_status status = {0};
    weft_mutex_lock(&live_viewer.lock);
    if (live_viewer.serving && !weft_session_is_forked()) {
        status.serving = true;
        status.viewers = atomic_load(&live_viewer.server.viewers);
        memcpy(status.address, live_viewer.server.address, sizeof status.address);
    }
    weft_mutex_unlock(&live_viewer.lock);
    if (out) {
        *out = status;
    }
}

bool weft_viewer_is_connected(void) {
    return atomic_load(&live_viewer.server.viewers) != 0 && !weft_session_is_forked();
}

static void keep_reply(int64_t time_ns, uint32_t style, const char *text) {
    weft_reply reply = {.time = time_ns, .frame = atomic_load(&frame_of_commands), .style = style};
    weft_text_copy(reply.text, sizeof reply.text, text);
    weft_replies_keep(&live_replies, &reply);
}

static void note_frame_of_commands(void) {
    weft_session *session = weft_session_hold();
    if (session) {
        atomic_store(&frame_of_commands, weft_history_frames(&session->history).end);
        weft_session_let_go();
    }
}

// Only those that were waiting, so that a page that keeps sending cannot hold up the frame.
void weft_viewer_run_commands(void (*run)(void *context, const char *line), void *context) {
    char line[WEFT_QUEUED_LINE_SIZE];
    unsigned left = atomic_load(&live_viewer.server.inbox.count);
    if (!run || !left || weft_session_is_forked()) {
        return;
    }
    note_frame_of_commands();
    weft_tap_open(keep_reply);
    for (; left && weft_line_queue_take(&live_viewer.server.inbox, line); left--) {
        run(context, line);
    }
    weft_tap_close();
}

void weft_viewer_complete(void (*complete)(void *context, const char *line,
                                           weft_viewer_completion *out),
                          void *context) {
    if (complete && !weft_session_is_forked()) {
        weft_completer_serve(&live_viewer.server.completer, complete, context);
    }
}
