// Whether a recording ends in a frame that has hung.
#pragma once

#include "recording/recording.h"

// A frame that is this long has hung even outside any zone.
#define WEFT_HUNG_ANYWHERE_NS INT64_C(2000000000)

// Its last frame has not ended, and the thread that should end it has long been in one zone or one
// wait for a lock. A program that has only stopped ending frames has not hung.
bool weft_recording_ends_hung(const weft_recording *recording, uint64_t *frame);
