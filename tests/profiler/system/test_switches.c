// Context switches, against a fake tracer on the scripted clock.
#include "tests/profiler/support/captured.h"
#include "tests/profiler/support/fake_tracer.h"
#include "tests/profiler/support/screen.h"

#include "capture/system_records.h"
#include "query/cpu_time.h"

#include <weft/explain.h>

#define ON WEFT_RUN_ON_CPU
#define PREEMPTED WEFT_RUN_PREEMPTED
#define ASLEEP WEFT_RUN_ASLEEP

static const weft_system_config switches_only = {0};

static void off_cpu_between(int64_t begin, int64_t end, weft_run_state state) {
    trace_state(0, begin, state, 0);
    trace_state(0, end, ON, 0);
}

static void start_running(void) {
    fake_tracer_start(switches_only);
    trace_state(0, 0, ON, 0);
}

static void a_zone_has_its_time_on_and_off_the_cpu(void **state) {
    (void)state;
    start_running();
    const weft_zone outer = begin_at(100, "game/update");
    off_cpu_between(150, 170, PREEMPTED);
    off_cpu_between(300, 600, ASLEEP);
    zone_between(200, 700, "io/read");
    end_at(1000, outer);
    zone_between(1000, 1100, "game/draw");
    frame_at(1200);
    assert_cpu_time("game/update", 580, 20, 300, 0);
    assert_cpu_time("io/read", 200, 0, 300, 0);
    assert_cpu_time("game/draw", 100, 0, 0, 0);
    assert_int_equal(system_status().switches, 5);
}

static void time_before_the_start_and_after_the_stop_is_untraced(void **state) {
    (void)state;
    const weft_zone zone = begin_at(0, "game/load");
    frame_at(100);
    at(150);
    fake_tracer_start(switches_only);
    trace_state(0, 150, ON, 0);
    frame_at(200);
    at(260);
    weft_system_stop();
    assert_false(system_status().running);
    frame_at(300);
    at(400);
    fake_tracer_start(switches_only);
    trace_state(0, 400, ON, 0);
    end_at(450, zone);
    assert_cpu_time("game/load", 160, 0, 0, 290);
}

static void a_sleep_across_frames_is_shared_among_them(void **state) {
    (void)state;
    start_running();
    const weft_zone zone = begin_at(0, "io/wait");
    trace_state(0, 50, ASLEEP, 0);
    frame_at(100);
    frame_at(200);
    // This comes after the frame's end, but is read as that frame is sealed.
    trace_state(0, 330, ON, 0);
    frame_at(300);
    weft_cpu_time last;
    assert_int_equal(weft_cpu_time_get("io/wait", 1, &last), 0);
    assert_int_equal(last.asleep_ns, 100);
    end_at(350, zone);
    assert_cpu_time("io/wait", 70, 0, 280, 0);
}

static void a_thread_found_ready_that_then_gets_a_core_was_preempted(void **state) {
    (void)state;
    start_running();
    trace_state(0, 40, ON, 1);
    zone_between(0, 100, "game/update");
    assert_cpu_time("game/update", 60, 40, 0, 0);
}

static weft_fiber fiber;
static weft_zone fiber_zone;

static void run_first_turn(void *unused) {
    (void)unused;
    at(100);
    weft_fiber_enter(fiber);
    trace_state(0, 100, ON, 0);
    fiber_zone = begin_at(100, "ai/think");
    off_cpu_between(120, 150, PREEMPTED);
    at(200);
    weft_fiber_leave();
    trace_state(0, 210, ASLEEP, 0);
}

static void run_second_turn(void *unused) {
    (void)unused;
    at(300);
    weft_thread_name("Worker");
    trace_state(0, 300, ON, 1);
    off_cpu_between(310, 390, PREEMPTED);
    at(400);
    weft_fiber_enter(fiber);
    off_cpu_between(420, 425, ASLEEP);
    end_at(500, fiber_zone);
    weft_fiber_leave();
}

static void a_fiber_has_the_switches_of_each_thread_only_while_it_is_there(void **state) {
    (void)state;
    start_running();
    fiber = weft_fiber_create("job", 0);
    on_thread(0, run_first_turn, NULL);
    on_thread(1, run_second_turn, NULL);
    assert_cpu_time("ai/think", 165, 30, 5, 0);
    weft_fiber_destroy(fiber);
}

static void mark_once(void *unused) {
    (void)unused;
    WEFT_ZONE("job", "work");
}

static void threads_are_followed_from_their_first_mark_until_they_exit(void **state) {
    (void)state;
    on_thread(0, mark_once, NULL);
    start_running();
    assert_int_equal(fake_tracer.followed, 2);
    on_thread(1, mark_once, NULL);
    assert_int_equal(system_status().threads, 3);
    end_thread(0);
    end_thread(1);
    frame_at(100);
    assert_int_equal(fake_tracer.followed, 1);
    assert_int_equal(system_status().threads, 1);
}

static void what_is_refused_is_said_once_and_the_rest_is_traced(void **state) {
    (void)state;
    fake_tracer.max_threads = 1;
    fake_tracer_start((weft_system_config){.cores = true});
    trace_state(0, 0, ON, 0);
    on_thread(0, mark_once, NULL);
    zone_between(0, 10, "game/update");
    assert_string_equal(system_status().refusal, "cannot follow cores");
    assert_int_equal(system_status().cores, 0);
    assert_int_equal(problem_count("thread_not_traced", NULL), 1);
    assert_cpu_time("game/update", 10, 0, 0, 0);
}

static void the_tracers_clock_may_be_far_off_and_drift(void **state) {
    (void)state;
    fake_tracer.clock_offset = 5000000 * MS;
    fake_tracer.clock_rate = 1.001;
    start_running();
    off_cpu_between(30000 * MS, 30010 * MS, ASLEEP);
    zone_between(29999 * MS, 30011 * MS, "io/read");
    frame_at(60000 * MS);
    assert_in_range(cpu_time_of("io/read").asleep_ns, 10 * MS - 2, 10 * MS + 2);
}

static void lost_records_are_counted_and_leave_their_time_unknown(void **state) {
    (void)state;
    start_running();
    trace_state(0, 30, WEFT_RUN_UNKNOWN, 0);
    trace_lost(17);
    trace_state(0, 80, ON, 0);
    zone_between(0, 100, "game/update");
    assert_cpu_time("game/update", 50, 0, 0, 50);
    assert_int_equal(system_status().lost, 17);
    assert_int_equal(problem_count("system_records_lost", NULL), 17);
}

static void a_flood_stays_within_the_budget_and_every_record_is_accounted_for(void **state) {
    (void)state;
    enum { BUDGET = 1 << 20, PAIRS = 5000 };
    scripted_start((weft_config){.memory_budget = BUDGET});
    fake_tracer_reset();
    start_running();
    const weft_zone zone = begin_at(0, "game/update");
    for (int64_t i = 1; i <= PAIRS; i++) {
        off_cpu_between(10 * i, 10 * i + 1, PREEMPTED);
    }
    end_at(10 * PAIRS + 10, zone);
    const weft_cpu_time time = cpu_time_of("game/update");
    const uint64_t lost = system_status().lost;
    assert_in_range(lost, 1, 2 * PAIRS - 1);
    // Each preemption takes two records, and the last that was kept has no known end.
    assert_in_range(2 * time.preempted_ns + lost, 2 * PAIRS - 2, 2 * PAIRS);
    assert_true(time.untraced_ns > 0);
    for (int64_t frame = 1; frame <= 400; frame++) {
        for (int64_t i = 0; i < 200; i++) {
            off_cpu_between(frame * MS + 10 * i, frame * MS + 10 * i + 1, ASLEEP);
        }
        zone_between(frame * MS, frame * MS + 5000, "game/update");
        frame_at(frame * MS + 6000);
    }
    assert_int_equal(system_status().lost, lost);
    assert_true(status_now().zones_aged_out > 0);
    assert_true(heap.peak_bytes <= BUDGET);
}

static void with_no_frames_the_reader_seals_blocks_rather_than_lose_records(void **state) {
    (void)state;
    scripted_start((weft_config){.memory_budget = 4 << 20});
    fake_tracer_reset();
    start_running();
    const weft_zone zone = begin_at(0, "game/load");
    for (int64_t round = 1; round <= 20; round++) {
        for (int64_t i = 0; i < 500; i++) {
            off_cpu_between(round * MS + 10 * i, round * MS + 10 * i + 1, ASLEEP);
        }
        at(round * MS + 9000);
        fake_tracer.filling = true;
        while (fake_tracer.waits <= (size_t)round) {
            weft_os_sleep_us(100);
        }
    }
    end_at(21 * MS, zone);
    assert_cpu_time("game/load", 21 * MS - 10000, 0, 10000, 0);
}

// Frames of 10 ms in which "game/update" computes for 4 and sleeps for 3, and one with more.
static void play_with_one_slow_frame(int64_t computing, int64_t extra, weft_run_state off) {
    fake_tracer.cores = 1;
    fake_tracer_start((weft_system_config){.cores = true});
    trace_state(0, 0, ON, 0);
    trace_core(0, 0, 0, "game");
    int64_t now = 0;
    for (int frame = 0; frame < 60; frame++) {
        const weft_zone zone = begin_at(now, "game/update");
        off_cpu_between(now + MS, now + 4 * MS, ASLEEP);
        if (frame == 30 && extra) {
            off_cpu_between(now + 5 * MS, now + 5 * MS + extra, off);
            trace_core(0, now + 5 * MS, 991, "cron");
            trace_core(0, now + 6 * MS, 992, "cc1");
            trace_core(0, now + 5 * MS + extra, 0, "game");
        }
        now += 7 * MS + (frame == 30 ? extra + computing : 0);
        end_at(now, zone);
        zone_between(now, now + 3 * MS, "game/draw");
        frame_at(now += 3 * MS);
    }
}

static weft_cause explain_worst(weft_explanation *explanation) {
    weft_cause cause;
    assert_int_equal(weft_explain(WEFT_WORST_FRAME, explanation, &cause, 1), 0);
    assert_int_equal(explanation->frame, 30);
    return cause;
}

static void explain_says_preempted_and_gives_each_program_its_share(void **state) {
    (void)state;
    play_with_one_slow_frame(0, 12 * MS, PREEMPTED);
    weft_explanation explanation;
    const weft_cause cause = explain_worst(&explanation);
    assert_string_equal(cause.observed,
                        "Main was preempted for 12.0 ms by cc1 (11.0 ms), cron (1.00 ms)");
    assert_int_equal(cause.preempted_ns, 12 * MS);
    assert_int_equal(cause.bound, WEFT_BOUND_WAITING);
    assert_non_null(strstr(explanation.text, "It was preempted for 12.0 ms."));
}

static void explain_says_asleep(void **state) {
    (void)state;
    play_with_one_slow_frame(0, 20 * MS, ASLEEP);
    weft_explanation explanation;
    const weft_cause cause = explain_worst(&explanation);
    assert_string_equal(cause.observed, "Main was asleep for 20.0 ms");
    assert_int_equal(cause.asleep_ns, 23 * MS);
    assert_int_equal(cause.bound, WEFT_BOUND_WAITING);
}

static void explain_does_not_blame_the_usual_sleep(void **state) {
    (void)state;
    play_with_one_slow_frame(12 * MS, 0, ASLEEP);
    weft_explanation explanation;
    const weft_cause cause = explain_worst(&explanation);
    assert_string_equal(cause.observed, "Main was on the CPU for 12.0 ms");
    assert_int_equal(cause.bound, WEFT_BOUND_CPU);
}

static void a_kept_hitch_has_its_switches_after_the_history_has_moved_on(void **state) {
    (void)state;
    scripted_start((weft_config){.memory_budget = 2 << 20});
    fake_tracer_reset();
    play_with_one_slow_frame(0, 12 * MS, PREEMPTED);
    for (int64_t now = 700 * MS; status_now().zones_aged_out < 1000; now += 10 * MS) {
        weft_hitch_excuse();
        zone_between(now, now + MS, "game/update");
        frame_at(now + 10 * MS);
    }
    weft_explanation explanation;
    assert_int_equal(explain_worst(&explanation).preempted_ns, 12 * MS);
}

static void a_capture_has_the_same_switches_and_names(void **state) {
    (void)state;
    play_with_one_slow_frame(0, 12 * MS, PREEMPTED);
    weft_capture *capture = save_and_open();
    assert_same_system_data(live_history(), &capture->history);
    weft_snapshot snapshot = {0};
    weft_cpu_report report = {0};
    assert_true(weft_snapshot_pin(&snapshot, &capture->history, (weft_range){0}));
    assert_true(weft_cpu_report_make(weft_frames_all(&snapshot), &capture->memory, &report));
    assert_int_equal(report.threads.count, 1);
    assert_int_equal(report.threads.items[0].preemptions, 1);
    assert_int_equal(report.threads.items[0].sleeps, 60);
    assert_int_equal(report.cores.items[0].times.ns[WEFT_RUN_TRACK], 600 * MS);
    assert_string_equal(weft_catalog_name(&capture->catalog, report.processes.items[0].id), "cc1");
    assert_int_equal(report.processes.items[0].times.ns[WEFT_RUN_OTHER], 11 * MS);
    assert_string_equal(weft_core_occupant(&snapshot, 0, 0, 100 * MS), "Main");
    weft_cpu_report_release(&report, &capture->memory);
    weft_snapshot_release(&snapshot);
    weft_capture_close(capture);
}

static void records_that_break_the_rules_are_refused(void **state) {
    (void)state;
    static const struct {
        uint8_t bytes[10], size;
        bool valid;
    } records[] = {
        {{1, 2, 1, 1, 100, 2, 0, 0}, 8, true},   // a switch at the block's very end
        {{1, 2, 1, 1, 101, 2, 0, 0}, 8, false},  // one after it
        {{1, 2, 99, 1, 0, 0}, 6, false},         // more switches than there are bytes
        {{1, 1, 0, 0xfe, 0x7f, 0, 0}, 7, false}, // a process with no name in the file
        {{1, 0x81, 0x40, 0, 3, 0, 0}, 7, false}, // core 4096
        {{0, 1, 1, 1, 100, 0}, 6, true},         // a sample
        {{0, 1, 1, 1, 101, 0}, 6, false},        // one too late
        {{0, 1, 1, 0, 5, 0}, 6, false},          // one of no thread
        {{0, 1, 2, 1, 5, 0}, 6, false},          // one too few
    };
    weft_system_draft draft = {.memory = live_history()->memory};
    for (size_t i = 0; i < WEFT_COUNT_OF(records); i++) {
        weft_cursor in = {records[i].bytes, records[i].bytes + records[i].size, false};
        assert_true(weft_take_system_data(&in, live_history()->catalog, 1000, 1100, &draft));
        assert_int_equal(!in.failed, records[i].valid);
    }
    weft_system_draft_release(&draft);
}

static uint32_t next_random(uint32_t *seed, uint32_t below) {
    *seed = *seed * 1664525u + 1013904223u;
    return (*seed >> 16) % below;
}

// The model steps through time one nanosecond after another.
static void random_programs_agree_with_a_naive_model(void **state) {
    (void)state;
    enum { DEPTH = 3, LENGTH = 20000 };
    static const char *const names[DEPTH] = {"z/a", "z/b", "z/c"};
    int64_t expected[DEPTH][WEFT_RUN_STATES] = {{0}}, thread[WEFT_RUN_STATES] = {0};
    weft_zone open[DEPTH];
    uint32_t seed = 7, depth = 0, now = ON;
    start_running();
    for (int64_t time = 0; time < LENGTH; time++) {
        const uint32_t step = next_random(&seed, 40);
        if (step < 3 && depth < DEPTH) {
            open[depth] = begin_at(time, names[depth]);
            depth++;
        } else if (step < 6 && depth) {
            end_at(time, open[--depth]);
        } else if (step < 9) {
            now = now == ON ? 2 + next_random(&seed, 2) : ON;
            trace_state(0, time, (weft_run_state)now, next_random(&seed, 2));
        } else if (step == 9 && !next_random(&seed, 4)) {
            frame_at(time);
        }
        thread[now]++;
        for (uint32_t i = 0; i < depth; i++) {
            expected[i][now]++;
        }
    }
    frame_at(LENGTH);
    for (size_t i = 0; i < DEPTH; i++) {
        assert_cpu_time(names[i], expected[i][ON], expected[i][PREEMPTED], expected[i][ASLEEP], 0);
    }
    weft_snapshot snapshot = {0};
    weft_run_piece_list pieces = {0};
    assert_true(weft_snapshot_pin(&snapshot, live_history(), (weft_range){0}));
    for (int64_t grain = 1; grain < LENGTH; grain *= 7) {
        weft_run_pieces_of(&(weft_run_request){&snapshot, 0, LENGTH, grain, false, 1},
                           live_history()->memory, &pieces);
        assert_true((int64_t)pieces.count <= 2 * LENGTH / grain + 2);
        for (int kind = ON; kind < WEFT_RUN_STATES; kind++) {
            int64_t drawn = 0;
            for (size_t i = 0; i < pieces.count; i++) {
                drawn += pieces.items[i].times.ns[kind];
            }
            assert_int_equal(drawn, thread[kind]);
        }
    }
    weft_array_release(live_history()->memory, &pieces);
    weft_snapshot_release(&snapshot);
    while (depth) {
        end_at(LENGTH, open[--depth]);
    }
    weft_capture *capture = save_and_open();
    assert_same_system_data(live_history(), &capture->history);
    weft_capture_close(capture);
}

static void bad_requests_are_refused_with_their_cause(void **state) {
    (void)state;
    weft_cpu_time time;
    assert_int_equal(weft_system_start(&(weft_system_config){.sample_hz = 10001}), -1);
    assert_last_error_has("at most 10000");
    assert_int_equal(weft_cpu_time_get("no/such", 0, &time), -1);
    assert_last_error_has("no zone is named \"no/such\"");
#ifndef __linux__
    assert_int_equal(weft_system_start(&(weft_system_config){.sample_hz = 100}), -1);
    assert_last_error_has("stack samples are unavailable");
#endif
    weft_shutdown();
    assert_int_equal(weft_system_start(NULL), -1);
    assert_last_error_has("call weft_init first");
    weft_system_stop();
}

static void any_allocation_may_fail(void **state) {
    (void)state;
    for (size_t failing = 1, made = SIZE_MAX; failing <= made; failing++) {
        scripted_start((weft_config){0});
        fake_tracer_reset();
        const size_t before = heap.allocations;
        heap.fail_from = heap.fail_to = before + failing;
        start_running();
        off_cpu_between(10, 20, ASLEEP);
        zone_between(0, 100, "game/update");
        frame_at(100);
        weft_cpu_time time;
        if (weft_cpu_time_get("game/update", 0, &time) == 0) {
            assert_true(time.asleep_ns <= 10 && time.on_cpu_ns <= 90 && time.on_cpu_ns >= 0);
        }
        made = heap.allocations - before;
        assert_int_equal(scripted_teardown(NULL), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TRACED_TEST(a_zone_has_its_time_on_and_off_the_cpu),
        TRACED_TEST(time_before_the_start_and_after_the_stop_is_untraced),
        TRACED_TEST(a_sleep_across_frames_is_shared_among_them),
        TRACED_TEST(a_thread_found_ready_that_then_gets_a_core_was_preempted),
        TRACED_TEST(a_fiber_has_the_switches_of_each_thread_only_while_it_is_there),
        TRACED_TEST(threads_are_followed_from_their_first_mark_until_they_exit),
        TRACED_TEST(what_is_refused_is_said_once_and_the_rest_is_traced),
        TRACED_TEST(the_tracers_clock_may_be_far_off_and_drift),
        TRACED_TEST(lost_records_are_counted_and_leave_their_time_unknown),
        SCRIPTED_TEST_OWN_START(a_flood_stays_within_the_budget_and_every_record_is_accounted_for),
        SCRIPTED_TEST_OWN_START(with_no_frames_the_reader_seals_blocks_rather_than_lose_records),
        TRACED_TEST(explain_says_preempted_and_gives_each_program_its_share),
        TRACED_TEST(explain_says_asleep),
        TRACED_TEST(explain_does_not_blame_the_usual_sleep),
        SCRIPTED_TEST_OWN_START(a_kept_hitch_has_its_switches_after_the_history_has_moved_on),
        TRACED_TEST(a_capture_has_the_same_switches_and_names),
        TRACED_TEST(records_that_break_the_rules_are_refused),
        TRACED_TEST(random_programs_agree_with_a_naive_model),
        TRACED_TEST(bad_requests_are_refused_with_their_cause),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
