// The details that captures of the running session carry. live_capture.c keeps them.
#pragma once

#include "recording/details.h"
#include "session/session.h"

// As weft_session_hold, and the details then last until weft_shutdown has closed whatever is
// attached after this call.
weft_session *weft_live_details_hold(void);
void weft_live_details_copy(weft_details *out);
// `*version` is that of the details that the caller has, or 0. Returns whether it copied.
bool weft_live_details_copy_if_changed(weft_details *out, uint64_t *version);
