// Threads, locks and the clock on POSIX systems.
#include "engine/core/thread.h"

#include "engine/core/error.h"
#include "engine/core/memory.h"
#include "engine/trace.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <time.h>

struct thread {
    pthread_t handle;
    char name[32];
    thread_group group;
    void (*function)(void *);
    void *context;
};

struct thread_lock {
    pthread_mutex_t handle;
};

struct thread_signal {
    pthread_cond_t handle;
};

static void *thread_main(void *argument) {
    thread *self = argument;
    char system_name[16];
    snprintf(system_name, sizeof system_name, "%.15s", self->name);
    pthread_setname_np(pthread_self(), system_name);
    TRACE_THREAD(self->name, self->group);
    self->function(self->context);
    return NULL;
}

thread *thread_start(const char *name, thread_group group, void (*function)(void *),
                     void *context) {
    thread *started = memory_allocate(sizeof *started);
    *started = (thread){.group = group, .function = function, .context = context};
    snprintf(started->name, sizeof started->name, "%s", name);
    if (pthread_create(&started->handle, NULL, thread_main, started) != 0)
        error_fatal("cannot start a thread");
    return started;
}

void thread_join(thread *thread) {
    pthread_join(thread->handle, NULL);
    memory_free(thread);
}

int thread_core_count(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

void thread_sleep(double seconds) {
    time_t whole = (time_t)seconds;
    nanosleep(&(struct timespec){whole, (long)((seconds - (double)whole) * 1e9)}, NULL);
}

double thread_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

thread_lock *thread_lock_create(void) {
    thread_lock *lock = memory_allocate(sizeof *lock);
    pthread_mutex_init(&lock->handle, NULL);
    return lock;
}

void thread_lock_destroy(thread_lock *lock) {
    pthread_mutex_destroy(&lock->handle);
    memory_free(lock);
}

void thread_lock_acquire(thread_lock *lock) {
    pthread_mutex_lock(&lock->handle);
}

void thread_lock_release(thread_lock *lock) {
    pthread_mutex_unlock(&lock->handle);
}

thread_signal *thread_signal_create(void) {
    thread_signal *signal = memory_allocate(sizeof *signal);
    pthread_cond_init(&signal->handle, NULL);
    return signal;
}

void thread_signal_destroy(thread_signal *signal) {
    pthread_cond_destroy(&signal->handle);
    memory_free(signal);
}

void thread_signal_wait(thread_signal *signal, thread_lock *lock) {
    pthread_cond_wait(&signal->handle, &lock->handle);
}

void thread_signal_wake_one(thread_signal *signal) {
    pthread_cond_signal(&signal->handle);
}

void thread_signal_wake_all(thread_signal *signal) {
    pthread_cond_broadcast(&signal->handle);
}
