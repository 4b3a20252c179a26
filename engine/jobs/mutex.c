// The fiber-aware mutex. Unlocking hands it straight to the first waiter.
#include "engine/jobs/mutex.h"

#include "engine/jobs/scheduler.h"

#include <assert.h>

void job_mutex_init(job_mutex *mutex, const char *name) {
    *mutex = (job_mutex){0};
    mutex->trace = TRACE_LOCK_CREATE(name);
}

bool job_mutex_try_lock_at(job_mutex *mutex, const char *file, int line) {
    scheduler_lock();
    bool taken = !mutex->locked;
    mutex->locked = true;
    scheduler_unlock();
    if (taken) {
        TRACE_LOCK_ACQUIRED(mutex->trace, file, line);
    }
    return taken;
}

void job_mutex_lock_at(job_mutex *mutex, const char *file, int line) {
    if (job_mutex_try_lock_at(mutex, file, line))
        return;
    TRACE_LOCK_WAIT(mutex->trace);
    scheduler_lock();
    if (mutex->locked)
        scheduler_wait(&mutex->waiters);
    mutex->locked = true;
    scheduler_unlock();
    TRACE_LOCK_ACQUIRED(mutex->trace, file, line);
}

void job_mutex_unlock(job_mutex *mutex) {
    TRACE_LOCK_RELEASED(mutex->trace);
    scheduler_lock();
    assert(mutex->locked);
    mutex->locked = scheduler_wake(&mutex->waiters);
    scheduler_unlock();
}
