// The overlay shows one section at a time, says which, and opens a capture on its author's view.
#include "tests/profiler/support/captured.h"
#include "tests/profiler/support/screen.h"
#include "ui/ui.h"

#include <weft/explain.h>

static int64_t now;
static weft_capture *capture;

static void play(const char *zone, int frames, int64_t ns) {
    for (; frames--; frame_at(now += ns)) {
        zone_between(now, now + ns / 2, zone);
    }
}

static void set_frame_budget(double ms) {
    assert_int_equal(weft_budgets_set(&(weft_budget){WEFT_BUDGET_FRAME, NULL, ms, 50}, 1), 0);
}

// "town" is frames 0 to 99, of 40 ms, with a hitch at 50. "cave" is frames 100 to 129, of 10 ms.
static int play_two_levels(void **state) {
    screen_setup(state);
    now = 0;
    weft_section("town");
    set_frame_budget(30);
    WEFT_MESSAGE("market opens");
    play("game/crowd", 50, 40 * MS);
    play("game/crowd", 1, 200 * MS);
    play("game/crowd", 49, 40 * MS);
    draw();
    weft_section("cave");
    set_frame_budget(12);
    WEFT_MESSAGE("torch lit");
    play("game/bats", 30, 10 * MS);
    draw();
    return 0;
}

static int leave_levels(void **state) {
    weft_overlay_show_recording(screen.overlay, NULL, NULL);
    weft_capture_close(capture);
    capture = NULL;
    return screen_teardown(state);
}

static void show(const char *view) {
    set("view", view);
    draw();
    assert_no_text_overlaps();
}

static void every_view_keeps_to_the_current_section_and_names_it(void **state) {
    (void)state;
    assert_true(shows("cave · Last 30 frames") && shows("bats"));
    assert_false(shows("crowd"));
    assert_string_equal(line_of("fps"), "100 fps");
    show("graphs");
    assert_true(shows("cave · Frames 100 to 129") && shows("30 calls in 30 frames"));
    assert_false(shows("crowd"));
    show("hud");
    assert_string_equal(line_of("1% low"), "100 fps 1% low 100 fps");
    assert_true(shows("cave · Last 30 frames"));
    assert_false(shows("crowd") || shows("Hitch"));
    show("hitches");
    assert_true(shows("This section has no hitch.") && shows("Other sections have 1."));
    assert_string_equal(line_of("p50"), "frame p50 10.0 ms 12.0 ms ok 0");
    show("messages");
    assert_true(shows("torch lit"));
    assert_false(shows("market opens"));
    set("paused", "true");
    show("bars");
    assert_true(shows("cave · Last 30 frames"));
}

static void the_menu_goes_to_an_earlier_section_and_resuming_comes_back(void **state) {
    (void)state;
    click_text("Sections");
    assert_non_null(strstr(line_of("frames 0 to 99"), "town 1 hitch, frames 0 to 99"));
    click_text("town");
    assert_string_equal(get("section").text, "town");
    assert_true(get("paused").flag && shows("town · Last 60 frames") && shows("crowd"));
    assert_false(shows("bats"));
    show("hitches");
    assert_true(shows("Frame 50"));
    assert_string_equal(line_of("p50"), "frame p50 40.0 ms 30.0 ms broken 60");
    click_text("Resume");
    assert_string_equal(get("section").text, "");
    assert_true(shows("cave · Last 30 frames"));
}

static void the_setting_takes_a_name_or_a_frame_and_refuses_others(void **state) {
    (void)state;
    weft_section("town");
    play("game/carts", 5, 20 * MS);
    weft_section("menu");
    play("game/menu", 5, 20 * MS);
    set("section", "town");
    draw();
    assert_true(shows("town · Last 5 frames") && shows("carts"));
    set("section", "@7");
    draw();
    assert_true(shows("town · Last 60 frames") && shows("crowd"));
    assert_int_equal(weft_overlay_set(screen.overlay, "section", "moon"), -1);
    assert_last_error_has("no section named \"moon\"");
    assert_int_equal(weft_overlay_set(screen.overlay, "section", "@999"), -1);
    assert_string_equal(get("section").text, "@7");
    assert_true(weft_setting_find("section")->transient);
}

static void a_paused_view_stays_in_its_section(void **state) {
    (void)state;
    set("paused", "true");
    play("game/bats", 5, 10 * MS);
    weft_section("menu");
    play("game/menu", 5, 20 * MS);
    set("section", "town");
    set("section", "");
    draw();
    assert_true(shows("cave · Last 30 frames"));
}

static void all_sections_are_marked_and_figures_still_keep_to_one(void **state) {
    (void)state;
    set("section", "*");
    show("timeline");
    press(WEFT_KEY_HOME);
    const int strip_end = text_at("Search").y0;
    const weft_rect in_strip = text_in((weft_rect){0, 0, screen.width, strip_end}, "cave");
    const weft_rect in_lanes = text_in((weft_rect){0, strip_end, screen.width, 720}, "cave");
    // 100 of 130 frames lie before it, on an axis from 152 to 1208.
    assert_in_range(in_strip.x0, 964, 972);
    // So do 4.16 of 4.46 seconds, on an axis from 152 to 1272 with margins of 2%.
    assert_in_range(in_lanes.x0, 1178, 1186);
    show("graphs");
    assert_true(shows("cave · Frames 100 to 129"));
    set("frame_count", "20");
    set("frame", "90");
    show("bars");
    assert_true(shows("town · Frames 90 to 99"));
    assert_false(shows("bats"));
}

static void explaining_a_hitch_of_another_section_goes_there_and_says_so(void **state) {
    (void)state;
    assert_int_equal(weft_overlay_explain(screen.overlay, 50), 0);
    draw();
    assert_true(shows("Frame 50 is in another section: town") && shows("town · 208 ms across"));
    assert_true(shows("Frame 50 took 200 ms (median 40.0 ms) in section \"town\", "));
    assert_string_equal(get("section").text, "town");
    assert_int_equal(weft_overlay_explain(screen.overlay, WEFT_WORST_FRAME), 0);
    assert_in_range((int)get("frame").number, 100, 129);
    assert_string_equal(get("section").text, "");
}

static void a_capture_opens_on_what_its_author_saw(void **state) {
    (void)state;
    play("game/bats", 1, 50 * MS);
    zone_between(now, now + MS, "audio/mix");
    weft_channel_enable("audio", false);
    play("game/bats", 9, 10 * MS);
    capture = save_and_open();
    weft_section("menu");
    set_frame_budget(1);
    weft_channel_enable("audio", true);
    weft_channel_enable("game", false);
    weft_hitch_clear();
    weft_overlay_show_recording(screen.overlay, &capture->recording, "run.weft");
    show("hitches");
    assert_true(shows("cave · All 40 frames") && shows("Frame 130"));
    assert_false(shows("Frame 50"));
    assert_string_equal(line_of("p50"), "frame p50 10.0 ms 12.0 ms ok 1");
    show("messages");
    click_text("Channels");
    assert_non_null(strstr(line_of("audio"), "audio off"));
    assert_non_null(strstr(line_of("game"), "✓ game"));
    click_text("game");
    assert_false(weft_channel_is_enabled("game"));
    click_text("audio");
    press(WEFT_KEY_ESCAPE);
    assert_true(weft_channel_is_enabled("audio"));
    assert_int_equal(weft_overlay_explain(screen.overlay, WEFT_WORST_FRAME), 0);
    assert_int_equal((int)get("frame").number, 130);
    set("section", "town");
    show("hitches");
    assert_string_equal(line_of("p50"), "frame p50 40.0 ms 30.0 ms broken 99");
}

static void figures_since_reset_leave_out_earlier_frames_and_sections(void **state) {
    (void)state;
    set("frames", "0");
    show("bars");
    assert_true(shows("bats"));
    assert_false(shows("crowd"));
    weft_stats_reset();
    play("game/bats", 10, 20 * MS);
    set("columns", "average\nmax\np50");
    draw();
    assert_true(shows("cave · 10 frames since reset"));
    assert_string_equal(line_of("bats"), "bats 10.0 ms 10.0 ms 10.0 ms");
    set("group", "top_down");
    draw();
    assert_true(shows("cave · 10 frames since reset"));
    assert_string_equal(line_of("bats"), "bats game 10.0 ms 10.0 ms 10.0 ms");
    show("hud");
    assert_string_equal(line_of("1% low"), "50 fps 1% low 50 fps");
    assert_true(shows("cave · 10 frames since reset"));
    play("game/bats", 700, 10 * MS);
    draw();
    assert_true(shows("cave · Last 600 frames"));
    set("group", "channel");
    set("columns", "max");
    show("bars");
    assert_true(shows("cave · 710 frames since reset"));
    assert_string_equal(line_of("bats"), "bats 10.0 ms");
}

#define LEVELS_TEST(test) cmocka_unit_test_setup_teardown(test, play_two_levels, leave_levels)

int main(void) {
    const struct CMUnitTest tests[] = {
        LEVELS_TEST(every_view_keeps_to_the_current_section_and_names_it),
        LEVELS_TEST(the_menu_goes_to_an_earlier_section_and_resuming_comes_back),
        LEVELS_TEST(the_setting_takes_a_name_or_a_frame_and_refuses_others),
        LEVELS_TEST(a_paused_view_stays_in_its_section),
        LEVELS_TEST(all_sections_are_marked_and_figures_still_keep_to_one),
        LEVELS_TEST(explaining_a_hitch_of_another_section_goes_there_and_says_so),
        LEVELS_TEST(a_capture_opens_on_what_its_author_saw),
        LEVELS_TEST(figures_since_reset_leave_out_earlier_frames_and_sections),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
