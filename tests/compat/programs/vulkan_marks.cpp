// The Vulkan marks of Tracy and Remotery. Each frame records three command buffers, and submits the
// second, then the first, and never the third. Its argument is the number of frames.
#include <vulkan/vulkan.h>

#include <Remotery.h>
#include <tracy/TracyVulkan.hpp>

#include <cstdlib>

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

static VkInstance instance;
static VkPhysicalDevice physical;
static VkDevice device;
static VkQueue queue;
static VkCommandPool pool;
static VkCommandBuffer buffers[3];
static VkBuffer target;
static VkDeviceMemory memory;

static bool start_device() {
    VkApplicationInfo application{VK_STRUCTURE_TYPE_APPLICATION_INFO};
    application.apiVersion = VK_API_VERSION_1_2;
    const VkInstanceCreateInfo wanted{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0,
                                      &application};
    uint32_t count = 1;
    if (vkCreateInstance(&wanted, nullptr, &instance) ||
        vkEnumeratePhysicalDevices(instance, &count, &physical) < 0 || !count) {
        return false;
    }
    const float priority = 1;
    const VkDeviceQueueCreateInfo one{
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
    const VkPhysicalDeviceHostQueryResetFeatures reset{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES, nullptr, VK_TRUE};
    const VkDeviceCreateInfo info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &reset, 0, 1, &one};
    if (vkCreateDevice(physical, &info, nullptr, &device)) {
        return false;
    }
    vkGetDeviceQueue(device, 0, 0, &queue);
    return true;
}

static void create_objects() {
    const VkCommandPoolCreateInfo family{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    vkCreateCommandPool(device, &family, nullptr, &pool);
    const VkCommandBufferAllocateInfo three{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                            pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 3};
    vkAllocateCommandBuffers(device, &three, buffers);
    const VkBufferCreateInfo size{VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, 1 << 16,
                                  VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    vkCreateBuffer(device, &size, nullptr, &target);
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device, target, &needs);
    const VkMemoryAllocateInfo room{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size,
                                    static_cast<uint32_t>(__builtin_ctz(needs.memoryTypeBits))};
    vkAllocateMemory(device, &room, nullptr, &memory);
    vkBindBufferMemory(device, target, memory, 0);
}

static rmtVulkanBind *bind_remotery() {
    rmtVulkanFunctions functions{};
#define GIVE(name) (functions.name = reinterpret_cast<void *>(name))
    GIVE(vkGetPhysicalDeviceProperties);
    GIVE(vkCreateQueryPool);
    GIVE(vkDestroyQueryPool);
    GIVE(vkResetQueryPool);
    GIVE(vkGetQueryPoolResults);
    GIVE(vkCmdWriteTimestamp);
    rmtVulkanBind *bind = nullptr;
    rmt_BindVulkan(instance, physical, device, queue, &functions, &bind);
    return bind;
}

static void record(TracyVkCtx context, rmtVulkanBind *bind, int index) {
    const char *const names[] = {"late", "early", "unsubmitted"};
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkCommandBuffer commands = buffers[index];
    vkBeginCommandBuffer(commands, &begin);
    {
        TracyVkZoneTransient(context, outer, commands, names[index], true);
        TracyVkZone(context, commands, "fill");
        rmt_ScopedVulkanSample(index ? nullptr : bind, commands, Fill);
        vkCmdFillBuffer(commands, target, 0, VK_WHOLE_SIZE, 0);
    }
    if (!index) {
        TracyVkCollect(context, commands);
    }
    vkEndCommandBuffer(commands);
}

int main(int count, char **arguments) {
    if (count < 2 || !start_device()) {
        return 1;
    }
    create_objects();
#ifdef TRACY_VK_USE_SYMBOL_TABLE
    TracyVkCtx context = TracyVkContextHostCalibrated(instance, physical, device,
                                                      vkGetInstanceProcAddr, vkGetDeviceProcAddr);
#else
    TracyVkCtx context = TracyVkContext(physical, device, queue, buffers[0]);
#endif
    TracyVkContextName(context, "graphics", 8);
    rmtVulkanBind *bind = bind_remotery();
    for (int frame = 0; frame < std::atoi(arguments[1]); frame++) {
        vkResetCommandPool(device, pool, 0);
        for (int index = 0; index < 3; index++) {
            record(context, bind, index);
        }
        const VkCommandBuffer order[] = {buffers[1], buffers[0]};
        const VkSubmitInfo submit{
            VK_STRUCTURE_TYPE_SUBMIT_INFO, nullptr, 0, nullptr, nullptr, 2, order};
        vkQueueSubmit(queue, 1, &submit, nullptr);
        vkQueueWaitIdle(queue);
        FrameMark;
    }
    TracyVkDestroy(context);
    rmt_UnbindVulkan(bind);
    vkDestroyCommandPool(device, pool, nullptr);
    vkDestroyBuffer(device, target, nullptr);
    vkFreeMemory(device, memory, nullptr);
    vkDestroyDevice(device, nullptr);
    vkDestroyInstance(instance, nullptr);
}
