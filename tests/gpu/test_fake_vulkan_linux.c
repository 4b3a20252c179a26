// The Vulkan back end against a fake driver, for what a software one cannot show. The fake uses
// Vulkan's own headers, and fails the test on a call that breaks the rules for queries.
#include "tests/profiler/support/scripted.h"

#include <weft/vulkan.h>

#include <string.h>
#include <vulkan/vulkan.h>

enum { SLOTS = 1024, BUFFERS = 128, COMMANDS = 16, SUBMITS = 256 };

typedef struct command {
    bool resets;
    uint32_t first, count;
} command;

struct VkCommandBuffer_T {
    command commands[COMMANDS];
    uint32_t count, views;
};

struct VkFence_T {
    bool signalled;
};

typedef struct fake_settings {
    uint32_t bits;
    float period;
    VkQueueFlags flags;
    uint64_t ticks;
    const char *clock_suffix, *missing;
    bool fails_pool, fails_submit;
} fake_settings;

static struct {
    fake_settings is;
    bool lost;
    enum { UNDEFINED, RESET, AVAILABLE } states[SLOTS];
    uint64_t values[SLOTS];
    struct VkCommandBuffer_T buffers[BUFFERS];
    struct VkFence_T fences[BUFFERS];
    struct {
        VkCommandBuffer commands;
        VkFence fence;
    } submits[SUBMITS];
    uint32_t buffer_count, fence_count, submitted, run, slot_count;
    int live_objects, labels;
} fake;

static weft_gpu gpu;

// Each timestamp takes 100 ticks.
static void run_queue(uint32_t submits) {
    for (; submits && fake.run < fake.submitted; submits--, fake.run++) {
        VkCommandBuffer buffer = fake.submits[fake.run].commands;
        for (const command *step = buffer->commands; step < buffer->commands + buffer->count;
             step++) {
            fake.is.ticks += step->resets ? 0 : 100;
            for (uint32_t slot = step->first; slot < step->first + step->count; slot++) {
                assert_true(slot < fake.slot_count && (step->resets || fake.states[slot] == RESET));
                fake.states[slot] = step->resets ? RESET : AVAILABLE;
                fake.values[slot] =
                    slot == step->first ? fake.is.ticks & UINT64_MAX >> (64 - fake.is.bits) : 0;
            }
        }
        if (fake.submits[fake.run].fence) {
            fake.submits[fake.run].fence->signalled = true;
        }
    }
}

// NOLINTBEGIN(misc-unused-parameters)
#pragma GCC diagnostic ignored "-Wunused-parameter"

static void get_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties *out) {
    *out = (VkPhysicalDeviceProperties){.deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU,
                                        .deviceName = "Fake Card",
                                        .limits.timestampPeriod = fake.is.period};
}

static void get_families(VkPhysicalDevice device, uint32_t *count, VkQueueFamilyProperties *out) {
    *count = 2;
    out[0] = (VkQueueFamilyProperties){.queueFlags = VK_QUEUE_GRAPHICS_BIT};
    out[1] = (VkQueueFamilyProperties){fake.is.flags, 1, .timestampValidBits = fake.is.bits};
}

static VkResult get_domains(VkPhysicalDevice device, uint32_t *count, VkTimeDomainEXT *out) {
    *count = 2;
    out[0] = VK_TIME_DOMAIN_DEVICE_EXT;
    out[1] = VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT;
    return VK_SUCCESS;
}

static VkResult get_clock(VkDevice device, uint32_t count, const VkCalibratedTimestampInfoEXT *info,
                          uint64_t *ticks, uint64_t *deviation) {
    assert_int_equal(info->sType, VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT);
    *ticks = fake.is.ticks & UINT64_MAX >> (64 - fake.is.bits);
    *deviation = 1;
    return VK_SUCCESS;
}

static VkResult create_queries(VkDevice device, const VkQueryPoolCreateInfo *info,
                               const void *allocator, VkQueryPool *out) {
    assert_true(info->queryType == VK_QUERY_TYPE_TIMESTAMP && info->queryCount <= SLOTS);
    fake.slot_count = info->queryCount;
    fake.live_objects += !fake.is.fails_pool;
    *out = (VkQueryPool)fake.states;
    return fake.is.fails_pool ? VK_ERROR_OUT_OF_DEVICE_MEMORY : VK_SUCCESS;
}

static VkResult create_pool(VkDevice device, const VkCommandPoolCreateInfo *info,
                            const void *allocator, VkCommandPool *out) {
    assert_int_equal(info->queueFamilyIndex, 1);
    fake.live_objects++;
    *out = (VkCommandPool)fake.buffers;
    return VK_SUCCESS;
}

static VkResult create_fence(VkDevice device, const void *info, const void *allocator,
                             VkFence *out) {
    fake.live_objects++;
    *out = &fake.fences[fake.fence_count++];
    return VK_SUCCESS;
}

static void destroy_object(VkDevice device, void *object, const void *allocator) {
    assert_true(fake.run == fake.submitted || fake.lost);
    fake.live_objects--;
}

static VkResult get_results(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count,
                            size_t size, uint64_t (*out)[2], uint64_t stride, uint32_t flags) {
    assert_int_equal(flags, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
    assert_true(stride == sizeof *out && size >= count * stride);
    VkResult result = VK_SUCCESS;
    for (uint32_t i = 0; i < count; i++) {
        assert_int_not_equal(fake.states[first + i], UNDEFINED);
        out[i][0] = fake.values[first + i];
        out[i][1] = fake.states[first + i] == AVAILABLE;
        result = out[i][1] ? result : VK_NOT_READY;
    }
    return fake.lost ? VK_ERROR_DEVICE_LOST : result;
}

static void reset_on_host(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count) {
    for (uint32_t i = fake.run; i < fake.submitted && !fake.lost; i++) {
        VkCommandBuffer pending = fake.submits[i].commands;
        for (uint32_t j = 0; j < pending->count; j++) {
            assert_true(pending->commands[j].first - first >= count);
        }
    }
    while (count--) {
        fake.states[first++] = RESET;
    }
}

static void write_timestamp(VkCommandBuffer buffer, uint32_t stage, VkQueryPool pool,
                            uint32_t slot) {
    buffer->commands[buffer->count++] = (command){false, slot, buffer->views};
}

static void reset_in_queue(VkCommandBuffer buffer, VkQueryPool pool, uint32_t first,
                           uint32_t count) {
    assert_true(fake.is.flags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT));
    buffer->commands[buffer->count++] = (command){true, first, count};
}

static VkResult allocate_buffer(VkDevice device, const void *info, VkCommandBuffer *out) {
    assert_true(fake.buffer_count < BUFFERS);
    *out = &fake.buffers[fake.buffer_count++];
    return VK_SUCCESS;
}

static VkResult begin_buffer(VkCommandBuffer buffer, const void *info) {
    for (uint32_t i = fake.run; i < fake.submitted; i++) {
        assert_ptr_not_equal(fake.submits[i].commands, buffer);
    }
    buffer->count = 0;
    return VK_SUCCESS;
}

static VkResult end_buffer(VkCommandBuffer buffer) {
    return VK_SUCCESS;
}

static VkResult get_fence(VkDevice device, VkFence fence) {
    return fake.lost ? VK_ERROR_DEVICE_LOST : fence->signalled ? VK_SUCCESS : VK_NOT_READY;
}

static VkResult reset_fence(VkDevice device, uint32_t count, const VkFence *fence) {
    (*fence)->signalled = false;
    return VK_SUCCESS;
}

static VkResult submit_buffer(VkQueue queue, uint32_t count, const VkSubmitInfo *info,
                              VkFence fence) {
    if (fake.lost || fake.is.fails_submit) {
        return fake.lost ? VK_ERROR_DEVICE_LOST : VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    fake.submits[fake.submitted].commands = info->pCommandBuffers[0];
    fake.submits[fake.submitted++].fence = fence;
    return VK_SUCCESS;
}

static VkResult wait_idle(VkQueue queue) {
    run_queue(fake.lost ? 0 : SUBMITS);
    return fake.lost ? VK_ERROR_DEVICE_LOST : VK_SUCCESS;
}

static void begin_label(VkCommandBuffer buffer, const VkDebugUtilsLabelEXT *label) {
    assert_string_equal(label->pLabelName, "pass");
    fake.labels += 10;
}

static void end_label(VkCommandBuffer buffer) {
    fake.labels++;
}

static PFN_vkVoidFunction get_proc(VkInstance instance, const char *name) {
    const char *suffix = name + strlen(name) - 3;
    if (strstr(name, "Calibrate") && fake.is.clock_suffix &&
        !strcmp(suffix, fake.is.clock_suffix)) {
        return strstr(name, "Domains") ? (PFN_vkVoidFunction)get_domains
                                       : (PFN_vkVoidFunction)get_clock;
    }
    const struct {
        const char *name;
        void *function;
    } functions[] = {
        {"vkGetDeviceProcAddr", get_proc},
        {"vkGetPhysicalDeviceProperties", get_properties},
        {"vkGetPhysicalDeviceQueueFamilyProperties", get_families},
        {"vkCreateQueryPool", create_queries},
        {"vkDestroyQueryPool", destroy_object},
        {"vkGetQueryPoolResults", get_results},
        {"vkResetQueryPool", reset_on_host},
        {"vkCmdWriteTimestamp", write_timestamp},
        {"vkCmdResetQueryPool", reset_in_queue},
        {"vkCreateCommandPool", create_pool},
        {"vkDestroyCommandPool", destroy_object},
        {"vkAllocateCommandBuffers", allocate_buffer},
        {"vkBeginCommandBuffer", begin_buffer},
        {"vkEndCommandBuffer", end_buffer},
        {"vkCreateFence", create_fence},
        {"vkDestroyFence", destroy_object},
        {"vkGetFenceStatus", get_fence},
        {"vkResetFences", reset_fence},
        {"vkQueueSubmit", submit_buffer},
        {"vkQueueWaitIdle", wait_idle},
        {"vkCmdBeginDebugUtilsLabelEXT", begin_label},
        {"vkCmdEndDebugUtilsLabelEXT", end_label},
    };
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        if (!strcmp(name, functions[i].name) &&
            !(fake.is.missing && !strcmp(name, fake.is.missing))) {
            return (PFN_vkVoidFunction)functions[i].function;
        }
    }
    return NULL;
}
// NOLINTEND(misc-unused-parameters)

static const fake_settings usual = {64, 1, VK_QUEUE_GRAPHICS_BIT, .clock_suffix = "EXT"};

static weft_gpu start(fake_settings settings, weft_vulkan_config config) {
    memset(&fake, 0, sizeof fake);
    fake.is = settings;
    config.name = "Queue";
    config.get_proc = get_proc;
    config.instance = (VkInstance)&fake;
    config.physical_device = (VkPhysicalDevice)&fake;
    config.device = (VkDevice)&fake;
    config.queue = (VkQueue)&fake;
    config.queue_family = config.queue_family ? config.queue_family : 1;
    config.query_count = config.query_count ? config.query_count : 32;
    return gpu = weft_vulkan_create(&config);
}

static void stop(void) {
    weft_gpu_destroy(gpu);
    assert_int_equal(fake.live_objects, 0);
}

typedef struct timed_commands {
    VkCommandBuffer commands;
    weft_gpu_list list;
} timed_commands;

static timed_commands record(uint32_t views) {
    timed_commands timed;
    allocate_buffer(NULL, NULL, &timed.commands);
    timed.commands->views = views;
    timed.list = weft_gpu_list_open(gpu, timed.commands);
    WEFT_GPU_ZONE(timed.list, "gpu", "pass");
    return timed;
}

static void submit(timed_commands timed) {
    weft_gpu_submit(&timed.list, 1);
    submit_buffer(NULL, 1, &(VkSubmitInfo){.pCommandBuffers = &timed.commands}, NULL);
}

static void submit_once(uint32_t views) {
    const timed_commands timed = record(views);
    submit(timed);
    weft_gpu_list_close(timed.list);
}

static void end_frame_at(int64_t ns) {
    at(ns);
    weft_frame();
    weft_gpu_poll(gpu);
}

static void the_familys_bits_and_the_devices_period_apply(void **state) {
    (void)state;
    start((fake_settings){36, 52.5F, VK_QUEUE_COMPUTE_BIT, ((uint64_t)1 << 36) - 150,
                          .clock_suffix = "KHR"},
          (weft_vulkan_config){.labels = true});
    submit_once(1);
    run_queue(SUBMITS);
    end_frame_at(20000);
    assert_string_equal(frame_text(0), "Queue:0 pass 5250-10500;");
    assert_int_equal(fake.labels, 11);
    stop();
}

static void with_no_calibration_the_first_zone_begins_at_its_submit(void **state) {
    (void)state;
    start((fake_settings){64, 1, VK_QUEUE_GRAPHICS_BIT, .ticks = 987654}, (weft_vulkan_config){0});
    at(300);
    submit_once(1);
    run_queue(SUBMITS);
    end_frame_at(1000);
    assert_string_equal(frame_text(0), "Queue:0 pass 300-400;");
    assert_int_equal(fake.labels, 0);
    stop();
}

static void a_reset_that_has_not_run_does_not_let_old_results_through(void **state) {
    (void)state;
    start(usual, (weft_vulkan_config){0});
    const timed_commands timed = record(1);
    submit(timed);
    run_queue(SUBMITS);
    end_frame_at(1000);
    submit(timed);
    end_frame_at(2000);
    assert_string_equal(frame_text(0), "");
    run_queue(1);
    end_frame_at(3000);
    fake.is.ticks = 3000;
    run_queue(1);
    end_frame_at(4000);
    assert_string_equal(frame_text(2), "Queue:0 pass 3100-3200;");
    assert_int_equal(fake.fence_count, 1);
    stop();
}

static void the_host_never_resets_a_query_that_is_still_in_the_queue(void **state) {
    (void)state;
    start(usual, (weft_vulkan_config){.host_reset = true});
    const timed_commands timed = record(1);
    submit(timed);
    assert_int_equal(fake.submitted, 1);
    submit(timed);
    run_queue(1);
    end_frame_at(1000);
    run_queue(SUBMITS);
    end_frame_at(2000);
    assert_string_equal(frame_text(1), "Queue:0 pass 300-400;");
    assert_int_equal(problem_count("gpu_result_lost", "pass"), 1);
    stop();
}

static void each_view_has_a_slot_of_its_own(void **state) {
    (void)state;
    for (uint32_t views = 2; views <= 32; views *= 4) {
        start(usual, (weft_vulkan_config){.host_reset = views == 8, .max_views = views});
        submit_once(views);
        submit_once(1);
        run_queue(SUBMITS);
        end_frame_at(0);
        assert_string_equal(frame_text(0), "Queue:0 pass 100-200;Queue:0 pass 300-400;");
        stop();
    }
}

static void a_transfer_queue_is_timed_with_host_reset_alone(void **state) {
    (void)state;
    const fake_settings transfer = {64, 1, VK_QUEUE_TRANSFER_BIT, .clock_suffix = "EXT"};
    assert_int_equal(start(transfer, (weft_vulkan_config){0}).id, 0);
    assert_non_null(strstr(weft_last_error(), "needs host_reset"));
    start(transfer, (weft_vulkan_config){.host_reset = true});
    submit_once(1);
    run_queue(SUBMITS);
    end_frame_at(1000);
    assert_string_equal(frame_text(0), "Queue:0 pass 100-200;");
    stop();
}

static void a_lost_device_loses_its_zones_at_once_and_can_be_unbound(void **state) {
    (void)state;
    for (uint64_t host_reset = 0; host_reset < 2; host_reset++) {
        start(usual, (weft_vulkan_config){.host_reset = host_reset});
        submit_once(1);
        fake.lost = true;
        submit_once(1);
        end_frame_at(1000);
        assert_int_equal(problem_count("gpu_result_lost", "pass"), 2 * (host_reset + 1));
        stop();
    }
}

static void a_failed_submit_loses_only_its_own_zones(void **state) {
    (void)state;
    start(usual, (weft_vulkan_config){0});
    fake.is.fails_submit = true;
    submit_once(1);
    fake.is.fails_submit = false;
    submit_once(1);
    run_queue(SUBMITS);
    end_frame_at(1000);
    assert_string_equal(frame_text(0), "Queue:0 pass 100-200;");
    assert_int_equal(problem_count("gpu_result_lost", "pass"), 1);
    stop();
}

static void assert_refused(fake_settings settings, weft_vulkan_config config, const char *cause) {
    assert_int_equal(start(settings, config).id, 0);
    assert_non_null(strstr(weft_last_error(), cause));
    assert_int_equal(fake.live_objects, 0);
}

static void a_queue_that_cannot_time_says_why(void **state) {
    (void)state;
    const weft_vulkan_config plain = {0};
    assert_refused((fake_settings){0}, plain, "queue family 1 of Fake Card has no timestamps");
    assert_refused((fake_settings){.missing = "vkQueueSubmit"}, plain, "has no vkQueueSubmit");
    assert_refused((fake_settings){.missing = "vkResetQueryPool"},
                   (weft_vulkan_config){.host_reset = true}, "has no vkResetQueryPool");
    assert_refused((fake_settings){64, 1, VK_QUEUE_GRAPHICS_BIT, .fails_pool = true}, plain,
                   "creating 32 queries gave VkResult -2");
    assert_refused(usual, (weft_vulkan_config){.queue_family = 2}, "Fake Card has 2");
    assert_refused(usual, (weft_vulkan_config){.max_views = 33}, "max_views is 33");
    assert_int_equal(weft_vulkan_create(NULL).id, 0);
    assert_non_null(strstr(weft_last_error(), "needs get_proc"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPTED_TEST(the_familys_bits_and_the_devices_period_apply),
        SCRIPTED_TEST(with_no_calibration_the_first_zone_begins_at_its_submit),
        SCRIPTED_TEST(a_reset_that_has_not_run_does_not_let_old_results_through),
        SCRIPTED_TEST(the_host_never_resets_a_query_that_is_still_in_the_queue),
        SCRIPTED_TEST(each_view_has_a_slot_of_its_own),
        SCRIPTED_TEST(a_transfer_queue_is_timed_with_host_reset_alone),
        SCRIPTED_TEST(a_lost_device_loses_its_zones_at_once_and_can_be_unbound),
        SCRIPTED_TEST(a_failed_submit_loses_only_its_own_zones),
        SCRIPTED_TEST(a_queue_that_cannot_time_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
