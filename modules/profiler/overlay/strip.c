// The frame strip: a column for each frame's length and GPU time, and the way to select frames.
#include "overlay/strip.h"

#include <math.h>

typedef struct strip_layout {
    weft_view *view;
    weft_frame_axis axis;
    weft_rect rect; // of both graphs
} strip_layout;

static weft_frame_axis find_strip_axis(weft_view *view) {
    weft_strip_state *strip = view->state;
    const weft_frames ended = weft_frames_latest(&view->feed->snapshot, SIZE_MAX);
    const size_t capacity = weft_strip_capacity(view->ui), most = WEFT_MAX(ended.count, capacity);
    const size_t chosen = (size_t)weft_number(view->options, WEFT_OPTION_STRIP_FRAMES);
    size_t slots = weft_feed_shows_all_sections(view->feed) || weft_feed_is_fixed(view->feed)
                       ? ended.count
                       : capacity;
    slots = chosen && view->feed->frozen ? WEFT_MIN(chosen, most) : slots;
    slots = WEFT_MAX(slots, WEFT_FEWEST_SLOTS);
    const size_t count = WEFT_MIN(slots, ended.count);
    if (strip->epoch != view->feed->epoch) {
        strip->epoch = view->feed->epoch;
        strip->behind = 0;
        strip->followed = 0;
    }
    strip->behind = WEFT_MAX(0, WEFT_MIN(strip->behind, (double)(ended.count - count)));
    const size_t first = ended.count - count - (size_t)strip->behind;
    return (weft_frame_axis){{ended.snapshot, first, count}, slots};
}

// The slowest frame of the column nearest to `x`.
static size_t frame_under(const strip_layout *layout, int x) {
    const weft_frames frames = layout->axis.frames;
    const double share = (x + 0.5 - layout->rect.x0) / WEFT_MAX(weft_rect_width(layout->rect), 1);
    const double slot =
        share * (double)layout->axis.slots - (double)(layout->axis.slots - frames.count);
    const size_t offset = (size_t)WEFT_MAX(0, WEFT_MIN(slot, (double)frames.count - 1));
    const weft_frames column =
        weft_column_of_frames(layout->axis, layout->rect, frames.first + offset);
    return weft_pace_extremes(column).slowest;
}

static weft_rect rect_of_frames(const strip_layout *layout, weft_frames frames) {
    weft_rect rect = layout->rect;
    rect.x0 = weft_x_of_frame(layout->axis, layout->rect, frames.first);
    rect.x1 = weft_x_of_frame(layout->axis, layout->rect, frames.first + frames.count);
    const weft_frames shown = layout->axis.frames;
    const bool visible = frames.count && frames.first < shown.first + shown.count &&
                         frames.first + frames.count > shown.first;
    rect.x1 = visible ? WEFT_MAX(rect.x1, rect.x0 + 2) : rect.x0;
    return rect;
}

static void describe_frame(weft_view *view, size_t index) {
    const weft_frame_info *frame = &view->feed->snapshot.frames.items[index];
    weft_ui *ui = view->ui;
    const int64_t reference = weft_nanoseconds(view->options, WEFT_OPTION_REFERENCE_MS);
    const int64_t ns = frame->end - frame->begin;
    weft_tip_begin(ui, 0, weft_show("Frame %llu", (unsigned long long)frame->number).text,
                   weft_show_clock(frame->begin).text);
    weft_tip_add(ui, "took", weft_show_time((double)ns).text,
                 weft_pace_color(ns, reference, WEFT_INK_TEXT));
    if (!frame->outline) {
        const int64_t cpu_ns = weft_frame_cpu_ns(&view->feed->snapshot, index);
        weft_tip_add(ui, "CPU", weft_show_time((double)cpu_ns).text,
                     weft_pace_color(cpu_ns, reference, WEFT_INK_TEXT));
    }
    weft_tip_add(ui, "GPU",
                 frame->gpu_state == WEFT_GPU_LOST      ? "results lost"
                 : frame->gpu_state == WEFT_GPU_PENDING ? "pending"
                 : frame->gpu_block_count               ? weft_show_time((double)frame->gpu_ns).text
                                                        : "",
                 weft_pace_color(frame->gpu_ns, reference, WEFT_INK_TEXT));
    const weft_hitch_array hitches = weft_hitches_in(view->feed, view->feed->shown);
    const weft_hitch *hitch = weft_hitches_find(&hitches, frame->number);
    if (hitch || frame->excused) {
        weft_tip_add(ui, hitch ? "hitch" : "excused", hitch ? hitch->text : "meant to be slow",
                     hitch ? weft_hitch_color(hitch) : WEFT_INK_MUTED);
    }
    if (frame->gap) {
        weft_tip_add(ui, "gap",
                     weft_show("%s zones lost", weft_show_count(frame->dropped).text).text,
                     WEFT_INK_ERROR);
    }
}

static void select_by_pointer(const strip_layout *layout) {
    weft_view *view = layout->view;
    weft_ui *ui = view->ui;
    weft_strip_state *strip = view->state;
    const weft_snapshot *snapshot = &view->feed->snapshot;
    const weft_drag drag = weft_ui_drag(ui, strip, layout->rect, WEFT_MOUSE_LEFT);
    if (drag != WEFT_DRAG_BEGAN && drag != WEFT_DRAG_MOVING) {
        return;
    }
    const weft_frame_info *here = &snapshot->frames.items[frame_under(layout, ui->x)];
    strip->drag_time = drag == WEFT_DRAG_BEGAN ? here->begin : strip->drag_time;
    const size_t index = weft_snapshot_frame_at(snapshot, strip->drag_time);
    const uint64_t from =
        snapshot->frames.items[WEFT_MIN(index, snapshot->frames.count - 1)].number;
    const uint64_t first = WEFT_MIN(from, here->number), last = WEFT_MAX(from, here->number);
    weft_select_frames(view, first, last - first + 1);
}

// The timeline steps from the frame in its middle instead.
static void select_by_keys(weft_view *view) {
    if (!view->feed->frozen || view->number == WEFT_VIEW_TIMELINE) {
        return;
    }
    const weft_frames selected = weft_selected_frames(view->feed);
    const size_t first = selected.count ? selected.first : view->feed->snapshot.frames.count;
    if (weft_ui_key(view->ui, WEFT_KEY_PAGE_UP)) {
        weft_select_frame_near(view, (double)first - 1);
    } else if (weft_ui_key(view->ui, WEFT_KEY_PAGE_DOWN)) {
        weft_select_frame_near(view, (double)(first + selected.count));
    }
}

static void move_strip_by_pointer(const strip_layout *layout) {
    weft_view *view = layout->view;
    weft_ui *ui = view->ui;
    weft_strip_state *strip = view->state;
    const double slots = (double)layout->axis.slots,
                 width = WEFT_MAX(weft_rect_width(layout->rect), 1);
    const weft_drag drag = weft_ui_drag(ui, strip, layout->rect, WEFT_MOUSE_RIGHT);
    if (drag == WEFT_DRAG_BEGAN) {
        strip->drag_from = strip->behind;
        weft_set_flag(view, WEFT_OPTION_PAUSED, true);
    } else if (drag == WEFT_DRAG_MOVING) {
        strip->behind = strip->drag_from + (ui->x - ui->drag_x) * slots / width;
    }
    float across, away;
    if (weft_ui_wheel(ui, layout->rect, &across, &away)) {
        const size_t most = WEFT_MAX(view->feed->snapshot.frames.count, 2 * layout->axis.slots);
        const double wanted =
            round(WEFT_MAX(WEFT_FEWEST_SLOTS, WEFT_MIN(slots * pow(0.8, away), (double)most)));
        strip->behind += (slots - wanted) * (layout->rect.x1 - ui->x) / width - across * slots / 10;
        weft_set_flag(view, WEFT_OPTION_PAUSED, true);
        weft_set_number(view, WEFT_OPTION_STRIP_FRAMES, wanted);
    }
}

static weft_frames frames_in_focus(weft_view *view) {
    const weft_scope *scope = &view->feed->scope;
    if (view->number == WEFT_VIEW_TIMELINE && view->feed->frozen) {
        return weft_frames_between(&view->feed->snapshot, view->feed->focus_begin,
                                   view->feed->focus_end);
    }
    const bool chosen = scope->kind == WEFT_SCOPE_SELECTION || scope->kind == WEFT_SCOPE_RANGE;
    return chosen ? scope->frames : (weft_frames){&view->feed->snapshot, 0, 0};
}

// Scrolls the strip when the focus moves out of it, and otherwise leaves it where it was put.
static void follow_focus(weft_view *view, weft_frames focus) {
    weft_strip_state *strip = view->state;
    const weft_frames shown = find_strip_axis(view).frames;
    const size_t middle = focus.first + focus.count / 2;
    if (!focus.count || strip->followed == focus.snapshot->frames.items[middle].end) {
        return;
    }
    strip->followed = focus.snapshot->frames.items[middle].end;
    if (middle < shown.first || middle >= shown.first + shown.count) {
        strip->behind += (double)shown.first + (double)shown.count / 2 - (double)middle;
    }
}

static void label_strip_graph(weft_view *view, weft_rect *graph, const char *title,
                              int64_t average_ns, double top_ns, weft_color color) {
    weft_ui *ui = view->ui;
    weft_rect gutter = weft_cut_left(graph, weft_gutter_width(ui));
    weft_rect scale = weft_cut_right(graph, weft_ui_cells(ui, WEFT_SCALE_CELLS));
    gutter = weft_rect_inset(weft_cut_top(&gutter, ui->row), ui->pad, 0);
    weft_ui_swatch(ui, &gutter, color);
    const bool has_room =
        weft_text_width(&ui->canvas, title) + weft_ui_cells(ui, 7) <= weft_rect_width(gutter);
    gutter.x0 = weft_write(&ui->canvas, gutter, WEFT_INK_MUTED, has_room ? title : "");
    const int64_t reference = weft_nanoseconds(view->options, WEFT_OPTION_REFERENCE_MS);
    weft_ui_figure(ui, gutter, weft_pace_color(average_ns, reference, WEFT_INK_BRIGHT),
                   average_ns ? weft_show_time((double)average_ns).text : "–");
    scale.x0 += ui->pad / 2;
    const int height = ui->canvas.cell_height;
    const int line_y =
        scale.y1 - (int)(WEFT_MIN((double)reference / top_ns, 2) * weft_rect_height(scale));
    const weft_rect mark = {scale.x0, line_y - height / 2, scale.x1, line_y - height / 2 + height};
    const weft_rect top = weft_cut_top(&scale, height);
    weft_write(&ui->canvas, top, WEFT_INK_FAINT, weft_show_round_time(top_ns).text);
    if (mark.y0 >= top.y1 && mark.y1 <= scale.y1) {
        weft_write(&ui->canvas, mark, WEFT_INK_MUTED, weft_show_round_time((double)reference).text);
    }
}

// Each has a small arrowhead under the graphs, which points at its column.
static void mark_strip_hitches(const strip_layout *layout) {
    weft_ui *ui = layout->view->ui;
    const weft_hitch_array hitches =
        weft_hitches_in(layout->view->feed, weft_frames_range(layout->axis.frames));
    for (size_t i = 0; i < hitches.count; i++) {
        const weft_rect column = rect_of_frames(
            layout, weft_frames_numbered(layout->axis.frames.snapshot, hitches.items[i].frame, 1));
        const int x = (column.x0 + column.x1) / 2;
        for (int step = 1; column.x1 > column.x0 && step <= ui->pad / 2; step++) {
            weft_fill(&ui->canvas,
                      (weft_rect){x - step, column.y1 + step, x + step, column.y1 + step + 1},
                      weft_hitch_color(&hitches.items[i]));
        }
    }
}

static void mark_strip_sections(const strip_layout *layout) {
    weft_frames frames = layout->axis.frames, rest = frames;
    if (!weft_frames_skip_section(&rest)) {
        return;
    }
    for (; frames.count; weft_frames_skip_section(&rest)) {
        frames.count -= rest.count;
        weft_mark_section(layout->view, frames, rect_of_frames(layout, frames));
        frames = rest;
    }
}

static void mark_strip_frames(const strip_layout *layout, weft_frames focus) {
    weft_view *view = layout->view;
    weft_ui *ui = view->ui;
    const weft_rect chosen = rect_of_frames(layout, focus);
    if (chosen.x1 > chosen.x0) {
        weft_fill(&ui->canvas, chosen, weft_with_alpha(WEFT_INK_ACCENT, 70));
        weft_stroke(&ui->canvas, weft_rect_inset(chosen, -ui->line, -ui->line), ui->line,
                    WEFT_INK_ACCENT);
    }
    if (weft_ui_hovers(ui, layout->rect)) {
        const weft_frames one = {&view->feed->snapshot, frame_under(layout, ui->x), 1};
        weft_fill(&ui->canvas, rect_of_frames(layout, one), weft_with_alpha(WEFT_INK_BRIGHT, 90));
        const weft_frame_info *frame = &one.snapshot->frames.items[one.first];
        describe_frame(view, one.first);
        weft_tip_add_image(ui, weft_snapshot_image(one.snapshot, one.first), frame->number);
    }
}

// A long capture has too many frames to go through with every draw.
static void find_strip_tops(weft_view *view, weft_frames frames) {
    weft_strip_state *strip = view->state;
    const uint64_t parts[] = {view->feed->pin, frames.first, frames.count,
                              (uint64_t)weft_nanoseconds(view->options, WEFT_OPTION_REFERENCE_MS)};
    const uint64_t key = weft_text_hash((const char *)parts, sizeof parts) | 1;
    if (key == strip->tops_key) {
        return;
    }
    strip->tops_key = key;
    strip->top_ns = weft_frame_time_top(view, frames, strip->top_ns);
    if (frames.snapshot->gpu_blocks.count) {
        strip->gpu_top_ns = weft_gpu_time_top(view, frames, strip->gpu_top_ns);
    }
}

void weft_strip_stand_in(weft_view *view) {
    follow_focus(view, frames_in_focus(view));
    select_by_keys(view);
    view->axis = find_strip_axis(view);
}

int weft_strip_build(weft_view *view, weft_rect area) {
    weft_ui *ui = view->ui;
    weft_strip_state *strip = view->state;
    const weft_frames focus = frames_in_focus(view);
    follow_focus(view, focus);
    strip_layout layout = {.view = view, .axis = find_strip_axis(view)};
    const weft_peak times = weft_scope_times(view->feed);
    const int64_t average_ns = weft_peak_average(times);
    const bool roomy = weft_rect_height(area) > 28 * ui->row;
    weft_cut_top(&area, ui->pad / 2);

    weft_rect cpu = weft_cut_top(&area, roomy ? 5 * ui->row / 2 : 3 * ui->row / 2);
    find_strip_tops(view, layout.axis.frames);
    label_strip_graph(view, &cpu, "Frame", average_ns, strip->top_ns, WEFT_INK_CPU);
    if (roomy && average_ns) {
        const double rate = 1e9 / (double)average_ns;
        weft_ui_figure(ui, (weft_rect){0, cpu.y0 + ui->row, cpu.x0 - ui->pad, cpu.y0 + 2 * ui->row},
                       WEFT_INK_MUTED,
                       weft_show("%s fps", weft_format_fixed(rate, rate < 10).text).text);
    }
    weft_draw_frame_times(view, layout.axis, cpu, strip->top_ns, false);
    weft_label_spikes(view, layout.axis, cpu, strip->top_ns);
    layout.rect = cpu;
    if (view->feed->snapshot.gpu_blocks.count) {
        weft_cut_top(&area, ui->pad / 2);
        weft_rect gpu = weft_cut_top(&area, ui->row);
        label_strip_graph(view, &gpu, "GPU", weft_peak_gpu_average(times), strip->gpu_top_ns,
                          WEFT_INK_GPU);
        weft_draw_frame_times(view, layout.axis, gpu, strip->gpu_top_ns, true);
        layout.rect.y1 = gpu.y1;
    }
    if (layout.axis.frames.count) {
        mark_strip_sections(&layout);
        mark_strip_frames(&layout, focus);
        select_by_pointer(&layout);
        select_by_keys(view);
        move_strip_by_pointer(&layout);
    }
    weft_cut_top(&area, ui->pad / 2);
    weft_fill(&ui->canvas, weft_cut_top(&area, ui->line), WEFT_INK_LINE);
    mark_strip_hitches(&layout);
    view->axis = find_strip_axis(view);
    return area.y0;
}
