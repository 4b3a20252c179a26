// weft_section.
#include "session/session.h"

void weft_section(const char *name) {
    weft_session *session = (weft_session *)weft_recorder_hold();
    if (!session) {
        return;
    }
    const weft_source source = {.name = name ? name : ""};
    const weft_section_start start = {
        .frame = atomic_load(&session->collector.frames_marked),
        .name = weft_recorder_site(&session->recorder, WEFT_SITE_SECTION, &source)};
    if (!weft_sections_add(&session->history.sections, start)) {
        weft_recorder_problem(&session->recorder, WEFT_PROBLEM_OUT_OF_MEMORY, 0);
    }
    weft_session_let_go();
}
