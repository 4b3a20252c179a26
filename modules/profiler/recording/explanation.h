// Explaining a frame of a recording, with the slow period that it is in.
#pragma once

#include "explain/explain.h"
#include "recording/recording.h"

// The frames that some findings were made from. A zeroed one is empty.
typedef struct weft_explained_frames {
    const weft_snapshot *snapshot; // which the findings' indices of blocks are for
    weft_snapshot reference, joined;
} weft_explained_frames;

// `frame` indexes the frames of `snapshot`, which is as weft_recording_pin_frame gives it, or has
// more. `kept` may be NULL; otherwise release it in any case, before `snapshot`. Sets the error on
// failure.
bool weft_recording_explain(const weft_recording *recording, const weft_snapshot *snapshot,
                            size_t frame, weft_memory *memory, weft_findings *findings,
                            weft_explained_frames *kept);
void weft_explained_frames_release(weft_explained_frames *frames);

// Finds the earliest step that the frame is in and only catches up with, or else NULL. A spiral
// may go on to make steps and rises of its own. Sets the error on failure.
bool weft_recording_spiral(const weft_recording *recording, const weft_period_list *periods,
                           const weft_snapshot *snapshot, size_t frame, const weft_period **out);
// The hitch of several frames that a frame is part of. `usual_ns` is the median around it.
weft_period weft_recording_burst(const weft_recording *recording, const weft_snapshot *snapshot,
                                 size_t frame, int64_t usual_ns);
