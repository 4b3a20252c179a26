// Turns raw stacks into the catalog's. One whose addresses are all known is looked up at once; any
// other is promised, and named by a thread of Weft's own.
#pragma once

#include "session/session.h"
#include "system/tracer.h"

typedef struct weft_namer weft_namer;

// The session's namer, started if need be, which lasts until weft_shutdown. The session is held or
// the thread entered. NULL on failure, with the error set.
weft_namer *weft_namer_of(weft_session *session);

// Any thread. With no room it returns 0 or the stack's outer part, and lists a problem.
uint32_t weft_namer_stack(weft_namer *namer, const weft_raw_stack *raw);
// The same for code sites, innermost first.
uint32_t weft_namer_stack_of_sites(weft_namer *namer, const uint32_t *sites, size_t depth);
