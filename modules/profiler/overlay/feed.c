// Pins the frames that the views need, and keeps their figures up to date.
#include "overlay/state.h"

#define REFRESH_SECONDS 0.25

// In the units of weft_breakdown_advance, for one draw.
enum { ROUTINE_WORK = 10000, URGENT_WORK = 400000 };

enum { LIVE_SHARE_OF_BUDGET = 4, PAUSED_SHARE_OF_BUDGET = 2, SPARE_LIVE_FRAMES = 16 };

static size_t frames_to_average(const weft_overlay *overlay) {
    const size_t frames = (size_t)weft_number(overlay, WEFT_OPTION_FRAMES);
    return frames ? frames : WEFT_PERCENTILE_FRAMES;
}

static size_t live_frames_needed(const weft_overlay *overlay) {
    size_t needed = WEFT_MAX(frames_to_average(overlay), weft_strip_capacity(overlay));
    if (weft_choice(overlay, WEFT_OPTION_VIEW) == WEFT_VIEW_HUD) {
        return WEFT_MAX(needed, WEFT_HUD_FRAMES);
    }
    const double span_ns = weft_number(overlay, WEFT_OPTION_TIMELINE_MS) * 1e6;
    if (span_ns > 0 && weft_choice(overlay, WEFT_OPTION_VIEW) == WEFT_VIEW_TIMELINE) {
        const weft_pace pace = weft_pace_extremes(weft_frames_all(&overlay->feed.snapshot));
        const double frame_ns = (double)WEFT_MAX(pace.average_ns, 100000);
        needed = WEFT_MAX(needed, (size_t)(1.25 * span_ns / frame_ns) + SPARE_LIVE_FRAMES);
    }
    return needed;
}

static weft_range live_range(const weft_overlay *overlay, size_t frames) {
    return (weft_range){.max_frames = frames,
                        .max_bytes = overlay->memory->budget / LIVE_SHARE_OF_BUDGET};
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

static weft_scope find_scope(const weft_overlay *overlay) {
    const weft_snapshot *snapshot = &overlay->feed.snapshot;
    const int64_t begin = weft_nanoseconds(overlay, WEFT_OPTION_RANGE_START_MS);
    const int64_t end = begin + weft_nanoseconds(overlay, WEFT_OPTION_RANGE_MS);
    if (end > begin) {
        return (weft_scope){WEFT_SCOPE_RANGE, weft_frames_between(snapshot, begin, end), begin,
                            end};
    }
    if (weft_number(overlay, WEFT_OPTION_FRAME) >= 0) {
        return (weft_scope){.kind = WEFT_SCOPE_SELECTION, .frames = weft_selected_frames(overlay)};
    }
    if (overlay->capture) {
        return (weft_scope){.kind = WEFT_SCOPE_CAPTURE, .frames = frames_of_capture(snapshot)};
    }
    return (weft_scope){.kind = weft_number(overlay, WEFT_OPTION_FRAMES) > 0
                                    ? WEFT_SCOPE_LATEST
                                    : WEFT_SCOPE_SINCE_RESET,
                        .frames = weft_frames_latest(snapshot, frames_to_average(overlay))};
}

weft_frames weft_selected_frames(const weft_overlay *overlay) {
    const double first = weft_number(overlay, WEFT_OPTION_FRAME);
    const double count = first < 0 ? 0 : weft_number(overlay, WEFT_OPTION_FRAME_COUNT);
    return weft_frames_numbered(&overlay->feed.snapshot, (uint64_t)WEFT_MAX(first, 0),
                                (uint64_t)count);
}

static void stop_adding(weft_feed *feed) {
    feed->adding = feed->urgent = false;
    weft_snapshot_unpin(&feed->adding_from);
}

void weft_feed_update(weft_overlay *overlay, bool to_latest) {
    if (!overlay->session || weft_session_is_forked()) {
        return;
    }
    weft_feed *feed = &overlay->feed;
    const bool frozen = overlay->capture || weft_flag(overlay, WEFT_OPTION_PAUSED);
    if (frozen != feed->frozen) {
        stop_adding(feed);
        feed->epoch++;
    }
    if (overlay->capture && !feed->frozen) {
        weft_snapshot_pin(&feed->snapshot, overlay->capture, (weft_range){0});
        feed->pin++;
    } else if (frozen && !feed->frozen) {
        const size_t max_bytes = overlay->memory->budget / PAUSED_SHARE_OF_BUDGET;
        weft_snapshot_pin(&feed->snapshot, &overlay->session->history,
                          (weft_range){.max_bytes = max_bytes});
        weft_since_reset_read(&overlay->session->since_reset, overlay->memory, &feed->since_reset);
        feed->pin++;
    } else if (!frozen && (to_latest || feed->frozen || !feed->snapshot.frames.count)) {
        weft_snapshot_pin(&feed->snapshot, &overlay->session->history,
                          live_range(overlay, live_frames_needed(overlay)));
        feed->pin++;
    }
    feed->frozen = frozen;
    feed->scope = find_scope(overlay);
}

void weft_feed_rest(weft_overlay *overlay) {
    weft_feed *feed = &overlay->feed;
    if (!feed->frozen) {
        stop_adding(feed);
        weft_snapshot_unpin(&feed->snapshot);
        feed->epoch++;
    }
}

void weft_feed_release(weft_overlay *overlay) {
    weft_feed *feed = &overlay->feed;
    weft_snapshot_release(&feed->snapshot);
    weft_snapshot_release(&feed->adding_from);
    weft_breakdown_release(&feed->since_reset);
    weft_array_release(overlay->memory, &feed->scratch);
    weft_breakdown_release(&feed->breakdowns[0]);
    weft_breakdown_release(&feed->breakdowns[1]);
    *feed = (weft_feed){.since_reset = feed->since_reset};
}

static uint64_t key_with_scope(const weft_overlay *overlay, uint64_t key) {
    const weft_feed *feed = &overlay->feed;
    const uint64_t parts[] = {
        key,
        feed->epoch,
        feed->scope.kind,
        feed->frozen ? feed->scope.frames.first : 0,
        feed->frozen ? feed->scope.frames.count : frames_to_average(overlay),
        (uint64_t)feed->scope.begin,
        (uint64_t)feed->scope.end,
    };
    return weft_text_hash((const char *)parts, sizeof parts) | 1;
}

weft_due weft_feed_due(const weft_overlay *overlay, weft_refresh *refresh, uint64_t key) {
    const weft_feed *feed = &overlay->feed;
    key = key_with_scope(overlay, key);
    // While the first frames come in, each changes the figures a good deal.
    const bool stale = overlay->seconds - refresh->at_seconds >= REFRESH_SECONDS ||
                       feed->scope.frames.count > refresh->frame_count + refresh->frame_count / 8;
    const weft_due due = key != refresh->key ? WEFT_DUE_NOW
                         : stale && overlay->drawing && feed->pin != refresh->pin
                             ? WEFT_DUE_FOR_NEW_FRAMES
                             : WEFT_NOT_DUE;
    if (due) {
        *refresh = (weft_refresh){key, feed->pin, feed->scope.frames.count, overlay->seconds};
    }
    return due;
}

static bool takes_session_figures(const weft_feed *feed, const weft_breakdown_request *request) {
    return feed->scope.kind == WEFT_SCOPE_SINCE_RESET && request->shape == WEFT_BY_CHANNEL &&
           !request->percentiles && !request->counters;
}

static void start_adding(weft_overlay *overlay, weft_breakdown_request request) {
    weft_feed *feed = &overlay->feed;
    request.frames = feed->scope.frames;
    request.begin = feed->scope.begin;
    request.end = feed->scope.end;
    if (takes_session_figures(feed, &request)) {
        request.frames.count = 0;
    } else if (!feed->frozen) {
        const size_t count = frames_to_average(overlay);
        weft_snapshot_pin(&feed->adding_from, &overlay->session->history,
                          live_range(overlay, count));
        request.frames = weft_frames_latest(&feed->adding_from, count);
    }
    weft_breakdown_start(&feed->breakdowns[!feed->shown], overlay->memory, &request);
    feed->adding = true;
}

static void finish_adding(weft_overlay *overlay) {
    weft_feed *feed = &overlay->feed;
    feed->shown = !feed->shown;
    feed->figures_version++;
    weft_breakdown *done = &feed->breakdowns[feed->shown];
    if (takes_session_figures(feed, &done->request)) {
        if (!feed->frozen) {
            weft_since_reset_read(&overlay->session->since_reset, overlay->memory,
                                  &feed->since_reset);
        }
        weft_breakdown_copy(done, overlay->memory, &feed->since_reset);
        weft_breakdown_finish(done);
    }
    stop_adding(feed);
}

const weft_breakdown *weft_feed_figures(weft_overlay *overlay, weft_breakdown_request request) {
    weft_feed *feed = &overlay->feed;
    const uint64_t key = (uint64_t)request.shape << 2 | request.percentiles << 1 | request.counters;
    weft_breakdown *next = &feed->breakdowns[!feed->shown];
    // Whoever reads new figures sorts them, so that and a long sum's last part get a draw each.
    const bool unfinished = feed->adding && !next->done;
    if (overlay->drawing && (!feed->adding || key_with_scope(overlay, key) != feed->refresh.key)) {
        const weft_due due = weft_feed_due(overlay, &feed->refresh, key);
        if (due) {
            feed->urgent = due == WEFT_DUE_NOW;
            start_adding(overlay, request);
        }
    }
    if (overlay->drawing && feed->adding &&
        weft_breakdown_advance(next, feed->urgent ? URGENT_WORK : ROUTINE_WORK) &&
        (feed->urgent || !unfinished)) {
        finish_adding(overlay);
    }
    return &feed->breakdowns[feed->shown];
}

weft_line_text weft_scope_title(const weft_overlay *overlay) {
    const weft_scope *scope = &overlay->feed.scope;
    const size_t count = scope->frames.count;
    if (scope->kind == WEFT_SCOPE_RANGE) {
        return weft_show("Range of %s", weft_show_time((double)(scope->end - scope->begin)).text);
    }
    if (!count) {
        return weft_show(scope->kind == WEFT_SCOPE_SELECTION ? "That frame is not in the history"
                                                             : "No frame has ended yet");
    }
    const weft_frame_info *first = &scope->frames.snapshot->frames.items[scope->frames.first];
    if (count == 1) {
        return weft_show("Frame %llu", (unsigned long long)first->number);
    }
    if (scope->kind == WEFT_SCOPE_SELECTION) {
        return weft_show("Frames %llu to %llu", (unsigned long long)first->number,
                         (unsigned long long)first[count - 1].number);
    }
    return weft_show("%s %s frames", scope->kind == WEFT_SCOPE_CAPTURE ? "All" : "Last",
                     weft_show_count(count).text);
}

#undef REFRESH_SECONDS
