// Misuse is repaired and reported with its site, and later zones are right.
#include "tests/profiler/support/scripted.h"

#include <stdio.h>
#include <string.h>

static void one_end_too_many_closes_nothing_else(void **state) {
    (void)state;
    weft_thread_name("T");
    WEFT_BEGIN(outer, "c", "outer");
    weft_zone first = {0};
    for (int i = 0; i < 2; i++) {
        at(10 + 20 * i);
        WEFT_BEGIN(inner, "c", "inner");
        at(15 + 20 * i);
        WEFT_END(first);
        first = inner;
        at(20 + 20 * i);
        WEFT_END(inner);
    }
    at(50);
    WEFT_END(outer);
    WEFT_END(outer);
    weft_frame();
    assert_string_equal(frame_text(0), "T:0 outer 0-50;T:1 inner 10-20;T:1 inner 30-40;");
    assert_int_equal(problem_count("extra_end", "inner"), 1);
    assert_int_equal(problem_count("extra_end", "outer"), 1);
}

static void check_place(void *line, const char *kind, const weft_source *source, uint64_t count) {
    assert_string_equal(kind, "missing_end");
    assert_non_null(strstr(source->file, "test_misuse.c"));
    assert_int_equal(count, 1);
    *(int *)line -= (int)source->line;
}

static void one_end_too_few_is_closed_with_its_parent(void **state) {
    (void)state;
    weft_thread_name("T");
    WEFT_BEGIN(outer, "c", "outer");
    at(10);
    int line = __LINE__ + 1;
    WEFT_BEGIN(forgotten, "c", "forgotten");
    (void)forgotten;
    at(30);
    WEFT_END(outer);
    { WEFT_ZONE("c", "later"); }
    weft_frame();
    assert_string_equal(frame_text(0), "T:0 outer 0-30;T:1 forgotten 10-30!;T:0 later 30-30;");
    weft_problems_walk(check_place, &line);
    assert_int_equal(line, 0);
}

static jmp_buf escape;

static void jump_out(void) {
    WEFT_ZONE("c", "jumped over");
    longjmp(escape, 1);
}

static void longjmp_out_of_a_scope_is_repaired(void **state) {
    (void)state;
    WEFT_BEGIN(outer, "c", "outer");
    if (!setjmp(escape)) {
        jump_out();
    }
    at(7);
    WEFT_END(outer);
    assert_int_equal(problem_count("missing_end", "jumped over"), 1);
    assert_int_equal(stats_of("c/outer").max_call_ns, 7);
}

static void end_elsewhere(void *zone) {
    WEFT_BEGIN(own, "c", "same site");
    weft_zone_end(*(weft_zone *)zone);
    weft_zone_end((weft_zone){UINT64_MAX});
    at(20);
    WEFT_END(own);
}

static void an_end_on_another_thread_is_refused(void **state) {
    (void)state;
    WEFT_BEGIN(zone, "c", "same site");
    on_thread(0, end_elsewhere, &zone);
    at(30);
    WEFT_END(zone);
    assert_int_equal(stats_of("c/same site").time.total_ns, 20 + 30);
    assert_int_equal(problem_count("extra_end", "same site"), 1);
}

static void a_channel_switched_inside_a_zone_changes_only_later_zones(void **state) {
    (void)state;
    weft_thread_name("T");
    WEFT_BEGIN(was_on, "c", "was on");
    weft_channel_enable("c", false);
    WEFT_BEGIN(was_off, "c", "was off");
    weft_channel_enable("c", true);
    { WEFT_ZONE("c", "inside"); }
    WEFT_END(was_off);
    weft_channel_enable("c", false);
    at(9);
    WEFT_END(was_on);
    weft_frame();
    assert_string_equal(frame_text(0), "T:0 was on 0-9;T:1 inside 0-0;");
    assert_int_equal(status_now().problems, 0);
}

static void leave_a_zone_open(void *name) {
    weft_thread_name(name);
    weft_zone_begin(&(weft_source){.channel = "c", .name = name});
}

static void a_thread_that_exits_inside_a_zone_does_not_affect_the_next(void **state) {
    (void)state;
    on_thread(0, leave_a_zone_open, "first");
    at(40);
    end_thread(0);
    at(50);
    on_thread(0, leave_a_zone_open, "second");
    at(60);
    weft_frame();
    assert_string_equal(frame_text(0), "first:0 first 0-40!;second:0 second 50-60>;");
    assert_int_equal(problem_count("thread_exit_in_zone", "first"), 1);
}

static void a_clock_that_steps_back_is_held_still_and_reported(void **state) {
    (void)state;
    weft_thread_name("T");
    at(1000);
    WEFT_BEGIN(zone, "c", "across");
    at(400);
    WEFT_NEXT(zone, "c", "behind");
    at(-5);
    weft_frame();
    at(1300);
    WEFT_END(zone);
    weft_frame();
    assert_string_equal(frame_text(1), "T:0 across 1000-1000;T:0 behind 1000-1000>;");
    assert_string_equal(frame_text(0), "T:0 behind <1000-1300;");
    assert_int_equal(problem_count("clock_backwards", NULL), 1);
}

static void null_and_overlong_text_are_taken_calmly(void **state) {
    (void)state;
    weft_thread_name(NULL);
    weft_channel_enable(NULL, false);
    weft_zone_end(weft_zone_begin(NULL));
    weft_zone_end(weft_zone_begin(&(weft_source){0}));
    weft_flow_end(weft_flow_begin(NULL));
    weft_lock_wait(weft_lock_create(NULL));
    weft_lock_released((weft_lock){UINT64_MAX});
    weft_job_finish(weft_job_start((weft_job){UINT64_MAX}), (weft_job){1});
    weft_mark((weft_mark_kind)99, &(weft_source){0}, 1);
    assert_int_equal(stats_of("/").calls, 1);

    char path[2003] = "c/";
    for (int i = 0; i < 1000; i++) {
        snprintf(path + 2 + 2 * i, 3, "\xc3\xa9");
    }
    for (int i = 0; i < 2; i++) {
        WEFT_ZONEF("c", "%s", path + 2);
        weft_zone_end(weft_zone_begin(&(weft_source){"c", path + 2, path, path, 1, 0}));
    }
    const weft_stats cut = stats_of(path);
    assert_int_equal(cut.calls, 4);
    assert_int_equal(strlen(cut.name), 1022);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(one_end_too_many_closes_nothing_else),
        SCRIPTED_TEST(one_end_too_few_is_closed_with_its_parent),
        SCRIPTED_TEST(longjmp_out_of_a_scope_is_repaired),
        SCRIPTED_TEST(an_end_on_another_thread_is_refused),
        SCRIPTED_TEST(a_channel_switched_inside_a_zone_changes_only_later_zones),
        SCRIPTED_TEST(a_thread_that_exits_inside_a_zone_does_not_affect_the_next),
        SCRIPTED_TEST(a_clock_that_steps_back_is_held_still_and_reported),
        SCRIPTED_TEST(null_and_overlong_text_are_taken_calmly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
