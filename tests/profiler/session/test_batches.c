// Frames that wait to be collected together, and that no reader can tell from any others.
#include "tests/profiler/support/screen.h"
#include "tests/profiler/support/scripted_gpu.h"

#include "gpu/gpu_extras.h"
#include "session/session.h"

#include <weft/capture.h>
#include <weft/explain.h>

#include <stdio.h>
#include <stdlib.h>

enum { EARLIER_FRAMES = 5 };

// Reached without a hold, which would collect.
static weft_session *session;
static int64_t now;

static bool clock_moves_in_frame;

static void move_clock(void *context) {
    (void)context;
    at(now + clock_moves_in_frame);
}

static int batching_setup(void **state) {
    (void)state;
    scripted_start((weft_config){.sink.frame = move_clock});
    clock_moves_in_frame = true;
    session = (weft_session *)atomic_load(&weft_running_recorder);
    session->batch.most_frames = WEFT_MOST_FRAMES_IN_BATCH;
    // No frame waits until there is a median, which the first frame after these completes.
    for (now = 10 * MS; now <= EARLIER_FRAMES * 10 * MS; now += 10 * MS) {
        frame_at(now);
    }
    now -= 10 * MS;
    return 0;
}

#define BATCH_TEST(test) cmocka_unit_test_setup_teardown(test, batching_setup, scripted_teardown)

static uint64_t frames_collected(void) {
    return weft_history_frames(&session->history).end - EARLIER_FRAMES;
}

static void play_frame(int64_t length) {
    zone_between(now + 1, now + 1 + length / 2, "game/step");
    frame_at(now += length);
}

static void play_frames(int count) {
    for (int i = 0; i < count; i++) {
        play_frame(10 * MS);
    }
}

static void unread_frames_are_collected_sixteen_at_a_time(void **state) {
    (void)state;
    play_frames(16);
    assert_int_equal(frames_collected(), 1);
    play_frames(1);
    assert_int_equal(frames_collected(), 17);
    play_frames(15);
    assert_int_equal(frames_collected(), 17);
}

static void a_query_sees_the_frame_that_has_just_ended(void **state) {
    (void)state;
    play_frames(5);
    play_frame(12 * MS);
    assert_int_equal(frames_collected(), 1);
    weft_stats stats;
    assert_int_equal(weft_stats_get("game/step", WEFT_SINCE_RESET, &stats), 0);
    assert_int_equal(stats.calls, 6);
    assert_int_equal(stats.time.last_ns, 6 * MS);
}

static void after_a_query_the_next_frame_is_collected_at_once(void **state) {
    (void)state;
    play_frames(3);
    status_now();
    play_frames(1);
    assert_int_equal(frames_collected(), 4);
    play_frames(1);
    assert_int_equal(frames_collected(), 4);
}

static void what_waits_should_take_a_fiftieth_of_a_frame_at_most(void **state) {
    (void)state;
    play_frames(1);
    weft_batch_note_collection(&session->batch, 2, 130 * US);
    play_frames(3);
    assert_int_equal(frames_collected(), 1);
    play_frames(1);
    assert_int_equal(frames_collected(), 5);
}

static void a_frame_does_not_wait_while_the_clock_stands_at_its_end(void **state) {
    (void)state;
    clock_moves_in_frame = false;
    play_frames(3);
    assert_int_equal(frames_collected(), 3);
}

static void no_frame_waits_until_a_new_section_has_a_median(void **state) {
    (void)state;
    play_frames(3);
    weft_section("caverns");
    play_frames(5);
    assert_int_equal(frames_collected(), 8);
}

static void a_heavy_frame_does_not_wait(void **state) {
    (void)state;
    play_frames(2);
    for (int i = 0; i < 10000; i++) {
        zone_between(now + i + 1, now + i + 2, "game/many");
    }
    frame_at(now += 10 * MS);
    assert_int_equal(frames_collected(), 3);
}

static void a_hitch_in_a_batch_is_listed_and_copied_with_no_reader(void **state) {
    (void)state;
    play_frames(20);
    play_frame(50 * MS);
    play_frames(12 + WEFT_FRAMES_AFTER_HITCH);
    assert_int_equal(session->keeper.hitches.count, 1);
    assert_int_equal(session->keeper.hitches.items[0].frame, EARLIER_FRAMES + 20);
    assert_true(session->keeper.hitches.items[0].copied);
}

static void the_hitch_saver_lets_frames_wait_until_they_stop(void **state) {
    (void)state;
    char folder[] = "weft-batches-XXXXXX";
    assert_non_null(mkdtemp(folder));
    assert_int_equal(weft_hitch_save_start(folder, 0), 0);
    assert_int_equal(atomic_load(&session->batch.followers), 0);
    play_frames(5);
    for (int waited_ms = 0; frames_collected() < 5 && waited_ms < 60000; waited_ms++) {
        weft_os_sleep_us(1000);
    }
    assert_int_equal(frames_collected(), 5);
    assert_int_equal(weft_hitch_save_stop(), 0);
    assert_int_equal(remove(folder), 0);
}

static void no_frame_waits_while_a_stream_runs(void **state) {
    (void)state;
    char folder[] = "weft-batches-XXXXXX", path[64];
    assert_non_null(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/stream.weft", folder);
    assert_int_equal(weft_capture_stream_start(path), 0);
    play_frames(5);
    assert_int_equal(frames_collected(), 5);
    assert_int_equal(weft_capture_stream_stop(), 0);
    play_frames(5);
    assert_int_equal(frames_collected(), 6);
    assert_int_equal(remove(path), 0);
    assert_int_equal(remove(folder), 0);
}

static void lost_zones_belong_to_their_own_frame(void **state) {
    (void)state;
    play_frames(4);
    weft_recorder_drop_zone(&session->recorder);
    play_frames(1);
    assert_int_equal(frames_collected(), 5);
    weft_snapshot snapshot = {0};
    assert_true(weft_snapshot_pin(&snapshot, &session->history, (weft_range){0}));
    for (size_t i = 0; i < EARLIER_FRAMES + 5; i++) {
        assert_int_equal(snapshot.frames.items[i].dropped, i == EARLIER_FRAMES + 4);
    }
    weft_snapshot_release(&snapshot);
}

static void a_hidden_overlay_collects_nothing_until_it_is_shown(void **state) {
    (void)state;
    screen_open();
    set("visible", "false");
    for (int i = 0; i < 6; i++) {
        draw();
        play_frames(1);
    }
    assert_int_equal(frames_collected(), 1);
    set("visible", "true");
    draw();
    assert_int_equal(frames_collected(), 6);
}

static void play_gpu_frames(weft_gpu gpu, int count) {
    for (int i = 0; i < count; i++) {
        scripted_gpu_zone(gpu, "pass", now + 1 * MS, now + 3 * MS);
        play_frame(10 * MS);
        weft_gpu_poll(gpu);
    }
}

static void gpu_frames_wait_with_the_batch_and_a_query_sees_them(void **state) {
    (void)state;
    const weft_gpu gpu = scripted_gpu_create("GPU");
    play_gpu_frames(gpu, 6);
    assert_int_equal(frames_collected(), 1);
    assert_false(weft_gpu_is_idle(gpu));
    weft_stats stats;
    assert_int_equal(weft_stats_get("gpu/pass", 6, &stats), 0);
    assert_int_equal(stats.calls, 6);
    assert_int_equal(stats.time.total_ns, 12 * MS);
    assert_true(weft_gpu_is_idle(gpu));
    weft_gpu_destroy(gpu);
}

// The queue has 64 pages of 16 queries, and each frame takes 10.
static void waiting_gpu_frames_do_not_use_up_the_queries(void **state) {
    (void)state;
    const weft_gpu gpu = scripted_gpu_create("GPU");
    for (int frame = 0; frame < 40; frame++) {
        for (int i = 0; i < 79; i++) {
            scripted_gpu_zone(gpu, "small", now + (i + 1) * US, now + (i + 2) * US);
        }
        play_gpu_frames(gpu, 1);
    }
    weft_gpu_destroy(gpu);
    assert_int_equal(status_now().zones_dropped, 0);
    assert_int_equal(stats_of("gpu/small").calls, 40 * 79);
}

static void gpu_blocks_follow_their_frames_when_the_queue_is_destroyed(void **state) {
    (void)state;
    const weft_gpu gpu = scripted_gpu_create("GPU");
    play_gpu_frames(gpu, 6);
    weft_gpu_destroy(gpu);
    weft_stats stats;
    assert_int_equal(weft_stats_get("gpu/pass", 2, &stats), 0);
    assert_int_equal(stats.calls, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        BATCH_TEST(unread_frames_are_collected_sixteen_at_a_time),
        BATCH_TEST(a_query_sees_the_frame_that_has_just_ended),
        BATCH_TEST(after_a_query_the_next_frame_is_collected_at_once),
        BATCH_TEST(what_waits_should_take_a_fiftieth_of_a_frame_at_most),
        BATCH_TEST(a_frame_does_not_wait_while_the_clock_stands_at_its_end),
        BATCH_TEST(no_frame_waits_until_a_new_section_has_a_median),
        BATCH_TEST(a_heavy_frame_does_not_wait),
        BATCH_TEST(a_hitch_in_a_batch_is_listed_and_copied_with_no_reader),
        BATCH_TEST(the_hitch_saver_lets_frames_wait_until_they_stop),
        BATCH_TEST(no_frame_waits_while_a_stream_runs),
        BATCH_TEST(lost_zones_belong_to_their_own_frame),
        cmocka_unit_test_setup_teardown(a_hidden_overlay_collects_nothing_until_it_is_shown,
                                        batching_setup, screen_teardown),
        BATCH_TEST(gpu_frames_wait_with_the_batch_and_a_query_sees_them),
        BATCH_TEST(waiting_gpu_frames_do_not_use_up_the_queries),
        BATCH_TEST(gpu_blocks_follow_their_frames_when_the_queue_is_destroyed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
