// Streams and saves of a whole run: their totals, and the files that they find and leave.
#include "tests/profiler/support/captured.h"

#include "capture/saver.h"
#include "saving/whole_run.h"

#include <weft/capture.h>

static int64_t now;

static void start(size_t memory_budget) {
    now = 0;
    scripted_start((weft_config){.memory_budget = memory_budget});
}

static void record_frame(int zones) {
    for (int i = 0; i < zones; i++) {
        WEFT_BEGIN(zone, "game", "step");
        at(now += 10);
        WEFT_END(zone);
    }
    weft_frame();
}

static uint64_t frames_in(const char *name) {
    weft_capture *capture = open_capture(scratch(name));
    const uint64_t frames = overview_of(&capture->history).frames;
    weft_capture_close(capture);
    return frames;
}

// Each frame is larger than the history. The saver starts after `head_start` frames, and gets a
// turn after every `zones_a_turn`.
static weft_capture *follow_large_frames(int head_start, int zones_a_turn) {
    enum { FRAMES = 8, ZONES = 100000 };
    start(1 << 20);
    weft_saver *saver = weft_saver_create(live_history(), scratch("large.weft"), 0, UINT64_MAX);
    for (int zones = 0; zones < FRAMES * ZONES; zones++) {
        if (zones >= head_start * ZONES && zones % zones_a_turn == 0) {
            weft_collect();
            assert_true(weft_saver_pin(saver) && weft_saver_write_pinned(saver));
        }
        WEFT_BEGIN(zone, "game", "step");
        at(now += 10);
        WEFT_END(zone);
        if (zones % ZONES == ZONES - 1) {
            weft_frame();
        }
    }
    weft_collect();
    assert_true(weft_saver_pin(saver) && weft_saver_finish(saver));
    weft_saver_destroy(saver);
    assert_true(status_now().zones_dropped > 0);
    weft_capture *capture = open_capture(scratch("large.weft"));
    const weft_history_counts counts = weft_history_count(&capture->history);
    assert_int_equal(counts.kept + counts.dropped + counts.aged_out, 800000);
    return capture;
}

static void a_stream_that_keeps_up_has_what_the_history_dropped(void **state) {
    (void)state;
    weft_capture *capture = follow_large_frames(0, 1000);
    assert_int_equal(overview_of(&capture->history).zones, 800000);
    assert_int_equal(overview_of(&capture->history).frames_with_gaps, 0);
    weft_capture_close(capture);
}

static void the_totals_of_a_late_and_slow_stream_add_up(void **state) {
    (void)state;
    weft_capture *capture = follow_large_frames(3, 70001);
    assert_true(overview_of(&capture->history).frames_with_gaps > 0);
    weft_capture_close(capture);
}

static uint64_t first_frame_asked_of(const char *path) {
    weft_capture *capture = open_capture(path);
    const uint64_t frame = capture->recording.first_frame_asked;
    weft_capture_close(capture);
    return frame;
}

static void a_capture_says_which_frame_was_asked_for_first(void **state) {
    (void)state;
    start(1 << 20);
    for (int frame = 0; frame < 600; frame++) {
        record_frame(200);
    }
    assert_true(status_now().zones_aged_out > 0);
    assert_int_equal(weft_save(scratch("all.weft")), 0);
    assert_int_equal(weft_capture_save_start(scratch("some.weft"), 590, 5), 0);
    assert_int_equal(weft_capture_save_wait(), 0);
    assert_int_equal(first_frame_asked_of(scratch("all.weft")), 0);
    assert_int_equal(first_frame_asked_of(scratch("some.weft")), 590);
    assert_int_equal(first_frame_asked_of("tests/profiler/capture/fixtures/scene_v1_plain.weft"),
                     0);
}

static void a_stream_tells_its_caller_of_the_file_that_it_kept(void **state) {
    (void)state;
    start(0);
    for (int run = 0; run < 2; run++) {
        assert_int_equal(weft_capture_stream_start(scratch("again.weft")), 0);
        assert_int_equal(weft_capture_stream_notice() != NULL, run);
        record_frame(1);
        assert_int_equal(weft_save(scratch("again.weft")), -1);
        assert_int_equal(weft_capture_stream_stop(), 0);
    }
    assert_non_null(strstr(weft_capture_stream_notice(), scratch("again.earlier-1.weft")));
    assert_int_equal(frames_in("again.earlier-1.weft"), 1);
    assert_int_equal(frames_in("again.weft"), 2);
}

// The history has room for about 300 of these frames, which take no real time to record.
static void a_whole_run_outlasts_the_history_and_replaces_its_file_at_the_end(void **state) {
    (void)state;
    start(1 << 20);
    record_frame(200);
    assert_int_equal(weft_save(scratch("run.weft")), 0);
    const size_t files = scratch_file_count();
    weft_capture_place place;
    assert_true(weft_whole_run_start(scratch("run.weft"), &place));
    assert_string_equal(place.path, scratch("run.unfinished.weft"));
    for (int frame = 1; frame < 5000; frame++) {
        record_frame(200);
        assert_true(weft_whole_run_keep_up());
    }
    assert_int_equal(frames_in("run.weft"), 1);
    assert_true(weft_whole_run_finish());
    assert_int_equal(scratch_file_count(), files);
    weft_capture *capture = open_capture(scratch("run.weft"));
    assert_int_equal(overview_of(&capture->history).frames, 5000);
    assert_int_equal(overview_of(&capture->history).zones, 1000000);
    weft_capture_close(capture);
}

static void a_whole_run_that_cannot_take_its_name_is_kept(void **state) {
    (void)state;
    start(0);
    weft_capture_place place;
    assert_true(weft_whole_run_start(scratch("busy.weft"), &place));
    assert_int_equal(weft_capture_stream_start(scratch("busy.weft")), 0);
    record_frame(1);
    assert_false(weft_whole_run_finish());
    assert_last_error_has("; the run is in ");
    assert_int_equal(frames_in("busy.unfinished.weft"), 1);
}

static void shutdown_finishes_a_whole_run(void **state) {
    (void)state;
    start(0);
    weft_capture_place place;
    assert_true(weft_whole_run_start(scratch("left.weft"), &place));
    record_frame(1);
    weft_shutdown();
    assert_int_equal(frames_in("left.weft"), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST_OWN_START(a_stream_that_keeps_up_has_what_the_history_dropped),
        SCRIPTED_TEST_OWN_START(the_totals_of_a_late_and_slow_stream_add_up),
        SCRIPTED_TEST_OWN_START(a_capture_says_which_frame_was_asked_for_first),
        SCRIPTED_TEST_OWN_START(a_stream_tells_its_caller_of_the_file_that_it_kept),
        SCRIPTED_TEST_OWN_START(a_whole_run_outlasts_the_history_and_replaces_its_file_at_the_end),
        SCRIPTED_TEST_OWN_START(a_whole_run_that_cannot_take_its_name_is_kept),
        SCRIPTED_TEST_OWN_START(shutdown_finishes_a_whole_run),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
