// What the back ends share. Beyond this, they use only <weft/gpu.h>.
#pragma once

#include "base/error.h"

#include <weft/gpu.h>

// Copies as much of a caller's config as both sides know, and zeroes the rest. NULL is all zeros.
void weft_gpu_copy_config(void *config, size_t size, const void *given, size_t given_size);

// Replaces 0 by the default. False, with the error set, if it is out of range.
bool weft_gpu_check_query_count(uint32_t *query_count);

// Zeroed memory from the host's allocator, since a back end may outlast the session.
// Allocating needs weft_init, and sets the error on failure. Releasing ignores NULL.
void *weft_gpu_backend_allocate(size_t size);
void weft_gpu_backend_release(void *memory);
