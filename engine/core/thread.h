// The system's threads, locks and clock. A job that may wait uses job_mutex instead of these.
#pragma once

typedef struct thread thread;
typedef struct thread_lock thread_lock;
typedef struct thread_signal thread_signal;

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

int thread_core_count(void);
void thread_sleep(double seconds);
// Seconds on a clock that never goes back.
double thread_now(void);

thread_lock *thread_lock_create(void);
void thread_lock_destroy(thread_lock *lock);
void thread_lock_acquire(thread_lock *lock);
void thread_lock_release(thread_lock *lock);

// A condition variable. A wait may end for no reason.
thread_signal *thread_signal_create(void);
void thread_signal_destroy(thread_signal *signal);
void thread_signal_wait(thread_signal *signal, thread_lock *lock);
void thread_signal_wake_one(thread_signal *signal);
void thread_signal_wake_all(thread_signal *signal);
