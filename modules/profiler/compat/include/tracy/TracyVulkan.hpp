// Tracy's Vulkan zones, recorded by Weft. Include Vulkan's header first. See docs/migrating.md.
#ifndef WEFT_TRACY_VULKAN_HPP
#define WEFT_TRACY_VULKAN_HPP

#if defined(__GNUC__) && !defined(__clang_analyzer__)
#pragma GCC system_header
#endif

#include "weft_tracy_gpu.hpp"

#if WEFT_TRACY_IS_ON_

namespace tracy {

class VkCtx : public weft_gpu_context_ {
  public:
    explicit VkCtx(const weft_compat_vulkan_ &vulkan)
        : weft_gpu_context_(weft_compat_gpu_for_vulkan_(&vulkan)) {
    }
};

class VkCtxScope : public weft_compat_gpu_scope_ {
  public:
    VkCtxScope(VkCtx *context, const SourceLocationData *place, VkCommandBuffer buffer, bool active)
        : weft_compat_gpu_scope_(weft_queue_of_(context), weft_gpu_source_of_(place), buffer,
                                 active) {
    }
    VkCtxScope(VkCtx *context, const SourceLocationData *place, VkCommandBuffer buffer, int32_t,
               bool active)
        : VkCtxScope(context, place, buffer, active) {
    }
    VkCtxScope(VkCtx *context, uint32_t line, const char *file, size_t file_size,
               const char *function, size_t function_size, const char *name, size_t name_size,
               VkCommandBuffer buffer, bool active, weft_tracy_texts_ &&texts = {})
        : weft_compat_gpu_scope_(weft_queue_of_(context),
                                 weft_tracy_sized_source_(&texts, "gpu", line, file, file_size,
                                                          function, function_size, name, name_size,
                                                          0),
                                 buffer, active) {
    }
};

// The program's loader may have them as functions or as pointers.
#define WEFT_TRACY_VULKAN_(find_in_instance, find, host_reset)                                     \
    weft_compat_vulkan_ {                                                                          \
        physical, device, find_in_instance(GetPhysicalDeviceProperties), find(CreateQueryPool),    \
            find(DestroyQueryPool), find(GetQueryPoolResults), find(CmdWriteTimestamp),            \
            host_reset, find(CmdResetQueryPool), find(BeginCommandBuffer), find(EndCommandBuffer), \
            find(QueueSubmit), find(QueueWaitIdle), queue, buffer                                  \
    }
#define WEFT_TRACY_ANY_(function) reinterpret_cast<weft_compat_function_>(function)

#ifdef TRACY_VK_USE_SYMBOL_TABLE

#define WEFT_TRACY_IN_INSTANCE_(name) WEFT_TRACY_ANY_(in_instance(instance, "vk" #name))
#define WEFT_TRACY_IN_DEVICE_(name) WEFT_TRACY_ANY_(in_device(device, "vk" #name))

static inline VkCtx *CreateVkContext(VkInstance instance, VkPhysicalDevice physical,
                                     VkDevice device, VkQueue queue, VkCommandBuffer buffer,
                                     PFN_vkGetInstanceProcAddr in_instance,
                                     PFN_vkGetDeviceProcAddr in_device, bool = false) {
    weft_compat_function_ reset = buffer ? nullptr : WEFT_TRACY_IN_DEVICE_(ResetQueryPool);
    reset = buffer || reset ? reset : WEFT_TRACY_IN_DEVICE_(ResetQueryPoolEXT);
    return new VkCtx(WEFT_TRACY_VULKAN_(WEFT_TRACY_IN_INSTANCE_, WEFT_TRACY_IN_DEVICE_, reset));
}

static inline VkCtx *CreateVkContext(VkInstance instance, VkPhysicalDevice physical,
                                     VkDevice device, PFN_vkGetInstanceProcAddr in_instance,
                                     PFN_vkGetDeviceProcAddr in_device) {
    return CreateVkContext(instance, physical, device, nullptr, nullptr, in_instance, in_device);
}

#else

#define WEFT_TRACY_LINKED_(name) WEFT_TRACY_ANY_(vk##name)

static inline VkCtx *CreateVkContext(VkPhysicalDevice physical, VkDevice device, VkQueue queue,
                                     VkCommandBuffer buffer,
                                     PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT = nullptr,
                                     PFN_vkGetCalibratedTimestampsEXT = nullptr) {
    return new VkCtx(WEFT_TRACY_VULKAN_(WEFT_TRACY_LINKED_, WEFT_TRACY_LINKED_, nullptr));
}

static inline VkCtx *CreateVkContext(VkPhysicalDevice physical, VkDevice device,
                                     PFN_vkResetQueryPoolEXT reset,
                                     PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT,
                                     PFN_vkGetCalibratedTimestampsEXT) {
    void *const queue = nullptr, *const buffer = nullptr;
    return new VkCtx(
        WEFT_TRACY_VULKAN_(WEFT_TRACY_LINKED_, WEFT_TRACY_LINKED_, WEFT_TRACY_ANY_(reset)));
}

#endif

// It may be given as an object that converts to one.
inline void *weft_buffer_(VkCommandBuffer buffer) {
    return buffer;
}

static inline void DestroyVkContext(VkCtx *context) {
    delete context;
}

} // namespace tracy

using TracyVkCtx = tracy::VkCtx *;

#else

namespace tracy {
class VkCtxScope {};
} // namespace tracy

using TracyVkCtx = void *;

#endif

#define TracyVkContext(...) WEFT_TRACY_OR_(nullptr, ::tracy::CreateVkContext(__VA_ARGS__);)
#define TracyVkContextCalibrated TracyVkContext
#define TracyVkContextHostCalibrated TracyVkContext
#define TracyVkDestroy WEFT_TRACY_GPU_DESTROY_
#define TracyVkContextName WEFT_TRACY_GPU_NAME_
#define TracyVkCollect WEFT_TRACY_GPU_COLLECT_
#define TracyVkCollectHost(ctx) TracyVkCollect(ctx, nullptr)

#define TracyVkNamedZoneC(ctx, var, cmdbuf, name, color, active)                                 \
    WEFT_TRACY_GPU_ZONE_(var, ::tracy::weft_queue_of_(ctx), ::tracy::weft_buffer_(cmdbuf), name, \
                         color, active)
#define TracyVkNamedZone(ctx, var, cmdbuf, name, active) \
    TracyVkNamedZoneC(ctx, var, cmdbuf, name, 0, active)
#define TracyVkZoneC(ctx, cmdbuf, name, color) \
    TracyVkNamedZoneC(ctx, ___tracy_gpu_zone, cmdbuf, name, color, true)
#define TracyVkZone(ctx, cmdbuf, name) TracyVkZoneC(ctx, cmdbuf, name, 0)
#define TracyVkZoneTransient TracyVkNamedZone
#define TracyVkNamedZoneCS(ctx, var, cmdbuf, name, color, depth, active) \
    TracyVkNamedZoneC(ctx, var, cmdbuf, name, color, active)
#define TracyVkNamedZoneS(ctx, var, cmdbuf, name, depth, active) \
    TracyVkNamedZone(ctx, var, cmdbuf, name, active)
#define TracyVkZoneCS(ctx, cmdbuf, name, color, depth) TracyVkZoneC(ctx, cmdbuf, name, color)
#define TracyVkZoneS(ctx, cmdbuf, name, depth) TracyVkZone(ctx, cmdbuf, name)
#define TracyVkZoneTransientS TracyVkNamedZoneS

#endif
