// Sightings on a scripted clock: where they are kept, and the function that stacks have in common.
#include "tests/profiler/support/captured.h"
#include "tests/profiler/support/sighted.h"

#include "query/common_function.h"
#include "session/session.h"

#include <weft/capture.h>
#include <weft/explain.h>
#include <weft/watch.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define MS INT64_C(1000000)

// Each as "time track doing call file owner function;".
static const char *text_of_sightings(const weft_snapshot *snapshot) {
    static const char *const doings[] = {"running", "spinning", "ready",  "awaiting",
                                         "polling", "sleeping", "blocked"};
    static char text[1024];
    weft_memory *memory = snapshot->history->memory;
    const weft_catalog *catalog = snapshot->catalog;
    weft_sighting_list list = {0};
    assert_true(weft_sightings_list(weft_frames_all(snapshot), memory, &list));
    size_t length = 0;
    text[0] = 0;
    for (const weft_sighting *seen = list.items; seen < list.items + list.count; seen++) {
        const uint32_t top = weft_stack_top(&catalog->stacks, seen->stack);
        const uint32_t site = top ? weft_stacks_frame(&catalog->stacks, top).site : 0;
        length += (size_t)snprintf(
            text + length, sizeof text - length, "%" PRId64 " t%u %s %s %s o%u %s;", seen->time,
            (unsigned)seen->track, doings[seen->doing], seen->call, seen->file,
            (unsigned)seen->owner, weft_catalog_name(catalog, site));
    }
    weft_array_release(memory, &list);
    return text;
}

static const char *sightings_in(weft_history *history) {
    weft_snapshot snapshot = {0};
    weft_collect();
    assert_true(weft_snapshot_pin(&snapshot, history, (weft_range){0}));
    const char *text = text_of_sightings(&snapshot);
    weft_snapshot_release(&snapshot);
    return text;
}

static void assert_live_and_saved(const char *expected) {
    weft_capture *capture = save_and_open();
    assert_same_blocks(live_history(), &capture->history, true);
    assert_string_equal(sightings_in(&capture->history), expected);
    assert_string_equal(sightings_in(live_history()), expected);
    weft_capture_close(capture);
}

static void name_loader(void *unused) {
    (void)unused;
    weft_thread_name("Loader");
}

static void sightings_are_listed_by_thread_and_survive_a_save(void **state) {
    (void)state;
    WEFT_BEGIN(zone, "game", "tick");
    on_thread(0, name_loader, NULL);
    const uint32_t loader = sighted_worker(0);
    at(10);
    sighted((scripted_sighting){WEFT_DOING_BLOCKED, loader, 0, "read", "/data/a.pak", "load;read"});
    sighted((scripted_sighting){WEFT_DOING_AWAITING, 0, loader, "pthread_mutex_lock", NULL, "get"});
    at(20);
    sighted((scripted_sighting){.doing = WEFT_DOING_READY, .thread = loader});
    at(30);
    WEFT_END(zone);
    weft_frame();
    assert_live_and_saved("10 t1 awaiting pthread_mutex_lock  o2 get;"
                          "10 t2 blocked read /data/a.pak o0 read;20 t2 ready   o0 ;");
    assert_string_equal(frame_text(0), "Thread 1:0 tick 0-30;");
}

static void a_sighting_inside_a_fiber_leaves_its_turn_as_it_was(void **state) {
    (void)state;
    const weft_fiber fiber = weft_fiber_create("job", 0);
    weft_thread_name("Main");
    at(5);
    weft_fiber_enter(fiber);
    WEFT_BEGIN(zone, "game", "think");
    at(10);
    sighted((scripted_sighting){.doing = WEFT_DOING_RUNNING, .stack = "think"});
    at(20);
    assert_live_and_saved("10 t1 running   o0 think;");
    WEFT_END(zone);
    weft_fiber_leave();
    weft_fiber_destroy(fiber);
}

static void queue_at(int64_t time, uint32_t track, weft_doing doing, uint32_t call) {
    weft_session *session = weft_session_hold();
    weft_sighting_queue *queue = &session->collector.sightings;
    const weft_queued_sighting sighting = {time, track, .call = call, .doing = doing};
    weft_sighting_queue_open(queue, &session->memory);
    weft_sighting_queue_add(queue, &sighting);
    weft_session_let_go();
}

static void one_that_comes_too_late_is_not_moved_to_another_frame_or_zone(void **state) {
    (void)state;
    weft_thread_name("Main");
    at(10);
    weft_frame();
    queue_at(9, 1, WEFT_DOING_RUNNING, 0);
    at(20);
    WEFT_BEGIN(zone, "game", "tick");
    at(30);
    queue_at(25, 1, WEFT_DOING_READY, 0);
    queue_at(15, 1, WEFT_DOING_RUNNING, 0);
    queue_at(26, 99, WEFT_DOING_RUNNING, 0);
    WEFT_END(zone);
    assert_live_and_saved("25 t1 ready   o0 ;");
}

static void a_capture_skips_a_later_releases_doing_and_refuses_a_call_that_is_a_zone(void **state) {
    (void)state;
    WEFT_BEGIN(zone, "game", "tick");
    at(10);
    queue_at(1, 1, WEFT_DOINGS, 0);
    queue_at(2, 1, WEFT_DOING_READY, 0);
    WEFT_END(zone);
    weft_frame();
    weft_capture *capture = save_and_open();
    assert_string_equal(sightings_in(&capture->history), "2 t1 ready   o0 ;");
    weft_capture_close(capture);
    at(20);
    queue_at(15, 1, WEFT_DOING_BLOCKED,
             weft_catalog_find_zone(live_history()->catalog, "game/tick"));
    weft_frame();
    assert_int_equal(weft_save(scratch("bad.weft")), 0);
    assert_refused(scratch("bad.weft"), "an event is not valid");
}

static void a_kept_hitch_has_its_sightings_after_the_history_has_moved_on(void **state) {
    (void)state;
    scripted_start((weft_config){.memory_budget = 2 << 20});
    int64_t now = 0;
    for (int frame = 0; frame < 20000; frame++) {
        WEFT_BEGIN(zone, "game", "tick");
        if (frame == 20) {
            at(now += 50 * MS);
            sighted((scripted_sighting){WEFT_DOING_BLOCKED, .call = "fsync", .stack = "save"});
        }
        at(now += 10 * MS);
        WEFT_END(zone);
        weft_frame();
    }
    weft_snapshot snapshot = {0};
    assert_true(weft_snapshot_pin(&snapshot, live_history(), (weft_range){.end_frame = 21}));
    assert_int_equal(snapshot.frames.count, 0);
    assert_true(weft_recording_pin_frame(live_recording(), &snapshot, 20, &(size_t){0}));
    assert_string_equal(text_of_sightings(&snapshot), "250000000 t1 blocked fsync  o0 save;");
    weft_snapshot_release(&snapshot);
}

// ---- When a frame is overdue -----------------------------------------------------------------

static int64_t overdue_after_frames(weft_hitch_config config, int64_t usual, int64_t every_fourth) {
    static int64_t now;
    assert_int_equal(weft_hitch_configure(&config), 0);
    for (int frame = 0; frame < 70; frame++) {
        at(now += frame % 4 ? usual : every_fourth);
        weft_frame();
    }
    weft_watch_status status;
    assert_int_equal(weft_watch_status_get(&status), 0);
    return status.overdue_ns;
}

static void overdue_follows_the_median_its_spread_and_the_settings(void **state) {
    (void)state;
    const weft_hitch_config usual = {0};
    assert_int_equal(overdue_after_frames(usual, 16 * MS, 16 * MS), 18 * MS);
    assert_int_equal(overdue_after_frames(usual, 16 * MS, 20 * MS), 20 * MS);
    assert_int_equal(overdue_after_frames(usual, 18 * MS, 33 * MS), 30 * MS);
    assert_int_equal(overdue_after_frames(usual, MS / 10, MS / 10), 2 * MS);
    const weft_hitch_config tight = {.threshold_ms = 24}, always = {.threshold_ms = 1};
    assert_int_equal(overdue_after_frames(tight, 16 * MS, 16 * MS), 17 * MS);
    assert_int_equal(overdue_after_frames(always, 16 * MS, 16 * MS), 33 * MS / 2);
    const weft_hitch_config loose = {.threshold_ms = 96, .median_factor = -1};
    assert_int_equal(overdue_after_frames(loose, 16 * MS, 16 * MS), 26 * MS);
}

static void the_watcher_refuses_an_injected_clock_and_a_bad_time(void **state) {
    (void)state;
    assert_int_equal(weft_watch_start(&(weft_watch_config){.overdue_ms = -1}), -1);
    assert_last_error_has("overdue_ms must be from 0.1");
    assert_int_equal(weft_watch_start(NULL), -1);
    assert_last_error_has("a clock of the program's own");
    weft_watch_status status;
    assert_int_equal(weft_watch_status_get(&status), 0);
    assert_false(status.running);
    assert_non_null(strstr(status.refusal, "a clock of the program's own"));
    weft_watch_stop();
}

// ---- The common function ---------------------------------------------------------------------

// Each argument is a count and a stack. Returns "function < caller count".
#define COMMON(...) common_of((const char *const[]){__VA_ARGS__, NULL})
static const char *common_of(const char *const *lines) {
    static char text[256];
    static uint32_t stacks[4096];
    size_t count = 0;
    for (; *lines; lines++) {
        char *functions;
        for (long i = strtol(*lines, &functions, 10); i > 0; i--) {
            stacks[count++] = sighted_stack(functions + 1);
        }
    }
    const weft_catalog *catalog = live_history()->catalog;
    const weft_common_function found = weft_stacks_common_function(catalog, stacks, count);
    snprintf(text, sizeof text, "%s < %s %u", weft_catalog_name(catalog, found.site),
             weft_catalog_name(catalog, found.caller_site), (unsigned)found.count);
    return text;
}

static void the_common_function_is_the_deepest_that_most_stacks_share(void **state) {
    (void)state;
    assert_string_equal(COMMON("3 main;tile;voxelize", "4 main;tile;contours", "3 main;tile;mesh"),
                        "tile < main 10");
    assert_string_equal(COMMON("6 main;tile;contours", "4 main;tile;mesh"), "tile < main 10");
    assert_string_equal(COMMON("8 main;tile;contours", "2 main;tile;mesh"), "contours < tile 8");
    assert_string_equal(COMMON("6 main;solve", "4 main;draw"), "solve < main 6");
    assert_string_equal(COMMON("5 main;solve", "5 main;draw"), "main <  10");
    assert_string_equal(COMMON("3 main;tile;a;hash", "3 main;tile;b;hash"), "tile < main 6");
    assert_string_equal(COMMON("500 main;draw", "2500 main;solve"), "solve < main 2500");
    assert_string_equal(COMMON("2 main;solve", "9 "), "solve < main 2");
    assert_string_equal(COMMON("2 a;b;solve", "2 b;solve", "2 c;solve"), "solve < b 6");
    assert_string_equal(COMMON("2 solve", "2 draw"), " <  0");
    assert_string_equal(COMMON("0 "), " <  0");
}

static void the_common_function_is_the_programs_own(void **state) {
    (void)state;
    assert_string_equal(COMMON("4 main;load;xsgetn@libstdc++.so.6.0.30;read@libc.so.6"),
                        "load < main 4");
    assert_string_equal(COMMON("4 main;get;std::mutex::lock();__gthread_mutex_lock"),
                        "get < main 4");
    assert_string_equal(COMMON("4 main;navmesh;burn;now_ns;clock_gettime@libc.so.6;[vdso]@[vdso]"),
                        "navmesh < main 4");
    assert_string_equal(COMMON("4 main;draw;SpinLock::lock()"), "draw < main 4");
    assert_string_equal(COMMON("4 main;draw;wait_for_jobs"), "wait_for_jobs < draw 4");
    assert_string_equal(COMMON("4 main;order;qsort@libc.so.6;compare"), "compare < order 4");
    assert_string_equal(COMMON("4 main;work"), "work < main 4");
    assert_string_equal(COMMON("4 [game+0x1040];[game+0x2a10];read@libc.so.6"),
                        "[game+0x2a10] < [game+0x1040] 4");
    assert_string_equal(COMMON("4 read@libc.so.6"), "read <  4");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(sightings_are_listed_by_thread_and_survive_a_save),
        SCRIPTED_TEST(a_sighting_inside_a_fiber_leaves_its_turn_as_it_was),
        SCRIPTED_TEST(one_that_comes_too_late_is_not_moved_to_another_frame_or_zone),
        SCRIPTED_TEST(a_capture_skips_a_later_releases_doing_and_refuses_a_call_that_is_a_zone),
        SCRIPTED_TEST_OWN_START(a_kept_hitch_has_its_sightings_after_the_history_has_moved_on),
        SCRIPTED_TEST(overdue_follows_the_median_its_spread_and_the_settings),
        SCRIPTED_TEST(the_watcher_refuses_an_injected_clock_and_a_bad_time),
        SCRIPTED_TEST(the_common_function_is_the_deepest_that_most_stacks_share),
        SCRIPTED_TEST(the_common_function_is_the_programs_own),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
