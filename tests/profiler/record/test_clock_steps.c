// Clocks that step back: a counter that restarts, and cores whose counters disagree.
#include "tests/profiler/support/scripted.h"

#include "session/session.h"

#include <weft/explain.h>

#define MS INT64_C(1000000)
#define HOUR (3600000 * MS)

static int64_t now;

static void pass(int64_t ns) {
    at(now += ns);
}

static int set_up(void **state) {
    (void)state;
    const weft_config config = scripted_config((weft_config){0});
    at(now = 2 * HOUR);
    assert_int_equal(weft_init(&config), 0);
    weft_channel_enable("weft", false);
    return 0;
}

static void work(void *skew) {
    const int64_t ahead = skew ? *(int64_t *)skew : 0;
    pass(ahead);
    WEFT_BEGIN(zone, "game", "work");
    pass(3 * MS);
    WEFT_END(zone);
    pass(-ahead);
}

static void tick(int64_t ns) {
    WEFT_ZONE("game", "tick");
    pass(ns);
}

static void play(int frames) {
    for (int i = 0; i < frames; i++) {
        on_thread(0, work, NULL);
        tick(7 * MS);
        weft_frame();
    }
}

static void assert_next_frame_is_right(void) {
    play(1);
    weft_stats stats;
    assert_int_equal(weft_stats_get("game/tick", 1, &stats), 0);
    assert_int_equal(stats.time.total_ns, 7 * MS);
    assert_int_equal(weft_stats_get("game/work", 1, &stats), 0);
    assert_int_equal(stats.time.total_ns, 3 * MS);
    weft_explanation frame;
    const uint64_t ended = weft_session_hold()->collector.frame;
    weft_session_let_go();
    assert_int_equal(weft_explain(ended - 1, &frame, NULL, 0), 0);
    assert_int_equal(frame.duration_ns, 10 * MS);
    assert_int_equal(problem_count("clock_backwards", NULL), 1);
}

static void after_a_restart_the_next_frame_is_right_and_hitches_are_found(void **state) {
    (void)state;
    play(50);
    tick(7 * MS);
    pass(-HOUR);
    weft_frame();
    assert_next_frame_is_right();
    play(50);
    tick(500 * MS);
    weft_frame();
    weft_hitch hitch;
    assert_int_equal(weft_hitch_list(&hitch, 1), 1);
    assert_int_equal(hitch.duration_ns, 500 * MS);
}

static void a_restart_between_frames_spoils_none(void **state) {
    (void)state;
    play(5);
    pass(5 - now);
    assert_next_frame_is_right();
}

static void a_restart_with_no_frames_costs_only_the_step(void **state) {
    (void)state;
    WEFT_BEGIN(load, "game", "load");
    tick(7 * MS);
    pass(-HOUR);
    tick(7 * MS);
    WEFT_END(load);
    assert_int_equal(stats_of("game/load").time.total_ns, 14 * MS);
    assert_int_equal(stats_of("game/tick").min_call_ns, 7 * MS);
}

static void a_frame_on_a_core_that_is_ahead_spoils_only_itself(void **state) {
    (void)state;
    play(5);
    pass(2000 * MS);
    play(1);
    pass(-2000 * MS);
    assert_next_frame_is_right();
}

static void a_worker_on_a_core_that_is_ahead_spoils_only_that_frame(void **state) {
    (void)state;
    for (int exits = 0; exits < 2; exits++) {
        play(5);
        on_thread(exits, work, &(int64_t){2000 * MS});
        if (exits) {
            end_thread(1);
        }
        weft_frame();
        assert_next_frame_is_right();
        assert_int_equal(stats_of("game/work").max_call_ns, 3 * MS);
        assert_int_equal(scripted_teardown(state), 0);
        set_up(state);
    }
}

// Moving the origin on is what a counter that steps back looks like.
static void step_counter_back(weft_timebase *timebase, uint64_t seconds) {
    atomic_fetch_add(&timebase->origin, seconds * timebase->clock.ticks_per_second);
    weft_frame();
}

static void sleep_in_zone(void *unused) {
    (void)unused;
    WEFT_ZONE("game", "sleep");
    weft_os_sleep_us(2000);
}

static void assert_sleep_is_timed(void) {
    weft_stats_reset();
    const uint64_t before = weft_os_monotonic_ns();
    on_thread(0, sleep_in_zone, NULL);
    weft_frame();
    const uint64_t most = (weft_os_monotonic_ns() - before) * 11 / 10;
    weft_stats stats;
    assert_int_equal(weft_stats_get("game/sleep", 1, &stats), 0);
    assert_in_range(stats.time.total_ns, 1800000, most);
}

static void a_counter_that_keeps_stepping_gives_way_to_the_systems_clock(void **state) {
    (void)state;
    assert_int_equal(weft_init(NULL), 0);
    weft_channel_enable("weft", false);
    weft_timebase *timebase = &weft_session_hold()->recorder.timebase;
    weft_session_let_go();
    if (timebase->clock.read) {
        skip();
    }
    assert_sleep_is_timed();
    for (int steps = 1; steps <= 3; steps++) {
        assert_true(weft_timebase_is_on_counter(timebase));
        step_counter_back(timebase, 2);
        assert_sleep_is_timed();
        assert_int_equal(problem_count("clock_backwards", NULL), steps);
    }
    assert_false(weft_timebase_is_on_counter(timebase));
}

#define STEP_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, scripted_teardown)

int main(void) {
    const struct CMUnitTest tests[] = {
        STEP_TEST(after_a_restart_the_next_frame_is_right_and_hitches_are_found),
        STEP_TEST(a_restart_between_frames_spoils_none),
        STEP_TEST(a_restart_with_no_frames_costs_only_the_step),
        STEP_TEST(a_frame_on_a_core_that_is_ahead_spoils_only_itself),
        STEP_TEST(a_worker_on_a_core_that_is_ahead_spoils_only_that_frame),
        SCRIPTED_TEST_OWN_START(a_counter_that_keeps_stepping_gives_way_to_the_systems_clock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
