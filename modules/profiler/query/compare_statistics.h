// The arithmetic of a comparison: how far apart two sides are, and how sure that is.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { WEFT_BATCHES = 20 };

// One figure in each batch of a run. A weight is the batch's frames.
typedef struct weft_series {
    double values[WEFT_BATCHES], weights[WEFT_BATCHES];
    size_t count;
} weft_series;

typedef struct weft_estimate {
    double levels[2]; // before and after
    double error;     // the standard error of their difference
    double degrees;
    // These two are shares of a level:
    double scatter;     // the deviation of the difference in one batch
    double jump;        // the median step of that difference from one batch to the next
    double persistence; // the correlation of that difference with the next batch's
} weft_estimate;

// With `trims`, the highest and the lowest tenth of the batches are left out.
double weft_series_level(const weft_series *series, bool trims);
double weft_series_lowest_quarter(const weft_series *series);
bool weft_series_has_zero(const weft_series *series);

// Yuen's test, which is Welch's for trimmed means.
weft_estimate weft_estimate_unpaired(const weft_series sides[2], bool trims);
// From the ratios of like batches. Trimming goes by ratio, and needs series with no zero.
weft_estimate weft_estimate_paired(const weft_series sides[2], bool trims);

// Sorts the values. `scratch` has room for as many.
double weft_median(double *values, double *scratch, size_t count);
// The t that Student's distribution exceeds, on either side, with this probability.
double weft_student_critical(unsigned degrees, double probability);
