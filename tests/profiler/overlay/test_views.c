// The HUD, graphs, memory, messages and status, over scripted histories.
#include "tests/profiler/support/screen.h"

#include "ui/ui.h"

// 200 frames of 10 ms, but for two of 50 ms. Physics takes 2 ms, or 42 ms in those two.
static void play(void) {
    for (int64_t frame = 0, start = 0; frame < 200; frame++) {
        const int64_t extra = frame == 50 || frame == 100 ? 40 * MS : 0;
        zone_between(start, start + 2 * MS + extra, "game/physics");
        zone_between(start + 2 * MS + extra, start + 3 * MS + extra, "game/sound");
        WEFT_PLOT("entities", frame);
        frame_at(start += 10 * MS + extra);
    }
}

static void the_hud_has_the_rate_its_low_and_what_was_chosen(void **state) {
    (void)state;
    play();
    set("view", "hud");
    set("graphs", "game/sound\nai/later");
    set("plots", "entities");
    draw();
    assert_string_equal(line_of("fps"), "100 fps 1% low 20 fps");
    assert_string_equal(line_of("CPU"), "CPU 10.0 ms");
    assert_string_equal(line_of("sound"), "sound 1.00 ms");
    assert_string_equal(line_of("entities"), "entities 199");
    assert_string_equal(line_of("ai/later"), "ai/later –");
    assert_false(shows("physics"));

    zone_between(2080 * MS, 2086 * MS, "ai/later");
    frame_at(2090 * MS);
    draw();
    assert_string_equal(line_of("later"), "later 100 µs");
}

static void graphed_zones_have_different_colours_in_every_layout(void **state) {
    (void)state;
    static const char *const layouts[][2] = {
        {"hud", "apart"}, {"graphs", "apart"}, {"graphs", "together"}};
    for (int64_t start = 0; start < 100 * MS; frame_at(start += 10 * MS)) {
        zone_between(start, start + 2 * MS, "engine/update");
        zone_between(start + 2 * MS, start + 3 * MS, "jobs/steer");
    }
    set("graphs", "engine/update\njobs/steer");
    for (size_t i = 0; i < WEFT_COUNT_OF(layouts); i++) {
        set("view", layouts[i][0]);
        set("graph_layout", layouts[i][1]);
        draw();
        const weft_rect a = text_at("update");
        const weft_rect b = text_at("steer");
        assert_int_not_equal(solid_at(a.x0 - 12, a.y0 + 8).color,
                             solid_at(b.x0 - 12, b.y0 + 8).color);
    }
}

static void cpu_time_leaves_out_a_wait_for_vsync(void **state) {
    (void)state;
    for (int64_t start = 0; start < 1600 * MS; frame_at(start += 16 * MS)) {
        zone_between(start, start + 4 * MS, "game/step");
        const weft_zone wait = weft_zone_begin(
            &(weft_source){.channel = "render", .name = "vsync", .style = WEFT_IDLE});
        end_at(start + 16 * MS, wait);
    }
    set("view", "locks");
    draw();
    point(1205, 60);
    assert_non_null(strstr(line_of("took"), "took 16.0 ms"));
    assert_non_null(strstr(line_of("4.00 ms"), "CPU 4.00 ms"));
    set("view", "hud");
    draw();
    assert_string_equal(line_of("Frame"), "Frame 16.0 ms");
    assert_string_equal(line_of("CPU"), "CPU 4.00 ms");
}

static void the_hud_keeps_to_its_corner_and_takes_no_input(void **state) {
    (void)state;
    play();
    set("view", "hud");
    set("corner", "bottom_left");
    set("paused", "true");
    draw();
    for (size_t i = 0; i < screen.count; i++) {
        assert_true(screen.quads[i].x1 < 320 && screen.quads[i].y0 > 520);
    }
    const weft_rect rate = text_at("fps");
    assert_false(point(rate.x0, rate.y0));
    assert_false(click(rate.x0, rate.y0, WEFT_MOUSE_LEFT));
    assert_false(wheel(rate.x0, rate.y0, 1));
    assert_false(press(WEFT_KEY_W));
}

static void a_graph_has_a_legend_a_reference_and_values_under_the_pointer(void **state) {
    (void)state;
    play();
    screen.width = 800; // one graph across, of the latest 115 frames
    set("view", "graphs");
    set("graphs", "game/physics");
    draw();
    assert_string_equal(line_of("physics"), "physics game avg 2.35 ms max 42.0 ms ×");
    const weft_rect below = {0, text_at("physics").y1, 800, 720};
    const weft_rect top = text_in(below, "50 ms"), line = text_in(below, "16.7 ms");
    const int height = text_in((weft_rect){top.x0, top.y1, top.x0 + 1, 720}, "0").y1 - top.y0;
    assert_in_range(line.y0 + 8 - top.y0, height * 2 / 3 - 1, height * 2 / 3 + 1);

    const int x = 8 + (int)((100 - 85 + 0.5) / 115 * (top.x0 - 4 - 8));
    point(x, top.y1);
    assert_non_null(strstr(line_of("Frame 100"), "Frame 100 50.0 ms"));
    assert_non_null(text_in((weft_rect){x, top.y1, 800, 720}, "42.0 ms").x1);
    click(x, top.y1, WEFT_MOUSE_LEFT);
    assert_int_equal(get("frame").number, 100);
    click_text("×");
    assert_int_equal(get("graphs").count, 0);
}

static void a_histogram_counts_one_zones_calls(void **state) {
    (void)state;
    play();
    screen.width = 800;
    screen.height = 1000;
    set("view", "graphs");
    set("frames", "200");
    draw();
    assert_string_equal(line_of("by call"), "physics by call p50 2.00 ms p99 2.00 ms");
    assert_string_equal(line_of("200 calls"), "2.00 ms 200 calls in 200 frames 42.0 ms");
    point(785, text_at("200 calls").y0 - 10);
    assert_true(text_in((weft_rect){400, 0, 800, 1000}, "to 42.0 ms").x1);
    assert_non_null(strstr(line_of("calls"), "200 calls"));
    click_text("sound");
    assert_string_equal(get("histogram").text, "game/sound");
    assert_string_equal(line_of("by call"), "sound by call p50 1.00 ms p99 1.00 ms");
}

static void memory_is_listed_by_pool_and_zone(void **state) {
    (void)state;
    const weft_zone load = begin_at(1 * MS, "io/load");
    WEFT_ALLOC("textures", 0x1000, 4096);
    WEFT_ALLOC("textures", 0x3000, 2048);
    end_at(2 * MS, load);
    frame_at(10 * MS);
    WEFT_FREE("textures", 0x3000);
    frame_at(20 * MS);
    set("view", "memory");
    draw();
    assert_string_equal(line_of("textures"),
                        "textures 4.00 KiB 1 6.00 KiB 1 3.00 KiB 0.50 1.00 KiB");
    assert_string_equal(line_of("0x1000"), "textures 4.00 KiB 0:00.001 0x1000 load");
}

static void toggle_pool(const char *name) {
    set("view", "status");
    click_text("Channels");
    assert_true(shows("Memory pools"));
    click_text(name);
    press(WEFT_KEY_ESCAPE);
    set("view", "memory");
}

static void a_pool_is_switched_from_the_menu_and_its_figures_say_so(void **state) {
    (void)state;
    WEFT_ALLOC("textures", 0x1000, 4096);
    frame_at(10 * MS);
    draw();
    toggle_pool("textures");
    assert_false(weft_pool_is_enabled("textures"));
    frame_at(20 * MS);
    draw();
    assert_non_null(strstr(line_of("textures"), "textures off off >=4.00 KiB"));
    assert_false(shows("0x1000"));
    toggle_pool("textures");
    WEFT_ALLOC("textures", 0x3000, 2048);
    frame_at(30 * MS);
    draw();
    assert_non_null(strstr(line_of("textures"), "textures >=2.00 KiB >=1 >=4.00 KiB"));
    assert_true(shows("leaves some allocations out"));
    assert_no_text_overlaps();
}

static void messages_are_filtered_and_lead_to_their_frames(void **state) {
    (void)state;
    at(2 * MS);
    WEFT_MESSAGE("level loaded");
    for (int64_t frame = 1; frame <= 1000; frame++) {
        frame_at(frame * 10 * MS);
    }
    WEFT_MESSAGE_STYLED(WEFT_ERROR, "no such sound");
    frame_at(10010 * MS);
    set("view", "messages");
    draw();
    assert_string_equal(line_of("level loaded"), "0:00.002 0 Main info level loaded");
    assert_true(text_at("no such sound").y0 < text_at("level loaded").y0);
    click_text("Errors");
    assert_false(shows("level loaded"));
    click_text("All");
    click_text("Filter");
    type("LEVEL");
    assert_false(shows("no such sound"));
    click_text("level loaded");
    assert_true(shows("Frame 0 10.0 ms"));
    assert_string_equal(line_of("level loaded"), "Messages level loaded");
}

static void status_names_a_problem_with_its_site_and_wefts_own_cost(void **state) {
    (void)state;
    const weft_zone outer = begin_at(0, "game/update");
    begin_at(1 * MS, "ai/forgotten");
    end_at(2 * MS, outer);
    zone_between(9 * MS, 9100 * US, "weft/collect");
    frame_at(10 * MS);
    set("view", "status");
    draw();
    assert_non_null(strstr(line_of("ai/forgotten"), " 1 ai/forgotten scene.c:42"));
    assert_true(shows("Not measured"));
    assert_string_equal(line_of("kept"), "kept 2 in the history");
    assert_string_equal(line_of("budget"), "budget 256 MiB");
    assert_true(text_at("Main").y0 > text_at("Event buffers").y0);

    weft_channel_enable("weft", true);
    zone_between(10 * MS, 10200 * US, "weft/stream");
    frame_at(20 * MS);
    draw();
    assert_string_equal(line_of("stream"), "stream 100 µs 200 µs 1.00%");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(the_hud_has_the_rate_its_low_and_what_was_chosen),
        SCREEN_TEST(cpu_time_leaves_out_a_wait_for_vsync),
        SCREEN_TEST(graphed_zones_have_different_colours_in_every_layout),
        SCREEN_TEST(the_hud_keeps_to_its_corner_and_takes_no_input),
        SCREEN_TEST(a_graph_has_a_legend_a_reference_and_values_under_the_pointer),
        SCREEN_TEST(a_histogram_counts_one_zones_calls),
        SCREEN_TEST(memory_is_listed_by_pool_and_zone),
        SCREEN_TEST(a_pool_is_switched_from_the_menu_and_its_figures_say_so),
        SCREEN_TEST(messages_are_filtered_and_lead_to_their_frames),
        SCREEN_TEST(status_names_a_problem_with_its_site_and_wefts_own_cost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
