// A gate passes only what it saw. Each case is judged live and again from its saved capture.
#include "reports/gate_report.h"
#include "script/budget_file.h"
#include "tests/profiler/support/captured.h"
#include "tests/profiler/support/scripted_gpu.h"

#include <weft/capture.h>

#define MS INT64_C(1000000)

static weft_memory memory;
static int64_t now;
static char printed[4096];

static int setup(void **state) {
    weft_memory_init(&memory, NULL, SIZE_MAX);
    now = 0;
    return scripted_setup(state);
}

static int teardown(void **state) {
    return atomic_load(&memory.used) ? -1 : scripted_teardown(state);
}

static void think(int64_t ms) {
    WEFT_ZONE("ai", "think");
    at(now += ms * MS);
}

// Frames in which "think" takes that long, and 1 ms more goes by.
static void play(int frames, int64_t ms) {
    for (int i = 0; i < frames; i++) {
        think(ms);
        at(now += MS);
        weft_frame();
    }
}

// `fields` is NULL for the recording's own budgets.
static weft_outcome judge(weft_gate_request request, const char *fields) {
    weft_limit_list limits = {0};
    char text[256];
    snprintf(text, sizeof text, "{ version = 1, %s }", fields ? fields : "");
    assert_true(weft_budget_file_parse(&memory, "b.lua", text, strlen(text), &limits));
    request.limits = fields ? &limits : NULL;
    weft_gate gate = {0};
    weft_buffer out = {.memory = &memory};
    assert_true(weft_gate_check(&gate, &memory, &request));
    weft_gate_print(&gate, &out);
    weft_text_copy(printed, sizeof printed, weft_buffer_text(&out));
    const weft_outcome outcome = gate.outcome;
    weft_buffer_release(&out);
    weft_gate_release(&gate, &memory);
    weft_array_release(&memory, &limits);
    return outcome;
}

static void assert_printed(const char *text) {
    if (!strstr(printed, text)) {
        fail_msg("\"%s\" is not in:\n%s", text, printed);
    }
}

static void assert_file_outcome(const char *path, weft_gate_request request, const char *fields,
                                weft_outcome outcome, const char *text) {
    for (int indexed = 0; indexed < 2; indexed++) {
        weft_capture *capture =
            weft_capture_open(path, (weft_capture_options){.most_loaded = (uint64_t)indexed});
        assert_non_null(capture);
        request.recording = &capture->recording;
        const weft_outcome judged = judge(request, fields);
        assert_printed(text);
        assert_int_equal(judged, outcome);
        weft_capture_close(capture);
    }
}

static void assert_saved_outcome(weft_gate_request request, const char *fields,
                                 weft_outcome outcome, const char *text) {
    assert_int_equal(weft_save(scratch("run.weft")), 0);
    assert_file_outcome(scratch("run.weft"), request, fields, outcome, text);
}

static void assert_outcome(weft_gate_request request, const char *fields, weft_outcome outcome,
                           const char *text) {
    assert_saved_outcome(request, fields, outcome, text);
    request.recording = live_recording();
    assert_int_equal(judge(request, fields), outcome);
    assert_printed(text);
}

#define ALL ((weft_gate_request){0})
#define FRAMES(first, last) ((weft_gate_request){.range = {first, (last) + 1}})
#define FRAMES_FROM(first) ((weft_gate_request){.range = {first}})
#define THINK_5 "zone_ms = { ['ai/think'] = 5 }"

static void there_are_three_outcomes(void **state) {
    (void)state;
    play(20, 1);
    assert_outcome(ALL, THINK_5, WEFT_PASSED, "Passed: 0 of 1 budgets broken in 19 frames");
    assert_outcome(ALL, "zone_ms = { ['ai/thnik'] = 5 }", WEFT_CANNOT_TELL, "NO MATCH  ai/thnik");
    play(1, 6);
    assert_outcome(ALL, THINK_5, WEFT_FAILED, "6.00 ms in frame 20");
    assert_outcome(ALL, "zone_ms = { ['ai/think'] = 5, ['ai/thnik'] = 5 }", WEFT_FAILED,
                   "Failed: 1 of 2 budgets broken, and 1 matched nothing");
}

static void an_open_zone_counts_once_it_is_past_its_limit(void **state) {
    (void)state;
    play(20, 1);
    WEFT_BEGIN(zone, "ai", "think");
    at(now += 5 * MS);
    assert_outcome(ALL, THINK_5, WEFT_PASSED, "0 of 19");
    at(now += 59995 * MS);
    assert_outcome(ALL, THINK_5, WEFT_FAILED, "60.0 s in frame 20, unfinished");
    assert_saved_outcome(ALL, "frame_ms = 33", WEFT_FAILED, "60.0 s in frame 20, unfinished");
    weft_hitch_excuse();
    assert_outcome(ALL, THINK_5, WEFT_PASSED, "0 of 19");
    WEFT_END(zone);
}

static void tidying_up_after_the_last_frame_is_no_slow_frame(void **state) {
    (void)state;
    WEFT_ZONE("game", "main");
    play(20, 1);
    at(now += 900 * MS);
    assert_outcome(ALL, "frame_ms = 33", WEFT_PASSED, "0 of 19");
}

static weft_zone reading;

static void begin_reading(void *unused) {
    (void)unused;
    reading = weft_zone_begin(&(weft_source){.channel = "io", .name = "read"});
}

static void end_reading(void *unused) {
    (void)unused;
    weft_zone_end(reading);
}

static void a_call_that_is_stuck_on_another_thread_is_broken(void **state) {
    (void)state;
    play(10, 1);
    on_thread(0, begin_reading, NULL);
    play(51, 1); // it fills frames 11 to 60, of 2 ms each
    assert_outcome(ALL, "zone_ms = { ['io/read'] = 100 }", WEFT_PASSED, "100 ms in frame 60");
    play(1, 1);
    assert_outcome(ALL, "zone_ms = { ['io/read'] = 100 }", WEFT_FAILED, "102 ms in frame 61");
    on_thread(0, end_reading, NULL);
    play(5, 1);
    assert_outcome(ALL, "zone_ms = { ['io/read'] = 100 }", WEFT_FAILED, "102 ms in frame 61");
}

static void frames_that_left_the_history_cannot_pass(void **state) {
    (void)state;
    scripted_teardown(state);
    scripted_start((weft_config){.memory_budget = 1 << 20});
    play(50, 1);
    play(1, 500);
    play(9949, 1);
    assert_outcome(ALL, THINK_5, WEFT_CANNOT_TELL, "had left the history.\nCannot tell");
    assert_printed("Not checked: frames 1-");
    assert_outcome(FRAMES_FROM(9900), THINK_5, WEFT_PASSED, "in 100 frames");
    assert_outcome(FRAMES_FROM(9900), "frame_ms = 1", WEFT_FAILED, "100 of 100");
}

static void frames_that_were_left_out_on_purpose_are_no_loss(void **state) {
    (void)state;
    play(30, 1);
    const char *path = scratch("part.weft");
    assert_int_equal(weft_capture_save_start(path, 20, 6), 0);
    assert_int_equal(weft_capture_save_wait(), 0);
    assert_file_outcome(path, ALL, THINK_5, WEFT_PASSED, "in 6 frames");
    assert_file_outcome(path, FRAMES(10, 27), THINK_5, WEFT_CANNOT_TELL,
                        "frames 10-19 were not saved; frames 26-27 are past the end");
}

static void a_run_that_ended_before_the_frames_asked_for_cannot_pass(void **state) {
    (void)state;
    play(30, 1);
    assert_outcome(FRAMES(10, 29), THINK_5, WEFT_PASSED, "in 20 frames");
    assert_outcome(FRAMES(10, 31), THINK_5, WEFT_CANNOT_TELL, "frame 31 is past the end");
}

static void a_frame_that_lost_events_cannot_pass_unless_it_is_excused(void **state) {
    (void)state;
    play(10, 1);
    weft_history_drop(live_history(), 1);
    weft_hitch_excuse();
    play(10, 1);
    assert_outcome(ALL, THINK_5, WEFT_PASSED, "in 18 frames");
    weft_history_drop(live_history(), 1);
    play(10, 1);
    assert_outcome(ALL, THINK_5, WEFT_CANNOT_TELL, "Not checked: frame 20 lost events.");
    assert_outcome(FRAMES(1, 19), THINK_5, WEFT_PASSED, "Passed");
}

static void a_channel_that_was_off_cannot_pass(void **state) {
    (void)state;
    weft_channel_enable("ai", false);
    think(1);
    weft_channel_enable("ai", true);
    play(10, 1);
    assert_outcome(ALL, THINK_5, WEFT_PASSED, "Passed");
    weft_channel_enable("a*", false);
    play(5, 500);
    weft_channel_enable("ai", true);
    play(10, 1);
    assert_outcome(ALL, THINK_5, WEFT_CANNOT_TELL, "frames 10-15 had its channel off");
    assert_outcome(ALL, "channel_ms = { ai = 5 }", WEFT_CANNOT_TELL, "frames 10-15 had its");
    assert_outcome(FRAMES_FROM(16), THINK_5, WEFT_PASSED, "Passed");
}

static void a_zone_that_was_muted_cannot_pass(void **state) {
    (void)state;
    { WEFT_ZONE("game", "menu"); }
    weft_zone_mute("menu", true);
    play(10, 1);
    assert_outcome(ALL, THINK_5 ", channel_ms = { ai = 5 }", WEFT_PASSED, "Passed");
    weft_zone_mute("*/th*", true);
    play(5, 500);
    weft_zone_mute("ai/think", false);
    play(10, 1);
    assert_outcome(ALL, THINK_5, WEFT_CANNOT_TELL, "frames 10-15 had its zone muted");
    assert_outcome(ALL, "zone_ms = { ['ai/*'] = 5 }", WEFT_CANNOT_TELL,
                   "frames 10-15 had its zone");
    assert_outcome(ALL, "channel_ms = { ai = 5 }", WEFT_CANNOT_TELL, "frames 10-15 had its zone");
    assert_outcome(FRAMES(11, 14), THINK_5, WEFT_CANNOT_TELL, "had its zone muted");
    assert_outcome(FRAMES_FROM(16), THINK_5, WEFT_PASSED, "Passed");
}

static void gpu_results_that_never_came_matter_only_to_the_gpus_budgets(void **state) {
    (void)state;
    const weft_gpu gpu = scripted_gpu_create("GPU");
    for (int frame = 0; frame < 10; frame++) {
        scripted_gpu_zone(gpu, "shadows", now, now + MS);
        play(1, 1);
        weft_gpu_poll(gpu);
    }
    atomic_store(&live_history()->gpu_pending_frame, 10);
    play(3, 1);
    assert_outcome(ALL, "gpu_ms = 5", WEFT_PASSED, "0 of 9");
    play(30, 1);
    assert_outcome(ALL, "gpu_ms = 5", WEFT_CANNOT_TELL, "lack GPU results");
    assert_outcome(ALL, "zone_ms = { ['gpu/shadows'] = 5 }", WEFT_CANNOT_TELL, "frames 10-");
    assert_outcome(ALL, THINK_5, WEFT_PASSED, "Passed");
    weft_gpu_destroy(gpu);
}

static void set_frame_budget(double ms) {
    assert_int_equal(weft_budgets_set(&(weft_budget){.limit = ms}, 1), 0);
}

static void each_section_is_judged_alone_and_keeps_its_own_budgets(void **state) {
    (void)state;
    weft_section("menu");
    set_frame_budget(3);
    for (int frame = 0; frame < 91; frame++) {
        at(now += 2 * MS);
        weft_frame();
    }
    weft_section("caverns");
    set_frame_budget(12);
    play(10, 9);
    // Mixed with the menu's, nine frames in ten would be within this.
    assert_outcome(ALL, "frame_ms = { p90 = 5 }", WEFT_FAILED, "Section \"caverns\", frames 91-");
    assert_outcome((weft_gate_request){.section = "menu"}, "frame_ms = { p90 = 5 }", WEFT_PASSED,
                   "in 90 frames");
    assert_outcome(ALL, "zone_ms = { ['ai/think'] = 9 }", WEFT_PASSED, "0 of 1 budgets");
    assert_outcome(ALL, NULL, WEFT_PASSED, "2.00 ms  3.00 ms");
    assert_printed("10.0 ms  12.0 ms");
}

static void budgets_set_in_a_sections_first_frame_are_its_own(void **state) {
    (void)state;
    weft_section("strict");
    set_frame_budget(5);
    play(20, 8);
    set_frame_budget(40);
    set_frame_budget(50);
    weft_section("lax");
    play(20, 8);
    assert_outcome((weft_gate_request){.section = "strict"}, NULL, WEFT_FAILED, "9.00 ms  5.00 ms");
    assert_outcome((weft_gate_request){.section = "lax"}, NULL, WEFT_PASSED, "9.00 ms  50.0 ms");
}

static void a_section_whose_earlier_visit_aged_out_cannot_pass(void **state) {
    scripted_teardown(state);
    scripted_start((weft_config){.memory_budget = 1 << 20});
    weft_section("cave");
    play(50, 50);
    weft_section("town");
    play(9900, 1);
    weft_section("cave");
    play(20, 1);
    weft_section("menu");
    play(20, 1);
    assert_outcome((weft_gate_request){.section = "cave"}, THINK_5, WEFT_CANNOT_TELL,
                   "Not checked: frames 1-49 had left the history.");
    assert_outcome((weft_gate_request){.section = "menu"}, THINK_5, WEFT_PASSED, "in 20 frames");
}

static void a_last_frame_that_hung_cannot_pass_unless_it_is_excused(void **state) {
    (void)state;
    WEFT_ZONE("game", "main");
    play(20, 1);
    at(now += 60000 * MS);
    assert_saved_outcome(ALL, "frame_ms = 33", WEFT_CANNOT_TELL, "frame 20 had not ended after");
    assert_saved_outcome((weft_gate_request){.range.end_frame = 20}, "frame_ms = 33", WEFT_PASSED,
                         "0 of 19");
    weft_hitch_excuse();
    assert_saved_outcome(ALL, "frame_ms = 33", WEFT_PASSED, "0 of 19");
}

#define GATE_TEST(test) cmocka_unit_test_setup_teardown(test, setup, teardown)

int main(void) {
    const struct CMUnitTest tests[] = {
        GATE_TEST(there_are_three_outcomes),
        GATE_TEST(an_open_zone_counts_once_it_is_past_its_limit),
        GATE_TEST(tidying_up_after_the_last_frame_is_no_slow_frame),
        GATE_TEST(a_call_that_is_stuck_on_another_thread_is_broken),
        GATE_TEST(frames_that_left_the_history_cannot_pass),
        GATE_TEST(frames_that_were_left_out_on_purpose_are_no_loss),
        GATE_TEST(a_run_that_ended_before_the_frames_asked_for_cannot_pass),
        GATE_TEST(a_frame_that_lost_events_cannot_pass_unless_it_is_excused),
        GATE_TEST(a_channel_that_was_off_cannot_pass),
        GATE_TEST(a_zone_that_was_muted_cannot_pass),
        GATE_TEST(gpu_results_that_never_came_matter_only_to_the_gpus_budgets),
        GATE_TEST(each_section_is_judged_alone_and_keeps_its_own_budgets),
        GATE_TEST(budgets_set_in_a_sections_first_frame_are_its_own),
        GATE_TEST(a_section_whose_earlier_visit_aged_out_cannot_pass),
        GATE_TEST(a_last_frame_that_hung_cannot_pass_unless_it_is_excused),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
