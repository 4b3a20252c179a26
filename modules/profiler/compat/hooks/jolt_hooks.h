// The two members of JPH::ExternalProfileMeasurement that Jolt leaves to its host, under the names
// that gcc and clang give them. They are all of libweft-compat.a, and need no header of Jolt's.
#pragma once

#include "compat/include/weft_jolt.h"

// NOLINTBEGIN(bugprone-macro-parentheses): `linkage` is part of a declaration
#define WEFT_JOLT_MEMBERS(linkage, kind)                                         \
    linkage void _ZN3JPH26ExternalProfileMeasurementC##kind##EPKcj(              \
        uint8_t *self, const char *name, uint32_t color) {                       \
        weft_jolt_construct_(self, name, color);                                 \
    }                                                                            \
    linkage void _ZN3JPH26ExternalProfileMeasurementD##kind##Ev(uint8_t *self) { \
        weft_jolt_end(self);                                                     \
    }
// NOLINTEND(bugprone-macro-parentheses)
