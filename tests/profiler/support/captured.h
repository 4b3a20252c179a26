// Scratch files for captures, and ways to compare what was opened with what was recorded.
#pragma once

#include "tests/profiler/support/scripted.h"

#include "capture/capture.h"
#include "query/contents.h"
#include "query/distribution.h"

// As cmocka group fixtures. The teardown removes the folder with what is in it.
int scratch_setup(void **state);
int scratch_teardown(void **state);
// Valid until the next call but three.
const char *scratch(const char *name);
size_t scratch_file_count(void);

// Fails the test if it does not open.
weft_capture *open_capture(const char *path);
weft_capture *save_and_open(void);
// Fails the test unless it is refused with a message that holds `cause`.
void assert_refused(const char *path, const char *cause);
void assert_last_error_has(const char *text);

// Rewrites a capture's history to `path` with no compression.
void write_plain_copy(weft_capture *capture, const char *path);

// These are of the whole history.
typedef struct history_overview {
    uint64_t frames, frames_with_gaps, zones;
    int64_t duration_ns;
} history_overview;
history_overview overview_of(weft_history *history);

typedef struct zone_summary {
    uint64_t count, open;
    int64_t total_ns, self_ns, suspended_ns;
    weft_spread call;
} zone_summary;
// Fails the test if the zone, "channel/name", did not run. `track` is a pattern, or NULL.
zone_summary summary_of(weft_history *history, const char *zone, const char *track);

// Every block of `opened` must be in `original` with the same tracks, spans, events and totals.
// Unless `whole`, the shortest and longest calls are let off: those that began earlier are unknown.
void assert_same_blocks(weft_history *original, weft_history *opened, bool whole);
// The running session's, until it shuts down.
weft_history *live_history(void);
const weft_recording *live_recording(void);

// Records two frames and a part that hold every kind of event. The fixtures of format version 1
// were saved from it, so it must not change.
void record_scene(void);
