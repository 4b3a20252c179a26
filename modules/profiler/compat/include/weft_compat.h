// What the headers of other profilers' marks are built on. Nothing here is for direct use.
// Any thread may call these, and each one that records starts Weft if nothing has.
#ifndef WEFT_COMPAT_H
#define WEFT_COMPAT_H

#if defined(__GNUC__) && !defined(__clang_analyzer__)
#pragma GCC system_header
#endif

#include <weft/system.h>

#include <stdarg.h>
#include <string.h>

WEFT_C_BEGIN_

WEFT_API void weft_compat_start_(void);
WEFT_API uint64_t weft_compat_now_ns_(void);
WEFT_API uint64_t weft_compat_thread_id_(void);
// Room for a name or a line of text, which Weft would cut shorter anyway.
enum { WEFT_COMPAT_TEXT_SIZE_ = 1028 };
// Both fill a buffer of that size and return it. `text` need not end with a zero.
WEFT_API const char *weft_compat_copy_(char *out, const char *text, size_t size);
WEFT_API const char *weft_compat_vformat_(char *out, const char *format, va_list arguments);

// ---- Zones -----------------------------------------------------------------------------------

WEFT_API weft_zone weft_compat_begin_(weft_site_ *site);
WEFT_API weft_zone weft_compat_begin_named_(const weft_source *source);
// Opens a zone of this name inside `zone`, which ends with it.
WEFT_API void weft_compat_rename_(weft_zone zone, const char *name, size_t size);
WEFT_API void weft_compat_end_(weft_zone zone);

// Zones whose end has no token. One that is not recorded is counted, so that its end ends no other.
WEFT_API void weft_compat_enter_(weft_site_ *site);
WEFT_API void weft_compat_enter_named_(const weft_source *source);
WEFT_API void weft_compat_enter_nothing_(void);
WEFT_API void weft_compat_leave_(void);
// The zone that the next leave would end.
WEFT_API weft_zone weft_compat_entered_(void);

// Declares a channel. Gives it to `site` if that is one with none, and returns whether it has it.
WEFT_API bool weft_compat_bind_(weft_site_ *site, const char *channel, bool is_on_by_default);

// ---- Names -----------------------------------------------------------------------------------
// Each of these is the same for the same text, is never NULL, and lasts while Weft is loaded.

WEFT_API weft_site_ *weft_compat_zone_site_(const weft_source *source);
// The same, and keeps it in `*known`, which WEFT_COMPAT_ACQUIRE_ reads.
WEFT_API weft_site_ *weft_compat_kept_site_(weft_site_ **known, const weft_source *source);
WEFT_API weft_site_ *weft_compat_pool_site_(const char *name);

typedef struct weft_compat_name_ weft_compat_name_;

// A plot that remembers its value. `style` is the one that it starts with.
WEFT_API weft_compat_name_ *weft_compat_variable_(const char *name, uint32_t style);
// The same, kept in `*known`. Each weft_compat_reset_ may set it to its first value again.
WEFT_API weft_compat_name_ *weft_compat_property_(weft_compat_name_ **known, const char *name,
                                                  double first_value, bool is_reset);
typedef enum weft_compat_change_ {
    WEFT_COMPAT_SET_,       // and plot it
    WEFT_COMPAT_ADD_,       // and plot it
    WEFT_COMPAT_SET_LATER_, // it is plotted by the next weft_compat_snapshot_
    WEFT_COMPAT_ADD_LATER_,
    WEFT_COMPAT_READ_
} weft_compat_change_;
// Returns its value afterwards.
WEFT_API double weft_compat_update_(weft_compat_name_ *variable, weft_compat_change_ change,
                                    double value);
WEFT_API void weft_compat_style_(const char *variable, uint32_t style);
// Each weft_compat_sample_ plots the integer of 4 or 8 bytes at `address`, unless that is NULL.
WEFT_API void weft_compat_follow_(weft_compat_name_ *variable, const void *address, size_t size);
WEFT_API void weft_compat_sample_(void);
WEFT_API void weft_compat_snapshot_(void);
WEFT_API void weft_compat_reset_(void);

// A span may overlap others and end on another thread, so it is recorded as two instants.
WEFT_API uint32_t weft_compat_span_(const char *name, uint32_t color);
WEFT_API void weft_compat_span_mark_(uint32_t span, bool ends);

WEFT_API void weft_compat_categorize_(const char *channel, const char *category);
WEFT_API void weft_compat_switch_category_(const char *category, bool on);
// The fiber is known by the name's address.
WEFT_API void weft_compat_fiber_enter_(const char *name, int group);

// ---- Frames, flows and locks -----------------------------------------------------------------

// Ends a frame, or one of the set `name` while another place is ending the program's frames.
// Places of one `family` are of one profiler.
WEFT_API void weft_compat_frame_(const char *family, const char *place, const char *name);
// Ends a frame at this period on a thread of Weft's own, until it is called with 0.
WEFT_API void weft_compat_frames_every_(unsigned milliseconds);
WEFT_API void weft_compat_image_(const void *rgba, int width, int height, unsigned frames_ago,
                                 bool is_upside_down);

WEFT_API void weft_compat_flow_begin_(uint64_t id, const char *name);
WEFT_API void weft_compat_flow_end_(uint64_t id);

typedef struct weft_compat_lock_ {
    uint64_t id;
    uint64_t users; // that wait for it or hold it
} weft_compat_lock_;
typedef enum weft_compat_step_ {
    WEFT_COMPAT_WAITS_,
    WEFT_COMPAT_HOLDS_, // after waiting
    WEFT_COMPAT_SHARES_,
    WEFT_COMPAT_TRIED_AND_HOLDS_,
    WEFT_COMPAT_TRIED_AND_SHARES_,
    WEFT_COMPAT_TRIED_AND_FAILED_,
    WEFT_COMPAT_RELEASES_
} weft_compat_step_;
// The lock starts out zeroed. While it has users it keeps its name.
WEFT_API void weft_compat_lock_name_(weft_compat_lock_ *lock, const char *name, size_t size);
WEFT_API void weft_compat_lock_step_(weft_compat_lock_ *lock, weft_compat_step_ step);

WEFT_C_END_

// The channel of the marks that have none. A target may define its own.
#ifdef WEFT_COMPAT_CHANNEL
#define WEFT_COMPAT_CHANNEL_OR_(otherwise) WEFT_COMPAT_CHANNEL
#else
#define WEFT_COMPAT_CHANNEL_OR_(otherwise) otherwise
#endif

#ifdef __COUNTER__
#define WEFT_COMPAT_UNIQUE_ WEFT_JOIN_(weft_mark_, __COUNTER__)
#else
#define WEFT_COMPAT_UNIQUE_ WEFT_JOIN_(weft_mark_, __LINE__)
#endif
#ifdef __GNUC__
#define WEFT_COMPAT_ACQUIRE_(place) __atomic_load_n(place, __ATOMIC_ACQUIRE)
#else
#define WEFT_COMPAT_ACQUIRE_(place) (*(place))
#endif
#define WEFT_COMPAT_EXPAND_(text) text // for MSVC's older preprocessor
#define WEFT_COMPAT_PICK_FIRST_(first, ...) first
#define WEFT_COMPAT_PICK_SECOND_(first, second, ...) second
#define WEFT_COMPAT_FIRST_(...) WEFT_COMPAT_EXPAND_(WEFT_COMPAT_PICK_FIRST_(__VA_ARGS__, 0))
#define WEFT_COMPAT_SECOND_(...) WEFT_COMPAT_EXPAND_(WEFT_COMPAT_PICK_SECOND_(__VA_ARGS__, 0, 0))
#define WEFT_COMPAT_DO_(...) \
    do {                     \
        __VA_ARGS__;         \
    } while (0)
// The style of a colour that may have an alpha.
#define WEFT_COMPAT_RGB_(color) (0xffffffu & WEFT_COMPAT_U32_(color))

#ifdef __cplusplus
extern "C++" {
template <class Number> WEFT_INLINE_ constexpr uint32_t weft_compat_u32_(Number number) {
    return static_cast<uint32_t>(number);
}
// For a mark that records nothing, so that its arguments still count as used.
template <class... Values> WEFT_INLINE_ void weft_compat_ignore_(const Values &...) {
}
}
#define WEFT_COMPAT_U32_(number) weft_compat_u32_(number)
#define WEFT_COMPAT_IS_STATIC_(site) WEFT_IS_CONSTANT_(site)
#define WEFT_COMPAT_DEFAULT_(value) = value
#else
#define WEFT_COMPAT_U32_(number) (uint32_t)(number)
#define WEFT_COMPAT_IS_STATIC_(site) 1
#define WEFT_COMPAT_DEFAULT_(value)
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): `site` is a name being declared
// These follow WEFT_SITE_HERE_ with the same arguments.
#define WEFT_COMPAT_BEGIN_AT_(site, channel, name, style)              \
    (!WEFT_ON_(site, channel, name, style) ? weft_no_zone_()           \
     : WEFT_COMPAT_IS_STATIC_(site)        ? weft_compat_begin_(&site) \
                                           : weft_compat_begin_named_(&site.source))
#define WEFT_COMPAT_ENTER_AT_(site, channel, name, style)                 \
    (!WEFT_ON_(site, channel, name, style) ? weft_compat_enter_nothing_() \
     : WEFT_COMPAT_IS_STATIC_(site)        ? weft_compat_enter_(&site)    \
                                           : weft_compat_enter_named_(&site.source))

#define WEFT_COMPAT_SCOPE_(channel, name, style) \
    WEFT_COMPAT_SCOPE_AT_(WEFT_COMPAT_UNIQUE_, channel, name, style)
#define WEFT_COMPAT_SCOPE_AT_(site, channel, name, style) \
    WEFT_SITE_HERE_(site, channel, name, style);          \
    WEFT_SCOPED_(WEFT_JOIN_(site, _scope), WEFT_COMPAT_BEGIN_AT_(site, channel, name, style))
#define WEFT_COMPAT_ENTER_(channel, name, style)                       \
    WEFT_COMPAT_DO_(WEFT_SITE_HERE_(weft_here_, channel, name, style); \
                    WEFT_COMPAT_ENTER_AT_(weft_here_, channel, name, style))
// NOLINTEND(bugprone-macro-parentheses)

WEFT_INLINE_ weft_source weft_compat_source_(const char *channel, const char *name,
                                             const char *file, const char *function, uint32_t line,
                                             uint32_t color) {
    const weft_source source = {channel, name, file, function, line, color & 0xffffffu};
    return source;
}
#define WEFT_COMPAT_HERE_(channel, name, color) \
    weft_compat_source_(channel, name, __FILE__, __func__, __LINE__, WEFT_COMPAT_U32_(color))

WEFT_INLINE_ weft_zone weft_compat_begin_source_(weft_source source) {
    return weft_compat_begin_named_(&source);
}

WEFT_INLINE_ void weft_compat_enter_source_(weft_source source) {
    weft_compat_enter_named_(&source);
}

WEFT_PRINTF_(2)
WEFT_UNUSED_ static inline const char *weft_compat_format_(char *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    weft_compat_vformat_(out, format, arguments);
    va_end(arguments);
    return out;
}

WEFT_INLINE_ int weft_compat_precision_(size_t size) {
    return size < WEFT_COMPAT_TEXT_SIZE_ ? (int)size : (int)WEFT_COMPAT_TEXT_SIZE_;
}

WEFT_INLINE_ void weft_compat_label_(weft_zone zone, const char *text, size_t size) {
    if (zone.id && text) {
        weft_zone_label_(zone, "%.*s", weft_compat_precision_(size), text);
    }
}

WEFT_INLINE_ void weft_compat_message_(uint32_t style, const char *text, size_t size,
                                       bool has_stack) {
    weft_compat_start_();
    if (text && has_stack) {
        WEFT_IN_FRAME_(weft_message_stack_(style, "%.*s", weft_compat_precision_(size), text));
    } else if (text) {
        weft_message_(style, "%.*s", weft_compat_precision_(size), text);
    }
}

WEFT_INLINE_ void weft_compat_mark_(weft_mark_kind kind, const char *name, uint32_t style,
                                    double value) {
    const weft_source source = {WEFT_NULL_, name, WEFT_NULL_, WEFT_NULL_, 0, style};
    weft_compat_start_();
    weft_mark(kind, &source, value);
    (void)kind, (void)value, (void)source;
}

WEFT_INLINE_ void weft_compat_thread_name_(const char *name) {
    weft_compat_start_();
    weft_thread_name(name);
}

#if WEFT_ENABLED
WEFT_INLINE_ weft_site_ *weft_compat_pool_(const char *name) {
    static weft_site_ heap = WEFT_SITE_(WEFT_NULL_, "heap", WEFT_NULL_, 0);
    weft_compat_start_();
    return name ? weft_compat_pool_site_(name) : &heap;
}

// A NULL `pool` is the heap.
WEFT_INLINE_ void weft_compat_alloc_(const char *pool, const volatile void *address, uint64_t size,
                                     bool has_stack) {
    weft_site_ *site = weft_compat_pool_(pool);
    if (weft_site_is_on_(site) && has_stack) {
        WEFT_IN_FRAME_(weft_alloc_stack_(site, (uintptr_t)address, size, false));
    } else if (weft_site_is_on_(site)) {
        weft_alloc_unless_null_(site, (uintptr_t)address, size);
    }
}

WEFT_INLINE_ void weft_compat_free_(const char *pool, const volatile void *address) {
    weft_site_ *site = weft_compat_pool_(pool);
    if (weft_site_is_on_(site)) {
        weft_free_unless_null_(site, (uintptr_t)address);
    }
}

WEFT_INLINE_ void weft_compat_free_all_(const char *pool) {
    weft_site_ *site = weft_compat_pool_(pool);
    if (weft_site_is_on_(site)) {
        weft_free_range_(site, 0, UINT64_MAX);
    }
}
#endif

#endif
