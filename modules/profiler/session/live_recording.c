// The running session as a recording: its sections, channel switches and budgets, by frame.
#include "record/relay.h"
#include "session/session.h"

static uint64_t frame_in_progress(const weft_session *session) {
    return atomic_load(&session->collector.frames_marked);
}

static void note_channel_switch(void *context, const weft_site *switched, bool on) {
    weft_session *session = context;
    weft_history *history = &session->history;
    weft_switches *list =
        switched->kind == WEFT_SITE_PATTERN ? &history->mutes : &history->switches;
    if (!weft_switches_add(list, frame_in_progress(session), switched, on)) {
        weft_recorder_problem(&session->recorder, WEFT_PROBLEM_OUT_OF_MEMORY, 0);
    }
}

void weft_session_start_recording(weft_session *session) {
    session->history.sections.most = WEFT_MAX_LIVE_SECTIONS;
    session->history.switches.most = session->history.mutes.most = WEFT_MAX_LIVE_SWITCHES;
    session->recorder.channels.observe = note_channel_switch;
    session->recorder.channels.observe_context = session;
    session->recording = (weft_recording){.history = &session->history,
                                          .keeper = &session->keeper,
                                          .live = true,
                                          .name = "the history",
                                          .cut = ""};
}

bool weft_session_set_limits(weft_session *session, const weft_limit_list *limits) {
    const uint64_t frame = frame_in_progress(session);
    const weft_section_info section = weft_sections_at(&session->history.sections, frame);
    return weft_keeper_set_live_limits(&session->keeper, section.first_frame, frame, limits);
}

void weft_section(const char *name) {
    weft_session *session = (weft_session *)weft_recorder_hold();
    if (!session) {
        return;
    }
    if (session->recorder.relay) {
        session->recorder.relay->begin_section(name);
    }
    const weft_source source = {.name = name ? name : ""};
    const weft_section_start start = {
        .frame = frame_in_progress(session),
        .name = weft_recorder_site(&session->recorder, WEFT_SITE_SECTION, &source)};
    weft_batch_need_next(&session->batch);
    bool begun = weft_sections_add(&session->history.sections, start);
    begun = begun && weft_keeper_begin_section(&session->keeper, start.frame);
    if (!begun) {
        weft_recorder_problem(&session->recorder, WEFT_PROBLEM_OUT_OF_MEMORY, 0);
    }
    weft_session_let_go();
}
