// Seeded random programs, run against a model that simply adds each step of the clock to every
// open zone. They nest, migrate, switch channels, misuse ends, run the pool dry and wrap the ticks.
#include "tests/profiler/support/scripted.h"

#include <stdio.h>
#include <string.h>

enum {
    THREADS = 3,
    FIBERS = 14, // enough for some to be parked
    CONTEXTS = THREADS + FIBERS,
    CHANNELS = 3,
    DEPTH = 24,
    STEPS = 1500
};

typedef struct model_name {
    weft_site_ site;
    char text[16];
    int64_t calls, total, self, suspended, longest;
    bool touched_by_gap; // its times are not known
} model_name;

typedef struct model_zone {
    weft_zone token;
    model_name *name;
    int64_t running;
} model_zone;

typedef struct model_context {
    model_zone stack[DEPTH];
    int depth;
    int peer; // the fiber that a thread is in, or the thread that a fiber is on; -1 for none
    weft_fiber fiber;
    weft_zone ended;
} model_context;

static struct {
    uint64_t random, ticks;
    model_name names[STEPS];
    int name_count;
    model_context contexts[CONTEXTS];
    bool channel_off[CHANNELS];
    bool floods, dry; // with floods every call has a name of its own, so that each can be judged
    bool real_clock;
    uint64_t emitted, extra_ends, missing_ends;
} model;

static const char *const channels[CHANNELS] = {"zero", "one", "two"};

static uint64_t pick(uint64_t count) {
    model.random = model.random * 6364136223846793005u + 1442695040888963407u;
    return (model.random >> 20) % count;
}

static uint64_t read_ticks(void *unused) {
    (void)unused;
    return model.ticks;
}

static bool is_reentered(const model_context *context, int depth) {
    for (int outer = 0; outer < depth; outer++) {
        if (context->stack[outer].name == context->stack[depth].name) {
            return true;
        }
    }
    return false;
}

static void pass_time(int64_t ns) {
    model.ticks += (uint64_t)ns;
    for (int i = 0; i < CONTEXTS; i++) {
        model_context *context = &model.contexts[i];
        const bool is_thread = i < THREADS, paired = context->peer >= 0;
        for (int depth = 0; depth < context->depth; depth++) {
            model_zone *zone = &context->stack[depth];
            if (!is_reentered(context, depth)) {
                *(is_thread || paired ? &zone->name->total : &zone->name->suspended) += ns;
            }
            zone->running += is_thread || paired ? ns : 0;
            zone->name->self += depth == context->depth - 1 && is_thread != paired ? ns : 0;
        }
    }
}

static void mark_open_zones_as_touched(void) {
    for (int i = 0; i < CONTEXTS; i++) {
        for (int depth = 0; depth < model.contexts[i].depth; depth++) {
            model.contexts[i].stack[depth].name->touched_by_gap = true;
        }
    }
}

static uint64_t dropped_so_far(void) {
    weft_status status;
    weft_status_get(&status);
    return status.zones_dropped;
}

static void model_end(model_context *context) {
    const model_zone *zone = &context->stack[--context->depth];
    zone->name->longest = zone->running > zone->name->longest ? zone->running : zone->name->longest;
    context->ended = zone->token;
}

static void begin_or_next(model_context *context, bool next) {
    const int index = model.floods ? model.name_count++ : (int)pick(9);
    model_name *name = &model.names[index];
    const uint64_t dropped = dropped_so_far();
    weft_zone token = {0};
    if (next) {
        token = context->stack[context->depth - 1].token;
        model_end(context);
    }
    if (weft_site_is_on_(&name->site)) {
        token = next ? weft_zone_next_(token, &name->site) : weft_zone_begin_(&name->site);
    } else {
        weft_zone_end(token);
    }
    if (!model.channel_off[index % CHANNELS]) {
        model.emitted++;
        name->calls += dropped_so_far() == dropped;
        name->touched_by_gap |= model.dry;
        context->stack[context->depth++] = (model_zone){token, name, 0};
    }
}

static void end_skipping(model_context *context, int skipped) {
    context->depth -= skipped;
    model.missing_ends += (uint64_t)skipped;
    weft_zone_end(context->stack[context->depth - 1].token);
    model_end(context);
}

static void model_leave(int thread) {
    if (model.contexts[thread].peer >= 0) {
        model.contexts[model.contexts[thread].peer].peer = -1;
        model.contexts[thread].peer = -1;
    }
}

static void act_on_fiber(int thread, bool replace) {
    const int index = THREADS + (int)pick(FIBERS);
    model_context *fiber = &model.contexts[index];
    if (fiber->peer >= 0) {
        weft_fiber_leave();
        model_leave(thread);
    } else if (replace) {
        weft_fiber_destroy(fiber->fiber);
        *fiber = (model_context){.peer = -1, .fiber = weft_fiber_create("fiber", 0)};
    } else {
        weft_fiber_enter(fiber->fiber);
        model_leave(thread);
        model.contexts[thread].peer = index;
        fiber->peer = thread;
    }
}

// More text than the pool holds.
static void flood(void) {
    model.dry = true;
    mark_open_zones_as_touched();
    for (int i = 0; i < 800; i++) {
        WEFT_MESSAGE("%1000d", i);
    }
}

static void take_step(void *argument) {
    const int thread = *(int *)argument, peer = model.contexts[thread].peer;
    model_context *context = &model.contexts[peer >= 0 ? peer : thread];
    const uint64_t roll = pick(100);
    if (roll < 38 && context->depth < DEPTH) {
        begin_or_next(context, roll < 8 && context->depth);
    } else if (roll < 72 && context->depth) {
        end_skipping(context, roll == 71 ? (int)pick((uint64_t)context->depth) : 0);
    } else if (roll < 74) {
        weft_zone_end(context->ended);
        model.extra_ends += context->ended.id != 0;
    } else if (roll < 90) {
        act_on_fiber(thread, roll == 89);
    } else if (roll < 93) {
        const uint64_t channel = pick(CHANNELS);
        model.channel_off[channel] = pick(3) == 0;
        weft_channel_enable(channels[channel], !model.channel_off[channel]);
    } else if (roll < 95) {
        weft_frame();
    } else if (roll < 97) {
        weft_collect();
        model.dry = false;
    } else if (roll == 97 && model.floods && pick(3) == 0) {
        flood();
    } else {
        WEFT_COUNT("between zones", 1);
    }
}

static void exit_thread(int thread) {
    end_thread(thread);
    model_leave(thread);
    model.contexts[thread] = (model_context){.peer = -1};
}

static void start_program(uint64_t seed, bool floods, bool real_clock) {
    memset(&model, 0, sizeof model);
    model.random = seed;
    model.floods = floods;
    model.real_clock = real_clock;
    model.ticks = UINT64_MAX - pick(100000);
    weft_config config = scripted_config(
        (weft_config){.memory_budget = floods ? 2 << 20 : 0,
                      .collector = floods ? WEFT_COLLECT_MANUALLY : WEFT_COLLECT_AT_FRAME});
    config.clock.read = real_clock ? NULL : read_ticks;
    assert_int_equal(weft_init(&config), 0);
    weft_channel_enable("weft", false);
    for (int i = 0; i < STEPS; i++) {
        snprintf(model.names[i].text, sizeof model.names[i].text, "%d", i);
        model.names[i].site =
            (weft_site_)WEFT_SITE_(channels[i % CHANNELS], model.names[i].text, "", 0);
    }
    for (int i = 0; i < CONTEXTS; i++) {
        model.contexts[i].peer = -1;
        model.contexts[i].fiber = i < THREADS ? (weft_fiber){0} : weft_fiber_create("fiber", 0);
    }
}

// A parked fiber's suspended time is counted when it next runs.
static void run_each_fiber(void) {
    for (int i = THREADS; i < CONTEXTS; i++) {
        if (model.contexts[i].peer < 0) {
            weft_fiber_enter(model.contexts[i].fiber);
            weft_fiber_leave();
        }
    }
}

// Returns how many names had their times compared.
static int compare_with_model(void) {
    const weft_status status = status_now();
    assert_int_equal(status.zones_kept + status.zones_aged_out + status.zones_dropped,
                     model.emitted);
    assert_int_equal(problem_count("extra_end", NULL), model.extra_ends);
    assert_int_equal(problem_count("missing_end", NULL), model.missing_ends);
    int compared = 0;
    for (const model_name *name = model.names; name < model.names + STEPS; name++) {
        char path[32];
        snprintf(path, sizeof path, "%s/%s", name->site.source.channel, name->text);
        weft_stats stats;
        weft_stats_get(path, WEFT_SINCE_RESET, &stats); // zeroes it for a name never used
        assert_int_equal(stats.calls, name->calls);
        assert_in_range(stats.self.total_ns, 0, stats.time.total_ns);
        if (!name->touched_by_gap && !model.real_clock) {
            assert_int_equal(stats.time.total_ns, name->total);
            assert_int_equal(stats.self.total_ns, name->self);
            assert_int_equal(stats.suspended_ns, name->suspended);
            assert_int_equal(stats.max_call_ns, name->longest);
            compared += name->calls > 0;
        }
    }
    return compared;
}

static int run_program(uint64_t seed, bool floods, bool real_clock, uint64_t *dropped) {
    start_program(seed, floods, real_clock);
    int thread = 0;
    for (int step = 0; step < STEPS; step++) {
        thread = pick(4) ? thread : (int)pick(THREADS);
        on_thread(thread, take_step, &thread);
        const uint64_t roll = pick(300);
        pass_time((int64_t)(roll < 80    ? 0
                            : roll < 297 ? pick(1000)
                                         : pick((uint64_t)1 << (24 + pick(18)))));
        if (roll == 0) {
            exit_thread(thread);
        }
    }
    weft_collect();
    run_each_fiber();
    const int compared = compare_with_model();
    *dropped += dropped_so_far();
    for (int i = 0; i < CONTEXTS; i++) {
        i < THREADS ? end_thread(i) : weft_fiber_destroy(model.contexts[i].fiber);
    }
    weft_shutdown();
    return compared;
}

static void times_and_counts_match_the_model_exactly(void **state) {
    (void)state;
    uint64_t dropped = 0;
    for (uint64_t seed = 1; seed <= 20; seed++) {
        assert_int_equal(run_program(seed, false, false, &dropped), 9);
    }
    assert_int_equal(dropped, 0);
}

static void with_a_dry_pool_every_zone_outside_a_gap_still_matches(void **state) {
    (void)state;
    uint64_t dropped = 0;
    for (uint64_t seed = 101; seed <= 120; seed++) {
        assert_true(run_program(seed, true, false, &dropped) > 100);
    }
    assert_true(dropped > 500);
}

// Only the CPU's own counter takes the recorder's short path.
static void counts_match_on_the_real_clock(void **state) {
    (void)state;
    uint64_t dropped = 0;
    for (uint64_t seed = 201; seed <= 208; seed++) {
        run_program(seed, seed % 2, true, &dropped);
    }
    assert_true(dropped > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST_OWN_START(times_and_counts_match_the_model_exactly),
        SCRIPTED_TEST_OWN_START(with_a_dry_pool_every_zone_outside_a_gap_still_matches),
        SCRIPTED_TEST_OWN_START(counts_match_on_the_real_clock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
