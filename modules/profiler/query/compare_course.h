// Which frames of several runs are compared, and how they are cut into batches.
#pragma once

#include "query/compare_statistics.h"
#include "query/profile.h"

enum { WEFT_FEWEST_COMPARED_FRAMES = 10 };

// The runs of one side. There is at least one.
typedef struct weft_runs {
    const weft_profile *items;
    size_t count;
} weft_runs;

// Pairs are of the CPU, and of the GPU.
typedef struct weft_batched_run {
    const weft_profile *profile;
    int64_t offset; // added to one of its bins' numbers, gives that of the first run's like bin
    double pace;    // the logarithm of how much slower than usual its zones are, on average
    uint8_t batch_of_bin[2][WEFT_PROFILE_BINS]; // plus 1; 0 for a bin that is left out
    size_t batches[2], frames[2], batch_frames[2][WEFT_BATCHES];
} weft_batched_run;

// A zeroed one is empty. Planning again reuses its memory.
typedef struct weft_course {
    WEFT_ARRAY(weft_batched_run) runs; // those before, and then those after
    size_t counts[2];
    bool paired; // a batch is the same stretch of every run
} weft_course;

// False if there is no memory.
bool weft_course_plan(weft_course *course, weft_memory *memory, weft_runs before, weft_runs after);

static inline const weft_batched_run *weft_course_side(const weft_course *course, int side) {
    return course->runs.items + (side ? course->counts[0] : 0);
}

typedef enum weft_reading {
    WEFT_READING_TIME,
    WEFT_READING_SELF,
    WEFT_READING_BEST,
    WEFT_READING_CALLS
} weft_reading;

// A frame's worth in each batch, of the run's row that has the name of `owner`'s `row`.
weft_series weft_course_series(const weft_batched_run *run, const weft_profile *owner,
                               const weft_profile_row *row, weft_reading reading);
