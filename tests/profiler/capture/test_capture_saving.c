// Saving and streaming: what a capture holds, and what happens when writing fails.
#include "tests/profiler/support/captured.h"

#include "capture/codec.h"

#include "capture/saver.h"

#include <weft/capture.h>

#ifndef _WIN32
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

static int64_t now;
static uint64_t noise;

// Each zone takes 10 ns and is followed by a pause that differs, so that files do not shrink away.
static void record_frames(int frames, int zones) {
    for (int frame = 0; frame < frames; frame++) {
        for (int i = 0; i < zones; i++) {
            WEFT_BEGIN(zone, "game", "step");
            at(now += 10);
            WEFT_END(zone);
            noise = noise * 6364136223846793005u + 1;
            at(now += 1 + (int64_t)(noise >> 54));
        }
        weft_frame();
    }
}

static int setup(void **state) {
    now = 0;
    return scripted_setup(state);
}

static void a_save_needs_no_frame_mark(void **state) {
    (void)state;
    WEFT_BEGIN(zone, "io", "load");
    at(60000000000);
    WEFT_END(zone);
    weft_capture *capture = save_and_open();
    assert_int_equal(overview_of(&capture->history).frames, 0);
    assert_int_equal(summary_of(&capture->history, "io/load", NULL).call.max_ns, 60000000000);
    weft_capture_close(capture);
}

static void a_run_with_nothing_in_it_saves_and_opens(void **state) {
    (void)state;
    weft_capture *capture = save_and_open();
    assert_int_equal(overview_of(&capture->history).zones, 0);
    assert_string_equal(capture->missing, "");
    weft_capture_close(capture);
}

static void a_zone_open_over_ten_frames_is_counted_once_and_marked_open(void **state) {
    (void)state;
    WEFT_BEGIN(zone, "io", "long");
    for (int64_t frame = 1; frame <= 10; frame++) {
        at(frame * 1000);
        weft_frame();
    }
    at(10500);
    weft_capture *capture = save_and_open();
    const zone_summary summary = summary_of(&capture->history, "io/long", NULL);
    assert_int_equal(summary.count, 1);
    assert_int_equal(summary.open, 1);
    assert_int_equal(summary.total_ns, 10500);
    assert_int_equal(summary.call.max_ns, 0);
    weft_capture_close(capture);
    at(11000);
    WEFT_END(zone);
    assert_int_equal(stats_of("io/long").max_call_ns, 11000);
}

static void percentiles_are_of_single_calls(void **state) {
    (void)state;
    for (int count = 100; count <= 100000; count *= 1000) {
        for (int i = 0; i < count; i++) {
            const weft_zone zone = weft_zone_begin(
                &(weft_source){.channel = "c", .name = count == 100 ? "few" : "many"});
            at(now += 1 + (int64_t)i * 37 % count);
            weft_zone_end(zone);
        }
    }
    weft_capture *capture = save_and_open();
    const weft_spread few = summary_of(&capture->history, "c/few", NULL).call;
    assert_memory_equal(&few, (&(weft_spread){1, 50, 50, 95, 99, 100}), sizeof few);
    const weft_spread many = summary_of(&capture->history, "c/many", NULL).call;
    assert_in_range(many.p50_ns, 49800, 50200);
    assert_in_range(many.p99_ns, 98604, 99396);
    assert_int_equal(many.max_ns, 100000);
    weft_capture_close(capture);
}

static void a_frame_too_large_for_the_budget_keeps_zones_plus_dropped(void **state) {
    (void)state;
    now = 0;
    scripted_start((weft_config){.memory_budget = 256 << 10});
    record_frames(1, 300000);
    weft_capture *capture = save_and_open();
    const weft_history_counts counts = weft_history_count(&capture->history);
    assert_true(counts.kept > 0 && counts.dropped > 0);
    assert_int_equal(counts.kept + counts.dropped, 300000);
    weft_capture_close(capture);
}

static void a_capture_of_many_chunks_comes_back(void **state) {
    (void)state;
    record_frames(40, 10000);
    weft_capture *capture = save_and_open();
    assert_same_blocks(live_history(), &capture->history, true);
    weft_capture_close(capture);
}

static void a_range_that_is_not_there_is_refused(void **state) {
    (void)state;
    record_frames(3, 1);
    const size_t files = scratch_file_count();
    assert_int_equal(weft_capture_save_start(scratch("later.weft"), 4, 1), -1);
    assert_last_error_has("have not begun");
    assert_int_equal(scratch_file_count(), files);
}

#ifdef _WIN32
NEEDS_POSIX(recording_carries_on_past_a_stalled_save)
#else
static void drain(int descriptor, const char *path) {
    FILE *out = fopen(path, "wb");
    char piece[4096];
    fcntl(descriptor, F_SETFL, 0);
    for (ssize_t size; (size = read(descriptor, piece, sizeof piece)) > 0;) {
        fwrite(piece, 1, (size_t)size, out);
    }
    fclose(out);
    close(descriptor);
}

// A pipe that nobody reads holds the save still for as long as the test likes.
static void recording_carries_on_past_a_stalled_save(void **state) {
    (void)state;
    now = 0;
    scripted_start((weft_config){.memory_budget = 16 << 20});
    record_frames(600, 1000);
    assert_int_equal(mkfifo(scratch("pipe"), 0600), 0);
    const int reader = open(scratch("pipe"), O_RDONLY | O_NONBLOCK);
    assert_int_equal(weft_capture_save_start(scratch("pipe"), 0, 0), 0);
    record_frames(2000, 1000);
    assert_true(weft_capture_save_is_running());
    assert_int_equal(weft_capture_save_start(scratch("second.weft"), 0, 0), -1);
    assert_last_error_has("another save is still running");
    assert_int_equal(status_now().zones_dropped, 0);
    drain(reader, scratch("drained.weft"));
    assert_int_equal(weft_capture_save_wait(), 0);
    weft_capture *capture = open_capture(scratch("drained.weft"));
    assert_int_equal(overview_of(&capture->history).zones, 600000);
    weft_capture_close(capture);
}
#endif

static void shutdown_finishes_a_save_and_a_stream(void **state) {
    (void)state;
    record_frames(5, 100);
    assert_int_equal(weft_capture_stream_start(scratch("stream.weft")), 0);
    assert_int_equal(weft_capture_save_start(scratch("saved.weft"), 0, 0), 0);
    record_frames(5, 100);
    weft_capture_set_detail("level", "last");
    WEFT_BEGIN(zone, "game", "after the last frame");
    WEFT_END(zone);
    weft_shutdown();
    weft_capture *saved = open_capture(scratch("saved.weft")),
                 *stream = open_capture(scratch("stream.weft"));
    assert_int_equal(overview_of(&saved->history).zones, 500);
    assert_int_equal(overview_of(&stream->history).zones, 1001);
    assert_string_equal(stream->missing, "");
    assert_string_equal(weft_details_get(&stream->details, "level"), "last");
    weft_capture_close(saved);
    weft_capture_close(stream);
}

// The saver is what a stream's thread drives; here the test decides when it gets a turn.
static weft_capture *follow_run(int frames_a_turn) {
    now = 0;
    scripted_start((weft_config){.memory_budget = 1 << 20});
    weft_saver *saver = weft_saver_create(live_history(), scratch("followed.weft"), 0, UINT64_MAX);
    WEFT_BEGIN(zone, "game", "whole run");
    for (int frames = 0; frames < 1200; frames += frames_a_turn) {
        assert_true(weft_saver_pin(saver) && weft_saver_write_pinned(saver));
        record_frames(frames ? frames_a_turn : 1, 200);
    }
    WEFT_END(zone);
    weft_collect();
    assert_true(weft_saver_pin(saver) && weft_saver_finish(saver));
    weft_saver_destroy(saver);
    assert_true(status_now().zones_aged_out > 0);
    return open_capture(scratch("followed.weft"));
}

static void a_stream_keeps_more_than_the_history_can(void **state) {
    (void)state;
    weft_capture *capture = follow_run(10);
    assert_int_equal(overview_of(&capture->history).zones, 1191 * 200 + 1);
    assert_int_equal(summary_of(&capture->history, "game/whole run", NULL).call.max_ns, now);
    weft_capture_close(capture);
}

static void a_stream_that_falls_behind_counts_and_marks_what_it_missed(void **state) {
    (void)state;
    weft_capture *capture = follow_run(600);
    const history_overview overview = overview_of(&capture->history);
    const weft_history_counts counts = weft_history_count(&capture->history);
    assert_true(counts.dropped > 0);
    assert_int_equal(overview.zones + counts.dropped, 601 * 200 + 1);
    assert_int_equal(overview.frames_with_gaps, 1);
    assert_int_equal(summary_of(&capture->history, "game/whole run", NULL).call.max_ns, 0);
    weft_capture_close(capture);
}

static uint64_t frames_in(const char *path) {
    weft_capture *capture = weft_capture_open(path, (weft_capture_options){0});
    const uint64_t frames = capture ? overview_of(&capture->history).frames : 0;
    weft_capture_close(capture);
    return frames;
}

#ifdef _WIN32
NEEDS_POSIX(a_stream_opens_after_its_program_is_killed)
NEEDS_POSIX(a_full_disk_keeps_the_earlier_file_and_the_start_of_a_stream)
#else
static void a_stream_opens_after_its_program_is_killed(void **state) {
    (void)state;
    const char *path = scratch("killed.weft");
    const pid_t child = fork();
    if (!child) {
        scripted_start((weft_config){0});
        weft_capture_stream_start(path);
        record_frames(20, 50);
        for (int polls = 0; frames_in(path) < 20 && polls < 6000; polls++) {
            usleep(10000);
        }
        raise(SIGKILL);
    }
    assert_int_equal(waitpid(child, NULL, 0), child);
    weft_capture *capture = open_capture(path);
    assert_int_equal(overview_of(&capture->history).zones, 1000);
    assert_non_null(strstr(capture->missing, "in frame 20, is missing"));
    weft_capture_close(capture);
}

static void limit_file_size(rlim_t bytes) {
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = WEFT_MIN(bytes, limit.rlim_max);
    signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
}

static void a_full_disk_keeps_the_earlier_file_and_the_start_of_a_stream(void **state) {
    (void)state;
    record_frames(1, 7);
    assert_int_equal(weft_save(scratch("kept.weft")), 0);
    record_frames(80, 10000);
    const size_t files = scratch_file_count();
    limit_file_size(weft_codec_has_zstd() ? 500 << 10 : 1500 << 10); // over one chunk
    const int saved = weft_save(scratch("kept.weft"));
    const int streamed =
        weft_capture_stream_start(scratch("full.weft")) ? 0 : weft_capture_stream_stop();
    limit_file_size(RLIM_INFINITY);
    assert_int_equal(saved, -1);
    assert_int_equal(streamed, -1);
    assert_last_error_has("File too large");
    assert_int_equal(scratch_file_count(), files + 1);
    assert_int_equal(frames_in(scratch("kept.weft")), 1);
    weft_capture *capture = open_capture(scratch("full.weft"));
    assert_in_range(overview_of(&capture->history).frames, 1, 79);
    assert_non_null(strstr(capture->missing, "not a whole chunk"));
    weft_capture_close(capture);
}
#endif

static void bad_paths_and_no_session_are_errors(void **state) {
    (void)state;
    assert_int_equal(weft_save(scratch("absent/a.weft")), -1);
    assert_last_error_has("absent/a.weft: No such file or directory");
    assert_int_equal(weft_save(NULL), -1);
    assert_int_equal(weft_capture_stream_start(scratch("")), -1);
    assert_last_error_has("Is a directory");
    assert_int_equal(weft_capture_set_detail("a key that is longer than the limit", ""), -1);
    weft_shutdown();
    assert_int_equal(weft_save(scratch("late.weft")), -1);
    assert_last_error_has("not running");
    assert_int_equal(weft_capture_save_wait(), 0);
}

static void each_failed_allocation_in_a_save_is_an_error_that_leaves_no_file(void **state) {
    (void)state;
    record_scene();
    weft_collect();
    const size_t files = scratch_file_count();
    size_t failures = 0;
    for (;; failures++) {
        heap.fail_from = heap.allocations + 1 + failures;
        heap.fail_to = SIZE_MAX;
        if (weft_save(scratch("starved.weft")) == 0) {
            break;
        }
        assert_last_error_has("out of memory");
        assert_int_equal(scratch_file_count(), files);
    }
    heap.fail_to = 0;
    assert_true(failures > 10);
    assert_int_equal(frames_in(scratch("starved.weft")), 2);
}

#define SAVING_TEST(test) cmocka_unit_test_setup_teardown(test, setup, scripted_teardown)

int main(void) {
    const struct CMUnitTest tests[] = {
        SAVING_TEST(a_save_needs_no_frame_mark),
        SAVING_TEST(a_run_with_nothing_in_it_saves_and_opens),
        SAVING_TEST(a_zone_open_over_ten_frames_is_counted_once_and_marked_open),
        SAVING_TEST(percentiles_are_of_single_calls),
        SCRIPTED_TEST_OWN_START(a_frame_too_large_for_the_budget_keeps_zones_plus_dropped),
        SAVING_TEST(a_capture_of_many_chunks_comes_back),
        SAVING_TEST(a_range_that_is_not_there_is_refused),
        SCRIPTED_TEST_OWN_START(recording_carries_on_past_a_stalled_save),
        SAVING_TEST(shutdown_finishes_a_save_and_a_stream),
        SCRIPTED_TEST_OWN_START(a_stream_keeps_more_than_the_history_can),
        SCRIPTED_TEST_OWN_START(a_stream_that_falls_behind_counts_and_marks_what_it_missed),
        SCRIPTED_TEST_OWN_START(a_stream_opens_after_its_program_is_killed),
        SAVING_TEST(a_full_disk_keeps_the_earlier_file_and_the_start_of_a_stream),
        SAVING_TEST(bad_paths_and_no_session_are_errors),
        SAVING_TEST(each_failed_allocation_in_a_save_is_an_error_that_leaves_no_file),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
