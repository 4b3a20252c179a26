// Zones, places and tracks, spelt the same in every report.
#pragma once

#include "query/events.h"

// Returned by value, so that several can be cells of one row.
typedef struct weft_cell_text {
    char text[2 * WEFT_MAX_TEXT + 2];
} weft_cell_text;

// "channel/name", or "" for site 0.
weft_cell_text weft_zone_text(const weft_catalog *catalog, uint32_t site);
// "file:line", or "" where that is not known.
weft_cell_text weft_place_text(const weft_catalog *catalog, uint32_t site);
// "" for a zeroed track.
weft_cell_text weft_track_text(const weft_catalog *catalog, weft_track_tag track);
