// Step plots hold their values, and NaN and infinity are left out, however a run is read.
#include "capture/saver.h"
#include "query/budget_check.h"
#include "reports/report.h"
#include "tests/profiler/support/captured.h"
#include "tests/profiler/support/exercise.h"

#include <math.h>
#include <stdio.h>

static weft_memory memory;
static int64_t now;

static int setup(void **state) {
    (void)state;
    now = 0;
    weft_memory_init(&memory, NULL, SIZE_MAX);
    scripted_start((weft_config){.memory_budget = 4 << 20});
    return 0;
}

static void play(int frames, int zones) {
    for (int frame = 0; frame < frames; frame++) {
        for (int i = 0; i < zones; i++) {
            WEFT_ZONE("game", "step");
            at(now += 1000 + i);
        }
        weft_frame();
    }
}

static void set_textures(double value) {
    WEFT_PLOT_STYLED("textures", WEFT_STEP, value);
}

// A report's rows as CSV, without the heading, the section or the last line's end.
static const char *report_of(const char *name, const weft_recording *recording, uint64_t first,
                             uint64_t end) {
    static char text[512];
    const weft_report_request request = {.report = weft_report_find(name),
                                         .recording = recording,
                                         .range = {.first_frame = first, .end_frame = end},
                                         .memory = &memory};
    const weft_report_fields fields = weft_report_fields_of(request.report);
    weft_buffer out = {.memory = &memory};
    weft_rows rows = weft_rows_as_csv(fields.items, &out);
    assert_true(weft_report_add_rows(&request, &rows));
    weft_text_copy(text, sizeof text, strchr(weft_buffer_text(&out), '\n') + 1);
    weft_buffer_release(&out);
    char *section = strrchr(text, '"');
    *(section ? section - 2 : text) = 0;
    return text;
}

static void assert_plots(weft_capture *capture, uint64_t first, uint64_t end, const char *row) {
    assert_string_equal(report_of("plots", &capture->recording, first, end), row);
}

static void a_step_plot_has_one_value_for_each_frame_that_does_not_set_it(void **state) {
    (void)state;
    play(1, 1);
    WEFT_PLOT("line", 7);
    set_textures(100);
    set_textures(10);
    play(3, 1);
    set_textures(40);
    play(2, 1);
    // The columns are count, last, average, min and max.
    assert_string_equal(report_of("plots", live_recording(), 0, 1), "");
    assert_string_equal(report_of("plots", live_recording(), 2, 4), "\"textures\",0,10,10,10,10");
    assert_string_equal(report_of("plots", live_recording(), 2, 6), "\"textures\",1,40,25,10,40");
    assert_string_equal(report_of("plots", live_recording(), 4, 5), "\"textures\",1,40,40,40,40");
}

static void set_textures_to_one(void *unused) {
    (void)unused;
    set_textures(1);
}

static void the_latest_of_several_threads_values_holds(void **state) {
    (void)state;
    for (int other_is_last = 0; other_is_last < 2; other_is_last++) {
        at(now + 20 - 15 * other_is_last);
        set_textures(2);
        at(now + 10);
        on_thread(0, set_textures_to_one, NULL);
        at(now += 30);
        play(2, 1);
    }
    assert_string_equal(report_of("plots", live_recording(), 1, 2), "\"textures\",0,2,2,2,2");
    assert_string_equal(report_of("plots", live_recording(), 3, 4), "\"textures\",0,1,1,1,1");
}

static void it_holds_once_its_frame_has_aged_out_and_in_what_is_saved(void **state) {
    (void)state;
    set_textures(64);
    play(1000, 500);
    assert_true(weft_recording_extent(live_recording()).first_frame > 1);
    const char *held = "\"textures\",0,64,64,64,64";
    assert_string_equal(report_of("plots", live_recording(), 0, 0), held);
    weft_capture *captures[] = {save_and_open(), save_and_open_indexed(scratch("long.weft"))};
    for (size_t i = 0; i < WEFT_COUNT_OF(captures); i++) {
        assert_plots(captures[i], 0, 0, held);
        weft_capture_close(captures[i]);
    }
}

// Gives the chunks that release 1.0 did not write a kind that readers skip.
static void make_like_release_1(const char *path) {
    weft_buffer file = {.memory = &memory};
    assert_true(weft_file_read(path, 1 << 24, &file));
    uint8_t *bytes = (uint8_t *)file.bytes.items;
    for (size_t at = WEFT_CAPTURE_HEADER_SIZE; at < file.bytes.count;
         at += WEFT_CHUNK_HEADER_SIZE + weft_load_32(bytes + at + 8)) {
        const uint32_t kind = weft_load_32(bytes + at);
        bytes[at] = kind == WEFT_CHUNK_HELD_PLOTS || kind == WEFT_CHUNK_OUTLINES ? '?' : bytes[at];
    }
    repair_checksums(bytes, file.bytes.count);
    FILE *out = fopen(path, "wb");
    assert_int_equal(fwrite(bytes, 1, file.bytes.count, out), file.bytes.count);
    fclose(out);
    weft_buffer_release(&file);
}

static void windows_of_new_and_old_files_have_it_in_any_order(void **state) {
    (void)state;
    play(100, 100);
    set_textures(1);
    play(100, 100);
    set_textures(2);
    play(100, 100);
    const char *path = scratch("long.weft");
    weft_capture_close(save_and_open_indexed(path));
    for (int old = 0; old < 2; old++) {
        if (old) {
            make_like_release_1(path);
        }
        weft_capture *capture = weft_capture_open(path, (weft_capture_options){.most_loaded = 1});
        assert_non_null(capture->recording.source);
        assert_plots(capture, 290, 291, "\"textures\",0,2,2,2,2");
        assert_plots(capture, 190, 210, "\"textures\",1,2,1.5,1,2");
        assert_plots(capture, 50, 100, "");
        assert_plots(capture, 150, 151, "\"textures\",0,1,1,1,1");
        weft_capture_close(capture);
    }
}

static void a_stream_that_lost_the_frame_that_set_it_has_the_new_value(void **state) {
    (void)state;
    set_textures(1);
    play(3, 1);
    weft_saver *saver = weft_saver_create(live_history(), scratch("stream.weft"), 0, UINT64_MAX);
    assert_true(weft_saver_pin(saver));
    assert_true(weft_saver_write_pinned(saver));
    set_textures(2);
    play(1000, 500);
    assert_true(weft_recording_extent(live_recording()).first_frame > 4);
    assert_true(weft_saver_pin(saver));
    assert_true(weft_saver_finish(saver));
    weft_saver_destroy(saver);
    weft_capture *capture = open_capture(scratch("stream.weft"));
    assert_plots(capture, 1, 3, "\"textures\",0,1,1,1,1");
    assert_plots(capture, 3, 0, "\"textures\",0,2,2,2,2");
    weft_capture_close(capture);
}

static void a_budget_sees_a_value_that_was_set_at_start_up(void **state) {
    (void)state;
    set_textures(64);
    play(4, 1);
    set_textures(8);
    play(2, 1);
    weft_limit_list limits = {0};
    weft_budget_check check = {0};
    weft_snapshot snapshot = {0};
    const weft_budget budget = {.kind = WEFT_BUDGET_PLOT, .name = "textures", .limit = 50};
    assert_true(weft_limits_add(&limits, &memory, &budget, 0));
    assert_true(weft_snapshot_pin(&snapshot, live_history(), (weft_range){0}));
    assert_true(weft_budgets_check(&check, &memory, weft_frames_all(&snapshot), &limits));
    assert_int_equal(check.results.items->frames, 5);
    assert_int_equal(check.results.items->frames_over, 3);
    weft_snapshot_release(&snapshot);
    weft_budget_check_release(&check, &memory);
    weft_array_release(&memory, &limits);
}

static void step_plots_past_the_limit_are_a_problem(void **state) {
    (void)state;
    for (int i = 0; i < WEFT_MAX_HELD_PLOTS + 2; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        weft_mark(WEFT_MARK_PLOT, &(weft_source){.name = name, .style = WEFT_STEP}, i);
    }
    play(2, 1);
    assert_int_equal(problem_count("too_many_step_plots", NULL), 2);
    assert_int_equal(live_history()->newest_block->held_count, WEFT_MAX_HELD_PLOTS);
}

static void nan_and_infinity_are_left_out_and_counted(void **state) {
    (void)state;
    const double values[] = {1, NAN, INFINITY, 3};
    for (size_t i = 0; i < WEFT_COUNT_OF(values); i++) {
        WEFT_PLOT("fps", values[i]);
        WEFT_COUNT("work", -values[i]);
        play(1, 1);
    }
    assert_int_equal(problem_count("not_finite", "fps"), 2);
    assert_int_equal(problem_count("not_finite", "work"), 2);
    weft_capture *capture = save_and_open();
    const weft_recording *recordings[] = {live_recording(), &capture->recording};
    for (size_t i = 0; i < WEFT_COUNT_OF(recordings); i++) {
        assert_string_equal(report_of("plots", recordings[i], 0, 0), "\"fps\",2,3,2,1,3");
        assert_string_equal(report_of("counters", recordings[i], 0, 0), "\"work\",\"\",-4,-1");
    }
    weft_capture_close(capture);
}

static void a_nan_in_a_file_from_release_1_is_left_out(void **state) {
    (void)state;
    WEFT_PLOT("fps", 1);
    WEFT_PLOT("fps", 2);
    WEFT_PLOT("fps", 3);
    play(1, 1);
    ((weft_event *)live_history()->newest_block->events)[1].number = NAN;
    weft_capture *capture = save_and_open();
    assert_plots(capture, 0, 0, "\"fps\",2,3,2,1,3");
    weft_capture_close(capture);
}

#define PLOT_TEST(test) cmocka_unit_test_setup_teardown(test, setup, scripted_teardown)

int main(void) {
    const struct CMUnitTest tests[] = {
        PLOT_TEST(a_step_plot_has_one_value_for_each_frame_that_does_not_set_it),
        PLOT_TEST(the_latest_of_several_threads_values_holds),
        PLOT_TEST(it_holds_once_its_frame_has_aged_out_and_in_what_is_saved),
        PLOT_TEST(windows_of_new_and_old_files_have_it_in_any_order),
        PLOT_TEST(a_stream_that_lost_the_frame_that_set_it_has_the_new_value),
        PLOT_TEST(a_budget_sees_a_value_that_was_set_at_start_up),
        PLOT_TEST(step_plots_past_the_limit_are_a_problem),
        PLOT_TEST(nan_and_infinity_are_left_out_and_counted),
        PLOT_TEST(a_nan_in_a_file_from_release_1_is_left_out),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
