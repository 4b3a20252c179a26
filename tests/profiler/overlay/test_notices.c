// Notices, and those that hitches give, with the overlay hidden.
#include "tests/profiler/support/screen.h"

#include <stdio.h>

static int64_t now;

static int hidden_setup(void **state) {
    scripted_setup(state);
    weft_thread_name("Main");
    screen = (test_screen){.overlay = weft_overlay_create(), .width = 1280, .height = 720};
    now = 0;
    return 0;
}
#define HIDDEN_TEST(test) cmocka_unit_test_setup_teardown(test, hidden_setup, screen_teardown)

// Frames of 8 ms more than `think_ns`, each with its draw.
static void play(int frames, int64_t think_ns) {
    while (frames--) {
        zone_between(now, now + think_ns, "ai/think");
        zone_between(now + think_ns, now + think_ns + 8 * MS, "render/paint");
        frame_at(now += think_ns + 8 * MS);
        draw_after((float)(think_ns + 8 * MS) / 1e9f);
    }
}

static void a_hitch_is_told_with_its_cause_and_key_and_then_goes(void **state) {
    (void)state;
    play(40, 2 * MS);
    assert_int_equal(screen.count, 0);
    play(1, 42 * MS);
    play(40, 2 * MS);
    assert_string_equal(line_of("Hitch"),
                        "Hitch of 50.0 ms: +40.0 ms ai/think on Main. F4 shows more.");
    assert_false(click(text_at("Hitch").x0, text_at("Hitch").y0, WEFT_MOUSE_LEFT));
    play(500, 2 * MS);
    assert_int_equal(screen.count, 0);
}

static void a_milder_hitch_replaces_the_notice_and_says_what_the_key_shows(void **state) {
    (void)state;
    weft_overlay_set_explain_key(screen.overlay, "F9");
    play(40, 2 * MS);
    play(1, 92 * MS);
    play(100, 2 * MS);
    play(1, 42 * MS);
    play(200, 2 * MS);
    assert_string_equal(
        line_of("Hitch"),
        "Hitch of 50.0 ms: +40.0 ms ai/think on Main. F9 shows a worse one, frame 40.");
    assert_false(shows("100 ms"));
}

static void hitches_while_notices_were_off_are_not_told_later(void **state) {
    (void)state;
    set("hitch_notices", "false");
    play(40, 2 * MS);
    play(1, 92 * MS);
    play(40, 2 * MS);
    assert_int_equal(screen.count, 0);
    set("hitch_notices", "true");
    play(40, 2 * MS);
    assert_int_equal(screen.count, 0);
    weft_overlay_set_explain_key(screen.overlay, "");
    play(1, 42 * MS);
    play(40, 2 * MS);
    assert_non_null(strstr(line_of("Hitch of 50.0 ms"), "prof.explain(121) shows more."));
}

static void a_vast_frame_is_not_explained_unasked(void **state) {
    (void)state;
    play(40, 2 * MS);
    for (int i = 0; i <= 50000; i++) {
        WEFT_ZONE("ai", "ant");
    }
    play(1, 42 * MS);
    play(40, 2 * MS);
    assert_string_equal(line_of("Hitch"),
                        "Hitch of 50.0 ms: 5.0 times the running median. F4 shows more.");
}

static void nor_is_a_frame_of_very_many_events(void **state) {
    (void)state;
    play(40, 2 * MS);
    for (int i = 0; i <= 15000; i++) {
        WEFT_PLOT("ants", i);
    }
    play(1, 42 * MS);
    play(40, 2 * MS);
    assert_string_equal(line_of("Hitch"),
                        "Hitch of 50.0 ms: 5.0 times the running median. F4 shows more.");
}

static void a_notice_is_seen_however_long_the_first_draw_takes_to_come(void **state) {
    (void)state;
    weft_overlay_notify(screen.overlay, WEFT_ERROR, "autoexec.lua:1: boom");
    draw_after(60);
    draw_after(4);
    assert_true(shows("autoexec.lua:1: boom"));
    draw_after(2);
    assert_int_equal(screen.count, 0);
}

static void the_latest_four_stand_apart_and_a_repeat_is_one(void **state) {
    (void)state;
    for (int i = 0; i < 50; i++) {
        char text[32];
        snprintf(text, sizeof text, "notice %d", i < 5 ? i : 4);
        weft_overlay_notify(screen.overlay, 0, text);
    }
    draw();
    assert_false(shows("notice 0"));
    assert_true(text_at("notice 1").y0 < text_at("notice 4").y0);
    assert_no_text_overlaps();
}

static void a_long_notice_is_broken_to_the_screen(void **state) {
    (void)state;
    screen.width = 240;
    weft_overlay_notify(screen.overlay, 0, "Saved the capture of this level as\nlevel.weft");
    draw();
    assert_string_equal(line_of("Saved"), "Saved the capture of this");
    assert_string_equal(line_of("level as"), "level as");
    assert_string_equal(line_of(".weft"), "level.weft");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        HIDDEN_TEST(a_hitch_is_told_with_its_cause_and_key_and_then_goes),
        HIDDEN_TEST(a_milder_hitch_replaces_the_notice_and_says_what_the_key_shows),
        HIDDEN_TEST(hitches_while_notices_were_off_are_not_told_later),
        HIDDEN_TEST(a_vast_frame_is_not_explained_unasked),
        HIDDEN_TEST(nor_is_a_frame_of_very_many_events),
        HIDDEN_TEST(a_notice_is_seen_however_long_the_first_draw_takes_to_come),
        HIDDEN_TEST(the_latest_four_stand_apart_and_a_repeat_is_one),
        HIDDEN_TEST(a_long_notice_is_broken_to_the_screen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
