// Frames are judged a window at a time. A few raised windows in a row begin a step, and a median
// that has crept up from its lowest begins a rise.
#include "explain/period_levels.h"

#include "query/rank.h"

enum {
    LEAST_RAISE_NS = 2000000, // as for a hitch
    LEAST_JUMP_NS = 1000000,
    STEP_PERCENT = 20,
    RISE_PERCENT = 30, // more, since scenes wander
    RAISED_WINDOWS = 3,
    DOUBLED_WINDOWS = 2,
    CALM_WINDOWS = 4,
    FEW_WINDOWS = 4,
    EDGE_FRAMES = 5, // on each side of an onset, to measure its jump
};

static void sort_few_times(int64_t *times, size_t count) {
    for (size_t i = 1; i < count; i++) {
        const int64_t time = times[i];
        size_t at = i;
        for (; at && times[at - 1] > time; at--) {
            times[at] = times[at - 1];
        }
        times[at] = time;
    }
}

// `back` is 0 for the latest.
static const weft_paced_frame *paced_frame(const weft_level_watch *watch, size_t back) {
    return &watch->frames[(watch->frame_count - 1 - back) % WEFT_PACED_FRAMES];
}

static weft_level paced_window(const weft_level_watch *watch, size_t back) {
    return watch->windows[(watch->window_count - 1 - back) % WEFT_RECENT_WINDOWS];
}

// The mean of the middle half, which one hitch does not move and a share of missed vsyncs does.
static weft_level level_of_latest_frames(const weft_level_watch *watch) {
    int64_t ns[WEFT_WINDOW_FRAMES], work[WEFT_WINDOW_FRAMES];
    for (size_t i = 0; i < WEFT_WINDOW_FRAMES; i++) {
        ns[i] = paced_frame(watch, i)->ns;
        work[i] = paced_frame(watch, i)->work_ns;
    }
    sort_few_times(ns, WEFT_WINDOW_FRAMES);
    sort_few_times(work, WEFT_WINDOW_FRAMES);
    const int64_t level = (ns[2] + ns[3] + ns[4] + ns[5]) / 4;
    return (weft_level){level, (work[2] + work[3] + work[4] + work[5]) / 4,
                        WEFT_MIN(ns[6] - ns[1], level)};
}

static weft_level median_of_windows(const weft_level_watch *watch) {
    const size_t count = WEFT_MIN(watch->window_count, WEFT_RECENT_WINDOWS);
    int64_t ns[WEFT_RECENT_WINDOWS], work[WEFT_RECENT_WINDOWS], spread = 0;
    for (size_t i = 0; i < count; i++) {
        ns[i] = watch->windows[i].ns;
        work[i] = watch->windows[i].work_ns;
        spread += watch->windows[i].spread_ns / (int64_t)count;
    }
    return (weft_level){weft_percentile(ns, count, 50), weft_percentile(work, count, 50), spread};
}

// Forgets all but the latest `count` windows, after the pace has changed.
static void keep_latest_windows(weft_level_watch *watch, size_t count) {
    weft_level kept[CALM_WINDOWS];
    for (size_t i = 0; i < count; i++) {
        kept[i] = paced_window(watch, count - 1 - i);
    }
    memcpy(watch->windows, kept, count * sizeof *kept);
    watch->window_count = count;
    watch->recent = median_of_windows(watch);
    watch->raised = watch->doubled = watch->calm = 0;
}

// How much slower than `level` counts.
static int64_t margin_above(weft_level level, int64_t percent) {
    const int64_t least = WEFT_MAX(LEAST_RAISE_NS, level.spread_ns + level.spread_ns / 2);
    return WEFT_MAX(level.ns / 100 * percent, least);
}

// How many of the latest frames are best taken as lying on one side of `cut_ns`. A slow frame
// weighs more than another, so that a run of missed vsyncs need not be unbroken.
static size_t latest_run(const weft_level_watch *watch, size_t windows, int64_t cut_ns, bool slow) {
    const size_t reach = WEFT_MIN(watch->frame_count - 1, (windows + 1) * WEFT_WINDOW_FRAMES);
    size_t best = 1;
    int score = 0, best_score = 0;
    for (size_t back = 0; back < reach; back++) {
        const int weight = paced_frame(watch, back)->ns >= cut_ns ? 2 : -1;
        score += slow ? weight : -weight;
        if (score > best_score) {
            best_score = score;
            best = back + 1;
        }
    }
    return best;
}

typedef struct edge_times {
    int64_t median_ns, range_ns;
} edge_times;

// Of the frames from `back` on, as far as there are any.
static edge_times times_at_edge(const weft_level_watch *watch, size_t back, bool work) {
    const size_t oldest = WEFT_MIN(watch->frame_count, WEFT_PACED_FRAMES) - 1;
    int64_t times[EDGE_FRAMES];
    for (size_t i = 0; i < EDGE_FRAMES; i++) {
        const weft_paced_frame *frame = paced_frame(watch, WEFT_MIN(back + i, oldest));
        times[i] = work ? frame->work_ns : frame->ns;
    }
    sort_few_times(times, EDGE_FRAMES);
    return (edge_times){times[EDGE_FRAMES / 2], times[EDGE_FRAMES - 1] - times[0]};
}

// Whether the latest `run` frames began with no jump to speak of, though the time has grown by
// `growth_ns` in all.
static bool grew_by_degrees(const weft_level_watch *watch, size_t run, int64_t growth_ns,
                            bool work) {
    const edge_times earlier = times_at_edge(watch, run + EDGE_FRAMES, work);
    const edge_times before = times_at_edge(watch, run, work);
    const edge_times after = times_at_edge(watch, run - WEFT_MIN(run, EDGE_FRAMES), work);
    const edge_times later = times_at_edge(watch, run - WEFT_MIN(run, 2 * EDGE_FRAMES), work);
    const int64_t jump = after.median_ns - before.median_ns;
    const int64_t slope =
        WEFT_MAX(before.median_ns - earlier.median_ns, later.median_ns - after.median_ns);
    const int64_t noise = WEFT_MAX(earlier.range_ns + later.range_ns, before.median_ns / 10) / 2;
    return growth_ns >= LEAST_JUMP_NS && jump < growth_ns / 3 &&
           jump - WEFT_MAX(slope, 0) < WEFT_MAX(LEAST_JUMP_NS, noise);
}

// Under vsync, a rise makes the length jump once the work no longer fits.
static bool raise_is_gradual(const weft_level_watch *watch, size_t run, weft_level before) {
    const weft_level base = watch->tiers[watch->top].base, now = paced_window(watch, 0);
    const bool filled_frame = times_at_edge(watch, run, true).median_ns >= before.ns / 4 * 3;
    return grew_by_degrees(watch, run, now.ns - base.ns, false) ||
           (filled_frame && grew_by_degrees(watch, run, now.work_ns - base.work_ns, true));
}

static void move_anchor(weft_level_watch *watch, weft_tier *tier) {
    tier->anchor = (weft_range){.first_frame = paced_frame(watch, WEFT_WINDOW_FRAMES - 1)->number,
                                .end_frame = paced_frame(watch, 0)->number + 1};
    tier->anchor_end_ns = paced_frame(watch, 0)->end;
}

static void extend_period(weft_period *period, const weft_paced_frame *frame) {
    period->last_frame = frame->number;
    period->end_ns = frame->end;
}

static void heighten_rise(const weft_level_watch *watch, weft_period *rise, int64_t ns) {
    if (ns >= rise->slow_ns) {
        rise->slow_ns = ns;
        rise->peak_frame = paced_frame(watch, 0)->number;
    }
}

// One that had seemed to end goes on, if the pace never came back to where it began.
static void begin_rise(weft_level_watch *watch, weft_period_list *list) {
    weft_tier *tier = &watch->tiers[watch->top];
    for (size_t i = 0; !tier->rise && i < list->count; i++) {
        weft_period *period = &list->items[i];
        if (period->kind == WEFT_PERIOD_RISE && period->first_frame == tier->anchor.end_frame) {
            tier->rise = period;
        }
    }
    if (!tier->rise) {
        const weft_period rise = {.kind = WEFT_PERIOD_RISE,
                                  .first_frame = tier->anchor.end_frame,
                                  .begin_ns = tier->anchor_end_ns,
                                  .usual_ns = tier->base.ns,
                                  .usual_first_frame = tier->anchor.first_frame,
                                  .usual_end_frame = tier->anchor.end_frame};
        tier->rise = weft_periods_add(list, &rise);
    }
    tier->rise->ongoing = true;
    heighten_rise(watch, tier->rise, watch->recent.ns);
    tier->rise_ends_ns = tier->base.ns + margin_above(tier->base, RISE_PERCENT) / 2;
    extend_period(tier->rise, paced_frame(watch, 0));
}

static void abandon_tier(weft_tier *tier) {
    if (tier->step) {
        tier->step->ongoing = false;
    }
    if (tier->rise) {
        tier->rise->ongoing = false;
    }
    *tier = (weft_tier){0};
}

static void begin_step(weft_level_watch *watch, weft_period_list *list, size_t run,
                       weft_level before) {
    const weft_paced_frame *onset = paced_frame(watch, run - 1);
    const size_t oldest = WEFT_MIN(run + WEFT_WINDOW_FRAMES, watch->frame_count) - 1;
    weft_period step = {.kind = WEFT_PERIOD_STEP,
                        .ongoing = true,
                        .first_frame = onset->number,
                        .begin_ns = onset->begin,
                        .usual_ns = before.ns,
                        .slow_ns = watch->recent.ns,
                        .usual_first_frame = paced_frame(watch, oldest)->number,
                        .usual_end_frame = onset->number};
    extend_period(&step, paced_frame(watch, 0));
    if (watch->top + 1 < WEFT_MAX_TIERS) {
        watch->top++;
    }
    weft_tier *tier = &watch->tiers[watch->top];
    abandon_tier(tier);
    tier->step = weft_periods_add(list, &step);
    tier->step_ends_ns = before.ns + margin_above(before, STEP_PERCENT) / 3 * 2;
    tier->base = watch->recent;
    move_anchor(watch, tier);
}

static void take_raise(weft_level_watch *watch, weft_period_list *list, weft_level_news *news) {
    const weft_level before = watch->recent;
    const size_t windows = watch->raised;
    keep_latest_windows(watch, windows);
    const size_t run = latest_run(watch, windows, (before.ns + watch->recent.ns) / 2, true);
    if (raise_is_gradual(watch, run, before)) {
        begin_rise(watch, list);
    } else {
        begin_step(watch, list, run, before);
    }
    news->changed = true;
    news->raised = weft_level_watch_period(watch);
    news->onset = *paced_frame(watch, run - 1);
}

// A few windows say little of the noise, so the new one's own then counts too.
static bool window_is_raised(const weft_level_watch *watch, weft_level window) {
    weft_level before = watch->recent;
    if (watch->window_count - watch->raised <= FEW_WINDOWS) {
        before.spread_ns = WEFT_MAX(before.spread_ns, window.spread_ns / 2);
    }
    return window.ns > before.ns + margin_above(before, STEP_PERCENT);
}

// The length below which the innermost period is over; 0 with none.
static int64_t calm_length(const weft_level_watch *watch) {
    const weft_tier *tier = &watch->tiers[watch->top];
    return tier->rise ? tier->rise_ends_ns : tier->step_ends_ns;
}

// Ends each period that the latest windows are too quick for.
static void take_calm(weft_level_watch *watch) {
    keep_latest_windows(watch, CALM_WINDOWS);
    while (watch->recent.ns < calm_length(watch)) {
        weft_tier *tier = &watch->tiers[watch->top];
        weft_period *period = weft_level_watch_period(watch);
        const int64_t slow_ns = tier->rise ? 0 : (period->usual_ns + tier->base.ns) / 2;
        const int64_t cut_ns = WEFT_MAX(calm_length(watch), slow_ns);
        extend_period(period, paced_frame(watch, latest_run(watch, CALM_WINDOWS, cut_ns, false)));
        period->ongoing = false;
        if (tier->rise) {
            tier->rise = NULL;
        } else {
            period->kind = WEFT_PERIOD_PLATEAU;
            *tier = (weft_tier){0};
            watch->top--;
        }
    }
}

// Follows a pace that has not jumped. True if a rise has begun.
static bool follow_drift(weft_level_watch *watch, weft_period_list *list, weft_level window) {
    weft_tier *tier = &watch->tiers[watch->top];
    const bool settling = watch->window_count <= WEFT_RECENT_WINDOWS / 4;
    if (settling || watch->window_count % (WEFT_RECENT_WINDOWS / 4) == 0) {
        watch->recent = median_of_windows(watch);
    }
    const weft_level recent = watch->recent;
    if (tier->rise) {
        heighten_rise(watch, tier->rise, WEFT_MIN(recent.ns, window.ns));
        return false;
    }
    if (!tier->base.ns) {
        tier->base = recent;
    } else if (watch->window_count > FEW_WINDOWS) {
        tier->base.ns = WEFT_MIN(tier->base.ns, recent.ns);
        tier->base.work_ns = WEFT_MIN(tier->base.work_ns, recent.work_ns);
    }
    tier->base.spread_ns = recent.spread_ns;
    const int64_t slack = tier->base.ns / 50 + tier->base.spread_ns / 4;
    if (window.ns <= tier->base.ns + slack && window.work_ns <= tier->base.work_ns + slack) {
        move_anchor(watch, tier);
    }
    if (WEFT_MIN(recent.ns, window.ns) <= tier->base.ns + margin_above(tier->base, RISE_PERCENT)) {
        return false;
    }
    begin_rise(watch, list);
    return true;
}

// What was going on is left as it was, since nothing shows that it ended.
static void start_levels_afresh(weft_level_watch *watch, size_t frames_kept) {
    for (size_t i = 0; i <= watch->top; i++) {
        abandon_tier(&watch->tiers[i]);
    }
    weft_paced_frame kept[WEFT_WINDOW_FRAMES];
    for (size_t i = 0; i < frames_kept; i++) {
        kept[i] = *paced_frame(watch, frames_kept - 1 - i);
    }
    memcpy(watch->frames, kept, frames_kept * sizeof *kept);
    watch->frame_count = frames_kept;
    watch->window_count = watch->top = 0;
    watch->filled = watch->raised = watch->doubled = watch->calm = 0;
    watch->interrupted = false;
}

// An excused save in the middle of an hour's rise must not hide the rise.
static bool pace_is_as_before(const weft_level_watch *watch, weft_level window) {
    const int64_t difference = window.ns - watch->recent.ns;
    return watch->window_count &&
           WEFT_MAX(difference, -difference) <= watch->recent.ns / 10 + watch->recent.spread_ns / 2;
}

static void judge_window(weft_level_watch *watch, weft_period_list *list, weft_level_news *news) {
    const weft_level window = level_of_latest_frames(watch);
    if (watch->interrupted && !pace_is_as_before(watch, window)) {
        news->changed = weft_level_watch_period(watch) != NULL;
        start_levels_afresh(watch, WEFT_WINDOW_FRAMES);
    }
    watch->interrupted = false;
    const bool raised = watch->window_count && window_is_raised(watch, window);
    watch->windows[watch->window_count++ % WEFT_RECENT_WINDOWS] = window;
    watch->raised = raised ? watch->raised + 1 : 0;
    watch->doubled = raised && window.ns >= watch->recent.ns / 10 * 19 ? watch->doubled + 1 : 0;
    watch->calm = window.ns < calm_length(watch) ? watch->calm + 1 : 0;
    if (watch->raised == RAISED_WINDOWS || watch->doubled == DOUBLED_WINDOWS) {
        take_raise(watch, list, news);
    } else if (watch->calm == CALM_WINDOWS) {
        take_calm(watch);
        news->changed = true;
    } else if (!raised && !watch->calm) {
        news->changed |= follow_drift(watch, list, window);
    }
}

static void extend_ongoing_periods(weft_level_watch *watch, const weft_paced_frame *frame) {
    for (weft_tier *tier = watch->tiers; tier <= watch->tiers + watch->top; tier++) {
        if (tier->step && frame->ns >= tier->step_ends_ns) {
            extend_period(tier->step, frame);
        }
        if (tier->rise && frame->ns >= tier->rise_ends_ns) {
            extend_period(tier->rise, frame);
        }
    }
}

weft_level_news weft_level_watch_frame(weft_level_watch *watch, weft_period_list *list,
                                       const weft_frame_info *frame, int64_t ns, int64_t work_ns) {
    weft_level_news news = {0};
    if (frame->section != watch->section) {
        news.judged = true;
        news.changed = weft_level_watch_period(watch) != NULL;
        watch->section = frame->section;
        start_levels_afresh(watch, 0);
    }
    if (!weft_frame_is_regular(frame)) {
        watch->interrupted = true;
        watch->filled = watch->raised = watch->doubled = 0;
        return news;
    }
    if (frame->gap) {
        return news;
    }
    weft_paced_frame *paced = &watch->frames[watch->frame_count++ % WEFT_PACED_FRAMES];
    *paced = (weft_paced_frame){frame->number, frame->begin, frame->end, ns, work_ns};
    if (!watch->interrupted) {
        extend_ongoing_periods(watch, paced);
    }
    if (++watch->filled == WEFT_WINDOW_FRAMES) {
        watch->filled = 0;
        news.judged = true;
        judge_window(watch, list, &news);
    }
    return news;
}

weft_period *weft_level_watch_period(const weft_level_watch *watch) {
    const weft_tier *tier = &watch->tiers[watch->top];
    return tier->rise ? tier->rise : tier->step;
}

// Where some frames miss a vsync and others do not, the spread is a whole interval.
bool weft_level_watch_is_spike(const weft_level_watch *watch, int64_t ns) {
    const weft_level level = watch->recent;
    return ns > level.ns + WEFT_MAX(level.ns / 5 * 2, level.spread_ns + level.spread_ns / 4);
}
