// Uses every public macro and function, as C or as C++. Prints how many of their arguments were
// evaluated. Its variables are used only by Weft, so a disabled build must not warn of them.
#include <weft/cuda.h>
#include <weft/explain.h>
#include <weft/gl.h>
#include <weft/gpu.h>
#include <weft/image.h>
#include <weft/overlay.h>
#include <weft/results.h>
#include <weft/system.h>
#include <weft/viewer.h>
#include <weft/vulkan.h>
#include <weft/watch.h>

#include <stdio.h>
#include <string.h>

WEFT_DECLARE_ZONE(shared);
WEFT_DEFINE_ZONE(shared, "c", "shared", WEFT_IDLE | 0x112233);

static int evaluated;

static int number(void) {
    return ++evaluated;
}

static const char *text(void) {
    return ++evaluated ? "text" : "";
}

static void zones(int only_for_weft) {
    WEFT_FUNCTION("c");
    // clang-format off
    WEFT_ZONE("c", "a"); WEFT_ZONE_STYLED("c", "b", 0xff0000);
    // clang-format on
    WEFT_ZONEF("c", "%s %d", text(), only_for_weft);
    WEFT_ZONE_SHARED(shared);
    WEFT_SCOPE(scope, "c", "scope", 0);
    WEFT_LABEL_ZONE(scope, "%d", number());
    WEFT_VALUE_ZONE(scope, number());
    WEFT_NEXT(scope, "c", "scope 2");
    WEFT_BEGIN(first, "c", "first");
    WEFT_NEXT(first, "c", "second");
    WEFT_BEGIN_STYLED(styled, "c", "styled", WEFT_IDLE);
    WEFT_BEGINF(formatted, "c", "%d", number());
    WEFT_BEGIN_SHARED(again, shared);
    WEFT_LABEL("%s", text());
    WEFT_VALUE(number());
    WEFT_END(again);
    WEFT_END(formatted);
    WEFT_END(styled);
    WEFT_END(first);
}

static void marks(void) {
    const weft_source source = {"c", "dynamic", NULL, NULL, 0, 0};
    const int amount = 3;
    weft_zone_end(weft_zone_begin(&source));
    weft_mark(WEFT_MARK_PLOT, &source, number());
    WEFT_COUNT("count", amount);
    WEFT_PLOT("plot", number());
    WEFT_PLOT_STYLED("bytes", WEFT_BYTES | WEFT_FILL, number());
    WEFT_INSTANT("instant");
    WEFT_INSTANT_STYLED("everywhere", WEFT_PROCESS);
    WEFT_FRAME_SET("set");
    if (amount)
        WEFT_MESSAGE("%s", text());
    else
        WEFT_MESSAGE_STYLED(WEFT_ERROR, "no arguments");
    WEFT_ALLOC("pool", &source, (size_t)number());
    WEFT_FREE("pool", &source);
    WEFT_ALLOC_OFFSET("pool", 0, 16);
    WEFT_FREE_OFFSET("pool", 0);
    WEFT_FREE_RANGE("pool", &source, sizeof source);
    WEFT_FREE_ALL("pool");
    weft_pool_enable("pool", weft_pool_is_enabled("pool"));
    weft_flow_end(weft_flow_begin(text()));
}

static void fibers_jobs_and_locks(void) {
    weft_thread_name(text());
    weft_thread_group(number());
    const weft_fiber fiber = weft_fiber_create(text(), 0);
    const weft_job job = weft_job_submit(text());
    const weft_zone waiting = weft_job_wait_begin();
    weft_fiber_enter(fiber);
    weft_job_finish(weft_job_start(job), job);
    weft_fiber_leave();
    weft_job_wait_end(waiting, job);
    weft_fiber_destroy(fiber);
    const weft_lock lock = weft_lock_create(text());
    weft_lock_wait(lock);
    weft_lock_failed(lock);
    weft_lock_acquired(lock);
    weft_lock_acquired_shared(lock);
    weft_lock_released(lock);
    weft_lock_released(lock);
}

static void *no_function(const char *name) {
    (void)name;
    return NULL;
}

static void gpu(void) {
    const weft_gpu queue = weft_gpu_create(NULL);
    weft_gpu_calibrate(queue, (uint64_t)number());
    weft_gpu_supply(queue, 0, 0, NULL);
    const weft_gpu_list list = weft_gpu_list_open(queue, NULL);
    weft_gpu_end(weft_gpu_begin(list, NULL));
    {
        WEFT_GPU_ZONE(list, "gpu", "scoped");
        WEFT_GPU_BEGIN(plain, list, "gpu", "plain");
        WEFT_GPU_BEGINF(named, list, "gpu", "pass %d", 1);
        weft_gpu_count(list, "draws", 1);
        WEFT_GPU_END(named);
        WEFT_GPU_END(plain);
    }
    weft_gpu_execute(weft_gpu_immediate(queue), list);
    weft_gpu_submit(&list, 1);
    weft_gpu_list_close(list);
    weft_gpu_poll(queue);
    weft_gpu_destroy(queue);
    weft_gl_config gl;
    memset(&gl, 0, sizeof gl);
    gl.get_proc = no_function;
    weft_gpu_destroy(weft_gl_create(&gl));
    weft_gpu_destroy(weft_vulkan_create(NULL));
    weft_gpu_destroy(weft_cuda_create(NULL));
    weft_image_set_interval(0);
    if (weft_image_is_wanted(NULL)) {
        weft_image_add(NULL);
    }
    WEFT_MESSAGE("%s", text());
}

static void overlay(void) {
    weft_overlay *shown = weft_overlay_create();
    weft_overlay_toggle(shown);
    weft_overlay_next_view(shown);
    weft_overlay_toggle_pause(shown);
    weft_overlay_explain(shown, 0);
    weft_overlay_set(shown, "view", "timeline");
    weft_input input;
    memset(&input, 0, sizeof input);
    weft_overlay_input(shown, &input);
    weft_screen screen;
    memset(&screen, 0, sizeof screen);
    const weft_quad *quads;
    if (weft_overlay_draw(shown, &screen, &quads) || quads) {
        puts("quads on a screen of no size");
    }
    weft_overlay_destroy(shown);
}

static void hitches(void) {
    weft_hitch_config config;
    memset(&config, 0, sizeof config);
    weft_hitch_configure(&config);
    const weft_budget budget = {WEFT_BUDGET_FRAME, NULL, 16.7, 99};
    weft_budgets_set(&budget, 1);
    weft_hitch_keep("note");
    weft_hitch_excuse();
    weft_hitch hitch;
    if (weft_hitch_list(&hitch, 1) || weft_hitch_save_is_running()) {
        puts("a hitch before any frame has ended");
    }
    weft_hitch_save_start("", 0);
    weft_hitch_save_stop();
    weft_hitch_clear();
    weft_explanation explanation;
    weft_cause cause;
    weft_explain(WEFT_WORST_FRAME, &explanation, &cause, 1);
}

static void operating_system(void) {
    weft_system_config config;
    weft_system_status status;
    weft_cpu_time time;
    memset(&config, 0, sizeof config);
    weft_system_start(&config);
    WEFT_ZONE_WITH_STACK("c", "with a stack");
    WEFT_BEGIN_WITH_STACK(plain, "c", "plain with a stack");
    WEFT_ALLOC_WITH_STACK("stacks", &config, (size_t)number());
    WEFT_ALLOC_OFFSET_WITH_STACK("stacks", 0, 16);
    WEFT_MESSAGE_WITH_STACK(WEFT_WARNING, "%s", text());
    WEFT_END(plain);
    weft_system_status_get(&status);
    weft_cpu_time_get("c/a", 0, &time);
    weft_system_stop();
    weft_watch_status watching;
    weft_watch_start(NULL);
    weft_watch_status_get(&watching);
    weft_watch_stop();
}

static void run_line(void *context, const char *line) {
    (void)context, (void)line;
}

static void viewer(void) {
    weft_viewer_config config;
    memset(&config, 0, sizeof config);
    config.token = "too short"; // so that nothing listens
    weft_viewer_start(&config);
    weft_viewer_status status;
    weft_viewer_status_get(&status);
    weft_viewer_is_connected();
    weft_viewer_run_commands(run_line, NULL);
    weft_viewer_complete(NULL, NULL);
    weft_viewer_stop();
}

int main(void) {
    weft_config config;
    memset(&config, 0, sizeof config);
    if (weft_init(&config) != 0) {
        puts(weft_last_error());
    }
    weft_channel_enable(text(), false);
    weft_channel_set_policy("c", WEFT_ALWAYS_ON);
    weft_channel_is_enabled("c");
    weft_zone_mute("c/nothing", true);
    zones(7);
    marks();
    fibers_jobs_and_locks();
    gpu();
    overlay();
    hitches();
    operating_system();
    viewer();
    weft_collect();
    weft_save("/dev/null");
    weft_status status = {0, 0, 0, 0, 0, 0, 0, 0};
    weft_status_get(&status);
    weft_stats stats;
    weft_stats_get("c/a", WEFT_SINCE_RESET, &stats);
    weft_stats_text(1, NULL, 0);
    weft_stats_reset();
    weft_frame();
    weft_shutdown();
    printf("%d evaluated, %d zones, %d problems\n", evaluated, (int)status.zones_kept,
           (int)status.problems);
    return 0;
}
