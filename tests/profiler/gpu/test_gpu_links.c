// The link from a GPU zone to the CPU zones that recorded and submitted it, and its counters.
#include "tests/profiler/support/captured.h"
#include "tests/profiler/support/screen.h"
#include "tests/profiler/support/scripted_gpu.h"

#include "query/gpu_link.h"

static weft_gpu gpu;
static weft_gpu_list lists[2];
static weft_fiber fiber;
static weft_zone recording;

// Both workers are in a zone of the same name at the same moments.
static void record_on_worker(void *list) {
    const bool first = list == &lists[0];
    at(0);
    weft_thread_name(first ? "Worker A" : "Worker B");
    const weft_zone zone = begin_at(1 * MS, "render/encode");
    at(2 * MS);
    *(weft_gpu_list *)list = weft_gpu_list_open(gpu, NULL);
    const weft_gpu_zone pass = scripted_gpu_begin(
        *(weft_gpu_list *)list, first ? "shadows" : "lights", (first ? 6 : 8) * MS);
    weft_gpu_count(pass.list, "draws", 30);
    weft_gpu_count(pass.list, "draws", 12);
    scripted_gpu_end(pass, first ? 8 * MS : 9500 * US);
    end_at(3 * MS, zone);
}

static void submit_and_end_frame(size_t count) {
    weft_thread_name("Main");
    const weft_zone zone = begin_at(4 * MS, "render/hand over");
    at(4500 * US);
    weft_gpu_submit(lists, count);
    end_at(5500 * US, zone);
    frame_at(10 * MS);
    weft_gpu_poll(gpu);
}

static void record_frame(void) {
    gpu = scripted_gpu_create("Graphics");
    on_thread(0, record_on_worker, &lists[0]);
    on_thread(1, record_on_worker, &lists[1]);
    submit_and_end_frame(2);
}

static const char *track_name(const weft_snapshot *snapshot, uint32_t id) {
    for (size_t i = 0; i < snapshot->blocks.count; i++) {
        const weft_track *track = weft_block_track(snapshot->blocks.items[i], id);
        if (track) {
            return weft_catalog_name(snapshot->catalog, track->name);
        }
    }
    return "nowhere";
}

// Of the outermost GPU zone with this index.
static void assert_link(weft_history *history, uint32_t index, const char *recorder,
                        const char *submitter, int64_t latency) {
    weft_snapshot snapshot = {0};
    assert_true(weft_snapshot_pin(&snapshot, history, (weft_range){0}));
    const uint32_t lane = snapshot.gpu_blocks.items[0]->tracks->id;
    const weft_whole_call call =
        weft_call_at(&snapshot, (weft_span_place){0, true, lane, 1, index});
    const weft_gpu_link link = weft_gpu_link_of(&snapshot, &call);
    assert_string_equal(track_name(&snapshot, link.recorded.track), recorder);
    assert_string_equal(weft_catalog_name(snapshot.catalog, link.recorded.zone), "encode");
    assert_string_equal(track_name(&snapshot, link.submitted.track), submitter);
    assert_int_equal(weft_gpu_latency_ns(&link), latency);
    weft_snapshot_release(&snapshot);
}

static void the_link_tells_twin_zones_apart_live_and_in_a_capture(void **state) {
    (void)state;
    record_frame();
    assert_int_equal(weft_save(scratch("links.weft")), 0);
    weft_capture *capture = open_capture(scratch("links.weft"));
    weft_history *const both[] = {live_history(), &capture->history};
    for (int i = 0; i < 2; i++) {
        assert_link(both[i], 0, "Worker A", "Main", 1500 * US);
        assert_link(both[i], 1, "Worker B", "Main", 3500 * US);
    }
    weft_capture_close(capture);
}

static weft_gpu_zone migrating;

static void begin_in_fiber(void *unused) {
    (void)unused;
    weft_fiber_enter(fiber);
    recording = begin_at(1 * MS, "render/encode");
    lists[0] = weft_gpu_list_open(gpu, NULL);
    migrating = scripted_gpu_begin(lists[0], "pass", 6 * MS);
    weft_fiber_leave();
}

static void end_in_fiber(void *unused) {
    (void)unused;
    weft_fiber_enter(fiber);
    scripted_gpu_end(migrating, 7 * MS);
    end_at(2 * MS, recording);
    weft_fiber_leave();
}

static void a_zone_may_begin_on_one_thread_and_end_on_another(void **state) {
    (void)state;
    gpu = scripted_gpu_create("Graphics");
    fiber = weft_fiber_create("job fiber", 0);
    on_thread(0, begin_in_fiber, NULL);
    on_thread(1, end_in_fiber, NULL);
    submit_and_end_frame(1);
    assert_int_equal(stats_of("gpu/pass").time.total_ns, 1 * MS);
    assert_link(live_history(), 0, "job fiber", "Main", 1500 * US);
}

static void an_immediate_zone_counts_from_its_recording(void **state) {
    (void)state;
    gpu = scripted_gpu_create("Graphics");
    weft_thread_name("Main");
    const weft_zone zone = begin_at(1 * MS, "render/encode");
    scripted_gpu_zone(gpu, "first", 3 * MS, 4 * MS);
    at(2 * MS);
    scripted_gpu_zone(gpu, "second", 7 * MS, 8 * MS);
    end_at(3 * MS, zone);
    submit_and_end_frame(0);
    assert_link(live_history(), 0, "Main", "Main", 2 * MS);
    assert_link(live_history(), 1, "Main", "Main", 5 * MS);
}

static void hover(const char *text) {
    point(0, 0);
    point(text_at(text).x0 + 2, text_at(text).y0 + 8);
}

static void the_timeline_shows_the_link_from_either_end(void **state) {
    (void)state;
    record_frame();
    set("view", "timeline");
    set("zoom_ms", "11.2");
    draw();
    const int x = 152 + 450, y = (text_at("Worker B").y1 + text_at("Graphics").y0) / 2;
    const weft_color plain = solid_at(x, y).color;
    hover("lights");
    assert_non_null(strstr(line_of("latency"), "latency 3.50 ms"));
    assert_non_null(strstr(line_of("recorded in"), "recorded in encode on Worker B"));
    assert_non_null(strstr(line_of("submitted in"), "submitted in hand over on Main"));
    assert_non_null(strstr(line_of("draws"), "draws 42"));
    assert_int_not_equal(solid_at(x, y).color, plain); // the arrow down from the submit
    hover("hand over");
    assert_non_null(strstr(line_of("on the GPU"), "on the GPU shadows"));
    assert_non_null(strstr(line_of("latency"), "latency 1.50 ms"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(the_link_tells_twin_zones_apart_live_and_in_a_capture),
        SCRIPTED_TEST(a_zone_may_begin_on_one_thread_and_end_on_another),
        SCRIPTED_TEST(an_immediate_zone_counts_from_its_recording),
        SCREEN_TEST(the_timeline_shows_the_link_from_either_end),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
