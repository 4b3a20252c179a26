// Private to render/vulkan/. The game draws into an image that stands for the window, and
// presenting copies it to the swapchain. So headless, minimised and screenshots need nothing more.
#pragma once

#include "engine/render/backend.h"

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan.h>

// The loader is opened at run time, so that the game starts on a machine without one.
// clang-format off
#define VULKAN_FUNCTIONS(X) \
    X(AllocateCommandBuffers) X(AllocateDescriptorSets) X(AllocateMemory) X(BeginCommandBuffer) \
    X(BindBufferMemory) X(BindImageMemory) X(CmdBeginRenderPass) X(CmdBindDescriptorSets) \
    X(CmdBindIndexBuffer) X(CmdBindPipeline) X(CmdBindVertexBuffers) X(CmdBlitImage) \
    X(CmdClearColorImage) X(CmdCopyBufferToImage) X(CmdCopyImageToBuffer) X(CmdDrawIndexed) \
    X(CmdEndRenderPass) X(CmdPipelineBarrier) X(CmdPushConstants) X(CmdSetScissor) \
    X(CmdSetViewport) X(CreateBuffer) X(CreateCommandPool) X(CreateDescriptorPool) \
    X(CreateDescriptorSetLayout) X(CreateDevice) X(CreateFence) X(CreateFramebuffer) \
    X(CreateGraphicsPipelines) X(CreateImage) X(CreateImageView) X(CreatePipelineLayout) \
    X(CreateRenderPass) X(CreateSampler) X(CreateSemaphore) X(CreateShaderModule) \
    X(DestroyBuffer) X(DestroyCommandPool) X(DestroyDescriptorPool) \
    X(DestroyDescriptorSetLayout) X(DestroyDevice) X(DestroyFence) X(DestroyFramebuffer) \
    X(DestroyImage) X(DestroyImageView) X(DestroyInstance) X(DestroyPipeline) \
    X(DestroyPipelineLayout) X(DestroyRenderPass) X(DestroySampler) X(DestroySemaphore) \
    X(DestroyShaderModule) X(EndCommandBuffer) X(EnumerateDeviceExtensionProperties) \
    X(EnumeratePhysicalDevices) X(FreeMemory) X(GetBufferMemoryRequirements) X(GetDeviceQueue) \
    X(GetFenceStatus) X(GetImageMemoryRequirements) X(GetPhysicalDeviceMemoryProperties) \
    X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceQueueFamilyProperties) X(MapMemory) \
    X(QueueSubmit) X(QueueWaitIdle) X(ResetFences) X(UpdateDescriptorSets) X(WaitForFences)
#define VULKAN_WINDOW_FUNCTIONS(X) \
    X(AcquireNextImageKHR) X(CreateSwapchainKHR) X(DestroySurfaceKHR) X(DestroySwapchainKHR) \
    X(GetPhysicalDeviceSurfaceCapabilitiesKHR) X(GetPhysicalDeviceSurfaceFormatsKHR) \
    X(GetPhysicalDeviceSurfacePresentModesKHR) X(GetPhysicalDeviceSurfaceSupportKHR) \
    X(GetSwapchainImagesKHR) X(QueuePresentKHR)
// clang-format on
#define VULKAN_DECLARE(name) PFN_vk##name name;

#define VULKAN_FORMAT VK_FORMAT_R8G8B8A8_UNORM

// A frame is two batches, drawing and presenting, and two frames may be in flight.
enum { VULKAN_BATCHES = 4, VULKAN_MAX_SWAP_IMAGES = 16, VULKAN_BLENDS = RENDER_BLEND_NONE + 1 };

typedef enum vulkan_use {
    VULKAN_UNUSED,
    VULKAN_SAMPLED,
    VULKAN_DRAWN_INTO,
    VULKAN_COPIED_FROM,
    VULKAN_COPIED_INTO,
    VULKAN_ACQUIRED,
    VULKAN_PRESENTED,
} vulkan_use;

typedef struct vulkan_image {
    VkImage handle;
    VkDeviceMemory memory;
    VkImageView view;
    VkFramebuffer framebuffer;
    VkDescriptorPool pool; // of its one set, which may outlast its texture's id
    VkDescriptorSet set;
    int width, height;
    vulkan_use use; // as of the latest command recorded
} vulkan_image;

// Mapped, and coherent.
typedef struct vulkan_buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    char *bytes;
    size_t size;
} vulkan_buffer;

typedef struct vulkan_garbage {
    vulkan_buffer buffer;
    vulkan_image image;
} vulkan_garbage;

// One submit, and what it alone uses.
typedef struct vulkan_batch {
    VkCommandBuffer commands;
    VkFence done;
    VkSemaphore acquired;
    bool in_flight;
    uint64_t number;
    vulkan_buffer uploads;
    size_t uploaded;
    vulkan_garbage *garbage; // freed once it is done
    int garbage_count, garbage_capacity;
} vulkan_batch;

typedef struct vulkan_swapchain {
    VkSwapchainKHR handle;
    int width, height;             // of its images
    int asked_width, asked_height; // the frame's, when it was made
    bool stale;
    uint32_t image_count;
    VkImage images[VULKAN_MAX_SWAP_IMAGES];
    VkSemaphore copied[VULKAN_MAX_SWAP_IMAGES];
} vulkan_swapchain;

typedef struct vulkan_thumbnail {
    vulkan_image image;
    vulkan_buffer pixels;
    uint64_t batch;
} vulkan_thumbnail;

typedef struct vulkan_state {
    VULKAN_FUNCTIONS(VULKAN_DECLARE)
    VULKAN_WINDOW_FUNCTIONS(VULKAN_DECLARE)
    window *window;
    void *loader;
    VkInstance instance;
    VkSurfaceKHR surface; // none when headless
    VkPhysicalDevice physical_device;
    VkPhysicalDeviceProperties properties;
    VkDevice device;
    VkQueue queue;
    uint32_t family;
    bool failed;

    VkCommandPool command_pool;
    vulkan_batch batches[VULKAN_BATCHES];
    uint64_t batch_number; // of the one being recorded, or the next to be
    bool recording;
    vulkan_swapchain swapchain;

    VkRenderPass passes[2]; // that keeps the target, and that clears it
    VkSampler samplers[2];  // nearest, and bilinear
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipelines[RENDER_SHADER_COUNT][VULKAN_BLENDS];

    vulkan_image textures[RENDER_MAX_TEXTURES + 1]; // the first stands for the window
    vulkan_image *target;
    vulkan_buffer indices;
    vulkan_thumbnail thumbnails[RENDER_THUMBNAILS];
} vulkan_state;

// vulkan_device_linux.c. Close it even if opening fails.
bool vulkan_device_open(vulkan_state *vk, renderer_info *info, error_message *error);
void vulkan_device_close(vulkan_state *vk);
// For a call that fails only when memory runs out, which is fatal throughout the engine.
void vulkan_require(VkResult result);
// For one that may find the device or the window lost. That is logged, and the game closes.
bool vulkan_check(vulkan_state *vk, VkResult result, const char *action);

// vulkan_batches_linux.c
void vulkan_batches_create(vulkan_state *vk);
void vulkan_batches_destroy(vulkan_state *vk);
// Starts the next batch if need be, waiting until the GPU has finished with its last use.
vulkan_batch *vulkan_current_batch(vulkan_state *vk);
// With a `signal`, the batch first waits for its `acquired`.
void vulkan_submit(vulkan_state *vk, VkSemaphore signal);
// Submits what has been recorded, and waits for everything.
void vulkan_finish(vulkan_state *vk);
bool vulkan_batch_is_done(vulkan_state *vk, uint64_t number);
// Copies into the batch's `uploads`, and returns the offset.
VkDeviceSize vulkan_upload(vulkan_state *vk, const void *bytes, size_t size);
// These free it once the current batch is done, and zero it now.
void vulkan_retire_image(vulkan_state *vk, vulkan_image *image);
void vulkan_retire_buffer(vulkan_state *vk, vulkan_buffer *buffer);

// vulkan_memory_linux.c. Destroying zeroes the object, and does nothing to a zeroed one.
vulkan_buffer vulkan_buffer_create(vulkan_state *vk, size_t size, VkBufferUsageFlags usage);
void vulkan_buffer_destroy(vulkan_state *vk, vulkan_buffer *buffer);
vulkan_image vulkan_image_create(vulkan_state *vk, int width, int height, bool target);
void vulkan_image_destroy(vulkan_state *vk, vulkan_image *image);
// Gives it the descriptor set that draws sample it through.
void vulkan_image_describe(vulkan_state *vk, vulkan_image *image, bool smooth);
// These record commands, outside any pass.
void vulkan_image_use(vulkan_state *vk, vulkan_image *image, vulkan_use use);
void vulkan_image_stretch(vulkan_state *vk, vulkan_image *from, vulkan_image *to);
void vulkan_image_read(vulkan_state *vk, vulkan_image *image, const vulkan_buffer *to);

// vulkan_pipelines_linux.c
void vulkan_pipelines_create(vulkan_state *vk);
void vulkan_pipelines_destroy(vulkan_state *vk);

// vulkan_swapchain_linux.c
bool vulkan_swapchain_is_possible(vulkan_state *vk, error_message *error);
void vulkan_swapchain_present(vulkan_state *vk);
void vulkan_swapchain_destroy(vulkan_state *vk);
