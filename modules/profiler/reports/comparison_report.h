// What a comparison found, for people and for scripts. Each leaves a failure in the buffer.
#pragma once

#include "recording/compared_runs.h"
#include "reports/json_writer.h"

// The details that differ, a table for each section, and the outcome with its reasons. A table has
// the zones that changed or stop a pass, or with `all` every one, and at most `top` of them.
void weft_compared_runs_print(const weft_compared_runs *runs, bool all, size_t top,
                              weft_buffer *out);
// Adds its keys to the open object.
void weft_compared_runs_as_json(const weft_compared_runs *runs, size_t top, weft_json_writer *json);
