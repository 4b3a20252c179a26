// What the timeline's files share while it is being built.
#pragma once

#include "overlay/state.h"

typedef struct weft_timeline {
    weft_overlay *overlay;
    weft_ui *ui;
    weft_timeline_state *state;
    weft_window window;
    double pixels_per_ns;
    int x0, x1;      // of the time axis; labels are to its left
    weft_rect area;  // that lanes scroll in
    int y;           // where the next lane goes
    int zone_height; // with the gap below
    bool searching;
    bool has_marks; // false when the window holds too many events

    // What the pointer is on, for a right click to fit and a left one to pin.
    int64_t target_begin, target_end;
    weft_whole_call hovered; // its site is 0 if it is not a call
    uint64_t hovered_job;    // that the call is, or waited for; or 0
} weft_timeline;

// Times far outside the window stop a little outside it.
static inline int weft_timeline_x(const weft_timeline *timeline, int64_t time) {
    const double x = ((double)time - timeline->state->begin) * timeline->pixels_per_ns;
    const double width = timeline->x1 - timeline->x0;
    return timeline->x0 - 8 + (int)(WEFT_MAX(-8, WEFT_MIN(x, width + 8)) + 8.5);
}

static inline double weft_timeline_time(const weft_timeline *timeline, int x) {
    return timeline->state->begin + (x - timeline->x0) / timeline->pixels_per_ns;
}

// At least a pixel wide, and within the axis.
static inline weft_rect weft_timeline_rect(const weft_timeline *timeline, int64_t begin,
                                           int64_t end, int y) {
    const int x0 = weft_timeline_x(timeline, begin), x1 = weft_timeline_x(timeline, end);
    const int wide_enough = WEFT_MAX(x1, x0 + 1);
    return (weft_rect){WEFT_MAX(x0, timeline->x0), y, WEFT_MIN(wide_enough, timeline->x1),
                       y + timeline->zone_height - timeline->ui->line};
}

// timeline_moves.c
// Moves the window towards where the settings put it.
void weft_timeline_follow(weft_overlay *overlay);
void weft_timeline_navigate(weft_timeline *timeline, weft_rect ruler);

// timeline_lanes.c
void weft_timeline_tracks(weft_timeline *timeline);
// Takes room for a lane, and writes its title. Returns the part on the time axis.
weft_rect weft_timeline_lane(weft_timeline *timeline, int height, const char *title,
                             weft_color color);
// The middle of the row where a track's zones of this depth were at this time; INT_MIN if nowhere.
int weft_timeline_row_y(weft_timeline *timeline, uint32_t track, uint32_t depth, int64_t time);

// timeline_cores.c
// Each takes no room unless context switches were recorded. The first goes under a track's lane.
void weft_timeline_switches(weft_timeline *timeline, const weft_track *track);
void weft_timeline_cores(weft_timeline *timeline);

// timeline_marks.c
void weft_timeline_gather(weft_timeline *timeline);
void weft_timeline_notes(weft_timeline *timeline, weft_rect row);
void weft_timeline_locks(weft_timeline *timeline);
void weft_timeline_plots(weft_timeline *timeline);
void weft_timeline_frame_sets(weft_timeline *timeline);

// timeline_overprint.c
// Gaps, lock waits, flows and jobs go over the lanes.
void weft_timeline_overprint(weft_timeline *timeline);

// timeline_explanation.c and timeline_path.c. Only the button does anything unless a frame is
// being explained. Those that take an area cut themselves from it.
void weft_timeline_explain_button(weft_overlay *overlay, weft_rect *row);
void weft_timeline_explanation(weft_timeline *timeline, weft_rect *area);
void weft_timeline_path_lane(weft_timeline *timeline, weft_rect *area);
void weft_timeline_path_overprint(weft_timeline *timeline);

// timeline_tips.c
void weft_timeline_describe(weft_timeline *timeline, const weft_stretch_list *list,
                            const weft_piece *piece, uint32_t depth);
