// The timeline: its controls, the ruler and the frames, and the order of its lanes.
#include "overlay/views/timeline.h"

#include <limits.h>
#include <math.h>

enum {
    TICK_CELLS = 14,
    MOST_RELATIVE_FRAMES = 12,
    NARROWEST_FRAME = 24,
    LEAST_ROWS_FOR_RULER = 10
};

static void build_timeline_toolbar(weft_timeline *timeline, weft_rect row) {
    static const char *const placements[] = {"Fibers on workers", "Own lanes"};
    weft_view *view = timeline->view;
    weft_ui *ui = timeline->ui;
    if (ui->is_cramped) {
        return;
    }
    if (ui->modifiers & WEFT_MODIFIER_CONTROL && weft_ui_key(ui, WEFT_KEY_F)) {
        ui->focus = weft_value(view->options, WEFT_OPTION_SEARCH);
    }
    int step = weft_text_field(view, &row, WEFT_OPTION_SEARCH, "Search") == WEFT_EDIT_ENTERED;
    if (timeline->searching) {
        step -= weft_ui_button(ui, &row, "◂", false);
        step += weft_ui_button(ui, &row, "▸", false);
        const uint64_t count = timeline->state->match_count;
        const weft_sweep *sweep = &timeline->state->search_sweep;
        const weft_line_text found =
            sweep->left.count || sweep->failed
                ? weft_sweep_progress(sweep, "Searching")
                : weft_show("%s call%s", weft_show_count(count).text, count == 1 ? "" : "s");
        weft_write(&ui->canvas,
                   weft_rect_inset(weft_cut_left(&row, weft_ui_cells(ui, 17)), ui->pad / 2, 0),
                   count ? WEFT_INK_MUTED : WEFT_INK_WARNING, found.text);
        timeline->state->match_step = step ? step : timeline->state->match_step;
    }
    if (step && timeline->searching) {
        weft_set_flag(view, WEFT_OPTION_PAUSED, true);
    }
    weft_timeline_explain_button(view, &row);
    const weft_lane_list *lanes = &timeline->state->lanes;
    for (size_t i = 0; i < lanes->count; i++) {
        if (lanes->items[i].planned.track.kind == WEFT_TRACK_FIBER) {
            weft_choice_buttons(view, &row, WEFT_OPTION_FIBERS, placements);
            break;
        }
    }
    const size_t hidden = weft_value(view->options, WEFT_OPTION_HIDDEN_TRACKS)->count;
    if (hidden &&
        weft_ui_button(ui, &row, weft_show("Show %u hidden", (unsigned)hidden).text, false)) {
        weft_view_set(view, WEFT_OPTION_HIDDEN_TRACKS, &(weft_setting_value){0});
    }
    const weft_line_text across =
        weft_show("%s across", weft_show_time(timeline->state->span).text);
    row.x1 = weft_write_right(&ui->canvas, row, WEFT_INK_MUTED,
                              weft_feed_shows_all_sections(view->feed)
                                  ? across.text
                                  : weft_title_in_section(view->feed, across.text).text);
    if (timeline->is_reading) {
        row.x1 = weft_write_right(&ui->canvas, row, WEFT_INK_WARNING, "Reading…   ");
    }
    const char *hint = view->feed->frozen
                           ? "Wheel zooms · drag pans · right-click fits · right-drag measures   "
                           : "Click or turn the wheel to pause and look closer   ";
    if (weft_text_width(&ui->canvas, hint) < weft_rect_width(row)) {
        weft_write_right(&ui->canvas, row, WEFT_INK_FAINT, hint);
    }
}

// In the unit that suits the largest, with the decimals that the step needs.
static weft_line_text show_tick(double ns, double largest, double step) {
    static const char *const units[] = {"ns", "µs", "ms", "s"};
    size_t unit = 0;
    for (; unit + 1 < WEFT_COUNT_OF(units) && largest >= 1000; unit++) {
        largest /= 1000;
        step /= 1000;
        ns /= 1000;
    }
    const int decimals = step < 1 ? (int)ceil(-log10(step) - 1e-6) : 0;
    return weft_show("%s %s", weft_format_fixed(ns, decimals).text, units[unit]);
}

// Times count from the start of a frame, unless there are many frames in view.
static void draw_ruler(const weft_timeline *timeline, weft_rect row, weft_frames frames) {
    weft_ui *ui = timeline->ui;
    const weft_timeline_state *state = timeline->state;
    const weft_snapshot *snapshot = frames.snapshot;
    const size_t index =
        weft_snapshot_frame_at(snapshot, (int64_t)(state->begin + state->span / 20));
    const bool relative = frames.count <= MOST_RELATIVE_FRAMES && index < snapshot->frames.count;
    const int64_t origin = relative ? snapshot->frames.items[index].begin : 0;
    weft_write(&ui->canvas, (weft_rect){ui->pad, row.y0, timeline->x0, row.y1}, WEFT_INK_FAINT,
               relative ? weft_show("from %s", weft_show_clock(origin).text).text
                        : "from the start");
    const double wanted = weft_ui_cells(ui, TICK_CELLS) / timeline->pixels_per_ns;
    const double step = weft_round_step(WEFT_MAX(wanted, 1)), from = state->begin - (double)origin;
    const double first = ceil(from / step), largest = fabs(from + state->span);
    int written_to = INT_MIN; // far from 0, a double cannot keep close ticks apart
    for (int i = 0; i <= state->span / step; i++) {
        const double ns = (first + i) * step;
        const int x = weft_timeline_x(timeline, origin + (int64_t)ns);
        if (x >= timeline->x1) {
            break;
        }
        weft_fill(&ui->canvas, (weft_rect){x, row.y0 + ui->row / 4, x + ui->line, row.y1},
                  WEFT_INK_BORDER);
        const weft_line_text label = show_tick(ns, largest, step);
        const int limit = x + (int)WEFT_MIN(step * timeline->pixels_per_ns, timeline->x1 - x);
        const weft_rect box = {x + ui->pad / 2, row.y0, limit, row.y1};
        if (x >= written_to && weft_text_width(&ui->canvas, label.text) <= weft_rect_width(box)) {
            written_to = weft_write(&ui->canvas, box, WEFT_INK_MUTED, label.text);
        }
    }
}

static void label_frame(const weft_timeline *timeline, const weft_frame_info *frame,
                        weft_rect box) {
    weft_ui *ui = timeline->ui;
    const int64_t ns = frame->end - frame->begin;
    const int64_t reference = weft_nanoseconds(timeline->view->options, WEFT_OPTION_REFERENCE_MS);
    const bool wide = weft_rect_width(box) > weft_ui_cells(ui, 26);
    const weft_line_text number =
        weft_show("%s%llu ", wide ? "Frame " : "", (unsigned long long)frame->number);
    const weft_short_text time = weft_show_time((double)ns);
    const int time_width = weft_text_width(&ui->canvas, time.text);
    box.x0 += ui->pad / 2;
    if (weft_text_width(&ui->canvas, number.text) + time_width <= weft_rect_width(box)) {
        box.x0 = weft_write(&ui->canvas, box, WEFT_INK_MUTED, number.text);
    }
    if (time_width <= weft_rect_width(box)) {
        box.x0 =
            weft_write(&ui->canvas, box, weft_pace_color(ns, reference, WEFT_INK_TEXT), time.text);
    }
    if (wide && (frame->gap || frame->open)) {
        weft_write(&ui->canvas, box, frame->gap ? WEFT_INK_ERROR : WEFT_INK_FAINT,
                   frame->gap ? "  events lost" : "  so far");
    }
}

// Frames too narrow to label are drawn several to a box.
static void draw_frame_row(weft_timeline *timeline, weft_rect row, weft_frames frames) {
    weft_ui *ui = timeline->ui;
    const weft_frame_info *all = frames.snapshot->frames.items;
    const int64_t reference = weft_nanoseconds(timeline->view->options, WEFT_OPTION_REFERENCE_MS);
    const size_t size = frames.count * 4 / (size_t)(timeline->x1 - timeline->x0) + 1;
    weft_write(&ui->canvas, (weft_rect){ui->pad, row.y0, timeline->x0, row.y1}, WEFT_INK_MUTED,
               "Frames");
    for (size_t i = frames.first, end = i + frames.count; i < end;) {
        const weft_frames group = weft_column_around(frames, size, i);
        const int64_t longest_ns = weft_feed_peak(timeline->view->feed, group).longest_ns;
        weft_rect box =
            weft_timeline_rect(timeline, all[i].begin, all[i + group.count - 1].end, row.y0);
        const bool hovered = weft_ui_hovers(ui, box);
        box.x1 -= weft_rect_width(box) > 2 ? ui->line : 0;
        const weft_color pace =
            all[i].gap ? WEFT_INK_ERROR : weft_pace_color(longest_ns, reference, WEFT_INK_CPU);
        weft_fill(&ui->canvas, box, weft_mix(hovered ? WEFT_INK_HOVER : WEFT_INK_RAISED, pace, 12));
        if (group.count == 1 && weft_rect_width(box) > weft_ui_cells(ui, 7)) {
            label_frame(timeline, &all[i], box);
        }
        if (hovered) {
            timeline->target_begin = all[i].begin;
            timeline->target_end = all[i + group.count - 1].end;
        }
        i += group.count;
    }
}

static void draw_frame_boundaries(const weft_timeline *timeline, weft_frames frames) {
    weft_ui *ui = timeline->ui;
    if (frames.count * (size_t)weft_ui_pixels(ui, NARROWEST_FRAME) >
        (size_t)(timeline->x1 - timeline->x0)) {
        return;
    }
    for (size_t i = frames.first; i < frames.first + frames.count; i++) {
        const int x = weft_timeline_x(timeline, frames.snapshot->frames.items[i].begin);
        if (x > timeline->x0 && x <= timeline->x1) {
            weft_fill(&ui->canvas,
                      (weft_rect){x - ui->line, timeline->area.y0, x, timeline->area.y1},
                      weft_with_alpha(WEFT_INK_MUTED, 110));
        }
    }
}

static void draw_measured_range(const weft_timeline *timeline, weft_rect ruler) {
    weft_ui *ui = timeline->ui;
    const int64_t begin = weft_nanoseconds(timeline->view->options, WEFT_OPTION_RANGE_START_MS);
    const int64_t length = weft_nanoseconds(timeline->view->options, WEFT_OPTION_RANGE_MS);
    weft_rect range = weft_timeline_rect(timeline, begin, begin + length, ruler.y0);
    if (!length || range.x0 >= range.x1) {
        return;
    }
    range.y1 = timeline->area.y1;
    weft_fill(&ui->canvas, range, weft_with_alpha(WEFT_INK_ACCENT, 36));
    weft_stroke(&ui->canvas, range, ui->line, WEFT_INK_ACCENT);
    const weft_short_text text = weft_show_time((double)length);
    const int width = weft_ui_button_width(ui, text.text);
    const int x = WEFT_MIN((range.x0 + range.x1 - width) / 2, timeline->x1 - width);
    const weft_rect label = {x, ruler.y0, x + width, ruler.y0 + ui->row}; // there may be no ruler
    weft_fill(&ui->canvas, label, WEFT_INK_BAR);
    weft_stroke(&ui->canvas, label, ui->line, WEFT_INK_ACCENT);
    weft_write_centred(&ui->canvas, label, WEFT_INK_BRIGHT, text.text);
}

static weft_rect rect_of_frames_in_lanes(const weft_timeline *timeline, weft_frames frames) {
    const weft_frame_info *first = &frames.snapshot->frames.items[frames.first];
    weft_rect rect =
        weft_timeline_rect(timeline, first->begin, first[frames.count - 1].end, timeline->area.y0);
    rect.y1 = timeline->area.y1;
    return rect;
}

static void mark_timeline_sections(const weft_timeline *timeline, weft_frames frames, int y) {
    weft_frames rest = frames;
    while (frames.count) {
        weft_frames_skip_section(&rest);
        frames.count -= rest.count;
        weft_rect rect = rect_of_frames_in_lanes(timeline, frames);
        rect.y0 = y;
        weft_mark_section(timeline->view, frames, rect);
        frames = rest;
    }
}

static void cover_unloaded_frames(weft_timeline *timeline, weft_frames frames) {
    weft_ui *ui = timeline->ui;
    if (!frames.count) {
        return;
    }
    weft_rect rect = rect_of_frames_in_lanes(timeline, frames);
    weft_fill(&ui->canvas, rect, WEFT_INK_BAR);
    weft_stroke(&ui->canvas, rect, ui->line, WEFT_INK_LINE);
    if (weft_ui_hovers(ui, rect)) {
        weft_tip_begin(ui, 0, "Zones are not loaded here", "");
        weft_tip_add(ui, "", "Zoom in, or click a frame in the strip", WEFT_INK_FAINT);
    }
    rect = weft_cut_top(&rect, 3 * ui->row);
    if (weft_rect_width(rect) >= weft_ui_cells(ui, 6)) {
        const bool wide = weft_rect_width(rect) >= weft_ui_cells(ui, 40);
        weft_write_centred(&ui->canvas, rect, WEFT_INK_MUTED,
                           wide ? "Zones are not loaded here. Zoom in." : "Not loaded");
    }
}

// Nothing is read from the frames of a long capture that are outside its window.
static void keep_to_loaded_frames(weft_timeline *timeline, weft_frames frames) {
    const weft_frames loaded = weft_frames_within(frames, timeline->view->feed->loaded);
    const weft_frame_info *all = frames.snapshot->frames.items;
    if (loaded.count == frames.count) {
        return;
    }
    if (!loaded.count) {
        timeline->window.end = timeline->window.begin;
        return;
    }
    timeline->window.begin = WEFT_MAX(timeline->window.begin, all[loaded.first].begin);
    timeline->window.end = WEFT_MIN(timeline->window.end, all[loaded.first + loaded.count - 1].end);
}

static void reveal_match(weft_timeline *timeline) {
    weft_timeline_state *state = timeline->state;
    const int y = weft_timeline_row_y(timeline, state->match.place.track, state->match.place.depth,
                                      state->match.begin);
    if (y != INT_MIN && (y < timeline->area.y0 || y >= timeline->area.y1)) {
        state->scroll += y - (timeline->area.y0 + timeline->area.y1) / 2;
    }
    state->reveal_match = false;
}

static void build_lanes(weft_timeline *timeline, weft_frames frames) {
    weft_ui *ui = timeline->ui;
    weft_timeline_state *state = timeline->state;
    const weft_rect clip = weft_canvas_clip(&ui->canvas, timeline->area);
    const int top = timeline->y = timeline->area.y0 - state->scroll;
    // They go under the zones' labels, and are cut to length once the lanes' height is known.
    const size_t first_boundary = ui->canvas.quads.count;
    draw_frame_boundaries(timeline, frames);
    const size_t boundary_end = ui->canvas.quads.count;
    weft_timeline_frame_sets(timeline);
    weft_timeline_tracks(timeline);
    weft_timeline_cores(timeline);
    weft_timeline_locks(timeline);
    weft_timeline_plots(timeline);
    const weft_frames loaded = weft_frames_within(frames, timeline->view->feed->loaded);
    state->content_height =
        WEFT_MAX(timeline->y - top, loaded.count < frames.count ? 3 * ui->row : 0);
    timeline->area.y1 = WEFT_MIN(timeline->area.y1, timeline->area.y0 + state->content_height);
    for (size_t i = first_boundary; i < boundary_end; i++) {
        ui->canvas.quads.items[i].y1 = (float)WEFT_MAX(timeline->area.y1, timeline->area.y0 + 1);
    }
    weft_timeline_path_overprint(timeline);
    weft_timeline_overprint(timeline);
    const size_t before = loaded.count ? loaded.first - frames.first : 0;
    const size_t after = frames.count - before - loaded.count;
    cover_unloaded_frames(timeline, (weft_frames){frames.snapshot, frames.first, before});
    cover_unloaded_frames(
        timeline, (weft_frames){frames.snapshot, frames.first + frames.count - after, after});
    ui->canvas.clip = clip;
    if (state->reveal_match) {
        reveal_match(timeline);
    }
}

static int build_timeline_view(weft_view *view, weft_rect area) {
    weft_ui *ui = view->ui;
    weft_timeline_state *state = view->state;
    weft_timeline timeline = {.view = view, .ui = ui, .state = state, .x0 = weft_gutter_width(ui)};
    timeline.x1 = WEFT_MAX(area.x1 - ui->pad, timeline.x0 + 1);
    timeline.zone_height = ui->canvas.cell_height + ui->line;
    weft_timeline_list_lanes(&timeline);
    weft_timeline_update_search(&timeline);
    weft_timeline_follow(view);
    timeline.pixels_per_ns = (timeline.x1 - timeline.x0) / state->span;
    timeline.window = (weft_window){
        &view->feed->snapshot, (int64_t)floor(state->begin),
        (int64_t)ceil(state->begin + state->span),
        (int64_t)WEFT_MIN(WEFT_GRAIN_PIXELS * ui->line / timeline.pixels_per_ns, 1e18)};
    const weft_frames frames =
        weft_frames_between(timeline.window.snapshot, timeline.window.begin, timeline.window.end);
    keep_to_loaded_frames(&timeline, frames);
    weft_timeline_judge_distance(&timeline, frames);
    build_timeline_toolbar(&timeline, weft_cut_toolbar(ui, &area));
    if (!view->feed->snapshot.frames.count) {
        return weft_say_empty(ui, area, "Nothing has been recorded yet.");
    }
    weft_timeline_gather(&timeline);
    weft_timeline_explanation(&timeline, &area);
    const bool has_ruler =
        !ui->is_cramped || weft_rect_height(area) >= LEAST_ROWS_FOR_RULER * ui->row;
    const weft_rect ruler = weft_cut_top(&area, has_ruler ? ui->row : 0);
    if (has_ruler) {
        draw_ruler(&timeline, ruler, frames);
    }
    const int sections_y = area.y0;
    const bool has_sections_row =
        weft_feed_shows_all_sections(view->feed) && weft_rect_height(area) >= 3 * ui->row;
    weft_cut_top(&area, has_sections_row ? timeline.zone_height : 0);
    draw_frame_row(&timeline, weft_cut_top(&area, timeline.zone_height), frames);
    if (has_ruler) {
        weft_timeline_notes(&timeline, weft_cut_top(&area, ui->row));
    }
    weft_timeline_path_lane(&timeline, &area);
    timeline.area = area;
    build_lanes(&timeline, frames);
    if (has_sections_row) {
        mark_timeline_sections(&timeline, frames, sections_y);
    }
    draw_measured_range(&timeline, ruler);
    const uint32_t hovered = timeline.hovered.site;
    state->hovered_site =
        hovered ? weft_catalog_canonical(view->feed->snapshot.catalog, hovered) : 0;
    weft_timeline_navigate(&timeline, ruler);
    view->feed->focus_begin = (int64_t)(state->begin + state->span / 25);
    view->feed->focus_end = (int64_t)(state->begin + state->span - state->span / 25);
    weft_ui_scroll(ui, timeline.area, state->content_height, &state->scroll);
    // The pinned tooltip says it all already.
    ui->tip.shown &=
        !(ui->pinned.shown && hovered && timeline.hovered.begin == state->marked.begin &&
          hovered == state->marked.site);
    return timeline.area.y1;
}

static void release_timeline_view(void *released, weft_memory *memory) {
    weft_timeline_state *state = released;
    weft_array_release(memory, &state->lanes);
    weft_array_release(memory, &state->spare_lanes);
    weft_array_release(memory, &state->own.stretches);
    weft_array_release(memory, &state->hosted.stretches);
    weft_array_release(memory, &state->pieces);
    weft_array_release(memory, &state->runs);
    weft_array_release(memory, &state->colors);
    weft_array_release(memory, &state->search.matches);
    weft_array_release(memory, &state->run_pieces);
    weft_array_release(memory, &state->hosts);
    weft_array_release(memory, &state->frames_with_match);
    weft_timeline_forget_distant(&state->distant, memory);
    weft_marks_release(&state->marks, memory);
}

const weft_view_kind weft_timeline_view = {
    "Timeline",        sizeof(weft_timeline_state), build_timeline_view, release_timeline_view,
    .has_strip = true, .pins_tips = true,           .useful_rows = 7};
