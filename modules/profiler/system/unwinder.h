// The compiler's unwinder, on Linux.
#pragma once

#include <stdbool.h>

// False if Weft's module was linked without --eh-frame-hdr, as by Debian's musl-gcc. The unwinder
// then cannot find its own frame, and aborts.
bool weft_unwinder_is_safe(void);
