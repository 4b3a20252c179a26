// Signatures, held and small plots, and large integers, as the overlay draws them.
#include "tests/profiler/support/screen.h"

static void play(int first, int end) {
    for (int frame = first; frame < end; frame++) {
        const weft_zone zone = begin_at(frame * (10 * MS), "c/void JPH::Pool::Queue(Job**, uint)");
        WEFT_VALUE(719000000000000123);
        end_at(frame * (10 * MS) + 9 * MS, zone);
        frame_at((frame + 1) * (10 * MS));
    }
}

static void a_signature_is_short_in_each_view_and_whole_in_tips(void **state) {
    (void)state;
    play(0, 3);
    const char *const views[] = {"hud", "graphs", "bars", "timeline"};
    set("graphs", "c/*::Queue");
    for (size_t i = 0; i < 4; i++) {
        set("view", views[i]);
        point(0, 0);
        assert_false(shows("JPH"));
        const weft_rect name = text_at("Pool::Queue");
        point(name.x0 + 2, name.y0 + 2);
        assert_int_equal(shows("void JPH::Pool::Queue(Job**, uint)"), i >= 2);
    }
    assert_true(shows("719000000000000123"));
}

static void a_wide_character_takes_two_cells(void **state) {
    (void)state;
    zone_between(0, MS, "c/物理x");
    frame_at(10 * MS);
    draw();
    const int cell = weft_rect_width(text_at("x"));
    assert_int_equal(text_at("理").x0 - text_at("物").x0, 2 * cell);
    const weft_rect last = text_at("理");
    assert_int_equal(text_in((weft_rect){last.x0, last.y0, screen.width, last.y1}, "x").x0,
                     last.x0 + 2 * cell);
}

static void a_click_stops_graphing_a_zone_that_is_listed_in_another_form(void **state) {
    (void)state;
    play(0, 3);
    set("graphs", "c/*::Queue");
    draw();
    click_text("Pool::Queue");
    assert_int_equal(get("graphs").count, 0);
    click_text("Pool::Queue");
    assert_string_equal(get("graphs").items[0], "c/Pool::Queue");
}

static void a_step_plot_that_was_set_long_ago_has_its_value(void **state) {
    (void)state;
    WEFT_PLOT_STYLED("textures", WEFT_BYTES | WEFT_STEP, 64 << 20);
    play(0, 900);
    set("plots", "textures");
    const char *const views[] = {"hud", "graphs", "timeline"};
    for (size_t i = 0; i < 3; i++) {
        set("view", views[i]);
        draw();
        assert_true(shows("64.0"));
    }
}

static void a_graph_s_axis_fits_small_values_of_either_sign(void **state) {
    (void)state;
    WEFT_PLOT("error", 0.0000235);
    WEFT_PLOT("drift", -0.00000115);
    play(0, 1);
    set("view", "graphs");
    draw();
    assert_true(shows("0.0000235") && shows("0.000024"));
    assert_true(shows("-0.00000115") && shows("-0.0000012"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(a_signature_is_short_in_each_view_and_whole_in_tips),
        SCREEN_TEST(a_wide_character_takes_two_cells),
        SCREEN_TEST(a_click_stops_graphing_a_zone_that_is_listed_in_another_form),
        SCREEN_TEST(a_step_plot_that_was_set_long_ago_has_its_value),
        SCREEN_TEST(a_graph_s_axis_fits_small_values_of_either_sign),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
