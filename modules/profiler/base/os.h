// What the library asks of the operating system: threads, locks and time.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef _WIN32
// An SRWLOCK and a HANDLE, so that the rest of the library need not see windows.h.
typedef struct weft_mutex {
    void *state;
} weft_mutex;
#define WEFT_MUTEX_INIT \
    { 0 }
typedef void *weft_os_handle;
#else
#include <pthread.h>
typedef pthread_mutex_t weft_mutex;
#define WEFT_MUTEX_INIT PTHREAD_MUTEX_INITIALIZER
typedef pthread_t weft_os_handle;
#endif

void weft_mutex_init(weft_mutex *mutex);
void weft_mutex_destroy(weft_mutex *mutex);
void weft_mutex_lock(weft_mutex *mutex);
bool weft_mutex_try_lock(weft_mutex *mutex);
void weft_mutex_unlock(weft_mutex *mutex);

// Must keep its address from start to join.
typedef struct weft_os_thread {
    weft_os_handle handle;
    void (*run)(void *argument);
    void *argument;
} weft_os_thread;

#ifndef _WIN32
// Threads that `run` starts take none of the program's signals, other than for their own faults.
void weft_os_without_signals(void (*run)(void *), void *argument);
#endif

// `affinity` has a bit for each CPU allowed, or is 0 for any. Sets the error on failure.
bool weft_os_thread_start(weft_os_thread *thread, void (*run)(void *), void *argument,
                          uint64_t affinity);
void weft_os_thread_join(weft_os_thread *thread);

// Has `callback(value)` run when the calling thread exits, after the program's own thread-local
// destructors as far as the system allows. Every call must pass the same callback.
bool weft_os_at_thread_exit(void (*callback)(void *), void *value);

// Acts as a full memory barrier on every thread of the process. It lets the recording path get by
// with a compiler barrier where it would otherwise need a locked instruction.
void weft_os_barrier_all_threads(void);

// The system's number for the calling thread, or 0.
uint64_t weft_os_thread_id(void);

uint64_t weft_os_monotonic_ns(void);
void weft_os_sleep_us(unsigned microseconds);
