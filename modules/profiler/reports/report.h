// Named tables of figures, for the console and for scripts: the same rows as text or as data.
#pragma once

#include "base/buffer.h"
#include "history/snapshot.h"

typedef enum weft_cell_type {
    WEFT_CELL_TEXT,
    WEFT_CELL_COUNT,
    WEFT_CELL_NUMBER,
    WEFT_CELL_DURATION, // nanoseconds
    WEFT_CELL_BYTES,
} weft_cell_type;

typedef struct weft_report_column {
    const char *key;
    weft_cell_type type;
} weft_report_column;

typedef struct weft_cell {
    const char *text;
    double number;
} weft_cell;

typedef struct weft_report_run {
    weft_frames frames;
    weft_memory *memory;
    // Gets a cell for each column. Texts last only for the call. It must return.
    void (*row)(void *context, const weft_cell *cells);
    void *context;
} weft_report_run;

enum { WEFT_MAX_REPORT_COLUMNS = 12 };

typedef struct weft_report {
    const char *name;
    const char *help;
    bool (*run)(const weft_report_run *run);                 // false when out of memory
    weft_report_column columns[WEFT_MAX_REPORT_COLUMNS + 1]; // the last has no key
} weft_report;

// NULL past the last, or for an unknown name.
const weft_report *weft_report_at(size_t index);
const weft_report *weft_report_find(const char *name);

// Appends an aligned table of at most `max_rows`, and a line on how many were left out.
void weft_report_print(const weft_report *report, weft_frames frames, size_t max_rows,
                       weft_buffer *out);
