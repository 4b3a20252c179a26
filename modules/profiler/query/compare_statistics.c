// Trimmed means of batches, paired and unpaired, and Student's distribution.
#include "query/compare_statistics.h"

#include "base/compiler.h"
#include "base/sort.h"

#include <math.h>
#include <string.h>

static const double quarter_turn = 1.57079632679489661923;

enum { TRIMMED_BATCHES_DIVISOR = 10, FEWEST_TELLING_BATCHES = 3 };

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

static int compare_doubles(const void *a, const void *b, void *context) {
    (void)context;
    return WEFT_ORDER(*(const double *)a, *(const double *)b);
}

double weft_median(double *values, double *scratch, size_t count) {
    weft_sort(values, scratch, count, sizeof *values, compare_doubles, NULL);
    return count ? (values[(count - 1) / 2] + values[count / 2]) / 2 : 0;
}

bool weft_series_has_zero(const weft_series *series) {
    for (size_t i = 0; i < series->count; i++) {
        if (series->values[i] <= 0) {
            return true;
        }
    }
    return !series->count;
}

// The batches that trimming leaves, and the range of their keys.
typedef struct kept_batches {
    size_t order[WEFT_BATCHES], first, count;
    double low, high;
} kept_batches;

static int compare_batch_keys(const void *a, const void *b, void *keys) {
    return compare_doubles((double *)keys + *(const size_t *)a, (double *)keys + *(const size_t *)b,
                           NULL);
}

static kept_batches trim_batches(const double *keys, size_t count, bool trims) {
    kept_batches kept = {.first = trims ? count / TRIMMED_BATCHES_DIVISOR : 0};
    kept.count = count - 2 * kept.first;
    size_t scratch[WEFT_BATCHES];
    for (size_t i = 0; i < count; i++) {
        kept.order[i] = i;
    }
    weft_sort(kept.order, scratch, count, sizeof *scratch, compare_batch_keys, (void *)keys);
    if (count) {
        kept.low = keys[kept.order[kept.first]];
        kept.high = keys[kept.order[kept.first + kept.count - 1]];
    }
    return kept;
}

static double mean_of_kept(const weft_series *series, const kept_batches *kept) {
    double sum = 0, weight = 0;
    for (size_t i = kept->first; i < kept->first + kept->count; i++) {
        sum += series->values[kept->order[i]] * series->weights[kept->order[i]];
        weight += series->weights[kept->order[i]];
    }
    return weight > 0 ? sum / weight : 0;
}

double weft_series_level(const weft_series *series, bool trims) {
    const kept_batches kept = trim_batches(series->values, series->count, trims);
    return mean_of_kept(series, &kept);
}

double weft_series_lowest_quarter(const weft_series *series) {
    kept_batches kept = trim_batches(series->values, series->count, false);
    kept.count = (kept.count + 3) / 4;
    return mean_of_kept(series, &kept);
}

// How a row of deviations spreads about its mean.
typedef struct batch_spread {
    double squares, neighbours; // sums of each one times itself, and times the next
    double jump;
} batch_spread;

static batch_spread spread_of(const double *deviations, size_t count) {
    double mean = 0, jumps[WEFT_BATCHES], scratch[WEFT_BATCHES];
    for (size_t i = 0; i < count; i++) {
        mean += deviations[i] / (double)count;
    }
    batch_spread spread = {0};
    for (size_t i = 0; i < count; i++) {
        spread.squares += (deviations[i] - mean) * (deviations[i] - mean);
        if (i) {
            spread.neighbours += (deviations[i] - mean) * (deviations[i - 1] - mean);
            jumps[i - 1] = fabs(deviations[i] - deviations[i - 1]);
        }
    }
    spread.jump = count ? weft_median(jumps, scratch, count - 1) : 0;
    return spread;
}

weft_estimate weft_estimate_unpaired(const weft_series sides[2], bool trims) {
    weft_estimate estimate = {0};
    double variance = 0, welch = 0, squares = 0, neighbours = 0;
    for (int side = 0; side < 2; side++) {
        const weft_series *series = &sides[side];
        const kept_batches kept = trim_batches(series->values, series->count, trims);
        const double level = estimate.levels[side] = mean_of_kept(series, &kept);
        const double left = (double)kept.count;
        if (kept.count < 2 || level <= 0) {
            continue;
        }
        // Each trimmed batch is replaced by the nearest that is left.
        double deviations[WEFT_BATCHES];
        for (size_t i = 0; i < series->count; i++) {
            deviations[i] = WEFT_MAX(kept.low, WEFT_MIN(series->values[i], kept.high)) - level;
        }
        const batch_spread spread = spread_of(deviations, series->count);
        const double own = spread.squares / (left * (left - 1));
        variance += own;
        welch += own * own / (left - 1);
        squares += spread.squares / (level * level);
        neighbours += spread.neighbours / (level * level);
        estimate.scatter = hypot(estimate.scatter, sqrt(own * left) / level);
        estimate.jump = hypot(estimate.jump, spread.jump / level);
    }
    estimate.error = sqrt(variance);
    estimate.degrees = welch > 0 ? variance * variance / welch : WEFT_BATCHES - 1;
    estimate.persistence = squares > 0 ? neighbours / squares : 0;
    return estimate;
}

weft_estimate weft_estimate_paired(const weft_series sides[2], bool trims) {
    const size_t count = sides[0].count;
    const double *before = sides[0].values, *after = sides[1].values;
    double ratios[WEFT_BATCHES] = {0};
    for (size_t i = 0; trims && i < count; i++) {
        ratios[i] = after[i] / before[i];
    }
    const kept_batches kept = trim_batches(ratios, count, trims);
    weft_estimate estimate = {
        .levels = {mean_of_kept(&sides[0], &kept), mean_of_kept(&sides[1], &kept)},
        .degrees = WEFT_BATCHES - 1};
    if (estimate.levels[0] <= 0 || estimate.levels[1] <= 0) {
        return weft_estimate_unpaired(sides, trims);
    }
    const double ratio = estimate.levels[1] / estimate.levels[0];
    double deviations[WEFT_BATCHES] = {0}, sizes = 0, squared_sizes = 0;
    for (size_t i = 0; i < count; i++) {
        // A trimmed batch counts with the nearest ratio that is left, and without its hitch.
        const double size = trims ? WEFT_MIN(before[i], after[i] / ratio) : before[i];
        const double clamped = WEFT_MAX(kept.low, WEFT_MIN(ratios[i], kept.high));
        deviations[i] = trims ? size * (clamped - ratio) : after[i] - ratio * before[i];
        sizes += size;
        squared_sizes += size * size;
    }
    // Where a few batches hold nearly all of the time, the others say little about the ratio. With
    // only one or two, all that is known of the noise is the change itself.
    const double left = (double)kept.count;
    const double telling = sizes * sizes / squared_sizes * left / (double)count;
    if (telling < FEWEST_TELLING_BATCHES) {
        estimate.error = fabs(estimate.levels[1] - estimate.levels[0]);
        return estimate;
    }
    const batch_spread spread = spread_of(deviations, count);
    estimate.degrees = telling - 1;
    estimate.error = sqrt(spread.squares * telling / (telling - 1)) / left;
    estimate.scatter = estimate.error * sqrt(left) / estimate.levels[1];
    estimate.jump = spread.jump / estimate.levels[1];
    estimate.persistence = spread.squares > 0 ? spread.neighbours / spread.squares : 0;
    return estimate;
}
