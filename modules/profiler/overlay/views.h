// The views, and what each keeps between draws. None of it is a setting, and it is all dropped
// when another history is shown.
#pragma once

#include "overlay/feed.h"
#include "overlay/options.h"
#include "overlay/system_views.h"
#include "query/detail.h"
#include "query/gpu_link.h"
#include "query/marks.h"
#include "query/message_log.h"
#include "query/outline.h"
#include "query/pools.h"
#include "query/trend.h"
#include "ui/ui.h"

typedef struct weft_bars_state {
    weft_outline outline;
    weft_name_filter filter;
    uint64_t figures_version, option_changes; // that the outline was made from
    int scroll;
} weft_bars_state;

typedef struct weft_strip_state {
    double behind;    // how many frames there are beyond its right edge
    double drag_from; // `behind` when a pan began
    int64_t drag_time;
    uint64_t epoch;
    int64_t followed; // the time that it last scrolled to show
    weft_refresh refresh;
    weft_pace pace; // of the scope
    double top_ns, gpu_top_ns;
    weft_refresh low_refresh;
    int64_t low_ns;
} weft_strip_state;

typedef struct weft_lane {
    weft_track track;
    uint32_t hosted_depth;  // the deepest yet of the fibers that it ran
    int y, hosted_y, end_y; // as last laid out; all equal if it is not shown
} weft_lane;

// Every track of the snapshot, in the order of weft_tracks_list.
typedef struct weft_lane_list {
    WEFT_ARRAY(weft_lane) lanes;
    WEFT_ARRAY(weft_lane) spare;
    weft_track_list listed;
    uint64_t pin, epoch, listed_frame, checked_frame;
} weft_lane_list;

enum {
    WEFT_GRAIN_PIXELS = 2, // narrower zones merge
    WEFT_SITE_LANES = 8,   // for locks, and as many for frame sets
    WEFT_HUD_FRAMES = 600, // that the 1% low is of
};

// Canonical sites, in the order in which they were first seen.
typedef struct weft_site_lanes {
    uint32_t sites[WEFT_SITE_LANES];
    size_t count;
} weft_site_lanes;

typedef struct weft_timeline_state {
    double begin, span; // as shown, in nanoseconds; they ease towards the settings
    double live_span;
    double shown_at; // the overlay's seconds at the latest draw
    int scroll, content_height;
    double drag_time;
    int drag_scroll;
    bool measuring;

    weft_stretch_list own, hosted;
    weft_piece_list pieces, runs;
    WEFT_ARRAY(weft_color) colors; // by site; 0 until needed
    uint32_t hovered_site;         // canonical

    weft_name_filter search;
    weft_refresh search_refresh;
    uint64_t match_count;
    weft_search_cursor match;
    int match_step;    // asked for, and taken once the view has frozen
    bool reveal_match; // scroll to its lane

    weft_tip pinned;
    weft_rect pinned_rect;
    weft_whole_call marked; // the pinned call, or the current match
    uint64_t pinned_job;    // the pinned call's, or 0
    weft_gpu_link pinned_link;
    uint64_t epoch;

    weft_marks marks;
    weft_frames marked_frames;
    uint64_t marks_pin;
    weft_site_lanes lock_lanes, set_lanes; // contended locks, and frame sets
} weft_timeline_state;

// The zones and plots that graphs and the HUD follow. A site is 0 if its name is not known yet.
typedef struct weft_subjects {
    uint32_t sites[2 * WEFT_MAX_GRAPHS]; // zones, then plots
    size_t zone_count, plot_count;
} weft_subjects;

enum { WEFT_SPARK_COLUMNS = 30 };

typedef struct weft_graphs_state {
    uint32_t heaviest[WEFT_MAX_GRAPHS];
    size_t heaviest_count;
    uint64_t figures_version;
    uint32_t first_plots[WEFT_MAX_GRAPHS];
    size_t first_plot_count;
    uint32_t sites_seen;

    weft_trend trend;
    double hovered; // a slot of the strip, or -1
    weft_refresh refresh;
    weft_histogram histogram;
    int scroll;

    weft_refresh hud_refresh;
    double hud_values[2 * WEFT_MAX_GRAPHS];
    float hud_sparks[2 * WEFT_MAX_GRAPHS][WEFT_SPARK_COLUMNS]; // shares of the highest
} weft_graphs_state;

enum { WEFT_LARGEST_ALLOCATIONS = 12 };

typedef struct weft_sheets_state {
    weft_refresh refresh;
    weft_lock_report locks;
    weft_pool_list pools;
    weft_allocation largest[WEFT_LARGEST_ALLOCATIONS];
    size_t largest_count, frame_count;
    bool failed;
    weft_message_log log;
    int scroll[WEFT_VIEW_COUNT];
} weft_sheets_state;

typedef struct weft_views {
    weft_bars_state bars;
    weft_strip_state strip;
    weft_lane_list tracks;
    weft_timeline_state timeline;
    weft_graphs_state graphs;
    weft_sheets_state sheets;
    weft_system_views system;
} weft_views;

// Each builds itself in the top of `area`, and returns the y at which it ends.
int weft_bars_build(weft_overlay *overlay, weft_rect area);
int weft_timeline_build(weft_overlay *overlay, weft_rect area);
int weft_graphs_build(weft_overlay *overlay, weft_rect area);
int weft_locks_build(weft_overlay *overlay, weft_rect area);
int weft_memory_build(weft_overlay *overlay, weft_rect area);
int weft_messages_build(weft_overlay *overlay, weft_rect area);
int weft_cpu_build(weft_overlay *overlay, weft_rect area);
int weft_flame_build(weft_overlay *overlay, weft_rect area);
int weft_status_build(weft_overlay *overlay, weft_rect area);
int weft_strip_build(weft_overlay *overlay, weft_rect area);
void weft_hud_build(weft_overlay *overlay);

// Parts of the graphs view. A figure is cut from the right of `row`, if there is room.
void weft_histogram_card_build(weft_overlay *overlay, weft_rect card, uint32_t site);
void weft_write_legend_figure(weft_ui *ui, weft_rect *row, const char *label, const char *figure);

void weft_views_release(weft_views *views, weft_memory *memory);

// By index among the choices of "columns".
extern const char *const weft_column_titles[];

// The width of the labels to the left of the strip and the timeline.
int weft_gutter_width(const weft_ui *ui);
// How many frames the strip spans while live.
size_t weft_strip_capacity(const weft_overlay *overlay);

// The strip and graphs divide their width into slots, with the frames in the last of them.
typedef struct weft_frame_axis {
    weft_frames frames;
    size_t slots;
} weft_frame_axis;
weft_frame_axis weft_strip_axis(weft_overlay *overlay);
// Of the scope, and renewed a few times a second.
const weft_pace *weft_scope_pace(weft_overlay *overlay);
// Draws the frames as columns that rise to `top_ns`.
void weft_draw_frame_times(weft_overlay *overlay, weft_frame_axis axis, weft_rect rect,
                           double top_ns, bool gpu);
// A frame that is off the scale has its time beside it, where that hides no other frame.
void weft_label_spikes(weft_overlay *overlay, weft_frame_axis axis, weft_rect rect, double top_ns);
// Where the frame at this index in the snapshot begins.
int weft_x_of_frame(weft_frame_axis axis, weft_rect rect, size_t index);
// The frames of the column that starts with this one.
weft_frames weft_column_of_frames(weft_frame_axis axis, weft_rect rect, size_t index);
// A scale that suits most of the frames. Spikes reach the top, and are marked there.
double weft_frame_time_top(weft_overlay *overlay, weft_frames frames, double previous);
double weft_gpu_time_top(weft_frames frames, double previous);

// Selects the frame at this index in the snapshot, or the nearest one that has ended.
void weft_select_frame_near(weft_overlay *overlay, double index);

const weft_lane_list *weft_known_tracks(weft_overlay *overlay);
weft_lane *weft_find_lane(weft_overlay *overlay, uint32_t track);
weft_line_text weft_name_track(const weft_overlay *overlay, const weft_track *track);
weft_line_text weft_name_track_id(weft_overlay *overlay, uint32_t track);

// The chosen plots, or else the first few. Returns how many sites it stored.
size_t weft_chosen_plots(weft_overlay *overlay, uint32_t out[WEFT_MAX_GRAPHS]);
// The chosen zones, or else at most `heaviest` of the heaviest; and the plots.
weft_subjects weft_find_subjects(weft_overlay *overlay, size_t heaviest);

// Shows a stretch of time, with a margin, in the timeline.
void weft_timeline_show(weft_overlay *overlay, int64_t begin, int64_t end);

// Shows `image`, which may be NULL, and says so if it is not of this very frame.
void weft_tip_add_image(weft_ui *ui, const struct weft_thumbnail *image, uint64_t frame);
