// Jobs on fibers. A job may wait; its worker then runs other jobs, and it may resume on another
// thread. So a job must not carry a weft_mutex, errno or a thread-local's address over a wait.
#pragma once

#include "engine/trace.h"

#include <stdbool.h>

enum { JOB_MAX_WORKERS = 16, JOB_MAX_BATCHES = 64, JOB_STACK_SIZE = 256 << 10 };

// The number of unfinished jobs. Zero it before its first use; its fields are private.
typedef struct job_counter {
    int pending;
    struct job_waiter *waiters;
    trace_job last_finished;
} job_counter;

// The caller owns a job, and keeps it and its name in place until its counter reaches zero.
// That is why queues have no capacity and submitting allocates nothing.
typedef struct job {
    const char *name;
    void (*function)(void *context);
    void *context;
    // Long work that no frame waits for. It never takes the last worker from other jobs.
    // Jobs that it submits are background jobs too.
    bool background;

    struct job_private {
        struct job *next;
        job_counter *counter;
        struct job_fiber *fiber;
        trace_job trace;
    } private;
} job;

// 0 workers: one for each core. The count is kept between 2 and JOB_MAX_WORKERS.
void job_system_start(int worker_count);
// Every job must have been waited for.
void job_system_stop(void);
// Fibers are made on demand and reused, so this is the most jobs ever under way at once.
int job_system_fiber_count(void);

// These work from a job and from any thread. A waiter never runs other jobs on its own stack.
void job_submit(job *jobs, int count, job_counter *counter);
void job_wait(job_counter *counter);
bool job_is_done(job_counter *counter);
// Submits and waits.
void job_run(job *jobs, int count);

// Covers [0, count) with jobs of `batch_size` items, or of more if that would take over
// JOB_MAX_BATCHES jobs, and waits for them.
typedef void job_range_function(void *context, int begin, int end);
void job_parallel_for(const char *name, int count, int batch_size, job_range_function *function,
                      void *context);
