// Timing for benchmarks.
#include "tests/bench/support/measure.h"

#include "record/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static int misses;

static double read_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

double thread_ns(void) {
    return read_ns(CLOCK_THREAD_CPUTIME_ID);
}

double wall_ns(void) {
    return read_ns(CLOCK_MONOTONIC);
}

double floor_over(int pairs) {
    volatile uint64_t kept;
    uint64_t sum = 0;
    const double start = wall_ns();
    for (int i = 0; i < pairs; i++) {
        const uint64_t begin = weft_cpu_ticks();
        sum += weft_cpu_ticks() - begin;
    }
    kept = sum;
    (void)kept;
    return (wall_ns() - start) / pairs;
}

double floor_ns(void) {
    double samples[101];
    for (size_t i = 0; i < WEFT_COUNT_OF(samples); i++) {
        samples[i] = floor_over(10000);
    }
    return median(samples, WEFT_COUNT_OF(samples));
}

static int compare_samples(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median(double *samples, size_t count) {
    qsort(samples, count, sizeof *samples, compare_samples);
    return samples[count / 2];
}

void report(const char *what, double value, const char *unit, double limit) {
    printf("  %-58s %9.3f %s", what, value, unit);
    if (limit > 0) {
        printf("  (at most %g)%s", limit, value > limit ? "  MISSED" : "");
        misses += value > limit;
    }
    printf("\n");
    fflush(stdout);
}

void give_up(const char *what) {
    fprintf(stderr, "benchmark failed: %s (%s)\n", what, weft_last_error());
    exit(2);
}

int bench_status(void) {
    return misses > 0;
}
