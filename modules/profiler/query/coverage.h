// Which of the frames that were asked for are not all there, and why. A gate passes only what it
// saw.
#pragma once

#include "base/buffer.h"
#include "history/snapshot.h"

// These are also exit statuses.
typedef enum weft_outcome { WEFT_PASSED, WEFT_FAILED, WEFT_CANNOT_TELL } weft_outcome;

// "passed", "failed" or "cannot_tell".
const char *weft_outcome_name(weft_outcome outcome);

typedef enum weft_hole_reason {
    WEFT_HOLE_AGED_OUT,
    WEFT_HOLE_NOT_SAVED,
    WEFT_HOLE_LOST,
    WEFT_HOLE_LOST_EVENTS,
    WEFT_HOLE_NO_GPU_RESULTS,
    WEFT_HOLE_CUT,
    WEFT_HOLE_NOT_RUN,
    WEFT_HOLE_HUNG,
    WEFT_HOLE_CHANNEL_OFF, // a hole for one budget, and never in a coverage
    WEFT_HOLE_MUTED,       // the same
} weft_hole_reason;

typedef struct weft_hole {
    uint64_t first_frame;
    uint64_t end_frame; // UINT64_MAX if there is no knowing
    weft_hole_reason reason;
} weft_hole;

typedef struct weft_coverage_request {
    weft_range asked;           // without a first frame or an end, whatever the run had
    uint64_t first_frame_saved; // earlier ones were left out on purpose
    weft_history_extent extent;
    bool cut;       // frames may have followed the last
    bool growing;   // the last frame may yet end
    bool needs_gpu; // a frame without its GPU results is not all there
} weft_coverage_request;

// Later holes are only counted.
enum { WEFT_MAX_HOLES = 1000 };

// A zeroed one is empty. Frame 0 and excused frames are judged by nothing, so they are no loss.
typedef struct weft_coverage {
    WEFT_ARRAY(weft_hole) holes; // in order; with none, all is there
    uint64_t unlisted_holes;
    weft_memory *memory;
    weft_coverage_request request;
    uint64_t next_frame;
    weft_hole latest;
} weft_coverage;

// Frames come in order, and may be in outline. Starting again, further on, keeps the holes so far.
// The last two set the error on failure.
void weft_coverage_start(weft_coverage *coverage, weft_memory *memory,
                         weft_coverage_request request);
bool weft_coverage_add(weft_coverage *coverage, weft_frames frames);
bool weft_coverage_finish(weft_coverage *coverage);
void weft_coverage_release(weft_coverage *coverage);
// Whether there may be a hole in these frames.
bool weft_coverage_lacks(const weft_coverage *coverage, weft_range range);

// A word for scripts, such as "aged_out".
const char *weft_hole_reason_name(weft_hole_reason reason);
// One line with no newline, such as "frames 1-499 had left the history".
void weft_hole_describe(const weft_hole *hole, weft_buffer *out);
// The first few holes in one line, with no newline.
void weft_coverage_describe(const weft_coverage *coverage, weft_buffer *out);
