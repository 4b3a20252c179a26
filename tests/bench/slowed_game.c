// Linked into the game with --wrap=job_parallel_for, this plants a slowdown for bench_compare.sh:
// each "steer" job does its work, and then spins for a tenth of the time that the work took.
#include "engine/jobs/job.h"

#include <stdint.h>
#include <string.h>
#include <time.h>

typedef struct slowed_work {
    job_range_function *function;
    void *context;
} slowed_work;

static int64_t read_clock_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static void work_and_spin(void *context, int begin, int end) {
    const slowed_work *work = context;
    const int64_t started = read_clock_ns();
    work->function(work->context, begin, end);
    const int64_t finished = read_clock_ns();
    while (read_clock_ns() < finished + (finished - started) / 10) {
    }
}

// The linker gives these two their names.
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
void __real_job_parallel_for(const char *name, int count, int batch_size,
                             job_range_function *function, void *context);
void __wrap_job_parallel_for(const char *name, int count, int batch_size,
                             job_range_function *function, void *context);

void __wrap_job_parallel_for(const char *name, int count, int batch_size,
                             job_range_function *function, void *context) {
    if (strcmp(name, "steer") != 0) {
        __real_job_parallel_for(name, count, batch_size, function, context);
        return;
    }
    slowed_work work = {function, context};
    __real_job_parallel_for(name, count, batch_size, work_and_spin, &work);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
