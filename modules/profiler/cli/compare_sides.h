// Loads one side of `weft compare`: a capture, or a folder of them.
#pragma once

#include "cli/command_line.h"
#include "recording/run_profile.h"

typedef WEFT_ARRAY(weft_run_profile) compared_side;

// Only one capture is open at a time. Sets the error on failure. Release the side in any case.
bool compared_side_load(compared_side *side, weft_memory *memory, const arguments *arguments,
                        const char *path);
void compared_side_release(compared_side *side, weft_memory *memory);
