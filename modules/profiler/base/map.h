// A hash map from a pair of integers to values of one fixed size.
#pragma once

#include "base/memory.h"

typedef struct weft_map_key {
    uint64_t id;
    uint64_t tag; // never 0, which marks an empty slot
} weft_map_key;

typedef struct weft_map {
    weft_memory *memory;
    size_t slot_size;
    size_t max_bytes;
    size_t count;
    size_t capacity;
    char *slots;
} weft_map;

// Allocates nothing. The table never grows past `max_bytes`.
void weft_map_init(weft_map *map, weft_memory *memory, size_t value_size, size_t max_bytes);
void weft_map_release(weft_map *map);
void weft_map_clear(weft_map *map);

// Value pointers last until the next insertion or removal.
void *weft_map_find(const weft_map *map, weft_map_key key);
// Finds the value or adds a zeroed one. NULL when the table cannot grow.
void *weft_map_insert(weft_map *map, weft_map_key key);
void weft_map_remove(weft_map *map, void *value);

// Visits every value: start `*cursor` at 0, and stop at NULL.
void *weft_map_next(const weft_map *map, size_t *cursor, weft_map_key *key);
