// Each kind of event, from its mark to the figures that its report gives.
#include "tests/profiler/support/scripted.h"

#include "query/call.h"
#include "reports/report.h"
#include "session/session.h"

#include <weft/explain.h>

#include <stdio.h>

static char rows[2048];

static void append_text(const char *text, const char *separator) {
    const size_t length = strlen(rows);
    snprintf(rows + length, sizeof rows - length, "%s%s", text, separator);
}

static bool append_row(weft_rows *to, const weft_cell *cell) {
    for (const weft_field *field = ((weft_report *)to->context)->fields; field->key;
         field++, cell++) {
        append_text(cell->kind == WEFT_CELL_TEXT ? cell->text : weft_cell_digits(cell).text,
                    field[1].key ? "|" : "\n");
    }
    return true;
}

// A report's own cells, between bars.
static const char *rows_in(const char *name, weft_range range) {
    weft_session *session = weft_session_hold();
    const weft_report_request request = {.report = weft_report_find(name),
                                         .recording = &session->recording,
                                         .range = range,
                                         .memory = &session->memory};
    const weft_report_fields fields = weft_report_fields_of(request.report);
    rows[0] = 0;
    const bool done = weft_report_add_rows(
        &request,
        &(weft_rows){.fields = fields.items, .put = append_row, .context = (void *)request.report});
    weft_session_let_go();
    assert_true(done);
    return rows;
}

static const char *rows_of(const char *name, uint64_t last_frames) {
    const uint64_t end = status_now().frame;
    return rows_in(name, (weft_range){.first_frame = end - last_frames, .end_frame = end});
}

static void counters_go_to_the_innermost_zone(void **state) {
    (void)state;
    for (int frame = 0; frame < 2; frame++) {
        WEFT_COUNT("draw calls", 1);
        WEFT_BEGIN(pass, "render", "pass");
        WEFT_COUNT("draw calls", 3);
        {
            WEFT_ZONE("render", "mesh");
            WEFT_COUNT("draw calls", 10);
        }
        WEFT_COUNT("draw calls", 4);
        WEFT_END(pass);
        weft_frame();
    }
    assert_string_equal(
        rows_of("counters", 2),
        "draw calls||2|1\ndraw calls|render/pass|14|7\ndraw calls|render/mesh|20|10\n");
}

static void a_frame_that_has_not_ended_does_not_thin_out_a_counters_average(void **state) {
    (void)state;
    for (int frame = 0; frame < 2; frame++) {
        WEFT_COUNT("draw calls", 6);
        weft_frame();
    }
    WEFT_COUNT("draw calls", 1);
    weft_collect();
    assert_string_equal(rows_in("counters", (weft_range){0}), "draw calls||13|6\n");
}

static void a_hitch_is_reported_after_its_frame_has_left_the_history(void **state) {
    (void)state;
    scripted_start((weft_config){.memory_budget = 1 << 20});
    weft_section("intro");
    at(7);
    weft_hitch_keep("boss");
    weft_frame();
    weft_section("caverns");
    while (!status_now().zones_aged_out) {
        { WEFT_ZONE("game", "update"); }
        weft_frame();
    }
    assert_string_equal(rows_in("hitches", (weft_range){0}),
                        "0|0|7|0|0|requested|1|boss|intro|0\n");
}

static void plots_and_frame_sets_are_summarised(void **state) {
    (void)state;
    const int values[] = {5, -2, 9, 4}, times[] = {10, 40, 80, 100};
    for (int i = 0; i < 4; i++) {
        at(times[i]);
        WEFT_PLOT_STYLED("heat", WEFT_WATTS | WEFT_STEP | 0xff0000, values[i]);
        WEFT_FRAME_SET("simulation");
        weft_frame();
    }
    assert_string_equal(rows_of("plots", 4), "heat|4|4|4|-2|9\n");
    assert_string_equal(rows_of("frame_sets", 4), "simulation|3|20|30|20|40\n");
}

static void marks_keep_their_text_zone_and_severity(void **state) {
    (void)state;
    weft_thread_name("T");
    WEFT_BEGIN(outer, "io", "load");
    WEFT_BEGIN(inner, "io", "read");
    at(5);
    WEFT_LABEL_ZONE(outer, "%s.dds", "rock");
    WEFT_VALUE(42);
    WEFT_END(inner);
    WEFT_LABEL_ZONE(inner, "too late");
    WEFT_MESSAGE_STYLED(WEFT_WARNING | 0x00ff00, "level %d", 3);
    WEFT_END(outer);
    WEFT_INSTANT("mine");
    WEFT_INSTANT_STYLED("everyone's", WEFT_PROCESS);
    weft_frame();
    assert_string_equal(
        rows_of("marks", 1),
        "0|5|T|io/load|label|rock.dds\n0|5|T|io/read|value|42\n"
        "0|5|T|io/load|warning|level 3\n0|5|T||instant|mine\n0|5|||instant|everyone's\n");
}

static void append_label(void *context, const weft_block *block, const weft_event *event) {
    (void)context;
    append_text(weft_event_text(block, event), ";");
}

static void a_label_belongs_to_one_call_even_at_equal_times(void **state) {
    (void)state;
    for (int i = 0; i < 100; i++) {
        WEFT_ZONE("io", "load");
        WEFT_LABEL("file %d", i);
    }
    weft_frame();
    weft_snapshot snapshot = {0};
    assert_true(weft_snapshot_pin(&snapshot, &weft_session_hold()->history, (weft_range){0}));
    const weft_whole_call call = weft_call_at(
        &snapshot, (weft_span_place){0, false, snapshot.blocks.items[0]->tracks[0].id, 1, 70});
    rows[0] = 0;
    weft_call_events(&snapshot, &call, append_label, NULL);
    weft_snapshot_release(&snapshot);
    weft_session_let_go();
    assert_string_equal(rows, "file 70;");
}

static weft_lock cache;
static weft_fiber holder;
static weft_zone holding;

static void take_in_fiber(void *unused) {
    (void)unused;
    weft_fiber_enter(holder);
    holding = weft_zone_begin(&(weft_source){.channel = "io", .name = "load"});
    weft_lock_acquired_at(cache, false, "../../streamer.c", 12);
    weft_fiber_leave();
}

static void release_in_fiber(void *unused) {
    (void)unused;
    weft_fiber_enter(holder);
    weft_lock_released(cache);
    weft_zone_end(holding);
    weft_fiber_destroy(holder);
}

static void a_lock_held_by_a_migrating_fiber_blocks_a_thread(void **state) {
    (void)state;
    cache = weft_lock_create("cache");
    holder = weft_fiber_create("Streamer", 0);
    weft_thread_name("Main");
    at(100);
    on_thread(0, take_in_fiber, NULL);
    weft_frame();
    WEFT_BEGIN(zone, "game", "animate");
    weft_lock_failed(cache);
    at(130);
    weft_lock_wait(cache);
    at(200);
    on_thread(1, release_in_fiber, NULL);
    at(205);
    weft_lock_acquired(cache);
    at(215);
    weft_lock_released(cache);
    WEFT_END(zone);
    weft_frame();
    assert_string_equal(rows_of("locks", 1), "cache|1|0|1|1|75|75|110|100|streamer.c:12\n");
    assert_string_equal(rows_of("blocked", 1),
                        "cache|70|Main|game/animate|Streamer|io/load|streamer.c:12\n");
    assert_int_equal(status_now().problems, 0);
}

static void read_for_a_while(void *unused) {
    (void)unused;
    weft_lock_wait(cache);
    at(30);
    weft_lock_acquired_at(cache, true, "reader.c", 2);
    at(35);
    weft_lock_released(cache);
}

static void readers_do_not_block_readers_nor_one_lock_its_namesake(void **state) {
    (void)state;
    cache = weft_lock_create("cache");
    const weft_lock namesake = weft_lock_create("cache");
    weft_lock_acquired_at(cache, true, "reader.c", 1);
    weft_lock_acquired(namesake);
    weft_lock_acquired(namesake);
    on_thread(0, read_for_a_while, NULL);
    at(40);
    weft_lock_released(namesake);
    weft_lock_released(namesake);
    at(50);
    weft_lock_released(cache);
    weft_lock_released(cache);
    weft_frame();
    assert_string_equal(rows_of("locks", 1), "cache|4|2|0|0|30|30|95|50|reader.c:1\n");
    assert_int_equal(problem_count("unmatched_release", "cache"), 1);
}

static void free_second(void *unused) {
    (void)unused;
    WEFT_ZONE("game", "tidy");
    WEFT_FREE("heap", 0x20);
}

static void memory_is_charged_to_the_zone_that_allocated_it(void **state) {
    (void)state;
    on_thread(0, free_second, NULL);
    at(1);
    {
        WEFT_ZONE("io", "load");
        WEFT_ALLOC("heap", 0x10, 100);
        WEFT_ALLOC("heap", 0x20, 500);
        WEFT_ALLOC("heap", NULL, 9);
        WEFT_ALLOC("video", 0x10, 7);
    }
    weft_frame();
    at(2);
    on_thread(0, free_second, NULL);
    at(3);
    WEFT_ALLOC("heap", 0x20, 30);
    WEFT_ALLOC("video", 0x10, 8);
    weft_frame();
    assert_string_equal(
        rows_of("memory", 1),
        "heap|*|130|2|600|1|30|1|500|exact\nheap|io/load|100|1|600|0|0|1|500|exact\n"
        "heap||30|1|30|1|30|0|0|exact\nvideo|*|8|1|8|1|8|0|0|exact\n"
        "video||8|1|8|1|8|0|0|exact\nvideo|io/load|0|0|7|0|0|0|0|exact\n");
    assert_string_equal(rows_of("allocations", 1),
                        "heap|io/load|0x10|100|1\nheap||0x20|30|3\nvideo||0x10|8|3\n");
    assert_int_equal(problem_count("unmatched_free", "heap"), 1);
    assert_int_equal(problem_count("repeated_alloc", "video"), 1);
}

static void allocations_past_the_ledgers_share_are_counted(void **state) {
    (void)state;
    scripted_start((weft_config){.memory_budget = 1 << 20});
    for (uintptr_t address = 1; address <= 8000; address++) {
        WEFT_ALLOC("heap", address, 1);
        if (address % 100 == 0) {
            weft_frame();
        }
    }
    // A fifth of the budget is 191 nodes: 185 full leaves, and 6 above them.
    assert_non_null(strstr(rows_of("memory", 1), "heap|*|5920|5920|5920|100|100|0|0|partial\n"));
    assert_int_equal(problem_count("ledger_full", "heap"), 8000 - 5920);
}

static weft_job jobs[2];
static weft_flow request;

static void run_jobs(void *unused) {
    (void)unused;
    weft_thread_name("Worker");
    for (int i = 0; i < 2; i++) {
        at(30 + 40 * i);
        const weft_zone started = weft_job_start(jobs[i]);
        weft_flow_end(request);
        at(60 + 40 * i);
        weft_job_finish(started, jobs[i]);
    }
}

static void jobs_and_flows_link_threads(void **state) {
    (void)state;
    weft_thread_name("Main");
    WEFT_BEGIN(zone, "game", "update");
    at(10);
    jobs[0] = weft_job_submit("animate");
    jobs[1] = weft_job_submit("animate");
    request = weft_flow_begin("request");
    weft_flow_begin("never taken up");
    const weft_zone waiting = weft_job_wait_begin();
    on_thread(0, run_jobs, NULL);
    at(105);
    weft_job_wait_end(waiting, jobs[1]);
    WEFT_END(zone);
    weft_frame();
    assert_string_equal(rows_of("jobs", 1), "animate|2|1|80|60|60\n");
    assert_string_equal(
        rows_of("flows", 1),
        "request|Main|game/update|Worker|jobs/animate|20\n"
        "request|Main|game/update|Worker|jobs/animate|60\nnever taken up|Main|game/update|||0\n");
    assert_int_equal(stats_of("jobs/wait for jobs").time.total_ns, 95);
}

static void name_track(void *name) {
    weft_thread_name(name);
    weft_thread_group(*(char *)name == 'A' ? 2 : 1);
    WEFT_ZONE("c", "z");
}

static void lanes_go_by_group_then_by_name_with_numbers_in_order(void **state) {
    (void)state;
    on_thread(0, name_track, "Audio");
    on_thread(1, name_track, "W 10");
    on_thread(2, name_track, "W 9");
    weft_frame();
    assert_string_equal(frame_text(0), "W 9:0 z 0-0;W 10:0 z 0-0;Audio:0 z 0-0;");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(counters_go_to_the_innermost_zone),
        SCRIPTED_TEST(a_frame_that_has_not_ended_does_not_thin_out_a_counters_average),
        SCRIPTED_TEST_OWN_START(a_hitch_is_reported_after_its_frame_has_left_the_history),
        SCRIPTED_TEST(plots_and_frame_sets_are_summarised),
        SCRIPTED_TEST(marks_keep_their_text_zone_and_severity),
        SCRIPTED_TEST(a_label_belongs_to_one_call_even_at_equal_times),
        SCRIPTED_TEST(a_lock_held_by_a_migrating_fiber_blocks_a_thread),
        SCRIPTED_TEST(readers_do_not_block_readers_nor_one_lock_its_namesake),
        SCRIPTED_TEST(memory_is_charged_to_the_zone_that_allocated_it),
        SCRIPTED_TEST_OWN_START(allocations_past_the_ledgers_share_are_counted),
        SCRIPTED_TEST(jobs_and_flows_link_threads),
        SCRIPTED_TEST(lanes_go_by_group_then_by_name_with_numbers_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
