// Seeded random programs, with recursion, fibers and calls that last for many frames. However their
// frames are cut into runs, the figures are those of a naive model that counts every nanosecond.
#include "tests/profiler/support/captured.h"

#include "reports/statistics.h"

#include <stdlib.h>

enum { NAMES = 4, STACKS = 3, DEEPEST = 7, FRAMES = 40, MOST_CALLS = 1000 };

typedef struct model_call {
    weft_zone zone;
    int name;
    int64_t running_ns;
} model_call;

// The thread's, and two fibers'.
typedef struct model_stack {
    model_call calls[DEEPEST];
    int depth;
    weft_fiber fiber;
} model_stack;

typedef struct model_zone {
    int64_t in_frame_ns[FRAMES], self_ns, suspended_ns;
    uint64_t calls, open;
    int64_t lengths[MOST_CALLS];
    size_t length_count;
} model_zone;

static struct {
    uint64_t random;
    int64_t now;
    int frame, running;
    weft_range range; // that the model counts
    model_stack stacks[STACKS];
    model_zone zones[NAMES];
} model;

static int random_below(int limit) {
    model.random = model.random * 6364136223846793005u + 1442695040888963407u;
    return (int)(model.random >> 33) % limit;
}

static bool is_counted(void) {
    return weft_range_has(model.range, (uint64_t)model.frame);
}

// A thread's zones run on while it hosts a fiber, but that is not their self time.
static void pass_time_on_stack(int index, int64_t ns) {
    model_stack *stack = &model.stacks[index];
    const bool runs = index == model.running || index == 0;
    bool charged[NAMES] = {false};
    for (int depth = 0; depth < stack->depth; depth++) {
        model_call *call = &stack->calls[depth];
        model_zone *zone = &model.zones[call->name];
        call->running_ns += runs ? ns : 0;
        if (is_counted() && !charged[call->name]) {
            *(runs ? &zone->in_frame_ns[model.frame] : &zone->suspended_ns) += ns;
        }
        charged[call->name] = true;
        if (is_counted() && index == model.running && depth + 1 == stack->depth) {
            zone->self_ns += ns;
        }
    }
}

static void pass_time(void) {
    const int64_t ns = 1 + random_below(1000);
    for (int i = 0; i < STACKS; i++) {
        pass_time_on_stack(i, ns);
    }
    at(model.now += ns);
}

static void take_step(void) {
    model_stack *stack = &model.stacks[model.running];
    const int choice = random_below(100);
    if (choice < 42 && stack->depth < DEEPEST) {
        const int name = random_below(NAMES);
        const char text[] = {(char)('a' + name), 0};
        const weft_source source = {
            .channel = "c", .name = text, .line = (uint32_t)random_below(2)};
        stack->calls[stack->depth++] = (model_call){weft_zone_begin(&source), name, 0};
        model.zones[name].calls += is_counted();
    } else if (choice < 82 && stack->depth) {
        const model_call *call = &stack->calls[--stack->depth];
        model_zone *zone = &model.zones[call->name];
        weft_zone_end(call->zone);
        if (is_counted()) {
            zone->lengths[zone->length_count++] = call->running_ns;
        }
    } else if (choice >= 96) {
        weft_collect();
    } else if (model.running) {
        weft_fiber_leave();
        model.running = 0;
    } else {
        model.running = 1 + random_below(STACKS - 1);
        weft_fiber_enter(model.stacks[model.running].fiber);
    }
}

static void count_open_calls(void) {
    for (const model_stack *stack = model.stacks; stack < model.stacks + STACKS; stack++) {
        for (int depth = 0; depth < stack->depth; depth++) {
            model.zones[stack->calls[depth].name].open++;
        }
    }
}

static void run_program(uint64_t seed) {
    scripted_start((weft_config){0});
    memset(&model, 0, sizeof model);
    model.random = seed;
    model.range.first_frame = (uint64_t)random_below(FRAMES / 2);
    model.range.end_frame = (uint64_t)(FRAMES - random_below(FRAMES / 4));
    for (int i = 1; i < STACKS; i++) {
        model.stacks[i].fiber = weft_fiber_create("fiber", i);
    }
    for (; model.frame < FRAMES; model.frame++) {
        for (int steps = 1 + random_below(20); steps; steps--) {
            pass_time();
            take_step();
        }
        pass_time();
        if (model.running) {
            weft_fiber_leave();
            model.running = 0;
        }
        weft_frame();
        if ((uint64_t)model.frame + 1 == model.range.end_frame) {
            count_open_calls();
        }
    }
}

static int compare_lengths(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static void assert_zone_as_modelled(weft_breakdown *zones, int name) {
    model_zone *wanted = &model.zones[name];
    const char path[] = {'c', '/', (char)('a' + name), 0};
    const uint32_t site = weft_catalog_find_zone(zones->catalog, path);
    const weft_stats stats = weft_breakdown_stats(zones, site);
    int64_t total = 0, most = 0, sum_of_lengths = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        total += wanted->in_frame_ns[frame];
        most = WEFT_MAX(most, wanted->in_frame_ns[frame]);
    }
    assert_int_equal(stats.frames, model.range.end_frame - model.range.first_frame);
    assert_int_equal(stats.calls, wanted->calls);
    assert_int_equal(stats.time.total_ns, total);
    assert_int_equal(stats.time.frame_max_ns, most);
    assert_int_equal(stats.time.last_ns, wanted->in_frame_ns[model.range.end_frame - 1]);
    assert_int_equal(stats.self.total_ns, wanted->self_ns);
    assert_int_equal(stats.suspended_ns, wanted->suspended_ns);

    weft_row_spreads *spreads = &zones->spreads.items[weft_breakdown_find(zones, site)];
    qsort(wanted->lengths, wanted->length_count, sizeof *wanted->lengths, compare_lengths);
    for (size_t i = 0; i < wanted->length_count; i++) {
        sum_of_lengths += wanted->lengths[i];
    }
    assert_int_equal(spreads->open_calls, wanted->open);
    assert_int_equal(spreads->calls.count, wanted->length_count);
    assert_int_equal(spreads->calls.sum, sum_of_lengths);
    assert_int_equal(weft_distribution_percentile(&spreads->calls, 50),
                     wanted->lengths[(WEFT_MAX(wanted->length_count, 1) - 1) / 2]);
}

// Each run is pinned by itself, so its snapshot has no frame before or after it.
static void assert_runs_as_modelled(const weft_recording *recording, uint64_t run_length,
                                    const char *track) {
    weft_statistics statistics = {0};
    weft_statistics_start(&statistics, recording->history->memory,
                          (weft_breakdown_request){.catalog = recording->history->catalog,
                                                   .calls = true,
                                                   .track = track});
    for (uint64_t first = model.range.first_frame; first < model.range.end_frame;
         first += run_length) {
        const weft_range run = {.first_frame = first,
                                .end_frame = WEFT_MIN(first + run_length, model.range.end_frame)};
        assert_true(weft_statistics_add_range(&statistics, NULL, recording, run));
    }
    assert_true(weft_statistics_finish(&statistics));
    assert_int_equal(statistics.pace.first_frame, model.range.first_frame);
    assert_int_equal(statistics.pace.count, model.range.end_frame - model.range.first_frame);
    for (int name = 0; name < NAMES; name++) {
        assert_zone_as_modelled(&statistics.zones, name);
    }
    weft_statistics_release(&statistics);
}

static void figures_do_not_depend_on_how_frames_are_cut_into_runs(void **state) {
    (void)state;
    static const uint64_t run_lengths[] = {1, 3, FRAMES};
    for (uint64_t seed = 1; seed <= 40; seed++) {
        run_program(seed);
        weft_capture *capture = save_and_open();
        for (size_t i = 0; i < WEFT_COUNT_OF(run_lengths); i++) {
            assert_runs_as_modelled(live_recording(), run_lengths[i], NULL);
            assert_runs_as_modelled(live_recording(), run_lengths[i], "*");
            assert_runs_as_modelled(&capture->recording, run_lengths[i], NULL);
        }
        weft_capture_close(capture);
        for (int i = 1; i < STACKS; i++) {
            weft_fiber_destroy(model.stacks[i].fiber);
        }
        assert_int_equal(scripted_teardown(NULL), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(figures_do_not_depend_on_how_frames_are_cut_into_runs),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
