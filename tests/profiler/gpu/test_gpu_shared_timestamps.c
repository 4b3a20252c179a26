// Zones with no work between them share a timestamp, and get the times that they would have had.
#include "tests/profiler/support/scripted.h"

#include "gpu/gpu_extras.h"

enum { QUERIES = 256 };

static uint64_t gpu_now, timestamps[QUERIES];
static int writes;
static weft_gpu gpu;
static weft_gpu_list list;
static const weft_gpu_zone none;

static void write_timestamp(void *context, void *commands, uint32_t query) {
    (void)context, (void)commands;
    timestamps[query] = gpu_now;
    writes++;
}

static void read_timestamps(void *context, uint32_t first, uint32_t count, uint64_t *ticks) {
    (void)context;
    for (uint32_t i = 0; i < count; i++) {
        ticks[i] = timestamps[first + i];
    }
}

static int gpu_setup(void **state) {
    scripted_setup(state);
    gpu = weft_gpu_create(&(weft_gpu_config){
        .name = "GPU", .query_count = QUERIES, .write = write_timestamp, .read = read_timestamps});
    weft_gpu_calibrate(gpu, 0);
    list = weft_gpu_immediate(gpu);
    writes = 0;
    return 0;
}

#define GPU_TEST(test) cmocka_unit_test_setup_teardown(test, gpu_setup, scripted_teardown)

static weft_gpu_zone begin(const char *channel, const char *name, uint64_t ns,
                           weft_gpu_zone neighbour) {
    gpu_now = ns;
    return weft_gpu_begin_beside(list, &(weft_source){.channel = channel, .name = name}, neighbour);
}

static void end(weft_gpu_zone zone, uint64_t ns, weft_gpu_zone neighbour) {
    gpu_now = ns;
    weft_gpu_end_beside(zone, neighbour);
}

static void finish(void) {
    at(1000000);
    weft_frame();
    weft_gpu_destroy(gpu);
}

static void a_pass_of_twenty_parts_takes_21_timestamps(void **state) {
    (void)state;
    const weft_gpu_zone pass = begin("gpu", "pass", 1000, none);
    weft_gpu_zone last = pass;
    for (uint64_t i = 1; i <= 20; i++) {
        last = begin("gpu", "part", 1000 * i, last);
        weft_gpu_count(list, "draws", 1);
        end(last, 1000 * (i + 1), none);
    }
    end(pass, 21000, last);
    finish();
    assert_int_equal(writes, 21);
    assert_int_equal(stats_of("gpu/pass").time.total_ns, 20000);
    assert_int_equal(stats_of("gpu/pass").self.total_ns, 0);
    assert_int_equal(stats_of("gpu/part").calls, 20);
    assert_int_equal(stats_of("gpu/part").time.total_ns, 20000);
}

static void a_zone_does_not_begin_before_it_is_recorded(void **state) {
    (void)state;
    const weft_gpu_zone first = begin("gpu", "first", 1000, none);
    end(first, 2000, none);
    at(5000);
    end(begin("gpu", "second", 5000, first), 8000, none);
    finish();
    assert_int_equal(writes, 3);
    assert_int_equal(stats_of("gpu/second").time.total_ns, 3000);
}

static void the_work_of_a_zone_that_is_off_is_not_lost(void **state) {
    (void)state;
    weft_channel_enable("off", false);
    const weft_gpu_zone pass = begin("gpu", "pass", 1000, none);
    const weft_gpu_zone part = begin("off", "part", 1000, pass);
    end(part, 4000, none);
    end(pass, 4000, part);
    finish();
    assert_int_equal(stats_of("gpu/pass").time.total_ns, 3000);
}

static void a_neighbour_that_was_lost_loses_the_zone_too(void **state) {
    (void)state;
    const weft_gpu_zone first = begin("gpu", "first", 1000, none);
    end(first, WEFT_GPU_LOST_TICKS, none);
    end(begin("gpu", "second", 2000, first), 3000, none);
    finish();
    assert_int_equal(status_now().zones_dropped, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        GPU_TEST(a_pass_of_twenty_parts_takes_21_timestamps),
        GPU_TEST(a_zone_does_not_begin_before_it_is_recorded),
        GPU_TEST(the_work_of_a_zone_that_is_off_is_not_lost),
        GPU_TEST(a_neighbour_that_was_lost_loses_the_zone_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
