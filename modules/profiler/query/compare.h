// Two runs side by side, zone by zone, and which differences stand clear of the noise.
// docs/budgets.md gives the method.
#pragma once

#include "base/text.h"
#include "query/profile.h"

enum {
    WEFT_FEWEST_COMPARED_FRAMES = 10,
    WEFT_USUAL_CHANGE_PERCENT = 5,
};

// In the order that they are listed.
typedef enum weft_shift {
    WEFT_SHIFT_SLOWER,
    WEFT_SHIFT_FASTER,
    WEFT_SHIFT_NEW,
    WEFT_SHIFT_VANISHED,
    WEFT_SHIFT_SAME,
    WEFT_SHIFT_UNJUDGED, // an idle zone, or too few frames
    WEFT_SHIFTS
} weft_shift;

// Each pair is before and after, and a frame's worth. Names last as long as the two profiles.
typedef struct weft_delta {
    const char *channel, *name;
    uint32_t site; // in the second run; 0 if it vanished
    bool gpu;
    weft_shift shift;
    double ns[2], self_ns[2], calls[2];
    double noise_ns; // a difference up to this could be chance; 0 unless judged
} weft_delta;

// A zeroed one is empty. Comparing again reuses its memory.
typedef struct weft_comparison {
    size_t frames[2];
    weft_delta frame, gpu;        // `gpu` is unjudged unless both runs have results
    WEFT_ARRAY(weft_delta) zones; // by shift, and then by the size of the difference
    size_t counts[WEFT_SHIFTS];   // of zones
} weft_comparison;

// A change must also be at least `least_percent` of the time before. Sets the error on failure.
bool weft_compare_profiles(weft_comparison *out, weft_memory *memory, const weft_profile *before,
                           const weft_profile *after, double least_percent);

// How many of the frame, the GPU and the zones are slower.
size_t weft_comparison_slower(const weft_comparison *comparison);
// "slower", "faster", "new", "vanished", "same" or "unjudged".
const char *weft_shift_name(weft_shift shift);
// "+12.5%", or "new".
weft_short_text weft_delta_percent(const weft_delta *delta);
// The frame, and the zones that changed or with `all` every one; at most `top` of them.
void weft_comparison_print(const weft_comparison *comparison, bool all, size_t top,
                           weft_buffer *out);

// The t that Student's distribution exceeds, on either side, with this probability.
double weft_student_critical(unsigned degrees, double probability);
