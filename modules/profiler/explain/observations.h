// What the system reported of each cause's thread: its CPU time, context switches, stack samples
// and the watcher's looks.
#pragma once

#include "explain/blame.h"

enum { WEFT_OCCUPANTS_WEIGHED = 8 };

typedef struct weft_observations {
    uint32_t site, depth; // canonical; both 0 outside any zone
    weft_conduct_question question;
    weft_run_times traced; // of its whole time on the path
    struct weft_occupant_share {
        const char *name;
        int64_t ns;
    } occupants[WEFT_OCCUPANTS_WEIGHED]; // who had its core while it was preempted
    int64_t longest_sleep_ns;
    const char *waker; // what ended that, or NULL
    WEFT_ARRAY(const weft_sighting *) looks;
    WEFT_ARRAY(uint32_t) samples; // their stacks
} weft_observations;

// Fills in each cause's state, function and `observed`. False when out of memory.
bool weft_findings_add_observations(weft_findings *findings, const weft_inquiry *inquiry);

// For the above, in observations_text.c. `first` is whether no earlier cause is on its thread.
bool weft_observations_tell(const weft_inquiry *inquiry, const weft_observations *seen, bool first,
                            weft_cause *cause);
