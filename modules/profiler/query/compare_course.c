// Lines runs up by how their largest zones rise and fall, and cuts what they share into batches.
#include "query/compare_course.h"

#include <math.h>

enum { GUIDES = 8, FEWEST_PAIRED_BINS = 8 };

// One fit is clearly better than another when its misfit is less than this share of the other's.
static const double clearly_less = 1.0 / 3;
// A misfit below this is only rounding.
static const double exact_fit = 1e-9;
// Runs that overlap by this much lose little by pairing, even if they follow no course.
static const double nearly_all = 0.8;

// Numbers of bins, at the width that all the runs are brought to. `end` is left out.
typedef struct bin_span {
    int64_t first, end;
} bin_span;

static int64_t widened_bin(const weft_profile *profile, size_t bin, unsigned shift) {
    return (int64_t)((profile->first_bin + bin) >> (shift - profile->bin_shift));
}

static bin_span span_of_run(const weft_profile *profile, unsigned shift, int64_t offset) {
    const int64_t first = widened_bin(profile, 0, shift) + offset;
    if (!profile->bin_count) {
        return (bin_span){first, first};
    }
    return (bin_span){first, widened_bin(profile, profile->bin_count - 1, shift) + offset + 1};
}

static bin_span shared_span(bin_span a, bin_span b) {
    return (bin_span){WEFT_MAX(a.first, b.first), WEFT_MIN(a.end, b.end)};
}

static int64_t span_length(bin_span span) {
    return WEFT_MAX(span.end - span.first, 0);
}

// The rise and fall of one run: for each guide, the logarithms of its time and its calls a frame.
typedef struct run_shape {
    int64_t length;
    float frames[WEFT_PROFILE_BINS], values[2 * GUIDES][WEFT_PROFILE_BINS];
} run_shape;

// The rows with the most time that both runs have, the frame's included.
typedef struct guide_list {
    const weft_profile_row *rows[GUIDES];
    size_t count;
} guide_list;

static guide_list choose_guides(const weft_profile *first, const weft_profile *other) {
    guide_list guides = {0};
    for (size_t i = 0; i < first->rows.count; i++) {
        const weft_profile_row *row = &first->rows.items[i];
        if (row->gpu || row->idle || !weft_profile_match(other, first, row)) {
            continue;
        }
        size_t at = guides.count;
        for (; at && guides.rows[at - 1]->total_ns < row->total_ns; at--) {
            if (at < GUIDES) {
                guides.rows[at] = guides.rows[at - 1];
            }
        }
        if (at < GUIDES) {
            guides.rows[at] = row;
        }
        guides.count = WEFT_MIN(guides.count + 1, GUIDES);
    }
    return guides;
}

// A bin in which the zone did not run counts as a hundredth of the mean.
static void take_logarithms(float *values, int64_t count) {
    double sum = 0;
    for (int64_t i = 0; i < count; i++) {
        sum += values[i];
    }
    for (int64_t i = 0; sum > 0 && i < count; i++) {
        values[i] = (float)log(WEFT_MAX(values[i], sum / (double)count / 100));
    }
}

static void trace_shape(run_shape *shape, const weft_profile *profile, unsigned shift,
                        const weft_profile *first, const guide_list *guides) {
    const bin_span span = span_of_run(profile, shift, 0);
    *shape = (run_shape){.length = span_length(span)};
    for (size_t bin = 0; bin < profile->bin_count; bin++) {
        shape->frames[widened_bin(profile, bin, shift) - span.first] +=
            (float)profile->bin_frames[0][bin];
    }
    for (size_t guide = 0; guide < guides->count; guide++) {
        const weft_profile_row *row = weft_profile_match(profile, first, guides->rows[guide]);
        for (size_t bin = 0; bin < profile->bin_count; bin++) {
            const int64_t at = widened_bin(profile, bin, shift) - span.first;
            const float frames = WEFT_MAX(shape->frames[at], 1);
            shape->values[2 * guide][at] += (float)row->bins[bin].ns / frames;
            shape->values[2 * guide + 1][at] += (float)row->bins[bin].calls / frames;
        }
        take_logarithms(shape->values[2 * guide], shape->length);
        take_logarithms(shape->values[2 * guide + 1], shape->length);
    }
}

// At most 1, so that one hitch cannot decide the fit.
static double squared_gap(double a, double b) {
    return WEFT_MIN((a - b) * (a - b), 1);
}

typedef struct shape_fit {
    int64_t lag; // bin i of the second shape lies on bin i + lag of the first
    double misfit;
    double relief; // what the misfit would be if the two rose and fell apart
} shape_fit;

// Each line is taken from its own mean, so a run that is slower throughout still fits.
static shape_fit fit_shapes(const run_shape *a, const run_shape *b, int64_t lag) {
    const bin_span span = shared_span((bin_span){0, a->length}, (bin_span){lag, lag + b->length});
    shape_fit fit = {.lag = lag};
    for (size_t line = 0; line < WEFT_COUNT_OF(a->values); line++) {
        double sums[2] = {0}, count = 0;
        for (int64_t i = span.first; i < span.end; i++) {
            if (a->frames[i] > 0 && b->frames[i - lag] > 0) {
                sums[0] += a->values[line][i];
                sums[1] += b->values[line][i - lag];
                count++;
            }
        }
        for (int64_t i = span.first; i < span.end; i++) {
            if (a->frames[i] > 0 && b->frames[i - lag] > 0) {
                const double x = a->values[line][i] - sums[0] / count;
                const double y = b->values[line][i - lag] - sums[1] / count;
                fit.misfit += squared_gap(x, y) / count;
                fit.relief += (squared_gap(x, 0) + squared_gap(y, 0)) / count;
            }
        }
    }
    return fit;
}

static bool overlap_enough(const run_shape *a, const run_shape *b, int64_t lag) {
    const int64_t shared =
        span_length(shared_span((bin_span){0, a->length}, (bin_span){lag, lag + b->length}));
    return shared >= FEWEST_PAIRED_BINS && 2 * shared >= WEFT_MIN(a->length, b->length);
}

// A ramp that is moved along looks much like one that is slower. So frames of one number go
// together, or failing that the runs' first frames, unless another lag is clearly better.
static shape_fit best_fit(const run_shape *a, const run_shape *b, int64_t lag_by_number) {
    const shape_fit plain =
        fit_shapes(a, b, overlap_enough(a, b, lag_by_number) ? lag_by_number : 0);
    if (plain.misfit < exact_fit) {
        return plain;
    }
    shape_fit best = plain;
    for (int64_t lag = 1 - b->length; lag < a->length; lag++) {
        if (!overlap_enough(a, b, lag)) {
            continue;
        }
        const shape_fit fit = fit_shapes(a, b, lag);
        if (fit.misfit < best.misfit && fit.misfit < clearly_less * fit.relief) {
            best = fit;
        }
    }
    return best.misfit < clearly_less * plain.misfit ? best : plain;
}

// Sets the run's offset, and says whether it follows the course of the first.
static bool line_up_run(weft_batched_run *run, const weft_profile *first, unsigned shift,
                        run_shape shapes[2]) {
    const guide_list guides = choose_guides(first, run->profile);
    trace_shape(&shapes[0], first, shift, first, &guides);
    trace_shape(&shapes[1], run->profile, shift, first, &guides);
    const int64_t lag_by_number =
        widened_bin(run->profile, 0, shift) - widened_bin(first, 0, shift);
    const shape_fit fit = best_fit(&shapes[0], &shapes[1], lag_by_number);
    run->offset = fit.lag - lag_by_number;
    const double whole_relief = (fit_shapes(&shapes[0], &shapes[0], 0).relief +
                                 fit_shapes(&shapes[1], &shapes[1], 0).relief) /
                                2;
    return fit.misfit + exact_fit < clearly_less * whole_relief;
}

static size_t batches_for(size_t bins, size_t frames) {
    // With two frames or more to a batch, work that alternates between frames is not noise.
    return WEFT_MIN(WEFT_MIN(bins, WEFT_MAX(frames / 2, frames > 0)), WEFT_BATCHES);
}

static void put_bin_in_batch(weft_batched_run *run, int gpu, size_t bin, size_t batch) {
    run->batch_of_bin[gpu][bin] = (uint8_t)(batch + 1);
    run->batch_frames[gpu][batch] += run->profile->bin_frames[gpu][bin];
    run->frames[gpu] += run->profile->bin_frames[gpu][bin];
}

// Of the bins in which every run has frames.
static void cut_shared_batches(weft_course *course, bin_span span, unsigned shift, int gpu) {
    size_t fewest[WEFT_PROFILE_BINS], rank[WEFT_PROFILE_BINS], bins = 0, frames = 0;
    memset(fewest, 0xff, sizeof fewest);
    for (size_t i = 0; i < course->runs.count; i++) {
        const weft_batched_run *run = &course->runs.items[i];
        size_t own[WEFT_PROFILE_BINS] = {0};
        for (size_t bin = 0; bin < run->profile->bin_count; bin++) {
            const int64_t at = widened_bin(run->profile, bin, shift) + run->offset;
            if (at >= span.first && at < span.end) {
                own[at - span.first] += run->profile->bin_frames[gpu][bin];
            }
        }
        for (size_t at = 0; at < WEFT_PROFILE_BINS; at++) {
            fewest[at] = WEFT_MIN(fewest[at], own[at]);
        }
    }
    for (size_t at = 0; at < WEFT_PROFILE_BINS; at++) {
        rank[at] = bins;
        bins += fewest[at] > 0;
        frames += fewest[at];
    }
    for (size_t i = 0; bins && i < course->runs.count; i++) {
        weft_batched_run *run = &course->runs.items[i];
        run->batches[gpu] = batches_for(bins, frames);
        for (size_t bin = 0; bin < run->profile->bin_count; bin++) {
            const int64_t at = widened_bin(run->profile, bin, shift) + run->offset - span.first;
            if (at >= 0 && at < span_length(span) && fewest[at]) {
                put_bin_in_batch(run, gpu, bin, rank[at] * run->batches[gpu] / bins);
            }
        }
    }
}

static size_t count_filled_bins(const weft_profile *profile, int gpu) {
    size_t count = 0;
    for (size_t bin = 0; bin < profile->bin_count; bin++) {
        count += profile->bin_frames[gpu][bin] > 0;
    }
    return count;
}

// Each run is cut whole, into as many batches as the others of its side.
static void cut_own_batches(weft_batched_run *runs, size_t count, int gpu) {
    size_t batches = WEFT_BATCHES;
    for (size_t i = 0; i < count; i++) {
        const weft_profile *profile = runs[i].profile;
        const size_t own = batches_for(count_filled_bins(profile, gpu), profile->frames[gpu]);
        batches = WEFT_MIN(batches, own);
    }
    for (size_t i = 0; batches && i < count; i++) {
        const size_t bins = count_filled_bins(runs[i].profile, gpu);
        runs[i].batches[gpu] = batches;
        for (size_t bin = 0, rank = 0; rank < bins; bin++) {
            if (runs[i].profile->bin_frames[gpu][bin]) {
                put_bin_in_batch(&runs[i], gpu, bin, rank++ * batches / bins);
            }
        }
    }
}

static bool pair_runs(weft_course *course, run_shape shapes[2]) {
    const weft_profile *first = course->runs.items[0].profile;
    unsigned shift = 0;
    for (size_t i = 0; i < course->runs.count; i++) {
        shift = WEFT_MAX(shift, course->runs.items[i].profile->bin_shift);
    }
    bin_span shared = span_of_run(first, shift, 0);
    int64_t longest = span_length(shared);
    bool follow = true;
    for (size_t i = 1; i < course->runs.count; i++) {
        weft_batched_run *run = &course->runs.items[i];
        follow &= line_up_run(run, first, shift, shapes);
        const bin_span span = span_of_run(run->profile, shift, run->offset);
        shared = shared_span(shared, span);
        longest = WEFT_MAX(longest, span_length(span));
    }
    if (span_length(shared) < FEWEST_PAIRED_BINS) {
        return false;
    }
    if (!follow && (double)span_length(shared) < nearly_all * (double)longest) {
        return false;
    }
    cut_shared_batches(course, shared, shift, false);
    cut_shared_batches(course, shared, shift, true);
    return course->runs.items[0].frames[0] >= WEFT_FEWEST_COMPARED_FRAMES;
}

static void start_runs(weft_course *course, weft_runs before, weft_runs after) {
    course->counts[0] = before.count;
    course->counts[1] = after.count;
    course->runs.count = before.count + after.count;
    for (size_t i = 0; i < course->runs.count; i++) {
        course->runs.items[i] = (weft_batched_run){
            .profile = i < before.count ? &before.items[i] : &after.items[i - before.count]};
    }
}

bool weft_course_plan(weft_course *course, weft_memory *memory, weft_runs before, weft_runs after) {
    if (!weft_array_reserve(memory, &course->runs, before.count + after.count)) {
        return false;
    }
    run_shape shapes[2];
    start_runs(course, before, after);
    course->paired = pair_runs(course, shapes);
    if (course->paired) {
        return true;
    }
    start_runs(course, before, after);
    for (int gpu = 0; gpu < 2; gpu++) {
        cut_own_batches(course->runs.items, before.count, gpu);
        cut_own_batches(course->runs.items + before.count, after.count, gpu);
    }
    return true;
}

weft_series weft_course_series(const weft_batched_run *run, const weft_profile *owner,
                               const weft_profile_row *row, weft_reading reading) {
    const int gpu = row->gpu;
    const weft_profile_row *own = weft_profile_match(run->profile, owner, row);
    weft_profile_bin sums[WEFT_BATCHES] = {{0}};
    for (size_t bin = 0; own && bin < run->profile->bin_count; bin++) {
        if (run->batch_of_bin[gpu][bin]) {
            weft_profile_bin_add(&sums[run->batch_of_bin[gpu][bin] - 1], own->bins[bin]);
        }
    }
    weft_series series = {.count = run->batches[gpu]};
    for (size_t i = 0; i < series.count; i++) {
        const double frames = series.weights[i] = (double)run->batch_frames[gpu][i];
        series.values[i] = reading == WEFT_READING_TIME   ? (double)sums[i].ns / frames
                           : reading == WEFT_READING_SELF ? (double)sums[i].self_ns / frames
                           : reading == WEFT_READING_BEST ? sums[i].best_ns
                                                          : sums[i].calls / frames;
    }
    return series;
}
