// Checks of Weft's own invariants, in debug and sanitizer builds. Whatever a user can cause gets an
// error instead.
#pragma once

#ifdef WEFT_ASSERTS
#undef NDEBUG
#include <assert.h>
#define WEFT_ASSERT(condition) assert(condition)
#else
#define WEFT_ASSERT(condition) ((void)(0 && (condition)))
#endif
