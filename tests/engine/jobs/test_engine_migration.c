// Weft's marks on real fibers that change thread in the middle of a function. With -fPIC and LTO,
// a compiler keeps any thread-local's address that it can see across the switch.
#include "tests/engine/support/support.h"

#include "engine/core/thread.h"
#include "engine/jobs/fiber.h"
#include "engine/jobs/job.h"
#include "engine/jobs/mutex.h"

#include <weft/results.h>

#include <stdatomic.h>

enum { HOPS = 400, TRAVELLERS = 12, ROUNDS = 40 };

static atomic_uint_fast64_t now;

static uint64_t read_clock(void *context) {
    (void)context;
    return atomic_load(&now);
}

static int start(void **state) {
    (void)state;
    atomic_store(&now, 0);
    return weft_init(&(weft_config){.clock.read = read_clock});
}

static int stop(void **state) {
    (void)state;
    weft_shutdown();
    return 0;
}

static weft_stats stats_of(const char *zone) {
    weft_stats stats;
    weft_status status;
    weft_collect();
    assert_int_equal(weft_status_get(&status), 0);
    assert_int_equal(status.problems + status.zones_dropped, 0);
    assert_int_equal(weft_stats_get(zone, WEFT_SINCE_RESET, &stats), 0);
    return stats;
}

// Two threads take turns to resume one fiber, so that every yield is a migration.
typedef struct relay {
    fiber *fiber;
    weft_fiber marked;
    weft_mutex lock;
    weft_condition turned;
    int turn, hosts;
} relay;

static void hop(void *context) {
    relay *self = context;
    WEFT_BEGIN(journey, "test", "journey");
    for (int i = 0; i < HOPS; i++) {
        WEFT_BEGIN(step, "test", "before");
        now += 1;
        WEFT_NEXT(step, "test", "across");
        now += 10;
        fiber_yield(self->fiber);
        WEFT_COUNT("hops", 1);
        now += 20;
        WEFT_END(step);
    }
    WEFT_END(journey);
    for (;;)
        fiber_yield(self->fiber);
}

static void host(void *context) {
    relay *self = context;
    weft_mutex_lock(&self->lock);
    const int me = self->hosts++;
    while (self->turn <= HOPS) {
        if (self->turn % 2 != me) {
            weft_condition_wait(&self->turned, &self->lock);
            continue;
        }
        weft_fiber_enter(self->marked);
        fiber_resume(self->fiber);
        weft_fiber_leave();
        WEFT_BEGIN(zone, "test", "between");
        now += 1000;
        WEFT_END(zone);
        self->turn++;
        weft_condition_wake_all(&self->turned);
    }
    weft_mutex_unlock(&self->lock);
}

static void a_fiber_that_changes_thread_at_every_yield_has_exact_times(void **state) {
    (void)state;
    relay self = {.marked = weft_fiber_create("hopper", 0)};
    weft_mutex_init(&self.lock);
    weft_condition_init(&self.turned);
    self.fiber = fiber_create(JOB_STACK_SIZE, hop, &self);
    thread *other = thread_start("other", THREAD_GROUP_OTHER, host, &self);
    host(&self);
    thread_join(other);
    fiber_destroy(self.fiber);
    weft_condition_destroy(&self.turned);
    weft_mutex_destroy(&self.lock);

    const weft_stats across = stats_of("test/across"), journey = stats_of("test/journey");
    assert_int_equal(across.calls, HOPS);
    assert_int_equal(across.min_call_ns, 30);
    assert_int_equal(across.max_call_ns, 30);
    assert_int_equal(across.suspended_ns, HOPS * 1000);
    assert_int_equal(journey.time.total_ns, HOPS * 31);
    assert_int_equal(journey.self.total_ns, 0);
    assert_int_equal(stats_of("test/between").self.total_ns, (HOPS + 1) * 1000);
}

static void leaf(void *context) {
    (void)context;
    WEFT_BEGIN(zone, "test", "leaf");
    now += 1;
    WEFT_END(zone);
}

static void travel(void *context, int begin, int end) {
    for (int i = begin * ROUNDS; i < end * ROUNDS; i++) {
        WEFT_BEGIN(zone, "test", "queueing");
        job_mutex_lock(context);
        WEFT_NEXT(zone, "test", "holding");
        job_run(&(job){.name = "leaf", .function = leaf}, 1);
        job_mutex_unlock(context);
        WEFT_END(zone);
    }
}

static void jobs_that_wait_and_queue_for_a_lock_lose_no_zone(void **state) {
    (void)state;
    job_system_start(4);
    job_mutex mutex;
    job_mutex_init(&mutex, "contended");
    job_parallel_for("travel", TRAVELLERS, 1, travel, &mutex);
    job_system_stop();

    assert_int_equal(stats_of("test/queueing").calls, TRAVELLERS * ROUNDS);
    assert_int_equal(stats_of("test/holding").calls, TRAVELLERS * ROUNDS);
    assert_int_equal(stats_of("jobs/travel").calls, TRAVELLERS);
    // Time passes only in leaves, which the lock keeps from overlapping.
    assert_int_equal(stats_of("test/leaf").self.total_ns, TRAVELLERS * ROUNDS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_fiber_that_changes_thread_at_every_yield_has_exact_times,
                                        start, stop),
        cmocka_unit_test_setup_teardown(jobs_that_wait_and_queue_for_a_lock_lose_no_zone, start,
                                        stop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
