// Showing the window's image. The swapchain is made again whenever it no longer fits, and a frame
// that there is nowhere to show is skipped.
#include "engine/render/vulkan/vulkan_state.h"

enum { MAX_FORMATS = 256, MAX_MODES = 16 };
// A hidden window may never give an image back.
#define ACQUIRE_PATIENCE_NS 100000000

// The game's colours are already encoded for the display, so an sRGB format would not do.
static bool find_format(vulkan_state *vk, VkSurfaceFormatKHR *found) {
    VkSurfaceFormatKHR formats[MAX_FORMATS];
    uint32_t count = MAX_FORMATS;
    if (vk->GetPhysicalDeviceSurfaceFormatsKHR(vk->physical_device, vk->surface, &count, formats) <
        0)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        *found = formats[i];
        if (found->colorSpace == VK_COLOR_SPACE_SRGB_NONLINEAR_KHR &&
            (found->format == VK_FORMAT_B8G8R8A8_UNORM ||
             found->format == VK_FORMAT_R8G8B8A8_UNORM))
            return true;
    }
    return false;
}

bool vulkan_swapchain_is_possible(vulkan_state *vk, error_message *error) {
    VkSurfaceCapabilitiesKHR limits = {0};
    VkSurfaceFormatKHR format;
    vk->GetPhysicalDeviceSurfaceCapabilitiesKHR(vk->physical_device, vk->surface, &limits);
    return (limits.supportedUsageFlags & VK_IMAGE_USAGE_TRANSFER_DST_BIT &&
            find_format(vk, &format)) ||
           error_set(error, "%s cannot copy 8-bit colour to this window",
                     vk->properties.deviceName);
}

// Only FIFO is always there.
static VkPresentModeKHR choose_mode(vulkan_state *vk) {
    VkPresentModeKHR modes[MAX_MODES], chosen = VK_PRESENT_MODE_FIFO_KHR;
    uint32_t count = MAX_MODES;
    if (window_wants_vsync(vk->window) || vk->GetPhysicalDeviceSurfacePresentModesKHR(
                                              vk->physical_device, vk->surface, &count, modes) < 0)
        return chosen;
    for (uint32_t i = 0; i < count; i++) {
        if (modes[i] == VK_PRESENT_MODE_IMMEDIATE_KHR)
            return modes[i];
        if (modes[i] == VK_PRESENT_MODE_MAILBOX_KHR)
            chosen = modes[i];
    }
    return chosen;
}

static uint32_t clamp_count(uint32_t wanted, uint32_t least, uint32_t most) {
    return wanted < least ? least : wanted > most ? most : wanted;
}

void vulkan_swapchain_destroy(vulkan_state *vk) {
    vulkan_swapchain *chain = &vk->swapchain;
    if (!chain->handle)
        return;
    vulkan_finish(vk);
    vk->DestroySwapchainKHR(vk->device, chain->handle, NULL);
    for (uint32_t i = 0; i < chain->image_count; i++)
        vk->DestroySemaphore(vk->device, chain->copied[i], NULL);
    *chain = (vulkan_swapchain){0};
}

static bool describe_swapchain(vulkan_state *vk, VkSwapchainCreateInfoKHR *info) {
    VkSurfaceCapabilitiesKHR limits;
    VkSurfaceFormatKHR format;
    VkResult result =
        vk->GetPhysicalDeviceSurfaceCapabilitiesKHR(vk->physical_device, vk->surface, &limits);
    if (!vulkan_check(vk, result, "measure the window") || !find_format(vk, &format))
        return false;
    VkExtent2D extent = limits.currentExtent;
    if (extent.width == UINT32_MAX) {
        VkExtent2D least = limits.minImageExtent, most = limits.maxImageExtent;
        extent =
            (VkExtent2D){clamp_count((uint32_t)vk->textures[0].width, least.width, most.width),
                         clamp_count((uint32_t)vk->textures[0].height, least.height, most.height)};
    }
    VkCompositeAlphaFlagsKHR alphas = limits.supportedCompositeAlpha;
    *info = (VkSwapchainCreateInfoKHR){
        VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .surface = vk->surface,
        .minImageCount = clamp_count(3, limits.minImageCount,
                                     limits.maxImageCount ? limits.maxImageCount : UINT32_MAX),
        .imageFormat = format.format,
        .imageColorSpace = format.colorSpace,
        .imageExtent = extent,
        .imageArrayLayers = 1,
        .imageUsage = VK_IMAGE_USAGE_TRANSFER_DST_BIT,
        .preTransform = limits.currentTransform,
        .compositeAlpha = alphas & (0 - alphas), // the lowest, which is opaque if that is there
        .presentMode = choose_mode(vk),
        .clipped = VK_TRUE};
    return extent.width > 0 && extent.height > 0;
}

static bool remake_swapchain(vulkan_state *vk) {
    vulkan_swapchain_destroy(vk);
    VkSwapchainCreateInfoKHR info;
    VkSwapchainKHR handle;
    if (!describe_swapchain(vk, &info))
        return false;
    VkResult result = vk->CreateSwapchainKHR(vk->device, &info, NULL, &handle);
    if (result == VK_ERROR_OUT_OF_DATE_KHR || !vulkan_check(vk, result, "make a swapchain"))
        return false;
    vulkan_swapchain *chain = &vk->swapchain;
    *chain = (vulkan_swapchain){handle,
                                (int)info.imageExtent.width,
                                (int)info.imageExtent.height,
                                vk->textures[0].width,
                                vk->textures[0].height,
                                .image_count = VULKAN_MAX_SWAP_IMAGES};
    vulkan_require(
        vk->GetSwapchainImagesKHR(vk->device, handle, &chain->image_count, chain->images));
    VkSemaphoreCreateInfo semaphore = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    for (uint32_t i = 0; i < chain->image_count; i++)
        vulkan_require(vk->CreateSemaphore(vk->device, &semaphore, NULL, &chain->copied[i]));
    return true;
}

// Whether acquiring or presenting went ahead.
static bool take_result(vulkan_state *vk, VkResult result) {
    vk->swapchain.stale |= result == VK_ERROR_OUT_OF_DATE_KHR || result == VK_SUBOPTIMAL_KHR;
    if (result != VK_ERROR_OUT_OF_DATE_KHR)
        vulkan_check(vk, result, "present");
    return result == VK_SUCCESS || result == VK_SUBOPTIMAL_KHR;
}

static bool acquire(vulkan_state *vk, uint32_t *index) {
    const vulkan_swapchain *chain = &vk->swapchain;
    if (!vk->surface || vk->failed || window_is_minimised(vk->window))
        return false;
    bool fits = chain->handle && !chain->stale && chain->asked_width == vk->textures[0].width &&
                chain->asked_height == vk->textures[0].height;
    return (fits || remake_swapchain(vk)) &&
           take_result(vk, vk->AcquireNextImageKHR(vk->device, chain->handle, ACQUIRE_PATIENCE_NS,
                                                   vulkan_current_batch(vk)->acquired,
                                                   VK_NULL_HANDLE, index));
}

void vulkan_swapchain_present(vulkan_state *vk) {
    const vulkan_swapchain *chain = &vk->swapchain;
    uint32_t index = 0;
    if (!acquire(vk, &index)) {
        vulkan_submit(vk, VK_NULL_HANDLE);
        return;
    }
    vulkan_image shown = {chain->images[index], .width = chain->width, .height = chain->height,
                          .use = VULKAN_ACQUIRED};
    vulkan_image_stretch(vk, &vk->textures[0], &shown);
    vulkan_image_use(vk, &shown, VULKAN_PRESENTED);
    vulkan_submit(vk, chain->copied[index]);
    VkPresentInfoKHR present = {VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                .waitSemaphoreCount = 1,
                                .pWaitSemaphores = &chain->copied[index],
                                .swapchainCount = 1,
                                .pSwapchains = &chain->handle,
                                .pImageIndices = &index};
    if (!vk->failed)
        take_result(vk, vk->QueuePresentKHR(vk->queue, &present));
}
