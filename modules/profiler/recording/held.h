// Some frames of a running program as a recording that no longer changes, for a reader that takes
// its time while the history moves on.
#pragma once

#include "recording/recording.h"

// It points into itself, so it must not be moved.
typedef struct weft_held_recording {
    weft_block_source source; // first, so that a pointer to it is a pointer to the whole
    weft_recording recording;
    weft_keeper keeper;
    weft_snapshot snapshot;
} weft_held_recording;

// Pins `range` of `blocks`, which is the original's history or an excerpt's, and copies the hitches
// of those frames into `memory`. Without any frames it is not to be read. Sets the error on
// failure. Release it in any case, after every snapshot of it.
bool weft_recording_hold(weft_held_recording *held, const weft_recording *original,
                         weft_history *blocks, weft_range range, weft_memory *memory);
void weft_held_recording_release(weft_held_recording *held);
