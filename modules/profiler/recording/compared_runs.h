// Runs before a change against runs after it, section by section, as `weft compare` and
// prof.compare have it. It passes only if every frame that was asked for was there to compare.
#pragma once

#include "recording/compared_details.h"
#include "recording/run_profile.h"

// One section of the first run after, and its partner in every other run. Pairs are before and
// after.
typedef struct weft_compared_section {
    const char *name;
    weft_range ranges[2];              // in the first run of each side
    WEFT_ARRAY(weft_profile) profiles; // borrowed from the runs
    weft_comparison comparison;
} weft_compared_section;

// Fill in the runs, of which each side has at least one. They must outlast this.
typedef struct weft_compared_runs {
    const weft_run_profile *runs[2];
    size_t run_counts[2];
    bool is_one_section; // only the section after was asked for, whatever others the rest have

    WEFT_ARRAY(weft_compared_section) sections;
    size_t deciding; // the last section of those with the worst outcome
    weft_side_details details[2];
    weft_buffer reasons; // why it does not pass: sentences, each followed by a zero
    weft_outcome outcome;
} weft_compared_runs;

// Sets the error on failure. Release it in any case.
bool weft_compared_runs_judge(weft_compared_runs *self, weft_memory *memory, double least_percent);
void weft_compared_runs_release(weft_compared_runs *self);
