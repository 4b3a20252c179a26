// Everything that the library needs beyond standard C11.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#if defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#define WEFT_X86_64 1
#endif

#ifdef _MSC_VER
#include <intrin.h>
#endif

#ifdef __GNUC__
#define WEFT_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define WEFT_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define WEFT_NOINLINE __attribute__((noinline))
#define WEFT_RETURN_ADDRESS __builtin_return_address(0)
#define WEFT_ALWAYS_INLINE static inline __attribute__((always_inline))
// Before the module's own constructors, and after its own destructors and atexit handlers.
#define WEFT_AT_LOAD __attribute__((constructor(101)))
#define WEFT_AT_UNLOAD __attribute__((destructor(102)))
#define WEFT_LAST_AT_UNLOAD __attribute__((destructor(101)))
// Among the module's own destructors.
#define WEFT_EARLY_AT_UNLOAD __attribute__((destructor))
#define WEFT_TYPE_OF(expression) __typeof__(expression)
#else
#define WEFT_LIKELY(condition) (condition)
#define WEFT_UNLIKELY(condition) (condition)
#define WEFT_NOINLINE __declspec(noinline)
#define WEFT_RETURN_ADDRESS _ReturnAddress()
#define WEFT_ALWAYS_INLINE static __forceinline
#endif

// Follows a static function's declaration, which then stands for the symbol, or is NULL without it.
#ifdef __ELF__
#define WEFT_WEAK_REFERENCE(symbol) __attribute__((weakref(#symbol)))
#endif

// Goes before a loop of at most 16 rounds whose count is a constant.
#ifdef __GNUC__
#define WEFT_UNROLLED _Pragma("GCC unroll 16")
#else
#define WEFT_UNROLLED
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

// The same for memory that is only to be read. `ahead` may be a variable, and negative.
#ifdef __GNUC__
#define WEFT_PREFETCH_TO_READ(pointer, ahead) \
    __builtin_prefetch((const void *)((uintptr_t)(pointer) + (uintptr_t)(ahead)), 0)
#else
#define WEFT_PREFETCH_TO_READ(pointer, ahead) ((void)(pointer), (void)(ahead))
#endif

// For public functions that touch thread-local state. Under link-time optimisation they must stay
// calls, or the caller could keep a thread-local's address across a fiber switch.
#if defined(__GNUC__) && !defined(__clang__)
#define WEFT_OUT_OF_LINE __attribute__((noipa))
#else
#define WEFT_OUT_OF_LINE WEFT_NOINLINE
#endif

// A thread-local is declared with one of the first two, and reached only through WEFT_OWN_COPY.
#if defined(_WIN64) && defined(__GNUC__) && !defined(__clang__)
// MinGW's gcc emulates _Thread_local with a call and an allocation, and frees the variables before
// Weft hears of the thread's exit. This uses the system's own storage, as other compilers do.
#define WEFT_THREAD_LOCAL __attribute__((section(".tls$")))
#define WEFT_FAST_THREAD_LOCAL WEFT_THREAD_LOCAL
#define WEFT_OWN_COPY(variable) (*(__typeof__(&(variable)))weft_own_copy_of(&(variable)))
WEFT_ALWAYS_INLINE void *weft_own_copy_of(const void *original) {
    extern char *_tls_start;
    extern unsigned long _tls_index;
    char **blocks;
    __asm__ volatile("movq %%gs:0x58, %0" : "=r"(blocks));
    return blocks[_tls_index] + ((uintptr_t)original - (uintptr_t)&_tls_start);
}
#else
#define WEFT_THREAD_LOCAL _Thread_local
#define WEFT_OWN_COPY(variable) (variable)
// Initial-exec makes a thread-local one load in a shared library too. A module that is opened at
// run time must then fit all its thread-locals in a small reserve of glibc's, and musl has none.
// Only Weft's own shared library is known to fit. See also base/thread_block.h.
#if defined(__GLIBC__) && defined(WEFT_BUILD_SHARED)
#define WEFT_FAST_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#else
#define WEFT_FAST_THREAD_LOCAL _Thread_local
#endif
#endif

// Declares `name` as an entry in the table of functions that Windows calls when a thread starts or
// exits. The table is in the order of its sections' names, and the C++ runtime's come earlier.
#ifdef _MSC_VER
#pragma section(".CRT$XLY", read)
#define WEFT_THREAD_CALLBACK(type, name)                                              \
    __pragma(comment(linker, "/include:_tls_used"))                                   \
        __pragma(comment(linker, "/include:" #name)) __declspec(allocate(".CRT$XLY")) \
            const type name
#elif defined(_WIN32)
#define WEFT_THREAD_CALLBACK(type, name) __attribute__((section(".CRT$XLY"), used)) const type name
#endif

#define WEFT_QUOTE_(text) #text
#define WEFT_QUOTE(macro) WEFT_QUOTE_(macro)
#if defined(__clang__)
#define WEFT_COMPILER __VERSION__
#elif defined(__GNUC__)
#define WEFT_COMPILER "gcc " __VERSION__
#else
#define WEFT_COMPILER "MSVC " WEFT_QUOTE(_MSC_FULL_VER)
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

// The position of the highest set bit, from 0. `value` is not 0.
static inline unsigned weft_highest_bit(uint64_t value) {
#ifdef __GNUC__
    return 63 - (unsigned)__builtin_clzll(value);
#else
    unsigned long position;
    _BitScanReverse64(&position, value);
    return position;
#endif
}

// The CPU's counter, or 0 where Weft knows of none.
WEFT_ALWAYS_INLINE uint64_t weft_cpu_ticks(void) {
#if defined(WEFT_X86_64) && defined(_MSC_VER)
    return __rdtsc();
#elif defined(WEFT_X86_64)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return 0;
#endif
}

// The counter's upper and lower 32 bits.
typedef struct weft_cpu_halves {
    uint64_t upper, lower;
} weft_cpu_halves;

WEFT_ALWAYS_INLINE weft_cpu_halves weft_cpu_ticks_in_halves(void) {
#if defined(WEFT_X86_64) && defined(__GNUC__)
    weft_cpu_halves halves;
    __asm__ volatile("rdtsc" : "=d"(halves.upper), "=a"(halves.lower));
    return halves;
#else
    const uint64_t ticks = weft_cpu_ticks();
    return (weft_cpu_halves){ticks >> 32, (uint32_t)ticks};
#endif
}

// Whether no two readings of the counter on one core are the same.
#ifdef WEFT_X86_64
#define WEFT_CPU_TICKS_ARE_UNIQUE 1
#else
#define WEFT_CPU_TICKS_ARE_UNIQUE 0
#endif

// Compilers spend an instruction of its own on each atomic load or store, which x86 can fold into
// the operation. The thread sanitizer does not see into assembly, so it gets the plain forms.
#if defined(WEFT_X86_64) && defined(__GCC_ASM_FLAG_OUTPUTS__) && !defined(__SANITIZE_THREAD__) && \
    !defined(__clang__)
#define WEFT_FOLDS_ATOMICS 1
#endif

// A relaxed load.
WEFT_ALWAYS_INLINE bool weft_atomic_is_set(const atomic_uintptr_t *flag) {
#ifdef WEFT_FOLDS_ATOMICS
    bool set;
    __asm__ volatile("cmpq $0, %1" : "=@ccne"(set) : "m"(*flag));
    return set;
#else
    return atomic_load_explicit(flag, memory_order_relaxed);
#endif
}

// A relaxed load.
WEFT_ALWAYS_INLINE bool weft_atomic_is_above(const atomic_uintptr_t *bound, uintptr_t value) {
#ifdef WEFT_FOLDS_ATOMICS
    bool above;
    __asm__ volatile("cmp %2, %1" : "=@cca"(above) : "m"(*bound), "r"(value));
    return above;
#else
    return atomic_load_explicit(bound, memory_order_relaxed) > value;
#endif
}

// Two relaxed loads.
WEFT_ALWAYS_INLINE bool weft_atomics_are_equal(const atomic_uint *a, const atomic_uint *b) {
    const unsigned value = atomic_load_explicit(a, memory_order_relaxed);
#ifdef WEFT_FOLDS_ATOMICS
    bool equal;
    __asm__ volatile("cmpl %2, %1" : "=@cce"(equal) : "m"(*b), "r"(value));
    return equal;
#else
    return atomic_load_explicit(b, memory_order_relaxed) == value;
#endif
}

// `value | *bits`, by a load that acquires.
WEFT_ALWAYS_INLINE uint64_t weft_atomic_or_into(uint64_t value, const _Atomic uint64_t *bits) {
#ifdef WEFT_FOLDS_ATOMICS
    __asm__ volatile("orq %1, %0" : "+r"(value) : "m"(*bits) : "memory");
    return value;
#else
    return value | atomic_load_explicit(bits, memory_order_acquire);
#endif
}

// Releases `from + words` into a cursor that holds `from`, and that no other thread writes.
WEFT_ALWAYS_INLINE void weft_atomic_advance(_Atomic(uint64_t *) *cursor, uint64_t *from,
                                            uintptr_t words) {
#if defined(WEFT_FOLDS_ATOMICS) && defined(__LP64__)
    (void)from;
    __asm__ volatile("addq %1, %0" : "+m"(*cursor) : "er"(words * sizeof *from) : "memory");
#else
    atomic_store_explicit(cursor, from + words, memory_order_release);
#endif
}

// The counter's ticks a second, where the CPU states them, or else 0.
static inline uint64_t weft_cpu_stated_rate(void) {
    uint64_t rate = 0;
#ifdef __aarch64__
    __asm__ volatile("mrs %0, cntfrq_el0" : "=r"(rate));
#endif
    return rate;
}

#ifdef WEFT_X86_64
typedef struct weft_cpu_leaf {
    uint32_t a, b, c, d;
} weft_cpu_leaf;

static inline weft_cpu_leaf weft_cpu_identify(uint32_t leaf) {
#ifdef _MSC_VER
    int words[4];
    __cpuid(words, (int)leaf);
    return (weft_cpu_leaf){words[0], words[1], words[2], words[3]};
#else
    weft_cpu_leaf out;
    __asm__("cpuid" : "=a"(out.a), "=b"(out.b), "=c"(out.c), "=d"(out.d) : "a"(leaf), "c"(0));
    return out;
#endif
}
#endif
