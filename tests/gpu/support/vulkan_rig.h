// A real Vulkan device under validation and sync validation, with an image to keep it busy.
#pragma once

#include <weft/vulkan.h>

#include <vulkan/vulkan.h>

enum { RIG_POOLS = 5, RIG_VIEWS = 2 };

typedef struct vulkan_rig {
    VkInstance instance;
    VkDebugUtilsMessengerEXT messenger;
    VkPhysicalDevice physical_device;
    VkDevice device;
    VkQueue queue;
    uint32_t family;
    bool software, calibrated;
    VkCommandPool pools[RIG_POOLS]; // one for each thread that records
    VkImage image;
    VkDeviceMemory memory;
    VkImageView view;
    VkRenderPass pass; // multiview
    VkFramebuffer framebuffer;
    VkSemaphore gate; // a timeline
    _Atomic int complaints;
    bool quiet; // complaints are counted and not printed
} vulkan_rig;
extern vulkan_rig rig;

// Skips or fails the test if there is no fit device.
void rig_open(bool with_calibration);
// Fails the test if validation has complained of anything.
void rig_close(void);
weft_vulkan_config rig_config(void);

VkCommandBuffer rig_begin(int pool, VkCommandBufferUsageFlags usage);
// A secondary buffer for use inside the rig's render pass.
VkCommandBuffer rig_begin_secondary(int pool);
// One of any use, inside the pass or outside.
VkCommandBuffer rig_begin_secondary_for(int pool, VkCommandBufferUsageFlags usage);
void rig_begin_pass(VkCommandBuffer commands, VkSubpassContents contents);
void rig_work(VkCommandBuffer commands, int units);
// The GPU starts on it once the gate has been opened as far as `after`.
void rig_submit(VkCommandBuffer commands, uint64_t after);
void rig_open_gate(uint64_t value);
void rig_wait(void);
