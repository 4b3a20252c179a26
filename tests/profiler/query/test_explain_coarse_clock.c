// Explanations from a CPU clock like that of Windows, which charges a whole tick to the thread that
// works as the tick ends. Each case is played with its slow frame at many places within a tick.
#include "explain/sleepers.h"
#include "tests/profiler/support/captured.h"
#include "tests/profiler/support/findings.h"
#include "tests/profiler/support/stage.h"

enum { FRAMES = 24, SLOW = 15, TICK_NS = 15625000, PHASES = 16 };

typedef void spender(script *on, int64_t ns);

static stage *coarse_stage(void) {
    return stage_create((stage_setup){.zones_only = true, .metered = true, .tick_ns = TICK_NS});
}

static void spend_in_zone(script *on, const char *name, spender *spend, int64_t ns) {
    do_begin(on, "game", name, 0);
    spend(on, ns);
    do_end(on);
}

// A bit for each state that the cause was given.
static unsigned states_given(spender *spend, int64_t extra_ns) {
    unsigned states = 0;
    for (int phase = 0; phase < PHASES; phase++) {
        stage *game = coarse_stage();
        script *main = stage_main(game);
        do_sleep(main, 1 + phase * TICK_NS / PHASES);
        for (int frame = 0; frame < FRAMES; frame++) {
            do_zone(main, "game", "input", 2 * MS);
            spend_in_zone(main, "tick", spend, US + (frame == SLOW ? extra_ns : 0));
            do_frame(main);
        }
        scripted_start((weft_config){0});
        stage_play(game);
        const weft_findings *found = findings_of(SLOW);
        assert_string_equal(found->causes[0].name, "tick");
        states |= 1u << found->causes[0].state;
        forget_findings();
        weft_shutdown();
    }
    return states;
}

static void a_cause_of_less_than_a_tick_has_no_state(void **state) {
    (void)state;
    assert_int_equal(states_given(do_work, 8 * MS), 1 << WEFT_THREAD_UNKNOWN);
    assert_int_equal(states_given(do_sleep, 8 * MS), 1 << WEFT_THREAD_UNKNOWN);
}

static void a_cause_of_a_few_ticks_never_has_the_wrong_one(void **state) {
    (void)state;
    for (int64_t ns = 16 * MS; ns < 70 * MS; ns += 13 * MS) {
        assert_false(states_given(do_work, ns) & 1 << WEFT_THREAD_OFF_CPU);
        assert_false(states_given(do_sleep, ns) & 1 << WEFT_THREAD_WORKING);
    }
}

static void a_long_cause_has_its_state(void **state) {
    (void)state;
    assert_int_equal(states_given(do_work, 70 * MS), 1 << WEFT_THREAD_WORKING);
    assert_int_equal(states_given(do_sleep, 130 * MS), 1 << WEFT_THREAD_OFF_CPU);
}

static bool is_taken_to_sleep(spender *spend) {
    stage *game = coarse_stage();
    for (int frame = 0; frame < 600; frame++) {
        spend_in_zone(stage_main(game), "tick", spend, MS);
        do_pace(stage_main(game), 10 * MS, false);
        do_frame(stage_main(game));
    }
    scripted_start((weft_config){0});
    stage_play(game);
    weft_history *history = live_history();
    weft_snapshot snapshot = {0};
    weft_sleepers sleepers;
    weft_sleepers_init(&sleepers, history->memory, history->catalog);
    assert_true(weft_snapshot_pin(&snapshot, history, (weft_range){0}));
    assert_true(weft_sleepers_add(&sleepers, weft_frames_all(&snapshot)));
    assert_true(weft_sleepers_finish(&sleepers));
    const bool sleeps = sleepers.has_any;
    weft_sleepers_release(&sleepers);
    weft_snapshot_release(&snapshot);
    weft_shutdown();
    return sleeps;
}

static void short_work_that_most_ticks_miss_is_not_taken_for_sleep(void **state) {
    (void)state;
    assert_false(is_taken_to_sleep(do_work));
    assert_true(is_taken_to_sleep(do_sleep));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cause_of_less_than_a_tick_has_no_state),
        cmocka_unit_test(a_cause_of_a_few_ticks_never_has_the_wrong_one),
        cmocka_unit_test(a_long_cause_has_its_state),
        cmocka_unit_test(short_work_that_most_ticks_miss_is_not_taken_for_sleep),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
