// Slow periods: since when, and which zone; live and from captures; with vsync and without.
#include "tests/profiler/support/paced.h"

#include "reports/report.h"

#include <weft/capture.h>

#define MS INT64_C(1000000)
#define MINUTE UINT64_C(3600) // in frames

static uint64_t onset, recovery, spike_frame;
static double slow_ms, spike_ms, ms_a_frame;
static weft_hitch listed[WEFT_MAX_HITCHES];

static size_t list(void) {
    return weft_hitch_list(listed, WEFT_MAX_HITCHES);
}

static void start(uint64_t seed, bool vsync, size_t memory_budget) {
    paced_start(seed, vsync, memory_budget);
    onset = 200;
    recovery = spike_frame = UINT64_MAX;
    slow_ms = 25;
}

static const weft_findings *assert_told(uint64_t frame, weft_period_kind kind, const char *zone) {
    const weft_findings *found = paced_explain_everywhere(frame);
    if (found->period.kind != kind || found->verdict != WEFT_VERDICT_FOUND ||
        strcmp(found->causes->name, zone) != 0) {
        fail_msg("expected a %s and %s, but:\n%s", weft_period_kind_name(kind), zone, paced_text());
    }
    return found;
}

static void assert_says(const char *words) {
    if (!strstr(paced_text(), words)) {
        fail_msg("\"%s\" is not in:\n%s", words, paced_text());
    }
}

static void smoke(uint64_t frame) {
    PACED_ZONE("fx", "smoke", frame >= onset && frame < recovery ? slow_ms : 7);
    PACED_ZONE("ai", "think", frame == spike_frame ? spike_ms : 1);
}

static void a_step_is_one_entry_from_its_first_frame_wherever_it_falls(void **state) {
    for (uint64_t run = 0; run < 16; run++) {
        start(run, run < 8, 0);
        onset = 20 + run;
        paced_play(65, smoke);
        const weft_findings *found = assert_told(WEFT_WORST_FRAME, WEFT_PERIOD_STEP, "smoke");
        assert_int_equal(found->period.first_frame, onset);
        assert_int_equal(found->period.last_frame, 64);
        assert_int_equal(list(), 1);
        assert_int_equal(listed[0].frame, onset);
        assert_told(onset, WEFT_PERIOD_STEP, "smoke");
        assert_int_equal(paced_explain(live_recording(), onset - 1)->period.kind, WEFT_PERIOD_NONE);
        assert_int_equal(scripted_teardown(state), 0);
    }
}

static void a_step_says_since_when(void **state) {
    (void)state;
    start(1, true, 0);
    paced_play(601, smoke);
    const weft_findings *found = assert_told(WEFT_WORST_FRAME, WEFT_PERIOD_STEP, "smoke");
    assert_says("Frames have taken 33.3 ms in place of 16.7 ms since frame 200, 13.3 s earlier.");
    assert_int_equal(found->median_ns, VSYNC_NS);
    assert_in_range(found->causes->extra_ns, 17 * MS, 19 * MS);
    assert_int_equal(list(), 1);
    assert_int_equal(listed[0].slow_frames, 401);
    assert_string_equal(listed[0].text, "frames went from 16.7 ms to 33.3 ms");
    assert_int_equal(assert_told(400, WEFT_PERIOD_STEP, "smoke")->ago_ns, 400 * VSYNC_NS);
}

static void a_step_too_small_for_a_hitch_is_found_and_not_listed(void **state) {
    (void)state;
    start(1, false, 0);
    slow_ms = 10;
    paced_play(900, smoke);
    assert_int_equal(assert_told(WEFT_WORST_FRAME, WEFT_PERIOD_STEP, "smoke")->period.first_frame,
                     200);
    assert_int_equal(list(), 0);
}

static void a_step_over_the_threshold_is_one_entry_too(void **state) {
    (void)state;
    start(1, true, 0);
    assert_int_equal(weft_hitch_configure(&(weft_hitch_config){.threshold_ms = 20}), 0);
    paced_play(600, smoke);
    assert_int_equal(list(), 1);
    assert_int_equal(listed[0].frame, 200);
    assert_int_equal(listed[0].reason, WEFT_HITCH_THRESHOLD);
}

static void a_bump_that_costs_a_vsync_belongs_to_the_plateau(void **state) {
    for (uint64_t run = 0; run < 8; run++) {
        start(run, true, 0);
        recovery = 500 + run;
        slow_ms = 29;
        spike_frame = 400;
        spike_ms = 5;
        paced_play(600, smoke);
        const weft_findings *found = assert_told(WEFT_WORST_FRAME, WEFT_PERIOD_PLATEAU, "smoke");
        assert_int_equal(found->period.first_frame, 200);
        assert_int_equal(found->period.last_frame, recovery - 1);
        assert_string_equal(assert_told(400, WEFT_PERIOD_PLATEAU, "smoke")->causes[1].name,
                            "think");
        assert_int_equal(paced_explain(live_recording(), recovery)->median_ns, VSYNC_NS);
        assert_int_equal(list(), 1);
        assert_int_equal(listed[0].slow_frames, recovery - 200);
        assert_int_equal(scripted_teardown(state), 0);
    }
}

static void a_spike_on_top_is_explained_as_itself(void **state) {
    const uint64_t spike_frames[] = {210, 228, 400};
    for (uint64_t run = 0; run < 6; run++) {
        start(run, run % 2, 0);
        spike_frame = spike_frames[run / 2];
        spike_ms = 60;
        paced_play(450, smoke);
        const weft_findings *found = assert_told(WEFT_WORST_FRAME, WEFT_PERIOD_STEP, "think");
        assert_int_equal(found->frame, spike_frame);
        assert_in_range(found->median_ns, 27 * MS, 34 * MS);
        assert_says("This is a spike on top of a slow period");
        assert_says(", because of fx/smoke.");
        assert_int_equal(list(), 2);
        assert_int_equal(scripted_teardown(state), 0);
    }
}

static void a_hitch_just_before_a_step_is_compared_with_its_own_side(void **state) {
    (void)state;
    start(1, true, 0);
    onset = 40;
    spike_frame = 30;
    spike_ms = 15;
    paced_play(600, smoke);
    assert_int_equal(assert_told(30, WEFT_PERIOD_NONE, "think")->median_ns, VSYNC_NS);
}

static void two_steps(uint64_t frame) {
    smoke(frame);
    PACED_ZONE("audio", "reverb", frame >= 400 && frame < 600 ? 18 : 1);
}

static void a_step_on_a_step_is_its_own(void **state) {
    (void)state;
    start(1, true, 0);
    paced_play(800, two_steps);
    const weft_findings *found = assert_told(500, WEFT_PERIOD_PLATEAU, "reverb");
    assert_int_equal(found->period.first_frame, 400);
    assert_int_equal(found->period.last_frame, 599);
    assert_int_equal(assert_told(700, WEFT_PERIOD_STEP, "smoke")->period.first_frame, 200);
}

static void the_report_lists_them_in_order(void **state) {
    (void)state;
    start(1, true, 0);
    paced_play(800, two_steps);
    weft_buffer out = {.memory = live_history()->memory};
    const weft_report_request request = {
        .report = &weft_report_slow_periods, .recording = live_recording(), .memory = out.memory};
    weft_rows rows = weft_rows_as_csv(weft_report_slow_periods.fields, &out);
    assert_true(weft_report_add_rows(&request, &rows));
    const char *step =
        strstr(weft_buffer_text(&out), "\"step\",200,799,3333333400,1,16666667,33333334,0,");
    assert_non_null(step);
    assert_non_null(strstr(step, "\"plateau\",400,599,10000000200,0,33333334,50000001,0,"));
    assert_int_equal(rows.count, 2);
    weft_buffer_release(&out);
}

static void leak(uint64_t frame) {
    PACED_ZONE("game", "leaky list", frame > onset ? (double)(frame - onset) * ms_a_frame : 0);
}

static void a_rise_is_one_period_however_many_vsyncs_it_crosses(void **state) {
    const double rates[] = {0.4, 0.06, 0.01};
    for (uint64_t run = 0; run < 12; run++) {
        start(run, run % 2, 0);
        onset = run % 4 < 2 ? 0 : 300;
        ms_a_frame = rates[run / 4];
        paced_play(onset + (uint64_t)(36 / ms_a_frame), leak);
        const weft_findings *found = assert_told(WEFT_WORST_FRAME, WEFT_PERIOD_RISE, "leaky list");
        assert_in_range(found->period.first_frame, onset - onset / 30,
                        onset + 10 + (uint64_t)(0.4 / ms_a_frame));
        assert_says("Frames have slowed gradually from");
        assert_told(game.frame - game.frame / 10, WEFT_PERIOD_RISE, "leaky list");
        assert_int_equal(paced_period_count(), 1);
        assert_int_equal(scripted_teardown(state), 0);
    }
}

static void a_step_is_still_explained_when_its_start_has_aged_out(void **state) {
    (void)state;
    start(1, true, 2 << 20);
    paced_play(200 + 10 * MINUTE + 1, smoke);
    assert_true(weft_recording_extent(live_recording()).first_frame > 5 * MINUTE);
    assert_told(WEFT_WORST_FRAME, WEFT_PERIOD_STEP, "smoke");
    assert_says("since frame 200, 20 minutes earlier.");
    assert_int_equal(list(), 1);
}

static void leak_and_save(uint64_t frame) {
    leak(frame);
    if (frame % (5 * MINUTE) == 100) {
        weft_hitch_excuse();
        PACED_ZONE("io", "save", 300);
    }
}

static void a_rise_over_an_hour_is_found_through_excused_saves(void **state) {
    for (int vsync = 0; vsync < 2; vsync++) {
        start(1, vsync, 2 << 20);
        onset = 5 * MINUTE;
        ms_a_frame = 20.0 / (double)(60 * MINUTE);
        paced_play(65 * MINUTE, leak_and_save);
        const weft_findings *found = paced_explain_everywhere(game.frame - 1);
        assert_int_equal(found->period.kind, WEFT_PERIOD_RISE);
        assert_in_range(found->period.first_frame, onset, onset + 2 * MINUTE);
        assert_string_equal(found->causes->name, "leaky list");
        assert_in_range(found->causes->extra_ns, 19 * MS, 21 * MS);
        const uint64_t read = live_history()->blocks_read;
        assert_int_equal(paced_explain(live_recording(), WEFT_WORST_FRAME)->period.kind,
                         WEFT_PERIOD_RISE);
        assert_in_range(live_history()->blocks_read - read, 1, 1500);
        assert_int_equal(scripted_teardown(state), 0);
    }
}

static void with_no_frames_from_before_it_is_never_called_usual(void **state) {
    (void)state;
    start(1, true, 2 << 20);
    assert_int_equal(weft_hitch_configure(&(weft_hitch_config){.memory_budget = 1}), 0);
    paced_play(3 * MINUTE, smoke);
    const weft_findings *found = paced_explain_everywhere(WEFT_WORST_FRAME);
    assert_int_equal(found->period.kind, WEFT_PERIOD_STEP);
    assert_int_equal(found->verdict, WEFT_VERDICT_NO_BASELINE);
    assert_string_equal(found->causes->name, "smoke");
}

static void a_capture_that_lists_nothing_has_the_same_periods(void **state) {
    (void)state;
    start(1, true, 0);
    paced_play(800, two_steps);
    weft_capture *plain = save_and_open();
    plain->keeper.hitches.count = plain->keeper.periods.count = 0;
    assert_true(weft_capture_find_hitches(plain));
    assert_int_equal(plain->keeper.hitches.count, list());
    assert_int_equal(plain->keeper.periods.count, 2);
    for (uint64_t frame = 300; frame <= 700; frame += 200) {
        const weft_period live = paced_explain(live_recording(), frame)->period;
        const weft_findings *found = paced_explain(&plain->recording, frame);
        assert_int_equal(found->period.kind, live.kind);
        assert_int_equal(found->period.first_frame, live.first_frame);
        assert_int_equal(found->period.last_frame, live.last_frame);
        assert_string_equal(found->causes->name, frame == 500 ? "reverb" : "smoke");
    }
    weft_capture_close(plain);
}

static void stream_level(uint64_t frame) {
    PACED_ZONE("ai", "think", frame == spike_frame ? spike_ms : 1);
    if (frame == 399) {
        PACED_ZONE("io", "parse", 40);
    } else if (frame == 400) {
        PACED_ZONE("game", "instantiate", slow_ms);
    } else if (frame == 401) {
        PACED_ZONE("render", "upload", 40);
    }
}

static void a_hitch_of_three_frames_is_told_from_its_first_cause(void **state) {
    for (int vsync = 0; vsync < 2; vsync++) {
        start(1, vsync, 0);
        slow_ms = 55;
        paced_play(600, stream_level);
        assert_int_equal(assert_told(WEFT_WORST_FRAME, WEFT_PERIOD_BURST, "parse")->frame, 399);
        const weft_findings *found = assert_told(401, WEFT_PERIOD_BURST, "upload");
        assert_says("Frames 399 to 401 are one hitch of ");
        assert_says("It began with io/parse (+");
        assert_int_equal(found->story.cause_count, 3);
        assert_string_equal(found->story.causes[1].name, "instantiate");
        assert_int_equal(list(), 1);
        assert_int_equal(scripted_teardown(state), 0);
    }
}

static void a_small_hitch_just_before_a_stall_is_not_taken_for_its_cause(void **state) {
    (void)state;
    start(1, true, 0);
    slow_ms = 400;
    paced_play(600, stream_level);
    assert_int_equal(assert_told(WEFT_WORST_FRAME, WEFT_PERIOD_NONE, "instantiate")->frame, 400);
}

static int64_t simulated_ns;

static void fixed_steps(uint64_t frame) {
    simulated_ns = frame ? simulated_ns : 0;
    for (const int64_t due = game.now; simulated_ns + VSYNC_NS <= due; simulated_ns += VSYNC_NS) {
        WEFT_ZONE("physics", "fixed step");
        PACED_ZONE("physics", "solve", slow_ms);
    }
    if (frame == onset) {
        PACED_ZONE("io", "load sound", 60);
    }
}

// With steps of 13 ms it never recovers.
static void a_spiral_is_told_from_the_frame_that_began_it(void **state) {
    for (uint64_t run = 0; run < 16; run++) {
        start(run, true, 0);
        onset = 392 + run / 2;
        slow_ms = run % 2 ? 13 : 5;
        paced_play(600, fixed_steps);
        assert_int_equal(assert_told(WEFT_WORST_FRAME, WEFT_PERIOD_SPIRAL, "load sound")->frame,
                         onset);
        const weft_findings *found = paced_explain_everywhere(run % 2 ? 590 : onset + 1);
        assert_int_equal(found->period.kind, WEFT_PERIOD_SPIRAL);
        assert_int_equal(found->period.first_frame, onset);
        assert_says("It began with io/load sound (+");
        assert_says("later frames only catch up, with more calls of physics/fixed step.");
        assert_int_equal(list(), 1);
        assert_int_equal(scripted_teardown(state), 0);
    }
}

static void a_spiral_keeps_its_first_cause_when_that_has_aged_out(void **state) {
    (void)state;
    start(1, true, 2 << 20);
    slow_ms = 13;
    paced_play(3 * MINUTE, fixed_steps);
    assert_int_equal(paced_explain_everywhere(WEFT_WORST_FRAME)->period.kind, WEFT_PERIOD_SPIRAL);
    assert_says("It began with io/load sound (+");
}

static void crowd(uint64_t frame) {
    for (int i = 0; i < (frame >= onset ? 25 : 5); i++) {
        PACED_ZONE("game", "npc", 1);
    }
}

static void smoke_over_fixed_steps(uint64_t frame) {
    fixed_steps(frame);
    PACED_ZONE("fx", "smoke", frame >= onset ? 25 : 1);
}

static void more_calls_alone_make_no_spiral(void **state) {
    start(1, true, 0);
    paced_play(400, crowd);
    assert_told(WEFT_WORST_FRAME, WEFT_PERIOD_STEP, "npc");
    assert_int_equal(scripted_teardown(state), 0);
    start(1, true, 0);
    slow_ms = 1;
    paced_play(400, smoke_over_fixed_steps);
    assert_told(390, WEFT_PERIOD_STEP, "smoke");
}

static int64_t next_save_ns;

static void collect_and_save(uint64_t frame) {
    PACED_ZONE("ai", "think", frame == spike_frame ? spike_ms : 2 + 8 * paced_random());
    if (frame % 60 == 40) {
        PACED_ZONE("script", "gc", 25);
    }
    next_save_ns = frame ? next_save_ns : 7000 * MS;
    if (game.now >= next_save_ns && frame % 60 != 40) {
        next_save_ns = game.now + 7000 * MS;
        PACED_ZONE("io", "save", 150);
    }
}

static void hitches_come_every_so_many_frames_or_seconds(void **state) {
    (void)state;
    start(1, false, 0);
    spike_frame = 1234;
    spike_ms = 30;
    paced_play(2 * MINUTE, collect_and_save);
    const weft_findings *found = assert_told(100, WEFT_PERIOD_PERIODIC, "gc");
    assert_says("A hitch of about this size has come every 60 frames (");
    assert_int_equal(found->period.first_frame, 40);
    assert_int_equal(found->period.last_frame, 2 * MINUTE - 20);
    found = assert_told(WEFT_WORST_FRAME, WEFT_PERIOD_PERIODIC, "save");
    assert_in_range(weft_period_every_ns(&found->period), 7000 * MS, 7020 * MS);
    assert_false(found->period.by_frames);
    assert_told(1234, WEFT_PERIOD_NONE, "think");
}

static double miss_share;

static void noise(uint64_t frame) {
    (void)frame;
    PACED_ZONE("ai", "think", 8);
    if (paced_random() < miss_share) {
        PACED_ZONE("script", "gc", 15);
    }
}

static void noise_makes_no_period(void **state) {
    const double shares[] = {0, 0.002, 0.01, 0.03, 0.1, 0.5};
    int bad = 0;
    for (uint64_t seed = 0; seed < 120; seed++) {
        start(seed, seed % 2, 2 << 20);
        game.jitter = 0.1 * (double)(seed / 2 % 5);
        miss_share = shares[seed / 10 % WEFT_COUNT_OF(shares)];
        paced_play(MINUTE, noise);
        if (paced_period_count()) {
            const weft_period *p = live_recording()->keeper->periods.items;
            printf("seed %d share %g jitter %g: %s %d-%d n=%d\n", (int)seed, miss_share,
                   game.jitter, weft_period_kind_name(p->kind), (int)p->first_frame,
                   (int)p->last_frame, (int)p->hitches);
            bad++;
        }
        assert_int_equal(scripted_teardown(state), 0);
    }
    assert_int_equal(bad, 0);
}

static void load_levels(uint64_t frame) {
    const uint64_t level = frame / 333;
    if (frame % 333 == 0 && level % 3 == 1) {
        weft_section("level");
    } else if (frame % 333 < (level % 3 ? 1 : 20) && level % 3 != 1) {
        weft_hitch_excuse();
        PACED_ZONE("io", "load", 200);
    }
    PACED_ZONE("ai", "think", 8 + 17 * (double)level);
}

static void level_changes_and_excused_loads_make_no_period(void **state) {
    for (uint64_t seed = 0; seed < 4; seed++) {
        start(seed, seed % 2, 0);
        paced_play(7 * UINT64_C(333), load_levels);
        assert_int_equal(paced_period_count(), 0);
        assert_int_equal(list(), 0);
        assert_int_equal(scripted_teardown(state), 0);
    }
}

static void after_three_level_changes_f4_stays_in_this_level(void **state) {
    (void)state;
    start(1, true, 0);
    spike_frame = 100;
    spike_ms = 90;
    recovery = 300;
    weft_section("caverns");
    paced_play(300, smoke);
    for (int level = 0; level < 3; level++) {
        weft_section(level == 2 ? "harbour" : "forest");
        paced_play(100, smoke);
    }
    assert_string_equal(paced_explain(live_recording(), WEFT_WORST_FRAME)->section, "harbour");
    const weft_findings *found = assert_told(100, WEFT_PERIOD_NONE, "think");
    assert_string_equal(found->section, "caverns");
    assert_int_equal(found->ago_ns, (499 + 100) * VSYNC_NS);
    assert_told(250, WEFT_PERIOD_STEP, "smoke");
    assert_says("Frames took 33.3 ms in place of 16.7 ms from frame 200 to frame 299, for 3.33 s.");
}

static void with_no_hitch_f4_finds_the_slowest_without_reading_the_history(void **state) {
    (void)state;
    start(1, false, 8 << 20);
    onset = UINT64_MAX;
    for (int round = 0; round < 2; round++) {
        spike_frame = game.frame + (round ? 7 * MINUTE : 100);
        spike_ms = round ? 4 : 8; // the first has left the history by the second's turn
        paced_play(round ? 7 * MINUTE + 2000 : 5000, smoke);
        const uint64_t read = live_history()->blocks_read;
        assert_int_equal(paced_explain(live_recording(), WEFT_WORST_FRAME)->frame, spike_frame);
        assert_in_range(live_history()->blocks_read - read, 1, 1500);
    }
    assert_int_equal(list(), 0);
}

static void running_out_of_memory_gives_an_error_or_the_answer(void **state) {
    (void)state;
    start(1, true, 2 << 20);
    slow_ms = 13;
    paced_play(2 * MINUTE, fixed_steps);
    int failures = 0;
    for (size_t failure = 1; failure < 120; failure++) {
        weft_explanation explanation;
        heap.fail_from = heap.fail_to = heap.allocations + failure;
        if (weft_explain(WEFT_WORST_FRAME, &explanation, NULL, 0) == 0) {
            assert_non_null(strstr(explanation.text, "io/load sound"));
        } else {
            assert_last_error_has("out of memory");
            failures++;
        }
    }
    heap.fail_from = heap.fail_to = 0;
    assert_true(failures > 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST_OWN_START(a_step_is_one_entry_from_its_first_frame_wherever_it_falls),
        SCRIPTED_TEST_OWN_START(a_step_says_since_when),
        SCRIPTED_TEST_OWN_START(a_step_too_small_for_a_hitch_is_found_and_not_listed),
        SCRIPTED_TEST_OWN_START(a_step_over_the_threshold_is_one_entry_too),
        SCRIPTED_TEST_OWN_START(a_bump_that_costs_a_vsync_belongs_to_the_plateau),
        SCRIPTED_TEST_OWN_START(a_spike_on_top_is_explained_as_itself),
        SCRIPTED_TEST_OWN_START(a_hitch_just_before_a_step_is_compared_with_its_own_side),
        SCRIPTED_TEST_OWN_START(a_step_on_a_step_is_its_own),
        SCRIPTED_TEST_OWN_START(the_report_lists_them_in_order),
        SCRIPTED_TEST_OWN_START(a_rise_is_one_period_however_many_vsyncs_it_crosses),
        SCRIPTED_TEST_OWN_START(a_step_is_still_explained_when_its_start_has_aged_out),
        SCRIPTED_TEST_OWN_START(a_rise_over_an_hour_is_found_through_excused_saves),
        SCRIPTED_TEST_OWN_START(with_no_frames_from_before_it_is_never_called_usual),
        SCRIPTED_TEST_OWN_START(a_capture_that_lists_nothing_has_the_same_periods),
        SCRIPTED_TEST_OWN_START(a_hitch_of_three_frames_is_told_from_its_first_cause),
        SCRIPTED_TEST_OWN_START(a_small_hitch_just_before_a_stall_is_not_taken_for_its_cause),
        SCRIPTED_TEST_OWN_START(a_spiral_is_told_from_the_frame_that_began_it),
        SCRIPTED_TEST_OWN_START(a_spiral_keeps_its_first_cause_when_that_has_aged_out),
        SCRIPTED_TEST_OWN_START(more_calls_alone_make_no_spiral),
        SCRIPTED_TEST_OWN_START(hitches_come_every_so_many_frames_or_seconds),
        SCRIPTED_TEST_OWN_START(noise_makes_no_period),
        SCRIPTED_TEST_OWN_START(level_changes_and_excused_loads_make_no_period),
        SCRIPTED_TEST_OWN_START(after_three_level_changes_f4_stays_in_this_level),
        SCRIPTED_TEST_OWN_START(with_no_hitch_f4_finds_the_slowest_without_reading_the_history),
        SCRIPTED_TEST_OWN_START(running_out_of_memory_gives_an_error_or_the_answer),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
