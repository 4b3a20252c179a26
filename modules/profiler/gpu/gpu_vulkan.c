// <weft/vulkan.h>. Queries are reset just before each submit that writes them: by the host where
// it may, or else by a command buffer of Weft's own that goes into the queue first. The host's
// buffers hold only timestamps, so zones may stand inside render passes.
#include "base/compiler.h"
#include "gpu/gpu_backend.h"
#include "gpu/gpu_extras.h"
#include "gpu/gpu_vulkan_api.h"

#include <string.h>

enum { VULKAN_MOST_VIEWS = 32, VULKAN_MOST_FAMILIES = 64, VULKAN_MOST_DOMAINS = 16 };
enum { VULKAN_SLOTS_PER_READ = 4 * VULKAN_MOST_VIEWS };
enum { VULKAN_QUERIES_OF_REPEATED_BUFFER = 64 };
#define VULKAN_NEVER_RESET UINT64_MAX

// One submit of resets.
typedef struct weft_vulkan_reset {
    weft_vk_commands commands;
    weft_vk_handle fence;
    uint64_t number;
    struct weft_vulkan_reset *next;
} weft_vulkan_reset;

typedef struct weft_vulkan {
    weft_vulkan_config config;
    weft_vk_functions vk;
    weft_vk_handle queries, command_pool;
    // A timestamp takes a slot for each view. With `nudged`, a spare timestamp follows it.
    uint32_t slots_per_query;
    bool nudged, failed;
    bool has_pipelines; // graphics or compute; other queues take neither resets nor labels
    weft_vulkan_reset *oldest, *newest, *idle;
    uint64_t resets_submitted, resets_done;
    // For the first query of each range: the reset that must have run, or old results still show.
    uint64_t awaited_reset[];
} weft_vulkan;

// ---- Recording -------------------------------------------------------------------------------

static void write_vulkan_timestamp(void *context, void *commands, uint32_t query) {
    const weft_vulkan *self = context;
    for (uint32_t slot = 0; commands && slot < self->slots_per_query;
         slot += self->config.max_views) {
        self->vk.CmdWriteTimestamp(commands, WEFT_VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                                   self->queries, query * self->slots_per_query + slot);
    }
}

static void write_vulkan_label(void *context, void *commands, const char *name) {
    const weft_vulkan *self = context;
    if (commands && name) {
        const weft_vk_label label = {.type = WEFT_VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
                                     .name = name};
        self->vk.CmdBeginDebugUtilsLabel(commands, &label);
    } else if (commands) {
        self->vk.CmdEndDebugUtilsLabel(commands);
    }
}

static bool reset_in_vulkan_buffer(const weft_gpu_config *config, void *commands, uint32_t first,
                                   uint32_t count) {
    const weft_vulkan *self = config->context;
    if (config->write != write_vulkan_timestamp || !self->has_pipelines) {
        return false;
    }
    self->vk.CmdResetQueryPool(commands, self->queries, first * self->slots_per_query,
                               count * self->slots_per_query);
    return true;
}

// A query must be reset between two writes, and nothing can reset it inside a render pass.
weft_gpu_list weft_vulkan_list_open(weft_gpu gpu, void *commands, uint32_t usage) {
    if (!(usage & WEFT_VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT)) {
        return weft_gpu_list_open(gpu, commands);
    }
    const bool is_in_pass = usage & WEFT_VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT;
    return weft_gpu_list_open_fixed(
        gpu, commands, is_in_pass ? 0 : VULKAN_QUERIES_OF_REPEATED_BUFFER, reset_in_vulkan_buffer);
}

// ---- Resetting -------------------------------------------------------------------------------

static void retire_vulkan_resets(weft_vulkan *self) {
    while (self->oldest) {
        weft_vulkan_reset *reset = self->oldest;
        const int status = self->vk.GetFenceStatus(self->config.device, reset->fence);
        if (status != WEFT_VK_SUCCESS) {
            self->failed |= status < 0;
            return;
        }
        self->resets_done = reset->number;
        self->oldest = reset->next;
        reset->next = self->idle;
        self->idle = reset;
    }
}

static bool add_vulkan_reset(weft_vulkan *self) {
    const weft_vk_allocate_info allocate = {.type =
                                                WEFT_VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .pool = self->command_pool,
                                            .count = 1};
    const weft_vk_fence_info fence = {.type = WEFT_VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    weft_vulkan_reset *reset = weft_gpu_backend_allocate(sizeof *reset);
    if (!reset ||
        self->vk.AllocateCommandBuffers(self->config.device, &allocate, &reset->commands) ||
        self->vk.CreateFence(self->config.device, &fence, NULL, &reset->fence)) {
        weft_gpu_backend_release(reset);
        return false;
    }
    self->idle = reset;
    return true;
}

// The host may not reset a query that the GPU has yet to write.
static bool needs_vulkan_queue(const weft_vulkan *self, const weft_gpu_range *range) {
    return !self->config.host_reset || (range->busy && self->has_pipelines);
}

// Returns the reset's number.
static uint64_t reset_in_vulkan_queue(weft_vulkan *self, const weft_gpu_range *ranges,
                                      size_t count) {
    const weft_vk_functions *vk = &self->vk;
    const weft_vk_begin_info begin = {.type = WEFT_VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = WEFT_VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    retire_vulkan_resets(self);
    weft_vulkan_reset *reset = self->idle || add_vulkan_reset(self) ? self->idle : NULL;
    if (!reset || vk->ResetFences(self->config.device, 1, &reset->fence) ||
        vk->BeginCommandBuffer(reset->commands, &begin)) {
        return VULKAN_NEVER_RESET;
    }
    for (const weft_gpu_range *range = ranges; range < ranges + count; range++) {
        if (needs_vulkan_queue(self, range)) {
            vk->CmdResetQueryPool(reset->commands, self->queries,
                                  range->first * self->slots_per_query,
                                  range->count * self->slots_per_query);
        }
    }
    const weft_vk_submit_info submit = {.type = WEFT_VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                        .command_count = 1,
                                        .commands = &reset->commands};
    if (vk->EndCommandBuffer(reset->commands) ||
        vk->QueueSubmit(self->config.queue, 1, &submit, reset->fence)) {
        return VULKAN_NEVER_RESET;
    }
    self->idle = reset->next;
    reset->next = NULL;
    *(self->oldest ? &self->newest->next : &self->oldest) = reset;
    self->newest = reset;
    return reset->number = ++self->resets_submitted;
}

static void reset_vulkan_queries(void *context, const weft_gpu_range *ranges, size_t count) {
    weft_vulkan *self = context;
    uint64_t number = 0;
    for (const weft_gpu_range *range = ranges; range < ranges + count; range++) {
        if (needs_vulkan_queue(self, range)) {
            number = number ? number : reset_in_vulkan_queue(self, ranges, count);
            self->awaited_reset[range->first] = number;
        } else {
            self->vk.ResetQueryPool(self->config.device, self->queries,
                                    range->first * self->slots_per_query,
                                    range->count * self->slots_per_query);
            self->awaited_reset[range->first] = 0;
        }
    }
}

// ---- Reading ---------------------------------------------------------------------------------

// Of a multiview timestamp's slots, the first always holds a time. False after an error.
static bool read_vulkan_slots(const weft_vulkan *self, uint32_t first, uint32_t count,
                              uint64_t *ticks) {
    struct {
        uint64_t ticks, available;
    } slots[VULKAN_SLOTS_PER_READ];
    const uint32_t stride = self->slots_per_query, last = stride - self->config.max_views;
    const size_t size = (size_t)count * stride * sizeof *slots;
    memset(slots, 0, size);
    const int result = self->vk.GetQueryPoolResults(
        self->config.device, self->queries, first * stride, count * stride, size, slots,
        sizeof *slots, WEFT_VK_QUERY_RESULT_64_BIT | WEFT_VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
    for (size_t i = 0; result >= 0 && i < count; i++) {
        if (slots[i * stride].available && slots[i * stride + last].available) {
            ticks[i] = WEFT_MIN(slots[i * stride].ticks, WEFT_GPU_LOST_TICKS);
        }
    }
    return result >= 0;
}

static void read_vulkan_queries(void *context, uint32_t first, uint32_t count, uint64_t *ticks) {
    weft_vulkan *self = context;
    const uint64_t awaited = self->awaited_reset[first];
    if (awaited > self->resets_done) {
        retire_vulkan_resets(self);
    }
    bool lost = self->failed || awaited == VULKAN_NEVER_RESET;
    const uint32_t step = VULKAN_SLOTS_PER_READ / self->slots_per_query;
    for (uint32_t i = 0; !lost && awaited <= self->resets_done && i < count; i += step) {
        lost = !read_vulkan_slots(self, first + i, WEFT_MIN(step, count - i), ticks + i);
    }
    for (uint32_t i = 0; lost && i < count; i++) {
        ticks[i] = WEFT_MIN(ticks[i], WEFT_GPU_LOST_TICKS);
    }
}

static bool read_vulkan_clock(void *context, uint64_t *ticks) {
    const weft_vulkan *self = context;
    const weft_vk_clock_info clock = {.type = WEFT_VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT,
                                      .domain = WEFT_VK_TIME_DOMAIN_DEVICE_EXT};
    uint64_t deviation;
    return !self->vk.GetCalibratedTimestamps(self->config.device, 1, &clock, ticks, &deviation);
}

// ---- Creating and destroying -----------------------------------------------------------------

static void destroy_vulkan_resets(const weft_vulkan *self, weft_vulkan_reset *first) {
    for (weft_vulkan_reset *reset = first, *next; reset; reset = next) {
        next = reset->next;
        self->vk.DestroyFence(self->config.device, reset->fence, NULL);
        weft_gpu_backend_release(reset);
    }
}

// On a lost device, this returns at once.
static void wait_for_vulkan(void *context) {
    const weft_vulkan *self = context;
    self->vk.QueueWaitIdle(self->config.queue);
}

static void destroy_vulkan(void *context) {
    weft_vulkan *self = context;
    if (self->queries) {
        wait_for_vulkan(self);
        self->vk.DestroyQueryPool(self->config.device, self->queries, NULL);
    }
    destroy_vulkan_resets(self, self->oldest);
    destroy_vulkan_resets(self, self->idle);
    if (self->command_pool) {
        self->vk.DestroyCommandPool(self->config.device, self->command_pool, NULL);
    }
    weft_gpu_backend_release(self);
}

static bool load_vulkan_function(const weft_vulkan *self, bool of_device, const char *name,
                                 void *pointer) {
    const weft_vulkan_function_ function =
        of_device ? self->vk.GetDeviceProcAddr(self->config.device, name)
                  : self->config.get_proc(self->config.instance, name);
    memcpy(pointer, &function, sizeof function);
    return function != NULL;
}

#define WEFT_VK_LOAD(of_device, name, suffix) \
    load_vulkan_function(self, of_device, "vk" #name suffix, (void *)&self->vk.name)
#define WEFT_VK_NEED(of_device, name) \
    (WEFT_VK_LOAD(of_device, name, "") || lack_vulkan_function("vk" #name))
// NOLINTBEGIN(bugprone-macro-parentheses): each continues an expression
#define WEFT_VK_NEED_OF_INSTANCE(result, name, parameters) &&WEFT_VK_NEED(false, name)
#define WEFT_VK_NEED_OF_DEVICE(result, name, parameters) &&WEFT_VK_NEED(true, name)
// NOLINTEND(bugprone-macro-parentheses)

static bool lack_vulkan_function(const char *name) {
    return weft_fail("cannot time the GPU: the Vulkan driver has no %s", name);
}

static bool load_vulkan_functions(weft_vulkan *self) {
    const bool has_core = true WEFT_VK_INSTANCE_FUNCTIONS(WEFT_VK_NEED_OF_INSTANCE)
        WEFT_VK_DEVICE_FUNCTIONS(WEFT_VK_NEED_OF_DEVICE);
    return has_core && (!self->config.host_reset || WEFT_VK_LOAD(true, ResetQueryPool, "EXT") ||
                        WEFT_VK_NEED(true, ResetQueryPool));
}

static bool load_vulkan_labels(weft_vulkan *self) {
    return WEFT_VK_LOAD(false, CmdBeginDebugUtilsLabel, "EXT") &&
           WEFT_VK_LOAD(false, CmdEndDebugUtilsLabel, "EXT");
}

// A device has an extension's functions only if it was enabled.
static bool load_vulkan_clock(weft_vulkan *self) {
    uint32_t domains[VULKAN_MOST_DOMAINS], count = VULKAN_MOST_DOMAINS;
    const bool loaded = (WEFT_VK_LOAD(true, GetCalibratedTimestamps, "KHR") &&
                         WEFT_VK_LOAD(false, GetPhysicalDeviceCalibrateableTimeDomains, "KHR")) ||
                        (WEFT_VK_LOAD(true, GetCalibratedTimestamps, "EXT") &&
                         WEFT_VK_LOAD(false, GetPhysicalDeviceCalibrateableTimeDomains, "EXT"));
    if (!loaded || self->vk.GetPhysicalDeviceCalibrateableTimeDomains(self->config.physical_device,
                                                                      &count, domains) < 0) {
        return false;
    }
    while (count && domains[count - 1] != WEFT_VK_TIME_DOMAIN_DEVICE_EXT) {
        count--;
    }
    return count != 0;
}

static bool inspect_vulkan_queue(weft_vulkan *self, weft_gpu_config *out) {
    const weft_vulkan_config *config = &self->config;
    weft_vk_properties device;
    weft_vk_family families[VULKAN_MOST_FAMILIES];
    uint32_t count = VULKAN_MOST_FAMILIES;
    self->vk.GetPhysicalDeviceProperties(config->physical_device, &device);
    self->vk.GetPhysicalDeviceQueueFamilyProperties(config->physical_device, &count, families);
    if (config->queue_family >= count) {
        return weft_fail("queue_family is %u, and %s has %u", config->queue_family,
                         device.device_name, count);
    }
    const weft_vk_family *family = &families[config->queue_family];
    if (!family->timestamp_bits) {
        return weft_fail("cannot time the GPU: queue family %u of %s has no timestamps",
                         config->queue_family, device.device_name);
    }
    self->has_pipelines = family->flags & (WEFT_VK_QUEUE_GRAPHICS_BIT | WEFT_VK_QUEUE_COMPUTE_BIT);
    if (!self->has_pipelines && !config->host_reset) {
        return weft_fail("cannot time the GPU: a queue with neither graphics nor compute needs "
                         "host_reset");
    }
    // lavapipe takes a timestamp only with the next batch of work, unless another follows it.
    self->nudged = device.device_type == WEFT_VK_PHYSICAL_DEVICE_TYPE_CPU;
    self->slots_per_query = config->max_views * (self->nudged ? 2 : 1);
    out->ns_per_tick = device.limits.timestamp_period;
    out->valid_bits = family->timestamp_bits;
    return true;
}

static bool create_vulkan_pools(weft_vulkan *self) {
    const weft_vk_query_pool_info queries = {.type = WEFT_VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                             .query_type = WEFT_VK_QUERY_TYPE_TIMESTAMP,
                                             .query_count =
                                                 self->config.query_count * self->slots_per_query};
    const weft_vk_command_pool_info commands = {
        .type = WEFT_VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = WEFT_VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
        .queue_family = self->config.queue_family};
    weft_vk_handle made = 0;
    int result = self->vk.CreateCommandPool(self->config.device, &commands, NULL, &made);
    if (result == WEFT_VK_SUCCESS) {
        self->command_pool = made;
        result = self->vk.CreateQueryPool(self->config.device, &queries, NULL, &made);
    }
    if (result != WEFT_VK_SUCCESS) {
        return weft_fail("cannot time the GPU: creating %u queries gave VkResult %d",
                         queries.query_count, result);
    }
    self->queries = made;
    return true;
}

static bool complete_vulkan_config(weft_vulkan_config *config) {
    config->max_views = config->max_views ? config->max_views : 1;
    if (!config->get_proc || !config->instance || !config->physical_device || !config->device ||
        !config->queue) {
        weft_fail("weft_vulkan_config needs get_proc, instance, physical_device, device and queue");
        return false;
    }
    if (config->max_views > VULKAN_MOST_VIEWS) {
        return weft_fail("max_views is %u, and must be at most %d", config->max_views,
                         VULKAN_MOST_VIEWS);
    }
    return weft_gpu_check_query_count(&config->query_count);
}

weft_gpu weft_vulkan_create(const weft_vulkan_config *given) {
    weft_vulkan_config config = given ? *given : (weft_vulkan_config){0};
    weft_vulkan *self =
        complete_vulkan_config(&config)
            ? weft_gpu_backend_allocate(sizeof *self + config.query_count * sizeof(uint64_t))
            : NULL;
    if (!self) {
        return (weft_gpu){0};
    }
    self->config = config;
    weft_gpu_config queue = {
        .name = config.name,
        .query_count = config.query_count,
        .context = self,
        .write = write_vulkan_timestamp,
        .submit = reset_vulkan_queries,
        .read = read_vulkan_queries,
        .destroy = destroy_vulkan,
        .wait = wait_for_vulkan,
    };
    bool ready = load_vulkan_functions(self);
    ready = ready && inspect_vulkan_queue(self, &queue);
    ready = ready && create_vulkan_pools(self);
    if (!ready) {
        destroy_vulkan(self);
        return (weft_gpu){0};
    }
    queue.label = config.labels && self->has_pipelines && load_vulkan_labels(self)
                      ? write_vulkan_label
                      : NULL;
    queue.now = load_vulkan_clock(self) ? read_vulkan_clock : NULL;
    return weft_gpu_create(&queue);
}
