// The Vulkan layer's place in the loader's chain, and the calls that it only marks.
#include "run/vulkan.h"

#include "base/compiler.h"
#include "run/hooks.h"
#include "run/threads.h"

#include <stdlib.h>
#include <string.h>

typedef struct layer_instance {
    struct layer_instance *next;
    VkInstance handle;
    PFN_vkGetInstanceProcAddr get_proc;
    PFN_vkDestroyInstance destroy; // which the loader no longer gives out by the time it is needed
} layer_instance;

static weft_mutex layer_lock = WEFT_MUTEX_INIT;
static layer_instance *instances;
static weft_run_device *devices;

// Objects begin with the address of a table, which an instance or device shares with its children.
static bool are_related(const void *a, const void *b) {
    return *(void *const *)a == *(void *const *)b;
}

static layer_instance *instance_of(const void *object) {
    weft_mutex_lock(&layer_lock);
    layer_instance *instance = instances;
    while (instance && !are_related(instance->handle, object)) {
        instance = instance->next;
    }
    weft_mutex_unlock(&layer_lock);
    return instance;
}

weft_run_device *weft_run_device_of(const void *object) {
    weft_mutex_lock(&layer_lock);
    weft_run_device *device = devices;
    while (device && !are_related(device->handle, object)) {
        device = device->next;
    }
    weft_mutex_unlock(&layer_lock);
    return device;
}

// The loader's records for instances and devices begin alike.
static void *find_loader_record(const void *chain, VkStructureType type, VkLayerFunction function) {
    const VkLayerDeviceCreateInfo *record = chain;
    while (record && (record->sType != type || record->function != function)) {
        record = record->pNext;
    }
    return (void *)record;
}

// ---- Instances -------------------------------------------------------------------------------

static VkResult weft_run_CreateInstance(const VkInstanceCreateInfo *info,
                                        const VkAllocationCallbacks *allocator, VkInstance *out) {
    VkLayerInstanceCreateInfo *link = find_loader_record(
        info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, VK_LAYER_LINK_INFO);
    layer_instance *instance = link ? calloc(1, sizeof *instance) : NULL;
    if (!instance) {
        return VK_ERROR_INITIALIZATION_FAILED;
    }
    instance->get_proc = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    const VkResult result =
        ((PFN_vkCreateInstance)instance->get_proc(NULL, "vkCreateInstance"))(info, allocator, out);
    if (result != VK_SUCCESS) {
        free(instance);
        return result;
    }
    instance->handle = *out;
    instance->destroy = (PFN_vkDestroyInstance)instance->get_proc(*out, "vkDestroyInstance");
    weft_mutex_lock(&layer_lock);
    instance->next = instances;
    instances = instance;
    weft_mutex_unlock(&layer_lock);
    return result;
}

static void weft_run_DestroyInstance(VkInstance handle, const VkAllocationCallbacks *allocator) {
    layer_instance *instance = instance_of(handle), **link = &instances;
    weft_mutex_lock(&layer_lock);
    while (*link != instance) {
        link = &(*link)->next;
    }
    *link = instance->next;
    weft_mutex_unlock(&layer_lock);
    instance->destroy(handle, allocator);
    free(instance);
}

// ---- Devices and queues ------------------------------------------------------------------------

static VkResult weft_run_CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                                      const VkAllocationCallbacks *allocator, VkDevice *out) {
    const VkStructureType type = VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO;
    VkLayerDeviceCreateInfo *link = find_loader_record(info->pNext, type, VK_LAYER_LINK_INFO);
    const VkLayerDeviceCreateInfo *callback =
        find_loader_record(info->pNext, type, VK_LOADER_DATA_CALLBACK);
    const layer_instance *instance = instance_of(physical);
    weft_run_device *device = link && callback && instance ? calloc(1, sizeof *device) : NULL;
    if (!device) {
        return VK_ERROR_INITIALIZATION_FAILED;
    }
    device->instance = instance->handle;
    device->physical = physical;
    device->get_instance_proc = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    device->get_proc = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    device->adopt = callback->u.pfnSetDeviceLoaderData;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    const VkResult result =
        WEFT_RUN_INSTANCE_FUNCTION(device, CreateDevice)(physical, info, allocator, out);
    if (result != VK_SUCCESS) {
        free(device);
        return result;
    }
    device->handle = *out;
    device->get_instance_proc = instance->get_proc;
#define LOAD(name) device->vk.name = (PFN_vk##name)device->get_proc(*out, "vk" #name);
    WEFT_RUN_VULKAN_FUNCTIONS(LOAD)
    weft_mutex_init(&device->lock);
    weft_mutex_lock(&layer_lock);
    device->next = devices;
    devices = device;
    weft_mutex_unlock(&layer_lock);
    return result;
}

static void weft_run_DestroyDevice(VkDevice handle, const VkAllocationCallbacks *allocator) {
    weft_run_device *device = weft_run_device_of(handle), **link = &devices;
    for (int i = 0; i < WEFT_RUN_MOST_QUEUES; i++) {
        weft_run_timing_stop(&device->queues[i]);
    }
    weft_mutex_lock(&layer_lock);
    while (*link != device) {
        link = &(*link)->next;
    }
    *link = device->next;
    weft_mutex_unlock(&layer_lock);
    device->vk.DestroyDevice(handle, allocator);
    weft_mutex_destroy(&device->lock);
    free(device);
}

weft_run_queue *weft_run_queue_of(weft_run_device *device, VkQueue handle) {
    for (int i = 0; i < WEFT_RUN_MOST_QUEUES; i++) {
        if (atomic_load(&device->queues[i].handle) == handle) {
            return &device->queues[i];
        }
    }
    return NULL;
}

static void add_queue(weft_run_device *device, VkQueue handle, uint32_t family) {
    VkQueueFamilyProperties families[WEFT_RUN_MOST_QUEUES];
    uint32_t count = WEFT_RUN_MOST_QUEUES;
    WEFT_RUN_INSTANCE_FUNCTION(device, GetPhysicalDeviceQueueFamilyProperties)
    (device->physical, &count, families);
    weft_mutex_lock(&device->lock);
    weft_run_queue *queue =
        weft_run_queue_of(device, handle) ? NULL : weft_run_queue_of(device, NULL);
    if (queue && family < count) {
        queue->family = family;
        queue->properties = families[family];
        atomic_store(&queue->handle, handle);
    }
    weft_mutex_unlock(&device->lock);
}

static void weft_run_GetDeviceQueue(VkDevice handle, uint32_t family, uint32_t index,
                                    VkQueue *out) {
    weft_run_device *device = weft_run_device_of(handle);
    device->vk.GetDeviceQueue(handle, family, index, out);
    add_queue(device, *out, family);
}

static void weft_run_GetDeviceQueue2(VkDevice handle, const VkDeviceQueueInfo2 *info,
                                     VkQueue *out) {
    weft_run_device *device = weft_run_device_of(handle);
    device->vk.GetDeviceQueue2(handle, info, out);
    add_queue(device, *out, info->queueFamilyIndex);
}

bool weft_run_allocate_commands(const weft_run_device *device, VkCommandPool pool,
                                VkCommandBuffer *out) {
    const VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                              pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    return device->vk.AllocateCommandBuffers(device->handle, &info, out) == VK_SUCCESS &&
           device->adopt(device->handle, *out) == VK_SUCCESS;
}

// ---- Zones -----------------------------------------------------------------------------------

static weft_site_ pipeline_site = WEFT_RUN_SITE("graphics", "create pipeline", 0);
static weft_site_ shader_site = WEFT_RUN_SITE("graphics", "compile shader", 0);
static weft_site_ upload_site = WEFT_RUN_SITE("graphics", "upload texture", 0);
static weft_site_ memory_site = WEFT_RUN_SITE("graphics", "allocate memory", 0);
static weft_site_ acquire_site = WEFT_RUN_SITE("graphics", "wait for the display", WEFT_IDLE);
static weft_site_ fence_site = WEFT_RUN_SITE("graphics", "wait for the GPU", WEFT_IDLE);
static weft_site_ drain_site = WEFT_RUN_SITE("graphics", "wait for the GPU to finish", 0);

// NOLINTBEGIN(bugprone-macro-parentheses): these are parts of declarations
#define MARK_CALL(site, name, parameters, arguments)                           \
    static VkResult weft_run_##name parameters {                               \
        const weft_zone zone = weft_run_call_begin(&site);                     \
        const VkResult result = weft_run_device_of(handle)->vk.name arguments; \
        weft_run_call_end(zone);                                               \
        return result;                                                         \
    }
#define MARK_CREATION(site, name, info_type, result_type)                                      \
    MARK_CALL(site, name,                                                                      \
              (VkDevice handle, const info_type *info, const VkAllocationCallbacks *allocator, \
               result_type *out),                                                              \
              (handle, info, allocator, out))
#define MARK_PIPELINES(name, info_type)                                                        \
    MARK_CALL(pipeline_site, name,                                                             \
              (VkDevice handle, VkPipelineCache cache, uint32_t count, const info_type *infos, \
               const VkAllocationCallbacks *allocator, VkPipeline *out),                       \
              (handle, cache, count, infos, allocator, out))
// NOLINTEND(bugprone-macro-parentheses)

MARK_PIPELINES(CreateGraphicsPipelines, VkGraphicsPipelineCreateInfo)
MARK_PIPELINES(CreateComputePipelines, VkComputePipelineCreateInfo)
MARK_CREATION(shader_site, CreateShaderModule, VkShaderModuleCreateInfo, VkShaderModule)
MARK_CREATION(memory_site, AllocateMemory, VkMemoryAllocateInfo, VkDeviceMemory)
MARK_CALL(acquire_site, AcquireNextImageKHR,
          (VkDevice handle, VkSwapchainKHR swapchain, uint64_t ns, VkSemaphore semaphore,
           VkFence fence, uint32_t *index),
          (handle, swapchain, ns, semaphore, fence, index))
MARK_CALL(fence_site, WaitForFences,
          (VkDevice handle, uint32_t count, const VkFence *fences, VkBool32 all, uint64_t ns),
          (handle, count, fences, all, ns))
MARK_CALL(drain_site, QueueWaitIdle, (VkQueue handle), (handle))
MARK_CALL(drain_site, DeviceWaitIdle, (VkDevice handle), (handle))

static void weft_run_CmdCopyBufferToImage(VkCommandBuffer handle, VkBuffer from, VkImage to,
                                          VkImageLayout layout, uint32_t count,
                                          const VkBufferImageCopy *regions) {
    const weft_zone zone = weft_run_call_begin(&upload_site);
    weft_run_device_of(handle)->vk.CmdCopyBufferToImage(handle, from, to, layout, count, regions);
    weft_run_call_end(zone);
}

// ---- The chain -------------------------------------------------------------------------------

static PFN_vkVoidFunction weft_run_GetInstanceProcAddr(VkInstance handle, const char *name);
static PFN_vkVoidFunction weft_run_GetDeviceProcAddr(VkDevice handle, const char *name);

// clang-format off
#define OWN(name) {"vk" #name, (PFN_vkVoidFunction)weft_run_##name}
enum { INSTANCE_FUNCTIONS = 4 };
static const struct {
    const char *name;
    PFN_vkVoidFunction function;
} own_functions[] = {
    OWN(GetInstanceProcAddr), OWN(CreateInstance), OWN(DestroyInstance), OWN(CreateDevice),
    OWN(GetDeviceProcAddr), OWN(DestroyDevice), OWN(GetDeviceQueue), OWN(GetDeviceQueue2),
    OWN(CreateSwapchainKHR), OWN(DestroySwapchainKHR), OWN(QueuePresentKHR), OWN(QueueSubmit),
    OWN(QueueSubmit2), {"vkQueueSubmit2KHR", (PFN_vkVoidFunction)weft_run_QueueSubmit2},
    OWN(CreateGraphicsPipelines), OWN(CreateComputePipelines), OWN(CreateShaderModule),
    OWN(AllocateMemory), OWN(AcquireNextImageKHR), OWN(WaitForFences), OWN(QueueWaitIdle),
    OWN(DeviceWaitIdle), OWN(CmdCopyBufferToImage)};
// clang-format on

static PFN_vkVoidFunction find_own_function(const char *name, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        if (strcmp(own_functions[i].name, name) == 0) {
            return own_functions[i].function;
        }
    }
    return NULL;
}

// A function that the device lacks stays missing.
static PFN_vkVoidFunction weft_run_GetDeviceProcAddr(VkDevice handle, const char *name) {
    const PFN_vkVoidFunction next = weft_run_device_of(handle)->get_proc(handle, name);
    const PFN_vkVoidFunction own =
        next ? find_own_function(name, INSTANCE_FUNCTIONS, WEFT_COUNT_OF(own_functions)) : NULL;
    return own ? own : next;
}

static PFN_vkVoidFunction weft_run_GetInstanceProcAddr(VkInstance handle, const char *name) {
    const PFN_vkVoidFunction own = find_own_function(name, 0, INSTANCE_FUNCTIONS + 1);
    const layer_instance *instance = handle && !own ? instance_of(handle) : NULL;
    return instance ? instance->get_proc(handle, name) : own;
}

// The manifest gives this name, so that no program finds it in place of another layer's.
__attribute__((visibility("default"))) VkResult
weft_run_negotiate_layer(VkNegotiateLayerInterface *terms) {
    if (terms->loaderLayerInterfaceVersion < 2) {
        return VK_ERROR_INITIALIZATION_FAILED;
    }
    terms->loaderLayerInterfaceVersion = 2;
    terms->pfnGetInstanceProcAddr = weft_run_GetInstanceProcAddr;
    terms->pfnGetDeviceProcAddr = weft_run_GetDeviceProcAddr;
    terms->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
