// Weighing a slow frame against the slow periods, to find what is most worth explaining.
#pragma once

#include "recording/recording.h"

// The frame that would be explained if there were no periods. A zeroed one is none.
typedef struct weft_suspect {
    bool exists;
    uint64_t frame;
    int64_t begin_ns, excess_ns;
} weft_suspect;

// Each replaces `*suspect` with a typical frame of a lasting period, where that matters more, or
// else with the frame that its hitch began in. They set the error on failure.
// For F4, which is about the last few seconds of the section that begins with `first_frame`:
bool weft_weigh_latest_period(const weft_recording *recording, uint64_t first_frame,
                              weft_suspect *suspect);
// For the frames of `range` in sections called `name`, or with NULL in all:
bool weft_weigh_worst_period(const weft_recording *recording, weft_range range, const char *name,
                             weft_suspect *suspect);
// For one lasting period, whatever it weighs. `*suspect` stays if none of its frames is left.
bool weft_choose_frame_of_period(const weft_recording *recording, const weft_period *period,
                                 weft_suspect *suspect);
