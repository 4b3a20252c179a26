// Whether a slow period matters more than the worst hitch, and which of its frames to explain.
#include "recording/worst_period.h"

#include "base/error.h"
#include "explain/period_frames.h"
#include "query/rank.h"
#include "recording/explanation.h"

enum { TYPICAL_OF_FRAMES = 15 };

typedef struct period_weighing {
    const weft_recording *recording;
    weft_range range; // of frames that may be chosen, if they are still there
    weft_period_list periods;
    weft_snapshot snapshot;
} period_weighing;

// The latest of those nearest the upper quartile, which is a slow one even where only half miss a
// vsync. One whose GPU results are in comes first.
static const weft_frame_info *typical_frame_of(const weft_snapshot *snapshot) {
    const weft_frame_info *frames[TYPICAL_OF_FRAMES];
    int64_t lengths[TYPICAL_OF_FRAMES];
    size_t count = 0;
    for (size_t i = snapshot->frames.count; i-- > 0 && count < TYPICAL_OF_FRAMES;) {
        const weft_frame_info *frame = &snapshot->frames.items[i];
        if (weft_frame_is_regular(frame)) {
            frames[count] = frame;
            lengths[count++] = frame->end - frame->begin;
        }
    }
    const int64_t typical_ns = weft_percentile(lengths, count, 75);
    const weft_frame_info *best = NULL;
    int64_t least_ns = INT64_MAX;
    for (size_t i = 0; i < count; i++) {
        const int64_t over_ns = frames[i]->end - frames[i]->begin - typical_ns;
        const bool incomplete = frames[i]->gap || frames[i]->gpu_state == WEFT_GPU_PENDING;
        const int64_t distance_ns = WEFT_MAX(over_ns, -over_ns) + (incomplete ? typical_ns : 0);
        if (distance_ns < least_ns) {
            best = frames[i];
            least_ns = distance_ns;
        }
    }
    return best;
}

// A rise that ended is shown at its height.
static weft_range frames_that_show(const period_weighing *self, const weft_period *period) {
    const bool peaked = period->kind == WEFT_PERIOD_RISE && !period->ongoing;
    const weft_range extent = weft_recording_extent(self->recording);
    const uint64_t first = WEFT_MAX(WEFT_MAX(period->first_frame, self->range.first_frame),
                                    extent.first_frame + (extent.first_frame > 0));
    uint64_t end = WEFT_MIN(weft_range_end(self->range), extent.end_frame);
    end = WEFT_MIN(
        end, (peaked && period->peak_frame >= first ? period->peak_frame : period->last_frame) + 1);
    for (size_t i = 0; i < self->periods.count; i++) {
        const weft_period *inner = &self->periods.items[i];
        if (weft_period_is_lasting(inner) && inner->first_frame > first &&
            inner->first_frame < end && end <= inner->last_frame + 1) {
            end = inner->first_frame;
        }
    }
    if (end <= first) {
        return WEFT_NO_FRAMES;
    }
    return (weft_range){.first_frame = end - WEFT_MIN(end - first, TYPICAL_OF_FRAMES),
                        .end_frame = end};
}

// Once all its frames have left the history, the copy of its hitch may still have the first.
static bool choose_frame_of(period_weighing *self, const weft_period *period,
                            weft_suspect *suspect) {
    const weft_range shown = frames_that_show(self, period);
    if (!weft_recording_pin_outline(self->recording, &self->snapshot, shown, WEFT_NO_FRAMES)) {
        return false;
    }
    const weft_frame_info *typical = typical_frame_of(&self->snapshot);
    if (!typical) {
        if (self->recording->live && period->hitch_frame) {
            *suspect = (weft_suspect){.exists = true, .frame = period->hitch_frame};
        }
        return true;
    }
    *suspect = (weft_suspect){.exists = true, .frame = typical->number};
    const weft_range alone = {.first_frame = suspect->frame, .end_frame = suspect->frame + 1};
    if (!weft_recording_pin(self->recording, &self->snapshot, alone)) {
        return false;
    }
    const weft_period *spiral = NULL;
    if (self->snapshot.frames.count &&
        !weft_recording_spiral(self->recording, &self->periods, &self->snapshot, 0, &spiral)) {
        return false;
    }
    if (spiral && weft_range_has(self->range, spiral->first_frame) &&
        weft_recording_extent(self->recording).first_frame < spiral->first_frame) {
        suspect->frame = spiral->first_frame;
    }
    return true;
}

// Moves to the frame that the suspect's hitch began in. `*part_of` is the lasting period of which
// it is just one more frame, or NULL. A frame that cannot be pinned is left for the caller to find.
static void examine_suspect(period_weighing *self, weft_suspect *suspect,
                            const weft_period **part_of) {
    const weft_period *period = weft_periods_lasting_at(&self->periods, suspect->frame);
    size_t index;
    *part_of = period && period->hitch_frame == suspect->frame ? period : NULL;
    if (*part_of ||
        !weft_recording_pin_frame(self->recording, &self->snapshot, suspect->frame, &index)) {
        return;
    }
    const weft_baseline around = weft_baseline_within(
        &self->snapshot, index, weft_periods_level_around(&self->periods, suspect->frame));
    if (period && !weft_frame_is_spike(&self->snapshot, index, &around, period)) {
        *part_of = period;
        return;
    }
    if (!around.sample_count) {
        return;
    }
    const weft_period burst =
        weft_recording_burst(self->recording, &self->snapshot, index, around.median_ns);
    if (burst.kind != WEFT_PERIOD_NONE) {
        suspect->frame =
            WEFT_MAX(weft_burst_leading_frame(&self->snapshot, &burst), self->range.first_frame);
    }
}

static bool period_is_mild(const weft_period *period) {
    return period->slow_ns < period->usual_ns + period->usual_ns / 2;
}

// Each of a period's frames loses time, so a hitch must lose more than one of them does.
static bool hitch_outweighs(const weft_suspect *hitch, const weft_period *period) {
    const int64_t excess_ns = period->slow_ns - period->usual_ns;
    const bool on_top =
        period->kind != WEFT_PERIOD_RISE && weft_range_has(weft_period_range(period), hitch->frame);
    return hitch->excess_ns > excess_ns + (on_top ? 0 : excess_ns / 2);
}

static const weft_period *latest_lasting_period(const weft_period_list *list,
                                                uint64_t first_frame) {
    const weft_period *latest = NULL;
    for (const weft_period *period = list->items; period < list->items + list->count; period++) {
        if (!weft_period_is_lasting(period) || period->first_frame < first_frame) {
            continue;
        }
        latest = !latest || period->end_ns > latest->end_ns ? period : latest;
    }
    // Of those in its last seconds, it is the one whose frames were slowed most.
    const weft_period *worst = latest;
    for (const weft_period *period = list->items; period < list->items + list->count; period++) {
        if (!weft_period_is_lasting(period) || period->first_frame < first_frame ||
            latest->end_ns - period->end_ns > WEFT_RECENT_HITCH_NS) {
            continue;
        }
        const bool is_news = latest->end_ns - period->begin_ns <= WEFT_RECENT_HITCH_NS;
        const bool worst_is_news = latest->end_ns - worst->begin_ns <= WEFT_RECENT_HITCH_NS;
        const bool by_news = is_news != worst_is_news && !period_is_mild(is_news ? period : worst);
        if (by_news ? is_news
                    : period->slow_ns - period->usual_ns > worst->slow_ns - worst->usual_ns) {
            worst = period;
        }
    }
    return worst;
}

static bool weigh_latest(period_weighing *self, weft_suspect *hitch) {
    const weft_period *period = latest_lasting_period(&self->periods, self->range.first_frame);
    const weft_period *part_of = NULL;
    if (hitch->exists) {
        examine_suspect(self, hitch, &part_of);
    }
    if (!period) {
        return true;
    }
    if (hitch->exists && !part_of) {
        const bool is_recent = period->end_ns - hitch->begin_ns <= WEFT_RECENT_HITCH_NS;
        const bool is_later = hitch->begin_ns - period->end_ns > WEFT_RECENT_HITCH_NS;
        if (is_later || ((is_recent || period_is_mild(period)) && hitch_outweighs(hitch, period))) {
            return true;
        }
    }
    return choose_frame_of(self, period, hitch);
}

static bool period_is_asked_for(const period_weighing *self, const weft_period *period,
                                const char *name) {
    weft_sections *sections = &self->recording->history->sections;
    return weft_period_is_lasting(period) && frames_that_show(self, period).end_frame &&
           (!name || !strcmp(name, weft_sections_at(sections, period->first_frame).name));
}

static bool weigh_worst(period_weighing *self, const char *name, weft_suspect *slowest) {
    const weft_period *worst = NULL, *part_of;
    for (size_t i = 0; i < self->periods.count; i++) {
        const weft_period *period = &self->periods.items[i];
        if (period_is_asked_for(self, period, name) &&
            (!worst || weft_period_lost_ns(period) > weft_period_lost_ns(worst))) {
            worst = period;
        }
    }
    examine_suspect(self, slowest, &part_of);
    if (!worst || (!part_of && hitch_outweighs(slowest, worst))) {
        return true;
    }
    return choose_frame_of(self, worst, slowest);
}

static period_weighing *begin_weighing(const weft_recording *recording, weft_range range) {
    period_weighing *self = weft_memory_allocate_zeroed(recording->history->memory, sizeof *self);
    if (!self) {
        weft_fail("cannot find the frame to explain: out of memory");
        return NULL;
    }
    self->recording = recording;
    self->range = range;
    weft_keeper_periods(recording->keeper, &self->periods);
    return self;
}

static void end_weighing(period_weighing *self) {
    if (self) {
        weft_snapshot_release(&self->snapshot);
        weft_memory_release(self->recording->history->memory, self, sizeof *self);
    }
}

bool weft_weigh_latest_period(const weft_recording *recording, uint64_t first_frame,
                              weft_suspect *suspect) {
    period_weighing *self = begin_weighing(recording, (weft_range){.first_frame = first_frame});
    const bool weighed = self && weigh_latest(self, suspect);
    end_weighing(self);
    return weighed;
}

bool weft_weigh_worst_period(const weft_recording *recording, weft_range range, const char *name,
                             weft_suspect *suspect) {
    period_weighing *self = begin_weighing(recording, range);
    const bool weighed = self && weigh_worst(self, name, suspect);
    end_weighing(self);
    return weighed;
}

bool weft_choose_frame_of_period(const weft_recording *recording, const weft_period *period,
                                 weft_suspect *suspect) {
    period_weighing *self = begin_weighing(recording, (weft_range){0});
    const bool chosen = self && choose_frame_of(self, period, suspect);
    end_weighing(self);
    return chosen;
}
