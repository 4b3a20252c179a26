// The table that weft_stats_text and prof.stats print.
#pragma once

#include "base/buffer.h"
#include "reports/statistics.h"

// Frame times, then the zones by channel, in milliseconds. It reads only `pace` and `zones`. Out of
// memory, `out` has failed.
void weft_timer_table_print(weft_statistics *statistics, weft_buffer *out);
