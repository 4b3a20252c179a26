// The strips, core lanes, CPU view and flame graph, on a make-believe screen.
#include "tests/profiler/support/captured.h"
#include "tests/profiler/support/exercise.h"
#include "tests/profiler/support/fake_tracer.h"
#include "tests/profiler/support/screen.h"
#include "tests/profiler/support/sighted.h"

// The fixture has two frames of 20 ms. In each, Main is in game/update from 0 to 16 ms, and inside
// that in physics/step from 2 to 12. It is preempted by cc1 from 4 to 8, comes back on core 1, and
// sleeps from 13 to 15. Of 8 samples a frame, 6 are in physics/step, and 5 of those in solve. Its
// zone, an allocation of 4 KiB and the message "low on fuel" have call stacks.
#define FIXTURE "tests/profiler/capture/fixtures/system_v1.weft"

static weft_capture *capture;

static int show_fixture(void **state) {
    const int failed = screen_setup(state);
    capture = open_capture(FIXTURE);
    weft_overlay_show_recording(screen.overlay, &capture->recording, "fixture");
    return failed;
}

static int close_fixture(void **state) {
    weft_overlay_show_recording(screen.overlay, NULL, NULL);
    weft_capture_close(capture);
    return screen_teardown(state);
}

static void show(const char *view) {
    set("view", view);
    draw();
    draw();
}

static void point_at(weft_rect rect) {
    assert_true(rect.x1 > rect.x0);
    point(rect.x0 + 2, (rect.y0 + rect.y1) / 2);
}

// Clear of the lists at the side.
static const weft_rect graph = {270, 0, 1280, 720};

static weft_rect in_graph(const char *text) {
    const weft_rect found = text_in(graph, text);
    assert_true(found.x1 > found.x0);
    return found;
}

static void the_strip_says_when_and_where_a_thread_ran(void **state) {
    (void)state;
    set("frame", "0");
    show("timeline");
    assert_string_equal(line_of("preempted"), "cpu core 0 4.00 ms preempted 4.00 ms core 1 5.00 ms "
                                              "asleep core 1 5.00 ms");
    assert_no_text_overlaps();
    point_at(text_at("preempted"));
    assert_true(shows("Preempted"));
    assert_non_null(strstr(line_of("by"), "cc1"));
    set("switches", "false");
    point(0, 0);
    assert_false(shows("preempted") || shows("Core 0"));
}

static void each_core_has_a_lane_with_what_ran_there(void **state) {
    (void)state;
    set("frame", "0");
    show("timeline");
    assert_non_null(strstr(line_of("Core 0"), "Main 4.00 ms cc1 4.00 ms idle"));
    assert_non_null(strstr(line_of("Core 1"), "Main 5.00 ms idle 2.00 ms Main"));
    set("hidden_tracks", "Core 1");
    draw();
    assert_true(shows("Core 0") && !shows("Core 1"));
}

static void a_zones_tooltip_has_its_time_off_the_cpu_and_its_stack(void **state) {
    (void)state;
    set("frame", "0");
    set("switches", "false");
    show("timeline");
    point_at(text_at("step"));
    assert_non_null(strstr(line_of("on the CPU"), "6.00 ms"));
    assert_non_null(strstr(line_of("preempted"), "4.00 ms"));
    assert_non_null(strstr(line_of("stack"), "step physics.c:20"));
    assert_true(shows("main.c:5"));
}

static void the_cpu_view_sums_threads_cores_and_zones(void **state) {
    (void)state;
    set("frame", "0");
    set("frame_count", "2");
    show("cpu");
    assert_string_equal(line_of("physics/step"), "physics/step 6.00 ms 4.00 ms 0 4.00 ms");
    assert_non_null(strstr(line_of("Main"), "Main 14.0 ms 4.00 ms 2.00 ms 4.00 ms 1 1 "));
    assert_string_equal(line_of("Core 0"), "Core 0 4.00 ms 4.00 ms 12.0 ms");
    assert_string_equal(line_of("cc1"), "cc1 4.00 ms");
    assert_no_text_overlaps();
    click_text("physics/step");
    assert_string_equal(get("view").text, "flame");
    assert_string_equal(get("flame_zone").text, "physics/step");
}

static void the_flame_graph_follows_the_frames_and_the_zone(void **state) {
    (void)state;
    show("flame");
    assert_non_null(strstr(line_of("16 samples"), "all 100.0%, 16 samples, about 16.0 ms"));
    assert_non_null(strstr(line_of("62.5%"), "solve 62.5%"));
    assert_true(in_graph("main").y1 <= in_graph("step").y0 + 1);
    assert_no_text_overlaps();
    set("frame", "1");
    draw();
    assert_true(shows("8 samples"));
    click_text("physics/step");
    assert_true(shows("6 samples") && strstr(line_of("83.3%"), "solve 83.3%") && !shows("think"));
    click_text("physics/step ×");
    assert_true(shows("think"));
    set("flame_zone", "no/such");
    draw();
    assert_true(shows("No zone is named \"no/such\"."));
}

static void a_call_pinned_on_the_timeline_chooses_the_zone(void **state) {
    (void)state;
    set("frame", "0");
    show("timeline");
    click_text("step");
    show("flame");
    assert_string_equal(get("flame_zone").text, "physics/step");
    set("flame_zone", "game/update");
    show("timeline");
    show("flame");
    assert_string_equal(get("flame_zone").text, "game/update");
}

static void a_click_zooms_in_and_a_right_click_out(void **state) {
    (void)state;
    show("flame");
    const weft_rect think = in_graph("think");
    click(think.x0, think.y0 + 2, WEFT_MOUSE_LEFT);
    point(0, 0);
    assert_int_equal(in_graph("think").x0, in_graph("main").x0);
    assert_int_equal(text_in(graph, "solve").x1, 0);
    click(think.x0, think.y0 + 2, WEFT_MOUSE_RIGHT);
    point(0, 0);
    assert_int_equal(in_graph("think").x0, think.x0);
}

static void the_graph_can_be_inverted_grouped_or_of_allocations(void **state) {
    (void)state;
    show("flame");
    click_text("Inverted");
    assert_true(in_graph("solve").y0 < in_graph("main").y0);
    click_text("By zone");
    assert_true(in_graph("update").y0 < in_graph("solve").y0);
    click_text("Allocations");
    assert_true(shows("100.0%, 8.00 KiB"));
    click_text("Live");
    assert_true(shows("100.0%, 4.00 KiB"));
}

static void messages_and_allocations_show_their_stacks(void **state) {
    (void)state;
    show("messages");
    point_at(text_at("low on fuel"));
    assert_true(shows("think") && shows("ai.c:9"));
    show("memory");
    point_at(text_at("0x2000"));
    assert_true(shows("physics.c:31"));
}

static void every_view_and_query_takes_the_fixture(void **state) {
    (void)state;
    assert_true(exercise_recording(&capture->recording) > 0);
}

static void with_nothing_traced_the_views_say_how_to_start(void **state) {
    (void)state;
    zone_between(0, MS, "game/update");
    frame_at(2 * MS);
    show("cpu");
    assert_true(shows("prof.system.start()"));
    show("flame");
    assert_true(shows("prof.system.start({ sample_hz = 1000 })"));
}

static void with_no_samples_the_flame_graph_has_each_threads_sightings(void **state) {
    (void)state;
    WEFT_BEGIN(zone, "game", "update");
    for (int i = 1; i <= 4; i++) {
        at(i * MS);
        sighted(
            (scripted_sighting){WEFT_DOING_BLOCKED, .stack = i < 4 ? "main;load" : "main;save"});
    }
    sighted((scripted_sighting){.doing = WEFT_DOING_READY});
    WEFT_END(zone);
    frame_at(5 * MS);
    set("frame", "0");
    show("flame");
    assert_true(shows("100.0%, 4 sightings") && shows("Main"));
    assert_true(shows("load") && shows("75.0%"));
    show("status");
    assert_true(shows("prof.watch.start()"));
}

static void a_strip_costs_pixels_and_not_switches(void **state) {
    (void)state;
    fake_tracer_reset();
    fake_tracer_start((weft_system_config){0});
    for (int64_t i = 0; i < 20000; i++) {
        trace_state(0, i * US, i % 2 ? WEFT_RUN_PREEMPTED : WEFT_RUN_ON_CPU, 0);
    }
    zone_between(0, 20 * MS, "game/update");
    frame_at(20 * MS);
    set("frame", "0");
    set("switches", "false");
    show("timeline");
    const size_t without = screen.count;
    set("switches", "true");
    draw();
    assert_in_range(screen.count - without, 100, 2 * screen.width);
    point(600, text_at("cpu").y0 + 4);
    assert_true(shows("Several switches"));
}

// Each frame has 20,000 switches, which is more than one draw reads, and one sighting.
static void the_cpu_and_flame_views_add_up_over_draws(void **state) {
    (void)state;
    fake_tracer_reset();
    fake_tracer_start((weft_system_config){0});
    for (int64_t begin = 0; begin < 80 * MS; begin += 20 * MS) {
        for (int64_t i = 0; i < 20000; i++) {
            trace_state(0, begin + i * US, i % 2 ? WEFT_RUN_PREEMPTED : WEFT_RUN_ON_CPU, 0);
        }
        at(begin);
        WEFT_BEGIN(zone, "game", "update");
        at(begin + MS);
        sighted((scripted_sighting){WEFT_DOING_BLOCKED, .stack = "main;load"});
        at(begin + 20 * MS);
        WEFT_END(zone);
        frame_at(begin + 20 * MS);
    }
    set("frame", "0");
    set("frame_count", "4");
    const char *const views[][2] = {{"cpu", "game/update"}, {"flame", "100.0%, 4 sightings"}};
    for (size_t i = 0; i < WEFT_COUNT_OF(views); i++) {
        set("view", views[i][0]);
        draw();
        assert_true(shows("Adding up…"));
        for (int draws = 0; draws < 10; draws++) {
            draw();
        }
        assert_true(shows(views[i][1]));
        if (i == 0) {
            assert_non_null(strstr(line_of("game/update"), "game/update 10.0 ms 10.0 ms"));
        }
    }
}

#define FIXTURE_TEST(test) cmocka_unit_test_setup_teardown(test, show_fixture, close_fixture)

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(the_strip_says_when_and_where_a_thread_ran),
        FIXTURE_TEST(each_core_has_a_lane_with_what_ran_there),
        FIXTURE_TEST(a_zones_tooltip_has_its_time_off_the_cpu_and_its_stack),
        FIXTURE_TEST(the_cpu_view_sums_threads_cores_and_zones),
        FIXTURE_TEST(the_flame_graph_follows_the_frames_and_the_zone),
        FIXTURE_TEST(a_call_pinned_on_the_timeline_chooses_the_zone),
        FIXTURE_TEST(a_click_zooms_in_and_a_right_click_out),
        FIXTURE_TEST(the_graph_can_be_inverted_grouped_or_of_allocations),
        FIXTURE_TEST(messages_and_allocations_show_their_stacks),
        FIXTURE_TEST(every_view_and_query_takes_the_fixture),
        SCREEN_TEST(with_nothing_traced_the_views_say_how_to_start),
        SCREEN_TEST(with_no_samples_the_flame_graph_has_each_threads_sightings),
        SCREEN_TEST(the_cpu_and_flame_views_add_up_over_draws),
        SCREEN_TEST(a_strip_costs_pixels_and_not_switches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
