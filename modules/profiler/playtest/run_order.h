// The files of a list, with those of each run together.
#pragma once

#include "playtest/capture_batch.h"

typedef struct weft_run_order {
    WEFT_ARRAY(uint32_t) files;
    WEFT_ARRAY(uint32_t) ends; // for each run, the place in `files` after its last
} weft_run_order;

// Reads each file's details. One that has none to read is listed as bad, and left out. Sets the
// error on failure. Release it in any case.
bool weft_run_order_find(weft_run_order *out, weft_capture_list *list, weft_batch_options options);
void weft_run_order_release(weft_run_order *order, weft_memory *memory);

// The index in `ends` of the run that a place belongs to.
size_t weft_run_order_run_at(const weft_run_order *order, size_t place);
