// A capture that is read through a window: every frame can be reached, and no figure of a part
// passes for one of the whole.
#include "overlay/state.h"
#include "tests/profiler/support/captured.h"
#include "tests/profiler/support/screen.h"

enum { FRAMES = 1000, WINDOW_BYTES = 128 << 10, MOST_DRAWS = 400 };

static weft_capture *capture;

// Frames take 10 ms, of which "think" takes 2, or 4 in the first hundred. Frames 200 and 700 take
// 40 ms more, in "load". Frames 5 and 995 have a message.
static void record_long_run(void) {
    const weft_budget budget = {WEFT_BUDGET_ZONE, "ai/think", 3, 95};
    assert_int_equal(weft_budgets_set(&budget, 1), 0);
    int64_t now = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        zone_between(now, now + (frame < 100 ? 4 : 2) * MS, "ai/think");
        for (int i = 0; i < 200; i++) {
            zone_between(now + 5 * MS + i * US, now + 5 * MS + (i + 1) * US, "render/sprite");
        }
        if (frame % 990 == 5) {
            WEFT_MESSAGE("note %d", frame);
        }
        if (frame % 500 == 200) {
            zone_between(now + 6 * MS, now + 46 * MS, "io/load");
            now += 40 * MS;
        }
        frame_at(now += 10 * MS);
    }
}

static int open_long_run(void **state) {
    screen_setup(state);
    record_long_run();
    capture = save_and_open_indexed(scratch("long.weft"));
    screen.overlay->feed.window_bytes = WINDOW_BYTES;
    weft_overlay_show_recording(screen.overlay, &capture->recording, "long.weft");
    return 0;
}

static int close_long_run(void **state) {
    weft_overlay_show_recording(screen.overlay, NULL, NULL);
    weft_capture_close(capture);
    return screen_teardown(state);
}

// A sweep reads a fixed amount with each draw. Returns how many it took.
static int draw_while(const char *progress) {
    int draws = 0;
    for (draw(); shows(progress); draw()) {
        assert_true(++draws < MOST_DRAWS);
    }
    return draws;
}

static bool main_lane_has(const char *text) {
    return strstr(line_of("▾ Main"), text) != NULL;
}

static void no_view_holds_more_than_a_part_of_the_zones(void **state) {
    (void)state;
    const size_t whole = weft_history_count(live_history()).bytes;
    for (int view = 0; view < WEFT_VIEW_COUNT; view++) {
        set("view", weft_setting_find("view")->choices[view]);
        draw_while("… ");
        assert_no_text_overlaps();
        size_t loaded = 0;
        const weft_snapshot *snapshot = &screen.overlay->feed.snapshot;
        for (size_t i = 0; i < snapshot->blocks.count; i++) {
            const weft_block *block = snapshot->blocks.items[i];
            loaded += block->flags & WEFT_BLOCK_OUTLINE ? 0 : block->size;
        }
        assert_true(snapshot->frames.count >= FRAMES);
        assert_in_range(loaded, 1, 2 * WINDOW_BYTES);
    }
    assert_true(whole > 20 * (size_t)WINDOW_BYTES);
}

static void the_timeline_loads_what_it_shows_and_says_where_it_has_not(void **state) {
    (void)state;
    set("view", "timeline");
    draw();
    assert_true(main_lane_has("think"));
    assert_false(shows("not loaded"));
    press(WEFT_KEY_HOME);
    assert_true(shows("Zones are not loaded here. Zoom in."));
    assert_no_text_overlaps();
    set("frame", "50");
    draw();
    assert_true(main_lane_has("think 4.00 ms"));
    for (int frame = 51; frame <= 200; frame++) {
        press(WEFT_KEY_PAGE_DOWN);
        assert_int_equal((int)get("frame").number, frame);
        assert_true(main_lane_has(frame < 200 ? "think" : "load"));
        assert_false(shows("ot loaded"));
    }
    assert_true(main_lane_has("load 40.0 ms"));
}

static void a_hitch_outside_the_window_is_listed_and_explained(void **state) {
    (void)state;
    set("view", "hitches");
    draw_while("Checking the budgets…");
    assert_non_null(strstr(line_of("Frame 200"), "+40.0 ms io/load on Main"));
    click_text("Frame 200");
    assert_true(shows("Frame 200 took 50.0 ms (median 10.0 ms), "));
    assert_string_equal(line_of("+40.0"), "+40.0 ms Main was in io/load [marked]");
    assert_true(main_lane_has("load 40.0 ms"));
}

static void budgets_are_of_every_frame_and_give_no_verdict_before_that(void **state) {
    (void)state;
    set("view", "hitches");
    draw();
    assert_true(shows("Checking the budgets…"));
    assert_false(shows("ai/think"));
    draw_while("Checking the budgets…");
    assert_true(shows("All 1,000 frames"));
    assert_string_equal(line_of("ai/think"), "ai/think p95 4.00 ms 3.00 ms broken 99");
}

static void bars_says_which_frames_it_has_until_it_has_added_up_all(void **state) {
    (void)state;
    set("columns", "average\nmax\np95\ntotal");
    draw();
    assert_true(shows("Only frames 9") && shows(" to 999, of 1,000"));
    assert_non_null(strstr(line_of("think"), "think 2.00 ms 2.00 ms 2.00 ms"));
    assert_true(draw_while("Adding up all…") > 20);
    assert_true(shows("All 1,000 frames"));
    assert_string_equal(line_of("think"), "think 2.20 ms 4.00 ms 4.00 ms 2.20 s");
    assert_string_equal(line_of("load"), "load 80.0 µs 40.0 ms 40.0 ms 80.0 ms");

    set("group", "top_down");
    set("frame_count", "200");
    set("frame", "0");
    draw_while("Adding up all…");
    assert_true(shows("Frames 0 to 199"));
    assert_string_equal(line_of("think"), "think ai 3.00 ms 4.00 ms 4.00 ms 600 ms");
    // From half way through frame 50's call to half way through frame 150's.
    set("range_start_ms", "502");
    set("range_ms", "999");
    draw_while("Adding up all…");
    assert_true(shows("Range of 999 ms"));
    assert_string_equal(line_of("think"), "think ai 299 ms 299 ms 299 ms 299 ms");
}

static void graphs_and_messages_are_of_every_frame(void **state) {
    (void)state;
    set("graphs", "ai/think");
    set("view", "graphs");
    draw();
    assert_non_null(strstr(line_of("avg"), "think ai avg – max –"));
    assert_true(draw_while("Reading…") > 20);
    assert_true(shows("Frames 0 to 999"));
    assert_non_null(strstr(line_of("avg"), "think ai avg 2.20 ms max 4.00 ms"));
    set("view", "messages");
    draw_while("Reading…");
    assert_true(shows("note 5") && shows("note 995"));
}

static void the_search_counts_and_steps_beyond_the_window(void **state) {
    (void)state;
    set("view", "timeline");
    set("search", "io/load");
    draw_while("Searching…");
    assert_true(shows("2 calls"));
    static const double begins_ms[] = {2006, 7046, 2006, 7046};
    for (size_t i = 0; i < WEFT_COUNT_OF(begins_ms); i++) {
        screen.modifiers = i == 3 ? WEFT_MODIFIER_SHIFT : 0;
        press(WEFT_KEY_N);
        draw();
        const double middle = get("zoom_start_ms").number + get("zoom_ms").number / 2;
        assert_float_equal(middle, begins_ms[i] + 20, 0.01);
        assert_true(main_lane_has("load 40.0 ms"));
    }
}

static void views_that_read_only_the_window_say_which_frames_that_is(void **state) {
    (void)state;
    static const char *const views[] = {"locks", "memory", "cpu", "flame", "status", "hud"};
    for (size_t i = 0; i < WEFT_COUNT_OF(views); i++) {
        set("view", views[i]);
        draw();
        assert_true(shows("Only frames 9") && shows(" to 999"));
        assert_false(shows("All 1,000"));
    }
    set("frame_count", "3");
    set("frame", "10");
    set("view", "locks");
    draw();
    assert_true(shows("Frames 10 to 12"));
}

static void a_file_that_has_been_damaged_since_it_was_opened_is_reported(void **state) {
    (void)state;
    draw();
    FILE *file = fopen(scratch("long.weft"), "r+b");
    assert_non_null(file);
    static const char zeroes[1 << 14];
    assert_int_equal(fwrite(zeroes, 1, sizeof zeroes, file), sizeof zeroes);
    assert_int_equal(fclose(file), 0);
    set("view", "timeline");
    set("frame", "3");
    draw();
    assert_non_null(strstr(line_of(scratch("long.weft")), "changed while being read"));

    assert_true(shows("Zones are not loaded here"));
    set("frame", "-1");
    set("view", "graphs");
    set("graphs", "ai/think");
    draw();
    assert_true(shows("Some frames cannot be read"));
}

#define LONG_TEST(test) cmocka_unit_test_setup_teardown(test, open_long_run, close_long_run)

int main(void) {
    const struct CMUnitTest tests[] = {
        LONG_TEST(no_view_holds_more_than_a_part_of_the_zones),
        LONG_TEST(the_timeline_loads_what_it_shows_and_says_where_it_has_not),
        LONG_TEST(a_hitch_outside_the_window_is_listed_and_explained),
        LONG_TEST(budgets_are_of_every_frame_and_give_no_verdict_before_that),
        LONG_TEST(bars_says_which_frames_it_has_until_it_has_added_up_all),
        LONG_TEST(graphs_and_messages_are_of_every_frame),
        LONG_TEST(the_search_counts_and_steps_beyond_the_window),
        LONG_TEST(views_that_read_only_the_window_say_which_frames_that_is),
        LONG_TEST(a_file_that_has_been_damaged_since_it_was_opened_is_reported),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
