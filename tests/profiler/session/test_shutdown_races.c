// Every function that any thread may call, while another thread starts and stops Weft. In the later
// sessions, allocations fail now and then.
#include "tests/profiler/support/captured.h"

#include "base/compiler.h"

#include <weft/capture.h>
#include <weft/explain.h>
#include <weft/gpu.h>
#include <weft/image.h>
#include <weft/system.h>
#include <weft/watch.h>

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>

enum { CALLERS = 3, SESSIONS = 12, CALLS_A_SESSION = 30 };

static char folder[256], paths[3][256];
static atomic_bool callers_stop;
static atomic_uint calls_made, files_saved;

static void record_frames(void) {
    for (int frame = 0; frame < 4; frame++) {
        for (int i = 0; i < 200; i++) {
            WEFT_ZONE("c", "work");
        }
        WEFT_MESSAGE_WITH_STACK(0, "message");
        weft_frame();
    }
}

static void keep_hitch(void) {
    weft_hitch_keep("kept");
    weft_hitch_configure(&(weft_hitch_config){.threshold_ms = 0.01});
    weft_budgets_set(&((weft_budget){WEFT_BUDGET_ZONE, "c/work", 0.001, 0}), 1);
}

static bool visit_call(void *context, const weft_call *call) {
    (void)context;
    return call->source->name[0];
}

static void read_results(void) {
    weft_hitch hitch;
    weft_cause cause;
    weft_stats stats;
    weft_explain(WEFT_WORST_FRAME, NULL, &cause, 1);
    weft_hitch_list(&hitch, 1);
    weft_stats_get("c/work", 3, &stats);
    weft_stats_text(WEFT_SINCE_RESET, NULL, 0);
    weft_frame_walk(0, visit_call, NULL);
}

static void write_nothing(void *context, void *commands, uint32_t query) {
    (void)context, (void)commands, (void)query;
}

static void use_gpu(void) {
    const weft_gpu gpu =
        weft_gpu_create(&(weft_gpu_config){.write = write_nothing, .query_count = 64});
    for (int i = 0; i < 3; i++) {
        WEFT_GPU_BEGIN(zone, weft_gpu_immediate(gpu), "gpu", "pass");
        WEFT_GPU_END(zone);
        weft_gpu_poll(gpu);
        sched_yield();
    }
    weft_gpu_destroy(gpu);
}

static void add_image(void) {
    static const uint32_t pixels[16];
    weft_image_add(&(weft_image){.pixels = pixels, .width = 4, .height = 4});
}

static void save(void) {
    files_saved += weft_save(paths[0]) == 0;
}

static void start_writers(void) {
    weft_capture_set_detail("key", "value");
    weft_capture_save_start(paths[1], 0, 0);
    weft_capture_stream_start(paths[2]);
    weft_hitch_save_start(folder, 0);
}

static void finish_writers(void) {
    weft_capture_save_wait();
    weft_capture_stream_stop();
    weft_hitch_save_stop();
}

static void start_tracing(void) {
    weft_system_start(NULL);
}

static void start_watching(void) {
    weft_watch_start(&(weft_watch_config){.overdue_ms = 0.1});
}

static void *call_until_stopped(void *seed) {
    static void (*const calls[])(void) = {
        record_frames,  record_frames,   record_frames,    keep_hitch,       read_results,
        use_gpu,        add_image,       start_writers,    weft_hitch_clear, weft_stats_reset,
        finish_writers, start_tracing,   weft_system_stop, weft_collect,     save,
        start_watching, weft_watch_stop,
    };
    for (uint64_t random = *(uint64_t *)seed; !callers_stop; calls_made++) {
        random = random * 6364136223846793005u + 1442695040888963407u;
        calls[(random >> 33) % WEFT_COUNT_OF(calls)]();
    }
    return NULL;
}

static void shutdown_frees_everything_whatever_other_threads_are_calling(void **state) {
    (void)state;
    snprintf(folder, sizeof folder, "%s", scratch(""));
    for (size_t i = 0; i < WEFT_COUNT_OF(paths); i++) {
        snprintf(paths[i], sizeof paths[i], "%.200s%zu.weft", folder, i);
    }
    pthread_t threads[CALLERS];
    uint64_t seeds[CALLERS];
    for (int i = 0; i < CALLERS; i++) {
        seeds[i] = (uint64_t)i;
        assert_int_equal(pthread_create(&threads[i], NULL, call_until_stopped, &seeds[i]), 0);
    }
    size_t leaked = 0;
    for (int session = 0; session < SESSIONS; session++) {
        weft_config config = scripted_config((weft_config){
            .memory_budget = session % 2 ? 256 << 10 : 8 << 20, .collector = session % 3});
        config.clock.read = NULL;
        assert_int_equal(weft_init(&config), 0);
        for (const unsigned start = calls_made; calls_made - start < CALLS_A_SESSION;) {
            if (session >= SESSIONS / 2 && heap.allocations > heap.fail_to) {
                heap.fail_to = heap.fail_from = heap.allocations + 1 + calls_made % 8;
            }
            sched_yield();
        }
        weft_shutdown();
        leaked += heap.live_bytes;
    }
    callers_stop = true;
    for (int i = 0; i < CALLERS; i++) {
        pthread_join(threads[i], NULL);
    }
    assert_int_equal(leaked, 0);
    assert_true(files_saved > 0);
    weft_capture_close(open_capture(paths[0]));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST_OWN_START(shutdown_frees_everything_whatever_other_threads_are_calling),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
