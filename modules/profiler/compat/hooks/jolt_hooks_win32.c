// jolt_hooks.h for MinGW, and the same under the names that MSVC gives them.
#include "compat/hooks/jolt_hooks.h"

// The package asks the linker for this, so the order of the libraries does not matter.
const char weft_jolt_hooks_ = 0;

#ifdef _MSC_VER

// Here a constructor returns its object.
uint8_t *weft_jolt_make_(uint8_t *self, const char *name, uint32_t color) {
    weft_jolt_construct_(self, name, color);
    return self;
}

void weft_jolt_unmake_(uint8_t *self) {
    weft_jolt_end(self);
}

// C cannot spell these names. A host's own definitions win.
#pragma comment(linker, \
                "/alternatename:??0ExternalProfileMeasurement@JPH@@QEAA@PEBDI@Z=weft_jolt_make_")
#pragma comment(linker, \
                "/alternatename:??1ExternalProfileMeasurement@JPH@@QEAA@XZ=weft_jolt_unmake_")

#else

WEFT_JOLT_MEMBERS(extern, 1)
WEFT_JOLT_MEMBERS(extern, 2)

#endif
