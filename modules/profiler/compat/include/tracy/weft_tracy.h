// What Tracy's C and C++ marks share. They are on while TRACY_ENABLE is defined.
#ifndef WEFT_TRACY_H
#define WEFT_TRACY_H

#if defined(__GNUC__) && !defined(__clang_analyzer__)
#pragma GCC system_header
#endif

#include "../weft_compat_gpu.h"

#if defined(TRACY_ENABLE) && WEFT_ENABLED
#define WEFT_TRACY_IS_ON_ 1
#define WEFT_TRACY_(...) __VA_ARGS__
#define WEFT_TRACY_OR_(off, ...) __VA_ARGS__
#else
#define WEFT_TRACY_IS_ON_ 0
#define WEFT_TRACY_(...)
#define WEFT_TRACY_OR_(off, ...) off
#endif

// Zones are named by the program's own TracyFunction if it has one.
#ifdef TracyFunction
#define WEFT_TRACY_FUNCTION_ TracyFunction
#define WEFT_TRACY_FUNCTION_STYLE_ 0u
#else
#define TracyFunction __func__
#define WEFT_TRACY_FUNCTION_ WEFT_FUNCTION_NAME_
#define WEFT_TRACY_FUNCTION_STYLE_ WEFT_FUNCTION_STYLE_
#endif
#ifndef TracyFile
#define TracyFile __FILE__
#endif
#ifndef TracyLine
#define TracyLine WEFT_JOIN_(__LINE__, U)
#endif
#ifndef TracyConcat
#define TracyConcat(x, y) WEFT_JOIN_(x, y)
#endif
#ifndef TracyConcatIndirect
#define TracyConcatIndirect(x, y) x##y
#endif
#ifndef TRACY_CALLSTACK
#define TRACY_CALLSTACK 0
#endif

#define WEFT_TRACY_CHANNEL_ WEFT_COMPAT_CHANNEL_OR_("tracy")
#define WEFT_TRACY_FUNCTION_IN_(color) (WEFT_COMPAT_RGB_(color) | WEFT_TRACY_FUNCTION_STYLE_)
#define WEFT_TRACY_FRAME_ weft_compat_frame_("Tracy", WEFT_FUNCTION_NAME_, __func__)

#if WEFT_TRACY_IS_ON_

WEFT_INLINE_ weft_zone weft_tracy_with_stack_(weft_zone zone, int64_t depth) {
    if (depth > 0 && zone.id) {
        WEFT_IN_FRAME_(weft_zone_stack_(zone));
    }
    return zone;
}

// It follows WEFT_SITE_HERE_.
#define WEFT_TRACY_BEGIN_(site, name, style, depth, active)                                    \
    weft_tracy_with_stack_((active)                                                            \
                               ? WEFT_COMPAT_BEGIN_AT_(site, WEFT_TRACY_CHANNEL_, name, style) \
                               : weft_no_zone_(),                                              \
                           depth)

// A place with no name is named by its function.
WEFT_INLINE_ weft_source weft_tracy_source_(const char *channel, const char *name,
                                            const char *function, const char *file, uint32_t line,
                                            uint32_t color) {
    return weft_compat_source_(channel, name && *name ? name : function, file, function, line,
                               color);
}

typedef struct weft_tracy_texts_ {
    char name[WEFT_COMPAT_TEXT_SIZE_], function[WEFT_COMPAT_TEXT_SIZE_],
        file[WEFT_COMPAT_TEXT_SIZE_];
} weft_tracy_texts_;

// The same from text that has a length. The result points into `texts`.
WEFT_INLINE_ weft_source weft_tracy_sized_source_(weft_tracy_texts_ *texts, const char *channel,
                                                  uint32_t line, const char *file, size_t file_size,
                                                  const char *function, size_t function_size,
                                                  const char *name, size_t name_size,
                                                  uint32_t color) {
    return weft_tracy_source_(channel, weft_compat_copy_(texts->name, name, name_size),
                              weft_compat_copy_(texts->function, function, function_size),
                              weft_compat_copy_(texts->file, file, file_size), line, color);
}

WEFT_INLINE_ void weft_tracy_value_(weft_zone zone, uint64_t value) {
    if (zone.id) {
        weft_zone_integer_(zone, value, false);
    }
}

WEFT_INLINE_ void weft_tracy_plot_(const char *name, double value) {
    weft_compat_update_(weft_compat_variable_(name, 0), WEFT_COMPAT_SET_, value);
}

// Tracy numbers its formats as Weft does its units.
WEFT_INLINE_ void weft_tracy_plot_style_(const char *name, int format, bool step, bool fill,
                                         uint32_t color) {
    const uint32_t unit = ((uint32_t)format & 3) * WEFT_BYTES;
    weft_compat_style_(name,
                       unit | (step ? WEFT_STEP : 0) | (fill ? WEFT_FILL : 0) | (color & 0xffffff));
}

// `severity` counts from trace, through debug, info, warning and error, to fatal.
WEFT_INLINE_ void weft_tracy_message_(int severity, uint32_t color, int64_t depth, size_t size,
                                      const char *text) {
    const uint32_t style = severity < 2    ? WEFT_VERBOSE
                           : severity == 2 ? 0
                           : severity == 3 ? WEFT_WARNING
                                           : WEFT_ERROR;
    weft_compat_message_(style | (color & 0xffffff), text, size, depth > 0);
}
#define WEFT_TRACY_INFO_(text, size, color, depth) \
    weft_tracy_message_(2, WEFT_COMPAT_U32_(color), depth, size, text)

// With a name it ends a frame of that set.
WEFT_INLINE_ void weft_tracy_frame_(const char *name, const char *place, const char *function) {
    if (name) {
        weft_compat_mark_(WEFT_MARK_FRAME_SET, name, 0, 0);
    } else {
        weft_compat_frame_("Tracy", place, function);
    }
}
#define WEFT_TRACY_FRAME_OF_(name) weft_tracy_frame_(name, WEFT_FUNCTION_NAME_, __func__)

WEFT_INLINE_ void weft_tracy_tried_(weft_compat_lock_ *lock, bool acquired, bool shared) {
    weft_compat_lock_step_(lock, !acquired ? WEFT_COMPAT_TRIED_AND_FAILED_
                                 : shared  ? WEFT_COMPAT_TRIED_AND_SHARES_
                                           : WEFT_COMPAT_TRIED_AND_HOLDS_);
}

#endif

#endif
