// What shares the timeline's axis: threads, fibers, the GPU, locks, arrows, plots, notes and gaps.
#include "tests/profiler/support/screen.h"
#include "tests/profiler/support/scripted_gpu.h"

#include "ui/ui.h"

static weft_fiber fiber;
static weft_zone zone;
static weft_lock lock;
static weft_flow flow;
static weft_job job;

// Ends a frame at 10 ms, and shows it at 100 pixels a millisecond.
static void show_frame(void) {
    frame_at(10 * MS);
    set("view", "timeline");
    set("zoom_ms", "11.2");
    draw();
}

static int x_at(double ms) {
    return 152 + (int)(100 * ms + 0.5);
}

static int y_of(const char *text) {
    return text_at(text).y0 + 8;
}

static void work_as(void *name) {
    weft_thread_name(name);
    zone_between(1 * MS, 2 * MS, "game/work");
}

static void lanes_are_in_order_of_name_whichever_began_first(void **state) {
    (void)state;
    on_thread(0, work_as, "Worker 10");
    on_thread(1, work_as, "Worker 9");
    on_thread(2, work_as, "Audio");
    show_frame();
    assert_true(y_of("Audio") < y_of("Worker 9") && y_of("Worker 9") < y_of("Worker 10"));
}

static int64_t task_begin;

static void run_task(void *name) {
    weft_thread_name(name);
    zone_between(task_begin, task_begin + 8 * MS, "game/task");
}

// Each frame takes 10 ms, and starts `count` threads that all exit in it.
static void play_short_threads(const char *format, int count) {
    for (int frame = 0; frame < 60; frame++) {
        task_begin = (10 * frame + 1) * MS;
        for (int i = 0; i < count; i++) {
            on_thread(i, run_task, weft_show(format, count * frame + i).text);
            end_thread(i);
        }
        frame_at((10 * frame + 10) * MS);
    }
    set("view", "timeline");
    set("paused", "true");
    set("frame", "58");
    set("frame_count", "2");
    draw();
    draw();
}

static size_t count_lanes_named(const char *name) {
    size_t count = 0;
    weft_rect rest = {0, 0, 150, screen.height};
    for (weft_rect found; (found = text_in(rest, name)).y1; rest.y0 = found.y1) {
        count++;
    }
    return count;
}

static void threads_that_follow_one_another_share_a_lane_and_keep_their_names(void **state) {
    (void)state;
    play_short_threads("task %d", 1);
    assert_int_equal(count_lanes_named("task"), 1);
    const weft_rect lane = text_at("task #");
    weft_rect rest = {152, lane.y0, screen.width, lane.y1};
    for (int task = 58; task <= 59; task++) {
        const weft_rect call = text_in(rest, "task");
        point(call.x0, call.y0 + 8);
        assert_true(shows(weft_show("task %d", task).text));
        point(0, 0);
        rest.x0 = call.x1;
    }
    point(lane.x0, lane.y0 + 8);
    assert_true(shows("60, one after another"));
}

static void threads_of_one_frame_have_a_lane_each(void **state) {
    (void)state;
    play_short_threads("", 3);
    assert_int_equal(count_lanes_named("Thread"), 3);
    assert_int_equal(count_lanes_named("Threads"), 3);
}

static void a_thread_that_is_named_later_leaves_the_shared_lane(void **state) {
    (void)state;
    for (int frame = 0; frame < 4; frame++) {
        task_begin = (10 * frame + 1) * MS;
        on_thread(0, run_task, frame < 3 ? "" : "Mixer");
        if (frame < 2) {
            end_thread(0);
        }
        frame_at((10 * frame + 10) * MS);
    }
    set("view", "timeline");
    draw();
    assert_int_equal(count_lanes_named("Threads"), 1);
    assert_int_equal(count_lanes_named("Mixer"), 1);
}

static void resume_fiber(void *unused) {
    (void)unused;
    at(6 * MS);
    weft_thread_name("Worker");
    weft_fiber_enter(fiber);
    end_at(8 * MS, zone);
    weft_fiber_leave();
}

// It runs on Main from 1 to 3 ms, and on Worker from 6 to 8.
static void play_migrating_fiber(void) {
    fiber = weft_fiber_create("Planner", 0);
    at(1 * MS);
    weft_fiber_enter(fiber);
    zone = begin_at(1 * MS, "ai/plan");
    at(3 * MS);
    weft_fiber_leave();
    on_thread(0, resume_fiber, NULL);
    show_frame();
}

static void a_fiber_is_drawn_on_each_worker_that_ran_it(void **state) {
    (void)state;
    play_migrating_fiber();
    assert_string_equal(line_of("Main"), "▾ Main plan");
    assert_string_equal(line_of("Worker"), "▾ Worker plan");
    const weft_quad first = solid_at(x_at(2), y_of("Main")),
                    second = solid_at(x_at(7), y_of("Worker"));
    assert_int_equal(first.x0, x_at(1));
    assert_int_equal(first.x1, x_at(3) - 1);
    assert_int_equal(second.x0, x_at(6));
    assert_int_equal(second.x1, x_at(8) - 1);
    assert_false(shows("Planner"));
    point(x_at(7), y_of("Worker"));
    assert_string_equal(line_of("running"), "running 4.00 ms");
    assert_string_equal(line_of("suspended"), "suspended 3.00 ms");
}

static void on_its_own_lane_a_fiber_is_hollow_while_suspended(void **state) {
    (void)state;
    play_migrating_fiber();
    const uint32_t color = solid_at(x_at(2), y_of("Main")).color;
    click_text("Own lanes");
    const int y = y_of("Planner");
    assert_int_equal(solid_at(x_at(2), y).color, color);
    assert_int_equal(solid_at(x_at(7), y).color, color);
    const weft_quad suspended = solid_at(x_at(5), y);
    assert_int_equal(suspended.x0, x_at(3));
    assert_int_equal(suspended.x1, x_at(6));
    assert_true((suspended.color & 0xff00) < (color & 0xff00) / 2);
}

static void gpu_zones_have_a_lane_and_a_strip(void **state) {
    (void)state;
    const weft_gpu gpu = scripted_gpu_create("Graphics");
    scripted_gpu_zone(gpu, "shadows", 3 * MS, 9 * MS);
    frame_at(9500 * US);
    weft_gpu_poll(gpu);
    show_frame();
    assert_string_equal(line_of("Graphics"), "▾ Graphics shadows 6.00 ms");
    assert_int_equal(solid_at(x_at(8), y_of("Graphics")).x0, x_at(3));
    assert_non_null(strstr(line_of("GPU"), "GPU 6.00 ms"));
    weft_gpu_destroy(gpu);
}

static void hold_lock(void *unused) {
    (void)unused;
    weft_thread_name("Streamer");
    const weft_zone relight = begin_at(1 * MS, "io/relight");
    weft_lock_acquired(lock);
    at(8 * MS);
    weft_lock_released(lock);
    weft_zone_end(relight);
}

static void a_lock_wait_shows_on_the_waiter_and_under_the_hold(void **state) {
    (void)state;
    lock = weft_lock_create("cache");
    on_thread(0, hold_lock, NULL);
    const weft_zone gather = begin_at(2 * MS, "game/gather");
    at(3 * MS);
    weft_lock_wait(lock);
    at(8 * MS);
    weft_lock_acquired(lock);
    weft_lock_released(lock);
    end_at(9 * MS, gather);
    show_frame();
    assert_string_equal(line_of("cache"), "cache Streamer holds it in relight");
    const int rows[] = {y_of("Main waits in gather"), y_of("▾ Main") + 8};
    for (size_t i = 0; i < WEFT_COUNT_OF(rows); i++) {
        const weft_quad wait = solid_at(x_at(7), rows[i]);
        assert_int_equal(wait.color, WEFT_INK_WARNING);
        assert_int_equal(wait.x0, x_at(3));
        assert_int_equal(wait.x1, x_at(8));
    }

    click_text("Locks");
    assert_non_null(strstr(line_of("cache"), "cache 5.00 ms 5.00 ms 7.00 ms 7.00 ms 2 1 0"));
    assert_non_null(strstr(line_of("Main in gather"),
                           "cache 5.00 ms 0:00.003 Main in gather Streamer in relight"));
    click_text("Main in gather");
    assert_string_equal(get("view").text, "timeline");
    assert_true(shows("Main waits in gather"));
}

static void end_flow(void *unused) {
    (void)unused;
    weft_thread_name("Worker");
    const weft_zone load = begin_at(5 * MS, "io/load");
    weft_flow_end(flow);
    end_at(6 * MS, load);
}

static void a_flow_is_an_arrow_between_its_zones(void **state) {
    (void)state;
    const weft_zone ask = begin_at(1 * MS, "game/ask");
    at(2 * MS);
    flow = weft_flow_begin("request");
    end_at(3 * MS, ask);
    on_thread(0, end_flow, NULL);
    show_frame();
    const int y = y_of("Worker") + 1;
    assert_int_equal(solid_at(x_at(4), y).x0, x_at(2));
    assert_int_equal(solid_at(x_at(4), y).x1, x_at(5));
    point(x_at(2), y);
    assert_string_equal(line_of("took"), "took 3.00 ms");
    set("flows", "false");
    draw();
    assert_int_not_equal(solid_at(x_at(4), y).x0, x_at(2));
}

static void run_job(void *unused) {
    (void)unused;
    weft_thread_name("Worker");
    at(4 * MS);
    const weft_zone started = weft_job_start(job);
    at(6 * MS);
    weft_job_finish(started, job);
}

static void a_hovered_job_is_tied_to_its_submitter_and_its_waiter(void **state) {
    (void)state;
    const weft_zone update = begin_at(0, "game/update");
    at(1 * MS);
    job = weft_job_submit("animate");
    const weft_zone waiting = weft_job_wait_begin();
    on_thread(0, run_job, NULL);
    at(7 * MS);
    weft_job_wait_end(waiting, job);
    end_at(9 * MS, update);
    show_frame();
    const int worker = y_of("Worker") + 1, wait = y_of("wait for jobs") + 1;
    assert_int_not_equal(solid_at(x_at(3), worker).color, WEFT_INK_ACCENT);
    point(x_at(5), worker);
    assert_string_equal(line_of("queued"), "queued 3.00 ms");
    assert_string_equal(line_of("submitted in"), "submitted in update");
    assert_int_equal(solid_at(x_at(3), worker).color, WEFT_INK_ACCENT);
    assert_int_equal(solid_at(x_at(3), worker).x0, x_at(1));
    assert_int_equal(solid_at(x_at(6.5), wait).x1, x_at(7));
    assert_int_equal(solid_at(x_at(6.5), wait).color, WEFT_INK_ACCENT);
}

static void plots_messages_and_frame_sets_share_the_axis(void **state) {
    (void)state;
    at(1 * MS);
    WEFT_PLOT("entities", 10);
    WEFT_FRAME_SET("simulation");
    at(4 * MS);
    WEFT_MESSAGE_STYLED(WEFT_WARNING, "level %d is late", 2);
    WEFT_FRAME_SET("simulation");
    at(6 * MS);
    WEFT_PLOT("entities", 2500);
    show_frame();
    assert_int_equal(solid_at(x_at(4), y_of("is late")).color, WEFT_INK_WARNING);
    assert_string_equal(line_of("simulation"), "simulation 3.00 ms");
    assert_int_equal(solid_at(x_at(2), y_of("simulation")).x0, x_at(1));
    point(x_at(5), y_of("entities"));
    assert_string_equal(line_of("value"), "value 10");
    point(x_at(7), y_of("entities"));
    assert_string_equal(line_of("value"), "value 2,500");
}

static void a_flood_of_events_is_read_only_once_paused(void **state) {
    (void)state;
    WEFT_MESSAGE("in the flood");
    for (int i = 0; i < 40000; i++) {
        WEFT_PLOT("samples", i);
    }
    frame_at(10 * MS);
    set("view", "timeline");
    draw();
    assert_true(shows("Pause to see messages"));
    click_text("Pause");
    assert_string_equal(line_of("in the flood"), "Messages in the flood");
}

static void lost_events_are_marked_in_the_lane_and_counted_in_status(void **state) {
    (void)state;
    scripted_start((weft_config){.memory_budget = 2 << 20, .collector = WEFT_COLLECT_MANUALLY});
    weft_thread_name("Main");
    for (int64_t i = 0; i < 200000; i++) {
        zone_between(40 * i, 40 * i + 20, "game/tiny");
    }
    weft_collect();
    zone_between(9 * MS, 9500 * US, "game/after");
    frame_at(10 * MS);
    weft_collect();
    screen_open();
    set("view", "timeline");
    set("zoom_ms", "11.2");
    draw();
    assert_true(text_in((weft_rect){0, y_of("Main") - 10, 1280, 720}, "events lost").x1);
    click_text("Status");
    assert_true(status_now().zones_dropped > 0);
    assert_non_null(strstr(
        line_of("lost for want of memory, or past"),
        weft_show("dropped %s lost", weft_show_count(status_now().zones_dropped).text).text));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(lanes_are_in_order_of_name_whichever_began_first),
        SCREEN_TEST(threads_that_follow_one_another_share_a_lane_and_keep_their_names),
        SCREEN_TEST(threads_of_one_frame_have_a_lane_each),
        SCREEN_TEST(a_thread_that_is_named_later_leaves_the_shared_lane),
        SCREEN_TEST(a_fiber_is_drawn_on_each_worker_that_ran_it),
        SCREEN_TEST(on_its_own_lane_a_fiber_is_hollow_while_suspended),
        SCREEN_TEST(gpu_zones_have_a_lane_and_a_strip),
        SCREEN_TEST(a_lock_wait_shows_on_the_waiter_and_under_the_hold),
        SCREEN_TEST(a_flow_is_an_arrow_between_its_zones),
        SCREEN_TEST(a_hovered_job_is_tied_to_its_submitter_and_its_waiter),
        SCREEN_TEST(plots_messages_and_frame_sets_share_the_axis),
        SCREEN_TEST(a_flood_of_events_is_read_only_once_paused),
        cmocka_unit_test_teardown(lost_events_are_marked_in_the_lane_and_counted_in_status,
                                  screen_teardown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
