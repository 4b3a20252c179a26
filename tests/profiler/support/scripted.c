// A Weft session on a clock that the test sets.
#include "tests/profiler/support/scripted.h"

#include <inttypes.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

scripted_heap heap;
static _Atomic int64_t clock_ns;

void at(int64_t ns) {
    atomic_store(&clock_ns, ns);
}

static uint64_t read_clock(void *context) {
    (void)context;
    return (uint64_t)atomic_load(&clock_ns);
}

static void *allocate(void *context, size_t size) {
    (void)context;
    const size_t number = ++heap.allocations;
    if (number >= heap.fail_from && number <= heap.fail_to) {
        return NULL;
    }
    const size_t live = atomic_fetch_add(&heap.live_bytes, size) + size;
    if (live > heap.peak_bytes) {
        heap.peak_bytes = live;
    }
    return malloc(size);
}

static void release(void *context, void *memory, size_t size) {
    (void)context;
    heap.live_bytes -= size;
    free(memory);
}

weft_config scripted_config(weft_config config) {
    at(0);
    heap.allocations = heap.peak_bytes = heap.fail_from = heap.fail_to = 0;
    if (!config.clock.read) {
        config.clock.read = read_clock;
    }
    if (!config.allocator.allocate) {
        config.allocator = (weft_allocator){allocate, release, NULL};
    }
    return config;
}

void scripted_start(weft_config config) {
    config = scripted_config(config);
    assert_int_equal(weft_init(&config), 0);
    weft_channel_enable("weft", false);
}

typedef struct test_thread {
    pthread_t handle;
    sem_t start, done;
    void (*step)(void *argument);
    void *argument;
    bool running;
} test_thread;

enum { TEST_THREADS = 8 };
static test_thread threads[TEST_THREADS];

static void *run_steps(void *argument) {
    test_thread *thread = argument;
    while (sem_wait(&thread->start) == 0 && thread->step) {
        thread->step(thread->argument);
        sem_post(&thread->done);
    }
    return NULL;
}

void on_thread(int index, void (*step)(void *), void *argument) {
    test_thread *thread = &threads[index];
    if (!thread->running) {
        sem_init(&thread->start, 0, 0);
        sem_init(&thread->done, 0, 0);
        assert_int_equal(pthread_create(&thread->handle, NULL, run_steps, thread), 0);
        thread->running = true;
    }
    thread->step = step;
    thread->argument = argument;
    sem_post(&thread->start);
    sem_wait(&thread->done);
}

void end_thread(int index) {
    test_thread *thread = &threads[index];
    if (thread->running) {
        thread->step = NULL;
        sem_post(&thread->start);
        pthread_join(thread->handle, NULL);
        thread->running = false;
    }
}

int scripted_setup(void **state) {
    (void)state;
    scripted_start((weft_config){0});
    return 0;
}

int scripted_teardown(void **state) {
    (void)state;
    for (int i = 0; i < TEST_THREADS; i++) {
        end_thread(i);
    }
    weft_fiber_leave();
    weft_shutdown();
    weft_thread_name("");
    weft_thread_group(0);
    return atomic_exchange(&heap.live_bytes, 0) ? -1 : 0;
}

weft_stats stats_of(const char *zone) {
    weft_stats stats;
    weft_collect();
    if (weft_stats_get(zone, WEFT_SINCE_RESET, &stats) != 0) {
        fail_msg("%s", weft_last_error());
    }
    return stats;
}

weft_status status_now(void) {
    weft_status status;
    weft_collect();
    assert_int_equal(weft_status_get(&status), 0);
    return status;
}

typedef struct problem_search {
    const char *kind, *name;
    uint64_t count;
} problem_search;

static void match_problem(void *context, const char *kind, const weft_source *source,
                          uint64_t count) {
    problem_search *search = context;
    if (strcmp(kind, search->kind) == 0 &&
        (!search->name || strcmp(source->name, search->name) == 0)) {
        search->count += count;
    }
}

uint64_t problem_count(const char *kind, const char *name) {
    problem_search search = {kind, name, 0};
    weft_collect();
    weft_problems_walk(match_problem, &search);
    return search.count;
}

static char text[4096];

static bool describe_call(void *context, const weft_call *call) {
    const size_t length = strlen(text);
    (void)context;
    snprintf(text + length, sizeof text - length, "%s:%u %s %s%" PRId64 "-%" PRId64 "%s%s;",
             call->track, call->depth, call->source->name, call->began_earlier ? "<" : "",
             call->begin_ns, call->end_ns, call->ends_later ? ">" : "", call->broken ? "!" : "");
    return true;
}

const char *frame_text(unsigned frames_ago) {
    text[0] = 0;
    assert_int_equal(weft_frame_walk(frames_ago, describe_call, NULL), 0);
    return text;
}
