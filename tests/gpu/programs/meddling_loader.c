// Stands in for libvulkan.so.1 and passes calls on to the one at REAL_LOADER. It prints each
// swapchain that is made, and loses the device after LOSE_AFTER submits if that is set.
#define VK_NO_PROTOTYPES
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

static PFN_vkQueueSubmit real_submit;
static PFN_vkCreateSwapchainKHR real_create_swapchain;

static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *submits, VkFence fence) {
    static long submitted;
    const char *limit = getenv("LOSE_AFTER");
    return limit && ++submitted > strtol(limit, NULL, 10)
               ? VK_ERROR_DEVICE_LOST
               : real_submit(queue, count, submits, fence);
}

static VkResult create_swapchain(VkDevice device, const VkSwapchainCreateInfoKHR *info,
                                 const VkAllocationCallbacks *allocator, VkSwapchainKHR *out) {
    printf("swapchain %ux%u %s\n", info->imageExtent.width, info->imageExtent.height,
           info->presentMode == VK_PRESENT_MODE_FIFO_KHR ? "waits" : "does not wait");
    fflush(stdout);
    return real_create_swapchain(device, info, allocator, out);
}

PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *name) {
    static PFN_vkGetInstanceProcAddr real;
    real = real ? real : dlsym(dlopen(getenv("REAL_LOADER"), RTLD_NOW | RTLD_DEEPBIND), __func__);
    const PFN_vkVoidFunction function = real(instance, name);
    if (strcmp(name, "vkQueueSubmit") == 0) {
        real_submit = (PFN_vkQueueSubmit)function;
        return (PFN_vkVoidFunction)submit;
    }
    if (strcmp(name, "vkCreateSwapchainKHR") == 0) {
        real_create_swapchain = (PFN_vkCreateSwapchainKHR)function;
        return (PFN_vkVoidFunction)create_swapchain;
    }
    return function;
}
