// own_work.h.
#include "kit/own_work.h"

#include "session/session.h"

weft_own_work weft_own_work_begin(const char *name) {
    weft_session *session = (weft_session *)weft_recorder_hold();
    if (!session) {
        return (weft_own_work){.began = -1};
    }
    const int64_t began = weft_session_now(session);
    weft_recorder_let_go();
    return (weft_own_work){
        weft_zone_begin(&(weft_source){.channel = WEFT_OWN_CHANNEL, .name = name}), began};
}

void weft_own_work_end(weft_own_work work) {
    weft_zone_end(work.zone);
    weft_session *session = work.began >= 0 ? (weft_session *)weft_recorder_hold() : NULL;
    if (session) {
        weft_session_note_own_time(session, work.began);
        weft_recorder_let_go();
    }
}
