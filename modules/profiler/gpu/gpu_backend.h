// What the back ends share. Beyond this, they use only <weft/gpu.h> and gpu_extras.h.
#pragma once

#include "base/error.h"

#include <weft/gpu.h>

// Replaces 0 by the default. False, with the error set, if it is out of range.
bool weft_gpu_check_query_count(uint32_t *query_count);

// Zeroed memory from the host's allocator, since a back end may outlast the session.
// Allocating needs weft_init, and sets the error on failure. Releasing ignores NULL.
void *weft_gpu_backend_allocate(size_t size);
void weft_gpu_backend_release(void *memory);
