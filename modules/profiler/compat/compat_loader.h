// What the other profilers' marks need to know of the program's libraries.
#pragma once

#include "base/constants.h"

// A function of whichever OpenGL the program has loaded, or NULL. A context is current.
void *weft_compat_gl_function(const char *name);
// The read-only memory of the executable or library that holds `address`, if it can be found.
void weft_compat_module_constants(uintptr_t address, weft_constant_ranges *out);
