// <weft/explain.h> for the running session, apart from saving hitches.
#include "base/error.h"
#include "explain/explain.h"
#include "record/relay.h"
#include "recording/explanation.h"
#include "session/session.h"

static bool summarise_findings(const weft_findings *findings, weft_memory *memory,
                               weft_explanation *out) {
    const int64_t *state_ns = findings->path.state_ns;
    *out = (weft_explanation){.frame = findings->frame,
                              .duration_ns = findings->end - findings->begin,
                              .median_ns = findings->median_ns,
                              .verdict = findings->verdict,
                              .cause_count = (uint32_t)findings->cause_count,
                              .running_ns = state_ns[WEFT_STRETCH_RUNNING],
                              .queued_ns = state_ns[WEFT_STRETCH_QUEUED],
                              .blocked_ns = state_ns[WEFT_STRETCH_BLOCKED],
                              .unknown_ns = state_ns[WEFT_STRETCH_UNKNOWN]};
    weft_buffer text = {.memory = memory};
    weft_findings_print(findings, &text);
    weft_text_copy(out->text, sizeof out->text, weft_buffer_text(&text));
    const bool printed = !text.failed;
    weft_buffer_release(&text);
    return printed || weft_fail("cannot explain the frame: out of memory");
}

int weft_explain(uint64_t frame, weft_explanation *out, weft_cause *causes, size_t capacity) {
    weft_session *session = weft_session_hold();
    if (!session) {
        return -1;
    }
    // A watchdog may be asking about a frame that has hung, which no weft_frame will collect.
    const void *frame_thread = atomic_load(&session->frame_thread);
    if (frame_thread && frame_thread != weft_this_thread) {
        weft_collect();
    }
    const int64_t began = weft_session_now(session);
    weft_stacks_settle(&session->recorder.catalog.stacks);
    if (frame_thread == weft_this_thread) {
        weft_session_note_own_time(session, began);
    }
    weft_memory *memory = &session->memory;
    weft_snapshot snapshot = {0};
    size_t index;
    weft_explanation summary;
    weft_findings *findings = weft_memory_allocate_zeroed(memory, sizeof *findings);
    if (!findings) {
        weft_fail("cannot explain the frame: out of memory");
    }
    bool done = findings != NULL;
    done = done && weft_recording_pin_frame(&session->recording, &snapshot, frame, &index);
    done = done &&
           weft_recording_explain(&session->recording, &snapshot, index, memory, findings, NULL);
    done = done && summarise_findings(findings, memory, &summary);
    if (done && out) {
        *out = summary;
    }
    for (size_t i = 0; done && causes && i < WEFT_MIN(capacity, findings->cause_count); i++) {
        causes[i] = findings->causes[i];
    }
    if (findings) {
        weft_findings_release(findings, memory);
    }
    weft_memory_release(memory, findings, sizeof *findings);
    weft_snapshot_release(&snapshot);
    weft_session_let_go();
    return done ? 0 : -1;
}

int weft_hitch_configure(const weft_hitch_config *given) {
    weft_session *session = weft_session_hold();
    if (!session) {
        return -1;
    }
    weft_hitch_config config = given ? *given : (weft_hitch_config){0};
    const bool done = weft_keeper_configure(&session->keeper, config);
    weft_session_let_go();
    return done ? 0 : -1;
}

int weft_hitch_keep(const char *note) {
    weft_session *session = weft_session_hold();
    if (!session) {
        return -1;
    }
    const bool taken =
        weft_keeper_request(&session->keeper, atomic_load(&session->collector.frames_marked), note);
    weft_session_let_go();
    return taken ? 0 : -1;
}

void weft_hitch_excuse(void) {
    weft_session *session = weft_session_hold();
    if (session) {
        atomic_store(&session->collector.excusing, true);
        if (session->recorder.relay) {
            session->recorder.relay->excuse_frame();
        }
        weft_session_let_go();
    }
}

size_t weft_hitch_list(weft_hitch *out, size_t capacity) {
    weft_session *session = weft_session_hold();
    if (!session) {
        return 0;
    }
    weft_keeper *keeper = &session->keeper;
    weft_mutex_lock(&keeper->lock);
    const size_t count = keeper->hitches.count, stored = out ? WEFT_MIN(capacity, count) : 0;
    for (size_t i = 0; i < stored; i++) {
        out[i] = keeper->hitches.items[count - stored + i];
    }
    weft_mutex_unlock(&keeper->lock);
    weft_session_let_go();
    return count;
}

void weft_hitch_clear(void) {
    weft_session *session = weft_session_hold();
    if (session) {
        weft_keeper_clear(&session->keeper);
        weft_session_let_go();
    }
}

int weft_budgets_set(const weft_budget *budgets, size_t count) {
    weft_session *session = weft_session_hold();
    if (!session) {
        return -1;
    }
    weft_limit_list limits = {0};
    bool done = true;
    for (size_t i = 0; done && budgets && i < count; i++) {
        done = weft_limits_add(&limits, &session->memory, &budgets[i], 0);
    }
    done = done && weft_session_set_limits(session, &limits);
    weft_array_release(&session->memory, &limits);
    weft_session_let_go();
    return done ? 0 : -1;
}
