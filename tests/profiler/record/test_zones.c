// Zones on one thread, against times worked out by hand.
#include "tests/profiler/support/scripted.h"

#include <string.h>

static void nested_zones_have_exact_total_and_self_times(void **state) {
    (void)state;
    weft_thread_name("Main");
    at(100);
    WEFT_BEGIN(outer, "game", "update");
    for (int i = 0; i < 2; i++) {
        at(200 + 300 * i);
        WEFT_ZONE("physics", "step");
        at(300 + 400 * i);
    }
    at(1000);
    WEFT_END(outer);
    at(1100);
    weft_frame();

    assert_string_equal(frame_text(0),
                        "Main:0 update 100-1000;Main:1 step 200-300;Main:1 step 500-700;");
    const weft_stats update = stats_of("game/update"), step = stats_of("physics/step");
    assert_int_equal(update.time.total_ns, 900);
    assert_int_equal(update.self.total_ns, 600);
    assert_int_equal(step.calls, 2);
    assert_int_equal(step.time.call_ns, 150);
    assert_int_equal(step.min_call_ns, 100);
    assert_int_equal(step.max_call_ns, 200);
    assert_int_equal(status_now().problems, 0);
}

static void next_ends_one_zone_and_begins_another_at_one_time(void **state) {
    (void)state;
    weft_thread_name("Main");
    weft_channel_enable("muted", false);
    at(10);
    WEFT_BEGIN(zone, "render", "cull");
    at(30);
    WEFT_NEXT(zone, "render", "sort");
    at(70);
    WEFT_NEXT(zone, "muted", "skipped");
    at(80);
    WEFT_NEXT(zone, "render", "draw");
    at(95);
    WEFT_END(zone);
    weft_frame();
    assert_string_equal(frame_text(0), "Main:0 cull 10-30;Main:0 sort 30-70;Main:0 draw 80-95;");
    assert_int_equal(status_now().problems, 0);
}

static void nesting_is_exact_when_times_are_equal(void **state) {
    (void)state;
    weft_thread_name("T");
    WEFT_BEGIN(zone, "c", "a");
    WEFT_NEXT(zone, "c", "b");
    { WEFT_ZONE("c", "in b"); }
    WEFT_NEXT(zone, "c", "c");
    { WEFT_ZONE("c", "in c"); }
    WEFT_END(zone);
    weft_frame();
    assert_string_equal(frame_text(0), "T:0 a 0-0;T:0 b 0-0;T:1 in b 0-0;T:0 c 0-0;T:1 in c 0-0;");
}

WEFT_DEFINE_ZONE(shared_zone, "io", "read", 0x3366ff | WEFT_IDLE);

static void named_function(void) {
    WEFT_FUNCTION("game");
}

static bool check_source(void *context, const weft_call *call) {
    if (strcmp(call->source->name, "read") == 0) {
        assert_int_equal(call->source->style, 0x3366ff | WEFT_IDLE);
        assert_non_null(strstr(call->source->file, "test_zones.c"));
        ++*(int *)context;
    }
    return true;
}

static void every_form_of_zone_is_recorded_under_its_name(void **state) {
    (void)state;
    named_function();
    {
        // clang-format off
        WEFT_ZONE("game", "one"); WEFT_ZONE("game", "two");
        // clang-format on
        WEFT_ZONEF("io", "load %s %d", "mesh", 7);
        WEFT_ZONE_SHARED(shared_zone);
    }
    WEFT_BEGIN_SHARED(again, shared_zone);
    WEFT_END(again);
    WEFT_BEGINF(formatted, "io", "load %s %d", "mesh", 7);
    WEFT_END(formatted);
    char name[] = "made";
    const weft_zone dynamic = weft_zone_begin(&(weft_source){.channel = "a/b", .name = name});
    name[0] = 'X';
    weft_zone_end(dynamic);
    weft_frame();

    assert_int_equal(stats_of("game/named_function").calls, 1);
    assert_int_equal(stats_of("game/one").calls + stats_of("game/two").calls, 2);
    assert_int_equal(stats_of("io/load mesh 7").calls, 2);
    assert_int_equal(stats_of("a/b/made").calls, 1);
    int reads = 0;
    assert_int_equal(weft_frame_walk(0, check_source, &reads), 0);
    assert_int_equal(reads, 2);
}

static void a_long_zone_gives_each_frame_its_share_and_counts_once(void **state) {
    (void)state;
    weft_thread_name("Main");
    at(400);
    WEFT_BEGIN(zone, "io", "load");
    for (int frame = 1; frame <= 9; frame++) {
        at(frame * 1000);
        weft_frame();
    }
    assert_string_equal(frame_text(8), "Main:0 load 400-1000>;");
    assert_string_equal(frame_text(0), "Main:0 load <8000-9000>;");
    at(9250);
    WEFT_END(zone);
    at(10000);
    weft_frame();
    const weft_stats load = stats_of("io/load");
    assert_int_equal(load.calls, 1);
    assert_int_equal(load.time.total_ns, 8850);
    assert_int_equal(load.time.frame_min_ns, 250);
    assert_int_equal(load.time.frame_max_ns, 1000);
    assert_int_equal(load.max_call_ns, 8850);
}

static void hours_between_events_keep_exact_times(void **state) {
    (void)state;
    const int64_t hour = 3600 * INT64_C(1000000000);
    at(5);
    WEFT_BEGIN(outer, "c", "outer");
    at(7 * hour + 3);
    WEFT_BEGIN(inner, "c", "inner");
    at(7 * hour + 6000000011);
    WEFT_END(inner);
    at(9000 * hour);
    WEFT_END(outer);
    weft_frame();
    assert_int_equal(stats_of("c/inner").time.total_ns, 6000000008);
    assert_int_equal(stats_of("c/outer").max_call_ns, 9000 * hour - 5);
    assert_int_equal(stats_of("c/outer").self.total_ns, 9000 * hour - 5 - 6000000008);
}

static uint64_t ticks;

static uint64_t read_ticks(void *context) {
    (void)context;
    return ticks;
}

static void ticks_are_converted_and_may_wrap(void **state) {
    (void)state;
    ticks = UINT64_MAX - 2999;
    scripted_start((weft_config){.clock = {read_ticks, 3000000000, NULL}});
    weft_thread_name("T");
    ticks += 300;
    WEFT_BEGIN(zone, "c", "z");
    ticks += 6000;
    WEFT_END(zone);
    weft_frame();
    assert_string_equal(frame_text(0), "T:0 z 100-2100;");
    assert_int_equal(status_now().problems, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(nested_zones_have_exact_total_and_self_times),
        SCRIPTED_TEST(next_ends_one_zone_and_begins_another_at_one_time),
        SCRIPTED_TEST(nesting_is_exact_when_times_are_equal),
        SCRIPTED_TEST(every_form_of_zone_is_recorded_under_its_name),
        SCRIPTED_TEST(a_long_zone_gives_each_frame_its_share_and_counts_once),
        SCRIPTED_TEST(hours_between_events_keep_exact_times),
        SCRIPTED_TEST_OWN_START(ticks_are_converted_and_may_wrap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
