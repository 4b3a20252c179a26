// The kit's Vulkan back end on a real driver, with no display, under validation.
#include "tests/gpu/support/evidence.h"
#include "tests/gpu/support/vulkan_rig.h"
#include "tests/kit/picture.h"

#include <weft/kit_vulkan.h>

#define CHECK(call) assert_int_equal(call, VK_SUCCESS)

enum { FRAMES = 3, MOST_IMAGES = 3 };

// The images are the colour that is read back, the depth, and the multisampled colour if any.
typedef struct target {
    uint32_t width, height;
    VkFormat format;
    VkSampleCountFlagBits samples;
    bool is_dynamic;
    VkImage images[MOST_IMAGES];
    VkImageView views[MOST_IMAGES];
    VkDeviceMemory memories[MOST_IMAGES + 1];
    VkRenderPass pass;
    VkFramebuffer framebuffer;
    VkBuffer readback; // has room for each of FRAMES
    unsigned char *pixels;
} target;

static VkDevice device;
static VkQueue queue;
static VkCommandPool pool;
static VkResult allocation_failure;

static void open_device(void) {
    const VkPhysicalDeviceDynamicRenderingFeatures dynamic = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DYNAMIC_RENDERING_FEATURES, .dynamicRendering = VK_TRUE};
    const VkDeviceCreateInfo info = {
        VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        &dynamic,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &(VkDeviceQueueCreateInfo){VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                                        NULL, 0, rig.family, 1, &(float){1}},
        .enabledExtensionCount = 1,
        .ppEnabledExtensionNames = (const char *[]){VK_KHR_DYNAMIC_RENDERING_EXTENSION_NAME}};
    const VkCommandPoolCreateInfo commands = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                              .queueFamilyIndex = rig.family};
    CHECK(vkCreateDevice(rig.physical_device, &info, NULL, &device));
    vkGetDeviceQueue(device, rig.family, 0, &queue);
    CHECK(vkCreateCommandPool(device, &commands, NULL, &pool));
}

// Validation complains here of anything that the back end has left.
static void close_device(void) {
    vkDestroyCommandPool(device, pool, NULL);
    vkDestroyDevice(device, NULL);
}

static VkDeviceMemory allocate(VkMemoryRequirements needs, VkMemoryPropertyFlags wanted) {
    VkPhysicalDeviceMemoryProperties all;
    vkGetPhysicalDeviceMemoryProperties(rig.physical_device, &all);
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size, 0};
    while (!(needs.memoryTypeBits >> info.memoryTypeIndex & 1) ||
           (all.memoryTypes[info.memoryTypeIndex].propertyFlags & wanted) != wanted) {
        info.memoryTypeIndex++;
    }
    VkDeviceMemory memory;
    CHECK(vkAllocateMemory(device, &info, NULL, &memory));
    return memory;
}

static uint32_t image_count(const target *on) {
    return on->samples > 1 ? 3 : 2;
}

static VkImageSubresourceRange range_of(uint32_t index) {
    return (VkImageSubresourceRange){
        index == 1 ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
}

static VkAttachmentDescription create_image(target *on, uint32_t i) {
    const VkImageCreateInfo image = {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                     .imageType = VK_IMAGE_TYPE_2D,
                                     .format = i == 1 ? VK_FORMAT_D16_UNORM : on->format,
                                     .extent = {on->width, on->height, 1},
                                     .mipLevels = 1,
                                     .arrayLayers = 1,
                                     .samples = i ? on->samples : VK_SAMPLE_COUNT_1_BIT,
                                     .usage = i == 1 ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                                                     : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                                                           VK_IMAGE_USAGE_TRANSFER_SRC_BIT};
    VkMemoryRequirements needs;
    CHECK(vkCreateImage(device, &image, NULL, &on->images[i]));
    vkGetImageMemoryRequirements(device, on->images[i], &needs);
    on->memories[i] = allocate(needs, 0);
    CHECK(vkBindImageMemory(device, on->images[i], on->memories[i], 0));
    const VkImageViewCreateInfo view = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                        .image = on->images[i], .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                        .format = image.format, .subresourceRange = range_of(i)};
    CHECK(vkCreateImageView(device, &view, NULL, &on->views[i]));
    return (VkAttachmentDescription){0,
                                     image.format,
                                     image.samples,
                                     VK_ATTACHMENT_LOAD_OP_CLEAR,
                                     .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                                     .finalLayout = VK_IMAGE_LAYOUT_GENERAL};
}

static void create_target(target *on) {
    VkAttachmentDescription attachments[MOST_IMAGES];
    for (uint32_t i = 0; i < image_count(on); i++) {
        attachments[i] = create_image(on, i);
    }
    const VkAttachmentReference places[] = {
        {0, VK_IMAGE_LAYOUT_GENERAL}, {1, VK_IMAGE_LAYOUT_GENERAL}, {2, VK_IMAGE_LAYOUT_GENERAL}};
    const VkSubpassDescription subpass = {.colorAttachmentCount = 1,
                                          .pColorAttachments = &places[on->samples > 1 ? 2 : 0],
                                          .pResolveAttachments = on->samples > 1 ? places : NULL,
                                          .pDepthStencilAttachment = &places[1]};
    const VkRenderPassCreateInfo pass = {
        VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, .attachmentCount = image_count(on),
        .pAttachments = attachments, .subpassCount = 1, .pSubpasses = &subpass};
    CHECK(vkCreateRenderPass(device, &pass, NULL, &on->pass));
    const VkFramebufferCreateInfo framebuffer = {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                                 .renderPass = on->pass,
                                                 .attachmentCount = image_count(on),
                                                 .pAttachments = on->views,
                                                 .width = on->width,
                                                 .height = on->height,
                                                 .layers = 1};
    CHECK(vkCreateFramebuffer(device, &framebuffer, NULL, &on->framebuffer));
    const VkBufferCreateInfo buffer = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                       .size = FRAMES * MOST_PIXELS * 4,
                                       .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkMemoryRequirements needs;
    CHECK(vkCreateBuffer(device, &buffer, NULL, &on->readback));
    vkGetBufferMemoryRequirements(device, on->readback, &needs);
    VkDeviceMemory memory = on->memories[MOST_IMAGES] =
        allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    CHECK(vkBindBufferMemory(device, on->readback, memory, 0));
    CHECK(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, (void **)&on->pixels));
}

static void destroy_target(target *on) {
    vkDestroyFramebuffer(device, on->framebuffer, NULL);
    vkDestroyRenderPass(device, on->pass, NULL);
    vkDestroyBuffer(device, on->readback, NULL);
    vkFreeMemory(device, on->memories[MOST_IMAGES], NULL);
    for (uint32_t i = 0; i < image_count(on); i++) {
        vkDestroyImageView(device, on->views[i], NULL);
        vkDestroyImage(device, on->images[i], NULL);
        vkFreeMemory(device, on->memories[i], NULL);
    }
}

static void put_barriers(VkCommandBuffer commands, const target *on, VkImageLayout from) {
    for (uint32_t i = 0; i < image_count(on); i++) {
        const VkImageMemoryBarrier barrier = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                              .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                              .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT |
                                                               VK_ACCESS_MEMORY_WRITE_BIT,
                                              .oldLayout = from,
                                              .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                              .image = on->images[i],
                                              .subresourceRange = range_of(i)};
        vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                             VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
    }
}

static bool is_srgb(const target *on) {
    return on->format == VK_FORMAT_R8G8B8A8_SRGB;
}

static void begin_pass(VkCommandBuffer commands, const target *on) {
    VkClearValue clears[MOST_IMAGES] = {0};
    for (int i = 0; i < 4; i++) {
        clears[0].color.float32[i] = (float)to_light(host_color[i] / 255.0, is_srgb(on));
    }
    clears[2] = clears[0];
    const VkRect2D area = {.extent = {on->width, on->height}};
    if (!on->is_dynamic) {
        const VkRenderPassBeginInfo pass = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                            NULL,
                                            on->pass,
                                            on->framebuffer,
                                            area,
                                            image_count(on),
                                            clears};
        vkCmdBeginRenderPass(commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
        return;
    }
    VkRenderingAttachmentInfo attachments[2];
    for (int i = 0; i < 2; i++) {
        attachments[i] = (VkRenderingAttachmentInfo){VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                                     NULL,
                                                     on->views[i],
                                                     VK_IMAGE_LAYOUT_GENERAL,
                                                     .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                                     .clearValue = clears[i]};
    }
    const VkRenderingInfo rendering = {VK_STRUCTURE_TYPE_RENDERING_INFO,
                                       .renderArea = area,
                                       .layerCount = 1,
                                       .colorAttachmentCount = 1,
                                       .pColorAttachments = &attachments[0],
                                       .pDepthAttachment = &attachments[1]};
    ((PFN_vkCmdBeginRendering)vkGetDeviceProcAddr(device, "vkCmdBeginRenderingKHR"))(commands,
                                                                                     &rendering);
}

// The host has set a viewport and a scissor for a logical size.
static int record_frame(VkCommandBuffer commands, weft_kit_vulkan *back_end, const target *on,
                        int frame) {
    put_barriers(commands, on, VK_IMAGE_LAYOUT_UNDEFINED);
    begin_pass(commands, on);
    vkCmdSetViewport(commands, 0, 1, &(VkViewport){20, 30, 32, -18, 0, 1});
    vkCmdSetScissor(commands, 0, 1, &(VkRect2D){{20, 12}, {32, 18}});
    const int result = weft_kit_vulkan_draw(back_end, commands, on->width, on->height);
    const char *end = on->is_dynamic ? "vkCmdEndRenderingKHR" : "vkCmdEndRenderPass";
    ((PFN_vkCmdEndRenderPass)vkGetDeviceProcAddr(device, end))(commands);
    put_barriers(commands, on, VK_IMAGE_LAYOUT_GENERAL);
    const VkBufferImageCopy copy = {(VkDeviceSize)frame * MOST_PIXELS * 4,
                                    .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                    .imageExtent = {on->width, on->height, 1}};
    vkCmdCopyImageToBuffer(commands, on->images[0], VK_IMAGE_LAYOUT_GENERAL, on->readback, 1,
                           &copy);
    return result;
}

static VkCommandBuffer begin_commands(void) {
    const VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                              .commandPool = pool, .commandBufferCount = 1};
    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkCommandBuffer commands;
    CHECK(vkAllocateCommandBuffers(device, &info, &commands));
    CHECK(vkBeginCommandBuffer(commands, &begin));
    return commands;
}

static void run_commands(VkCommandBuffer commands) {
    const VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                                 .pCommandBuffers = &commands};
    CHECK(vkEndCommandBuffer(commands));
    CHECK(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(queue));
    vkFreeCommandBuffers(device, pool, 1, &commands);
}

// Each has an atlas and quads of its own, and all are recorded before the GPU starts on the first.
static void assert_frames_in_flight(weft_kit_vulkan *back_end, const target *on, size_t count) {
    static weft_kit drawn[FRAMES];
    const int width = (int)on->width, height = (int)on->height;
    VkCommandBuffer commands = begin_commands();
    for (int i = 0; i < FRAMES; i++) {
        make_picture(width, height, count);
        assert_int_equal(record_frame(commands, back_end, on, i), 0);
        drawn[i] = fake_kit;
    }
    run_commands(commands);
    for (int i = 0; i < FRAMES; i++) {
        fake_kit = drawn[i];
        assert_true(
            shows_picture(&on->pixels[i * MOST_PIXELS * 4], width, height, width * 4, is_srgb(on)));
    }
}

static VkResult allocate_or_fail(VkDevice on, const VkMemoryAllocateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkDeviceMemory *memory) {
    return allocation_failure ? allocation_failure : vkAllocateMemory(on, info, allocator, memory);
}

static PFN_vkVoidFunction get_device_proc(VkDevice on, const char *name) {
    return strcmp(name, "vkAllocateMemory") == 0 ? (PFN_vkVoidFunction)allocate_or_fail
                                                 : vkGetDeviceProcAddr(on, name);
}

static weft_kit_vulkan_config config_for(const target *on) {
    return (weft_kit_vulkan_config){vkGetInstanceProcAddr,
                                    rig.instance,
                                    rig.physical_device,
                                    device,
                                    on->format,
                                    on->is_dynamic ? VK_NULL_HANDLE : on->pass,
                                    .depth_format = VK_FORMAT_D16_UNORM,
                                    .samples = on->samples,
                                    .frames_in_flight = FRAMES};
}

static void assert_draws_and_resizes(VkFormat format, VkSampleCountFlagBits samples, bool dynamic) {
    rig_open(false);
    open_device();
    weft_kit_vulkan *back_end = NULL;
    for (uint32_t step = 1; step <= 3; step++) {
        target on = {80 * step, 50 * step, format, samples, .is_dynamic = dynamic};
        create_target(&on);
        const weft_kit_vulkan_config config = config_for(&on);
        back_end = back_end ? back_end : weft_kit_vulkan_create(&fake_kit, &config);
        assert_non_null(back_end);
        assert_frames_in_flight(back_end, &on, (size_t[]){100, 0, 1500}[step - 1]);
        destroy_target(&on);
    }
    weft_kit_vulkan_destroy(back_end);
    close_device();
    rig_close();
}

static void it_draws_in_a_render_pass(void **state) {
    (void)state;
    assert_draws_and_resizes(VK_FORMAT_R8G8B8A8_UNORM, VK_SAMPLE_COUNT_1_BIT, false);
}

static void it_draws_in_a_multisampled_pass(void **state) {
    (void)state;
    assert_draws_and_resizes(VK_FORMAT_R8G8B8A8_UNORM, VK_SAMPLE_COUNT_4_BIT, false);
}

static void it_draws_in_dynamic_rendering_on_an_srgb_target(void **state) {
    (void)state;
    assert_draws_and_resizes(VK_FORMAT_R8G8B8A8_SRGB, VK_SAMPLE_COUNT_1_BIT, true);
}

static void assert_fails_with(weft_kit_vulkan *back_end, const target *on, VkResult failure,
                              const char *message) {
    VkCommandBuffer commands = begin_commands();
    allocation_failure = failure;
    make_picture((int)on->width, (int)on->height, MOST_QUADS);
    assert_int_not_equal(record_frame(commands, back_end, on, 0), 0);
    assert_non_null(strstr(weft_last_error(), message));
    allocation_failure = VK_SUCCESS;
    run_commands(commands);
}

static void it_outlasts_a_lack_of_memory_and_a_lost_device(void **state) {
    (void)state;
    rig_open(false);
    for (int life = 0; life < 2; life++) {
        open_device();
        target on = {80, 50, VK_FORMAT_R8G8B8A8_UNORM, .samples = VK_SAMPLE_COUNT_1_BIT};
        create_target(&on);
        weft_kit_vulkan_config config = config_for(&on);
        config.get_device_proc = get_device_proc;
        weft_kit_vulkan *back_end = weft_kit_vulkan_create(&fake_kit, &config);
        assert_fails_with(back_end, &on, VK_ERROR_OUT_OF_DEVICE_MEMORY, "a buffer's memory");
        assert_frames_in_flight(back_end, &on, 100);
        assert_fails_with(back_end, &on, VK_ERROR_DEVICE_LOST, "device is lost");
        weft_kit_vulkan_destroy(back_end);
        destroy_target(&on);
        close_device();
    }
    rig_close();
}

static void bad_arguments_are_named(void **state) {
    (void)state;
    weft_kit_vulkan_config config = {vkGetInstanceProcAddr, (VkInstance)1, (VkPhysicalDevice)1,
                                     .device = (VkDevice)1};
    assert_null(weft_kit_vulkan_create(&fake_kit, &config));
    assert_non_null(strstr(weft_last_error(), "color_format"));
    config.color_format = VK_FORMAT_R8G8B8A8_UNORM;
    config.frames_in_flight = 65;
    assert_null(weft_kit_vulkan_create(&fake_kit, &config));
    assert_non_null(strstr(weft_last_error(), "frames_in_flight is 65, and the most is 64"));
    config.samples = 3;
    assert_null(weft_kit_vulkan_create(&fake_kit, &config));
    assert_int_not_equal(weft_kit_vulkan_draw(NULL, NULL, 1, 1), 0);
    assert_non_null(strstr(weft_last_error(), "samples is 3"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_draws_in_a_render_pass),
        cmocka_unit_test(it_draws_in_a_multisampled_pass),
        cmocka_unit_test(it_draws_in_dynamic_rendering_on_an_srgb_target),
        cmocka_unit_test(it_outlasts_a_lack_of_memory_and_a_lost_device),
        cmocka_unit_test(bad_arguments_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
