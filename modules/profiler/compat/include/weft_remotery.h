// Remotery's switches and types, and the functions behind its macros.
#ifndef WEFT_REMOTERY_TYPES_H
#define WEFT_REMOTERY_TYPES_H

#if defined(__GNUC__) && !defined(__clang_analyzer__)
#pragma GCC system_header
#endif

#include "weft_compat_gpu.h"

#ifndef RMT_ENABLED
#define RMT_ENABLED WEFT_ENABLED
#endif

#if RMT_ENABLED && WEFT_ENABLED
#define WEFT_RMT_IS_ON_ 1
#define WEFT_RMT_(...) __VA_ARGS__
#define WEFT_RMT_OR_(off, ...) __VA_ARGS__
#else
#define WEFT_RMT_IS_ON_ 0
#define WEFT_RMT_(...)
#define WEFT_RMT_OR_(off, ...) off
#endif
#define WEFT_RMT_DO_(...) WEFT_RMT_OR_((void)0, __VA_ARGS__)

// An API's samples are on unless the program has switched them off.
#if !defined(RMT_USE_OPENGL) || RMT_USE_OPENGL + 0
#define WEFT_RMT_GL_ WEFT_RMT_DO_
#else
#define WEFT_RMT_GL_ WEFT_RMT_NOTHING_
#endif
#if defined(_WIN32) && (!defined(RMT_USE_D3D11) || RMT_USE_D3D11 + 0)
#define WEFT_RMT_D3D11_ WEFT_RMT_DO_
#else
#define WEFT_RMT_D3D11_ WEFT_RMT_NOTHING_
#endif
#if !defined(RMT_USE_VULKAN) || RMT_USE_VULKAN + 0
#define WEFT_RMT_VULKAN_OR_ WEFT_RMT_OR_
#else
#define WEFT_RMT_VULKAN_OR_(off, ...) off
#endif

#define RMT_API
#define RMT_TRUE 1u
#define RMT_FALSE 0u
#ifdef __cplusplus
#define WEFT_RMT_NUMBER_(value) static_cast<double>(+(value) + 0LL)
#else
#define WEFT_RMT_NUMBER_(value) (double)(value)
#endif

typedef unsigned rmtBool, rmtU32;
typedef unsigned char rmtU8;
typedef unsigned short rmtU16;
typedef unsigned long long rmtU64;
typedef char rmtS8;
typedef short rmtS16;
typedef int rmtS32;
typedef long long rmtS64;
typedef float rmtF32;
typedef double rmtF64;
typedef const char *rmtPStr;

typedef struct Remotery Remotery;
typedef struct weft_rmt_sample_ rmtSample;
typedef struct weft_rmt_tree_ rmtSampleTree;
typedef weft_compat_gpu_ rmtVulkanBind, rmtD3D12Bind;

// Only the first two are ever returned.
typedef enum rmtError {
    RMT_ERROR_NONE,
    RMT_ERROR_RESOURCE_CREATE_FAIL,
    RMT_ERROR_UNKNOWN,
    RMT_ERROR_INVALID_INPUT,
    RMT_ERROR_RESOURCE_ACCESS_FAIL,
    RMT_ERROR_TIMEOUT,
    RMT_ERROR_MALLOC_FAIL,
    RMT_ERROR_CREATE_THREAD_FAIL,
    RMT_ERROR_REMOTERY_NOT_CREATED
} rmtError;
typedef enum rmtSampleFlags {
    RMTSF_None,
    RMTSF_Aggregate,
    RMTSF_Recursive,
    RMTSF_Root = 4,
    RMTSF_SendOnClose = 8
} rmtSampleFlags;
typedef enum rmtSampleType {
    RMT_SampleType_CPU,
    RMT_SampleType_CUDA,
    RMT_SampleType_D3D11,
    RMT_SampleType_D3D12,
    RMT_SampleType_OpenGL,
    RMT_SampleType_Metal,
    RMT_SampleType_Vulkan,
    RMT_SampleType_Count
} rmtSampleType;
typedef enum rmtPropertyFlags {
    RMT_PropertyFlags_NoFlags,
    RMT_PropertyFlags_FrameReset
} rmtPropertyFlags;
typedef enum rmtPropertyType {
    RMT_PropertyType_rmtGroup,
    RMT_PropertyType_rmtBool,
    RMT_PropertyType_rmtS32,
    RMT_PropertyType_rmtU32,
    RMT_PropertyType_rmtF32,
    RMT_PropertyType_rmtS64,
    RMT_PropertyType_rmtU64,
    RMT_PropertyType_rmtF64
} rmtPropertyType;

typedef union rmtPropertyValue {
    rmtBool Bool;
    rmtS32 S32;
    rmtU32 U32;
    rmtF32 F32;
    rmtS64 S64;
    rmtU64 U64;
    rmtF64 F64;
} rmtPropertyValue;

typedef struct rmtProperty {
    rmtPropertyType type;
    rmtPropertyFlags flags;
    const char *name, *description;
    double first_value;
    struct rmtProperty *parent;
    weft_compat_name_ *variable;
} rmtProperty;

typedef struct rmtSampleIterator {
    rmtSample *sample, *initial;
} rmtSampleIterator;
typedef struct rmtPropertyIterator {
    rmtProperty *property, *initial;
} rmtPropertyIterator;

typedef void *(*rmtMallocPtr)(void *context, rmtU32 size);
typedef void *(*rmtReallocPtr)(void *context, void *memory, rmtU32 size);
typedef void (*rmtFreePtr)(void *context, void *memory);
typedef void (*rmtInputHandlerPtr)(const char *text, void *context);
typedef void (*rmtSampleTreeHandlerPtr)(void *context, rmtSampleTree *tree);
typedef void (*rmtPropertyHandlerPtr)(void *context, rmtProperty *root);

// Nothing reads these.
typedef struct rmtSettings {
    rmtU16 port;
    rmtBool reuse_open_port, limit_connections_to_localhost, enableThreadSampler;
    rmtU32 msSleepBetweenServerUpdates, messageQueueSizeInBytes, maxNbMessagesPerUpdate;
    rmtMallocPtr malloc;
    rmtReallocPtr realloc;
    rmtFreePtr free;
    rmtInputHandlerPtr input_handler;
    rmtSampleTreeHandlerPtr sampletree_handler;
    rmtPropertyHandlerPtr snapshot_callback;
    void *mm_context, *input_handler_context, *sampletree_context, *snapshot_context;
    rmtPStr logPath, logFilename;
} rmtSettings;

typedef struct rmtCUDABind {
    void *context, *CtxSetCurrent, *CtxGetCurrent, *EventCreate, *EventDestroy, *EventRecord,
        *EventQuery, *EventElapsedTime;
} rmtCUDABind;

typedef struct rmtVulkanFunctions {
    void *vkGetPhysicalDeviceProperties, *vkQueueSubmit, *vkQueueWaitIdle, *vkCreateQueryPool,
        *vkDestroyQueryPool, *vkResetQueryPool, *vkGetQueryPoolResults, *vkCmdWriteTimestamp,
        *vkCreateSemaphore, *vkDestroySemaphore, *vkSignalSemaphore, *vkGetSemaphoreCounterValue,
        *vkGetCalibratedTimestampsEXT;
} rmtVulkanFunctions;

WEFT_UNUSED_ static inline rmtSettings *weft_rmt_settings_(void) {
    static rmtSettings settings;
    return &settings;
}

// A call, so that leaving it unused draws no warning.
WEFT_INLINE_ rmtError weft_rmt_none_(void) {
    return RMT_ERROR_NONE;
}

WEFT_INLINE_ rmtSample *weft_rmt_root_(const rmtSampleTree *tree) {
    (void)tree;
    return WEFT_NULL_;
}

WEFT_INLINE_ double weft_rmt_update_(rmtProperty *property, WEFT_UNUSED_ weft_compat_change_ change,
                                     WEFT_UNUSED_ double value) {
    return WEFT_RMT_OR_(
        property->first_value,
        weft_compat_update_(weft_compat_property_(&property->variable, property->name,
                                                  property->first_value,
                                                  property->flags == RMT_PropertyFlags_FrameReset),
                            change, value));
}

WEFT_INLINE_ rmtPropertyValue weft_rmt_value_(rmtProperty *property) {
    const double number = weft_rmt_update_(property, WEFT_COMPAT_READ_, 0);
    rmtPropertyValue value;
    value.F64 = number;
    if (property->type == RMT_PropertyType_rmtF32) {
        value.F32 = (float)number;
    } else if (property->type != RMT_PropertyType_rmtF64) {
        // The narrower members are the lower half of this, on every processor that Weft runs on.
        value.U64 = number < 0 ? (rmtU64)(rmtS64)number : number < 1.8e19 ? (rmtU64)number : ~0ull;
    }
    return value;
}

#if WEFT_RMT_IS_ON_

// It is never read, and only has to be other than NULL.
WEFT_INLINE_ Remotery *weft_rmt_instance_(void) {
    return (Remotery *)(uintptr_t)8;
}

WEFT_INLINE_ rmtError weft_rmt_create_(Remotery **instance) {
    weft_compat_start_();
    *instance = weft_rmt_instance_();
    return RMT_ERROR_NONE;
}

WEFT_INLINE_ void weft_rmt_add_(rmtProperty *property, double amount) {
    weft_rmt_update_(property, WEFT_COMPAT_ADD_LATER_, amount);
    weft_compat_mark_(WEFT_MARK_COUNT, property->name, 0, amount);
}

WEFT_INLINE_ rmtError weft_rmt_bind_vulkan_(void *physical_device, void *device,
                                            const rmtVulkanFunctions *given, rmtVulkanBind **bind) {
    weft_compat_vulkan_ vulkan;
    memset(&vulkan, 0, sizeof vulkan);
    vulkan.physical_device = physical_device;
    vulkan.device = device;
#define WEFT_RMT_TAKE_(name) vulkan.name = (weft_compat_function_)(uintptr_t)given->vk##name
    WEFT_RMT_TAKE_(GetPhysicalDeviceProperties);
    WEFT_RMT_TAKE_(CreateQueryPool);
    WEFT_RMT_TAKE_(DestroyQueryPool);
    WEFT_RMT_TAKE_(GetQueryPoolResults);
    WEFT_RMT_TAKE_(CmdWriteTimestamp);
    WEFT_RMT_TAKE_(ResetQueryPool);
    *bind = weft_compat_gpu_for_vulkan_(&vulkan);
    return *bind ? RMT_ERROR_NONE : RMT_ERROR_RESOURCE_CREATE_FAIL;
}

#ifdef __cplusplus
struct weft_rmt_pop_ {
    ~weft_rmt_pop_() {
        weft_compat_gpu_pop_();
    }
};

struct rmt_EndCPUSampleOnScopeExit {
    ~rmt_EndCPUSampleOnScopeExit() {
        weft_compat_leave_();
    }
};
#endif

#endif

#endif
