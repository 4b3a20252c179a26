// The overlay with keys alone and with a gamepad. Each story is played with both.
#include "tests/profiler/support/screen.h"

#include "overlay/state.h"

enum { UP, DOWN, LEFT, RIGHT, NEXT, USE, BACK, PAUSE, EXPLAIN, MENUS, MAXIMISE };
static const int controls[][2] = {
    [UP] = {WEFT_KEY_UP, WEFT_PAD_UP},
    [DOWN] = {WEFT_KEY_DOWN, WEFT_PAD_DOWN},
    [LEFT] = {WEFT_KEY_LEFT, WEFT_PAD_LEFT},
    [RIGHT] = {WEFT_KEY_RIGHT, WEFT_PAD_RIGHT},
    [NEXT] = {WEFT_KEY_TAB, WEFT_PAD_RIGHT_SHOULDER},
    [USE] = {WEFT_KEY_RETURN, WEFT_PAD_SOUTH},
    [BACK] = {WEFT_KEY_ESCAPE, WEFT_PAD_EAST},
    [PAUSE] = {WEFT_KEY_P, WEFT_PAD_WEST},
    [EXPLAIN] = {WEFT_KEY_E, WEFT_PAD_NORTH},
    [MENUS] = {WEFT_KEY_M, WEFT_PAD_START},
    [MAXIMISE] = {WEFT_KEY_X, WEFT_PAD_BACK},
};

static int64_t now;
static bool by_pad;

static bool send_pad(weft_input_kind kind, int button) {
    return weft_overlay_input(screen.overlay, &(weft_input){kind, .button = button});
}

static bool tap(int button) {
    const bool used = send_pad(WEFT_INPUT_PAD_DOWN, button);
    assert_false(send_pad(WEFT_INPUT_PAD_UP, button));
    draw();
    draw();
    return used;
}

static bool press_with_shift(int key) {
    screen.modifiers = WEFT_MODIFIER_SHIFT;
    const bool used = press(key);
    screen.modifiers = 0;
    return used;
}

static bool try_control(int control) {
    return by_pad ? tap(controls[control][1]) : press(controls[control][0]);
}

static void give(int control, int times) {
    while (times--) {
        assert_true(try_control(control));
    }
}

static void take_over(void) {
    if (by_pad) {
        assert_false(send_pad(WEFT_INPUT_PAD_DOWN, WEFT_PAD_LEFT_STICK));
        assert_true(tap(WEFT_PAD_RIGHT_STICK));
        send_pad(WEFT_INPUT_PAD_UP, WEFT_PAD_LEFT_STICK);
    } else {
        assert_true(press_with_shift(WEFT_KEY_F1));
    }
}

// Each frame has 30 short zones, of which the first is the longest.
static void play(int frames, int64_t think_ns) {
    for (; frames--; frame_at(now += think_ns + 8 * MS)) {
        zone_between(now, now + think_ns, "ai/think");
        for (int64_t i = 0; i < 30; i++) {
            const int64_t begin = now + think_ns + i * 100 * US;
            zone_between(begin, begin + (60 - i) * US, weft_show("parts/part %d", (int)i).text);
        }
    }
}

// Frames 40 and 81 are hitches, and the first is the worse.
static int start_with_keys(void **state) {
    screen_setup(state);
    by_pad = false;
    now = 0;
    play(40, 2 * MS);
    play(1, 90 * MS);
    play(40, 2 * MS);
    play(1, 60 * MS);
    play(20, 2 * MS);
    set("panels", "bars 0 0 50 30\nhitches 60 30 40 30\nglance 60 0 40 30");
    set("visible", "false");
    return 0;
}

static int start_with_pad(void **state) {
    start_with_keys(state);
    by_pad = true;
    return 0;
}

#define WITH_BOTH(test)                                                 \
    {#test "_by_keys", test, start_with_keys, screen_teardown, NULL}, { \
#test "_by_pad", test, start_with_pad, screen_teardown, NULL    \
    }

static void the_game_keeps_its_controls_until_the_overlay_takes_over(void **state) {
    (void)state;
    for (int shown = 0; shown < 2; shown++) {
        for (int control = UP; control <= MAXIMISE; control++) {
            assert_false(try_control(control));
        }
        take_over();
        assert_true(shows("Glance") && shows(by_pad ? "LB RB" : "Tab"));
        assert_false(press(WEFT_KEY_W));
        give(BACK, 1);
        assert_true(shows("Glance") && !shows("explain"));
    }
    take_over();
    take_over();
    assert_int_equal(get("visible").flag, !by_pad);
    assert_false(try_control(DOWN));
}

static void a_hitch_is_picked_from_its_list_and_explained(void **state) {
    (void)state;
    take_over();
    give(NEXT, 1);
    assert_string_equal(get("view").text, "glance");
    give(NEXT, 1);
    assert_string_equal(get("view").text, "hitches");
    give(DOWN, 1);
    give(USE, 1);
    assert_int_equal(get("frame").number, 81);
    assert_true(shows("Why") && shows("ai/think"));
    give(PAUSE, 1);
    assert_false(get("paused").flag || get("maximised").flag);
    assert_string_equal(get("view").text, "hitches");
    assert_true(by_pad ? tap(WEFT_PAD_LEFT_SHOULDER) : press_with_shift(WEFT_KEY_TAB));
    assert_string_equal(get("view").text, "glance");
}

static void explain_takes_the_picked_frame_or_else_the_worst(void **state) {
    (void)state;
    take_over();
    give(EXPLAIN, 1);
    assert_int_equal(get("frame").number, 40);
    give(PAUSE, 1);
    give(LEFT, 1);
    assert_true(get("paused").flag);
    assert_int_equal(get("frame").number, 101);
    give(LEFT, 21);
    give(RIGHT, 1);
    give(EXPLAIN, 1);
    assert_int_equal(get("frame").number, 81);
    assert_true(shows("Why"));
    give(BACK, 2);
    assert_true(get("frame").number < 0 && !get("maximised").flag);
}

static void the_cursor_scrolls_to_rows_out_of_sight_and_chooses_one(void **state) {
    (void)state;
    set("group", "none");
    take_over();
    assert_false(shows("part 20"));
    give(DOWN, 22);
    const weft_rect name = text_at("part 20");
    assert_int_equal(solid_at(name.x0, name.y0 - 1).color, WEFT_INK_ACCENT);
    give(USE, 1);
    assert_string_equal(get("zone").text, "parts/part 20");
    give(UP, 30);
    give(USE, 1);
    assert_string_equal(get("zone").text, "ai/think");
}

static void a_panel_is_folded_and_maximised_and_every_view_is_reached(void **state) {
    (void)state;
    take_over();
    give(USE, 1);
    assert_string_equal(get("panels").items[0], "bars 0 0 50 30 folded");
    give(MAXIMISE, 1);
    for (int step = 1; step <= WEFT_VIEW_COUNT; step++) {
        give(NEXT, 1);
        const int view = (WEFT_VIEW_BARS + step) % WEFT_VIEW_COUNT;
        assert_string_equal(get("view").text, weft_setting_find("view")->choices[view]);
    }
    give(MAXIMISE, 1);
    assert_true(shows("Waiting"));
}

static weft_line_text preset_calls;

static void list_presets(void *context, void (*visit)(void *, const char *, bool), void *list) {
    (void)context;
    visit(list, "default", true);
    visit(list, "mine", true);
}

static bool load_preset(void *context, const char *name) {
    (void)context;
    preset_calls = weft_show("%sload %s;", preset_calls.text, name);
    return true;
}

static bool save_preset(void *context, const char *name) {
    (void)context;
    preset_calls = weft_show("%ssave %s;", preset_calls.text, name);
    return true;
}

static void open_presets(void) {
    *preset_calls.text = 0;
    weft_overlay_set_preset_menu(
        screen.overlay,
        &(weft_preset_menu){.list = list_presets, .load = load_preset, .save = save_preset});
    take_over();
    give(MENUS, 1);
}

static void a_preset_is_loaded_and_the_other_menus_are_reached(void **state) {
    (void)state;
    point(200, 10); // a pointer at rest on a title opens no menu
    open_presets();
    give(DOWN, 1);
    give(USE, 1);
    assert_string_equal(preset_calls.text, "load mine;");
    give(MENUS, 1);
    give(LEFT, 1);
    give(USE, 1);
    assert_true(get("opacity").number == 0.5);
    give(BACK, 1);
    assert_false(shows("Opacity"));
}

static void saving_over_a_preset_asks_first(void **state) {
    (void)state;
    open_presets();
    for (int answer = 1; answer <= 2; answer++) {
        give(DOWN, 4);
        give(USE, 2); // a second press in haste answers nothing
        assert_true(shows("You have a preset \"default\""));
        assert_string_equal(preset_calls.text, "");
        give(DOWN, answer);
        give(USE, 1);
    }
    assert_string_equal(preset_calls.text, "save default;");
}

static void a_typed_name_is_saved_at_once_only_if_it_is_new(void **state) {
    (void)state;
    open_presets();
    for (int i = 0; i < 2; i++) {
        give(DOWN, 2);
        give(USE, 1);
        assert_true(press(WEFT_KEY_M));
        type(i ? "mine" : "new");
        press(WEFT_KEY_RETURN);
        give(MENUS, !i);
    }
    assert_string_equal(preset_calls.text, "save new;");
    click_text("Replace it");
    assert_string_equal(preset_calls.text, "save new;save mine;");
}

static void shift_f2_goes_back_once_for_each_press(void **state) {
    (void)state;
    weft_overlay_next_view(screen.overlay);
    weft_overlay_next_view(screen.overlay);
    const weft_input held = {WEFT_INPUT_KEY_DOWN, WEFT_MODIFIER_SHIFT, .key = WEFT_KEY_F2};
    assert_true(weft_overlay_input(screen.overlay, &held));
    press_with_shift(WEFT_KEY_F2); // as the host repeats it
    assert_string_equal(get("view").text, "timeline");
    press_with_shift(WEFT_KEY_F2);
    assert_true(shows("Glance") && !get("maximised").flag);
    press_with_shift(WEFT_KEY_F2);
    assert_string_equal(get("view").text, "hud");
}

static void a_held_direction_repeats_until_it_is_let_go(void **state) {
    (void)state;
    take_over();
    send_pad(WEFT_INPUT_PAD_DOWN, WEFT_PAD_LEFT);
    for (int draws = 1; draws <= 30; draws++) {
        draw_after(0.05f);
        assert_true(draws > 6 || get("frame").number == 101);
    }
    // A second and a half: 0.4 s, and then a step with every other draw.
    const double frame = get("frame").number;
    assert_in_range(frame, 88, 90);
    send_pad(WEFT_INPUT_PAD_UP, WEFT_PAD_LEFT);
    draw();
    draw();
    assert_int_equal(get("frame").number, frame);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_BOTH(the_game_keeps_its_controls_until_the_overlay_takes_over),
        WITH_BOTH(a_hitch_is_picked_from_its_list_and_explained),
        WITH_BOTH(explain_takes_the_picked_frame_or_else_the_worst),
        WITH_BOTH(the_cursor_scrolls_to_rows_out_of_sight_and_chooses_one),
        WITH_BOTH(a_panel_is_folded_and_maximised_and_every_view_is_reached),
        WITH_BOTH(a_preset_is_loaded_and_the_other_menus_are_reached),
        WITH_BOTH(saving_over_a_preset_asks_first),
        cmocka_unit_test_setup_teardown(a_typed_name_is_saved_at_once_only_if_it_is_new,
                                        start_with_keys, screen_teardown),
        cmocka_unit_test_setup_teardown(shift_f2_goes_back_once_for_each_press, start_with_keys,
                                        screen_teardown),
        cmocka_unit_test_setup_teardown(a_held_direction_repeats_until_it_is_let_go, start_with_pad,
                                        screen_teardown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
