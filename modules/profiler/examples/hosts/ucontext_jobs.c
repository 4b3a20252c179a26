// A job system of someone else's, on ucontext, with the marks that give Weft a critical path.
// In frame 20 a job two waits deep does far more work, and Weft says so.
//   cc ucontext_jobs.c $(pkg-config --cflags --libs weft) -pthread
#include <weft/explain.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

enum { WORKERS = 2, STACK_SIZE = 256 << 10, FRAMES = 30, SLOW_FRAME = 20 };

typedef struct job {
    void (*function)(struct job *self);
    struct job *parent, *next;
    int unfinished; // children
    bool finished;
    ucontext_t context, *worker;
    weft_job marked, last_child;
    weft_fiber fiber;
    char stack[STACK_SIZE];
} job;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static job *ready, main_thread; // which is a parent, and never runs as a job
static bool quitting;
static int frame;
static _Thread_local job *starting;

// The caller holds the mutex, here and in `settle`.
static void make_ready(job *waiting) {
    waiting->next = ready;
    ready = waiting;
    pthread_cond_broadcast(&changed);
}

static void start_job(void) {
    job *self = starting;
    const weft_zone zone = weft_job_start(self->marked);
    self->function(self);
    weft_job_finish(zone, self->marked);
    self->finished = true;
    setcontext(self->worker);
}

// The job counts itself among its children until it has been suspended.
static void submit(job *parent, const char *name, void (*function)(job *)) {
    job *child = malloc(sizeof *child);
    if (!child || getcontext(&child->context) != 0) {
        abort();
    }
    child->function = function, child->parent = parent;
    child->unfinished = 1, child->finished = false;
    child->context.uc_stack = (stack_t){.ss_sp = child->stack, .ss_size = STACK_SIZE};
    makecontext(&child->context, start_job, 0);
    child->fiber = weft_fiber_create(name, 1);
    child->marked = weft_job_submit(name);
    pthread_mutex_lock(&mutex);
    parent->unfinished++;
    make_ready(child);
    pthread_mutex_unlock(&mutex);
}

static void wait_for_children(job *self) {
    const weft_zone zone = weft_job_wait_begin();
    if (self == &main_thread) {
        pthread_mutex_lock(&mutex);
        while (self->unfinished) {
            pthread_cond_wait(&changed, &mutex);
        }
        pthread_mutex_unlock(&mutex);
    } else {
        swapcontext(&self->context, self->worker);
    }
    weft_job_wait_end(zone, self->last_child);
}

static void settle(job *stopped) {
    job *waiter = stopped;
    if (stopped->finished) {
        waiter = stopped->parent;
        waiter->last_child = stopped->marked;
        weft_fiber_destroy(stopped->fiber);
        free(stopped);
    }
    if (--waiter->unfinished == 0 && waiter != &main_thread) {
        waiter->unfinished = 1;
        make_ready(waiter);
    }
    pthread_cond_broadcast(&changed);
}

static void *work(void *name) {
    weft_thread_name(name);
    ucontext_t here;
    pthread_mutex_lock(&mutex);
    while (!quitting) {
        job *next = ready;
        if (!next) {
            pthread_cond_wait(&changed, &mutex);
            continue;
        }
        ready = next->next;
        pthread_mutex_unlock(&mutex);
        next->worker = &here;
        starting = next;
        weft_fiber_enter(next->fiber);
        swapcontext(&here, &next->context);
        weft_fiber_leave(); // before `settle` lets another worker resume it
        pthread_mutex_lock(&mutex);
        settle(next);
    }
    pthread_mutex_unlock(&mutex);
    return NULL;
}

// ---- The game ----
static void compute(int steps) {
    for (volatile int step = 0; step < steps; step = step + 1) {
    }
}

static void find_path(job *self) {
    (void)self;
    WEFT_ZONE("ai", "search");
    WEFT_LABEL("%s", frame == SLOW_FRAME ? "across the map" : "next door");
    compute(frame == SLOW_FRAME ? 300000000 : 300000);
}

static void animate(job *self) {
    (void)self;
    compute(500000);
}

static void think(job *self) {
    submit(self, "find path", find_path);
    wait_for_children(self);
}

int main(void) {
    weft_init(NULL);
    weft_thread_name("Main");
    pthread_t workers[WORKERS];
    for (int i = 0; i < WORKERS; i++) {
        pthread_create(&workers[i], NULL, work, i ? "Worker 2" : "Worker 1");
    }
    for (frame = 0; frame < FRAMES; frame++) {
        submit(&main_thread, "think", think);
        submit(&main_thread, "animate", animate);
        wait_for_children(&main_thread);
        weft_frame();
    }
    pthread_mutex_lock(&mutex);
    quitting = true;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&mutex);
    for (int i = 0; i < WORKERS; i++) {
        pthread_join(workers[i], NULL);
    }

    static weft_explanation why;
    const int failed = weft_explain(SLOW_FRAME, &why, NULL, 0);
    puts(failed ? weft_last_error() : why.text);
    weft_shutdown();
    return failed != 0;
}
