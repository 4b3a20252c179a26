// The HUD: a small panel to play with. Shown alone, it stands in a corner and takes no input.
#include "overlay/view.h"
#include "query/trend_bins.h"

#include <math.h>

enum { HUD_CELLS = 36, HUD_FIGURE_CELLS = 9, HUD_SLOT_PIXELS = 2, HUD_HEAVIEST = 3 };
enum { MOST_HUD_BUDGETS = 4, HUD_HITCH_SECONDS = 10, SPARK_COLUMNS = 30 };
enum { PACED_FRAMES_A_DRAW = 1024 };

typedef struct hud_view_state {
    double top_ns, gpu_top_ns;
    weft_refresh pace_refresh, low_refresh;
    weft_pace pace;
    weft_pace_meter meter; // for many frozen frames
    weft_frames unmetered;
    uint64_t metered_draw;
    int64_t low_ns;
    size_t low_frames; // that it is of

    weft_refresh refresh;
    weft_trend trend;
    bool is_binned; // and then these take its place:
    weft_trend_bins bins;
    weft_sweep sweep;
    double values[2 * WEFT_MAX_GRAPHS];
    float sparks[2 * WEFT_MAX_GRAPHS][SPARK_COLUMNS]; // shares of the highest
} hud_view_state;

static weft_line_text show_frame_rate(int64_t frame_ns) {
    const double rate = 1e9 / (double)WEFT_MAX(frame_ns, 1);
    return weft_show("%s fps", frame_ns ? weft_format_fixed(rate, rate < 10).text : "–");
}

// Cuts itself from the right of `row`, unless that would leave no room for a name.
static void draw_spark(weft_ui *ui, weft_rect *row, const float *shares, weft_color color) {
    const int slot = weft_ui_pixels(ui, HUD_SLOT_PIXELS), width = SPARK_COLUMNS * slot;
    if (weft_rect_width(*row) < 2 * width) {
        return;
    }
    weft_rect rect = weft_rect_inset(weft_cut_right(row, width), 0, ui->row / 5);
    row->x1 -= ui->pad / 2;
    for (size_t i = 0; i < SPARK_COLUMNS; i++) {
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

static weft_frames latest_in_section(const weft_feed *feed, size_t most) {
    const weft_frames ended =
        weft_frames_in_section(weft_frames_latest(&feed->snapshot, SIZE_MAX), feed->scope.section);
    const size_t count = WEFT_MIN(ended.count, most);
    return (weft_frames){ended.snapshot, ended.first + ended.count - count, count};
}

// The CPU time and the 1% low are left out until it has been through all the frames.
static void meter_more_frames(weft_view *view, hud_view_state *hud) {
    weft_frames part = hud->unmetered;
    part.count = WEFT_MIN(part.count, PACED_FRAMES_A_DRAW);
    hud->metered_draw = view->feed->draws;
    hud->unmetered.first += part.count;
    hud->unmetered.count -= part.count;
    if (!weft_pace_meter_add(&hud->meter, view->memory, part)) {
        hud->unmetered.count = 0;
    } else if (!hud->unmetered.count) {
        hud->pace = weft_pace_meter_read(&hud->meter);
    }
}

// Of the frames whose zones the HUD lists, so that one caption holds for all its figures.
static const weft_pace *pace_for_hud(weft_view *view) {
    hud_view_state *hud = view->state;
    const weft_frames frames = view->feed->scope.loaded;
    if (weft_feed_due(view->feed, &hud->pace_refresh, 0)) {
        const bool many = view->feed->frozen && frames.count > PACED_FRAMES_A_DRAW;
        const weft_peak times = many ? weft_feed_peak(view->feed, frames) : (weft_peak){0};
        weft_pace_meter_release(&hud->meter, view->memory);
        hud->unmetered = many ? frames : (weft_frames){0};
        hud->pace = many ? (weft_pace){.average_ns = weft_peak_average(times),
                                       .gpu_average_ns = weft_peak_gpu_average(times)}
                         : weft_pace_of(frames, view->memory, &view->feed->scratch);
    }
    if (hud->unmetered.count && hud->metered_draw != view->feed->draws) {
        meter_more_frames(view, hud);
    }
    return &hud->pace;
}

static void draw_hud_rate(weft_view *view, weft_rect row) {
    weft_ui *ui = view->ui;
    hud_view_state *hud = view->state;
    const int64_t reference = weft_nanoseconds(view->options, WEFT_OPTION_REFERENCE_MS);
    const int64_t average_ns = pace_for_hud(view)->average_ns;
    if (view->feed->scope.kind != WEFT_SCOPE_LATEST) {
        hud->low_ns = hud->pace.low_ns;
        hud->low_refresh = (weft_refresh){0};
    } else if (weft_feed_due(view->feed, &hud->low_refresh, 0)) {
        const weft_frames frames = latest_in_section(view->feed, WEFT_HUD_FRAMES);
        hud->low_frames = frames.count;
        hud->low_ns = weft_pace_of(frames, view->memory, &view->feed->scratch).low_ns;
    }
    row.x0 = weft_write(&ui->canvas, row, weft_pace_color(average_ns, reference, WEFT_INK_BRIGHT),
                        show_frame_rate(average_ns).text);
    if (view->feed->frozen) {
        row.x0 = weft_write(&ui->canvas, row, WEFT_INK_ACCENT, " paused");
    }
    row.x1 =
        weft_write_right(&ui->canvas, row, weft_pace_color(hud->low_ns, reference, WEFT_INK_TEXT),
                         show_frame_rate(hud->low_ns).text);
    weft_write_right(&ui->canvas, row, WEFT_INK_FAINT, "1% low ");
}

// What the figures cover and, under the 1% low, what that covers if it differs.
static void write_hud_caption(weft_view *view, weft_rect row) {
    weft_ui *ui = view->ui;
    const hud_view_state *hud = view->state;
    const weft_scope *scope = &view->feed->scope;
    if (scope->kind == WEFT_SCOPE_LATEST && hud->low_frames > scope->frames.count) {
        row.x1 = weft_write_right(&ui->canvas, row, WEFT_INK_FAINT,
                                  weft_show(" of %zu", hud->low_frames).text);
    }
    const weft_line_text title = weft_scope_title(view->feed, scope->loaded);
    const weft_line_text frames = weft_name_covered_frames(view->feed, scope->loaded);
    const bool fits = weft_text_width(&ui->canvas, title.text) <= weft_rect_width(row);
    if (!fits) {
        row.x1 = weft_write_right(&ui->canvas, row, WEFT_INK_FAINT, frames.text) - ui->pad;
    }
    weft_write(&ui->canvas, row, WEFT_INK_FAINT,
               fits ? title.text : weft_section_label(scope->section).text);
}

static void write_hud_time(weft_view *view, weft_rect *inside, weft_color swatch, const char *name,
                           int64_t ns) {
    const int64_t reference = weft_nanoseconds(view->options, WEFT_OPTION_REFERENCE_MS);
    write_hud_line(view->ui, weft_cut_top(inside, view->ui->row), swatch, name,
                   weft_pace_color(ns, reference, WEFT_INK_TEXT),
                   ns ? weft_show_time((double)ns).text : "–", NULL);
}

static void draw_hud_frames(weft_view *view, weft_rect *inside, bool has_gpu) {
    weft_ui *ui = view->ui;
    hud_view_state *hud = view->state;
    const weft_pace *pace = pace_for_hud(view);
    const size_t slots =
        (size_t)WEFT_MAX(weft_rect_width(*inside) / weft_ui_pixels(ui, HUD_SLOT_PIXELS), 1);
    const weft_frame_axis axis = {latest_in_section(view->feed, slots), slots};
    hud->top_ns = weft_frame_time_top(view, axis.frames, hud->top_ns);
    hud->gpu_top_ns = weft_gpu_time_top(view, axis.frames, hud->gpu_top_ns);
    weft_draw_frame_times(view, axis, weft_cut_top(inside, 2 * ui->row), hud->top_ns, false);
    write_hud_time(view, inside, WEFT_INK_CPU, "Frame", pace->average_ns);
    write_hud_time(view, inside, weft_mix(WEFT_INK_CPU, WEFT_INK_PANEL, 50), "CPU",
                   pace->cpu_average_ns);
    if (has_gpu) {
        weft_draw_frame_times(view, axis, weft_cut_top(inside, ui->row), hud->gpu_top_ns, true);
        write_hud_time(view, inside, WEFT_INK_GPU, "GPU", pace->gpu_average_ns);
    }
}

static weft_trend_summary summarise_for_hud(const hud_view_state *hud, weft_frames frames,
                                            size_t series) {
    return hud->is_binned ? weft_trend_bins_summarise(&hud->bins, frames, series)
                          : weft_trend_summarise(&hud->trend, frames, series);
}

// Returns whether the figures may have changed.
static bool read_hud_subjects(weft_view *view, weft_frames frames, const uint32_t *sites,
                              size_t count) {
    hud_view_state *hud = view->state;
    const uint64_t key = weft_text_hash((const char *)sites, count * sizeof *sites);
    const bool due = weft_feed_due(view->feed, &hud->refresh, key);
    hud->is_binned = view->feed->frozen && frames.count > PACED_FRAMES_A_DRAW;
    if (!hud->is_binned) {
        const bool was_behind = hud->trend.is_behind;
        weft_trend_update(&hud->trend, view->memory, frames, sites, count, WEFT_WORK_A_BUILD);
        return due || was_behind;
    }
    if (due) {
        const size_t size = frames.count / PACED_FRAMES_A_DRAW;
        const bool ready =
            weft_trend_bins_start(&hud->bins, view->memory, frames, size, sites, count);
        hud->sweep = ready && count ? weft_sweep_of(frames) : (weft_sweep){0};
    }
    const bool was_reading = hud->sweep.left.count != 0;
    weft_sweep_advance(view->feed, &hud->sweep, weft_trend_bins_add, &hud->bins);
    return due || was_reading;
}

// Where frames share a column it shows the highest.
static void measure_spark(hud_view_state *hud, weft_frames frames, size_t series, double max) {
    const size_t columns = WEFT_MIN(frames.count, SPARK_COLUMNS);
    memset(hud->sparks[series], 0, sizeof hud->sparks[series]);
    for (size_t i = 0; i < columns && max > 0; i++) {
        const size_t from = frames.count * i / columns, to = frames.count * (i + 1) / columns;
        const weft_frames column = {frames.snapshot, frames.first + from, to - from};
        const double share = summarise_for_hud(hud, column, series).max / max;
        hud->sparks[series][SPARK_COLUMNS - columns + i] = share > 0 ? (float)share : 0;
    }
}

static void draw_hud_subjects(weft_view *view, weft_rect inside, const weft_subjects *subjects) {
    weft_ui *ui = view->ui;
    hud_view_state *hud = view->state;
    const size_t count = subjects->zone_count + subjects->plot_count;
    const weft_frames frames = view->feed->scope.loaded;
    if (read_hud_subjects(view, frames, subjects->sites, count)) {
        for (size_t i = 0; i < count; i++) {
            const weft_trend_summary summary = summarise_for_hud(hud, frames, i);
            hud->values[i] = i < subjects->zone_count ? summary.average : summary.last;
            measure_spark(hud, frames, i, summary.max);
        }
    }
    weft_color colors[2 * WEFT_MAX_GRAPHS];
    weft_subject_colors(view->feed, subjects, colors);
    for (size_t i = 0; i < count && weft_rect_height(inside) >= ui->row; i++) {
        const bool zone = i < subjects->zone_count;
        const weft_source *source = weft_source_of(view, subjects->sites[i]);
        const weft_setting_value *chosen =
            weft_value(view->options, zone ? WEFT_OPTION_GRAPHS : WEFT_OPTION_PLOTS);
        const double value = hud->values[i];
        const weft_rect row = weft_cut_top(&inside, ui->row);
        weft_ui_rows(ui, row, zone);
        weft_offer_zone_row(view, zone ? subjects->sites[i] : 0, weft_rect_inset(row, -ui->pad, 0));
        write_hud_line(ui, row, colors[i],
                       subjects->sites[i] ? weft_name_of(view, subjects->sites[i])
                                          : chosen->items[zone ? i : i - subjects->zone_count],
                       WEFT_INK_TEXT,
                       isnan(value) ? "–"
                       : zone       ? weft_show_time(value).text
                                    : weft_show_value(value, source->style).text,
                       hud->sparks[i]);
    }
}

static void write_hud_alert(weft_ui *ui, weft_rect row, const char *name, const char *figure,
                            const char *limit) {
    row.x1 = weft_write_right(&ui->canvas, row, WEFT_INK_FAINT, limit);
    row.x1 = weft_write_right(&ui->canvas, row, WEFT_INK_ERROR, figure) - ui->pad;
    weft_write(&ui->canvas, row, WEFT_INK_TEXT, name);
}

// The worst of the last few seconds of the frames being shown.
static const weft_hitch *hitch_for_hud(weft_view *view, int64_t *age_ns) {
    const weft_snapshot *snapshot = &view->feed->snapshot;
    const weft_hitch_array hitches = weft_section_hitches(view->feed);
    const weft_hitch *hitch = weft_hitches_worst_recent(&hitches);
    if (!hitch || !snapshot->frames.count) {
        return NULL;
    }
    *age_ns = snapshot->frames.items[snapshot->frames.count - 1].end - hitch->begin_ns;
    return *age_ns >= 0 && *age_ns < HUD_HITCH_SECONDS * INT64_C(1000000000) ? hitch : NULL;
}

// Returns the y at which the panel and they end.
static int draw_hud_alerts(weft_view *view, weft_rect panel) {
    weft_ui *ui = view->ui;
    const weft_budget_check *check = weft_scope_budgets(view->feed);
    int64_t age_ns = 0;
    const weft_hitch *hitch = hitch_for_hud(view, &age_ns);
    const size_t named = check->broken > MOST_HUD_BUDGETS ? MOST_HUD_BUDGETS - 1 : check->broken;
    const int lines = (hitch != NULL) + (int)WEFT_MIN(check->broken, MOST_HUD_BUDGETS);
    const int height = lines * ui->row + ui->pad;
    const bool above = weft_is_maximised(view->options) &&
                       weft_choice(view->options, WEFT_OPTION_CORNER) & WEFT_CORNER_BOTTOM;
    const int bottom = panel.y1;
    panel.y0 = above ? panel.y0 - ui->pad / 2 - height : panel.y1 + ui->pad / 2;
    panel.y1 = panel.y0 + height;
    if (!lines || panel.y0 < 0 || panel.y1 > ui->screen.y1) {
        return bottom;
    }
    weft_fill(&ui->canvas, panel, weft_panel_color(view));
    weft_stroke(&ui->canvas, panel, ui->line, weft_mix(WEFT_INK_ERROR, WEFT_INK_PANEL, 45));
    weft_rect inside = weft_rect_inset(panel, ui->pad, ui->pad / 2);
    if (hitch) {
        write_hud_alert(ui, weft_cut_top(&inside, ui->row),
                        weft_show("Hitch %d s ago", (int)(age_ns / 1000000000)).text,
                        weft_show_time((double)hitch->duration_ns).text, "");
    }
    for (size_t i = 0, shown = 0; shown < named; i++) {
        const weft_limit *limit = &view->feed->verdicts.limits.items[i];
        const weft_budget_result *result = &check->results.items[i];
        if (result->broken) {
            shown++;
            write_hud_alert(
                ui, weft_cut_top(&inside, ui->row),
                weft_show("%s %s", result->site ? weft_name_of(view, result->site) : limit->name,
                          weft_limit_statistic(limit).text)
                    .text,
                weft_show_budgeted(limit, result, result->value).text,
                weft_show(" > %s", limit->kind == WEFT_BUDGET_PLOT
                                       ? weft_show_value(limit->limit, result->style).text
                                       : weft_show_round_time(limit->limit).text)
                    .text);
        }
    }
    if (named < check->broken) {
        weft_write(&ui->canvas, inside, WEFT_INK_MUTED,
                   weft_show("and %zu more over budget", check->broken - named).text);
    }
    return WEFT_MAX(bottom, panel.y1);
}

static weft_rect place_hud_in_corner(const weft_view *view, weft_rect area, int width, int height) {
    const int corner = weft_choice(view->options, WEFT_OPTION_CORNER);
    area = weft_rect_inset(area, view->ui->pad, view->ui->pad);
    area = corner & WEFT_CORNER_RIGHT ? weft_cut_right(&area, width) : weft_cut_left(&area, width);
    return corner & WEFT_CORNER_BOTTOM ? weft_cut_bottom(&area, height)
                                       : weft_cut_top(&area, height);
}

static void draw_low_hud(weft_view *view, weft_rect inside, bool has_gpu) {
    const int row = view->ui->row, rows = weft_rect_height(inside) / row;
    draw_hud_rate(view, rows < 5 ? inside : weft_cut_top(&inside, row));
    if (rows >= 5) {
        draw_hud_frames(view, &inside, has_gpu && rows >= 7);
    }
}

static int build_hud_view(weft_view *view, weft_rect area) {
    weft_ui *ui = view->ui;
    weft_subjects subjects = weft_find_subjects(view->feed, HUD_HEAVIEST);
    subjects.plot_count = weft_value(view->options, WEFT_OPTION_PLOTS)->count;
    const int lines = (int)(subjects.zone_count + subjects.plot_count);
    const bool has_gpu = view->feed->snapshot.gpu_blocks.count;
    const int width = weft_ui_cells(ui, HUD_CELLS) + 2 * ui->pad;
    // The latest frames of a run that has no sections go without saying.
    const weft_scope *scope = &view->feed->scope;
    const bool captioned =
        scope->kind != WEFT_SCOPE_LATEST || *weft_section_label(scope->section).text;
    const int height = (5 + captioned + 2 * has_gpu + lines) * ui->row + (lines ? 2 : 1) * ui->pad;
    const bool alone = weft_is_maximised(view->options);
    const weft_rect panel =
        alone ? place_hud_in_corner(view, area, width, height) : weft_cut_top(&area, height);
    const int bottom = draw_hud_alerts(view, panel);
    weft_canvas_clip(&ui->canvas, panel);
    if (alone) {
        weft_fill(&ui->canvas, panel, weft_panel_color(view));
        weft_stroke(&ui->canvas, panel, ui->line, WEFT_INK_LINE);
    }
    const int rows = weft_rect_height(panel) / ui->row;
    if (rows < 6 + captioned + 2 * has_gpu && weft_rect_height(panel) < height) {
        draw_low_hud(view, weft_rect_inset(panel, ui->pad, 0), has_gpu);
        return bottom;
    }
    weft_rect inside = weft_rect_inset(panel, ui->pad, ui->pad / 2);
    draw_hud_rate(view, weft_cut_top(&inside, ui->row));
    if (captioned) {
        write_hud_caption(view, weft_cut_top(&inside, ui->row));
    }
    draw_hud_frames(view, &inside, has_gpu);
    weft_rect gap = weft_cut_top(&inside, ui->pad);
    weft_cut_top(&gap, ui->pad / 2);
    weft_fill(&ui->canvas, weft_cut_top(&gap, lines ? ui->line : 0), WEFT_INK_LINE);
    draw_hud_subjects(view, inside, &subjects);
    return bottom;
}

static void release_hud_view(void *released, weft_memory *memory) {
    hud_view_state *state = released;
    weft_trend_release(&state->trend, memory);
    weft_trend_bins_release(&state->bins, memory);
    weft_pace_meter_release(&state->meter, memory);
}

const weft_view_kind weft_hud_view = {"HUD", sizeof(hud_view_state), build_hud_view,
                                      release_hud_view, .widest_cells = WEFT_SMALL_PANEL_CELLS};
