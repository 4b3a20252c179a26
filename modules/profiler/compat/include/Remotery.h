// Remotery's marks, with flags and without, recorded by Weft. See docs/migrating.md.
#ifndef WEFT_REMOTERY_H
#define WEFT_REMOTERY_H

#if defined(__GNUC__) && !defined(__clang_analyzer__)
#pragma GCC system_header
#endif

#include "weft_remotery.h"

#define WEFT_RMT_CHANNEL_ WEFT_COMPAT_CHANNEL_OR_("remotery")
#define WEFT_RMT_QUOTE_(name) #name
#define WEFT_RMT_TEXT_(name) WEFT_RMT_QUOTE_(name)
#define WEFT_RMT_NAME_(...) WEFT_RMT_TEXT_(WEFT_COMPAT_FIRST_(__VA_ARGS__))
#define WEFT_RMT_USE_FLAGS_(...) (void)(WEFT_COMPAT_SECOND_(__VA_ARGS__))

#define rmt_Settings() weft_rmt_settings_()
#define rmt_CreateGlobalInstance(rmt) WEFT_RMT_OR_(weft_rmt_none_(), weft_rmt_create_(rmt))
#define rmt_DestroyGlobalInstance(rmt) WEFT_RMT_DO_((void)(rmt))
#define rmt_SetGlobalInstance(rmt) WEFT_RMT_DO_((void)(rmt))
#define rmt_GetGlobalInstance() WEFT_RMT_OR_(WEFT_NULL_, weft_rmt_instance_())
#define rmt_GetLastErrorMessage() ""
#define rmt_SetCurrentThreadName(name) WEFT_RMT_DO_(weft_compat_thread_name_(name))
#define rmt_LogText(text) WEFT_RMT_DO_(weft_compat_message_(0, text, SIZE_MAX, false))
#define rmt_MarkFrame()                                                                            \
    WEFT_RMT_OR_(weft_rmt_none_(), (weft_compat_frame_("Remotery", WEFT_FUNCTION_NAME_, __func__), \
                                    weft_rmt_none_()))

#define rmt_BeginCPUSample(...)                                                        \
    WEFT_RMT_DO_(WEFT_COMPAT_DO_(WEFT_RMT_USE_FLAGS_(__VA_ARGS__); WEFT_COMPAT_ENTER_( \
                                     WEFT_RMT_CHANNEL_, WEFT_RMT_NAME_(__VA_ARGS__), 0)))
#define rmt_BeginCPUSampleDynamic(...)              \
    WEFT_RMT_DO_((WEFT_RMT_USE_FLAGS_(__VA_ARGS__), \
                  weft_compat_enter_source_(        \
                      WEFT_COMPAT_HERE_(WEFT_RMT_CHANNEL_, WEFT_COMPAT_FIRST_(__VA_ARGS__), 0))))
#define rmt_EndCPUSample() WEFT_RMT_DO_(weft_compat_leave_())
#define rmt_ScopedCPUSample(...)                   \
    WEFT_RMT_DO_(WEFT_RMT_USE_FLAGS_(__VA_ARGS__); \
                 WEFT_COMPAT_SCOPE_(WEFT_RMT_CHANNEL_, WEFT_RMT_NAME_(__VA_ARGS__), 0);)
// What programs' own wrappers call.
#define _rmt_BeginCPUSample(name, ...) rmt_BeginCPUSampleDynamic(name)
#define _rmt_EndCPUSample rmt_EndCPUSample
#define _rmt_SetCurrentThreadName rmt_SetCurrentThreadName
#define _rmt_LogText rmt_LogText

// ---- GPU samples -----------------------------------------------------------------------------

#define WEFT_RMT_PUSH_(queue, commands, name) \
    weft_compat_gpu_push_source_(queue, WEFT_COMPAT_HERE_("gpu", name, 0), commands)
#define WEFT_RMT_PUSH_ON_(slot, name) WEFT_RMT_PUSH_(weft_compat_gpu_in_(slot), WEFT_NULL_, name)
#define WEFT_RMT_POP_LATER_ const weft_rmt_pop_ WEFT_COMPAT_UNIQUE_ = {};

#define rmt_BindOpenGL() \
    WEFT_RMT_GL_(weft_compat_gpu_keep_(WEFT_COMPAT_REMOTERY_GL_, weft_compat_gpu_for_gl_()))
#define rmt_UnbindOpenGL() WEFT_RMT_GL_(weft_compat_gpu_keep_(WEFT_COMPAT_REMOTERY_GL_, WEFT_NULL_))
#define rmt_BeginOpenGLSampleDynamic(name) \
    WEFT_RMT_GL_(WEFT_RMT_PUSH_ON_(WEFT_COMPAT_REMOTERY_GL_, name))
#define rmt_BeginOpenGLSample(name) rmt_BeginOpenGLSampleDynamic(#name)
#define rmt_EndOpenGLSample() WEFT_RMT_GL_(weft_compat_gpu_pop_())
#define rmt_ScopedOpenGLSample(name) \
    WEFT_RMT_GL_(rmt_BeginOpenGLSampleDynamic(#name); WEFT_RMT_POP_LATER_)

#define rmt_BindD3D11(device, context)                                                   \
    WEFT_RMT_D3D11_(((void)(context), weft_compat_gpu_keep_(WEFT_COMPAT_REMOTERY_D3D11_, \
                                                            weft_compat_gpu_for_d3d11_(device))))
#define rmt_UnbindD3D11() \
    WEFT_RMT_D3D11_(weft_compat_gpu_keep_(WEFT_COMPAT_REMOTERY_D3D11_, WEFT_NULL_))
#define rmt_BeginD3D11SampleDynamic(name) \
    WEFT_RMT_D3D11_(WEFT_RMT_PUSH_ON_(WEFT_COMPAT_REMOTERY_D3D11_, name))
#define rmt_BeginD3D11Sample(name) rmt_BeginD3D11SampleDynamic(#name)
#define rmt_EndD3D11Sample() WEFT_RMT_D3D11_(weft_compat_gpu_pop_())
#define rmt_ScopedD3D11Sample(name) \
    WEFT_RMT_D3D11_(rmt_BeginD3D11SampleDynamic(#name); WEFT_RMT_POP_LATER_)

#define rmt_BindVulkan(instance, physical_device, device, queue, functions, bind) \
    WEFT_RMT_VULKAN_OR_(weft_rmt_none_(),                                         \
                        ((void)(instance), (void)(queue),                         \
                         weft_rmt_bind_vulkan_(physical_device, device, functions, bind)))
#define WEFT_RMT_VULKAN_(...) WEFT_RMT_VULKAN_OR_((void)0, __VA_ARGS__)
#define rmt_UnbindVulkan(bind) WEFT_RMT_VULKAN_(weft_compat_gpu_destroy_(bind))
#define rmt_BeginVulkanSampleDynamic(bind, commands, name) \
    WEFT_RMT_VULKAN_(WEFT_RMT_PUSH_(bind, commands, name))
#define rmt_BeginVulkanSample(bind, commands, name) \
    rmt_BeginVulkanSampleDynamic(bind, commands, #name)
#define rmt_EndVulkanSample() WEFT_RMT_VULKAN_(weft_compat_gpu_pop_())
#define rmt_ScopedVulkanSample(bind, commands, name) \
    WEFT_RMT_VULKAN_(rmt_BeginVulkanSampleDynamic(bind, commands, #name); WEFT_RMT_POP_LATER_)

// ---- Properties ------------------------------------------------------------------------------

// NOLINTBEGIN(bugprone-macro-parentheses): `name` is being declared
#define WEFT_RMT_DEFINE_(type, name, value, flags, ...)                                         \
    WEFT_RMT_(rmtProperty name = {RMT_PropertyType_rmt##type, RMT_PropertyFlags_##flags, #name, \
                                  WEFT_COMPAT_FIRST_(__VA_ARGS__), WEFT_RMT_NUMBER_(value),     \
                                  WEFT_RMT_PARENT_(__VA_ARGS__), WEFT_NULL_};)
#define WEFT_RMT_PARENT_(...) \
    WEFT_COMPAT_EXPAND_(WEFT_COMPAT_PICK_SECOND_(__VA_ARGS__, WEFT_NULL_, 0))
#define rmt_PropertyExtern(name) WEFT_RMT_(extern rmtProperty name;)
// NOLINTEND(bugprone-macro-parentheses)
#define rmt_PropertyDefine_Group(name, ...) WEFT_RMT_DEFINE_(Group, name, 0, NoFlags, __VA_ARGS__)
#define rmt_PropertyDefine_Bool(...) WEFT_COMPAT_EXPAND_(WEFT_RMT_DEFINE_(Bool, __VA_ARGS__))
#define rmt_PropertyDefine_S32(...) WEFT_COMPAT_EXPAND_(WEFT_RMT_DEFINE_(S32, __VA_ARGS__))
#define rmt_PropertyDefine_U32(...) WEFT_COMPAT_EXPAND_(WEFT_RMT_DEFINE_(U32, __VA_ARGS__))
#define rmt_PropertyDefine_F32(...) WEFT_COMPAT_EXPAND_(WEFT_RMT_DEFINE_(F32, __VA_ARGS__))
#define rmt_PropertyDefine_S64(...) WEFT_COMPAT_EXPAND_(WEFT_RMT_DEFINE_(S64, __VA_ARGS__))
#define rmt_PropertyDefine_U64(...) WEFT_COMPAT_EXPAND_(WEFT_RMT_DEFINE_(U64, __VA_ARGS__))
#define rmt_PropertyDefine_F64(...) WEFT_COMPAT_EXPAND_(WEFT_RMT_DEFINE_(F64, __VA_ARGS__))

#define rmt_PropertySet_F64(name, value) \
    WEFT_RMT_DO_(weft_rmt_update_(&(name), WEFT_COMPAT_SET_, WEFT_CAST_(double, value));)
#define rmt_PropertyAdd_F64(name, value) \
    WEFT_RMT_DO_(weft_rmt_add_(&(name), WEFT_CAST_(double, value));)
#define rmt_PropertySet_Bool rmt_PropertySet_F64
#define rmt_PropertySet_S32 rmt_PropertySet_F64
#define rmt_PropertySet_U32 rmt_PropertySet_F64
#define rmt_PropertySet_F32 rmt_PropertySet_F64
#define rmt_PropertySet_S64 rmt_PropertySet_F64
#define rmt_PropertySet_U64 rmt_PropertySet_F64
#define rmt_PropertyAdd_S32 rmt_PropertyAdd_F64
#define rmt_PropertyAdd_U32 rmt_PropertyAdd_F64
#define rmt_PropertyAdd_F32 rmt_PropertyAdd_F64
#define rmt_PropertyAdd_S64 rmt_PropertyAdd_F64
#define rmt_PropertyAdd_U64 rmt_PropertyAdd_F64
#define rmt_PropertyReset(name) \
    WEFT_RMT_DO_(weft_rmt_update_(&(name), WEFT_COMPAT_SET_LATER_, (name).first_value))
#define rmt_PropertySnapshotAll() \
    WEFT_RMT_OR_(weft_rmt_none_(), (weft_compat_snapshot_(), weft_rmt_none_()))
#define rmt_PropertyFrameResetAll() WEFT_RMT_DO_(weft_compat_reset_())
#define rmt_PropertyGetType(property) ((property)->type)
#define rmt_PropertyGetName(property) ((property)->name)
#define rmt_PropertyGetDescription(property) ((property)->description)
#define rmt_PropertyGetValue(property) weft_rmt_value_(property)

// ---- These record nothing, and no handler is ever given a tree to walk -------------------------

#define WEFT_RMT_NOTHING_(...) ((void)0)
#define rmt_BindCUDA WEFT_RMT_NOTHING_
#define rmt_BeginCUDASample WEFT_RMT_NOTHING_
#define rmt_EndCUDASample WEFT_RMT_NOTHING_
#define rmt_ScopedCUDASample WEFT_RMT_NOTHING_
#define rmt_BindD3D12(device, queue, bind) \
    WEFT_RMT_OR_(weft_rmt_none_(), (*(bind) = WEFT_NULL_, weft_rmt_none_()))
#define rmt_UnbindD3D12 WEFT_RMT_NOTHING_
#define rmt_BeginD3D12Sample WEFT_RMT_NOTHING_
#define rmt_BeginD3D12SampleDynamic WEFT_RMT_NOTHING_
#define rmt_EndD3D12Sample WEFT_RMT_NOTHING_
#define rmt_ScopedD3D12Sample WEFT_RMT_NOTHING_
#define rmt_BindMetal WEFT_RMT_NOTHING_
#define rmt_UnbindMetal WEFT_RMT_NOTHING_
#define rmt_BeginMetalSample WEFT_RMT_NOTHING_
#define rmt_BeginMetalSampleDynamic WEFT_RMT_NOTHING_
#define rmt_EndMetalSample WEFT_RMT_NOTHING_
#define rmt_ScopedMetalSample WEFT_RMT_NOTHING_

#define rmt_IterateChildren(iterator, parent) \
    ((void)((iterator)->sample = (iterator)->initial = (parent)))
#define rmt_IterateNext(iterator) ((void)(iterator), RMT_FALSE)
#define rmt_PropertyIterateChildren(iterator, parent) \
    ((void)((iterator)->property = (iterator)->initial = (parent)))
#define rmt_PropertyIterateNext rmt_IterateNext
#define rmt_SampleTreeGetThreadName(tree) ((void)(tree), "")
#define rmt_SampleTreeGetRootSample(tree) weft_rmt_root_(tree)
#define rmt_SampleGetName(sample) ((void)(sample), "")
#define rmt_SampleGetNameHash(sample) ((void)(sample), 0u)
#define rmt_SampleGetCallCount(sample) ((void)(sample), 0u)
#define rmt_SampleGetStart(sample) ((void)(sample), 0ull)
#define rmt_SampleGetTime rmt_SampleGetStart
#define rmt_SampleGetSelfTime rmt_SampleGetStart
#define rmt_SampleGetColour(sample, r, g, b) ((void)(sample), (void)(*(r) = *(g) = *(b) = 0))
#define rmt_SampleGetType(sample) ((void)(sample), RMT_SampleType_CPU)

#endif
