// Starting Weft for a program that never calls it, and the capture that WEFT_CAPTURE asks for.
#pragma once

#include "base/compiler.h"
#include "compat/include/weft_compat.h"

#include <stdatomic.h>

extern atomic_bool weft_compat_has_started;

WEFT_ALWAYS_INLINE void weft_compat_start(void) {
    if (WEFT_UNLIKELY(!atomic_load_explicit(&weft_compat_has_started, memory_order_acquire))) {
        weft_compat_start_();
    }
}

// For after each frame: the capture must not fall behind the history.
void weft_compat_tend_capture(void);
// Gives the running session the policies of the channels that are off by default.
void weft_compat_apply_policies(void);
// Such a program has no other way to hear of a failure.
void weft_compat_complain(const char *what, const char *why);
