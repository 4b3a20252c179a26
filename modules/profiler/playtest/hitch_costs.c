// Explains each hitch, and adds up the time that its frames lost.
#include "playtest/hitch_costs.h"

#include "base/error.h"
#include "explain/period_frames.h"
#include "playtest/all_hitches.h"
#include "playtest/run_facts.h"
#include "recording/explanation.h"
#include "recording/worst_period.h"

typedef struct costing {
    weft_capture *capture;
    const weft_recording *recording;
    weft_period_list periods;
    weft_found_hitches hitches;
    uint64_t level_frame; // from which on the detail "level" holds
    weft_range free;      // the frames that belong to no other hitch
    weft_snapshot snapshot;
    size_t index; // of the frame that it was pinned for
    weft_findings findings;
} costing;

static bool pin_frame(costing *self, uint64_t frame) {
    return weft_recording_pin_frame(self->recording, &self->snapshot, frame, &self->index);
}

static bool explain_pinned(costing *self) {
    return weft_recording_explain(self->recording, &self->snapshot, self->index,
                                  &self->capture->memory, &self->findings, NULL);
}

// ---- Time lost -------------------------------------------------------------------------------

// 0 unless the frame is slow enough to be part of the pinned hitch. `index` may be out of range.
static int64_t time_lost_in(const costing *self, size_t index, int64_t usual_ns) {
    if (index >= self->snapshot.frames.count) {
        return 0;
    }
    const weft_frame_info *own = &self->snapshot.frames.items[self->index];
    const weft_frame_info *frame = &self->snapshot.frames.items[index];
    const bool adjoins = frame->number - own->number == (uint64_t)index - self->index;
    const int64_t lost_ns = frame->end - frame->begin - usual_ns;
    const bool belongs = adjoins && frame->section == own->section &&
                         weft_frame_is_regular(frame) && weft_range_has(self->free, frame->number);
    return belongs && lost_ns > usual_ns / 4 ? lost_ns : 0;
}

// `direction` is 1, or SIZE_MAX for back.
static size_t edge_of_stretch(const costing *self, size_t direction, int64_t usual_ns) {
    size_t edge = self->index;
    for (size_t step = 1; step <= WEFT_HITCH_BURST_FRAMES; step++) {
        if (time_lost_in(self, edge + step * direction, usual_ns)) {
            edge += step * direction;
            step = 0;
        }
    }
    return edge;
}

// The list has the excess of the worst frame alone, and a burst's cause is in its first.
static void add_other_frames(costing *self, weft_hitch_cost *cost) {
    const int64_t usual_ns = weft_hitch_usual_ns(cost->hitch, &self->periods);
    if (!usual_ns) {
        return;
    }
    const weft_period burst =
        weft_recording_burst(self->recording, &self->snapshot, self->index, usual_ns);
    if (burst.kind == WEFT_PERIOD_NONE && cost->hitch->slow_frames < 2) {
        return;
    }
    const size_t first = edge_of_stretch(self, SIZE_MAX, usual_ns);
    const size_t last = edge_of_stretch(self, 1, usual_ns);
    for (size_t index = first; index <= last; index++) {
        const int64_t lost_ns = index == self->index ? 0 : time_lost_in(self, index, usual_ns);
        cost->lost_ns += lost_ns;
        cost->slow_frames += lost_ns > 0;
    }
    const weft_frame_info *frames = self->snapshot.frames.items;
    const uint64_t leader = burst.kind == WEFT_PERIOD_NONE
                                ? cost->cause_frame
                                : weft_burst_leading_frame(&self->snapshot, &burst);
    if (leader >= frames[first].number && leader <= frames[last].number) {
        cost->cause_frame = leader;
    }
    cost->onset_ns = frames[first].begin;
    self->free.first_frame = frames[last].number + 1;
}

static const weft_period *period_listed_as(const costing *self, const weft_hitch *hitch) {
    for (size_t i = 0; i < self->periods.count; i++) {
        const weft_period *period = &self->periods.items[i];
        if (weft_period_is_lasting(period) && period->hitch_frame &&
            period->hitch_frame == hitch->frame) {
            return period;
        }
    }
    return NULL;
}

typedef struct period_loss {
    const weft_period_list *periods;
    const weft_period *period;
    uint64_t frames;
    int64_t ns;
} period_loss;

// A spike or a later step on top of the period is a hitch of its own.
static bool add_period_frames(void *context, weft_frames frames) {
    period_loss *loss = context;
    const weft_period *period = loss->period;
    for (size_t i = frames.first; i < frames.first + frames.count; i++) {
        const weft_frame_info *frame = &frames.snapshot->frames.items[i];
        const int64_t ns = frame->end - frame->begin;
        const bool is_spike =
            frame->number != period->hitch_frame && weft_length_is_hitch(ns, period->slow_ns);
        if (weft_frame_is_regular(frame) && !is_spike &&
            weft_periods_lasting_at(loss->periods, frame->number) == period) {
            loss->frames++;
            loss->ns += ns - period->usual_ns;
        }
    }
    return true;
}

// The frames that were not measured are taken to be at the period's pace. What it began with need
// not be what keeps it slow, so the cause is that of a typical frame.
static bool add_period(costing *self, const weft_period *period, weft_hitch_cost *cost) {
    period_loss loss = {.periods = &self->periods, .period = period};
    const weft_range range = {.first_frame = period->first_frame,
                              .end_frame = period->last_frame + 1};
    if (!weft_recording_walk_outline(self->recording, range, add_period_frames, &loss)) {
        return false;
    }
    cost->slow_frames = range.end_frame - range.first_frame;
    const double unmeasured = 1 - (double)loss.frames / (double)cost->slow_frames;
    const double rest_ns = WEFT_MAX(0, WEFT_MIN(unmeasured * weft_period_lost_ns(period), 1e18));
    cost->lost_ns = WEFT_MAX(cost->lost_ns, loss.ns + (int64_t)rest_ns);
    weft_suspect typical = {.frame = cost->cause_frame};
    const bool chosen = weft_choose_frame_of_period(self->recording, period, &typical);
    cost->cause_frame = typical.frame;
    return chosen;
}

// ---- The cause -------------------------------------------------------------------------------

static void name_cause(weft_hitch_cost *cost, const char *words) {
    weft_text_copy(cost->cause.text, sizeof cost->cause.text, words);
    cost->shown = cost->cause;
}

static void name_zone(weft_cell_text *out, const char *form, const char *channel,
                      const char *name) {
    snprintf(out->text, sizeof out->text, form, channel, name);
}

// The list has the budget's name only in its words.
static void name_budget(weft_hitch_cost *cost) {
    const char *text = cost->hitch->text, *end = strstr(text, " took ");
    snprintf(cost->cause.text, sizeof cost->cause.text, "(over budget: %.*s)",
             (int)(end ? (size_t)(end - text) : strlen(text)), text);
    cost->shown = cost->cause;
}

// In the order of the sentence that explain begins with.
static void name_lack_of_cause(const weft_findings *findings, weft_hitch_cost *cost) {
    const int64_t excess_ns = findings->end - findings->begin - findings->median_ns;
    const weft_site *idle = findings->idle_zone;
    if (findings->verdict == WEFT_VERDICT_NO_BASELINE) {
        name_cause(cost, "(no frames to compare with)");
    } else if (findings->verdict == WEFT_VERDICT_USUAL &&
               cost->hitch->reason == WEFT_HITCH_BUDGET) {
        name_budget(cost);
    } else if (findings->verdict == WEFT_VERDICT_USUAL) {
        name_cause(cost, "(no slower than usual)");
    } else if (2 * findings->own_ns >= excess_ns) {
        name_cause(cost, "(Weft itself)");
    } else if (2 * findings->preempted_ns >= excess_ns) {
        name_cause(cost, "(preempted)");
        cost->preempted = true;
    } else if (findings->verdict == WEFT_VERDICT_IDLE && idle) {
        name_zone(&cost->cause, "(idle in %s/%s)", idle->source.channel, idle->source.name);
        name_zone(&cost->shown, "(idle in %s/%s)", idle->source.channel, weft_site_shown(idle));
    } else {
        name_cause(cost, "(no cause stands out)");
    }
}

static void take_cause(const weft_findings *findings, weft_hitch_cost *cost) {
    const weft_cause *cause = findings->causes;
    cost->compared_frames = (uint8_t)WEFT_MIN(findings->baseline_frames, UINT8_MAX);
    if (!weft_findings_name_a_cause(findings) || !findings->cause_count) {
        name_lack_of_cause(findings, cost);
        return;
    }
    const char *form = *cause->channel ? "%s/%s" : "%s%s";
    name_zone(&cost->cause, form, cause->channel, cause->name);
    name_zone(&cost->shown, form, cause->channel, findings->places->shown);
    cost->preempted = cause->state == WEFT_THREAD_PREEMPTED;
}

// ---- Each hitch ------------------------------------------------------------------------------

static bool note_excuses(void *context, weft_frames frames) {
    costing *self = context;
    for (size_t i = frames.first; i < frames.first + frames.count; i++) {
        const weft_frame_info *frame = &frames.snapshot->frames.items[i];
        self->level_frame = frame->excused ? frame->number : self->level_frame;
    }
    return true;
}

// A capture without sections may name the level in which it was saved. That is known to hold only
// since its last excused frame, which may have loaded it.
static bool find_level_frame(costing *self) {
    self->level_frame = self->capture->history.sections.starts.count ? UINT64_MAX : 0;
    return self->level_frame ||
           weft_recording_walk_outline(self->recording, (weft_range){0}, note_excuses, self);
}

static const char *section_of(const costing *self, uint64_t frame) {
    return frame >= self->level_frame
               ? weft_capture_detail(self->capture, "level")
               : weft_sections_at(&self->capture->history.sections, frame).name;
}

static bool note_frame(void *found, weft_frames frames) {
    (void)frames;
    *(bool *)found = true;
    return true;
}

// A stream that fell behind lists hitches whose frames it lost.
static bool pin_frame_if_kept(costing *self, uint64_t frame, bool *is_kept) {
    const weft_range range = {.first_frame = frame, .end_frame = frame + 1};
    weft_excerpt *copy = weft_keeper_excerpt(self->recording->keeper, frame);
    *is_kept = copy != NULL;
    weft_excerpt_release(copy);
    if (!weft_recording_walk_outline(self->recording, range, note_frame, is_kept)) {
        return false;
    }
    return !*is_kept || pin_frame(self, frame);
}

static bool cost_hitch(costing *self, const weft_found_hitch *found, weft_hitch_cost_visitor *visit,
                       void *context) {
    const weft_hitch *hitch = &found->hitch;
    weft_hitch_cost cost = {.hitch = hitch,
                            .section = section_of(self, hitch->frame),
                            .onset_ns = hitch->begin_ns,
                            .lost_ns = hitch->excess_ns,
                            .slow_frames = 1,
                            .cause_frame = hitch->frame};
    bool is_kept;
    if (!pin_frame_if_kept(self, hitch->frame, &is_kept)) {
        return false;
    }
    const weft_period *period = period_listed_as(self, hitch);
    if (period && !add_period(self, period, &cost)) {
        return false;
    }
    if (!period && is_kept) {
        add_other_frames(self, &cost);
    }
    is_kept |= cost.cause_frame != hitch->frame;
    if (!is_kept) {
        name_cause(&cost, "(its frames were not saved)");
        return visit(context, &cost);
    }
    if (cost.cause_frame != hitch->frame && !pin_frame(self, cost.cause_frame)) {
        return false;
    }
    if (!explain_pinned(self)) {
        return false;
    }
    const int64_t net_ns = hitch->duration_ns - self->findings.own_ns;
    if (!found->is_listed && !weft_length_is_hitch(net_ns, hitch->median_ns)) {
        return true;
    }
    take_cause(&self->findings, &cost);
    return visit(context, &cost);
}

static bool cost_hitches(costing *self, weft_batch_task *task, weft_hitch_cost_visitor *visit,
                         void *context) {
    weft_keeper_periods(self->recording->keeper, &self->periods);
    if (!weft_recording_all_hitches(self->recording, &self->periods, &self->capture->memory,
                                    &self->hitches)) {
        return false;
    }
    if (!find_level_frame(self)) {
        return false;
    }
    for (size_t i = 0; i < self->hitches.count; i++) {
        const weft_found_hitch *found = &self->hitches.items[i];
        self->free.end_frame = i + 1 < self->hitches.count ? found[1].hitch.frame : 0;
        if (!cost_hitch(self, found, visit, context)) {
            return false;
        }
        self->free.first_frame = WEFT_MAX(self->free.first_frame, found->hitch.frame + 1);
        if (!weft_batch_advance(task, i + 1, self->hitches.count)) {
            return false;
        }
    }
    return true;
}

static void release_costing(costing *self) {
    weft_snapshot_release(&self->snapshot);
    weft_findings_release(&self->findings, &self->capture->memory);
    weft_array_release(&self->capture->memory, &self->hitches);
}

bool weft_hitch_costs_visit(weft_batch_task *task, weft_hitch_cost_visitor *visit, void *context) {
    costing self = {.capture = task->capture, .recording = &task->capture->recording};
    const bool visited = cost_hitches(&self, task, visit, context);
    release_costing(&self);
    return visited;
}

bool weft_frame_summary(weft_capture *capture, uint64_t frame, char *out, size_t size) {
    costing self = {.capture = capture, .recording = &capture->recording};
    const bool explained = pin_frame(&self, frame) && explain_pinned(&self);
    weft_text_copy(out, size, explained ? self.findings.summary : "");
    release_costing(&self);
    return explained;
}
