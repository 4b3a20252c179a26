// Bars: the table of zones, by channel or as a call tree, with bars against the reference time.
#include "overlay/state.h"

#include <math.h>

// In the "sort" and "columns" settings, after the measures.
enum { SORT_BY_NAME = WEFT_MEASURE_COUNTER + 1, BAR_COLUMN = WEFT_MEASURE_COUNTER + 1 };
enum { FIGURE_CELLS = 10, NAME_CELLS = 30, LEAST_NAME_CELLS = 20, LEAST_BAR_CELLS = 10 };
enum { MOST_BARS_COLUMNS = WEFT_MEASURE_COUNTER + WEFT_BREAKDOWN_COUNTERS };

const char *const weft_column_titles[] = {
    "last",   "average",     "min",       "max",      "p50",      "p95",
    "p99",    "self last",   "self",      "self min", "self max", "calls",
    "a call", "self a call", "suspended", "total",    "counters", "bar",
};

typedef struct bars_column {
    unsigned measure;
    const char *title;
    int x0, x1;
} bars_column;

typedef struct bars_table {
    weft_overlay *overlay;
    const weft_breakdown *figures;
    bars_column columns[MOST_BARS_COLUMNS];
    size_t column_count;
    int name_x1, bar_x0, bar_x1;
    int delta_width;    // at the right end; 0 with no baseline
    unsigned sorted_by; // a measure
} bars_table;

static bool shows_column(const weft_overlay *overlay, int column) {
    return weft_is_listed(overlay, WEFT_OPTION_COLUMNS,
                          weft_setting_at(WEFT_OPTION_COLUMNS)->choices[column]);
}

static const weft_breakdown *figures_for_bars(weft_overlay *overlay) {
    const int group = weft_choice(overlay, WEFT_OPTION_GROUP);
    const int sort = weft_choice(overlay, WEFT_OPTION_SORT);
    weft_breakdown_request request = {
        .shape = group == WEFT_GROUP_TOP_DOWN    ? WEFT_TOP_DOWN
                 : group == WEFT_GROUP_BOTTOM_UP ? WEFT_BOTTOM_UP
                                                 : WEFT_BY_CHANNEL,
        .counters = sort == WEFT_MEASURE_COUNTER || shows_column(overlay, WEFT_MEASURE_COUNTER),
    };
    for (int measure = WEFT_MEASURE_P50; measure <= WEFT_MEASURE_P99; measure++) {
        request.percentiles |= sort == measure || shows_column(overlay, measure);
    }
    return weft_feed_figures(overlay, request);
}

static unsigned measure_to_sort_by(const bars_table *table) {
    const weft_overlay *overlay = table->overlay;
    const unsigned sort = (unsigned)weft_choice(overlay, WEFT_OPTION_SORT);
    for (size_t i = 0; sort == WEFT_MEASURE_COUNTER && i < table->figures->counter_count; i++) {
        if (strcmp(weft_source_of(overlay, table->figures->counters[i])->name,
                   weft_value(overlay, WEFT_OPTION_SORT_COUNTER)->text) == 0) {
            return sort + (unsigned)i;
        }
    }
    return sort == SORT_BY_NAME ? WEFT_MEASURE_AVERAGE : sort;
}

// Writes the row as the lists of folded rows name it, and returns its length.
static size_t spell_row(const bars_table *table, uint32_t index, weft_zone_path *out) {
    const weft_breakdown_row *row = &table->figures->rows.items[index];
    const weft_source *source = weft_source_of(table->overlay, row->site);
    const char *parts[] = {row->parent ? " > " : "", row->channel ? "" : source->channel,
                           row->channel ? "" : "/", source->name};
    size_t length = row->parent ? spell_row(table, row->parent, out) : 0;
    for (size_t i = 0; i < WEFT_COUNT_OF(parts); i++) {
        length += weft_text_copy(out->text + length, sizeof out->text - length, parts[i]);
    }
    return length;
}

static weft_option folding_option(const bars_table *table) {
    return table->figures->request.shape == WEFT_BOTTOM_UP ? WEFT_OPTION_UNFOLDED_ROWS
                                                           : WEFT_OPTION_FOLDED_ROWS;
}

static bool is_row_open(void *context, uint32_t row) {
    const bars_table *table = context;
    const weft_option option = folding_option(table);
    bool listed = false;
    if (weft_value(table->overlay, option)->count) {
        weft_zone_path path;
        spell_row(table, row, &path);
        listed = weft_is_listed(table->overlay, option, path.text);
    }
    return listed == (option == WEFT_OPTION_UNFOLDED_ROWS);
}

static void update_bars_outline(bars_table *table) {
    weft_overlay *overlay = table->overlay;
    weft_bars_state *bars = &overlay->views.bars;
    if (bars->figures_version == overlay->feed.figures_version &&
        bars->option_changes == overlay->options.changes) {
        return;
    }
    bars->figures_version = overlay->feed.figures_version;
    bars->option_changes = overlay->options.changes;
    const char *filter = weft_value(overlay, WEFT_OPTION_FILTER)->text;
    if (*filter) {
        weft_name_filter_update(&bars->filter, overlay->feed.snapshot.catalog, overlay->memory,
                                filter);
    }
    weft_outline_make(
        &bars->outline, overlay->memory, table->figures,
        &(weft_outline_request){
            .measure = table->sorted_by,
            .by_name = weft_choice(overlay, WEFT_OPTION_SORT) == SORT_BY_NAME,
            .reversed = weft_flag(overlay, WEFT_OPTION_SORT_REVERSED),
            .without_channels = weft_choice(overlay, WEFT_OPTION_GROUP) == WEFT_GROUP_NONE &&
                                table->figures->request.shape == WEFT_BY_CHANNEL,
            .filter = *filter ? &bars->filter : NULL,
            .is_open = is_row_open,
            .context = table,
        });
}

static void list_bars_columns(bars_table *table) {
    const weft_breakdown *figures = table->figures;
    for (unsigned measure = 0; measure < WEFT_MEASURE_COUNTER; measure++) {
        if (shows_column(table->overlay, (int)measure)) {
            table->columns[table->column_count++] =
                (bars_column){.measure = measure, .title = weft_column_titles[measure]};
        }
    }
    for (unsigned i = 0;
         i < figures->counter_count && shows_column(table->overlay, WEFT_MEASURE_COUNTER); i++) {
        table->columns[table->column_count++] =
            (bars_column){.measure = WEFT_MEASURE_COUNTER + i,
                          .title = weft_source_of(table->overlay, figures->counters[i])->name};
    }
}

// Columns that do not fit are left out, from the right.
static void place_bars_columns(bars_table *table, weft_rect area) {
    const weft_ui *ui = &table->overlay->ui;
    const bool has_bar = shows_column(table->overlay, BAR_COLUMN);
    const int least = weft_ui_cells(ui, LEAST_NAME_CELLS + (has_bar ? LEAST_BAR_CELLS : 0));
    int spare = weft_rect_width(area) - least, x = 0;
    size_t count = 0;
    for (; count < table->column_count; count++) {
        bars_column *column = &table->columns[count];
        const int title = (int)weft_text_characters(column->title) + 3;
        const int width = weft_ui_cells(ui, WEFT_MAX(FIGURE_CELLS, WEFT_MIN(title, 20)));
        if (width > spare) {
            break;
        }
        spare -= width;
        column->x0 = x;
        column->x1 = x += width;
    }
    table->column_count = count;
    const int wanted = WEFT_MAX(weft_ui_cells(ui, NAME_CELLS - LEAST_NAME_CELLS), spare / 3);
    table->name_x1 = area.x0 + weft_ui_cells(ui, LEAST_NAME_CELLS) + WEFT_MIN(spare, wanted);
    table->name_x1 = WEFT_MAX(table->name_x1, area.x0 + weft_rect_width(area) / 8);
    for (size_t i = 0; i < count; i++) {
        table->columns[i].x0 += table->name_x1;
        table->columns[i].x1 += table->name_x1;
    }
    table->bar_x0 = table->name_x1 + x + weft_ui_cells(ui, 2);
    table->bar_x1 = has_bar ? area.x1 : table->bar_x0;
}

static void sort_bars_by(weft_overlay *overlay, int sort, bool already) {
    weft_set_flag(overlay, WEFT_OPTION_SORT_REVERSED,
                  already && !weft_flag(overlay, WEFT_OPTION_SORT_REVERSED));
    weft_set_choice(overlay, WEFT_OPTION_SORT, sort);
}

static weft_color heading_color(const weft_ui *ui, weft_rect box, bool sorted) {
    return sorted ? WEFT_INK_ACCENT : weft_ui_hovers(ui, box) ? WEFT_INK_BRIGHT : WEFT_INK_MUTED;
}

static void build_bars_heading(const bars_table *table, weft_rect row) {
    weft_overlay *overlay = table->overlay;
    weft_ui *ui = &overlay->ui;
    const bool by_name = weft_choice(overlay, WEFT_OPTION_SORT) == SORT_BY_NAME;
    const char *arrow = weft_flag(overlay, WEFT_OPTION_SORT_REVERSED) != by_name ? "↑" : "↓";
    const weft_rect name = {row.x0, row.y0, table->name_x1, row.y1};
    weft_write(&ui->canvas, name, heading_color(ui, name, by_name),
               weft_show("zone%s", by_name ? arrow : "").text);
    if (weft_ui_pressed(ui, name, WEFT_MOUSE_LEFT)) {
        sort_bars_by(overlay, SORT_BY_NAME, by_name);
    }
    for (size_t i = 0; i < table->column_count; i++) {
        const bars_column *column = &table->columns[i];
        const weft_rect box = {column->x0 + ui->pad, row.y0, column->x1, row.y1};
        const bool sorted = !by_name && column->measure == table->sorted_by;
        weft_write_right(&ui->canvas, box, heading_color(ui, box, sorted),
                         sorted ? weft_show("%s%s", arrow, column->title).text : column->title);
        if (weft_ui_pressed(ui, box, WEFT_MOUSE_LEFT)) {
            if (column->measure >= WEFT_MEASURE_COUNTER) {
                weft_set_text(overlay, WEFT_OPTION_SORT_COUNTER, column->title);
            }
            sort_bars_by(overlay, (int)WEFT_MIN(column->measure, WEFT_MEASURE_COUNTER), sorted);
        }
    }
    weft_rect bar = {table->bar_x0, row.y0, table->bar_x1, row.y1};
    const double reference = (double)weft_nanoseconds(overlay, WEFT_OPTION_REFERENCE_MS);
    bar.x1 =
        weft_write_right(&ui->canvas, bar, WEFT_INK_MUTED, weft_show_round_time(reference).text);
    if (weft_rect_width(bar) > weft_ui_cells(ui, 24)) {
        weft_write(&ui->canvas, bar, WEFT_INK_FAINT, "self, average and max");
    }
}

static int bar_position(const bars_table *table, double ns) {
    const double share = ns / (double)weft_nanoseconds(table->overlay, WEFT_OPTION_REFERENCE_MS);
    return table->bar_x0 + (int)ceil(WEFT_MIN(share, 1) * (table->bar_x1 - table->bar_x0));
}

static void draw_row_bar(const bars_table *table, uint32_t row, weft_rect rect, weft_color color) {
    weft_ui *ui = &table->overlay->ui;
    const double average = weft_breakdown_measure(table->figures, row, WEFT_MEASURE_AVERAGE);
    const double self = weft_breakdown_measure(table->figures, row, WEFT_MEASURE_SELF);
    const double max = weft_breakdown_measure(table->figures, row, WEFT_MEASURE_MAX);
    // However long an idle zone is, it is no cause for alarm.
    const int64_t reference = color == WEFT_INK_IDLE
                                  ? INT64_MAX / 4
                                  : weft_nanoseconds(table->overlay, WEFT_OPTION_REFERENCE_MS);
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

static void describe_bars_row(const bars_table *table, uint32_t row, const weft_source *source) {
    static const unsigned measures[] = {WEFT_MEASURE_AVERAGE, WEFT_MEASURE_SELF,
                                        WEFT_MEASURE_MAX,     WEFT_MEASURE_SUSPENDED,
                                        WEFT_MEASURE_CALLS,   WEFT_MEASURE_CALL};
    weft_ui *ui = &table->overlay->ui;
    weft_tip_begin(ui, weft_source_color(source), source->name, source->channel);
    for (size_t i = 0; i < WEFT_COUNT_OF(measures); i++) {
        const double value = weft_breakdown_measure(table->figures, row, measures[i]);
        weft_tip_add(ui, weft_column_titles[measures[i]],
                     isnan(value) ? "" : show_measure(measures[i], value).text, WEFT_INK_TEXT);
    }
    weft_bars_tip_budgets(table->overlay, table->figures->rows.items[row].site);
    weft_tip_add(ui, "source", weft_show_place(source).text, WEFT_INK_MUTED);
    weft_tip_add(ui, "", "Click to graph it; right-click to find it", WEFT_INK_FAINT);
}

static void handle_zone_row(const bars_table *table, const weft_source *source, weft_rect rect) {
    weft_overlay *overlay = table->overlay;
    if (weft_ui_pressed(&overlay->ui, rect, WEFT_MOUSE_LEFT)) {
        weft_toggle_listed(overlay, WEFT_OPTION_GRAPHS, weft_path_of(source).text);
    } else if (weft_ui_pressed(&overlay->ui, rect, WEFT_MOUSE_RIGHT)) {
        weft_set_text(overlay, WEFT_OPTION_SEARCH, weft_path_of(source).text);
        weft_set_choice(overlay, WEFT_OPTION_VIEW, WEFT_VIEW_TIMELINE);
    }
}

// Returns the part of the row that folds it.
static weft_rect write_row_name(const bars_table *table, const weft_outline_line *line,
                                weft_rect rect, weft_color color) {
    weft_ui *ui = &table->overlay->ui;
    const weft_breakdown_row *row = &table->figures->rows.items[line->row];
    const weft_source *source = weft_source_of(table->overlay, row->site);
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
    if (weft_value(table->overlay, WEFT_OPTION_GRAPHS)->count &&
        weft_is_listed(table->overlay, WEFT_OPTION_GRAPHS, weft_path_of(source).text)) {
        weft_write_right(&ui->canvas, weft_cut_right(&name, weft_ui_cells(ui, 2)), WEFT_INK_ACCENT,
                         "◆");
    }
    name.x0 = weft_write(&ui->canvas, name,
                         source->style & WEFT_IDLE ? WEFT_INK_FAINT : WEFT_INK_TEXT, source->name);
    weft_cut_left(&name, ui->pad);
    if (!under_channel && weft_text_width(&ui->canvas, source->channel) <= weft_rect_width(name)) {
        weft_write(&ui->canvas, name, WEFT_INK_FAINT, source->channel);
    }
    return (weft_rect){rect.x0, rect.y0, line->has_children ? fold.x1 : rect.x0, rect.y1};
}

static void build_bars_row(const bars_table *table, const weft_outline_line *line, weft_rect rect) {
    weft_overlay *overlay = table->overlay;
    weft_ui *ui = &overlay->ui;
    const weft_breakdown_row *row = &table->figures->rows.items[line->row];
    const weft_source *source = weft_source_of(overlay, row->site);
    const bool hovered = weft_ui_hovers(ui, rect);
    if (hovered || row->channel) {
        weft_fill(&ui->canvas, weft_rect_inset(rect, -ui->pad, 0),
                  weft_with_alpha(hovered ? WEFT_INK_HOVER : WEFT_INK_RAISED, 170));
    }
    const weft_color color = row->channel ? WEFT_INK_BORDER : weft_source_color(source);
    const weft_rect fold = write_row_name(table, line, rect, color);
    const bool quiet = row->channel || source->style & WEFT_IDLE;
    for (size_t i = 0; i < table->column_count; i++) {
        const bars_column *column = &table->columns[i];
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
    weft_bars_mark_budget(overlay, row->site, rect,
                          (weft_rect){table->bar_x0, rect.y0, table->bar_x1, rect.y1});
    if (table->delta_width) {
        weft_bars_delta_cell(overlay, row->site,
                             (weft_rect){rect.x1 - table->delta_width, rect.y0, rect.x1, rect.y1});
    }
    if (weft_ui_pressed(ui, fold, WEFT_MOUSE_LEFT)) {
        weft_zone_path path;
        spell_row(table, line->row, &path);
        weft_toggle_listed(overlay, folding_option(table), path.text);
    } else if (hovered && !row->channel) {
        handle_zone_row(table, source, rect);
        if (ui->x < table->name_x1) {
            describe_bars_row(table, line->row, source);
        }
    }
}

static void build_bars_toolbar(const bars_table *table, weft_rect row) {
    static const char *const groups[] = {"Channels", "Flat", "Top-down", "Bottom-up"};
    weft_overlay *overlay = table->overlay;
    weft_choice_buttons(overlay, &row, WEFT_OPTION_GROUP, groups);
    weft_text_field(overlay, &row, WEFT_OPTION_FILTER, "Filter");
    weft_line_text title = weft_scope_title(overlay);
    if (overlay->feed.urgent) {
        title = weft_show("Adding up…");
    } else if (overlay->feed.scope.kind == WEFT_SCOPE_SINCE_RESET &&
               table->figures->request.shape == WEFT_BY_CHANNEL) {
        title =
            weft_show("%s frames since reset", weft_show_count(table->figures->frame_count).text);
    }
    row.x1 = weft_write_right(&overlay->ui.canvas, row, WEFT_INK_MUTED, title.text);
    if (table->figures->incomplete) {
        weft_write(&overlay->ui.canvas, row, WEFT_INK_WARNING,
                   "Some figures did not fit in memory");
    }
}

int weft_bars_build(weft_overlay *overlay, weft_rect area) {
    weft_ui *ui = &overlay->ui;
    weft_bars_state *bars = &overlay->views.bars;
    bars_table table = {.overlay = overlay, .figures = figures_for_bars(overlay)};
    table.sorted_by = measure_to_sort_by(&table);
    update_bars_outline(&table);
    build_bars_toolbar(&table, weft_cut_toolbar(ui, &area));
    const int count = (int)bars->outline.lines.count;
    if (!count) {
        const bool filtered = *weft_value(overlay, WEFT_OPTION_FILTER)->text;
        return weft_say_empty(
            ui, area, filtered ? "No zone matches the filter." : "No zones in these frames.");
    }
    weft_rect inside = weft_rect_inset(area, ui->pad, 0);
    inside.x1 -= ui->pad / 2;
    list_bars_columns(&table);
    // A baseline knows zones, and not the paths of a tree.
    table.delta_width =
        table.figures->request.shape == WEFT_BY_CHANNEL ? weft_bars_delta_width(overlay) : 0;
    weft_rect columns = inside, delta = weft_cut_right(&columns, table.delta_width);
    place_bars_columns(&table, columns);
    weft_write_right(&ui->canvas, weft_cut_top(&delta, ui->row), WEFT_INK_MUTED,
                     "against baseline");
    build_bars_heading(&table, weft_cut_top(&inside, ui->row));
    const int height = count * ui->row + ui->pad / 2;
    area.y0 = inside.y0;
    area = weft_cut_top(&area, height);
    bars->scroll = WEFT_MIN(bars->scroll, height - weft_rect_height(area));
    const weft_rect clip = weft_canvas_clip(&ui->canvas, area);
    for (int i = 0; i <= 4 && table.bar_x1 > table.bar_x0; i++) {
        const int x = table.bar_x0 + (table.bar_x1 - table.bar_x0) * i / 4;
        weft_fill(&ui->canvas, (weft_rect){x - ui->line, area.y0, x, area.y1}, WEFT_INK_LINE);
    }
    for (int i = bars->scroll / ui->row, y = area.y0 - bars->scroll % ui->row;
         i < count && y < area.y1; i++, y += ui->row) {
        build_bars_row(&table, &bars->outline.lines.items[i],
                       (weft_rect){inside.x0, y, inside.x1, y + ui->row});
    }
    weft_ui_scroll(ui, area, height, &bars->scroll);
    ui->canvas.clip = clip;
    return area.y1;
}
