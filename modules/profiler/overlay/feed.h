// What the views read: a snapshot of a recording's latest frames, or a frozen one, and what several
// views need to know of the frames in scope.
#pragma once

#include "explain/explain.h"
#include "overlay/options.h"
#include "query/breakdown.h"
#include "query/budget_check.h"
#include "query/cpu_time.h"
#include "query/events.h"
#include "query/lane_plan.h"
#include "query/pace.h"
#include "query/peaks.h"
#include "recording/run_profile.h"
#include "ui/ui.h"

enum {
    WEFT_HUD_FRAMES = 600,        // that the 1% low is of
    WEFT_WINDOW_BYTES = 16 << 20, // of a long capture's blocks that are loaded at once
    WEFT_WORK_A_BUILD = 12000,    // in the units of weft_frame_work, or one frame if that is more
    WEFT_SITE_LANES = 8,          // for locks, and as many for frame sets
};

typedef enum weft_scope_kind {
    WEFT_SCOPE_LATEST,
    WEFT_SCOPE_SINCE_RESET, // `frames` are the latest of them; the session has sums of them all
    WEFT_SCOPE_CAPTURE,
    WEFT_SCOPE_SELECTION,
    WEFT_SCOPE_RANGE,
} weft_scope_kind;

// The frames that figures cover. They lie in one section.
typedef struct weft_scope {
    weft_scope_kind kind;
    weft_section_info section;
    weft_frames frames;
    weft_frames loaded; // those of them whose zones are in the snapshot
    int64_t begin, end; // of a range; otherwise 0
} weft_scope;

// Remembers what something was last worked out from. A zeroed one is due.
typedef struct weft_refresh {
    uint64_t key, pin;
    size_t frame_count;
    double at_seconds;
} weft_refresh;

typedef enum weft_due {
    WEFT_NOT_DUE,
    WEFT_DUE_FOR_NEW_FRAMES, // a few times a second, which is as fast as figures can be read
    WEFT_DUE_NOW,            // the question is a different one
} weft_due;

// Reads frames, loaded or not, a few with each draw. A zeroed one has ended.
typedef struct weft_sweep {
    weft_frames left; // of the feed's snapshot; start again if the feed's epoch changes
    size_t count;
    uint64_t draw; // in which it last moved
    bool failed;
    bool from_last;
} weft_sweep;

// Reads the scope's loaded frames over as many draws as that takes, and again a few times a second.
// A zeroed one is due.
typedef struct weft_scope_scan {
    weft_refresh refresh;
    weft_range frames, left;
    bool running; // until its owner has finished with the frames
    bool urgent;  // what it last found was for other frames than the scope's, or there is nothing
} weft_scope_scan;

// The frames of a paused program while they are being listed. A zeroed one has ended.
typedef struct weft_listing {
    weft_hold hold;
    weft_range range;
    weft_range pinned; // what the feed's snapshot has meanwhile
    uint64_t next_frame;
    uint64_t draw; // in which it last moved
    weft_snapshot whole;
    weft_peak_list peaks;
    weft_lane_plan lanes;
    weft_system_presence presence;
} weft_listing;

// Canonical sites, in the order in which they were first seen.
typedef struct weft_site_lanes {
    uint32_t sites[WEFT_SITE_LANES];
    size_t count;
} weft_site_lanes;

// What can have a lane in the timeline, and so a line in the Tracks menu.
typedef struct weft_tracks_seen {
    weft_lane_plan known; // has every track of the snapshot
    uint64_t version;     // changes whenever `known` does
    uint64_t pin, epoch, listed_frame, checked_frame;
    weft_system_presence presence; // in the whole snapshot
    weft_refresh presence_refresh;
    uint64_t presence_pin;
    weft_site_lanes locks, frame_sets; // the timeline adds those that it comes across
} weft_tracks_seen;

// The zones and plots that stand in where the settings choose none.
typedef struct weft_usual_subjects {
    uint32_t heaviest[WEFT_MAX_GRAPHS];
    size_t heaviest_count;
    uint64_t figures_version;
    uint32_t first_plots[WEFT_MAX_GRAPHS];
    size_t first_plot_count;
    uint32_t sites_seen;
} weft_usual_subjects;

typedef struct weft_verdicts {
    weft_hitch_array hitches;
    uint64_t hitches_version;
    bool hitches_are_fresh; // since the feed was last updated

    weft_limit_list limits;
    weft_budget_check check;
    weft_refresh check_refresh;
    weft_sweep check_sweep;
    bool is_checking, has_check;

    weft_findings findings;
    uint64_t findings_frame, findings_epoch; // that it was last tried for; the epoch is 0 if never
    uint64_t findings_version;
    bool has_findings;
    bool has_request; // from a widget, which cannot change the snapshot under a view
    uint64_t requested_frame;
} weft_verdicts;

// One breakdown is shown while the other is added up, over several draws if need be.
typedef struct weft_zone_sums {
    weft_breakdown breakdowns[2];
    weft_snapshot adding_from; // keeps live frames still meanwhile
    weft_refresh refresh;
    int shown;
    bool adding, urgent;
    bool are_whole, are_since_reset;
    weft_sweep sweep;
    uint64_t version; // of those shown; no other figures of the feed have had it
    uint64_t draw;    // in which it last moved
} weft_zone_sums;

typedef struct weft_feed {
    struct weft_session *session;    // NULL after weft_shutdown
    const weft_recording *recording; // the session's, or an opened capture's
    weft_memory *memory;
    weft_options *options;
    weft_ui *ui;
    const weft_run_profile *baseline; // a script's, or NULL
    uint64_t baseline_version;
    size_t window_bytes;
    uint64_t draws;
    int own_time_depth;
    int64_t own_time_began;
    uint64_t era; // changes on going to another section or a kept hitch: views then start afresh

    // All from here on is dropped when another recording is shown.
    weft_snapshot snapshot;
    bool frozen;
    uint64_t pin;          // changes whenever the snapshot does
    uint64_t epoch;        // changes on freezing, on thawing, and on going to other frozen frames
    weft_range shown;      // the section that the snapshot is of, or all of them
    weft_frames loaded;    // the snapshot's other frames are in outline
    weft_range unreadable; // the latest window that could not be loaded
    uint64_t home_frame;   // of the section that was current on freezing
    uint64_t frozen_end;   // the first frame to come after freezing
    uint64_t section_key;  // stands for the setting that `shown` follows
    uint64_t reset_frame;  // the first since the statistics were reset
    weft_scope scope;
    int64_t focus_begin, focus_end; // what the timeline last showed
    weft_breakdown since_reset;     // as of freezing, while frozen
    weft_time_list scratch;
    weft_listing listing;
    weft_peak_list peaks; // of a frozen snapshot
    uint64_t peaks_epoch;
    weft_snapshot visited; // frames beyond the snapshot; let go with each update
    size_t work_left;      // in this build

    // Panels ask for plain figures and for others in one draw, and must not restart each other's.
    weft_zone_sums sums[2];
    bool asked_for_more; // than plain figures, by the latest call
    uint64_t figures_version;
    uint32_t chosen_site; // canonical, or 0

    weft_peak times; // of the scope
    weft_refresh times_refresh;
    weft_tracks_seen tracks;
    weft_usual_subjects subjects;
    weft_verdicts verdicts;
} weft_feed;

// ---- feed.c ----------------------------------------------------------------------------------

// Pins what the settings call for. A live snapshot or a window moves on only if `to_latest`,
// which is once a draw.
void weft_feed_update(weft_feed *feed, bool to_latest);
// Has the session collect the frames that it let wait while the overlay was hidden.
void weft_feed_catch_up(const weft_feed *feed);
// Shows a frame that a paused view lacks, from the history or the kept hitch that `found` is of.
bool weft_feed_hold(weft_feed *feed, const weft_snapshot *found, uint64_t frame);
// How many of the latest frames the settings call for.
size_t weft_feed_frames_needed(const weft_feed *feed);
// Pins the latest frames of the current section.
void weft_feed_pin_latest(const weft_feed *feed, weft_snapshot *snapshot, size_t frames);
// The time between these is Weft's own, and so no part of a hitch. They may nest.
void weft_feed_begin_own_time(weft_feed *feed);
void weft_feed_end_own_time(weft_feed *feed);
// Lets go of live frames, for when nothing is shown.
void weft_feed_rest(weft_feed *feed);
void weft_feed_release(weft_feed *feed);

static inline bool weft_feed_shows_kept_hitch(const weft_feed *feed) {
    return feed->recording->live && feed->snapshot.excerpt;
}

// Whether its frames have no "latest": they are a capture's, or the copy of a hitch.
static inline bool weft_feed_is_fixed(const weft_feed *feed) {
    return !feed->recording->live || feed->snapshot.excerpt;
}

static inline bool weft_feed_shows_all_sections(const weft_feed *feed) {
    return strcmp(weft_value(feed->options, WEFT_OPTION_SECTION)->text, WEFT_ALL_SECTIONS) == 0;
}

// The frames that are in both, which are of one snapshot.
static inline weft_frames weft_frames_within(weft_frames a, weft_frames b) {
    const size_t first = WEFT_MAX(a.first, b.first),
                 end = WEFT_MIN(a.first + a.count, b.first + b.count);
    return first < end ? (weft_frames){a.snapshot, first, end - first}
                       : (weft_frames){a.snapshot, 0, 0};
}

static inline weft_range weft_section_range(weft_section_info section) {
    return (weft_range){.first_frame = section.first_frame, .end_frame = section.end_frame};
}

// They may be of several sections.
weft_frames weft_selected_frames(const weft_feed *feed);

// ---- feed_pause.c ----------------------------------------------------------------------------

// Pins a range of a running program's history, or of a kept hitch. Of a long one, the snapshot has
// only some frames until all have been listed, and then the epoch changes. False sets the error.
bool weft_feed_pin_paused(weft_feed *feed, weft_history *history, weft_range range);
void weft_feed_go_on_listing(weft_feed *feed);
void weft_feed_stop_listing(weft_feed *feed);

static inline bool weft_feed_is_listing(const weft_feed *feed) {
    return feed->listing.hold.history != NULL;
}

typedef struct weft_feed_times {
    int64_t begin, end;
} weft_feed_times;

// The times of all the frames that it has, or is listing.
weft_feed_times weft_feed_reach(const weft_feed *feed);

// ---- feed_scan.c -----------------------------------------------------------------------------

// As many of the frames as this build can still read, from the first or the last. They count as
// read.
weft_frames weft_feed_afford(weft_feed *feed, weft_frames frames, bool from_last);
// Takes a run off one end of `left`, which has both ends, and is of loaded frames or of the live
// history. False if none is left, or this build has read enough. The run lasts until the next call.
bool weft_scan_next(weft_feed *feed, weft_range *left, bool from_last, weft_frames *out);
// Whether it has just started again. New frames do not interrupt it, but another `key` does.
bool weft_scope_scan_restarts(weft_feed *feed, weft_scope_scan *scan, uint64_t key);

static inline bool weft_scan_is_over(weft_range left) {
    return left.first_frame >= left.end_frame;
}

// ---- feed_sections.c -------------------------------------------------------------------------

// The frames that a value of the setting "section" stands for. These two set the error if false.
bool weft_feed_find_section(const weft_feed *feed, const char *text, weft_range *out);
bool weft_feed_has_section(const weft_feed *feed, const char *text);
weft_section_info weft_feed_section_at(const weft_feed *feed, uint64_t frame);
// The value of the setting that picks this section out.
weft_line_text weft_section_setting(const weft_feed *feed, weft_section_info section);
// Its name, cut short. A recording that is not divided has none.
weft_line_text weft_section_label(weft_section_info section);
// Those of the frames that are in the section.
weft_frames weft_frames_in_section(weft_frames frames, weft_section_info section);
// Drops the frames of the section that they start in. False if none are left.
bool weft_frames_skip_section(weft_frames *frames);

// Puts the scope's section in front: "caverns · 300 frames across".
weft_line_text weft_title_in_section(const weft_feed *feed, const char *title);
// For figures of `covered`, which is the scope's `frames` or its `loaded`: "Last 60 frames",
// "Frame 1200", "Only frames 900 to 999, of 1,000".
weft_line_text weft_name_covered_frames(const weft_feed *feed, weft_frames covered);
// The same, with the section in front.
weft_line_text weft_scope_title(const weft_feed *feed, weft_frames covered);
// For what weft_feed_figures last gave.
weft_line_text weft_figures_title(const weft_feed *feed);

// ---- feed_window.c ---------------------------------------------------------------------------

// Loads the zones of a long capture around what is being looked at, unless they are loaded.
void weft_feed_move_window(weft_feed *feed);

static inline weft_sweep weft_sweep_of(weft_frames frames) {
    return (weft_sweep){.left = frames, .count = frames.count};
}

// Visits a few more frames, or while live all of them, since the snapshot moves on.
// A failure becomes a notice.
void weft_sweep_advance(weft_feed *feed, weft_sweep *sweep, weft_frames_visitor *visit,
                        void *context);
// "Adding up… 40%", for `doing` "Adding up".
weft_line_text weft_sweep_progress(const weft_sweep *sweep, const char *doing);

// ---- feed_figures.c --------------------------------------------------------------------------

void weft_feed_stop_adding(weft_feed *feed);
// Drops those that are shown too.
void weft_feed_drop_figures(weft_feed *feed);

// What the latest call for figures took them from.
static inline const weft_zone_sums *weft_feed_sums(const weft_feed *feed) {
    return &feed->sums[feed->asked_for_more];
}

// Whether to work something out again; it then counts as done. `key` stands for what it depends on
// besides the scope. Never due for new frames while an input event is being handled.
weft_due weft_feed_due(const weft_feed *feed, weft_refresh *refresh, uint64_t key);

// The same for what does not depend on which frames are loaded.
weft_due weft_feed_sweep_due(const weft_feed *feed, weft_refresh *refresh, uint64_t key);

// The figures of the scope's loaded frames, or of all of them if the sums `are_whole`.
// Those of an earlier scope may be returned while `urgent` is set.
// The request's frames and times are ignored.
const weft_breakdown *weft_feed_figures(weft_feed *feed, weft_breakdown_request request);
// The same, but it goes on to add up all the frames, over several draws.
const weft_breakdown *weft_feed_whole_figures(weft_feed *feed, weft_breakdown_request request);
// Of frames of the snapshot.
weft_peak weft_feed_peak(weft_feed *feed, weft_frames frames);
// Renewed a few times a second.
weft_peak weft_scope_times(weft_feed *feed);

// ---- subjects.c ------------------------------------------------------------------------------

const weft_lane_plan *weft_known_lanes(weft_feed *feed);
weft_system_presence weft_feed_presence(weft_feed *feed);
// For a new snapshot whose frames are all in the plan. It swaps that plan for another.
void weft_feed_take_lanes(weft_feed *feed, weft_lane_plan *plan, weft_system_presence presence);
weft_line_text weft_name_track(const weft_feed *feed, const weft_track *track);
weft_line_text weft_name_track_id(weft_feed *feed, uint32_t track);

// The zones and plots that graphs and the HUD follow. A site is 0 if its name is not known yet.
typedef struct weft_subjects {
    uint32_t sites[2 * WEFT_MAX_GRAPHS]; // zones, then plots
    size_t zone_count, plot_count;
} weft_subjects;

// A colour for each. One keeps its own unless an earlier one looks like it.
void weft_subject_colors(const weft_feed *feed, const weft_subjects *subjects,
                         weft_color out[2 * WEFT_MAX_GRAPHS]);
// The chosen plots, or else the first few. Returns how many sites it stored.
size_t weft_chosen_plots(weft_feed *feed, uint32_t out[WEFT_MAX_GRAPHS]);
// The chosen zones, or else at most `heaviest` of the heaviest; and the plots.
weft_subjects weft_find_subjects(weft_feed *feed, size_t heaviest);

// ---- verdicts.c ------------------------------------------------------------------------------

// A part of the recording's list. It lasts until the next build, and must not be changed.
weft_hitch_array weft_hitches_in(weft_feed *feed, weft_range range);
// Those of the scope's section.
weft_hitch_array weft_section_hitches(weft_feed *feed);
// The scope against `verdicts.limits`, renewed a few times a second. It has no results while
// `check_sweep` has frames left.
const weft_budget_check *weft_scope_budgets(weft_feed *feed);
// A budget's limit, or what was measured against it, in the budget's unit.
weft_short_text weft_show_budgeted(const weft_limit *limit, const weft_budget_result *result,
                                   double value);
// Of the selected frame, while the "explain" setting is on; otherwise NULL.
const weft_findings *weft_feed_findings(weft_feed *feed);
// Has the next build explain this frame, which may be WEFT_WORST_FRAME.
void weft_request_explanation(weft_feed *feed, uint64_t frame);
void weft_verdicts_release(weft_verdicts *verdicts, weft_memory *memory);
