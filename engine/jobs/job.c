// The scheduler: workers take jobs from two queues and run each on a fiber from a pool.
#include "engine/jobs/job.h"

#include "engine/core/compiler.h"
#include "engine/core/memory.h"
#include "engine/core/thread.h"
#include "engine/jobs/fiber.h"
#include "engine/jobs/scheduler.h"

#include <assert.h>
#include <stdio.h>

typedef struct job_fiber {
    fiber *fiber;
    job *job;           // NULL once the job has finished
    job_waiter *waiter; // why it last yielded, if its job has not finished
    struct job_fiber *next_free;
    trace_fiber trace;
} job_fiber;

// Lives on the stack of whoever waits.
struct job_waiter {
    job_waiter *next;
    job *parked; // set once the fiber has left its worker, and only then may another resume it
    bool is_thread;
    bool woken;
};

typedef struct job_queue {
    job *first, *last;
} job_queue;

static struct job_scheduler {
    weft_mutex lock;
    weft_condition work_ready;
    weft_condition thread_woken;
    job_queue foreground, background;
    int background_running;
    job_fiber *free_fibers; // last in, first out: few stacks stay warm, and few lanes in use
    int fiber_count;
    thread *workers[JOB_MAX_WORKERS];
    int worker_count;
    bool stopping;
} scheduler;

static _Thread_local job_fiber *volatile running_fiber;

// Out of line, and by value: a compiler may keep a thread-local's address across a switch.
static COMPILER_NOINLINE job_fiber *current_fiber(void) {
    return running_fiber;
}

void scheduler_lock(void) {
    weft_mutex_lock(&scheduler.lock);
}

void scheduler_unlock(void) {
    weft_mutex_unlock(&scheduler.lock);
}

static void enqueue(job *added, bool at_front) {
    job_queue *queue = added->background ? &scheduler.background : &scheduler.foreground;
    added->private.next = at_front ? queue->first : NULL;
    if (!queue->first)
        queue->first = queue->last = added;
    else if (at_front)
        queue->first = added;
    else
        queue->last = queue->last->private.next = added;
    weft_condition_wake_one(&scheduler.work_ready);
}

static job *dequeue(void) {
    job_queue *queue = &scheduler.foreground;
    if (!queue->first && scheduler.background_running < scheduler.worker_count - 1)
        queue = &scheduler.background;
    job *taken = queue->first;
    if (taken)
        queue->first = taken->private.next;
    return taken;
}

void scheduler_wait(job_waiter **list) {
    job_fiber *self = current_fiber();
    job_waiter waiter = {.is_thread = !self};
    while (*list)
        list = &(*list)->next;
    *list = &waiter;
    if (self) {
        self->waiter = &waiter;
        scheduler_unlock();
        fiber_yield(self->fiber);
        scheduler_lock();
        self->waiter = NULL;
    }
    while (!waiter.woken)
        weft_condition_wait(&scheduler.thread_woken, &scheduler.lock);
} // NOLINT(clang-analyzer-core.StackAddressEscape): whoever woke the waiter unlinked it

bool scheduler_wake(job_waiter **list) {
    job_waiter *waiter = *list;
    if (!waiter)
        return false;
    *list = waiter->next;
    waiter->woken = true;
    if (waiter->is_thread)
        weft_condition_wake_all(&scheduler.thread_woken);
    else if (waiter->parked)
        enqueue(waiter->parked, true);
    return true;
}

static void run_jobs(void *context) {
    job_fiber *self = context;
    for (;;) {
        job *running = self->job;
        assert(running);
        TRACE_JOB_START(zone, running->private.trace);
        running->function(running->context);
        TRACE_JOB_FINISH(zone, running->private.trace);
        self->job = NULL;
        fiber_yield(self->fiber);
    }
}

// Lets go of the lock while it makes a new fiber.
static job_fiber *take_fiber(void) {
    job_fiber *taken = scheduler.free_fibers;
    if (taken) {
        scheduler.free_fibers = taken->next_free;
        return taken;
    }
    char name[32];
    snprintf(name, sizeof name, "Fiber %d", ++scheduler.fiber_count);
    scheduler_unlock();
    taken = memory_allocate(sizeof *taken);
    taken->fiber = fiber_create(JOB_STACK_SIZE, run_jobs, taken);
    taken->trace = TRACE_FIBER_CREATE(name, THREAD_GROUP_FIBERS);
    scheduler_lock();
    return taken;
}

static void finish(job *finished) {
    finished->private.fiber->next_free = scheduler.free_fibers;
    scheduler.free_fibers = finished->private.fiber;
    job_counter *counter = finished->private.counter;
    if (--counter->pending > 0)
        return;
    counter->last_finished = finished->private.trace;
    while (scheduler_wake(&counter->waiters)) {
    }
}

// Runs a job until it finishes or waits. The lock is held before and after.
static void run_slice(job *taken) {
    scheduler.background_running += taken->background;
    if (!taken->private.fiber) {
        taken->private.fiber = take_fiber();
        taken->private.fiber->job = taken;
    }
    job_fiber *host = taken->private.fiber;
    scheduler_unlock();

    running_fiber = host;
    TRACE_FIBER_ENTER(host->trace);
    fiber_resume(host->fiber);
    TRACE_FIBER_LEAVE();
    running_fiber = NULL;

    scheduler_lock();
    scheduler.background_running -= taken->background;
    if (taken->background && scheduler.background.first)
        weft_condition_wake_one(&scheduler.work_ready);
    if (!host->job)
        finish(taken);
    else if (host->waiter->woken)
        enqueue(taken, true);
    else
        host->waiter->parked = taken;
}

static void worker_main(void *unused) {
    (void)unused;
    scheduler_lock();
    while (!scheduler.stopping) {
        job *taken = dequeue();
        if (taken) {
            run_slice(taken);
            continue;
        }
        TRACE_BEGIN_IDLE(zone, "engine", "sleep");
        weft_condition_wait(&scheduler.work_ready, &scheduler.lock);
        TRACE_END(zone);
    }
    scheduler_unlock();
}

void job_system_start(int worker_count) {
    int count = worker_count ? worker_count : weft_os_core_count();
    scheduler = (struct job_scheduler){
        .worker_count = count < 2 ? 2 : (count > JOB_MAX_WORKERS ? JOB_MAX_WORKERS : count),
    };
    weft_mutex_init(&scheduler.lock);
    weft_condition_init(&scheduler.work_ready);
    weft_condition_init(&scheduler.thread_woken);
    for (int i = 0; i < scheduler.worker_count; i++) {
        char name[32];
        snprintf(name, sizeof name, "Worker %d", i + 1);
        scheduler.workers[i] = thread_start(name, THREAD_GROUP_WORKERS, worker_main, NULL);
    }
}

void job_system_stop(void) {
    scheduler_lock();
    scheduler.stopping = true;
    weft_condition_wake_all(&scheduler.work_ready);
    scheduler_unlock();
    for (int i = 0; i < scheduler.worker_count; i++)
        thread_join(scheduler.workers[i]);
    for (job_fiber *next, *host = scheduler.free_fibers; host; host = next) {
        next = host->next_free;
        TRACE_FIBER_DESTROY(host->trace);
        fiber_destroy(host->fiber);
        memory_free(host);
        scheduler.fiber_count--;
    }
    assert(scheduler.fiber_count == 0 && "a job is still waiting");
    weft_condition_destroy(&scheduler.thread_woken);
    weft_condition_destroy(&scheduler.work_ready);
    weft_mutex_destroy(&scheduler.lock);
}

int job_system_fiber_count(void) {
    scheduler_lock();
    int count = scheduler.fiber_count;
    scheduler_unlock();
    return count;
}

void job_submit(job *jobs, int count, job_counter *counter) {
    job_fiber *parent = current_fiber();
    for (int i = 0; i < count; i++) {
        jobs[i].background |= parent && parent->job->background;
        jobs[i].private = (struct job_private){.counter = counter};
        jobs[i].private.trace = TRACE_JOB_SUBMIT(jobs[i].name);
    }
    scheduler_lock();
    counter->pending += count;
    // A job's children go first, so that a tree of jobs needs fibers for its depth, not its width.
    for (int i = 0; i < count; i++)
        enqueue(&jobs[parent ? count - 1 - i : i], parent != NULL);
    scheduler_unlock();
}

void job_wait(job_counter *counter) {
    TRACE_JOB_WAIT_BEGIN(zone);
    scheduler_lock();
    if (counter->pending > 0)
        scheduler_wait(&counter->waiters);
    // NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): unread when the marks are empty
    trace_job last_finished = counter->last_finished;
    scheduler_unlock();
    TRACE_JOB_WAIT_END(zone, last_finished);
}

bool job_is_done(job_counter *counter) {
    scheduler_lock();
    bool done = counter->pending == 0;
    scheduler_unlock();
    return done;
}

void job_run(job *jobs, int count) {
    job_counter counter = {0};
    job_submit(jobs, count, &counter);
    job_wait(&counter);
}
