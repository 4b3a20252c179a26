// The API-neutral GPU core's results and clocks, against a fake GPU.
#include "tests/profiler/support/fake_gpu.h"

#include "gpu/gpu_clock.h"
#include "session/session.h"

#include <stdio.h>
#include <stdlib.h>

static weft_frame_info frame_info(uint64_t number) {
    weft_snapshot snapshot = {0};
    assert_true(weft_snapshot_pin(&snapshot, &weft_session_hold()->history, (weft_range){0}));
    const weft_frame_info info = *weft_snapshot_frame(&snapshot, number);
    weft_snapshot_release(&snapshot);
    weft_session_let_go();
    return info;
}

// ---- Results ---------------------------------------------------------------------------------

static void results_come_late_and_land_on_the_cpus_axis(void **state) {
    (void)state;
    fake_gpu_start(2.5, 64, 7000);
    fake_gpu_zone("earlier", 7100, 7200, 2);
    const weft_gpu_zone pass = fake_gpu_begin("pass", 7400, 3);
    fake_gpu_zone("mesh", 7440, 7480, 3);
    fake_gpu_end(pass, 7600, 3);
    fake_gpu_end_frames(2);
    assert_int_equal(frame_info(0).gpu_state, WEFT_GPU_PENDING);
    fake_gpu_end_frames(1);
    assert_string_equal(frame_text(2),
                        "GPU:0 earlier 250-500;GPU:0 pass 1000-1500;GPU:1 mesh 1100-1200;");
    assert_int_equal(frame_info(0).gpu_state, WEFT_GPU_COMPLETE);
    assert_int_equal(frame_info(0).gpu_ns, 750);
    assert_int_equal(frame_info(1).gpu_state, WEFT_GPU_NONE);
    assert_true(stats_of("gpu/pass").gpu);
    assert_int_equal(stats_of("gpu/pass").self.average_ns, 400);
}

static void results_may_be_supplied_in_any_order(void **state) {
    (void)state;
    fake_gpu_start_with((weft_gpu_config){.name = "GPU", .write = fake_gpu_config().write}, 0);
    fake_commands first, second;
    fake_gpu_record(&first, "first");
    fake_gpu_record(&second, "second");
    weft_gpu_submit(&first.list, 1);
    fake_gpu_end_frames(1);
    weft_gpu_submit(&second.list, 1);
    weft_gpu_supply(fake_gpu.queue, second.queries[0], 2, (const uint64_t[]){1200, 1300});
    weft_gpu_supply(fake_gpu.queue, first.queries[1], 1, (const uint64_t[]){900});
    weft_gpu_supply(fake_gpu.queue, UINT32_MAX, 2, (const uint64_t[]){1, 2});
    fake_gpu_end_frames(1);
    assert_int_equal(frame_info(1).gpu_state, WEFT_GPU_PENDING);
    weft_gpu_supply(fake_gpu.queue, first.queries[0], 1, (const uint64_t[]){100});
    weft_gpu_poll(fake_gpu.queue);
    assert_string_equal(frame_text(1), "GPU:0 first 100-900;");
    assert_string_equal(frame_text(0), "GPU:0 second 1200-1300;");
}

static void timestamps_may_wrap_many_times(void **state) {
    (void)state;
    fake_gpu_start(1, 16, 65000);
    for (uint64_t frame = 0; frame < 300; frame++) {
        const uint64_t begin = 65000 + frame * FRAME_NS + 400;
        fake_gpu_zone("pass", begin & 0xffff, (begin + 500) & 0xffff, 1);
        fake_gpu_end_frames(1);
    }
    assert_string_equal(frame_text(0), "GPU:0 pass 299400-299900;");
    assert_int_equal(stats_of("gpu/pass").time.total_ns, 300 * 500);
}

static void a_full_pool_drops_zones_and_never_reuses_a_query_in_flight(void **state) {
    (void)state;
    weft_gpu_config config = fake_gpu_config();
    config.query_count = 64;
    fake_gpu_start_with(config, 0);
    for (uint64_t frame = 0; frame < 50; frame++) {
        for (uint64_t i = 0; i < 4; i++) {
            fake_gpu_zone("pass", frame * FRAME_NS + i * 10, frame * FRAME_NS + i * 10 + 5, 5);
        }
        fake_gpu_end_frames(1);
    }
    fake_gpu_end_frames(6);
    assert_int_equal(stats_of("gpu/pass").calls, 160); // four frames in every five
    assert_int_equal(status_now().zones_dropped, 40);
    assert_int_equal(problem_count("gpu_queries_full", "pass"), 40);
    assert_int_equal(fake_gpu.busy_ranges, 0);
}

static void an_outer_zone_keeps_its_end_when_inner_ones_fill_the_pool(void **state) {
    (void)state;
    fake_gpu_start(1, 64, 0);
    const weft_gpu_zone outer = fake_gpu_begin("outer", 0, 1);
    for (uint64_t i = 0; i < 200; i++) {
        fake_gpu_zone("inner", i, i + 1, 1);
    }
    fake_gpu_end(outer, 900, 1);
    fake_gpu_end_frames(1);
    assert_int_equal(stats_of("gpu/outer").time.total_ns, 900);
    assert_int_equal(stats_of("gpu/inner").calls, QUERIES / 2 - 1);
    assert_int_equal(status_now().zones_dropped, 200 - (QUERIES / 2 - 1));
}

static void a_query_that_never_resolves_is_lost_and_later_ones_arrive(void **state) {
    (void)state;
    fake_gpu_start(1, 64, 0);
    const weft_gpu_zone stuck = fake_gpu_begin("stuck", 10, 1);
    fake_gpu_zone("inside", 20, 30, 1);
    fake_gpu_end(stuck, 90, NEVER);
    for (uint64_t frame = 1; frame <= 40; frame++) {
        fake_gpu_end_frames(1);
        fake_gpu_zone("later", frame * FRAME_NS, frame * FRAME_NS + 1, 1);
    }
    fake_gpu_end_frames(1);
    assert_int_equal(frame_info(0).gpu_state, WEFT_GPU_LOST);
    assert_string_equal(frame_text(40), "GPU:0 inside 20-30;");
    assert_int_equal(stats_of("gpu/later").calls, 40);
    assert_int_equal(problem_count("gpu_result_lost", "stuck"), 1);
    assert_int_equal(fake_gpu.busy_ranges, 1);
}

static void a_hung_gpu_is_given_up_on_after_ten_seconds_of_frames(void **state) {
    (void)state;
    fake_gpu_start(1, 64, 0);
    fake_gpu_zone("hung", 10, 20, NEVER);
    for (int64_t frame = 1; frame <= 601; frame++) {
        fake_gpu_end_frame_at(frame * SECOND / 60);
        assert_int_equal(problem_count("gpu_result_lost", "hung"), frame == 601);
    }
}

static void a_discarded_or_impossible_timestamp_loses_only_its_zone(void **state) {
    (void)state;
    fake_gpu_start(1, 64, 0);
    fake_gpu_zone("before", 10, 20, 1);
    fake_gpu_zone("discarded", 30, WEFT_GPU_LOST_TICKS, 1);
    fake_gpu_zone("in the future", 40, 3600 * SECOND, 1);
    fake_gpu_zone("after", 50, 60, 1);
    fake_gpu_end_frames(1);
    assert_string_equal(frame_text(0), "GPU:0 before 10-20;GPU:0 after 50-60;");
    assert_int_equal(problem_count("gpu_result_lost", NULL), 2);
}

static void a_zone_may_last_a_minute(void **state) {
    (void)state;
    fake_gpu_start(1, 64, 0);
    const weft_gpu_zone bake = fake_gpu_begin("bake", 100, 1);
    fake_gpu_zone("step", 30 * SECOND, 31 * SECOND, 1);
    fake_gpu_end(bake, 60 * SECOND + 100, 1);
    fake_gpu_end_frame_at(61 * SECOND);
    assert_int_equal(stats_of("gpu/bake").calls, 1);
    assert_int_equal(stats_of("gpu/bake").time.total_ns, 60 * SECOND);
    assert_int_equal(stats_of("gpu/bake").self.total_ns, 59 * SECOND);
    assert_int_equal(frame_info(0).gpu_ns, 60 * SECOND);
    assert_string_equal(frame_text(0),
                        "GPU:0 bake 100-60000000100;GPU:1 step 30000000000-31000000000;");
}

static void queries_come_back_when_there_are_no_frames(void **state) {
    (void)state;
    fake_gpu_start(1, 64, 0);
    for (uint64_t i = 0; i < 1000; i++) {
        fake_gpu_zone("kernel", i * 100, i * 100 + 70, 0);
        at((int64_t)(i + 1) * 100);
        weft_gpu_poll(fake_gpu.queue);
    }
    fake_gpu_end_frame_at(100000);
    assert_int_equal(stats_of("gpu/kernel").calls, 1000);
    assert_int_equal(frame_info(0).gpu_ns, 70000);
}

static void a_frames_gpu_time_is_its_busiest_queues(void **state) {
    (void)state;
    fake_gpu_start(1, 64, 0);
    const weft_gpu copy = weft_gpu_create(
        &(weft_gpu_config){.name = "Copy", .ns_per_tick = 10, .write = fake_gpu_write});
    weft_gpu_calibrate(copy, 5000);
    fake_commands upload = {.list = weft_gpu_list_open(copy, &upload)};
    weft_gpu_end(fake_gpu_begin_on(upload.list, "upload"));
    weft_gpu_submit(&upload.list, 1);
    fake_gpu_zone("draw", 100, 400, 1);
    fake_gpu_end_frames(1);
    assert_int_equal(frame_info(0).gpu_state, WEFT_GPU_PENDING);
    weft_gpu_supply(copy, upload.queries[0], 2, (const uint64_t[]){5020, 5090});
    weft_gpu_poll(copy);
    assert_string_equal(frame_text(0), "Copy:0 upload 200-900;GPU:0 draw 100-400;");
    assert_int_equal(frame_info(0).gpu_ns, 700);
    assert_int_equal(frame_info(0).gpu_state, WEFT_GPU_COMPLETE);
}

// ---- Clocks ----------------------------------------------------------------------------------

static void a_zone_never_begins_before_it_was_recorded_or_submitted(void **state) {
    (void)state;
    fake_gpu_start(1, 64, 5000);
    fake_commands buffer;
    fake_gpu_record(&buffer, "submitted");
    at(300);
    fake_gpu_zone("recorded", 5250, 5350, 1);
    at(700);
    fake_gpu_submit(&buffer, 5600, 100, 1);
    fake_gpu_end_frames(1);
    assert_string_equal(frame_text(0), "GPU:0 recorded 300-400;GPU:0 submitted 700-800;");
}

static void a_drifting_clock_stays_aligned_without_a_jump(void **state) {
    (void)state;
    weft_gpu_clock clock;
    weft_gpu_clock_init(&clock, 1, 36);
    for (int64_t second = 0; second <= 600; second++) {
        const int64_t now = second * SECOND, jitter = second * 7919 % 4001 - 2000;
        const uint64_t ticks = (uint64_t)(now + now / 10000) & clock.mask; // 100 ppm fast
        const int64_t before = weft_gpu_clock_ns(&clock, ticks, now);
        weft_gpu_clock_calibrate(&clock, ticks, now + jitter);
        if (second) {
            assert_int_equal(weft_gpu_clock_ns(&clock, ticks, now), before);
            assert_in_range(before - now + 200000, second < 10 ? 0 : 195000,
                            second < 10 ? 400000 : 205000);
        }
    }
}

static int64_t drift_now, drift_ppm;

static uint64_t drifted(int64_t ns) {
    return (uint64_t)(77 * SECOND + ns + ns / 1000000 * drift_ppm);
}

static bool read_drifting_clock(void *context, uint64_t *ticks) {
    (void)context;
    *ticks = drifted(drift_now);
    return true;
}

// Returns how far from the truth the last zone of ten minutes is put. One zone in ten begins at
// once.
static int64_t error_after_ten_minutes(int64_t ppm, bool calibrated) {
    const int64_t period = SECOND / 20, latency = 3000000;
    weft_gpu_config config = fake_gpu_config();
    config.now = calibrated ? read_drifting_clock : NULL;
    drift_now = 0;
    drift_ppm = ppm;
    scripted_start((weft_config){0});
    fake_gpu.queue = weft_gpu_create(&config);
    for (int frame = 0; frame < 12000; frame++) {
        const int64_t begin = drift_now + (frame % 10 == 5 ? 0 : latency);
        fake_gpu_zone("pass", drifted(begin), drifted(begin + 1000000), 1);
        fake_gpu_end_frame_at(drift_now += period);
    }
    assert_int_equal(stats_of("gpu/pass").calls, 12000);
    const int64_t begin = strtoll(frame_text(0) + strlen("GPU:0 pass "), NULL, 10);
    assert_int_equal(scripted_teardown(NULL), 0);
    return llabs(begin - (drift_now - period + latency));
}

// Uncorrected, the error would be 60 ms.
static void drift_of_100_ppm_is_followed_with_calibration_or_without(void **state) {
    (void)state;
    for (int64_t ppm = -100; ppm <= 100; ppm += 200) {
        assert_in_range(error_after_ten_minutes(ppm, true), 0, 1000);
        assert_in_range(error_after_ten_minutes(ppm, false), 0, 100000);
    }
}

static void an_uncalibrated_clock_that_jumps_is_followed(void **state) {
    (void)state;
    const weft_gpu_config config = fake_gpu_config();
    fake_gpu.queue = weft_gpu_create(&config);
    const uint64_t starts[] = {50 * SECOND, 9000 * SECOND, 7};
    for (size_t i = 0; i < WEFT_COUNT_OF(starts); i++) {
        fake_gpu_zone("pass", starts[i], starts[i] + 100, 1);
        fake_gpu_end_frames(1);
    }
    assert_string_equal(frame_text(2), "GPU:0 pass 0-100;");
    assert_string_equal(frame_text(1), "GPU:0 pass 1900-2000;"); // as late as it can have been
    assert_string_equal(frame_text(0), "GPU:0 pass 2000-2100;");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(results_come_late_and_land_on_the_cpus_axis),
        SCRIPTED_TEST(results_may_be_supplied_in_any_order),
        SCRIPTED_TEST(timestamps_may_wrap_many_times),
        SCRIPTED_TEST(a_full_pool_drops_zones_and_never_reuses_a_query_in_flight),
        SCRIPTED_TEST(an_outer_zone_keeps_its_end_when_inner_ones_fill_the_pool),
        SCRIPTED_TEST(a_query_that_never_resolves_is_lost_and_later_ones_arrive),
        SCRIPTED_TEST(a_hung_gpu_is_given_up_on_after_ten_seconds_of_frames),
        SCRIPTED_TEST(a_discarded_or_impossible_timestamp_loses_only_its_zone),
        SCRIPTED_TEST(a_zone_may_last_a_minute),
        SCRIPTED_TEST(queries_come_back_when_there_are_no_frames),
        SCRIPTED_TEST(a_frames_gpu_time_is_its_busiest_queues),
        SCRIPTED_TEST(a_zone_never_begins_before_it_was_recorded_or_submitted),
        cmocka_unit_test(a_drifting_clock_stays_aligned_without_a_jump),
        cmocka_unit_test(drift_of_100_ppm_is_followed_with_calibration_or_without),
        SCRIPTED_TEST(an_uncalibrated_clock_that_jumps_is_followed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
