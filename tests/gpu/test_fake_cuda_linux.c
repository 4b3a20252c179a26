// The CUDA back end, against a fake driver on the test's clock.
#include "tests/gpu/support/fake_cuda.h"
#include "tests/profiler/support/scripted.h"

#include <weft/cuda.h>

#include <stdlib.h>
#include <string.h>

#define MS INT64_C(1000000)
#define HOUR (3600000 * MS)

static weft_gpu gpu;

static weft_gpu start(fake_cuda_state driver) {
    fake_cuda = driver;
    return gpu = weft_cuda_create(&(weft_cuda_config){
               .name = "Stream", .get_proc = fake_cuda_get_proc, .query_count = 64});
}

static void stop(void) {
    weft_gpu_destroy(gpu);
    assert_int_equal(fake_cuda.live_events, 0);
}

static void kernel(const char *name, int64_t ns) {
    WEFT_GPU_BEGINF(zone, weft_gpu_immediate(gpu), "cuda", "%s", name);
    fake_cuda_launch(ns);
    WEFT_GPU_END(zone);
}

static void end_frame_at(int64_t ns) {
    at(fake_cuda.now = ns);
    weft_frame();
    weft_gpu_poll(gpu);
}

static void kernels_are_timed_once_they_have_run(void **state) {
    (void)state;
    start((fake_cuda_state){0});
    WEFT_GPU_BEGIN(step, weft_gpu_immediate(gpu), "cuda", "step");
    kernel("light", 1000);
    kernel("heavy", 3000);
    WEFT_GPU_END(step);
    end_frame_at(2000);
    assert_string_equal(frame_text(0), "");
    end_frame_at(4000);
    assert_string_equal(frame_text(1),
                        "Stream:0 step 0-4000;Stream:1 light 0-1000;Stream:1 heavy 1000-4000;");
    assert_int_equal(fake_cuda.calls_of_first_version, 0);
    stop();
}

// Measured from one reference, these would come in steps of a millisecond by the end.
static void precision_holds_over_hours_busy_or_idle(void **state) {
    (void)state;
    start((fake_cuda_state){.old = true});
    int64_t launched = 0;
    for (int frame = 0; fake_cuda.now < 5 * HOUR; frame++) {
        launched = fake_cuda.now;
        kernel("small", 12345);
        end_frame_at(launched + (frame == 1000 ? HOUR : 3000 * MS) + 777);
    }
    const weft_stats small = stats_of("cuda/small");
    assert_in_range(small.min_call_ns, 12340, 12350);
    assert_in_range(small.max_call_ns, 12340, 12350);
    const int64_t begin = strtoll(frame_text(0) + strlen("Stream:0 small "), NULL, 10);
    assert_in_range(begin, launched, launched + 1000);
    assert_int_equal(status_now().zones_dropped, 0);
    stop();
}

static void an_event_that_could_not_be_recorded_is_not_taken_for_its_last_use(void **state) {
    (void)state;
    start((fake_cuda_state){0});
    for (int frame = 1; frame <= 20; frame++) {
        fake_cuda.refuses_records = frame == 1 || frame == 15;
        kernel("kernel", 100);
        end_frame_at(frame * MS);
    }
    assert_int_equal(stats_of("cuda/kernel").calls, 18);
    assert_in_range(stats_of("cuda/kernel").time.total_ns, 1780, 1820);
    assert_int_equal(problem_count("gpu_result_lost", "kernel"), 2);
    stop();
}

static void a_failed_context_loses_what_was_in_flight(void **state) {
    (void)state;
    start((fake_cuda_state){0});
    kernel("crashes", 5 * MS);
    end_frame_at(1 * MS);
    fake_cuda.sticky_error = FAKE_CUDA_LAUNCH_FAILED;
    kernel("after", 100);
    end_frame_at(2 * MS);
    assert_int_equal(problem_count("gpu_result_lost", NULL), 2);
    stop();
}

static void a_graph_that_is_being_captured_is_left_alone(void **state) {
    (void)state;
    start((fake_cuda_state){0});
    kernel("before", 1000);
    end_frame_at(500);
    fake_cuda.capturing = true;
    kernel("captured", 0);
    end_frame_at(2000);
    assert_false(fake_cuda.graph_is_spoiled);
    assert_int_equal(fake_cuda.capture_mode, 0);
    assert_string_equal(frame_text(1), "Stream:0 before 0-1000;");
    assert_int_equal(status_now().zones_dropped, 1);
    stop();
}

static void *find_nothing(const char *name) {
    (void)name;
    return NULL;
}

static void a_driver_that_cannot_time_says_why(void **state) {
    (void)state;
    assert_int_equal(start((fake_cuda_state){.no_context = true}).id, 0);
    assert_non_null(strstr(weft_last_error(), "no CUDA context is current"));
    assert_int_equal(start((fake_cuda_state){.most_events = 10}).id, 0);
    assert_non_null(strstr(weft_last_error(), "cuEventCreate gave error 2"));
    assert_int_equal(fake_cuda.live_events, 0);
    assert_int_equal(weft_cuda_create(&(weft_cuda_config){.get_proc = find_nothing}).id, 0);
    assert_non_null(strstr(weft_last_error(), "has no cuEventCreate"));
    assert_int_equal(weft_cuda_create(NULL).id, 0);
    assert_non_null(strstr(weft_last_error(), "needs get_proc"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(kernels_are_timed_once_they_have_run),
        SCRIPTED_TEST(precision_holds_over_hours_busy_or_idle),
        SCRIPTED_TEST(an_event_that_could_not_be_recorded_is_not_taken_for_its_last_use),
        SCRIPTED_TEST(a_failed_context_loses_what_was_in_flight),
        SCRIPTED_TEST(a_graph_that_is_being_captured_is_left_alone),
        SCRIPTED_TEST(a_driver_that_cannot_time_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
