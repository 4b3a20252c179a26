// Hitches: which frames are kept, what outlasts the history, and the files that are saved.
#include "base/file.h"
#include "explain/hitches.h"
#include "tests/profiler/support/captured.h"
#include "tests/profiler/support/scripted_gpu.h"

#include <weft/capture.h>
#include <weft/explain.h>

#include <stdio.h>
#include <stdlib.h>

#define MS INT64_C(1000000)

static int64_t now;
static int filler_zones;
static weft_hitch listed[WEFT_MAX_HITCHES];

static void start(size_t memory_budget) {
    scripted_start((weft_config){.memory_budget = memory_budget});
    now = filler_zones = 0;
}

// "think" takes the given time, and "draw" the rest of the frame.
static void play_frame(int64_t frame_ns, int64_t think_ns) {
    const int64_t begin = now;
    WEFT_BEGIN(zone, "ai", "think");
    at(begin + think_ns);
    WEFT_NEXT(zone, "render", "draw");
    for (int i = 0; i < filler_zones; i++) {
        WEFT_ZONE("render", "sprite");
    }
    at(now = begin + frame_ns);
    WEFT_END(zone);
    weft_frame();
}

static void play_usual(int count) {
    while (count--) {
        play_frame(10 * MS, 2 * MS);
    }
}

static void play_slow(int64_t ms) {
    play_frame(ms * MS, (ms - 8) * MS);
}

static size_t list(void) {
    return weft_hitch_list(listed, WEFT_MAX_HITCHES);
}

static void assert_explained(uint64_t asked, uint64_t frame, int64_t extra_ns) {
    weft_explanation explanation;
    weft_cause cause;
    assert_int_equal(weft_explain(asked, &explanation, &cause, 1), 0);
    assert_int_equal(explanation.frame, frame);
    assert_int_equal(explanation.verdict, WEFT_VERDICT_FOUND);
    assert_int_equal(explanation.median_ns, 10 * MS);
    assert_int_equal(explanation.running_ns, explanation.duration_ns);
    assert_string_equal(cause.name, "think");
    assert_int_equal(cause.extra_ns, extra_ns);
    assert_non_null(strstr(explanation.text, cause.text));
}

static void a_frame_far_above_the_median_keeps_itself(void **state) {
    (void)state;
    start(0);
    play_usual(20);
    play_slow(18);
    play_usual(9);
    play_slow(50);
    assert_int_equal(list(), 1);
    assert_int_equal(listed[0].frame, 30);
    assert_int_equal(listed[0].begin_ns, 308 * MS);
    assert_int_equal(listed[0].duration_ns, 50 * MS);
    assert_int_equal(listed[0].excess_ns, 40 * MS);
    assert_string_equal(listed[0].text, "5.0 times the running median");
    assert_explained(WEFT_WORST_FRAME, 30, 40 * MS);
    assert_explained(20, 20, 8 * MS);
    weft_hitch_clear();
    assert_int_equal(list(), 0);
    assert_explained(WEFT_WORST_FRAME, 30, 40 * MS);
}

static int compare_times(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static void the_running_median_is_that_of_the_last_63_frames(void **state) {
    (void)state;
    weft_hitch_watch watch = {0};
    int64_t lengths[400], window[63];
    uint32_t random = 1;
    for (size_t i = 0; i < 400; i++) {
        random = random * 1664525 + 1013904223;
        lengths[i] = 1 + (random >> 16) % (i < 200 ? 8 : 1000);
        weft_hitch hitch;
        weft_hitch_watch_frame(&watch, &(weft_frame_info){.number = i + 1, .end = lengths[i]},
                               &hitch);
        const size_t count = i < 63 ? i : 63;
        memcpy(window, lengths + i - count, count * sizeof *window);
        qsort(window, count, sizeof *window, compare_times);
        assert_int_equal(hitch.median_ns, count < 5 ? 0 : window[(count - 1) / 2]);
    }
}

static void the_threshold_and_the_factor_can_be_set(void **state) {
    (void)state;
    start(0);
    assert_int_equal(
        weft_hitch_configure(&(weft_hitch_config){.threshold_ms = 60, .median_factor = -1}), 0);
    const int64_t lengths[] = {59, 60, 61};
    for (size_t i = 0; i < 3; i++) {
        play_usual(10);
        play_slow(lengths[i]);
    }
    assert_int_equal(list(), 1);
    assert_int_equal(listed[0].reason, WEFT_HITCH_THRESHOLD);
    assert_string_equal(listed[0].text, "over the threshold of 60.0 ms");
    assert_int_equal(weft_hitch_configure(&(weft_hitch_config){.median_factor = 1.25}), 0);
    play_usual(10);
    play_slow(13);
    assert_int_equal(list(), 2);
    assert_int_equal(weft_hitch_configure(&(weft_hitch_config){.median_factor = 0.5}), -1);
    assert_last_error_has("median_factor must be above 1");
    assert_int_equal(weft_hitch_configure(&(weft_hitch_config){.memory_budget = 65 << 20}), -1);
    assert_last_error_has("a quarter");
}

static void a_burst_is_one_hitch_and_an_excused_load_is_none(void **state) {
    (void)state;
    start(0);
    play_usual(10);
    play_slow(30);
    play_slow(70);
    play_usual(1);
    play_slow(40);
    play_usual(10);
    weft_hitch_excuse();
    play_slow(900);
    for (int i = 0; i < 30; i++) {
        play_slow(33); // the new level's pace
    }
    assert_int_equal(list(), 1);
    assert_int_equal(listed[0].frame, 11);
    assert_int_equal(listed[0].slow_frames, 3);
}

static void the_program_can_keep_any_frame(void **state) {
    (void)state;
    start(0);
    play_usual(10);
    play_slow(40);
    assert_int_equal(weft_hitch_keep("player fell"), 0);
    assert_int_equal(weft_hitch_keep("and again"), 0);
    play_usual(5);
    assert_int_equal(list(), 2);
    assert_int_equal(listed[1].frame, 11);
    assert_int_equal(listed[1].reason, WEFT_HITCH_REQUESTED);
    assert_string_equal(listed[1].text, "player fell");
    assert_true(listed[1].copied);
    weft_hitch latest;
    assert_int_equal(weft_hitch_list(&latest, 1), 2);
    assert_int_equal(latest.frame, 11);
}

static void a_zone_over_its_maximum_is_a_hitch_in_a_frame_of_usual_length(void **state) {
    (void)state;
    start(0);
    const weft_budget budgets[] = {{WEFT_BUDGET_ZONE, "ai/think", 5, 0},
                                   {WEFT_BUDGET_ZONE, "render/draw", 1, 95}};
    assert_int_equal(weft_budgets_set(budgets, 2), 0);
    assert_int_equal(weft_budgets_set(&(weft_budget){.kind = WEFT_BUDGET_ZONE}, 1), -1);
    play_usual(10);
    play_frame(10 * MS, 5 * MS);
    play_usual(10);
    play_frame(10 * MS, 7 * MS);
    assert_int_equal(list(), 1);
    assert_int_equal(listed[0].frame, 21);
    assert_int_equal(listed[0].excess_ns, 2 * MS);
    assert_string_equal(listed[0].text, "ai/think took 7.00 ms, over its budget of 5.00 ms");
}

static void late_gpu_results_make_a_hitch_and_are_in_its_copy(void **state) {
    (void)state;
    start(0);
    const weft_gpu gpu = scripted_gpu_create(NULL);
    scripted_gpu_delay_ns = 40 * MS;
    assert_int_equal(weft_budgets_set(&(weft_budget){.kind = WEFT_BUDGET_GPU, .limit = 6}, 1), 0);
    for (int frame = 0; frame < 40; frame++) {
        scripted_gpu_zone(gpu, "shadows", now, now + (frame == 20 ? 9 : 3) * MS);
        play_usual(1);
        weft_gpu_poll(gpu);
    }
    assert_int_equal(list(), 1);
    assert_string_equal(listed[0].text, "GPU took 9.00 ms, over its budget of 6.00 ms");
    assert_int_equal(weft_hitch_save_start(scratch("."), 0), 0);
    assert_int_equal(weft_hitch_save_stop(), 0);
    weft_capture *capture = open_capture(scratch("hitch-000001-frame20-10ms.weft"));
    assert_int_equal(summary_of(&capture->history, "gpu/shadows", NULL).count, 15);
    weft_capture_close(capture);
    weft_gpu_destroy(gpu);
    assert_true(weft_file_remove(scratch("hitch-000001-frame20-10ms.weft")));
}

static void a_hitch_outlasts_the_history(void **state) {
    (void)state;
    start(2 << 20);
    filler_zones = 200;
    play_usual(30);
    play_slow(50);
    play_usual(1500);
    assert_int_equal(weft_explain(100, NULL, NULL, 0), -1);
    assert_last_error_has("frame 100 is not in the history");
    assert_explained(WEFT_WORST_FRAME, 30, 40 * MS);
    assert_int_equal(weft_explain(18, NULL, NULL, 0), 0);
    assert_int_equal(weft_explain(32, NULL, NULL, 0), 0);
    assert_int_equal(weft_explain(33, NULL, NULL, 0), -1);
    assert_int_equal(status_now().zones_dropped, 0);
    assert_true(heap.peak_bytes <= 2 << 20);
}

// Hitch n takes from 20 to 119 ms, each length once, in a scrambled order.
static int64_t length_of_hitch(int n) {
    return 20 + n * 37 % 100;
}

static void the_worst_stay_within_their_own_budget(void **state) {
    (void)state;
    start(4 << 20);
    filler_zones = 200;
    assert_int_equal(weft_hitch_configure(&(weft_hitch_config){.memory_budget = 400 << 10}), 0);
    for (int n = 0; n < 100; n++) {
        play_usual(19);
        play_slow(length_of_hitch(n));
    }
    play_usual(2000);
    assert_int_equal(list(), WEFT_MAX_HITCHES);
    int64_t copied = 0, mildest_copied = INT64_MAX;
    for (size_t i = 0; i < WEFT_MAX_HITCHES; i++) {
        assert_true(listed[i].duration_ns >= 56 * MS);
        if (listed[i].copied) {
            copied++;
            mildest_copied = WEFT_MIN(mildest_copied, listed[i].duration_ns);
            assert_explained(listed[i].frame, listed[i].frame, listed[i].excess_ns);
        }
    }
    assert_in_range(copied, 4, 400 * 1024 / (15 * 200 * sizeof(weft_span)));
    assert_int_equal(mildest_copied, (120 - copied) * MS);

    // Milder than all of them, but it is the one that the player has just felt.
    play_slow(25);
    play_usual(2000);
    assert_explained(WEFT_WORST_FRAME, 4000, 15 * MS);

    assert_int_equal(weft_hitch_configure(&(weft_hitch_config){.memory_budget = 1}), 0);
    for (size_t i = list(); i-- > 0;) {
        assert_false(listed[i].copied);
    }
    assert_int_equal(weft_explain(WEFT_WORST_FRAME, NULL, NULL, 0), 0);
}

static void large_frames_are_copied_a_few_at_a_time(void **state) {
    (void)state;
    start(0);
    filler_zones = 20000;
    play_usual(14);
    play_slow(50);
    play_usual(8);
    assert_true(list() == 1 && !listed[0].copied);
    play_usual(1);
    assert_true(list() == 1 && listed[0].copied);
}

// It takes 8 MB, and no frame may copy more than 1.6 MB.
static void a_long_load_is_copied_over_many_frames(void **state) {
    (void)state;
    start(0);
    play_usual(14);
    filler_zones = 600000;
    play_slow(5000);
    filler_zones = 0;
    play_usual(WEFT_HITCH_BURST_FRAMES + 4);
    assert_true(list() == 1 && !listed[0].copied);
    play_usual(20);
    assert_true(list() == 1 && listed[0].copied);
}

static void running_out_of_memory_loses_only_the_copy(void **state) {
    for (size_t failure = 1; failure < 14; failure++) {
        start(0);
        play_usual(20);
        heap.fail_from = heap.fail_to = heap.allocations + failure;
        play_slow(50);
        play_usual(5);
        heap.fail_from = heap.fail_to = 0;
        assert_explained(WEFT_WORST_FRAME, 20, 40 * MS);
        assert_int_equal(scripted_teardown(state), 0);
    }
}

static uint64_t size_of_file(const char *path) {
    uint64_t size;
    FILE *file = weft_file_open(path, &size);
    assert_non_null(file);
    fclose(file);
    return size;
}

static void saved_hitches_open_and_the_oldest_make_way(void **state) {
    start(0);
    weft_capture_set_detail("level", "caverns");
    assert_int_equal(weft_hitch_save_start(scratch("."), 0), 0);
    assert_int_equal(weft_hitch_save_start(scratch("."), 0), -1);
    play_usual(20);
    play_slow(50);
    assert_int_equal(scripted_teardown(state), 0);
    weft_capture *capture = open_capture(scratch("hitch-000001-frame20-50ms.weft"));
    assert_string_equal(weft_details_get(&capture->details, "level"), "caverns");
    assert_string_equal(weft_details_get(&capture->details, "hitch_frame"), "20");
    assert_int_equal(summary_of(&capture->history, "ai/think", NULL).total_ns, (12 * 2 + 42) * MS);
    weft_capture_close(capture);

    const uint64_t size = size_of_file(scratch("hitch-000001-frame20-50ms.weft"));
    start(0);
    assert_int_equal(weft_save(scratch("hitch-000001-frame2-9ms-mine.weft")), 0);
    assert_int_equal(weft_hitch_save_start(scratch("."), size * 5 / 2), 0);
    for (int n = 0; n < 3; n++) {
        play_usual(20);
        play_slow(60 + n);
    }
    assert_int_equal(weft_hitch_save_stop(), 0);
    assert_false(weft_file_exists(scratch("hitch-000001-frame20-50ms.weft")));
    assert_false(weft_file_exists(scratch("hitch-000002-frame20-60ms.weft")));
    assert_true(weft_file_exists(scratch("hitch-000003-frame41-61ms.weft")));
    assert_true(weft_file_exists(scratch("hitch-000001-frame2-9ms-mine.weft")));

    assert_int_equal(weft_hitch_save_start(scratch("."), 100), 0);
    play_usual(20);
    play_slow(70);
    assert_int_equal(weft_hitch_save_stop(), -1);
    assert_last_error_has("more than the disk budget of 100 B");
    assert_true(weft_file_exists(scratch("hitch-000004-frame62-62ms.weft")));
    assert_false(weft_file_exists(scratch("hitch-000005-frame83-70ms.weft")));
    assert_int_equal(weft_hitch_save_start(scratch("hitch-000004-frame62-62ms.weft"), 0), -1);
}

static atomic_bool readers_stop;
static atomic_int explanations;

static void read_while_recording(void *unused) {
    (void)unused;
    const weft_budget budget = {WEFT_BUDGET_ZONE, "ai/think", 30, 0};
    for (unsigned round = 1; !atomic_load(&readers_stop); round++) {
        weft_hitch hitch;
        if (weft_hitch_list(&hitch, 1) && weft_explain(hitch.frame, NULL, NULL, 0) == 0) {
            explanations++;
        }
        weft_hitch_keep(NULL);
        weft_budgets_set(&budget, round % 2);
        weft_hitch_configure(&(weft_hitch_config){.memory_budget = round % 3 * 20000});
        if (round % 50 == 0) {
            weft_hitch_clear();
        }
    }
}

// Most of its worth is under the sanitizers.
static void other_threads_may_call_while_frames_end_and_during_shutdown(void **state) {
    (void)state;
    start(4 << 20);
    assert_int_equal(weft_hitch_save_start(scratch("."), 64 << 10), 0);
    weft_os_thread readers[2];
    for (size_t i = 0; i < 2; i++) {
        assert_true(weft_os_thread_start(&readers[i], read_while_recording, NULL, 0));
    }
    for (int n = 0; n < 100 || explanations < 200; n++) {
        play_usual(9);
        play_slow(length_of_hitch(n % 100));
    }
    assert_true(weft_hitch_save_is_running());
    weft_shutdown();
    readers_stop = true;
    for (size_t i = 0; i < 2; i++) {
        weft_os_thread_join(&readers[i]);
    }
    assert_false(weft_hitch_save_is_running());
}

static void calls_without_a_session_or_a_frame_say_so(void **state) {
    (void)state;
    weft_hitch_excuse();
    assert_int_equal(list(), 0);
    assert_int_equal(weft_hitch_keep(NULL), -1);
    assert_int_equal(weft_hitch_save_stop(), 0);
    assert_int_equal(weft_explain(0, NULL, NULL, 0), -1);
    assert_last_error_has("weft_init");
    start(0);
    assert_int_equal(weft_explain(WEFT_WORST_FRAME, NULL, NULL, 0), -1);
    assert_last_error_has("no frame to explain");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST_OWN_START(a_frame_far_above_the_median_keeps_itself),
        cmocka_unit_test(the_running_median_is_that_of_the_last_63_frames),
        SCRIPTED_TEST_OWN_START(the_threshold_and_the_factor_can_be_set),
        SCRIPTED_TEST_OWN_START(a_burst_is_one_hitch_and_an_excused_load_is_none),
        SCRIPTED_TEST_OWN_START(the_program_can_keep_any_frame),
        SCRIPTED_TEST_OWN_START(a_zone_over_its_maximum_is_a_hitch_in_a_frame_of_usual_length),
        SCRIPTED_TEST_OWN_START(late_gpu_results_make_a_hitch_and_are_in_its_copy),
        SCRIPTED_TEST_OWN_START(a_hitch_outlasts_the_history),
        SCRIPTED_TEST_OWN_START(the_worst_stay_within_their_own_budget),
        SCRIPTED_TEST_OWN_START(large_frames_are_copied_a_few_at_a_time),
        SCRIPTED_TEST_OWN_START(a_long_load_is_copied_over_many_frames),
        cmocka_unit_test(running_out_of_memory_loses_only_the_copy),
        SCRIPTED_TEST_OWN_START(saved_hitches_open_and_the_oldest_make_way),
        SCRIPTED_TEST_OWN_START(other_threads_may_call_while_frames_end_and_during_shutdown),
        SCRIPTED_TEST_OWN_START(calls_without_a_session_or_a_frame_say_so),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
