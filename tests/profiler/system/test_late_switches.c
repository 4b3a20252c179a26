// A tracer whose records come late and say who woke a thread, as Windows's do.
#include "tests/profiler/support/captured.h"
#include "tests/profiler/support/fake_tracer.h"
#include "tests/profiler/support/screen.h"

#include "query/cpu_time.h"
#include "session/session.h"

#include <weft/explain.h>

static uint64_t loader_thread;

static void start_late(void) {
    fake_tracer.known_until = 1;
    fake_tracer_start((weft_system_config){0});
    while (!fake_tracer.waits) {
        weft_os_sleep_us(100);
    }
    trace_state(0, 0, WEFT_RUN_ON_CPU, 0);
}

// Returns once Weft's reader has taken the records from before this time.
static void deliver_until(int64_t ns) {
    const size_t waits = fake_tracer.waits;
    fake_tracer.known_until = ns;
    fake_tracer.filling = true;
    while (fake_tracer.waits == waits) {
        weft_os_sleep_us(100);
    }
}

// Without collecting.
static uint64_t frames_in_history(void) {
    weft_session *session = weft_session_hold();
    const uint64_t frames = session->collector.frames_taken;
    weft_session_let_go();
    return frames;
}

static void sleep_between(int64_t begin, int64_t end) {
    trace_state(0, begin, WEFT_RUN_ASLEEP, 0);
    trace_state(0, end, WEFT_RUN_ON_CPU, 0);
}

static void frames_wait_for_their_records(void **state) {
    (void)state;
    start_late();
    for (int64_t i = 0; i < 10; i++) {
        sleep_between(100 * i + 10, 100 * i + 40);
        zone_between(100 * i, 100 * i + 90, "game/update");
        frame_at(100 * i + 100);
        assert_int_equal(frames_in_history(), i < 3 ? 0 : i - 2);
        deliver_until(WEFT_MAX(100 * i - 50, 1));
    }
    deliver_until(1000);
    assert_cpu_time("game/update", 600, 0, 300, 0);
}

static void a_block_that_cannot_wait_is_untraced_and_the_next_is_right(void **state) {
    (void)state;
    start_late();
    const weft_zone zone = begin_at(0, "io/read");
    sleep_between(150, 260);
    at(200);
    deliver_until(100);
    assert_cpu_time("io/read", 100, 0, 0, 100);
    end_at(300, zone);
    deliver_until(300);
    assert_cpu_time("io/read", 140, 0, 60, 100);
}

static void stopping_claims_only_what_had_come(void **state) {
    (void)state;
    start_late();
    zone_between(0, 200, "game/update");
    deliver_until(120);
    frame_at(200);
    weft_system_stop();
    frame_at(300);
    assert_int_equal(frames_in_history(), 2);
    assert_cpu_time("game/update", 120, 0, 0, 80);
}

static void a_tracer_that_stalls_holds_frames_for_a_quarter_of_a_second(void **state) {
    (void)state;
    start_late();
    for (int64_t i = 1; i <= 10; i++) {
        at(100 * MS * i);
        deliver_until(1);
        frame_at(100 * MS * i);
        assert_int_equal(frames_in_history(), WEFT_MAX(i - 3, 0));
    }
}

static void quick_frames_never_fill_their_queue(void **state) {
    (void)state;
    start_late();
    for (int64_t i = 1; i <= 1000; i++) {
        frame_at(10 * i);
    }
    assert_int_equal(frames_in_history(), 1000 - 127);
}

static void begin_loader(void *argument) {
    (void)argument;
    weft_thread_name("Loader");
    zone_between(0, 0, "io/start");
    loader_thread = weft_os_thread_id();
}

// Frames of 10 ms with a short sleep, and one with a long sleep too.
static void play_with_one_long_sleep(const uint64_t *waker, const char *name) {
    start_late();
    on_thread(0, begin_loader, NULL);
    int64_t now = 0;
    for (int frame = 0; frame < 60; frame++) {
        const weft_zone zone = begin_at(now, "game/update");
        trace_state(0, now + MS, WEFT_RUN_ASLEEP, 0);
        trace_waking(now + 2 * MS, 0, "a timer or a device");
        if (frame == 30) {
            trace_state(0, now + 3 * MS, WEFT_RUN_ASLEEP, 0);
            trace_waking(now + 23 * MS, *waker, name);
        }
        end_at(now += frame == 30 ? 30 * MS : 10 * MS, zone);
        deliver_until(WEFT_MAX(now - 50 * MS, 1));
        frame_at(now);
    }
    deliver_until(now);
    weft_collect();
}

static void assert_observed(const char *words) {
    weft_explanation explanation;
    weft_cause cause;
    assert_int_equal(weft_explain(WEFT_WORST_FRAME, &explanation, &cause, 1), 0);
    assert_string_equal(cause.observed, words);
}

static void explain_names_the_thread_that_ended_a_sleep(void **state) {
    (void)state;
    play_with_one_long_sleep(&loader_thread, "game.exe");
    assert_observed("Main was asleep for 20.0 ms until Loader woke it");
}

static void explain_and_a_capture_name_the_program_that_did(void **state) {
    (void)state;
    play_with_one_long_sleep(&(uint64_t){1u << 30}, "MsMpEng.exe");
    assert_observed("Main was asleep for 20.0 ms until MsMpEng.exe woke it");
    weft_capture *capture = save_and_open();
    assert_same_system_data(live_history(), &capture->history);
    weft_snapshot snapshot = {0};
    weft_run_piece_list pieces = {0};
    assert_true(weft_snapshot_pin(&snapshot, &capture->history, (weft_range){0}));
    const uint32_t main_track = weft_system_schedules(snapshot.blocks.items[0]->system)->id;
    weft_run_pieces_of(&(weft_run_request){&snapshot, 301 * MS, 330 * MS, .id = main_track},
                       &capture->memory, &pieces);
    assert_int_equal(pieces.count, 4);
    assert_string_equal(weft_waker_name(&snapshot, &pieces.items[0].run), "a timer or a device");
    assert_null(weft_waker_name(&snapshot, &pieces.items[1].run));
    assert_string_equal(weft_waker_name(&snapshot, &pieces.items[2].run), "MsMpEng.exe");
    weft_array_release(&capture->memory, &pieces);
    weft_snapshot_release(&snapshot);
    weft_capture_close(capture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TRACED_TEST(frames_wait_for_their_records),
        TRACED_TEST(a_block_that_cannot_wait_is_untraced_and_the_next_is_right),
        TRACED_TEST(stopping_claims_only_what_had_come),
        TRACED_TEST(a_tracer_that_stalls_holds_frames_for_a_quarter_of_a_second),
        TRACED_TEST(quick_frames_never_fill_their_queue),
        TRACED_TEST(explain_names_the_thread_that_ended_a_sleep),
        TRACED_TEST(explain_and_a_capture_name_the_program_that_did),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
