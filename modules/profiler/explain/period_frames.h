// What the frames around one say of the period that it is in.
#pragma once

#include "explain/baseline.h"
#include "explain/period.h"

// Each `frame` indexes the snapshot's frames.

// Whether a frame in a lasting period stands out from `around`, the frames of that period near it.
bool weft_frame_is_spike(const weft_snapshot *snapshot, size_t frame, const weft_baseline *around,
                         const weft_period *period);

// The burst or spiral that the frame is part of, where frames usually take `usual_ns`. Its kind is
// WEFT_PERIOD_NONE if there is none.
weft_period weft_burst_around(const weft_snapshot *snapshot, size_t frame, int64_t usual_ns);
// The number of the first of its frames that is a fair part of it.
uint64_t weft_burst_leading_frame(const weft_snapshot *snapshot, const weft_period *burst);

// The zone that, after the period's first frame, is called about as many more times as that frame
// was longer, and takes most of the extra time of the next frame and of `later`. 0 if there is
// none, or the snapshot lacks those frames.
uint32_t weft_catch_up_zone(const weft_snapshot *snapshot, const weft_period *period,
                            uint64_t later);
