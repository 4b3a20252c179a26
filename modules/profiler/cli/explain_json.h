// Explanations and hitches as JSON.
#pragma once

#include "explain/explain.h"
#include "reports/json_writer.h"

// These add their keys to the open object. `snapshot` is the one that the findings were made from.
void json_findings(weft_json_writer *json, const weft_findings *findings,
                   const weft_snapshot *snapshot);
void json_hitch(weft_json_writer *json, const weft_hitch *hitch);
