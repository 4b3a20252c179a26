// What shares the timeline's axis with zones: messages, frame sets, locks and plots.
#include "base/sort.h"
#include "overlay/views/timeline.h"

#include <limits.h>

// A wait or hold is known only from the event that ends it, so later frames are read too.
enum { MOST_MARK_EVENTS = 50000, MOST_LIVE_MARK_EVENTS = 30000, LOOK_AHEAD_FRAMES = 8 };
enum { MOST_MARKED_FRAMES = 2048 };

static weft_frames widen_frames(weft_frames frames, size_t before, size_t after) {
    const size_t end = WEFT_MIN(frames.first + frames.count + after, frames.snapshot->frames.count);
    frames.first -= WEFT_MIN(frames.first, before);
    frames.count = end - frames.first;
    return frames;
}

static void add_site_lane(weft_site_lanes *lanes, uint32_t site) {
    size_t at = 0;
    for (; at < lanes->count && lanes->sites[at] != site; at++) {
    }
    if (at == lanes->count && at < WEFT_SITE_LANES) {
        lanes->sites[lanes->count++] = site;
    }
}

static void note_site_lanes(weft_tracks_seen *seen, const weft_marks *marks) {
    for (size_t i = 0; i < marks->locks.locks.count; i++) {
        if (marks->locks.locks.items[i].contended) {
            add_site_lane(&seen->locks, marks->locks.locks.items[i].site);
        }
    }
    for (size_t i = 0; i < marks->beats.count; i++) {
        add_site_lane(&seen->frame_sets, marks->beats.items[i].site);
    }
}

// Takes room for a lane named after a site, unless it is hidden. False if it is out of sight.
static bool take_site_lane(weft_timeline *timeline, uint32_t site, int height, weft_color color,
                           weft_rect *lane) {
    weft_ui *ui = timeline->ui;
    const char *name = weft_name_of(timeline->view, site);
    if (!site || weft_is_listed(timeline->view->options, WEFT_OPTION_HIDDEN_TRACKS, name)) {
        return false;
    }
    *lane = weft_timeline_lane(timeline, height, weft_show("  %s", name).text, color);
    const weft_rect title = {0, lane->y0, lane->x0, lane->y1};
    if (weft_ui_pressed(ui, title, WEFT_MOUSE_RIGHT)) {
        weft_toggle_listed(timeline->view, WEFT_OPTION_HIDDEN_TRACKS, name);
    } else if (weft_ui_hovers(ui, title)) {
        weft_tip_begin(ui, 0, name, "");
        weft_tip_add(ui, "", "Right-click to hide it", WEFT_INK_FAINT);
    }
    return lane->y1 > timeline->area.y0 && lane->y0 < timeline->area.y1;
}

static bool has_few_events(weft_frames frames, size_t most) {
    return frames.count <= MOST_MARKED_FRAMES && weft_event_count(frames) <= most;
}

void weft_timeline_gather(weft_timeline *timeline) {
    weft_timeline_state *state = timeline->state;
    weft_feed *feed = timeline->view->feed;
    const weft_frames visible =
        weft_frames_between(&feed->snapshot, timeline->window.begin, timeline->window.end);
    weft_frames wanted = widen_frames(visible, LOOK_AHEAD_FRAMES / 2, LOOK_AHEAD_FRAMES);
    // A live view gathers again for every draw, so it can afford less.
    const size_t most = feed->frozen ? MOST_MARK_EVENTS : MOST_LIVE_MARK_EVENTS;
    if (!has_few_events(wanted, most)) {
        wanted = visible;
    }
    const weft_frames have = state->marked_frames;
    timeline->has_marks = true;
    if (state->marks_pin == feed->pin && have.first <= wanted.first &&
        have.first + have.count >= wanted.first + wanted.count) {
        return;
    }
    // One frozen frame is always worth the wait.
    timeline->has_marks = (feed->frozen && wanted.count <= 3) || has_few_events(wanted, most);
    const weft_frames ample = widen_frames(wanted, wanted.count / 2, wanted.count / 2);
    if (feed->frozen && has_few_events(ample, MOST_LIVE_MARK_EVENTS)) {
        wanted = ample;
    }
    wanted.count = timeline->has_marks ? wanted.count : 0;
    weft_marks_gather(wanted, timeline->view->memory, &state->marks);
    state->marked_frames = wanted;
    state->marks_pin = feed->pin;
    note_site_lanes(&feed->tracks, &state->marks);
}

static weft_color color_of_note(const weft_note *note) {
    return !note->instant            ? weft_severity_color(note->style)
           : note->style & 0xffffffu ? WEFT_RGB(note->style)
                                     : WEFT_INK_ACCENT;
}

void weft_timeline_notes(weft_timeline *timeline, weft_rect row) {
    weft_ui *ui = timeline->ui;
    weft_write(&ui->canvas, (weft_rect){ui->pad, row.y0, timeline->x0, row.y1}, WEFT_INK_MUTED,
               "Messages");
    row.x0 = timeline->x0;
    row.x1 = timeline->x1;
    if (!timeline->has_marks) {
        weft_write(&ui->canvas, row, WEFT_INK_FAINT,
                   weft_show("%s to see messages, locks, flows and plots",
                             timeline->view->feed->frozen ? "Zoom in" : "Pause")
                       .text);
    }
    const weft_note *notes = timeline->state->marks.notes.items;
    const size_t count = timeline->state->marks.notes.count;
    size_t i;
    WEFT_SEARCH(i, count, notes[i].time >= timeline->window.begin);
    for (; i < count && notes[i].time < timeline->window.end; i++) {
        const int x = weft_timeline_x(timeline, notes[i].time);
        const int next = i + 1 < count ? weft_timeline_x(timeline, notes[i + 1].time) : row.x1;
        weft_rect box = {x, row.y0, WEFT_MIN(next, row.x1), row.y1};
        const weft_color color = color_of_note(&notes[i]);
        weft_fill(&ui->canvas, weft_rect_inset(weft_cut_left(&box, 2 * ui->line), 0, 2 * ui->line),
                  color);
        box = weft_rect_inset(box, ui->pad / 2, 0);
        const int end = weft_rect_width(box) > weft_ui_cells(ui, 3)
                            ? weft_write(&ui->canvas, box, color, notes[i].text)
                            : box.x0;
        if (weft_ui_hovers(ui, (weft_rect){x - 2 * ui->line, row.y0, end, row.y1})) {
            weft_tip_begin(ui, color,
                           notes[i].instant ? "instant" : weft_severity_name(notes[i].style),
                           weft_show_clock(notes[i].time).text);
            weft_tip_add_text(ui, notes[i].text, WEFT_INK_TEXT);
            weft_tip_add(ui, "on", weft_name_track_id(timeline->view->feed, notes[i].track).text,
                         WEFT_INK_MUTED);
        }
    }
}

static void describe_lock_span(weft_timeline *timeline, const weft_lock_span *span, bool wait) {
    weft_view *view = timeline->view;
    weft_ui *ui = timeline->ui;
    const weft_source *lock = weft_source_of(view, span->site);
    timeline->target_begin = span->begin;
    timeline->target_end = span->end;
    weft_tip_begin(ui, wait ? WEFT_INK_WARNING : WEFT_INK_BORDER, lock->name, "lock");
    weft_tip_add(ui, wait ? "waited" : "held",
                 weft_show_time((double)(span->end - span->begin)).text, WEFT_INK_BRIGHT);
    weft_tip_add(ui, "by", weft_name_track_id(view->feed, span->track).text, WEFT_INK_TEXT);
    weft_tip_add(ui, "in", weft_name_of(view, span->zone), WEFT_INK_TEXT);
    weft_tip_add(ui, "source", weft_show_place(lock).text, WEFT_INK_MUTED);
}

// Spans come in order of end. Those that overlap one drawn already show only their new part.
static void draw_lock_span(weft_timeline *timeline, const weft_lock_span *span, bool wait, int y,
                           int *drawn_to) {
    weft_ui *ui = timeline->ui;
    weft_rect rect = weft_timeline_rect(timeline, span->begin, span->end, y);
    rect.x0 = WEFT_MAX(rect.x0, *drawn_to);
    if (rect.x0 >= rect.x1) {
        return;
    }
    *drawn_to = rect.x1;
    const weft_color color = wait ? WEFT_INK_WARNING : WEFT_INK_BORDER;
    weft_fill(&ui->canvas, rect, color);
    if (weft_rect_width(rect) > weft_ui_cells(ui, 8)) {
        const char *zone = weft_name_of(timeline->view, span->zone);
        weft_write(&ui->canvas, weft_rect_inset(rect, 3 * ui->line, 0), weft_ink_on(color),
                   weft_show("%s %s%s%s",
                             weft_name_track_id(timeline->view->feed, span->track).text,
                             wait ? "waits" : "holds it", *zone ? " in " : "", zone)
                       .text);
    }
    if (weft_ui_hovers(ui, weft_rect_inset(rect, -ui->line, 0))) {
        describe_lock_span(timeline, span, wait);
    }
}

static void draw_lock_row(weft_timeline *timeline, uint32_t site, bool waits, int y) {
    const weft_lock_report *report = &timeline->state->marks.locks;
    const weft_lock_span *spans = waits ? report->waits.items : report->holds.items;
    const size_t count = waits ? report->waits.count : report->holds.count;
    int drawn_to = INT_MIN;
    for (size_t i = 0; i < count; i++) {
        // Taking a free lock is a wait too, of a few nanoseconds.
        const bool trivial = waits && 8 * (spans[i].end - spans[i].begin) < timeline->window.grain;
        if (!trivial && spans[i].end > timeline->window.begin &&
            spans[i].begin < timeline->window.end &&
            weft_catalog_canonical(timeline->window.snapshot->catalog, spans[i].site) == site) {
            draw_lock_span(timeline, &spans[i], waits, y, &drawn_to);
        }
    }
}

void weft_timeline_locks(weft_timeline *timeline) {
    const weft_site_lanes *locks = &timeline->view->feed->tracks.locks;
    weft_rect lane;
    for (size_t i = 0; i < locks->count; i++) {
        if (take_site_lane(timeline, locks->sites[i], 2 * timeline->zone_height, WEFT_INK_WARNING,
                           &lane)) {
            draw_lock_row(timeline, locks->sites[i], false, lane.y0);
            draw_lock_row(timeline, locks->sites[i], true, lane.y0 + timeline->zone_height);
        }
    }
}

static void draw_set_frame(weft_timeline *timeline, const weft_plot_point *from, int64_t end,
                           weft_rect box) {
    weft_ui *ui = timeline->ui;
    const bool hovered = weft_ui_hovers(ui, box);
    const weft_short_text time = weft_show_time((double)(end - from->time));
    box.x1 -= weft_rect_width(box) > 2 ? ui->line : 0;
    weft_fill(&ui->canvas, box,
              weft_mix(hovered ? WEFT_INK_HOVER : WEFT_INK_RAISED, WEFT_INK_CPU, 12));
    box.x0 += ui->pad / 2;
    if (weft_text_width(&ui->canvas, time.text) <= weft_rect_width(box)) {
        weft_write(&ui->canvas, box, WEFT_INK_TEXT, time.text);
    }
    if (hovered) {
        timeline->target_begin = from->time;
        timeline->target_end = end;
        weft_tip_begin(ui, 0, weft_name_of(timeline->view, from->site), "frame set");
        weft_tip_add(ui, "time", time.text, WEFT_INK_BRIGHT);
    }
}

static void draw_frame_set(weft_timeline *timeline, uint32_t site, int y) {
    const weft_marks *marks = &timeline->state->marks;
    const weft_plot_point *before = NULL;
    int drawn_to = INT_MIN;
    for (size_t i = 0; i < marks->beats.count; i++) {
        const weft_plot_point *beat = &marks->beats.items[i];
        if (beat->site != site) {
            continue;
        }
        const weft_rect box =
            before ? weft_timeline_rect(timeline, before->time, beat->time, y) : (weft_rect){0};
        if (box.x1 > WEFT_MAX(box.x0, drawn_to)) {
            draw_set_frame(timeline, before, beat->time, box);
            drawn_to = box.x1;
        }
        before = beat;
    }
}

void weft_timeline_frame_sets(weft_timeline *timeline) {
    const weft_site_lanes *sets = &timeline->view->feed->tracks.frame_sets;
    weft_rect lane;
    for (size_t i = 0; i < sets->count; i++) {
        if (take_site_lane(timeline, sets->sites[i], timeline->zone_height, WEFT_INK_MUTED,
                           &lane)) {
            draw_frame_set(timeline, sets->sites[i], lane.y0);
        }
    }
}

typedef struct plot_pen {
    weft_timeline *timeline;
    weft_rect rect;
    weft_color color;
    double low, high;
    int x, top, bottom, y; // the column being gathered, its extent, and its last value
    bool down, filled;
} plot_pen;

// Finishes the column, and holds its last value up to `x`.
static void move_plot_pen(plot_pen *pen, int x) {
    weft_ui *ui = pen->timeline->ui;
    const int from = WEFT_MAX(pen->x, pen->rect.x0), to = WEFT_MIN(x, pen->rect.x1);
    if (pen->down && from < to) {
        weft_fill(&ui->canvas, (weft_rect){from, pen->y, to, pen->filled ? pen->rect.y1 : pen->y},
                  weft_with_alpha(pen->color, 36));
        weft_fill(&ui->canvas, (weft_rect){from, pen->y, to, pen->y + ui->line}, pen->color);
        if (pen->top < pen->bottom && pen->x >= pen->rect.x0) {
            weft_fill(&ui->canvas,
                      (weft_rect){from, pen->top, from + ui->line, pen->bottom + ui->line},
                      pen->color);
        }
    }
    pen->x = x;
    pen->top = pen->bottom = pen->y;
}

static void add_plot_point(plot_pen *pen, const weft_plot_point *point) {
    const int x = weft_timeline_x(pen->timeline, point->time), line = pen->timeline->ui->line;
    const double share = pen->high > pen->low
                             ? (point->value / 2 - pen->low / 2) / (pen->high / 2 - pen->low / 2)
                             : 0.5;
    const int y = pen->rect.y1 - line - (int)(share * (weft_rect_height(pen->rect) - line));
    pen->y = pen->down ? pen->y : y;
    if (!pen->down || x > pen->x) {
        move_plot_pen(pen, x);
    }
    pen->down = true;
    pen->y = y;
    pen->top = WEFT_MIN(pen->top, y);
    pen->bottom = WEFT_MAX(pen->bottom, y);
}

static void draw_plot_lane(weft_timeline *timeline, uint32_t site, weft_rect rect) {
    weft_ui *ui = timeline->ui;
    const weft_source *source = weft_source_of(timeline->view, site);
    const weft_plot_point *points = timeline->state->marks.points.items, *shown = NULL;
    const size_t count = timeline->state->marks.points.count;
    plot_pen pen = {.timeline = timeline,
                    .rect = rect,
                    .color = weft_source_hue(source, 0),
                    .filled = source->style & WEFT_FILL};
    for (size_t i = 0; i < count; i++) {
        pen.low = points[i].site == site ? WEFT_MIN(pen.low, points[i].value) : pen.low;
        pen.high = points[i].site == site ? WEFT_MAX(pen.high, points[i].value) : pen.high;
    }
    pen.high = pen.high > 0 && pen.high < 1e299 ? weft_round_top(1.1 * pen.high) : pen.high;
    const bool hovered = weft_ui_hovers(ui, rect);
    const double until =
        hovered ? weft_timeline_time(timeline, ui->x) : (double)timeline->window.end;
    for (size_t i = 0; i < count && points[i].time < timeline->window.end; i++) {
        if (points[i].site == site) {
            add_plot_point(&pen, &points[i]);
            shown = (double)points[i].time <= until ? &points[i] : shown;
        }
    }
    const weft_snapshot *snapshot = timeline->window.snapshot;
    move_plot_pen(
        &pen, weft_timeline_x(timeline, snapshot->frames.items[snapshot->frames.count - 1].end));
    const weft_rect label = {ui->pad + weft_ui_cells(ui, 2), rect.y1 - ui->canvas.cell_height,
                             rect.x0, rect.y1};
    if (shown && rect.y0 >= timeline->area.y0) {
        weft_write(&ui->canvas, label, WEFT_INK_FAINT,
                   weft_show_value(shown->value, source->style).text);
    }
    if (shown && hovered) {
        weft_tip_begin(ui, pen.color, source->name, "plot");
        weft_tip_add(ui, "value", weft_show_value(shown->value, source->style).text,
                     WEFT_INK_BRIGHT);
    }
}

void weft_timeline_plots(weft_timeline *timeline) {
    uint32_t sites[WEFT_MAX_GRAPHS];
    const size_t count = weft_chosen_plots(timeline->view->feed, sites);
    weft_rect lane;
    for (size_t i = 0; i < count; i++) {
        if (take_site_lane(timeline, sites[i], 2 * timeline->ui->canvas.cell_height, WEFT_INK_MUTED,
                           &lane)) {
            draw_plot_lane(timeline, sites[i], lane);
        }
    }
}
