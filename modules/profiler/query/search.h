// Finding zones by name, and stepping through their calls.
#pragma once

#include "query/call.h"

// Whether `text` holds `wanted`, ignoring the case of ASCII letters.
bool weft_search_text(const char *text, const char *wanted);

// Which zones have a text in their "channel/name". A zeroed one is empty and matches none.
typedef struct weft_name_filter {
    char text[128];
    WEFT_ARRAY(bool) matches; // by site
} weft_name_filter;

// Looks only at sites that it has not seen, unless the text is new. Out of memory, they do not
// match.
void weft_name_filter_update(weft_name_filter *filter, const weft_catalog *catalog,
                             weft_memory *memory, const char *text);

static inline bool weft_name_filter_has(const weft_name_filter *filter, uint32_t site) {
    return site < filter->matches.count && filter->matches.items[site];
}

// How many calls match.
uint64_t weft_search_count(weft_frames frames, const weft_name_filter *filter);

// Calls are in order of beginning, then track, then depth. A time alone comes before its calls.
typedef struct weft_search_cursor {
    int64_t begin;
    weft_span_place place;
} weft_search_cursor;

// Moves to the next or the previous call that matches in the frames. False, with no move, if there
// is none.
bool weft_search_step(weft_frames frames, const weft_name_filter *filter, bool forward,
                      weft_search_cursor *cursor);
