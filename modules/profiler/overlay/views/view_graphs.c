// Graphs: zones and plots over the frames of the strip, as cards.
#include "overlay/views/graphs.h"

#include <math.h>

enum {
    CARD_CELLS = 52,
    CRAMPED_CARD_CELLS = 29,
    CARD_ROWS = 7,
    LEAST_CARD_ROWS = 3,
    AXIS_CELLS = 12,
    MOST_CARD_COLUMNS = 3
};

typedef struct graph_board {
    weft_view *view;
    weft_ui *ui;
    weft_graphs_state *state;
    weft_subjects subjects;
    weft_color colors[2 * WEFT_MAX_GRAPHS];
    weft_frames frames;  // the strip's, in the scope's section
    double next_hovered; // every graph marks the slot that was hovered in the draw before
    weft_rect area;
    int columns, card_height, next_card;
} graph_board;

// Where values go in a graph.
typedef struct graph_scale {
    weft_rect rect;
    double low, high;
} graph_scale;

static bool is_being_read(const graph_board *board) {
    return board->state->sweep.left.count || board->state->sweep.failed;
}

static bool is_zone_series(const graph_board *board, size_t series) {
    return series < board->subjects.zone_count;
}

static const weft_source *source_of_series(const graph_board *board, size_t series) {
    return weft_source_of(board->view, board->subjects.sites[series]);
}

static weft_short_text show_series_value(const graph_board *board, size_t series, double value) {
    return isnan(value) ? (weft_short_text){"–"}
           : is_zone_series(board, series)
               ? weft_show_time(value)
               : weft_show_value(value, source_of_series(board, series)->style);
}

static weft_rect take_card(graph_board *board, int columns, int rows) {
    const weft_ui *ui = board->ui;
    const int column = board->next_card % board->columns, width = weft_rect_width(board->area);
    const int y = board->area.y0 + board->next_card / board->columns * board->card_height -
                  board->state->scroll;
    board->next_card += columns * rows;
    const weft_rect card = {board->area.x0 + width * column / board->columns, y,
                            board->area.x0 + width * (column + columns) / board->columns,
                            y + rows * board->card_height};
    return weft_rect_inset(card, ui->pad, ui->pad / 2);
}

static int y_on_scale(const graph_scale *scale, double value) {
    const double share = (value / 2 - scale->low / 2) / (scale->high / 2 - scale->low / 2);
    return scale->rect.y1 -
           (int)(WEFT_MAX(0, WEFT_MIN(share, 1)) * weft_rect_height(scale->rect) + 0.5);
}

static int x_of_slot(const graph_board *board, weft_rect rect, double slot) {
    return rect.x0 + (int)(slot / (double)board->frames.count * weft_rect_width(rect));
}

// Takes the labels' room from `rect`.
static graph_scale draw_graph_scale(const graph_board *board, weft_rect rect, size_t series,
                                    double min, double max) {
    weft_ui *ui = board->ui;
    weft_rect labels = weft_cut_right(
        &rect, weft_ui_cells(ui, ui->is_cramped && is_zone_series(board, series) ? WEFT_SCALE_CELLS
                                                                                 : AXIS_CELLS));
    labels.x0 += ui->pad / 2;
    const bool zone = is_zone_series(board, series);
    const uint32_t unit = zone ? 0 : source_of_series(board, series)->style & WEFT_WATTS;
    double power = 1; // sizes are round in their own unit
    while (unit == WEFT_BYTES && max >= 1024 * power && power < 1e15) {
        power *= 1024;
    }
    const graph_scale scale = {rect, min < 0 ? -weft_round_top(-min) : 0,
                               max > 0   ? weft_round_top(max / power) * power
                               : min < 0 ? 0
                                         : 1};
    for (int i = 0; i <= 2; i++) {
        const int y = rect.y0 + (weft_rect_height(rect) - ui->line) * i / 2;
        weft_fill(&ui->canvas, (weft_rect){rect.x0, y, rect.x1, y + ui->line}, WEFT_INK_LINE);
    }
    const int height = ui->canvas.cell_height;
    weft_write(&ui->canvas, weft_cut_top(&labels, height), WEFT_INK_FAINT,
               zone ? weft_show_round_time(scale.high).text
                    : show_series_value(board, series, scale.high).text);
    if (weft_rect_height(labels) >= height) {
        weft_write(&ui->canvas, weft_cut_bottom(&labels, height), WEFT_INK_FAINT,
                   scale.low < 0 ? show_series_value(board, series, scale.low).text : "0");
    }
    return scale;
}

static void draw_reference(const graph_board *board, const graph_scale *scale) {
    weft_ui *ui = board->ui;
    const double reference =
        (double)weft_nanoseconds(board->view->options, WEFT_OPTION_REFERENCE_MS);
    if (reference >= scale->high) {
        return;
    }
    const int y = y_on_scale(scale, reference), height = ui->canvas.cell_height;
    weft_ui_dashes(ui, scale->rect.x0, scale->rect.x1, y, WEFT_INK_MUTED);
    const weft_rect label = {scale->rect.x1 + ui->pad / 2, y - height / 2,
                             scale->rect.x1 + weft_ui_cells(ui, AXIS_CELLS),
                             y - height / 2 + height};
    if (label.y0 >= scale->rect.y0 + height && label.y1 <= scale->rect.y1 - height) {
        weft_write(&ui->canvas, label, WEFT_INK_MUTED, weft_show_round_time(reference).text);
    }
}

static void draw_graph_step(weft_ui *ui, weft_rect step, int previous_y, weft_color color,
                            bool filled) {
    const int thickness = filled ? ui->line : weft_ui_pixels(ui, 1.5f);
    const int y = WEFT_MIN(step.y0, step.y1 - thickness);
    if (filled) {
        weft_fill(&ui->canvas, step, weft_with_alpha(color, 56));
    }
    weft_fill(&ui->canvas, (weft_rect){step.x0, y, step.x1, y + thickness}, color);
    if (previous_y != step.y0) {
        weft_fill(&ui->canvas,
                  (weft_rect){step.x0, WEFT_MIN(previous_y, y), step.x0 + ui->line,
                              WEFT_MAX(previous_y, y)},
                  color);
    }
}

// Where frames share a column it shows the highest, so that spikes are never lost.
static void draw_series(const graph_board *board, const graph_scale *scale, size_t series,
                        weft_color color, bool filled) {
    const weft_frames frames = board->frames;
    const size_t size =
        (board->frames.count - 1) / (size_t)WEFT_MAX(weft_rect_width(scale->rect), 1) + 1;

    weft_rect step = {0};
    int previous_y = 0;
    weft_frames column;
    for (size_t i = 0; i < frames.count; i += column.count) {
        column = (weft_frames){frames.snapshot, frames.first + i, WEFT_MIN(size, frames.count - i)};
        column = weft_graphs_column(board->state, column);
        const double value = weft_graphs_summarise(board->state, column, series).max;
        const int x = x_of_slot(board, scale->rect, (double)i);
        const bool started = step.y1 != 0;
        if (!isnan(value) && (!started || y_on_scale(scale, value) != step.y0)) {
            const int y = y_on_scale(scale, value);
            if (started) {
                step.x1 = x;
                draw_graph_step(board->ui, step, previous_y, color, filled);
            }
            previous_y = started ? step.y0 : y;
            step = (weft_rect){x, y, x, scale->rect.y1};
        }
        if (!isnan(value) || !is_zone_series(board, series)) {
            step.x1 = x_of_slot(board, scale->rect, (double)(i + column.count));
        }
    }
    if (step.y1) {
        draw_graph_step(board->ui, step, previous_y, color, filled);
    }
}

static void handle_graph_pointer(graph_board *board, weft_rect rect) {
    weft_ui *ui = board->ui;
    if (board->state->hovered > 0) {
        const int x = x_of_slot(board, rect, floor(board->state->hovered) + 0.5);
        weft_fill(&ui->canvas, (weft_rect){x, rect.y0, x + ui->line, rect.y1},
                  weft_with_alpha(WEFT_INK_BRIGHT, 150));
    }
    if (!weft_ui_hovers(ui, rect)) {
        return;
    }
    board->next_hovered =
        (ui->x + 0.5 - rect.x0) / weft_rect_width(rect) * (double)board->frames.count;

    const weft_frames one = {board->frames.snapshot,
                             board->frames.first + (size_t)board->next_hovered, 1};
    const weft_frames column = weft_graphs_column(board->state, one);
    const weft_range range = weft_frames_range(column);
    const unsigned long long first = range.first_frame, last = range.end_frame - 1;
    weft_tip_begin(
        ui, 0,
        first == last ? weft_show("Frame %llu", first).text
                      : weft_show("Highest in frames %llu to %llu", first, last).text,
        weft_show_time((double)weft_feed_peak(board->view->feed, column).longest_ns).text);
    for (size_t i = 0; i < board->subjects.zone_count + board->subjects.plot_count; i++) {
        const double value = weft_graphs_summarise(board->state, column, i).max;
        weft_tip_add(ui, weft_name_of(board->view, board->subjects.sites[i]),
                     isnan(value) ? "" : show_series_value(board, i, value).text, WEFT_INK_TEXT);
    }
    if (weft_ui_pressed(ui, rect, WEFT_MOUSE_LEFT)) {
        weft_select_frames(board->view, range.first_frame, range.end_frame - range.first_frame);
    }
}

// Its name and figures. A click on a zone's name gives it the histogram, and one on × removes it.
static void build_legend_line(const graph_board *board, weft_rect row, size_t series,
                              weft_color color, weft_trend_summary summary) {
    weft_ui *ui = board->ui;
    const bool zone = is_zone_series(board, series);
    const weft_option option = zone ? WEFT_OPTION_GRAPHS : WEFT_OPTION_PLOTS;
    const weft_setting_value *chosen = weft_value(board->view->options, option);
    const size_t item = zone ? series : series - board->subjects.zone_count;
    const weft_source *source = source_of_series(board, series);
    if (is_being_read(board)) {
        summary = (weft_trend_summary){NAN, NAN, NAN, NAN};
    }
    const weft_rect cross = weft_cut_right(&row, item < chosen->count ? weft_ui_cells(ui, 2) : 0);
    const weft_rect whole = row;
    weft_write_right(&ui->canvas, cross,
                     weft_ui_hovers(ui, cross) ? WEFT_INK_BRIGHT : WEFT_INK_FAINT, "×");
    weft_mark_if_chosen(board->view, board->subjects.sites[series],
                        weft_rect_inset(row, -ui->pad / 2, 0));
    weft_ui_swatch(ui, &row, board->subjects.sites[series] ? color : WEFT_INK_BORDER);
    if (board->subjects.sites[series]) {
        weft_write_legend_figure(ui, &row, "max",
                                 show_series_value(board, series, summary.max).text);
        weft_write_legend_figure(
            ui, &row, zone ? "avg" : "now",
            show_series_value(board, series, zone ? summary.average : summary.last).text);
        const bool hovered = zone && weft_ui_hovers(ui, row);
        const weft_rect aside = {
            weft_write(&ui->canvas, row, hovered ? WEFT_INK_ACCENT : WEFT_INK_BRIGHT,
                       weft_name_of(board->view, board->subjects.sites[series])) +
                ui->pad,
            row.y0, row.x1, row.y1};
        if (weft_text_width(&ui->canvas, source->channel) <= weft_rect_width(aside)) {
            weft_write(&ui->canvas, aside, WEFT_INK_FAINT, source->channel);
        }
        if (zone && weft_ui_pressed(ui, whole, WEFT_MOUSE_LEFT)) {
            weft_choose_zone(board->view, board->subjects.sites[series]);
            weft_set_text(
                board->view, WEFT_OPTION_HISTOGRAM,
                weft_zone_shown(board->view->feed->snapshot.catalog, board->subjects.sites[series])
                    .text);
        }
    } else if (item < chosen->count) {
        weft_write(&ui->canvas, row, WEFT_INK_FAINT,
                   weft_show("%s has not appeared yet", chosen->items[item]).text);
    }
    if (weft_ui_pressed(ui, cross, WEFT_MOUSE_LEFT)) {
        weft_toggle_listed(board->view, option, chosen->items[item]);
    }
}

static bool is_card_in_sight(const graph_board *board, weft_rect card) {
    return card.y1 > board->area.y0 && card.y0 < board->area.y1;
}

// The row ends short of the cross, which would remove the graph.
static void count_legend_row(const graph_board *board, weft_rect card) {
    weft_rect row = weft_cut_top(&card, board->ui->row);
    weft_cut_right(&row, weft_ui_cells(board->ui, 2));
    weft_ui_rows(board->ui, row, 1);
}

static void build_series_card(graph_board *board, size_t series) {
    weft_rect card = take_card(board, 1, 1);
    count_legend_row(board, card);
    if (!is_card_in_sight(board, card)) {
        return;
    }
    const weft_color color = board->colors[series];
    const weft_trend_summary summary = weft_graphs_summarise(board->state, board->frames, series);
    build_legend_line(board, weft_cut_top(&card, board->ui->row + board->ui->pad / 4), series,
                      color, summary);
    const graph_scale scale = draw_graph_scale(board, card, series, summary.min, summary.max);
    draw_series(board, &scale, series, color, true);
    if (is_zone_series(board, series)) {
        draw_reference(board, &scale);
    }
    handle_graph_pointer(board, scale.rect);
}

static void build_shared_card(graph_board *board) {
    weft_ui *ui = board->ui;
    const size_t count = board->subjects.zone_count;
    const int rows = WEFT_MAX(2, ((int)count * ui->row + ui->pad) / board->card_height + 1);
    weft_rect card = take_card(board, board->columns, rows);
    weft_rect legend =
        weft_cut_left(&card, WEFT_MIN(weft_ui_cells(ui, 52), weft_rect_width(card) * 2 / 5));
    weft_cut_left(&card, 2 * ui->pad);
    const weft_color *colors = board->colors;
    double max = 0;
    for (size_t i = 0; i < count; i++) {
        const weft_trend_summary summary = weft_graphs_summarise(board->state, board->frames, i);
        max = summary.max > max ? summary.max : max;
        count_legend_row(board, legend);
        build_legend_line(board, weft_cut_top(&legend, ui->row), i, colors[i], summary);
    }
    const graph_scale scale = draw_graph_scale(board, card, 0, 0, max);
    for (size_t i = count; i--;) {
        draw_series(board, &scale, i, colors[i], false);
    }
    draw_reference(board, &scale);
    handle_graph_pointer(board, scale.rect);
}

static void build_graphs_toolbar(const graph_board *board, weft_rect row) {
    static const char *const layouts[] = {"Apart", "Together"};
    weft_view *view = board->view;
    weft_choice_buttons(view, &row, WEFT_OPTION_GRAPH_LAYOUT, layouts);
    const weft_range range = weft_frames_range(board->frames);
    weft_line_text title = weft_show("Frames %llu to %llu", (unsigned long long)range.first_frame,
                                     (unsigned long long)range.end_frame - 1);
    if (is_being_read(board)) {
        title = weft_sweep_progress(&board->state->sweep, "Reading");
    } else if (!board->frames.count) {
        title = weft_show("No frame has ended yet");
    }
    row.x1 = weft_write_right(&board->ui->canvas, row, WEFT_INK_MUTED,
                              weft_title_in_section(view->feed, title.text).text) -
             board->ui->pad;
    if (!weft_value(view->options, WEFT_OPTION_GRAPHS)->count) {
        weft_write(&board->ui->canvas, row, WEFT_INK_FAINT,
                   weft_show("The heaviest zones%s. Click zones in Bars to choose your own.",
                             weft_feed_sums(view->feed)->are_whole ? "" : " of the last frames")
                       .text);
    }
}

static uint32_t zone_for_histogram(const graph_board *board) {
    const uint32_t site =
        weft_catalog_find_zone(board->view->feed->snapshot.catalog,
                               weft_value(board->view->options, WEFT_OPTION_HISTOGRAM)->text);
    return site || !board->subjects.zone_count ? site : board->subjects.sites[0];
}

static void build_histogram_card(graph_board *board) {
    const uint32_t site = zone_for_histogram(board);
    const weft_rect card = take_card(board, site != 0, 1);
    if (site && is_card_in_sight(board, card)) {
        weft_histogram_card_build(board->view, card, site);
    }
}

// A panel squeezes them, to have as many of the zones in sight as it can.
static int height_of_cards(const graph_board *board) {
    const int row = board->ui->row, room = weft_rect_height(board->area);
    if (weft_is_maximised(board->view->options)) {
        return CARD_ROWS * row;
    }
    const int wanted = ((int)board->subjects.zone_count + board->columns - 1) / board->columns;
    const int lines = WEFT_MAX(WEFT_MIN(wanted, room / (LEAST_CARD_ROWS * row)), 1);
    return WEFT_MAX(WEFT_MIN(room / lines, CARD_ROWS * row), LEAST_CARD_ROWS * row);
}

static int build_graphs_view(weft_view *view, weft_rect area) {
    weft_ui *ui = view->ui;
    weft_graphs_state *state = view->state;
    graph_board board = {.view = view,
                         .ui = ui,
                         .state = state,
                         .subjects = weft_find_subjects(view->feed, WEFT_MAX_GRAPHS),
                         .frames =
                             weft_frames_in_section(view->axis.frames, view->feed->scope.section),
                         .next_hovered = -1};

    weft_subject_colors(view->feed, &board.subjects, board.colors);
    const size_t zones = board.subjects.zone_count, count = zones + board.subjects.plot_count;
    if (count && board.frames.count) {
        board.frames = weft_graphs_read(view, board.frames, board.subjects.sites, count);
    }
    build_graphs_toolbar(&board, weft_cut_toolbar(ui, &area));
    if (!count || !board.frames.count) {
        return weft_say_empty(ui, area, "No zones or plots in these frames.");
    }
    board.area = area;
    board.area.x1 -= ui->pad / 2;
    const int card_width = weft_ui_cells(ui, ui->is_cramped ? CRAMPED_CARD_CELLS : CARD_CELLS);
    board.columns = WEFT_MAX(1, WEFT_MIN(weft_rect_width(area) / card_width, MOST_CARD_COLUMNS));
    board.card_height = height_of_cards(&board);
    const weft_rect clip = weft_canvas_clip(&ui->canvas, area);
    const bool together =
        zones && weft_choice(view->options, WEFT_OPTION_GRAPH_LAYOUT) == WEFT_GRAPHS_TOGETHER;
    if (together) {
        build_shared_card(&board);
    }
    for (size_t i = 0; !together && i < zones; i++) {
        build_series_card(&board, i);
    }
    build_histogram_card(&board);
    for (size_t i = zones; i < count; i++) {
        build_series_card(&board, i);
    }
    state->hovered = board.next_hovered;
    const int height =
        (board.next_card + board.columns - 1) / board.columns * board.card_height + ui->pad / 2;
    area = weft_cut_top(&area, height);
    weft_ui_scroll(ui, area, height, &state->scroll);
    ui->canvas.clip = clip;
    return area.y1;
}

static void release_graphs_view(void *released, weft_memory *memory) {
    weft_graphs_state *state = released;
    weft_trend_release(&state->trend, memory);
    weft_trend_bins_release(&state->bins, memory);
}

const weft_view_kind weft_graphs_view = {"Graphs",          sizeof(weft_graphs_state),
                                         build_graphs_view, release_graphs_view,
                                         .has_strip = true, .useful_rows = 7};
