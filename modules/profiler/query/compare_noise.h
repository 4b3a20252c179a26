// How much one row differs between the sides, and how much of that could be the machine's doing.
#pragma once

#include "query/compare_course.h"

// With fewer runs than this in all, their differences say too little about the noise.
enum { WEFT_FEWEST_TELLING_RUNS = 6 };

// What the zones together say about the machine, when there are too few runs to measure it.
typedef struct weft_unrest {
    double drift;       // the change that most zones share, as a share of their time
    double spread;      // the deviation of the zones' own changes about that
    double persistence; // how much of a batch's noise lasts into the next, from 0 to 1
    double scatter;     // of the usual zone
} weft_unrest;

typedef struct weft_evidence {
    double levels[2]; // before and after, a frame's worth
    double error;     // the standard error of their difference
    unsigned degrees;
    // A second measure of the error, from runs taken in turns. No degrees means that there is none.
    double turn_error;
    unsigned turn_degrees;
    // A third, of what the runs' paces leave unexplained, and the difference that they do explain.
    double paced_error, paced_drift;
    unsigned paced_degrees;
    double drift;      // how much of the difference may be the machine's, besides the error
    double run_spread; // the deviation between runs of one side; 0 with too few runs
} weft_evidence;

// With enough runs, it sets the pace of each instead. False if there is no memory.
bool weft_unrest_measure(weft_unrest *out, weft_memory *memory, weft_course *course);

// Of the rows that have the name of `owner`'s `row`. With `trims`, rare spikes are left out.
weft_evidence weft_evidence_gather(const weft_course *course, const weft_unrest *unrest,
                                   const weft_profile *owner, const weft_profile_row *row,
                                   weft_reading reading, bool trims);
