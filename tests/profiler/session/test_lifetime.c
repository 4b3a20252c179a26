// Start-up and shutdown in any order, with any allocator, while other threads record.
#include "tests/profiler/support/scripted.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { ZONES_OF_EVERY_MARK = 6 };

static void make_every_mark(void) {
    const weft_lock lock = weft_lock_create("lock");
    const weft_fiber fiber = weft_fiber_create("fiber", 0);
    weft_thread_name("thread");
    WEFT_BEGIN(zone, "c", "first");
    WEFT_NEXT(zone, "c", "second");
    const weft_job job = weft_job_submit("job");
    const weft_zone waiting = weft_job_wait_begin();
    weft_fiber_enter(fiber);
    const weft_zone started = weft_job_start(job);
    {
        WEFT_ZONEF("c", "named %d", 1);
        WEFT_ZONE("c", "scoped");
        WEFT_LABEL("label");
        WEFT_VALUE(1);
        WEFT_COUNT("count", 1);
        WEFT_PLOT("plot", 1);
        WEFT_MESSAGE("message");
        WEFT_ALLOC("pool", &lock, 1);
        WEFT_FREE("pool", &lock);
        weft_flow_end(weft_flow_begin("flow"));
        weft_lock_wait(lock);
        weft_lock_acquired(lock);
        weft_lock_released(lock);
    }
    weft_job_finish(started, job);
    weft_fiber_destroy(fiber);
    weft_job_wait_end(waiting, job);
    WEFT_END(zone);
}

static void marks_before_init_and_after_shutdown_do_nothing(void **state) {
    (void)state;
    for (int session = 0; session < 3; session++) {
        make_every_mark();
        weft_frame();
        weft_shutdown();
        weft_status status;
        assert_int_not_equal(weft_status_get(&status), 0);
        assert_non_null(strstr(weft_last_error(), "not running"));
        scripted_start((weft_config){0});
        make_every_mark();
        assert_int_equal(status_now().zones_kept, ZONES_OF_EVERY_MARK);
        assert_int_equal(status_now().problems, 0);
        weft_shutdown();
        assert_int_equal(heap.live_bytes, 0);
    }
}

static void handles_from_an_earlier_session_are_ignored(void **state) {
    (void)state;
    WEFT_BEGIN(old_zone, "c", "old");
    const weft_job old_job = weft_job_submit("old job");
    const weft_flow old_flow = weft_flow_begin("old flow");
    weft_shutdown();
    scripted_start((weft_config){0});
    WEFT_BEGIN(zone, "c", "new");
    WEFT_END(old_zone);
    weft_job_finish(weft_job_start(old_job), old_job);
    weft_flow_end(old_flow);
    at(5);
    WEFT_END(zone);
    assert_int_equal(stats_of("c/new").time.total_ns, 5);
    assert_int_equal(status_now().zones_kept, 1);
    assert_int_equal(status_now().problems, 0);
}

static void assert_refused(weft_config config, const char *cause) {
    assert_int_not_equal(weft_init(&config), 0);
    assert_non_null(strstr(weft_last_error(), cause));
}

static void *allocate_with_marks(void *context, size_t size) {
    WEFT_ZONE("host", "allocate");
    void *memory = malloc(size);
    WEFT_ALLOC("host", memory, size);
    ++*(int *)context;
    return memory;
}

static void release_with_marks(void *context, void *memory, size_t size) {
    (void)size;
    WEFT_FREE("host", memory);
    free(memory);
    --*(int *)context;
}

static void a_bad_config_is_refused_with_its_cause(void **state) {
    (void)state;
    assert_refused((weft_config){.memory_budget = 64}, "at least 262144");
    assert_refused((weft_config){.allocator.allocate = allocate_with_marks}, "both");
    assert_refused((weft_config){.collector = (weft_collector_mode)7}, "collector is 7");
    assert_refused(scripted_config((weft_config){.clock.ticks_per_second = 5}), "ticks_per_second");
    scripted_start((weft_config){0});
    assert_refused((weft_config){0}, "already running");
}

static void a_config_from_an_older_header_gets_defaults_for_the_rest(void **state) {
    (void)state;
    const weft_config longer = {.memory_budget = 1 << 20, .collector = (weft_collector_mode)7};
    assert_int_equal(weft_init_(&longer, offsetof(weft_config, allocator)), 0);
    assert_int_equal(status_now().memory_budget, 1 << 20);
}

static void an_instrumented_allocator_does_not_recurse(void **state) {
    (void)state;
    int live = 0;
    scripted_start((weft_config){.allocator = {allocate_with_marks, release_with_marks, &live}});
    make_every_mark();
    weft_frame();
    assert_int_equal(status_now().zones_kept, ZONES_OF_EVERY_MARK);
    assert_true(live > 0);
    weft_shutdown();
    assert_int_equal(live, 0);
}

static bool shut_down_in_visitor(void *visits, const weft_call *call) {
    weft_shutdown();
    assert_string_equal(call->source->name, "visited");
    assert_refused((weft_config){0}, "inside a function that Weft is calling");
    ++*(int *)visits;
    return true;
}

static void a_shutdown_inside_a_callback_stops_recording_and_the_next_one_frees(void **state) {
    (void)state;
    for (int i = 0; i < 2; i++) {
        WEFT_ZONE("c", "visited");
        at(i + 1);
    }
    weft_frame();
    int visits = 0;
    assert_int_equal(weft_frame_walk(0, shut_down_in_visitor, &visits), 0);
    assert_int_equal(visits, 2);
    assert_int_not_equal(weft_status_get(NULL), 0);
    weft_shutdown();
    assert_int_equal(heap.live_bytes, 0);
}

static void shut_down_in_sink(void *context) {
    (void)context;
    weft_shutdown();
}

static void a_session_can_begin_after_a_shutdown_inside_a_callback(void **state) {
    (void)state;
    assert_int_equal(weft_init(&(weft_config){.sink.frame = shut_down_in_sink}), 0);
    weft_frame();
    scripted_start((weft_config){0});
    make_every_mark();
    assert_int_equal(status_now().zones_kept, ZONES_OF_EVERY_MARK);
}

static pthread_key_t destructor_key;

// Sets itself again, so that it runs both before and after Weft's own destructor.
static void record_in_destructor(void *rounds) {
    WEFT_ZONE("c", "destructor");
    if (--*(int *)rounds) {
        pthread_setspecific(destructor_key, rounds);
    }
}

static void arm_destructor(void *rounds) {
    weft_thread_name("exiting");
    pthread_setspecific(destructor_key, rounds);
}

static void zones_in_thread_local_destructors_are_kept_or_counted(void **state) {
    (void)state;
    int rounds = 3;
    pthread_key_create(&destructor_key, record_in_destructor);
    on_thread(0, arm_destructor, &rounds);
    end_thread(0);
    pthread_key_delete(destructor_key);
    const weft_status status = status_now();
    assert_true(status.zones_kept >= 1);
    assert_int_equal(status.zones_kept + status.zones_dropped, 3);
}

// Returns how many allocations were asked for.
static size_t run_with_failures(size_t first, size_t last) {
    const weft_config config = scripted_config((weft_config){0});
    heap.fail_from = first;
    heap.fail_to = last;
    if (weft_init(&config) != 0) {
        assert_non_null(strstr(weft_last_error(), "out of memory"));
    } else {
        weft_channel_set_policy("weft", WEFT_OFF_BY_DEFAULT);
        const bool own_zones = weft_channel_is_enabled("weft");
        for (int frame = 0; frame < 2; frame++) {
            make_every_mark();
            at(100 + frame);
            own_zones ? weft_collect() : weft_frame();
        }
        char table[64];
        weft_stats_text(2, table, sizeof table);
        heap.fail_from = heap.fail_to = 0;
        const weft_status status = status_now();
        assert_int_equal(status.zones_kept + status.zones_dropped, 2 * ZONES_OF_EVERY_MARK);
        make_every_mark();
        assert_int_equal(status_now().zones_kept - status.zones_kept, ZONES_OF_EVERY_MARK);
        weft_shutdown();
    }
    assert_int_equal(heap.live_bytes, 0);
    return heap.allocations;
}

static void any_allocation_may_fail_and_recording_recovers(void **state) {
    (void)state;
    const size_t allocations = run_with_failures(0, 0);
    assert_true(allocations > 20);
    for (size_t i = 1; i <= allocations; i++) {
        run_with_failures(i, i);
        run_with_failures(i, SIZE_MAX);
    }
}

static atomic_bool stop_recording;
static atomic_uint_fast64_t rounds_recorded;

static void *record_until_stopped(void *unused) {
    (void)unused;
    while (!atomic_load(&stop_recording)) {
        make_every_mark();
        for (int i = 0; i < 50; i++) {
            WEFT_ZONE("c", "short path");
        }
        atomic_fetch_add(&rounds_recorded, 1);
    }
    return NULL;
}

static void record_for_a_while(void) {
    for (uint64_t start = atomic_load(&rounds_recorded);
         atomic_load(&rounds_recorded) < start + 20;) {
        sched_yield();
    }
}

// On the real clock, so that the short path runs. Only counts are checked.
static void weft_starts_and_stops_while_threads_record(void **state) {
    (void)state;
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, record_until_stopped, NULL), 0);
    }
    for (int session = 0; session < 24; session++) {
        assert_int_equal(weft_init(&(weft_config){.collector = (weft_collector_mode)(session % 3)}),
                         0);
        record_for_a_while();
        weft_frame();
        weft_channel_enable("c", session % 2);
        assert_true(status_now().zones_kept > 0);
        weft_shutdown();
    }
    atomic_store(&stop_recording, true);
    for (int i = 0; i < 2; i++) {
        pthread_join(threads[i], NULL);
    }
}

static void a_background_collector_takes_frames_off_the_game_thread(void **state) {
    (void)state;
    scripted_start((weft_config){.collector = WEFT_COLLECT_ON_THREAD});
    for (int frame = 0; frame < 600; frame++) {
        at(100 * frame + 1);
        WEFT_BEGIN(zone, "c", "work");
        at(100 * frame + 11);
        WEFT_END(zone);
        at(100 * frame + 100);
        weft_frame();
    }
    weft_stats stats = {0};
    while (stats.frames < 600) {
        assert_int_equal(weft_stats_get("c/work", WEFT_SINCE_RESET, &stats), 0);
        sched_yield();
    }
    assert_int_equal(stats.time.frame_min_ns, 10);
    assert_int_equal(stats.time.frame_max_ns, 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST_OWN_START(marks_before_init_and_after_shutdown_do_nothing),
        SCRIPTED_TEST(handles_from_an_earlier_session_are_ignored),
        SCRIPTED_TEST_OWN_START(a_bad_config_is_refused_with_its_cause),
        SCRIPTED_TEST_OWN_START(a_config_from_an_older_header_gets_defaults_for_the_rest),
        SCRIPTED_TEST_OWN_START(an_instrumented_allocator_does_not_recurse),
        SCRIPTED_TEST(zones_in_thread_local_destructors_are_kept_or_counted),
        SCRIPTED_TEST_OWN_START(any_allocation_may_fail_and_recording_recovers),
        SCRIPTED_TEST_OWN_START(weft_starts_and_stops_while_threads_record),
        SCRIPTED_TEST_OWN_START(a_background_collector_takes_frames_off_the_game_thread),
        SCRIPTED_TEST(a_shutdown_inside_a_callback_stops_recording_and_the_next_one_frees),
        SCRIPTED_TEST_OWN_START(a_session_can_begin_after_a_shutdown_inside_a_callback),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
