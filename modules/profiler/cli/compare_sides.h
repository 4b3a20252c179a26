// Loads and judges the sides of a comparison. Each is a capture, or a folder of them.
#pragma once

#include "cli/command_line.h"
#include "recording/compared_runs.h"

// Compares the two files, with only one capture open at a time, and returns the exit status that
// `use` gives.
int compared_sides_use(const arguments *arguments,
                       int (*use)(const weft_compared_runs *, const struct arguments *));
