// Comparing runs: figures worked out by hand, and how often made-up pairs are judged rightly.
// WEFT_RUNS sets the number of games of each kind, and WEFT_SEED the first seed.
#include "query/compare.h"
#include "session/session.h"
#include "tests/profiler/support/scripted.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MS INT64_C(1000000)

static weft_memory memory;
static weft_profile before, after;
static weft_comparison comparison;
static int64_t now;

static void start_run(void) {
    scripted_start((weft_config){.memory_budget = 8 << 20});
    now = 0;
    weft_frame();
}

static void finish_run(weft_profile *out) {
    weft_snapshot snapshot = {0};
    assert_true(weft_snapshot_pin(&snapshot, &weft_session_hold()->history, (weft_range){0}));
    weft_session_let_go();
    assert_true(weft_profile_make(out, &memory, weft_frames_all(&snapshot)));
    weft_snapshot_release(&snapshot);
    assert_int_equal(scripted_teardown(NULL), 0);
}

static void run_zone(const char *name, double ns, uint32_t style) {
    const weft_zone zone =
        weft_zone_begin(&(weft_source){.channel = "game", .name = name, .style = style});
    at(now += (int64_t)ns);
    weft_zone_end(zone);
}

static void compare(double least_percent) {
    assert_true(weft_compare_profiles(&comparison, &memory, &before, &after, least_percent));
}

static const weft_delta *delta_of(const char *name) {
    for (size_t i = 0; i < comparison.zones.count; i++) {
        if (strcmp(comparison.zones.items[i].name, name) == 0) {
            return &comparison.zones.items[i];
        }
    }
    fail_msg("%s is not listed", name);
    abort();
}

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
    finish_run(out);
}

static void zones_match_by_name_and_each_gets_its_verdict(void **state) {
    (void)state;
    record_steady_run(&before, false, 40);
    record_steady_run(&after, true, 80);
    compare(5);
    static const char *const verdicts[][2] = {
        {"slower", "slower"}, {"faster", "faster"},  {"added", "new"}, {"removed", "vanished"},
        {"same", "same"},     {"slight", "same"},    {"tiny", "same"}, {"hitched", "same"},
        {"rare", "same"},     {"vsync", "unjudged"},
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
    compare(3);
    assert_int_equal(delta_of("slight")->shift, WEFT_SHIFT_SLOWER);
    record_steady_run(&after, true, 9);
    compare(5);
    assert_int_equal(delta_of("slower")->shift, WEFT_SHIFT_UNJUDGED);
    assert_int_equal(weft_comparison_slower(&comparison), 0);
}

// Batches of 1 to 20 ms, clamped to 3 to 18, have squares that sum to 565. Each run's variance is
// then 565 / (16 * 15), with 30 degrees of freedom between them, and there are 3 rows.
static void the_noise_is_that_of_yuens_test(void **state) {
    (void)state;
    for (int run = 0; run < 2; run++) {
        start_run();
        for (int frame = 0; frame < 40; frame++) {
            const int batch = frame / 2;
            run_zone("ramp", (batch + 1 + 6 * run) * 1e6, 0);
            weft_frame();
        }
        finish_run(run ? &after : &before);
    }
    compare(5);
    assert_float_equal(delta_of("ramp")->ns[0] / 1e6, 10.5, 1e-6);
    assert_float_equal(delta_of("ramp")->noise_ns / 1e6,
                       weft_student_critical(30, 0.01 / 3) * sqrt(2 * 565.0 / 240), 1e-4);
    assert_int_equal(delta_of("ramp")->shift, WEFT_SHIFT_SAME);
}

// ---- Made-up games ----

enum { ZONES = 30, FRAMES = 300 };

typedef struct noise_kind {
    const char *name;
    double drift;        // the deviation of a load that all zones share, and that changes slowly
    double spike_chance; // for each call
} noise_kind;

static double draw_unit(uint64_t *state) {
    uint64_t value = *state += 0x9e3779b97f4a7c15u;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9u;
    value = (value ^ value >> 27) * 0x94d049bb133111ebu;
    return (double)((value ^ value >> 31) >> 11) / (double)((uint64_t)1 << 53);
}

// About normal, with a deviation of 1.
static double draw_wobble(uint64_t *state) {
    double sum = -1.5;
    for (int i = 0; i < 3; i++) {
        sum += draw_unit(state);
    }
    return 2 * sum;
}

// Zones take from 20 us to 2 ms, with 3% to 15% of jitter. Every sixth runs in a random tenth of
// the frames. A spike takes 2 to 6 times as long. Zone 0 takes `factor` times its usual.
static void record_made_up_run(weft_profile *out, noise_kind kind, uint64_t game, uint64_t run,
                               double factor) {
    char names[ZONES][16];
    double usual_ns[ZONES], jitter[ZONES];
    uint64_t random = game << 32;
    for (int zone = 0; zone < ZONES; zone++) {
        snprintf(names[zone], sizeof names[zone], "z%d", zone);
        usual_ns[zone] = 20000 * pow(100, draw_unit(&random)) * (zone ? 1 : factor);
        jitter[zone] = 0.03 + 0.12 * draw_unit(&random);
    }
    random = game << 32 | run;
    double load = draw_wobble(&random);
    start_run();
    for (int frame = 0; frame < FRAMES; frame++) {
        load = 0.8 * load + 0.6 * draw_wobble(&random);
        for (int zone = 0; zone < ZONES; zone++) {
            double ns = usual_ns[zone] * (1 + kind.drift * load);
            ns *= 1 + jitter[zone] * draw_wobble(&random);
            ns *= draw_unit(&random) < kind.spike_chance ? 2 + 4 * draw_unit(&random) : 1;
            if (zone % 6 != 5 || draw_unit(&random) < 0.1) {
                run_zone(names[zone], ns, 0);
            }
        }
        weft_frame();
    }
    finish_run(out);
}

static int setting(const char *name, int otherwise) {
    const char *value = getenv(name);
    return value ? (int)strtol(value, NULL, 10) : otherwise;
}

static void false_alarms_are_rare_and_a_tenth_slower_is_found(void **state) {
    (void)state;
    static const noise_kind kinds[] = {
        {"jitter", 0, 0}, {"jitter, spikes", 0, 0.003}, {"jitter, spikes, drift", 0.02, 0.003}};
    const int games = setting("WEFT_RUNS", 150), first_seed = setting("WEFT_SEED", 1);
    int all_alarms = 0, all_found = 0;
    printf("noise                  pairs  false alarms  with no least change  10%% found\n");
    for (size_t kind = 0; kind < WEFT_COUNT_OF(kinds); kind++) {
        int alarms[2] = {0}, found = 0;
        for (int game = first_seed; game < first_seed + games; game++) {
            record_made_up_run(&before, kinds[kind], (uint64_t)game, 1, 1);
            record_made_up_run(&after, kinds[kind], (uint64_t)game, 2, 1);
            for (int strict = 0; strict < 2; strict++) {
                compare(strict ? 0 : WEFT_USUAL_CHANGE_PERCENT);
                alarms[strict] += comparison.counts[WEFT_SHIFT_SAME] != ZONES ||
                                  comparison.frame.shift != WEFT_SHIFT_SAME;
            }
            record_made_up_run(&after, kinds[kind], (uint64_t)game, 3, 1.1);
            compare(WEFT_USUAL_CHANGE_PERCENT);
            found += delta_of("z0")->shift == WEFT_SHIFT_SLOWER;
        }
        printf("%-22s %5d %13d %21d %10d\n", kinds[kind].name, games, alarms[0], alarms[1], found);
        assert_true(100 * alarms[0] <= 5 * games && 100 * alarms[1] <= 5 * games);
        all_alarms += alarms[0];
        all_found += found;
    }
    printf("%-22s %5d %13d %21s %10d\n", "all", 3 * games, all_alarms, "", all_found);
    assert_true(100 * all_found >= 95 * 3 * games);
}

static int setup(void **state) {
    (void)state;
    weft_memory_init(&memory, NULL, SIZE_MAX);
    return 0;
}

static int teardown(void **state) {
    (void)state;
    weft_profile_release(&before);
    weft_profile_release(&after);
    weft_array_release(&memory, &comparison.zones);
    return atomic_load(&memory.used) ? -1 : 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(critical_values_match_the_printed_tables),
        cmocka_unit_test(zones_match_by_name_and_each_gets_its_verdict),
        cmocka_unit_test(the_noise_is_that_of_yuens_test),
        cmocka_unit_test(false_alarms_are_rare_and_a_tenth_slower_is_found),
    };
    return cmocka_run_group_tests(tests, setup, teardown);
}
