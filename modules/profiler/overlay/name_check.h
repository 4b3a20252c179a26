// Looks for slips in the names of zones and plots in the settings. A level's preset is loaded
// before any of its zones has run, so that has to wait.
#pragma once

#include "base/spelling.h"
#include "overlay/view.h"

// A zeroed one has ended.
typedef struct weft_name_check {
    bool running;
    int draws_to_wait;
    int option; // with `item`, the name being looked for
    size_t item;
    uint32_t next_site;
    weft_spelling closest;
} weft_name_check;

void weft_name_check_start(weft_name_check *check);
// Compares a name with a few more sites. A slip becomes a notice.
void weft_name_check_advance(weft_name_check *check, weft_view *view);
