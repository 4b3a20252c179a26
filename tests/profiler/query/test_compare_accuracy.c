// How often made-up runs are judged rightly.
// WEFT_RUNS sets the number of games of each kind, and WEFT_SEED the first seed.
#include "tests/profiler/support/compared.h"
#include "tests/profiler/support/scripted.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ZONES = 30, FRAMES = 300 };

typedef struct noise_kind {
    const char *name;
    double drift;        // the deviation of a load that all zones share, and that changes slowly
    double spike_chance; // for each call
} noise_kind;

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
    finish_run(out, 0);
}

static int setting(const char *name, int otherwise) {
    const char *value = getenv(name);
    return value ? (int)strtol(value, NULL, 10) : otherwise;
}

static bool is_anything_flagged(void) {
    return weft_comparison_slower(&comparison) || comparison.counts[WEFT_SHIFT_FASTER] ||
           comparison.frame.shift == WEFT_SHIFT_FASTER;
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
            record_made_up_run(runs_before, kinds[kind], (uint64_t)game, 1, 1);
            record_made_up_run(runs_after, kinds[kind], (uint64_t)game, 2, 1);
            for (int strict = 0; strict < 2; strict++) {
                compare_runs(1, 1, strict ? 0 : WEFT_USUAL_CHANGE_PERCENT);
                alarms[strict] += is_anything_flagged();
            }
            record_made_up_run(runs_after, kinds[kind], (uint64_t)game, 3, 1.1);
            compare_runs(1, 1, WEFT_USUAL_CHANGE_PERCENT);
            found += delta_of("z0")->shift == WEFT_SHIFT_SLOWER;
        }
        printf("%-22s %5d %13d %21d %10d\n", kinds[kind].name, games, alarms[0], alarms[1], found);
        const int most_alarms = WEFT_MAX(games / 20, 1);
        assert_true(alarms[0] <= most_alarms && alarms[1] <= most_alarms);
        all_alarms += alarms[0];
        all_found += found;
    }
    printf("%-22s %5d %13d %21s %10d\n", "all", 3 * games, all_alarms, "", all_found);
    assert_true(100 * all_found >= 95 * 3 * games);
}

// ---- Scenes that rise and fall, and machines that do ----

enum { SCENE_ZONES = 8 };

typedef enum scene_shape { STEP, RAMP, SWELL, SCENE_SHAPES } scene_shape;

// From 1 to 10.
static double load_of_scene(scene_shape shape, int frame) {
    const double along = (double)frame / (FRAMES - 1);
    return shape == STEP   ? (along < 0.5 ? 1 : 10)
           : shape == RAMP ? 1 + 9 * along
                           : 5.5 - 4.5 * cos(4 * acos(-1) * along);
}

// Deviations, as shares of a zone's time.
typedef struct machine_kind {
    double shared, own; // of a whole run: for all zones together, and for each
    double wander;      // of a load that lasts for some 20 frames
} machine_kind;

// Zones take from 50 us to 1 ms at the least load, with 5% of jitter. Three in four follow the
// load. Zone 0 takes `factor` times its usual, and all take `all_factor` times that.
static void record_scene_run(weft_profile *out, scene_shape shape, machine_kind machine,
                             uint64_t game, uint64_t run, double factor, double all_factor) {
    uint64_t of_game = game << 32, random = game << 32 | run;
    const double shared = all_factor * exp(machine.shared * draw_wobble(&random));
    double usual_ns[SCENE_ZONES], wander = draw_wobble(&random);
    for (int zone = 0; zone < SCENE_ZONES; zone++) {
        usual_ns[zone] = 50000 * pow(20, draw_unit(&of_game)) * (zone ? 1 : factor);
        usual_ns[zone] *= shared * exp(machine.own * draw_wobble(&random));
    }
    start_run();
    for (int frame = 0; frame < FRAMES; frame++) {
        wander = 0.95 * wander + 0.31 * draw_wobble(&random);
        for (int zone = 0; zone < SCENE_ZONES; zone++) {
            const char name[] = {'z', (char)('0' + zone), 0};
            const double load = zone % 4 == 3 ? 1 : load_of_scene(shape, frame);
            const double noise = exp(machine.wander * wander) * (1 + 0.05 * draw_wobble(&random));
            run_zone(name, usual_ns[zone] * load * noise, 0);
        }
        weft_frame();
    }
    finish_run(out, 0);
}

static void a_tenth_slower_is_found_in_scenes_that_change_tenfold(void **state) {
    (void)state;
    static const char *const names[] = {"step", "ramp", "swell"};
    const int games = setting("WEFT_RUNS", 100), first_seed = setting("WEFT_SEED", 1);
    const machine_kind steady = {0};
    printf("scene  pairs  false alarms  passed  10%% found\n");
    for (scene_shape shape = 0; shape < SCENE_SHAPES; shape++) {
        int alarms = 0, passed = 0, found = 0;
        for (int game = first_seed; game < first_seed + games; game++) {
            record_scene_run(runs_before, shape, steady, (uint64_t)game, 1, 1, 1);
            record_scene_run(runs_after, shape, steady, (uint64_t)game, 2, 1, 1);
            passed += compare_runs(1, 1, WEFT_USUAL_CHANGE_PERCENT) == WEFT_PASSED;
            alarms += is_anything_flagged();
            record_scene_run(runs_after, shape, steady, (uint64_t)game, 3, 1.1, 1);
            found += compare_runs(1, 1, WEFT_USUAL_CHANGE_PERCENT) == WEFT_FAILED &&
                     delta_of("z0")->shift == WEFT_SHIFT_SLOWER;
        }
        printf("%-6s %5d %13d %7d %10d\n", names[shape], games, alarms, passed, found);
        assert_true(20 * alarms <= games);
        assert_true(20 * passed >= 19 * games);
        assert_true(20 * found >= 19 * games);
    }
}

static void one_run_a_side_allows_for_how_whole_runs_differ(void **state) {
    (void)state;
    static const struct {
        const char *name;
        machine_kind kind;
    } machines[] = {{"shared 5%", {0.05, 0, 0}},
                    {"shared 5%, own 2%", {0.05, 0.02, 0}},
                    {"shared 8%, own 4%, wander 5%", {0.08, 0.04, 0.05}}};
    const int games = setting("WEFT_RUNS", 100), first_seed = setting("WEFT_SEED", 1);
    printf("machine                       pairs  failed  twice as slow found\n");
    for (size_t i = 0; i < WEFT_COUNT_OF(machines); i++) {
        int failed = 0, found = 0;
        for (int game = first_seed; game < first_seed + games; game++) {
            const scene_shape shape = (scene_shape)(game % SCENE_SHAPES);
            record_scene_run(runs_before, shape, machines[i].kind, (uint64_t)game, 1, 1, 1);
            record_scene_run(runs_after, shape, machines[i].kind, (uint64_t)game, 2, 1, 1);
            failed += compare_runs(1, 1, WEFT_USUAL_CHANGE_PERCENT) == WEFT_FAILED;
            record_scene_run(runs_after, shape, machines[i].kind, (uint64_t)game, 3, 1, 2);
            found += compare_runs(1, 1, WEFT_USUAL_CHANGE_PERCENT) == WEFT_FAILED;
        }
        printf("%-29s %5d %7d %20d\n", machines[i].name, games, failed, found);
        assert_true(20 * failed <= games);
        assert_true(20 * found >= 19 * games);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(false_alarms_are_rare_and_a_tenth_slower_is_found),
        cmocka_unit_test(a_tenth_slower_is_found_in_scenes_that_change_tenfold),
        cmocka_unit_test(one_run_a_side_allows_for_how_whole_runs_differ),
    };
    return cmocka_run_group_tests(tests, compared_setup, compared_teardown);
}
