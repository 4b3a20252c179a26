// What bars says of a row beyond its figures: its budgets, and its change from the baseline.
#include "overlay/views/bars.h"

#include <math.h>

enum { DELTA_CELLS = 20, DELTA_PERCENT_CELLS = 9 };

// After the bar if there is room, and else on it, so that it never hides the bar's length.
static void label_broken_bar(weft_ui *ui, weft_rect bar, int end_x) {
    const char *label = "over budget";
    const int width = weft_text_width(&ui->canvas, label) + ui->pad;
    if (bar.x1 - end_x >= width) {
        weft_write_right(&ui->canvas, bar, WEFT_INK_ERROR, label);
    } else if (end_x - bar.x0 >= 2 * width) {
        const weft_rect tag = weft_cut_left(&bar, width);
        weft_fill(&ui->canvas, tag, WEFT_INK_ERROR);
        weft_write_centred(&ui->canvas, tag, WEFT_INK_PANEL, label);
    }
}

void weft_bars_mark_budget(const weft_bars_table *table, uint32_t site, weft_rect row, int end_x) {
    weft_view *view = table->view;
    weft_ui *ui = view->ui;
    const weft_budget_check *check = weft_scope_budgets(view->feed);
    const weft_rect bar = {table->bar_x0, row.y0, table->bar_x1, row.y1};
    bool broken = false;
    for (size_t i = 0; i < check->results.count; i++) {
        const weft_budget_result *result = &check->results.items[i];
        const double share = view->feed->verdicts.limits.items[i].limit / table->full_ns;
        broken |= result->site == site && result->broken;
        if (result->site == site && share <= 1 && bar.x1 > bar.x0) {
            const int x = bar.x0 + (int)ceil(share * weft_rect_width(bar));
            weft_fill(&ui->canvas, (weft_rect){x - 2 * ui->line, row.y0, x, row.y1},
                      result->broken ? WEFT_INK_ERROR : WEFT_INK_MUTED);
        }
    }
    if (broken) {
        row = weft_rect_inset(row, -ui->pad, 0);
        weft_fill(&ui->canvas, row, weft_with_alpha(WEFT_INK_ERROR, 40));
        weft_fill(&ui->canvas, weft_cut_left(&row, 3 * ui->line), WEFT_INK_ERROR);
        label_broken_bar(ui, bar, end_x);
    }
}

void weft_bars_tip_budgets(weft_view *view, uint32_t site) {
    const weft_budget_check *check = weft_scope_budgets(view->feed);
    for (size_t i = 0; i < check->results.count; i++) {
        const weft_limit *limit = &view->feed->verdicts.limits.items[i];
        const weft_budget_result *result = &check->results.items[i];
        if (result->site == site && result->frames) {
            weft_tip_add(view->ui, weft_show("%s budget", weft_limit_statistic(limit).text).text,
                         weft_show("%s of %s", weft_show_time(result->value).text,
                                   weft_show_time(limit->limit).text)
                             .text,
                         result->broken ? WEFT_INK_ERROR : WEFT_INK_TEXT);
        }
    }
}

static bool compare_scope(weft_view *view, const weft_profile *baseline) {
    weft_bars_state *bars = view->state;
    if (!weft_profile_make(&bars->profile, view->memory, view->feed->scope.loaded)) {
        return false;
    }
    return weft_compare_runs(&bars->comparison, view->memory, (weft_runs){baseline, 1},
                             (weft_runs){&bars->profile, 1}, WEFT_USUAL_CHANGE_PERCENT);
}

int weft_bars_delta_width(weft_view *view) {
    weft_bars_state *bars = view->state;
    weft_feed *feed = view->feed;
    const weft_run_section *baseline =
        feed->baseline ? weft_run_profile_find(feed->baseline, feed->scope.section.name, SIZE_MAX)
                       : NULL;
    if (!baseline) {
        return 0;
    }
    const bool due = weft_feed_due(feed, &bars->comparison_refresh, feed->baseline_version);
    if (due && !compare_scope(view, &baseline->profile)) {
        bars->comparison.zones.count = 0;
    }
    return weft_ui_cells(view->ui, DELTA_CELLS);
}

static void describe_delta(weft_ui *ui, const weft_delta *delta) {
    const double *ns = weft_delta_shown_ns(delta), noise_ns = weft_delta_shown_noise_ns(delta);
    weft_tip_begin(ui, 0, delta->name,
                   weft_show("%s%s", weft_shift_name(delta->shift),
                             delta->decided_by == WEFT_READING_BEST ? " in its best frames" : "")
                       .text);
    weft_tip_add(ui, "baseline", weft_show_time(ns[0]).text, WEFT_INK_TEXT);
    weft_tip_add(ui, "now", weft_show_time(ns[1]).text, WEFT_INK_TEXT);
    weft_tip_add(ui, "noise", noise_ns > 0 ? weft_show_time(noise_ns).text : "", WEFT_INK_MUTED);
    if (delta->calls_shift == WEFT_SHIFT_SLOWER || delta->calls_shift == WEFT_SHIFT_FASTER) {
        weft_tip_add(ui, "calls", weft_delta_calls(delta).text, WEFT_INK_TEXT);
    }
}

void weft_bars_delta_cell(weft_view *view, uint32_t site, weft_rect cell) {
    weft_ui *ui = view->ui;
    const weft_bars_state *bars = view->state;
    const weft_comparison *comparison = &bars->comparison;
    size_t at = 0;
    for (; at < comparison->zones.count && comparison->zones.items[at].site != site; at++) {
    }
    if (at == comparison->zones.count) {
        return;
    }
    const weft_delta *delta = &comparison->zones.items[at];
    const weft_color color = delta->shift == WEFT_SHIFT_SLOWER   ? WEFT_INK_ERROR
                             : delta->shift == WEFT_SHIFT_FASTER ? WEFT_INK_GPU
                             : delta->shift == WEFT_SHIFT_NEW    ? WEFT_INK_WARNING
                                                                 : WEFT_INK_FAINT;
    const double change = weft_delta_shown_ns(delta)[1] - weft_delta_shown_ns(delta)[0];
    if (weft_ui_hovers(ui, cell)) {
        describe_delta(ui, delta);
    }
    const char *doubt = delta->shift == WEFT_SHIFT_UNDECIDED ? "?" : "";
    weft_write_right(&ui->canvas, weft_cut_right(&cell, weft_ui_cells(ui, DELTA_PERCENT_CELLS)),
                     color, weft_show("%s%s", weft_delta_percent(delta).text, doubt).text);
    weft_write_right(
        &ui->canvas, cell, color,
        weft_show("%s%s", change < 0 ? "-" : "+", weft_show_time(fabs(change)).text).text);
}
