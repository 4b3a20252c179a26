// A series is a few hitches of like size at even intervals, where chance would seldom make one.
#include "explain/period_beats.h"

enum { FEWEST_BEATS = 3, MOST_BEATS_MISSED = 2, LIKE_EXCESS_FACTOR = 3, FEW_STRAYS = 3 };

static const double most_chance_of_series = 0.01;

static int64_t time_apart(int64_t a, int64_t b) {
    return WEFT_MAX(a, b) - WEFT_MIN(a, b);
}

static bool excesses_are_alike(int64_t a, int64_t b) {
    return WEFT_MAX(a, b) / LIKE_EXCESS_FACTOR <= WEFT_MIN(a, b);
}

// A timer fires in the first frame after it is due, so each interval may be a frame out.
static int64_t beat_tolerance_ns(int64_t frame_ns, int64_t every_ns) {
    return frame_ns + frame_ns / 4 + every_ns / 200;
}

// How many intervals `ns` is, or 0 if it is no whole number of them.
static uint64_t whole_intervals(int64_t ns, int64_t every_ns, int64_t tolerance_ns) {
    const int64_t count = every_ns > 0 ? (ns + every_ns / 2) / every_ns : 0;
    return count > 0 && time_apart(ns, count * every_ns) <= tolerance_ns ? (uint64_t)count : 0;
}

static bool join_series(weft_period *series, const weft_hitch *hitch) {
    const int64_t excess_ns = series->slow_ns - series->usual_ns;
    const uint64_t every = weft_period_every(series), frames = hitch->frame - series->last_frame;
    const int64_t every_ns = weft_period_every_ns(series);
    const bool counted = series->by_frames && frames % every == 0;
    const uint64_t beats = counted ? frames / every
                                   : whole_intervals(hitch->begin_ns - series->last_ns, every_ns,
                                                     beat_tolerance_ns(series->usual_ns, every_ns));
    if (!beats || !excesses_are_alike(hitch->excess_ns, excess_ns)) {
        return false;
    }
    series->by_frames = counted;
    series->beats += beats;
    series->hitches++;
    series->slow_ns += (hitch->excess_ns - excess_ns) / (int64_t)series->hitches;
    series->last_frame = hitch->frame;
    series->last_ns = hitch->begin_ns;
    series->end_ns = hitch->begin_ns + hitch->duration_ns;
    return true;
}

// Loose hitches at even intervals that lead up to the latest.
typedef struct beat_chain {
    uint32_t members; // a bit for each
    size_t count, first;
    bool by_frames;
} beat_chain;

static beat_chain chain_of_beats(const weft_beat_watch *watch, size_t second, int64_t frame_ns,
                                 bool by_frames) {
    const size_t last = watch->loose_count - 1;
    const weft_beat *loose = watch->loose;
    const uint64_t every = loose[last].frame - loose[second].frame;
    const int64_t every_ns = loose[last].begin_ns - loose[second].begin_ns;
    beat_chain chain = {1U << last, 1, last, by_frames};
    for (size_t i = second + 1; i-- > 0;) {
        const weft_beat *next = &loose[chain.first];
        const bool on_beat = by_frames ? next->frame - loose[i].frame == every
                                       : time_apart(next->begin_ns - loose[i].begin_ns, every_ns) <=
                                             beat_tolerance_ns(frame_ns, every_ns);
        if (on_beat && excesses_are_alike(loose[i].excess_ns, loose[last].excess_ns)) {
            chain.members |= 1U << i;
            chain.count++;
            chain.first = i;
        }
    }
    return chain;
}

// About how many such chains would have been seen by now, if hitches came at random. Any two
// make an interval, so it is the others that count.
static double chance_of_chain(const weft_beat_watch *watch, beat_chain chain, int64_t frame_ns) {
    const weft_beat *last = &watch->loose[watch->loose_count - 1];
    const weft_beat *first = &watch->loose[chain.first];
    const int64_t every_ns = (last->begin_ns - first->begin_ns) / (int64_t)(chain.count - 1);
    const double width = chain.by_frames ? 1
                                         : 2 * (double)beat_tolerance_ns(frame_ns, every_ns) /
                                               (double)WEFT_MAX(frame_ns, 1);
    size_t alike = 0, alike_since = 0;
    for (size_t i = 0; i < watch->loose_count; i++) {
        const bool is_alike = excesses_are_alike(watch->loose[i].excess_ns, last->excess_ns);
        alike += is_alike;
        alike_since += is_alike && i >= chain.first;
    }
    // They may have become more frequent of late.
    const double rate = WEFT_MAX((double)alike / (double)(last->frame - watch->quiet_since + 1),
                                 (double)(alike_since - 1) / (double)(last->frame - first->frame));
    double chance = (double)watch->tries;
    for (size_t i = 2; i < chain.count; i++) {
        chance *= WEFT_MIN(rate * width, 1);
    }
    const double strays = (double)(alike - chain.count); // each is another interval to try
    return chance * (1 + strays + (strays > FEW_STRAYS ? strays * strays : 0));
}

static bool find_chain(const weft_beat_watch *watch, int64_t frame_ns, beat_chain *out) {
    for (size_t second = watch->loose_count - 1; second-- > 1;) {
        for (int by_frames = 1; by_frames >= 0; by_frames--) {
            *out = chain_of_beats(watch, second, frame_ns, by_frames);
            if (out->count >= FEWEST_BEATS && (out->members >> second & 1) &&
                chance_of_chain(watch, *out, frame_ns) <= most_chance_of_series) {
                return true;
            }
        }
    }
    return false;
}

static weft_period **room_for_series(weft_beat_watch *watch) {
    weft_period **stalest = watch->series;
    for (weft_period **slot = watch->series; slot < watch->series + WEFT_MAX_SERIES; slot++) {
        if (!*slot) {
            return slot;
        }
        stalest = (*slot)->last_frame < (*stalest)->last_frame ? slot : stalest;
    }
    (*stalest)->ongoing = false;
    return stalest;
}

static void begin_series(weft_beat_watch *watch, weft_period_list *list, beat_chain chain,
                         const weft_hitch *hitch) {
    weft_period series = {.kind = WEFT_PERIOD_PERIODIC,
                          .ongoing = true,
                          .first_frame = watch->loose[chain.first].frame,
                          .last_frame = hitch->frame,
                          .begin_ns = watch->loose[chain.first].begin_ns,
                          .end_ns = hitch->begin_ns + hitch->duration_ns,
                          .usual_ns = hitch->median_ns,
                          .slow_ns = hitch->median_ns,
                          .hitches = chain.count,
                          .beats = chain.count - 1,
                          .by_frames = chain.by_frames,
                          .last_ns = hitch->begin_ns};
    size_t kept = 0;
    for (size_t i = 0; i < watch->loose_count; i++) {
        if (chain.members >> i & 1) {
            series.slow_ns += watch->loose[i].excess_ns / (int64_t)chain.count;
        } else {
            watch->loose[kept++] = watch->loose[i];
        }
    }
    watch->loose_count = kept;
    weft_period **slot = room_for_series(watch);
    *slot = weft_periods_add(list, &series);
}

static void add_loose_hitch(weft_beat_watch *watch, const weft_hitch *hitch) {
    if (watch->loose_count == WEFT_LOOSE_HITCHES) {
        watch->quiet_since = watch->loose[0].frame + 1;
        watch->loose_count--;
        memmove(watch->loose, watch->loose + 1, watch->loose_count * sizeof *watch->loose);
    }
    watch->loose[watch->loose_count++] =
        (weft_beat){hitch->frame, hitch->begin_ns, hitch->excess_ns};
    watch->tries++;
}

bool weft_beat_watch_hitch(weft_beat_watch *watch, weft_period_list *list, uint64_t section,
                           const weft_hitch *hitch) {
    if (section != watch->section) {
        watch->section = watch->quiet_since = section;
        watch->loose_count = 0;
        watch->tries = 0;
    }
    for (size_t i = 0; i < WEFT_MAX_SERIES; i++) {
        if (watch->series[i] && join_series(watch->series[i], hitch)) {
            return true;
        }
    }
    add_loose_hitch(watch, hitch);
    beat_chain chain;
    if (!find_chain(watch, hitch->median_ns, &chain)) {
        return false;
    }
    begin_series(watch, list, chain, hitch);
    return true;
}

static bool series_is_overdue(const weft_period *series, const weft_frame_info *frame) {
    const uint64_t frames = frame->number - series->last_frame;
    const int64_t ns = frame->begin - series->last_ns;
    return frames / weft_period_every(series) > MOST_BEATS_MISSED + 1 &&
           ns / (MOST_BEATS_MISSED + 2) > weft_period_every_ns(series);
}

bool weft_beat_watch_expire(weft_beat_watch *watch, const weft_frame_info *frame) {
    bool expired = false;
    for (size_t i = 0; i < WEFT_MAX_SERIES; i++) {
        weft_period *series = watch->series[i];
        if (series && (frame->section != watch->section || series_is_overdue(series, frame))) {
            series->ongoing = false;
            watch->series[i] = NULL;
            expired = true;
        }
    }
    return expired;
}

// Intervals of time add up their errors, so the further from both ends, the looser the beat.
static bool is_on_beat(const weft_period *series, weft_beat hitch) {
    if (hitch.frame == series->first_frame || hitch.frame == series->last_frame) {
        return true;
    }
    if (series->by_frames) {
        return (hitch.frame - series->first_frame) % weft_period_every(series) == 0;
    }
    const int64_t every_ns = weft_period_every_ns(series);
    const int64_t ns = WEFT_MIN(time_apart(hitch.begin_ns, series->begin_ns),
                                time_apart(hitch.begin_ns, series->last_ns));
    int64_t tolerance_ns = beat_tolerance_ns(series->usual_ns, every_ns);
    for (int64_t beats = ns / WEFT_MAX(every_ns, 1); beats >= 4 && tolerance_ns < every_ns;
         beats /= 4) {
        tolerance_ns *= 2;
    }
    return whole_intervals(ns, every_ns, tolerance_ns) != 0;
}

const weft_period *weft_periods_series_of(const weft_period_list *list, weft_beat hitch) {
    for (const weft_period *period = list->items; period < list->items + list->count; period++) {
        if (period->kind == WEFT_PERIOD_PERIODIC && hitch.frame >= period->first_frame &&
            hitch.frame <= period->last_frame &&
            excesses_are_alike(hitch.excess_ns, period->slow_ns - period->usual_ns) &&
            is_on_beat(period, hitch)) {
            return period;
        }
    }
    return NULL;
}
