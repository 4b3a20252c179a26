// Carbonite's profiling marks, recorded by Weft. They need nothing else of Carbonite's.
// See docs/migrating.md.
#ifndef WEFT_CARB_PROFILE_H
#define WEFT_CARB_PROFILE_H

#if defined(__GNUC__) && !defined(__clang_analyzer__)
#pragma GCC system_header
#endif

#include "weft_carb.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): `symbol` and `record` are names being declared
#define CARB_PROFILE_DECLARE_CHANNEL(name, mask, is_enabled, symbol) \
    ::carb::profiler::Channel symbol(mask, is_enabled, name)
#define CARB_PROFILE_EXTERN_CHANNEL(symbol) extern ::carb::profiler::Channel symbol

// A site has no channel until its first use, and no name unless that is a constant.
#define WEFT_CARB_SITE_(record, name, function, style)                                           \
    static weft_kept_ record = {WEFT_SITE_(nullptr, WEFT_KNOWN_TEXT_(name), function, style)};   \
    static const weft_known_ WEFT_JOIN_(weft_known_, record) = {nullptr, WEFT_KNOWN_TEXT_(name), \
                                                                0, weft_is_compiling_()}
#define WEFT_CARB_AT_(function, record, channel, ...)                  \
    ::carb::profiler::function(record.site, WEFT_IS_CONSTANT_(record), \
                               WEFT_CARB_CHANNEL_(channel), __VA_ARGS__)
#define WEFT_CARB_ZONE_(record, channel, style, ...)                           \
    WEFT_CARB_SITE_(record, WEFT_COMPAT_FIRST_(__VA_ARGS__), __func__, style); \
    const weft_scope_ WEFT_JOIN_(record,                                       \
                                 _scope)(WEFT_CARB_AT_(weft_begin_, record, channel, __VA_ARGS__))
// NOLINTEND(bugprone-macro-parentheses)
#define WEFT_CARB_CHANNEL_(channel) \
    ::carb::profiler::weft_channel_of_(channel, WEFT_COMPAT_CHANNEL_OR_("carb"))
#define WEFT_CARB_TEXT_(...) ::carb::profiler::weft_text_().of(__VA_ARGS__)
#define WEFT_CARB_IF_ON_(channel, call) \
    WEFT_CARB_DO_(::carb::profiler::weft_is_on_(channel) ? (call) : void())

#define CARB_PROFILE_STARTUP() WEFT_CARB_DO_(weft_compat_start_())
#define CARB_PROFILE_SHUTDOWN() void()
#define CARB_PROFILE_REGISTER_STRING(text)                \
    WEFT_CARB_OR_(::carb::profiler::kInvalidStaticString, \
                  static_cast<::carb::profiler::StaticStringType>(text))
#define CARB_NAME_THREAD(thread, ...)                                               \
    WEFT_CARB_DO_(::carb::profiler::weft_name_thread_(WEFT_CAST_(uint64_t, thread), \
                                                      WEFT_CARB_TEXT_(__VA_ARGS__)))

#define CARB_PROFILE_ZONE(channel, ...) \
    WEFT_CARB_DO_(WEFT_CARB_ZONE_(WEFT_COMPAT_UNIQUE_, channel, 0, __VA_ARGS__))
#define CARB_PROFILE_FUNCTION(channel) \
    WEFT_CARB_DO_(                     \
        WEFT_CARB_ZONE_(WEFT_COMPAT_UNIQUE_, channel, WEFT_FUNCTION_STYLE_, WEFT_FUNCTION_NAME_))
// It is an expression, so its site is in a lambda, which cannot name the function around it.
#define CARB_PROFILE_BEGIN(channel, ...)                                          \
    WEFT_CARB_OR_(::carb::profiler::weft_no_id_(), [&] {                          \
        WEFT_CARB_SITE_(weft_here_, WEFT_COMPAT_FIRST_(__VA_ARGS__), nullptr, 0); \
        return WEFT_CARB_AT_(weft_enter_, weft_here_, channel, __VA_ARGS__);      \
    }())
#define CARB_PROFILE_END(...) \
    WEFT_CARB_DO_((weft_compat_ignore_(__VA_ARGS__), weft_compat_leave_()))

#define CARB_PROFILE_FRAME(channel, ...) \
    WEFT_CARB_DO_(                       \
        (weft_compat_ignore_(channel),   \
         weft_compat_frame_(WEFT_COMPAT_FIRST_(__VA_ARGS__), "", WEFT_CARB_TEXT_(__VA_ARGS__))))
#define CARB_PROFILE_FRAME_WITH_IMAGE(channel, rgba, size, width, height)                     \
    WEFT_CARB_DO_((weft_compat_ignore_(channel),                                              \
                   ::carb::profiler::weft_frame_with_image_(rgba, WEFT_CAST_(uint64_t, size), \
                                                            WEFT_CAST_(uint64_t, width),      \
                                                            WEFT_CAST_(uint64_t, height))))
#define CARB_PROFILE_VALUE(value, channel, ...)                                                  \
    WEFT_CARB_IF_ON_(channel, weft_compat_mark_(WEFT_MARK_PLOT, WEFT_CARB_TEXT_(__VA_ARGS__), 0, \
                                                WEFT_CAST_(double, value)))
#define CARB_PROFILE_EVENT(channel, type, ...)                             \
    WEFT_CARB_IF_ON_(                                                      \
        channel,                                                           \
        weft_compat_mark_(WEFT_MARK_INSTANT, WEFT_CARB_TEXT_(__VA_ARGS__), \
                          (type) == ::carb::profiler::InstantType::Process ? WEFT_PROCESS : 0, 0))
#define CARB_PROFILE_FLOW_BEGIN(channel, id, ...) \
    WEFT_CARB_IF_ON_(                             \
        channel, weft_compat_flow_begin_(WEFT_CAST_(uint64_t, id), WEFT_CARB_TEXT_(__VA_ARGS__)))
#define CARB_PROFILE_FLOW_END(channel, id) \
    WEFT_CARB_IF_ON_(channel, weft_compat_flow_end_(WEFT_CAST_(uint64_t, id)))

// A pool has a switch of its own, since a free that is left out would leave its allocation live.
#define CARB_PROFILE_ALLOC(channel, address, size) \
    WEFT_CARB_DO_((weft_compat_ignore_(channel), weft_compat_alloc_(nullptr, address, size, false)))
#define CARB_PROFILE_FREE(channel, address) \
    WEFT_CARB_DO_((weft_compat_ignore_(channel), weft_compat_free_(nullptr, address)))
#define CARB_PROFILE_ALLOC_NAMED(channel, address, size, ...) \
    WEFT_CARB_DO_((weft_compat_ignore_(channel),              \
                   weft_compat_alloc_(WEFT_CARB_TEXT_(__VA_ARGS__), address, size, false)))
#define CARB_PROFILE_FREE_NAMED(channel, address, ...) \
    WEFT_CARB_DO_(                                     \
        (weft_compat_ignore_(channel), weft_compat_free_(WEFT_CARB_TEXT_(__VA_ARGS__), address)))

#define CARB_PROFILE_LOCKABLE_CREATE(channel, is_shared, name)                                    \
    WEFT_CARB_OR_(::carb::profiler::kInvalidLockableId, (weft_compat_ignore_(channel, is_shared), \
                                                         ::carb::profiler::weft_new_lock_(name)))
#define CARB_PROFILE_LOCKABLE_DESTROY(id) WEFT_CARB_DO_(weft_compat_ignore_(id))
#define CARB_PROFILE_LOCKABLE_OPERATION(id, operation) \
    WEFT_CARB_DO_(::carb::profiler::weft_operate_(id, operation))

#define WEFT_CARB_GPU_(context) weft_compat_gpu_in_(::carb::profiler::weft_slot_of_(context))
#define CARB_PROFILE_CREATE_GPU_CONTEXT(name, cpu_ns, gpu_ticks, ns_per_tick, api) \
    WEFT_CARB_OR_(::carb::profiler::kInvalidGpuContextId,                          \
                  (weft_compat_ignore_(cpu_ns, gpu_ticks, api),                    \
                   ::carb::profiler::weft_new_gpu_(name, WEFT_CAST_(double, ns_per_tick))))
#define CARB_PROFILE_DESTROY_GPU_CONTEXT(context) \
    WEFT_CARB_DO_(weft_compat_gpu_keep_(::carb::profiler::weft_slot_of_(context), nullptr))
#define CARB_PROFILE_CALIBRATE_GPU_CONTEXT(context, cpu_ns, earlier_cpu_ns, gpu_ticks) \
    WEFT_CARB_OR_(::carb::profiler::weft_no_id_() == 0,                                \
                  (weft_compat_ignore_(cpu_ns, earlier_cpu_ns),                        \
                   ::carb::profiler::weft_calibrate_(context, WEFT_CAST_(uint64_t, gpu_ticks))))
#define CARB_PROFILE_GPU_QUERY_BEGIN(channel, context, query, ...) \
    WEFT_CARB_DO_(::carb::profiler::weft_gpu_begin_(               \
        WEFT_CARB_GPU_(context), WEFT_COMPAT_U32_(query),          \
        ::carb::profiler::weft_channel_of_(channel, "gpu"),        \
        WEFT_COMPAT_HERE_(nullptr, WEFT_CARB_TEXT_(__VA_ARGS__), 0)))
#define CARB_PROFILE_GPU_QUERY_END(channel, context, query) \
    WEFT_CARB_DO_(                                          \
        (weft_compat_ignore_(channel),                      \
         weft_compat_gpu_end_(WEFT_CARB_GPU_(context), nullptr, WEFT_COMPAT_U32_(query))))
#define CARB_PROFILE_GPU_SET_QUERY_VALUE(channel, context, query, ticks)                     \
    WEFT_CARB_DO_((weft_compat_ignore_(channel),                                             \
                   weft_compat_gpu_supply_(WEFT_CARB_GPU_(context), WEFT_COMPAT_U32_(query), \
                                           WEFT_CAST_(uint64_t, ticks))))

#endif
