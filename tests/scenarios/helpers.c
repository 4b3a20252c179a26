// Helper threads, which run a task once for each kick.
#include "playing.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

enum { MOST_KICKS = 512, STOP = -1 };

struct helper {
    const char *name;
    resting rest;
    void (*task)(void *);
    void *context;
    pthread_t thread;
    sem_t kicked, is_ready, done;
    int frames[MOST_KICKS]; // the frame of each kick; `kicked` publishes it
    int kicks;
};

static _Thread_local helper *this_helper;

static void take(sem_t *semaphore) {
    require(sem_wait(semaphore) == 0, "a wait was disturbed");
}

static void rest_until_kicked(helper *self) {
    if (self->rest == REST_IN_IDLE_ZONE) {
        WEFT_ZONE_STYLED("thread", "idle", WEFT_IDLE);
        take(&self->kicked);
    } else if (self->rest == REST_IN_PLAIN_ZONE) {
        WEFT_ZONE("thread", "next request");
        take(&self->kicked);
    } else {
        take(&self->kicked);
    }
}

static void *run_helper(void *context) {
    helper *self = context;
    this_helper = self;
    weft_thread_name(self->name);
    for (int turn = 0;; turn++) {
        rest_until_kicked(self);
        int frame = self->frames[turn % MOST_KICKS];
        if (frame == STOP) {
            return NULL;
        }
        adopt_frame(frame);
        self->task(self->context);
        sem_post(&self->done);
    }
}

helper *start_helper(const char *name, resting rest, void (*task)(void *), void *context) {
    helper *thread = malloc(sizeof *thread);
    if (!thread) {
        abort();
    }
    *thread = (helper){.name = name, .rest = rest, .task = task, .context = context};
    sem_init(&thread->kicked, 0, 0);
    sem_init(&thread->is_ready, 0, 0);
    sem_init(&thread->done, 0, 0);
    require(pthread_create(&thread->thread, NULL, run_helper, thread) == 0, "pthread_create");
    return thread;
}

static void post_kick(helper *thread, int frame) {
    thread->frames[thread->kicks++ % MOST_KICKS] = frame;
    sem_post(&thread->kicked);
}

void stop_helper(helper *thread) {
    post_kick(thread, STOP);
    pthread_join(thread->thread, NULL);
    free(thread);
}

void kick(helper *thread) {
    post_kick(thread, frame_now());
}

void kick_until_ready(helper *thread) {
    kick(thread);
    take(&thread->is_ready);
}

void ready(void) {
    sem_post(&this_helper->is_ready);
}

void await_helper(helper *thread) {
    take(&thread->done);
}
