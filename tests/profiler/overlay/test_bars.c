// The bars view, driven by scripted input over a scripted history.
#include "tests/profiler/support/captured.h"
#include "tests/profiler/support/screen.h"

#include "ui/ui.h"

// Frames of 10 ms. In each, update takes 4 ms and calls think twice for 1 ms; draw takes 2 ms, and
// 5 ms in the last.
static void play(int frames) {
    for (int i = 0; i < frames; i++) {
        const int64_t start = i * (10 * MS);
        const weft_zone update = begin_at(start, "game/update");
        zone_between(start + 1 * MS, start + 2 * MS, "ai/think");
        zone_between(start + 2 * MS, start + 3 * MS, "ai/think");
        end_at(start + 4 * MS, update);
        const weft_zone zone = begin_at(start + 4 * MS, "game/draw");
        WEFT_COUNT("sprites", 30);
        end_at(start + (i == frames - 1 ? 9 : 6) * MS, zone);
        frame_at(start + 10 * MS);
    }
}

static void each_zone_has_its_figures_with_nothing_chosen(void **state) {
    (void)state;
    play(10);
    draw();
    assert_string_equal(line_of("draw"), "draw 5.00 ms 2.30 ms 2.00 ms 5.00 ms 2.30 ms 1 2.30 ms");
    assert_string_equal(line_of("update"),
                        "update 4.00 ms 4.00 ms 4.00 ms 4.00 ms 2.00 ms 1 4.00 ms");
    assert_true(shows("Last 10 frames"));
}

static bool think_is_muted(void) {
    const weft_zone zone = weft_zone_begin(&(weft_source){.channel = "ai", .name = "think"});
    weft_zone_end(zone);
    return !zone.id;
}

static void a_row_mutes_its_zone_and_status_or_the_menu_unmutes_it(void **state) {
    (void)state;
    play(10);
    draw();
    assert_false(shows("Mute"));
    point(text_at("think").x0, text_at("think").y0 + 2);
    click_text("Mute");
    assert_true(think_is_muted());
    assert_int_equal(get("graphs").count, 0);
    click_text("Unmute");
    assert_false(think_is_muted());

    weft_zone_mute("ai/th*", true);
    set("view", "status");
    draw();
    assert_string_equal(line_of("ai/th*"), "ai/th* not recorded; click to unmute");
    click_text("ai/th*");
    assert_false(think_is_muted());
    assert_false(shows("Muted zones"));

    weft_zone_mute("ai/th*", true);
    click_text("Channels");
    click_text("Unmute all");
    assert_false(think_is_muted());
}

static bool is_above(const char *upper, const char *lower) {
    return text_at(upper).y0 < text_at(lower).y0;
}

static void a_heading_sorts_and_a_second_click_reverses(void **state) {
    (void)state;
    play(10);
    draw();
    click_text("Flat");
    assert_true(is_above("update", "draw") && is_above("draw", "think"));
    click_text("max");
    assert_string_equal(get("sort").text, "max");
    assert_true(is_above("draw", "update") && is_above("update", "think"));
    click_text("max");
    assert_true(is_above("think", "update") && is_above("update", "draw"));
    click_text("zone");
    assert_true(is_above("draw", "think") && is_above("think", "update"));
}

static void an_idle_zone_comes_after_work_however_long_it_is(void **state) {
    (void)state;
    zone_between(0, 1 * MS, "game/update");
    end_at(9 * MS, weft_zone_begin(&(weft_source){"game", "sleep", .style = WEFT_IDLE}));
    frame_at(10 * MS);
    draw();
    assert_true(is_above("update", "sleep"));
    assert_string_equal(line_of("game"), "▾ game 1.00 ms 1.00 ms 1.00 ms 1");
}

static void typing_filters_and_escape_brings_the_rest_back(void **state) {
    (void)state;
    play(10);
    draw();
    assert_false(type("w"));
    click_text("Filter");
    assert_true(type("AI/TH"));
    assert_true(shows("think"));
    assert_false(shows("update"));
    type("é");
    assert_true(shows("No zone matches the filter."));
    press(WEFT_KEY_BACKSPACE);
    assert_string_equal(get("filter").text, "AI/TH");
    press(WEFT_KEY_ESCAPE);
    assert_true(shows("update"));
    assert_false(type("w"));
}

// Of 20 frames, 19 draw in 2 ms: so does the 95th percentile, by rank.
static void percentiles_and_counters_can_be_columns(void **state) {
    (void)state;
    play(20);
    set("columns", "p50\np95\np99\ncounters");
    draw();
    assert_string_equal(line_of("p50"), "zone p50 p95 p99 sprites");
    assert_string_equal(line_of("draw"), "draw 2.00 ms 2.00 ms 5.00 ms 30");
    click_text("Columns");
    click_text("on average");
    press(WEFT_KEY_ESCAPE);
    assert_string_equal(line_of("think"), "think 2.00 ms 2.00 ms 2.00 ms 1.00 ms");
}

static void trees_put_callees_or_callers_under_a_zone(void **state) {
    (void)state;
    play(10);
    set("columns", "average\nself");
    draw();
    click_text("Top-down");
    assert_true(is_above("update", "think") && is_above("think", "draw"));
    assert_true(text_at("think").x0 > text_at("update").x0);
    assert_string_equal(line_of("update"), "▾ update game 4.00 ms 2.00 ms");
    click_text("▾");
    assert_false(shows("think"));
    assert_string_equal(get("folded_rows").items[0], "game/update");

    click_text("Bottom-up");
    set("filter", "think");
    draw();
    assert_false(shows("update"));
    click_text("▸");
    point(0, 719);
    assert_true(text_at("update").x0 > text_in((weft_rect){0, 130, 200, 720}, "think").x0);
    assert_string_equal(line_of("update"), "update game 2.00 ms 2.00 ms");
}

static void a_bar_is_as_long_as_its_share_of_the_reference(void **state) {
    (void)state;
    play(10);
    set("reference_ms", "8");
    draw();
    const int left = text_at("self, average and max").x0;
    const int width = text_in((weft_rect){left, 110, 1280, 720}, "8 ms").x1 - left;
    const int y = text_at("update").y0 + 8;
    const weft_quad self = solid_at(left + 1, y), rest = solid_at((int)self.x1 + 1, y);
    assert_int_equal(self.x0, left);
    assert_in_range(self.x1 - self.x0, width / 4, width / 4 + 1);
    assert_in_range(rest.x1 - self.x0, width / 2, width / 2 + 1);
}

static void figures_follow_the_selected_frame_and_the_range(void **state) {
    (void)state;
    play(10);
    set("columns", "average\ncalls");
    set("frame", "9");
    draw();
    assert_true(shows("Frame 9"));
    assert_string_equal(line_of("draw"), "draw 5.00 ms 1");
    assert_true(press(WEFT_KEY_PAGE_UP));
    assert_true(shows("Frame 8"));
    assert_string_equal(line_of("draw"), "draw 2.00 ms 1");

    // From halfway through the first think to a quarter of the way through draw.
    set("range_start_ms", "31.5");
    set("range_ms", "3");
    draw();
    assert_true(shows("Range of 3.00 ms"));
    assert_non_null(strstr(line_of("think"), "think 1.50 ms"));
    assert_string_equal(line_of("draw"), "draw 500 µs 1");
    press(WEFT_KEY_ESCAPE);
    assert_true(shows("Frame 8"));
    press(WEFT_KEY_ESCAPE);
    assert_string_equal(line_of("draw"), "draw 2.30 ms 1");
}

static void a_click_graphs_a_zone_and_a_right_click_finds_it(void **state) {
    (void)state;
    play(10);
    draw();
    const weft_rect think = text_at("think");
    click(think.x0, think.y0, WEFT_MOUSE_LEFT);
    assert_int_equal(get("graphs").count, 1);
    assert_string_equal(get("graphs").items[0], "ai/think");
    assert_int_equal(text_at("◆").y0, think.y0);
    click(think.x0, think.y0, WEFT_MOUSE_LEFT);
    assert_int_equal(get("graphs").count, 0);
    click(think.x0, think.y0, WEFT_MOUSE_RIGHT);
    assert_string_equal(get("view").text, "timeline");
    assert_true(shows("20 calls"));
}

static void pause_freezes_the_figures_while_recording_goes_on(void **state) {
    (void)state;
    play(10);
    set("columns", "max");
    draw();
    click_text("Pause");
    zone_between(100 * MS, 170 * MS, "game/draw");
    frame_at(170 * MS);
    draw();
    assert_string_equal(line_of("draw"), "draw 5.00 ms");
    click_text("Resume");
    assert_string_equal(line_of("draw"), "draw 70.0 ms");
}

static void a_captures_figures_take_in_its_unfinished_frame_only_if_that_is_long(void **state) {
    (void)state;
    play(10);
    set("columns", "average");
    for (int64_t open_ms = 1; open_ms <= 51; open_ms += 50) {
        zone_between(100 * MS + open_ms * MS - 1 * MS, 100 * MS + open_ms * MS, "io/save");
        weft_capture *capture = save_and_open();
        weft_overlay_show_recording(screen.overlay, &capture->recording, "run.weft");
        draw();
        assert_true(shows("run.weft") && shows(open_ms == 1 ? "All 10 frames" : "All 11 frames"));
        assert_string_equal(line_of("update"), open_ms == 1 ? "update 4.00 ms" : "update 3.64 ms");
        weft_overlay_show_recording(screen.overlay, NULL, NULL);
        weft_capture_close(capture);
    }
}

// 2,000 names over 60 frames take several draws to add up.
static void a_long_table_scrolls_and_keeps_up_with_new_frames(void **state) {
    (void)state;
    set("columns", "last");
    int64_t now = 0;
    for (int frame = 0; frame < 100; frame++) {
        for (int i = 0; i < 2000; i++) {
            const int64_t begin = now;
            now += (frame < 70 ? 1 : 2) * (2000 - i) * US;
            zone_between(begin, now, weft_show("game/step %04d", i).text);
        }
        frame_at(now);
        draw();
    }
    assert_string_equal(line_of("step 0000"), "step 0000 4.00 ms");
    assert_false(shows("step 1999"));
    drag(1276, 300, 1276, 719, WEFT_MOUSE_LEFT);
    assert_string_equal(line_of("step 1999"), "step 1999 2.00 µs");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(each_zone_has_its_figures_with_nothing_chosen),
        SCREEN_TEST(a_row_mutes_its_zone_and_status_or_the_menu_unmutes_it),
        SCREEN_TEST(a_heading_sorts_and_a_second_click_reverses),
        SCREEN_TEST(an_idle_zone_comes_after_work_however_long_it_is),
        SCREEN_TEST(typing_filters_and_escape_brings_the_rest_back),
        SCREEN_TEST(percentiles_and_counters_can_be_columns),
        SCREEN_TEST(trees_put_callees_or_callers_under_a_zone),
        SCREEN_TEST(a_bar_is_as_long_as_its_share_of_the_reference),
        SCREEN_TEST(figures_follow_the_selected_frame_and_the_range),
        SCREEN_TEST(a_click_graphs_a_zone_and_a_right_click_finds_it),
        SCREEN_TEST(pause_freezes_the_figures_while_recording_goes_on),
        SCREEN_TEST(a_captures_figures_take_in_its_unfinished_frame_only_if_that_is_long),
        SCREEN_TEST(a_long_table_scrolls_and_keeps_up_with_new_frames),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
