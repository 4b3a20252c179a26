// Beginning and ending zones, for the other marks that are zones too. The thread has been entered.
#pragma once

#include "record/thread.h"

// Returns a zeroed zone if the site's channel is off, or the zone had to be dropped.
weft_zone weft_zones_begin(weft_thread *thread, uint32_t site);
void weft_zones_end(weft_thread *thread, weft_zone zone);
// Whether the zone is open in the calling thread or fiber. This one enters the thread itself.
bool weft_zone_is_open(weft_zone zone);
// Closes the running context's zones down to `depth`, and lists each as a problem.
void weft_zones_unwind(weft_thread *thread, uint32_t depth, weft_problem_kind problem);
