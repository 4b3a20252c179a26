// Aligned text tables, for the console and the command line.
#pragma once

#include "base/buffer.h"

enum { WEFT_MAX_TABLE_COLUMNS = 32 };

typedef struct weft_table {
    char alignment[WEFT_MAX_TABLE_COLUMNS + 1]; // a letter for each column: 'l' or 'r'
    size_t widths[WEFT_MAX_TABLE_COLUMNS];      // of the rows that have been appended
    weft_buffer cells;                          // each followed by a zero
} weft_table;

weft_table weft_table_start(weft_memory *memory, const char *alignment);
// Cells fill each row from left to right. Control characters in them are shown as '?'.
void weft_table_cell(weft_table *table, const char *format, ...) WEFT_PRINTF_(2);
void weft_table_text(weft_table *table, const char *text);
// Adds a cell for each part of "zone|calls|time".
void weft_table_heading(weft_table *table, const char *titles);
// Appends the rows so far to `out`, a line to each. Later rows are at least as wide.
void weft_table_flush(weft_table *table, weft_buffer *out);
// Appends the rest, and frees the table.
void weft_table_finish(weft_table *table, weft_buffer *out);
