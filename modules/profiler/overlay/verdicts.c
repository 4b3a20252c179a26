// The hitches, budgets and explanation of the frames that are shown, kept up to date.
#include "base/error.h"
#include "base/sort.h"
#include "overlay/feed.h"
#include "recording/explanation.h"

void weft_verdicts_release(weft_verdicts *verdicts, weft_memory *memory) {
    weft_findings_release(&verdicts->findings, memory);
    weft_array_release(memory, &verdicts->hitches);
    weft_array_release(memory, &verdicts->limits);
    weft_budget_check_release(&verdicts->check, memory);
}

weft_hitch_array weft_hitches_in(weft_feed *feed, weft_range range) {
    weft_verdicts *verdicts = &feed->verdicts;
    const uint64_t version = atomic_load(&feed->recording->keeper->hitch_changes) + 1;
    // Another thread may add a hitch during a build, which would move the list under its readers.
    if (!verdicts->hitches_are_fresh && version != verdicts->hitches_version) {
        verdicts->hitches_version = version;
        weft_recording_hitches(feed->recording, (weft_range){0}, feed->memory, &verdicts->hitches);
    }
    verdicts->hitches_are_fresh = true;
    weft_hitch *all = verdicts->hitches.items;
    size_t first, end;
    WEFT_SEARCH(first, verdicts->hitches.count, all[first].frame >= range.first_frame);
    WEFT_SEARCH(end, verdicts->hitches.count, all[end].frame >= weft_range_end(range));
    return first < end ? (weft_hitch_array){all + first, end - first, 0} : (weft_hitch_array){0};
}

weft_hitch_array weft_section_hitches(weft_feed *feed) {
    return weft_hitches_in(feed, weft_section_range(feed->scope.section));
}

static bool add_frames_to_check(void *check, weft_frames frames) {
    return weft_budget_check_add(check, frames);
}

// False if there is nothing to check, or no memory to do it.
static bool start_scope_check(weft_feed *feed) {
    weft_verdicts *verdicts = &feed->verdicts;
    const uint64_t frame = feed->scope.section.first_frame;
    if (!weft_recording_limits(feed->recording, frame, feed->memory, &verdicts->limits)) {
        return false;
    }
    if (!verdicts->limits.count) {
        return false;
    }
    if (!weft_budget_check_start(&verdicts->check, feed->memory, &verdicts->limits)) {
        return false;
    }
    verdicts->check.still_running = feed->recording->live;
    return true;
}

const weft_budget_check *weft_scope_budgets(weft_feed *feed) {
    static const weft_budget_check none;
    weft_verdicts *verdicts = &feed->verdicts;
    weft_sweep *sweep = &verdicts->check_sweep;
    const uint64_t changes = atomic_load(&feed->recording->keeper->budget_changes);
    if (weft_feed_sweep_due(feed, &verdicts->check_refresh, changes)) {
        verdicts->has_check = false;
        verdicts->is_checking = start_scope_check(feed);
        *sweep = verdicts->is_checking ? weft_sweep_of(feed->scope.frames) : (weft_sweep){0};
    }
    if (verdicts->is_checking) {
        weft_sweep_advance(feed, sweep, add_frames_to_check, &verdicts->check);
    }
    if (verdicts->is_checking && !sweep->left.count) {
        verdicts->is_checking = false;
        verdicts->has_check = !sweep->failed && weft_budget_check_finish(&verdicts->check);
    }
    return verdicts->has_check ? &verdicts->check : &none;
}

weft_short_text weft_show_budgeted(const weft_limit *limit, const weft_budget_result *result,
                                   double value) {
    return limit->kind == WEFT_BUDGET_PLOT ? weft_show_value(value, result->style)
                                           : weft_show_time(value);
}

// The frames that it is compared with may lie outside a long capture's window.
static bool make_findings(weft_feed *feed, size_t index) {
    weft_findings *findings = &feed->verdicts.findings;
    if (!feed->recording->source) {
        return weft_recording_explain(feed->recording, &feed->snapshot, index, feed->memory,
                                      findings, NULL);
    }
    weft_snapshot snapshot = {0};
    bool made = weft_recording_pin_frame(feed->recording, &snapshot,
                                         feed->snapshot.frames.items[index].number, &index);
    if (made) {
        made =
            weft_recording_explain(feed->recording, &snapshot, index, feed->memory, findings, NULL);
    }
    weft_snapshot_release(&snapshot);
    return made;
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
        verdicts->has_findings = make_findings(feed, index);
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
