// A GPU zone around each submit. The program's command buffers are not touched: two of the layer's,
// recorded once and each with one timestamp, go before and after them.
#include "run/vulkan.h"

#include "gpu/gpu_extras.h"
#include "run/hooks.h"
#include "run/threads.h"

#include <stdlib.h>
#include <string.h>

enum {
    TIMER_QUERIES = WEFT_GPU_DEFAULT_QUERIES,
    MOST_TIMED_BUFFERS = 126,
    MOST_TIMED_BATCHES = 16
};
// lavapipe takes a timestamp only with the next batch of work, unless another follows it.
enum { SLOTS_PER_QUERY = 2 };

// Its queue's user has it to itself, as Vulkan demands.
typedef struct weft_run_timer {
    weft_run_device *device;
    VkQueue queue;
    VkCommandPool pool;
    VkQueryPool queries;
    weft_gpu gpu;
    weft_gpu_list list;
    unsigned polled_frame;
    bool is_software;
    VkCommandBuffer written; // for the latest timestamp, or NULL
    VkCommandBuffer stamps[TIMER_QUERIES];
    // A query is reset only as its buffer runs, so until then it still has this result.
    uint64_t stale[TIMER_QUERIES];
} weft_run_timer;

static atomic_uint frames_presented;

// ---- The back end ----------------------------------------------------------------------------

// With no `stamps`, it only resets.
static VkCommandBuffer record_commands(const weft_run_timer *timer, uint32_t first, uint32_t count,
                                       bool stamps) {
    const weft_run_vulkan_functions *vk = &timer->device->vk;
    const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                            .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
    VkCommandBuffer commands;
    if (!weft_run_allocate_commands(timer->device, timer->pool, &commands) ||
        vk->BeginCommandBuffer(commands, &begin) != VK_SUCCESS) {
        return NULL;
    }
    vk->CmdResetQueryPool(commands, timer->queries, first, count);
    for (uint32_t i = 0; stamps && i < count; i++) {
        vk->CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timer->queries,
                              first + i);
    }
    return vk->EndCommandBuffer(commands) == VK_SUCCESS ? commands : NULL;
}

static void write_stamp(void *context, void *commands, uint32_t query) {
    (void)commands;
    weft_run_timer *timer = context;
    if (!timer->stamps[query]) {
        timer->stamps[query] =
            record_commands(timer, query * SLOTS_PER_QUERY, SLOTS_PER_QUERY, true);
    }
    timer->written = timer->stamps[query];
}

static void read_stamps(void *context, uint32_t first, uint32_t count, uint64_t *ticks) {
    weft_run_timer *timer = context;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t slots[SLOTS_PER_QUERY];
        if (ticks[i] != WEFT_GPU_PENDING_TICKS) {
            continue;
        }
        const VkResult result = timer->device->vk.GetQueryPoolResults(
            timer->device->handle, timer->queries, (first + i) * SLOTS_PER_QUERY, SLOTS_PER_QUERY,
            sizeof slots, slots, sizeof *slots, VK_QUERY_RESULT_64_BIT);
        if (result == VK_NOT_READY || (result == VK_SUCCESS && *slots == timer->stale[first + i])) {
            return;
        }
        ticks[i] = timer->stale[first + i] = result == VK_SUCCESS ? *slots : WEFT_GPU_LOST_TICKS;
    }
}

static void wait_for_queue(void *context) {
    const weft_run_timer *timer = context;
    timer->device->vk.QueueWaitIdle(timer->queue);
}

static void destroy_timer(void *context) {
    weft_run_timer *timer = context;
    const weft_run_device *device = timer->device;
    wait_for_queue(timer);
    device->vk.DestroyCommandPool(device->handle, timer->pool, NULL);
    device->vk.DestroyQueryPool(device->handle, timer->queries, NULL);
    free(timer);
}

// A query may not be read before its first reset has been submitted.
static bool create_pools(weft_run_timer *timer, uint32_t family) {
    const weft_run_device *device = timer->device;
    const VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .queueFamilyIndex = family};
    const VkQueryPoolCreateInfo queries = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                           .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                           .queryCount = TIMER_QUERIES * SLOTS_PER_QUERY};
    if (device->vk.CreateCommandPool(device->handle, &pool, NULL, &timer->pool) != VK_SUCCESS ||
        device->vk.CreateQueryPool(device->handle, &queries, NULL, &timer->queries) != VK_SUCCESS) {
        return false;
    }
    VkCommandBuffer reset = record_commands(timer, 0, queries.queryCount, false);
    const VkSubmitInfo batch = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                                .pCommandBuffers = &reset};
    return reset && device->vk.QueueSubmit(timer->queue, 1, &batch, NULL) == VK_SUCCESS;
}

static weft_run_timer *create_timer(weft_run_device *device, const weft_run_queue *queue) {
    const VkQueueFlags flags = queue->properties.queueFlags;
    const bool can_time = queue->properties.timestampValidBits &&
                          flags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT);
    weft_run_timer *timer = can_time ? calloc(1, sizeof *timer) : NULL;
    if (!timer) {
        return NULL;
    }
    timer->device = device;
    timer->queue = atomic_load(&queue->handle);
    if (!create_pools(timer, queue->family)) {
        destroy_timer(timer);
        return NULL;
    }
    VkPhysicalDeviceProperties properties;
    WEFT_RUN_INSTANCE_FUNCTION(device, GetPhysicalDeviceProperties)(device->physical, &properties);
    const weft_gpu gpu = weft_gpu_create(&(weft_gpu_config){
        .name = flags & VK_QUEUE_GRAPHICS_BIT ? "GPU" : "GPU compute",
        .ns_per_tick = properties.limits.timestampPeriod,
        .valid_bits = queue->properties.timestampValidBits,
        .query_count = TIMER_QUERIES,
        .context = timer,
        .write = write_stamp,
        .read = read_stamps,
        .destroy = destroy_timer,
        .wait = wait_for_queue,
    });
    if (!gpu.id) {
        return NULL;
    }
    timer->gpu = gpu;
    timer->is_software = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    timer->list = weft_gpu_immediate(gpu);
    return timer;
}

void weft_run_timing_stop(weft_run_queue *queue) {
    if (queue->timer) {
        weft_run_depth++;
        weft_gpu_destroy(queue->timer->gpu);
        weft_run_depth--;
    }
    queue->timer = NULL;
}

void weft_run_timing_resume(void *context, bool is_last) {
    weft_run_queue *queue = context;
    const unsigned frame = atomic_fetch_add(&frames_presented, 1) + 1;
    if (is_last) {
        weft_run_timing_stop(queue);
    } else if (queue->timer) {
        queue->timer->polled_frame = frame;
        weft_gpu_poll(queue->timer->gpu);
    }
}

// ---- Submits ---------------------------------------------------------------------------------

// Other queues than the one that presents are polled here. Returns whether both stamps are set.
static bool make_stamps(weft_run_device *device, VkQueue handle, VkCommandBuffer stamps[2]) {
    static const weft_source source = {.channel = "gpu", .name = "submit"};
    const unsigned frame = atomic_load(&frames_presented);
    weft_run_queue *queue = frame ? weft_run_queue_of(device, handle) : NULL;
    if (queue && !queue->was_tried) {
        queue->was_tried = true;
        queue->timer = create_timer(device, queue);
    }
    weft_run_timer *timer = queue ? queue->timer : NULL;
    if (!timer) {
        return false;
    }
    if (timer->polled_frame != frame) {
        timer->polled_frame = frame;
        weft_gpu_poll(timer->gpu);
    }
    if (timer->is_software && !weft_run_times_software()) {
        return false;
    }
    timer->written = NULL;
    const weft_gpu_zone zone = weft_gpu_begin(timer->list, &source);
    stamps[0] = timer->written;
    timer->written = NULL;
    WEFT_GPU_END(zone);
    stamps[1] = timer->written;
    return stamps[0] && stamps[1];
}

// The first of these has an entry for each buffer, and the layer's may not be protected.
static bool forbids_more_buffers(const VkBaseInStructure *part) {
    for (; part; part = part->pNext) {
        if (part->sType == VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO ||
            part->sType == VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO) {
            return true;
        }
    }
    return false;
}

static weft_site_ submit_site = WEFT_RUN_SITE("graphics", "submit", 0);

// The stamps go inside a batch, so that the time that it waits for a semaphore is left out.
VkResult weft_run_QueueSubmit(VkQueue handle, uint32_t count, const VkSubmitInfo *batches,
                              VkFence fence) {
    weft_run_device *device = weft_run_device_of(handle);
    VkSubmitInfo timed[MOST_TIMED_BATCHES];
    VkCommandBuffer buffers[MOST_TIMED_BUFFERS], *next = buffers, stamps[2];
    const bool is_timed = !weft_run_depth && count <= MOST_TIMED_BATCHES;
    const weft_zone zone = weft_run_call_begin(&submit_site);
    for (uint32_t i = 0; is_timed && i < count; i++) {
        const uint32_t own = batches[i].commandBufferCount;
        timed[i] = batches[i];
        if (own && own + 2 <= buffers + MOST_TIMED_BUFFERS - next &&
            !forbids_more_buffers(batches[i].pNext) && make_stamps(device, handle, stamps)) {
            next[0] = stamps[0];
            memcpy(next + 1, batches[i].pCommandBuffers, own * sizeof(VkCommandBuffer));
            next[own + 1] = stamps[1];
            timed[i].pCommandBuffers = next;
            next += timed[i].commandBufferCount = own + 2;
        }
    }
    const VkResult result =
        device->vk.QueueSubmit(handle, count, is_timed ? timed : batches, fence);
    weft_run_call_end(zone);
    return result;
}

VkResult weft_run_QueueSubmit2(VkQueue handle, uint32_t count, const VkSubmitInfo2 *batches,
                               VkFence fence) {
    weft_run_device *device = weft_run_device_of(handle);
    VkSubmitInfo2 timed[MOST_TIMED_BATCHES];
    VkCommandBufferSubmitInfo buffers[MOST_TIMED_BUFFERS], *next = buffers;
    VkCommandBuffer stamps[2];
    const bool is_timed = !weft_run_depth && count <= MOST_TIMED_BATCHES;
    const weft_zone zone = weft_run_call_begin(&submit_site);
    for (uint32_t i = 0; is_timed && i < count; i++) {
        const uint32_t own = batches[i].commandBufferInfoCount;
        timed[i] = batches[i];
        if (own && own + 2 <= buffers + MOST_TIMED_BUFFERS - next && !batches[i].flags &&
            make_stamps(device, handle, stamps)) {
            next[0] = (VkCommandBufferSubmitInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                                                  NULL, stamps[0], 0};
            memcpy(next + 1, batches[i].pCommandBufferInfos, own * sizeof *next);
            next[own + 1] = next[0];
            next[own + 1].commandBuffer = stamps[1];
            timed[i].pCommandBufferInfos = next;
            next += timed[i].commandBufferInfoCount = own + 2;
        }
    }
    const PFN_vkQueueSubmit2 submit =
        device->vk.QueueSubmit2 ? device->vk.QueueSubmit2 : device->vk.QueueSubmit2KHR;
    const VkResult result = submit(handle, count, is_timed ? timed : batches, fence);
    weft_run_call_end(zone);
    return result;
}
