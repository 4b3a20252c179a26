// What Jolt Physics' external profiler hooks do. With gcc or clang on Linux, linking weft-compat
// installs them, and a program needs none of this. See docs/migrating.md for the other cases.
#ifndef WEFT_JOLT_H
#define WEFT_JOLT_H

#include <weft/base.h>

WEFT_C_BEGIN_

// These have the types of ProfileStartMeasurement and ProfileEndMeasurement. `storage` has 8 bytes.
WEFT_API void weft_jolt_begin(const char *name, uint32_t color, uint8_t *storage);
WEFT_API void weft_jolt_end(uint8_t *storage);

// The first of those, with its arguments in the order of a constructor's.
WEFT_API void weft_jolt_construct_(uint8_t *storage, const char *name, uint32_t color);
// Until a module leaves, text in the read-only memory of the one with this code is constant.
WEFT_API void weft_jolt_module_arrives_(uintptr_t code);
WEFT_API void weft_jolt_module_leaves_(void);

WEFT_C_END_

#endif
