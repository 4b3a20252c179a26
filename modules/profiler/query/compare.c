// Yuen's test on batch means, with Bonferroni's correction for the number of zones.
#include "query/compare.h"

#include "base/error.h"
#include "base/sort.h"

#include <math.h>

// The chance that any zone at all is flagged when nothing has changed.
static const double false_alarm_chance = 0.01;
// A smaller change in a frame's worth is never flagged: the clock's own cost varies as much.
static const double least_change_ns = 1000;
static const double quarter_turn = 1.57079632679489661923;

enum { TRIMMED_BATCHES_DIVISOR = 10 };

// The chance that |t| is below sqrt(degrees) * tan(angle). For whole degrees it is a finite series.
static double student_within(unsigned degrees, double angle) {
    const double cosine = cos(angle);
    double sum = 0, term = degrees % 2 ? cosine : 1;
    for (unsigned power = degrees % 2; power + 2 <= degrees; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    return degrees % 2 ? (angle + sin(angle) * sum) / quarter_turn : sin(angle) * sum;
}

double weft_student_critical(unsigned degrees, double probability) {
    double low = 0, high = quarter_turn;
    for (int step = 0; step < 48; step++) {
        const double middle = (low + high) / 2;
        *(1 - student_within(degrees, middle) > probability ? &low : &high) = middle;
    }
    return sqrt(degrees) * tan(low);
}

typedef struct batch_estimate {
    double ns;
    double variance; // of `ns` itself
    double degrees;
} batch_estimate;

static int compare_batch_times(const void *a, const void *b, void *context) {
    (void)context;
    return WEFT_ORDER(*(const double *)a, *(const double *)b);
}

// The trimmed mean. Its variance comes from the batches with each trimmed one replaced by the
// nearest that is left.
static batch_estimate estimate_from_batches(const double *batches, size_t count, bool trims) {
    double sorted[WEFT_PROFILE_BATCHES], scratch[WEFT_PROFILE_BATCHES];
    memcpy(sorted, batches, sizeof sorted);
    weft_sort(sorted, scratch, count, sizeof *sorted, compare_batch_times, NULL);
    const size_t cut = trims ? count / TRIMMED_BATCHES_DIVISOR : 0;
    const double left = (double)(count - 2 * cut);
    double sum = 0, clamped_sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        sum += i >= cut && i < count - cut ? sorted[i] : 0;
        clamped_sum += sorted[i] =
            WEFT_MAX(sorted[cut], WEFT_MIN(sorted[i], sorted[count - 1 - cut]));
    }
    for (size_t i = 0; i < count; i++) {
        const double distance = sorted[i] - clamped_sum / (double)count;
        squares += distance * distance;
    }
    return (batch_estimate){count ? sum / left : 0, left > 1 ? squares / (left * (left - 1)) : 0,
                            left - 1};
}

typedef struct profile_pair {
    const weft_profile *runs[2];
    double least_share, chance;
    double critical[2 * WEFT_PROFILE_BATCHES]; // by degrees of freedom; 0 until needed
} profile_pair;

static double noise_between(profile_pair *pair, batch_estimate a, batch_estimate b) {
    const double variance = a.variance + b.variance;
    if (variance <= 0) {
        return 0;
    }
    const double welch =
        variance * variance /
        (a.variance * a.variance / a.degrees + b.variance * b.variance / b.degrees);
    const unsigned degrees = (unsigned)WEFT_MAX(1, WEFT_MIN(welch + 1e-9, a.degrees + b.degrees));
    if (pair->critical[degrees] == 0) {
        pair->critical[degrees] = weft_student_critical(degrees, pair->chance);
    }
    return pair->critical[degrees] * sqrt(variance);
}

// Trimming would erase a zone that runs only now and then.
static bool runs_in_every_batch(const weft_profile *profile, const weft_profile_row *row) {
    for (size_t i = 0; row && i < profile->batches[row->gpu]; i++) {
        if (row->batch_ns[i] <= 0) {
            return false;
        }
    }
    return row != NULL;
}

// One of the rows may be NULL.
static weft_delta delta_of_rows(profile_pair *pair, const weft_profile_row *before,
                                const weft_profile_row *after) {
    const weft_profile_row *rows[] = {before, after}, *named = after ? after : before;
    const weft_profile *names = pair->runs[after != NULL];
    weft_delta delta = {.channel = weft_profile_text(names, named->channel),
                        .name = weft_profile_text(names, named->name),
                        .site = after ? after->site : 0,
                        .gpu = named->gpu,
                        .shift = !before ? WEFT_SHIFT_NEW : WEFT_SHIFT_VANISHED};
    const bool trims =
        runs_in_every_batch(pair->runs[0], before) && runs_in_every_batch(pair->runs[1], after);
    batch_estimate estimates[2] = {{0}};
    bool enough = true;
    for (int run = 0; run < 2; run++) {
        enough &= pair->runs[run]->frames[delta.gpu] >= WEFT_FEWEST_COMPARED_FRAMES;
        if (rows[run]) {
            const size_t batches = pair->runs[run]->batches[delta.gpu];
            estimates[run] = estimate_from_batches(rows[run]->batch_ns, batches, trims);
            delta.ns[run] = estimates[run].ns;
            delta.self_ns[run] = estimate_from_batches(rows[run]->batch_self_ns, batches, trims).ns;
            delta.calls[run] = rows[run]->calls;
        }
    }
    if (before && after && enough && !named->idle) {
        const double change = delta.ns[1] - delta.ns[0];
        delta.noise_ns = noise_between(pair, estimates[0], estimates[1]);
        const bool clear = fabs(change) > delta.noise_ns && fabs(change) >= least_change_ns &&
                           fabs(change) >= pair->least_share * delta.ns[0];
        delta.shift = !clear ? WEFT_SHIFT_SAME : change > 0 ? WEFT_SHIFT_SLOWER : WEFT_SHIFT_FASTER;
    } else if (before && after) {
        delta.shift = WEFT_SHIFT_UNJUDGED;
    }
    return delta;
}

static int compare_deltas(const void *left, const void *right, void *context) {
    const weft_delta *a = left, *b = right;
    (void)context;
    return a->shift != b->shift ? WEFT_ORDER(a->shift, b->shift)
                                : WEFT_ORDER(fabs(b->ns[1] - b->ns[0]), fabs(a->ns[1] - a->ns[0]));
}

bool weft_compare_profiles(weft_comparison *out, weft_memory *memory, const weft_profile *before,
                           const weft_profile *after, double least_percent) {
    const size_t tests = WEFT_MIN(before->rows.count, after->rows.count);
    profile_pair pair = {
        {before, after}, least_percent / 100, false_alarm_chance / (double)tests, {0}};
    out->zones.count = 0;
    memset(out->counts, 0, sizeof out->counts);
    if (!weft_array_reserve(memory, &out->zones, 2 * (before->rows.count + after->rows.count))) {
        return weft_fail("cannot compare: out of memory");
    }
    out->frames[0] = before->frames[0];
    out->frames[1] = after->frames[0];
    out->frame = delta_of_rows(&pair, &before->rows.items[WEFT_PROFILE_FRAME_ROW],
                               &after->rows.items[WEFT_PROFILE_FRAME_ROW]);
    out->gpu = delta_of_rows(&pair, &before->rows.items[WEFT_PROFILE_GPU_ROW],
                             &after->rows.items[WEFT_PROFILE_GPU_ROW]);
    for (size_t i = WEFT_PROFILE_FIRST_ZONE; i < after->rows.count; i++) {
        const weft_profile_row *row = &after->rows.items[i];
        out->zones.items[out->zones.count++] =
            delta_of_rows(&pair, weft_profile_match(before, after, row), row);
    }
    for (size_t i = WEFT_PROFILE_FIRST_ZONE; i < before->rows.count; i++) {
        if (!weft_profile_match(after, before, &before->rows.items[i])) {
            out->zones.items[out->zones.count++] =
                delta_of_rows(&pair, &before->rows.items[i], NULL);
        }
    }
    for (size_t i = 0; i < out->zones.count; i++) {
        out->counts[out->zones.items[i].shift]++;
    }
    return weft_array_sort(memory, &out->zones, compare_deltas, NULL);
}

size_t weft_comparison_slower(const weft_comparison *comparison) {
    return comparison->counts[WEFT_SHIFT_SLOWER] + (comparison->frame.shift == WEFT_SHIFT_SLOWER) +
           (comparison->gpu.shift == WEFT_SHIFT_SLOWER);
}
