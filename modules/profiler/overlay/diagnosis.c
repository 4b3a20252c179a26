// Going to the frame that is to be explained, wherever it is.
#include "overlay/diagnosis.h"

#include "base/error.h"
#include "overlay/state.h"

void weft_overlay_set_baseline(weft_overlay *overlay, const weft_profile *baseline) {
    overlay->feed.baseline = baseline;
    overlay->feed.baseline_version++;
}

const weft_findings *weft_overlay_findings(weft_overlay *overlay) {
    return weft_feed_findings(&overlay->feed);
}

// Whether the feed holds the frame still, with as many frames before it as a kept hitch has.
static bool feed_covers(const weft_feed *feed, uint64_t frame, const weft_snapshot *found) {
    const weft_snapshot *snapshot = &feed->snapshot;
    if (!feed->frozen || !weft_snapshot_frame(snapshot, frame)) {
        return false;
    }
    const uint64_t first = snapshot->frames.items[0].number;
    return first + WEFT_FRAMES_BEFORE_HITCH <= frame || first <= found->frames.items[0].number;
}

// Turns WEFT_WORST_FRAME into a number. `found` is scratch.
static bool go_to_frame(weft_overlay *overlay, uint64_t *frame, weft_snapshot *found) {
    weft_feed *feed = &overlay->feed;
    size_t index;
    weft_feed_update(feed, false);
    if (!weft_recording_pin_frame(feed->recording, found, *frame, &index)) {
        // A paused view keeps frames that have left the history.
        return feed->frozen && weft_snapshot_frame(&feed->snapshot, *frame);
    }
    *frame = found->frames.items[index].number;
    if (feed_covers(feed, *frame, found)) {
        return true;
    }
    weft_set_flag(&overlay->view, WEFT_OPTION_PAUSED, false);
    weft_set_flag(&overlay->view, WEFT_OPTION_PAUSED, true);
    if (!feed_covers(feed, *frame, found)) {
        weft_feed_hold(feed, found);
    }
    return true;
}

static int explain_in_overlay(weft_overlay *overlay, uint64_t frame) {
    weft_view *view = &overlay->view;
    weft_snapshot found = {0};
    const bool exists = go_to_frame(overlay, &frame, &found);
    weft_snapshot_release(&found);
    if (!exists) {
        return -1;
    }
    weft_set_flag(view, WEFT_OPTION_VISIBLE, true);
    weft_set_choice(view, WEFT_OPTION_VIEW, WEFT_VIEW_TIMELINE);
    weft_select_frames(view, frame, 1);
    weft_set_flag(view, WEFT_OPTION_EXPLAIN, true);
    overlay->feed.verdicts.findings_epoch = 0;
    return weft_overlay_findings(overlay) ? 0 : -1;
}

int weft_overlay_explain(weft_overlay *overlay, uint64_t frame) {
    if (!overlay || !overlay->feed.session) {
        weft_fail("weft_overlay_explain needs an overlay of the running session");
        return -1;
    }
    return explain_in_overlay(overlay, frame);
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
