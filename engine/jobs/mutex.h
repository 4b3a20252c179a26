// A mutex that suspends a job and blocks a plain thread. A job may hold it across a wait.
// It is not recursive, and waiters get it in order of arrival.
#pragma once

#include "engine/trace.h"

#include <stdbool.h>

// Its fields are private, and it needs no destroying. The job system must be running.
typedef struct job_mutex {
    bool locked;
    struct job_waiter *waiters;
    trace_lock trace;
} job_mutex;

void job_mutex_init(job_mutex *mutex, const char *name);
void job_mutex_unlock(job_mutex *mutex);

#define job_mutex_lock(mutex) job_mutex_lock_at(mutex, __FILE__, __LINE__)
#define job_mutex_try_lock(mutex) job_mutex_try_lock_at(mutex, __FILE__, __LINE__)

void job_mutex_lock_at(job_mutex *mutex, const char *file, int line);
bool job_mutex_try_lock_at(job_mutex *mutex, const char *file, int line);
