// MicroProfile's marks of both generations, recorded by Weft. See docs/migrating.md.
#ifndef WEFT_MICROPROFILE_H
#define WEFT_MICROPROFILE_H

#if defined(__GNUC__) && !defined(__clang_analyzer__)
#pragma GCC system_header
#endif

#include "weft_microprofile.h"

// NOLINTBEGIN(bugprone-macro-parentheses): `var` and `site` are names being declared
#define MICROPROFILE_TOKEN_PASTE0(a, b) a##b
#define MICROPROFILE_TOKEN_PASTE(a, b) MICROPROFILE_TOKEN_PASTE0(a, b)
#define MICROPROFILE_CONDITIONAL(...) WEFT_MP_(__VA_ARGS__)

// ---- Zones -----------------------------------------------------------------------------------

#define MICROPROFILE_DECLARE(var) WEFT_MP_(extern MicroProfileToken g_mp_##var)
#define MICROPROFILE_DEFINE(var, group, name, color) WEFT_MP_DEFINE_(g_mp_##var, group, name, color)
#define WEFT_MP_DEFINE_(token, group, name, color)                         \
    WEFT_MP_(MicroProfileToken token = weft_mp_token_(weft_compat_source_( \
                 group, name, __FILE__, WEFT_NULL_, __LINE__, WEFT_COMPAT_U32_(color))))
#define MICROPROFILE_REGISTER_GROUP(group, category, color)      \
    WEFT_MP_(WEFT_UNUSED_ static const int WEFT_COMPAT_UNIQUE_ = \
                 (MicroProfileRegisterGroup(group, category, WEFT_COMPAT_U32_(color)), 0))

#define MICROPROFILE_SCOPEI(group, name, color) \
    WEFT_MP_DO_(WEFT_COMPAT_SCOPE_(group, name, WEFT_COMPAT_RGB_(color)))
#define MICROPROFILE_SCOPE_TOKEN(token) \
    WEFT_MP_DO_(WEFT_SCOPED_(WEFT_COMPAT_UNIQUE_, weft_mp_begin_(token)))
#define MICROPROFILE_SCOPE(var) MICROPROFILE_SCOPE_TOKEN(g_mp_##var)
#define MICROPROFILE_SCOPE_CSTR(name) \
    MICROPROFILE_SCOPEI(WEFT_COMPAT_CHANNEL_OR_("microprofile"), name, 0)
#define MICROPROFILE_CONDITIONAL_SCOPEI(condition, group, name, color) \
    WEFT_MP_DO_(                                                       \
        WEFT_MP_SCOPE_IF_(WEFT_COMPAT_UNIQUE_, condition, group, name, WEFT_COMPAT_RGB_(color)))
#define WEFT_MP_SCOPE_IF_(site, condition, group, name, style) \
    WEFT_SITE_HERE_(site, group, name, style);                 \
    WEFT_SCOPED_(WEFT_JOIN_(site, _scope),                     \
                 (condition) ? WEFT_COMPAT_BEGIN_AT_(site, group, name, style) : weft_no_zone_())

#ifdef __cplusplus
#define MICROPROFILE_ENTERI(group, name, color) \
    WEFT_MP_DO_(WEFT_COMPAT_ENTER_(group, name, WEFT_COMPAT_RGB_(color)))
#else // where they need not be constants, and the first values stay
#define MICROPROFILE_ENTERI(group, name, color)                                         \
    WEFT_MP_DO_(WEFT_COMPAT_DO_(                                                        \
        static weft_site_ *weft_known_;                                                 \
        weft_site_ *weft_here_ = WEFT_COMPAT_ACQUIRE_(&weft_known_); if (!weft_here_) { \
            const weft_source weft_place_ = WEFT_COMPAT_HERE_(group, name, color);      \
            weft_here_ = weft_compat_kept_site_(&weft_known_, &weft_place_);            \
        } weft_mp_enter_at_(weft_here_)))
#endif
#define MICROPROFILE_ENTER_TOKEN(token) WEFT_MP_DO_(MicroProfileEnter(token))
#define MICROPROFILE_ENTER(var) MICROPROFILE_ENTER_TOKEN(g_mp_##var)
#define MICROPROFILE_LEAVE() WEFT_MP_DO_(weft_compat_leave_())

#define MICROPROFILE_DECLARE_SECTION(var) MICROPROFILE_DECLARE(section_##var)
#define MICROPROFILE_DEFINE_SECTION(var, name, color) \
    MICROPROFILE_DEFINE(section_##var, "sections", name, color)
#define MICROPROFILE_SECTION(var) MICROPROFILE_SCOPE(section_##var)
#define MICROPROFILE_SECTIONI(name, color) MICROPROFILE_SCOPEI("sections", name, color)

#define MICROPROFILE_LABEL(group, text) MICROPROFILE_LABELF(group, "%s", text)
#define MICROPROFILE_LABELF(group, ...) WEFT_MP_DO_(WEFT_LABEL_INNERMOST_(__VA_ARGS__))
#define MICROPROFILE_META_CPU(name, count) \
    WEFT_MP_DO_(weft_compat_mark_(WEFT_MARK_COUNT, name, 0, WEFT_CAST_(double, count)))

#define MICROPROFILE_FORCEENABLECPUGROUP(group) \
    WEFT_MP_DO_(MicroProfileForceEnableGroup(group, MicroProfileTokenTypeCpu))
#define MICROPROFILE_FORCEDISABLECPUGROUP(group) \
    WEFT_MP_DO_(MicroProfileForceDisableGroup(group, MicroProfileTokenTypeCpu))
#define MICROPROFILE_FORCEENABLEGPUGROUP MICROPROFILE_FORCEENABLECPUGROUP
#define MICROPROFILE_FORCEDISABLEGPUGROUP MICROPROFILE_FORCEDISABLECPUGROUP

// ---- The timeline ----------------------------------------------------------------------------

#define MICROPROFILE_TIMELINE_TOKEN(token) WEFT_MP_(MicroProfileTimelineToken token = 0)
#define MICROPROFILE_TIMELINE_ENTER(token, color, name) \
    WEFT_MP_DO_(token = MicroProfileTimelineEnter(WEFT_COMPAT_U32_(color), name))
#define MICROPROFILE_TIMELINE_ENTERF(token, color, ...) \
    WEFT_MP_DO_(token = MicroProfileTimelineEnterf(WEFT_COMPAT_U32_(color), __VA_ARGS__))
#define MICROPROFILE_TIMELINE_LEAVE(token) WEFT_MP_DO_(MicroProfileTimelineLeave(token))
#define MICROPROFILE_TIMELINE_ENTER_STATIC(color, name) \
    WEFT_MP_DO_(MicroProfileTimelineEnterStatic(WEFT_COMPAT_U32_(color), name))
#define MICROPROFILE_TIMELINE_LEAVE_STATIC(name) WEFT_MP_DO_(MicroProfileTimelineLeaveStatic(name))
#define MICROPROFILE_TIMELINE_SCOPE(color, ...)          \
    WEFT_MP_DO_(const weft_mp_span_ WEFT_COMPAT_UNIQUE_{ \
        MicroProfileTimelineEnterf(WEFT_COMPAT_U32_(color), __VA_ARGS__)})

// ---- Counters --------------------------------------------------------------------------------

#define MICROPROFILE_COUNTER_GET_TOKEN(name, flags) \
    WEFT_MP_OR_(0, MicroProfileGetCounterToken(name, flags))
#define MICROPROFILE_COUNTER_TOKEN_ADD(token, count) \
    WEFT_MP_DO_(weft_mp_update_(token, WEFT_COMPAT_ADD_, WEFT_CAST_(double, count)))
#define MICROPROFILE_COUNTER_TOKEN_SUB(token, count) \
    MICROPROFILE_COUNTER_TOKEN_ADD(token, -WEFT_CAST_(double, count))
#define MICROPROFILE_COUNTER_TOKEN_SET(token, count) \
    WEFT_MP_DO_(weft_mp_update_(token, WEFT_COMPAT_SET_, WEFT_CAST_(double, count)))
#define MICROPROFILE_COUNTER_ADD(name, count) \
    MICROPROFILE_COUNTER_TOKEN_ADD(MicroProfileGetCounterToken(name, 0), count)
#define MICROPROFILE_COUNTER_SUB(name, count) \
    MICROPROFILE_COUNTER_TOKEN_SUB(MicroProfileGetCounterToken(name, 0), count)
#define MICROPROFILE_COUNTER_SET(name, count) \
    MICROPROFILE_COUNTER_TOKEN_SET(MicroProfileGetCounterToken(name, 0), count)
#define MICROPROFILE_COUNTER_SET_DOUBLE MICROPROFILE_COUNTER_SET
#define MICROPROFILE_COUNTER_SET_INT32_PTR(name, address) \
    WEFT_MP_DO_(MicroProfileCounterSetPtr(name, address, 4))
#define MICROPROFILE_COUNTER_SET_INT64_PTR(name, address) \
    WEFT_MP_DO_(MicroProfileCounterSetPtr(name, address, 8))
#define MICROPROFILE_COUNTER_CLEAR_PTR(name) \
    WEFT_MP_DO_(MicroProfileCounterSetPtr(name, WEFT_NULL_, 0))
#define MICROPROFILE_COUNTER_SET_LIMIT(name, count) WEFT_MP_DO_(((void)(name), (void)(count)))
#define MICROPROFILE_COUNTER_CONFIG(name, format, limit, flags) \
    WEFT_MP_DO_(MicroProfileCounterConfig(name, format, limit, flags))
#define MICROPROFILE_COUNTER_CONFIG_ONCE MICROPROFILE_COUNTER_CONFIG

// A local counter is added up by the program, and plotted when the program says.
#define MICROPROFILE_DECLARE_LOCAL_COUNTER(var) WEFT_MP_(extern weft_mp_local_ g_mp_local_##var;)
#define MICROPROFILE_DEFINE_LOCAL_COUNTER(var, name) \
    WEFT_MP_(weft_mp_local_ g_mp_local_##var = {name, {0}};)
#define MICROPROFILE_COUNTER_LOCAL_ADD(var, count) \
    WEFT_MP_DO_(g_mp_local_##var.value += WEFT_CAST_(int64_t, count))
#define MICROPROFILE_COUNTER_LOCAL_SUB(var, count) \
    WEFT_MP_DO_(g_mp_local_##var.value -= WEFT_CAST_(int64_t, count))
#define MICROPROFILE_COUNTER_LOCAL_SET(var, count) \
    WEFT_MP_DO_(g_mp_local_##var.value = WEFT_CAST_(int64_t, count))
#define MICROPROFILE_COUNTER_LOCAL_UPDATE_ADD(var) \
    MICROPROFILE_COUNTER_ADD(g_mp_local_##var.name, g_mp_local_##var.value.exchange(0))
#define MICROPROFILE_COUNTER_LOCAL_UPDATE_SET(var) \
    MICROPROFILE_COUNTER_SET(g_mp_local_##var.name, g_mp_local_##var.value.exchange(0))
#define MICROPROFILE_DECLARE_LOCAL_ATOMIC_COUNTER MICROPROFILE_DECLARE_LOCAL_COUNTER
#define MICROPROFILE_DEFINE_LOCAL_ATOMIC_COUNTER MICROPROFILE_DEFINE_LOCAL_COUNTER
#define MICROPROFILE_COUNTER_LOCAL_ADD_ATOMIC MICROPROFILE_COUNTER_LOCAL_ADD
#define MICROPROFILE_COUNTER_LOCAL_SUB_ATOMIC MICROPROFILE_COUNTER_LOCAL_SUB
#define MICROPROFILE_COUNTER_LOCAL_SET_ATOMIC MICROPROFILE_COUNTER_LOCAL_SET
#define MICROPROFILE_COUNTER_LOCAL_UPDATE_ADD_ATOMIC MICROPROFILE_COUNTER_LOCAL_UPDATE_ADD
#define MICROPROFILE_COUNTER_LOCAL_UPDATE_SET_ATOMIC MICROPROFILE_COUNTER_LOCAL_UPDATE_SET

// ---- GPU zones -------------------------------------------------------------------------------

#define WEFT_MP_LOG_ MicroProfileGetGlobalGpuThreadLog()
#define MICROPROFILE_DECLARE_GPU(var) MICROPROFILE_DECLARE(var)
#define MICROPROFILE_DEFINE_GPU(var, name, color) MICROPROFILE_DEFINE(var, "gpu", name, color)
#define MICROPROFILE_SCOPEGPUI_L(log, name, color) \
    WEFT_MP_DO_(                                   \
        const weft_mp_gpu_scope_ WEFT_COMPAT_UNIQUE_(log, WEFT_COMPAT_HERE_("gpu", name, color)))
#define MICROPROFILE_SCOPEGPU_TOKEN_L(log, token) \
    WEFT_MP_DO_(const weft_mp_gpu_scope_ WEFT_COMPAT_UNIQUE_(log, token))
#define MICROPROFILE_SCOPEGPU_L(log, var) MICROPROFILE_SCOPEGPU_TOKEN_L(log, g_mp_##var)
#define MICROPROFILE_SCOPEGPU_CSTR_L(log, name) MICROPROFILE_SCOPEGPUI_L(log, name, 0)
// The first generation began with a group.
#define WEFT_MP_GPU_IN_GROUP_(group, name, color) \
    MICROPROFILE_SCOPEGPUI_L(WEFT_MP_LOG_, name, color)
#define WEFT_MP_GPU_NAMED_(name, color) MICROPROFILE_SCOPEGPUI_L(WEFT_MP_LOG_, name, color)
#define WEFT_MP_FOURTH_(a, b, c, d, ...) d
#define MICROPROFILE_SCOPEGPUI(...)                                                                \
    WEFT_COMPAT_EXPAND_(WEFT_MP_FOURTH_(__VA_ARGS__, WEFT_MP_GPU_IN_GROUP_, WEFT_MP_GPU_NAMED_, 0, \
                                        0)(__VA_ARGS__))
#define MICROPROFILE_SCOPEGPU_TOKEN(token) MICROPROFILE_SCOPEGPU_TOKEN_L(WEFT_MP_LOG_, token)
#define MICROPROFILE_SCOPEGPU(var) MICROPROFILE_SCOPEGPU_TOKEN(g_mp_##var)
#define MICROPROFILE_SCOPEGPU_CSTR(name) MICROPROFILE_SCOPEGPU_CSTR_L(WEFT_MP_LOG_, name)

#define MICROPROFILE_DECLARE_SECTION_GPU(var) MICROPROFILE_DECLARE(gpu_section_##var)
#define MICROPROFILE_DEFINE_SECTION_GPU(var, name, color) \
    MICROPROFILE_DEFINE_GPU(gpu_section_##var, name, color)
#define MICROPROFILE_SECTIONGPU(var) MICROPROFILE_SCOPEGPU(gpu_section_##var)
#define MICROPROFILE_SECTIONGPU_L(log, var) MICROPROFILE_SCOPEGPU_L(log, gpu_section_##var)
#define MICROPROFILE_SECTIONGPUI MICROPROFILE_SCOPEGPUI
#define MICROPROFILE_SECTIONGPUI_L MICROPROFILE_SCOPEGPUI_L
#define MICROPROFILE_SECTIONGPU_TOKEN MICROPROFILE_SCOPEGPU_TOKEN
#define MICROPROFILE_SECTIONGPU_TOKEN_L MICROPROFILE_SCOPEGPU_TOKEN_L

#define MICROPROFILE_GPU_ENTERI_L(log, name, color)               \
    WEFT_MP_DO_(weft_compat_gpu_push_source_(weft_mp_queue_(log), \
                                             WEFT_COMPAT_HERE_("gpu", name, color), WEFT_NULL_))
#define MICROPROFILE_GPU_ENTER_TOKEN_L(log, token) WEFT_MP_DO_(MicroProfileEnterGpu(token, log))
#define MICROPROFILE_GPU_ENTER_L(log, var) MICROPROFILE_GPU_ENTER_TOKEN_L(log, g_mp_##var)
#define MICROPROFILE_GPU_LEAVE_L(log) WEFT_MP_DO_(MicroProfileLeaveGpu(log))
#define MICROPROFILE_GPU_ENTERI(group, name, color) \
    MICROPROFILE_GPU_ENTERI_L(WEFT_MP_LOG_, name, color)
#define MICROPROFILE_GPU_ENTER_TOKEN(token) MICROPROFILE_GPU_ENTER_TOKEN_L(WEFT_MP_LOG_, token)
#define MICROPROFILE_GPU_ENTER(var) MICROPROFILE_GPU_ENTER_TOKEN(g_mp_##var)
#define MICROPROFILE_GPU_LEAVE() MICROPROFILE_GPU_LEAVE_L(WEFT_MP_LOG_)
#define MICROPROFILE_META_GPU(name, count) \
    WEFT_MP_DO_(                           \
        weft_compat_gpu_count_(weft_mp_queue_(WEFT_MP_LOG_), name, WEFT_CAST_(double, count)))

// ---- These record nothing --------------------------------------------------------------------

#define MICROPROFILE_GPU_INIT_QUEUE(name) MicroProfileInitGpuQueue(name)
#define MICROPROFILE_GPU_GET_QUEUE(name) MicroProfileGetGpuQueue(name)
#define MICROPROFILE_GPU_FREE_QUEUE(queue) WEFT_MP_DO_((void)(queue))
#define MICROPROFILE_GPU_BEGIN(context, log) WEFT_MP_DO_(((void)(context), (void)(log)))
#define MICROPROFILE_GPU_SET_CONTEXT MICROPROFILE_GPU_BEGIN
#define MICROPROFILE_GPU_END(log) WEFT_MP_OR_(0u, MicroProfileGpuEnd(log))
#define MICROPROFILE_GPU_SUBMIT MICROPROFILE_GPU_BEGIN
#define MICROPROFILE_THREADLOGGPURESET(log) WEFT_MP_DO_((void)(log))
#define MICROPROFILE_ENTER_NEGATIVE() ((void)0)
#define MICROPROFILE_LEAVE_NEGATIVE() ((void)0)
#define MICROPROFILE_ENTER_NEGATIVEGPU() ((void)0)
#define MICROPROFILE_LEAVE_NEGATIVEGPU() ((void)0)
#define MICROPROFILE_ENTER_NEGATIVEGPU_C MICROPROFILE_THREADLOGGPURESET
#define MICROPROFILE_LEAVE_NEGATIVEGPU_C MICROPROFILE_THREADLOGGPURESET
// NOLINTEND(bugprone-macro-parentheses)

#endif
