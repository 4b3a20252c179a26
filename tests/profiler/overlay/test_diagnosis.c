// Explanations, hitches, budgets and the baseline, as the overlay shows them.
#include "base/show.h"
#include "overlay/diagnosis.h"
#include "session/session.h"
#include "tests/profiler/support/screen.h"

static int64_t now;
static int filler_zones;
static weft_lock cache;

static void start(size_t memory_budget) {
    scripted_start((weft_config){.memory_budget = memory_budget});
    screen_open();
    weft_thread_name("Main");
    cache = weft_lock_create("cache");
    now = filler_zones = 0;
}

static void play(int frames, int64_t think_ns) {
    for (; frames--; frame_at(now += think_ns + 8 * MS)) {
        zone_between(now, now + think_ns, "ai/think");
        const weft_zone zone = begin_at(now + think_ns, "render/paint");
        for (int i = 0; i < filler_zones; i++) {
            WEFT_ZONE("render", "sprite");
        }
        end_at(now + think_ns + 8 * MS, zone);
    }
}

static void hold_cache(void *zone) {
    weft_thread_name("Streamer");
    *(weft_zone *)zone = begin_at(now, "io/load");
    WEFT_LABEL("rock.dds");
    weft_lock_acquired(cache);
}

static void release_cache(void *zone) {
    at(now + 41 * MS);
    weft_lock_released(cache);
    end_at(now + 41 * MS, *(weft_zone *)zone);
}

static void bake(void *unused) {
    (void)unused;
    weft_thread_name("Baker");
    zone_between(now, now + 49 * MS, "ai/bake");
}

// 50 ms, of which Main waits from 1 to 41 for the Streamer, while the Baker works throughout.
static void play_lock_hitch(void) {
    weft_zone load;
    on_thread(0, hold_cache, &load);
    on_thread(1, bake, NULL);
    const weft_zone think = begin_at(now, "ai/think");
    at(now + 1 * MS);
    weft_lock_wait(cache);
    on_thread(0, release_cache, &load);
    weft_lock_acquired(cache);
    weft_lock_released(cache);
    end_at(now + 42 * MS, think);
    zone_between(now + 42 * MS, now + 50 * MS, "render/paint");
    frame_at(now += 50 * MS);
}

static bool is_veiled(const char *lane, int x) {
    const weft_rect title = text_at(lane);
    return solid_at(x, title.y0 + 2).color >> 24 != 0xff;
}

static void explaining_names_the_cause_fits_the_frame_and_dims_the_rest(void **state) {
    (void)state;
    start(0);
    set("visible", "false");
    play(20, 2 * MS);
    play_lock_hitch();
    play(20, 2 * MS);
    assert_int_equal(weft_overlay_explain(screen.overlay, WEFT_WORST_FRAME), 0);
    draw();
    assert_string_equal(line_of("Why"),
                        "Why Frame 20 took 50.0 ms (median 10.0 ms), 200 ms ago, because Main "
                        "waited 40.0 ms for io/load on Streamer.");
    assert_string_equal(
        line_of("+40.0"),
        "+40.0 ms Main waited for lock 'cache', held by Streamer in io/load (rock.dds) [marked]");
    assert_true(shows("52.0 ms across") && shows("50.0 ms running"));
    assert_false(is_veiled("▾ Streamer", 700));
    assert_true(is_veiled("▾ Baker", 700));
    assert_true(is_veiled("▾ Main", 700));
    assert_false(is_veiled("▾ Main", 1200));
    assert_no_text_overlaps();

    click_text("+40.0");
    assert_true(shows("41.6 ms across"));
    set("frame", "25");
    draw();
    assert_true(shows("which is no slower than usual."));
    click_text("Explain");
    assert_false(shows("Critical path"));
    click_text("Resume");
    click_text("Explain");
    assert_true(shows("Frame 20 took"));
    assert_int_equal(weft_overlay_explain(screen.overlay, 999), -1);
    assert_int_equal((int)get("frame").number, 20);
}

static void a_hitch_that_has_left_the_history_is_shown_from_its_copy(void **state) {
    (void)state;
    start(8 << 20);
    filler_zones = 500;
    play(20, 2 * MS);
    play_lock_hitch();
    play(1500, 2 * MS);
    assert_int_equal(weft_overlay_explain(screen.overlay, 100), -1);
    set("view", "hitches");
    draw();
    assert_string_equal(line_of("Frame 20"), "Frame 20 0:00.200 50.0 ms 10.0 ms 1 +40.0 ms io/load "
                                             "on Streamer 5.0 times the running median");
    click_text("Frame 20");
    assert_true(shows("A kept hitch") && shows("held by Streamer in io/load"));
    weft_hitch_clear();
    play(5, 2 * MS);
    draw();
    assert_true(shows("held by Streamer in io/load"));
    click_text("Back to live");
    assert_true(shows("Pause") && !shows("A kept hitch"));

    // It may still be on show when the session ends.
    play_lock_hitch();
    play(1500, 2 * MS);
    assert_int_equal(weft_overlay_explain(screen.overlay, WEFT_WORST_FRAME), 0);
    draw();
    assert_true(shows("A kept hitch"));
    weft_shutdown();
    assert_int_equal(weft_overlay_explain(screen.overlay, WEFT_WORST_FRAME), -1);
}

static void a_kept_hitch_shows_only_its_own_section(void **state) {
    (void)state;
    start(8 << 20);
    filler_zones = 500;
    weft_section("menu");
    play(20, 2 * MS);
    weft_section("town");
    play(5, 2 * MS);
    weft_hitch_keep("a door stuck");
    play(3, 2 * MS);
    weft_section("cave");
    play(1500, 2 * MS);
    assert_int_equal(weft_overlay_explain(screen.overlay, 25), 0);
    set("frame", "-1");
    set("view", "bars");
    draw();
    assert_true(shows("A kept hitch") && shows("town · All 8 frames"));
    weft_overlay_toggle_pause(screen.overlay);
    draw();
    assert_true(shows("cave · Last 60 frames"));
}

static void a_frame_older_than_a_paused_view_holds_is_explained(void **state) {
    (void)state;
    start(8 << 20);
    filler_zones = 500;
    play(1500, 2 * MS);
    const weft_session *session = weft_session_hold();
    weft_session_let_go();
    const uint64_t frame = weft_recording_extent(&session->recording).first_frame + 30;
    set("frame", weft_show("%d", (int)frame).text);
    draw();
    assert_true(shows("That frame is not in the history"));
    assert_int_equal(weft_overlay_explain(screen.overlay, frame), 0);
    draw();
    assert_true(shows(weft_show("Frame %d took 10.0 ms", (int)frame).text) && shows("Resume"));
}

static void a_hitch_after_the_pause_is_found(void **state) {
    (void)state;
    start(0);
    play(20, 2 * MS);
    set("paused", "true");
    play_lock_hitch();
    assert_int_equal(weft_overlay_explain(screen.overlay, WEFT_WORST_FRAME), 0);
    assert_int_equal((int)get("frame").number, 20);
}

static void the_strip_and_the_hud_point_a_hitch_out(void **state) {
    (void)state;
    start(0);
    play(20, 2 * MS);
    play(1, 32 * MS);
    play(150, 2 * MS);
    draw();
    weft_quad mark = {0};
    for (size_t i = 0; i < screen.count; i++) {
        const weft_quad *quad = &screen.quads[i];
        mark = quad->color == WEFT_INK_ERROR && quad->y1 - quad->y0 == 1 ? *quad : mark;
    }
    assert_true(mark.x1 > 0);
    point((int)(mark.x0 + mark.x1) / 2, (int)mark.y0 - 10);
    assert_true(shows("Frame 20") && shows("4.0 times the running median"));
    set("view", "hud");
    draw();
    assert_string_equal(line_of("Hitch"), "Hitch 1 s ago 40.0 ms");
    play(900, 2 * MS);
    draw();
    assert_false(shows("Hitch"));
}

static void broken_budgets_show_in_the_hud_and_bars_until_they_are_kept(void **state) {
    (void)state;
    start(0);
    const weft_budget budgets[] = {{WEFT_BUDGET_ZONE, "ai/think", 2.5, 95},
                                   {WEFT_BUDGET_ZONE, "render/paint", 9, 0},
                                   {WEFT_BUDGET_PLOT, "agents", 1, 0}};
    assert_int_equal(weft_budgets_set(budgets, 3), 0);
    play(61, 3 * MS);
    draw();
    assert_non_null(strstr(line_of("think"), "over budget"));
    assert_null(strstr(line_of("paint"), "over budget"));
    set("view", "hitches");
    draw();
    assert_string_equal(line_of("ai/think"), "ai/think p95 3.00 ms 2.50 ms broken 60");
    assert_string_equal(line_of("agents"), "agents max – 1 no match 0");
    set("view", "hud");
    draw();
    assert_string_equal(line_of("think p95"), "think p95 3.00 ms > 2.5 ms");
    assert_no_text_overlaps();
    play(60, 2 * MS);
    draw();
    assert_false(shows("think p95"));
}

static int length_of_bar(const char *zone) {
    const weft_rect name = text_at(zone);
    const weft_color color = solid_at(name.x0 - 12, (name.y0 + name.y1) / 2).color;
    int x = screen.width - 1;
    for (; x > name.x1 && solid_at(x, (name.y0 + name.y1) / 2).color != color; x--) {
    }
    return x;
}

static void past_the_reference_the_longer_bar_is_longer(void **state) {
    (void)state;
    start(0);
    const weft_budget budget = {WEFT_BUDGET_ZONE, "ai/think", 2, 0};
    for (int i = 0; i < 3; i++, frame_at(now += 236 * MS)) {
        zone_between(now, now + 142 * MS, "ai/think");
        zone_between(now + 142 * MS, now + 236 * MS, "render/paint");
    }
    assert_int_equal(weft_budgets_set(&budget, 1), 0);
    draw();
    assert_true(shows("over budget") && shows("160 ms"));
    assert_true(length_of_bar("paint") > screen.width / 2);
    assert_true(length_of_bar("think") > length_of_bar("paint") + 50);
}

static void a_baseline_gives_bars_a_delta_column(void **state) {
    (void)state;
    start(0);
    play(30, 2 * MS);
    weft_session *session = weft_session_hold();
    weft_session_let_go();
    static weft_run_profile baseline;
    assert_true(weft_run_profile_read(&baseline, &session->memory, &session->recording,
                                      (weft_range){0}, NULL));
    weft_overlay_set_baseline(screen.overlay, &baseline);
    filler_zones = 1;
    play(60, 3 * MS);
    draw();
    assert_non_null(strstr(line_of("think"), "+1.00 ms +50.0%"));
    assert_non_null(strstr(line_of("paint"), "+0.0%"));
    assert_non_null(strstr(line_of("sprite"), "new"));
    assert_no_text_overlaps();
    // These frames are as fast as the baseline's on the whole, but too uneven to show it.
    for (int i = 0; i < 600; i++) {
        play(1, (1 + i * i * 37 % 41) * MS / 10);
    }
    draw();
    assert_non_null(strstr(line_of("think"), "%?"));
    assert_null(strstr(line_of("paint"), "%?"));
    assert_no_text_overlaps();
    weft_overlay_set_baseline(screen.overlay, NULL);
    draw();
    assert_false(shows("against baseline"));
    weft_run_profile_release(&baseline);
}

#define DIAGNOSIS_TEST(test) cmocka_unit_test_teardown(test, screen_teardown)

int main(void) {
    const struct CMUnitTest tests[] = {
        DIAGNOSIS_TEST(explaining_names_the_cause_fits_the_frame_and_dims_the_rest),
        DIAGNOSIS_TEST(a_hitch_that_has_left_the_history_is_shown_from_its_copy),
        DIAGNOSIS_TEST(a_kept_hitch_shows_only_its_own_section),
        DIAGNOSIS_TEST(a_frame_older_than_a_paused_view_holds_is_explained),
        DIAGNOSIS_TEST(a_hitch_after_the_pause_is_found),
        DIAGNOSIS_TEST(the_strip_and_the_hud_point_a_hitch_out),
        DIAGNOSIS_TEST(past_the_reference_the_longer_bar_is_longer),
        DIAGNOSIS_TEST(broken_budgets_show_in_the_hud_and_bars_until_they_are_kept),
        DIAGNOSIS_TEST(a_baseline_gives_bars_a_delta_column),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
