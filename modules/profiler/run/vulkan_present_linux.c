// Swapchains and presents. The overlay is one more submit, between the program's last and the
// present.
#include "run/vulkan.h"

#include "base/error.h"
#include "kit/own_work.h"
#include "run/hooks.h"
#include "run/outputs.h"
#include "run/vulkan_readback.h"

#include <stdlib.h>
#include <weft/kit_vulkan.h>

enum { MOST_IMAGES = 16, MOST_WAITS = 32, TURNS = 3 };

typedef struct swapchain_image {
    VkImageView view;
    VkFramebuffer framebuffer;
    VkSemaphore drawn; // free again once the image has been acquired again
} swapchain_image;

typedef struct drawing_turn {
    VkCommandBuffer commands;
    VkFence done;
    bool is_submitted;
} drawing_turn;

// Nothing but the first four is made until there is something to draw.
typedef struct weft_run_swapchain {
    struct weft_run_swapchain *next;
    VkSwapchainKHR handle;
    VkSwapchainCreateInfoKHR info; // its pointers are stale
    enum { UNTRIED, READY, UNUSABLE } state;
    uint32_t family;
    VkRenderPass pass;
    VkCommandPool pool;
    weft_kit_vulkan *drawer;
    VkImage handles[MOST_IMAGES];
    swapchain_image images[MOST_IMAGES];
    drawing_turn turns[TURNS];
    unsigned turn;
} weft_run_swapchain;

static bool made(VkResult result) {
    return result == VK_SUCCESS || weft_fail("cannot draw with Vulkan: error %d", (int)result);
}

// ---- Swapchains ------------------------------------------------------------------------------

// Every surface allows the first.
static VkImageUsageFlags usage_for_layer(const weft_run_device *device, VkSurfaceKHR surface) {
    VkSurfaceCapabilitiesKHR abilities = {0};
    if (weft_run_wants_screenshot()) {
        WEFT_RUN_INSTANCE_FUNCTION(device, GetPhysicalDeviceSurfaceCapabilitiesKHR)
        (device->physical, surface, &abilities);
    }
    return VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
           (abilities.supportedUsageFlags & VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
}

VkResult weft_run_CreateSwapchainKHR(VkDevice handle, const VkSwapchainCreateInfoKHR *info,
                                     const VkAllocationCallbacks *allocator, VkSwapchainKHR *out) {
    weft_run_device *device = weft_run_device_of(handle);
    weft_run_swapchain *chain = calloc(1, sizeof *chain);
    if (!chain) {
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    chain->info = *info;
    chain->info.imageUsage |= usage_for_layer(device, info->surface);
    const VkResult result = device->vk.CreateSwapchainKHR(handle, &chain->info, allocator, out);
    if (result != VK_SUCCESS) {
        free(chain);
        return result;
    }
    chain->handle = *out;
    weft_mutex_lock(&device->lock);
    chain->next = device->swapchains;
    device->swapchains = chain;
    weft_mutex_unlock(&device->lock);
    return result;
}

static weft_run_swapchain *find_swapchain(weft_run_device *device, VkSwapchainKHR handle,
                                          bool removes) {
    weft_mutex_lock(&device->lock);
    weft_run_swapchain **link = &device->swapchains;
    while (*link && (*link)->handle != handle) {
        link = &(*link)->next;
    }
    weft_run_swapchain *chain = *link;
    if (chain && removes) {
        *link = chain->next;
    }
    weft_mutex_unlock(&device->lock);
    return chain;
}

static bool wait_for_turn(const weft_run_device *device, drawing_turn *turn) {
    if (!turn->is_submitted) {
        return true;
    }
    turn->is_submitted = false;
    return made(device->vk.WaitForFences(device->handle, 1, &turn->done, true, UINT64_MAX)) &&
           made(device->vk.ResetFences(device->handle, 1, &turn->done));
}

void weft_run_DestroySwapchainKHR(VkDevice handle, VkSwapchainKHR swapchain,
                                  const VkAllocationCallbacks *allocator) {
    weft_run_device *device = weft_run_device_of(handle);
    const weft_run_vulkan_functions *vk = &device->vk;
    weft_run_swapchain *chain = find_swapchain(device, swapchain, true);
    if (!chain || chain->state == UNTRIED) {
        vk->DestroySwapchainKHR(handle, swapchain, allocator);
        free(chain);
        return;
    }
    for (int i = 0; i < TURNS; i++) {
        wait_for_turn(device, &chain->turns[i]);
        vk->DestroyFence(handle, chain->turns[i].done, NULL);
    }
    vk->DestroyCommandPool(handle, chain->pool, NULL);
    weft_kit_vulkan_destroy(chain->drawer);
    for (int i = 0; i < MOST_IMAGES; i++) {
        vk->DestroyFramebuffer(handle, chain->images[i].framebuffer, NULL);
        vk->DestroyImageView(handle, chain->images[i].view, NULL);
    }
    vk->DestroyRenderPass(handle, chain->pass, NULL);
    vk->DestroySwapchainKHR(handle, swapchain, allocator);
    for (int i = 0; i < MOST_IMAGES; i++) {
        vk->DestroySemaphore(handle, chain->images[i].drawn, NULL);
    }
    free(chain);
}

// ---- Getting ready to draw ---------------------------------------------------------------------

static bool create_pass(const weft_run_device *device, weft_run_swapchain *chain) {
    const VkAttachmentDescription attachment = {.format = chain->info.imageFormat,
                                                .samples = VK_SAMPLE_COUNT_1_BIT,
                                                .loadOp = VK_ATTACHMENT_LOAD_OP_LOAD,
                                                .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
                                                .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                                .stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                                .initialLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
                                                .finalLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR};
    const VkAttachmentReference color = {0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
    const VkSubpassDescription subpass = {.colorAttachmentCount = 1, .pColorAttachments = &color};
    const VkAccessFlags drawing =
        VK_ACCESS_COLOR_ATTACHMENT_READ_BIT | VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT;
    const VkSubpassDependency order[] = {
        {VK_SUBPASS_EXTERNAL, 0, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
         VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT, VK_ACCESS_MEMORY_WRITE_BIT, drawing, 0},
        {0, VK_SUBPASS_EXTERNAL, VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, drawing, VK_ACCESS_MEMORY_READ_BIT, 0}};
    const VkRenderPassCreateInfo pass = {
        VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, NULL, 0, 1, &attachment, 1, &subpass, 2, order};
    return made(device->vk.CreateRenderPass(device->handle, &pass, NULL, &chain->pass));
}

static bool prepare_image(const weft_run_device *device, weft_run_swapchain *chain,
                          uint32_t index) {
    swapchain_image *image = &chain->images[index];
    const VkImageViewCreateInfo view = {
        VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = chain->handles[index],
        .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = chain->info.imageFormat,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    const VkFramebufferCreateInfo framebuffer = {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                                 NULL,
                                                 0,
                                                 chain->pass,
                                                 1,
                                                 &image->view,
                                                 chain->info.imageExtent.width,
                                                 chain->info.imageExtent.height,
                                                 1};
    const VkSemaphoreCreateInfo semaphore = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, NULL, 0};
    if (!made(device->vk.CreateImageView(device->handle, &view, NULL, &image->view))) {
        return false;
    }
    return made(device->vk.CreateFramebuffer(device->handle, &framebuffer, NULL,
                                             &image->framebuffer)) &&
           made(device->vk.CreateSemaphore(device->handle, &semaphore, NULL, &image->drawn));
}

static bool create_turns(const weft_run_device *device, weft_run_swapchain *chain) {
    const VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                          VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                          chain->family};
    const VkFenceCreateInfo fence = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, NULL, 0};
    bool ready = made(device->vk.CreateCommandPool(device->handle, &pool, NULL, &chain->pool));
    for (drawing_turn *turn = chain->turns; ready && turn < chain->turns + TURNS; turn++) {
        ready = made(device->vk.CreateFence(device->handle, &fence, NULL, &turn->done));
        ready = ready && (weft_run_allocate_commands(device, chain->pool, &turn->commands) ||
                          made(VK_ERROR_OUT_OF_HOST_MEMORY));
    }
    return ready;
}

static bool prepare_swapchain(const weft_run_device *device, weft_run_swapchain *chain,
                              weft_kit *kit) {
    uint32_t count = MOST_IMAGES;
    if (!made(device->vk.GetSwapchainImagesKHR(device->handle, chain->handle, &count, NULL))) {
        return false;
    }
    if (count > MOST_IMAGES) {
        return weft_fail("cannot draw on a swapchain of over %d images", MOST_IMAGES);
    }
    if (!made(device->vk.GetSwapchainImagesKHR(device->handle, chain->handle, &count,
                                               chain->handles))) {
        return false;
    }
    if (!create_pass(device, chain) || !create_turns(device, chain)) {
        return false;
    }
    chain->drawer = weft_kit_vulkan_create(
        kit, &(weft_kit_vulkan_config){.get_proc = device->get_instance_proc,
                                       .instance = device->instance,
                                       .physical_device = device->physical,
                                       .device = device->handle,
                                       .color_format = chain->info.imageFormat,
                                       .render_pass = chain->pass,
                                       .frames_in_flight = TURNS,
                                       .get_device_proc = device->get_proc});
    return chain->drawer != NULL;
}

static bool can_draw(const weft_run_device *device, weft_run_swapchain *chain,
                     const weft_run_queue *queue, weft_kit *kit) {
    if (!queue || !(queue->properties.queueFlags & VK_QUEUE_GRAPHICS_BIT)) {
        return weft_fail(
            "cannot draw with Vulkan: the program presents on a queue with no graphics");
    }
    if (chain->state == UNTRIED) {
        chain->family = queue->family;
        chain->state = prepare_swapchain(device, chain, kit) ? READY : UNUSABLE;
    }
    return chain->state == READY &&
           (chain->family == queue->family ||
            weft_fail("cannot draw with Vulkan: the program presents on queues of two families"));
}

// ---- Presenting ------------------------------------------------------------------------------

static bool record_overlay(const weft_run_device *device, weft_run_swapchain *chain,
                           VkCommandBuffer commands, uint32_t index) {
    const VkExtent2D size = chain->info.imageExtent;
    const VkRenderPassBeginInfo pass = {
        VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, .renderPass = chain->pass,
        .framebuffer = chain->images[index].framebuffer, .renderArea.extent = size};
    device->vk.CmdBeginRenderPass(commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
    const bool drawn = weft_kit_vulkan_draw(chain->drawer, commands, size.width, size.height) == 0;
    device->vk.CmdEndRenderPass(commands);
    return drawn;
}

// The submit takes over the present's semaphores, and gives it one in their place.
static bool submit_turn(const weft_run_device *device, VkQueue queue, drawing_turn *turn,
                        const VkSemaphore *drawn, VkPresentInfoKHR *info) {
    VkPipelineStageFlags stages[MOST_WAITS];
    for (int i = 0; i < MOST_WAITS; i++) {
        stages[i] = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    }
    const VkSubmitInfo batch = {VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                NULL,
                                info->waitSemaphoreCount,
                                info->pWaitSemaphores,
                                stages,
                                1,
                                &turn->commands,
                                1,
                                drawn};
    if (!made(device->vk.EndCommandBuffer(turn->commands)) ||
        !made(device->vk.QueueSubmit(queue, 1, &batch, turn->done))) {
        return false;
    }
    turn->is_submitted = true;
    info->waitSemaphoreCount = 1;
    info->pWaitSemaphores = drawn;
    return true;
}

// NULL on failure.
static drawing_turn *begin_turn(weft_run_device *device, weft_run_swapchain *chain, VkQueue queue,
                                const VkPresentInfoKHR *info, weft_kit *kit) {
    const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                            .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    const uint32_t index = info->pImageIndices[0];
    if (info->waitSemaphoreCount > MOST_WAITS) {
        weft_fail("cannot draw before a present that waits for over %d semaphores", MOST_WAITS);
        return NULL;
    }
    if (!can_draw(device, chain, weft_run_queue_of(device, queue), kit)) {
        return NULL;
    }
    if (!chain->images[index].drawn && !prepare_image(device, chain, index)) {
        chain->state = UNUSABLE;
        return NULL;
    }
    drawing_turn *turn = &chain->turns[chain->turn++ % TURNS];
    return wait_for_turn(device, turn) &&
                   made(device->vk.BeginCommandBuffer(turn->commands, &begin))
               ? turn
               : NULL;
}

static bool finish_picture(const weft_run_present *present, weft_run_device *device,
                           weft_run_swapchain *chain, VkQueue queue, VkPresentInfoKHR *info) {
    const uint32_t index = info->pImageIndices[0];
    weft_own_work work = weft_own_work_begin("prepare the layer");
    drawing_turn *turn = begin_turn(device, chain, queue, info, present->kit);
    weft_own_work_end(work);
    if (!turn) {
        return false;
    }
    const bool drawn = !present->draws || record_overlay(device, chain, turn->commands, index);
    weft_run_readback readback = {0};
    work = weft_own_work_begin("submit in the layer");
    if (present->takes_screenshot) {
        readback =
            weft_run_readback_record(device, &chain->info, chain->handles[index], turn->commands);
    }
    const bool submitted = submit_turn(device, queue, turn, &chain->images[index].drawn, info);
    if (present->takes_screenshot) {
        weft_run_readback_finish(device, &readback, submitted && wait_for_turn(device, turn));
    }
    weft_own_work_end(work);
    return drawn && submitted;
}

// Of several swapchains in one present, the first is drawn on.
VkResult weft_run_QueuePresentKHR(VkQueue handle, const VkPresentInfoKHR *given) {
    weft_run_device *device = weft_run_device_of(handle);
    weft_run_swapchain *chain = find_swapchain(device, given->pSwapchains[0], false);
    weft_run_queue *queue = weft_run_queue_of(device, handle);
    VkPresentInfoKHR info = *given;
    weft_run_present present =
        weft_run_present_begin(chain ? (const void *)chain->info.surface : device);
    const bool adds_to_picture = chain && (present.draws || present.takes_screenshot);
    if (adds_to_picture && !finish_picture(&present, device, chain, handle, &info)) {
        weft_run_drawing_failed();
    }
    if (queue) {
        weft_run_after_frame(weft_run_timing_resume, queue);
    }
    weft_run_present_call(&present);
    const VkResult result = device->vk.QueuePresentKHR(handle, &info);
    weft_run_present_end(&present);
    return result;
}
