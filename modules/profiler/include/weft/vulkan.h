// GPU zones on Vulkan 1.0 and later. Make one weft_gpu for each queue, and open a list for each
// VkCommandBuffer. This header needs none of Vulkan's.
//
// Every submit of a buffer with zones must follow weft_gpu_submit, which resets their queries. That
// call and weft_gpu_destroy use the queue, so synchronise them as you do vkQueueSubmit. Destroying
// waits for the queue to be idle. After it or weft_shutdown, record such buffers afresh.
#ifndef WEFT_VULKAN_H
#define WEFT_VULKAN_H

#include "gpu.h"

WEFT_C_BEGIN_

#ifdef _WIN32
#define WEFT_VULKAN_CALL_ __stdcall
#else
#define WEFT_VULKAN_CALL_
#endif

struct VkInstance_T;
typedef void(WEFT_VULKAN_CALL_ *weft_vulkan_function_)(void);

// A zero field means its default.
typedef struct weft_vulkan_config {
    const char *name; // the lane's
    // vkGetInstanceProcAddr. It and the next five are required.
    weft_vulkan_function_(WEFT_VULKAN_CALL_ *get_proc)(struct VkInstance_T *instance,
                                                       const char *function);
    struct VkInstance_T *instance;
    struct VkPhysicalDevice_T *physical_device;
    struct VkDevice_T *device;
    struct VkQueue_T *queue;
    uint32_t queue_family;
    uint32_t query_count; // as in weft_gpu_config
    bool labels;          // a debug label around each zone; the instance has VK_EXT_debug_utils
    // The device has hostQueryReset enabled. Without it, Weft submits its resets to the queue.
    bool host_reset;
    uint32_t max_views; // 1; the most views of any render pass that has zones inside it
} weft_vulkan_config;

// Needs weft_init. Uses calibrated timestamps if the device has either extension enabled.
// On failure, as when the queue has no timestamps, the handle is zeroed; see weft_last_error.
WEFT_API weft_gpu weft_vulkan_create(const weft_vulkan_config *config);

// As weft_gpu_list_open, just after vkBeginCommandBuffer and with the flags that it was given. It
// keeps a buffer valid that runs more than once in a submit, as SIMULTANEOUS_USE allows. Such a
// buffer resets its own queries, and has room for 32 zones; one that continues a render pass
// cannot, so its zones count as dropped.
WEFT_API weft_gpu_list weft_vulkan_list_open(weft_gpu gpu, void *commands, uint32_t usage);

WEFT_C_END_

#if !WEFT_ENABLED
#define weft_vulkan_create(...) WEFT_SKIP_AS_(gpu, weft_vulkan_create(__VA_ARGS__))
#define weft_vulkan_list_open(...) WEFT_SKIP_AS_(gpu_list, weft_vulkan_list_open(__VA_ARGS__))
#endif

#endif
