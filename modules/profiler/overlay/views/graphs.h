// The state of the graphs view, for the files that draw it.
#pragma once

#include "overlay/view.h"
#include "query/trend_bins.h"

typedef struct weft_graphs_state {
    weft_trend trend;
    bool is_binned; // and then these take its place:
    weft_trend_bins bins;
    weft_sweep sweep;
    uint64_t sweep_key;
    double hovered; // a slot of the strip, or -1
    weft_refresh refresh;
    weft_histogram histogram;
    int scroll;
} weft_graphs_state;

// graphs_values.c
// Reads on, and returns the frames to draw: those given, widened to whole bins.
weft_frames weft_graphs_read(weft_view *view, weft_frames frames, const uint32_t *sites,
                             size_t count);
// For some of those frames: the fewest around them that have figures of their own, and the figures.
weft_frames weft_graphs_column(const weft_graphs_state *state, weft_frames frames);
weft_trend_summary weft_graphs_summarise(const weft_graphs_state *state, weft_frames frames,
                                         size_t series);

// graphs_histogram.c
void weft_histogram_card_build(weft_view *view, weft_rect card, uint32_t site);
