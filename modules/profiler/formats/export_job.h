// Writing a recording in another format. Each format is one function of a weft_export, which reads
// the recording a run at a time, so memory does not grow with its length. Functions that fail set
// the error.
#pragma once

#include "base/file.h"
#include "formats/progress.h"
#include "query/flame.h"
#include "recording/details.h"
#include "recording/recording.h"
#include "reports/zone_rows.h"

// Zeroes mean the defaults. A format ignores what is not for it.
typedef struct weft_export_options {
    weft_range range;
    const char *section; // only the sections of this name
    weft_progress progress;
    const weft_details *details; // for a web page or a trace
    // For a web page:
    bool keeps_newest; // past its limit on zones, leave out the oldest frames rather than fail
    // For a trace:
    int64_t min_duration_ns; // shorter zones are left out
    // For folded stacks:
    weft_flame_source stacks;
    const char *zone;  // "channel/name"
    const char *track; // a pattern; for a table of zones too
    // For a table of zones:
    const char *channel; // a pattern
    weft_zone_order order;
    size_t top;
} weft_export_options;

typedef struct weft_export {
    const weft_recording *recording;
    weft_memory *memory;
    weft_export_options options;
    weft_new_file *file; // open; the caller commits or discards it
    // The results:
    uint64_t bytes, records;
    uint64_t too_short; // zones that `min_duration_ns` left out
} weft_export;

static inline bool weft_path_is_html(const char *path) {
    return weft_path_ends_in(path, ".html") || weft_path_ends_in(path, ".htm");
}

// This one is in the library, in a build that defines WEFT_WITH_VIEWER. The others are not.
bool weft_export_html(weft_export *job);
bool weft_export_trace(weft_export *job);
bool weft_export_folded(weft_export *job);
bool weft_export_zones_csv(weft_export *job);
bool weft_export_frames_csv(weft_export *job);

// ---- For the formats -------------------------------------------------------------------------

// Steps through the sections that were asked for, as weft_recording_next_part does.
bool weft_export_next_part(const weft_export *job, weft_part *part);
// Visits the frames that were asked for one at a time, so that the output cannot depend on how the
// recording is divided into runs. `activity` is for the progress.
bool weft_export_walk(weft_export *job, const char *activity, weft_frames_visitor *visit,
                      void *context);
// Writes and empties `text` once it is large, or in any case if it is the `last` of the file.
bool weft_export_write(weft_export *job, weft_buffer *text, bool last);
// Returns false.
bool weft_export_lacks_memory(const weft_export *job);
