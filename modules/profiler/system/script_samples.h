// Samples of an interpreter's stack, which join those of the system in the history.
#pragma once

#include "session/session.h"

typedef struct weft_script_sample {
    const uint32_t *sites; // of kind WEFT_SITE_CODE, innermost first
    size_t depth;
    int64_t time;       // it is dropped if its block has been sealed
    uint32_t weight_ns; // the time that it stands for
    uint32_t period_ns; // the usual weight
} weft_script_sample;

// The session is held for both. The first may be left out, and saves the second from starting a
// thread. It sets the error on failure.
bool weft_script_samples_prepare(weft_session *session);
// For the calling thread.
void weft_script_samples_add(weft_session *session, const weft_script_sample *sample);
