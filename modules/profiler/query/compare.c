// Gives each row its verdict, from its time, its best frames and its calls.
#include "query/compare.h"

#include "base/error.h"
#include "base/sort.h"

#include <math.h>

// The chance that one measure flags any row at all, either way, when nothing has changed. With few
// runs the noise is partly a guess, so less is risked.
static const double false_alarm_chance = 0.04, guessed_alarm_chance = 0.02;
// The bounds that "same" rests on are each wrong with half of this chance.
static const double bound_chance = 0.1;
// A smaller change in a frame's worth is never flagged: the clock's own cost varies as much.
static const double least_change_ns = 1000;

// A test's level is its chance of a false alarm, as the number of times that the whole chance was
// divided by the root of 2. The last level is that of the bounds.
typedef unsigned test_level;
enum { MOST_DEGREES = 30, BOUND = 48 };

typedef struct row_judge {
    const weft_course *course;
    weft_unrest unrest;
    double least_share, chance;
    double zone_count, all_self_ns, all_ns;      // of the first run after
    float critical[BOUND + 1][MOST_DEGREES + 1]; // 0 until needed
} row_judge;

static double critical_of(row_judge *judge, test_level level, unsigned degrees) {
    degrees = WEFT_MIN(degrees, MOST_DEGREES);
    float *critical = &judge->critical[level][degrees];
    if (*critical == 0) {
        const double chance = level == BOUND ? bound_chance : judge->chance / exp2(level / 2.0);
        *critical = (float)weft_student_critical(degrees, chance);
    }
    return *critical;
}

static double margin_of(row_judge *judge, const weft_evidence *evidence, test_level level) {
    const double margin = critical_of(judge, level, evidence->degrees) * evidence->error;
    if (!evidence->turn_degrees) {
        return margin;
    }
    return WEFT_MIN(margin,
                    critical_of(judge, level, evidence->turn_degrees) * evidence->turn_error);
}

static double change_in(const weft_evidence *evidence) {
    return evidence->levels[1] - evidence->levels[0];
}

// The machine's drift can explain only a change in its own direction.
static double drift_towards(const weft_evidence *evidence, double drift) {
    return drift * change_in(evidence) > 0 ? fabs(drift) : 0;
}

static double noise_in(row_judge *judge, const weft_evidence *evidence, test_level level) {
    const double noise =
        margin_of(judge, evidence, level) + drift_towards(evidence, evidence->drift);
    if (!evidence->paced_degrees) {
        return noise;
    }
    const double margin =
        critical_of(judge, level, evidence->paced_degrees) * evidence->paced_error;
    return WEFT_MIN(noise, margin + drift_towards(evidence, evidence->paced_drift));
}

// The largest change that the evidence leaves possible, up for a `sign` of 1 and down for -1.
static double bound_of(row_judge *judge, const weft_evidence *evidence, double sign) {
    return sign * change_in(evidence) + margin_of(judge, evidence, BOUND) +
           WEFT_MAX(-sign * evidence->drift, 0);
}

static weft_shift shift_in(row_judge *judge, const weft_evidence *evidence, test_level level,
                           double least) {
    const double change = change_in(evidence);
    least = WEFT_MAX(least, judge->least_share * evidence->levels[0]);
    if (fabs(change) > noise_in(judge, evidence, level) && fabs(change) >= least) {
        return change > 0 ? WEFT_SHIFT_SLOWER : WEFT_SHIFT_FASTER;
    }
    const double reach = WEFT_MAX(bound_of(judge, evidence, 1), bound_of(judge, evidence, -1));
    return reach <= least ? WEFT_SHIFT_SAME : WEFT_SHIFT_UNDECIDED;
}

static double self_time_of_row(const weft_profile *owner, const weft_profile_row *row) {
    double self_ns = 0;
    for (size_t bin = 0; bin < owner->bin_count; bin++) {
        self_ns += (double)row->bins[bin].self_ns;
    }
    return self_ns;
}

// The chance is shared out by how much each row matters, and mostly by self time: that is where a
// slowdown has its source.
static test_level level_of_row(const row_judge *judge, const weft_profile *owner,
                               const weft_profile_row *row) {
    double share = 0.1;
    if (row - owner->rows.items >= WEFT_PROFILE_FIRST_ZONE) {
        share = 0.6 * self_time_of_row(owner, row) / judge->all_self_ns +
                0.15 * row->total_ns / judge->all_ns + 0.05 / judge->zone_count;
    }
    return (test_level)WEFT_MAX(0, WEFT_MIN(round(-2 * log2(share)), BOUND - 1));
}

static bool is_flagged(weft_shift shift) {
    return shift == WEFT_SHIFT_SLOWER || shift == WEFT_SHIFT_FASTER;
}

// Other programs only ever add time, so the best frame of each batch shows a change that they would
// hide. Work that is only spread more evenly changes it too, so the mean has to agree.
static void consult_best_frames(row_judge *judge, const weft_profile *owner,
                                const weft_profile_row *row, weft_delta *delta) {
    const weft_evidence best =
        weft_evidence_gather(judge->course, &judge->unrest, owner, row, WEFT_READING_BEST, true);
    const weft_evidence every_best =
        weft_evidence_gather(judge->course, &judge->unrest, owner, row, WEFT_READING_BEST, false);
    const weft_evidence mean =
        weft_evidence_gather(judge->course, &judge->unrest, owner, row, WEFT_READING_TIME, false);
    if (every_best.levels[0] > mean.levels[0] * 1.001 ||
        every_best.levels[1] > mean.levels[1] * 1.001) {
        return; // it does not run in every frame
    }
    const test_level level = level_of_row(judge, owner, row);
    const double least = WEFT_MAX(least_change_ns, judge->least_share * delta->ns[0]);
    const double sign = change_in(&best) > 0 ? 1 : -1;
    const weft_shift shift = shift_in(judge, &best, level, least_change_ns);
    // A slow stretch can be short enough to be trimmed away. Unlike a hitch, it has no good frame.
    const double stretch_ns = WEFT_MIN(change_in(&every_best), change_in(&mean));
    delta->worst_ns = WEFT_MAX(delta->worst_ns, stretch_ns);
    if (stretch_ns > least) {
        delta->shift = WEFT_SHIFT_UNDECIDED;
    }
    if (delta->shift == WEFT_SHIFT_UNDECIDED && is_flagged(shift) &&
        bound_of(judge, &mean, sign) >= least) {
        delta->shift = shift;
        delta->decided_by = WEFT_READING_BEST;
        memcpy(delta->best_ns, best.levels, sizeof best.levels);
        delta->best_noise_ns = noise_in(judge, &best, level);
    }
}

// More calls make a zone slower unless its time says otherwise: they may only be smaller ones.
static void consult_calls(weft_delta *delta) {
    const double sign = delta->calls_shift == WEFT_SHIFT_SLOWER ? 1 : -1;
    if (delta->shift == WEFT_SHIFT_UNDECIDED && is_flagged(delta->calls_shift) &&
        sign * (delta->ns[1] - delta->ns[0]) >= least_change_ns) {
        delta->shift = delta->calls_shift;
        delta->decided_by = WEFT_READING_CALLS;
    }
}

static bool has_enough_frames(const weft_course *course, bool gpu) {
    for (size_t i = 0; i < course->runs.count; i++) {
        const weft_batched_run *run = &course->runs.items[i];
        if (run->frames[gpu] < WEFT_FEWEST_COMPARED_FRAMES || run->batches[gpu] < 2) {
            return false;
        }
    }
    return true;
}

static bool was_switched_off(const weft_course *course, const char *channel) {
    for (size_t i = 0; i < course->runs.count; i++) {
        if (weft_profile_lacks_channel(course->runs.items[i].profile, channel)) {
            return true;
        }
    }
    return false;
}

static bool was_muted(const weft_course *course, const weft_delta *delta) {
    for (size_t i = 0; i < course->runs.count; i++) {
        if (weft_profile_lacks_zone(course->runs.items[i].profile, delta->channel, delta->name)) {
            return true;
        }
    }
    return false;
}

static weft_delta delta_of_row(row_judge *judge, const weft_profile *owner,
                               const weft_profile_row *row) {
    const weft_course *course = judge->course;
    const weft_unrest *unrest = &judge->unrest;
    const weft_evidence time =
        weft_evidence_gather(course, unrest, owner, row, WEFT_READING_TIME, true);
    const weft_evidence self =
        weft_evidence_gather(course, unrest, owner, row, WEFT_READING_SELF, true);
    const weft_evidence calls =
        weft_evidence_gather(course, unrest, owner, row, WEFT_READING_CALLS, false);
    weft_delta delta = {.channel = weft_profile_text(owner, row->channel),
                        .name = weft_profile_text(owner, row->name),
                        .shown = weft_profile_text(owner, row->shown),
                        .site = owner == weft_course_side(course, 1)->profile ? row->site : 0,
                        .zone = row - owner->rows.items >= WEFT_PROFILE_FIRST_ZONE,
                        .gpu = row->gpu,
                        .idle = row->idle,
                        .shift = WEFT_SHIFT_UNJUDGED,
                        .calls_shift = WEFT_SHIFT_UNJUDGED,
                        .ns = {time.levels[0], time.levels[1]},
                        .self_ns = {self.levels[0], self.levels[1]},
                        .calls = {calls.levels[0], calls.levels[1]}};
    delta.switched_off = delta.zone && was_switched_off(course, delta.channel);
    delta.muted = delta.zone && was_muted(course, &delta);
    if (delta.switched_off || delta.muted) {
        return delta;
    }
    const bool ran[] = {delta.ns[0] + delta.calls[0] > 0, delta.ns[1] + delta.calls[1] > 0};
    if (delta.zone && ran[0] != ran[1]) {
        delta.shift = ran[1] ? WEFT_SHIFT_NEW : WEFT_SHIFT_VANISHED;
        return delta;
    }
    if (row->idle || (delta.zone && !ran[0]) || !has_enough_frames(course, row->gpu)) {
        return delta;
    }
    const test_level level = level_of_row(judge, owner, row);
    delta.shift = shift_in(judge, &time, level, least_change_ns);
    delta.noise_ns = noise_in(judge, &time, level);
    // A side that looks faster only by chance earns no credit for it.
    const double least_worst_ns =
        delta.shift == WEFT_SHIFT_UNDECIDED ? margin_of(judge, &time, BOUND) : 0;
    delta.worst_ns = WEFT_MAX(bound_of(judge, &time, 1), least_worst_ns);
    delta.run_spread_ns = time.run_spread;
    if (course->paired && !is_flagged(delta.shift)) {
        consult_best_frames(judge, owner, row, &delta);
    }
    if (delta.zone) {
        delta.calls_shift = shift_in(judge, &calls, level, 1e-9 * calls.levels[0]);
        consult_calls(&delta);
    }
    return delta;
}

// The runs after come first, so that a zone has its site in the newest catalog.
static const weft_profile *profile_in_turn(const weft_course *course, size_t turn) {
    return course->runs.items[(turn + course->counts[0]) % course->runs.count].profile;
}

static bool is_in_earlier_turn(const weft_course *course, size_t turn,
                               const weft_profile_row *row) {
    for (size_t i = 0; i < turn; i++) {
        if (weft_profile_match(profile_in_turn(course, i), profile_in_turn(course, turn), row)) {
            return true;
        }
    }
    return false;
}

static bool judge_zones(row_judge *judge, weft_comparison *out, weft_memory *memory) {
    for (size_t turn = 0; turn < judge->course->runs.count; turn++) {
        const weft_profile *owner = profile_in_turn(judge->course, turn);
        for (size_t i = WEFT_PROFILE_FIRST_ZONE; i < owner->rows.count; i++) {
            if (is_in_earlier_turn(judge->course, turn, &owner->rows.items[i])) {
                continue;
            }
            const weft_delta delta = delta_of_row(judge, owner, &owner->rows.items[i]);
            if (!weft_array_append(memory, &out->zones, delta)) {
                return false;
            }
            out->counts[delta.shift]++;
        }
    }
    return true;
}

static void weigh_zones(row_judge *judge, const weft_profile *profile) {
    judge->zone_count = judge->all_self_ns = judge->all_ns = 1;
    for (size_t i = WEFT_PROFILE_FIRST_ZONE; i < profile->rows.count; i++) {
        const weft_profile_row *row = &profile->rows.items[i];
        if (!row->idle) {
            judge->zone_count++;
            judge->all_self_ns += self_time_of_row(profile, row);
            judge->all_ns += row->total_ns;
        }
    }
}

static void count_frames(weft_comparison *out) {
    for (int side = 0; side < 2; side++) {
        out->runs[side] = out->course.counts[side];
        for (size_t i = 0; i < out->runs[side]; i++) {
            const weft_batched_run *run = &weft_course_side(&out->course, side)[i];
            out->frames[side] += run->profile->frames[0];
            out->compared_frames[side] += run->frames[0];
        }
    }
    out->paired = out->course.paired;
}

static int compare_deltas(const void *left, const void *right, void *context) {
    const weft_delta *a = left, *b = right;
    (void)context;
    return a->shift != b->shift ? WEFT_ORDER(a->shift, b->shift)
                                : WEFT_ORDER(fabs(b->ns[1] - b->ns[0]), fabs(a->ns[1] - a->ns[0]));
}

static bool judge_runs(weft_comparison *out, weft_memory *memory, weft_runs before, weft_runs after,
                       double least_percent) {
    row_judge judge = {.course = &out->course, .least_share = least_percent / 100};
    if (!weft_course_plan(&out->course, memory, before, after)) {
        return false;
    }
    if (!weft_unrest_measure(&judge.unrest, memory, &out->course)) {
        return false;
    }
    const bool is_guessed = out->course.runs.count < WEFT_FEWEST_TELLING_RUNS;
    judge.chance = is_guessed ? guessed_alarm_chance : false_alarm_chance;
    weigh_zones(&judge, after.items);
    count_frames(out);
    out->frame =
        delta_of_row(&judge, after.items, &after.items->rows.items[WEFT_PROFILE_FRAME_ROW]);
    out->gpu = delta_of_row(&judge, after.items, &after.items->rows.items[WEFT_PROFILE_GPU_ROW]);
    if (!judge_zones(&judge, out, memory)) {
        return false;
    }
    if (!weft_array_sort(memory, &out->zones, compare_deltas, NULL)) {
        return false;
    }
    weft_comparison_conclude(out, least_percent);
    return !out->reasons.failed;
}

bool weft_compare_runs(weft_comparison *out, weft_memory *memory, weft_runs before, weft_runs after,
                       double least_percent) {
    *out = (weft_comparison){.zones = out->zones,
                             .reasons = {.memory = memory, .bytes = out->reasons.bytes},
                             .course = out->course};
    out->zones.count = out->reasons.bytes.count = 0;
    return judge_runs(out, memory, before, after, least_percent) ||
           weft_fail("cannot compare: out of memory");
}

void weft_comparison_release(weft_comparison *comparison) {
    weft_memory *memory = comparison->reasons.memory;
    if (memory) {
        weft_array_release(memory, &comparison->zones);
        weft_array_release(memory, &comparison->course.runs);
        weft_buffer_release(&comparison->reasons);
    }
    *comparison = (weft_comparison){0};
}
