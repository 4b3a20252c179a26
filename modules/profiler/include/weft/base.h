// Types and compiler differences that Weft's public headers share. Include <weft/weft.h>.
#ifndef WEFT_BASE_H
#define WEFT_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifndef WEFT_ENABLED
#define WEFT_ENABLED 1
#endif

// To compile channels out, define this before including Weft. For example:
//   #define WEFT_EXCLUDED(channel) (WEFT_IS(channel, "audio") || WEFT_IS(channel, "ai"))
#ifndef WEFT_EXCLUDED
#define WEFT_EXCLUDED(channel) 0
#endif

// A style is a colour, 0xRRGGBB or 0 for an automatic one, combined by `|` with any of these.
#define WEFT_IDLE 0x01000000u    // zone: a wait that is meant to happen, such as vsync
#define WEFT_PROCESS 0x02000000u // instant: belongs to the whole process, not to one thread
#define WEFT_BYTES 0x04000000u   // plot: its unit, one of three; the default is a plain number
#define WEFT_PERCENT 0x08000000u
#define WEFT_WATTS 0x0c000000u
#define WEFT_STEP 0x10000000u    // plot: holds each value until the next, rather than a line
#define WEFT_FILL 0x20000000u    // plot: filled below
#define WEFT_VERBOSE 0x40000000u // message: its severity, one of three; the default is "info"
#define WEFT_WARNING 0x80000000u
#define WEFT_ERROR 0xc0000000u
// zone: the name is a C++ signature, of which only the qualified name is wanted
#define WEFT_QUALIFY_ 0x20000000u

// What a mark is called and where it stands in the source. Any string may be NULL.
typedef struct weft_source {
    const char *channel;
    const char *name;
    const char *file;
    const char *function;
    uint32_t line;
    uint32_t style;
} weft_source;

// clang-format off
typedef struct weft_zone { uint64_t id; } weft_zone;
typedef struct weft_fiber { uint64_t id; } weft_fiber;
typedef struct weft_lock { uint64_t id; } weft_lock;
typedef struct weft_job { uint64_t id; } weft_job;
typedef struct weft_flow { uint64_t id; } weft_flow;
// clang-format on

typedef enum weft_mark_kind {
    WEFT_MARK_COUNT,
    WEFT_MARK_PLOT,
    WEFT_MARK_INSTANT,
    WEFT_MARK_FRAME_SET
} weft_mark_kind;

// The static record behind one mark. Weft fills in the fields after `source` and keeps no pointer
// to it. The mark's channel is off while `*gate` equals `session`.
typedef struct weft_site_ {
    weft_source source;
    const uint32_t *gate;
    uint32_t session;
    uint32_t id;
    uint64_t key, tag; // `session` and `id` again, in the form that recording needs
} weft_site_;

// The `id` of a record that serves one call, and so remembers nothing.
#define WEFT_PASSING_ 0xffffffffu

#ifdef __cplusplus
#define WEFT_C_BEGIN_ extern "C" {
#define WEFT_C_END_ }
#define WEFT_EXTERN_ extern "C"
#define WEFT_NULL_ nullptr
#define WEFT_EMPTY_
#else
#define WEFT_C_BEGIN_
#define WEFT_C_END_
#define WEFT_EXTERN_ extern
#define WEFT_NULL_ NULL
#define WEFT_EMPTY_ 0
#endif

#if defined(_WIN32) && defined(WEFT_BUILD_SHARED)
#define WEFT_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define WEFT_API __attribute__((visibility("default")))
#else
#define WEFT_API
#endif

#ifdef __GNUC__
#define WEFT_IS(channel, name) (__builtin_strcmp(channel, name) == 0)
#define WEFT_INLINE_ static inline __attribute__((always_inline, unused))
#if defined(__MINGW32__) && !defined(__clang__) // where `printf` means the C89 formats
#define WEFT_PRINTF_(index) __attribute__((format(gnu_printf, index, (index) + 1)))
#else
#define WEFT_PRINTF_(index) __attribute__((format(printf, index, (index) + 1)))
#endif
#define WEFT_UNUSED_ __attribute__((unused))
#define WEFT_LOAD_(place) __atomic_load_n(place, __ATOMIC_RELAXED)
#else
#include <string.h>
#define WEFT_IS(channel, name) (strcmp(channel, name) == 0)
#define WEFT_INLINE_ static inline
#define WEFT_PRINTF_(index)
#if defined(_MSVC_LANG) && _MSVC_LANG >= 201703L
#define WEFT_UNUSED_ [[maybe_unused]]
#else
#define WEFT_UNUSED_
#endif
#define WEFT_LOAD_(place) (*(place))
#endif

#define WEFT_PASTE_(a, b) a##b
#define WEFT_JOIN_(a, b) WEFT_PASTE_(a, b)
#ifdef __COUNTER__
#define WEFT_UNIQUE_ WEFT_JOIN_(weft_zone_, __COUNTER__)
#else
#define WEFT_UNIQUE_ WEFT_JOIN_(weft_zone_, __LINE__)
#endif

#if !WEFT_ENABLED
// The call is checked by the compiler and never made. Its result is zero, or a failure.
#if defined(__cplusplus) && !defined(__clang__) // g++ finds a cast of void to void useless
#define WEFT_SKIP_(call) static_cast<void>(false && ((call), true))
#else
#define WEFT_SKIP_(call) (0 ? (void)(call) : (void)0)
#endif
#define WEFT_SKIP_AS_(name, call) (WEFT_SKIP_(call), weft_result_##name##_())
#define WEFT_ZERO_(name, type)                      \
    WEFT_INLINE_ type weft_result_##name##_(void) { \
        type zero = {WEFT_EMPTY_};                  \
        return zero;                                \
    }
WEFT_INLINE_ int weft_result_failure_(void) {
    return -1;
}
#endif

#endif
