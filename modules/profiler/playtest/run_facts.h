// Which run a capture is of, what that ran on, and how it ended.
#pragma once

#include "base/text.h"
#include "capture/capture.h"
#include "recording/death.h"

typedef struct weft_run_facts {
    const char *build; // "" if it does not say; it lasts as long as the capture
    char machine[4 * (WEFT_MAX_DETAIL_VALUE + 8)];
    weft_death death;      // its kind is WEFT_DEATH_NONE unless the run has died
    char death_cause[640]; // what deaths are grouped by, or ""
    // If the run is seen after this, the file is a copy that was made while it ran.
    int64_t dead_by_ns;
    int64_t end_ns; // of the file's last frame
} weft_run_facts;

// These set the error on failure.
bool weft_run_facts_read(const weft_capture *capture, weft_run_facts *out);
// The same for every capture of a run. It needs only the details.
bool weft_capture_identify_run(const weft_capture *capture, uint64_t *run);
// A hash of the bytes that the capture was opened from.
bool weft_capture_hash(const weft_capture *capture, uint64_t *out);

// "" if there is no such detail.
const char *weft_capture_detail(const weft_capture *capture, const char *key);
// Sixteen hexadecimal digits.
weft_short_text weft_format_id(uint64_t id);
