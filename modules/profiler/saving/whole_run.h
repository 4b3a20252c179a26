// A save that holds a whole run of any length. It streams to NAME.unfinished.weft, which is what a
// crash leaves, and replaces its target at the end. One thread uses it. Failures set the error.
#pragma once

#include "saving/live_capture.h"

// `path` may be a web page's. What would be refused at the end is refused now.
bool weft_whole_run_start(const char *path, weft_capture_place *place);
// Fails where starting would, for the sake of the path. It needs no session.
bool weft_whole_run_check(const char *path);
// Call it after each frame. It waits if the next frames might push unwritten ones out of the
// history. Returns false once writing has failed, and finishing then gives the cause.
bool weft_whole_run_keep_up(void);
// Reports how it went, once. With none, it succeeds. weft_shutdown does the same.
bool weft_whole_run_finish(void);

// Fails for a file that a later whole run did not get to replace. No gate may pass on it.
bool weft_whole_run_is_latest(const char *path);
