// The little of Vulkan that Weft uses, so that it builds without Vulkan's headers.
// A test compares it with them.
#pragma once

#include <weft/vulkan.h>

enum {
    WEFT_VK_SUCCESS = 0,
    WEFT_VK_STRUCTURE_TYPE_SUBMIT_INFO = 4,
    WEFT_VK_STRUCTURE_TYPE_FENCE_CREATE_INFO = 8,
    WEFT_VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO = 11,
    WEFT_VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO = 39,
    WEFT_VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO = 40,
    WEFT_VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO = 42,
    WEFT_VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT = 1000128002,
    WEFT_VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT = 1000184000,
    WEFT_VK_PHYSICAL_DEVICE_TYPE_CPU = 4,
    WEFT_VK_QUEUE_GRAPHICS_BIT = 1,
    WEFT_VK_QUEUE_COMPUTE_BIT = 2,
    WEFT_VK_QUERY_TYPE_TIMESTAMP = 2,
    WEFT_VK_QUERY_RESULT_64_BIT = 1,
    WEFT_VK_QUERY_RESULT_WITH_AVAILABILITY_BIT = 4,
    WEFT_VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT = 0x2000,
    WEFT_VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT = 2,
    WEFT_VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT = 1,
    WEFT_VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT = 2,
    WEFT_VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT = 4,
    WEFT_VK_TIME_DOMAIN_DEVICE_EXT = 0,
};

typedef struct VkPhysicalDevice_T *weft_vk_physical_device;
typedef struct VkDevice_T *weft_vk_device;
typedef struct VkQueue_T *weft_vk_queue;
typedef struct VkCommandBuffer_T *weft_vk_commands;
typedef uint64_t weft_vk_handle; // a query pool, command pool or fence

// Each structure but these two starts with its type and a pointer to an extension.
typedef struct weft_vk_properties {
    uint32_t versions_and_ids[4];
    uint32_t device_type;
    char device_name[256];
    uint8_t cache_id[16];
    struct {
        uint32_t first[11];
        uint64_t sizes[2];
        uint32_t counts[60];
        size_t map_alignment;
        uint64_t offset_alignments[3];
        uint32_t samples[22];
        float timestamp_period;
        uint32_t last[13];
        uint64_t copy_alignments[3];
    } limits;
    uint32_t sparse[5];
} weft_vk_properties;

typedef struct weft_vk_family {
    uint32_t flags, queue_count, timestamp_bits, granularity[3];
} weft_vk_family;

typedef struct weft_vk_query_pool_info {
    uint32_t type;
    const void *next;
    uint32_t flags, query_type, query_count, statistics;
} weft_vk_query_pool_info;

typedef struct weft_vk_command_pool_info {
    uint32_t type;
    const void *next;
    uint32_t flags, queue_family;
} weft_vk_command_pool_info;

typedef struct weft_vk_allocate_info {
    uint32_t type;
    const void *next;
    weft_vk_handle pool;
    uint32_t level, count;
} weft_vk_allocate_info;

typedef struct weft_vk_begin_info {
    uint32_t type;
    const void *next;
    uint32_t flags;
    const void *inheritance;
} weft_vk_begin_info;

typedef struct weft_vk_fence_info {
    uint32_t type;
    const void *next;
    uint32_t flags;
} weft_vk_fence_info;

typedef struct weft_vk_submit_info {
    uint32_t type;
    const void *next;
    uint32_t wait_count;
    const void *waits, *wait_stages;
    uint32_t command_count;
    const weft_vk_commands *commands;
    uint32_t signal_count;
    const void *signals;
} weft_vk_submit_info;

typedef struct weft_vk_label {
    uint32_t type;
    const void *next;
    const char *name;
    float color[4];
} weft_vk_label;

typedef struct weft_vk_clock_info {
    uint32_t type;
    const void *next;
    uint32_t domain;
} weft_vk_clock_info;

// clang-format off
#define WEFT_VK_INSTANCE_FUNCTIONS(X) \
    X(weft_vulkan_function_, GetDeviceProcAddr, (weft_vk_device, const char *)) \
    X(void, GetPhysicalDeviceProperties, (weft_vk_physical_device, weft_vk_properties *)) \
    X(void, GetPhysicalDeviceQueueFamilyProperties, (weft_vk_physical_device, uint32_t *, weft_vk_family *))

#define WEFT_VK_DEVICE_FUNCTIONS(X) \
    X(int, CreateQueryPool, (weft_vk_device, const weft_vk_query_pool_info *, const void *, weft_vk_handle *)) \
    X(void, DestroyQueryPool, (weft_vk_device, weft_vk_handle, const void *)) \
    X(int, GetQueryPoolResults, (weft_vk_device, weft_vk_handle, uint32_t, uint32_t, size_t, void *, uint64_t, uint32_t)) \
    X(void, CmdWriteTimestamp, (weft_vk_commands, uint32_t, weft_vk_handle, uint32_t)) \
    X(void, CmdResetQueryPool, (weft_vk_commands, weft_vk_handle, uint32_t, uint32_t)) \
    X(int, CreateCommandPool, (weft_vk_device, const weft_vk_command_pool_info *, const void *, weft_vk_handle *)) \
    X(void, DestroyCommandPool, (weft_vk_device, weft_vk_handle, const void *)) \
    X(int, AllocateCommandBuffers, (weft_vk_device, const weft_vk_allocate_info *, weft_vk_commands *)) \
    X(int, BeginCommandBuffer, (weft_vk_commands, const weft_vk_begin_info *)) \
    X(int, EndCommandBuffer, (weft_vk_commands)) \
    X(int, CreateFence, (weft_vk_device, const weft_vk_fence_info *, const void *, weft_vk_handle *)) \
    X(void, DestroyFence, (weft_vk_device, weft_vk_handle, const void *)) \
    X(int, GetFenceStatus, (weft_vk_device, weft_vk_handle)) \
    X(int, ResetFences, (weft_vk_device, uint32_t, const weft_vk_handle *)) \
    X(int, QueueSubmit, (weft_vk_queue, uint32_t, const weft_vk_submit_info *, weft_vk_handle)) \
    X(int, QueueWaitIdle, (weft_vk_queue))

// Each has more than one name, or comes with an extension.
#define WEFT_VK_OPTIONAL_FUNCTIONS(X) \
    X(void, ResetQueryPool, (weft_vk_device, weft_vk_handle, uint32_t, uint32_t)) \
    X(int, GetPhysicalDeviceCalibrateableTimeDomains, (weft_vk_physical_device, uint32_t *, uint32_t *)) \
    X(int, GetCalibratedTimestamps, (weft_vk_device, uint32_t, const weft_vk_clock_info *, uint64_t *, uint64_t *)) \
    X(void, CmdBeginDebugUtilsLabel, (weft_vk_commands, const weft_vk_label *)) \
    X(void, CmdEndDebugUtilsLabel, (weft_vk_commands))
// clang-format on

// NOLINTNEXTLINE(bugprone-macro-parentheses): these are parts of a declaration
#define WEFT_VK_DECLARE(result, name, parameters) result(WEFT_VULKAN_CALL_ *name) parameters;

typedef struct weft_vk_functions {
    WEFT_VK_INSTANCE_FUNCTIONS(WEFT_VK_DECLARE)
    WEFT_VK_DEVICE_FUNCTIONS(WEFT_VK_DECLARE)
    WEFT_VK_OPTIONAL_FUNCTIONS(WEFT_VK_DECLARE)
} weft_vk_functions;
