// The frame strip, which stands above most views.
#pragma once

#include "overlay/view.h"

typedef struct weft_strip_state {
    double behind;    // how many frames there are beyond its right edge
    double drag_from; // `behind` when a pan began
    int64_t drag_time;
    uint64_t epoch;
    int64_t followed; // the time that it last scrolled to show
    double top_ns, gpu_top_ns;
    uint64_t tops_key; // stands for what they were found from
} weft_strip_state;

// As a view's `build`, with a weft_strip_state. It sets the view's `axis`.
int weft_strip_build(weft_view *view, weft_rect area);
// Where there is no room for it: sets the axis and takes the keys, and draws nothing.
void weft_strip_stand_in(weft_view *view);
