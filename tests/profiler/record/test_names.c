// Names that run out, names that are too long, and one name in many places.
#include "record/catalog.h"
#include "tests/profiler/support/captured.h"
#include "tests/profiler/support/scripted_gpu.h"

#include <stdio.h>
#include <stdlib.h>

static void note_source(void *latest, const char *kind, const weft_source *source, uint64_t count) {
    (void)kind, (void)count;
    *(weft_source *)latest = *source;
}

static weft_source source_of_last_problem(void) {
    weft_source source = {0};
    weft_problems_walk(note_source, &source);
    return source;
}

static const uint32_t runaway_line = __LINE__ + 2;
static void name_an_entity(int number) {
    WEFT_ZONEF("ai", "entity %d", number);
}

static void run_out_of_names_in(size_t budget, int names) {
    scripted_start((weft_config){.memory_budget = budget});
    for (int i = 0; i < names; i++) {
        name_an_entity(i);
        if (i % 100 == 0) {
            weft_frame();
        }
    }
    const weft_source runaway = source_of_last_problem();
    char folded[64];
    snprintf(folded, sizeof folded, "ai/(other names at test_names.c:%u)", runaway_line);
    assert_string_equal(runaway.name, folded + strlen("ai/"));
    assert_int_equal(runaway.line, runaway_line);
    assert_int_equal(status_now().problems, problem_count("too_many_names", runaway.name));

    weft_frame();
    name_an_entity(5);
    name_an_entity(-1);
    name_an_entity(-2);
    { WEFT_ZONE("new channel", "boss fight"); }
    for (int i = 0; i < 10; i++) {
        WEFT_ZONEF("ai", "level %d", i);
    }
    WEFT_PLOT("late plot", 1);
    weft_frame();
    const struct {
        const char *zone;
        uint64_t calls;
    } expected[] = {
        {"ai/entity 5", 1}, {folded, 2}, {"new channel/boss fight", 1}, {"ai/level 9", 1}};
    for (size_t i = 0; i < WEFT_COUNT_OF(expected); i++) {
        weft_stats stats;
        assert_int_equal(weft_stats_get(expected[i].zone, 1, &stats), 0);
        assert_int_equal(stats.calls, expected[i].calls);
    }
    assert_true(weft_catalog_find(live_history()->catalog, WEFT_SITE_PLOT, NULL, "late plot"));
    assert_int_equal(status_now().zones_dropped, 0);
}

static void the_place_that_uses_up_the_names_alone_is_folded(void **state) {
    (void)state;
    run_out_of_names_in(1 << 20, 5000);
    weft_shutdown();
    run_out_of_names_in(16 << 20, 60000);
}

static void places_made_at_run_time_leave_room_for_static_zones(void **state) {
    (void)state;
    scripted_start((weft_config){.memory_budget = 4 << 20});
    char file[32];
    for (int i = 0; i < 20000; i++) {
        snprintf(file, sizeof file, "chunk %d", i);
        weft_zone_end(
            weft_zone_begin(&(weft_source){.channel = "lua", .name = "run", .file = file}));
        weft_mark(WEFT_MARK_INSTANT, &(weft_source){.name = file}, 0);
        if (i % 100 == 0) {
            weft_frame();
        }
    }
    { WEFT_ZONE("game", "boss fight"); }
    assert_int_equal(stats_of("game/boss fight").calls, 1);
    assert_true(problem_count("too_many_names", "(other names)") > 0);
    assert_int_equal(status_now().zones_dropped, 0);
}

static size_t largest_allocation;

static void *allocate_and_measure(void *context, size_t size) {
    (void)context;
    largest_allocation = size > largest_allocation ? size : largest_allocation;
    return malloc(size);
}

static void release_measured(void *context, void *memory, size_t size) {
    (void)context, (void)size;
    free(memory);
}

static unsigned depth_below(const weft_catalog *catalog, uint32_t id) {
    if (!id) {
        return 0;
    }
    const weft_site *site = weft_catalog_site(catalog, id);
    const unsigned left = depth_below(catalog, site->children[0]);
    const unsigned right = depth_below(catalog, site->children[1]);
    return 1 + (left > right ? left : right);
}

// A look-up or an addition takes a step for each level of the tree.
static void the_catalog_grows_in_small_steps_and_stays_shallow(void **state) {
    (void)state;
    static weft_catalog catalog;
    weft_memory memory;
    weft_memory_init(&memory, &(weft_allocator){allocate_and_measure, release_measured, NULL},
                     SIZE_MAX);
    assert_true(weft_catalog_init(&catalog, &memory, SIZE_MAX));
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < 20000; i++) {
            char text[16], channel[16];
            snprintf(text, sizeof text, "%u", i);
            snprintf(channel, sizeof channel, "script %u", i % 4000);
            const weft_source sources[] = {{.name = text},
                                           {.channel = channel, .name = "update"},
                                           {.name = "update", .file = text},
                                           {.name = "update", .function = text},
                                           {.name = "update", .line = i}};
            for (size_t s = 0; s < WEFT_COUNT_OF(sources); s++) {
                assert_true(weft_catalog_add(&catalog, WEFT_SITE_ZONE, &sources[s]));
            }
        }
        assert_int_equal(weft_catalog_count(&catalog), 1 + 4001 + 4000 + 4 * 20000);
    }
    for (size_t root = 0; root < WEFT_SITE_ROOTS; root++) {
        assert_in_range(depth_below(&catalog, catalog.site_roots[root]), 1, 20);
    }
    assert_in_range(largest_allocation, 1, 16 << 10);
    weft_catalog_release(&catalog);
}

static void a_name_that_is_cut_is_a_problem_for_every_mark(void **state) {
    (void)state;
    char name[WEFT_MAX_TEXT + 2] = "";
    memset(name, 'x', WEFT_MAX_TEXT);
    const weft_gpu gpu = scripted_gpu_create("GPU");
    for (uint64_t cut = 0; cut < 2; cut++) {
        name[WEFT_MAX_TEXT] = cut ? 'y' : 0;
        weft_zone_end(weft_zone_begin(&(weft_source){.channel = "c", .name = name}));
        weft_zone_end(weft_zone_begin(&(weft_source){.channel = name, .name = "zone"}));
        { WEFT_ZONEF("c", "%s", name); }
        WEFT_GPU_BEGINF(pass, weft_gpu_immediate(gpu), "gpu", "%s", name);
        WEFT_GPU_END(pass);
        weft_mark(WEFT_MARK_PLOT, &(weft_source){.name = name}, 1);
        weft_job_submit(name);
        weft_flow_begin(name);
        weft_section(name);
        const weft_lock lock = weft_lock_create(name + WEFT_MAX_TEXT - 127);
        weft_lock_acquired(lock);
        weft_lock_released(lock);
        assert_int_equal(problem_count("name_too_long", NULL), 9 * cut);
    }
    weft_gpu_destroy(gpu);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST_OWN_START(the_place_that_uses_up_the_names_alone_is_folded),
        SCRIPTED_TEST_OWN_START(places_made_at_run_time_leave_room_for_static_zones),
        cmocka_unit_test(the_catalog_grows_in_small_steps_and_stays_shallow),
        SCRIPTED_TEST(a_name_that_is_cut_is_a_problem_for_every_mark),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
