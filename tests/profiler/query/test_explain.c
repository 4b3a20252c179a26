// Critical paths and explanations of small scripted games. Expected times are worked out by hand.
#include "session/session.h"
#include "tests/profiler/support/findings.h"
#include "tests/profiler/support/stage.h"

enum { FRAMES = 9, SLOW = 5 };

typedef struct cast {
    script *main, *streamer, *loader;
} cast;

// Writes each frame with `write`, plays them all, and explains the slow one.
static const weft_findings *play(stage_setup setup, void (*write)(cast on, bool slow)) {
    stage *game = stage_create(setup);
    const cast on = {stage_main(game), stage_thread(game, "Streamer"),
                     stage_thread(game, "Loader")};
    stage_name_lock(game, 0, "asset cache");
    stage_name_lock(game, 1, "disk");
    for (int frame = 0; frame < FRAMES; frame++) {
        write(on, frame == SLOW);
        do_frame(on.main);
    }
    stage_play(game);
    return findings_of(SLOW);
}

static void start_on(script *from, script *thread, int signal) {
    do_signal(from, signal, NULL);
    do_await(thread, signal, "rest", WEFT_IDLE);
}

static void hold(script *holder, int lock, const char *zone, int64_t ns) {
    do_begin(holder, "io", zone, 0);
    do_label(holder, "rock.dds");
    do_lock(holder, lock);
    do_work(holder, ns);
    do_unlock(holder, lock);
    do_end(holder);
}

static void assert_cause(const weft_cause *cause, const char *name, int64_t extra_ns,
                         weft_change change, weft_bound bound) {
    assert_string_equal(cause->name, name);
    assert_int_equal(cause->extra_ns, extra_ns);
    assert_int_equal(cause->change, change);
    assert_int_equal(cause->bound, bound);
}

static void write_streamer_hitch(cast on, bool slow) {
    if (slow) {
        start_on(on.main, on.streamer, 0);
        hold(on.streamer, 0, "load_texture", 70 * MS);
        do_zone(do_submit(on.main, "bake", 1), "ai", "navmesh", 90 * MS);
    }
    do_zone(on.main, "game", "input", 1 * MS);
    script *job = do_submit(on.main, "animate", 0);
    do_work(job, 1 * MS);
    do_lock(job, 0);
    do_work(job, 4 * MS);
    do_unlock(job, 0);
    do_wait(on.main, 0);
    do_zone(on.main, "render", "draw", 10 * MS);
}

static void the_lock_holder_is_named_through_a_job_and_the_long_task_is_not(void **state) {
    (void)state;
    const weft_findings *found =
        play((stage_setup){.workers = 2, .fibers = true}, write_streamer_hitch);
    assert_string_equal(path_text(), "Main running 0-1000;Fiber 2 running 1000-2000;"
                                     "Streamer running 2000-70000;Fiber 2 running 70000-74000;"
                                     "Main running 74000-84000;");
    assert_int_equal(found->cause_count, 1);
    assert_string_equal(found->causes[0].track, "Streamer");
    assert_string_equal(
        findings_text(),
        "Frame 5 took 84.0 ms (median 16.0 ms), because Main waited 68.0 ms for io/load_texture on "
        "Streamer.\n"
        "  68.0 ms: Main waited for job animate, which waited for lock 'asset cache', held by "
        "Streamer in io/load_texture (rock.dds) [marked]\n"
        "           waiting; new work; game.c:7; took the lock at cache.c:30\n"
        "Critical path: 84.0 ms running.\n"
        "2 workers, 53% busy. 2 jobs queued for 0 ns on average, 0 ns at most. More cores could "
        "save at most 0 ns.\n");
}

static void jobs_on_plain_threads_give_the_same_answer(void **state) {
    (void)state;
    const weft_findings *found = play((stage_setup){.workers = 2}, write_streamer_hitch);
    assert_cause(&found->causes[0], "load_texture", 68 * MS, WEFT_CHANGE_NEW_WORK,
                 WEFT_BOUND_WAITING);
}

static void with_the_jobs_channel_off_the_lock_is_still_named_and_so_is_the_switch(void **state) {
    (void)state;
    weft_channel_enable("jobs", false);
    const weft_findings *found =
        play((stage_setup){.workers = 2, .fibers = true, .metered = true}, write_streamer_hitch);
    assert_string_equal(found->causes[0].name, "load_texture");
    assert_non_null(strstr(found->causes[0].text, "holding lock 'asset cache'"));
    assert_non_null(strstr(findings_text(), "Note: The channel \"jobs\" was off"));
}

// The streamer does the same 20 ms of work in every frame, but only once with the lock.
static void write_usual_work_under_a_lock(cast on, bool slow) {
    start_on(on.main, on.streamer, 0);
    hold(on.streamer, slow ? 0 : 1, "decode", 20 * MS);
    do_zone(on.main, "game", "input", 2 * MS);
    hold(on.main, 0, "lookup", 1 * MS);
    do_zone(on.main, "render", "draw", 22 * MS);
}

static void usual_work_that_gets_in_the_way_is_blamed(void **state) {
    (void)state;
    const weft_findings *found = play((stage_setup){0}, write_usual_work_under_a_lock);
    assert_cause(&found->causes[0], "decode", 18 * MS, WEFT_CHANGE_IN_THE_WAY, WEFT_BOUND_WAITING);
}

static void write_two_locks(cast on, bool slow) {
    if (slow) {
        start_on(on.main, on.loader, 1);
        hold(on.loader, 1, "read", 30 * MS);
        start_on(on.main, on.streamer, 0);
        do_work(on.streamer, 1 * MS);
        do_lock(on.streamer, 0);
        hold(on.streamer, 1, "upload", 2 * MS);
        do_unlock(on.streamer, 0);
    }
    do_zone(on.main, "game", "input", 3 * MS);
    hold(on.main, 0, "lookup", 1 * MS);
}

static void a_chain_of_locks_is_followed_to_its_end(void **state) {
    (void)state;
    const weft_findings *found = play((stage_setup){0}, write_two_locks);
    assert_string_equal(found->causes[0].text,
                        "Main waited for lock 'asset cache', held by Streamer, which waited for "
                        "lock 'disk', held by Loader in io/read (rock.dds)");
    assert_int_equal(found->causes[0].extra_ns, 27 * MS);
    assert_cause(&found->causes[1], "upload", 2 * MS, WEFT_CHANGE_NEW_WORK, WEFT_BOUND_WAITING);
}

// The job is usually done 1 ms before the main thread needs it.
static void write_path_that_moves(cast on, bool slow) {
    script *job = do_submit(on.main, "physics", 0);
    do_zone(job, "physics", "solve", 8 * MS);
    do_zone(job, "physics", "events", slow ? 6 * MS : 1 * MS);
    do_zone(on.main, "game", "think", 10 * MS);
    do_wait(on.main, 0);
}

static void unchanged_work_that_the_path_moves_onto_is_not_blamed(void **state) {
    (void)state;
    const weft_findings *found = play((stage_setup){.workers = 1}, write_path_that_moves);
    assert_string_equal(path_text(), "Worker 1 running 0-14000;");
    assert_int_equal(found->cause_count, 1);
    assert_cause(&found->causes[0], "events", 4 * MS, WEFT_CHANGE_SLOWER_CALLS, WEFT_BOUND_CPU);
}

static void write_three_changes(cast on, bool slow) {
    for (int i = 0; i < (slow ? 12 : 2); i++) {
        do_begin(on.main, "game", "spawn", 0);
        do_zone(on.main, "game", "place", 900 * US);
        do_work(on.main, 100 * US);
        do_end(on.main);
    }
    do_zone(on.main, "game", "sort", slow ? 8 * MS : 1 * MS);
    if (slow) {
        do_zone(on.main, "game", "save", 4 * MS);
    }
    do_zone(on.main, "game", "steady", 30 * MS);
}

static void more_calls_slower_calls_and_new_work_are_told_apart(void **state) {
    (void)state;
    const weft_findings *found = play((stage_setup){0}, write_three_changes);
    assert_int_equal(found->cause_count, 3);
    assert_cause(&found->causes[0], "spawn", 10 * MS, WEFT_CHANGE_MORE_CALLS, WEFT_BOUND_CPU);
    assert_int_equal(found->causes[0].calls, 12);
    assert_int_equal(found->causes[0].usual_calls, 2);
    assert_cause(&found->causes[1], "sort", 7 * MS, WEFT_CHANGE_SLOWER_CALLS, WEFT_BOUND_CPU);
    assert_cause(&found->causes[2], "save", 4 * MS, WEFT_CHANGE_NEW_WORK, WEFT_BOUND_CPU);
}

static void write_starved_queue(cast on, bool slow) {
    if (slow) {
        do_zone(do_submit(on.main, "bake", 1), "ai", "navmesh", 20 * MS);
    }
    do_zone(on.main, "game", "input", 2 * MS);
    do_work(do_submit(on.main, "animate", 0), 3 * MS);
    do_wait(on.main, 0);
}

static void a_queued_job_blames_what_had_its_worker(void **state) {
    (void)state;
    const weft_findings *found = play((stage_setup){.workers = 1}, write_starved_queue);
    assert_string_equal(
        path_text(),
        "Main running 0-2000;Worker 1 queued 2000-20000;Worker 1 running 20000-23000;");
    assert_string_equal(found->causes[0].text, "Main waited for job animate, which was queued for "
                                               "Worker 1, busy in ai/navmesh");
    assert_int_equal(found->path.behind_others_ns, 18 * MS);
    assert_int_equal(found->workers.workers, 1);
    assert_int_equal(found->workers.busy_ns, 23 * MS);
    assert_int_equal(found->workers.max_queued_ns, 18 * MS);
}

static void write_chain_of_jobs(cast on, bool slow) {
    script *job = do_submit(on.main, "first", 0);
    do_zone(job, "game", "prepare", slow ? 9 * MS : 1 * MS);
    for (int i = 0; i < 100; i++) {
        job = do_submit(job, "next", 0);
        do_work(job, 10 * US);
    }
    do_wait(on.main, 0);
}

static void a_long_chain_of_jobs_is_followed_to_the_one_that_was_late(void **state) {
    (void)state;
    const weft_findings *found =
        play((stage_setup){.workers = 1, .fibers = true}, write_chain_of_jobs);
    assert_string_equal(found->causes[0].text, "Main waited for job next, which was submitted late "
                                               "by Fiber 1 in game/prepare");
    assert_int_equal(found->causes[0].extra_ns, 8 * MS);
}

static void write_late_flow(cast on, bool slow) {
    do_signal(on.main, 0, "request");
    do_await(on.streamer, 0, "rest", WEFT_IDLE);
    do_zone(on.streamer, "audio", "mix", slow ? 12 * MS : 1 * MS);
    do_signal(on.streamer, 1, "samples");
    do_zone(on.main, "game", "think", 4 * MS);
    do_await(on.main, 1, "wait for samples", 0);
}

static void a_flow_leads_to_its_sender(void **state) {
    (void)state;
    const weft_findings *found = play((stage_setup){.wake_ns = 100 * US}, write_late_flow);
    assert_string_equal(
        path_text(), "Streamer queued 0-100;Streamer running 100-12100;Main queued 12100-12200;");
    assert_string_equal(found->causes[0].text,
                        "Main waited for 'samples' from Streamer in audio/mix");
}

static void write_gpu_frame(cast on, bool slow, uint32_t wait_style) {
    do_zone(on.main, "game", "think", 2 * MS);
    do_gpu_pass(on.main, "shadows", slow ? 21 * MS : 1 * MS);
    do_gpu_pass(on.main, "scene", 3 * MS);
    do_begin(on.main, "render", "present", wait_style);
    do_await_gpu(on.main, 0);
    if (wait_style) {
        do_pace(on.main, 16 * MS, true);
    }
    do_end(on.main);
}

static void write_gpu_with_vsync(cast on, bool slow) {
    write_gpu_frame(on, slow, WEFT_IDLE);
}

static void write_gpu_with_fence(cast on, bool slow) {
    write_gpu_frame(on, slow, 0);
}

static void a_missed_vsync_is_blamed_on_the_gpu_pass(void **state) {
    (void)state;
    const weft_findings *found = play((stage_setup){0}, write_gpu_with_vsync);
    assert_string_equal(path_text(),
                        "Main running 0-2000;GPU running 2000-26000;Main blocked 26000-32000;");
    assert_cause(&found->causes[0], "shadows", 20 * MS, WEFT_CHANGE_SLOWER_CALLS, WEFT_BOUND_GPU);
}

static void a_wait_for_the_gpu_need_not_be_marked_idle(void **state) {
    (void)state;
    const weft_findings *found = play((stage_setup){0}, write_gpu_with_fence);
    assert_string_equal(found->causes[0].text,
                        "Main waited in present for the GPU, busy in gpu/shadows");
    assert_int_equal(found->causes[0].extra_ns, 20 * MS);
}

static void write_oversleep(cast on, bool slow) {
    do_zone(on.main, "game", "think", 2 * MS);
    do_begin(on.main, "engine", "frame limit", WEFT_IDLE);
    do_work(on.main, slow ? 44 * MS : 14 * MS);
    do_end(on.main);
}

static void an_idle_zone_is_never_a_cause(void **state) {
    (void)state;
    const weft_findings *found = play((stage_setup){0}, write_oversleep);
    assert_int_equal(found->verdict, WEFT_VERDICT_IDLE);
    assert_int_equal(found->cause_count, 0);
    assert_non_null(
        strstr(findings_text(), "because it idled 30.0 ms more than usual in engine/frame limit."));
    assert_int_equal(findings_of(SLOW + 1)->verdict, WEFT_VERDICT_USUAL);
}

static void write_everything_slower(cast on, bool slow) {
    static const char *const names[] = {"a", "b", "c", "d", "e", "f", "g", "h", "i", "j"};
    for (size_t i = 0; i < WEFT_COUNT_OF(names); i++) {
        do_zone(on.main, "game", names[i], slow ? 2 * MS : 1 * MS);
    }
}

static void when_everything_is_slower_no_cause_stands_out(void **state) {
    (void)state;
    const weft_findings *found = play((stage_setup){0}, write_everything_slower);
    assert_int_equal(found->verdict, WEFT_VERDICT_SPREAD);
    assert_int_equal(found->cause_count, WEFT_MAX_CAUSES);
}

static void write_unmarked_time(cast on, bool slow) {
    do_zone(on.main, "game", "think", 2 * MS);
    do_work(on.main, slow ? 9 * MS : 0);
}

static void unmarked_time_is_called_unknown(void **state) {
    (void)state;
    const weft_findings *found = play((stage_setup){0}, write_unmarked_time);
    assert_string_equal(path_text(), "Main running 0-2000;Main unknown 2000-11000;");
    assert_string_equal(found->causes[0].text, "Main was outside any zone");
    assert_int_equal(found->caveats, WEFT_CAVEAT_UNMARKED);
}

// ---- Recordings that the stage cannot make ----

static weft_lock cache;
static weft_zone loading;

static void begin_loading(void *unused) {
    (void)unused;
    weft_thread_name("Streamer");
    loading = weft_zone_begin(&(weft_source){.channel = "io", .name = "load"});
    WEFT_LABEL("rock\n.dds");
    weft_lock_acquired(cache);
}

static void end_loading(void *unused) {
    (void)unused;
    weft_lock_released(cache);
    weft_zone_end(loading);
}

// Frames of 1 ms, in which the main thread takes the lock. In the slow one it waits 30 ms for it.
static void take_lock_each_frame(int hold_from, int release_in) {
    cache = weft_lock_create("cache");
    weft_thread_name("Main");
    int64_t time = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        if (frame == hold_from) {
            on_thread(0, begin_loading, NULL);
        }
        WEFT_BEGIN(zone, "game", "update");
        if (frame == SLOW) {
            weft_lock_wait(cache);
            at(time += 30 * MS);
            weft_lock_acquired(cache);
            weft_lock_released(cache);
        }
        at(time += 1 * MS);
        if (frame == release_in) {
            on_thread(0, end_loading, NULL);
        }
        WEFT_END(zone);
        weft_frame();
    }
}

static void assert_streamer_blamed(void) {
    assert_int_equal(findings_of(SLOW)->causes[0].extra_ns, 30 * MS);
    assert_non_null(strstr(findings_text(), "held by Streamer in io/load (rock?.dds) [marked]\n"));
}

static void a_hold_from_frames_earlier_and_released_after_the_unlock_is_found(void **state) {
    (void)state;
    take_lock_each_frame(SLOW - 2, SLOW);
    assert_streamer_blamed();
}

static void a_hold_whose_release_is_never_recorded_is_found(void **state) {
    (void)state;
    take_lock_each_frame(SLOW - 1, -1);
    assert_streamer_blamed();
}

static void a_holder_that_was_not_recorded_is_said_to_be_missing(void **state) {
    (void)state;
    take_lock_each_frame(-1, -1);
    const weft_cause *cause = &findings_of(SLOW)->causes[0];
    assert_cause(cause, "update", 30 * MS, WEFT_CHANGE_LONGER_WAIT, WEFT_BOUND_WAITING);
    assert_string_equal(cause->text, "Main was in game/update, waiting for lock 'cache', whose "
                                     "holder was not recorded");
    assert_string_equal(path_text(), "Main blocked 0-30000;Main running 30000-31000;");
}

static void a_thread_that_runs_jobs_while_it_waits_is_followed_into_them(void **state) {
    (void)state;
    const weft_fiber fiber = weft_fiber_create("Fiber", 0);
    int64_t time = 0;
    for (int frame = 0; frame < 2 * FRAMES; frame++) {
        const weft_job jobs[] = {weft_job_submit("cull"), weft_job_submit("sort")};
        const weft_zone waiting = weft_job_wait_begin();
        for (int i = 0; i < 2; i++) {
            weft_fiber_enter(frame < FRAMES ? fiber : (weft_fiber){0});
            const weft_zone started = weft_job_start(jobs[i]);
            at(time += !i && frame % FRAMES == SLOW ? 7 * MS : 1 * MS);
            weft_job_finish(started, jobs[i]);
            weft_fiber_leave();
        }
        weft_job_wait_end(waiting, jobs[1]);
        weft_frame();
    }
    weft_fiber_destroy(fiber);
    for (uint64_t frame = SLOW; frame < 2 * FRAMES; frame += FRAMES) {
        const weft_findings *found = findings_of(frame);
        assert_string_equal(found->causes[0].name, "cull");
        assert_int_equal(found->causes[0].extra_ns, 6 * MS);
        assert_int_equal(found->path.state_ns[WEFT_STRETCH_QUEUED], 7 * MS);
        assert_int_equal(found->path.state_ns[WEFT_STRETCH_RUNNING], 1 * MS);
    }
}

static void run_job_until(void *job_and_end) {
    const weft_job job = *(weft_job *)job_and_end;
    const weft_zone started = weft_job_start(job);
    at(((int64_t *)job_and_end)[1]);
    weft_job_finish(started, job);
}

// Two jobs go to one worker's own queue. In the slow frame the first is stuck, and the other worker
// steals the second only after 30 ms.
static void a_job_that_was_stolen_late_blames_the_job_that_it_stood_behind(void **state) {
    (void)state;
    int64_t time = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        const int64_t stolen = time + (frame == SLOW ? 30 * MS : 1 * MS);
        int64_t first[] = {(int64_t)weft_job_submit("decode").id, stolen + 500 * US};
        int64_t second[] = {(int64_t)weft_job_submit("cull").id, stolen + 1 * MS};
        const weft_zone waiting = weft_job_wait_begin();
        on_thread(0, run_job_until, first);
        at(stolen);
        on_thread(1, run_job_until, second);
        weft_job_wait_end(waiting, (weft_job){(uint64_t)second[0]});
        weft_frame();
        time = second[1];
    }
    assert_string_equal(
        findings_of(SLOW)->causes[0].text,
        "Thread 1 waited for job cull, which was queued behind Thread 2, which was in jobs/decode");
}

static void a_lone_frame_has_no_baseline(void **state) {
    (void)state;
    WEFT_BEGIN(zone, "game", "load");
    at(5 * MS);
    WEFT_END(zone);
    weft_frame();
    const weft_findings *found = findings_of(0);
    assert_int_equal(found->verdict, WEFT_VERDICT_NO_BASELINE);
    assert_int_equal(found->causes[0].extra_ns, 5 * MS);
    assert_int_equal(found->caveats, WEFT_CAVEAT_START_UP);
}

// Runs `check` on a snapshot of the streamer's hitch.
static void with_hitch_snapshot(void (*check)(weft_snapshot *, weft_memory *)) {
    play((stage_setup){.workers = 2, .fibers = true, .wake_ns = 20 * US}, write_streamer_hitch);
    weft_session *session = weft_session_hold();
    weft_session_let_go();
    weft_snapshot snapshot = {0};
    assert_true(weft_snapshot_pin(&snapshot, &session->history, (weft_range){0}));
    check(&snapshot, &session->memory);
    weft_snapshot_release(&snapshot);
}

static void check_inferred_thread_and_gaps(weft_snapshot *snapshot, weft_memory *memory) {
    for (size_t i = 0; i < FRAMES; i++) {
        snapshot->frames.items[i].track = 0;
        snapshot->frames.items[i].gap = i >= SLOW && i < FRAMES - 1;
    }
    weft_findings found = {0};
    assert_true(weft_findings_make(&found, memory, snapshot, SLOW));
    assert_string_equal(found.causes[0].name, "load_texture");
    assert_int_equal(found.caveats, WEFT_CAVEAT_THREAD_GUESSED | WEFT_CAVEAT_GAP);
    assert_int_equal(found.baseline_frames, 5); // 1 to 4, and 8
    weft_findings_release(&found, memory);
}

static void the_main_thread_is_inferred_and_frames_with_gaps_are_no_baseline(void **state) {
    (void)state;
    with_hitch_snapshot(check_inferred_thread_and_gaps);
}

static void check_every_allocation_failing(weft_snapshot *snapshot, weft_memory *memory) {
    size_t failures = 0;
    for (bool made = false; !made; failures++) {
        weft_findings found = {0};
        heap.fail_from = heap.fail_to = heap.allocations + failures + 1;
        made = weft_findings_make(&found, memory, snapshot, SLOW);
        assert_string_equal(made ? found.causes[0].name : weft_last_error(),
                            made ? "load_texture" : "cannot explain the frame: out of memory");
        weft_findings_release(&found, memory);
    }
    assert_true(failures > 10);
}

static void running_out_of_memory_is_an_error_and_leaks_nothing(void **state) {
    (void)state;
    with_hitch_snapshot(check_every_allocation_failing);
}

static int finish(void **state) {
    forget_findings();
    return scripted_teardown(state);
}

#define EXPLAIN_TEST(test) cmocka_unit_test_setup_teardown(test, scripted_setup, finish)

int main(void) {
    const struct CMUnitTest tests[] = {
        EXPLAIN_TEST(the_lock_holder_is_named_through_a_job_and_the_long_task_is_not),
        EXPLAIN_TEST(jobs_on_plain_threads_give_the_same_answer),
        EXPLAIN_TEST(usual_work_that_gets_in_the_way_is_blamed),
        EXPLAIN_TEST(a_chain_of_locks_is_followed_to_its_end),
        EXPLAIN_TEST(unchanged_work_that_the_path_moves_onto_is_not_blamed),
        EXPLAIN_TEST(more_calls_slower_calls_and_new_work_are_told_apart),
        EXPLAIN_TEST(a_queued_job_blames_what_had_its_worker),
        EXPLAIN_TEST(a_long_chain_of_jobs_is_followed_to_the_one_that_was_late),
        EXPLAIN_TEST(a_flow_leads_to_its_sender),
        EXPLAIN_TEST(a_missed_vsync_is_blamed_on_the_gpu_pass),
        EXPLAIN_TEST(a_wait_for_the_gpu_need_not_be_marked_idle),
        EXPLAIN_TEST(an_idle_zone_is_never_a_cause),
        EXPLAIN_TEST(when_everything_is_slower_no_cause_stands_out),
        EXPLAIN_TEST(unmarked_time_is_called_unknown),
        EXPLAIN_TEST(a_hold_from_frames_earlier_and_released_after_the_unlock_is_found),
        EXPLAIN_TEST(a_hold_whose_release_is_never_recorded_is_found),
        EXPLAIN_TEST(a_holder_that_was_not_recorded_is_said_to_be_missing),
        EXPLAIN_TEST(a_thread_that_runs_jobs_while_it_waits_is_followed_into_them),
        EXPLAIN_TEST(with_the_jobs_channel_off_the_lock_is_still_named_and_so_is_the_switch),
        EXPLAIN_TEST(a_job_that_was_stolen_late_blames_the_job_that_it_stood_behind),
        EXPLAIN_TEST(a_lone_frame_has_no_baseline),
        EXPLAIN_TEST(the_main_thread_is_inferred_and_frames_with_gaps_are_no_baseline),
        EXPLAIN_TEST(running_out_of_memory_is_an_error_and_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
