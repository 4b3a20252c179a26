// Timing for benchmarks. Every figure is a ratio to something measured in the same run.
#pragma once

#include <weft/weft.h>

// The calling thread's CPU time, and the time on the wall.
double thread_ns(void);
double wall_ns(void);

// The floor: two reads of the CPU's counter, in nanoseconds, over `pairs` pairs of them.
double floor_over(int pairs);
// The same, as the median of many short rounds.
double floor_ns(void);

// Sorts the samples.
double median(double *samples, size_t count);

// Prints a row. A `limit` of 0 means that there is none; past one, the row says so.
void report(const char *what, double value, const char *unit, double limit);
// A benchmark that did not do the work it claims ends the program.
#define require(condition, what) ((condition) ? (void)0 : give_up(what))
_Noreturn void give_up(const char *what);
// For main to return: 1 if any figure was past its limit.
int bench_status(void);
