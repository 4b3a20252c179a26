// The allocator behind all engine and game memory. Any thread may call it.
#pragma once

#include "base/memory.h"

#include <stddef.h>

typedef struct memory_usage {
    size_t live_bytes;
    size_t allocations; // since the program started
} memory_usage;

// Returns zeroed memory, and never NULL: running out is fatal.
void *memory_allocate(size_t size);
void memory_free(void *block);
char *memory_copy_string(const char *text);

// Returns `array`, moved if need be, with room for `count` items. It grows by doubling.
void *memory_reserve(void *array, int *capacity, int count, size_t item_size);

memory_usage memory_get_usage(void);

// The same allocator, for code that takes a weft_memory.
extern weft_memory memory_for_libraries;
