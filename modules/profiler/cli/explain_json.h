// Explanations and hitches as JSON.
#pragma once

#include "cli/json_writer.h"
#include "explain/explain.h"

// These add their keys to the open object. `snapshot` is the one that the findings were made from.
void json_findings(json_writer *json, const weft_findings *findings, const weft_snapshot *snapshot);
void json_hitch(json_writer *json, const weft_hitch *hitch);
