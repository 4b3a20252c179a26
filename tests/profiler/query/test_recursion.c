// A zone that is inside another of its own name is charged once, wherever its time is shown.
#include "tests/profiler/support/captured.h"
#include "tests/profiler/support/fake_tracer.h"

#include "query/breakdown.h"
#include "query/budget_check.h"
#include "query/trend.h"
#include "script/budget_file.h"

#define MS INT64_C(1000000)

static int64_t now;
static weft_snapshot snapshot;
static weft_breakdown tree;

static int setup(void **state) {
    now = 0;
    return scripted_setup(state);
}

static int teardown(void **state) {
    weft_breakdown_release(&tree);
    weft_snapshot_release(&snapshot);
    return scripted_teardown(state);
}

static void spend(int64_t ns) {
    at(now += ns);
}

// Each call takes 1 ms of its own, so ten deep they last 10, 9, ... 1 ms.
static void walk(int depth, bool collects) {
    WEFT_ZONE("scene", "walk");
    spend(MS);
    if (collects) {
        weft_collect();
    }
    if (depth > 1) {
        walk(depth - 1, collects);
    }
}

static void play_walks(bool collects) {
    for (int frame = 0; frame < 4; frame++) {
        walk(10, collects);
        weft_frame();
    }
}

static weft_zone begin(const char *name, uint32_t line) {
    return weft_zone_begin(&(weft_source){.channel = "c", .name = name, .line = line});
}

// Opens a zone for each letter, with 1 ms between them, and closes them all 1 ms after the last.
static void nest(const char *letters) {
    const char name[] = {*letters, 0};
    const weft_zone zone = begin(name, 1);
    spend(MS);
    if (letters[1]) {
        nest(letters + 1);
    }
    weft_zone_end(zone);
}

static weft_frames all_frames(void) {
    assert_true(weft_snapshot_pin(&snapshot, live_history(), (weft_range){0}));
    return weft_frames_all(&snapshot);
}

static void add_up(weft_breakdown_request request) {
    request.frames = all_frames();
    weft_breakdown_start(&tree, live_history()->memory, &request);
    assert_true(weft_breakdown_advance(&tree, SIZE_MAX));
}

// Of the row that these letters lead to from the root.
static int64_t measure(const char *letters, weft_measure wanted) {
    uint32_t row = 0;
    for (; *letters; letters++) {
        const uint32_t parent = row;
        for (row++; tree.rows.items[row].parent != parent ||
                    *weft_catalog_name(tree.catalog, tree.rows.items[row].site) != *letters;) {
            assert_in_range(++row, 1, tree.rows.count - 1);
        }
    }
    return (int64_t)weft_breakdown_measure(&tree, row, wanted);
}

static void assert_four_walks(unsigned frames) {
    weft_stats stats;
    assert_int_equal(weft_stats_get("scene/walk", frames, &stats), 0);
    assert_int_equal(stats.last_calls, 10);
    assert_int_equal(stats.time.last_ns, 10 * MS);
    assert_int_equal(stats.time.average_ns, 10 * MS);
    assert_int_equal(stats.time.total_ns, 40 * MS);
    assert_int_equal(stats.self.total_ns, 40 * MS);
    assert_int_equal(stats.min_call_ns, MS);
    assert_int_equal(stats.time.call_ns, 5500000);
    assert_int_equal(stats.max_call_ns, 10 * MS);
}

static void a_zone_ten_deep_is_its_outermost_time_and_ten_calls(void **state) {
    (void)state;
    play_walks(false);
    assert_four_walks(4);
    assert_four_walks(WEFT_SINCE_RESET);
    const uint32_t site = weft_catalog_find_zone(live_history()->catalog, "scene/walk");
    assert_int_equal(weft_zone_in_frame(all_frames().snapshot, 2, site).time_ns, 10 * MS);
}

static void so_it_is_when_blocks_end_inside_it(void **state) {
    (void)state;
    play_walks(true);
    assert_four_walks(4);
}

static void so_it_is_in_a_capture_and_on_a_chosen_track(void **state) {
    (void)state;
    play_walks(true);
    weft_capture *capture = save_and_open();
    const char *tracks[] = {NULL, "*"};
    for (size_t i = 0; i < WEFT_COUNT_OF(tracks); i++) {
        const zone_summary found = summary_of(&capture->history, "scene/walk", tracks[i]);
        assert_int_equal(found.count, 40);
        assert_int_equal(found.total_ns, 40 * MS);
        assert_int_equal(found.self_ns, 40 * MS);
        assert_int_equal(found.call.average_ns, 5500000);
    }
    weft_capture_close(capture);
}

static void a_budget_above_its_outermost_time_holds(void **state) {
    (void)state;
    play_walks(false);
    const char *text = "return { version = 1, zone_ms = { ['scene/walk'] = 12 } }";
    weft_memory *memory = live_history()->memory;
    weft_limit_list limits = {0};
    weft_budget_check check = {0};
    assert_true(weft_budget_file_parse(memory, "b.lua", text, strlen(text), &limits));
    assert_true(weft_budgets_check(&check, memory, all_frames(), &limits));
    assert_int_equal((int64_t)check.results.items[0].value, 10 * MS);
    assert_int_equal(check.broken, 0);
    weft_budget_check_release(&check, memory);
    weft_array_release(memory, &limits);
}

static void zones_that_call_each_other_are_each_charged_once(void **state) {
    (void)state;
    nest("ababcab");
    nest("ba");
    weft_frame();
    assert_int_equal(stats_of("c/a").time.total_ns, 7 * MS + 1 * MS);
    assert_int_equal(stats_of("c/b").time.total_ns, 6 * MS + 2 * MS);
    assert_int_equal(stats_of("c/c").time.total_ns, 3 * MS);
    assert_int_equal(stats_of("c/a").calls, 4);
}

static void two_marks_of_one_name_are_one_zone(void **state) {
    (void)state;
    const uint32_t lines[][2] = {{1, 2}, {2, 1}, {3, 2}};
    for (size_t i = 0; i < WEFT_COUNT_OF(lines); i++) {
        const weft_zone outer = begin("a", lines[i][0]);
        const weft_zone inner = begin("a", lines[i][1]);
        spend(MS);
        weft_zone_end(inner);
        weft_zone_end(outer);
    }
    weft_frame();
    assert_int_equal(stats_of("c/a").time.total_ns, 3 * MS);
    assert_int_equal(stats_of("c/a").calls, 6);
}

static void begin_and_hold(void *zone) {
    *(weft_zone *)zone = begin("a", 1);
}

static void a_call_on_another_thread_is_not_recursion(void **state) {
    (void)state;
    weft_zone held;
    on_thread(0, begin_and_hold, &held);
    weft_collect();
    nest("ba");
    weft_frame();
    assert_int_equal(stats_of("c/a").time.total_ns, 2 * MS + 1 * MS);
}

// Each fiber is two deep in "a", and runs for 1 ms, waits for 1 ms, and runs for 1 ms more.
static void fibers_recurse_apart_and_are_suspended_once(void **state) {
    (void)state;
    const weft_fiber fibers[] = {weft_fiber_create("one", 0), weft_fiber_create("two", 0)};
    weft_zone outer[2], inner[2];
    for (int i = 0; i < 2; i++) {
        weft_fiber_enter(fibers[i]);
        outer[i] = begin("a", 1);
        inner[i] = begin("a", 1);
        spend(MS);
        weft_fiber_leave();
    }
    weft_frame();
    for (int i = 0; i < 2; i++) {
        weft_fiber_enter(fibers[i]);
        spend(MS);
        weft_zone_end(inner[i]);
        weft_zone_end(outer[i]);
        weft_fiber_leave();
        weft_fiber_destroy(fibers[i]);
    }
    weft_frame();
    assert_int_equal(stats_of("c/a").time.total_ns, 4 * MS);
    assert_int_equal(stats_of("c/a").suspended_ns, 2 * MS);
    assert_int_equal(stats_of("c/a").calls, 4);
}

// The calls last 5, 4, 3, 2 and 1 ms.
static void a_bottom_up_row_takes_only_the_outermost_of_its_calls(void **state) {
    (void)state;
    nest("baaaa");
    weft_frame();
    add_up((weft_breakdown_request){.shape = WEFT_BOTTOM_UP});
    assert_int_equal(measure("a", WEFT_MEASURE_TOTAL), 4 * MS);
    assert_int_equal(measure("a", WEFT_MEASURE_SELF), 4 * MS);
    assert_int_equal(measure("a", WEFT_MEASURE_CALLS), 4);
    assert_int_equal(measure("a", WEFT_MEASURE_CALL), 2500000);
    assert_int_equal(measure("ab", WEFT_MEASURE_TOTAL), 4 * MS);
    assert_int_equal(measure("aa", WEFT_MEASURE_TOTAL), 3 * MS);
    assert_int_equal(measure("aaa", WEFT_MEASURE_TOTAL), 2 * MS);
    assert_int_equal(measure("aab", WEFT_MEASURE_TOTAL), 3 * MS);
}

static void a_top_down_tree_has_a_row_for_each_depth(void **state) {
    (void)state;
    nest("aaa");
    weft_frame();
    add_up((weft_breakdown_request){.shape = WEFT_TOP_DOWN});
    assert_int_equal(measure("a", WEFT_MEASURE_TOTAL), 3 * MS);
    assert_int_equal(measure("aa", WEFT_MEASURE_TOTAL), 2 * MS);
    assert_int_equal(measure("aaa", WEFT_MEASURE_TOTAL), 1 * MS);
}

static void a_range_that_cuts_the_calls_charges_them_once(void **state) {
    (void)state;
    nest("aaaaa");
    weft_frame();
    add_up((weft_breakdown_request){.begin = 2 * MS, .end = 4 * MS});
    assert_int_equal(measure("ca", WEFT_MEASURE_TOTAL), 2 * MS);
}

static void time_off_the_cpu_is_charged_once(void **state) {
    (void)state;
    now = 0;
    fake_tracer_start((weft_system_config){0});
    trace_state(0, 0, WEFT_RUN_ON_CPU, 0);
    trace_state(0, 2 * MS, WEFT_RUN_PREEMPTED, 0);
    trace_state(0, 3 * MS, WEFT_RUN_ON_CPU, 0);
    nest("aaaa");
    weft_frame();
    assert_cpu_time("c/a", 3 * MS, MS, 0, 0);
}

#define TEST(test) cmocka_unit_test_setup_teardown(test, setup, teardown)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_zone_ten_deep_is_its_outermost_time_and_ten_calls),
        TEST(so_it_is_when_blocks_end_inside_it),
        TEST(so_it_is_in_a_capture_and_on_a_chosen_track),
        TEST(a_budget_above_its_outermost_time_holds),
        TEST(zones_that_call_each_other_are_each_charged_once),
        TEST(two_marks_of_one_name_are_one_zone),
        TEST(a_call_on_another_thread_is_not_recursion),
        TEST(fibers_recurse_apart_and_are_suspended_once),
        TEST(a_bottom_up_row_takes_only_the_outermost_of_its_calls),
        TEST(a_top_down_tree_has_a_row_for_each_depth),
        TEST(a_range_that_cuts_the_calls_charges_them_once),
        TRACED_TEST(time_off_the_cpu_is_charged_once),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
