// How the details of the runs in a comparison differ: their programs, levels, builds and machines.
#pragma once

#include "query/compare.h"
#include "recording/details.h"

// The runs of one side. A zeroed one has none.
typedef struct weft_side_details {
    weft_details first;  // each key's value in the first run that has it
    weft_details second; // another value, for the keys that have more than one
} weft_side_details;

void weft_side_details_add(weft_side_details *side, const weft_details *run);

typedef struct weft_detail_difference {
    const char *key;
    // Before and after: empty if the side has none, and "a | b" if its runs differ.
    char values[2][2 * WEFT_MAX_DETAIL_VALUE + 4];
} weft_detail_difference;

// Visits the details that differ, but for the date and the run's id: start `*cursor` at 0, and stop
// at false.
bool weft_details_next_difference(const weft_side_details sides[2], size_t *cursor,
                                  weft_detail_difference *out);
// Each marks the comparison as unlike, with the reason, if it is of different programs or levels.
// The second is then false.
void weft_comparison_check_program(weft_comparison *comparison, const weft_side_details sides[2]);
bool weft_comparison_check_level(weft_comparison *comparison, const weft_side_details sides[2]);
