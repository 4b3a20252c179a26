// Some frames of a running program as a recording that no longer changes, for a reader that takes
// its time while the history moves on.
#pragma once

#include "recording/recording.h"

// It points into itself, so it must not be moved.
typedef struct weft_held_recording {
    weft_block_source source; // first, so that a pointer to it is a pointer to the whole
    weft_recording recording;
    weft_keeper keeper;
    weft_hold hold; // until the snapshot has been made of it
    weft_range range;
    weft_snapshot snapshot;
} weft_held_recording;

// Holds `range` of `blocks`, which is the original's history or an excerpt's, and copies the
// hitches of those frames into `memory`. It reads no block. Sets the error on failure. Release it
// in any case, after every snapshot of it.
bool weft_recording_hold(weft_held_recording *held, const weft_recording *original,
                         weft_history *blocks, weft_range range, weft_memory *memory);
bool weft_held_recording_has_frames(const weft_held_recording *held);
// Lists the frames, on any thread, after which it can be read if it has any. Sets the error on
// failure.
bool weft_held_recording_open(weft_held_recording *held);
void weft_held_recording_release(weft_held_recording *held);
