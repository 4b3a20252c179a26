// Splitting and merging the tree's nodes, and its walks. The tree is whole after each step.
#include "history/address_map.h"

#include "base/assert.h"

typedef weft_address_node address_node;

static unsigned address_node_size(const address_node *node) {
    return node->is_leaf ? WEFT_LEAF_ENTRIES : WEFT_INNER_CHILDREN;
}

static unsigned index_in_parent(const address_node *node) {
    unsigned index = 0;
    while (node->parent->children[index] != node) {
        index++;
    }
    return index;
}

// ---- The store -------------------------------------------------------------------------------

static void spare_address_node(weft_address_store *store, address_node *node) {
    node->parent = store->spare;
    store->spare = node;
}

static address_node *take_spare_node(weft_address_store *store) {
    address_node *node = store->spare;
    store->spare = node->parent;
    for (unsigned i = 0; !node->is_leaf && i < node->count; i++) {
        spare_address_node(store, node->children[i]);
    }
    return node;
}

static address_node *take_address_node(weft_address_store *store, bool is_leaf) {
    address_node *node = NULL;
    if (store->spare) {
        node = take_spare_node(store);
    } else if (store->room) {
        node = weft_memory_allocate(store->memory, sizeof *node);
        store->room -= node != NULL;
    }
    if (!node) {
        return NULL;
    }
    memset(node, 0, offsetof(address_node, entries));
    node->is_leaf = is_leaf;
    if (!is_leaf) {
        memset(node->least, 0xff, sizeof node->least);
    }
    return node;
}

void weft_address_store_release(weft_address_store *store) {
    while (store->spare) {
        weft_memory_release(store->memory, take_spare_node(store), sizeof *store->spare);
    }
}

void weft_address_map_clear(weft_address_map *map, weft_address_store *store) {
    if (map->root) {
        spare_address_node(store, map->root);
    }
    *map = (weft_address_map){0};
}

// ---- Reading ---------------------------------------------------------------------------------

// With no branch, since none could be predicted.
WEFT_ALWAYS_INLINE unsigned child_for_address(const address_node *node, uint64_t address) {
    unsigned index = 0;
    WEFT_UNROLLED
    for (unsigned step = WEFT_INNER_CHILDREN / 4; step; step /= 4) {
        const uint64_t *least = node->least + index;
        index += step * ((least[step] <= address) + (least[2 * step] <= address) +
                         (least[3 * step] <= address));
    }
    return WEFT_MIN(index, node->count - 1u);
}

void weft_address_map_descend(weft_address_map *map, uint64_t address) {
    address_node *node = map->root;
    uint64_t least = 0, most = UINT64_MAX;
    while (!node->is_leaf) {
        const unsigned index = child_for_address(node, address);
        const uint64_t lower = node->least[index];
        const uint64_t upper = node->least[(index + 1) % WEFT_INNER_CHILDREN] - 1;
        least = index ? lower : least;
        most = index + 1 < node->count ? upper : most;
        node = node->children[index];
    }
    map->descents++;
    map->leaf = node;
    map->least = least;
    map->most = most;
}

// Each step is taken for all of them before the next, so that they wait for memory together.
void weft_address_map_prefetch(const weft_address_map *map, const uint64_t *addresses,
                               unsigned count) {
    const address_node *nodes[WEFT_MOST_PREFETCHED];
    for (unsigned i = 0; i < count; i++) {
        nodes[i] = map->root;
    }
    while (count && !nodes[0]->is_leaf) {
        for (unsigned i = 0; i < count; i++) {
            nodes[i] = nodes[i]->children[child_for_address(nodes[i], addresses[i])];
            WEFT_PREFETCH(nodes[i], 0);
            WEFT_PREFETCH(nodes[i], offsetof(address_node, sole_owner));
        }
    }
    for (unsigned i = 0; i < count; i++) {
        const uint64_t matches = weft_leaf_matches(nodes[i], addresses[i]);
        const unsigned found = weft_leaf_first_match(matches | UINT64_C(1) << 56);
        const unsigned unused = weft_first_set(~nodes[i]->used | 1u << 31);
        WEFT_PREFETCH(&nodes[i]->entries[matches ? found : unused], 0);
    }
}

static unsigned sort_leaf(const address_node *leaf, uint64_t first,
                          const weft_address_entry *out[WEFT_LEAF_ENTRIES]) {
    unsigned count = 0;
    for (uint32_t left = leaf->used; left; left &= left - 1) {
        const weft_address_entry *entry = &leaf->entries[weft_first_set(left)];
        if (entry->address < first) {
            continue;
        }
        unsigned at = count++;
        for (; at && out[at - 1]->address > entry->address; at--) {
            out[at] = out[at - 1];
        }
        out[at] = entry;
    }
    return count;
}

unsigned weft_address_map_list(weft_address_map *map, uint64_t first,
                               const weft_address_entry *out[WEFT_LEAF_ENTRIES]) {
    if (!map->root) {
        map->most = UINT64_MAX;
        return 0;
    }
    weft_address_map_descend(map, first);
    return sort_leaf(map->leaf, first, out);
}

// Children are taken largest first, so that the visitor soon wants no more.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the tree
static void visit_largest_below(const address_node *node, uint64_t least,
                                const weft_largest_visitor *visitor) {
    for (uint32_t left = node->used; left; left &= left - 1) {
        const weft_address_entry *entry = &node->entries[weft_first_set(left)];
        if (visitor->wants(visitor->context, entry->bytes, entry->address)) {
            visitor->visit(visitor->context, entry);
        }
    }
    const unsigned count = node->is_leaf ? 0 : node->count;
    uint8_t order[WEFT_INNER_CHILDREN];
    for (unsigned i = 0; i < count; i++) {
        unsigned at = i;
        for (; at && node->children[order[at - 1]]->largest < node->children[i]->largest; at--) {
            order[at] = order[at - 1];
        }
        order[at] = (uint8_t)i;
    }
    for (unsigned at = 0; at < count; at++) {
        const address_node *child = node->children[order[at]];
        const uint64_t address = order[at] ? node->least[order[at]] : least;
        if (!visitor->wants(visitor->context, child->largest, address)) {
            return;
        }
        visit_largest_below(child, address, visitor);
    }
}

void weft_address_map_visit_largest(const weft_address_map *map,
                                    const weft_largest_visitor *visitor) {
    if (map->root) {
        visit_largest_below(map->root, 0, visitor);
    }
}

// ---- Changing a node -------------------------------------------------------------------------

// For a node that has lost some. Returns whether its largest fell.
static bool lower_largest(address_node *node) {
    const uint64_t before = node->largest;
    uint64_t largest = 0;
    unsigned ties = 0;
    for (uint32_t left = node->used; left; left &= left - 1) {
        const uint64_t bytes = node->entries[weft_first_set(left)].bytes;
        ties = bytes > largest ? 1 : ties + (bytes == largest);
        largest = WEFT_MAX(largest, bytes);
    }
    for (unsigned i = 0; !node->is_leaf && i < node->count && largest < before; i++) {
        largest = WEFT_MAX(largest, node->children[i]->largest);
    }
    node->largest = largest;
    node->ties = (uint8_t)ties;
    return largest < before;
}

// Its `largest` is left as it is.
static void take_from_leaf(address_node *leaf, const weft_address_entry *entry) {
    weft_leaf_flip(leaf, (unsigned)(entry - leaf->entries), entry->address);
    leaf->count--;
    leaf->bytes -= entry->bytes;
}

static void put_child(address_node *node, unsigned index, uint64_t least, address_node *child) {
    const size_t later = node->count++ - index;
    memmove(node->least + index + 1, node->least + index, later * sizeof *node->least);
    memmove(node->children + index + 1, node->children + index, later * sizeof(address_node *));
    node->least[index] = least;
    node->children[index] = child;
    node->largest = WEFT_MAX(node->largest, child->largest);
    child->parent = node;
}

static void take_children(address_node *node, unsigned index, unsigned count) {
    node->count -= count;
    const size_t later = node->count - index;
    memmove(node->least + index, node->least + index + count, later * sizeof *node->least);
    memmove(node->children + index, node->children + index + count, later * sizeof(address_node *));
    memset(node->least + node->count, 0xff, count * sizeof *node->least);
}

static void hand_over_children(address_node *to, address_node *from, unsigned first) {
    for (unsigned i = first; i < from->count; i++) {
        put_child(to, to->count, from->least[i], from->children[i]);
    }
    take_children(from, first, from->count - first);
}

// ---- Adding ----------------------------------------------------------------------------------

// Returns the least address of `right`. Addresses that only rise leave full leaves behind them.
static uint64_t share_out_leaf(address_node *leaf, address_node *right, bool is_last,
                               uint64_t coming) {
    const weft_address_entry *sorted[WEFT_LEAF_ENTRIES];
    if (is_last && !sort_leaf(leaf, coming, sorted)) {
        return coming;
    }
    const unsigned count = sort_leaf(leaf, 0, sorted);
    for (unsigned i = count / 2; i < count; i++) {
        weft_leaf_put(right, sorted[i]);
        take_from_leaf(leaf, sorted[i]);
    }
    lower_largest(leaf);
    return right->entries[0].address;
}

// Its parent, if it has one, is not full.
static bool split_address_node(weft_address_map *map, weft_address_store *store, address_node *node,
                               uint64_t coming) {
    address_node *right = take_address_node(store, node->is_leaf);
    if (!right) {
        return false;
    }
    if (!node->parent) {
        address_node *root = take_address_node(store, false);
        if (!root) {
            spare_address_node(store, right);
            return false;
        }
        put_child(root, 0, 0, node);
        map->root = root;
    }
    uint64_t least;
    if (node->is_leaf) {
        least = share_out_leaf(node, right, map->most == UINT64_MAX, coming);
    } else {
        hand_over_children(right, node, WEFT_INNER_CHILDREN / 2);
        lower_largest(node);
        least = right->least[0];
    }
    put_child(node->parent, index_in_parent(node) + 1, least, right);
    return true;
}

bool weft_address_map_make_room(weft_address_map *map, weft_address_store *store,
                                uint64_t address) {
    map->root = map->root ? map->root : take_address_node(store, true);
    while (map->root) {
        weft_address_map_descend(map, address);
        address_node *node = map->leaf;
        if (node->count < WEFT_LEAF_ENTRIES) {
            return true;
        }
        while (node->parent && node->parent->count == WEFT_INNER_CHILDREN) {
            node = node->parent;
        }
        if (!split_address_node(map, store, node, address)) {
            break;
        }
    }
    return false;
}

// ---- Removing --------------------------------------------------------------------------------

// Empties the parent's child `index` into the one before it, if that leaves some room.
static bool merge_into_previous(address_node *parent, unsigned index) {
    if (!index || index >= parent->count) {
        return false;
    }
    address_node *left = parent->children[index - 1], *right = parent->children[index];
    if (left->count + right->count > (int)address_node_size(left) / 4 * 3) {
        return false;
    }
    for (uint32_t used = right->used; used; used &= used - 1) {
        weft_leaf_put(left, &right->entries[weft_first_set(used)]);
    }
    if (!right->is_leaf) {
        right->least[0] = parent->least[index];
        hand_over_children(left, right, 0);
    }
    return true;
}

// Takes empty nodes out and merges sparse ones, from this one up.
static void tidy_address_nodes(weft_address_map *map, weft_address_store *store,
                               address_node *node) {
    while (node->parent && node->count <= address_node_size(node) / 4) {
        address_node *parent = node->parent;
        unsigned gone = index_in_parent(node);
        if (node->count && !merge_into_previous(parent, gone)) {
            gone++;
            if (!merge_into_previous(parent, gone)) {
                break;
            }
        }
        spare_address_node(store, parent->children[gone]);
        take_children(parent, gone, 1);
        map->leaf = NULL;
        node = parent;
    }
    while (!map->root->is_leaf && map->root->count == 1) {
        address_node *root = map->root;
        map->root = root->children[0];
        map->root->parent = NULL;
        root->count = 0;
        spare_address_node(store, root);
    }
}

void weft_address_map_settle_leaf(weft_address_map *map, weft_address_store *store) {
    address_node *node = map->leaf->ties ? NULL : map->leaf;
    while (node && lower_largest(node)) {
        node = node->parent;
    }
    tidy_address_nodes(map, store, map->leaf);
}

typedef struct range_removal {
    weft_address_store *store;
    uint64_t first, last;
    weft_removal_visitor *visit;
    void *context;
} range_removal;

// NOLINTNEXTLINE(misc-no-recursion): as deep as the tree
static void visit_all_below(const address_node *node, const range_removal *removal) {
    if (node->is_leaf && node->count && node->sole_owner) {
        removal->visit(removal->context, node->sole_owner, node->count, node->bytes);
        return;
    }
    for (uint32_t left = node->used; left; left &= left - 1) {
        const weft_address_entry *entry = &node->entries[weft_first_set(left)];
        removal->visit(removal->context, entry->owner, 1, entry->bytes);
    }
    for (unsigned i = 0; !node->is_leaf && i < node->count; i++) {
        visit_all_below(node->children[i], removal);
    }
}

// Only the children at the two ends of the range can keep anything.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the tree
static void remove_range_below(address_node *node, const range_removal *removal) {
    for (uint32_t left = node->used; left; left &= left - 1) {
        const weft_address_entry *entry = &node->entries[weft_first_set(left)];
        if (entry->address >= removal->first && entry->address <= removal->last) {
            removal->visit(removal->context, entry->owner, 1, entry->bytes);
            take_from_leaf(node, entry);
        }
    }
    if (!node->is_leaf) {
        const unsigned low = child_for_address(node, removal->first);
        const unsigned high = child_for_address(node, removal->last);
        for (unsigned i = low; i <= high; i++) {
            if (i == low || i == high) {
                remove_range_below(node->children[i], removal);
            } else {
                visit_all_below(node->children[i], removal);
            }
        }
        const unsigned first = low + (node->children[low]->count != 0);
        const unsigned end = high + (node->children[high]->count == 0);
        for (unsigned i = first; i < end; i++) {
            spare_address_node(removal->store, node->children[i]);
        }
        if (first < end) {
            take_children(node, first, end - first);
        }
    }
    lower_largest(node);
}

void weft_address_map_remove_range(weft_address_map *map, weft_address_store *store, uint64_t first,
                                   uint64_t last, weft_removal_visitor *visit, void *context) {
    WEFT_ASSERT(first <= last);
    if (!map->root) {
        return;
    }
    remove_range_below(map->root, &(range_removal){store, first, last, visit, context});
    if (!map->root->count) {
        weft_address_map_clear(map, store);
        return;
    }
    const uint64_t ends[] = {first, last};
    for (size_t i = 0; i < WEFT_COUNT_OF(ends); i++) {
        weft_address_map_descend(map, ends[i]);
        tidy_address_nodes(map, store, map->leaf);
    }
}
