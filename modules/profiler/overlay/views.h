// The views, and what each keeps between draws. None of it is a setting: it is all dropped when
// another history is shown.
#pragma once

#include "overlay/feed.h"
#include "overlay/ui.h"
#include "query/outline.h"

typedef struct weft_bars_state {
    weft_outline outline;
    weft_name_filter filter;
    uint64_t figures_version, option_changes; // that the outline was made from
    int scroll;
} weft_bars_state;

typedef struct weft_views {
    weft_bars_state bars;
} weft_views;

// Each builds itself in the top of `area`, and returns the y at which it ends.
int weft_bars_build(weft_overlay *overlay, weft_rect area);

void weft_bars_release(weft_overlay *overlay);
// By index among the choices of "columns".
extern const char *const weft_column_titles[];

// How many frames the strip spans while live.
size_t weft_strip_capacity(const weft_overlay *overlay);
