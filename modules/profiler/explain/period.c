// The list of slow periods.
#include "explain/period.h"

#include "base/assert.h"

enum { LEVEL_REACH_IN_RISE = 12 };

double weft_period_lost_ns(const weft_period *period) {
    const uint64_t frames = period->kind == WEFT_PERIOD_PERIODIC
                                ? period->hitches
                                : period->last_frame - period->first_frame + 1;
    const double lost = (double)frames * (double)(period->slow_ns - period->usual_ns);
    return period->kind == WEFT_PERIOD_RISE ? lost / 2 : lost;
}

// The one that ended last is spared, as it is the one that will be asked about.
static weft_period *period_to_drop(weft_period_list *list) {
    const weft_period *latest = NULL;
    for (const weft_period *period = list->items; period < list->items + list->count; period++) {
        if (!period->ongoing && (!latest || period->last_frame > latest->last_frame)) {
            latest = period;
        }
    }
    weft_period *mildest = NULL;
    for (weft_period *period = list->items; period < list->items + list->count; period++) {
        if (period->ongoing || period == latest) {
            continue;
        }
        if (!mildest || weft_period_lost_ns(period) < weft_period_lost_ns(mildest)) {
            mildest = period;
        }
    }
    WEFT_ASSERT(mildest); // far fewer can be going on than the list holds
    return mildest;
}

weft_period *weft_periods_add(weft_period_list *list, const weft_period *period) {
    weft_period *slot =
        list->count < WEFT_MAX_PERIODS ? &list->items[list->count++] : period_to_drop(list);
    *slot = *period;
    return slot;
}

weft_range weft_period_reference(const weft_period *period) {
    const bool abrupt = period->kind != WEFT_PERIOD_RISE;
    return (weft_range){.first_frame = period->usual_first_frame,
                        .end_frame = abrupt ? period->first_frame + WEFT_OPENING_FRAMES
                                            : period->usual_end_frame};
}

void weft_periods_keep_within(weft_period_list *list, weft_range range) {
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        const weft_period period = list->items[i];
        if (period.first_frame >= weft_range_end(range) ||
            weft_range_end(weft_period_range(&period)) <= range.first_frame) {
            continue;
        }
        size_t at = kept++;
        for (; at && list->items[at - 1].first_frame > period.first_frame; at--) {
            list->items[at] = list->items[at - 1];
        }
        list->items[at] = period;
    }
    list->count = kept;
}

const weft_period *weft_periods_lasting_at(const weft_period_list *list, uint64_t frame) {
    const weft_period *found = NULL;
    for (const weft_period *period = list->items; period < list->items + list->count; period++) {
        if (weft_period_is_lasting(period) && weft_range_has(weft_period_range(period), frame) &&
            (!found || period->first_frame > found->first_frame)) {
            found = period;
        }
    }
    return found;
}

static void stop_at_edge(weft_range *range, uint64_t frame, uint64_t edge) {
    if (edge <= frame) {
        range->first_frame = WEFT_MAX(range->first_frame, edge);
    } else {
        range->end_frame = WEFT_MIN(range->end_frame, edge);
    }
}

weft_range weft_periods_level_around(const weft_period_list *list, uint64_t frame) {
    weft_range range = {.end_frame = UINT64_MAX};
    for (const weft_period *period = list->items; period < list->items + list->count; period++) {
        if (period->kind == WEFT_PERIOD_STEP || period->kind == WEFT_PERIOD_PLATEAU) {
            stop_at_edge(&range, frame, period->first_frame);
            stop_at_edge(&range, frame, weft_range_end(weft_period_range(period)));
        }
    }
    const weft_period *own = weft_periods_lasting_at(list, frame);
    if (own && own->kind == WEFT_PERIOD_RISE) {
        stop_at_edge(&range, frame, frame - WEFT_MIN(frame, LEVEL_REACH_IN_RISE));
        stop_at_edge(&range, frame, frame + LEVEL_REACH_IN_RISE + 1);
    }
    return range;
}

uint64_t weft_period_every(const weft_period *period) {
    const uint64_t frames = period->last_frame - period->first_frame;
    return period->beats ? (frames + period->beats / 2) / period->beats : 0;
}

int64_t weft_period_every_ns(const weft_period *period) {
    return period->beats ? (period->last_ns - period->begin_ns) / (int64_t)period->beats : 0;
}

const char *weft_period_kind_name(weft_period_kind kind) {
    static const char *const names[] = {"",         "step",   "plateau", "rise",
                                        "periodic", "spiral", "burst"};
    return names[kind];
}
