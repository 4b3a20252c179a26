// Everything that depends on the compiler. No other engine or game file uses an extension.
#pragma once

#if defined(__MINGW32__) && !defined(__clang__) // where `printf` means the C89 formats
#define COMPILER_NOINLINE __attribute__((noinline))
#define COMPILER_PRINTF(format_index, first) \
    __attribute__((format(gnu_printf, format_index, first)))
#elif defined(__GNUC__)
#define COMPILER_NOINLINE __attribute__((noinline))
#define COMPILER_PRINTF(format_index, first) __attribute__((format(printf, format_index, first)))
#else
#define COMPILER_NOINLINE __declspec(noinline)
#define COMPILER_PRINTF(format_index, first)
#endif

#if defined(__has_feature)
#define COMPILER_HAS_FEATURE(feature) __has_feature(feature)
#else
#define COMPILER_HAS_FEATURE(feature) 0
#endif

#if defined(__SANITIZE_ADDRESS__) || COMPILER_HAS_FEATURE(address_sanitizer)
#define COMPILER_ADDRESS_SANITIZER 1
#endif
#if defined(__SANITIZE_THREAD__) || COMPILER_HAS_FEATURE(thread_sanitizer)
#define COMPILER_THREAD_SANITIZER 1
#endif

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))
