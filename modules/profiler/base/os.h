// What the library asks of the operating system: threads, locks and time.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef _WIN32
// An SRWLOCK and HANDLEs, so that the rest of the library need not see windows.h.
typedef struct weft_mutex {
    void *state;
} weft_mutex;
#define WEFT_MUTEX_INIT \
    { 0 }
typedef struct weft_os_handle {
    void *thread, *finished; // the second is an event
    atomic_bool began, asleep;
} weft_os_handle;
#else
#include <pthread.h>
// A child of fork finds each one unlocked, whichever thread of its parent held it.
typedef struct weft_mutex {
    pthread_mutex_t lock;
    atomic_uint forks; // how many led to the process that used it last
} weft_mutex;
#define WEFT_MUTEX_INIT \
    { PTHREAD_MUTEX_INITIALIZER, 0 }
typedef pthread_t weft_os_handle;
#endif

void weft_mutex_init(weft_mutex *mutex);
void weft_mutex_destroy(weft_mutex *mutex);
void weft_mutex_lock(weft_mutex *mutex);
bool weft_mutex_try_lock(weft_mutex *mutex);
void weft_mutex_unlock(weft_mutex *mutex);
// Whether the calling thread holds any.
bool weft_mutex_any_is_held(void);

// Must keep its address from start to join.
typedef struct weft_os_thread {
    weft_os_handle handle;
    void (*run)(void *argument);
    void *argument;
} weft_os_thread;

#ifndef _WIN32
// Threads that `run` starts take none of the program's signals, other than for their own faults.
void weft_os_without_signals(void (*run)(void *), void *argument);
// For each of Weft's threads. It allows for the program's thread-locals, which the stack holds too.
size_t weft_os_stack_size(void);
// How many of Weft's threads are running.
unsigned weft_os_own_thread_count(void);
// Unlocks every mutex, in a copy of the process that was made without fork's handlers.
void weft_os_renew_mutexes(void);
#else
// Once a process is exiting, Windows ends its other threads before it tells any DLL.
bool weft_os_other_threads_are_gone(void);
bool weft_mutex_any_is_held_by_any_thread(void);
#endif

// `affinity` has a bit for each CPU allowed, or is 0 for any. Sets the error on failure.
bool weft_os_thread_start(weft_os_thread *thread, void (*run)(void *), void *argument,
                          uint64_t affinity);
// The caller may hold the loader's lock. If Windows ended the thread in weft_os_sleep_us, this
// calls `run` again to finish its work.
void weft_os_thread_join(weft_os_thread *thread);
// Whether weft_os_thread_start started the calling thread.
bool weft_os_thread_is_own(void);

// Has `callback(value)` run when the calling thread exits, after the program's own thread-local
// destructors as far as the system allows. Every call must pass the same callback, and an even
// address.
bool weft_os_at_thread_exit(void (*callback)(void *), void *value);

// Acts as a full memory barrier on every thread of the process. It lets the recording path get by
// with a compiler barrier where it would otherwise need a locked instruction.
void weft_os_barrier_all_threads(void);

// The system's number for the calling thread, or 0.
uint64_t weft_os_thread_id(void);

uint64_t weft_os_monotonic_ns(void);
void weft_os_sleep_us(unsigned microseconds);
