// What a comparison found, for people and for scripts. Each leaves a failure in the buffer.
#pragma once

#include "recording/compared_runs.h"
#include "reports/rows.h"

// A row for the frame, the GPU or a zone. It is "notable" if it is listed unasked.
extern const weft_field weft_delta_fields[];
bool weft_delta_add_row(const weft_delta *delta, weft_rows *rows);
// Two sentences on which frames were compared, with no newline.
void weft_comparison_describe_frames(const weft_comparison *comparison, weft_buffer *out);
// Lines that say whether it passed, and if not, why.
void weft_compared_runs_print_outcome(const weft_compared_runs *runs, weft_buffer *out);

// The details that differ, a table for each section, and the outcome with its reasons. A table has
// the zones that changed or stop a pass, or with `all` every one, and at most `top` of them.
void weft_compared_runs_print(const weft_compared_runs *runs, bool all, size_t top,
                              weft_buffer *out);
// Adds its keys to the open object.
void weft_compared_runs_as_json(const weft_compared_runs *runs, size_t top, weft_json_writer *json);
