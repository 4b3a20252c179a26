// Takes the place of MinGW's semaphores. Under Wine each use of those is a call to its server, and
// the tests that pass turns between threads would take minutes.
#include "base/win32.h"

#include <semaphore.h>
#include <stdlib.h>

typedef struct semaphore {
    SRWLOCK lock;
    CONDITION_VARIABLE raised;
    unsigned count;
} semaphore;

int sem_init(sem_t *handle, int shared, unsigned count) {
    semaphore *self = calloc(1, sizeof *self);
    *handle = self;
    self->count = count;
    return shared ? -1 : 0;
}

int sem_destroy(sem_t *handle) {
    free(*handle);
    return 0;
}

int sem_post(sem_t *handle) {
    semaphore *self = *handle;
    AcquireSRWLockExclusive(&self->lock);
    self->count++;
    WakeConditionVariable(&self->raised);
    ReleaseSRWLockExclusive(&self->lock);
    return 0;
}

int sem_wait(sem_t *handle) {
    semaphore *self = *handle;
    AcquireSRWLockExclusive(&self->lock);
    while (!self->count) {
        SleepConditionVariableSRW(&self->raised, &self->lock, INFINITE, 0);
    }
    self->count--;
    ReleaseSRWLockExclusive(&self->lock);
    return 0;
}
