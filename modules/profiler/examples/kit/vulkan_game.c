// A game on GLFW and Vulkan with the whole of Weft. F1 shows the overlay, and the key left of 1
// opens the console. The lines that end in "// kit" are all that it takes. R replaces the device,
// as losing it does, and Q quits.
//   cc vulkan_game.c $(pkg-config --cflags --libs weft-kit glfw3 vulkan) && ./a.out
#include <weft/kit_backends.h> // kit

#define GLFW_INCLUDE_VULKAN
#include <GLFW/glfw3.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST = 16 };

static const VkFormat format = VK_FORMAT_B8G8R8A8_UNORM;
static GLFWwindow *window;
static VkInstance instance;
static VkSurfaceKHR surface;
static VkPhysicalDevice gpu;
static uint32_t family;
static VkDevice device;
static VkQueue queue;
static VkRenderPass pass;
static VkCommandPool pool;
static VkCommandBuffer commands;
static VkSemaphore acquired;
static VkSwapchainKHR swapchain;
static VkExtent2D size;
static uint32_t image_count, image;
static VkImageView views[MOST];
static VkFramebuffer framebuffers[MOST];
static VkSemaphore drawn[MOST];
static bool is_lost, is_stale;

static void check(VkResult result) {
    is_lost |= result == VK_ERROR_DEVICE_LOST;
    is_stale |= result == VK_ERROR_OUT_OF_DATE_KHR;
    if (result < 0 && !is_lost && !is_stale) {
        fprintf(stderr, "Vulkan cannot go on: error %d\n", result);
        exit(1);
    }
}

static void on_key(GLFWwindow *from, int key, int scancode, int action, int modifiers) {
    (void)scancode, (void)modifiers;
    if (action == GLFW_PRESS && key >= GLFW_KEY_A && key <= GLFW_KEY_Z) {
        fprintf(stderr, "the game got %c\n", key);
        is_lost |= key == GLFW_KEY_R;
        glfwSetWindowShouldClose(from, key == GLFW_KEY_Q);
    }
}

static bool choose_gpu(void) {
    VkPhysicalDevice gpus[MOST];
    uint32_t gpu_count = MOST;
    check(vkEnumeratePhysicalDevices(instance, &gpu_count, gpus));
    for (uint32_t i = 0; i < gpu_count; i++) {
        VkQueueFamilyProperties families[MOST];
        uint32_t family_count = MOST;
        gpu = gpus[i];
        vkGetPhysicalDeviceQueueFamilyProperties(gpu, &family_count, families);
        for (family = 0; family < family_count; family++) {
            VkBool32 presents = VK_FALSE;
            vkGetPhysicalDeviceSurfaceSupportKHR(gpu, family, surface, &presents);
            if (presents && families[family].queueFlags & VK_QUEUE_GRAPHICS_BIT) {
                return true;
            }
        }
    }
    return false;
}

static bool open_window(void) {
    glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    window = glfwCreateWindow(960, 540, "Bars", NULL, NULL);
    if (!window) {
        return false;
    }
    glfwSetKeyCallback(window, on_key);
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    info.ppEnabledExtensionNames = glfwGetRequiredInstanceExtensions(&info.enabledExtensionCount);
    check(vkCreateInstance(&info, NULL, &instance));
    check(glfwCreateWindowSurface(instance, window, NULL, &surface));
    return choose_gpu();
}

static VkSemaphore create_semaphore(void) {
    const VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    VkSemaphore semaphore;
    check(vkCreateSemaphore(device, &info, NULL, &semaphore));
    return semaphore;
}

static void create_pass(void) {
    const VkAttachmentDescription color = {0, format, VK_SAMPLE_COUNT_1_BIT,
                                           VK_ATTACHMENT_LOAD_OP_CLEAR,
                                           .finalLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR};
    const VkAttachmentReference place = {0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
    const VkSubpassDescription subpass = {.colorAttachmentCount = 1, .pColorAttachments = &place};
    const VkRenderPassCreateInfo info = {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                         .attachmentCount = 1, .pAttachments = &color,
                                         .subpassCount = 1, .pSubpasses = &subpass};
    check(vkCreateRenderPass(device, &info, NULL, &pass));
}

static void open_device(void) {
    const VkDeviceQueueCreateInfo queues = {
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, NULL, 0, family, 1, &(float){1}};
    const VkDeviceCreateInfo info = {
        VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queues, .enabledExtensionCount = 1,
        .ppEnabledExtensionNames = (const char *[]){VK_KHR_SWAPCHAIN_EXTENSION_NAME}};
    const VkCommandPoolCreateInfo pools = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                           VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, family};
    is_lost = is_stale = false;
    check(vkCreateDevice(gpu, &info, NULL, &device));
    vkGetDeviceQueue(device, family, 0, &queue);
    check(vkCreateCommandPool(device, &pools, NULL, &pool));
    const VkCommandBufferAllocateInfo buffers = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                 .commandPool = pool, .commandBufferCount = 1};
    check(vkAllocateCommandBuffers(device, &buffers, &commands));
    acquired = create_semaphore();
    create_pass();
    fputs("the graphics are new\n", stderr);
}

static void close_swapchain(void) {
    for (uint32_t i = 0; i < image_count; i++) {
        vkDestroyFramebuffer(device, framebuffers[i], NULL);
        vkDestroyImageView(device, views[i], NULL);
        vkDestroySemaphore(device, drawn[i], NULL);
    }
    vkDestroySwapchainKHR(device, swapchain, NULL);
    swapchain = VK_NULL_HANDLE;
    image_count = 0;
}

static void close_device(void) {
    close_swapchain();
    vkDestroyRenderPass(device, pass, NULL);
    vkDestroySemaphore(device, acquired, NULL);
    vkDestroyCommandPool(device, pool, NULL);
    vkDestroyDevice(device, NULL);
}

static void open_swapchain(uint32_t least_images) {
    const VkSwapchainCreateInfoKHR info = {VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                           .surface = surface,
                                           .minImageCount = least_images,
                                           .imageFormat = format,
                                           .imageExtent = size,
                                           .imageArrayLayers = 1,
                                           .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
                                           .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
                                           .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
                                           .presentMode = VK_PRESENT_MODE_FIFO_KHR};
    VkImage images[MOST];
    check(vkCreateSwapchainKHR(device, &info, NULL, &swapchain));
    check(vkGetSwapchainImagesKHR(device, swapchain, &image_count, NULL));
    image_count = image_count < MOST ? image_count : MOST;
    check(vkGetSwapchainImagesKHR(device, swapchain, &image_count, images));
    for (uint32_t i = 0; i < image_count; i++) {
        const VkImageViewCreateInfo view = {
            VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = images[i],
            .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = format,
            .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
        check(vkCreateImageView(device, &view, NULL, &views[i]));
        const VkFramebufferCreateInfo framebuffer = {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                                     NULL,
                                                     0,
                                                     pass,
                                                     1,
                                                     &views[i],
                                                     size.width,
                                                     size.height,
                                                     1};
        check(vkCreateFramebuffer(device, &framebuffer, NULL, &framebuffers[i]));
        drawn[i] = create_semaphore();
    }
    is_stale = false;
}

// False if there is no image to draw on this time.
static bool acquire_image(void) {
    WEFT_FUNCTION("render");
    VkSurfaceCapabilitiesKHR now;
    check(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(gpu, surface, &now));
    if (now.currentExtent.width == UINT32_MAX) {
        int width, height;
        glfwGetFramebufferSize(window, &width, &height);
        now.currentExtent = (VkExtent2D){(uint32_t)width, (uint32_t)height};
    }
    if (!now.currentExtent.width || !now.currentExtent.height) {
        return false;
    }
    is_stale |= now.currentExtent.width != size.width || now.currentExtent.height != size.height;
    if (is_stale || !swapchain) {
        size = now.currentExtent;
        close_swapchain();
        open_swapchain(now.minImageCount);
    }
    check(vkAcquireNextImageKHR(device, swapchain, UINT64_MAX, acquired, VK_NULL_HANDLE, &image));
    return !is_stale && !is_lost;
}

static void draw_bars(void) {
    WEFT_FUNCTION("render");
    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    const VkClearValue sky = {{{10 / 255.0f, 40 / 255.0f, 60 / 255.0f, 1}}};
    const VkClearAttachment paint = {VK_IMAGE_ASPECT_COLOR_BIT, 0, {{{1, 0.67f, 0.24f, 1}}}};
    const VkRenderPassBeginInfo info = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                        NULL,
                                        pass,
                                        framebuffers[image],
                                        {.extent = size},
                                        1,
                                        &sky};
    check(vkBeginCommandBuffer(commands, &begin));
    vkCmdBeginRenderPass(commands, &info, VK_SUBPASS_CONTENTS_INLINE);
    for (uint32_t i = 0; i < 32 && size.width >= 40 && size.height >= 100; i++) {
        const uint32_t height = 1 + (uint32_t)(glfwGetTime() * (9 + i % 7 * 8)) % 100;
        const VkOffset2D corner = {(int)(size.width * i / 32), (int)(size.height - height)};
        const VkClearRect bar = {{corner, {size.width / 40, height}}, 0, 1};
        vkCmdClearAttachments(commands, 1, &paint, 1, &bar);
    }
}

static void present(void) {
    WEFT_ZONE_STYLED("render", "present", WEFT_IDLE);
    const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const VkSubmitInfo submit = {
        VK_STRUCTURE_TYPE_SUBMIT_INFO, NULL, 1, &acquired, &stage, 1, &commands, 1, &drawn[image]};
    const VkPresentInfoKHR info = {
        VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, NULL, 1, &drawn[image], 1, &swapchain, &image, NULL};
    vkCmdEndRenderPass(commands);
    check(vkEndCommandBuffer(commands));
    check(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
    check(vkQueuePresentKHR(queue, &info));
    check(vkQueueWaitIdle(queue)); // a real game would keep frames in flight
}

static bool goes_on(void) {
    WEFT_ZONE_STYLED("game", "wait for input", WEFT_IDLE);
    glfwWaitEventsTimeout(0.03);
    return !is_lost && !glfwWindowShouldClose(window);
}

int main(int argc, char **argv) {
    if (!glfwInit() || !open_window()) {
        fputs("GLFW cannot open a window for Vulkan\n", stderr);
        return 1;
    }
    const char *folder = argc > 1 ? argv[1] : "weft";
    weft_kit *kit = weft_kit_create(&(weft_kit_config){.user_dir = folder}); // kit
    weft_kit_set_level(kit, "bars");                                         // kit
    weft_kit_glfw_attach(kit, window);                                       // kit
    do {
        open_device();
        // clang-format off
        weft_kit_vulkan *vulkan = weft_kit_vulkan_create(kit, &(weft_kit_vulkan_config){ // kit
            vkGetInstanceProcAddr, instance, gpu, device, format, .render_pass = pass}); // kit
        // clang-format on
        while (goes_on()) {
            if (acquire_image()) {
                draw_bars();
                weft_kit_vulkan_draw(vulkan, commands, size.width, size.height); // kit
                present();
            }
            weft_frame(); // kit
        }
        weft_kit_vulkan_destroy(vulkan); // kit
        close_device();
    } while (is_lost);
    weft_kit_destroy(kit); // kit
    vkDestroySurfaceKHR(instance, surface, NULL);
    vkDestroyInstance(instance, NULL);
    glfwTerminate();
    return 0;
}
