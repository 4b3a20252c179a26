// A breakdown's rows in reading order: sorted, filtered and folded.
#pragma once

#include "query/breakdown.h"
#include "query/rank.h"
#include "query/search.h"

typedef struct weft_outline_request {
    unsigned measure; // largest first
    bool by_name;     // instead, from A to Z
    bool reversed;
    bool without_channels;          // zones alone; otherwise channels keep their fixed order
    const weft_name_filter *filter; // keeps matching rows and those above them; may be NULL
    bool (*is_open)(void *context, uint32_t row); // asked of rows with children; NULL opens all
    void *context;
} weft_outline_request;

typedef struct weft_outline_line {
    uint32_t row;
    uint16_t depth;
    bool has_children, open;
} weft_outline_line;

typedef struct weft_outline_link {
    uint32_t first_child, next;
    bool kept;
} weft_outline_link;

// A zeroed one is empty. Weft's own zones come last among their siblings.
typedef struct weft_outline {
    WEFT_ARRAY(weft_outline_line) lines;
    WEFT_ARRAY(weft_ranked) order;
    WEFT_ARRAY(weft_outline_link) links;
} weft_outline;

// Out of memory, it is false and the outline is empty.
bool weft_outline_make(weft_outline *outline, weft_memory *memory, const weft_breakdown *breakdown,
                       const weft_outline_request *request);
void weft_outline_release(weft_outline *outline, weft_memory *memory);

// Stores the canonical sites of the zones with the most self time, most first, from a breakdown by
// channel. Idle zones and Weft's own are left out. Returns how many were stored.
size_t weft_heaviest_zones(const weft_breakdown *breakdown, uint32_t *out, size_t limit);
