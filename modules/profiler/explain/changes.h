// The counters, plots, values and messages that changed together with a cause.
#pragma once

#include "explain/blame.h"

// Fills in each cause's `changed`. False when out of memory.
bool weft_findings_add_changes(weft_findings *findings, const weft_inquiry *inquiry);
