// Runs before and after a change, zone by zone: which differences stand clear of the noise, and
// whether a gate may pass them. docs/comparing.md gives the method.
#pragma once

#include "base/text.h"
#include "query/compare_noise.h"
#include "query/coverage.h"

enum { WEFT_USUAL_CHANGE_PERCENT = 5 };

// In the order that they are listed.
typedef enum weft_shift {
    WEFT_SHIFT_SLOWER,
    WEFT_SHIFT_FASTER,
    WEFT_SHIFT_NEW,
    WEFT_SHIFT_VANISHED,
    WEFT_SHIFT_UNDECIDED, // the noise could hide a change worth flagging
    WEFT_SHIFT_SAME,
    WEFT_SHIFT_UNJUDGED, // an idle zone, one that was switched off, or too few frames
    WEFT_SHIFTS
} weft_shift;

// Each pair is before and after, and a frame's worth. Names last as long as the profiles.
typedef struct weft_delta {
    const char *channel, *name, *shown;
    uint32_t site; // in the first run after; 0 if it is not there
    bool zone;     // not the frame or the GPU as a whole
    bool gpu, idle;
    bool switched_off; // its channel was, in some frame of some run
    bool muted;        // the same of the zone itself
    weft_shift shift;
    weft_shift calls_shift; // slower stands for more calls, and faster for fewer
    weft_reading decided_by;
    double ns[2], self_ns[2], calls[2];
    double best_ns[2], best_noise_ns; // of the best frames, if they decided it
    // These are 0 unless it is judged:
    double noise_ns;      // a difference in `ns` up to this could be chance
    double worst_ns;      // the largest slowdown that the runs leave possible
    double run_spread_ns; // the deviation between runs of one side, if there are enough to tell
    bool stops_pass;      // it is undecided, and `worst_ns` matters to the frame
} weft_delta;

// A zeroed one is empty. Comparing again reuses its memory, which must be from the same place.
typedef struct weft_comparison {
    size_t runs[2];
    size_t frames[2], compared_frames[2]; // of all the runs of a side
    bool paired;
    weft_delta frame, gpu;        // `gpu` is unjudged unless all runs have results
    WEFT_ARRAY(weft_delta) zones; // by shift, and then by the size of the difference
    size_t counts[WEFT_SHIFTS];   // of zones
    double unshared[2];           // the share of the zones' time that has vanished, and that is new
    bool unlike;                  // the sides are not of one program and scene
    bool too_noisy;               // some row stops a pass
    weft_buffer reasons;          // why it does not pass: sentences, each followed by a zero
    weft_course course;
} weft_comparison;

// A change must also be at least `least_percent` of the time before. Sets the error on failure.
bool weft_compare_runs(weft_comparison *out, weft_memory *memory, weft_runs before, weft_runs after,
                       double least_percent);
void weft_comparison_release(weft_comparison *comparison);

// ---- compare_outcome.c ----

// Gives the reasons that the figures themselves hold. weft_compare_runs calls it.
void weft_comparison_conclude(weft_comparison *comparison, double least_percent);
// Adds a reason why it cannot pass. What is slower still fails it, unless the sides are unlike.
// If there is no memory, `reasons.failed` is set.
void weft_comparison_add_reason(weft_comparison *comparison, const char *format, ...)
    WEFT_PRINTF_(2);
// Says that the sides are not of one program and scene, and drops the reasons that assumed so.
// Follow it with a reason.
void weft_comparison_mark_unlike(weft_comparison *comparison);
// Steps through sentences that are each followed by a zero. Start `reason` at NULL; stop at NULL.
const char *weft_next_reason(const weft_buffer *reasons, const char *reason);
weft_outcome weft_comparison_outcome_of(const weft_comparison *comparison);
// How many of the frame, the GPU and the zones are slower.
size_t weft_comparison_slower(const weft_comparison *comparison);

// ---- compare_spelling.c ----

// The times that the verdict rests on: those of the best frames if they decided it.
static inline const double *weft_delta_shown_ns(const weft_delta *delta) {
    return delta->decided_by == WEFT_READING_BEST ? delta->best_ns : delta->ns;
}

static inline double weft_delta_shown_noise_ns(const weft_delta *delta) {
    return delta->decided_by == WEFT_READING_BEST ? delta->best_noise_ns : delta->noise_ns;
}

// "slower", "faster", "new", "vanished", "cannot tell", "same" or "unjudged".
const char *weft_shift_name(weft_shift shift);
// "+12.5%", or "new".
weft_short_text weft_delta_percent(const weft_delta *delta);
// "1 -> 2.5".
weft_short_text weft_delta_calls(const weft_delta *delta);
// "physics/solve", "gpu/scene (GPU)" or "frame", cut if it is long.
typedef struct weft_delta_title {
    char text[WEFT_MAX_TEXT + 80];
} weft_delta_title;
weft_delta_title weft_delta_title_of(const weft_delta *delta);
