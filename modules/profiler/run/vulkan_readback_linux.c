// vulkan_readback.h.
#include "run/vulkan_readback.h"

#include "run/outputs.h"

static uint32_t find_readable_memory(const weft_run_device *device, uint32_t allowed) {
    const VkMemoryPropertyFlags wanted =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkPhysicalDeviceMemoryProperties memory;
    WEFT_RUN_INSTANCE_FUNCTION(device, GetPhysicalDeviceMemoryProperties)
    (device->physical, &memory);
    uint32_t type = 0; // Vulkan promises that there is one
    while (!(allowed >> type & 1) || (memory.memoryTypes[type].propertyFlags & wanted) != wanted) {
        type++;
    }
    return type;
}

static void create_mapped_buffer(const weft_run_device *device, weft_run_readback *readback) {
    const weft_run_vulkan_functions *vk = &device->vk;
    const VkBufferCreateInfo buffer = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                       .size = (VkDeviceSize)readback->size.width *
                                               readback->size.height * 4,
                                       .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkMemoryRequirements needs;
    void *pixels;
    if (vk->CreateBuffer(device->handle, &buffer, NULL, &readback->buffer) != VK_SUCCESS) {
        return;
    }
    vk->GetBufferMemoryRequirements(device->handle, readback->buffer, &needs);
    const VkMemoryAllocateInfo memory = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size,
                                         find_readable_memory(device, needs.memoryTypeBits)};
    if (vk->AllocateMemory(device->handle, &memory, NULL, &readback->memory) != VK_SUCCESS) {
        return;
    }
    if (vk->BindBufferMemory(device->handle, readback->buffer, readback->memory, 0) == VK_SUCCESS &&
        vk->MapMemory(device->handle, readback->memory, 0, VK_WHOLE_SIZE, 0, &pixels) ==
            VK_SUCCESS) {
        readback->pixels = pixels;
    }
}

static void change_layout(const weft_run_device *device, VkCommandBuffer commands, VkImage image,
                          VkImageLayout from, VkImageLayout to) {
    const VkMemoryBarrier to_host = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL,
                                     VK_ACCESS_MEMORY_WRITE_BIT, VK_ACCESS_HOST_READ_BIT};
    const VkImageMemoryBarrier barrier = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                          NULL,
                                          VK_ACCESS_MEMORY_WRITE_BIT,
                                          VK_ACCESS_MEMORY_READ_BIT,
                                          from,
                                          to,
                                          VK_QUEUE_FAMILY_IGNORED,
                                          VK_QUEUE_FAMILY_IGNORED,
                                          image,
                                          {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    device->vk.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                  VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT,
                                  0, 1, &to_host, 0, NULL, 1, &barrier);
}

weft_run_readback weft_run_readback_record(const weft_run_device *device,
                                           const VkSwapchainCreateInfoKHR *swapchain, VkImage image,
                                           VkCommandBuffer commands) {
    const VkFormat format = swapchain->imageFormat;
    const VkExtent2D size = swapchain->imageExtent;
    weft_run_readback readback = {.size = size,
                                  .is_blue_first = format == VK_FORMAT_B8G8R8A8_UNORM ||
                                                   format == VK_FORMAT_B8G8R8A8_SRGB};
    const bool has_bytes = readback.is_blue_first || format == VK_FORMAT_R8G8B8A8_UNORM ||
                           format == VK_FORMAT_R8G8B8A8_SRGB;
    if (!has_bytes || !(swapchain->imageUsage & VK_IMAGE_USAGE_TRANSFER_SRC_BIT)) {
        weft_run_screenshot_failed(has_bytes ? "the driver cannot read the swapchain"
                                             : "the swapchain's colours are not of 8 bits");
        return readback;
    }
    weft_run_screenshot_failed("Vulkan could not copy the picture");
    create_mapped_buffer(device, &readback);
    if (readback.pixels) {
        const VkBufferImageCopy region = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                          .imageExtent = {size.width, size.height, 1}};
        change_layout(device, commands, image, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
                      VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
        device->vk.CmdCopyImageToBuffer(commands, image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                                        readback.buffer, 1, &region);
        change_layout(device, commands, image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                      VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
    }
    return readback;
}

void weft_run_readback_finish(const weft_run_device *device, const weft_run_readback *readback,
                              bool has_run) {
    const VkExtent2D size = readback->size;
    const uint8_t *from = has_run ? readback->pixels : NULL;
    uint8_t *to = from ? weft_run_screenshot_room((int)size.width, (int)size.height, false) : NULL;
    const size_t red = readback->is_blue_first ? 2 : 0;
    for (size_t i = 0; to && i < (size_t)size.width * size.height * 4; i += 4) {
        to[i] = from[i + red];
        to[i + 1] = from[i + 1];
        to[i + 2] = from[i + 2 - red];
    }
    device->vk.DestroyBuffer(device->handle, readback->buffer, NULL);
    device->vk.FreeMemory(device->handle, readback->memory, NULL);
}
