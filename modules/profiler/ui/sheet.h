// A scrolling page of small tables.
#pragma once

#include "ui/ui.h"

// `cells` is the width. Text is at the left of a column if it is negative. The last column takes
// any room that is left over if it is of text. In a narrow table, wide columns of text give way,
// and then figures that do not fit are left out.
typedef struct weft_sheet_column {
    const char *title;
    int cells;
} weft_sheet_column;

typedef struct weft_sheet {
    weft_ui *ui;
    weft_rect area, outer_clip;
    int *scroll;
    int y;
    const weft_sheet_column *columns, *next_column; // they end with a NULL title
    unsigned left_out;                              // a bit for each column
    int most_text_cells;
    weft_rect row, rest;
} weft_sheet;

weft_sheet weft_sheet_begin(weft_ui *ui, weft_rect area, int *scroll);
// Returns the y at which it ends.
int weft_sheet_end(weft_sheet *sheet);

// Starts a table. The first column's title names it.
void weft_sheet_table(weft_sheet *sheet, const weft_sheet_column *columns);
// The same, with a bit in `minor` for each column that is the first to go if they do not all fit.
void weft_sheet_table_with_minor(weft_sheet *sheet, const weft_sheet_column *columns,
                                 unsigned minor);
// Starts a row. False if it is out of sight, and needs no cells.
bool weft_sheet_row(weft_sheet *sheet);
// Lights the row up under the pointer. Call it before its cells.
bool weft_sheet_clicked(weft_sheet *sheet);
// These fill the next column.
void weft_sheet_text(weft_sheet *sheet, weft_color color, const char *text);
void weft_sheet_time(weft_sheet *sheet, double ns);
void weft_sheet_bytes(weft_sheet *sheet, double bytes);
void weft_sheet_count(weft_sheet *sheet, double count);
void weft_sheet_meter(weft_sheet *sheet, double share, weft_color color);
// A row that is one line of text.
void weft_sheet_remark(weft_sheet *sheet, const char *text);
