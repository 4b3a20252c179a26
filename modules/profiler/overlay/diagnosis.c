// Choosing the frame to explain and the history to show it in, and keeping findings up to date.
#include "base/error.h"
#include "overlay/state.h"

#include <inttypes.h>

void weft_diagnosis_release(weft_overlay *overlay) {
    weft_diagnosis *diagnosis = &overlay->diagnosis;
    weft_findings_release(&diagnosis->findings, overlay->memory);
    weft_array_release(overlay->memory, &diagnosis->hosts);
    weft_array_release(overlay->memory, &diagnosis->hitches);
    for (size_t i = 0; i < diagnosis->summaries.count; i++) {
        weft_array_release(overlay->memory, &diagnosis->summaries.items[i].image);
    }
    weft_array_release(overlay->memory, &diagnosis->summaries);
    weft_array_release(overlay->memory, &diagnosis->limits);
    weft_budget_check_release(&diagnosis->check, overlay->memory);
    weft_profile_release(&diagnosis->profile);
    weft_comparison_release(&diagnosis->comparison);
    weft_excerpt_release(diagnosis->excerpt);
    memset(diagnosis, 0, sizeof *diagnosis);
}

void weft_overlay_set_baseline(weft_overlay *overlay, const weft_profile *baseline) {
    overlay->baseline = baseline;
    overlay->diagnosis.comparison_refresh = (weft_refresh){0};
}

const weft_hitch_array *weft_shown_hitches(weft_overlay *overlay) {
    weft_diagnosis *diagnosis = &overlay->diagnosis;
    weft_keeper *keeper = &overlay->session->keeper;
    const bool opened = weft_shows_opened_capture(overlay);
    const uint64_t version = opened ? overlay->feed.pin : atomic_load(&keeper->hitch_changes);
    if (version != diagnosis->hitches_version) {
        diagnosis->hitches_version = version;
        if (opened) {
            weft_hitches_of(weft_frames_all(&overlay->feed.snapshot), weft_keeper_config(keeper),
                            overlay->memory, &diagnosis->hitches);
        } else {
            weft_keeper_hitches(keeper, overlay->memory, &diagnosis->hitches);
        }
    }
    return &diagnosis->hitches;
}

const weft_budget_check *weft_scope_budgets(weft_overlay *overlay) {
    weft_diagnosis *diagnosis = &overlay->diagnosis;
    weft_keeper *keeper = &overlay->session->keeper;
    if (weft_feed_due(overlay, &diagnosis->check_refresh, atomic_load(&keeper->budget_changes))) {
        if (weft_keeper_limits(keeper, overlay->memory, &diagnosis->limits) &&
            diagnosis->limits.count) {
            weft_budgets_check(&diagnosis->check, overlay->memory, overlay->feed.scope.frames,
                               &diagnosis->limits);
        } else {
            weft_budget_check_release(&diagnosis->check, overlay->memory);
        }
    }
    return &diagnosis->check;
}

static bool find_hosts_of_path(weft_overlay *overlay) {
    weft_diagnosis *diagnosis = &overlay->diagnosis;
    const weft_path *path = &diagnosis->findings.path;
    if (!weft_array_reserve(overlay->memory, &diagnosis->hosts, path->stretches.count)) {
        return weft_fail("cannot explain the frame: out of memory");
    }
    for (size_t i = 0; i < path->stretches.count; i++) {
        const weft_path_stretch *stretch = &path->stretches.items[i];
        diagnosis->hosts.items[i] = weft_host_of(&overlay->feed.snapshot, stretch->track,
                                                 (stretch->begin + stretch->end) / 2);
    }
    return true;
}

const weft_findings *weft_overlay_findings(weft_overlay *overlay) {
    weft_diagnosis *diagnosis = &overlay->diagnosis;
    const weft_frames selected = weft_selected_frames(overlay);
    if (!weft_flag(overlay, WEFT_OPTION_EXPLAIN) || !selected.count) {
        return NULL;
    }
    const size_t index = weft_frames_slowest(selected);
    const uint64_t frame = selected.snapshot->frames.items[index].number;
    if (diagnosis->findings_pin != overlay->feed.pin || diagnosis->findings_frame != frame) {
        diagnosis->findings_pin = overlay->feed.pin;
        diagnosis->findings_frame = frame;
        diagnosis->reveals_cause = true;
        diagnosis->has_findings =
            weft_findings_make(&diagnosis->findings, overlay->memory, selected.snapshot, index) &&
            find_hosts_of_path(overlay);
        if (!diagnosis->has_findings) {
            weft_notify(overlay, WEFT_INK_ERROR, weft_last_error());
        }
    }
    return diagnosis->has_findings ? &diagnosis->findings : NULL;
}

// Whether the feed has the frame, and starts no later than a copy of it does.
static bool feed_covers(const weft_overlay *overlay, uint64_t frame, const weft_excerpt *excerpt) {
    const weft_snapshot *snapshot = &overlay->feed.snapshot;
    return overlay->feed.frozen && weft_snapshot_frame(snapshot, frame) &&
           (!excerpt || excerpt == overlay->diagnosis.excerpt ||
            snapshot->frames.items[0].number < WEFT_MAX(excerpt->first_frame, 1));
}

static void pause_on_latest_frames(weft_overlay *overlay) {
    if (overlay->diagnosis.excerpt) {
        weft_overlay_show_history(overlay, NULL, NULL);
    }
    weft_set_flag(overlay, WEFT_OPTION_PAUSED, false);
    weft_set_flag(overlay, WEFT_OPTION_PAUSED, true);
}

// Brings a frame of the running program into the feed: from the history, or else from its copy.
static bool bring_live_frame(weft_overlay *overlay, uint64_t *frame) {
    weft_keeper *keeper = &overlay->session->keeper;
    weft_pinned_frame pinned = {0};
    const bool exists = weft_keeper_pin(keeper, *frame, &pinned);
    *frame = exists ? pinned.snapshot.frames.items[pinned.index].number : *frame;
    weft_pinned_frame_release(&pinned);
    weft_excerpt *excerpt = weft_keeper_excerpt(keeper, *frame);
    if (exists && !feed_covers(overlay, *frame, excerpt)) {
        pause_on_latest_frames(overlay);
    }
    if (excerpt && !feed_covers(overlay, *frame, excerpt)) {
        weft_overlay_show_history(overlay, &excerpt->history, "A kept hitch");
        overlay->diagnosis.excerpt = weft_excerpt_retain(excerpt);
        weft_set_flag(overlay, WEFT_OPTION_PAUSED, true);
    }
    weft_excerpt_release(excerpt);
    return feed_covers(overlay, *frame, NULL) ||
           (exists &&
            weft_fail("frame %" PRIu64 " is too far back for the overlay to show", *frame));
}

static bool find_captured_frame(weft_overlay *overlay, uint64_t *frame) {
    weft_pinned_frame pinned = {0};
    const bool exists = weft_history_pin_frame(overlay->capture, *frame, &pinned);
    *frame = exists ? pinned.snapshot.frames.items[pinned.index].number : *frame;
    weft_pinned_frame_release(&pinned);
    weft_feed_update(overlay, false);
    return exists;
}

int weft_overlay_explain(weft_overlay *overlay, uint64_t frame) {
    if (!overlay || !overlay->session) {
        weft_fail("weft_overlay_explain needs an overlay of the running session");
        return -1;
    }
    if (!(weft_shows_opened_capture(overlay) ? find_captured_frame : bring_live_frame)(overlay,
                                                                                       &frame)) {
        return -1;
    }
    weft_set_flag(overlay, WEFT_OPTION_VISIBLE, true);
    weft_set_choice(overlay, WEFT_OPTION_VIEW, WEFT_VIEW_TIMELINE);
    weft_set_number(overlay, WEFT_OPTION_FRAME_COUNT, 1);
    weft_set_number(overlay, WEFT_OPTION_FRAME, (double)frame);
    weft_set_flag(overlay, WEFT_OPTION_EXPLAIN, true);
    overlay->diagnosis.findings_pin = 0;
    return weft_overlay_findings(overlay) ? 0 : -1;
}

void weft_request_explanation(weft_overlay *overlay, uint64_t frame) {
    overlay->diagnosis.has_request = true;
    overlay->diagnosis.requested_frame = frame;
}

void weft_diagnosis_update(weft_overlay *overlay) {
    weft_diagnosis *diagnosis = &overlay->diagnosis;
    if (diagnosis->has_request) {
        diagnosis->has_request = false;
        if (weft_overlay_explain(overlay, diagnosis->requested_frame) != 0) {
            weft_notify(overlay, WEFT_INK_ERROR, weft_last_error());
        }
    } else if (diagnosis->excerpt && !weft_flag(overlay, WEFT_OPTION_PAUSED)) {
        weft_overlay_show_history(overlay, NULL, NULL);
    }
}
