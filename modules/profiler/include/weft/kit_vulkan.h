// Draws the kit with Vulkan 1.0 or later, inside a render pass or dynamic rendering of the host's.
// It uses no queue, feature or extension. This header needs none of Vulkan's.
#ifndef WEFT_KIT_VULKAN_H
#define WEFT_KIT_VULKAN_H

#include "kit.h"
#include "vulkan.h"

WEFT_C_BEGIN_

struct VkCommandBuffer_T;
struct VkDevice_T;
typedef struct weft_kit_vulkan weft_kit_vulkan;

// A zero field means its default. The pass has one colour attachment and one view.
typedef struct weft_kit_vulkan_config {
    // vkGetInstanceProcAddr. It and the next four are required.
    weft_vulkan_function_(WEFT_VULKAN_CALL_ *get_proc)(struct VkInstance_T *instance,
                                                       const char *function);
    struct VkInstance_T *instance;
    struct VkPhysicalDevice_T *physical_device;
    struct VkDevice_T *device;
    uint32_t color_format; // a VkFormat
    // A VkRenderPass that is compatible with those drawn in. Without one, rendering is dynamic.
#if UINTPTR_MAX > 0xffffffffu
    struct VkRenderPass_T *render_pass;
#else
    uint64_t render_pass;
#endif
    uint32_t subpass;
    uint32_t depth_format, stencil_format; // of dynamic rendering's attachments, if it has them
    uint32_t samples;                      // 1
    uint32_t frames_in_flight;             // 8; a draw reuses the memory of this many draws ago
    // vkGetDeviceProcAddr, for a layer. By default `get_proc` finds it.
    weft_vulkan_function_(WEFT_VULKAN_CALL_ *get_device_proc)(struct VkDevice_T *device,
                                                              const char *function);
} weft_kit_vulkan_config;

// Returns NULL on failure; see weft_last_error. The other functions take NULL. A resize needs no
// call. For another device or format, destroy it and create another: the kit keeps its state.
WEFT_API weft_kit_vulkan *weft_kit_vulkan_create(weft_kit *kit,
                                                 const weft_kit_vulkan_config *config);
// The device must be idle or lost, and not yet destroyed. It may follow weft_kit_destroy.
WEFT_API void weft_kit_vulkan_destroy(weft_kit_vulkan *vulkan);

// Call it once a frame, last in the pass, with the attachment's size in pixels. If there is
// anything to draw, it replaces the buffer's graphics pipeline, descriptor set 0, push constants,
// viewport and scissor, which Vulkan gives no way to read. Returns 0 on success.
WEFT_API int weft_kit_vulkan_draw(weft_kit_vulkan *vulkan, struct VkCommandBuffer_T *commands,
                                  uint32_t width, uint32_t height);

WEFT_C_END_

#if !WEFT_ENABLED
WEFT_ZERO_(kit_vulkan, weft_kit_vulkan *)
#define weft_kit_vulkan_create(...) WEFT_SKIP_AS_(kit_vulkan, weft_kit_vulkan_create(__VA_ARGS__))
#define weft_kit_vulkan_destroy(...) WEFT_SKIP_(weft_kit_vulkan_destroy(__VA_ARGS__))
#define weft_kit_vulkan_draw(...) WEFT_SKIP_AS_(int, weft_kit_vulkan_draw(__VA_ARGS__))
#endif

#endif
