// The C allocator, with counts and trace marks.
#include "engine/core/memory.h"

#include "engine/core/error.h"
#include "engine/trace.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct block_header {
    _Alignas(16) size_t size;
} block_header;

static atomic_size_t live_bytes;
static atomic_size_t allocations;

void *memory_allocate(size_t size) {
    block_header *header = calloc(1, sizeof *header + size);
    if (!header)
        error_fatal("out of memory");
    header->size = size;
    atomic_fetch_add_explicit(&live_bytes, size, memory_order_relaxed);
    atomic_fetch_add_explicit(&allocations, 1, memory_order_relaxed);
    TRACE_ALLOC("engine", header + 1, size);
    return header + 1;
}

void memory_free(void *block) {
    if (!block)
        return;
    TRACE_FREE("engine", block);
    block_header *header = (block_header *)block - 1;
    atomic_fetch_sub_explicit(&live_bytes, header->size, memory_order_relaxed);
    free(header);
}

char *memory_copy_string(const char *text) {
    size_t size = strlen(text) + 1;
    return memcpy(memory_allocate(size), text, size);
}

void *memory_reserve(void *array, int *capacity, int count, size_t item_size) {
    if (count <= *capacity)
        return array;
    int grown = count > *capacity * 2 ? count : *capacity * 2;
    void *moved = memory_allocate((size_t)grown * item_size);
    if (array)
        memcpy(moved, array, (size_t)*capacity * item_size);
    memory_free(array);
    *capacity = grown;
    return moved;
}

memory_usage memory_get_usage(void) {
    return (memory_usage){atomic_load(&live_bytes), atomic_load(&allocations)};
}

static void *allocate_for_library(void *context, size_t size) {
    (void)context;
    return memory_allocate(size);
}

static void free_for_library(void *context, void *block, size_t size) {
    (void)context, (void)size;
    memory_free(block);
}

weft_memory memory_for_libraries = {.allocator = {allocate_for_library, free_for_library, NULL},
                                    .budget = SIZE_MAX};
