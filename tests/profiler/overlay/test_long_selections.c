// Questions about thousands of frames at once: graphs, selections, searches, cores and the slowest.
#include "overlay/state.h"
#include "tests/profiler/support/captured.h"
#include "tests/profiler/support/fake_tracer.h"
#include "tests/profiler/support/screen.h"

#include <weft/explain.h>

enum { FRAMES = 9000, SLOW_FRAME = 4321, ENOUGH_DRAWS = 60 };

// Frames of 10 ms with 2 ms of update, or 4 ms in the second half. One takes 11 ms, with 9.
static void play_frames(bool traced) {
    int64_t now = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        const int64_t work = frame == SLOW_FRAME ? 9 * MS : frame < FRAMES / 2 ? 2 * MS : 4 * MS;
        if (traced) {
            trace_core(0, now, 0, "game");
            trace_core(0, now + work, 0, NULL);
        }
        zone_between(now, now + work, "game/update");
        if (frame == 20 || frame == 7000) {
            zone_between(now + work, now + work + MS, "io/needle");
        }
        frame_at(now += frame == SLOW_FRAME ? 11 * MS : 10 * MS);
    }
}

static void settle(void) {
    for (int i = 0; i < ENOUGH_DRAWS; i++) {
        draw();
    }
}

static void pause_on(const char *view) {
    set("view", view);
    weft_overlay_toggle_pause(screen.overlay);
    settle();
}

static void graphs_of_every_frame_keep_the_spike_and_the_average(void **state) {
    (void)state;
    play_frames(false);
    set("graphs", "game/update");
    pause_on("graphs");
    set("strip_frames", "100000");
    draw();
    draw();
    assert_true(shows("Reading…"));
    settle();
    assert_true(shows("Frames 0 to 8999"));
    assert_non_null(strstr(line_of("avg"), "avg 3.00 ms max 9.00 ms"));
    const weft_rect legend = text_at("avg");
    point(legend.x0, legend.y1 + 30);
    assert_true(shows("Highest in frames"));
    point(0, 0);
    set("strip_frames", "2000");
    settle();
    assert_true(shows("Frames 7000 to 8999"));
    assert_non_null(strstr(line_of("avg"), "avg 4.00 ms max 4.00 ms"));
}

static void the_hud_adds_up_a_long_selection_over_draws(void **state) {
    (void)state;
    play_frames(false);
    set("graphs", "game/update");
    pause_on("hud");
    set("frame", "4300");
    set("frame_count", "4000");
    draw();
    assert_string_equal(line_of("CPU"), "CPU –");
    settle();
    assert_string_equal(line_of("CPU"), "CPU 10.0 ms");
    assert_non_null(strstr(line_of("update"), "3.90 ms"));
    assert_non_null(strstr(line_of("1% low"), "1% low 100 fps"));
}

static int64_t frame_after_stepping(unsigned modifiers) {
    screen.modifiers = modifiers;
    press(WEFT_KEY_N);
    screen.modifiers = 0;
    settle();
    const weft_feed *feed = &screen.overlay->feed;
    return (feed->focus_begin + feed->focus_end) / 2 / (10 * MS);
}

static void a_search_steps_between_distant_matches_and_goes_round(void **state) {
    (void)state;
    play_frames(false);
    pause_on("timeline");
    set("search", "needle");
    assert_int_equal(frame_after_stepping(0), 20);
    assert_int_equal(frame_after_stepping(0), 7000);
    assert_int_equal(frame_after_stepping(0), 20);
    assert_int_equal(frame_after_stepping(WEFT_MODIFIER_SHIFT), 7000);
    assert_int_equal(frame_after_stepping(WEFT_MODIFIER_SHIFT), 20);
}

static void a_core_shows_its_load_with_every_frame_in_view(void **state) {
    (void)state;
    fake_tracer.cores = 1;
    fake_tracer_start((weft_system_config){.cores = true});
    screen_open();
    play_frames(true);
    pause_on("timeline");
    press(WEFT_KEY_HOME);
    settle();
    const int y = (text_at("Core 0").y0 + text_at("Core 0").y1) / 2;
    // 9,000 frames make steps of 9, and two of those make a piece on this screen.
    point(400, y);
    assert_true(shows("Several switches"));
    assert_non_null(strstr(line_of("idle"), "144 ms"));
    point(1100, y);
    assert_non_null(strstr(line_of("idle"), "108 ms"));
}

static void with_no_hitch_the_slowest_frame_is_found_without_reading_the_others(void **state) {
    (void)state;
    play_frames(false);
    assert_int_equal(weft_hitch_list(NULL, 0), 0);
    const uint64_t before = live_history()->blocks_read;
    uint64_t frame;
    assert_true(weft_recording_worst(live_recording(), &frame));
    assert_int_equal(frame, SLOW_FRAME);
    assert_in_range(live_history()->blocks_read - before, 0, FRAMES / 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(graphs_of_every_frame_keep_the_spike_and_the_average),
        SCREEN_TEST(the_hud_adds_up_a_long_selection_over_draws),
        SCREEN_TEST(a_search_steps_between_distant_matches_and_goes_round),
        cmocka_unit_test_setup_teardown(a_core_shows_its_load_with_every_frame_in_view,
                                        fake_tracer_setup, screen_teardown),
        SCREEN_TEST(with_no_hitch_the_slowest_frame_is_found_without_reading_the_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
