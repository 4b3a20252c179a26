// The latest value of each step plot. Every CPU block gets a copy, so that a frame has the values
// that held in it however long ago they were set.
#pragma once

#include "history/block.h"
#include "record/problem.h"

enum { WEFT_MAX_HELD_PLOTS = 1024 };

// In order of site. A zeroed one is empty.
typedef WEFT_ARRAY(weft_held_plot) weft_held_plots;

// Replaces the plot's value, unless that was set later in the same block. A plot that is past the
// limit is left out, and counted in `problems` unless that is NULL. False when out of memory.
bool weft_held_plots_set(weft_held_plots *held, weft_memory *memory, weft_held_plot plot,
                         weft_problems *problems);
// Replaces the contents of `to`. False when out of memory.
bool weft_held_plots_copy(weft_held_plots *to, weft_memory *memory, const weft_held_plot *from,
                          size_t count);
void weft_held_plots_end_block(weft_held_plots *held, bool ends_frame);
