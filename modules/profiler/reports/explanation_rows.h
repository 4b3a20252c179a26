// Explanations and hitches as rows. Scripts depend on their keys, which docs/explain.md lists.
#pragma once

#include "explain/explain.h"
#include "recording/recording.h"
#include "reports/rows.h"

// One row on the frame: its number, section, length, median and verdict.
extern const weft_field weft_findings_fields[];
bool weft_findings_add_row(const weft_findings *findings, weft_rows *rows);

// A row for each cause, largest first. It finishes `rows`.
extern const weft_field weft_cause_fields[];
bool weft_causes_add_rows(const weft_findings *findings, weft_rows *rows);

// Adds the frame's keys, "causes", "notes", "workers" and "critical_path" to the open object.
// `snapshot` is the one that was explained. The hitches are the report `weft_report_hitches`.
void weft_findings_write_json(const weft_findings *findings, const weft_snapshot *snapshot,
                              weft_json_writer *json);

// The hitches in `range`, of sections called `section` unless that is NULL. Sets the error on
// failure.
bool weft_hitches_asked_for(const weft_recording *recording, weft_range range, const char *section,
                            weft_memory *memory, weft_hitch_array *out);
