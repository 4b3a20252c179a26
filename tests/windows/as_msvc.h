// Comes first in a file that clang compiles in its MSVC mode. The standard headers here need
// GNU C, so they are read now. What follows sees no sign of gcc or clang.
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <thread>
#else
#include <intrin.h>
#include <stdatomic.h>
#endif

#undef __GNUC__
#undef __clang__
#undef __MINGW32__
#undef __MINGW64__
#undef __GCC_ASM_FLAG_OUTPUTS__
#undef __x86_64__
#undef __SIZEOF_INT128__
