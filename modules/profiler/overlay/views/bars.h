// The bars view's state, and its table as one build lays it out, for the files that draw it.
#pragma once

#include "overlay/view.h"
#include "query/compare.h"
#include "query/outline.h"

typedef struct weft_bars_state {
    weft_outline outline;
    weft_name_filter filter;
    uint64_t figures_version, option_changes; // that the outline was made from
    double longest_ns;                        // of the zones, on average
    int scroll;
    uint32_t revealed_site; // the chosen zone that it last scrolled to

    weft_profile profile; // of the scope
    weft_comparison comparison;
    weft_refresh comparison_refresh;
} weft_bars_state;

typedef struct weft_bars_column {
    unsigned measure;
    const char *title;
    int x0, x1;
} weft_bars_column;

typedef struct weft_bars_table {
    weft_view *view;
    const weft_breakdown *figures;
    weft_bars_column columns[WEFT_MEASURE_COUNTER + WEFT_BREAKDOWN_COUNTERS];
    size_t column_count;
    int name_x1, bar_x0, bar_x1;
    double full_ns;     // the length of a whole bar
    int delta_width;    // at the right end; 0 with no baseline
    unsigned sorted_by; // a measure
} weft_bars_table;

// bars_rows.c
// For weft_outline_request; `context` is the table.
bool weft_bars_is_row_open(void *context, uint32_t row);
void weft_bars_build_row(const weft_bars_table *table, const weft_outline_line *line,
                         weft_rect rect);

// bars_verdicts.c
// Tints the row of a zone or channel that is over its budget, and marks its limits along its bar,
// which ends at `end_x`.
void weft_bars_mark_budget(const weft_bars_table *table, uint32_t site, weft_rect row, int end_x);
// Adds a line to the tooltip for each of its budgets.
void weft_bars_tip_budgets(weft_view *view, uint32_t site);
// 0 without a baseline.
int weft_bars_delta_width(weft_view *view);
void weft_bars_delta_cell(weft_view *view, uint32_t site, weft_rect cell);
