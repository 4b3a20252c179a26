// Frames of GPU zones that do not fit one block, as queries and captures see them.
#include "tests/profiler/support/captured.h"
#include "tests/profiler/support/exercise.h"
#include "tests/profiler/support/scripted_gpu.h"

#include "query/gpu_link.h"
#include "query/segments.h"

#define SECOND INT64_C(1000000000)

static weft_snapshot snapshot;

static void assert_survives_a_capture(const char *zone, uint64_t count, int64_t total_ns) {
    weft_capture *capture = save_and_open();
    assert_same_blocks(live_history(), &capture->history, true);
    const zone_summary summary = summary_of(&capture->history, zone, NULL);
    assert_int_equal(summary.count, count);
    assert_int_equal(summary.total_ns, total_ns);
    assert_true(exercise_recording(&capture->recording) > 0);
    weft_capture_close(capture);
}

static void count_segment(void *count, const weft_segment *segment) {
    ((int *)count)[0] += !segment->continued;
    ((int *)count)[1] += !segment->open;
}

static void a_zone_of_a_minute_is_one_call(void **state) {
    (void)state;
    const weft_gpu gpu = scripted_gpu_create("GPU");
    const weft_gpu_zone bake = scripted_gpu_begin(weft_gpu_immediate(gpu), "bake", 100);
    scripted_gpu_zone(gpu, "step", 30 * SECOND, 40 * SECOND);
    scripted_gpu_end(bake, 60 * SECOND + 100);
    at(61 * SECOND);
    weft_frame();
    weft_gpu_poll(gpu);
    assert_true(weft_snapshot_pin(&snapshot, live_history(), (weft_range){0}));
    int segments[2] = {0}; // that begin, and that end
    for (size_t i = 0; i < snapshot.gpu_blocks.count; i++) {
        weft_segments_walk(snapshot.gpu_blocks.items[i], live_history()->memory, count_segment,
                           segments);
    }
    assert_int_equal(segments[0], 2);
    assert_int_equal(segments[1], 2);
    weft_snapshot_release(&snapshot);
    assert_survives_a_capture("gpu/bake", 1, 60 * SECOND);
    assert_survives_a_capture("gpu/step", 1, 10 * SECOND);
}

static void many_zones_keep_their_parent_and_their_submit(void **state) {
    (void)state;
    scripted_start((weft_config){.memory_budget = 2 << 20});
    const weft_gpu gpu = scripted_gpu_create("GPU");
    const weft_gpu_list list = weft_gpu_list_open(gpu, NULL);
    const weft_gpu_zone pass = scripted_gpu_begin(list, "pass", 1000);
    for (int64_t i = 0; i < 300; i++) {
        const weft_gpu_zone mesh = scripted_gpu_begin(list, "mesh", 1000 + 10 * i);
        weft_gpu_count(list, "triangles", 2);
        scripted_gpu_end(mesh, 1007 + 10 * i);
    }
    scripted_gpu_end(pass, 5000);
    at(400);
    weft_gpu_submit(&list, 1);
    at(6000);
    weft_frame();
    weft_gpu_poll(gpu);

    assert_true(weft_snapshot_pin(&snapshot, live_history(), (weft_range){0}));
    assert_true(snapshot.gpu_blocks.count > 1);
    assert_int_equal(snapshot.frames.items[0].gpu_ns, 4000);
    int links = 0;
    for (size_t i = 0; i < snapshot.gpu_blocks.count; i++) {
        const weft_block *block = snapshot.gpu_blocks.items[i];
        for (const weft_event *event = block->events; event < block->events + block->event_count;
             event++) {
            if (event->kind == WEFT_EVENT_GPU_ISSUED) {
                links += weft_gpu_link_at(&snapshot, block, event).submitted.time == 400;
            }
        }
    }
    assert_int_equal(links, 301);
    weft_snapshot_release(&snapshot);
    assert_int_equal(stats_of("gpu/pass").self.total_ns, 4000 - 300 * 7);
    assert_survives_a_capture("gpu/pass", 1, 4000);
    assert_survives_a_capture("gpu/mesh", 300, 2100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(a_zone_of_a_minute_is_one_call),
        SCRIPTED_TEST_OWN_START(many_zones_keep_their_parent_and_their_submit),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
