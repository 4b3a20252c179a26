// Live allocations by address, as a B+ tree. It grows by one small node at a time, and emptying it
// takes one step, so no call's cost depends on how many it holds. A leaf's entries are in no order,
// and are found by a byte of their hash, so adding or removing one moves no other.
#pragma once

#include "base/compiler.h"
#include "base/memory.h"

enum { WEFT_LEAF_ENTRIES = 32, WEFT_INNER_CHILDREN = 64, WEFT_LEAF_TAG_WORDS = 4 };

typedef struct weft_address_entry {
    uint64_t address, bytes;
    int64_t time;
    void *owner; // the caller's
} weft_address_entry;

typedef struct weft_address_node {
    struct weft_address_node *parent; // or the next spare one
    uint64_t largest;                 // the most bytes of any entry below it
    uint32_t used;                    // of a leaf: a bit for each entry
    uint8_t count;                    // of entries or children
    uint8_t ties;                     // of a leaf: how many entries are the largest
    bool is_leaf;
    union {
        struct {
            uint64_t tags[WEFT_LEAF_TAG_WORDS]; // entry n has byte n / 4 of word n % 4; 0 if unused
            uint64_t bytes;                     // of all its entries
            void *sole_owner;                   // NULL if there may be several
            weft_address_entry entries[WEFT_LEAF_ENTRIES];
        };
        struct {
            // The least address that each child may hold. The first means nothing, and those past
            // the last child are UINT64_MAX.
            uint64_t least[WEFT_INNER_CHILDREN];
            struct weft_address_node *children[WEFT_INNER_CHILDREN];
        };
    };
} weft_address_node;

// The nodes that some maps share. One that is let go is kept for reuse.
typedef struct weft_address_store {
    weft_memory *memory;
    size_t room;              // how many more may be allocated
    weft_address_node *spare; // each with all that was below it
} weft_address_store;

// A zeroed one is empty.
typedef struct weft_address_map {
    weft_address_node *root;
    // The leaf that was looked in last, or NULL, and the addresses that belong in it.
    weft_address_node *leaf;
    uint64_t least, most;
    unsigned descents; // counts the look-ups that were not in that leaf
} weft_address_map;

// Its maps have been cleared.
void weft_address_store_release(weft_address_store *store);
void weft_address_map_clear(weft_address_map *map, weft_address_store *store);

// Is told of entries that are being removed, as sums.
typedef void weft_removal_visitor(void *context, void *owner, uint64_t count, uint64_t bytes);
// Both ends are in the range. It takes a step for each leaf that it empties, or for each entry of
// those with several owners.
void weft_address_map_remove_range(weft_address_map *map, weft_address_store *store, uint64_t first,
                                   uint64_t last, weft_removal_visitor *visit, void *context);

// Gives the entries from `first` on of the leaf that it belongs in, in order, and returns how many.
// That leaf ends at the map's `most`.
unsigned weft_address_map_list(weft_address_map *map, uint64_t first,
                               const weft_address_entry *out[WEFT_LEAF_ENTRIES]);

// Visits the entries that may be among the largest. `wants` says whether one of that size could be,
// at that address or any above it.
typedef struct weft_largest_visitor {
    bool (*wants)(void *context, uint64_t bytes, uint64_t address);
    void (*visit)(void *context, const weft_address_entry *entry);
    void *context;
} weft_largest_visitor;
void weft_address_map_visit_largest(const weft_address_map *map,
                                    const weft_largest_visitor *visitor);

enum { WEFT_MOST_PREFETCHED = 32 };
// Brings into the cache what finding or adding them will need. The map has a root.
void weft_address_map_prefetch(const weft_address_map *map, const uint64_t *addresses,
                               unsigned count);

// For the inline functions below.
void weft_address_map_descend(weft_address_map *map, uint64_t address);
bool weft_address_map_make_room(weft_address_map *map, weft_address_store *store, uint64_t address);
void weft_address_map_settle_leaf(weft_address_map *map, weft_address_store *store);

WEFT_ALWAYS_INLINE uint64_t weft_address_tag(uint64_t address) {
    return address * 0x9e3779b97f4a7c15u >> 57 | 0x80;
}

WEFT_ALWAYS_INLINE unsigned weft_first_set(uint64_t bits) {
    return weft_highest_bit(bits & (0 - bits));
}

WEFT_ALWAYS_INLINE void weft_leaf_flip(weft_address_node *leaf, unsigned index, uint64_t address) {
    leaf->tags[index % WEFT_LEAF_TAG_WORDS] ^= weft_address_tag(address)
                                               << index / WEFT_LEAF_TAG_WORDS * 8;
    leaf->used ^= 1u << index;
}

// The leaf is not full. Its parents' `largest` is left as it is.
WEFT_ALWAYS_INLINE void weft_leaf_put(weft_address_node *leaf, const weft_address_entry *entry) {
    const unsigned index = weft_first_set(~leaf->used);
    weft_leaf_flip(leaf, index, entry->address);
    leaf->entries[index] = *entry;
    leaf->sole_owner = !leaf->count || leaf->sole_owner == entry->owner ? entry->owner : NULL;
    leaf->count++;
    leaf->bytes += entry->bytes;
    leaf->ties = entry->bytes > leaf->largest ? 1 : leaf->ties + (entry->bytes == leaf->largest);
    leaf->largest = WEFT_MAX(leaf->largest, entry->bytes);
}

// A bit for each entry that may have the address, for weft_leaf_first_match.
WEFT_ALWAYS_INLINE uint64_t weft_leaf_matches(const weft_address_node *leaf, uint64_t address) {
    const uint64_t ones = 0x0101010101010101u, wanted = weft_address_tag(address) * ones;
    uint64_t matches = 0;
    WEFT_UNROLLED
    for (unsigned word = 0; word < WEFT_LEAF_TAG_WORDS; word++) {
        const uint64_t difference = leaf->tags[word] ^ wanted;
        matches |= ((difference - ones) & ~difference & ones << 7) >> (7 - word);
    }
    return matches;
}

WEFT_ALWAYS_INLINE unsigned weft_leaf_first_match(uint64_t matches) {
    const unsigned bit = weft_first_set(matches);
    return bit / 8 * WEFT_LEAF_TAG_WORDS + bit % 8;
}

// NULL if it is not there. The entry lasts until the map next changes.
WEFT_ALWAYS_INLINE weft_address_entry *weft_address_map_find(weft_address_map *map,
                                                             uint64_t address) {
    if (!map->leaf || address - map->least > map->most - map->least) {
        if (!map->root) {
            return NULL;
        }
        weft_address_map_descend(map, address);
    }
    weft_address_node *leaf = map->leaf;
    for (uint64_t matches = weft_leaf_matches(leaf, address); matches; matches &= matches - 1) {
        weft_address_entry *entry = &leaf->entries[weft_leaf_first_match(matches)];
        if (entry->address == address) {
            return entry;
        }
    }
    return NULL;
}

// Its address was the last to be looked for, in vain. False when the store has no room.
WEFT_ALWAYS_INLINE bool weft_address_map_add(weft_address_map *map, weft_address_store *store,
                                             const weft_address_entry *entry) {
    if (WEFT_UNLIKELY(!map->leaf || map->leaf->count == WEFT_LEAF_ENTRIES) &&
        !weft_address_map_make_room(map, store, entry->address)) {
        return false;
    }
    const bool is_largest = entry->bytes > map->leaf->largest;
    weft_leaf_put(map->leaf, entry);
    weft_address_node *above = is_largest ? map->leaf->parent : NULL;
    for (; above && above->largest < entry->bytes; above = above->parent) {
        above->largest = entry->bytes;
    }
    return true;
}

// These two take the entry that was just found.
WEFT_ALWAYS_INLINE void weft_address_map_remove(weft_address_map *map, weft_address_store *store,
                                                const weft_address_entry *entry) {
    weft_address_node *leaf = map->leaf;
    weft_leaf_flip(leaf, (unsigned)(entry - leaf->entries), entry->address);
    leaf->count--;
    leaf->bytes -= entry->bytes;
    leaf->ties -= entry->bytes == leaf->largest;
    // Looking at its neighbours when it has 8 left, and 2, is enough to keep leaves filled.
    if (WEFT_UNLIKELY(!leaf->ties || (UINT64_C(0x104) >> leaf->count & 1))) {
        weft_address_map_settle_leaf(map, store);
    }
}

static inline void weft_address_map_set_owner(weft_address_map *map, weft_address_entry *entry,
                                              void *owner) {
    entry->owner = owner;
    map->leaf->sole_owner = NULL;
}
