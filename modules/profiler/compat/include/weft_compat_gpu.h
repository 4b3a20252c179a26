// What the GPU marks of other profilers are built on. Nothing here is for direct use.
// A NULL queue is valid, and records nothing.
#ifndef WEFT_COMPAT_GPU_H
#define WEFT_COMPAT_GPU_H

#if defined(__GNUC__) && !defined(__clang_analyzer__)
#pragma GCC system_header
#endif

#include "weft_compat.h"

WEFT_C_BEGIN_

typedef struct weft_compat_gpu_ weft_compat_gpu_;

// Vulkan's handles and functions, which need none of its headers.
typedef void (*weft_compat_function_)(void);
typedef struct weft_compat_vulkan_ {
    void *physical_device, *device;
    weft_compat_function_ GetPhysicalDeviceProperties, CreateQueryPool, DestroyQueryPool,
        GetQueryPoolResults, CmdWriteTimestamp;
    // Queries are reset by this if it is there, and else by all the rest.
    weft_compat_function_ ResetQueryPool;
    weft_compat_function_ CmdResetQueryPool, BeginCommandBuffer, EndCommandBuffer, QueueSubmit,
        QueueWaitIdle;
    void *queue, *commands;
} weft_compat_vulkan_;

WEFT_API weft_compat_gpu_ *weft_compat_gpu_for_gl_(void);
WEFT_API weft_compat_gpu_ *weft_compat_gpu_for_d3d11_(void *device);
WEFT_API weft_compat_gpu_ *weft_compat_gpu_for_vulkan_(const weft_compat_vulkan_ *vulkan);
// The program writes its own timestamps, and supplies them by the numbers that it gave them.
WEFT_API weft_compat_gpu_ *weft_compat_gpu_for_queries_(double ns_per_tick);
// It counts only before the first zone.
WEFT_API void weft_compat_gpu_name_(weft_compat_gpu_ *gpu, const char *name, size_t size);
WEFT_API void weft_compat_gpu_destroy_(weft_compat_gpu_ *gpu);

// `commands` is Vulkan's, and `query` the program's own number. A NULL `source` records nothing.
WEFT_API void weft_compat_gpu_begin_(weft_compat_gpu_ *gpu, const weft_source *source,
                                     void *commands, uint32_t query);
WEFT_API void weft_compat_gpu_end_(weft_compat_gpu_ *gpu, void *commands, uint32_t query);
// The same, where the end is on the same thread and says nothing of its begin.
WEFT_API void weft_compat_gpu_push_(weft_compat_gpu_ *gpu, const weft_source *source,
                                    void *commands);
WEFT_API void weft_compat_gpu_pop_(void);
WEFT_API void weft_compat_gpu_count_(weft_compat_gpu_ *gpu, const char *name, double amount);
WEFT_API void weft_compat_gpu_collect_(weft_compat_gpu_ *gpu, void *commands);
WEFT_API void weft_compat_gpu_supply_(weft_compat_gpu_ *gpu, uint32_t query, uint64_t ticks);
WEFT_API void weft_compat_gpu_calibrate_(weft_compat_gpu_ *gpu, uint64_t ticks_now);

// Where a profiler keeps the queue that its marks do not name. The first two are for each thread.
enum {
    WEFT_COMPAT_TRACY_GL_,
    WEFT_COMPAT_REMOTERY_D3D11_,
    WEFT_COMPAT_REMOTERY_GL_,
    WEFT_COMPAT_MICROPROFILE_GPU_,
    WEFT_COMPAT_TRACY_CONTEXTS_, // and the 255 after it
    WEFT_COMPAT_CARB_CONTEXTS_ = WEFT_COMPAT_TRACY_CONTEXTS_ + 256,
    WEFT_COMPAT_GPU_SLOTS_ = WEFT_COMPAT_CARB_CONTEXTS_ + 256
};
WEFT_API weft_compat_gpu_ *weft_compat_gpu_in_(unsigned slot);
// Destroys the one that was there, unless that is Tracy's for OpenGL.
WEFT_API void weft_compat_gpu_keep_(unsigned slot, weft_compat_gpu_ *gpu);
// Keeps it in the first free slot of the 255 from `first`. Returns how far on that is, or 255.
WEFT_API uint8_t weft_compat_gpu_keep_anywhere_(unsigned first, weft_compat_gpu_ *gpu);

WEFT_C_END_

WEFT_INLINE_ void weft_compat_gpu_push_source_(weft_compat_gpu_ *gpu, weft_source source,
                                               void *commands) {
    weft_compat_gpu_push_(gpu, &source, commands);
}

#ifdef __cplusplus
extern "C++" {
class weft_compat_gpu_scope_ {
  public:
    weft_compat_gpu_scope_(weft_compat_gpu_ *queue, const weft_source &source,
                           void *on_commands = nullptr, bool is_active = true)
        : gpu(is_active ? queue : nullptr), commands(on_commands) {
        weft_compat_gpu_begin_(gpu, &source, commands, 0);
    }
    ~weft_compat_gpu_scope_() {
        weft_compat_gpu_end_(gpu, commands, 0);
    }
    weft_compat_gpu_scope_(const weft_compat_gpu_scope_ &) = delete;
    weft_compat_gpu_scope_ &operator=(const weft_compat_gpu_scope_ &) = delete;

  private:
    weft_compat_gpu_ *gpu;
    void *commands;
};
}
#endif

#endif
