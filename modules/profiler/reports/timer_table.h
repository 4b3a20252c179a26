// The table that weft_stats_print and prof.stats print.
#pragma once

#include "base/buffer.h"
#include "query/tally.h"

// The timer table: frame times, then the rows in the tally's order, in milliseconds.
void weft_tally_print(const weft_tally *tally, weft_buffer *out);
