// One row of the bars view: its name, figures, bar, tooltip and folding.
#include "overlay/views/bars.h"

#include "history/mutes.h"

#include <math.h>

// Writes the row as the lists of folded rows name it, and returns its length.
static size_t spell_row(const weft_bars_table *table, uint32_t index, weft_cell_text *out) {
    const weft_breakdown_row *row = &table->figures->rows.items[index];
    const weft_source *source = weft_source_of(table->view, row->site);
    const char *parts[] = {row->parent ? " > " : "", row->channel ? "" : source->channel,
                           row->channel ? "" : "/", source->name};
    size_t length = row->parent ? spell_row(table, row->parent, out) : 0;
    for (size_t i = 0; i < WEFT_COUNT_OF(parts); i++) {
        length += weft_text_copy(out->text + length, sizeof out->text - length, parts[i]);
    }
    return length;
}

static weft_option folding_option(const weft_bars_table *table) {
    return table->figures->request.shape == WEFT_BOTTOM_UP ? WEFT_OPTION_UNFOLDED_ROWS
                                                           : WEFT_OPTION_FOLDED_ROWS;
}

bool weft_bars_is_row_open(void *context, uint32_t row) {
    const weft_bars_table *table = context;
    const weft_option option = folding_option(table);
    bool listed = false;
    if (weft_value(table->view->options, option)->count) {
        weft_cell_text path;
        spell_row(table, row, &path);
        listed = weft_is_listed(table->view->options, option, path.text);
    }
    return listed == (option == WEFT_OPTION_UNFOLDED_ROWS);
}

static int bar_position(const weft_bars_table *table, double ns) {
    const double share = ns / table->full_ns;
    return table->bar_x0 + (int)ceil(WEFT_MIN(share, 1) * (table->bar_x1 - table->bar_x0));
}

static void draw_row_bar(const weft_bars_table *table, uint32_t row, weft_rect rect,
                         weft_color color) {
    weft_ui *ui = table->view->ui;
    const double average = weft_breakdown_measure(table->figures, row, WEFT_MEASURE_AVERAGE);
    const double self = weft_breakdown_measure(table->figures, row, WEFT_MEASURE_SELF);
    const double max = weft_breakdown_measure(table->figures, row, WEFT_MEASURE_MAX);
    // However long an idle zone is, it is no cause for alarm.
    const int64_t reference =
        color == WEFT_INK_IDLE ? INT64_MAX / 4
                               : weft_nanoseconds(table->view->options, WEFT_OPTION_REFERENCE_MS);
    const weft_rect bar = weft_rect_inset(rect, 0, ui->row / 4);
    const int self_x = bar_position(table, self), average_x = bar_position(table, average);
    const weft_color faded = weft_mix(color, WEFT_INK_PANEL, 58);
    weft_fill(&ui->canvas, (weft_rect){table->bar_x0, bar.y0, self_x, bar.y1}, color);
    weft_fill(&ui->canvas, (weft_rect){self_x, bar.y0, average_x, bar.y1}, faded);
    if (max > average) {
        const int x = bar_position(table, max), middle = (bar.y0 + bar.y1) / 2;
        weft_fill(&ui->canvas, (weft_rect){average_x, middle, x, middle + ui->line}, faded);
        weft_fill(&ui->canvas, (weft_rect){WEFT_MAX(x - ui->line, average_x), bar.y0, x, bar.y1},
                  weft_pace_color((int64_t)max, reference, faded));
    }
    if (average > (double)reference) {
        weft_fill(&ui->canvas,
                  (weft_rect){average_x - 3 * ui->line, rect.y0 + 2 * ui->line, average_x,
                              rect.y1 - 2 * ui->line},
                  weft_pace_color((int64_t)average, reference, WEFT_INK_WARNING));
    }
}

static weft_short_text show_measure(unsigned measure, double value) {
    if (measure == WEFT_MEASURE_CALLS && value < 1000 && value != floor(value)) {
        return weft_format_fixed(value, value < 1 ? 2 : 1);
    }
    return measure == WEFT_MEASURE_CALLS || measure >= WEFT_MEASURE_COUNTER
               ? weft_show_value(value, 0)
               : weft_show_time(value);
}

static void describe_bars_row(const weft_bars_table *table, uint32_t row,
                              const weft_source *source) {
    static const unsigned measures[] = {WEFT_MEASURE_AVERAGE, WEFT_MEASURE_SELF,
                                        WEFT_MEASURE_MAX,     WEFT_MEASURE_SUSPENDED,
                                        WEFT_MEASURE_CALLS,   WEFT_MEASURE_CALL};
    weft_ui *ui = table->view->ui;
    weft_tip_begin_site(table->view, table->figures->rows.items[row].site,
                        weft_source_color(source), source->channel);
    for (size_t i = 0; i < WEFT_COUNT_OF(measures); i++) {
        const double value = weft_breakdown_measure(table->figures, row, measures[i]);
        weft_tip_add(ui, weft_column_titles[measures[i]],
                     isnan(value) ? "" : show_measure(measures[i], value).text, WEFT_INK_TEXT);
    }
    weft_bars_tip_budgets(table->view, table->figures->rows.items[row].site);
    weft_tip_add(ui, "source", weft_show_place(source).text, WEFT_INK_MUTED);
    weft_tip_add(ui, "",
                 weft_is_maximised(table->view->options)
                     ? "Click to graph it; right-click to find it"
                     : "Click to choose it, and again to graph it",
                 WEFT_INK_FAINT);
}

// The item of the graphs setting that names the zone, in whichever form, or NULL.
static const char *graphed_as(const weft_view *view, uint32_t site) {
    const weft_setting_value *graphs = weft_value(view->options, WEFT_OPTION_GRAPHS);
    const weft_catalog *catalog = view->feed->snapshot.catalog;
    for (size_t i = 0; i < graphs->count; i++) {
        const weft_zone_match match =
            weft_zone_matches(weft_catalog_site(catalog, site), graphs->items[i]);
        if (match == WEFT_MATCHES_WHOLE ||
            (match && weft_catalog_find_zone(catalog, graphs->items[i]) == site)) {
            return graphs->items[i];
        }
    }
    return NULL;
}

static void handle_zone_row(const weft_bars_table *table, uint32_t site, weft_rect rect) {
    weft_view *view = table->view;
    const weft_cell_text path = weft_zone_shown(view->feed->snapshot.catalog, site);
    if (weft_ui_pressed(view->ui, rect, WEFT_MOUSE_LEFT)) {
        // Among panels, choosing a zone to see it in the graphs must not take it out of them.
        if (weft_is_maximised(view->options) || weft_is_chosen(view, site)) {
            const char *listed = graphed_as(view, site);
            weft_toggle_listed(view, WEFT_OPTION_GRAPHS, listed ? listed : path.text);
        }
        weft_choose_zone(view, site);
    } else if (weft_ui_pressed(view->ui, rect, WEFT_MOUSE_RIGHT)) {
        weft_set_text(view, WEFT_OPTION_SEARCH, path.text);
        weft_reveal_view(view, WEFT_VIEW_TIMELINE);
    }
}

// Cuts a button from the right of `name`, if there is room.
static void offer_to_mute(weft_view *view, uint32_t site, weft_rect *name) {
    weft_history *history = view->feed->recording->history;
    const weft_site *zone = weft_catalog_site(view->feed->snapshot.catalog, site);
    if (weft_feed_is_fixed(view->feed) || !*zone->source.name) {
        return;
    }
    const bool muted = weft_mutes_silence(history, UINT64_MAX, zone);
    const char *label = muted ? "Unmute" : "Mute";
    const int width = weft_ui_button_width(view->ui, label);
    if (weft_rect_width(*name) < 2 * width) {
        return;
    }
    weft_rect button = weft_cut_right(name, width);
    if (weft_ui_button(view->ui, &button, label, muted)) {
        weft_zone_mute(weft_zone_shown(history->catalog, site).text, !muted);
    }
}

// Returns the part of the row that folds it.
static weft_rect write_row_name(const weft_bars_table *table, const weft_outline_line *line,
                                weft_rect rect, weft_color color) {
    weft_ui *ui = table->view->ui;
    const weft_breakdown_row *row = &table->figures->rows.items[line->row];
    const weft_source *source = weft_source_of(table->view, row->site);
    const bool under_channel = table->figures->rows.items[row->parent].channel && line->depth;
    weft_rect name = {rect.x0, rect.y0, table->name_x1, rect.y1};
    const int indent = under_channel ? 0 : weft_ui_cells(ui, 2 * line->depth);
    weft_cut_left(&name, WEFT_MIN(indent, weft_rect_width(name) / 2));
    const weft_rect fold = weft_cut_left(&name, weft_ui_cells(ui, 2));
    if (line->has_children) {
        weft_write(&ui->canvas, fold, WEFT_INK_MUTED, line->open ? "▾" : "▸");
    }
    if (row->channel) {
        weft_write(&ui->canvas, name, WEFT_INK_ACCENT, source->name);
        return rect;
    }
    weft_ui_swatch(ui, &name, color);
    if (weft_ui_hovers(ui, rect)) {
        offer_to_mute(table->view, row->site, &name);
    }
    if (graphed_as(table->view, row->site)) {
        weft_write_right(&ui->canvas, weft_cut_right(&name, weft_ui_cells(ui, 2)), WEFT_INK_ACCENT,
                         "◆");
    }
    name.x0 =
        weft_write(&ui->canvas, name, source->style & WEFT_IDLE ? WEFT_INK_FAINT : WEFT_INK_TEXT,
                   weft_name_of(table->view, row->site));
    weft_cut_left(&name, ui->pad);
    if (!under_channel && weft_text_width(&ui->canvas, source->channel) <= weft_rect_width(name)) {
        weft_write(&ui->canvas, name, WEFT_INK_FAINT, source->channel);
    }
    return (weft_rect){rect.x0, rect.y0, line->has_children ? fold.x1 : rect.x0, rect.y1};
}

void weft_bars_build_row(const weft_bars_table *table, const weft_outline_line *line,
                         weft_rect rect) {
    weft_view *view = table->view;
    weft_ui *ui = view->ui;
    const weft_breakdown_row *row = &table->figures->rows.items[line->row];
    const weft_source *source = weft_source_of(view, row->site);
    const bool hovered = weft_ui_hovers(ui, rect);
    if (hovered || row->channel) {
        weft_fill(&ui->canvas, weft_rect_inset(rect, -ui->pad, 0),
                  weft_with_alpha(hovered ? WEFT_INK_HOVER : WEFT_INK_RAISED, 170));
    }
    weft_mark_if_chosen(view, row->site, weft_rect_inset(rect, -ui->pad, 0));
    const weft_color color = row->channel ? WEFT_INK_BORDER : weft_source_color(source);
    const weft_rect fold = write_row_name(table, line, rect, color);
    const bool quiet = row->channel || source->style & WEFT_IDLE;
    for (size_t i = 0; i < table->column_count; i++) {
        const weft_bars_column *column = &table->columns[i];
        const double value = weft_breakdown_measure(table->figures, line->row, column->measure);
        if (!isnan(value)) {
            weft_ui_figure(ui, (weft_rect){column->x0, rect.y0, column->x1, rect.y1},
                           quiet || column->measure != table->sorted_by ? WEFT_INK_MUTED
                                                                        : WEFT_INK_BRIGHT,
                           show_measure(column->measure, value).text);
        }
    }
    if (table->bar_x1 > table->bar_x0) {
        draw_row_bar(table, line->row, rect, color);
    }
    const double average = weft_breakdown_measure(table->figures, line->row, WEFT_MEASURE_AVERAGE);
    weft_bars_mark_budget(table, row->site, rect, bar_position(table, average));
    if (table->delta_width) {
        weft_bars_delta_cell(view, row->site,
                             (weft_rect){rect.x1 - table->delta_width, rect.y0, rect.x1, rect.y1});
    }
    if (weft_ui_pressed(ui, fold, WEFT_MOUSE_LEFT)) {
        weft_cell_text path;
        spell_row(table, line->row, &path);
        weft_toggle_listed(view, folding_option(table), path.text);
    } else if (hovered && !row->channel) {
        handle_zone_row(table, row->site, rect);
        if (ui->x < table->name_x1) {
            describe_bars_row(table, line->row, source);
        }
    }
}
