// A row for each zone. The timer table, the "zones" report, `weft stats` and the CSV export each
// choose their fields from the one list of figures in zone_rows.c.
#pragma once

#include "reports/rows.h"
#include "reports/statistics.h"

// The most, or by name the first, comes first. Except by channel, idle zones come last.
typedef enum weft_zone_order {
    WEFT_ZONES_BY_TOTAL,
    WEFT_ZONES_BY_SELF,
    WEFT_ZONES_BY_COUNT,
    WEFT_ZONES_BY_AVERAGE, // this and the next four are of calls
    WEFT_ZONES_BY_P50,
    WEFT_ZONES_BY_P95,
    WEFT_ZONES_BY_P99,
    WEFT_ZONES_BY_MAX,
    WEFT_ZONES_BY_NAME,
    WEFT_ZONES_BY_CHANNEL, // and then by total
} weft_zone_order;
#define WEFT_ZONE_ORDERS "total|self|count|average|p50|p95|p99|max|name"

typedef struct weft_zone_listing {
    weft_zone_order order;
    const char *channel; // a pattern, or NULL for every channel
    size_t top;          // 0 for every zone
    // The key "average_ns" is a frame's worth in Lua, and a call's in the command's JSON and CSV.
    bool average_is_of_calls;
    bool in_milliseconds;  // a table shows every time in this unit
    const weft_part *part; // for the keys "section" and "section_first_frame"
} weft_zone_listing;

// Fills the rows' fields by key. A figure that was not gathered is absent. It leaves the rows to be
// finished, and sets the error on failure.
bool weft_zone_rows_add(weft_statistics *statistics, const weft_zone_listing *listing,
                        weft_rows *rows);
