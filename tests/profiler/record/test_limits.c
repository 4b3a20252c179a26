// At each stated limit everything is kept; past it, the loss is counted and memory stays in budget.
#include "tests/profiler/support/captured.h"

#include "record/fiber.h"
#include "session/session.h"

#include <weft/explain.h>

#include <pthread.h>
#include <semaphore.h>

static void assert_accounted_for(uint64_t emitted, size_t budget) {
    const weft_status status = status_now();
    assert_int_equal(status.zones_kept + status.zones_aged_out + status.zones_dropped, emitted);
    assert_in_range(heap.peak_bytes, 1, budget);
}

static void emit_zones(int count, int64_t *now, int64_t step) {
    for (int i = 0; i < count; i++) {
        WEFT_ZONE("c", "many");
        at(*now += step);
    }
}

static void a_million_zones_in_a_frame_are_all_kept(void **state) {
    (void)state;
    emit_zones(1000000, &(int64_t){0}, 3);
    weft_frame();
    assert_int_equal(status_now().zones_kept, 1000000);
    assert_int_equal(stats_of("c/many").time.last_ns, 3000000);
    assert_int_equal(status_now().problems, 0);
}

static void in_a_small_budget_kept_plus_dropped_equals_emitted(void **state) {
    (void)state;
    for (int run = 0; run < 6; run++) {
        const size_t budget = run % 2 ? 256 << 10 : 2 << 20;
        scripted_start((weft_config){.memory_budget = budget,
                                     .collector = run / 2 == 2 ? WEFT_COLLECT_MANUALLY : 0});
        emit_zones(400000, &(int64_t){0}, run / 2 != 1); // once with the clock standing still
        weft_frame();
        const weft_status status = status_now();
        assert_int_equal(status.zones_kept + status.zones_dropped, 400000);
        assert_true(status.zones_kept > 1000 && status.zones_dropped > 1000);
        assert_accounted_for(400000, budget);
        weft_shutdown();
    }
}

static void a_frame_with_a_gap_is_marked_and_later_ones_are_whole(void **state) {
    (void)state;
    scripted_start((weft_config){.memory_budget = 1 << 20, .collector = WEFT_COLLECT_MANUALLY});
    int64_t now = 0;
    WEFT_BEGIN(outer, "c", "outer");
    emit_zones(25000, &now, 1);
    WEFT_BEGIN(begun_in_gap, "c", "begun in gap");
    weft_frame();
    weft_collect();
    emit_zones(1, &now, 1);
    WEFT_END(begun_in_gap);
    weft_frame();
    emit_zones(1, &now, 1);
    WEFT_END(outer);
    weft_frame();
    assert_int_equal(stats_of("c/outer").max_call_ns, 25002);
    assert_int_equal(stats_of("c/begun in gap").calls, 0);
    assert_int_equal(problem_count("out_of_memory", NULL), 1);
    assert_accounted_for(25004, 1 << 20);

    weft_snapshot snapshot = {0};
    assert_true(weft_snapshot_pin(&snapshot, &weft_session_hold()->history, (weft_range){0}));
    assert_true(weft_snapshot_frame(&snapshot, 0)->gap);
    assert_false(weft_snapshot_frame(&snapshot, 2)->gap);
    weft_snapshot_release(&snapshot);
    weft_session_let_go();
}

static void a_minute_without_frames_stays_visible_and_in_budget(void **state) {
    (void)state;
    scripted_start((weft_config){.memory_budget = 4 << 20});
    emit_zones(600000, &(int64_t){0}, 100000);
    weft_stats before_any_collect;
    assert_int_equal(weft_stats_get("c/many", WEFT_SINCE_RESET, &before_any_collect), 0);
    assert_in_range(before_any_collect.calls, 500000, 600000);
    assert_int_equal(stats_of("c/many").time.total_ns, INT64_C(60000000000));
    assert_true(status_now().zones_kept > 100000);
    assert_accounted_for(600000, 4 << 20);
}

static void play_frames(int count, int64_t *now) {
    for (int i = 0; i < count; i++) {
        emit_zones(1, now, 10000000);
        weft_frame();
    }
}

static void a_load_that_outgrows_the_budget_keeps_its_length_and_is_a_problem(void **state) {
    (void)state;
    const int64_t two_minutes = INT64_C(120000000000);
    scripted_start((weft_config){.memory_budget = 4 << 20});
    int64_t now = 0;
    play_frames(20, &now);
    emit_zones(600000, &now, two_minutes / 600000);
    weft_frame();
    play_frames(20, &now);
    weft_explanation load;
    assert_int_equal(weft_explain(20, &load, NULL, 0), 0);
    assert_int_equal(load.duration_ns, two_minutes);
    assert_true(status_now().zones_dropped > 100000);
    assert_true(problem_count("out_of_memory", NULL) > 0);

    weft_capture *capture = save_and_open();
    weft_snapshot saved = {0};
    assert_true(weft_snapshot_pin(&saved, &capture->history, (weft_range){0}));
    const weft_frame_info *frame = weft_snapshot_frame(&saved, 20);
    assert_non_null(frame);
    assert_true(frame->gap);
    assert_int_equal(frame->end - frame->begin, two_minutes);
    weft_snapshot_release(&saved);
    weft_capture_close(capture);
}

static void a_long_load_leaves_little_for_the_frame_that_ends_it(void **state) {
    (void)state;
    int64_t now = 0;
    emit_zones(1000000, &now, 5000);
    weft_stats collected;
    assert_int_equal(weft_stats_get("c/many", WEFT_SINCE_RESET, &collected), 0);
    assert_in_range(collected.calls, 930000, 1000000);
    // A frame of the usual length is left alone, however many zones it has.
    weft_frame();
    weft_stats_reset();
    emit_zones(200000, &now, 50);
    assert_int_equal(weft_stats_get("c/many", WEFT_SINCE_RESET, &collected), 0);
    assert_int_equal(collected.calls, 0);
}

static void old_frames_age_out_and_steady_frames_allocate_nothing(void **state) {
    (void)state;
    scripted_start((weft_config){.memory_budget = 2 << 20});
    int64_t now = 0;
    size_t allocations = 0;
    for (int frame = 0; frame < 900; frame++) {
        allocations = frame == 300 ? heap.allocations : allocations;
        emit_zones(1000, &now, 5);
        weft_frame();
    }
    assert_int_equal(heap.allocations, allocations);
    assert_int_equal(status_now().zones_dropped, 0);
    assert_true(status_now().zones_aged_out > 700000);
    assert_accounted_for(900000, 2 << 20);
}

static void a_pinned_frame_stays_whole_while_recording_goes_on(void **state) {
    (void)state;
    scripted_start((weft_config){.memory_budget = 2 << 20});
    int64_t now = 0;
    emit_zones(100, &now, 7);
    weft_frame();
    weft_snapshot pinned = {0};
    assert_true(weft_snapshot_pin(&pinned, &weft_session_hold()->history, (weft_range){0}));
    for (int frame = 0; frame < 600; frame++) {
        emit_zones(1000, &now, 5);
        weft_frame();
    }
    const weft_block *block = pinned.blocks.items[0];
    const weft_spans spans = weft_block_column(block, &block->tracks[0], 1);
    assert_int_equal(spans.count, 100);
    assert_int_equal(spans.items[99].end, 700);
    weft_snapshot_release(&pinned);
    weft_session_let_go();
    assert_int_equal(status_now().zones_dropped, 0);
    assert_accounted_for(600100, 2 << 20);
}

static void nest(int levels) {
    WEFT_ZONE("c", "deep");
    if (levels > 1) {
        nest(levels - 1);
    }
}

static void zones_nest_512_deep_and_deeper_ones_are_counted(void **state) {
    (void)state;
    nest(512);
    assert_int_equal(status_now().problems, 0);
    nest(600);
    assert_int_equal(stats_of("c/deep").calls, 1024);
    assert_int_equal(problem_count("too_deep", "deep"), 88);
    assert_accounted_for(1112, 256 << 20);
}

static void half_a_million_names_fit_the_default_budget(void **state) {
    (void)state;
    for (int i = 0; i < 500000; i++) {
        WEFT_ZONEF("io", "textures/rock_%06d.dds", i);
    }
    assert_int_equal(status_now().zones_kept, 500000);
    assert_int_equal(status_now().problems, 0);
    assert_int_equal(stats_of("io/textures/rock_499999.dds").calls, 1);
    assert_accounted_for(500000, 256 << 20);
}

static void when_names_run_out_known_ones_still_record(void **state) {
    (void)state;
    scripted_start((weft_config){.memory_budget = 1 << 20});
    for (int i = 0; i < 20000; i++) {
        WEFT_ZONEF("io", "name %d", i % 10000);
    }
    assert_true(problem_count("too_many_names", NULL) > 0);
    assert_int_equal(stats_of("io/name 5").calls, 2);
    assert_accounted_for(20000, 1 << 20);
}

static sem_t recorded, dismissed;

static void *record_and_stay(void *stay) {
    { WEFT_ZONE("c", "on a thread"); }
    if (stay) {
        sem_post(&recorded);
        sem_wait(&dismissed);
    }
    return NULL;
}

static void threads_past_the_limit_are_counted(void **state) {
    (void)state;
    enum { THREADS = WEFT_MAX_THREADS + 10 };
    static pthread_t threads[THREADS];
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 256 << 10);
    sem_init(&recorded, 0, 0);
    sem_init(&dismissed, 0, 0);
    weft_thread_name("takes one slot");
    for (int i = 0; i < THREADS; i++) {
        assert_int_equal(pthread_create(&threads[i], &small, record_and_stay, &recorded), 0);
        sem_wait(&recorded);
    }
    for (int i = 0; i < THREADS; i++) {
        sem_post(&dismissed);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    assert_int_equal(stats_of("c/on a thread").calls, WEFT_MAX_THREADS - 1);
    assert_int_equal(problem_count("too_many_threads", NULL), 11);
    assert_accounted_for(THREADS, 256 << 20);
}

static void threads_come_and_go_without_limit_or_frames(void **state) {
    (void)state;
    scripted_start((weft_config){.memory_budget = 4 << 20});
    for (int i = 0; i < 3000; i++) {
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, NULL, record_and_stay, NULL), 0);
        pthread_join(thread, NULL);
    }
    assert_int_equal(status_now().zones_kept, 3000);
    assert_int_equal(status_now().problems, 0);
}

static void every_fiber_up_to_the_limit_can_be_suspended_in_a_zone(void **state) {
    (void)state;
    enum { FIBERS = WEFT_MAX_FIBERS + 5 };
    static weft_fiber fibers[FIBERS];
    static weft_zone zones[FIBERS];
    for (int i = 0; i < FIBERS; i++) {
        weft_fiber_enter(fibers[i] = weft_fiber_create("job", 0));
        zones[i] = weft_zone_begin(&(weft_source){.channel = "c", .name = "in a fiber"});
    }
    weft_fiber_leave();
    at(10);
    weft_frame();
    for (int i = 0; i < FIBERS; i++) {
        weft_fiber_enter(fibers[i]);
        weft_zone_end(zones[i]);
        weft_fiber_destroy(fibers[i]);
    }
    assert_int_equal(stats_of("c/in a fiber").suspended_ns, 10 * WEFT_MAX_FIBERS);
    assert_int_equal(status_now().zones_dropped, 5);
    assert_true(problem_count("too_many_fibers", NULL) > 0);
    assert_accounted_for(FIBERS, 256 << 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(a_million_zones_in_a_frame_are_all_kept),
        SCRIPTED_TEST_OWN_START(in_a_small_budget_kept_plus_dropped_equals_emitted),
        SCRIPTED_TEST_OWN_START(a_frame_with_a_gap_is_marked_and_later_ones_are_whole),
        SCRIPTED_TEST_OWN_START(a_minute_without_frames_stays_visible_and_in_budget),
        SCRIPTED_TEST_OWN_START(a_load_that_outgrows_the_budget_keeps_its_length_and_is_a_problem),
        SCRIPTED_TEST(a_long_load_leaves_little_for_the_frame_that_ends_it),
        SCRIPTED_TEST_OWN_START(old_frames_age_out_and_steady_frames_allocate_nothing),
        SCRIPTED_TEST_OWN_START(a_pinned_frame_stays_whole_while_recording_goes_on),
        SCRIPTED_TEST(zones_nest_512_deep_and_deeper_ones_are_counted),
        SCRIPTED_TEST(half_a_million_names_fit_the_default_budget),
        SCRIPTED_TEST_OWN_START(when_names_run_out_known_ones_still_record),
        SCRIPTED_TEST(threads_past_the_limit_are_counted),
        SCRIPTED_TEST_OWN_START(threads_come_and_go_without_limit_or_frames),
        SCRIPTED_TEST(every_fiber_up_to_the_limit_can_be_suspended_in_a_zone),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
