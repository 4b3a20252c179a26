// What is drawn over the timeline's lanes: gaps, lock waits, and arrows for flows, jobs and
// GPU zones.
#include "overlay/views/timeline.h"

#include <limits.h>

enum { MOST_FLOW_ARROWS = 200 };

static void draw_gap(weft_timeline *timeline, const weft_gap *gap) {
    weft_ui *ui = timeline->ui;
    const weft_lane *lane = weft_find_lane(timeline, gap->track);
    weft_rect rect = weft_timeline_rect(timeline, gap->begin, gap->end, lane ? lane->y : 0);
    if (!lane || lane->y == lane->end_y || rect.x0 >= rect.x1) {
        return;
    }
    rect.y1 = lane->end_y;
    weft_fill(&ui->canvas, rect, WEFT_INK_BAR);
    weft_stroke(&ui->canvas, rect, ui->line, WEFT_INK_ERROR);
    weft_write_centred(&ui->canvas, weft_rect_inset(rect, ui->pad, 0), WEFT_INK_ERROR,
                       "events lost");
    if (weft_ui_hovers(ui, rect)) {
        weft_tip_begin(ui, WEFT_INK_ERROR, "Events lost",
                       weft_show_time((double)(gap->end - gap->begin)).text);
        weft_tip_add(ui, "", "The memory budget ran out here", WEFT_INK_TEXT);
    }
}

// A band along the foot of the zone that waited.
static void underline_lock_wait(weft_timeline *timeline, const weft_lock_span *wait) {
    weft_ui *ui = timeline->ui;
    if (wait->end - wait->begin < timeline->window.grain || wait->end <= timeline->window.begin ||
        wait->begin >= timeline->window.end) {
        return;
    }
    // A fiber that was suspended for the wait is on no worker meanwhile.
    const int y = weft_timeline_row_y(timeline, wait->track, wait->depth,
                                      wait->begin + (wait->end - wait->begin) / 2);
    if (y != INT_MIN) {
        weft_rect row = weft_timeline_rect(timeline, wait->begin, wait->end,
                                           y - timeline->zone_height / 2 + ui->line);
        weft_fill(&ui->canvas, weft_cut_bottom(&row, 2 * ui->line), WEFT_INK_WARNING);
        weft_fill(&ui->canvas, weft_cut_bottom(&row, ui->line), WEFT_INK_PANEL);
    }
}

// Quads cannot slant, so an arrow leaves at a right angle and arrives level. Returns whether the
// pointer is on it.
static bool draw_timeline_arrow(weft_timeline *timeline, weft_moment from, weft_moment to,
                                weft_color color) {
    weft_ui *ui = timeline->ui;
    const int y0 = weft_timeline_row_y(timeline, from.track, from.depth, from.time);
    const int y1 = weft_timeline_row_y(timeline, to.track, to.depth, to.time);
    if (y0 == INT_MIN || y1 == INT_MIN) {
        return false;
    }
    const int x0 = weft_timeline_x(timeline, from.time), x1 = weft_timeline_x(timeline, to.time);
    const int line = ui->line, head = 4 * line;
    const weft_rect upright = {x0, WEFT_MIN(y0, y1), x0 + line, WEFT_MAX(y0, y1) + line};
    const bool hovered =
        weft_ui_hovers(ui, weft_rect_inset(upright, -2 * line, 0)) ||
        weft_ui_hovers(ui, (weft_rect){x1 - head, y1 - head, x1 + line, y1 + head});
    color = hovered ? WEFT_INK_BRIGHT : color;
    weft_fill(&ui->canvas, upright, color);
    weft_fill(&ui->canvas, (weft_rect){x0, y1, x1, y1 + line}, color);
    weft_fill(&ui->canvas, (weft_rect){x0 - line, y0 - line, x0 + 2 * line, y0 + 2 * line},
              WEFT_INK_BRIGHT);
    for (int i = 0; i < head; i++) {
        weft_fill(&ui->canvas, (weft_rect){x1 - i - 1, y1 - i, x1 - i, y1 + line + i},
                  WEFT_INK_BRIGHT);
    }
    return hovered;
}

static void draw_flow(weft_timeline *timeline, const weft_flow_record *flow) {
    weft_ui *ui = timeline->ui;
    if (draw_timeline_arrow(timeline, flow->from, flow->to, weft_with_alpha(WEFT_INK_TEXT, 150)) &&
        !timeline->hovered.site) {
        weft_tip_begin(ui, 0, weft_name_of(timeline->view, flow->site), "flow");
        weft_tip_add(ui, "took", weft_show_time((double)(flow->to.time - flow->from.time)).text,
                     WEFT_INK_BRIGHT);
        weft_tip_add(ui, "from", weft_name_of(timeline->view, flow->from.zone), WEFT_INK_TEXT);
        weft_tip_add(ui, "to", weft_name_of(timeline->view, flow->to.zone), WEFT_INK_TEXT);
    }
}

// From whoever submitted the job, and on to the wait that it ended. All jobs' arrows at once could
// not be read, so only the hovered and the pinned have them.
static void draw_job_arrows(weft_timeline *timeline, uint64_t id) {
    weft_timeline_state *state = timeline->state;
    const weft_job_record *job =
        id ? weft_marks_job(state->marked_frames, timeline->view->memory, &state->marks, id) : NULL;
    if (job) {
        draw_timeline_arrow(timeline, job->submitted, job->started, WEFT_INK_ACCENT);
        draw_timeline_arrow(timeline, job->finished, job->ended_wait, WEFT_INK_ACCENT);
    }
}

// From the zone that recorded it, by way of its submit.
static void draw_gpu_arrows(weft_timeline *timeline, weft_gpu_link link) {
    if (link.has_submit) {
        draw_timeline_arrow(timeline, link.recorded, link.submitted, WEFT_INK_GPU);
    }
    if (link.began.track) {
        draw_timeline_arrow(timeline, link.submitted, link.began, WEFT_INK_GPU);
    }
}

void weft_timeline_overprint(weft_timeline *timeline) {
    const weft_timeline_state *state = timeline->state;
    const weft_marks *marks = &state->marks;
    const weft_rect clip =
        weft_canvas_clip(&timeline->ui->canvas, (weft_rect){timeline->x0, timeline->area.y0,
                                                            timeline->x1, timeline->area.y1});
    for (size_t i = 0; i < marks->gaps.count; i++) {
        draw_gap(timeline, &marks->gaps.items[i]);
    }
    for (size_t i = 0; i < marks->locks.waits.count; i++) {
        underline_lock_wait(timeline, &marks->locks.waits.items[i]);
    }
    const bool arrows = weft_flag(timeline->view->options, WEFT_OPTION_FLOWS);
    for (size_t i = 0, left = arrows ? MOST_FLOW_ARROWS : 0; i < marks->flows.count && left; i++) {
        const weft_flow_record *flow = &marks->flows.items[i];
        if (flow->from.track && flow->to.track && flow->to.time > timeline->window.begin &&
            flow->from.time < timeline->window.end &&
            flow->to.time - flow->from.time >= timeline->window.grain / 64) {
            draw_flow(timeline, flow);
            left--;
        }
    }
    if (arrows) {
        draw_job_arrows(timeline, timeline->hovered_job);
        draw_job_arrows(timeline, timeline->ui->pinned.shown ? state->pinned_job : 0);
        draw_gpu_arrows(timeline, weft_gpu_link_of(timeline->window.snapshot, &timeline->hovered));
        draw_gpu_arrows(timeline,
                        timeline->ui->pinned.shown ? state->pinned_link : (weft_gpu_link){0});
    }
    timeline->ui->canvas.clip = clip;
}
