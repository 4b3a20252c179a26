// A recording against its budgets, section by section, as `weft check` and prof.budget.check have
// it. It passes only if every budget was seen to be kept in every frame that was asked for.
#pragma once

#include "query/budget_check.h"
#include "recording/recording.h"

typedef enum weft_gate_verdict {
    WEFT_GATE_OK,
    WEFT_GATE_BROKEN,
    WEFT_GATE_NO_MATCH,
    WEFT_GATE_UNSEEN, // it was kept where it was measured, but not all was
} weft_gate_verdict;

// One budget in one section.
typedef struct weft_gate_row {
    weft_part part;
    weft_limit limit;
    weft_budget_result result;
    weft_gate_verdict verdict;
} weft_gate_row;

typedef struct weft_gate_request {
    const weft_recording *recording;
    weft_range range;              // zeroed for the whole run
    const char *section;           // NULL for all
    const weft_limit_list *limits; // NULL for those that each section had when it was recorded
} weft_gate_request;

// A zeroed one is empty.
typedef struct weft_gate {
    // In order of section. A budget that matches in some sections has no row in the others.
    WEFT_ARRAY(weft_gate_row) rows;
    weft_coverage coverage;
    size_t frames, frames_left_out;
    size_t frames_without_budgets;         // of `frames`
    size_t verdicts[WEFT_GATE_UNSEEN + 1]; // how many rows have each
    weft_outcome outcome;
} weft_gate;

// `memory` must record nothing. Sets the error on failure. Release the gate in any case.
bool weft_gate_check(weft_gate *gate, weft_memory *memory, const weft_gate_request *request);
void weft_gate_release(weft_gate *gate, weft_memory *memory);
