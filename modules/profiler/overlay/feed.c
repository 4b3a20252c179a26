// Pins the frames that the views need, and finds those that figures cover.
#include "overlay/feed.h"

#include "base/assert.h"
#include "base/error.h"
#include "overlay/frame_times.h"
#include "session/session.h"

#include <inttypes.h>

enum { LIVE_SHARE_OF_BUDGET = 4, SPARE_LIVE_FRAMES = 16 };

static size_t frames_to_average(const weft_feed *feed) {
    const size_t frames = (size_t)weft_number(feed->options, WEFT_OPTION_FRAMES);
    return frames ? frames : WEFT_PERCENTILE_FRAMES;
}

size_t weft_feed_frames_needed(const weft_feed *feed) {
    size_t needed = WEFT_MAX(frames_to_average(feed), weft_strip_capacity(feed->ui));
    if (weft_shows_view(feed->options, WEFT_VIEW_HUD)) {
        needed = WEFT_MAX(needed, WEFT_HUD_FRAMES);
    }
    const double span_ns = weft_number(feed->options, WEFT_OPTION_TIMELINE_MS) * 1e6;
    if (span_ns > 0 && !feed->frozen && weft_shows_view(feed->options, WEFT_VIEW_TIMELINE)) {
        const weft_pace pace = weft_pace_extremes(weft_frames_all(&feed->snapshot));
        const double frame_ns = (double)WEFT_MAX(pace.average_ns, 100000);
        needed = WEFT_MAX(needed, (size_t)(1.25 * span_ns / frame_ns) + SPARE_LIVE_FRAMES);
    }
    return needed;
}

void weft_feed_pin_latest(const weft_feed *feed, weft_snapshot *snapshot, size_t frames) {
    weft_range range = feed->shown;
    range.max_frames = frames;
    range.max_bytes = feed->memory->budget / LIVE_SHARE_OF_BUDGET;
    weft_recording_pin(feed->recording, snapshot, range);
}

// A capture ends with the stub of a frame, which would thin out every average. A long one, such as
// a load or a hang, is what the capture is about.
static weft_frames frames_of_capture(const weft_snapshot *snapshot) {
    const weft_frames all = weft_frames_all(snapshot),
                      ended = weft_frames_latest(snapshot, SIZE_MAX);
    if (!ended.count || ended.count == all.count) {
        return all;
    }
    const weft_frame_info *first = snapshot->frames.items, *stub = &first[ended.count];
    const int64_t average_ns = (stub->begin - first->begin) / (int64_t)ended.count;
    return stub->end - stub->begin < average_ns / 2 ? ended : all;
}

// Frames since the reset. The session's sums are of no use if they take in an earlier section.
static weft_scope scope_since_reset(const weft_feed *feed, weft_scope scope) {
    const weft_frames since = weft_frames_numbered(&feed->snapshot, feed->reset_frame, INT64_MAX);
    const bool in_section = feed->reset_frame >= scope.section.first_frame &&
                            scope.section.end_frame >= feed->frozen_end;
    scope.kind = in_section ? WEFT_SCOPE_SINCE_RESET : WEFT_SCOPE_LATEST;
    if (feed->reset_frame < scope.section.end_frame) {
        scope.frames = weft_frames_within(scope.frames, since);
    }
    return scope;
}

// A selection or a range is kept to the section that it starts in.
static weft_scope scope_of_chosen(const weft_feed *feed, weft_scope scope) {
    if (!scope.frames.count) {
        return scope;
    }
    const weft_frame_info *frames = &feed->snapshot.frames.items[scope.frames.first];
    const size_t count = scope.frames.count;
    scope.section = weft_feed_section_at(feed, frames->number);
    scope.frames = weft_frames_in_section(scope.frames, scope.section);
    WEFT_ASSERT(scope.frames.count > 0);
    if (scope.kind == WEFT_SCOPE_RANGE && scope.frames.count < count) {
        scope.end = frames[scope.frames.count - 1].end;
    }
    return scope;
}

static weft_scope find_scope(const weft_feed *feed) {
    const weft_snapshot *snapshot = &feed->snapshot;
    const bool at_home = weft_range_has(feed->shown, feed->home_frame);
    weft_scope scope = {.section = weft_feed_section_at(feed, at_home ? feed->home_frame
                                                                      : feed->shown.first_frame)};
    const int64_t begin = weft_nanoseconds(feed->options, WEFT_OPTION_RANGE_START_MS);
    const int64_t end = begin + weft_nanoseconds(feed->options, WEFT_OPTION_RANGE_MS);
    if (end > begin) {
        scope.kind = WEFT_SCOPE_RANGE;
        scope.frames = weft_frames_between(snapshot, begin, end);
        scope.begin = begin;
        scope.end = end;
        return scope_of_chosen(feed, scope);
    }
    if (weft_number(feed->options, WEFT_OPTION_FRAME) >= 0) {
        scope.kind = WEFT_SCOPE_SELECTION;
        scope.frames = weft_selected_frames(feed);
        return scope_of_chosen(feed, scope);
    }
    if (weft_feed_is_fixed(feed)) {
        scope.kind = WEFT_SCOPE_CAPTURE;
        scope.frames = weft_frames_in_section(frames_of_capture(snapshot), scope.section);
        return scope;
    }
    const weft_frames ended =
        weft_frames_in_section(weft_frames_latest(snapshot, SIZE_MAX), scope.section);
    const size_t count = WEFT_MIN(ended.count, frames_to_average(feed));
    scope.kind = WEFT_SCOPE_LATEST;
    scope.frames = (weft_frames){snapshot, ended.first + ended.count - count, count};
    return weft_number(feed->options, WEFT_OPTION_FRAMES) > 0 ? scope
                                                              : scope_since_reset(feed, scope);
}

weft_frames weft_selected_frames(const weft_feed *feed) {
    const double first = weft_number(feed->options, WEFT_OPTION_FRAME);
    const double count = first < 0 ? 0 : weft_number(feed->options, WEFT_OPTION_FRAME_COUNT);
    return weft_frames_numbered(&feed->snapshot, (uint64_t)WEFT_MAX(first, 0), (uint64_t)count);
}

// Nothing that was worked out from other frames may show beside those that follow.
static void start_era(weft_feed *feed) {
    feed->era++;
    feed->epoch++;
    weft_feed_drop_figures(feed);
    feed->subjects = (weft_usual_subjects){0};
    feed->tracks.locks.count = feed->tracks.frame_sets.count = 0;
}

static void show_section(weft_feed *feed, weft_range section) {
    const bool same = section.first_frame == feed->shown.first_frame;
    if (!same || weft_feed_shows_kept_hitch(feed)) {
        start_era(feed);
    }
    feed->shown = section;
}

static uint64_t key_of_section_setting(const weft_feed *feed) {
    const char *text = weft_value(feed->options, WEFT_OPTION_SECTION)->text;
    return weft_text_hash(text, strlen(text)) | 1;
}

// Changes the setting, and keeps the selection.
static void name_shown_section(weft_feed *feed, weft_section_info section) {
    const bool home = weft_range_has(weft_section_range(section), feed->home_frame);
    const weft_line_text name = weft_section_setting(feed, section);
    weft_options_store(feed->options, WEFT_OPTION_SECTION,
                       &(weft_setting_value){.text = home ? "" : name.text});
    feed->section_key = key_of_section_setting(feed);
}

// A selected frame of another section outranks the setting. Returns whether `out` has changed.
static bool choose_frozen_section(weft_feed *feed, weft_range *out) {
    const bool asked = feed->section_key != key_of_section_setting(feed);
    if (asked) {
        feed->section_key = key_of_section_setting(feed);
        const char *text = weft_value(feed->options, WEFT_OPTION_SECTION)->text;
        if (!weft_feed_find_section(feed, text, out)) {
            weft_notify(feed->ui, WEFT_INK_ERROR, weft_last_error());
        }
    }
    const double selected = weft_number(feed->options, WEFT_OPTION_FRAME);
    const uint64_t frame = (uint64_t)WEFT_MAX(selected, 0);
    if (selected < 0 || weft_range_has(*out, frame) || frame >= feed->frozen_end) {
        return asked;
    }
    if (!weft_range_has(weft_recording_extent(feed->recording), frame)) {
        return asked;
    }
    const weft_section_info section = weft_feed_section_at(feed, frame);
    name_shown_section(feed, section);
    *out = weft_section_range(section);
    return true;
}

static void pin_frozen_frames(weft_feed *feed, weft_range section) {
    show_section(feed, section);
    weft_feed_stop_adding(feed);
    feed->epoch++;
    feed->pin++;
    if (section.first_frame < feed->frozen_end) {
        section.end_frame = WEFT_MIN(section.end_frame, feed->frozen_end);
    }
    const bool pinned =
        feed->recording->live
            ? weft_feed_pin_paused(feed, feed->recording->history, section)
            : weft_recording_pin_outline(feed->recording, &feed->snapshot, section, WEFT_NO_FRAMES);
    if (!pinned) {
        weft_notify(feed->ui, WEFT_INK_ERROR, weft_last_error());
    }
    feed->loaded = weft_frames_all(&feed->snapshot);
    feed->loaded.count = feed->recording->source ? 0 : feed->loaded.count;
}

static void freeze_feed(weft_feed *feed) {
    const weft_recording *recording = feed->recording;
    const weft_section_info current = weft_recording_current(recording).section;
    feed->frozen = true;
    feed->home_frame = recording->names_a_frame ? recording->named_frame : current.first_frame;
    feed->frozen_end = weft_recording_extent(recording).end_frame;
    feed->section_key = 0;
    if (recording->live) {
        weft_since_reset_read(&feed->session->since_reset, feed->memory, &feed->since_reset);
        feed->reset_frame = atomic_load(&feed->session->since_reset.first_frame);
    }
}

static void follow_latest_frames(weft_feed *feed) {
    const weft_section_info current = weft_recording_current(feed->recording).section;
    show_section(feed, weft_section_range(current));
    if (feed->frozen) {
        weft_feed_stop_listing(feed);
        weft_feed_stop_adding(feed);
        feed->epoch++;
    }
    feed->frozen = false;
    feed->home_frame = current.first_frame;
    feed->frozen_end = 0;
    feed->reset_frame = atomic_load(&feed->session->since_reset.first_frame);
    weft_feed_pin_latest(feed, &feed->snapshot, weft_feed_frames_needed(feed));
    feed->loaded = weft_frames_all(&feed->snapshot);
    feed->pin++;
}

void weft_feed_catch_up(const weft_feed *feed) {
    if (feed->session && !weft_session_is_forked()) {
        weft_session_catch_up(feed->session);
    }
}

void weft_feed_update(weft_feed *feed, bool to_latest) {
    if (!feed->session || weft_session_is_forked()) {
        return;
    }
    feed->draws += to_latest;
    if (!feed->recording->live || weft_flag(feed->options, WEFT_OPTION_PAUSED)) {
        weft_range section = feed->shown;
        if (!feed->frozen) {
            freeze_feed(feed);
        }
        if (choose_frozen_section(feed, &section)) {
            pin_frozen_frames(feed, section);
        }
        weft_feed_go_on_listing(feed);
    } else if (to_latest || feed->frozen || !feed->snapshot.frames.count) {
        follow_latest_frames(feed);
    }
    weft_snapshot_unpin(&feed->visited);
    feed->work_left = WEFT_WORK_A_BUILD;
    // A pin that failed may have left the snapshot without names.
    feed->snapshot.history = feed->recording->history;
    feed->snapshot.catalog = feed->recording->history->catalog;
    feed->verdicts.hitches_are_fresh = false;
    feed->scope = find_scope(feed);
    const char *zone = weft_value(feed->options, WEFT_OPTION_ZONE)->text;
    feed->chosen_site = *zone ? weft_catalog_find_zone(feed->snapshot.catalog, zone) : 0;
    if (feed->recording->source && to_latest) {
        weft_feed_move_window(feed);
    }
    feed->scope.frames = weft_frames_within(feed->scope.frames, weft_frames_all(&feed->snapshot));
    feed->scope.loaded = weft_frames_within(feed->scope.frames, feed->loaded);
}

bool weft_feed_hold(weft_feed *feed, const weft_snapshot *found, uint64_t frame) {
    const weft_section_info section = weft_feed_section_at(feed, frame);
    weft_history *history = found->excerpt ? &found->excerpt->history : found->history;
    const weft_range range = {
        .first_frame = section.first_frame,
        .end_frame = WEFT_MIN(section.end_frame, frame + 1 + WEFT_FRAMES_AWAITING_GPU)};
    WEFT_ASSERT(feed->frozen);
    start_era(feed);
    name_shown_section(feed, section);
    feed->shown = weft_section_range(section);
    feed->pin++;
    const bool pinned = weft_feed_pin_paused(feed, history, range);
    feed->loaded = weft_frames_all(&feed->snapshot);
    if (pinned && !weft_snapshot_frame(&feed->snapshot, frame)) {
        return weft_fail("frame %" PRIu64 " is too large for the overlay to show", frame);
    }
    return pinned;
}

void weft_feed_begin_own_time(weft_feed *feed) {
    if (feed->own_time_depth++ == 0 && feed->session) {
        feed->own_time_began = weft_session_now(feed->session);
    }
}

void weft_feed_end_own_time(weft_feed *feed) {
    WEFT_ASSERT(feed->own_time_depth > 0);
    if (--feed->own_time_depth == 0 && feed->session) {
        weft_session_note_own_time(feed->session, feed->own_time_began);
    }
}

void weft_feed_rest(weft_feed *feed) {
    if (!feed->frozen) {
        weft_feed_stop_adding(feed);
        weft_snapshot_unpin(&feed->snapshot);
        feed->epoch++;
    }
}

void weft_feed_release(weft_feed *feed) {
    weft_snapshot_release(&feed->snapshot);
    weft_feed_stop_listing(feed);
    weft_snapshot_release(&feed->visited);
    weft_breakdown_release(&feed->since_reset);
    weft_array_release(feed->memory, &feed->scratch);
    weft_array_release(feed->memory, &feed->peaks);
    for (size_t i = 0; i < WEFT_COUNT_OF(feed->sums); i++) {
        weft_snapshot_release(&feed->sums[i].adding_from);
        weft_breakdown_release(&feed->sums[i].breakdowns[0]);
        weft_breakdown_release(&feed->sums[i].breakdowns[1]);
    }
    weft_lane_plan_release(&feed->tracks.known, feed->memory);
    weft_verdicts_release(&feed->verdicts, feed->memory);
    memset(&feed->snapshot, 0, sizeof *feed - offsetof(weft_feed, snapshot));
}
