// Loads the two sides of `weft compare`. Each is a capture or a folder of them.
#pragma once

#include "capture/compared_details.h"
#include "cli/command_line.h"

// Start one as (compared_runs){.doubts.memory = memory}. Pairs are before and after.
typedef struct compared_runs {
    WEFT_ARRAY(weft_profile) profiles[2];
    weft_side_details details[2];
    weft_buffer doubts; // why these runs cannot pass: sentences, each followed by a zero
} compared_runs;

// Only one capture is open at a time. Sets the error on failure. Release it either way.
bool compared_runs_load(compared_runs *runs, const arguments *arguments);
void compared_runs_release(compared_runs *runs);
