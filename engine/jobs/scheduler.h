// Private to jobs/: the one lock that guards queues, counters and mutexes, and waiting under it.
#pragma once

#include <stdbool.h>

typedef struct job_waiter job_waiter;

void scheduler_lock(void);
void scheduler_unlock(void);

// Joins the end of a list and returns once woken. The lock is held before and after.
void scheduler_wait(job_waiter **list);

// Wakes the first waiter, or returns false if there is none. The caller holds the lock.
bool scheduler_wake(job_waiter **list);
