// Frames that are ended from two places are a problem only where each place has a part of a frame.
#include "tests/profiler/support/paced.h"

static volatile int after_mark; // keeps the calls from being tail calls, or merged

static void library_step(uint64_t frame) {
    (void)frame;
    WEFT_ZONE("physics", "step");
    paced_spend(1);
    weft_frame();
}

static void a_library_that_ends_frames_too_is_a_problem(void **state) {
    (void)state;
    paced_start(1, true, 0);
    paced_play(100, library_step);
    assert_in_range(problem_count("frames_end_twice", "step"), 70, 100);
    weft_capture *capture = save_and_open();
    assert_int_equal(capture->problems.rows[0].kind, WEFT_PROBLEM_FRAMES_END_TWICE);
    weft_capture_close(capture);
}

static void step_now_and_then(uint64_t frame) {
    for (uint64_t i = 0; i < frame % 3; i++) {
        PACED_ZONE("physics", "step", 1);
        weft_frame();
        after_mark = 1;
    }
}

static void so_is_one_that_steps_at_its_own_rate(void **state) {
    (void)state;
    paced_start(1, true, 0);
    weft_channel_enable("weft", true);
    paced_play(100, step_now_and_then);
    assert_true(problem_count("frames_end_twice", "step") > 30);
}

static void nothing(uint64_t frame) {
    (void)frame;
}

static void a_menu_and_a_loading_screen_may_end_their_own(void **state) {
    (void)state;
    paced_start(1, true, 0);
    for (int visit = 0; visit < 60; visit++) {
        for (int frame = 0; frame < 10 + visit % 7; frame++) {
            PACED_ZONE("ui", "menu", 16);
            weft_frame();
            after_mark = 2;
        }
        paced_play(1 + (uint64_t)visit % 30, nothing);
    }
    assert_int_equal(problem_count("frames_end_twice", NULL), 0);
}

static void two_places_may_take_turns_at_whole_frames(void **state) {
    (void)state;
    paced_start(1, false, 0);
    for (int pair = 0; pair < 100; pair++) {
        PACED_ZONE("game", "update", 2);
        PACED_ZONE("ai", "think", 9);
        weft_frame();
        after_mark = 3;
        paced_play(1, nothing);
    }
    assert_int_equal(problem_count("frames_end_twice", NULL), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST_OWN_START(a_library_that_ends_frames_too_is_a_problem),
        SCRIPTED_TEST_OWN_START(so_is_one_that_steps_at_its_own_rate),
        SCRIPTED_TEST_OWN_START(a_menu_and_a_loading_screen_may_end_their_own),
        SCRIPTED_TEST_OWN_START(two_places_may_take_turns_at_whole_frames),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
