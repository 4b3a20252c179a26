// The period that an explained frame is in, as a row. docs/explain.md lists its keys.
#pragma once

#include "explain/explain.h"
#include "reports/rows.h"

// The frame is in one. It finishes `rows`.
extern const weft_field weft_period_fields[];
bool weft_period_add_row(const weft_findings *findings, weft_memory *memory, weft_rows *rows);

// Adds "period" to the open object, if the frame is in one.
void weft_period_write_json(const weft_findings *findings, weft_json_writer *json);
