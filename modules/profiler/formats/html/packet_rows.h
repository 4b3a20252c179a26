// The page's printer of rows. Reader.table in page/reader.js reads what it writes.
#pragma once

#include "formats/html/wanted_text.h"
#include "reports/rows.h"

// Which rows the page gets, where there are too many to send. A zeroed one is all of them.
typedef struct weft_row_choice {
    size_t most;
    weft_wanted_text wanted; // in some text of the row
    const char *sort;        // the key of a field; with none, the first rows are kept
    bool descending;
} weft_row_choice;

typedef struct weft_packed_row {
    size_t offset, size; // in `cells`
    size_t text_offset;  // of the text that it is sorted by, which follows it, or 0
    double number;
} weft_packed_row;

typedef struct weft_row_packer {
    weft_rows rows;
    weft_buffer *out;
    weft_row_choice choice;
    size_t sorted_field; // past the last for none
    uint64_t matches;
    weft_buffer cells;
    WEFT_ARRAY(weft_packed_row) kept;
} weft_row_packer;

// Its memory follows `choice.most`, however many rows are added. Finishing the rows that it
// returns appends them to `out`, and releases it.
weft_rows *weft_row_packer_start(weft_row_packer *packer, const weft_field *fields,
                                 weft_row_choice choice, weft_buffer *out);
