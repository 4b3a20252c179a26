// The state of the graphs view, for the files that draw it.
#pragma once

#include "overlay/view.h"
#include "query/trend.h"

typedef struct weft_graphs_state {
    weft_trend trend;
    weft_sweep sweep; // fills it in, for a long capture
    weft_frames swept;
    uint64_t sweep_key;
    double hovered; // a slot of the strip, or -1
    weft_refresh refresh;
    weft_histogram histogram;
    int scroll;
} weft_graphs_state;

void weft_histogram_card_build(weft_view *view, weft_rect card, uint32_t site);
