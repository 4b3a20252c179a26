// GPU zones on Vulkan 1.0, with no window and no extensions. Link with -lvulkan.
#include <weft/results.h>
#include <weft/vulkan.h>

#include <stdio.h>
#include <vulkan/vulkan.h>

static weft_vulkan_config vk = {.name = "Graphics", .get_proc = vkGetInstanceProcAddr};
static VkCommandPool pool;
static VkCommandBuffer commands;
static VkBuffer buffer;
static VkDeviceMemory memory;

// Takes the first queue of the first device.
static bool start_vulkan(void) {
    const VkInstanceCreateInfo instance = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    const VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueCount = 1, .pQueuePriorities = &(float){1}};
    const VkDeviceCreateInfo device = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                       .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
    uint32_t count = 1;
    if (vkCreateInstance(&instance, NULL, &vk.instance) ||
        vkEnumeratePhysicalDevices(vk.instance, &count, &vk.physical_device) < 0 || !count ||
        vkCreateDevice(vk.physical_device, &device, NULL, &vk.device)) {
        return false;
    }
    vkGetDeviceQueue(vk.device, vk.queue_family, 0, &vk.queue);
    return true;
}

static bool create_objects(void) {
    const VkBufferCreateInfo size = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = 8 << 20,
                                     .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    const VkCommandPoolCreateInfo family = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    if (vkCreateBuffer(vk.device, &size, NULL, &buffer) ||
        vkCreateCommandPool(vk.device, &family, NULL, &pool)) {
        return false;
    }
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(vk.device, buffer, &needs);
    const VkMemoryAllocateInfo room = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size,
                                       (uint32_t)__builtin_ctz(needs.memoryTypeBits)};
    const VkCommandBufferAllocateInfo one = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                             .commandPool = pool, .commandBufferCount = 1};
    return !vkAllocateMemory(vk.device, &room, NULL, &memory) &&
           !vkBindBufferMemory(vk.device, buffer, memory, 0) &&
           !vkAllocateCommandBuffers(vk.device, &one, &commands);
}

static void stop_vulkan(void) {
    vkDestroyCommandPool(vk.device, pool, NULL);
    vkDestroyBuffer(vk.device, buffer, NULL);
    vkFreeMemory(vk.device, memory, NULL);
    vkDestroyDevice(vk.device, NULL);
    vkDestroyInstance(vk.instance, NULL);
}

static void record_frame(weft_gpu_list list) {
    WEFT_GPU_ZONE(list, "gpu", "frame");
    for (VkDeviceSize part = 0; part < 3; part++) {
        WEFT_GPU_ZONE(list, "gpu", "clear");
        vkCmdFillBuffer(commands, buffer, part << 21, 1 << 21, 0);
    }
}

static void draw_frame(weft_gpu gpu) {
    vkResetCommandPool(vk.device, pool, 0);
    vkBeginCommandBuffer(commands, &(VkCommandBufferBeginInfo){
                                       .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO});
    const weft_gpu_list list = weft_gpu_list_open(gpu, commands);
    record_frame(list);
    vkEndCommandBuffer(commands);

    weft_gpu_submit(&list, 1);
    vkQueueSubmit(vk.queue, 1,
                  &(VkSubmitInfo){VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                                  .pCommandBuffers = &commands},
                  VK_NULL_HANDLE);
    weft_gpu_list_close(list);
}

int main(void) {
    if (!start_vulkan() || !create_objects()) {
        fprintf(stderr, "Vulkan cannot start\n");
        return 1;
    }
    weft_init(NULL);
    const weft_gpu gpu = weft_vulkan_create(&vk);
    if (!gpu.id) {
        fprintf(stderr, "%s\n", weft_last_error());
        return 1;
    }
    for (int frame = 0; frame < 10; frame++) {
        draw_frame(gpu);
        vkQueueWaitIdle(vk.queue); // a game would not, and the results would come frames later
        weft_frame();
        weft_gpu_poll(gpu);
    }
    char table[2048];
    weft_stats_text(WEFT_SINCE_RESET, table, sizeof table);
    fputs(table, stdout);
    weft_gpu_destroy(gpu);
    weft_shutdown();
    stop_vulkan();
    return 0;
}
