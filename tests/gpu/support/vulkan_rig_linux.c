// A real Vulkan device for tests.
#include "tests/gpu/support/vulkan_rig.h"

#include "tests/gpu/support/evidence.h"

#include <stdio.h>
#include <string.h>

#define CHECK(call) assert_int_equal(call, VK_SUCCESS)
#define INSTANCE_FUNCTION(name) ((PFN_##name)vkGetInstanceProcAddr(rig.instance, #name))

vulkan_rig rig;
static const VkImageSubresourceRange whole_image = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, RIG_VIEWS};

static uint32_t image_size(void) {
    return rig.software ? 512 : 2048;
}

static VkBool32 complain(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                         VkDebugUtilsMessageTypeFlagsEXT types,
                         const VkDebugUtilsMessengerCallbackDataEXT *data, void *context) {
    (void)severity, (void)types, (void)context;
    if (rig.complaints++ < 3 && !rig.quiet) {
        fprintf(stderr, "%s\n", data->pMessage);
    }
    return VK_FALSE;
}

static void create_instance(void) {
    const VkValidationFeaturesEXT features = {
        VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, .enabledValidationFeatureCount = 1,
        .pEnabledValidationFeatures = &(VkValidationFeatureEnableEXT){
            VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT}};
    const VkInstanceCreateInfo instance = {
        VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        &features,
        .pApplicationInfo = &(VkApplicationInfo){VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                                 .apiVersion = VK_API_VERSION_1_2},
        .enabledLayerCount = 1,
        .ppEnabledLayerNames = (const char *[]){"VK_LAYER_KHRONOS_validation"},
        .enabledExtensionCount = 2,
        .ppEnabledExtensionNames = (const char *[]){VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                                                    VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME}};
    if (vkCreateInstance(&instance, NULL, &rig.instance) != VK_SUCCESS) {
        give_up_on_driver(true, "there is no Vulkan 1.2 with the validation layer");
    }
    const VkDebugUtilsMessengerCreateInfoEXT messenger = {
        VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT, .pfnUserCallback = complain};
    CHECK(INSTANCE_FUNCTION(vkCreateDebugUtilsMessengerEXT)(rig.instance, &messenger, NULL,
                                                            &rig.messenger));
}

static void destroy_instance(void) {
    INSTANCE_FUNCTION(vkDestroyDebugUtilsMessengerEXT)(rig.instance, rig.messenger, NULL);
    vkDestroyInstance(rig.instance, NULL);
}

static void choose_device(void) {
    VkPhysicalDevice devices[16];
    uint32_t count = 16;
    const bool listed = vkEnumeratePhysicalDevices(rig.instance, &count, devices) >= 0;
    for (uint32_t i = 0; listed && i < count; i++) {
        VkPhysicalDeviceProperties properties;
        VkQueueFamilyProperties families[16];
        uint32_t family_count = 16;
        vkGetPhysicalDeviceProperties(devices[i], &properties);
        vkGetPhysicalDeviceQueueFamilyProperties(devices[i], &family_count, families);
        rig.software = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
        for (rig.family = 0; rig.family < family_count; rig.family++) {
            if ((families[rig.family].queueFlags & VK_QUEUE_GRAPHICS_BIT) &&
                properties.apiVersion >= VK_API_VERSION_1_2 &&
                !(rig.software && wants_hardware())) {
                rig.physical_device = devices[i];
                print_message("# on %s\n", properties.deviceName);
                return;
            }
        }
    }
    destroy_instance();
    give_up_on_driver(true, wants_hardware() ? "no GPU has Vulkan 1.2" : "nothing has Vulkan 1.2");
}

static bool has_calibration(void) {
    static VkExtensionProperties extensions[1024];
    uint32_t count = 1024;
    vkEnumerateDeviceExtensionProperties(rig.physical_device, NULL, &count, extensions);
    while (count && strcmp(extensions[count - 1].extensionName,
                           VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME) != 0) {
        count--;
    }
    return count != 0;
}

static void create_device(void) {
    VkPhysicalDeviceVulkan11Features older = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
                                              .multiview = VK_TRUE};
    const VkPhysicalDeviceVulkan12Features features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &older, .hostQueryReset = VK_TRUE,
        .timelineSemaphore = VK_TRUE};
    const VkDeviceCreateInfo device = {
        VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        &features,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &(VkDeviceQueueCreateInfo){VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                                        NULL, 0, rig.family, 1, &(float){1}},
        .enabledExtensionCount = rig.calibrated,
        .ppEnabledExtensionNames = (const char *[]){VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME}};
    CHECK(vkCreateDevice(rig.physical_device, &device, NULL, &rig.device));
    vkGetDeviceQueue(rig.device, rig.family, 0, &rig.queue);
    const VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .queueFamilyIndex = rig.family};
    for (int i = 0; i < RIG_POOLS; i++) {
        CHECK(vkCreateCommandPool(rig.device, &pool, NULL, &rig.pools[i]));
    }
    const VkSemaphoreTypeCreateInfo timeline = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                                .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    CHECK(vkCreateSemaphore(
        rig.device, &(VkSemaphoreCreateInfo){VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &timeline, 0},
        NULL, &rig.gate));
}

static void create_image(void) {
    const VkImageCreateInfo image = {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                     .imageType = VK_IMAGE_TYPE_2D,
                                     .format = VK_FORMAT_R8G8B8A8_UNORM,
                                     .extent = {image_size(), image_size(), 1},
                                     .mipLevels = 1,
                                     .arrayLayers = RIG_VIEWS,
                                     .samples = VK_SAMPLE_COUNT_1_BIT,
                                     .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                                              VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                              VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    CHECK(vkCreateImage(rig.device, &image, NULL, &rig.image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(rig.device, rig.image, &needs);
    const VkMemoryAllocateInfo memory = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size,
                                         (uint32_t)__builtin_ctz(needs.memoryTypeBits)};
    CHECK(vkAllocateMemory(rig.device, &memory, NULL, &rig.memory));
    CHECK(vkBindImageMemory(rig.device, rig.image, rig.memory, 0));
    const VkImageViewCreateInfo view = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                        .image = rig.image, .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                                        .format = image.format, .subresourceRange = whole_image};
    CHECK(vkCreateImageView(rig.device, &view, NULL, &rig.view));
}

static void create_pass(void) {
    const VkRenderPassMultiviewCreateInfo views = {
        VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO, .subpassCount = 1,
        .pViewMasks = &(uint32_t){(1 << RIG_VIEWS) - 1}};
    const VkRenderPassCreateInfo pass = {
        VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
        &views,
        .attachmentCount = 1,
        .pAttachments = &(VkAttachmentDescription){.format = VK_FORMAT_R8G8B8A8_UNORM,
                                                   .samples = VK_SAMPLE_COUNT_1_BIT,
                                                   .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                                                   .finalLayout = VK_IMAGE_LAYOUT_GENERAL},
        .subpassCount = 1,
        .pSubpasses = &(VkSubpassDescription){
            .colorAttachmentCount = 1,
            .pColorAttachments = &(VkAttachmentReference){0, VK_IMAGE_LAYOUT_GENERAL}}};
    CHECK(vkCreateRenderPass(rig.device, &pass, NULL, &rig.pass));
    const VkFramebufferCreateInfo framebuffer = {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                                 NULL,
                                                 0,
                                                 rig.pass,
                                                 1,
                                                 &rig.view,
                                                 image_size(),
                                                 image_size(),
                                                 1};
    CHECK(vkCreateFramebuffer(rig.device, &framebuffer, NULL, &rig.framebuffer));
}

static void put_barrier(VkCommandBuffer commands, VkImageLayout from) {
    const VkImageMemoryBarrier barrier = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                          .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                          .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT |
                                                           VK_ACCESS_MEMORY_WRITE_BIT,
                                          .oldLayout = from,
                                          .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                          .image = rig.image,
                                          .subresourceRange = whole_image};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
}

void rig_open(bool with_calibration) {
    memset(&rig, 0, sizeof rig);
    create_instance();
    choose_device();
    rig.calibrated = with_calibration && has_calibration();
    create_device();
    create_image();
    create_pass();
    VkCommandBuffer commands = rig_begin(0, 0);
    put_barrier(commands, VK_IMAGE_LAYOUT_UNDEFINED);
    CHECK(vkEndCommandBuffer(commands));
    rig_submit(commands, 0);
    rig_wait();
}

void rig_close(void) {
    rig_wait();
    vkDestroyFramebuffer(rig.device, rig.framebuffer, NULL);
    vkDestroyRenderPass(rig.device, rig.pass, NULL);
    vkDestroyImageView(rig.device, rig.view, NULL);
    vkDestroyImage(rig.device, rig.image, NULL);
    vkFreeMemory(rig.device, rig.memory, NULL);
    vkDestroySemaphore(rig.device, rig.gate, NULL);
    for (int i = 0; i < RIG_POOLS; i++) {
        vkDestroyCommandPool(rig.device, rig.pools[i], NULL);
    }
    vkDestroyDevice(rig.device, NULL);
    destroy_instance();
    assert_int_equal(rig.complaints, 0);
}

weft_vulkan_config rig_config(void) {
    return (weft_vulkan_config){
        "Vulkan",   vkGetInstanceProcAddr, rig.instance, rig.physical_device, rig.device, rig.queue,
        rig.family, .labels = true};
}

static VkCommandBuffer begin(int pool, VkCommandBufferUsageFlags usage,
                             const VkCommandBufferInheritanceInfo *inherited) {
    const VkCommandBufferAllocateInfo allocate = {
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL, rig.pools[pool],
        inherited ? VK_COMMAND_BUFFER_LEVEL_SECONDARY : VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VkCommandBuffer commands;
    CHECK(vkAllocateCommandBuffers(rig.device, &allocate, &commands));
    CHECK(vkBeginCommandBuffer(
        commands, &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL,
                                              usage, inherited}));
    return commands;
}

VkCommandBuffer rig_begin(int pool, VkCommandBufferUsageFlags usage) {
    return begin(pool, usage, NULL);
}

VkCommandBuffer rig_begin_secondary_for(int pool, VkCommandBufferUsageFlags usage) {
    const bool is_in_pass = usage & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT;
    return begin(
        pool, usage,
        &(VkCommandBufferInheritanceInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO,
                                          .renderPass = is_in_pass ? rig.pass : VK_NULL_HANDLE});
}

VkCommandBuffer rig_begin_secondary(int pool) {
    return rig_begin_secondary_for(pool, VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT);
}

void rig_begin_pass(VkCommandBuffer commands, VkSubpassContents contents) {
    const VkRenderPassBeginInfo pass = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                        .renderPass = rig.pass, .framebuffer = rig.framebuffer,
                                        .renderArea.extent = {image_size(), image_size()}};
    put_barrier(commands, VK_IMAGE_LAYOUT_GENERAL);
    vkCmdBeginRenderPass(commands, &pass, contents);
}

void rig_work(VkCommandBuffer commands, int units) {
    const int32_t size = (int32_t)image_size();
    const VkImageBlit stretch = {{VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                 {{0, 0, 0}, {size - 7, size - 7, 1}},
                                 {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 1},
                                 {{0, 0, 0}, {size, size, 1}}};
    for (int i = 0; i < units; i++) {
        put_barrier(commands, VK_IMAGE_LAYOUT_GENERAL);
        vkCmdBlitImage(commands, rig.image, VK_IMAGE_LAYOUT_GENERAL, rig.image,
                       VK_IMAGE_LAYOUT_GENERAL, 1, &stretch, VK_FILTER_LINEAR);
    }
}

void rig_submit(VkCommandBuffer commands, uint64_t after) {
    const VkTimelineSemaphoreSubmitInfo value = {VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                                 .waitSemaphoreValueCount = after != 0,
                                                 .pWaitSemaphoreValues = &after};
    const VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                 &value,
                                 .waitSemaphoreCount = after != 0,
                                 .pWaitSemaphores = &rig.gate,
                                 .pWaitDstStageMask =
                                     &(VkPipelineStageFlags){VK_PIPELINE_STAGE_ALL_COMMANDS_BIT},
                                 .commandBufferCount = 1,
                                 .pCommandBuffers = &commands};
    CHECK(vkQueueSubmit(rig.queue, 1, &submit, VK_NULL_HANDLE));
}

void rig_open_gate(uint64_t value) {
    CHECK(vkSignalSemaphore(
        rig.device,
        &(VkSemaphoreSignalInfo){VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, rig.gate, value}));
}

void rig_wait(void) {
    CHECK(vkQueueWaitIdle(rig.queue));
}
