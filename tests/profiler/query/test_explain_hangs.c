// Explanations of deadlocks, and of frames that the watcher looked at, on a scripted clock.
#include "tests/profiler/support/findings.h"
#include "tests/profiler/support/sighted.h"
#include "tests/profiler/support/stage.h"

enum { USUAL_FRAMES = 10 };

static int64_t now;
static weft_lock world, assets;
static weft_zone open_zones[2];

static void pass(int64_t ns) {
    at(now += ns);
}

static weft_zone begin_zone(const char *channel, const char *name, uint32_t line) {
    return weft_zone_begin(&(weft_source){channel, name, "game.c", NULL, line, 0});
}

static void play_usual_frames(void) {
    for (int frame = 0; frame < USUAL_FRAMES; frame++) {
        const weft_zone zone = begin_zone("game", "tick", 10);
        pass(5 * MS);
        weft_zone_end(zone);
        weft_frame();
    }
}

static int start(void **state) {
    scripted_setup(state);
    now = 0;
    world = weft_lock_create("world");
    assets = weft_lock_create("assets");
    weft_thread_name("Main");
    play_usual_frames();
    return 0;
}

static void begin_loading(void *unused) {
    (void)unused;
    weft_thread_name("Loader");
    open_zones[0] = begin_zone("io", "load level", 20);
}

static void begin_saving(void *unused) {
    (void)unused;
    weft_thread_name("Saver");
    open_zones[1] = begin_zone("io", "save", 30);
}

static void end_loading(void *unused) {
    (void)unused;
    weft_zone_end(open_zones[0]);
}

static void take_assets(void *unused) {
    (void)unused;
    weft_lock_acquired_at(assets, false, "loader.c", 21);
}

static void take_world(void *unused) {
    (void)unused;
    weft_lock_acquired_at(world, false, "world.c", 11);
}

static void wait_for(void *lock) {
    weft_lock_wait(*(weft_lock *)lock);
}

static const weft_findings *explain_hang(void) {
    pass(2000 * MS);
    weft_collect();
    return findings_of(USUAL_FRAMES);
}

static void hang_on_two_marked_locks(void) {
    begin_zone("game", "tick", 10);
    take_world(NULL);
    on_thread(0, begin_loading, NULL);
    on_thread(0, take_assets, NULL);
    on_thread(0, wait_for, &world);
    pass(1 * MS);
    wait_for(&assets);
}

static void two_marked_locks_are_a_deadlock_with_its_holders_and_lines(void **state) {
    (void)state;
    hang_on_two_marked_locks();
    const weft_findings *found = explain_hang();
    assert_int_equal(found->verdict, WEFT_VERDICT_DEADLOCK);
    assert_string_equal(found->summary,
                        "Frame 10 has lasted 2.00 s (median 5.00 ms), and cannot end, "
                        "because of a deadlock of Main and Loader.");
    assert_string_equal(found->causes[0].text,
                        "Deadlock: Main waits in game/tick (game.c:10) for lock 'assets', held by "
                        "Loader since loader.c:21; Loader waits in io/load level (game.c:20) for "
                        "lock 'world', held by Main since world.c:11");
    assert_int_equal(found->path.state_ns[WEFT_STRETCH_BLOCKED], 2000 * MS);
}

static void explain_as_watchdog(void *explanation) {
    assert_int_equal(weft_explain(WEFT_WORST_FRAME, explanation, NULL, 0), 0);
}

static void a_hung_frame_is_the_worst_one(void **state) {
    (void)state;
    hang_on_two_marked_locks();
    pass(2000 * MS);
    weft_explanation explanation;
    on_thread(1, explain_as_watchdog, &explanation);
    assert_int_equal(explanation.frame, USUAL_FRAMES);
    assert_int_equal(explanation.verdict, WEFT_VERDICT_DEADLOCK);
}

static void a_program_that_has_only_stopped_ending_frames_has_not_hung(void **state) {
    (void)state;
    pass(2000 * MS);
    weft_explanation explanation;
    on_thread(1, explain_as_watchdog, &explanation);
    assert_true(explanation.frame < USUAL_FRAMES);
}

static void a_holder_that_is_not_waiting_is_no_deadlock(void **state) {
    (void)state;
    begin_zone("game", "tick", 10);
    on_thread(0, begin_loading, NULL);
    on_thread(0, take_assets, NULL);
    wait_for(&assets);
    const weft_findings *found = explain_hang();
    assert_int_equal(found->verdict, WEFT_VERDICT_FOUND);
    assert_string_equal(found->causes[0].text,
                        "Main waited for lock 'assets', held by Loader in io/load level");
}

static void a_lock_taken_twice_is_a_deadlock_of_one_thread(void **state) {
    (void)state;
    begin_zone("game", "tick", 10);
    take_world(NULL);
    wait_for(&world);
    assert_string_equal(explain_hang()->causes[0].text,
                        "Deadlock: Main waits in game/tick (game.c:10) for lock 'world', held by "
                        "Main since world.c:11");
}

static void a_frame_that_stands_behind_two_other_threads_names_their_deadlock(void **state) {
    (void)state;
    on_thread(0, begin_loading, NULL);
    on_thread(1, begin_saving, NULL);
    on_thread(0, take_assets, NULL);
    on_thread(1, take_world, NULL);
    on_thread(0, wait_for, &world);
    on_thread(1, wait_for, &assets);
    begin_zone("game", "tick", 10);
    const weft_findings *found = explain_hang();
    assert_int_equal(found->verdict, WEFT_VERDICT_DEADLOCK);
    assert_string_equal(found->deadlocked, "Loader and Saver");
    assert_int_equal(found->causes[0].source, WEFT_BASIS_INFERRED);
}

static void the_watcher_finds_a_deadlock_of_plain_mutexes(void **state) {
    (void)state;
    begin_zone("game", "tick", 10);
    on_thread(0, begin_loading, NULL);
    for (int look = 0; look < 4; look++) {
        pass(10 * MS);
        sighted((scripted_sighting){WEFT_DOING_AWAITING, 0, sighted_worker(0), "futex", NULL,
                                    "main;spawn_npc"});
        sighted((scripted_sighting){WEFT_DOING_AWAITING, sighted_worker(0), sighted_thread(),
                                    "futex", NULL, NULL});
    }
    const weft_findings *found = explain_hang();
    assert_int_equal(found->verdict, WEFT_VERDICT_DEADLOCK);
    assert_int_equal(found->causes[0].source, WEFT_BASIS_OBSERVED);
    assert_non_null(
        strstr(found->causes[0].text, "Main waits in game/tick (game.c:10), in spawn_npc"));
    assert_non_null(strstr(found->causes[0].text,
                           "Loader waits in io/load level (game.c:20) for a mutex held by Main"));
}

// The main thread is seen like this for 40 ms. The loader's zone ends `overrun` after its own.
static const weft_findings *explain_with_looks(scripted_sighting look, bool owned,
                                               int64_t overrun) {
    on_thread(0, begin_loading, NULL);
    const weft_zone zone = begin_zone("game", "tick", 10);
    look.owner = owned ? sighted_worker(0) : 0;
    for (int i = 0; i < 4; i++) {
        pass(10 * MS);
        sighted(look);
    }
    pass(5 * MS);
    if (!overrun) {
        on_thread(0, end_loading, NULL);
    }
    weft_zone_end(zone);
    weft_frame();
    if (overrun) {
        pass(overrun);
        on_thread(0, end_loading, NULL);
        weft_hitch_excuse();
        weft_frame();
    }
    return findings_of(USUAL_FRAMES);
}

static void a_mutex_leads_to_the_owner_that_was_seen_however_its_zone_ends(void **state) {
    (void)state;
    const weft_cause *cause =
        explain_with_looks((scripted_sighting){.doing = WEFT_DOING_AWAITING, .call = "futex"}, true,
                           30 * MS)
            ->causes;
    assert_string_equal(
        cause->text,
        "Main waited in game/tick for a mutex held by Loader, which was in io/load level");
    assert_int_equal(cause->source, WEFT_BASIS_OBSERVED);
}

static void a_thread_that_was_seen_reading_waited_for_no_other(void **state) {
    (void)state;
    const scripted_sighting look = {.doing = WEFT_DOING_BLOCKED,
                                    .call = "read",
                                    .file = "boss.mesh",
                                    .stack = "main;read_mesh;read@libc.so.6"};
    const weft_cause *cause = explain_with_looks(look, false, 0)->causes;
    assert_string_equal(cause->name, "tick");
    assert_int_equal(cause->state, WEFT_THREAD_ASLEEP);
    assert_string_equal(cause->call, "read");
    assert_string_equal(cause->call_file, "boss.mesh");
    assert_string_equal(cause->function, "read_mesh");
    assert_string_equal(cause->observed, "4 of 4 looks found it asleep in read on boss.mesh; 4 of "
                                         "4 stacks were in read_mesh, called from main");
}

static void a_thread_that_was_seen_spinning_is_followed(void **state) {
    (void)state;
    const weft_cause *cause =
        explain_with_looks((scripted_sighting){.doing = WEFT_DOING_SPINNING}, false, 0)->causes;
    assert_string_equal(cause->name, "load level");
}

static void a_thread_that_was_seen_running_is_not(void **state) {
    (void)state;
    const weft_cause *cause =
        explain_with_looks((scripted_sighting){.doing = WEFT_DOING_RUNNING}, false, 0)->causes;
    assert_string_equal(cause->name, "tick");
    assert_int_equal(cause->state, WEFT_THREAD_WORKING);
}

static void a_deadlock_that_frames_went_on_beside_is_only_a_note(void **state) {
    (void)state;
    on_thread(0, begin_loading, NULL);
    on_thread(0, take_assets, NULL);
    on_thread(0, wait_for, &assets);
    play_usual_frames();
    begin_zone("game", "autosave", 40);
    pass(2000 * MS);
    weft_collect();
    const weft_findings *found = findings_of(2 * USUAL_FRAMES);
    assert_int_equal(found->verdict, WEFT_VERDICT_FOUND);
    assert_string_equal(found->causes[0].name, "autosave");
    assert_non_null(strstr(findings_text(), "Note: There is a deadlock: Loader waits"));
}

static void a_loop_of_short_zones_can_hang_too(void **state) {
    (void)state;
    begin_zone("ai", "path", 40);
    for (int step = 0; step < 500; step++) {
        const weft_zone zone = begin_zone("ai", "step", 41);
        pass(1 * MS);
        weft_zone_end(zone);
    }
    begin_zone("ai", "step", 41);
    pass(500 * US);
    weft_explanation explanation;
    on_thread(1, explain_as_watchdog, &explanation);
    assert_int_equal(explanation.frame, USUAL_FRAMES);
}

static int finish(void **state) {
    forget_findings();
    return scripted_teardown(state);
}

#define HANG_TEST(test) cmocka_unit_test_setup_teardown(test, start, finish)

int main(void) {
    const struct CMUnitTest tests[] = {
        HANG_TEST(two_marked_locks_are_a_deadlock_with_its_holders_and_lines),
        HANG_TEST(a_hung_frame_is_the_worst_one),
        HANG_TEST(a_program_that_has_only_stopped_ending_frames_has_not_hung),
        HANG_TEST(a_holder_that_is_not_waiting_is_no_deadlock),
        HANG_TEST(a_lock_taken_twice_is_a_deadlock_of_one_thread),
        HANG_TEST(a_frame_that_stands_behind_two_other_threads_names_their_deadlock),
        HANG_TEST(the_watcher_finds_a_deadlock_of_plain_mutexes),
        HANG_TEST(a_mutex_leads_to_the_owner_that_was_seen_however_its_zone_ends),
        HANG_TEST(a_thread_that_was_seen_reading_waited_for_no_other),
        HANG_TEST(a_thread_that_was_seen_spinning_is_followed),
        HANG_TEST(a_thread_that_was_seen_running_is_not),
        HANG_TEST(a_deadlock_that_frames_went_on_beside_is_only_a_note),
        HANG_TEST(a_loop_of_short_zones_can_hang_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
