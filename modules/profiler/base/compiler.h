// Everything that the library needs beyond standard C11.
#pragma once

#include <stdint.h>

#ifdef __GNUC__
#define WEFT_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define WEFT_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define WEFT_NOINLINE __attribute__((noinline))
#define WEFT_ALWAYS_INLINE static inline __attribute__((always_inline))
#else
#define WEFT_LIKELY(condition) (condition)
#define WEFT_UNLIKELY(condition) (condition)
#define WEFT_NOINLINE __declspec(noinline)
#define WEFT_ALWAYS_INLINE static __forceinline
#endif

// Asks for the cache line `ahead` bytes on, in order to write it. The address need not be valid.
#if defined(__GNUC__) && defined(__x86_64__)
#define WEFT_PREFETCH(pointer, ahead) __asm__("prefetchw %c1(%0)" : : "r"(pointer), "i"(ahead))
#elif defined(__GNUC__)
#define WEFT_PREFETCH(pointer, ahead) \
    __builtin_prefetch((void *)((uintptr_t)(pointer) + (ahead)), 1)
#else
#define WEFT_PREFETCH(pointer, ahead) ((void)(pointer))
#endif

// For public functions that touch thread-local state. Under link-time optimisation they must stay
// calls, or the caller could keep a thread-local's address across a fiber switch.
#if defined(__GNUC__) && !defined(__clang__)
#define WEFT_OUT_OF_LINE __attribute__((noipa))
#else
#define WEFT_OUT_OF_LINE WEFT_NOINLINE
#endif

// Initial-exec makes a thread-local one load in a shared library too. It draws on a small reserve
// when the library is opened at run time, so it is kept for a single pointer.
#ifdef __ELF__
#define WEFT_FAST_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#else
#define WEFT_FAST_THREAD_LOCAL _Thread_local
#endif

#define WEFT_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define WEFT_MIN(a, b) ((a) < (b) ? (a) : (b))
#define WEFT_MAX(a, b) ((a) > (b) ? (a) : (b))

// (value * factor) >> shift with no overflow in between, for a shift from 1 to 63.
static inline uint64_t weft_multiply_shift(uint64_t value, uint64_t factor, unsigned shift) {
#ifdef __SIZEOF_INT128__
    return (uint64_t)(__extension__((unsigned __int128)value * factor) >> shift);
#else
    uint64_t a = value >> 32, b = (uint32_t)value, c = factor >> 32, d = (uint32_t)factor;
    uint64_t middle = a * d + (b * d >> 32), other = b * c + (uint32_t)middle;
    uint64_t high = a * c + (middle >> 32) + (other >> 32);
    return high << (64 - shift) | value * factor >> shift;
#endif
}
