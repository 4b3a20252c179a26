// The hitches, budgets and explanation of the frames that are shown, kept up to date.
#include "base/error.h"
#include "overlay/feed.h"

void weft_verdicts_release(weft_verdicts *verdicts, weft_memory *memory) {
    weft_findings_release(&verdicts->findings, memory);
    weft_array_release(memory, &verdicts->hitches);
    weft_array_release(memory, &verdicts->limits);
    weft_budget_check_release(&verdicts->check, memory);
}

const weft_hitch_array *weft_shown_hitches(weft_feed *feed) {
    weft_verdicts *verdicts = &feed->verdicts;
    const uint64_t version = atomic_load(&feed->recording->keeper->hitch_changes) + 1;
    if (version != verdicts->hitches_version) {
        verdicts->hitches_version = version;
        weft_recording_hitches(feed->recording, (weft_range){0}, feed->memory, &verdicts->hitches);
    }
    return &verdicts->hitches;
}

const weft_budget_check *weft_scope_budgets(weft_feed *feed) {
    weft_verdicts *verdicts = &feed->verdicts;
    weft_keeper *keeper = feed->recording->keeper;
    if (!weft_feed_due(feed, &verdicts->check_refresh, atomic_load(&keeper->budget_changes))) {
        return &verdicts->check;
    }
    const bool listed = weft_keeper_limits(keeper, UINT64_MAX, feed->memory, &verdicts->limits);
    if (listed && verdicts->limits.count) {
        weft_budgets_check(&verdicts->check, feed->memory, feed->scope.frames, &verdicts->limits);
    } else {
        weft_budget_check_release(&verdicts->check, feed->memory);
    }
    return &verdicts->check;
}

weft_short_text weft_show_budgeted(const weft_limit *limit, const weft_budget_result *result,
                                   double value) {
    return limit->kind == WEFT_BUDGET_PLOT ? weft_show_value(value, result->style)
                                           : weft_show_time(value);
}

const weft_findings *weft_feed_findings(weft_feed *feed) {
    weft_verdicts *verdicts = &feed->verdicts;
    const weft_frames selected = weft_selected_frames(feed);
    if (!weft_flag(feed->options, WEFT_OPTION_EXPLAIN) || !selected.count) {
        return NULL;
    }
    const size_t index = weft_frames_slowest(selected);
    const uint64_t frame = selected.snapshot->frames.items[index].number;
    if (verdicts->findings_epoch != feed->epoch || verdicts->findings_frame != frame) {
        verdicts->findings_epoch = feed->epoch;
        verdicts->findings_frame = frame;
        verdicts->findings_version++;
        verdicts->has_findings =
            weft_findings_make(&verdicts->findings, feed->memory, selected.snapshot, index);
        if (!verdicts->has_findings) {
            weft_notify(feed->ui, WEFT_INK_ERROR, weft_last_error());
        }
    }
    return verdicts->has_findings ? &verdicts->findings : NULL;
}

void weft_request_explanation(weft_feed *feed, uint64_t frame) {
    feed->verdicts.has_request = true;
    feed->verdicts.requested_frame = frame;
}
