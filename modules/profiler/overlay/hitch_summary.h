// A hitch's first cause in one line, for the list of hitches and for a notice.
#pragma once

#include "overlay/feed.h"

typedef struct weft_hitch_summary {
    bool found; // a cause stands out
    char text[160];
} weft_hitch_summary;

// Whether the frame's GPU results have had time to come.
bool weft_hitch_is_settled(const weft_recording *recording, const weft_hitch *hitch);
// `frame` indexes `snapshot`, which is as weft_recording_pin_frame gives it.
weft_hitch_summary weft_summarise_hitch(const weft_feed *feed, const weft_snapshot *snapshot,
                                        size_t frame);
