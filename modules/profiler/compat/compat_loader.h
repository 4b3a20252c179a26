// What the other profilers' marks need to know of the program's libraries and environment.
#pragma once

#include "base/constants.h"

// WEFT_CAPTURE in UTF-8, or NULL. One thread at a time calls it.
const char *weft_compat_capture_path(void);
// A function of whichever OpenGL the program has loaded, or NULL. A context is current.
void *weft_compat_gl_function(const char *name);
// The read-only memory of the executable or library that holds `address`, if it can be found.
void weft_compat_module_constants(uintptr_t address, weft_constant_ranges *out);
