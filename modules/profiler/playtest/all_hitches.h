// Every hitch of a capture, where its author's list had no room for them all.
#pragma once

#include "recording/recording.h"

typedef struct weft_found_hitch {
    weft_hitch hitch;
    bool is_listed; // otherwise it was found by the default rule, with Weft's own time left in
} weft_found_hitch;

typedef WEFT_ARRAY(weft_found_hitch) weft_found_hitches;

// Fills an empty `out`, in order of frame. Sets the error on failure. Release `out` in any case.
bool weft_recording_all_hitches(const weft_recording *recording, const weft_period_list *periods,
                                weft_memory *memory, weft_found_hitches *out);

// The length that a hitch stands out from. A running median lags behind the start of a slow period.
int64_t weft_hitch_usual_ns(const weft_hitch *hitch, const weft_period_list *periods);
