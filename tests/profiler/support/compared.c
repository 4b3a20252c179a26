// Records runs of made-up zones, and compares them.
#include "tests/profiler/support/compared.h"

#include "session/session.h"
#include "tests/profiler/support/scripted.h"

#include <stdlib.h>

weft_profile runs_before[MOST_RUNS], runs_after[MOST_RUNS];
weft_comparison comparison;
static weft_memory memory;
static int64_t now;

void start_run(void) {
    scripted_start((weft_config){.memory_budget = 8 << 20});
    now = 0;
    weft_frame();
}

void finish_run(weft_profile *out, uint64_t first_frame) {
    weft_snapshot snapshot = {0};
    assert_true(weft_snapshot_pin(&snapshot, &weft_session_hold()->history,
                                  (weft_range){.first_frame = first_frame}));
    weft_session_let_go();
    assert_true(weft_profile_make(out, &memory, weft_frames_all(&snapshot)));
    weft_snapshot_release(&snapshot);
    assert_int_equal(scripted_teardown(NULL), 0);
}

void run_zone(const char *name, double ns, uint32_t style) {
    const weft_zone zone =
        weft_zone_begin(&(weft_source){.channel = "game", .name = name, .style = style});
    at(now += (int64_t)ns);
    weft_zone_end(zone);
}

weft_zone open_zone(const char *name) {
    return weft_zone_begin(&(weft_source){.channel = "game", .name = name});
}

weft_outcome compare_runs(size_t count_before, size_t count_after, double least_percent) {
    assert_true(weft_compare_runs(&comparison, &memory, (weft_runs){runs_before, count_before},
                                  (weft_runs){runs_after, count_after}, least_percent));
    return weft_comparison_outcome_of(&comparison);
}

const weft_delta *delta_of(const char *name) {
    for (size_t i = 0; i < comparison.zones.count; i++) {
        if (strcmp(comparison.zones.items[i].name, name) == 0) {
            return &comparison.zones.items[i];
        }
    }
    fail_msg("%s is not listed", name);
    abort();
}

const char *verdict_on(const char *name) {
    return weft_shift_name(delta_of(name)->shift);
}

double draw_unit(uint64_t *state) {
    uint64_t value = *state += 0x9e3779b97f4a7c15u;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9u;
    value = (value ^ value >> 27) * 0x94d049bb133111ebu;
    return (double)((value ^ value >> 31) >> 11) / (double)((uint64_t)1 << 53);
}

double draw_wobble(uint64_t *state) {
    double sum = -1.5;
    for (int i = 0; i < 3; i++) {
        sum += draw_unit(state);
    }
    return 2 * sum;
}

int compared_setup(void **state) {
    (void)state;
    weft_memory_init(&memory, NULL, SIZE_MAX);
    return 0;
}

int compared_teardown(void **state) {
    (void)state;
    for (size_t i = 0; i < MOST_RUNS; i++) {
        weft_profile_release(&runs_before[i]);
        weft_profile_release(&runs_after[i]);
    }
    weft_comparison_release(&comparison);
    return atomic_load(&memory.used) ? -1 : 0;
}
