// What the macros of <weft/weft.h> expand to, with Weft enabled and disabled.
// Only the channel test is inline. Thread-local state is touched out of line, because compilers
// keep a thread-local's address across a fiber switch.
#ifndef WEFT_MARKS_H
#define WEFT_MARKS_H

#if WEFT_ENABLED
#include <stdlib.h>
#endif

WEFT_C_BEGIN_
WEFT_API weft_zone weft_zone_begin_(weft_site_ *site);
WEFT_API weft_zone weft_zone_next_(weft_zone zone, weft_site_ *site);
WEFT_API bool weft_site_is_ready_(weft_site_ *site);
WEFT_API weft_zone weft_zone_beginf_(weft_site_ *site, const char *format, ...) WEFT_PRINTF_(2);
WEFT_API weft_zone weft_zone_innermost_(void);
WEFT_API void weft_zone_label_(weft_zone zone, const char *format, ...) WEFT_PRINTF_(2);
WEFT_API void weft_zone_value_(weft_zone zone, double number);
WEFT_API void weft_zone_integer_(weft_zone zone, uint64_t bits, bool is_signed);
WEFT_API void weft_mark_(weft_mark_kind kind, weft_site_ *site, double value);
WEFT_API void weft_message_(uint32_t style, const char *format, ...) WEFT_PRINTF_(2);
WEFT_API void weft_alloc_(weft_site_ *pool, uint64_t address, uint64_t size);
WEFT_API void weft_free_(weft_site_ *pool, uint64_t address);
WEFT_API void weft_free_range_(weft_site_ *pool, uint64_t address, uint64_t size);
WEFT_API int weft_init_from_(const weft_config *config, void (*caller)(void));
WEFT_API void weft_caller_leaves_(void (*caller)(void));

#if WEFT_ENABLED
// Each executable and library has its own atexit list, so these two are compiled into the caller.
WEFT_UNUSED_ static inline void weft_leave_here_(void) {
    weft_caller_leaves_(weft_leave_here_);
}

WEFT_INLINE_ int weft_init_here_(const weft_config *config) {
    atexit(weft_leave_here_);
    return weft_init_from_(config, weft_leave_here_);
}
#define weft_init(...) weft_init_here_(__VA_ARGS__)
#endif
WEFT_C_END_

// A cast that no compiler finds old-fashioned or useless.
#ifdef __cplusplus
extern "C++" {
#include <type_traits>

// By value, since a bit-field or a constant member may have no address.
template <class To, class From, typename std::enable_if<std::is_scalar<From>::value, int>::type = 0>
WEFT_INLINE_ To weft_cast_(From value) {
    return To(value);
}

template <class To, class Object,
          typename std::enable_if<!std::is_scalar<typename std::decay<Object>::type>::value,
                                  int>::type = 0>
WEFT_INLINE_ To weft_cast_(Object &&object) {
    return To(static_cast<Object &&>(object));
}
}
// After a comma, NULL is an ordinary zero.
#define WEFT_CAST_(type, value) weft_cast_<type>((static_cast<void>(0), (value)))
#else
#define WEFT_CAST_(type, value) (type)(value)
#endif

// An integer of up to 64 bits keeps them all. Anything else is cast to double.
#ifdef __cplusplus
extern "C++" {
template <class Number, bool = std::is_enum<Number>::value> struct weft_number_ {
    static const bool whole = std::is_integral<Number>::value && sizeof(Number) <= 8;
    static const bool is_signed = std::is_signed<Number>::value;
};
template <class Number>
struct weft_number_<Number, true> : weft_number_<typename std::underlying_type<Number>::type> {};

template <class Number, typename std::enable_if<std::is_scalar<Number>::value, int>::type = 0>
WEFT_INLINE_ void weft_zone_number_(weft_zone zone, Number number) {
    if (weft_number_<Number>::whole) {
        weft_zone_integer_(zone, static_cast<uint64_t>(number), weft_number_<Number>::is_signed);
    } else {
        weft_zone_value_(zone, static_cast<double>(number));
    }
}

template <class Object,
          typename std::enable_if<!std::is_scalar<typename std::decay<Object>::type>::value,
                                  int>::type = 0>
WEFT_INLINE_ void weft_zone_number_(weft_zone zone, Object &&object) {
    weft_zone_value_(zone, static_cast<double>(static_cast<Object &&>(object)));
}
}
#define WEFT_NUMBER_(zone, number) weft_zone_number_(zone, (number))
#elif defined(__STDC_VERSION__) && __STDC_VERSION__ >= 201112L
// clang-format off
#define WEFT_NUMBER_(zone, number)                                                       \
    _Generic(1 ? (number) : 0LL,                                                         \
             long long: weft_zone_integer_(zone, (uint64_t)(number), true),              \
             unsigned long long: weft_zone_integer_(zone, (uint64_t)(number), false),    \
             default: weft_zone_value_(zone, (double)(number)))
// clang-format on
#else
#define WEFT_NUMBER_(zone, number) weft_zone_value_(zone, (double)(number))
#endif

// `site` and `zone` are names being declared, so they cannot be put in brackets.
// NOLINTBEGIN(bugprone-macro-parentheses)
#if defined(__GNUC__) && !defined(__cplusplus)
#define WEFT_REDECLARE_(site)                                                              \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wredundant-decls\"") \
        WEFT_DECLARE_ZONE(site);                                                           \
    _Pragma("GCC diagnostic pop")
#else
#define WEFT_REDECLARE_(site) WEFT_DECLARE_ZONE(site);
#endif
#define WEFT_SCOPEF_(zone, channel, ...) WEFT_OPENF_(WEFT_SCOPED_, zone, channel, __VA_ARGS__)
#if !WEFT_ENABLED && defined(__GNUC__) && !defined(__clang__)
// gcc 14 checks no format behind a constant condition. It drops the call behind this one as well.
#define WEFT_IF_(condition, call) \
    ((weft_no_zone_().id && WEFT_ENABLED && (condition)) ? call : (void)0)
#else
#define WEFT_IF_(condition, call) ((WEFT_ENABLED && (condition)) ? call : (void)0)
#endif
#define WEFT_MARK_(kind, name, style, value) \
    WEFT_WITH_SITE_(name, style, weft_mark_(kind, &weft_here_, WEFT_CAST_(double, value)))
#define WEFT_LABEL_INNERMOST_(...) WEFT_ON_INNERMOST_(WEFT_LABEL_ZONE(weft_inner_, __VA_ARGS__))
#define WEFT_VALUE_INNERMOST_(number) WEFT_ON_INNERMOST_(WEFT_VALUE_ZONE(weft_inner_, number))
#define WEFT_ON_INNERMOST_(statement)                   \
    do {                                                \
        weft_zone weft_inner_ = weft_zone_innermost_(); \
        statement;                                      \
    } while (0)

#define WEFT_ADDRESS_(address) WEFT_CAST_(uintptr_t, address)

WEFT_INLINE_ weft_zone weft_no_zone_(void) {
    weft_zone none = {0};
    return none;
}

#if defined(__cplusplus) && (defined(__GNUC__) || defined(__clang__))
#define WEFT_FUNCTION_NAME_ __PRETTY_FUNCTION__
#define WEFT_FUNCTION_STYLE_ WEFT_QUALIFY_
#elif defined(__cplusplus) && defined(_MSC_VER)
#define WEFT_FUNCTION_NAME_ __FUNCSIG__
#define WEFT_FUNCTION_STYLE_ WEFT_QUALIFY_
#else
#define WEFT_FUNCTION_NAME_ __func__
#define WEFT_FUNCTION_STYLE_ 0
#endif

#if WEFT_ENABLED

WEFT_UNUSED_ static const uint32_t weft_open_gate_ = 0;

// Under MSVC's Edit and Continue, __LINE__ is a constant only once something is pasted to it.
#define WEFT_LINE_ WEFT_JOIN_(__LINE__, u)
#define WEFT_SITE_(channel, name, function, style)                                                \
    {                                                                                             \
        {channel, name, __FILE__, function, WEFT_LINE_, style}, &weft_open_gate_, 0xffffffffu, 0, \
            0, 0                                                                                  \
    }

WEFT_INLINE_ bool weft_site_is_on_(const weft_site_ *site) {
// gcc would spend an instruction of its own on the gate's atomic load.
#if defined(__x86_64__) && defined(__GCC_ASM_FLAG_OUTPUTS__) && !defined(__clang__) && \
    !defined(__SANITIZE_THREAD__)
    const uint32_t *gate = WEFT_LOAD_(&site->gate);
    bool on;
    __asm__ volatile("{cmpl %2, %1|cmp %1, %2}"
                     : "=@ccne"(on)
                     : "m"(*gate), "r"(WEFT_LOAD_(&site->session)));
    return __builtin_expect(on, 1);
#else
    return WEFT_LOAD_(WEFT_LOAD_(&site->gate)) != WEFT_LOAD_(&site->session);
#endif
}

WEFT_INLINE_ void weft_scope_end_(const weft_zone *zone) {
    if (zone->id) {
        weft_zone_end(*zone);
    }
}

// Gives the variable a single definition, without which gcc warns that a longjmp may clobber it.
WEFT_INLINE_ weft_zone weft_settled_(weft_zone zone) {
#if defined(__GNUC__) && !defined(__clang__)
    __asm__("" : "+r"(zone.id));
#endif
    return zone;
}

// WEFT_SITE_HERE_ declares `site`. WEFT_NAME_SITE_ is true, and comes before the site's use in the
// same expression, so that a name may be a temporary.
#ifdef __cplusplus
extern "C++" {
// A static of one of these types has no linkage, even in an inline function or a template. g++
// would otherwise make it a unique symbol, and a library that has one can never be unloaded.
namespace {
struct weft_kept_ {
    weft_site_ site;
};
struct weft_known_ {
    const char *channel, *name;
    uint32_t style;
    bool is_constant;
};
} // namespace

// A static's initializer is first tried as a constant, with this true. If some part of it is a
// variable, it runs later with this false.
WEFT_INLINE_ constexpr bool weft_is_compiling_() {
#if (defined(__clang__) && __clang_major__ >= 9) || (defined(__GNUC__) && __GNUC__ >= 9) || \
    (defined(_MSC_VER) && _MSC_VER >= 1925)
    return __builtin_is_constant_evaluated();
#else
    return false;
#endif
}

// Reads the text, since the address of a buffer is a constant too.
WEFT_INLINE_ constexpr const char *weft_read_text_(const char *text) {
    return text && !*text ? "" : text;
}

WEFT_INLINE_ constexpr uint32_t weft_read_style_(uint32_t style) {
    return style;
}

WEFT_INLINE_ bool weft_pass_site_(weft_site_ *site, const weft_site_ *place, const char *channel,
                                  const char *name, uint32_t style) {
    *site = *place;
    site->source.channel = channel;
    site->source.name = name;
    site->source.style = style;
    site->id = WEFT_PASSING_;
    return true;
}
}

#ifdef __clang__ // which in this form also takes a `const` that is not `constexpr`
#define WEFT_FOLDED_(value) (__builtin_constant_p(value) ? (value) : +(value))
#else
#define WEFT_FOLDED_(value) (value)
#endif
#define WEFT_IF_COMPILING_(value, otherwise) (weft_is_compiling_() ? (value) : (otherwise))
#define WEFT_KNOWN_TEXT_(text) WEFT_IF_COMPILING_(WEFT_FOLDED_(weft_read_text_(text)), nullptr)
#define WEFT_KNOWN_STYLE_(style) WEFT_IF_COMPILING_(weft_read_style_(style), 0u)
#define WEFT_IS_CONSTANT_(site) WEFT_JOIN_(weft_known_, site).is_constant
#define WEFT_SITE_HERE_(record, channel, name, style)                                            \
    static const weft_known_ WEFT_JOIN_(weft_known_, record) = {                                 \
        WEFT_KNOWN_TEXT_(channel), WEFT_KNOWN_TEXT_(name), WEFT_KNOWN_STYLE_(style),             \
        weft_is_compiling_()};                                                                   \
    static weft_kept_ WEFT_JOIN_(weft_kept_, record) = {WEFT_SITE_(                              \
        WEFT_KNOWN_TEXT_(channel), WEFT_KNOWN_TEXT_(name), __func__, WEFT_KNOWN_STYLE_(style))}; \
    weft_site_ WEFT_JOIN_(weft_passing_, record);                                                \
    weft_site_ &record = WEFT_IS_CONSTANT_(record) ? WEFT_JOIN_(weft_kept_, record).site         \
                                                   : WEFT_JOIN_(weft_passing_, record)
#define WEFT_NAME_SITE_(record, channel, name, style) \
    (WEFT_IS_CONSTANT_(record) ||                     \
     weft_pass_site_(&record, &WEFT_JOIN_(weft_kept_, record).site, channel, name, style))
#define WEFT_BEGIN_AT_(site) \
    (WEFT_IS_CONSTANT_(site) ? weft_zone_begin_(&site) : weft_zone_begin(&site.source))
#else
#define WEFT_SITE_HERE_(site, channel, name, style) \
    static weft_site_ site = WEFT_SITE_(channel, name, __func__, style)
#define WEFT_NAME_SITE_(site, channel, name, style) 1
#define WEFT_BEGIN_AT_(site) weft_zone_begin_(&site)
#endif

#define WEFT_PLAIN_(zone, value) weft_zone zone = weft_settled_(value)
#ifdef __cplusplus
struct weft_scope_ : weft_zone {
    explicit weft_scope_(weft_zone begun) noexcept : weft_zone(begun) {
    }
    weft_scope_(const weft_scope_ &) = delete;
    weft_scope_ &operator=(const weft_scope_ &) = delete;
    ~weft_scope_() {
        if (id) {
            weft_zone_end(*this);
        }
    }
};
#define WEFT_SCOPED_(zone, value) weft_scope_ zone(value)
#else
#if defined(__GNUC__) || defined(__clang__)
#define WEFT_ENDING_(type, zone, end) type zone __attribute__((cleanup(end), unused))
#else
#define WEFT_ENDING_(type, zone, end)                                                              \
    _Static_assert(0, "this C compiler cannot end a zone with its scope: use a BEGIN and an END"); \
    type zone
#endif
#define WEFT_SCOPED_(zone, value) WEFT_ENDING_(weft_zone, zone, weft_scope_end_) = value
#endif

#define WEFT_ON_(site, channel, name, style)                                     \
    (!(WEFT_EXCLUDED(channel)) && WEFT_NAME_SITE_(site, channel, name, style) && \
     weft_site_is_on_(&site))
#define WEFT_OPEN_(declare, zone, channel, name, style) \
    WEFT_OPEN_AT_(declare, zone, WEFT_JOIN_(weft_site_of_, zone), channel, name, style)
#define WEFT_OPEN_AT_(declare, zone, site, channel, name, style) \
    WEFT_SITE_HERE_(site, channel, name, style);                 \
    declare(zone, (WEFT_ON_(site, channel, name, style) ? WEFT_BEGIN_AT_(site) : weft_no_zone_()))
#define WEFT_OPENF_(declare, zone, channel, ...) \
    WEFT_OPENF_AT_(declare, zone, WEFT_JOIN_(weft_site_of_, zone), channel, __VA_ARGS__)
#define WEFT_OPENF_AT_(declare, zone, site, channel, ...)                               \
    WEFT_SITE_HERE_(site, channel, WEFT_NULL_, 0);                                      \
    declare(zone, (WEFT_ON_(site, channel, WEFT_NULL_, 0) && weft_site_is_ready_(&site) \
                       ? weft_zone_beginf_(&site, __VA_ARGS__)                          \
                       : weft_no_zone_()))
#define WEFT_OPEN_SHARED_(declare, zone, site) \
    declare(zone, (weft_site_is_on_(&site) ? weft_zone_begin_(&site) : weft_no_zone_()))
#define WEFT_DEFINE_(site, channel, name, style) \
    WEFT_REDECLARE_(site)                        \
    weft_site_ site = WEFT_SITE_(channel, name, WEFT_NULL_, style)
#define WEFT_NEXT_(zone, channel, name)                            \
    do {                                                           \
        WEFT_SITE_HERE_(weft_here_, channel, name, 0);             \
        (zone).id = WEFT_ON_(weft_here_, channel, name, 0)         \
                        ? weft_zone_next_(zone, &weft_here_).id    \
                        : (weft_scope_end_(&(zone)), UINT64_C(0)); \
    } while (0)
#define WEFT_END_(zone) weft_scope_end_(&(zone))
#define WEFT_WITH_SITE_(name, style, call)                                     \
    do {                                                                       \
        WEFT_SITE_HERE_(weft_here_, WEFT_NULL_, name, style);                  \
        WEFT_NAME_SITE_(weft_here_, WEFT_NULL_, name, style) ? call : (void)0; \
    } while (0)
#define WEFT_IN_POOL_(pool, call) \
    WEFT_WITH_SITE_(pool, 0, WEFT_IF_(weft_site_is_on_(&weft_here_), call))

WEFT_INLINE_ void weft_alloc_unless_null_(weft_site_ *pool, uint64_t address, uint64_t size) {
    if (address) {
        weft_alloc_(pool, address, size);
    }
}

WEFT_INLINE_ void weft_free_unless_null_(weft_site_ *pool, uint64_t address) {
    if (address) {
        weft_free_(pool, address);
    }
}

#else

WEFT_ZERO_(int, int)
WEFT_ZERO_(bool, bool)
WEFT_ZERO_(zone, weft_zone)
WEFT_ZERO_(fiber, weft_fiber)
WEFT_ZERO_(lock, weft_lock)
WEFT_ZERO_(job, weft_job)
WEFT_ZERO_(flow, weft_flow)

#define WEFT_NO_ZONE_(zone, unused)                \
    weft_zone zone WEFT_UNUSED_ = weft_no_zone_(); \
    WEFT_SKIP_(unused)
#define WEFT_OPEN_(declare, zone, channel, name, style) \
    WEFT_NO_ZONE_(zone, ((void)(channel), (void)(name), (void)(style)))
#define WEFT_OPENF_(declare, zone, channel, ...) \
    WEFT_NO_ZONE_(zone, (void)(channel));        \
    WEFT_IF_(1, (void)weft_zone_beginf_(WEFT_NULL_, __VA_ARGS__))
#define WEFT_OPEN_SHARED_(declare, zone, site) WEFT_NO_ZONE_(zone, (void)&site)
#define WEFT_DEFINE_(site, channel, name, style) WEFT_REDECLARE_(site) struct weft_site_
#define WEFT_NEXT_(zone, channel, name) WEFT_SKIP_(((void)(zone), (void)(channel), (void)(name)))
#define WEFT_END_(zone) WEFT_SKIP_((void)(zone))
#define WEFT_WITH_SITE_(name, style, call)               \
    do {                                                 \
        weft_site_ weft_here_;                           \
        WEFT_SKIP_(((void)(name), (void)(style), call)); \
    } while (0)

#define WEFT_IN_POOL_(pool, call) WEFT_WITH_SITE_(pool, 0, call)
#define weft_alloc_unless_null_ weft_alloc_
#define weft_free_unless_null_ weft_free_

#define weft_zone_innermost_() weft_no_zone_()
#define weft_init(...) WEFT_SKIP_AS_(int, weft_init(__VA_ARGS__))
#define weft_shutdown() WEFT_SKIP_(weft_shutdown())
#define weft_frame() WEFT_SKIP_(weft_frame())
#define weft_section(name) WEFT_SKIP_(weft_section(name))
#define weft_collect() WEFT_SKIP_(weft_collect())
#define weft_save(...) WEFT_SKIP_AS_(int, weft_save(__VA_ARGS__))
#define weft_last_error() "Weft is compiled out"
#define weft_channel_enable(...) WEFT_SKIP_(weft_channel_enable(__VA_ARGS__))
#define weft_channel_set_policy(...) WEFT_SKIP_(weft_channel_set_policy(__VA_ARGS__))
#define weft_channel_is_enabled(...) WEFT_SKIP_AS_(bool, weft_channel_is_enabled(__VA_ARGS__))
#define weft_zone_mute(...) WEFT_SKIP_(weft_zone_mute(__VA_ARGS__))
#define weft_zone_begin(...) WEFT_SKIP_AS_(zone, weft_zone_begin(__VA_ARGS__))
#define weft_zone_end(...) WEFT_SKIP_(weft_zone_end(__VA_ARGS__))
#define weft_mark(...) WEFT_SKIP_(weft_mark(__VA_ARGS__))
#define weft_flow_begin(...) WEFT_SKIP_AS_(flow, weft_flow_begin(__VA_ARGS__))
#define weft_flow_end(...) WEFT_SKIP_(weft_flow_end(__VA_ARGS__))
#define weft_pool_enable(...) WEFT_SKIP_(weft_pool_enable(__VA_ARGS__))
#define weft_pool_is_enabled(...) WEFT_SKIP_AS_(bool, weft_pool_is_enabled(__VA_ARGS__))
#define weft_thread_name(...) WEFT_SKIP_(weft_thread_name(__VA_ARGS__))
#define weft_thread_group(...) WEFT_SKIP_(weft_thread_group(__VA_ARGS__))
#define weft_fiber_create(...) WEFT_SKIP_AS_(fiber, weft_fiber_create(__VA_ARGS__))
#define weft_fiber_destroy(...) WEFT_SKIP_(weft_fiber_destroy(__VA_ARGS__))
#define weft_fiber_enter(...) WEFT_SKIP_(weft_fiber_enter(__VA_ARGS__))
#define weft_fiber_leave() WEFT_SKIP_(weft_fiber_leave())
#define weft_job_submit(...) WEFT_SKIP_AS_(job, weft_job_submit(__VA_ARGS__))
#define weft_job_start(...) WEFT_SKIP_AS_(zone, weft_job_start(__VA_ARGS__))
#define weft_job_finish(...) WEFT_SKIP_(weft_job_finish(__VA_ARGS__))
#define weft_job_wait_begin() WEFT_SKIP_AS_(zone, weft_job_wait_begin())
#define weft_job_wait_end(...) WEFT_SKIP_(weft_job_wait_end(__VA_ARGS__))
#define weft_lock_create(...) WEFT_SKIP_AS_(lock, weft_lock_create(__VA_ARGS__))
#define weft_lock_wait(...) WEFT_SKIP_(weft_lock_wait(__VA_ARGS__))
#define weft_lock_acquired_at(...) WEFT_SKIP_(weft_lock_acquired_at(__VA_ARGS__))
#define weft_lock_failed(...) WEFT_SKIP_(weft_lock_failed(__VA_ARGS__))
#define weft_lock_released(...) WEFT_SKIP_(weft_lock_released(__VA_ARGS__))

#endif
// NOLINTEND(bugprone-macro-parentheses)

#endif
