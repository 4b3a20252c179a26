// The menu bar, which input is the game's, display scales, and what drawing costs.
#include "tests/profiler/support/screen.h"

#include "base/error.h"
#include "overlay/state.h"

#include <stdio.h>

static int64_t now;

static void play(int frames) {
    for (int i = 0; i < frames; i++, now += 10 * MS) {
        const weft_zone update = begin_at(now, "game/update");
        zone_between(now + 1 * MS, now + 3 * MS, "ai/think");
        WEFT_PLOT("entities", 100);
        end_at(now + 4 * MS, update);
        frame_at(now + 10 * MS);
    }
}

static int start(void **state) {
    screen_setup(state);
    now = 0;
    play(10);
    draw();
    return 0;
}
#define PLAYED_TEST(test) cmocka_unit_test_setup_teardown(test, start, screen_teardown)

static void choose(const char *menu, const char *item) {
    click_text(menu);
    const weft_rect title = text_at(menu);
    // The open menu is drawn last, so what follows its background is its own.
    const weft_quad *all = screen.quads;
    while (screen.count &&
           (screen.quads->color != WEFT_INK_BAR || screen.quads->y0 < (float)title.y1)) {
        screen.quads++;
        screen.count--;
    }
    assert_true(screen.quads > all);
    assert_true(click_text(item));
    press(WEFT_KEY_ESCAPE);
}

static void menus_change_the_settings_that_scripts_do(void **state) {
    (void)state;
    choose("Frames", "120 frames");
    assert_int_equal(get("frames").number, 120);
    choose("Reference", "30 fps");
    assert_true(get("reference_ms").number == 33.3);
    choose("Display", "50%");
    assert_int_equal(solid_at(700, text_at("Filter").y0).color >> 24, 127);
    choose("Display", "Bottom left");
    assert_string_equal(get("corner").text, "bottom_left");
    choose("Tracks", "Main");
    assert_string_equal(get("hidden_tracks").items[0], "Main");
    choose("Channels", "game");
    assert_false(weft_channel_is_enabled("game"));
    assert_true(weft_channel_is_enabled("ai"));
    choose("Display", "200%");
    assert_int_equal(weft_rect_width(text_at("think")), 5 * 16);
}

static char preset_calls[128];

static void list_presets(void *context, void (*visit)(void *, const char *, bool), void *list) {
    (void)context;
    visit(list, "stock", false);
    visit(list, "mine", true);
}

static bool note_call(const char *what, const char *name) {
    const size_t length = strlen(preset_calls);
    snprintf(preset_calls + length, sizeof preset_calls - length, "%s %s;", what, name);
    return strcmp(name, "bad") != 0 || weft_fail("the disk is full");
}

static bool load_preset(void *context, const char *name) {
    (void)context;
    return note_call("load", name);
}

static bool save_preset(void *context, const char *name) {
    (void)context;
    return note_call("save", name);
}

static bool remove_preset(void *context, const char *name) {
    (void)context;
    return note_call("remove", name);
}

static void the_presets_menu_loads_saves_and_asks_before_deleting(void **state) {
    (void)state;
    assert_false(shows("Presets"));
    weft_overlay_set_preset_menu(
        screen.overlay,
        &(weft_preset_menu){list_presets, load_preset, save_preset, remove_preset, NULL, NULL});
    draw();
    click_text("Presets");
    click_text("stock");
    assert_true(shows("Loaded the preset \"stock\""));
    click_text("Presets");
    click_text("delete");
    assert_string_equal(preset_calls, "load stock;");
    click_text("really?");
    click_text("Presets");
    click_text("Type a name");
    type("bad");
    press(WEFT_KEY_RETURN);
    assert_true(shows("the disk is full"));
    assert_string_equal(preset_calls, "load stock;remove mine;save bad;");
}

static void the_game_gets_the_input_that_the_overlay_does_not_use(void **state) {
    (void)state;
    const int inside = text_at("Filter").y0;
    assert_true(point(700, inside) && click(700, inside, WEFT_MOUSE_LEFT) && wheel(700, inside, 1));
    assert_false(point(700, 700) || click(700, 700, WEFT_MOUSE_LEFT) || wheel(700, 700, 1));
    assert_false(press(WEFT_KEY_W) || press(WEFT_KEY_ESCAPE) || type("w"));
    // A button pressed in the game is let go in the game, wherever the pointer has got to.
    assert_false(drag(700, 700, 700, inside, WEFT_MOUSE_LEFT));

    click_text("Filter");
    assert_true(press(WEFT_KEY_W));
    assert_false(press(WEFT_KEY_F1));
    assert_false(
        weft_overlay_input(screen.overlay, &(weft_input){WEFT_INPUT_KEY_UP, .key = WEFT_KEY_W}));
    weft_overlay_toggle(screen.overlay);
    assert_false(press(WEFT_KEY_W) || click(700, inside, WEFT_MOUSE_LEFT));
}

static void open_view(int view) {
    const weft_rect tabs = {0, 0, shows(" ▾") ? text_at(" ▾").x0 : screen.width,
                            text_at("Pause").y1};
    if (!text_in(tabs, weft_view_kinds[view]->title).x1 && shows(" ▾")) {
        const weft_rect button = text_at(" ▾");
        click(button.x0, button.y0, WEFT_MOUSE_LEFT);
        const weft_rect item = text_in((weft_rect){0, button.y1, button.x1, screen.height}, "HUD");
        const weft_rect found = text_in((weft_rect){item.x0, item.y0, item.x0 + 1, screen.height},
                                        weft_view_kinds[view]->title);
        click(found.x1 - 1, found.y1 - 1, WEFT_MOUSE_LEFT);
    } else {
        click_text(weft_view_kinds[view]->title);
    }
}

static void at_each_scale_everything_fits_and_clicks_land(void **state) {
    (void)state;
    static const int sizes[][2] = {{1280, 720}, {1920, 1080}};
    for (int i = 0; i < 6; i++) {
        screen.width = sizes[i / 3][0];
        screen.height = sizes[i / 3][1];
        screen.scale = 1 + 0.5f * (float)(i % 3);
        draw();
        for (int view = WEFT_VIEW_STATUS; view >= WEFT_VIEW_BARS; view--) {
            open_view(view);
            assert_string_equal(get("view").text, weft_setting_find("view")->choices[view]);
            assert_true(shows("Help") && shows("Pause"));
            assert_no_text_overlaps();
        }
        const weft_rect think = text_at("think");
        click(think.x1 - 1, think.y1 - 1, WEFT_MOUSE_LEFT);
        assert_int_equal(get("graphs").count, 1);
        assert_string_equal(get("graphs").items[0], "ai/think");
        click(think.x0, think.y0, WEFT_MOUSE_LEFT);
        assert_int_equal(get("graphs").count, 0);
    }
}

static void a_hidden_overlay_builds_nothing(void **state) {
    (void)state;
    weft_overlay_toggle(screen.overlay);
    screen.font_calls = 0;
    const size_t allocations = heap.allocations;
    click(10, 10, WEFT_MOUSE_LEFT);
    assert_int_equal(screen.count, 0);
    assert_int_equal(screen.font_calls, 0);
    assert_int_equal(heap.allocations, allocations);
}

static void a_null_overlay_does_nothing(void **state) {
    (void)state;
    weft_overlay *real = screen.overlay;
    screen.overlay = NULL;
    weft_overlay_toggle(NULL);
    weft_overlay_next_view(NULL);
    weft_overlay_toggle_pause(NULL);
    weft_overlay_destroy(NULL);
    assert_int_not_equal(weft_overlay_explain(NULL, 0), 0);
    assert_int_not_equal(weft_overlay_set(NULL, "view", "hud"), 0);
    assert_false(click(10, 10, WEFT_MOUSE_LEFT));
    assert_int_equal(screen.count, 0);
    assert_null(screen.quads);
    screen.overlay = real;
}

static void no_view_allocates_once_it_is_warm(void **state) {
    (void)state;
    play(700);
    for (int view = 0; view < WEFT_VIEW_COUNT; view++) {
        set("view", weft_setting_find("view")->choices[view]);
        point(600, 200);
        size_t allocations = 0;
        for (int frame = -60; frame < 100; frame++) {
            play(1);
            const size_t before = heap.allocations;
            draw_after(0.05f);
            allocations += frame < 0 ? 0 : heap.allocations - before;
        }
        if (allocations) {
            fail_msg("%s allocated %u times", get("view").text, (unsigned)allocations);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PLAYED_TEST(menus_change_the_settings_that_scripts_do),
        PLAYED_TEST(the_presets_menu_loads_saves_and_asks_before_deleting),
        PLAYED_TEST(the_game_gets_the_input_that_the_overlay_does_not_use),
        PLAYED_TEST(at_each_scale_everything_fits_and_clicks_land),
        PLAYED_TEST(a_hidden_overlay_builds_nothing),
        PLAYED_TEST(a_null_overlay_does_nothing),
        PLAYED_TEST(no_view_allocates_once_it_is_warm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
