// Jobs, the mutex and the streamer, on two workers. Gates force each order that a test needs.
#include "tests/engine/support/support.h"

#include "engine/core/compiler.h"
#include "engine/core/memory.h"
#include "engine/core/thread.h"
#include "engine/jobs/job.h"
#include "engine/jobs/mutex.h"
#include "engine/jobs/streamer.h"

#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

static int start(void **state) {
    (void)state;
    job_system_start(2);
    return 0;
}

static int stop(void **state) {
    (void)state;
    job_system_stop();
    return memory_get_usage().live_bytes == 0 ? 0 : -1;
}

static void await(atomic_bool *flag) {
    while (!atomic_load(flag))
        sched_yield();
}

// Occupies whichever thread runs it until it is opened.
typedef struct gate {
    atomic_bool entered, open;
    job job;
    job_counter counter;
} gate;

static void stand_at_gate(void *context) {
    gate *self = context;
    atomic_store(&self->entered, true);
    await(&self->open);
}

static void submit_gate(gate *self, bool background) {
    self->job =
        (job){.name = "gate", .function = stand_at_gate, .context = self, .background = background};
    job_submit(&self->job, 1, &self->counter);
}

static void open_gate(gate *self) {
    atomic_store(&self->open, true);
    job_wait(&self->counter);
}

static void add_one(void *context, int begin, int end) {
    for (int i = begin; i < end; i++)
        ((int *)context)[i]++;
}

static void parallel_for_visits_each_item_once(void **state) {
    (void)state;
    const int shapes[][2] = {{0, 4}, {1, 4}, {64, 1}, {65, 1}, {1000, 7}, {1000, 0}, {999, 5000}};
    for (int shape = 0; shape < COUNT_OF(shapes); shape++) {
        int visits[1001] = {0};
        job_parallel_for("visit", shapes[shape][0], shapes[shape][1], add_one, visits);
        for (int i = 0; i < COUNT_OF(visits); i++)
            assert_int_equal(visits[i], i < shapes[shape][0]);
    }
}

// Replaces a number with its Fibonacci number.
static void fibonacci(void *context) {
    int *number = context;
    if (*number < 2)
        return;
    int parts[2] = {*number - 1, *number - 2};
    job jobs[] = {{.name = "left", .function = fibonacci, .context = &parts[0]},
                  {.name = "right", .function = fibonacci, .context = &parts[1]}};
    job_run(jobs, 2);
    *number = parts[0] + parts[1];
}

static void jobs_wait_on_jobs_to_any_depth(void **state) {
    (void)state;
    int number = 15;
    job_run(&(job){.name = "root", .function = fibonacci, .context = &number}, 1);
    assert_int_equal(number, 610);
}

static void jobs_that_never_wait_reuse_a_fiber_a_worker_and_allocate_nothing(void **state) {
    (void)state;
    gate gates[2] = {0};
    for (int i = 0; i < 2; i++) {
        submit_gate(&gates[i], false);
        await(&gates[i].entered);
    }
    open_gate(&gates[0]);
    open_gate(&gates[1]);
    size_t allocations = memory_get_usage().allocations;
    int visits[64] = {0};
    for (int round = 0; round < 50; round++)
        job_parallel_for("visit", 64, 1, add_one, visits);
    assert_int_equal(job_system_fiber_count(), 2);
    assert_int_equal(memory_get_usage().allocations, allocations);
}

typedef struct traveller {
    job_mutex mutex;
    atomic_bool started;
    pid_t first_thread, second_thread;
    int after_moving;
} traveller;

static void travel(void *context) {
    traveller *self = context;
    self->first_thread = gettid();
    atomic_store(&self->started, true);
    job_mutex_lock(&self->mutex);
    self->second_thread = gettid();
    job_mutex_unlock(&self->mutex);
    fibonacci(&self->after_moving);
}

static void a_waiting_job_frees_its_worker_and_resumes_on_another(void **state) {
    (void)state;
    traveller self = {.after_moving = 6};
    job_mutex_init(&self.mutex, "border");
    job_mutex_lock(&self.mutex);
    gate on_other_worker = {0}, on_first_worker = {0};
    submit_gate(&on_other_worker, false);
    await(&on_other_worker.entered);

    job travelling = {.name = "travel", .function = travel, .context = &self};
    job_counter counter = {0};
    job_submit(&travelling, 1, &counter);
    await(&self.started);
    submit_gate(&on_first_worker, false);
    await(&on_first_worker.entered);
    assert_false(job_is_done(&counter));

    open_gate(&on_other_worker);
    job_mutex_unlock(&self.mutex);
    job_wait(&counter);
    open_gate(&on_first_worker);
    assert_int_not_equal(self.first_thread, self.second_thread);
    assert_int_equal(self.after_moving, 8);
}

typedef struct tally {
    job_mutex mutex;
    int total;
} tally;

// Waits between reading and writing, so that any lapse in the mutex loses a count.
static void count_slowly(void *context, int begin, int end) {
    tally *self = context;
    for (int i = begin; i < end; i++) {
        job_mutex_lock(&self->mutex);
        int total = self->total;
        job_parallel_for("increment", 1, 1, add_one, &total);
        self->total = total;
        job_mutex_unlock(&self->mutex);
    }
}

static void count_on_thread(void *context) {
    count_slowly(context, 0, 200);
}

static void the_mutex_excludes_jobs_and_threads_across_waits(void **state) {
    (void)state;
    tally self = {0};
    job_mutex_init(&self.mutex, "tally");
    thread *other = thread_start("Counter", THREAD_GROUP_OTHER, count_on_thread, &self);
    job_parallel_for("count", 800, 20, count_slowly, &self);
    thread_join(other);
    assert_int_equal(self.total, 1000);
}

static void try_lock_fails_only_while_held(void **state) {
    (void)state;
    job_mutex mutex;
    job_mutex_init(&mutex, "tried");
    assert_true(job_mutex_try_lock(&mutex));
    assert_false(job_mutex_try_lock(&mutex));
    job_mutex_unlock(&mutex);
    assert_true(job_mutex_try_lock(&mutex));
    job_mutex_unlock(&mutex);
}

static void background_jobs_leave_a_worker_for_the_frame(void **state) {
    (void)state;
    gate first = {0}, second = {0};
    submit_gate(&first, true);
    submit_gate(&second, true);
    await(&first.entered);
    int number = 10;
    job_run(&(job){.name = "frame", .function = fibonacci, .context = &number}, 1);
    assert_int_equal(number, 55);
    assert_false(atomic_load(&second.entered));
    open_gate(&first);
    open_gate(&second);
}

typedef struct ticket {
    int *served_count;
    int place;
    atomic_bool served;
} ticket;

static void serve_ticket(void *context) {
    ticket *self = context;
    self->place = (*self->served_count)++;
    atomic_store(&self->served, true);
}

static void the_streamer_serves_in_order_and_refuses_when_full(void **state) {
    (void)state;
    streamer *loader = streamer_create("Loader");
    gate busy = {0};
    assert_true(streamer_request(loader, &(streamer_task){"gate", "", stand_at_gate, &busy}));
    await(&busy.entered);
    int served_count = 0;
    ticket tickets[STREAMER_CAPACITY + 1] = {0};
    for (int i = 0; i < COUNT_OF(tickets); i++) {
        tickets[i].served_count = &served_count;
        bool taken =
            streamer_request(loader, &(streamer_task){"ticket", "", serve_ticket, &tickets[i]});
        assert_int_equal(taken, i < STREAMER_CAPACITY);
    }
    atomic_store(&busy.open, true);
    await(&tickets[STREAMER_CAPACITY - 1].served);
    streamer_destroy(loader);
    assert_int_equal(served_count, STREAMER_CAPACITY);
    for (int i = 0; i < STREAMER_CAPACITY; i++)
        assert_int_equal(tickets[i].place, i);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, stop)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(parallel_for_visits_each_item_once),
        TEST(jobs_wait_on_jobs_to_any_depth),
        TEST(jobs_that_never_wait_reuse_a_fiber_a_worker_and_allocate_nothing),
        TEST(a_waiting_job_frees_its_worker_and_resumes_on_another),
        TEST(the_mutex_excludes_jobs_and_threads_across_waits),
        TEST(try_lock_fails_only_while_held),
        TEST(background_jobs_leave_a_worker_for_the_frame),
        TEST(the_streamer_serves_in_order_and_refuses_when_full),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
