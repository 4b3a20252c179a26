// Panels: where they stand, how the mouse arranges them, and what they share.
#include "tests/profiler/support/screen.h"

#include "base/error.h"
#include "overlay/state.h"

static int64_t now;

static void play(int frames) {
    for (int i = 0; i < frames; i++, now += 10 * MS) {
        const weft_zone update = begin_at(now, "game/update");
        zone_between(now + 1 * MS, now + 5 * MS, "ai/think");
        end_at(now + 6 * MS, update);
        zone_between(now + 6 * MS, now + 9 * MS, "render/paint");
        frame_at(now + 10 * MS);
    }
}

static int start(void **state) {
    screen_setup(state);
    screen.width = 1000;
    screen.height = 800;
    now = 0;
    play(10);
    return 0;
}
#define PLAYED_TEST(test) cmocka_unit_test_setup_teardown(test, start, screen_teardown)

static void lay_out(const char *panels) {
    set("panels", panels);
    draw();
    draw();
}

static weft_rect place_of(int view) {
    return screen.overlay->panels.places[view].rect;
}

static void assert_place(int view, weft_rect wanted) {
    const weft_rect rect = place_of(view);
    assert_string_equal(
        weft_show("%d,%d to %d,%d", rect.x0, rect.y0, rect.x1, rect.y1).text,
        weft_show("%d,%d to %d,%d", wanted.x0, wanted.y0, wanted.x1, wanted.y1).text);
}

static void move_panel(int view, int x, int y) {
    const weft_rect from = place_of(view);
    assert_true(drag(from.x0 + 100, from.y0 + 10, x + 100, y + 10, WEFT_MOUSE_LEFT));
}

// A title is 20 pixels high, and its buttons are as wide.
enum { CLOSE = 1, MAXIMISE, MENUS };
static void click_title_button(int view, int button) {
    assert_true(
        click(place_of(view).x1 - 20 * button + 8, place_of(view).y0 + 12, WEFT_MOUSE_LEFT));
}

static void click_fold(int view) {
    assert_true(click(place_of(view).x0 + 12, place_of(view).y0 + 12, WEFT_MOUSE_LEFT));
}

static void a_layout_keeps_its_shares_at_any_window_size(void **state) {
    (void)state;
    lay_out("bars 10 20 50 25\ntimeline 60 50 40 50");
    assert_place(WEFT_VIEW_BARS, (weft_rect){100, 160, 600, 360});
    assert_place(WEFT_VIEW_TIMELINE, (weft_rect){600, 400, 1000, 800});
    assert_true(text_in(place_of(WEFT_VIEW_BARS), "think").x1);
    assert_true(text_in(place_of(WEFT_VIEW_TIMELINE), "think").x1);
    screen.width = 3840;
    screen.height = 2160;
    draw();
    assert_place(WEFT_VIEW_BARS, (weft_rect){384, 432, 2304, 972});
    assert_place(WEFT_VIEW_TIMELINE, (weft_rect){2304, 1080, 3840, 2160});
}

// Glance needs 55 cells of 8 pixels, and a title, six rows and a margin.
static void a_fitted_panel_shrinks_towards_its_edges_and_the_next_hangs_from_it(void **state) {
    (void)state;
    lay_out("glance 40 50 60 50 fit");
    assert_place(WEFT_VIEW_GLANCE, (weft_rect){560, 652, 1000, 800});
    lay_out("bars 40 50 60 25\nglance 40 0 60 50 fit");
    assert_place(WEFT_VIEW_GLANCE, (weft_rect){560, 0, 1000, 148});
    assert_place(WEFT_VIEW_BARS, (weft_rect){400, 148, 1000, 348});
    click_fold(WEFT_VIEW_GLANCE);
    assert_string_equal(get("panels").items[1], "glance 40 0 60 50 fit folded");
    assert_place(WEFT_VIEW_BARS, (weft_rect){400, 20, 1000, 220});
    assert_false(shows("Waiting"));
    click_fold(WEFT_VIEW_GLANCE);
    assert_true(shows("Waiting"));
}

static void a_title_moves_its_panel_which_snaps_to_edges_and_other_panels(void **state) {
    (void)state;
    lay_out("locks 0 0 30 25\nbars 40 40 30 25");
    move_panel(WEFT_VIEW_BARS, 500, 400);
    assert_string_equal(get("panels").items[1], "bars 50 50 30 25");
    move_panel(WEFT_VIEW_BARS, 691, 592);
    assert_string_equal(get("panels").items[1], "bars 70 75 30 25");
    move_panel(WEFT_VIEW_BARS, 7, 209);
    assert_string_equal(get("panels").items[1], "bars 0 25 30 25");
    move_panel(WEFT_VIEW_BARS, 5000, -300);
    assert_string_equal(get("panels").items[1], "bars 70 0 30 25");
}

static void edges_and_corners_resize_down_to_a_least_size(void **state) {
    (void)state;
    lay_out("bars 20 25 40 25");
    drag(595, 395, 695, 475, WEFT_MOUSE_LEFT);
    assert_string_equal(get("panels").items[0], "bars 20 25 50 35");
    drag(201, 300, 6, 330, WEFT_MOUSE_LEFT);
    assert_string_equal(get("panels").items[0], "bars 0 25 70 35");
    drag(400, 201, 400, 121, WEFT_MOUSE_LEFT);
    assert_string_equal(get("panels").items[0], "bars 0 15 70 45");
    drag(699, 479, 0, 0, WEFT_MOUSE_LEFT);
    assert_place(WEFT_VIEW_BARS, (weft_rect){0, 120, 128, 180});

    lay_out("glance 0 0 60 50 fit");
    drag(200, 147, 200, 239, WEFT_MOUSE_LEFT);
    assert_string_equal(get("panels").items[0], "glance 0 0 44 30");
}

static void a_panel_is_maximised_restored_and_closed(void **state) {
    (void)state;
    lay_out("bars 0 0 50 25\ntimeline 50 50 50 50");
    assert_false(shows("Help"));
    click_title_button(WEFT_VIEW_TIMELINE, MAXIMISE);
    assert_true(get("maximised").flag && shows("Help") && shows("Search") && !shows("average"));
    assert_string_equal(get("view").text, "timeline");
    click(text_at("Pause").x0 - 26, 14, WEFT_MOUSE_LEFT);
    assert_false(get("maximised").flag);
    click_title_button(WEFT_VIEW_TIMELINE, CLOSE);
    assert_int_equal(get("panels").count, 1);
    assert_string_equal(get("view").text, "bars");
    click_title_button(WEFT_VIEW_BARS, CLOSE);
    assert_false(get("visible").flag);
}

static void the_menus_open_a_panel_where_there_is_room(void **state) {
    (void)state;
    lay_out("bars 50 0 50 25");
    click_title_button(WEFT_VIEW_BARS, MENUS);
    assert_int_equal(place_of(WEFT_VIEW_BARS).y0, 28);
    click_text("Panels");
    click_text("Glance");
    assert_string_equal(get("panels").items[1], "glance 0 0 34 30 fit");
    press(WEFT_KEY_ESCAPE);
    assert_true(shows("Waiting"));
}

static void the_panel_that_is_clicked_comes_to_the_top_and_takes_the_click(void **state) {
    (void)state;
    lay_out("bars 0 0 50 50\nlocks 0 6 50 50");
    const weft_rect think = text_at("think");
    assert_true(weft_rect_has(place_of(WEFT_VIEW_LOCKS), think.x0, think.y0));
    click_text("think");
    assert_string_equal(get("zone").text, "");
    click(200, 10, WEFT_MOUSE_LEFT);
    assert_string_equal(get("panels").items[1], "bars 0 0 50 50");
    click_text("think");
    assert_string_equal(get("zone").text, "ai/think");
}

static void the_game_gets_the_pointer_and_the_keys_outside_the_panels(void **state) {
    (void)state;
    lay_out("timeline 0 0 50 25\nbars 50 75 50 25");
    assert_true(point(300, 100) && point(700, 700));
    assert_false(point(700, 100) || click(700, 100, WEFT_MOUSE_LEFT) || wheel(300, 700, 1));
    assert_false(drag(700, 100, 300, 100, WEFT_MOUSE_LEFT));
    assert_false(press(WEFT_KEY_W) || press(WEFT_KEY_UP) || press(WEFT_KEY_TAB));
    set("paused", "true");
    point(700, 100);
    assert_false(press(WEFT_KEY_W));
    point(300, 100);
    assert_true(press(WEFT_KEY_W));
    assert_true(get("zoom_ms").number > 0);
    click_text("Paused");
    assert_false(get("paused").flag);
}

static weft_rect text_in_panel(int view, const char *text) {
    const weft_rect found = text_in(place_of(view), text);
    if (!found.x1) {
        fail_msg("\"%s\" is not in %s", text, weft_view_kinds[view]->title);
    }
    return found;
}

static bool is_row_marked(int view, const char *text) {
    const weft_rect name = text_in_panel(view, text);
    return solid_at(name.x0 + 1, name.y0 + 1).color == WEFT_INK_CHOSEN;
}

static bool is_call_marked(const char *text) {
    const weft_rect name = text_in_panel(WEFT_VIEW_TIMELINE, text);
    return solid_at(name.x0 + 1, name.y0).color == WEFT_INK_ACCENT;
}

static void click_in_panel(int view, const char *text) {
    const weft_rect name = text_in_panel(view, text);
    assert_true(click(name.x0 + 2, name.y0 + 5, WEFT_MOUSE_LEFT));
    point(-1, -1);
}

static void a_zone_chosen_in_one_panel_is_marked_in_all(void **state) {
    (void)state;
    static const int tables[] = {WEFT_VIEW_BARS, WEFT_VIEW_GRAPHS, WEFT_VIEW_HUD};
    set("graphs", "ai/think\nrender/paint");
    lay_out("bars 0 0 50 30\ngraphs 50 0 50 30\nhud 0 30 50 35\nchannels 50 30 50 35\n"
            "timeline 0 65 100 35");
    for (size_t from = 0; from <= WEFT_COUNT_OF(tables); from++) {
        const char *chosen = from % 2 ? "paint" : "think", *other = from % 2 ? "think" : "paint";
        click_in_panel(from < WEFT_COUNT_OF(tables) ? tables[from] : WEFT_VIEW_TIMELINE, chosen);
        screen.overlay->ui.pinned.shown = false;
        draw();
        for (size_t i = 0; i < WEFT_COUNT_OF(tables); i++) {
            assert_true(is_row_marked(tables[i], chosen) && !is_row_marked(tables[i], other));
        }
        assert_true(from == WEFT_COUNT_OF(tables) || is_call_marked(chosen));
        assert_false(is_call_marked(other));
        assert_true(is_row_marked(WEFT_VIEW_CHANNELS, from % 2 ? "render" : "ai"));
        assert_int_equal(get("graphs").count, 2);
    }
}

static void panels_share_the_selected_frames(void **state) {
    (void)state;
    zone_between(now, now + 30 * MS, "ai/think");
    frame_at(now += 31 * MS);
    set("graphs", "ai/think");
    lay_out("graphs 0 0 50 25\nbars 0 50 100 25\nglance 50 0 50 25");
    click(165, 100, WEFT_MOUSE_LEFT);
    assert_int_equal(get("frame").number, 10);
    assert_true(text_in(place_of(WEFT_VIEW_GLANCE), "31.0").x1);
    assert_true(text_in(place_of(WEFT_VIEW_BARS), "30.0").x1);
}

static void a_tree_in_bars_and_the_plain_figures_of_another_panel_both_settle(void **state) {
    (void)state;
    set("group", "top_down");
    lay_out("bars 0 0 50 50\nhud 50 0 50 50");
    assert_true(text_in(place_of(WEFT_VIEW_HUD), "think").x1);
    const weft_rect bars = place_of(WEFT_VIEW_BARS);
    assert_true(text_in(bars, "think").x0 > text_in(bars, "update").x0);
    const uint64_t version = screen.overlay->feed.figures_version;
    draw_after(0.01f);
    assert_int_equal(screen.overlay->feed.figures_version, version);
}

// Each frame takes a whole draw's allowance, and the figures are due again with each draw.
static void no_panel_is_starved_by_another_that_reads(void **state) {
    (void)state;
    const weft_lock lock = weft_lock_create("cache");
    set("frames", "3");
    set("panels", "locks 0 0 50 50\nglance 50 0 50 50");
    for (int frame = 0; frame < 20; frame++) {
        for (int i = 0; i < WEFT_WORK_A_BUILD / 2; i++) {
            weft_lock_acquired(lock);
            weft_lock_released(lock);
        }
        play(1);
        draw();
    }
    assert_true(shows("cache") && shows("Waiting"));
}

static void naming_a_view_maximises_it_and_f2_comes_round_to_the_panels(void **state) {
    (void)state;
    lay_out("bars\nglance");
    set("view", "glance");
    assert_true(get("maximised").flag);
    set("maximised", "false");
    assert_string_equal(get("view").text, "glance");
    for (int step = 1; step <= WEFT_VIEW_COUNT; step++) {
        weft_overlay_next_view(screen.overlay);
        assert_int_equal(get("maximised").flag, step < WEFT_VIEW_COUNT);
    }
    assert_string_equal(get("view").text, "glance");
}

static void an_explanation_maximises_the_timeline_until_the_view_resumes(void **state) {
    (void)state;
    lay_out("bars\ntimeline");
    for (uint64_t frame = 5; frame <= 6; frame++) {
        assert_int_equal(weft_overlay_explain(screen.overlay, frame), 0);
        draw();
        assert_true(get("maximised").flag && shows("Why"));
    }
    weft_overlay_toggle_pause(screen.overlay);
    assert_false(get("maximised").flag);
    assert_string_equal(get("view").text, "bars");
}

static void a_bad_layout_names_its_cause_and_changes_nothing(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"glnace", "did you mean \"glance\""},
        {"0 0 50 50", "must start with a view"},
        {"bars 0 0 50", "needs four numbers or none"},
        {"bars 0 0 33,3 50", "needs four numbers or none"},
        {"bars 0 0 640 480", "are percentages"},
        {"bars 0 0 0 10", "must have a size"},
        {"bars -1 0 10 10", "inside the window"},
        {"bars 0 0 10 10 fold", "has \"fold\""},
        {"bars\nbars", "\"bars\" twice"},
    };
    lay_out(" locks  10%, 10%, 30.5%, 25%\tfit ");
    for (size_t i = 0; i < WEFT_COUNT_OF(cases); i++) {
        assert_int_not_equal(weft_overlay_set(screen.overlay, "panels", cases[i][0]), 0);
        assert_non_null(strstr(weft_last_error(), cases[i][1]));
    }
    assert_string_equal(weft_panel_spell(screen.overlay->options.layout.panels).text,
                        "locks 10 10 30.5 25 fit");
}

static void every_view_stays_inside_its_panel_at_every_size(void **state) {
    (void)state;
    static const int sizes[][3] = {{800, 600, 1}, {800, 600, 2}, {1280, 720, 1}, {3840, 2160, 2}};
    static const char *const boxes[] = {"30 30 1 1", "30 30 34 25", "20 20 70 70 fit"};
    for (size_t i = 0; i < WEFT_COUNT_OF(sizes) * WEFT_COUNT_OF(boxes) * WEFT_VIEW_COUNT; i++) {
        const int view = (int)(i % WEFT_VIEW_COUNT), *size = sizes[i / WEFT_VIEW_COUNT % 4];
        screen.width = size[0];
        screen.height = size[1];
        screen.scale = (float)size[2];
        lay_out(weft_show("%s %s", weft_setting_find("view")->choices[view],
                          boxes[i / WEFT_VIEW_COUNT / 4])
                    .text);
        assert_no_text_overlaps();
        const weft_rect rect = place_of(view);
        for (const weft_quad *quad = screen.quads; quad < screen.quads + screen.count; quad++) {
            assert_true(quad->x0 >= (float)rect.x0 && quad->x1 <= (float)rect.x1);
            assert_true(quad->y0 >= (float)rect.y0 && quad->y1 <= (float)rect.y1);
        }
    }
}

static void figures_and_the_answer_stay_whole_at_800_by_600_and_scale_2(void **state) {
    (void)state;
    screen.width = 800;
    screen.height = 600;
    set("scale", "2");
    set("hitch_notices", "true");
    lay_out("bars 0 0 42 38\nglance 66 0 34 25 fit");
    text_in_panel(WEFT_VIEW_GLANCE, "10.0");
    text_in_panel(WEFT_VIEW_BARS, "4.00");
    play(60);
    zone_between(now, now + 90 * MS, "ai/think");
    frame_at(now += 94 * MS);
    play(20);
    draw();
    assert_true(shows("Hitch of"));
    assert_int_equal(weft_overlay_explain(screen.overlay, WEFT_WORST_FRAME), 0);
    draw();
    assert_true(shows("Why") && shows("ai/think") && !shows("Hitch of"));
    set("paused", "false");
    lay_out("threads 66 0 34 50");
    text_in_panel(WEFT_VIEW_THREADS, "in zones");
    set("view", "locks");
    draw();
    assert_true(shows("11.4")); // the strip's average: 59 frames of 10 ms, and one of 94
}

static void fitted_panels_outgrow_their_boxes_to_be_of_use_in_a_small_window(void **state) {
    (void)state;
    screen.width = 800;
    screen.height = 600;
    set("scale", "2");
    for (int i = 0; i < 120; i++, now += 10 * MS) {
        zone_between(now, now + 4 * MS, "ai/think");
        frame_at(now + 10 * MS);
    }
    lay_out("bars 0 0 42 38 fit\nglance 66 0 34 25 fit\nchannels 66 25 34 25 fit");
    text_in_panel(WEFT_VIEW_GLANCE, "GPU");
    text_in_panel(WEFT_VIEW_GLANCE, "Waiting");
    text_in_panel(WEFT_VIEW_GLANCE, "zone"); // of "is 60% in no zone", on a second line
    text_in_panel(WEFT_VIEW_CHANNELS, "4.00");
    assert_int_equal(place_of(WEFT_VIEW_CHANNELS).y0, place_of(WEFT_VIEW_GLANCE).y1);
    assert_true(place_of(WEFT_VIEW_BARS).x1 > 800 * 42 / 100);
    assert_true(place_of(WEFT_VIEW_BARS).x1 <= place_of(WEFT_VIEW_GLANCE).x0);
    assert_no_text_overlaps();
}

static void panels_allocate_nothing_once_they_are_warm(void **state) {
    (void)state;
    play(700);
    lay_out("bars\ntimeline\ngraphs\nglance\nchannels\nthreads\nhitches");
    set("zone", "ai/think");
    size_t allocations = 0;
    for (int frame = -100; frame < 100; frame++) {
        play(1);
        const size_t before = heap.allocations;
        draw_after(0.05f);
        allocations += frame < 0 ? 0 : heap.allocations - before;
    }
    assert_int_equal(allocations, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PLAYED_TEST(a_layout_keeps_its_shares_at_any_window_size),
        PLAYED_TEST(a_fitted_panel_shrinks_towards_its_edges_and_the_next_hangs_from_it),
        PLAYED_TEST(a_title_moves_its_panel_which_snaps_to_edges_and_other_panels),
        PLAYED_TEST(edges_and_corners_resize_down_to_a_least_size),
        PLAYED_TEST(a_panel_is_maximised_restored_and_closed),
        PLAYED_TEST(the_menus_open_a_panel_where_there_is_room),
        PLAYED_TEST(the_panel_that_is_clicked_comes_to_the_top_and_takes_the_click),
        PLAYED_TEST(the_game_gets_the_pointer_and_the_keys_outside_the_panels),
        PLAYED_TEST(a_zone_chosen_in_one_panel_is_marked_in_all),
        PLAYED_TEST(panels_share_the_selected_frames),
        PLAYED_TEST(a_tree_in_bars_and_the_plain_figures_of_another_panel_both_settle),
        PLAYED_TEST(no_panel_is_starved_by_another_that_reads),
        PLAYED_TEST(naming_a_view_maximises_it_and_f2_comes_round_to_the_panels),
        PLAYED_TEST(an_explanation_maximises_the_timeline_until_the_view_resumes),
        PLAYED_TEST(a_bad_layout_names_its_cause_and_changes_nothing),
        PLAYED_TEST(every_view_stays_inside_its_panel_at_every_size),
        PLAYED_TEST(figures_and_the_answer_stay_whole_at_800_by_600_and_scale_2),
        PLAYED_TEST(fitted_panels_outgrow_their_boxes_to_be_of_use_in_a_small_window),
        PLAYED_TEST(panels_allocate_nothing_once_they_are_warm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
