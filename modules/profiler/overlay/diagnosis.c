// Going to the frame that is to be explained, wherever it is.
#include "overlay/diagnosis.h"

#include "base/error.h"
#include "overlay/state.h"

#include <inttypes.h>

void weft_overlay_set_baseline(weft_overlay *overlay, const weft_run_profile *baseline) {
    overlay->feed.baseline = baseline;
    overlay->feed.baseline_version++;
}

const weft_findings *weft_overlay_findings(weft_overlay *overlay) {
    return weft_feed_findings(&overlay->feed);
}

// Whether the feed holds the frame still, with as many frames before it as a kept hitch has.
static bool feed_covers(const weft_feed *feed, uint64_t frame, const weft_snapshot *found) {
    const weft_frame_info *shown = weft_snapshot_frame(&feed->snapshot, frame);
    if (!feed->frozen || !shown) {
        return false;
    }
    const uint64_t first = feed->snapshot.frames.items[0].number;
    const uint64_t earliest = WEFT_MAX(found->frames.items[0].number, shown->section);
    return first + WEFT_FRAMES_BEFORE_HITCH <= frame || first <= earliest;
}

// Selecting a frame pauses, and goes to its section.
static void select_frame_to_explain(weft_overlay *overlay, uint64_t frame) {
    weft_select_frames(&overlay->view, frame, 1);
    weft_feed_update(&overlay->feed, false);
}

// Turns WEFT_WORST_FRAME into a number. `found` is scratch.
static bool go_to_frame(weft_overlay *overlay, uint64_t *frame, weft_snapshot *found) {
    weft_feed *feed = &overlay->feed;
    size_t index;
    if (!weft_recording_pin_frame(feed->recording, found, *frame, &index)) {
        // A paused view keeps frames that have left the history.
        if (!feed->frozen || !weft_snapshot_frame(&feed->snapshot, *frame)) {
            return false;
        }
        select_frame_to_explain(overlay, *frame);
        return true;
    }
    *frame = found->frames.items[index].number;
    select_frame_to_explain(overlay, *frame);
    if (feed_covers(feed, *frame, found)) {
        return true;
    }
    if (!feed->recording->live) {
        return false; // the feed has failed to pin it, and set the error
    }
    weft_set_flag(&overlay->view, WEFT_OPTION_PAUSED, false);
    select_frame_to_explain(overlay, *frame);
    if (feed_covers(feed, *frame, found)) {
        return true;
    }
    const bool held = weft_feed_hold(feed, found, *frame);
    weft_feed_update(feed, false);
    return held;
}

static int explain_in_overlay(weft_overlay *overlay, uint64_t frame) {
    weft_view *view = &overlay->view;
    weft_feed *feed = &overlay->feed;
    weft_feed_update(feed, !feed->frozen && feed->recording->live);
    const uint64_t section_before = feed->scope.section.first_frame;
    weft_snapshot found = {0};
    const bool exists = go_to_frame(overlay, &frame, &found);
    weft_snapshot_release(&found);
    if (!exists) {
        if (!weft_flag(&overlay->options, WEFT_OPTION_VISIBLE)) {
            weft_feed_rest(feed);
        }
        return -1;
    }
    if (feed->scope.section.first_frame != section_before) {
        const weft_line_text notice =
            weft_show("Frame %" PRIu64 " is in another section: %s", frame,
                      weft_section_label(feed->scope.section).text);
        weft_notify(&overlay->ui, WEFT_INK_ACCENT, notice.text);
    }
    weft_set_flag(view, WEFT_OPTION_VISIBLE, true);
    weft_withdraw_notice(&overlay->ui, &overlay->hitch_notices); // it would cover the answer
    const bool restores = view->options->resuming_restores || !weft_is_maximised(view->options);
    const int focus = view->options->focus;
    weft_set_choice(view, WEFT_OPTION_VIEW, WEFT_VIEW_TIMELINE);
    weft_options_focus(view->options, focus);
    view->options->resuming_restores = restores;
    weft_set_flag(view, WEFT_OPTION_EXPLAIN, true);
    feed->verdicts.findings_epoch = 0;
    return weft_overlay_findings(overlay) ? 0 : -1;
}

int weft_overlay_explain(weft_overlay *overlay, uint64_t frame) {
    if (weft_session_is_forked()) {
        return -1;
    }
    if (!overlay || !weft_overlay_hold(overlay)) {
        weft_fail("weft_overlay_explain needs an overlay of the running session");
        return -1;
    }
    weft_feed_catch_up(&overlay->feed);
    weft_feed_begin_own_time(&overlay->feed);
    const int status = explain_in_overlay(overlay, frame);
    weft_feed_end_own_time(&overlay->feed);
    weft_session_let_go();
    return status;
}

void weft_explain_requested_frame(weft_overlay *overlay) {
    weft_verdicts *verdicts = &overlay->feed.verdicts;
    if (!verdicts->has_request) {
        return;
    }
    verdicts->has_request = false;
    if (explain_in_overlay(overlay, verdicts->requested_frame) != 0) {
        weft_notify(&overlay->ui, WEFT_INK_ERROR, weft_last_error());
    }
}
