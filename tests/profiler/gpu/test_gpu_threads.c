// Lists on many threads at once, on the real clock: for the sanitizers, and to count every zone.
#include "tests/profiler/support/scripted.h"

#include "base/os.h"

#include <weft/gpu.h>

#include <stdatomic.h>

enum { THREADS = 4, LISTS = 400, MESHES = 20 };

static weft_gpu gpu;
static atomic_int finished;
static _Atomic uint64_t zones_submitted;

static void write_nothing(void *context, void *commands, uint32_t query) {
    (void)context, (void)commands, (void)query;
}

static void read_zeros(void *context, uint32_t first, uint32_t count, uint64_t *ticks) {
    (void)context, (void)first;
    while (count) {
        ticks[--count] = 0;
    }
}

// Of every three lists, one is submitted once, one twice and one never.
static void record_lists(void *unused) {
    (void)unused;
    for (int i = 0; i < LISTS; i++) {
        WEFT_BEGIN(recording, "render", "record");
        const weft_gpu_list primary = weft_gpu_list_open(gpu, NULL),
                            secondary = weft_gpu_list_open(gpu, NULL);
        for (int mesh = 0; mesh < MESHES; mesh++) {
            WEFT_GPU_BEGIN(zone, secondary, "gpu", "mesh");
            weft_gpu_count(secondary, "draws", 1);
            WEFT_GPU_END(zone);
        }
        WEFT_GPU_BEGIN(pass, primary, "gpu", "pass");
        weft_gpu_execute(primary, secondary);
        weft_gpu_list_close(secondary);
        WEFT_GPU_END(pass);
        for (int submit = 0; submit < i % 3; submit++) {
            weft_gpu_submit(&primary, 1);
            zones_submitted += MESHES + 1;
        }
        weft_gpu_list_close(primary);
        WEFT_END(recording);
    }
    finished++;
}

static void play(bool shut_down_midway) {
    weft_os_thread threads[THREADS];
    assert_int_equal(weft_init(NULL), 0);
    // There are queries enough for every list, however the threads take turns.
    gpu = weft_gpu_create(
        &(weft_gpu_config){.query_count = 1 << 17, .write = write_nothing, .read = read_zeros});
    zones_submitted = 0;
    finished = 0;
    for (int i = 0; i < THREADS; i++) {
        assert_true(weft_os_thread_start(&threads[i], record_lists, NULL, 0));
    }
    while (finished < THREADS) {
        weft_frame();
        weft_gpu_poll(gpu);
        if (shut_down_midway && zones_submitted > 1000) {
            weft_shutdown();
        }
        weft_os_sleep_us(100);
    }
    for (int i = 0; i < THREADS; i++) {
        weft_os_thread_join(&threads[i]);
    }
    weft_frame();
    weft_gpu_poll(gpu);
}

static void every_zone_that_is_submitted_arrives(void **state) {
    (void)state;
    play(false);
    assert_int_equal(stats_of("gpu/pass").calls + stats_of("gpu/mesh").calls, zones_submitted);
    assert_int_equal(status_now().problems, 0);
    weft_gpu_destroy(gpu);
    weft_shutdown();
}

static void weft_may_shut_down_while_they_record(void **state) {
    (void)state;
    for (int round = 0; round < 5; round++) {
        play(true);
        weft_shutdown();
        assert_int_equal(weft_gpu_list_open(gpu, NULL).id, 0);
        weft_gpu_destroy(gpu);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_zone_that_is_submitted_arrives),
        cmocka_unit_test(weft_may_shut_down_while_they_record),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
