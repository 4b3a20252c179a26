// Keeps the figures of the frames in scope up to date, a little with each draw.
#include "overlay/feed.h"
#include "session/session.h"

#define REFRESH_SECONDS 0.25

// In the units of weft_breakdown_advance, for one draw.
enum { ROUTINE_WORK = 10000, URGENT_WORK = 400000 };
// More frames than this are not in the caches, and are added up at the routine rate.
enum { MOST_URGENT_FRAMES = 1024 };

static void stop_adding_sums(weft_zone_sums *sums) {
    sums->adding = sums->urgent = false;
    weft_snapshot_unpin(&sums->adding_from);
}

void weft_feed_stop_adding(weft_feed *feed) {
    for (size_t i = 0; i < WEFT_COUNT_OF(feed->sums); i++) {
        stop_adding_sums(&feed->sums[i]);
    }
}

void weft_feed_drop_figures(weft_feed *feed) {
    for (weft_zone_sums *sums = feed->sums; sums < feed->sums + WEFT_COUNT_OF(feed->sums); sums++) {
        stop_adding_sums(sums);
        weft_breakdown_release(&sums->breakdowns[sums->shown]);
        sums->are_since_reset = false;
        sums->version = ++feed->figures_version;
    }
}

static uint64_t key_with_scope(const weft_feed *feed, uint64_t key) {
    const uint64_t parts[] = {
        key,
        feed->epoch,
        feed->scope.kind,
        feed->frozen ? feed->scope.frames.first : 0,
        feed->frozen ? feed->scope.frames.count
                     : (uint64_t)weft_number(feed->options, WEFT_OPTION_FRAMES),
        feed->scope.kind == WEFT_SCOPE_SINCE_RESET ? feed->reset_frame : 0,
        (uint64_t)feed->scope.begin,
        (uint64_t)feed->scope.end,
    };
    return weft_text_hash((const char *)parts, sizeof parts) | 1;
}

static weft_due refresh_is_due(const weft_feed *feed, weft_refresh *refresh, uint64_t key,
                               uint64_t pin) {
    key = key_with_scope(feed, key);
    // While the first frames come in, each changes the figures a good deal.
    const bool stale = feed->ui->seconds - refresh->at_seconds >= REFRESH_SECONDS ||
                       feed->scope.frames.count > refresh->frame_count + refresh->frame_count / 8;
    const weft_due due = key != refresh->key ? WEFT_DUE_NOW
                         : stale && feed->ui->drawing && pin != refresh->pin
                             ? WEFT_DUE_FOR_NEW_FRAMES
                             : WEFT_NOT_DUE;
    if (due) {
        *refresh = (weft_refresh){key, pin, feed->scope.frames.count, feed->ui->seconds};
    }
    return due;
}

weft_due weft_feed_due(const weft_feed *feed, weft_refresh *refresh, uint64_t key) {
    const weft_frames loaded = feed->frozen ? feed->scope.loaded : (weft_frames){0};
    const uint64_t parts[] = {key, loaded.first, loaded.count};
    return refresh_is_due(feed, refresh, weft_text_hash((const char *)parts, sizeof parts),
                          feed->pin);
}

weft_due weft_feed_sweep_due(const weft_feed *feed, weft_refresh *refresh, uint64_t key) {
    return refresh_is_due(feed, refresh, key, feed->frozen ? 0 : feed->pin);
}

weft_peak weft_scope_times(weft_feed *feed) {
    if (weft_feed_sweep_due(feed, &feed->times_refresh, 0)) {
        feed->times = weft_feed_peak(feed, feed->scope.frames);
    }
    return feed->times;
}

weft_peak weft_feed_peak(weft_feed *feed, weft_frames frames) {
    if (feed->peaks_epoch != feed->epoch) {
        feed->peaks_epoch = feed->epoch;
        feed->peaks.count = 0;
    }
    if (feed->frozen && frames.count >= WEFT_FRAMES_IN_A_PEAK) {
        weft_peaks_extend(&feed->peaks, feed->memory, &feed->snapshot);
    }
    return weft_peak_of(&feed->peaks, frames);
}

static bool takes_session_figures(const weft_feed *feed, const weft_breakdown_request *request) {
    return feed->scope.kind == WEFT_SCOPE_SINCE_RESET && request->shape == WEFT_BY_CHANNEL &&
           !request->percentiles && !request->counters;
}

static void start_adding(weft_feed *feed, weft_zone_sums *sums, weft_breakdown_request request) {
    request.frames = feed->scope.loaded;
    request.begin = feed->scope.begin;
    request.end = feed->scope.end;
    if (takes_session_figures(feed, &request)) {
        request.frames.count = 0;
    } else if (!feed->frozen) {
        const size_t count = feed->scope.frames.count;
        weft_feed_pin_latest(feed, &sums->adding_from, WEFT_MAX(count, 1));
        request.frames = weft_frames_latest(&sums->adding_from, count);
    }
    weft_breakdown_start(&sums->breakdowns[!sums->shown], feed->memory, &request);
    sums->sweep = (weft_sweep){0};
    sums->adding = true;
}

static void show_next_figures(weft_feed *feed, weft_zone_sums *sums) {
    sums->shown = !sums->shown;
    sums->version = ++feed->figures_version;
    stop_adding_sums(sums);
}

static void finish_adding(weft_feed *feed, weft_zone_sums *sums) {
    weft_breakdown *done = &sums->breakdowns[!sums->shown];
    sums->are_since_reset = takes_session_figures(feed, &done->request);
    sums->are_whole = feed->scope.loaded.count == feed->scope.frames.count;
    if (sums->are_since_reset && feed->frozen) {
        weft_breakdown_copy(done, feed->memory, &feed->since_reset);
        weft_breakdown_finish(done);
    } else if (sums->are_since_reset) {
        weft_since_reset_read(&feed->session->since_reset, feed->memory, done);
    }
    show_next_figures(feed, sums);
}

const weft_breakdown *weft_feed_figures(weft_feed *feed, weft_breakdown_request request) {
    const uint64_t key = (uint64_t)request.shape << 2 | request.percentiles << 1 | request.counters;
    feed->asked_for_more = key != 0;
    weft_zone_sums *sums = &feed->sums[feed->asked_for_more];
    weft_breakdown *next = &sums->breakdowns[!sums->shown];
    // Whoever reads new figures sorts them, so that and a long sum's last part get a draw each.
    const bool unfinished = sums->adding && !next->done;
    if (!feed->ui->drawing || sums->draw == feed->draws) {
        return &sums->breakdowns[sums->shown];
    }
    sums->draw = feed->draws;
    if (!sums->adding || key_with_scope(feed, key) != sums->refresh.key) {
        const weft_due due = weft_feed_sweep_due(feed, &sums->refresh, key);
        if (due) {
            sums->urgent = due == WEFT_DUE_NOW;
            start_adding(feed, sums, request);
        }
    }
    const bool many = feed->scope.loaded.count > MOST_URGENT_FRAMES && !feed->recording->source;
    const size_t work = sums->urgent && !many ? URGENT_WORK : ROUTINE_WORK;
    const bool done = sums->adding && weft_breakdown_advance(next, work);
    if (done && (sums->urgent || !unfinished)) {
        finish_adding(feed, sums);
    }
    return &sums->breakdowns[sums->shown];
}

static bool add_frames_to_figures(void *breakdown, weft_frames frames) {
    weft_breakdown_add_frames(breakdown, frames);
    return true;
}

const weft_breakdown *weft_feed_whole_figures(weft_feed *feed, weft_breakdown_request request) {
    const weft_breakdown *figures = weft_feed_figures(feed, request);
    weft_zone_sums *sums = &feed->sums[feed->asked_for_more];
    weft_breakdown *next = &sums->breakdowns[!sums->shown];
    weft_sweep *sweep = &sums->sweep;
    if (!feed->ui->drawing || sums->adding || sums->are_whole || sweep->failed) {
        return figures;
    }
    if (!sweep->left.count) {
        request = figures->request;
        request.frames = (weft_frames){0};
        request.catalog = feed->snapshot.catalog;
        weft_breakdown_start(next, feed->memory, &request);
        *sweep = weft_sweep_of(feed->scope.frames);
    }
    weft_sweep_advance(feed, sweep, add_frames_to_figures, next);
    if (sweep->left.count || sweep->failed) {
        return figures;
    }
    // Unlike finishing, this counts a last frame that has not ended, as loaded figures do.
    weft_breakdown_advance(next, SIZE_MAX);
    sums->are_whole = true;
    show_next_figures(feed, sums);
    return next;
}

#undef REFRESH_SECONDS
