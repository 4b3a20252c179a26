// Captures as tables in JSON Lines, for a database to query. docs/tables.md has the schema.
#pragma once

#include "playtest/capture_batch.h"

// Fill in the first three, and zero the rest.
typedef struct weft_tables_job {
    weft_capture_list *list;
    weft_batch_options options;
    const char *folder; // it is made if need be

    uint64_t captures, bytes; // that were written
} weft_tables_job;

// Call weft_home_find first. A bad capture is listed, but a file that cannot be written is a
// failure, and sets the error.
bool weft_tables_write(weft_tables_job *job);
