// The critical path on the timeline: a lane of its states, a line through the lanes that it
// visits, and a veil over everything that is off it.
#include "overlay/views/timeline.h"

#include <limits.h>

enum { VEIL_ALPHA = 105 };

static weft_color color_of_state(int state) {
    static const weft_color colors[] = {WEFT_INK_ACCENT, WEFT_INK_WARNING, WEFT_INK_ERROR,
                                        WEFT_INK_FAINT};
    return colors[state];
}

// Its block is of the snapshot that the frame was explained in, which may not be the one shown.
static weft_line_text name_stretch_track(const weft_timeline *timeline,
                                         const weft_path_stretch *stretch) {
    return stretch->track ? weft_name_track_id(timeline->view->feed, stretch->track)
                          : (weft_line_text){""};
}

static void describe_stretch(weft_timeline *timeline, const weft_path_stretch *stretch) {
    static const char *const meanings[] = {
        "The frame's end depended on this work", "Work was ready, and had no worker",
        "Waiting, with nobody known to be working towards its end", "No zone was open"};
    weft_ui *ui = timeline->ui;
    weft_tip_begin(ui, color_of_state(stretch->state),
                   weft_stretch_state_name((weft_stretch_state)stretch->state),
                   name_stretch_track(timeline, stretch).text);
    weft_tip_add(ui, "time", weft_show_time((double)(stretch->end - stretch->begin)).text,
                 WEFT_INK_TEXT);
    weft_tip_add(ui, stretch->delay == WEFT_DELAY_IDLE ? "idle in" : "for",
                 weft_name_of(timeline->view, stretch->site), WEFT_INK_TEXT);
    weft_tip_add_text(ui, meanings[stretch->state], WEFT_INK_FAINT);
    timeline->target_begin = stretch->begin;
    timeline->target_end = stretch->end;
}

static void write_path_legend(weft_ui *ui, const weft_path *path, weft_rect row) {
    for (int state = 0; state < WEFT_STRETCH_STATES; state++) {
        const weft_line_text text =
            weft_show("%s %s   ", weft_show_time((double)path->state_ns[state]).text,
                      weft_stretch_state_name((weft_stretch_state)state));
        if (path->state_ns[state] && weft_rect_width(row) > weft_ui_cells(ui, 20)) {
            weft_ui_swatch(ui, &row, color_of_state(state));
            row.x0 = weft_write(&ui->canvas, row, WEFT_INK_MUTED, text.text);
        }
    }
}

void weft_timeline_path_lane(weft_timeline *timeline, weft_rect *area) {
    weft_ui *ui = timeline->ui;
    const weft_findings *findings = weft_feed_findings(timeline->view->feed);
    if (!findings || weft_rect_height(*area) < 4 * ui->row) {
        return;
    }
    timeline->area = *area;
    timeline->y = area->y0;
    weft_rect lane = weft_timeline_lane(timeline, timeline->zone_height + ui->row, "Critical path",
                                        WEFT_INK_ACCENT);
    weft_cut_top(area, timeline->y - area->y0);
    int drawn_to = INT_MIN;
    for (size_t i = 0; i < findings->path.stretches.count; i++) {
        const weft_path_stretch *stretch = &findings->path.stretches.items[i];
        weft_rect rect = weft_timeline_rect(timeline, stretch->begin, stretch->end, lane.y0);
        if (rect.x1 <= drawn_to || rect.x0 >= rect.x1) {
            continue;
        }
        drawn_to = rect.x1;
        if (weft_ui_hovers(ui, rect)) {
            describe_stretch(timeline, stretch);
        }
        rect.x1 -= weft_rect_width(rect) > 3 * ui->line ? ui->line : 0;
        const weft_color color = color_of_state(stretch->state);
        weft_fill(&ui->canvas, rect, color);
        if (weft_rect_width(rect) > weft_ui_cells(ui, 5)) {
            weft_write(&ui->canvas, weft_rect_inset(rect, 3 * ui->line, 0), weft_ink_on(color),
                       name_stretch_track(timeline, stretch).text);
        }
    }
    write_path_legend(ui, &findings->path, weft_cut_bottom(&lane, ui->row));
}

// A lane's own rows, or those of the fibers that it hosts.
typedef struct lane_part {
    uint32_t track;
    bool hosted;
} lane_part;

// False when out of memory.
static bool find_hosts_of_path(weft_timeline *timeline, const weft_path *path) {
    weft_timeline_state *state = timeline->state;
    const weft_feed *feed = timeline->view->feed;
    if (state->hosts_pin == feed->pin && state->hosts_version == feed->verdicts.findings_version) {
        return true;
    }
    if (!weft_array_reserve(feed->memory, &state->hosts, path->stretches.count)) {
        return false;
    }
    for (size_t i = 0; i < path->stretches.count; i++) {
        const weft_path_stretch *stretch = &path->stretches.items[i];
        state->hosts.items[i] =
            weft_host_of(&feed->snapshot, stretch->track, (stretch->begin + stretch->end) / 2);
    }
    state->hosts_pin = feed->pin;
    state->hosts_version = feed->verdicts.findings_version;
    return true;
}

static lane_part part_of_stretch(const weft_timeline *timeline, size_t index) {
    const uint32_t host = timeline->state->hosts.items[index];
    return host && weft_choice(timeline->view->options, WEFT_OPTION_FIBERS) ==
                       WEFT_FIBERS_ON_WORKERS
               ? (lane_part){host, true}
               : (lane_part){
                     timeline->view->feed->verdicts.findings.path.stretches.items[index].track,
                     false};
}

static void veil_lane_part(const weft_timeline *timeline, const weft_path *path,
                           const weft_lane *lane, bool hosted, weft_rect rest) {
    weft_canvas *canvas = &timeline->ui->canvas;
    const weft_color veil = weft_with_alpha(WEFT_INK_PANEL, VEIL_ALPHA);
    if (rest.y1 <= WEFT_MAX(rest.y0, timeline->area.y0) || rest.y0 >= timeline->area.y1) {
        return;
    }
    for (size_t i = 0; i < path->stretches.count; i++) {
        const lane_part on = part_of_stretch(timeline, i);
        if (on.hosted == hosted && weft_find_lane(timeline, on.track) == lane) {
            const weft_rect lit = weft_timeline_rect(timeline, path->stretches.items[i].begin,
                                                     path->stretches.items[i].end, 0);
            weft_fill(canvas, (weft_rect){rest.x0, rest.y0, WEFT_MIN(lit.x0, rest.x1), rest.y1},
                      veil);
            rest.x0 = WEFT_MAX(rest.x0, lit.x1);
        }
    }
    weft_fill(canvas, rest, veil);
}

// It runs along the top of each lane, and steps between lanes where the path does.
static void draw_path_line(weft_timeline *timeline, const weft_path *path) {
    weft_ui *ui = timeline->ui;
    int last_y = INT_MIN, drawn_to = INT_MIN;
    for (size_t i = 0; i < path->stretches.count; i++) {
        const weft_path_stretch *stretch = &path->stretches.items[i];
        weft_rect rect = weft_timeline_rect(timeline, stretch->begin, stretch->end, 0);
        const lane_part part = part_of_stretch(timeline, i);
        const weft_lane *lane =
            rect.x1 > WEFT_MAX(drawn_to, rect.x0) ? weft_find_lane(timeline, part.track) : NULL;
        if (!lane || lane->y == lane->end_y) {
            continue;
        }
        rect.y1 = part.hosted ? lane->hosted_y : lane->y;
        rect.y0 = rect.y1 - 2 * ui->line;
        weft_fill(&ui->canvas, rect, color_of_state(stretch->state));
        if (last_y != INT_MIN && last_y != rect.y0) {
            weft_fill(&ui->canvas,
                      (weft_rect){rect.x0, WEFT_MIN(last_y, rect.y0), rect.x0 + ui->line,
                                  WEFT_MAX(last_y, rect.y0) + 2 * ui->line},
                      weft_with_alpha(WEFT_INK_ACCENT, 170));
        }
        last_y = rect.y0;
        drawn_to = rect.x1;
    }
}

// Outlines the first cause, and scrolls to it when the frame has just been chosen.
static void mark_first_cause(weft_timeline *timeline, const weft_findings *findings) {
    weft_ui *ui = timeline->ui;
    const uint64_t version = timeline->view->feed->verdicts.findings_version;
    const weft_cause_place *place = findings->places;
    const bool reveals = timeline->state->revealed_version != version;
    timeline->state->revealed_version = version;
    const int middle = weft_findings_name_a_cause(findings)
                           ? weft_timeline_row_y(timeline, place->span.track, place->span.depth,
                                                 (place->begin + place->end) / 2)
                           : INT_MIN;
    if (middle == INT_MIN) {
        return;
    }
    const weft_rect rect =
        weft_timeline_rect(timeline, place->begin, place->end, middle - timeline->zone_height / 2);
    if (rect.x0 < rect.x1) {
        weft_stroke(&ui->canvas, weft_rect_inset(rect, -2 * ui->line, -2 * ui->line), 2 * ui->line,
                    WEFT_INK_BRIGHT);
    }
    if (reveals) {
        const int bottom = rect.y1 + timeline->zone_height + timeline->state->scroll;
        timeline->state->scroll = WEFT_MAX(0, bottom - timeline->area.y1);
    }
}

void weft_timeline_path_overprint(weft_timeline *timeline) {
    const weft_findings *findings = weft_feed_findings(timeline->view->feed);
    if (!findings || !timeline->ui->drawing || !find_hosts_of_path(timeline, &findings->path)) {
        return;
    }
    const weft_lane_list *lanes = &timeline->state->lanes;
    for (size_t i = 0; i < lanes->count; i++) {
        const weft_lane *lane = &lanes->items[i];
        veil_lane_part(timeline, &findings->path, lane, false,
                       (weft_rect){timeline->x0, lane->y, timeline->x1, lane->hosted_y});
        veil_lane_part(timeline, &findings->path, lane, true,
                       (weft_rect){timeline->x0, lane->hosted_y, timeline->x1, lane->end_y});
    }
    draw_path_line(timeline, &findings->path);
    mark_first_cause(timeline, findings);
}
