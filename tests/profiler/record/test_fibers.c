// Zones in fibers that are suspended, and resumed on other threads.
#include "tests/profiler/support/scripted.h"

#include "query/call.h"
#include "session/session.h"

static weft_fiber walker, other;
static weft_zone walk;

static void begin_and_yield(void *unused) {
    (void)unused;
    weft_thread_name("A");
    at(100);
    weft_fiber_enter(walker);
    at(110);
    walk = weft_zone_begin(&(weft_source){.channel = "ai", .name = "walk"});
    at(150);
    weft_fiber_leave();
}

static void run_other_job(void *unused) {
    (void)unused;
    at(200);
    weft_fiber_enter(other);
    WEFT_BEGIN(zone, "ai", "other job");
    at(260);
    WEFT_END(zone);
    weft_fiber_leave();
}

static void resume_and_end(void *time) {
    const int64_t start = *(int64_t *)time;
    weft_thread_name("B");
    at(start);
    weft_fiber_enter(walker);
    at(start + 10);
    WEFT_BEGIN(step, "ai", "step");
    at(start + 30);
    WEFT_END(step);
    at(start + 50);
    weft_zone_end(walk);
    weft_fiber_leave();
}

static int set_up(void **state) {
    walker = weft_fiber_create("walker", 0);
    other = weft_fiber_create("other", 1);
    return scripted_setup(state);
}

static int tear_down(void **state) {
    weft_fiber_destroy(walker);
    weft_fiber_destroy(other);
    return scripted_teardown(state);
}

static void a_zone_that_migrates_is_one_call_with_its_suspended_time_apart(void **state) {
    (void)state;
    on_thread(0, begin_and_yield, NULL);
    on_thread(0, run_other_job, NULL);
    on_thread(1, resume_and_end, &(int64_t){400});
    weft_frame();
    assert_string_equal(frame_text(0),
                        "walker:0 walk 110-450;walker:1 step 410-430;other:0 other job 200-260;");
    const weft_stats stats = stats_of("ai/walk");
    assert_int_equal(stats.calls, 1);
    assert_int_equal(stats.time.total_ns, 40 + 50);
    assert_int_equal(stats.self.total_ns, 40 + 30);
    assert_int_equal(stats.suspended_ns, 250);
    assert_int_equal(stats.max_call_ns, 90);
    assert_int_equal(status_now().problems, 0);
}

static void nothing(void *unused) {
    (void)unused;
    weft_thread_name("B");
}

static void nesting_holds_when_the_second_core_is_behind_and_read_first(void **state) {
    (void)state;
    on_thread(1, nothing, NULL);
    on_thread(0, begin_and_yield, NULL);
    on_thread(1, resume_and_end, &(int64_t){130});
    at(1000);
    weft_frame();
    assert_string_equal(frame_text(0), "walker:0 walk 110-180;walker:1 step 150-160;");
    assert_int_equal(stats_of("ai/walk").suspended_ns, 0);
}

static void each_frame_gets_its_share_of_a_suspension(void **state) {
    (void)state;
    on_thread(0, begin_and_yield, NULL);
    for (int frame = 1; frame <= 3; frame++) {
        at(1000 * frame);
        weft_frame();
    }
    weft_stats middle;
    assert_int_equal(weft_stats_get("ai/walk", 1, &middle), 0);
    assert_int_equal(middle.suspended_ns, 1000);
    assert_int_equal(middle.time.total_ns + (int64_t)middle.calls, 0);

    on_thread(1, resume_and_end, &(int64_t){3500});
    weft_frame();
    weft_session *session = weft_session_hold();
    weft_snapshot snapshot = {0};
    assert_true(weft_snapshot_pin(&snapshot, &session->history, (weft_range){0}));
    const uint32_t track = snapshot.blocks.items[1]->tracks[0].id;
    const weft_whole_call call = weft_call_at(&snapshot, (weft_span_place){1, false, track, 1, 0});
    weft_snapshot_release(&snapshot);
    weft_session_let_go();
    assert_int_equal(call.begin, 110);
    assert_int_equal(call.end, 3550);
    assert_int_equal(call.running_ns, 90);
    assert_int_equal(call.self_ns, 70);
    assert_int_equal(call.flags, 0);
}

static void hosting_a_fiber_is_not_a_thread_zones_self_time(void **state) {
    (void)state;
    at(150);
    WEFT_BEGIN(wait, "engine", "wait");
    run_other_job(NULL);
    at(300);
    WEFT_END(wait);
    const weft_stats stats = stats_of("engine/wait");
    assert_int_equal(stats.time.total_ns, 150);
    assert_int_equal(stats.self.total_ns, 90);
    assert_int_equal(stats.suspended_ns, 0);
}

static void entering_a_fiber_leaves_the_one_before(void **state) {
    (void)state;
    weft_fiber_enter(walker);
    WEFT_BEGIN(zone, "ai", "walk");
    at(10);
    weft_fiber_enter(other);
    at(30);
    weft_fiber_enter(walker);
    at(35);
    WEFT_END(zone);
    assert_int_equal(stats_of("ai/walk").time.total_ns, 15);
    assert_int_equal(status_now().problems, 0);
}

static void a_fiber_destroyed_inside_a_zone_is_closed_and_reported(void **state) {
    (void)state;
    on_thread(0, begin_and_yield, NULL);
    at(500);
    weft_fiber_destroy(walker);
    walker = weft_fiber_create("successor", 0);
    weft_fiber_enter(walker);
    { WEFT_ZONE("ai", "fresh"); }
    weft_fiber_leave();
    weft_frame();
    assert_string_equal(frame_text(0), "successor:0 fresh 500-500;walker:0 walk 110-500!;");
    assert_int_equal(problem_count("fiber_destroyed_in_zone", "walk"), 1);
}

static void record_in(void *fiber) {
    weft_fiber_enter(*(weft_fiber *)fiber);
    { WEFT_ZONE("ai", "astray"); }
    weft_fiber_leave();
}

static void a_destroyed_or_busy_fiber_drops_its_zones_and_is_reported(void **state) {
    (void)state;
    weft_fiber stale = weft_fiber_create("gone", 0), garbage = {0x1234567812345678};
    weft_fiber_destroy(stale);
    weft_fiber_destroy(stale);
    record_in(&stale);
    record_in(&garbage);
    weft_fiber_enter(walker);
    on_thread(0, record_in, &walker);
    weft_fiber_leave();
    weft_fiber_leave();
    assert_int_equal(problem_count("bad_fiber", NULL), 4);
    assert_int_equal(status_now().zones_dropped, 3);
    record_in(&walker);
    assert_int_equal(stats_of("ai/astray").calls, 1);
}

static void a_fiber_entered_before_init_is_still_the_running_one(void **state) {
    (void)state;
    weft_shutdown();
    weft_fiber_enter(walker);
    scripted_start((weft_config){0});
    { WEFT_ZONE("ai", "early"); }
    weft_frame();
    assert_string_equal(frame_text(0), "walker:0 early 0-0;");
}

#define FIBER_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        FIBER_TEST(a_zone_that_migrates_is_one_call_with_its_suspended_time_apart),
        FIBER_TEST(nesting_holds_when_the_second_core_is_behind_and_read_first),
        FIBER_TEST(each_frame_gets_its_share_of_a_suspension),
        FIBER_TEST(hosting_a_fiber_is_not_a_thread_zones_self_time),
        FIBER_TEST(entering_a_fiber_leaves_the_one_before),
        FIBER_TEST(a_fiber_destroyed_inside_a_zone_is_closed_and_reported),
        FIBER_TEST(a_destroyed_or_busy_fiber_drops_its_zones_and_is_reported),
        FIBER_TEST(a_fiber_entered_before_init_is_still_the_running_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
