// Copies a swapchain's image into the screenshot.
#pragma once

#include "run/vulkan.h"

typedef struct weft_run_readback {
    VkBuffer buffer;
    VkDeviceMemory memory;
    const uint8_t *pixels; // NULL if nothing was recorded
    VkExtent2D size;
    bool is_blue_first;
} weft_run_readback;

// `image` is ready to be presented, before and after.
weft_run_readback weft_run_readback_record(const weft_run_device *device,
                                           const VkSwapchainCreateInfoKHR *swapchain, VkImage image,
                                           VkCommandBuffer commands);
// Always follows it. `has_run` says whether the commands have.
void weft_run_readback_finish(const weft_run_device *device, const weft_run_readback *readback,
                              bool has_run);
