// Budget files, and frames measured against them. Expected figures are worked out by hand.
#include "query/budget_check.h"
#include "script/budget_file.h"
#include "session/session.h"
#include "tests/profiler/support/scripted.h"
#include "tests/profiler/support/scripted_gpu.h"

#include <stdio.h>

#define MS INT64_C(1000000)

static weft_memory memory;
static weft_limit_list limits;
static weft_budget_check check;

static bool parse(const char *text) {
    limits.count = 0;
    return weft_budget_file_parse(&memory, "b.lua", text, strlen(text), &limits);
}

static int setup(void **state) {
    weft_memory_init(&memory, NULL, SIZE_MAX);
    return scripted_setup(state);
}

static int teardown(void **state) {
    weft_array_release(&memory, &limits);
    weft_budget_check_release(&check, &memory);
    return atomic_load(&memory.used) ? -1 : scripted_teardown(state);
}

// Frame n of 1 to 100 takes 10 ms, in which "think" runs for n / 100 ms and calls "path" for half
// of that. Frames 0 and 101 are far slower, and 101 is excused.
static void play(void) {
    const weft_gpu gpu = scripted_gpu_create("GPU");
    int64_t now = 0;
    for (int frame = 0; frame <= 101; frame++) {
        const int64_t think = frame % 101 ? frame * MS / 100 : 500 * MS;
        WEFT_BEGIN(outer, "ai", "think");
        WEFT_BEGIN(inner, "ai", "path");
        at(now + think / 2);
        WEFT_END(inner);
        at(now + think);
        WEFT_END(outer);
        scripted_gpu_zone(gpu, "shadows", now, now + 3 * think);
        WEFT_PLOT("agents", 2 * frame);
        WEFT_PLOT("agents", 1);
        if (frame % 25 == 10) {
            WEFT_ZONE("io", "autosave");
            at(now + 5 * MS);
        }
        WEFT_BEGIN_STYLED(rest, "ai", "rest", WEFT_IDLE);
        at(now += frame % 101 ? 10 * MS : 2000 * MS);
        WEFT_END(rest);
        if (frame == 101) {
            weft_hitch_excuse();
        }
        weft_frame();
        weft_gpu_poll(gpu);
    }
    weft_gpu_destroy(gpu);
}

static const weft_budget_result *check_against(const char *fields) {
    char text[512];
    snprintf(text, sizeof text, "return { version = 1, %s }", fields);
    if (!parse(text)) {
        fail_msg("%s", weft_last_error());
    }
    weft_snapshot snapshot = {0};
    assert_true(weft_snapshot_pin(&snapshot, &weft_session_hold()->history, (weft_range){0}));
    weft_session_let_go();
    assert_true(weft_budgets_check(&check, &memory, weft_frames_all(&snapshot), &limits));
    weft_snapshot_release(&snapshot);
    return check.results.items;
}

static void assert_measured(const char *fields, int64_t value, size_t frames_over, bool broken) {
    const weft_budget_result *result = check_against(fields);
    assert_int_equal((int64_t)result->value, value);
    assert_int_equal(result->frames_over, frames_over);
    assert_int_equal(result->broken, broken);
    assert_int_equal(check.broken, broken);
}

static void percentiles_and_maxima_are_exact_at_their_edges(void **state) {
    (void)state;
    play();
    assert_measured("zone_ms = { ['ai/think'] = 1 }", 1 * MS, 0, false);
    assert_measured("zone_ms = { ['ai/think'] = { max = 0.999 } }", 1 * MS, 1, true);
    assert_measured("zone_ms = { ['ai/think'] = { p95 = 0.95 } }", 950000, 5, false);
    assert_measured("zone_ms = { ['ai/think'] = { p95 = 0.949 } }", 950000, 6, true);
    assert_measured("zone_ms = { ['ai/think'] = { p7 = 0.07 } }", 70000, 93, false);
    assert_measured("zone_ms = { ['ai/think'] = { ['p99.5'] = 2 } }", 1 * MS, 0, false);
    assert_int_equal(check.results.items[0].worst_frame, 100);
    assert_int_equal(check.frames, 100);
    assert_int_equal(check.frames_left_out, 2);
}

static void each_kind_measures_what_it_says(void **state) {
    (void)state;
    play();
    assert_measured("frame_ms = 10", 10 * MS, 0, false);
    assert_measured("gpu_ms = { p50 = 1 }", 1500000, 67, true);
    assert_measured("zone_ms = { ['gpu/shadows'] = 3 }", 3 * MS, 0, false);
    // A callee is not counted twice, and an idle zone not at all.
    assert_measured("channel_ms = { ai = 1 }", 1 * MS, 0, false);
    assert_measured("plots = { agents = 190 }", 200, 5, true);
    // Frames in which a zone did not run do not water its percentile down.
    assert_measured("zone_ms = { ['io/autosave'] = { p50 = 1 } }", 4400000, 4, true);
}

static void a_budget_that_matches_nothing_does_not_pass(void **state) {
    (void)state;
    play();
    check_against("zone_ms = { ['ai/thnik'] = 1, ['ai/think'] = 5 }, channel_ms = { think = 1 },"
                  "plots = { ai = 1 }");
    assert_int_equal(check.unmatched, 3);
}

static void budgets_keep_the_order_and_lines_of_their_file(void **state) {
    (void)state;
    assert_true(parse("\xef\xbb\xbf{ version = 1,\r\nplots = { z = -1 },\r\n"
                      "frame_ms = { max = 1000 / 30, p50 = 16.7 } }"));
    assert_int_equal(limits.count, 3);
    assert_int_equal(limits.items[0].line, 2);
    assert_string_equal(weft_limit_statistic(&limits.items[1]).text, "p50");
    assert_int_equal((int64_t)limits.items[1].limit, 16700000);
    assert_int_equal((int64_t)limits.items[2].limit, 33333333);
}

static void a_mistake_is_refused_with_its_line_and_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"frames_ms = 1", "b.lua:2: a budget file has version, frame_ms"},
        {"frame_ms = '16 ms'", "b.lua:2: the budget for frame_ms must be a number"},
        {"frame_ms = {}", "must be a number"},
        {"frame_ms = 16,7", "16,7 is written 16.7"},
        {"frame_ms = { p95 = 16,7 }", "frame_ms has a value with no name"},
        {"frame_ms = { p101 = 1 }", "frame_ms has p101, where it takes max or a percentile"},
        {"frame_ms = { p0 = 1 }", "has p0"},
        {"frame_ms = { mean = 1 }", "has mean"},
        {"frame_ms = -1", "must be from 0"},
        {"frame_ms = 0/0", "must be from 0"},
        {"plots = { a = 1/0 }", "a finite number"},
        {"zone_ms = 2", "b.lua:2: zone_ms takes a table of names"},
        {"zone_ms = { 'ai/think' }", "zone_ms takes a table of names"},
        {"zone_ms = {\nthink = 1 }", "b.lua:3: a zone is named as \"channel/name\", not \"think\""},
        {"channel_ms = { [''] = 1 }", "needs a name"},
        {"frame_ms = (function() end)()", "cannot call a function"},
        {"zone_ms = { ['a/b'] = 1 },\nzone_ms = {}",
         "b.lua:3: zone_ms is given twice, on lines 2 and 3"},
        {"zone_ms = { ['a/b'] = 1, -- [[\r\n[ \"a\\47b\" ] = 9 }",
         "a/b is given twice, on lines 2 and 3"},
        {"frame_ms = { max = 1; --[==[\n]] ]==]\n[ [[max]] ] = 2 }",
         "max is given twice, on lines 2 and 4"},
        {"version = 2", "from a newer Weft"},
    };
    for (size_t i = 0; i < WEFT_COUNT_OF(cases); i++) {
        char text[256];
        snprintf(text, sizeof text, "return { version = 1,\n%s }", cases[i][0]);
        if (parse(text) || !strstr(weft_last_error(), cases[i][1])) {
            fail_msg("%s gave: %s", cases[i][0], weft_last_error());
        }
    }
    assert_false(parse("{ frame_ms = 1 }"));
    assert_non_null(strstr(weft_last_error(), "needs a version"));
}

static void a_key_in_two_tables_or_in_text_is_no_repeat(void **state) {
    (void)state;
    assert_true(parse("{ version = 1, frame_ms = { max = 1 }, -- frame_ms = 2,\n"
                      "gpu_ms = { max = 2 }, --[[ , gpu_ms = 3 ]]\n"
                      "plots = { max = 3, ['}, max = \\', max ='] = 4, plots = 5 } }"));
    assert_int_equal(limits.count, 5);
}

// Frame n takes 1 + n % 1000 microseconds, so 1% of them take more than 990.
static void over_many_frames_the_verdict_stays_exact(void **state) {
    (void)state;
    for (int64_t frame = 0, now = 0; frame <= 100000; frame++) {
        at(now += 1000 * (1 + frame % 1000));
        weft_frame();
    }
    const weft_budget_result *result = check_against("frame_ms = { p99 = 0.990 }");
    assert_int_equal(result->frames, 100000);
    assert_false(result->broken);
    assert_in_range(result->value, 988000, 990000);
    result = check_against("frame_ms = { p99 = 0.9899 }");
    assert_int_equal(result->frames_over, 1100);
    assert_true(result->broken);
    assert_in_range(result->value, 990000, 992000);
}

static void there_is_room_for_256_budgets(void **state) {
    (void)state;
    for (int count = 256; count <= 257; count++) {
        weft_buffer text = {.memory = &memory};
        weft_buffer_printf(&text, "{ version = 1, plots = {");
        for (int i = 0; i < count; i++) {
            weft_buffer_printf(&text, "p%d = 1,", i);
        }
        weft_buffer_printf(&text, "} }");
        assert_int_equal(parse(weft_buffer_text(&text)), count == 256);
        weft_buffer_release(&text);
    }
    assert_non_null(strstr(weft_last_error(), "at most 256 budgets"));
}

#define BUDGET_TEST(test) cmocka_unit_test_setup_teardown(test, setup, teardown)

int main(void) {
    const struct CMUnitTest tests[] = {
        BUDGET_TEST(percentiles_and_maxima_are_exact_at_their_edges),
        BUDGET_TEST(each_kind_measures_what_it_says),
        BUDGET_TEST(a_budget_that_matches_nothing_does_not_pass),
        BUDGET_TEST(budgets_keep_the_order_and_lines_of_their_file),
        BUDGET_TEST(a_mistake_is_refused_with_its_line_and_cause),
        BUDGET_TEST(a_key_in_two_tables_or_in_text_is_no_repeat),
        BUDGET_TEST(over_many_frames_the_verdict_stays_exact),
        BUDGET_TEST(there_is_room_for_256_budgets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
