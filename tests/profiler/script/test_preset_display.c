// What presets and levels do to the layout and to the user's display settings.
#include "tests/profiler/support/lua_host.h"

#include "overlay/state.h"
#include "tests/profiler/support/screen.h"

static void enter_level(const char *name) {
    assert_int_equal(weft_lua_set_level(host_lua, name), 0);
}

// The make-believe screen draws the Lua state's overlay.
static void show_on_screen(void) {
    screen = (test_screen){.overlay = host_overlay, .width = 1280, .height = 720, .scale = 1};
    run_lua("prof.show()");
}

static void a_layout_is_loaded_and_saved_as_it_was_written(void **state) {
    (void)state;
    run_lua("text = read('tests/profiler/script/fixtures/preset-v1-panels.lua')\n"
            "write(USER .. '/presets/new.lua', text) prof.preset.load('new')\n"
            "same(prof.get('view'), 'glance') prof.preset.save('copy')\n"
            "same(read(USER .. '/presets/copy.lua'), text)");
    assert_false(weft_is_maximised(&host_overlay->options));
    assert_int_equal(host_overlay->options.layout.count, 3);

    run_lua("prof.show('flame') prof.preset.save('copy') prof.preset.load('new')\n"
            "prof.preset.load('copy') same(prof.get('view'), 'flame')");
    assert_true(weft_is_maximised(&host_overlay->options));
    assert_int_equal(host_overlay->options.layout.count, 3);
}

static void a_preset_from_before_panels_opens_as_one_maximised_view(void **state) {
    (void)state;
    run_lua(
        "prof.set('panels', { 'bars', 'glance' })\n"
        "write(USER .. '/presets/old.lua', read('tests/profiler/script/fixtures/preset-v1.lua'))\n"
        "prof.preset.load('old') same(prof.get('view'), 'timeline') same(#prof.get('panels'), 0)");
    assert_true(weft_is_maximised(&host_overlay->options));
}

static void display_settings_outlast_levels_presets_and_restarts(void **state) {
    (void)state;
    static const char check[] = "same(prof.get('scale'), 1.5) same(prof.get('opacity'), 0.7)\n"
                                "same(prof.get('hitch_notices'), false)";
    enter_level("swarm");
    run_lua("prof.set('scale', 2) prof.preset.save('default')\n"
            "prof.set('scale', 1.5) prof.set('opacity', 0.7) prof.set('hitch_notices', false)\n"
            "prof.preset.save('other')");
    run_lua(check);
    for (int restarts = 0; restarts < 2; restarts++) {
        enter_level("caverns");
        run_lua(check);
        enter_level("swarm");
        run_lua(check);
        lua_host_restart("");
        run_lua(check);
    }
}

static void a_preset_that_names_a_display_setting_applies_it_while_it_lasts(void **state) {
    (void)state;
    run_lua(
        "path = USER .. '/presets/swarm/default.lua' write(path, '{ version = 1, scale = 1 }')\n"
        "prof.set('scale', 1.5) prof.set('opacity', 0.7)");
    enter_level("swarm");
    run_lua(
        "same(prof.get('scale'), 1) same(prof.get('opacity'), 0.7) prof.preset.save('default')\n"
        "holds(read(path), 'scale = 1,') assert(not read(path):find('opacity'))");
    enter_level("caverns");
    run_lua("same(prof.get('scale'), 1.5)");
    enter_level("swarm");
    lua_host_restart("");
    run_lua("same(prof.get('scale'), 1.5)");
}

static void a_bad_display_file_is_reported_and_left_alone(void **state) {
    (void)state;
    run_lua("write(USER .. '/display.lua', '{ opacity = 0.5,\\nscale = 40 }')");
    lua_host_restart("");
    run_lua("holds(OUTPUT, 'display.lua:2: scale') same(prof.get('opacity'), 0.96)\n"
            "write(USER .. '/display.lua', '{ scale = ') prof.set('scale', 2)\n"
            "same(prof.get('scale'), 2) same(read(USER .. '/display.lua'), '{ scale = ')");
    show_on_screen();
    draw();
    assert_true(shows("scale will not outlast"));
}

static void reloading_a_level_keeps_the_view(void **state) {
    (void)state;
    run_lua(
        "write(ASSETS .. '/presets/swarm/default.lua', '{ version = 1, panels = { \"bars\" } }')");
    enter_level("swarm");
    run_lua("prof.set('panels', { 'locks' }) prof.set('frames', 7) prof.channel('ai', false)");
    enter_level("swarm");
    run_lua("same(prof.get('view'), 'locks') same(prof.get('frames'), 7) same(prof.channel('ai'), "
            "false)");
    enter_level("caverns");
    enter_level("swarm");
    run_lua("same(prof.get('view'), 'bars') same(prof.get('frames'), 60)");
}

static void saving_a_global_preset_names_the_levels_that_outrank_it(void **state) {
    (void)state;
    run_lua(
        "write(ASSETS .. '/presets/swarm/default.lua', '{ version = 1 }')\n"
        "write(USER .. '/presets/caverns/default.lua', '{ version = 1 }')\n"
        "prof.preset.save('mine', 'global') assert(not OUTPUT:find('comes first'))\n"
        "prof.preset.save('default', 'global') holds(OUTPUT, 'will not load in: caverns, swarm.')\n"
        "holds(OUTPUT, 'save it there: prof.preset.save(\"default\")')");
}

static void a_misspelt_zone_in_a_preset_gets_a_hint(void **state) {
    (void)state;
    run_lua("write(USER .. '/presets/p.lua',\n"
            "  '{ version = 1, graphs = { \"ai/think\", \"audio/not yet\", \"ai/thnik\" } }')\n"
            "prof.preset.load('p')");
    zone_between(0, MS, "ai/think");
    frame_at(2 * MS);
    show_on_screen();
    for (int i = 0; i < 100; i++) {
        draw_after(0.01f);
    }
    assert_int_equal(host_overlay->ui.notice_count, 1);
    assert_true(shows("\"ai/thnik\" in graphs") && shows("did you mean \"ai/think\"?"));
}

// The game's HUD keeps to the lowest 171 pixels, at the display's scale.
static void each_shipped_default_keeps_to_a_third_of_the_screen_and_above_the_hud(void **state) {
    (void)state;
    static const char *const levels[] = {"swarm", "caverns", "fireworks"};
    static const int sizes[][3] = {{800, 600, 1}, {1280, 720, 1}, {3840, 2160, 1}, {3840, 2160, 2}};
    for (size_t i = 0; i < WEFT_COUNT_OF(levels) * WEFT_COUNT_OF(sizes); i++) {
        const int *size = sizes[i % WEFT_COUNT_OF(sizes)];
        run_lua(weft_show("write(USER .. '/presets/p.lua', read('assets/presets/%s/default.lua'))\n"
                          "prof.preset.load('p')",
                          levels[i / WEFT_COUNT_OF(sizes)])
                    .text);
        show_on_screen();
        screen.width = size[0];
        screen.height = size[1];
        screen.scale = (float)size[2];
        draw();
        const weft_layout *layout = &host_overlay->options.layout;
        assert_true(layout->count > 1 && !weft_is_maximised(&host_overlay->options));
        int covered = 0;
        for (size_t panel = 0; panel < layout->count; panel++) {
            const weft_rect room = weft_panel_room(host_overlay, &layout->panels[panel]);
            covered += weft_rect_width(room) * weft_rect_height(room);
            assert_true(room.y1 <= size[1] - 171 * size[2]);
        }
        assert_in_range(covered, 1, size[0] * size[1] / 3);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LUA_TEST(a_layout_is_loaded_and_saved_as_it_was_written),
        LUA_TEST(a_preset_from_before_panels_opens_as_one_maximised_view),
        LUA_TEST(display_settings_outlast_levels_presets_and_restarts),
        LUA_TEST(a_preset_that_names_a_display_setting_applies_it_while_it_lasts),
        LUA_TEST(a_bad_display_file_is_reported_and_left_alone),
        LUA_TEST(reloading_a_level_keeps_the_view),
        LUA_TEST(saving_a_global_preset_names_the_levels_that_outrank_it),
        LUA_TEST(a_misspelt_zone_in_a_preset_gets_a_hint),
        LUA_TEST(each_shipped_default_keeps_to_a_third_of_the_screen_and_above_the_hud),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
