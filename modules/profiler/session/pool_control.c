// Switching memory pools off and on.
#include "session/session.h"

static void note_pool_switch(void *session, uint32_t pool, bool on) {
    weft_pool_ledger_switch(&((weft_session *)session)->history.pools, pool, on);
}

void weft_pool_enable(const char *pattern, bool enabled) {
    weft_session *session = pattern ? (weft_session *)weft_recorder_hold() : NULL;
    if (!session) {
        return;
    }
    weft_collect(); // so that the ledger has the marks from before the switch first
    if (!weft_pool_switches_set(&session->recorder.pool_switches, pattern, enabled,
                                note_pool_switch, session)) {
        weft_recorder_problem(&session->recorder, WEFT_PROBLEM_OUT_OF_MEMORY, 0);
    }
    weft_session_let_go();
}

bool weft_pool_is_enabled(const char *pool) {
    weft_recorder *recorder = pool ? weft_recorder_hold() : NULL;
    if (!recorder) {
        return false;
    }
    const bool on = weft_pool_switches_allow(&recorder->pool_switches, pool);
    weft_recorder_let_go();
    return on;
}
