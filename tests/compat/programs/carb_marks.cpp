// Carbonite's marks. It ends three frames.
#include <carb/profiler/Profile.h>

#include <mutex>
#include <shared_mutex>

CARB_PROFILE_EXTERN_CHANNEL(physics);
CARB_PROFILE_DECLARE_CHANNEL("physics", 1, true, physics);
CARB_PROFILE_DECLARE_CHANNEL("render", 1, true, render);
CARB_PROFILE_DECLARE_CHANNEL("verbose", 1, false, verbose);

static carb::profiler::ProfiledMutex<std::mutex> queue(physics, "queue");
static carb::profiler::ProfiledSharedMutex<std::shared_timed_mutex> table(1, "table");

// One line of source in three channels.
static void in_channel(const carb::profiler::Channel &channel) {
    CARB_PROFILE_ZONE(channel, "shared line");
    (void)channel;
}

static void update(int frame) {
    CARB_PROFILE_FUNCTION(carb::profiler::kCaptureMaskDefault);
    CARB_PROFILE_ZONE(physics, "island %d", frame / 2);
    const carb::profiler::ZoneId outer = CARB_PROFILE_BEGIN(physics, "100% solved");
    CARB_PROFILE_BEGIN(verbose, "detail");
    CARB_PROFILE_BEGIN(verbose, "detail %d", frame);
    CARB_PROFILE_VALUE(1, verbose, "unseen");
    CARB_PROFILE_END(verbose);
    CARB_PROFILE_END(verbose);
    in_channel(verbose);
    in_channel(physics);
    in_channel(render);
    CARB_PROFILE_END(physics, outer);
    CARB_PROFILE_VALUE(frame * 2, 1, "pairs %s", "tested");
    (void)outer, (void)frame;
}

// A tick is 10 ns. The inner zone's results come while the outer one is open.
static void time_gpu(carb::profiler::GpuContextId gpu, uint32_t query) {
    const int64_t now = int64_t{query} * 100;
    CARB_PROFILE_GPU_QUERY_BEGIN(1, gpu, query, "frame");
    CARB_PROFILE_GPU_QUERY_BEGIN(render, gpu, query + 1, "pass %d", 1);
    CARB_PROFILE_GPU_QUERY_END(render, gpu, query + 2);
    CARB_PROFILE_GPU_SET_QUERY_VALUE(render, gpu, query + 1, now + 10);
    CARB_PROFILE_GPU_SET_QUERY_VALUE(render, gpu, query + 2, now + 40);
    CARB_PROFILE_GPU_QUERY_END(1, gpu, query + 3);
    CARB_PROFILE_GPU_SET_QUERY_VALUE(1, gpu, query, now);
    CARB_PROFILE_GPU_SET_QUERY_VALUE(1, gpu, query + 3, now + 50);
    (void)gpu, (void)query, (void)now;
}

int main() {
    CARB_PROFILE_STARTUP();
    CARB_NAME_THREAD(0, "thread %d", 1);
    const auto gpu = CARB_PROFILE_CREATE_GPU_CONTEXT("graphics", 0, 0, 10.0F, "vulkan");
    static char blocks[2];
    CARB_PROFILE_ALLOC(1, &blocks[0], 64);
    CARB_PROFILE_ALLOC_NAMED(1, &blocks[1], 32, "pool %d", 2);
    CARB_PROFILE_FREE_NAMED(1, &blocks[1], "pool %d", 2);
    for (int frame = 0; frame < 3; frame++) {
        {
            CARB_PROFILE_ZONE(1, "send");
            CARB_PROFILE_FLOW_BEGIN(1, 1000 + frame, "request");
        }
        update(frame);
        {
            CARB_PROFILE_ZONE(1, "receive");
            CARB_PROFILE_FLOW_END(1, 1000 + frame);
            const std::lock_guard<decltype(queue)> holding(queue);
            const std::shared_lock<decltype(table)> reading(table);
        }
        time_gpu(gpu, 100000 + 4 * static_cast<uint32_t>(frame));
        CARB_PROFILE_EVENT(1, carb::profiler::InstantType::Process, "saved");
        CARB_PROFILE_FRAME(0, "frame");
        CARB_PROFILE_FRAME(0, "GPU frame");
    }
    CARB_PROFILE_DESTROY_GPU_CONTEXT(gpu);
    CARB_PROFILE_SHUTDOWN();
    (void)blocks;
}
