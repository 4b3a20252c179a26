// Named threads, and the clock in seconds. Locks and conditions are those of base/, and a job that
// may wait uses job_mutex instead of them.
#pragma once

#include "base/workers.h"

typedef struct thread thread;

// The order in which a profile shows lanes.
typedef enum thread_group {
    THREAD_GROUP_MAIN,
    THREAD_GROUP_WORKERS,
    THREAD_GROUP_OTHER,
    THREAD_GROUP_FIBERS,
} thread_group;

// Copies the name, up to 31 bytes.
thread *thread_start(const char *name, thread_group group, void (*function)(void *), void *context);
// Waits for the thread to end, and frees it.
void thread_join(thread *thread);

// For less than an hour.
static inline void thread_sleep(double seconds) {
    weft_os_sleep_us((unsigned)(seconds * 1e6));
}

// Seconds on a clock that never goes back.
static inline double thread_now(void) {
    return (double)weft_os_monotonic_ns() * 1e-9;
}
