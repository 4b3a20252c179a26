// Seeded random programs, saved and opened again: every block must come back as it was.
#include "tests/profiler/support/captured.h"

#include "query/breakdown.h"
#include "query/segments.h"

#include <weft/capture.h>

#include <math.h>
#include <stdlib.h>

enum { THREADS = 3, FIBERS = 5, DEEPEST = 12, NAMES = 9 };

typedef struct context {
    weft_zone open[DEEPEST];
    int depth;
} context;

static struct {
    uint64_t random, emitted;
    int64_t now;
    context threads[THREADS], fiber_contexts[FIBERS];
    weft_fiber fibers[FIBERS];
    int fiber_on[THREADS]; // plus 1, or 0
    weft_lock lock;
    weft_flow flow;
} program;

static uint32_t random_below(uint32_t limit) {
    program.random = program.random * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(program.random >> 33) % limit;
}

// Half the steps take no time, since ties are where order is easily lost.
static void pass_time(void) {
    const uint32_t kind = random_below(1000);
    program.now += kind < 500   ? 0
                   : kind < 998 ? random_below(1u << random_below(24))
                                : 3000000000 * (1 + (int64_t)random_below(4));
    at(program.now);
}

static bool is_running(int fiber) {
    for (int thread = 0; thread < THREADS; thread++) {
        if (program.fiber_on[thread] == fiber + 1) {
            return true;
        }
    }
    return false;
}

static void switch_fiber(int thread) {
    const int fiber = (int)random_below(FIBERS);
    if (is_running(fiber)) {
        weft_fiber_leave();
        program.fiber_on[thread] = 0;
    } else if (random_below(10) == 0) {
        weft_fiber_destroy(program.fibers[fiber]);
        program.fibers[fiber] = weft_fiber_create("fiber", fiber - 2);
        program.fiber_contexts[fiber].depth = 0;
    } else {
        weft_fiber_enter(program.fibers[fiber]);
        program.fiber_on[thread] = fiber + 1;
    }
}

static void make_event(const context *context) {
    static const double numbers[] = {0,      -0.0, 1,   4294967295.0, 4294967296.0,
                                     5e-324, -7,   0.1, INFINITY,     NAN};
    const double number = numbers[random_below(WEFT_COUNT_OF(numbers))];
    const weft_zone zone =
        context->depth ? context->open[random_below(context->depth)] : (weft_zone){0};
    const uintptr_t address = 16 + 16 * random_below(8);
    switch (random_below(12)) {
    case 0:
        WEFT_LABEL_ZONE(zone, "%.*s", (int)random_below(6), "label");
        break;
    case 1:
        WEFT_VALUE_ZONE(zone, number);
        break;
    case 2:
        weft_mark(random_below(4), &(weft_source){.name = "mark", .style = WEFT_STEP}, number);
        break;
    case 3:
        WEFT_MESSAGE_STYLED(WEFT_ERROR, "message %u", random_below(100));
        break;
    case 4:
        weft_flow_end(program.flow);
        program.flow = weft_flow_begin("flow");
        break;
    case 5:
        WEFT_ALLOC("pool", address, random_below(1000));
        break;
    case 6:
        WEFT_FREE("pool", address);
        break;
    case 7:
        weft_lock_wait(program.lock);
        break;
    case 8:
        weft_lock_acquired_at(program.lock, random_below(2), "file", 1);
        break;
    case 9:
        weft_lock_failed(program.lock);
        break;
    default:
        weft_lock_released(program.lock);
    }
}

static void take_steps(void *argument) {
    const int thread = *(int *)argument;
    for (uint32_t steps = 1 + random_below(30); steps; steps--) {
        const int fiber = program.fiber_on[thread];
        context *context = fiber ? &program.fiber_contexts[fiber - 1] : &program.threads[thread];
        const uint32_t choice = random_below(100);
        pass_time();
        if (choice < 35 && context->depth < DEEPEST) {
            const char name[] = {(char)('a' + random_below(NAMES)), 0};
            context->open[context->depth++] = weft_zone_begin(
                &(weft_source){.channel = "c", .name = name, .line = random_below(2)});
            program.emitted++;
        } else if (choice < 68 && context->depth) {
            context->depth = choice == 67 ? (int)random_below(context->depth) : context->depth - 1;
            weft_zone_end(context->open[context->depth]);
        } else if (choice < 80) {
            switch_fiber(thread);
        } else {
            make_event(context);
        }
    }
}

static void run_program(uint64_t seed, weft_config config, int turns, uint32_t turns_a_frame) {
    scripted_start(config);
    memset(&program, 0, sizeof program);
    program.random = seed;
    program.lock = weft_lock_create("lock");
    for (int i = 0; i < FIBERS; i++) {
        program.fibers[i] = weft_fiber_create("fiber", i);
    }
    for (int turn = 1; turn <= turns; turn++) {
        int thread = (int)random_below(THREADS);
        on_thread(thread, take_steps, &thread);
        if (random_below(60) == 0 && !program.fiber_on[thread]) {
            end_thread(thread);
            program.threads[thread].depth = 0;
        }
        if (turn % turns_a_frame == 0) {
            pass_time();
            weft_frame();
        }
    }
}

static void stop_program(weft_capture *capture) {
    weft_capture_close(capture);
    assert_int_equal(scripted_teardown(NULL), 0);
}

static void add_segment(void *sum, const weft_segment *segment) {
    *(int64_t *)sum += segment->end - segment->begin;
}

// The builder's totals, a walk over every track's columns and the segments are three ways to one
// sum. Segments show reentered calls too.
static void assert_queries_agree(weft_history *history) {
    weft_snapshot snapshot = {0};
    assert_true(weft_snapshot_pin(&snapshot, history, (weft_range){0}));
    weft_breakdown zones = {0};
    weft_breakdown_start(&zones, history->memory,
                         &(weft_breakdown_request){.catalog = history->catalog});
    weft_breakdown_add_frames(&zones, weft_frames_all(&snapshot));
    int64_t total = 0, in_segments = 0;
    for (size_t i = 1; i < zones.rows.count; i++) {
        if (zones.rows.items[i].channel) {
            continue;
        }
        const weft_stats stats = weft_breakdown_stats(&zones, zones.rows.items[i].site);
        char zone[8];
        snprintf(zone, sizeof zone, "c/%s", stats.name);
        const zone_summary summary = summary_of(history, zone, "*");
        assert_int_equal(summary.count, stats.calls);
        assert_int_equal(summary.total_ns, stats.time.total_ns);
        assert_int_equal(summary.self_ns, stats.self.total_ns);
        assert_int_equal(summary.suspended_ns, stats.suspended_ns);
        assert_int_equal(summary.call.min_ns, stats.min_call_ns);
        assert_int_equal(summary.call.max_ns, stats.max_call_ns);
        total += summary.total_ns + zones.rows.items[i].reentered_ns;
    }
    for (size_t i = 0; i < snapshot.blocks.count; i++) {
        assert_true(weft_segments_walk(snapshot.blocks.items[i], history->memory, add_segment,
                                       &in_segments));
    }
    assert_int_equal(in_segments, total);
    weft_breakdown_release(&zones);
    weft_snapshot_release(&snapshot);
}

static void whole_runs_come_back_exactly(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 40; seed++) {
        run_program(seed, (weft_config){0}, 150, 1 + seed % 9);
        weft_capture *capture = save_and_open();
        assert_same_blocks(live_history(), &capture->history, true);
        assert_int_equal(overview_of(&capture->history).zones, program.emitted);
        assert_queries_agree(&capture->history);
        stop_program(capture);
    }
}

static void ranges_that_begin_inside_zones_and_runs_come_back(void **state) {
    (void)state;
    for (uint64_t seed = 101; seed <= 130; seed++) {
        run_program(seed, (weft_config){0}, 120, 4);
        assert_int_equal(weft_capture_save_start(scratch("range.weft"), 1 + seed % 20, 8), 0);
        assert_int_equal(weft_capture_save_wait(), 0);
        weft_capture *capture = open_capture(scratch("range.weft"));
        assert_int_equal(overview_of(&capture->history).frames, 8);
        assert_same_blocks(live_history(), &capture->history, false);
        assert_queries_agree(&capture->history);
        stop_program(capture);
    }
}

static void runs_with_gaps_and_evictions_account_for_every_zone(void **state) {
    (void)state;
    uint64_t dropped = 0, aged_out = 0;
    for (uint64_t seed = 201; seed <= 206; seed++) {
        run_program(
            seed,
            (weft_config){.memory_budget = 512 << 10,
                          .collector = seed % 2 ? WEFT_COLLECT_MANUALLY : WEFT_COLLECT_AT_FRAME},
            2500, 20);
        weft_capture *capture = save_and_open();
        const weft_history_counts counts = weft_history_count(&capture->history);
        assert_int_equal(overview_of(&capture->history).zones + counts.dropped + counts.aged_out,
                         program.emitted);
        assert_queries_agree(&capture->history);
        dropped += counts.dropped;
        aged_out += counts.aged_out;
        stop_program(capture);
    }
    assert_true(dropped > 0 && aged_out > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST_OWN_START(whole_runs_come_back_exactly),
        SCRIPTED_TEST_OWN_START(ranges_that_begin_inside_zones_and_runs_come_back),
        SCRIPTED_TEST_OWN_START(runs_with_gaps_and_evictions_account_for_every_zone),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
