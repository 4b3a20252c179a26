// Bars: the table of zones, by channel or as a call tree, with bars against the reference time.
#include "overlay/views/bars.h"

#include <math.h>

// In the "sort" and "columns" settings, after the measures.
enum { SORT_BY_NAME = WEFT_MEASURE_COUNTER + 1, BAR_COLUMN = WEFT_MEASURE_COUNTER + 1 };
enum { FIGURE_CELLS = 10, NAME_CELLS = 30, LEAST_NAME_CELLS = 20, LEAST_BAR_CELLS = 10 };

const char *const weft_column_titles[] = {
    "last",   "average",     "min",       "max",      "p50",      "p95",
    "p99",    "self last",   "self",      "self min", "self max", "calls",
    "a call", "self a call", "suspended", "total",    "counters", "bar",
};

static bool shows_column(const weft_view *view, int column) {
    return weft_is_listed(view->options, WEFT_OPTION_COLUMNS,
                          weft_setting_at(WEFT_OPTION_COLUMNS)->choices[column]);
}

static const weft_breakdown *figures_for_bars(weft_view *view) {
    const int group = weft_choice(view->options, WEFT_OPTION_GROUP);
    const int sort = weft_choice(view->options, WEFT_OPTION_SORT);
    weft_breakdown_request request = {
        .shape = group == WEFT_GROUP_TOP_DOWN    ? WEFT_TOP_DOWN
                 : group == WEFT_GROUP_BOTTOM_UP ? WEFT_BOTTOM_UP
                                                 : WEFT_BY_CHANNEL,
        .counters = sort == WEFT_MEASURE_COUNTER || shows_column(view, WEFT_MEASURE_COUNTER),
    };
    for (int measure = WEFT_MEASURE_P50; measure <= WEFT_MEASURE_P99; measure++) {
        request.percentiles |= sort == measure || shows_column(view, measure);
    }
    return weft_feed_whole_figures(view->feed, request);
}

static unsigned measure_to_sort_by(const weft_bars_table *table) {
    const weft_view *view = table->view;
    const unsigned sort = (unsigned)weft_choice(view->options, WEFT_OPTION_SORT);
    for (size_t i = 0; sort == WEFT_MEASURE_COUNTER && i < table->figures->counter_count; i++) {
        if (strcmp(weft_name_of(view, table->figures->counters[i]),
                   weft_value(view->options, WEFT_OPTION_SORT_COUNTER)->text) == 0) {
            return sort + (unsigned)i;
        }
    }
    return sort == SORT_BY_NAME ? WEFT_MEASURE_AVERAGE : sort;
}

static double longest_zone_in(const weft_breakdown *figures) {
    double longest = 0;
    for (uint32_t i = 1; i < figures->rows.count; i++) {
        if (!figures->rows.items[i].channel && !figures->rows.items[i].idle) {
            longest = fmax(longest, weft_breakdown_measure(figures, i, WEFT_MEASURE_AVERAGE));
        }
    }
    return longest;
}

static void update_bars_outline(weft_bars_table *table) {
    weft_view *view = table->view;
    weft_bars_state *bars = view->state;
    if (bars->figures_version == weft_feed_sums(view->feed)->version &&
        bars->option_changes == view->options->changes) {
        return;
    }
    bars->figures_version = weft_feed_sums(view->feed)->version;
    bars->option_changes = view->options->changes;
    bars->longest_ns = longest_zone_in(table->figures);
    const char *filter = weft_value(view->options, WEFT_OPTION_FILTER)->text;
    if (*filter) {
        weft_name_filter_update(&bars->filter, view->feed->snapshot.catalog, view->memory, filter);
    }
    weft_outline_make(
        &bars->outline, view->memory, table->figures,
        &(weft_outline_request){
            .measure = table->sorted_by,
            .by_name = weft_choice(view->options, WEFT_OPTION_SORT) == SORT_BY_NAME,
            .reversed = weft_flag(view->options, WEFT_OPTION_SORT_REVERSED),
            .without_channels = weft_choice(view->options, WEFT_OPTION_GROUP) == WEFT_GROUP_NONE &&
                                table->figures->request.shape == WEFT_BY_CHANNEL,
            .filter = *filter ? &bars->filter : NULL,
            .is_open = weft_bars_is_row_open,
            .context = table,
        });
}

static void list_bars_columns(weft_bars_table *table) {
    const weft_breakdown *figures = table->figures;
    for (unsigned measure = 0; measure < WEFT_MEASURE_COUNTER; measure++) {
        if (shows_column(table->view, (int)measure)) {
            table->columns[table->column_count++] =
                (weft_bars_column){.measure = measure, .title = weft_column_titles[measure]};
        }
    }
    for (unsigned i = 0;
         i < figures->counter_count && shows_column(table->view, WEFT_MEASURE_COUNTER); i++) {
        table->columns[table->column_count++] =
            (weft_bars_column){.measure = WEFT_MEASURE_COUNTER + i,
                               .title = weft_name_of(table->view, figures->counters[i])};
    }
}

// The reference time, or a round one that holds the longest zone. Channels and idle zones, which
// may well be longer than a frame, do not stretch it.
static double length_of_whole_bar(const weft_bars_table *table) {
    const weft_bars_state *bars = table->view->state;
    const double reference =
        (double)weft_nanoseconds(table->view->options, WEFT_OPTION_REFERENCE_MS);
    return bars->longest_ns > reference ? weft_round_top(bars->longest_ns) : reference;
}

// A narrow table would otherwise show only "last", and not what it is sorted by.
static void put_sorted_column_first(weft_bars_table *table, size_t fitting) {
    for (size_t i = fitting; i < table->column_count; i++) {
        const weft_bars_column column = table->columns[i];
        if (column.measure == table->sorted_by) {
            memmove(table->columns + 1, table->columns, i * sizeof column);
            table->columns[0] = column;
        }
    }
}

// Columns that do not fit are left out, from the right. The bar makes way for the first.
static void place_bars_columns(weft_bars_table *table, weft_rect area) {
    const weft_ui *ui = table->view->ui;
    const int cells = weft_rect_width(area) / ui->canvas.cell_width;
    const bool has_bar = shows_column(table->view, BAR_COLUMN) &&
                         cells >= LEAST_NAME_CELLS + FIGURE_CELLS + LEAST_BAR_CELLS;
    const int name_cells = WEFT_MIN(LEAST_NAME_CELLS, WEFT_MAX(cells - FIGURE_CELLS, cells / 3));
    const int least = weft_ui_cells(ui, name_cells + (has_bar ? LEAST_BAR_CELLS : 0));
    int spare = weft_rect_width(area) - least, x = 0;
    put_sorted_column_first(table, (size_t)WEFT_MAX(spare / weft_ui_cells(ui, FIGURE_CELLS), 0));
    size_t count = 0;
    for (; count < table->column_count; count++) {
        weft_bars_column *column = &table->columns[count];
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
    table->name_x1 = area.x0 + weft_ui_cells(ui, name_cells) + WEFT_MIN(spare, wanted);
    table->name_x1 = WEFT_MAX(table->name_x1, area.x0 + weft_rect_width(area) / 8);
    for (size_t i = 0; i < count; i++) {
        table->columns[i].x0 += table->name_x1;
        table->columns[i].x1 += table->name_x1;
    }
    table->bar_x0 = table->name_x1 + x + weft_ui_cells(ui, 2);
    table->bar_x1 = has_bar ? area.x1 : table->bar_x0;
}

static void sort_bars_by(weft_view *view, int sort, bool already) {
    weft_set_flag(view, WEFT_OPTION_SORT_REVERSED,
                  already && !weft_flag(view->options, WEFT_OPTION_SORT_REVERSED));
    weft_set_choice(view, WEFT_OPTION_SORT, sort);
}

static weft_color heading_color(const weft_ui *ui, weft_rect box, bool sorted) {
    return sorted ? WEFT_INK_ACCENT : weft_ui_hovers(ui, box) ? WEFT_INK_BRIGHT : WEFT_INK_MUTED;
}

static void build_bars_heading(const weft_bars_table *table, weft_rect row) {
    weft_view *view = table->view;
    weft_ui *ui = view->ui;
    const bool by_name = weft_choice(view->options, WEFT_OPTION_SORT) == SORT_BY_NAME;
    const char *arrow = weft_flag(view->options, WEFT_OPTION_SORT_REVERSED) != by_name ? "↑" : "↓";
    const weft_rect name = {row.x0, row.y0, table->name_x1, row.y1};
    weft_write(&ui->canvas, name, heading_color(ui, name, by_name),
               weft_show("zone%s", by_name ? arrow : "").text);
    if (weft_ui_pressed(ui, name, WEFT_MOUSE_LEFT)) {
        sort_bars_by(view, SORT_BY_NAME, by_name);
    }
    for (size_t i = 0; i < table->column_count; i++) {
        const weft_bars_column *column = &table->columns[i];
        const weft_rect box = {column->x0 + ui->pad, row.y0, column->x1, row.y1};
        const bool sorted = !by_name && column->measure == table->sorted_by;
        weft_write_right(&ui->canvas, box, heading_color(ui, box, sorted),
                         sorted ? weft_show("%s%s", arrow, column->title).text : column->title);
        if (weft_ui_pressed(ui, box, WEFT_MOUSE_LEFT)) {
            if (column->measure >= WEFT_MEASURE_COUNTER) {
                weft_set_text(view, WEFT_OPTION_SORT_COUNTER, column->title);
            }
            sort_bars_by(view, (int)WEFT_MIN(column->measure, WEFT_MEASURE_COUNTER), sorted);
        }
    }
    weft_rect bar = {table->bar_x0, row.y0, table->bar_x1, row.y1};
    bar.x1 = weft_write_right(&ui->canvas, bar, WEFT_INK_MUTED,
                              weft_show_round_time(table->full_ns).text);
    if (weft_rect_width(bar) > weft_ui_cells(ui, 24)) {
        weft_write(&ui->canvas, bar, WEFT_INK_FAINT, "self, average and max");
    }
}

// Returns where it starts.
static int write_bars_title(const weft_bars_table *table, weft_rect row) {
    weft_view *view = table->view;
    const weft_feed *feed = view->feed;
    weft_canvas *canvas = &view->ui->canvas;
    if (weft_feed_sums(feed)->urgent) {
        return weft_write_right(canvas, row, WEFT_INK_MUTED, "Adding up…");
    }
    if (weft_feed_sums(feed)->are_whole) {
        return weft_write_right(canvas, row, WEFT_INK_MUTED, weft_figures_title(feed).text);
    }
    row.x1 = weft_write_scope_title(view, row, feed->scope.loaded) - 2 * view->ui->pad;
    return weft_write_right(
        canvas, row, WEFT_INK_MUTED,
        weft_sweep_progress(&weft_feed_sums(feed)->sweep, "Adding up all").text);
}

static void build_bars_toolbar(const weft_bars_table *table, weft_rect row) {
    static const char *const groups[] = {"Channels", "Flat", "Top-down", "Bottom-up"};
    weft_view *view = table->view;
    weft_choice_buttons(view, &row, WEFT_OPTION_GROUP, groups);
    weft_text_field(view, &row, WEFT_OPTION_FILTER, "Filter");
    row.x1 = write_bars_title(table, row);
    if (table->figures->incomplete) {
        weft_write(&view->ui->canvas, row, WEFT_INK_WARNING, "Some figures did not fit in memory");
    }
}

static weft_line_text name_delta_column(const weft_view *view) {
    const weft_scope *scope = &view->feed->scope;
    if (scope->loaded.count == scope->frames.count) {
        return weft_show("against baseline");
    }
    return weft_show("last %s v. base", weft_show_count(scope->loaded.count).text);
}

// A zone that was chosen in another view is scrolled into sight, once.
static void reveal_chosen_row(const weft_bars_table *table, int height) {
    const weft_view *view = table->view;
    weft_bars_state *bars = view->state;
    if (bars->revealed_site == view->feed->chosen_site) {
        return;
    }
    bars->revealed_site = view->feed->chosen_site;
    int scroll = bars->scroll;
    for (size_t i = bars->outline.lines.count; i-- > 0;) {
        const int y = (int)i * view->ui->row;
        if (!weft_is_chosen(view,
                            table->figures->rows.items[bars->outline.lines.items[i].row].site)) {
            continue;
        }
        if (y + view->ui->row > bars->scroll && y < bars->scroll + height) {
            return;
        }
        scroll = WEFT_MAX(y - (height - view->ui->row) / 2, 0);
    }
    bars->scroll = scroll;
}

static int build_bars_view(weft_view *view, weft_rect area) {
    weft_ui *ui = view->ui;
    weft_bars_state *bars = view->state;
    weft_bars_table table = {.view = view, .figures = figures_for_bars(view)};
    table.sorted_by = measure_to_sort_by(&table);
    update_bars_outline(&table);
    table.full_ns = length_of_whole_bar(&table);
    build_bars_toolbar(&table, weft_cut_toolbar(ui, &area));
    const int count = (int)bars->outline.lines.count;
    if (!count) {
        const bool filtered = *weft_value(view->options, WEFT_OPTION_FILTER)->text;
        return weft_say_empty(
            ui, area, filtered ? "No zone matches the filter." : "No zones in these frames.");
    }
    weft_rect inside = weft_rect_inset(area, ui->pad, 0);
    inside.x1 -= ui->pad / 2;
    list_bars_columns(&table);
    // A baseline knows zones, and not the paths of a tree.
    table.delta_width =
        table.figures->request.shape == WEFT_BY_CHANNEL ? weft_bars_delta_width(view) : 0;
    weft_rect columns = inside, delta = weft_cut_right(&columns, table.delta_width);
    place_bars_columns(&table, columns);
    weft_write_right(&ui->canvas, weft_cut_top(&delta, ui->row), WEFT_INK_MUTED,
                     name_delta_column(view).text);
    build_bars_heading(&table, weft_cut_top(&inside, ui->row));
    const int height = count * ui->row + ui->pad / 2;
    area.y0 = inside.y0;
    area = weft_cut_top(&area, height);
    reveal_chosen_row(&table, weft_rect_height(area));
    bars->scroll = WEFT_MIN(bars->scroll, height - weft_rect_height(area));
    const weft_rect clip = weft_canvas_clip(&ui->canvas, area);
    const int top = area.y0 - bars->scroll;
    weft_ui_rows(ui, (weft_rect){area.x0, top, area.x1, top + ui->row}, count);
    for (int i = 0; i <= 4 && table.bar_x1 > table.bar_x0; i++) {
        const int x = table.bar_x0 + (table.bar_x1 - table.bar_x0) * i / 4;
        weft_fill(&ui->canvas, (weft_rect){x - ui->line, area.y0, x, area.y1}, WEFT_INK_LINE);
    }
    for (int i = bars->scroll / ui->row, y = area.y0 - bars->scroll % ui->row;
         i < count && y < area.y1; i++, y += ui->row) {
        weft_bars_build_row(&table, &bars->outline.lines.items[i],
                            (weft_rect){inside.x0, y, inside.x1, y + ui->row});
    }
    weft_ui_scroll(ui, area, height, &bars->scroll);
    ui->canvas.clip = clip;
    return area.y1;
}

static void release_bars_view(void *released, weft_memory *memory) {
    weft_bars_state *state = released;
    weft_outline_release(&state->outline, memory);
    weft_array_release(memory, &state->filter.matches);
    weft_profile_release(&state->profile);
    weft_comparison_release(&state->comparison);
}

const weft_view_kind weft_bars_view = {"Bars",
                                       sizeof(weft_bars_state),
                                       build_bars_view,
                                       release_bars_view,
                                       .has_strip = true,
                                       .useful_cells = 32,
                                       .useful_rows = 7};
