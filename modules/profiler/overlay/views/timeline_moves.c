// Where the timeline looks: following live frames, and zooming, panning, measuring and searching.
#include "overlay/views/timeline.h"

#include <math.h>

#define ZOOM_PER_NOTCH 0.72
#define EASING_PER_SECOND 16.0

enum { MOST_PENDING_FRAMES = 8, PACE_FRAMES = 30 };
enum { LOADING_FRAMES = 10 }; // an unfinished frame as long as this many is shown by itself

// It starts with a frame, so that zones stay in place from one draw to the next, and keeps back
// from frames that the GPU has not finished.
static weft_time_span latest_span(weft_view *view) {
    weft_timeline_state *state = view->state;
    const weft_snapshot *snapshot = &view->feed->snapshot;
    const weft_frames recent = weft_frames_latest(snapshot, PACE_FRAMES);
    if (!recent.count) {
        const weft_frame_info *open = snapshot->frames.count ? snapshot->frames.items : NULL;
        return open ? weft_span_with_margin(open->begin, open->end) : (weft_time_span){0, 1e7};
    }
    const weft_pace pace = weft_pace_of(recent, view->memory, &view->feed->scratch);
    const weft_frame_info *newest = &snapshot->frames.items[snapshot->frames.count - 1];
    if (newest->open && newest->end - newest->begin > LOADING_FRAMES * pace.median_ns) {
        return weft_span_with_margin(newest->begin, newest->end);
    }
    const double wanted = WEFT_MAX(2.1 * (double)pace.median_ns, WEFT_SHORTEST_SPAN_NS);
    if (state->live_span < 0.85 * wanted || state->live_span > 1.3 * wanted) {
        state->live_span = wanted;
    }
    const double chosen = (double)weft_nanoseconds(view->options, WEFT_OPTION_TIMELINE_MS);
    const double length = chosen > 0 ? WEFT_MAX(chosen, WEFT_SHORTEST_SPAN_NS) : state->live_span;
    const weft_frame_info *frames = snapshot->frames.items;
    size_t last = recent.first + recent.count - 1;
    for (int i = 0; i < MOST_PENDING_FRAMES && last && frames[last].gpu_state == WEFT_GPU_PENDING;
         i++) {
        last--;
    }
    const double from =
        (double)frames[last].end - length + WEFT_MIN(length, (double)pace.median_ns) / 2;
    const size_t first = weft_snapshot_frame_at(snapshot, (int64_t)from);
    return (weft_time_span){
        (double)frames[WEFT_MIN(first, last)].begin - WEFT_FIT_MARGIN * length / 2, length};
}

static weft_time_span wanted_span(weft_view *view) {
    const double zoom = weft_number(view->options, WEFT_OPTION_ZOOM_MS) * 1e6;
    if (zoom > 0) {
        return (weft_time_span){weft_number(view->options, WEFT_OPTION_ZOOM_START_MS) * 1e6,
                                WEFT_MAX(zoom, WEFT_SHORTEST_SPAN_NS)};
    }
    const weft_frames selected = weft_selected_frames(view->feed);
    if (selected.count) {
        const weft_frame_info *first = &selected.snapshot->frames.items[selected.first];
        return weft_span_with_margin(first->begin, first[selected.count - 1].end);
    }
    return latest_span(view);
}

void weft_timeline_follow(weft_view *view) {
    weft_timeline_state *state = view->state;
    if (view->ui->pin_dismissed) {
        view->ui->pin_dismissed = false;
        state->marked.site = 0;
    }
    if (state->epoch != view->feed->epoch) {
        state->epoch = view->feed->epoch;
        state->match = (weft_search_cursor){0};
        view->ui->pinned.shown &= view->feed->frozen;
        state->marked.site = view->feed->frozen ? state->marked.site : 0;
    }
    if (state->match_step) {
        weft_timeline_step_to_match(view, wanted_span(view));
    }
    if (!view->ui->drawing && state->span > 0) {
        return;
    }
    const weft_time_span wanted = wanted_span(view);
    const bool was_shown = view->ui->seconds - state->shown_at <= 1.01 * view->ui->elapsed;
    double share = 1;
    if (view->feed->frozen && was_shown && state->span > 0 && view->ui->elapsed > 0) {
        // The span changes by equal ratios, and both edges keep in step, so the point being zoomed
        // at stays still.
        share = 1 - exp(-EASING_PER_SECOND * view->ui->elapsed);
        const double ratio = wanted.length / state->span;
        share = fabs(ratio - 1) > 1e-6 ? (pow(ratio, share) - 1) / (ratio - 1) : share;
    }
    state->begin += share * (wanted.begin - state->begin);
    state->span += share * (wanted.length - state->span);
    if (share >= 1 || fabs(wanted.begin - state->begin) + fabs(wanted.length - state->span) <
                          wanted.length / 2000) {
        state->begin = wanted.begin;
        state->span = wanted.length;
    }
    state->shown_at = view->ui->seconds;
}

// Where the next move starts from: an earlier one may not have finished easing.
static weft_time_span span_to_move(const weft_timeline *timeline) {
    return timeline->view->feed->frozen
               ? wanted_span(timeline->view)
               : (weft_time_span){timeline->state->begin, timeline->state->span};
}

// `anchor` is the share of the width that stays still, and `shift` is in widths.
static void zoom_and_shift(const weft_timeline *timeline, double notches, double anchor,
                           double shift) {
    const weft_time_span span = span_to_move(timeline);
    const weft_feed_times reach = weft_feed_reach(timeline->view->feed);
    const double longest = WEFT_MAX(1.1 * (double)(reach.end - reach.begin), span.length);
    double length = span.length * pow(ZOOM_PER_NOTCH, notches);
    length = WEFT_MAX(WEFT_SHORTEST_SPAN_NS, WEFT_MIN(length, longest));
    weft_zoom_to_span(
        timeline->view,
        (weft_time_span){span.begin + anchor * (span.length - length) + shift * length, length});
}

static void step_frames(const weft_timeline *timeline, int step) {
    const weft_snapshot *snapshot = timeline->window.snapshot;
    const weft_time_span span = span_to_move(timeline);
    const double here =
        (double)weft_snapshot_frame_at(snapshot, (int64_t)(span.begin + span.length / 2));
    weft_select_frame_near(timeline->view, here + step);
}

static void navigate_by_keys(const weft_timeline *timeline) {
    weft_ui *ui = timeline->ui;
    weft_timeline_state *state = timeline->state;
    const weft_rect axis = {timeline->x0, timeline->area.y0, timeline->x1, timeline->area.y1};
    const double anchor =
        weft_ui_hovers(ui, axis) ? (double)(ui->x - axis.x0) / weft_rect_width(axis) : 0.5;
    if (weft_ui_key(ui, WEFT_KEY_LEFT) || weft_ui_key(ui, WEFT_KEY_A)) {
        zoom_and_shift(timeline, 0, 0, -0.1);
    } else if (weft_ui_key(ui, WEFT_KEY_RIGHT) || weft_ui_key(ui, WEFT_KEY_D)) {
        zoom_and_shift(timeline, 0, 0, 0.1);
    } else if (weft_ui_key(ui, WEFT_KEY_W)) {
        zoom_and_shift(timeline, 1, anchor, 0);
    } else if (weft_ui_key(ui, WEFT_KEY_S)) {
        zoom_and_shift(timeline, -1, anchor, 0);
    } else if (weft_ui_key(ui, WEFT_KEY_UP)) {
        state->scroll -= 3 * ui->row;
    } else if (weft_ui_key(ui, WEFT_KEY_DOWN)) {
        state->scroll += 3 * ui->row;
    } else if (weft_ui_key(ui, WEFT_KEY_PAGE_UP)) {
        step_frames(timeline, -1);
    } else if (weft_ui_key(ui, WEFT_KEY_PAGE_DOWN)) {
        step_frames(timeline, 1);
    } else if (weft_ui_key(ui, WEFT_KEY_END)) {
        step_frames(timeline, INT32_MAX);
    } else if (weft_ui_key(ui, WEFT_KEY_HOME)) {
        const weft_feed_times reach = weft_feed_reach(timeline->view->feed);
        weft_timeline_show(timeline->view, reach.begin, reach.end);
    } else if (timeline->searching && weft_ui_key(ui, WEFT_KEY_N)) {
        state->match_step = ui->modifiers & WEFT_MODIFIER_SHIFT ? -1 : 1;
    } else if (state->marked.site && weft_ui_key(ui, WEFT_KEY_ESCAPE)) {
        ui->pinned.shown = false;
        state->marked.site = 0;
        weft_choose_zone(timeline->view, 0);
    }
}

static void drag_timeline(const weft_timeline *timeline, weft_drag drag, bool measures) {
    weft_ui *ui = timeline->ui;
    weft_timeline_state *state = timeline->state;
    if (drag == WEFT_DRAG_BEGAN) {
        weft_zoom_to_span(timeline->view, (weft_time_span){state->begin, state->span});
        state->drag_time = weft_timeline_time(timeline, ui->x);
        state->drag_scroll = state->scroll;
        state->measuring = measures;
    } else if (drag == WEFT_DRAG_MOVING && state->measuring) {
        const double time =
            weft_timeline_time(timeline, WEFT_MAX(timeline->x0, WEFT_MIN(ui->x, timeline->x1)));
        weft_set_number(timeline->view, WEFT_OPTION_RANGE_START_MS,
                        WEFT_MIN(time, state->drag_time) / 1e6);
        weft_set_number(timeline->view, WEFT_OPTION_RANGE_MS, fabs(time - state->drag_time) / 1e6);
    } else if (drag == WEFT_DRAG_MOVING) {
        const double begin = state->drag_time - (ui->x - timeline->x0) / timeline->pixels_per_ns;
        weft_zoom_to_span(timeline->view, (weft_time_span){begin, state->span});
        state->begin = wanted_span(timeline->view).begin;
        state->scroll = state->drag_scroll + ui->drag_y - ui->y;
    }
}

static void click_timeline(const weft_timeline *timeline) {
    weft_ui *ui = timeline->ui;
    weft_timeline_state *state = timeline->state;
    state->marked = timeline->hovered;
    weft_choose_zone(timeline->view, timeline->hovered.site);
    weft_tip_pin(ui);
    state->pinned_job = timeline->hovered_job;
    state->pinned_link = weft_gpu_link_of(timeline->window.snapshot, &timeline->hovered);
    ui->pinned.shown &= timeline->hovered.site != 0;
    if (!timeline->hovered.site) {
        weft_set_number(timeline->view, WEFT_OPTION_RANGE_MS, 0);
    }
}

void weft_timeline_navigate(weft_timeline *timeline, weft_rect ruler) {
    weft_ui *ui = timeline->ui;
    const weft_rect axis = {timeline->x0, ruler.y0, timeline->x1, timeline->area.y1};
    if (!timeline->window.snapshot->frames.count) {
        return;
    }
    const weft_drag left = weft_ui_drag(ui, timeline->state, axis, WEFT_MOUSE_LEFT);
    const weft_drag right = weft_ui_drag(ui, timeline->state, axis, WEFT_MOUSE_RIGHT);
    drag_timeline(timeline, left, ui->y < ruler.y1 || ui->modifiers & WEFT_MODIFIER_SHIFT);
    drag_timeline(timeline, right, true);
    drag_timeline(timeline, weft_ui_drag(ui, timeline->state, axis, WEFT_MOUSE_MIDDLE), false);
    if (left == WEFT_DRAG_CLICKED) {
        click_timeline(timeline);
    }
    if (right == WEFT_DRAG_CLICKED && timeline->target_end > timeline->target_begin) {
        weft_timeline_show(timeline->view, timeline->target_begin, timeline->target_end);
    }
    float across, away;
    if (!(ui->modifiers & WEFT_MODIFIER_SHIFT) && weft_ui_wheel(ui, axis, &across, &away)) {
        zoom_and_shift(timeline, away, (double)(ui->x - axis.x0) / weft_rect_width(axis),
                       across / 10);
    }
    if (timeline->view->feed->frozen && ui->event) {
        navigate_by_keys(timeline);
    }
}

#undef ZOOM_PER_NOTCH
#undef EASING_PER_SECOND
