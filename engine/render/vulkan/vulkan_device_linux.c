// The loader, the instance, and the choice of device.
#include "engine/render/vulkan/vulkan_state.h"

#include "engine/core/log.h"
#include "engine/core/memory.h"

#include <SDL.h>
#include <SDL_vulkan.h>
#include <string.h>

enum { MAX_DEVICES = 16, MAX_FAMILIES = 16, MAX_ENABLED = 8 };

static const char *describe(VkResult result) {
    switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
        return "out of memory";
    case VK_ERROR_DEVICE_LOST:
        return "the device was lost";
    case VK_ERROR_SURFACE_LOST_KHR:
        return "the window was lost";
    case VK_ERROR_INCOMPATIBLE_DRIVER:
        return "no driver for Vulkan 1.1 is installed";
    case VK_ERROR_LAYER_NOT_PRESENT:
        return "a layer that the environment asks for is not installed";
    default:
        return "the driver refused";
    }
}

void vulkan_require(VkResult result) {
    if (result != VK_SUCCESS && result != VK_ERROR_DEVICE_LOST) {
        error_message error;
        error_set(&error, "Vulkan cannot go on: %s (VkResult %d)", describe(result), result);
        error_fatal(error.text);
    }
}

bool vulkan_check(vulkan_state *vk, VkResult result, const char *action) {
    if (result < 0 && !vk->failed) {
        log_format(LOG_ERROR, "Vulkan cannot %s: %s (VkResult %d)", action, describe(result),
                   result);
        vk->failed = true;
        window_request_close(vk->window);
    }
    return result >= 0;
}

typedef struct extension_choice {
    VkExtensionProperties *offered;
    uint32_t offered_count, count;
    const char *names[MAX_ENABLED];
} extension_choice;

static bool enable_if_offered(extension_choice *choice, const char *name) {
    for (uint32_t i = 0; i < choice->offered_count; i++) {
        if (strcmp(choice->offered[i].extensionName, name) == 0) {
            choice->names[choice->count++] = name;
            return true;
        }
    }
    return false;
}

static bool create_instance(vulkan_state *vk, renderer_vulkan *info, error_message *error) {
    PFN_vkGetInstanceProcAddr get_proc = info->get_proc;
    PFN_vkEnumerateInstanceExtensionProperties list =
        (PFN_vkEnumerateInstanceExtensionProperties)get_proc(
            NULL, "vkEnumerateInstanceExtensionProperties");
    extension_choice choice = {.count = window_is_headless(vk->window) ? 0 : MAX_ENABLED - 1};
    if (choice.count &&
        !SDL_Vulkan_GetInstanceExtensions(window_get_sdl(vk->window), &choice.count, choice.names))
        return error_set(error, "%s", SDL_GetError());
    list(NULL, &choice.offered_count, NULL);
    choice.offered = memory_allocate((choice.offered_count + 1) * sizeof *choice.offered);
    list(NULL, &choice.offered_count, choice.offered);
    info->labels = enable_if_offered(&choice, VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
    memory_free(choice.offered);
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .pApplicationName = "weft-game",
                                     .apiVersion = VK_API_VERSION_1_1};
    VkInstanceCreateInfo instance = {
        VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application,
        .enabledExtensionCount = choice.count, .ppEnabledExtensionNames = choice.names};
    PFN_vkCreateInstance create = (PFN_vkCreateInstance)get_proc(NULL, "vkCreateInstance");
    VkResult result = create(&instance, NULL, &info->instance);
    if (result != VK_SUCCESS)
        return error_set(error, "%s (VkResult %d)", describe(result), result);
    vk->instance = info->instance;
#define LOAD(name) vk->name = (PFN_vk##name)get_proc(vk->instance, "vk" #name);
    VULKAN_FUNCTIONS(LOAD)
    VULKAN_WINDOW_FUNCTIONS(LOAD)
    return true;
}

static bool find_family(const vulkan_state *vk, VkPhysicalDevice device, uint32_t *family) {
    VkQueueFamilyProperties families[MAX_FAMILIES];
    uint32_t count = MAX_FAMILIES;
    vk->GetPhysicalDeviceQueueFamilyProperties(device, &count, families);
    for (*family = 0; *family < count; ++*family) {
        VkBool32 presents = !vk->surface;
        if (vk->surface)
            vk->GetPhysicalDeviceSurfaceSupportKHR(device, *family, vk->surface, &presents);
        if (presents && families[*family].queueFlags & VK_QUEUE_GRAPHICS_BIT)
            return true;
    }
    return false;
}

static int rank(VkPhysicalDeviceType type) {
    return type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? 3
           : type == VK_PHYSICAL_DEVICE_TYPE_CPU        ? 1
                                                        : 2;
}

static bool choose_device(vulkan_state *vk, error_message *error) {
    VkPhysicalDevice devices[MAX_DEVICES];
    uint32_t count = MAX_DEVICES, family;
    if (vk->EnumeratePhysicalDevices(vk->instance, &count, devices) < 0)
        count = 0;
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        vk->GetPhysicalDeviceProperties(devices[i], &properties);
        bool better =
            !vk->physical_device || rank(properties.deviceType) > rank(vk->properties.deviceType);
        if (better && properties.apiVersion >= VK_API_VERSION_1_1 &&
            find_family(vk, devices[i], &family)) {
            vk->physical_device = devices[i];
            vk->properties = properties;
            vk->family = family;
        }
    }
    return vk->physical_device || error_set(error, count ? "no device with Vulkan 1.1 can draw here"
                                                         : "it finds no device");
}

static bool create_device(vulkan_state *vk, renderer_vulkan *info, error_message *error) {
    extension_choice choice = {0};
    vk->EnumerateDeviceExtensionProperties(vk->physical_device, NULL, &choice.offered_count, NULL);
    choice.offered = memory_allocate((choice.offered_count + 1) * sizeof *choice.offered);
    vk->EnumerateDeviceExtensionProperties(vk->physical_device, NULL, &choice.offered_count,
                                           choice.offered);
    bool can_show = !vk->surface || enable_if_offered(&choice, VK_KHR_SWAPCHAIN_EXTENSION_NAME);
    enable_if_offered(&choice, VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME);
    info->host_query_reset = enable_if_offered(&choice, VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME);
    memory_free(choice.offered);
    if (!can_show)
        return error_set(error, "%s has no swapchains", vk->properties.deviceName);
    VkPhysicalDeviceHostQueryResetFeaturesEXT host_reset = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES_EXT, .hostQueryReset = VK_TRUE};
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = vk->family, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                 info->host_query_reset ? &host_reset : NULL,
                                 .queueCreateInfoCount = 1,
                                 .pQueueCreateInfos = &queue,
                                 .enabledExtensionCount = choice.count,
                                 .ppEnabledExtensionNames = choice.names};
    VkResult result = vk->CreateDevice(vk->physical_device, &device, NULL, &info->device);
    if (result != VK_SUCCESS)
        return error_set(error, "%s cannot be opened: %s (VkResult %d)", vk->properties.deviceName,
                         describe(result), result);
    vk->device = info->device;
    vk->GetDeviceQueue(vk->device, vk->family, 0, &vk->queue);
    return true;
}

static bool create_surface(vulkan_state *vk, error_message *error) {
    return window_is_headless(vk->window) ||
           SDL_Vulkan_CreateSurface(window_get_sdl(vk->window), vk->instance, &vk->surface) ||
           error_set(error, "%s", SDL_GetError());
}

bool vulkan_device_open(vulkan_state *vk, renderer_info *info, error_message *error) {
    vk->loader = SDL_LoadObject("libvulkan.so.1");
    void *get_proc = vk->loader ? SDL_LoadFunction(vk->loader, "vkGetInstanceProcAddr") : NULL;
    if (!get_proc)
        return error_set(error, "%s", SDL_GetError());
    memcpy((void *)&info->vulkan.get_proc, (void *)&get_proc, sizeof get_proc);
    if (!create_instance(vk, &info->vulkan, error))
        return false;
    if (!create_surface(vk, error))
        return false;
    if (!choose_device(vk, error))
        return false;
    if (!create_device(vk, &info->vulkan, error))
        return false;
    info->device = vk->properties.deviceName;
    info->software = vk->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    info->vulkan.physical_device = vk->physical_device;
    info->vulkan.queue = vk->queue;
    info->vulkan.queue_family = vk->family;
    return !vk->surface || vulkan_swapchain_is_possible(vk, error);
}

void vulkan_device_close(vulkan_state *vk) {
    if (vk->device)
        vk->DestroyDevice(vk->device, NULL);
    if (vk->surface)
        vk->DestroySurfaceKHR(vk->instance, vk->surface, NULL);
    if (vk->instance)
        vk->DestroyInstance(vk->instance, NULL);
    if (vk->loader)
        SDL_UnloadObject(vk->loader);
}
