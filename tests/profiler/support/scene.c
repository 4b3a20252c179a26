// A short run with one of everything, whose figures can be worked out by hand. Times are in
// nanoseconds. Main enters a fiber inside game/update, and a worker finishes that fiber's zones.
#include "tests/profiler/support/captured.h"
#include "tests/profiler/support/scripted_gpu.h"

#include <weft/capture.h>

static struct {
    weft_fiber fiber;
    weft_zone think, path;
    weft_job job;
    weft_flow flow;
} scene;

static weft_zone begin_at(int64_t ns, const char *channel, const char *name) {
    at(ns);
    return weft_zone_begin(&(weft_source){channel, name, "scene.c", "scene", 7, 0});
}

static void end_at(int64_t ns, weft_zone zone) {
    at(ns);
    weft_zone_end(zone);
}

static void update(void) {
    const weft_zone zone = begin_at(1000, "game", "update");
    WEFT_LABEL("rock.dds");
    WEFT_VALUE(2.5);
    WEFT_COUNT("draw calls", 3);
    WEFT_PLOT("entities", 100);
    at(1500);
    scene.flow = weft_flow_begin("load");
    scene.job = weft_job_submit("animate");
    at(2000);
    scene.fiber = weft_fiber_create("job fiber", 1);
    weft_fiber_enter(scene.fiber);
    scene.think = begin_at(2000, "ai", "think");
    scene.path = begin_at(2500, "ai", "path");
    at(3000);
    weft_fiber_leave();
    end_at(4000, zone);
}

static void work(void *unused) {
    (void)unused;
    at(5000);
    weft_thread_name("Worker");
    weft_fiber_enter(scene.fiber);
    end_at(5500, scene.path);
    end_at(6000, scene.think);
    weft_fiber_leave();
    const weft_zone job = weft_job_start(scene.job);
    at(6500);
    weft_flow_end(scene.flow);
    at(7000);
    weft_job_finish(job, scene.job);
}

static void make_other_marks(void) {
    const weft_lock lock = weft_lock_create("asset cache");
    weft_lock_wait(lock);
    at(7200);
    weft_lock_acquired(lock);
    at(7500);
    weft_lock_released(lock);
    weft_lock_failed(lock);
    weft_lock_acquired_shared(lock);
    weft_lock_released(lock);
    weft_job_wait_end(weft_job_wait_begin(), scene.job);
    WEFT_ALLOC("textures", 0x1000, 64);
    WEFT_ALLOC("textures", 0x2000, 32);
    WEFT_FREE("textures", 0x2000);
    WEFT_MESSAGE_STYLED(WEFT_WARNING, "level \"%d\" is\tlate", 2);
    WEFT_INSTANT("checkpoint");
    WEFT_FRAME_SET("simulation");
    WEFT_PLOT("entities", 0.1);
}

static void use_awkward_names(void) {
    static const char *const names[] = {
        "say \"hi\", \\ back",
        "line\nbreak\ttab\x01\x1b[31m",
        "物理 физика 🎮",
        "bad \xff byte",
        "=SUM(A1)",
        "+1",
        "-1",
        "@cell",
        "'=quoted",
        "'plain",
    };
    for (int i = 0; i < (int)WEFT_COUNT_OF(names); i++) {
        end_at(11100 + 200 * i, begin_at(11000 + 200 * i, "=names", names[i]));
    }
}

void record_scene(void) {
    weft_thread_name("Main");
    weft_capture_set_detail("level", "caverns");
    const weft_gpu gpu = scripted_gpu_create("Graphics");
    update();
    on_thread(0, work, NULL);
    make_other_marks();
    scripted_gpu_zone(gpu, "shadows", 8000, 12000);
    const weft_zone streaming = begin_at(8000, "io", "streaming");
    at(10000);
    weft_frame();
    use_awkward_names();
    weft_gpu_poll(gpu);
    const weft_zone twice = begin_at(20000, "game", "update");
    end_at(21000, twice);
    weft_zone_end(twice);
    at(30000);
    weft_frame();
    weft_gpu_destroy(gpu);
    at(35000);
    (void)streaming;
}
