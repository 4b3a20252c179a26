// Comparing runs: verdicts and figures that are worked out by hand.
#include "recording/compared_details.h"
#include "tests/profiler/support/compared.h"
#include "tests/profiler/support/scripted.h"

#include <weft/explain.h>

#include <math.h>

static void critical_values_match_the_printed_tables(void **state) {
    (void)state;
    static const double table[][3] = {{1, 0.05, 12.706}, {2, 0.05, 4.303},   {5, 0.01, 4.032},
                                      {10, 0.05, 2.228}, {15, 0.001, 4.073}, {30, 0.001, 3.646}};
    for (size_t i = 0; i < WEFT_COUNT_OF(table); i++) {
        assert_float_equal(weft_student_critical((unsigned)table[i][0], table[i][1]), table[i][2],
                           0.001);
    }
}

static void record_steady_run(weft_profile *out, bool second, int frames) {
    start_run();
    for (int frame = 0; frame < frames; frame++) {
        // The order differs too, so that only names can match the zones.
        run_zone(second ? "added" : "same", 1 * MS, 0);
        run_zone(second ? "same" : "removed", 1 * MS, 0);
        run_zone("slower", second ? 3 * MS : 2 * MS, 0);
        run_zone("faster", second ? 1 * MS : 4 * MS, 0);
        run_zone("slight", second ? 1040000 : 1 * MS, 0);
        run_zone("tiny", second ? 900 : 100, 0);
        run_zone("hitched", second && frame == 7 ? 90 * MS : 1 * MS, 0);
        run_zone("vsync", second ? 9 * MS : 1 * MS, WEFT_IDLE);
        if (frame == 20) {
            run_zone("rare", 40 * MS, 0);
        }
        weft_frame();
    }
    run_zone("load", 900 * MS, 0);
    weft_hitch_excuse();
    weft_frame();
    finish_run(out, 0);
}

static void zones_match_by_name_and_each_gets_its_verdict(void **state) {
    (void)state;
    record_steady_run(runs_before, false, 40);
    record_steady_run(runs_after, true, 80);
    compare_runs(1, 1, 5);
    static const char *const verdicts[][2] = {
        {"slower", "slower"},    {"faster", "faster"},  {"added", "new"}, {"removed", "vanished"},
        {"same", "same"},        {"slight", "same"},    {"tiny", "same"}, {"hitched", "same"},
        {"rare", "cannot tell"}, {"vsync", "unjudged"},
    };
    assert_int_equal(comparison.zones.count, WEFT_COUNT_OF(verdicts));
    for (size_t i = 0; i < WEFT_COUNT_OF(verdicts); i++) {
        assert_string_equal(weft_shift_name(delta_of(verdicts[i][0])->shift), verdicts[i][1]);
    }
    assert_string_equal(weft_delta_percent(delta_of("faster")).text, "-75.0%");
    assert_int_equal((int64_t)delta_of("hitched")->ns[1], 1 * MS);
    assert_int_equal((int64_t)delta_of("hitched")->self_ns[1], 1 * MS);
    assert_int_equal((int64_t)delta_of("rare")->ns[0], 1 * MS);
    assert_int_equal(comparison.frame.shift, WEFT_SHIFT_SLOWER);
    assert_int_equal(comparison.gpu.shift, WEFT_SHIFT_UNJUDGED);
    compare_runs(1, 1, 3);
    assert_int_equal(delta_of("slight")->shift, WEFT_SHIFT_SLOWER);
    record_steady_run(runs_after, true, 9);
    compare_runs(1, 1, 5);
    assert_int_equal(delta_of("slower")->shift, WEFT_SHIFT_UNJUDGED);
    assert_int_equal(weft_comparison_outcome_of(&comparison), WEFT_CANNOT_TELL);
}

// Frame `at` of a scene that is five times as heavy from frame 150 on.
static double step_ns(int at) {
    return at < 150 ? 2e6 : 10e6;
}

// Plays the scene's frames from `first` up to `end`.
static void record_step(weft_profile *out, int first, int end, double factor) {
    start_run();
    for (int at = first; at < end; at++) {
        run_zone("solve", factor * step_ns(at), 0);
        weft_frame();
    }
    finish_run(out, 0);
}

static void assert_reason(const char *part) {
    const char *reason = weft_next_reason(&comparison.reasons, NULL);
    assert_non_null(reason);
    if (!strstr(reason, part)) {
        fail_msg("\"%s\" lacks \"%s\"", reason, part);
    }
}

static void a_replay_that_is_twice_as_slow_fails(void **state) {
    (void)state;
    record_step(runs_before, 0, 300, 1);
    record_step(runs_after, 0, 300, 2);
    assert_int_equal(compare_runs(1, 1, 5), WEFT_FAILED);
    assert_string_equal(verdict_on("solve"), "slower");
    assert_string_equal(weft_delta_percent(delta_of("solve")).text, "+100%");
    assert_reason("frame is slower (+100%)");
    record_step(runs_after, 0, 300, 1);
    assert_int_equal(compare_runs(1, 1, 5), WEFT_PASSED);
    assert_string_equal(verdict_on("solve"), "same");
    assert_null(weft_next_reason(&comparison.reasons, NULL));
}

static void replays_pair_whatever_their_lengths_and_first_frames(void **state) {
    (void)state;
    static const int spans[][2] = {{0, 200}, {0, 120}, {0, 700}, {61, 300}, {-45, 300}, {90, 420}};
    record_step(runs_before, 0, 300, 1);
    for (size_t i = 0; i < WEFT_COUNT_OF(spans); i++) {
        record_step(runs_after, spans[i][0], spans[i][1], 1);
        assert_int_not_equal(compare_runs(1, 1, 5), WEFT_FAILED);
        assert_int_equal(comparison.frame.shift, WEFT_SHIFT_SAME);
        record_step(runs_after, spans[i][0], spans[i][1], 1.1);
        assert_int_equal(compare_runs(1, 1, 5), WEFT_FAILED);
        assert_string_equal(weft_delta_percent(delta_of("solve")).text, "+10.0%");
    }
}

// Moved along, this ramp is itself times a constant, so only the numbers can line it up.
static void a_run_that_lost_its_first_frames_pairs_by_number(void **state) {
    (void)state;
    for (int run = 0; run < 2; run++) {
        start_run();
        for (int frame = 1; frame <= 300; frame++) {
            run_zone("grow", 1e6 * pow(10, frame / 300.0), 0);
            weft_frame();
        }
        finish_run(run ? runs_after : runs_before, run ? 100 : 0);
    }
    assert_int_equal(compare_runs(1, 1, 5), WEFT_CANNOT_TELL);
    assert_reason("only 201 of the 300 frames before");
    assert_string_equal(verdict_on("grow"), "same");
    assert_string_equal(weft_delta_percent(delta_of("grow")).text, "+0.0%");
}

static void a_run_that_covers_little_of_the_other_cannot_pass(void **state) {
    (void)state;
    record_step(runs_before, 0, 300, 1);
    record_step(runs_after, 0, 63, 1);
    assert_int_equal(compare_runs(1, 1, 5), WEFT_CANNOT_TELL);
    assert_reason("only 63 of the 300 frames before");
    record_step(runs_after, 0, 63, 2);
    assert_int_equal(compare_runs(1, 1, 5), WEFT_FAILED);
}

// Frames 1 to 5000 need bins of 64. Frame n takes n us, and 1 + ... + 63 is 2016.
static void a_long_run_fits_the_same_bins(void **state) {
    (void)state;
    start_run();
    for (int frame = 1; frame <= 5000; frame++) {
        run_zone("grow", frame * 400.0, 0);
        run_zone("grow", frame * 600.0, 0);
        weft_frame();
    }
    finish_run(runs_before, 0);
    assert_int_equal(runs_before->frames[0], 5000);
    assert_int_equal(runs_before->bin_count, 79);
    const weft_profile_bin *bins = runs_before->rows.items[WEFT_PROFILE_FIRST_ZONE].bins;
    assert_int_equal(bins[0].ns, 2016000);
    assert_int_equal(bins[1].self_ns, 2016000 + 64 * 64000);
    assert_int_equal(bins[1].calls, 128);
    assert_int_equal((int64_t)bins[1].best_ns, 64000);
    assert_int_equal(runs_before->bin_frames[0][78], 5001 - 78 * 64);
}

// Batches of 1 to 20 ms, clamped to 3 to 18, have squares that sum to 565. Each run's variance is
// then 565 / (16 * 15), with 30 degrees of freedom between them.
static void the_unpaired_error_is_that_of_yuens_test(void **state) {
    (void)state;
    weft_series sides[2] = {{.count = 20}, {.count = 20}};
    for (int i = 0; i < 20; i++) {
        sides[0].values[i] = i + 1;
        sides[1].values[i] = 26 - i;
        sides[0].weights[i] = sides[1].weights[i] = 2;
    }
    const weft_estimate estimate = weft_estimate_unpaired(sides, true);
    assert_float_equal(estimate.levels[0], 10.5, 1e-5);
    assert_float_equal(estimate.levels[1], 16.5, 1e-5);
    assert_float_equal(estimate.error, sqrt(2 * 565.0 / 240), 1e-5);
    assert_float_equal(estimate.degrees, 30, 1e-5);
}

static void runs_of_unlike_length_with_no_course_are_compared_whole(void **state) {
    (void)state;
    uint64_t random = 1;
    for (int run = 0; run < 2; run++) {
        start_run();
        for (int frame = 0; frame < (run ? 900 : 200); frame++) {
            run_zone("work", (run ? 1.2e6 : 1e6) * (1 + 0.1 * draw_wobble(&random)), 0);
            weft_frame();
        }
        finish_run(run ? runs_after : runs_before, 0);
    }
    assert_int_equal(compare_runs(1, 1, 5), WEFT_FAILED);
    assert_false(comparison.paired);
    assert_int_equal(comparison.compared_frames[1], 900);
}

// 60 frames of 10 ms of "steady", and of "noisy", whose calls take from 0 to twice `call_ns`.
static void record_noisy(weft_profile *out, uint64_t seed, int calls, double call_ns) {
    start_run();
    for (int frame = 0; frame < 60; frame++) {
        const double ns = 2 * call_ns * draw_unit(&seed);
        run_zone("steady", 10 * MS, 0);
        for (int call = 0; call < calls; call++) {
            run_zone("noisy", ns, 0);
        }
        weft_frame();
    }
    finish_run(out, 0);
}

static void an_undecided_zone_stops_a_pass_only_if_it_matters_to_the_frame(void **state) {
    (void)state;
    record_noisy(runs_before, 1, 1, 1e5);
    record_noisy(runs_after, 2, 1, 1e5);
    assert_int_equal(compare_runs(1, 1, 5), WEFT_PASSED);
    assert_string_equal(verdict_on("noisy"), "cannot tell");
    record_noisy(runs_before, 1, 1, 2e7);
    record_noisy(runs_after, 2, 1, 2e7);
    assert_int_equal(compare_runs(1, 1, 5), WEFT_CANNOT_TELL);
    assert_true(delta_of("noisy")->stops_pass);
    assert_string_equal(verdict_on("steady"), "same");
    assert_reason("could be slower by as much as");
}

static void more_calls_decide_what_noisy_times_cannot(void **state) {
    (void)state;
    record_noisy(runs_before, 1, 10, 1e4);
    record_noisy(runs_after, 2, 12, 1e4);
    assert_int_equal(compare_runs(1, 1, 5), WEFT_FAILED);
    assert_int_equal(delta_of("noisy")->decided_by, WEFT_READING_CALLS);
    assert_reason("game/noisy is slower, with more calls");
}

static void the_same_work_in_more_calls_is_no_slower(void **state) {
    (void)state;
    record_noisy(runs_before, 1, 10, 1e4);
    record_noisy(runs_after, 1, 20, 5e3);
    assert_int_equal(compare_runs(1, 1, 5), WEFT_PASSED);
    assert_string_equal(verdict_on("noisy"), "same");
    assert_int_equal(delta_of("noisy")->calls_shift, WEFT_SHIFT_SLOWER);
}

// 200 frames of one zone, which takes `usual_ns` but for `other_ns` in every `every`th frame from
// `first` up to `end`.
static void record_uneven(weft_profile *out, double usual_ns, double other_ns, int first, int end,
                          int every) {
    start_run();
    for (int frame = 0; frame < 200; frame++) {
        const bool other = frame >= first && frame < end && frame % every == 0;
        run_zone("work", other ? other_ns : usual_ns, 0);
        weft_frame();
    }
    finish_run(out, 0);
}

static void a_slowdown_in_some_of_the_frames_never_passes(void **state) {
    (void)state;
    record_uneven(runs_before, 1e6, 1e6, 0, 0, 1);
    record_uneven(runs_after, 1e6, 3e6, 0, 200, 4);
    assert_int_equal(compare_runs(1, 1, 5), WEFT_FAILED);
    record_uneven(runs_after, 1e6, 2e6, 100, 200, 1);
    assert_int_equal(compare_runs(1, 1, 5), WEFT_FAILED);
    record_uneven(runs_after, 1e6, 5e6, 181, 200, 1);
    assert_int_equal(compare_runs(1, 1, 5), WEFT_CANNOT_TELL);
}

static void work_that_is_only_spread_more_evenly_is_the_same(void **state) {
    (void)state;
    record_uneven(runs_before, 1e6, 3e6, 0, 200, 2);
    record_uneven(runs_after, 2e6, 2e6, 0, 0, 1);
    assert_int_equal(compare_runs(1, 1, 5), WEFT_PASSED);
    assert_string_equal(verdict_on("work"), "same");
}

static void record_levels(weft_profile *runs, const double ms[MOST_RUNS]) {
    for (size_t i = 0; i < MOST_RUNS; i++) {
        record_uneven(&runs[i], ms[i] * 1e6, 0, 0, 0, 1);
    }
}

// Each side's runs have a variance of 0.5, so the error of the difference is sqrt(0.2). The zone
// has nearly all of the zones' share, so its chance is 4% divided by the root of 2.
static void several_runs_give_the_noise_between_runs(void **state) {
    (void)state;
    record_levels(runs_before, (const double[]){9, 10, 11, 10, 10});
    record_levels(runs_after, (const double[]){11, 10, 9, 10, 10});
    assert_int_equal(compare_runs(1, 1, 5), WEFT_FAILED);
    assert_int_equal(compare_runs(5, 5, 5), WEFT_PASSED);
    assert_string_equal(verdict_on("work"), "cannot tell");
    assert_float_equal(delta_of("work")->noise_ns / 1e6, 2.672 * sqrt(0.2), 1e-3);
    assert_float_equal(delta_of("work")->worst_ns / 1e6, 1.860 * sqrt(0.2), 1e-3);
    record_levels(runs_after, (const double[]){14, 13, 12, 13, 13});
    assert_int_equal(compare_runs(5, 5, 5), WEFT_FAILED);
    record_levels(runs_after, (const double[]){20, 10, 3, 12, 5});
    assert_int_equal(compare_runs(5, 5, 5), WEFT_CANNOT_TELL);
}

static void runs_in_turns_cancel_a_machine_that_slows_down(void **state) {
    (void)state;
    record_levels(runs_before, (const double[]){10, 14, 18, 24, 30});
    record_levels(runs_after, (const double[]){11, 15.5, 19.7, 26.4, 33.1});
    assert_int_equal(compare_runs(5, 5, 5), WEFT_FAILED);
    record_levels(runs_after, (const double[]){10.1, 13.9, 18, 24.2, 29.9});
    assert_int_equal(compare_runs(5, 5, 5), WEFT_PASSED);
    assert_string_equal(verdict_on("work"), "same");
}

// 1 ms of "common", and 9 ms of the other, which may have a child that takes 8 of them.
static void record_program(weft_profile *out, const char *other, const char *child) {
    start_run();
    for (int frame = 0; frame < 20; frame++) {
        run_zone("common", 1 * MS, 0);
        run_zone(other, 1 * MS, 0);
        if (child) {
            const weft_zone parent = open_zone(other);
            run_zone(child, 8 * MS, 0);
            weft_zone_end(parent);
        } else {
            run_zone(other, 8 * MS, 0);
        }
        weft_frame();
    }
    finish_run(out, 0);
}

// Every zone takes `paces` times as long, and "work" `factor` times on top of that.
static void record_paced(weft_profile *runs, const double paces[5], double factor) {
    static const char *const others[] = {"a", "b", "c", "d", "e", "f", "g", "h"};
    for (int run = 0; run < 5; run++) {
        start_run();
        for (int frame = 0; frame < 40; frame++) {
            run_zone("work", 4e6 * paces[run] * factor, 0);
            for (size_t i = 0; i < WEFT_COUNT_OF(others); i++) {
                run_zone(others[i], 1e6 * paces[run], 0);
            }
            weft_frame();
        }
        finish_run(&runs[run], 0);
    }
}

static void a_pace_that_all_zones_share_is_not_one_zones_noise(void **state) {
    (void)state;
    static const double paces[] = {1.2, 0.9, 1, 1.1, 0.8}, others[] = {0.8, 1.1, 1.2, 0.9, 1};
    record_paced(runs_before, paces, 1);
    record_paced(runs_after, others, 1.1);
    assert_int_equal(compare_runs(5, 5, 5), WEFT_FAILED);
    assert_string_equal(verdict_on("work"), "slower");
    assert_string_equal(verdict_on("a"), "cannot tell");
    // Nor does a zone look slower because the others were made faster.
    static const double faster[] = {0.4, 0.55, 0.6, 0.45, 0.5};
    record_paced(runs_after, faster, 2);
    assert_int_not_equal(compare_runs(5, 5, 5), WEFT_FAILED);
}

static void different_programs_cannot_be_told_apart_by_speed(void **state) {
    (void)state;
    record_program(runs_before, "chess", NULL);
    record_program(runs_after, "golf", NULL);
    assert_int_equal(compare_runs(1, 1, 5), WEFT_CANNOT_TELL);
    assert_reason("90% of the time before is in zones that vanished, and 90% after");
}

static void a_new_zone_inside_an_old_one_is_the_same_program(void **state) {
    (void)state;
    record_program(runs_before, "chess", NULL);
    record_program(runs_after, "chess", "search");
    assert_int_equal(compare_runs(1, 1, 5), WEFT_PASSED);
    assert_string_equal(verdict_on("search"), "new");
}

// Before and after, 2 of 12 ms are in a zone that the other side lacks.
static void another_program_matters_only_if_its_zones_differ_too(void **state) {
    (void)state;
    static weft_side_details sides[2];
    for (int side = 0; side < 2; side++) {
        weft_details_set(&sides[side].first, "program", side ? "editor" : "game");
        start_run();
        for (int frame = 0; frame < 20; frame++) {
            run_zone("engine", 10 * MS, 0);
            run_zone(side ? "gizmos" : "enemies", 2 * MS, 0);
            weft_frame();
        }
        finish_run(side ? runs_after : runs_before, 0);
    }
    assert_int_equal(compare_runs(1, 1, 5), WEFT_PASSED);
    weft_comparison_check_program(&comparison, sides);
    assert_int_equal(weft_comparison_outcome_of(&comparison), WEFT_CANNOT_TELL);
    assert_reason("not of one program: \"game\" before, \"editor\" after");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(critical_values_match_the_printed_tables),
        cmocka_unit_test(zones_match_by_name_and_each_gets_its_verdict),
        cmocka_unit_test(a_replay_that_is_twice_as_slow_fails),
        cmocka_unit_test(replays_pair_whatever_their_lengths_and_first_frames),
        cmocka_unit_test(a_run_that_lost_its_first_frames_pairs_by_number),
        cmocka_unit_test(a_run_that_covers_little_of_the_other_cannot_pass),
        cmocka_unit_test(a_long_run_fits_the_same_bins),
        cmocka_unit_test(the_unpaired_error_is_that_of_yuens_test),
        cmocka_unit_test(runs_of_unlike_length_with_no_course_are_compared_whole),
        cmocka_unit_test(an_undecided_zone_stops_a_pass_only_if_it_matters_to_the_frame),
        cmocka_unit_test(more_calls_decide_what_noisy_times_cannot),
        cmocka_unit_test(the_same_work_in_more_calls_is_no_slower),
        cmocka_unit_test(a_slowdown_in_some_of_the_frames_never_passes),
        cmocka_unit_test(work_that_is_only_spread_more_evenly_is_the_same),
        cmocka_unit_test(several_runs_give_the_noise_between_runs),
        cmocka_unit_test(runs_in_turns_cancel_a_machine_that_slows_down),
        cmocka_unit_test(a_pace_that_all_zones_share_is_not_one_zones_noise),
        cmocka_unit_test(different_programs_cannot_be_told_apart_by_speed),
        cmocka_unit_test(a_new_zone_inside_an_old_one_is_the_same_program),
        cmocka_unit_test(another_program_matters_only_if_its_zones_differ_too),
    };
    return cmocka_run_group_tests(tests, compared_setup, compared_teardown);
}
