// The Vulkan layer's record of a device, for its three files.
#pragma once

#include "base/os.h"
#include "run/host.h"

#define VK_NO_PROTOTYPES
#include <vulkan/vk_layer.h>
#include <weft/gpu.h>

// clang-format off
#define WEFT_RUN_VULKAN_FUNCTIONS(X) \
    X(AcquireNextImageKHR) X(AllocateCommandBuffers) X(AllocateMemory) X(BeginCommandBuffer) \
    X(BindBufferMemory) X(CmdBeginRenderPass) X(CmdCopyBufferToImage) X(CmdCopyImageToBuffer) \
    X(CmdEndRenderPass) X(CmdPipelineBarrier) X(CmdResetQueryPool) X(CmdWriteTimestamp) \
    X(CreateBuffer) X(CreateCommandPool) X(CreateComputePipelines) X(CreateFence) \
    X(CreateFramebuffer) X(CreateGraphicsPipelines) X(CreateImageView) X(CreateQueryPool) \
    X(CreateRenderPass) X(CreateSemaphore) X(CreateShaderModule) X(CreateSwapchainKHR) \
    X(DestroyBuffer) X(DestroyCommandPool) X(DestroyDevice) X(DestroyFence) X(DestroyFramebuffer) \
    X(DestroyImageView) X(DestroyQueryPool) X(DestroyRenderPass) X(DestroySemaphore) \
    X(DestroySwapchainKHR) X(DeviceWaitIdle) X(EndCommandBuffer) X(FreeMemory) \
    X(GetBufferMemoryRequirements) X(GetDeviceQueue) X(GetDeviceQueue2) X(GetQueryPoolResults) \
    X(GetSwapchainImagesKHR) X(MapMemory) X(QueuePresentKHR) X(QueueSubmit) X(QueueSubmit2) \
    X(QueueSubmit2KHR) X(QueueWaitIdle) X(ResetFences) X(WaitForFences)
// clang-format on

// The next layer's, or the driver's.
typedef struct weft_run_vulkan_functions {
#define WEFT_RUN_DECLARE(name) PFN_vk##name name;
    WEFT_RUN_VULKAN_FUNCTIONS(WEFT_RUN_DECLARE)
#undef WEFT_RUN_DECLARE
} weft_run_vulkan_functions;

enum { WEFT_RUN_MOST_QUEUES = 64 };

typedef struct weft_run_queue {
    _Atomic(VkQueue) handle;
    uint32_t family;
    VkQueueFamilyProperties properties;
    struct weft_run_timer *timer; // NULL until it is timed
    bool was_tried;
} weft_run_queue;

typedef struct weft_run_device {
    struct weft_run_device *next;
    VkDevice handle;
    VkInstance instance;
    VkPhysicalDevice physical;
    PFN_vkGetInstanceProcAddr get_instance_proc;
    PFN_vkGetDeviceProcAddr get_proc;
    PFN_vkSetDeviceLoaderData adopt; // for each command buffer that the layer makes
    weft_run_vulkan_functions vk;
    weft_run_queue queues[WEFT_RUN_MOST_QUEUES];
    weft_mutex lock; // for adding a queue, and for the list below
    struct weft_run_swapchain *swapchains;
} weft_run_device;

#define WEFT_RUN_INSTANCE_FUNCTION(device, name) \
    ((PFN_vk##name)(device)->get_instance_proc((device)->instance, "vk" #name))

// The device of a VkDevice, a VkQueue or a VkCommandBuffer.
weft_run_device *weft_run_device_of(const void *object);
// NULL for one past the limit.
weft_run_queue *weft_run_queue_of(weft_run_device *device, VkQueue handle);
bool weft_run_allocate_commands(const weft_run_device *device, VkCommandPool pool,
                                VkCommandBuffer *out);

// ---- vulkan_present_linux.c --------------------------------------------------------------------

VkResult weft_run_CreateSwapchainKHR(VkDevice handle, const VkSwapchainCreateInfoKHR *info,
                                     const VkAllocationCallbacks *allocator, VkSwapchainKHR *out);
void weft_run_DestroySwapchainKHR(VkDevice handle, VkSwapchainKHR swapchain,
                                  const VkAllocationCallbacks *allocator);
VkResult weft_run_QueuePresentKHR(VkQueue handle, const VkPresentInfoKHR *info);

// ---- vulkan_timing_linux.c ---------------------------------------------------------------------

VkResult weft_run_QueueSubmit(VkQueue handle, uint32_t count, const VkSubmitInfo *batches,
                              VkFence fence);
VkResult weft_run_QueueSubmit2(VkQueue handle, uint32_t count, const VkSubmitInfo2 *batches,
                               VkFence fence);
// A weft_run_resumer for the weft_run_queue that presented.
void weft_run_timing_resume(void *queue, bool is_last);
// It waits for the queue.
void weft_run_timing_stop(weft_run_queue *queue);
