// Allocation under a budget, and growable arrays on top of it.
#pragma once

#include <weft/weft.h>

#include <stdatomic.h>
#include <string.h>

typedef struct weft_memory {
    weft_allocator allocator;
    size_t budget;
    atomic_size_t used;
    atomic_size_t peak;
    // Frees something to make room, or returns false. Runs on whichever thread is allocating.
    bool (*reclaim)(void *context);
    void *reclaim_context;
} weft_memory;

// A NULL allocator means malloc and free. SIZE_MAX means no budget.
void weft_memory_init(weft_memory *memory, const weft_allocator *allocator, size_t budget);

// Any thread. Returns NULL when the budget or the allocator refuses.
void *weft_memory_allocate(weft_memory *memory, size_t size);
void *weft_memory_allocate_zeroed(weft_memory *memory, size_t size);
// `size` is the size asked for. NULL is ignored.
void weft_memory_release(weft_memory *memory, void *pointer, size_t size);

// A zeroed array is empty. The macros evaluate `array`, a pointer to one, more than once.
#define WEFT_ARRAY(type) \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

// Makes room for `needed` items in all, keeping those there. New room is zeroed.
#define weft_array_reserve(memory, array, needed) \
    ((needed) <= (array)->capacity ||             \
     weft_array_grow(memory, &(array)->items, &(array)->capacity, needed, sizeof *(array)->items))

// Returns the new last item, which may hold old data, or NULL with the array unchanged.
#define weft_array_push(memory, array)                                                         \
    (weft_array_reserve(memory, array, (array)->count + 1) ? &(array)->items[(array)->count++] \
                                                           : NULL)

// False, with no change, if the array cannot grow.
#define weft_array_append(memory, array, item)                \
    (weft_array_reserve(memory, array, (array)->count + 1) && \
     ((array)->items[(array)->count++] = (item), true))

// Puts `item` at `index` and moves the later ones up. False, with no change, if it cannot grow.
#define weft_array_insert(memory, array, index, item)                                     \
    (weft_array_reserve(memory, array, (array)->count + 1) && ((array)->count++, true) && \
     (memmove((array)->items + (index) + 1, (array)->items + (index),                     \
              ((array)->count - 1 - (index)) * sizeof *(array)->items),                   \
      (array)->items[index] = (item), true))

#define weft_array_release(memory, array)                                                     \
    (weft_memory_release(memory, (array)->items, (array)->capacity * sizeof *(array)->items), \
     (void)((array)->items = NULL), (void)((array)->count = (array)->capacity = 0))

bool weft_array_grow(weft_memory *memory, void *items_pointer, size_t *capacity, size_t needed,
                     size_t item_size);

// An array that grows on a game's thread takes all the room that it can ever need once it is this
// large, and touches that only as it uses it. Copying a larger one would make a slow frame.
enum { WEFT_LARGEST_COPIED_ARRAY = 1 << 20 };
// Moves the `size` bytes of an array to a block of `new_size`, and leaves the rest of that as it
// is.
bool weft_array_move(weft_memory *memory, void *items_pointer, size_t size, size_t new_size);
