// Chooses what a frame is compared with, by the period that it is in, and tells that period.
#include "recording/explanation.h"

#include "base/error.h"
#include "explain/period_frames.h"
#include "query/pace.h"
#include "recording/last_moments.h"

typedef struct frame_case {
    const weft_recording *recording;
    weft_memory *memory;
    const weft_snapshot *snapshot;
    size_t frame;
    int64_t ago_ns;
    weft_baseline usual;
    weft_period_list periods;
    weft_findings other; // of another frame of the same hitch
} frame_case;

void weft_explained_frames_release(weft_explained_frames *frames) {
    weft_snapshot_release(&frames->joined);
    weft_snapshot_release(&frames->reference);
}

// Pins the frames from before a lasting period, and its first, or as many as are left.
static bool pin_reference_of(const weft_recording *recording, const weft_period *period,
                             weft_snapshot *snapshot) {
    weft_excerpt *copy = weft_keeper_reference(recording->keeper, period);
    const bool pinned =
        copy ? weft_snapshot_pin(snapshot, &copy->history, (weft_range){0})
             : weft_recording_pin(recording, snapshot, weft_period_reference(period));
    weft_excerpt_release(copy);
    return pinned;
}

// Makes `frames->joined` of the period's reference and then `later`. It is left empty if nothing is
// left of the reference.
static bool join_with_reference(const weft_recording *recording, const weft_period *period,
                                weft_frames later, weft_explained_frames *frames) {
    weft_snapshot_release(&frames->joined);
    if (!pin_reference_of(recording, period, &frames->reference)) {
        return false;
    }
    if (!frames->reference.frames.count) {
        return true;
    }
    const uint64_t first = weft_frames_range(later).first_frame;
    if (!weft_snapshot_borrow(&frames->joined,
                              weft_frames_numbered(&frames->reference, 0, first))) {
        return false;
    }
    return weft_snapshot_borrow_more(&frames->joined, later);
}

bool weft_recording_spiral(const weft_recording *recording, const weft_period_list *periods,
                           const weft_snapshot *snapshot, size_t frame, const weft_period **out) {
    const uint64_t number = snapshot->frames.items[frame].number;
    weft_explained_frames frames = {0};
    bool joined = true;
    *out = NULL;
    for (size_t i = 0; joined && i < periods->count; i++) {
        const weft_period *step = &periods->items[i];
        if (!weft_period_is_lasting(step) || step->kind == WEFT_PERIOD_RISE ||
            !weft_range_has(weft_period_range(step), number) ||
            (*out && (*out)->first_frame < step->first_frame)) {
            continue;
        }
        // The reference has the first frame and the second.
        const weft_frames later = {snapshot, frame, number > step->first_frame};
        joined = join_with_reference(recording, step, later, &frames);
        *out = joined && weft_catch_up_zone(&frames.joined, step, number) ? step : *out;
    }
    weft_explained_frames_release(&frames);
    return joined;
}

// The list knows of Weft's own time in the frames, and the frames do not.
weft_period weft_recording_burst(const weft_recording *recording, const weft_snapshot *snapshot,
                                 size_t frame, int64_t usual_ns) {
    const weft_period burst = weft_burst_around(snapshot, frame, usual_ns);
    const bool is_one_frame =
        burst.kind == WEFT_PERIOD_BURST &&
        weft_keeper_slow_frames(recording->keeper, weft_period_range(&burst)) == 1;
    return is_one_frame ? (weft_period){0} : burst;
}

// Puts the frames from before the period in front of those around the frame, and moves to them.
static bool join_reference(frame_case *self, const weft_period *period,
                           weft_explained_frames *frames) {
    const weft_frames around = weft_frames_to_explain(self->snapshot, self->frame);
    if (weft_frames_range(around).first_frame <= period->usual_first_frame) {
        return true;
    }
    if (!join_with_reference(self->recording, period, around, frames)) {
        return false;
    }
    if (frames->joined.frames.count) {
        self->frame = frames->joined.frames.count - around.count + (self->frame - around.first);
        self->snapshot = frames->snapshot = &frames->joined;
    }
    return true;
}

static bool same_period_cause(const weft_period_cause *told, const weft_cause *cause) {
    return !strcmp(told->channel, cause->channel) && !strcmp(told->name, cause->name);
}

// Adds the first cause of a frame to the story, if one stands out and is news.
static bool tell_cause_of(frame_case *self, weft_findings *findings, uint64_t number) {
    const weft_frame_info *frame = weft_snapshot_frame(self->snapshot, number);
    const weft_findings *found = number == findings->frame ? findings : &self->other;
    if (!frame || frame->outline) {
        return true;
    }
    const size_t index = (size_t)(frame - self->snapshot->frames.items);
    if (found != findings && !weft_findings_make_against(&self->other, self->memory, self->snapshot,
                                                         index, &self->usual, self->ago_ns)) {
        return false;
    }
    weft_period_story *story = &findings->story;
    if (found->verdict != WEFT_VERDICT_FOUND ||
        (story->cause_count &&
         same_period_cause(&story->causes[story->cause_count - 1], found->causes))) {
        return true;
    }
    story->causes[story->cause_count++] =
        (weft_period_cause){number, found->causes->extra_ns, found->causes->channel,
                            found->causes->name, found->places->shown};
    return true;
}

static bool tell_spiral(frame_case *self, weft_findings *findings, uint32_t zone) {
    findings->period.kind = WEFT_PERIOD_SPIRAL;
    findings->story.catch_up = weft_catalog_site(self->snapshot->catalog, zone);
    return tell_cause_of(self, findings, findings->period.first_frame);
}

static bool tell_burst(frame_case *self, weft_findings *findings) {
    const weft_period *burst = &findings->period;
    if (burst->kind == WEFT_PERIOD_SPIRAL) {
        return tell_spiral(self, findings, weft_catch_up_zone(self->snapshot, burst, 0));
    }
    const uint64_t end = WEFT_MIN(burst->last_frame + 1, burst->first_frame + WEFT_PERIOD_CAUSES);
    for (uint64_t number = burst->first_frame; number < end; number++) {
        if (!tell_cause_of(self, findings, number)) {
            return false;
        }
    }
    return true;
}

static bool is_much_slower(int64_t ns, int64_t usual_ns) {
    return ns > usual_ns + usual_ns / 10;
}

static bool explain_against_before(frame_case *self, const weft_period *period,
                                   weft_findings *findings, weft_explained_frames *frames) {
    const int64_t around_ns = self->usual.sample_count ? self->usual.median_ns : period->slow_ns;
    const weft_period *spiral;
    if (!weft_recording_spiral(self->recording, &self->periods, self->snapshot, self->frame,
                               &spiral)) {
        return false;
    }
    period = spiral ? spiral : period;
    if (!join_reference(self, period, frames)) {
        return false;
    }
    self->usual = weft_baseline_from(self->snapshot, self->frame,
                                     (weft_range){.first_frame = period->usual_first_frame,
                                                  .end_frame = period->usual_end_frame});
    if (!weft_findings_make_against(findings, self->memory, self->snapshot, self->frame,
                                    &self->usual, self->ago_ns)) {
        return false;
    }
    findings->period = *period;
    // The frames around it lag behind a rise that is quick.
    const bool rising = period->kind == WEFT_PERIOD_RISE;
    findings->story.uneven = !rising && !is_much_slower(around_ns, period->usual_ns);
    const bool by_itself = rising || findings->story.uneven;
    findings->period.slow_ns = WEFT_MAX(around_ns, by_itself ? findings->end - findings->begin : 0);
    const uint32_t zone = spiral ? weft_catch_up_zone(self->snapshot, period, findings->frame) : 0;
    return !zone || tell_spiral(self, findings, zone);
}

// `under` is the lasting period that it is a spike on top of, or NULL.
static bool explain_against_around(frame_case *self, const weft_period *under,
                                   weft_findings *findings) {
    if (!weft_findings_make_against(findings, self->memory, self->snapshot, self->frame,
                                    &self->usual, self->ago_ns)) {
        return false;
    }
    if (!self->usual.sample_count || findings->verdict == WEFT_VERDICT_USUAL) {
        return true;
    }
    const int64_t usual_ns = self->usual.median_ns;
    findings->period = weft_recording_burst(self->recording, self->snapshot, self->frame, usual_ns);
    const bool burst = findings->period.kind != WEFT_PERIOD_NONE;
    if (burst && !tell_burst(self, findings)) {
        return false;
    }
    const weft_frame_info *first =
        weft_snapshot_frame(self->snapshot, burst ? findings->period.first_frame : findings->frame);
    const weft_beat beat = {first->number, first->begin, first->end - first->begin - usual_ns};
    const weft_period *series = weft_periods_series_of(&self->periods, beat);
    if (series) {
        findings->period = *series;
    } else if (under && !burst) {
        findings->period = *under;
        findings->period.slow_ns = usual_ns;
        findings->story.spike = true;
    }
    return true;
}

// The frame is a spike, so the period's own cause is that of a usual frame beside it.
static bool tell_cause_under_spike(frame_case *self, const weft_period *period,
                                   weft_findings *findings) {
    weft_findings *typical = weft_memory_allocate_zeroed(self->memory, sizeof *typical);
    if (!typical) {
        return weft_fail("cannot explain the frame: out of memory");
    }
    weft_explained_frames frames = {0};
    self->frame = self->usual.samples[0];
    const bool made = explain_against_before(self, period, typical, &frames);
    if (made && typical->verdict == WEFT_VERDICT_FOUND) {
        const weft_cause *cause = typical->causes;
        findings->story.causes[findings->story.cause_count++] = (weft_period_cause){
            typical->frame, cause->extra_ns, cause->channel, cause->name, typical->places->shown};
    }
    weft_explained_frames_release(&frames);
    weft_findings_release(typical, self->memory);
    weft_memory_release(self->memory, typical, sizeof *typical);
    return made;
}

// Under vsync, the first frames of a rise are no longer than those before it.
static bool explain_in_period(frame_case *self, weft_findings *findings,
                              weft_explained_frames *frames) {
    const weft_frame_info *frame = &self->snapshot->frames.items[self->frame];
    self->usual = weft_baseline_within(self->snapshot, self->frame,
                                       weft_periods_level_around(&self->periods, frame->number));
    const weft_period *period = weft_periods_lasting_at(&self->periods, frame->number);
    if (!period || !weft_frame_is_regular(frame) ||
        !is_much_slower(frame->end - frame->begin, period->usual_ns)) {
        return explain_against_around(self, NULL, findings);
    }
    if (!weft_frame_is_spike(self->snapshot, self->frame, &self->usual, period)) {
        return explain_against_before(self, period, findings, frames);
    }
    const bool is_slow_around = is_much_slower(self->usual.median_ns, period->usual_ns);
    if (!explain_against_around(self, is_slow_around ? period : NULL, findings)) {
        return false;
    }
    return !findings->story.spike || tell_cause_under_spike(self, period, findings);
}

// Up to the end of what has been collected, for a running program.
static bool measure_age(frame_case *self) {
    const weft_recording *recording = self->recording;
    const uint64_t end = weft_recording_extent(recording).end_frame;
    const weft_range last = {.first_frame = end - (end > 0), .end_frame = end};
    weft_snapshot snapshot = {0};
    const bool pinned = weft_recording_pin_outline(recording, &snapshot, last, WEFT_NO_FRAMES);
    if (snapshot.frames.count) {
        self->ago_ns =
            WEFT_MAX(snapshot.frames.items->end - self->snapshot->frames.items[self->frame].end, 0);
    }
    weft_snapshot_release(&snapshot);
    return pinned;
}

bool weft_recording_explain(const weft_recording *recording, const weft_snapshot *snapshot,
                            size_t frame, weft_memory *memory, weft_findings *findings,
                            weft_explained_frames *kept) {
    weft_explained_frames own = {0}, *frames = kept ? kept : &own;
    frames->snapshot = snapshot;
    frame_case *self = weft_memory_allocate_zeroed(memory, sizeof *self);
    if (!self) {
        return weft_fail("cannot explain the frame: out of memory");
    }
    self->recording = recording;
    self->memory = memory;
    self->snapshot = snapshot;
    self->frame = frame;
    self->other.causes_only = true;
    weft_keeper_periods(recording->keeper, &self->periods);
    bool made = measure_age(self) && explain_in_period(self, findings, frames);
    made = made && weft_findings_add_death(findings, recording, memory);
    weft_findings_release(&self->other, memory);
    weft_memory_release(memory, self, sizeof *self);
    weft_explained_frames_release(&own);
    return made;
}
