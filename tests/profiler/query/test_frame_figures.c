// Percentiles, a frame's CPU time, the 1% low, and which frames a figure covers.
#include "tests/profiler/support/captured.h"
#include "tests/profiler/support/scripted_gpu.h"

#include "query/rank.h"
#include "session/session.h"

#include <weft/explain.h>

#define MS INT64_C(1000000)

static int64_t now;
static weft_snapshot snapshot;

static int setup(void **state) {
    now = 0;
    return scripted_setup(state);
}

static int teardown(void **state) {
    weft_snapshot_release(&snapshot);
    return scripted_teardown(state);
}

static void work(int64_t ns) {
    WEFT_ZONE("game", "step");
    at(now += ns);
}

static void rest(int64_t ns) {
    WEFT_ZONE_STYLED("render", "vsync", WEFT_IDLE);
    at(now += ns);
}

static void play(int frames, int64_t ns) {
    for (int i = 0; i < frames; i++) {
        work(ns);
        weft_frame();
    }
}

static weft_frames all_frames(void) {
    assert_true(weft_snapshot_pin(&snapshot, live_history(), (weft_range){0}));
    return weft_frames_all(&snapshot);
}

static weft_pace pace_of_history(void) {
    weft_time_list scratch = {0};
    const weft_pace pace = weft_pace_of(all_frames(), live_history()->memory, &scratch);
    weft_array_release(live_history()->memory, &scratch);
    return pace;
}

static weft_since_reset *since_reset(void) {
    weft_session *session = weft_session_hold();
    weft_session_let_go();
    return &session->since_reset;
}

static void assert_table_has(unsigned frames, const char *wanted) {
    char text[2048];
    assert_int_not_equal(weft_stats_text(frames, text, sizeof text), 0);
    if (!strstr(text, wanted)) {
        fail_msg("no \"%s\" in:\n%s", wanted, text);
    }
}

static void assert_cpu_time_a_frame(int64_t ns) {
    assert_int_equal(pace_of_history().cpu_average_ns, ns);
    assert_int_equal(weft_frame_cpu_ns(&snapshot, 0), ns);
    assert_int_equal(weft_since_reset_read(since_reset(), NULL, NULL).cpu_average_ns, ns);
}

static void a_percentile_is_the_smallest_value_that_its_share_does_not_exceed(void **state) {
    (void)state;
    assert_int_equal(weft_percentile_rank(0, 50), 0);
    assert_int_equal(weft_percentile_rank(4, 0), 1);
    assert_int_equal(weft_percentile_rank(4, 50), 2);
    assert_int_equal(weft_percentile_rank(5, 50), 3);
    assert_int_equal(weft_percentile_rank(4, 100), 4);
    for (uint64_t count = 1000; count <= 10000000000; count *= 10) {
        for (uint64_t tenths = 1; tenths < 1000; tenths++) {
            const uint64_t whole = count / 1000 * tenths;
            assert_int_equal(weft_percentile_rank(count, (double)tenths / 10), whole);
            assert_int_equal(weft_percentile_rank(count + 1, (double)tenths / 10), whole + 1);
        }
    }
}

// They come from the middle outwards, so the histogram has to grow both ways.
static void many_samples_give_percentiles_within_a_slot(void **state) {
    (void)state;
    weft_memory *memory = live_history()->memory;
    weft_distribution samples = {0};
    for (int64_t i = 0; i < 50000; i++) {
        assert_true(weft_distribution_add(&samples, memory, 50000 - i));
        assert_true(weft_distribution_add(&samples, memory, 50001 + i));
    }
    assert_int_equal(weft_distribution_percentile(&samples, 0.1), 100);
    assert_in_range(weft_distribution_percentile(&samples, 50), 49800, 50200);
    assert_in_range(weft_distribution_percentile(&samples, 99), 98600, 99400);
    assert_int_equal(weft_distribution_percentile(&samples, 100), 100000);
    assert_in_range(weft_distribution_longest(&samples, 10), 94600, 95400);
    weft_distribution_release(&samples, memory);
}

static void the_low_leaves_out_start_up_and_an_excused_load(void **state) {
    (void)state;
    play(1, 900 * MS);
    play(99, 10 * MS);
    weft_hitch_excuse();
    play(1, 3000 * MS);
    play(1, 30 * MS);
    play(1, 20 * MS);
    play(99, 10 * MS);
    assert_int_equal(pace_of_history().low_ns, 25 * MS);
    assert_int_equal(pace_of_history().max_ns, 3000 * MS);
}

static void start_up_alone_has_no_low(void **state) {
    (void)state;
    play(1, 900 * MS);
    assert_int_equal(pace_of_history().low_ns, 0);
}

static void waiting_for_vsync_is_not_cpu_time(void **state) {
    (void)state;
    for (int i = 0; i < 3; i++) {
        work(4 * MS);
        rest(12 * MS);
        weft_frame();
    }
    assert_cpu_time_a_frame(4 * MS);
    for (unsigned frames = WEFT_SINCE_RESET; frames <= 3; frames += 3) {
        assert_table_has(frames, "Frame: 16.000 ms on average, 16.000 to 16.000, over 3 frames\n"
                                 "CPU: 4.000 ms on average, 4.000 to 4.000, over 3 frames\n");
        assert_table_has(frames, "render/vsync (idle)");
    }
}

static void work_inside_an_idle_zone_is_cpu_time_in_any_block(void **state) {
    (void)state;
    WEFT_BEGIN_STYLED(wait, "jobs", "wait", WEFT_IDLE);
    at(now += 5 * MS);
    weft_collect();
    work(3 * MS);
    rest(2 * MS);
    WEFT_END(wait);
    at(now += MS);
    weft_frame();
    assert_cpu_time_a_frame(4 * MS);
}

static void rest_for_six(void *unused) {
    (void)unused;
    rest(6 * MS);
}

static void another_threads_idle_zone_takes_nothing_off(void **state) {
    (void)state;
    work(4 * MS);
    on_thread(0, rest_for_six, NULL);
    weft_frame();
    assert_cpu_time_a_frame(10 * MS);
}

static void a_fiber_that_idles_idles_its_thread(void **state) {
    (void)state;
    const weft_fiber fiber = weft_fiber_create("main loop", 0);
    weft_fiber_enter(fiber);
    work(4 * MS);
    rest(12 * MS);
    weft_fiber_leave();
    weft_frame();
    weft_fiber_destroy(fiber);
    assert_cpu_time_a_frame(4 * MS);
}

static void frames_that_are_collected_after_a_reset_stay_before_it(void **state) {
    (void)state;
    now = 0;
    scripted_start((weft_config){.collector = WEFT_COLLECT_MANUALLY});
    play(7, 50 * MS);
    weft_stats_reset();
    play(3, 10 * MS);
    assert_int_equal(stats_of("game/step").frames, 3);
    assert_int_equal(stats_of("game/step").time.frame_max_ns, 10 * MS);
    assert_table_has(WEFT_SINCE_RESET, "Frame: 10.000 ms on average, 10.000 to 10.000, over 3");
    const weft_frames frames = weft_since_reset_frames(since_reset(), all_frames());
    assert_int_equal(frames.first, 7);
    assert_int_equal(weft_pace_extremes(frames).count, 3);
}

static void gpu_results_that_come_after_a_reset_stay_before_it(void **state) {
    (void)state;
    const weft_gpu gpu = scripted_gpu_create("GPU");
    scripted_gpu_delay_ns = 25 * MS;
    for (int frame = 0; frame < 12; frame++) {
        if (frame == 6) {
            weft_stats_reset();
        }
        scripted_gpu_zone(gpu, "shadows", now, now + (frame < 6 ? 8 * MS : 2 * MS));
        play(1, 10 * MS);
        weft_gpu_poll(gpu);
    }
    assert_int_equal(stats_of("gpu/shadows").time.frame_max_ns, 2 * MS);
    assert_table_has(WEFT_SINCE_RESET, "GPU: 2.000 ms on average, 2.000 to 2.000");
    weft_gpu_destroy(gpu);
}

static void a_reset_inside_a_frame_leaves_that_frame_its_length(void **state) {
    (void)state;
    work(6 * MS);
    weft_collect();
    weft_stats_reset();
    play(2, 4 * MS);
    assert_table_has(WEFT_SINCE_RESET, "Frame: 7.000 ms on average, 4.000 to 10.000, over 2");
}

static void the_last_frames_stay_within_the_current_section(void **state) {
    (void)state;
    weft_section("menu");
    play(5, 50 * MS);
    weft_section("caverns");
    weft_stats stats;
    assert_int_equal(weft_stats_get("game/step", 60, &stats), 0);
    assert_int_equal(stats.frames, 0);
    play(3, 10 * MS);
    assert_int_equal(weft_stats_get("game/step", 60, &stats), 0);
    assert_int_equal(stats.frames, 3);
    assert_int_equal(stats.time.average_ns, 10 * MS);
    assert_table_has(60, "Frame: 10.000 ms on average, 10.000 to 10.000, over 3");
    assert_int_equal(stats_of("game/step").frames, 8);
}

static void percentiles_of_a_zone_cover_the_frames_that_its_maximum_does(void **state) {
    (void)state;
    play(700, 50 * MS);
    play(600, 10 * MS);
    weft_breakdown zones = {0};
    weft_breakdown_start(&zones, live_history()->memory,
                         &(weft_breakdown_request){.frames = all_frames(), .percentiles = true});
    while (!weft_breakdown_advance(&zones, 100)) {
    }
    const uint32_t row =
        weft_breakdown_find(&zones, weft_catalog_find_zone(zones.catalog, "game/step"));
    const int64_t median = (int64_t)weft_breakdown_measure(&zones, row, WEFT_MEASURE_P50);
    assert_in_range(median, 49800000, 50 * MS);
    weft_breakdown_release(&zones);
}

#define TEST(test) cmocka_unit_test_setup_teardown(test, setup, teardown)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_percentile_is_the_smallest_value_that_its_share_does_not_exceed),
        TEST(many_samples_give_percentiles_within_a_slot),
        TEST(the_low_leaves_out_start_up_and_an_excused_load),
        TEST(start_up_alone_has_no_low),
        TEST(waiting_for_vsync_is_not_cpu_time),
        TEST(work_inside_an_idle_zone_is_cpu_time_in_any_block),
        TEST(another_threads_idle_zone_takes_nothing_off),
        TEST(a_fiber_that_idles_idles_its_thread),
        cmocka_unit_test_teardown(frames_that_are_collected_after_a_reset_stay_before_it, teardown),
        TEST(gpu_results_that_come_after_a_reset_stay_before_it),
        TEST(a_reset_inside_a_frame_leaves_that_frame_its_length),
        TEST(the_last_frames_stay_within_the_current_section),
        TEST(percentiles_of_a_zone_cover_the_frames_that_its_maximum_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
