// Zones, places and tracks, spelt the same in every report.
#pragma once

#include "query/events.h"
#include "reports/rows.h"

// Returned by value, so that several can be cells of one row.
typedef struct weft_cell_text {
    char text[2 * WEFT_MAX_TEXT + 2];
} weft_cell_text;

// "channel/name", or "" for site 0.
weft_cell_text weft_zone_text(const weft_catalog *catalog, uint32_t site);
// The same with the name that is shown.
weft_cell_text weft_zone_shown(const weft_catalog *catalog, uint32_t site);
// Short in a table, and whole elsewhere. It lasts until the end of its statement.
#define WEFT_ZONE_CELL(catalog, site)                                      \
    weft_cell_shown_as(weft_text_cell(weft_zone_text(catalog, site).text), \
                       weft_zone_shown(catalog, site).text)
// The same for a name with no channel.
weft_cell weft_name_cell(const weft_catalog *catalog, uint32_t site);
// "file:line", or "" where that is not known.
weft_cell_text weft_place_text(const weft_catalog *catalog, uint32_t site);
// "" for a zeroed track.
weft_cell_text weft_track_text(const weft_catalog *catalog, weft_track_tag track);
