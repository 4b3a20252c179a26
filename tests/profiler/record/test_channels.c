// Switching channels, and forwarding zones to a sink.
#define WEFT_EXCLUDED(channel) WEFT_IS(channel, "excluded")
#include "tests/profiler/support/scripted.h"

#include <stdio.h>
#include <string.h>

static bool is_recorded(const char *channel) {
    const weft_zone zone = weft_zone_begin(&(weft_source){.channel = channel, .name = "probe"});
    weft_zone_end(zone);
    assert_int_equal(zone.id != 0, weft_channel_is_enabled(channel));
    return zone.id != 0;
}

static void the_latest_matching_pattern_wins_even_for_new_channels(void **state) {
    (void)state;
    assert_true(is_recorded("ai.path"));
    weft_channel_enable("ai.*", false);
    weft_channel_enable("ai.?ight", true);
    assert_false(is_recorded("ai.path"));
    assert_false(is_recorded("ai.new"));
    assert_true(is_recorded("ai.sight"));
    assert_true(is_recorded("ai"));
    weft_channel_enable("ai.*", false);
    assert_false(is_recorded("ai.sight"));
    weft_channel_enable("*", true);
    assert_true(is_recorded("ai.path"));
}

static void policies_set_the_default_or_force_a_channel_on(void **state) {
    (void)state;
    weft_channel_set_policy("verbose", WEFT_OFF_BY_DEFAULT);
    weft_channel_set_policy("vital", WEFT_ALWAYS_ON);
    assert_false(is_recorded("verbose"));
    weft_channel_enable("v*", true);
    assert_true(is_recorded("verbose"));
    weft_channel_enable("*", false);
    assert_true(is_recorded("vital"));
    weft_channel_set_policy("vital", WEFT_ON_BY_DEFAULT);
    assert_false(is_recorded("vital"));
}

static void each_of_4096_channels_switches_alone_and_more_are_counted(void **state) {
    (void)state;
    weft_channel_enable("*7", false);
    char name[24];
    for (int i = 0; i < 4096; i++) {
        snprintf(name, sizeof name, "channel %d", i);
        assert_int_equal(is_recorded(name), i % 10 != 7);
    }
    weft_zone_end(weft_zone_begin(&(weft_source){.channel = "one more", .name = "probe"}));
    assert_int_equal(status_now().zones_dropped, 1);
    assert_int_equal(problem_count("too_many_names", NULL), 1);
}

static void arguments_are_not_evaluated_while_a_channel_is_off(void **state) {
    (void)state;
    int evaluated = 0;
    weft_channel_enable("io", false);
    for (int pass = 0; pass < 3; pass++) {
        if (pass == 2) {
            assert_int_equal(evaluated, 0);
            weft_channel_enable("io", true);
        }
        WEFT_ZONEF("io", "load %d", ++evaluated);
        WEFT_LABEL("%d", ++evaluated);
        WEFT_BEGIN(outer, "game", "outer");
        WEFT_BEGIN(zone, "io", "read");
        WEFT_LABEL_ZONE(zone, "%d", ++evaluated);
        WEFT_VALUE_ZONE(zone, ++evaluated);
        WEFT_END(zone);
        WEFT_END(outer);
    }
    assert_int_equal(evaluated, 4);
}

static void an_excluded_channel_never_reaches_the_library(void **state) {
    (void)state;
    WEFT_ZONE("excluded", "scope");
    WEFT_BEGIN(zone, "kept", "first");
    WEFT_NEXT(zone, "excluded", "second");
    WEFT_END(zone);
    weft_stats stats;
    assert_int_not_equal(weft_stats_get("excluded/scope", WEFT_SINCE_RESET, &stats), 0);
    assert_int_equal(status_now().zones_kept, 1);
}

static void switchable_zone(void) {
    WEFT_ZONE("physics", "step");
}

static void a_site_that_was_off_is_on_again_in_the_next_session(void **state) {
    (void)state;
    weft_channel_enable("physics", false);
    switchable_zone();
    weft_shutdown();
    scripted_start((weft_config){0});
    weft_channel_enable("takes the same gate", false);
    assert_false(is_recorded("takes the same gate"));
    switchable_zone();
    assert_int_equal(stats_of("physics/step").calls, 1);
}

static char forwarded[512];
static uint64_t tickets;

static void forward(const char *format, const char *text, uint64_t number) {
    const size_t length = strlen(forwarded);
    snprintf(forwarded + length, sizeof forwarded - length, format, text, (int)number);
    WEFT_ZONE("sink", "its own zone is ignored");
}

static uint64_t sink_begin(void *context, const weft_source *source) {
    assert_ptr_equal(context, &tickets);
    forward("+%s%d ", source->name, ++tickets);
    return tickets;
}

static void sink_end(void *context, uint64_t ticket) {
    (void)context;
    forward("-%s%d ", "", ticket);
}

static void sink_fiber_enter(void *context, const char *name) {
    (void)context;
    forward("[%s%.0d ", name, 0);
}

static void sink_fiber_leave(void *context) {
    (void)context;
    forward("]%s%.0d ", "", 0);
}

static void sink_frame(void *context) {
    ++*(uint64_t *)context;
}

static void a_sink_sees_balanced_zones_whatever_the_program_does(void **state) {
    (void)state;
    scripted_start((weft_config){
        .sink = {sink_begin, sink_end, sink_fiber_enter, sink_fiber_leave, sink_frame, &tickets}});
    const weft_fiber fiber = weft_fiber_create("f", 0);
    WEFT_BEGIN(zone, "c", "a");
    WEFT_NEXT(zone, "c", "b");
    WEFT_BEGIN(forgotten, "c", "c");
    weft_fiber_enter(fiber);
    WEFT_BEGIN(abandoned, "c", "d");
    weft_fiber_leave();
    WEFT_END(zone);
    WEFT_END(forgotten);
    weft_fiber_destroy(fiber);
    WEFT_END(abandoned);
    weft_frame();
    assert_string_equal(forwarded, "+a1 -1 +b2 +c3 [f +d4 ] -3 -2 [f -4 ] ");
    assert_int_equal(tickets, 5);
    assert_int_equal(status_now().zones_kept, 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(the_latest_matching_pattern_wins_even_for_new_channels),
        SCRIPTED_TEST(policies_set_the_default_or_force_a_channel_on),
        SCRIPTED_TEST(each_of_4096_channels_switches_alone_and_more_are_counted),
        SCRIPTED_TEST(arguments_are_not_evaluated_while_a_channel_is_off),
        SCRIPTED_TEST(an_excluded_channel_never_reaches_the_library),
        SCRIPTED_TEST(a_site_that_was_off_is_on_again_in_the_next_session),
        SCRIPTED_TEST_OWN_START(a_sink_sees_balanced_zones_whatever_the_program_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
