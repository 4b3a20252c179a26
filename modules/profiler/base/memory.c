// Allocation under a budget, and growable arrays on top of it.
#include "base/memory.h"

#include "base/compiler.h"

#include <stdlib.h>
#include <string.h>

static void *allocate_from_heap(void *context, size_t size) {
    (void)context;
    return malloc(size);
}

static void release_to_heap(void *context, void *pointer, size_t size) {
    (void)context, (void)size;
    free(pointer);
}

void weft_memory_init(weft_memory *memory, const weft_allocator *allocator, size_t budget) {
    const weft_allocator heap = {allocate_from_heap, release_to_heap, NULL};
    *memory = (weft_memory){.allocator = allocator ? *allocator : heap, .budget = budget};
}

static bool charge_budget(weft_memory *memory, size_t size) {
    size_t used = atomic_load(&memory->used);
    do {
        if (size > memory->budget - used) {
            return false;
        }
    } while (!atomic_compare_exchange_weak(&memory->used, &used, used + size));
    size_t peak = atomic_load(&memory->peak);
    while (peak < used + size && !atomic_compare_exchange_weak(&memory->peak, &peak, used + size)) {
    }
    return true;
}

void *weft_memory_allocate(weft_memory *memory, size_t size) {
    if (size > memory->budget) {
        return NULL;
    }
    while (!charge_budget(memory, size)) {
        if (!memory->reclaim || !memory->reclaim(memory->reclaim_context)) {
            return NULL;
        }
    }
    void *pointer = memory->allocator.allocate(memory->allocator.context, size);
    if (!pointer) {
        atomic_fetch_sub(&memory->used, size);
    }
    return pointer;
}

void *weft_memory_allocate_zeroed(weft_memory *memory, size_t size) {
    void *pointer = weft_memory_allocate(memory, size);
    return pointer ? memset(pointer, 0, size) : NULL;
}

void weft_memory_release(weft_memory *memory, void *pointer, size_t size) {
    if (pointer) {
        memory->allocator.release(memory->allocator.context, pointer, size);
        atomic_fetch_sub(&memory->used, size);
    }
}

bool weft_array_move(weft_memory *memory, void *items_pointer, size_t size, size_t new_size) {
    char *old_items, *items = weft_memory_allocate(memory, new_size);
    if (!items) {
        return false;
    }
    memcpy(&old_items, items_pointer, sizeof old_items);
    if (size) {
        memcpy(items, old_items, size);
    }
    weft_memory_release(memory, old_items, size);
    memcpy(items_pointer, &items, sizeof items);
    return true;
}

bool weft_array_grow(weft_memory *memory, void *items_pointer, size_t *capacity, size_t needed,
                     size_t item_size) {
    if (needed > SIZE_MAX / 2 / item_size) {
        return false;
    }
    const size_t grown = WEFT_MAX(WEFT_MAX(needed, 8), *capacity + *capacity / 2);
    const size_t old_size = *capacity * item_size;
    if (!weft_array_move(memory, items_pointer, old_size, grown * item_size)) {
        return false;
    }
    char *items;
    memcpy(&items, items_pointer, sizeof items);
    memset(items + old_size, 0, grown * item_size - old_size);
    *capacity = grown;
    return true;
}
