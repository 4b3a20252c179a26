// The HUD: a small panel to play with. It takes no input.
#include "overlay/state.h"

#include <math.h>

enum { HUD_CELLS = 36, HUD_FIGURE_CELLS = 9, HUD_SLOT_PIXELS = 2, HUD_HEAVIEST = 3 };

static weft_line_text show_frame_rate(int64_t frame_ns) {
    const double rate = 1e9 / (double)WEFT_MAX(frame_ns, 1);
    return weft_show("%s fps", frame_ns ? weft_format_fixed(rate, rate < 10).text : "–");
}

// Cuts itself from the right of `row`, unless that would leave no room for a name.
static void draw_spark(weft_ui *ui, weft_rect *row, const float *shares, weft_color color) {
    const int slot = weft_ui_pixels(ui, HUD_SLOT_PIXELS), width = WEFT_SPARK_COLUMNS * slot;
    if (weft_rect_width(*row) < 2 * width) {
        return;
    }
    weft_rect rect = weft_rect_inset(weft_cut_right(row, width), 0, ui->row / 5);
    row->x1 -= ui->pad / 2;
    for (size_t i = 0; i < WEFT_SPARK_COLUMNS; i++) {
        weft_rect bar = weft_cut_left(&rect, slot);
        const int rise = (int)ceilf(shares[i] * (float)weft_rect_height(bar));
        weft_fill(&ui->canvas, weft_cut_bottom(&bar, WEFT_MAX(rise, ui->line)),
                  weft_mix(color, WEFT_INK_PANEL, rise ? 35 : 75));
    }
}

static void write_hud_line(weft_ui *ui, weft_rect row, weft_color swatch, const char *name,
                           weft_color color, const char *figure, const float *spark) {
    const int cells = WEFT_MAX((int)weft_text_characters(figure) + 1, HUD_FIGURE_CELLS);
    weft_ui_swatch(ui, &row, swatch);
    weft_ui_figure(ui, weft_cut_right(&row, weft_ui_cells(ui, cells)), color, figure);
    if (spark) {
        draw_spark(ui, &row, spark, swatch);
    }
    weft_write(&ui->canvas, row, WEFT_INK_MUTED, name);
}

static void draw_hud_rate(weft_overlay *overlay, weft_rect row) {
    weft_ui *ui = &overlay->ui;
    weft_strip_state *strip = &overlay->views.strip;
    const int64_t reference = weft_nanoseconds(overlay, WEFT_OPTION_REFERENCE_MS);
    const int64_t average_ns = weft_scope_pace(overlay)->average_ns;
    if (weft_feed_due(overlay, &strip->low_refresh, 0)) {
        const weft_frames frames = weft_frames_latest(&overlay->feed.snapshot, WEFT_HUD_FRAMES);
        strip->low_ns = weft_pace_of(frames, overlay->memory, &overlay->feed.scratch).low_ns;
    }
    row.x0 = weft_write(&ui->canvas, row, weft_pace_color(average_ns, reference, WEFT_INK_BRIGHT),
                        show_frame_rate(average_ns).text);
    if (overlay->feed.frozen) {
        row.x0 = weft_write(&ui->canvas, row, WEFT_INK_ACCENT, " paused");
    }
    row.x1 =
        weft_write_right(&ui->canvas, row, weft_pace_color(strip->low_ns, reference, WEFT_INK_TEXT),
                         show_frame_rate(strip->low_ns).text);
    weft_write_right(&ui->canvas, row, WEFT_INK_FAINT, "1% low ");
}

static void draw_hud_frames(weft_overlay *overlay, weft_rect *inside, bool has_gpu) {
    weft_ui *ui = &overlay->ui;
    weft_strip_state *strip = &overlay->views.strip;
    const weft_pace *pace = weft_scope_pace(overlay);
    const int64_t reference = weft_nanoseconds(overlay, WEFT_OPTION_REFERENCE_MS);
    const size_t slots =
        (size_t)WEFT_MAX(weft_rect_width(*inside) / weft_ui_pixels(ui, HUD_SLOT_PIXELS), 1);
    const weft_frame_axis axis = {weft_frames_latest(&overlay->feed.snapshot, slots), slots};
    strip->top_ns = weft_frame_time_top(overlay, axis.frames, strip->top_ns);
    strip->gpu_top_ns = weft_gpu_time_top(axis.frames, strip->gpu_top_ns);
    for (int gpu = 0; gpu <= has_gpu; gpu++) {
        const int64_t ns = gpu ? pace->gpu_average_ns : pace->average_ns;
        const weft_rect graph = weft_cut_top(inside, gpu ? ui->row : 2 * ui->row);
        weft_draw_frame_times(overlay, axis, graph, gpu ? strip->gpu_top_ns : strip->top_ns, gpu);
        write_hud_line(ui, weft_cut_top(inside, ui->row), gpu ? WEFT_INK_GPU : WEFT_INK_CPU,
                       gpu ? "GPU" : "CPU", weft_pace_color(ns, reference, WEFT_INK_TEXT),
                       ns ? weft_show_time((double)ns).text : "–", NULL);
    }
}

// Where frames share a column it shows the highest.
static void measure_spark(weft_graphs_state *graphs, weft_frames frames, size_t series,
                          double max) {
    const size_t columns = WEFT_MIN(frames.count, WEFT_SPARK_COLUMNS);
    memset(graphs->hud_sparks[series], 0, sizeof graphs->hud_sparks[series]);
    for (size_t i = 0; i < columns && max > 0; i++) {
        const size_t from = frames.count * i / columns, to = frames.count * (i + 1) / columns;
        const weft_frames column = {frames.snapshot, frames.first + from, to - from};
        const double share = weft_trend_summarise(&graphs->trend, column, series).max / max;
        graphs->hud_sparks[series][WEFT_SPARK_COLUMNS - columns + i] = share > 0 ? (float)share : 0;
    }
}

static void draw_hud_subjects(weft_overlay *overlay, weft_rect inside,
                              const weft_subjects *subjects) {
    weft_ui *ui = &overlay->ui;
    weft_graphs_state *graphs = &overlay->views.graphs;
    const size_t count = subjects->zone_count + subjects->plot_count;
    const weft_frames frames = overlay->feed.scope.frames;
    if (weft_feed_due(overlay, &graphs->hud_refresh,
                      weft_text_hash((const char *)subjects->sites, count * sizeof(uint32_t)))) {
        weft_trend_update(&graphs->trend, overlay->memory, frames, subjects->sites, count);
        for (size_t i = 0; i < count; i++) {
            const weft_trend_summary summary = weft_trend_summarise(&graphs->trend, frames, i);
            graphs->hud_values[i] = i < subjects->zone_count ? summary.average : summary.last;
            measure_spark(graphs, frames, i, summary.max);
        }
    }
    for (size_t i = 0; i < count && weft_rect_height(inside) >= ui->row; i++) {
        const bool zone = i < subjects->zone_count;
        const weft_source *source = weft_source_of(overlay, subjects->sites[i]);
        const weft_setting_value *chosen =
            weft_value(overlay, zone ? WEFT_OPTION_GRAPHS : WEFT_OPTION_PLOTS);
        const double value = graphs->hud_values[i];
        write_hud_line(ui, weft_cut_top(&inside, ui->row), weft_source_hue(source, 0),
                       subjects->sites[i] ? source->name
                                          : chosen->items[zone ? i : i - subjects->zone_count],
                       WEFT_INK_TEXT,
                       isnan(value) ? "–"
                       : zone       ? weft_show_time(value).text
                                    : weft_show_value(value, source->style).text,
                       graphs->hud_sparks[i]);
    }
}

void weft_hud_build(weft_overlay *overlay) {
    weft_ui *ui = &overlay->ui;
    weft_subjects subjects = weft_find_subjects(overlay, HUD_HEAVIEST);
    subjects.plot_count = weft_value(overlay, WEFT_OPTION_PLOTS)->count;
    const int lines = (int)(subjects.zone_count + subjects.plot_count);
    const bool has_gpu = overlay->feed.snapshot.gpu_blocks.count;
    const int width = weft_ui_cells(ui, HUD_CELLS) + 2 * ui->pad;
    const int height = (4 + 2 * has_gpu + lines) * ui->row + (lines ? 2 : 1) * ui->pad;
    const int corner = weft_choice(overlay, WEFT_OPTION_CORNER);
    weft_rect panel = weft_rect_inset(ui->screen, ui->pad, ui->pad);
    panel =
        corner & WEFT_CORNER_RIGHT ? weft_cut_right(&panel, width) : weft_cut_left(&panel, width);
    panel = corner & WEFT_CORNER_BOTTOM ? weft_cut_bottom(&panel, height)
                                        : weft_cut_top(&panel, height);
    weft_hud_alerts(overlay, panel);
    weft_canvas_clip(&ui->canvas, panel);
    weft_fill(&ui->canvas, panel, weft_panel_color(overlay));
    weft_stroke(&ui->canvas, panel, ui->line, WEFT_INK_LINE);
    if (weft_rect_height(panel) < (5 + 2 * has_gpu) * ui->row && weft_rect_height(panel) < height) {
        draw_hud_rate(overlay, weft_rect_inset(panel, ui->pad, 0));
        return;
    }
    weft_rect inside = weft_rect_inset(panel, ui->pad, ui->pad / 2);
    draw_hud_rate(overlay, weft_cut_top(&inside, ui->row));
    draw_hud_frames(overlay, &inside, has_gpu);
    weft_rect gap = weft_cut_top(&inside, ui->pad);
    weft_cut_top(&gap, ui->pad / 2);
    weft_fill(&ui->canvas, weft_cut_top(&gap, lines ? ui->line : 0), WEFT_INK_LINE);
    draw_hud_subjects(overlay, inside, &subjects);
}
