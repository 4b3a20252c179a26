// Splits a range into jobs that live on the caller's stack.
#include "engine/jobs/job.h"

typedef struct batch {
    job_range_function *function;
    void *context;
    int begin, end;
} batch;

static void run_batch(void *context) {
    batch *range = context;
    range->function(range->context, range->begin, range->end);
}

void job_parallel_for(const char *name, int count, int batch_size, job_range_function *function,
                      void *context) {
    if (count <= 0)
        return;
    int smallest = (count - 1) / JOB_MAX_BATCHES + 1;
    int size = batch_size > smallest ? batch_size : smallest;
    batch batches[JOB_MAX_BATCHES];
    job jobs[JOB_MAX_BATCHES];
    int used = 0;
    for (int begin = 0; begin < count; begin = batches[used++].end) {
        batches[used] =
            (batch){function, context, begin, count - begin > size ? begin + size : count};
        jobs[used] = (job){.name = name, .function = run_batch, .context = &batches[used]};
    }
    job_run(jobs, used);
}
