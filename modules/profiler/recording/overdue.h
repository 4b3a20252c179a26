// When a frame that has not ended has gone on for long enough to be worth watching.
#pragma once

#include "explain/hitches.h"

// Until there is a median.
#define WEFT_FIRST_OVERDUE_NS INT64_C(50000000)

// A little past the usual frame, so that most of a hitch's excess is still to come. 0 if `watch`
// has seen too few frames to say.
int64_t weft_overdue_after(const weft_hitch_watch *watch, const weft_limit_list *limits);
