// Thread-locals by their offset from the thread pointer. The static library may end up in a
// plug-in, so the compiler must reach each through a call, and saves registers for it even if the
// linker then takes the call out. An offset that is found at load has neither cost.
#pragma once

#include <stdint.h>

#if defined(__GLIBC__) && defined(__x86_64__) && defined(__LP64__) && defined(__PIC__) && \
    !defined(__PIE__) && !defined(WEFT_BUILD_SHARED)
#define WEFT_HAS_THREAD_BLOCK 1
#define WEFT_HIDDEN __attribute__((visibility("hidden")))

// The offset of one of the calling thread's variables, if it is the same in every thread, as it is
// in a module that was loaded with the program. Otherwise 0.
intptr_t weft_thread_block_offset_of(const void *variable);

// At offset 0 is the thread pointer itself, by the x86-64 ABI.
static inline __attribute__((always_inline)) void *weft_thread_block_read(intptr_t offset) {
    void *value;
    __asm__ volatile("movq %%fs:(%1), %0" : "=r"(value) : "r"(offset) : "memory");
    return value;
}
#endif
