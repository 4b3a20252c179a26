// The types and functions of Tracy's C interface. They are inline, so no binary depends on one
// release's signatures. Where those changed, a macro takes both.
#ifndef WEFT_TRACY_C_FUNCTIONS_H
#define WEFT_TRACY_C_FUNCTIONS_H

#if defined(__GNUC__) && !defined(__clang_analyzer__)
#pragma GCC system_header
#endif

#include "weft_tracy.h"

#include <stdlib.h>

enum TracyPlotFormatEnum {
    TracyPlotFormatNumber,
    TracyPlotFormatMemory,
    TracyPlotFormatPercentage,
    TracyPlotFormatWatt
};

enum TracyMessageSeverity {
    TracyMessageSeverityTrace,
    TracyMessageSeverityDebug,
    TracyMessageSeverityInfo,
    TracyMessageSeverityWarning,
    TracyMessageSeverityError,
    TracyMessageSeverityFatal
};

#if !WEFT_TRACY_IS_ON_

typedef const void *TracyCZoneCtx, *TracyCLockCtx, *TracyCSharedLockCtx;

#else

// ---- Zones -----------------------------------------------------------------------------------

struct ___tracy_source_location_data {
    const char *name, *function, *file;
    uint32_t line, color;
};

// The two halves of a weft_zone, whose lower one is never 0 while it is recorded.
typedef struct ___tracy_c_zone_context {
    uint32_t id;
    int32_t active;
} TracyCZoneCtx;

WEFT_INLINE_ TracyCZoneCtx weft_tracy_context_(weft_zone zone) {
    const TracyCZoneCtx context = {(uint32_t)(zone.id >> 32), (int32_t)(uint32_t)zone.id};
    return context;
}

WEFT_INLINE_ weft_zone weft_tracy_zone_(TracyCZoneCtx context) {
    const weft_zone zone = {(uint64_t)context.id << 32 | (uint32_t)context.active};
    return zone;
}

WEFT_INLINE_ weft_source weft_tracy_place_(const struct ___tracy_source_location_data *place) {
    return weft_tracy_source_(WEFT_TRACY_CHANNEL_, place->name, place->function, place->file,
                              place->line, place->color);
}

WEFT_INLINE_ TracyCZoneCtx ___tracy_emit_zone_begin_callstack(
    const struct ___tracy_source_location_data *place, int32_t depth, int32_t active) {
    return weft_tracy_context_(weft_tracy_with_stack_(
        active ? weft_compat_begin_source_(weft_tracy_place_(place)) : weft_no_zone_(), depth));
}

WEFT_INLINE_ TracyCZoneCtx
___tracy_emit_zone_begin(const struct ___tracy_source_location_data *place, int32_t active) {
    return ___tracy_emit_zone_begin_callstack(place, 0, active);
}

WEFT_UNUSED_ static inline uint64_t weft_tracy_make_place_(uint32_t line, const char *file,
                                                           size_t file_size, const char *function,
                                                           size_t function_size, const char *name,
                                                           size_t name_size, uint32_t color) {
    weft_tracy_texts_ texts;
    const weft_source source =
        weft_tracy_sized_source_(&texts, WEFT_TRACY_CHANNEL_, line, file, file_size, function,
                                 function_size, name, name_size, color);
    return (uintptr_t)weft_compat_zone_site_(&source);
}

// The colour came with release 0.11.
#define ___tracy_alloc_srcloc_name(line, file, file_size, function, function_size, name, ...) \
    weft_tracy_make_place_(line, file, file_size, function, function_size, name,              \
                           WEFT_COMPAT_FIRST_(__VA_ARGS__), WEFT_COMPAT_SECOND_(__VA_ARGS__))
#define ___tracy_alloc_srcloc(line, file, file_size, function, ...)                          \
    weft_tracy_make_place_(line, file, file_size, function, WEFT_COMPAT_FIRST_(__VA_ARGS__), \
                           WEFT_NULL_, 0, WEFT_COMPAT_SECOND_(__VA_ARGS__))

WEFT_INLINE_ TracyCZoneCtx ___tracy_emit_zone_begin_alloc_callstack(uint64_t place, int32_t depth,
                                                                    int32_t active) {
    weft_site_ *site = (weft_site_ *)(uintptr_t)place;
    return weft_tracy_context_(weft_tracy_with_stack_(
        active && weft_site_is_on_(site) ? weft_compat_begin_(site) : weft_no_zone_(), depth));
}

WEFT_INLINE_ TracyCZoneCtx ___tracy_emit_zone_begin_alloc(uint64_t place, int32_t active) {
    return ___tracy_emit_zone_begin_alloc_callstack(place, 0, active);
}

WEFT_INLINE_ void ___tracy_emit_zone_end(TracyCZoneCtx context) {
    if (context.active) {
        weft_compat_end_(weft_tracy_zone_(context));
    }
}

// NOLINTBEGIN(bugprone-macro-parentheses): `parameters` is part of a declaration
#define WEFT_TRACY_CALL_(name, parameters, ...)    \
    WEFT_INLINE_ void ___tracy_##name parameters { \
        __VA_ARGS__;                               \
    }
// NOLINTEND(bugprone-macro-parentheses)

WEFT_TRACY_CALL_(emit_zone_text, (TracyCZoneCtx zone, const char *text, size_t size),
                 weft_compat_label_(weft_tracy_zone_(zone), text, size))
WEFT_TRACY_CALL_(emit_zone_name, (TracyCZoneCtx zone, const char *name, size_t size),
                 weft_compat_rename_(weft_tracy_zone_(zone), name, size))
WEFT_TRACY_CALL_(emit_zone_value, (TracyCZoneCtx zone, uint64_t value),
                 weft_tracy_value_(weft_tracy_zone_(zone), value))
WEFT_TRACY_CALL_(emit_zone_color, (TracyCZoneCtx zone, uint32_t color), (void)zone, (void)color)
#define ___tracy_emit_zone_text_fmt(zone, ...) weft_zone_label_(weft_tracy_zone_(zone), __VA_ARGS__)
#define ___tracy_emit_zone_name_fmt(zone, ...)                                        \
    WEFT_COMPAT_DO_(char weft_text_[WEFT_COMPAT_TEXT_SIZE_]; ___tracy_emit_zone_name( \
                        zone, weft_compat_format_(weft_text_, __VA_ARGS__), SIZE_MAX))

// ---- Other marks -----------------------------------------------------------------------------

// Before release 0.14 these had `secure` too, before the name.
#define WEFT_TRACY_THIRD_(a, b, c, ...) c
#define WEFT_TRACY_LAST_(...)                                                       \
    WEFT_COMPAT_EXPAND_(                                                            \
        WEFT_TRACY_THIRD_(__VA_ARGS__, WEFT_COMPAT_SECOND_, WEFT_COMPAT_FIRST_, 0)) \
    (__VA_ARGS__)
#define ___tracy_emit_memory_alloc(ptr, ...) \
    weft_compat_alloc_(WEFT_NULL_, ptr, WEFT_COMPAT_FIRST_(__VA_ARGS__), false)
#define ___tracy_emit_memory_alloc_callstack(ptr, size, ...) \
    weft_compat_alloc_(WEFT_NULL_, ptr, size, WEFT_COMPAT_FIRST_(__VA_ARGS__) > 0)
#define ___tracy_emit_memory_alloc_named(ptr, size, ...) \
    weft_compat_alloc_(WEFT_TRACY_LAST_(__VA_ARGS__), ptr, size, false)
#define ___tracy_emit_memory_alloc_callstack_named(ptr, size, depth, ...) \
    weft_compat_alloc_(WEFT_TRACY_LAST_(__VA_ARGS__), ptr, size, (depth) > 0)
#define ___tracy_emit_memory_free(...) \
    weft_compat_free_(WEFT_NULL_, WEFT_COMPAT_FIRST_(__VA_ARGS__))
#define ___tracy_emit_memory_free_callstack ___tracy_emit_memory_free
#define ___tracy_emit_memory_free_named(ptr, ...) \
    weft_compat_free_(WEFT_TRACY_LAST_(__VA_ARGS__), ptr)
#define ___tracy_emit_memory_free_callstack_named(ptr, depth, ...) \
    ___tracy_emit_memory_free_named(ptr, __VA_ARGS__)
#define ___tracy_emit_memory_discard(...) weft_compat_free_all_(WEFT_COMPAT_FIRST_(__VA_ARGS__))
#define ___tracy_emit_memory_discard_callstack ___tracy_emit_memory_discard

WEFT_TRACY_CALL_(emit_logString,
                 (int8_t severity, int32_t color, int32_t depth, size_t size, const char *text),
                 weft_tracy_message_(severity, (uint32_t)color, depth, size, text))
WEFT_TRACY_CALL_(emit_logStringL, (int8_t severity, int32_t color, int32_t depth, const char *text),
                 weft_tracy_message_(severity, (uint32_t)color, depth, SIZE_MAX, text))
WEFT_TRACY_CALL_(emit_message, (const char *text, size_t size, int32_t depth),
                 WEFT_TRACY_INFO_(text, size, 0, depth))
WEFT_TRACY_CALL_(emit_messageL, (const char *text, int32_t depth),
                 WEFT_TRACY_INFO_(text, SIZE_MAX, 0, depth))
WEFT_TRACY_CALL_(emit_messageC, (const char *text, size_t size, uint32_t color, int32_t depth),
                 WEFT_TRACY_INFO_(text, size, color, depth))
WEFT_TRACY_CALL_(emit_messageLC, (const char *text, uint32_t color, int32_t depth),
                 WEFT_TRACY_INFO_(text, SIZE_MAX, color, depth))
WEFT_TRACY_CALL_(emit_message_appinfo, (const char *text, size_t size),
                 WEFT_TRACY_INFO_(text, size, 0, 0))

#define ___tracy_emit_frame_mark(name) WEFT_TRACY_FRAME_OF_(name)
WEFT_TRACY_CALL_(emit_frame_mark_start, (const char *name),
                 weft_compat_mark_(WEFT_MARK_INSTANT, name, 0, 0))
WEFT_TRACY_CALL_(emit_frame_mark_end, (const char *name),
                 weft_compat_mark_(WEFT_MARK_FRAME_SET, name, 0, 0))
WEFT_TRACY_CALL_(emit_frame_image,
                 (const void *image, uint16_t width, uint16_t height, uint8_t offset, int32_t flip),
                 weft_compat_image_(image, width, height, offset, flip != 0))

WEFT_TRACY_CALL_(emit_plot, (const char *name, double value), weft_tracy_plot_(name, value))
WEFT_TRACY_CALL_(emit_plot_float, (const char *name, float value),
                 weft_tracy_plot_(name, (double)value))
WEFT_TRACY_CALL_(emit_plot_int, (const char *name, int64_t value),
                 weft_tracy_plot_(name, (double)value))
WEFT_TRACY_CALL_(emit_plot_config,
                 (const char *name, int32_t type, int32_t step, int32_t fill, uint32_t color),
                 weft_tracy_plot_style_(name, type, step != 0, fill != 0, color))

WEFT_TRACY_CALL_(set_thread_name, (const char *name), weft_compat_thread_name_(name))
WEFT_TRACY_CALL_(fiber_enter, (const char *name), weft_compat_fiber_enter_(name, 0))
WEFT_TRACY_CALL_(fiber_leave, (void), weft_fiber_leave())
WEFT_TRACY_CALL_(startup_profiler, (void), weft_compat_start_())
WEFT_TRACY_CALL_(shutdown_profiler, (void), (void)0)
WEFT_TRACY_CALL_(end_sampling_profiling, (void), (void)0)
WEFT_INLINE_ int ___tracy_begin_sampling_profiling(void) {
    return 0;
}
WEFT_INLINE_ int32_t ___tracy_profiler_started(void) {
    return 1;
}
WEFT_INLINE_ int32_t ___tracy_connected(void) {
    return 1;
}
WEFT_INLINE_ int64_t ___tracy_get_time(void) {
    return (int64_t)weft_compat_now_ns_();
}

// ---- Locks -----------------------------------------------------------------------------------

struct __tracy_lockable_context_data {
    weft_compat_lock_ lock;
};
#define __tracy_shared_lockable_context_data __tracy_lockable_context_data
typedef struct __tracy_lockable_context_data *TracyCLockCtx, *TracyCSharedLockCtx;

// Out of memory it is NULL, which the rest accept.
WEFT_INLINE_ TracyCLockCtx weft_tracy_new_lock_(const char *name) {
    TracyCLockCtx made = (TracyCLockCtx)calloc(1, sizeof *made);
    if (made) {
        weft_compat_lock_name_(&made->lock, name, SIZE_MAX);
    }
    return made;
}

WEFT_INLINE_ int32_t weft_tracy_step_(TracyCLockCtx context, weft_compat_step_ step) {
    if (context) {
        weft_compat_lock_step_(&context->lock, step);
    }
    return 1;
}

WEFT_INLINE_ void weft_tracy_tried_lock_(TracyCLockCtx context, int32_t acquired, bool shared) {
    if (context) {
        weft_tracy_tried_(&context->lock, acquired != 0, shared);
    }
}

WEFT_INLINE_ void ___tracy_custom_name_lockable_ctx(TracyCLockCtx context, const char *name,
                                                    size_t size) {
    if (context) {
        weft_compat_lock_name_(&context->lock, name, size);
    }
}

#define ___tracy_announce_lockable_ctx(place) weft_tracy_new_lock_(weft_tracy_place_(place).name)
#define ___tracy_terminate_lockable_ctx(lock) free(lock)
#define ___tracy_before_lock_lockable_ctx(lock) weft_tracy_step_(lock, WEFT_COMPAT_WAITS_)
#define ___tracy_after_lock_lockable_ctx(lock) weft_tracy_step_(lock, WEFT_COMPAT_HOLDS_)
#define ___tracy_after_unlock_lockable_ctx(lock) weft_tracy_step_(lock, WEFT_COMPAT_RELEASES_)
#define ___tracy_after_try_lock_lockable_ctx(lock, acquired) \
    weft_tracy_tried_lock_(lock, acquired, false)
#define ___tracy_mark_lockable_ctx(lock, place) ((void)(lock), (void)(place))

// ---- GPU zones whose timestamps the program writes itself --------------------------------------

struct ___tracy_gpu_time_data {
    int64_t gpuTime;
    uint16_t queryId;
    uint8_t context;
};
struct ___tracy_gpu_zone_begin_data {
    uint64_t srcloc;
    uint16_t queryId;
    uint8_t context;
};
struct ___tracy_gpu_zone_begin_callstack_data {
    uint64_t srcloc;
    int32_t depth;
    uint16_t queryId;
    uint8_t context;
};
struct ___tracy_gpu_zone_end_data {
    uint16_t queryId;
    uint8_t context;
};
struct ___tracy_gpu_new_context_data {
    int64_t gpuTime;
    float period;
    uint8_t context, flags, type;
};
struct ___tracy_gpu_context_name_data {
    uint8_t context;
    const char *name;
    uint16_t len;
};
struct ___tracy_gpu_calibration_data {
    int64_t gpuTime, cpuDelta;
    uint8_t context;
};
struct ___tracy_gpu_time_sync_data {
    int64_t gpuTime;
    uint8_t context;
};

#define WEFT_TRACY_QUEUE_(data) \
    weft_compat_gpu_in_(WEFT_COMPAT_TRACY_CONTEXTS_ + (unsigned)(data).context)
#define WEFT_TRACY_GPU_CALL_(name, type, ...)                                                \
    WEFT_TRACY_CALL_(emit_gpu_##name, (struct ___tracy_gpu_##type##_data data), __VA_ARGS__) \
    WEFT_TRACY_CALL_(emit_gpu_##name##_serial, (struct ___tracy_gpu_##type##_data data),     \
                     __VA_ARGS__)
#define WEFT_TRACY_GPU_AT_(place) \
    weft_source source = (place); \
    source.channel = "gpu";       \
    weft_compat_gpu_begin_(WEFT_TRACY_QUEUE_(data), &source, WEFT_NULL_, data.queryId)
#define WEFT_TRACY_GPU_AT_PLACE_ \
    WEFT_TRACY_GPU_AT_(          \
        weft_tracy_place_((const struct ___tracy_source_location_data *)(uintptr_t)data.srcloc))
#define WEFT_TRACY_GPU_AT_SITE_ WEFT_TRACY_GPU_AT_(((weft_site_ *)(uintptr_t)data.srcloc)->source)

WEFT_TRACY_GPU_CALL_(zone_begin, zone_begin, WEFT_TRACY_GPU_AT_PLACE_)
WEFT_TRACY_GPU_CALL_(zone_begin_callstack, zone_begin_callstack, WEFT_TRACY_GPU_AT_PLACE_)
WEFT_TRACY_GPU_CALL_(zone_begin_alloc, zone_begin, WEFT_TRACY_GPU_AT_SITE_)
WEFT_TRACY_GPU_CALL_(zone_begin_alloc_callstack, zone_begin_callstack, WEFT_TRACY_GPU_AT_SITE_)
WEFT_TRACY_GPU_CALL_(zone_end, zone_end,
                     weft_compat_gpu_end_(WEFT_TRACY_QUEUE_(data), WEFT_NULL_, data.queryId))
WEFT_TRACY_GPU_CALL_(time, time,
                     weft_compat_gpu_supply_(WEFT_TRACY_QUEUE_(data), data.queryId,
                                             (uint64_t)data.gpuTime))
WEFT_TRACY_GPU_CALL_(new_context, new_context,
                     weft_compat_gpu_keep_(WEFT_COMPAT_TRACY_CONTEXTS_ + (unsigned)data.context,
                                           weft_compat_gpu_for_queries_((double)data.period)))
WEFT_TRACY_GPU_CALL_(context_name, context_name,
                     weft_compat_gpu_name_(WEFT_TRACY_QUEUE_(data), data.name, data.len))
WEFT_TRACY_GPU_CALL_(calibration, calibration,
                     weft_compat_gpu_calibrate_(WEFT_TRACY_QUEUE_(data), (uint64_t)data.gpuTime))
WEFT_TRACY_GPU_CALL_(time_sync, time_sync,
                     weft_compat_gpu_calibrate_(WEFT_TRACY_QUEUE_(data), (uint64_t)data.gpuTime))

#endif

#endif
