// Open addressing with linear probing. Removal shifts entries back, so there are no tombstones.
#include "base/map.h"

#include <string.h>

enum { MAP_FIRST_CAPACITY = 32 };

static weft_map_key *map_slot(const weft_map *map, size_t index) {
    return (weft_map_key *)(void *)(map->slots + index * map->slot_size);
}

static size_t map_home(const weft_map *map, weft_map_key key) {
    uint64_t hash = (key.id ^ key.tag * 0xc2b2ae3d27d4eb4fu) * 0x9e3779b97f4a7c15u;
    hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15u;
    return (size_t)(hash >> 32) & (map->capacity - 1);
}

// The slot that holds `key`, or the empty one where it belongs.
static weft_map_key *map_probe(const weft_map *map, weft_map_key key) {
    for (size_t index = map_home(map, key);; index = (index + 1) & (map->capacity - 1)) {
        weft_map_key *slot = map_slot(map, index);
        if (!slot->tag || (slot->id == key.id && slot->tag == key.tag)) {
            return slot;
        }
    }
}

static bool map_grow(weft_map *map) {
    weft_map grown = *map;
    grown.capacity = map->capacity ? map->capacity * 2 : MAP_FIRST_CAPACITY;
    if (grown.capacity > map->max_bytes / map->slot_size) {
        return false;
    }
    grown.slots = weft_memory_allocate_zeroed(map->memory, grown.capacity * map->slot_size);
    if (!grown.slots) {
        return false;
    }
    for (size_t index = 0; index < map->capacity; index++) {
        const weft_map_key *slot = map_slot(map, index);
        if (slot->tag) {
            memcpy(map_probe(&grown, *slot), slot, map->slot_size);
        }
    }
    weft_map_release(map);
    *map = grown;
    return true;
}

void weft_map_init(weft_map *map, weft_memory *memory, size_t value_size, size_t max_bytes) {
    size_t slot_size = sizeof(weft_map_key) + (value_size + 7) / 8 * 8;
    *map = (weft_map){.memory = memory, .slot_size = slot_size, .max_bytes = max_bytes};
}

void weft_map_release(weft_map *map) {
    weft_memory_release(map->memory, map->slots, map->capacity * map->slot_size);
    map->slots = NULL;
    map->count = map->capacity = 0;
}

void weft_map_clear(weft_map *map) {
    if (map->count) {
        memset(map->slots, 0, map->capacity * map->slot_size);
        map->count = 0;
    }
}

void *weft_map_find(const weft_map *map, weft_map_key key) {
    weft_map_key *slot = map->count ? map_probe(map, key) : NULL;
    return slot && slot->tag ? slot + 1 : NULL;
}

void *weft_map_insert(weft_map *map, weft_map_key key) {
    if (map->count >= map->capacity / 4 * 3) {
        void *found = weft_map_find(map, key);
        if (found || !map_grow(map)) {
            return found;
        }
    }
    weft_map_key *slot = map_probe(map, key);
    if (!slot->tag) {
        *slot = key;
        map->count++;
    }
    return slot + 1;
}

void weft_map_remove(weft_map *map, void *value) {
    const size_t mask = map->capacity - 1;
    size_t hole = (size_t)((char *)value - map->slots) / map->slot_size;
    for (size_t index = (hole + 1) & mask; map_slot(map, index)->tag; index = (index + 1) & mask) {
        size_t home = map_home(map, *map_slot(map, index));
        if (((index - home) & mask) >= ((index - hole) & mask)) {
            memcpy(map_slot(map, hole), map_slot(map, index), map->slot_size);
            hole = index;
        }
    }
    memset(map_slot(map, hole), 0, map->slot_size);
    map->count--;
}

void *weft_map_next(const weft_map *map, size_t *cursor, weft_map_key *key) {
    while (*cursor < map->capacity) {
        weft_map_key *slot = map_slot(map, (*cursor)++);
        if (slot->tag) {
            *key = *slot;
            return slot + 1;
        }
    }
    return NULL;
}
