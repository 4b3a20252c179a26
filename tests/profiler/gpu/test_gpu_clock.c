// Lining a GPU's clock up with the CPU's, against drivers that behave as badly as they may.
#include "tests/profiler/support/scripted.h"

#include <weft/gpu.h>

#include <stdlib.h>
#include <string.h>

#define MS INT64_C(1000000)
#define SECOND (1000 * MS)
enum { QUERIES = 4096 };

// A GPU that runs each frame's one zone when it is presented, or when the one before has ended.
static struct {
    weft_gpu queue;
    int64_t now, free_at, ppm;
    int64_t late_ns; // from a zone's end until its results can be read
    bool stops;      // its clock does, while it is idle
    int64_t busy_ns;
    uint32_t written[2];
    size_t written_count;
    uint64_t ticks[QUERIES];
    int64_t ready_at[QUERIES];
    int64_t begins[32], ends[32]; // by frame
    uint64_t frames;
} gpu;

static uint64_t ticks_at(int64_t ns) {
    const int64_t counted =
        gpu.stops ? gpu.busy_ns - (ns < gpu.free_at ? gpu.free_at - ns : 0) : ns;
    return (uint64_t)(77 * SECOND + counted + counted / 1000 * gpu.ppm / 1000);
}

static void write_query(void *context, void *commands, uint32_t query) {
    (void)context, (void)commands;
    gpu.written[gpu.written_count++] = query;
}

static void read_queries(void *context, uint32_t first, uint32_t count, uint64_t *ticks) {
    (void)context;
    for (uint32_t i = 0; i < count && gpu.ready_at[first + i] <= gpu.now; i++) {
        ticks[i] = gpu.ticks[first + i];
    }
}

static bool read_clock(void *context, uint64_t *ticks) {
    (void)context;
    *ticks = ticks_at(gpu.now);
    return true;
}

static void start(int64_t ppm, int64_t late_ns, bool stops) {
    memset(&gpu, 0, sizeof gpu);
    gpu.ppm = ppm;
    gpu.late_ns = late_ns;
    gpu.stops = stops;
    scripted_start((weft_config){0});
    gpu.queue = weft_gpu_create(&(weft_gpu_config){.name = "GPU",
                                                   .write = write_query,
                                                   .read = read_queries,
                                                   .now = stops ? read_clock : NULL});
}

// Present comes `held_ns` after the zone is recorded, and waits for the frame two before.
static void play(int frames, int64_t held_ns, int64_t cpu_ns, int64_t gpu_ns) {
    for (; frames--; gpu.frames++) {
        gpu.written_count = 0;
        WEFT_GPU_BEGIN(zone, weft_gpu_immediate(gpu.queue), "gpu", "pass");
        WEFT_GPU_END(zone);
        const int64_t presented = gpu.now + held_ns;
        const int64_t begin = presented > gpu.free_at ? presented : gpu.free_at;
        gpu.busy_ns += gpu_ns;
        gpu.begins[gpu.frames % 32] = begin;
        gpu.ends[gpu.frames % 32] = gpu.free_at = begin + gpu_ns;
        for (int i = 0; i < 2; i++) {
            gpu.ticks[gpu.written[i]] = ticks_at(begin + i * gpu_ns);
            gpu.ready_at[gpu.written[i]] = gpu.free_at + gpu.late_ns;
        }
        const int64_t unblocked = gpu.ends[(gpu.frames + 30) % 32];
        gpu.now = gpu.now + cpu_ns > unblocked ? gpu.now + cpu_ns : unblocked;
        at(gpu.now);
        weft_frame();
        weft_gpu_poll(gpu.queue);
    }
}

// How much later than the truth the zone of a recent frame is put.
static int64_t error_ns(void) {
    const char *zone = strstr(frame_text(8), "GPU:0 pass ");
    assert_non_null(zone);
    return strtoll(zone + strlen("GPU:0 pass "), NULL, 10) - gpu.begins[(gpu.frames - 9) % 32];
}

// Each zone waits 35 ms or more in the queue. A lane that crept to its submits would be that early.
static void a_gpu_bound_lane_stays_in_place_for_minutes(void **state) {
    (void)state;
    for (int64_t ppm = -100; ppm <= 100; ppm += 100) {
        for (int64_t late_ns = 0; late_ns <= 30 * MS; late_ns += 30 * MS) {
            start(ppm, late_ns, false);
            play(60, 0, 16 * MS, 4 * MS);
            play(9000, 4 * MS, 5 * MS, 20 * MS);
            assert_in_range(llabs(error_ns()), 0, MS / 2);
            assert_int_equal(status_now().zones_dropped, 0);
            assert_int_equal(scripted_teardown(NULL), 0);
        }
    }
}

static void a_load_that_comes_and_goes_is_not_taken_for_drift(void **state) {
    (void)state;
    start(0, 30 * MS, false);
    play(60, 0, 16 * MS, 4 * MS);
    for (int stretch = 0; stretch < 40; stretch++) {
        play(200, 4 * MS, 5 * MS, (15 + stretch * 7 % 20) * MS);
        assert_in_range(llabs(error_ns()), 0, MS / 2);
    }
}

static void a_clock_that_stops_is_noticed_and_work_is_placed_by_its_submit(void **state) {
    (void)state;
    start(0, 0, true);
    play(200, 3 * MS, 16 * MS, 4 * MS);
    assert_int_equal(problem_count("gpu_clock_stops", NULL), 1);
    for (int frame = 0; frame < 200; frame++) {
        play(1, 3 * MS, 16 * MS, 4 * MS);
        assert_int_equal(error_ns(), -3 * MS);
    }
    assert_int_equal(stats_of("gpu/pass").time.average_ns, 4 * MS);
    assert_int_equal(status_now().zones_dropped, 0);

    // A GPU that is never idle has a clock that can be read again.
    play(200, 3 * MS, 5 * MS, 20 * MS);
    assert_int_equal(error_ns(), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gpu_bound_lane_stays_in_place_for_minutes),
        SCRIPTED_TEST_OWN_START(a_load_that_comes_and_goes_is_not_taken_for_drift),
        SCRIPTED_TEST_OWN_START(a_clock_that_stops_is_noticed_and_work_is_placed_by_its_submit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
