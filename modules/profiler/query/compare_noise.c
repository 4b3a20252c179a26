// Noise comes from the differences between runs where there are enough of them. Otherwise it comes
// from the batches, with an allowance for how whole runs differ.
#include "query/compare_noise.h"

#include <math.h>

enum { FEWEST_WITNESSES = 5, LEAST_WITNESS_NS = 1000 };

// A shared change beyond this is taken for the program's.
static const double largest_drift = 0.3;
// Of a normal distribution, the deviation over the median distance from the middle.
static const double deviations_per_median = 1.4826;

// Each side's runs as one, batch by batch, and how the runs differ.
typedef struct merged_runs {
    weft_series sides[2];
    bool trims;
    double levels[2];
    double relative_variance; // between the runs of one side, as a share of its level
} merged_runs;

static merged_runs merge_side_runs(const weft_course *course, const weft_profile *owner,
                                   const weft_profile_row *row, weft_reading reading, bool trims) {
    merged_runs merged = {.trims = trims};
    double sums[2][2] = {{0}}, squares[2][2] = {{0}}; // by trimming, and then by side
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < course->counts[side]; i++) {
            const weft_series series =
                weft_course_series(&weft_course_side(course, side)[i], owner, row, reading);
            // Trimming would erase a zone that runs only now and then.
            merged.trims &= !weft_series_has_zero(&series);
            merged.sides[side].count = series.count;
            for (size_t batch = 0; batch < series.count; batch++) {
                merged.sides[side].values[batch] +=
                    series.values[batch] / (double)course->counts[side];
                merged.sides[side].weights[batch] += series.weights[batch];
            }
            for (int trimmed = 0; trimmed <= trims; trimmed++) {
                const double level = weft_series_level(&series, trimmed);
                sums[trimmed][side] += level;
                squares[trimmed][side] += level * level;
            }
        }
    }
    for (int side = 0; side < 2; side++) {
        const double count = (double)course->counts[side];
        const double level = merged.levels[side] = sums[merged.trims][side] / count;
        if (count > 1 && level > 0) {
            const double excess = squares[merged.trims][side] / (level * level) - count;
            merged.relative_variance += WEFT_MAX(excess, 0) / (double)(course->runs.count - 2);
        }
    }
    return merged;
}

// Times the deviation of one run as a share of its level, it gives the error of the difference.
static double scale_of_error(const weft_course *course, const double levels[2]) {
    return hypot(levels[0] / sqrt((double)course->counts[0]),
                 levels[1] / sqrt((double)course->counts[1]));
}

// One row's reading, for taking from each run in turn.
typedef struct row_reader {
    const weft_course *course;
    const weft_profile *owner;
    const weft_profile_row *row;
    weft_reading reading;
    const merged_runs *merged;
} row_reader;

// Other programs disturb a run in spells, so its best frames are read where it was quietest: in the
// quarter of its batches that lie lowest against the course of all the runs.
static double level_of_run(const row_reader *reader, const weft_batched_run *run) {
    const weft_series *sides = reader->merged->sides;
    weft_series series = weft_course_series(run, reader->owner, reader->row, reader->reading);
    if (reader->reading != WEFT_READING_BEST || !reader->merged->trims) {
        return weft_series_level(&series, reader->merged->trims);
    }
    double usual = 0;
    for (size_t batch = 0; batch < series.count; batch++) {
        const double course = (sides[0].values[batch] + sides[1].values[batch]) / 2;
        series.values[batch] /= course;
        usual += course / (double)series.count;
    }
    return usual * weft_series_lowest_quarter(&series);
}

// Runs that were taken in turns share the machine's slow changes, which then cancel in the ratio of
// each run after to the one before it. Returns the deviation of one run that those ratios imply.
static double deviation_in_turns(const row_reader *reader) {
    const size_t count = reader->course->counts[0];
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        const double before = level_of_run(reader, &weft_course_side(reader->course, 0)[i]);
        const double after = level_of_run(reader, &weft_course_side(reader->course, 1)[i]);
        if (before <= 0 || after <= 0) {
            return INFINITY;
        }
        const double change = log(after / before);
        sum += change;
        squares += change * change;
    }
    return sqrt(WEFT_MAX(squares - sum * sum / (double)count, 0) / (double)(count - 1) / 2);
}

// How the runs lie about the means of their sides. A level counts as a share of its side's mean.
typedef struct run_moments {
    double levels[2], paces[2];                   // the means
    double level_squares, pace_squares, products; // sums over all the runs
} run_moments;

static run_moments moments_of_runs(const row_reader *reader) {
    run_moments moments = {0};
    for (int side = 0; side < 2; side++) {
        const double count = (double)reader->course->counts[side];
        double level = 0, pace = 0, level_squares = 0, pace_squares = 0, products = 0;
        for (size_t i = 0; i < reader->course->counts[side]; i++) {
            const weft_batched_run *run = &weft_course_side(reader->course, side)[i];
            const double own = level_of_run(reader, run);
            level += own / count;
            pace += run->pace / count;
            level_squares += own * own;
            pace_squares += run->pace * run->pace;
            products += own * run->pace;
        }
        moments.levels[side] = level;
        moments.paces[side] = pace;
        if (level > 0) {
            moments.level_squares += WEFT_MAX(level_squares / (level * level) - count, 0);
            moments.pace_squares += WEFT_MAX(pace_squares - count * pace * pace, 0);
            moments.products += products / level - count * pace;
        }
    }
    return moments;
}

// A row that is slower in just those runs in which all the zones are says so about the machine. A
// line is fitted through that, and only what is left over counts as noise.
static void allow_for_pace(weft_evidence *evidence, const weft_course *course,
                           const run_moments *moments, double scale) {
    if (moments->pace_squares < 1e-9) {
        return;
    }
    const double slope = moments->products / moments->pace_squares;
    const double left = WEFT_MAX(moments->level_squares - slope * moments->products, 0);
    const double shift = moments->paces[1] - moments->paces[0];
    const double reach = shift * moments->levels[0] / sqrt(moments->pace_squares);
    evidence->paced_degrees = (unsigned)course->runs.count - 3;
    evidence->paced_error = sqrt(left / evidence->paced_degrees) * hypot(scale, reach);
    evidence->paced_drift = moments->levels[0] * expm1(WEFT_MIN(slope * shift, 20));
}

static weft_evidence evidence_of_runs(const row_reader *reader) {
    const weft_course *course = reader->course;
    const run_moments moments = moments_of_runs(reader);
    const unsigned degrees = (unsigned)course->runs.count - 2;
    const double deviation = sqrt(moments.level_squares / degrees);
    const double scale = scale_of_error(course, moments.levels);
    weft_evidence evidence = {.levels = {moments.levels[0], moments.levels[1]},
                              .error = deviation * scale,
                              .degrees = degrees,
                              .run_spread = deviation * moments.levels[0]};
    if (course->counts[0] == course->counts[1]) {
        evidence.turn_error = deviation_in_turns(reader) * scale;
        evidence.turn_degrees = isfinite(evidence.turn_error) ? (unsigned)course->counts[0] - 1 : 0;
    }
    if (reader->reading == WEFT_READING_BEST) {
        allow_for_pace(&evidence, course, &moments, scale);
    }
    return evidence;
}

static weft_estimate estimate_from_batches(const weft_course *course, const merged_runs *merged) {
    return course->paired ? weft_estimate_paired(merged->sides, merged->trims)
                          : weft_estimate_unpaired(merged->sides, merged->trims);
}

// A change that sets in at one point scatters the batches too, but unlike noise it makes few jumps.
static double jumpy_scatter(const weft_estimate *estimate) {
    return WEFT_MIN(estimate->scatter, 3 * estimate->jump);
}

// A share of this, added to the error of a difference, is that much error in the ratio's logarithm.
static double logarithmic_mean(const double levels[2]) {
    const double low = WEFT_MIN(levels[0], levels[1]), high = WEFT_MAX(levels[0], levels[1]);
    return low > 0 && high > 1.001 * low ? (high - low) / log(high / low) : low;
}

weft_evidence weft_evidence_gather(const weft_course *course, const weft_unrest *unrest,
                                   const weft_profile *owner, const weft_profile_row *row,
                                   weft_reading reading, bool trims) {
    const merged_runs merged = merge_side_runs(course, owner, row, reading, trims);
    if (course->runs.count >= WEFT_FEWEST_TELLING_RUNS) {
        return evidence_of_runs(&(row_reader){course, owner, row, reading, &merged});
    }
    const weft_estimate estimate = estimate_from_batches(course, &merged);
    weft_evidence evidence = {.levels = {estimate.levels[0], estimate.levels[1]},
                              .error = estimate.error,
                              .degrees = (unsigned)WEFT_MAX(1, estimate.degrees + 1e-9)};
    if (reading != WEFT_READING_CALLS) {
        const double level = logarithmic_mean(estimate.levels);
        // Noise that lasts from batch to batch can last for a whole run, and no mean removes it.
        // A zone's best frames can look steady in a run that is slow throughout.
        const double usual = reading == WEFT_READING_BEST ? unrest->scatter : 0;
        const double wander = sqrt(unrest->persistence) * WEFT_MAX(jumpy_scatter(&estimate), usual);
        const double allowance = hypot(unrest->spread, wander);
        evidence.error = hypot(estimate.error, allowance * level);
        evidence.drift = unrest->drift * estimate.levels[0];
    }
    const double between_runs =
        sqrt(merged.relative_variance) * scale_of_error(course, merged.levels);
    evidence.error = WEFT_MAX(evidence.error, between_runs);
    return evidence;
}

// What each zone says, in columns of `capacity` values, with one more column for sorting.
enum { CHANGES, ERRORS, SCATTERS, PERSISTENCES, SCRATCH, WITNESS_COLUMNS };

static bool is_witness(const weft_profile_row *row, const merged_runs *merged) {
    return !row->idle && merged->trims &&
           WEFT_MIN(merged->levels[0], merged->levels[1]) >= LEAST_WITNESS_NS;
}

// Self times are used, so that one slow zone does not speak again through each of its callers.
static size_t hear_witnesses(const weft_course *course, double *columns[WITNESS_COLUMNS]) {
    const weft_profile *first = course->runs.items[0].profile;
    size_t count = 0;
    for (size_t i = WEFT_PROFILE_FIRST_ZONE; i < first->rows.count; i++) {
        const weft_profile_row *row = &first->rows.items[i];
        const merged_runs merged = merge_side_runs(course, first, row, WEFT_READING_SELF, true);
        if (!is_witness(row, &merged)) {
            continue;
        }
        const weft_estimate estimate = estimate_from_batches(course, &merged);
        columns[CHANGES][count] = log(estimate.levels[1] / estimate.levels[0]);
        columns[ERRORS][count] = estimate.error / estimate.levels[1];
        columns[SCATTERS][count] = jumpy_scatter(&estimate);
        columns[PERSISTENCES][count++] = estimate.persistence;
    }
    return count;
}

static weft_unrest unrest_of_witnesses(double *columns[WITNESS_COLUMNS], size_t count) {
    double *scratch = columns[SCRATCH];
    weft_unrest unrest = {.scatter = weft_median(columns[SCATTERS], scratch, count)};
    // Noise that does not last at all still shows this much persistence now and then.
    const double by_chance = 2 / sqrt((double)(WEFT_BATCHES * count));
    const double persistence = weft_median(columns[PERSISTENCES], scratch, count);
    unrest.persistence = persistence > by_chance ? persistence : 0;
    if (count < FEWEST_WITNESSES) {
        return unrest;
    }
    const double shared = weft_median(columns[CHANGES], scratch, count);
    for (size_t i = 0; i < count; i++) {
        columns[CHANGES][i] = fabs(columns[CHANGES][i] - shared);
    }
    const double spread = deviations_per_median * weft_median(columns[CHANGES], scratch, count);
    // Zones differ by their own errors too, and some have more than the usual one.
    const double explained = 1.5 * weft_median(columns[ERRORS], scratch, count);
    // A machine that is steady within each run is not believed to differ much between them.
    unrest.spread = sqrt(WEFT_MAX(spread * spread - explained * explained, 0));
    unrest.spread = WEFT_MIN(unrest.spread, 2 * unrest.scatter);
    const double most = WEFT_MIN(largest_drift, 10 * unrest.scatter);
    unrest.drift = fabs(shared) <= log1p(most) ? expm1(shared) : 0;
    return unrest;
}

static void measure_paces(weft_course *course) {
    const weft_profile *first = course->runs.items[0].profile;
    size_t count = 0;
    for (size_t i = WEFT_PROFILE_FIRST_ZONE; i < first->rows.count; i++) {
        const weft_profile_row *row = &first->rows.items[i];
        const merged_runs merged = merge_side_runs(course, first, row, WEFT_READING_SELF, true);
        if (row->gpu || !is_witness(row, &merged)) {
            continue;
        }
        const row_reader reader = {course, first, row, WEFT_READING_SELF, &merged};
        for (size_t at = 0; at < course->runs.count; at++) {
            weft_batched_run *run = &course->runs.items[at];
            run->pace += log(level_of_run(&reader, run) / merged.levels[0]);
        }
        count++;
    }
    for (size_t at = 0; at < course->runs.count; at++) {
        weft_batched_run *run = &course->runs.items[at];
        run->pace = count < FEWEST_WITNESSES ? 0 : run->pace / (double)count;
    }
}

bool weft_unrest_measure(weft_unrest *out, weft_memory *memory, weft_course *course) {
    *out = (weft_unrest){0};
    if (course->runs.count >= WEFT_FEWEST_TELLING_RUNS) {
        measure_paces(course);
        return true;
    }
    const size_t capacity = course->runs.items[0].profile->rows.count;
    const size_t size = WITNESS_COLUMNS * capacity * sizeof(double);
    double *values = weft_memory_allocate(memory, size);
    if (!values) {
        return false;
    }
    double *columns[WITNESS_COLUMNS];
    for (size_t i = 0; i < WITNESS_COLUMNS; i++) {
        columns[i] = values + i * capacity;
    }
    const size_t count = hear_witnesses(course, columns);
    if (count) {
        *out = unrest_of_witnesses(columns, count);
    }
    weft_memory_release(memory, values, size);
    return true;
}
