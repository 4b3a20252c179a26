// Buffers and images, each with memory of its own, and the barriers between an image's uses.
#include "engine/render/vulkan/vulkan_state.h"

static const VkImageSubresourceLayers color_layer = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
static const VkImageSubresourceRange whole_image = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

static VkDeviceMemory allocate(vulkan_state *vk, VkMemoryRequirements needs,
                               VkMemoryPropertyFlags required, VkMemoryPropertyFlags preferred) {
    VkPhysicalDeviceMemoryProperties offered;
    vk->GetPhysicalDeviceMemoryProperties(vk->physical_device, &offered);
    const VkMemoryPropertyFlags wishes[] = {required | preferred, required};
    VkDeviceMemory memory;
    for (int wish = 0; wish < COUNT_OF(wishes); wish++) {
        for (uint32_t type = 0; type < offered.memoryTypeCount; type++) {
            VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size,
                                         type};
            if (needs.memoryTypeBits >> type & 1 &&
                (offered.memoryTypes[type].propertyFlags & wishes[wish]) == wishes[wish] &&
                vk->AllocateMemory(vk->device, &info, NULL, &memory) == VK_SUCCESS)
                return memory;
        }
    }
    error_fatal("out of graphics memory");
}

vulkan_buffer vulkan_buffer_create(vulkan_state *vk, size_t size, VkBufferUsageFlags usage) {
    vulkan_buffer buffer = {.size = size};
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage};
    vulkan_require(vk->CreateBuffer(vk->device, &info, NULL, &buffer.handle));
    VkMemoryRequirements needs;
    vk->GetBufferMemoryRequirements(vk->device, buffer.handle, &needs);
    bool read_back = usage & VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    buffer.memory = allocate(
        vk, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
        read_back ? VK_MEMORY_PROPERTY_HOST_CACHED_BIT : 0);
    void *bytes = NULL;
    vulkan_require(vk->BindBufferMemory(vk->device, buffer.handle, buffer.memory, 0));
    vulkan_require(vk->MapMemory(vk->device, buffer.memory, 0, VK_WHOLE_SIZE, 0, &bytes));
    buffer.bytes = bytes;
    return buffer;
}

void vulkan_buffer_destroy(vulkan_state *vk, vulkan_buffer *buffer) {
    vk->DestroyBuffer(vk->device, buffer->handle, NULL);
    vk->FreeMemory(vk->device, buffer->memory, NULL);
    *buffer = (vulkan_buffer){0};
}

vulkan_image vulkan_image_create(vulkan_state *vk, int width, int height, bool target) {
    vulkan_image image = {.width = width, .height = height};
    VkImageCreateInfo info = {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                              .imageType = VK_IMAGE_TYPE_2D,
                              .format = VULKAN_FORMAT,
                              .extent = {(uint32_t)width, (uint32_t)height, 1},
                              .mipLevels = 1,
                              .arrayLayers = 1,
                              .samples = VK_SAMPLE_COUNT_1_BIT,
                              .usage = VK_IMAGE_USAGE_SAMPLED_BIT |
                                       VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                       VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                                       (target ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT : 0)};
    vulkan_require(vk->CreateImage(vk->device, &info, NULL, &image.handle));
    VkMemoryRequirements needs;
    vk->GetImageMemoryRequirements(vk->device, image.handle, &needs);
    image.memory = allocate(vk, needs, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    vulkan_require(vk->BindImageMemory(vk->device, image.handle, image.memory, 0));
    VkImageViewCreateInfo view = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = image.handle,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = VULKAN_FORMAT,
                                  .subresourceRange = whole_image};
    vulkan_require(vk->CreateImageView(vk->device, &view, NULL, &image.view));
    VkFramebufferCreateInfo framebuffer = {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                           .renderPass = vk->passes[0],
                                           .attachmentCount = 1,
                                           .pAttachments = &image.view,
                                           .width = info.extent.width,
                                           .height = info.extent.height,
                                           .layers = 1};
    if (target)
        vulkan_require(vk->CreateFramebuffer(vk->device, &framebuffer, NULL, &image.framebuffer));
    vulkan_image_use(vk, &image, VULKAN_COPIED_INTO);
    vk->CmdClearColorImage(vulkan_current_batch(vk)->commands, image.handle,
                           VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
                           &(VkClearColorValue){.float32 = {0, 0, 0, 1}}, 1, &whole_image);
    return image;
}

void vulkan_image_describe(vulkan_state *vk, vulkan_image *image, bool smooth) {
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1,
                                       .poolSizeCount = 1,
                                       .pPoolSizes = &(VkDescriptorPoolSize){type, 1}};
    vulkan_require(vk->CreateDescriptorPool(vk->device, &pool, NULL, &image->pool));
    VkDescriptorSetAllocateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                       image->pool, 1, &vk->set_layout};
    vulkan_require(vk->AllocateDescriptorSets(vk->device, &set, &image->set));
    VkDescriptorImageInfo sampled = {vk->samplers[smooth], image->view,
                                     VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL};
    VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .dstSet = image->set,
                                  .descriptorCount = 1, .descriptorType = type,
                                  .pImageInfo = &sampled};
    vk->UpdateDescriptorSets(vk->device, 1, &write, 0, NULL);
}

void vulkan_image_destroy(vulkan_state *vk, vulkan_image *image) {
    vk->DestroyDescriptorPool(vk->device, image->pool, NULL);
    vk->DestroyFramebuffer(vk->device, image->framebuffer, NULL);
    vk->DestroyImageView(vk->device, image->view, NULL);
    vk->DestroyImage(vk->device, image->handle, NULL);
    vk->FreeMemory(vk->device, image->memory, NULL);
    *image = (vulkan_image){0};
}

void vulkan_image_use(vulkan_state *vk, vulkan_image *image, vulkan_use use) {
    static const struct {
        VkImageLayout layout;
        VkPipelineStageFlags stage;
        VkAccessFlags access;
    } uses[] = {
        [VULKAN_UNUSED] = {VK_IMAGE_LAYOUT_UNDEFINED, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, 0},
        [VULKAN_SAMPLED] = {VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL,
                            VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT, VK_ACCESS_SHADER_READ_BIT},
        [VULKAN_DRAWN_INTO] = {VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
                               VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
                               VK_ACCESS_COLOR_ATTACHMENT_READ_BIT |
                                   VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT},
        [VULKAN_COPIED_FROM] = {VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                                VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT},
        [VULKAN_COPIED_INTO] = {VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
                                VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT},
        // The stage at which the batch waits for it.
        [VULKAN_ACQUIRED] = {VK_IMAGE_LAYOUT_UNDEFINED, VK_PIPELINE_STAGE_TRANSFER_BIT, 0},
        [VULKAN_PRESENTED] = {VK_IMAGE_LAYOUT_PRESENT_SRC_KHR, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                              0},
    };
    VkImageMemoryBarrier barrier = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .srcAccessMask = uses[image->use].access,
                                    .dstAccessMask = uses[use].access,
                                    .oldLayout = uses[image->use].layout,
                                    .newLayout = uses[use].layout,
                                    .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .image = image->handle,
                                    .subresourceRange = whole_image};
    vk->CmdPipelineBarrier(vulkan_current_batch(vk)->commands, uses[image->use].stage,
                           uses[use].stage, 0, 0, NULL, 0, NULL, 1, &barrier);
    image->use = use;
}

void vulkan_image_stretch(vulkan_state *vk, vulkan_image *from, vulkan_image *to) {
    VkImageBlit region = {color_layer,
                          {{0, 0, 0}, {from->width, from->height, 1}},
                          color_layer,
                          {{0, 0, 0}, {to->width, to->height, 1}}};
    bool same_size = from->width == to->width && from->height == to->height;
    vulkan_image_use(vk, from, VULKAN_COPIED_FROM);
    vulkan_image_use(vk, to, VULKAN_COPIED_INTO);
    vk->CmdBlitImage(vulkan_current_batch(vk)->commands, from->handle,
                     VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, to->handle,
                     VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &region,
                     same_size ? VK_FILTER_NEAREST : VK_FILTER_LINEAR);
}

void vulkan_image_read(vulkan_state *vk, vulkan_image *image, const vulkan_buffer *to) {
    VkCommandBuffer commands = vulkan_current_batch(vk)->commands;
    VkBufferImageCopy region = {
        .imageSubresource = color_layer,
        .imageExtent = {(uint32_t)image->width, (uint32_t)image->height, 1}};
    VkMemoryBarrier for_host = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL,
                                VK_ACCESS_TRANSFER_WRITE_BIT, VK_ACCESS_HOST_READ_BIT};
    vulkan_image_use(vk, image, VULKAN_COPIED_FROM);
    vk->CmdCopyImageToBuffer(commands, image->handle, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                             to->handle, 1, &region);
    vk->CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0,
                           1, &for_host, 0, NULL, 0, NULL);
}
