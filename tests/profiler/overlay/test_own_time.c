// Weft's own time never makes a hitch, and so never evicts one. The font makes draws slow, and the
// allocator makes collecting slow.
#include "explain/hitches.h"
#include "tests/profiler/support/screen.h"

#include <weft/explain.h>

#include <stdlib.h>

static int64_t now, draw_ns, allocation_ns;
static int slow_allocations;
static weft_hitch listed[WEFT_MAX_HITCHES];

static void *allocate_slowly(void *context, size_t size) {
    (void)context;
    slow_allocations += allocation_ns > 0;
    at(now += allocation_ns);
    return malloc(size);
}

static void release(void *context, void *memory, size_t size) {
    (void)context, (void)size;
    free(memory);
}

static void measure_cell_slowly(void *context, int pixel_size, int *width, int *height) {
    (void)context;
    at(now += draw_ns);
    draw_ns = 0;
    *width = *height = pixel_size;
}

static weft_quad make_glyph(void *context, uint32_t character, int pixel_size) {
    (void)context, (void)character;
    return (weft_quad){.x1 = (float)pixel_size, .y1 = (float)pixel_size};
}

static int start(void **state) {
    (void)state;
    now = draw_ns = allocation_ns = slow_allocations = 0;
    weft_config config = scripted_config((weft_config){.memory_budget = 4 << 20});
    config.allocator = (weft_allocator){allocate_slowly, release, NULL};
    assert_int_equal(weft_init(&config), 0);
    screen_open();
    return 0;
}

static void play(int frames, int64_t game_ms, int64_t overlay_ms) {
    static const weft_font font = {.cell = measure_cell_slowly, .glyph = make_glyph};
    for (int i = 0; i < frames; i++) {
        const weft_quad *quads;
        at(now += game_ms * MS);
        draw_ns = overlay_ms * MS;
        weft_overlay_draw(screen.overlay, &(weft_screen){640, 480, 1, 0.01f, &font}, &quads);
        assert_int_equal(draw_ns, 0);
        weft_frame();
    }
}

static size_t list(void) {
    return weft_hitch_list(listed, WEFT_MAX_HITCHES);
}

static void slow_draws_leave_the_real_hitch_alone_on_the_list(void **state) {
    (void)state;
    play(20, 10, 0);
    play(1, 30, 0);
    for (int i = 0; i < 2 * WEFT_MAX_HITCHES; i++) {
        weft_channel_enable("weft", i % 2);
        play(9, 10, 0);
        play(1, 10, 100);
    }
    assert_int_equal(list(), 1);
    assert_int_equal(listed[0].frame, 20);
}

static void they_pass_neither_the_threshold_nor_a_budget_for_the_frame(void **state) {
    (void)state;
    assert_int_equal(weft_hitch_configure(&(weft_hitch_config){.threshold_ms = 15}), 0);
    assert_int_equal(weft_budgets_set(&(weft_budget){.kind = WEFT_BUDGET_FRAME, .limit = 12}, 1),
                     0);
    play(20, 10, 50);
    assert_int_equal(list(), 0);
    play(1, 13, 50);
    assert_int_equal(list(), 1);
    assert_int_equal(listed[0].reason, WEFT_HITCH_BUDGET);
    assert_int_equal(listed[0].excess_ns, 1 * MS);
}

static void a_real_hitch_with_a_slow_draw_has_only_the_games_excess(void **state) {
    (void)state;
    play(20, 10, 0);
    play(1, 30, 100);
    assert_int_equal(list(), 1);
    assert_int_equal(listed[0].duration_ns, 130 * MS);
    assert_int_equal(listed[0].excess_ns, 20 * MS);
}

static void a_steady_cost_hides_no_missed_vsync(void **state) {
    (void)state;
    play(20, 13, 3);
    play(1, 29, 3);
    assert_int_equal(list(), 1);
    assert_int_equal(listed[0].median_ns, 16 * MS);
    assert_int_equal(listed[0].excess_ns, 16 * MS);
}

// Every few hundred frames, the history takes another slab.
static void slow_collecting_makes_no_hitch(void **state) {
    (void)state;
    play(20, 10, 0);
    allocation_ns = 100 * MS;
    for (int frame = 0; frame < 3000; frame++) {
        at(now += 10 * MS);
        weft_frame();
    }
    allocation_ns = 0;
    assert_true(slow_allocations >= 3);
    assert_int_equal(list(), 0);
}

static void slow_pausing_makes_no_hitch(void **state) {
    (void)state;
    play(1000, 10, 0);
    allocation_ns = 100 * MS;
    weft_overlay_toggle_pause(screen.overlay);
    allocation_ns = 0;
    play(1, 10, 0);
    assert_true(slow_allocations > 0);
    assert_int_equal(list(), 0);
}

#define OWN_TIME_TEST(test) cmocka_unit_test_setup_teardown(test, start, screen_teardown)

int main(void) {
    const struct CMUnitTest tests[] = {
        OWN_TIME_TEST(slow_draws_leave_the_real_hitch_alone_on_the_list),
        OWN_TIME_TEST(they_pass_neither_the_threshold_nor_a_budget_for_the_frame),
        OWN_TIME_TEST(a_real_hitch_with_a_slow_draw_has_only_the_games_excess),
        OWN_TIME_TEST(a_steady_cost_hides_no_missed_vsync),
        OWN_TIME_TEST(slow_collecting_makes_no_hitch),
        OWN_TIME_TEST(slow_pausing_makes_no_hitch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
