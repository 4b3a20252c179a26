// What a gate found, for people and for scripts. Each leaves a failure in the buffer's `failed`.
#pragma once

#include "recording/gate.h"
#include "reports/json_writer.h"

// A table for each section, what is missing, and the outcome.
void weft_gate_print(const weft_gate *gate, weft_buffer *out);
// Adds its keys to the open object.
void weft_gate_as_json(const weft_gate *gate, weft_json_writer *json);
// Adds "missing", a list of the holes, to the open object.
void weft_coverage_as_json(const weft_coverage *coverage, weft_json_writer *json);

// "ok", "broken", "no_match" or "cannot_tell".
const char *weft_gate_verdict_name(weft_gate_verdict verdict);
// One line with no newline: how the budget fared, and what of it was not seen.
void weft_gate_describe_row(const weft_gate *gate, const weft_gate_row *row, weft_buffer *out);
