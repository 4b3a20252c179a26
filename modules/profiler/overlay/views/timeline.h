// The timeline's state, and what its files share while it is being built.
#pragma once

#include "overlay/view.h"
#include "query/cpu_time.h"
#include "query/distant.h"
#include "query/gpu_link.h"
#include "query/marks.h"
#include "query/search.h"
#include "query/trend.h"

enum { WEFT_GRAIN_PIXELS = 2 }; // narrower zones merge

typedef struct weft_lane {
    weft_planned_lane planned;
    uint32_t index;         // in the feed's plan
    uint32_t hosted_depth;  // the deepest yet of the fibers that it ran
    int y, hosted_y, end_y; // as last laid out; all equal if it is not shown
} weft_lane;
typedef WEFT_ARRAY(weft_lane) weft_lane_list;

typedef struct weft_distant_lane {
    uint32_t index;    // in the feed's plan
    size_t next_frame; // an index: the first that it does not have yet
    weft_distant_zones own, hosted;
} weft_distant_lane;

typedef struct weft_distant_row {
    bool is_core;
    uint32_t id;
    WEFT_ARRAY(weft_run_times) sums; // from the first frame to the end of each step so far
} weft_distant_row;

typedef struct weft_distant_runs {
    weft_frames frames;
    size_t step; // in frames; 0 until it has any
    WEFT_ARRAY(weft_distant_row) rows;
} weft_distant_runs;

// A frozen snapshot from afar. Only lanes that have been in sight are here.
typedef struct weft_distant_view {
    uint64_t pin;
    int fibers; // the setting that it was made for
    WEFT_ARRAY(weft_distant_lane) lanes;
    weft_distant_runs runs;
    bool is_behind; // a lane of the latest draw lacks frames
} weft_distant_view;

typedef struct weft_timeline_state {
    double begin, span; // as shown, in nanoseconds; they ease towards the settings
    double live_span;
    double shown_at; // the ui's seconds at the latest draw
    int scroll, content_height;
    double drag_time;
    int drag_scroll;
    bool measuring;

    weft_lane_list lanes, spare_lanes; // in the order of the feed's plan
    uint64_t tracks_version;

    weft_stretch_list own, hosted;
    weft_piece_list pieces, runs;
    weft_distant_view distant;
    WEFT_ARRAY(weft_color) colors; // by site; 0 until needed
    uint32_t hovered_site;         // canonical

    weft_name_filter search;
    weft_refresh search_refresh;
    uint64_t match_count;
    weft_sweep search_sweep; // counts the matches
    uint64_t search_key;
    WEFT_ARRAY(bool) frames_with_match; // by index
    weft_search_cursor match;
    int match_step;     // asked for, and taken once the view has frozen
    bool match_is_near; // the step has gone to its frame, and waits for that to be loaded
    bool reveal_match;  // scroll to its lane

    weft_whole_call marked; // the pinned call, or the current match
    uint64_t pinned_job;    // the pinned call's, or 0
    weft_gpu_link pinned_link;
    int64_t followed_call; // tells the pinned call from others; 0 with none
    uint64_t epoch;

    weft_marks marks;
    weft_frames marked_frames;
    uint64_t marks_pin;

    weft_run_piece_list run_pieces;

    WEFT_ARRAY(uint32_t) hosts; // for each stretch of the path: the thread under its fiber, or 0
    uint64_t hosts_pin, hosts_version, revealed_version; // versions are of the findings
} weft_timeline_state;

typedef struct weft_timeline {
    weft_view *view;
    weft_ui *ui;
    weft_timeline_state *state;
    weft_window window;
    double pixels_per_ns;
    int x0, x1;      // of the time axis; labels are to its left
    weft_rect area;  // that lanes scroll in
    int y;           // where the next lane goes
    int zone_height; // with the gap below
    bool searching;
    bool is_distant;     // it has more frames in view than room for them
    bool is_reading;     // more of the frames will show in later draws
    size_t columns_left; // that this build may read for distant lanes
    bool has_marks;      // false when the window holds too many events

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

// timeline_search.c
void weft_timeline_update_search(weft_timeline *timeline);
// Takes the step to a match that was asked for, once it can. `span` is what is being shown.
void weft_timeline_step_to_match(weft_view *view, weft_time_span span);

// timeline_moves.c
// Moves the window towards where the settings put it.
void weft_timeline_follow(weft_view *view);
void weft_timeline_navigate(weft_timeline *timeline, weft_rect ruler);

// timeline_lanes.c
// Takes the lanes from the feed's plan.
void weft_timeline_list_lanes(weft_timeline *timeline);
weft_lane *weft_find_lane(const weft_timeline *timeline, uint32_t track);
void weft_timeline_tracks(weft_timeline *timeline);
// Takes room for a lane, and writes its title. Returns the part on the time axis.
weft_rect weft_timeline_lane(weft_timeline *timeline, int height, const char *title,
                             weft_color color);
// The middle of the row where a track's zones of this depth were at this time; INT_MIN if nowhere.
int weft_timeline_row_y(weft_timeline *timeline, uint32_t track, uint32_t depth, int64_t time);

// timeline_distant.c
// `frames` are those in view.
void weft_timeline_judge_distance(weft_timeline *timeline, weft_frames frames);
// It lasts until the next call. NULL when out of memory.
const weft_distant_lane *weft_timeline_distant_lane(weft_timeline *timeline,
                                                    const weft_lane *shown);
void weft_timeline_forget_distant(weft_distant_view *distant, weft_memory *memory);

// timeline_distant_runs.c
// Puts the pieces of a core's or a track's row in the state's `run_pieces`.
void weft_timeline_distant_runs(weft_timeline *timeline, bool is_core, uint32_t id);
void weft_timeline_forget_distant_runs(weft_distant_runs *runs, weft_memory *memory);

// timeline_cores.c
// Each takes no room unless context switches were recorded. The first goes under a track's lane.
void weft_timeline_switches(weft_timeline *timeline, const weft_lane *lane);
void weft_timeline_cores(weft_timeline *timeline);
// Adds how a track was scheduled between two times, if that was traced.
void weft_tip_add_cpu_time(weft_view *view, uint32_t track, int64_t begin, int64_t end);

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
void weft_timeline_explain_button(weft_view *view, weft_rect *row);
void weft_timeline_explanation(weft_timeline *timeline, weft_rect *area);
void weft_timeline_path_lane(weft_timeline *timeline, weft_rect *area);
void weft_timeline_path_overprint(weft_timeline *timeline);

// timeline_tips.c
void weft_timeline_describe(weft_timeline *timeline, const weft_stretch_list *list,
                            const weft_piece *piece, uint32_t depth);
