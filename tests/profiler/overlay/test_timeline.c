// The timeline's zones and moves, driven by scripted input over a scripted history.
#include "tests/profiler/support/screen.h"

#include "ui/ui.h"

#include <math.h>

// The time axis of a screen 1280 pixels wide.
enum { AXIS_LEFT = 152, AXIS_WIDTH = 1120, STRIP_Y = 70 };

#define assert_near(a, b, margin) assert_true(fabs((double)(a) - (double)(b)) <= (margin))

// 40 frames of 10 ms. In each, update takes 4 ms and calls think twice for 1 ms. Frame 12 also has
// a load of 70 ms, so that it lasts from 120 ms to 200 ms.
static int play(void **state) {
    screen_setup(state);
    for (int64_t frame = 0, start = 0; frame < 40; frame++) {
        const weft_zone update = begin_at(start, "game/update");
        zone_between(start + 1 * MS, start + 2 * MS, "ai/think");
        zone_between(start + 2500 * US, start + 3500 * US, "ai/think");
        end_at(start + 4 * MS, update);
        if (frame == 12) {
            const weft_zone load = begin_at(start + 5 * MS, "io/load");
            WEFT_LABEL("rock.dds");
            WEFT_COUNT("bytes", 4096);
            end_at(start + 75 * MS, load);
        } else if (frame == 39) {
            zone_between(start + 5 * MS, start + 6 * MS, "io/load");
        }
        frame_at(start += (frame == 12 ? 80 : 10) * MS);
    }
    set("view", "timeline");
    draw();
    return 0;
}
#define PLAYED_TEST(test) cmocka_unit_test_setup_teardown(test, play, screen_teardown)

static void look_at(const char *start_ms, const char *length_ms) {
    set("zoom_start_ms", start_ms);
    set("zoom_ms", length_ms);
    draw();
}

static int row_y(int depth) {
    return text_at("Main").y0 + 18 * (depth - 1) + 8;
}

static double ms_at(int x) {
    return get("zoom_start_ms").number + get("zoom_ms").number * (x - AXIS_LEFT) / AXIS_WIDTH;
}

static void zones_stand_at_their_times_and_depths(void **state) {
    (void)state;
    look_at("50", "11.2"); // 100 pixels a millisecond
    const weft_quad update = solid_at(AXIS_LEFT + 390, row_y(1));
    assert_int_equal(update.x0, AXIS_LEFT);
    assert_int_equal(update.x1, AXIS_LEFT + 400 - 1); // a hairline parts neighbours
    const weft_quad think = solid_at(AXIS_LEFT + 340, row_y(2));
    assert_int_equal(think.x0, AXIS_LEFT + 250);
    assert_int_equal(think.x1, AXIS_LEFT + 350 - 1);
    assert_int_equal(solid_at(AXIS_LEFT + 190, row_y(2)).color, think.color);
    assert_int_not_equal(think.color, update.color);
    assert_string_equal(line_of("update"), "▾ Main update 4.00 ms update 4.00 ms");
    assert_string_equal(line_of("Frame 5"), "Frames Frame 5 10.0 ms 6 10.0 ms");
    assert_string_equal(line_of("from 0:00.050"), "from 0:00.050 0 ms 2 ms 4 ms 6 ms 8 ms 10 ms");
    assert_int_equal(solid_at(AXIS_LEFT + 1000 - 1, row_y(2)).x1, AXIS_LEFT + 1000);
}

static void a_click_on_the_strip_fits_that_frame_and_a_drag_several(void **state) {
    (void)state;
    // 211 slots of 5 pixels end at 1208, so the 40 frames begin at 1008.
    const int x = 1008 + 12 * 5 + 2;
    assert_int_equal(solid_at(x, STRIP_Y).color, WEFT_INK_ERROR);
    assert_in_range(text_at("80.0 ms").x0, x, x + 10);
    assert_true(click(x, STRIP_Y, WEFT_MOUSE_LEFT));
    assert_int_equal(get("frame").number, 12);
    assert_true(get("paused").flag);
    assert_true(shows("Frame 12 80.0 ms") && shows("83.2 ms across"));
    drag(x + 10, STRIP_Y, x + 20, STRIP_Y, WEFT_MOUSE_LEFT);
    assert_int_equal(get("frame").number, 14);
    assert_int_equal(get("frame_count").number, 3);
    assert_true(shows("31.2 ms across"));
}

static void a_zone_in_an_old_frame_has_that_frames_figures(void **state) {
    (void)state;
    look_at("110", "112");
    point(AXIS_LEFT + 500, row_y(1));
    assert_string_equal(line_of("time"), "time 70.0 ms");
    assert_string_equal(line_of("frame 12"), "frame 12 70.0 ms in 1 call");
    assert_string_equal(line_of("label"), "label rock.dds");
    assert_string_equal(line_of("bytes"), "bytes 4,096");
    assert_string_equal(line_of("source"), "source scene.c:42");
    assert_string_equal(line_of("function"), "function play");
}

static void hovering_lights_up_a_zones_other_calls(void **state) {
    (void)state;
    look_at("50", "11.2");
    const uint32_t think = solid_at(AXIS_LEFT + 110, row_y(2)).color;
    const uint32_t update = solid_at(AXIS_LEFT + 110, row_y(1)).color;
    point(AXIS_LEFT + 300, row_y(2));
    assert_true((solid_at(AXIS_LEFT + 110, row_y(2)).color & 0xff00) > (think & 0xff00));
    assert_int_equal(solid_at(AXIS_LEFT + 110, row_y(1)).color, update);
    assert_string_equal(line_of("frame 5"), "frame 5 2.00 ms in 2 calls");
    point(0, 719);
    assert_int_equal(solid_at(AXIS_LEFT + 110, row_y(2)).color, think);
}

static void a_click_pins_the_tooltip_until_it_is_clicked(void **state) {
    (void)state;
    look_at("110", "112");
    click(AXIS_LEFT + 500, row_y(1), WEFT_MOUSE_LEFT);
    point(0, 719);
    const weft_rect before = text_at("rock.dds");
    assert_true(drag(before.x0, before.y0, before.x0 - 100, before.y0 + 200, WEFT_MOUSE_LEFT));
    assert_int_equal(text_at("rock.dds").y0, before.y0 + 200);
    // It now hangs below the panel, where the pointer is otherwise the game's.
    assert_true(point(before.x0 - 100, before.y0 + 200));
    assert_true(wheel(before.x0 - 100, before.y0 + 200, 1));
    assert_true(click_text("rock.dds"));
    assert_false(shows("rock.dds"));
}

static void the_wheel_zooms_smoothly_about_the_pointer(void **state) {
    (void)state;
    look_at("110", "112");
    const int x = AXIS_LEFT + 150, y = row_y(1); // where the load begins
    weft_overlay_input(screen.overlay, &(weft_input){WEFT_INPUT_WHEEL, .x = (float)x,
                                                     .y = (float)y + 18, .wheel_y = 3});
    assert_near(get("zoom_ms").number, 112 * 0.72 * 0.72 * 0.72, 1e-6);
    assert_near(ms_at(x), 125, 1e-6);
    // The update before it ends 1 ms earlier: 10 pixels at first, and 27 in the end.
    int gap = 10, steps = 0;
    for (int i = 0; i < 60; i++) {
        draw_after(1.0f / 60);
        assert_near(solid_at(x + 40, y).x0, x, 1);
        const int now = x - 1 - (int)solid_at(x - 30, y).x1;
        assert_true(now >= gap);
        steps += now > gap;
        gap = now;
    }
    assert_int_equal(gap, 27);
    assert_true(steps >= 5);
}

static void a_drag_pans_and_a_right_drag_measures(void **state) {
    (void)state;
    look_at("110", "112");
    drag(600, row_y(2), 500, row_y(2), WEFT_MOUSE_LEFT);
    assert_near(get("zoom_start_ms").number, 120, 1e-6);
    drag(AXIS_LEFT + 375, row_y(2), AXIS_LEFT + 50, row_y(2), WEFT_MOUSE_RIGHT);
    assert_near(get("range_start_ms").number, 125, 1e-6);
    assert_near(get("range_ms").number, 32.5, 1e-6);
    assert_true(shows("32.5 ms"));
    const int ruler = text_at("from 0:00").y0 + 8;
    drag(AXIS_LEFT + 100, ruler, AXIS_LEFT + 300, ruler, WEFT_MOUSE_LEFT);
    assert_near(get("range_ms").number, 20, 1e-6);
    click_text("Bars");
    assert_non_null(strstr(line_of("load"), "load 20.0 ms"));
}

static void a_right_click_fits_a_zone(void **state) {
    (void)state;
    look_at("110", "112");
    click(AXIS_LEFT + 500, row_y(1), WEFT_MOUSE_RIGHT);
    assert_near(get("zoom_start_ms").number, 125 - 1.4, 1e-6);
    assert_near(get("zoom_ms").number, 70 + 2.8, 1e-6);
}

static void keys_are_the_games_until_paused_and_then_navigate(void **state) {
    (void)state;
    assert_false(press(WEFT_KEY_W));
    assert_false(press(WEFT_KEY_LEFT));
    look_at("100", "100");
    assert_true(press(WEFT_KEY_D));
    assert_near(get("zoom_start_ms").number, 110, 1e-6);
    assert_true(press(WEFT_KEY_W));
    assert_near(get("zoom_ms").number, 72, 1e-6);
    assert_near(ms_at(AXIS_LEFT + AXIS_WIDTH / 2), 160, 1e-6);
    press(WEFT_KEY_PAGE_DOWN);
    assert_int_equal(get("frame").number, 13);
    // A frame that has not ended is not one to go to.
    zone_between(471 * MS, 472 * MS, "game/update");
    weft_collect();
    set("paused", "false");
    set("paused", "true");
    draw();
    press(WEFT_KEY_END);
    assert_int_equal(get("frame").number, 39);
    press(WEFT_KEY_HOME);
    assert_true(ms_at(AXIS_LEFT) < 0 && ms_at(AXIS_LEFT + AXIS_WIDTH) > 470);
    assert_false(press(44)); // Space
}

static void search_dims_other_zones_and_steps_through_matches(void **state) {
    (void)state;
    look_at("0", "112");
    const uint32_t update = solid_at(AXIS_LEFT + 120, row_y(1)).color;
    screen.modifiers = WEFT_MODIFIER_CONTROL;
    assert_true(press(WEFT_KEY_F));
    screen.modifiers = 0;
    type("LOAD");
    assert_true(shows("2 calls"));
    assert_true((solid_at(AXIS_LEFT + 120, row_y(1)).color & 0xff00) < (update & 0xff00) / 2);
    const int middle = AXIS_LEFT + AXIS_WIDTH / 2;
    press(WEFT_KEY_RETURN);
    assert_near(ms_at(middle), 160, 1e-6);
    press(WEFT_KEY_N);
    assert_near(ms_at(middle), 465.5, 1e-6);
    click_text("▸"); // round to the first again
    assert_near(ms_at(middle), 160, 1e-6);
    screen.modifiers = WEFT_MODIFIER_SHIFT;
    press(WEFT_KEY_N);
    assert_near(ms_at(middle), 465.5, 1e-6);
}

static void a_lane_folds_hides_and_comes_back(void **state) {
    (void)state;
    look_at("50", "11.2");
    click_text("Main");
    point(0, 719);
    assert_true(shows("update"));
    assert_false(shows("think"));
    assert_string_equal(get("folded_tracks").items[0], "Main");
    click(text_at("Main").x0, row_y(1), WEFT_MOUSE_RIGHT);
    assert_false(shows("update"));
    assert_string_equal(get("hidden_tracks").items[0], "Main");
    click_text("Show 1 hidden");
    assert_true(shows("update"));
}

static void zones_too_small_to_see_merge_and_are_counted(void **state) {
    (void)state;
    for (int64_t i = 0; i < 50000; i++) {
        zone_between(100 * i, 100 * i + 80, "game/tiny");
    }
    frame_at(10 * MS);
    set("view", "timeline");
    look_at("0", "11.2");
    assert_true(shows("50,000 zones"));
    assert_true(screen.count < 600);
    look_at("1", "3"); // cuts the block at both ends
    assert_true(shows("30,000 zones"));
    look_at("1", "0.001");
    assert_string_equal(line_of("tiny"),
                        "▾ Main tiny tiny tiny tiny tiny tiny tiny tiny tiny tiny");
}

static void zones_show_while_loading_with_no_frames(void **state) {
    (void)state;
    zone_between(0, 900 * MS, "io/unpack");
    at(1000 * MS);
    weft_collect();
    set("view", "timeline");
    draw();
    assert_string_equal(line_of("unpack"), "▾ Main unpack 900 ms");
    assert_true(shows("so far"));

    // The live view leaves the latest frames for a load that has gone on much longer than they did.
    for (int64_t frame = 0; frame <= 5; frame++) {
        frame_at((1000 + 10 * frame) * MS);
    }
    zone_between(1100 * MS, 2900 * MS, "io/compile");
    weft_collect();
    draw();
    assert_string_equal(line_of("compile"), "▾ Main compile 1.80 s");
    assert_true(shows("so far"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PLAYED_TEST(zones_stand_at_their_times_and_depths),
        PLAYED_TEST(a_click_on_the_strip_fits_that_frame_and_a_drag_several),
        PLAYED_TEST(a_zone_in_an_old_frame_has_that_frames_figures),
        PLAYED_TEST(hovering_lights_up_a_zones_other_calls),
        PLAYED_TEST(a_click_pins_the_tooltip_until_it_is_clicked),
        PLAYED_TEST(the_wheel_zooms_smoothly_about_the_pointer),
        PLAYED_TEST(a_drag_pans_and_a_right_drag_measures),
        PLAYED_TEST(a_right_click_fits_a_zone),
        PLAYED_TEST(keys_are_the_games_until_paused_and_then_navigate),
        PLAYED_TEST(search_dims_other_zones_and_steps_through_matches),
        PLAYED_TEST(a_lane_folds_hides_and_comes_back),
        SCREEN_TEST(zones_too_small_to_see_merge_and_are_counted),
        SCREEN_TEST(zones_show_while_loading_with_no_frames),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
