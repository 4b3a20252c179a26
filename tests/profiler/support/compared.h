// Runs on the scripted clock, for tests of comparing them.
#pragma once

#include "query/compare.h"

#define MS ((int64_t)1000000)

enum { MOST_RUNS = 5 };

extern weft_profile runs_before[MOST_RUNS], runs_after[MOST_RUNS];
extern weft_comparison comparison;

// The next frame is frame 1.
void start_run(void);
void run_zone(const char *name, double ns, uint32_t style);
// Each run of a zone that `open_zone` began is a child of it.
weft_zone open_zone(const char *name);
// Profiles the frames from this number on.
void finish_run(weft_profile *out, uint64_t first_frame);

// Compares the first runs of each side.
weft_outcome compare_runs(size_t count_before, size_t count_after, double least_percent);
const weft_delta *delta_of(const char *name);
// The name of the zone's verdict.
const char *verdict_on(const char *name);

// From 0 up to 1.
double draw_unit(uint64_t *state);
// About normal, with a deviation of 1.
double draw_wobble(uint64_t *state);

// For a group of tests. The teardown fails if memory has leaked.
int compared_setup(void **state);
int compared_teardown(void **state);
