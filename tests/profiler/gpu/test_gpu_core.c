// The API-neutral GPU core, against a fake GPU.
#include "tests/profiler/support/scripted.h"

#include "gpu/gpu_clock.h"
#include "session/session.h"

#include <weft/gpu.h>

enum { QUERIES = 32, FRAME_NS = 1000 };

static struct {
    weft_gpu queue;
    uint64_t frame;
    uint64_t ticks[QUERIES], ready_frame[QUERIES];
    bool in_flight[QUERIES];
} fake;

static bool read_fake(void *context, uint32_t query, uint64_t *ticks) {
    (void)context;
    assert_true(fake.in_flight[query]);
    *ticks = fake.ticks[query];
    fake.in_flight[query] = fake.frame < fake.ready_frame[query];
    return !fake.in_flight[query];
}

static void start_fake(double ns_per_tick, unsigned bits, uint64_t ticks_now) {
    memset(&fake, 0, sizeof fake);
    fake.queue =
        weft_gpu_create(&(weft_gpu_config){"GPU", ns_per_tick, bits, QUERIES, read_fake, NULL});
    assert_true(fake.queue.id);
    weft_gpu_calibrate(fake.queue, ticks_now);
}

static void write_timestamp(uint32_t query, uint64_t ticks, uint64_t latency) {
    assert_false(fake.in_flight[query]);
    fake.in_flight[query] = true;
    fake.ticks[query] = ticks;
    fake.ready_frame[query] = fake.frame + latency;
}

static weft_gpu_zone gpu_zone(const char *name, const weft_gpu_zone *parent, uint64_t begin,
                              uint64_t end, uint64_t latency) {
    const weft_gpu_zone zone =
        weft_gpu_begin(fake.queue, parent, &(weft_source){.channel = "gpu", .name = name});
    if (zone.id) {
        write_timestamp(zone.begin_query, begin, latency);
        write_timestamp(zone.end_query, end, latency);
    }
    weft_gpu_end(fake.queue, zone);
    return zone;
}

static void end_frames(int count) {
    for (int i = 0; i < count; i++) {
        at((int64_t)++fake.frame * FRAME_NS);
        weft_frame();
        weft_gpu_poll(fake.queue);
    }
}

static weft_frame_info frame_info(uint64_t number) {
    weft_snapshot snapshot = {0};
    assert_true(weft_snapshot_pin(&snapshot, &weft_session_hold()->history, (weft_range){0}));
    const weft_frame_info info = *weft_snapshot_frame(&snapshot, number);
    weft_snapshot_release(&snapshot);
    weft_session_let_go();
    return info;
}

static void results_come_late_and_land_on_the_cpus_axis(void **state) {
    (void)state;
    start_fake(2.5, 64, 7000);
    const weft_gpu_zone pass = gpu_zone("pass", NULL, 7400, 7600, 3);
    gpu_zone("mesh", &pass, 7440, 7480, 3);
    gpu_zone("earlier", NULL, 7100, 7200, 2);
    end_frames(2);
    assert_int_equal(frame_info(0).gpu_state, WEFT_GPU_PENDING);
    end_frames(1);
    assert_string_equal(frame_text(2),
                        "GPU:0 earlier 250-500;GPU:0 pass 1000-1500;GPU:1 mesh 1100-1200;");
    assert_int_equal(frame_info(0).gpu_state, WEFT_GPU_COMPLETE);
    assert_int_equal(frame_info(0).gpu_ns, 750);
    assert_int_equal(frame_info(1).gpu_state, WEFT_GPU_NONE);
    assert_true(stats_of("gpu/pass").gpu);
    assert_int_equal(stats_of("gpu/pass").self.average_ns, 400);
}

static void timestamps_may_wrap_many_times(void **state) {
    (void)state;
    start_fake(1, 16, 65000);
    for (uint64_t frame = 0; frame < 300; frame++) {
        const uint64_t begin = 65000 + frame * FRAME_NS + 400;
        gpu_zone("pass", NULL, begin & 0xffff, (begin + 500) & 0xffff, 1);
        end_frames(1);
    }
    assert_string_equal(frame_text(0), "GPU:0 pass 299400-299900;");
    assert_int_equal(stats_of("gpu/pass").time.total_ns, 300 * 500);
}

static void a_full_pool_drops_zones_and_never_reuses_a_query_in_flight(void **state) {
    (void)state;
    start_fake(1, 64, 0);
    for (uint64_t frame = 0; frame < 50; frame++) {
        for (uint64_t i = 0; i < 4; i++) {
            gpu_zone("pass", NULL, frame * FRAME_NS + i * 10, frame * FRAME_NS + i * 10 + 5, 5);
        }
        end_frames(1);
    }
    end_frames(6);
    assert_int_equal(stats_of("gpu/pass").calls, 160); // four frames in every five
    assert_int_equal(status_now().zones_dropped, 40);
    assert_int_equal(problem_count("gpu_queries_full", "pass"), 40);
}

static void a_query_that_never_resolves_is_lost_and_later_ones_arrive(void **state) {
    (void)state;
    start_fake(1, 64, 0);
    const weft_gpu_zone stuck = gpu_zone("stuck", NULL, 10, 90, 1000000);
    gpu_zone("inside", &stuck, 20, 30, 1);
    for (uint64_t frame = 1; frame <= 4; frame++) {
        end_frames(1);
        fake.in_flight[stuck.begin_query] = fake.in_flight[stuck.end_query] = frame < 4;
        gpu_zone("later", NULL, frame * FRAME_NS, frame * FRAME_NS + 1, 1);
    }
    end_frames(1);
    assert_int_equal(frame_info(0).gpu_state, WEFT_GPU_LOST);
    assert_string_equal(frame_text(4), "GPU:0 inside 20-30;");
    assert_int_equal(stats_of("gpu/later").calls, 4);
    assert_int_equal(problem_count("gpu_result_lost", "stuck"), 1);
}

static void a_zone_never_begins_before_it_was_recorded(void **state) {
    (void)state;
    start_fake(1, 64, 5000);
    at(300);
    gpu_zone("pass", NULL, 5250, 5350, 1);
    end_frames(1);
    assert_string_equal(frame_text(0), "GPU:0 pass 300-400;");
}

static void a_drifting_clock_stays_aligned_without_a_jump(void **state) {
    (void)state;
    weft_gpu_clock clock;
    weft_gpu_clock_init(&clock, 1, 36);
    for (int64_t second = 0; second <= 600; second++) {
        const int64_t now = second * 1000000000, jitter = second * 7919 % 4001 - 2000;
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

static void zones_in_flight_are_counted_when_a_queue_goes(void **state) {
    (void)state;
    start_fake(1, 64, 0);
    weft_channel_enable("gpu", false);
    assert_int_equal(gpu_zone("off", NULL, 0, 1, 1).id, 0);
    weft_channel_enable("gpu", true);
    const weft_gpu_zone zone = gpu_zone("pass", NULL, 0, 1, 9);
    weft_gpu_destroy(fake.queue);
    weft_gpu_end(fake.queue, zone);
    assert_int_equal(status_now().zones_dropped, 1);

    start_fake(1, 64, 0);
    gpu_zone("pass", NULL, 0, 1, 9);
    weft_shutdown();
    assert_int_equal(gpu_zone("after", NULL, 0, 1, 1).id, 0);
    weft_gpu_poll(fake.queue);
    weft_gpu_destroy(fake.queue);
}

static void a_bad_queue_is_refused_with_its_cause(void **state) {
    (void)state;
    assert_int_equal(weft_gpu_create(NULL).id, 0);
    assert_non_null(strstr(weft_last_error(), "read function"));
    assert_int_equal(weft_gpu_create(&(weft_gpu_config){.read = read_fake, .valid_bits = 65}).id,
                     0);
    assert_non_null(strstr(weft_last_error(), "valid_bits is 65"));
    for (int i = 0; i <= 64; i++) {
        assert_int_equal(
            weft_gpu_create(&(weft_gpu_config){.read = read_fake, .query_count = 2}).id != 0,
            i < 64);
    }
    assert_non_null(strstr(weft_last_error(), "64 already"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(results_come_late_and_land_on_the_cpus_axis),
        SCRIPTED_TEST(timestamps_may_wrap_many_times),
        SCRIPTED_TEST(a_full_pool_drops_zones_and_never_reuses_a_query_in_flight),
        SCRIPTED_TEST(a_query_that_never_resolves_is_lost_and_later_ones_arrive),
        SCRIPTED_TEST(a_zone_never_begins_before_it_was_recorded),
        cmocka_unit_test(a_drifting_clock_stays_aligned_without_a_jump),
        SCRIPTED_TEST(zones_in_flight_are_counted_when_a_queue_goes),
        SCRIPTED_TEST(a_bad_queue_is_refused_with_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
