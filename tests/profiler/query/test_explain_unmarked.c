// Explanations of scripted games that have zones and nothing else, with the CPU times that a real
// clock would give. Expected times are worked out by hand.
#include "tests/profiler/support/findings.h"
#include "tests/profiler/support/stage.h"

enum { FRAMES = 24, SLOW = 15 };
enum { GO, DONE, GO_OTHER, DONE_OTHER };

typedef struct cast {
    script *main, *worker, *other;
    int frame;
    bool slow;
} cast;

static const stage_setup asleep = {.zones_only = true, .metered = true, .wake_ns = 20 * US};
static const stage_setup spinning = {
    .zones_only = true, .metered = true, .main_spins = true, .wake_ns = US};
static const stage_setup unmetered = {.zones_only = true, .wake_ns = 20 * US};

// Each frame has 4 ms of other work.
static const weft_findings *play(stage_setup setup, void (*write)(cast on)) {
    stage *game = stage_create(setup);
    cast on = {stage_main(game), stage_thread(game, "Worker"), stage_thread(game, "Other"), 0,
               false};
    for (; on.frame < FRAMES; on.frame++) {
        on.slow = on.frame == SLOW;
        do_zone(on.main, "game", "input", 1 * MS);
        write(on);
        do_zone(on.main, "render", "draw", 3 * MS);
        do_frame(on.main);
    }
    stage_play(game);
    return findings_of(SLOW);
}

static void start_on(script *from, script *thread, int signal) {
    do_signal(from, signal, NULL);
    do_await(thread, signal, "rest", WEFT_IDLE);
}

static void locked_zone(script *on, const char *name, int lock, int64_t ns,
                        void (*spend)(script *, int64_t)) {
    do_begin(on, "io", name, 0);
    do_lock(on, lock);
    spend(on, ns);
    do_unlock(on, lock);
    do_end(on);
}

static void assert_said(const char *words) {
    if (!strstr(findings_text(), words)) {
        fail_msg("\"%s\" is not in:\n%s", words, findings_text());
    }
}

static void assert_not_said(const char *words) {
    if (strstr(findings_text(), words)) {
        fail_msg("\"%s\" is in:\n%s", words, findings_text());
    }
}

static void assert_first(const weft_findings *found, const char *name, weft_basis source,
                         weft_thread_state state) {
    assert_int_equal(found->verdict, WEFT_VERDICT_FOUND);
    assert_string_equal(found->causes[0].name, name);
    assert_int_equal(found->causes[0].source, source);
    assert_int_equal(found->causes[0].state, state);
}

// ---- Waits that are followed ----

static void write_mutex(cast on) {
    if (on.slow) {
        start_on(on.main, on.worker, GO);
        locked_zone(on.worker, "load texture", 0, 41 * MS, do_work);
    }
    do_zone(on.main, "game", "think", 1020 * US);
    locked_zone(on.main, "get texture", 0, 200 * US, do_work);
}

static void a_plain_mutex_leads_to_its_holder(void **state) {
    (void)state;
    play(asleep, write_mutex);
    assert_string_equal(
        findings_text(),
        "Frame 15 took 45.2 ms (median 5.22 ms), probably because Main waited 40.0 ms for "
        "io/load texture on Worker.\n"
        "  40.0 ms: Main waited in io/get texture for Worker, which was in io/load texture "
        "[inferred]\n"
        "           waiting; new work; game.c:7\n"
        "           observed: Worker was on the CPU for 40.0 ms\n"
        "           inferred: Main slept while Worker ran late, and went on 220 us after it\n"
        "Critical path: 45.2 ms running.\n");
    assert_string_equal(path_text(),
                        "Main running 0-2020;Worker running 2020-42020;Main running 42020-45240;");
}

static void with_no_cpu_times_only_a_striking_match_is_followed(void **state) {
    (void)state;
    assert_first(play(unmetered, write_mutex), "load texture", WEFT_BASIS_INFERRED,
                 WEFT_THREAD_UNKNOWN);
}

static void
a_spin_that_has_never_waited_before_stays_first_and_the_other_is_mentioned(void **state) {
    (void)state;
    assert_first(play(spinning, write_mutex), "get texture", WEFT_BASIS_MARKED,
                 WEFT_THREAD_WORKING);
    assert_said("io/load texture on Worker also ran late and ended then");
}

static void write_job(cast on) {
    start_on(on.main, on.worker, GO);
    do_begin(on.worker, "ai", "plan", 0);
    do_zone(on.worker, "ai", "score", 500 * US);
    do_zone(on.worker, "ai", "search", on.slow ? 41 * MS : 1 * MS);
    do_end(on.worker);
    do_signal(on.worker, DONE, NULL);
    do_await(on.main, DONE, "results", 0);
}

static void the_deepest_zone_that_grew_is_the_cause(void **state) {
    (void)state;
    const weft_findings *found = play(asleep, write_job);
    assert_first(found, "search", WEFT_BASIS_INFERRED, WEFT_THREAD_WORKING);
    assert_int_equal(found->causes[0].extra_ns, 40 * MS);
    assert_int_equal(found->causes[0].bound, WEFT_BOUND_WAITING);
}

static void a_spin_that_waits_in_every_frame_is_followed(void **state) {
    (void)state;
    assert_first(play(spinning, write_job), "search", WEFT_BASIS_INFERRED, WEFT_THREAD_WORKING);
    assert_said("Main spun while Worker ran late, and went on 1.00 us after it, as it does in "
                "usual frames");
}

// The main thread's own job is usually the last to end.
static void write_helping(cast on) {
    start_on(on.main, on.worker, GO);
    do_zone(on.worker, "jobs", "animate", 500 * US);
    do_zone(on.worker, "jobs", "load clip", on.slow ? 30 * MS : 100 * US);
    do_signal(on.worker, DONE, NULL);
    do_begin(on.main, "jobs", "complete", 0);
    do_zone(on.main, "jobs", "animate", 2 * MS);
    do_take(on.main, DONE);
    do_end(on.main);
}

static void a_spin_in_a_zone_that_helps_with_the_jobs_is_followed(void **state) {
    (void)state;
    assert_first(play(spinning, write_helping), "load clip", WEFT_BASIS_INFERRED,
                 WEFT_THREAD_WORKING);
    assert_said("in a zone that shares its jobs");
}

static void write_producer(cast on) {
    start_on(on.main, on.worker, GO);
    for (int i = 0; i < 4; i++) {
        do_zone(on.worker, "voxel", "march", on.slow ? 10 * MS : 400 * US);
        do_signal(on.worker, DONE, NULL);
        do_await(on.main, DONE, "mesh", 0);
        do_zone(on.main, "voxel", "upload", 400 * US);
    }
}

static void each_of_several_calls_in_a_row_may_end_a_wait(void **state) {
    (void)state;
    const weft_findings *found = play(asleep, write_producer);
    assert_first(found, "march", WEFT_BASIS_INFERRED, WEFT_THREAD_WORKING);
    assert_in_range(found->causes[0].extra_ns, 36 * MS, 39 * MS);
}

static void write_job_beside_bystander(cast on) {
    if (on.slow) {
        start_on(on.main, on.other, GO_OTHER);
        do_zone(on.other, "bake", "lightmap", 41510 * US);
    }
    write_job(on);
}

static void a_bystander_that_ends_even_nearer_loses_to_the_usual_partner(void **state) {
    (void)state;
    assert_first(play(asleep, write_job_beside_bystander), "search", WEFT_BASIS_INFERRED,
                 WEFT_THREAD_WORKING);
    assert_not_said("lightmap");
}

static void write_chain(cast on) {
    if (on.slow) {
        start_on(on.main, on.other, GO_OTHER);
        locked_zone(on.other, "read pak", 0, 50 * MS, do_sleep);
    }
    do_zone(on.main, "game", "think", 1 * MS);
    start_on(on.main, on.worker, GO);
    locked_zone(on.worker, "sample clips", 0, 500 * US, do_work);
    do_signal(on.worker, DONE, NULL);
    do_await(on.main, DONE, "results", WEFT_IDLE);
}

static void a_chain_of_three_threads_is_followed_from_an_idle_zone(void **state) {
    (void)state;
    const weft_findings *found = play(asleep, write_chain);
    assert_first(found, "read pak", WEFT_BASIS_INFERRED, WEFT_THREAD_OFF_CPU);
    assert_string_equal(found->causes[0].text,
                        "Main waited in sync/results for Worker, which waited in io/sample clips "
                        "for Other, which was in io/read pak");
}

static void write_two_waits(cast on) {
    write_job(on);
    start_on(on.main, on.other, GO_OTHER);
    do_zone(on.other, "audio", "mix", on.slow ? 26 * MS : 1 * MS);
    do_signal(on.other, DONE_OTHER, NULL);
    do_await(on.main, DONE_OTHER, "samples", 0);
}

static void two_waits_in_one_frame_give_two_causes(void **state) {
    (void)state;
    const weft_findings *found = play(asleep, write_two_waits);
    assert_string_equal(
        found->summary,
        "Frame 15 took 71.6 ms (median 6.58 ms), probably because Main waited 40.0 ms "
        "for ai/search on Worker, and audio/mix added 25.0 ms.");
}

static void write_more_jobs(cast on) {
    start_on(on.main, on.worker, GO);
    for (int i = 0; i < (on.slow ? 310 : 10); i++) {
        do_zone(on.worker, "fx", "emit", 100 * US);
    }
    do_signal(on.worker, DONE, NULL);
    do_await(on.main, DONE, "results", 0);
}

static void many_short_calls_on_the_other_thread_are_a_cause_too(void **state) {
    (void)state;
    const weft_findings *found = play(asleep, write_more_jobs);
    assert_first(found, "emit", WEFT_BASIS_INFERRED, WEFT_THREAD_WORKING);
    assert_int_equal(found->causes[0].change, WEFT_CHANGE_MORE_CALLS);
}

static void write_polling(cast on) {
    if (on.slow) {
        start_on(on.main, on.worker, GO);
        do_zone(on.worker, "io", "unpack", 35 * MS);
    }
    do_begin(on.main, "io", "fetch", 0);
    for (int i = 0; i < (on.slow ? 10 : 0); i++) {
        do_sleep(on.main, 3900 * US);
    }
    do_work(on.main, 100 * US);
    do_end(on.main);
}

static void a_thread_that_polls_may_notice_a_whole_sleep_late(void **state) {
    (void)state;
    assert_first(play(asleep, write_polling), "unpack", WEFT_BASIS_INFERRED, WEFT_THREAD_WORKING);
}

// ---- Bystanders ----

static void write_own_work_beside_bystander(cast on) {
    if (on.slow) {
        start_on(on.main, on.other, GO_OTHER);
        do_zone(on.other, "bake", "lightmap", 40950 * US);
    }
    do_zone(on.main, "ai", "think", on.slow ? 41 * MS : 1 * MS);
}

static void a_thread_that_worked_did_not_wait_for_one_that_ended_with_it(void **state) {
    (void)state;
    assert_first(play(asleep, write_own_work_beside_bystander), "think", WEFT_BASIS_MARKED,
                 WEFT_THREAD_WORKING);
    assert_said("CPU-bound");
}

static void write_sleep(cast on) {
    do_begin(on.main, "game", "tick", 0);
    do_work(on.main, 1 * MS);
    do_sleep(on.main, on.slow ? 40 * MS : 0);
    do_end(on.main);
}

// Calls of 38.99 ms, one of which ends at 116.97 ms, 30 us before the sleep does.
static void write_sleep_beside_steady_work(cast on) {
    for (int i = 0; !on.frame && i < 4; i++) {
        do_zone(on.other, "bake", "lightmap", 38990 * US);
    }
    write_sleep(on);
}

static void a_thread_that_did_its_usual_work_is_not_blamed_for_a_sleep(void **state) {
    (void)state;
    assert_first(play(asleep, write_sleep_beside_steady_work), "tick", WEFT_BASIS_MARKED,
                 WEFT_THREAD_ASLEEP);
    assert_not_said("lightmap");
}

// A mixer that takes no notice of frames has many more calls in a long one, and one of them is
// slow.
static void write_sleep_beside_mixer(cast on) {
    for (int i = 0; !on.frame && i < 160; i++) {
        do_zone(on.other, "audio", "mix", i == 100 ? 1800 * US : 800 * US);
        do_begin(on.other, "audio", "device", WEFT_IDLE);
        do_sleep(on.other, i == 101 ? 1200 * US : 200 * US);
        do_end(on.other);
    }
    write_sleep(on);
}

static void one_slow_call_does_not_make_steady_work_a_cause(void **state) {
    (void)state;
    assert_first(play(asleep, write_sleep_beside_mixer), "tick", WEFT_BASIS_MARKED,
                 WEFT_THREAD_ASLEEP);
    assert_not_said("mix");
}

// The worker's zone only waits to be given work, and is not marked so.
static void write_sleep_that_delays_a_worker(cast on) {
    do_begin(on.main, "game", "tick", 0);
    do_sleep(on.main, on.slow ? 40 * MS : 0);
    do_signal(on.main, GO, NULL);
    do_work(on.main, 100 * US);
    do_end(on.main);
    do_await(on.worker, GO, "next", 0);
    do_zone(on.worker, "audio", "mix", 500 * US);
}

static void a_worker_that_was_itself_kept_waiting_is_not_blamed(void **state) {
    (void)state;
    assert_first(play(asleep, write_sleep_that_delays_a_worker), "tick", WEFT_BASIS_MARKED,
                 WEFT_THREAD_ASLEEP);
}

// ---- What the frame's own thread did ----

static void a_sleep_is_not_called_cpu_bound(void **state) {
    (void)state;
    const weft_findings *found = play(asleep, write_sleep);
    assert_string_equal(found->summary, "Frame 15 took 45.0 ms (median 5.00 ms), because Main "
                                        "slept in game/tick, which added 40.0 ms.");
    assert_int_equal(found->causes[0].asleep_ns, 40 * MS);
    assert_int_equal(found->causes[0].bound, WEFT_BOUND_WAITING);
    assert_not_said("CPU-bound");
}

static void without_cpu_times_nothing_is_claimed(void **state) {
    (void)state;
    assert_first(play(unmetered, write_sleep), "tick", WEFT_BASIS_MARKED, WEFT_THREAD_UNKNOWN);
    assert_not_said("CPU");
}

static void write_preemption(cast on) {
    do_begin(on.main, "game", "tick", 0);
    do_work(on.main, 1 * MS);
    do_lose_core(on.main, on.slow ? 30 * MS : 0);
    do_end(on.main);
}

static void losing_the_core_is_told_from_sleeping(void **state) {
    (void)state;
    const weft_findings *found = play(asleep, write_preemption);
    assert_first(found, "tick", WEFT_BASIS_MARKED, WEFT_THREAD_PREEMPTED);
    assert_int_equal(found->causes[0].preempted_ns, 30 * MS);
    assert_int_equal(found->causes[0].asleep_ns, 0);
}

static void write_sleep_and_work(cast on) {
    write_sleep(on);
    do_zone(on.main, "ai", "think", on.slow ? 36 * MS : 1 * MS);
}

static void one_reading_cannot_say_which_of_two_zones_slept(void **state) {
    (void)state;
    const weft_findings *found = play(asleep, write_sleep_and_work);
    assert_first(found, "tick", WEFT_BASIS_MARKED, WEFT_THREAD_UNKNOWN);
    assert_int_equal(found->causes[1].state, WEFT_THREAD_UNKNOWN);
}

static void write_faults(cast on) {
    do_page_faults(on.main, on.slow ? 24580 : 4);
    do_zone(on.main, "fx", "particles", on.slow ? 41 * MS : 1 * MS);
}

static void page_faults_beyond_the_usual_are_counted(void **state) {
    (void)state;
    assert_int_equal(play(asleep, write_faults)->causes[0].faults, 24576);
    assert_said("24576 more page faults");
}

static void write_busy_present(cast on) {
    do_begin(on.main, "render", "present", WEFT_IDLE);
    do_sleep(on.main, 10 * MS);
    do_work(on.main, on.slow ? 60 * MS : 0);
    do_end(on.main);
}

static void work_inside_an_idle_zone_is_a_cause(void **state) {
    (void)state;
    assert_first(play(asleep, write_busy_present), "present", WEFT_BASIS_MARKED,
                 WEFT_THREAD_WORKING);
    assert_said("Main was on the CPU for 60.0 ms");
}

static void write_spinning_limiter(cast on) {
    do_begin(on.main, "engine", "limit", WEFT_IDLE);
    do_work(on.main, on.slow ? 40 * MS : 10 * MS);
    do_end(on.main);
}

static void an_idle_zone_that_always_spins_is_still_idle(void **state) {
    (void)state;
    assert_int_equal(play(asleep, write_spinning_limiter)->verdict, WEFT_VERDICT_IDLE);
}

// ---- What changed with the zone ----

static void write_counters(cast on) {
    do_mark(on.main, WEFT_MARK_PLOT, "wind", on.slow ? 130 : 10 + on.frame * 37 % 90);
    do_mark(on.main, WEFT_MARK_PLOT, "frame number", on.frame);
    do_mark(on.main, WEFT_MARK_PLOT, "frame ms", on.slow ? 64 : 5);
    do_message(on.main, WEFT_WARNING, on.slow ? "slot 15 is empty" : "slot 3 is empty");
    start_on(on.main, on.other, GO_OTHER);
    do_mark(on.other, WEFT_MARK_COUNT, "voices", on.slow ? 900 : 9);
    do_begin(on.main, "physics", "solve", 0);
    do_mark(on.main, WEFT_MARK_COUNT, "contacts", on.slow ? 6000 : 100);
    do_mark(on.main, WEFT_MARK_PLOT, "contacts", on.slow ? 6000 : 100);
    if (on.slow) {
        do_message(on.main, WEFT_WARNING, "pile of crates");
    }
    do_work(on.main, on.slow ? 60 * MS : 1 * MS);
    do_end(on.main);
}

static void only_what_changed_with_the_zone_is_named(void **state) {
    (void)state;
    assert_string_equal(play(asleep, write_counters)->causes[0].changed,
                        "contacts went from 100 to 6000; warning \"pile of crates\"");
}

// ---- Weft itself, and switches ----

static void write_dear_overlay(cast on) {
    do_zone(on.main, "weft", "overlay", on.slow ? 31 * MS : 1 * MS);
    do_zone(on.main, "ai", "think", on.slow ? 9 * MS : 1 * MS);
}

static void wefts_own_time_is_named_as_that_and_is_no_cause(void **state) {
    (void)state;
    weft_channel_enable("weft", true);
    const weft_findings *found = play(asleep, write_dear_overlay);
    assert_int_equal(found->cause_count, 1);
    assert_string_equal(found->causes[0].name, "think");
    assert_said("Note: Weft itself added 30.0 ms, mostly in weft/overlay.");
}

static void a_channel_that_was_off_is_named(void **state) {
    (void)state;
    weft_channel_enable("ai", false);
    play(asleep, write_job);
    assert_said("Note: The channel \"ai\" was off, so the true cause may be missing.");
}

// ---- What only looks like evidence ----

static void write_work_with_a_waiting_word(cast on) {
    if (on.slow) {
        start_on(on.main, on.other, GO_OTHER);
        do_zone(on.other, "bake", "lightmap", 40950 * US);
    }
    do_zone(on.main, "ai", "Lock-on targeting", on.slow ? 41 * MS : 1 * MS);
}

static void a_name_that_only_begins_like_a_wait_is_none(void **state) {
    (void)state;
    assert_first(play(asleep, write_work_with_a_waiting_word), "Lock-on targeting",
                 WEFT_BASIS_MARKED, WEFT_THREAD_WORKING);
}

static void write_wait_for_gpu(cast on) {
    if (on.slow) {
        start_on(on.main, on.worker, GO);
        do_zone(on.worker, "jobs", "survey", 30 * MS - 50 * US);
    }
    do_begin(on.main, "render", "wait for GPU", 0);
    do_sleep(on.main, on.slow ? 30 * MS : 1 * MS);
    do_end(on.main);
}

static void a_wait_for_the_gpu_is_not_laid_on_a_thread_that_ended_with_it(void **state) {
    (void)state;
    assert_string_equal(play(asleep, write_wait_for_gpu)->causes[0].name, "wait for GPU");
    assert_not_said("survey");
}

static void write_workers_without_cores(cast on) {
    script *const workers[] = {on.worker, on.other};
    for (int i = 0; i < 2; i++) {
        start_on(on.main, workers[i], i ? GO_OTHER : GO);
        do_begin(workers[i], "anim", "skin", 0);
        do_work(workers[i], 1 * MS + i * (100 * US));
        do_lose_core(workers[i], on.slow ? 40 * MS : 0);
        do_end(workers[i]);
        do_signal(workers[i], DONE, NULL);
    }
    do_begin(on.main, "anim", "gather", 0);
    do_await(on.main, DONE, "first", 0);
    do_await(on.main, DONE, "second", 0);
    do_end(on.main);
}

static void workers_that_lost_their_cores_together_did_not_wait_for_each_other(void **state) {
    (void)state;
    assert_string_equal(play(asleep, write_workers_without_cores)->causes[0].name, "skin");
    assert_not_said("which waited");
}

static void write_incidental_counters(cast on) {
    do_zone(on.main, "ai", "think", on.slow ? 46 * MS : 1 * MS);
    do_begin(on.main, "audio", "mix", 0);
    do_mark(on.main, WEFT_MARK_COUNT, "samples", on.slow ? 2400 : 240);
    do_mark(on.main, WEFT_MARK_COUNT, "footsteps", on.slow);
    do_work(on.main, 10 * US);
    do_end(on.main);
    do_mark(on.main, WEFT_MARK_PLOT, "agents", on.slow ? 900 : 20);
}

static void a_counter_that_follows_the_time_or_barely_moved_is_not_named(void **state) {
    (void)state;
    assert_string_equal(play(asleep, write_incidental_counters)->causes[0].changed,
                        "agents went from 20 to 900");
}

static int finish(void **state) {
    forget_findings();
    return scripted_teardown(state);
}

#define EXPLAIN_TEST(test) cmocka_unit_test_setup_teardown(test, scripted_setup, finish)

int main(void) {
    const struct CMUnitTest tests[] = {
        EXPLAIN_TEST(a_plain_mutex_leads_to_its_holder),
        EXPLAIN_TEST(with_no_cpu_times_only_a_striking_match_is_followed),
        EXPLAIN_TEST(a_spin_that_has_never_waited_before_stays_first_and_the_other_is_mentioned),
        EXPLAIN_TEST(the_deepest_zone_that_grew_is_the_cause),
        EXPLAIN_TEST(a_spin_that_waits_in_every_frame_is_followed),
        EXPLAIN_TEST(a_spin_in_a_zone_that_helps_with_the_jobs_is_followed),
        EXPLAIN_TEST(each_of_several_calls_in_a_row_may_end_a_wait),
        EXPLAIN_TEST(a_bystander_that_ends_even_nearer_loses_to_the_usual_partner),
        EXPLAIN_TEST(a_chain_of_three_threads_is_followed_from_an_idle_zone),
        EXPLAIN_TEST(two_waits_in_one_frame_give_two_causes),
        EXPLAIN_TEST(many_short_calls_on_the_other_thread_are_a_cause_too),
        EXPLAIN_TEST(a_thread_that_polls_may_notice_a_whole_sleep_late),
        EXPLAIN_TEST(a_thread_that_worked_did_not_wait_for_one_that_ended_with_it),
        EXPLAIN_TEST(a_thread_that_did_its_usual_work_is_not_blamed_for_a_sleep),
        EXPLAIN_TEST(one_slow_call_does_not_make_steady_work_a_cause),
        EXPLAIN_TEST(a_worker_that_was_itself_kept_waiting_is_not_blamed),
        EXPLAIN_TEST(a_sleep_is_not_called_cpu_bound),
        EXPLAIN_TEST(without_cpu_times_nothing_is_claimed),
        EXPLAIN_TEST(losing_the_core_is_told_from_sleeping),
        EXPLAIN_TEST(one_reading_cannot_say_which_of_two_zones_slept),
        EXPLAIN_TEST(page_faults_beyond_the_usual_are_counted),
        EXPLAIN_TEST(work_inside_an_idle_zone_is_a_cause),
        EXPLAIN_TEST(an_idle_zone_that_always_spins_is_still_idle),
        EXPLAIN_TEST(only_what_changed_with_the_zone_is_named),
        EXPLAIN_TEST(wefts_own_time_is_named_as_that_and_is_no_cause),
        EXPLAIN_TEST(a_channel_that_was_off_is_named),
        EXPLAIN_TEST(a_name_that_only_begins_like_a_wait_is_none),
        EXPLAIN_TEST(a_wait_for_the_gpu_is_not_laid_on_a_thread_that_ended_with_it),
        EXPLAIN_TEST(workers_that_lost_their_cores_together_did_not_wait_for_each_other),
        EXPLAIN_TEST(a_counter_that_follows_the_time_or_barely_moved_is_not_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
