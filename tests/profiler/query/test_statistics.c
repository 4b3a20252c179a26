// Statistics over frames and since reset, as figures and as text.
#include "tests/profiler/support/scripted.h"

#include <string.h>

// Frame n is 10 ms long. It has n calls of "step", each 1 ms with a child of 0.25 ms.
static void record_frames(int first, int last) {
    for (int frame = first; frame <= last; frame++) {
        for (int call = 0; call < frame; call++) {
            const int64_t begin = frame * 10000000 + call * 1000000;
            at(begin);
            WEFT_BEGIN(step, "physics", "step");
            WEFT_BEGIN(child, "physics", "child");
            at(begin + 250000);
            WEFT_END(child);
            at(begin + 1000000);
            WEFT_END(step);
        }
        at((frame + 1) * INT64_C(10000000));
        weft_frame();
    }
}

static void assert_timing(weft_timing actual, weft_timing expected) {
    assert_memory_equal(&actual, &expected, sizeof actual);
}

static void figures_cover_the_last_frames(void **state) {
    (void)state;
    record_frames(0, 4);
    weft_stats stats;
    assert_int_equal(weft_stats_get("physics/step", 3, &stats), 0);
    assert_int_equal(stats.frames, 3);
    assert_int_equal(stats.calls, 2 + 3 + 4);
    assert_int_equal(stats.last_calls, 4);
    assert_timing(stats.time, (weft_timing){4000000, 3000000, 2000000, 4000000, 1000000, 9000000});
    assert_timing(stats.self, (weft_timing){3000000, 2250000, 1500000, 3000000, 750000, 6750000});

    assert_int_equal(weft_stats_get("physics/step", 1000, &stats), 0);
    assert_int_equal(stats.frames, 5);
    assert_timing(stats.time, (weft_timing){4000000, 2000000, 1000000, 4000000, 1000000, 10000000});
}

static void a_reset_starts_the_figures_again(void **state) {
    (void)state;
    record_frames(0, 2);
    weft_stats_reset();
    assert_int_equal(stats_of("physics/step").calls, 0);
    record_frames(3, 4);
    assert_timing(stats_of("physics/step").time,
                  (weft_timing){4000000, 3500000, 3000000, 4000000, 1000000, 7000000});
}

static void the_current_frame_is_in_totals_but_not_in_figures_a_frame(void **state) {
    (void)state;
    record_frames(0, 1);
    WEFT_BEGIN(step, "physics", "step");
    at(27000000);
    WEFT_END(step);
    assert_timing(stats_of("physics/step").time,
                  (weft_timing){1000000, 500000, 1000000, 1000000, 4000000, 8000000});
}

static void the_table_is_aligned_and_has_wefts_own_channel_last(void **state) {
    (void)state;
    weft_channel_enable("weft", true);
    { WEFT_ZONE("zoo", "caf\xc3\xa9\n"); }
    record_frames(0, 1);
    const char *expected =
        "Frame: 10.000 ms on average, 10.000 to 10.000, over 2 frames\n"
        "CPU: 10.000 ms on average, 10.000 to 10.000, over 2 frames\n"
        "zone (ms)      calls/frame   last  average/frame  min/frame  max/frame  average/call  "
        "self/frame  self max/frame  total\n"
        "physics/step           0.5  1.000          0.500      1.000      1.000         1.000  "
        "     0.375           0.750  1.000\n"
        "physics/child          0.5  0.250          0.125      0.250      0.250         0.250  "
        "     0.125           0.250  0.250\n"
        "zoo/caf\xc3\xa9?              0.5  0.000          0.000      0.000      0.000         "
        "0.000  "
        "     0.000           0.000  0.000\n"
        "weft/collect           1.0  0.000          0.000      0.000      0.000         0.000  "
        "     0.000           0.000  0.000\n";
    char text[1024], start[6];
    assert_int_equal(weft_stats_text(2, text, sizeof text), strlen(expected));
    assert_string_equal(text, expected);
    assert_int_equal(weft_stats_text(2, start, sizeof start), strlen(expected));
    assert_string_equal(start, "Frame");
}

static bool stop_at_once(void *visits, const weft_call *call) {
    (void)call;
    ++*(int *)visits;
    return false;
}

static void asking_for_what_is_not_there_says_so(void **state) {
    (void)state;
    record_frames(0, 2);
    weft_stats stats;
    assert_int_not_equal(weft_stats_get("step", 1, &stats), 0);
    assert_string_equal(weft_last_error(),
                        "no zone is named \"step\"; the form is \"channel/name\"");
    int visits = 0;
    assert_int_not_equal(weft_frame_walk(3, stop_at_once, &visits), 0);
    assert_string_equal(weft_last_error(), "cannot go back 3 frames: the history has 3");
    assert_int_equal(weft_frame_walk(0, stop_at_once, &visits), 0);
    assert_int_equal(visits, 1);
}

static void a_call_cut_by_blocks_is_walked_whole(void **state) {
    (void)state;
    weft_thread_name("T");
    WEFT_BEGIN(outer, "c", "outer");
    for (int i = 0; i < 2; i++) {
        WEFT_ZONE("c", "inner");
        at(10 + 20 * i);
        weft_collect();
        at(20 + 20 * i);
    }
    WEFT_END(outer);
    weft_frame();
    assert_string_equal(frame_text(0), "T:0 outer 0-40;T:1 inner 0-20;T:1 inner 20-40;");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(figures_cover_the_last_frames),
        SCRIPTED_TEST(a_reset_starts_the_figures_again),
        SCRIPTED_TEST(the_current_frame_is_in_totals_but_not_in_figures_a_frame),
        SCRIPTED_TEST(the_table_is_aligned_and_has_wefts_own_channel_last),
        SCRIPTED_TEST(asking_for_what_is_not_there_says_so),
        SCRIPTED_TEST(a_call_cut_by_blocks_is_walked_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
