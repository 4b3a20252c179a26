// The tree of live allocations, against an array with a place for every address.
#include "tests/profiler/support/scripted.h"

#include "history/address_map.h"

enum { PLACES = 1 << 17, OWNERS = 3, SHIFT = 47 };

typedef struct owner_sum {
    uint64_t count, bytes;
} owner_sum;

static weft_memory memory;
static weft_address_store store;
static weft_address_map map;
static weft_address_entry model[PLACES]; // one that is not there has no owner
static owner_sum removed[OWNERS];
static uint64_t seed;

static uint32_t draw_below(uint32_t limit) {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(seed >> 33) % limit;
}

// From 0 to UINT64_MAX.
static uint64_t address_of(uint32_t place) {
    return place == PLACES - 1 ? UINT64_MAX : (uint64_t)place << SHIFT;
}

static int start(void **state) {
    (void)state;
    weft_memory_init(&memory, NULL, SIZE_MAX);
    store = (weft_address_store){.memory = &memory, .room = SIZE_MAX};
    memset(model, 0, sizeof model);
    seed = 1;
    return 0;
}

static int stop(void **state) {
    (void)state;
    weft_address_map_clear(&map, &store);
    weft_address_store_release(&store);
    return atomic_load(&memory.used) != 0;
}

static bool add(uint32_t place) {
    const weft_address_entry entry = {address_of(place), draw_below(8) ? 48 : draw_below(100000),
                                      place, &removed[place / 1000 % 2 ? draw_below(OWNERS) : 0]};
    assert_int_equal(weft_address_map_find(&map, entry.address) != NULL, !!model[place].owner);
    if (model[place].owner || !weft_address_map_add(&map, &store, &entry)) {
        return false;
    }
    model[place] = entry;
    return true;
}

static void take(uint32_t place) {
    const weft_address_entry *entry = weft_address_map_find(&map, address_of(place));
    assert_int_equal(entry != NULL, !!model[place].owner);
    if (entry) {
        weft_address_map_remove(&map, &store, entry);
        model[place].owner = NULL;
    }
}

static void note_removal(void *context, void *owner, uint64_t count, uint64_t bytes) {
    (void)context;
    ((owner_sum *)owner)->count += count;
    ((owner_sum *)owner)->bytes += bytes;
}

static void take_range(uint32_t first, uint32_t last) {
    weft_address_map_remove_range(&map, &store, address_of(first), address_of(last), note_removal,
                                  NULL);
    for (weft_address_entry *entry = &model[first]; entry <= &model[last]; entry++) {
        if (entry->owner) {
            ((owner_sum *)entry->owner)->count--;
            ((owner_sum *)entry->owner)->bytes -= entry->bytes;
            entry->owner = NULL;
        }
    }
    assert_memory_equal(removed, (owner_sum[OWNERS]){0}, sizeof removed);
}

// Returns the leaves at and below it.
static size_t check_node(const weft_address_node *node) { // NOLINT(misc-no-recursion)
    uint64_t largest = 0;
    size_t leaves = node->is_leaf;
    assert_true(node->count || !node->parent);
    for (unsigned i = 0; i < WEFT_LEAF_ENTRIES; i++) {
        largest = node->used >> i & 1 ? WEFT_MAX(largest, node->entries[i].bytes) : largest;
    }
    for (unsigned i = 0; !node->is_leaf && i < node->count; i++) {
        assert_ptr_equal(node->children[i]->parent, node);
        leaves += check_node(node->children[i]);
        largest = WEFT_MAX(largest, node->children[i]->largest);
    }
    assert_int_equal(node->largest, largest);
    return leaves;
}

// Returns how many entries a leaf has on average.
static size_t check_all(void) {
    uint32_t place = 0;
    size_t count = 0;
    uint64_t first = 0;
    do {
        const weft_address_entry *entries[WEFT_LEAF_ENTRIES];
        const unsigned found = weft_address_map_list(&map, first, entries);
        for (unsigned i = 0; i < found; i++, place++, count++) {
            while (place < PLACES - 1 && !model[place].owner) {
                place++;
            }
            assert_memory_equal(entries[i], &model[place], sizeof *model);
        }
        first = map.most + 1;
    } while (first);
    for (; place < PLACES; place++) {
        assert_null(model[place].owner);
    }
    return map.root ? count / check_node(map.root) : 0;
}

static void random_changes_agree_with_the_model(void **state) {
    (void)state;
    for (int round = 0; round < 150; round++) {
        const uint32_t length = 1 + draw_below(1u << (4 + draw_below(14)));
        const uint32_t first = round % 7 ? draw_below(PLACES - length + 1) : PLACES - length;
        const uint32_t manner = draw_below(8);
        for (uint32_t i = 0; manner < 7 && i < length; i++) {
            const uint32_t places[] = {first + i, first + length - 1 - i,
                                       first + draw_below(length)};
            manner < 4 ? (void)add(places[manner % 3]) : take(places[manner % 3]);
        }
        if (manner == 7) {
            take_range(round % 5 ? first : 0, first + length - 1);
        }
        check_all();
    }
    take_range(0, PLACES - 1);
    assert_null(map.root);
}

static void leaves_stay_filled_in_any_order(void **state) {
    (void)state;
    for (uint32_t place = 0; place < PLACES / 2; place++) {
        add(place);
    }
    assert_int_equal(check_all(), WEFT_LEAF_ENTRIES);
    for (uint32_t place = PLACES; place-- > PLACES / 2;) {
        add(place);
    }
    assert_true(check_all() >= WEFT_LEAF_ENTRIES / 2);
    for (uint32_t i = 0; i < PLACES / 100 * 99; i++) {
        take(i * 40503 % PLACES);
    }
    assert_true(check_all() >= 3);
}

static void a_full_store_refuses_and_a_cleared_map_gives_its_nodes_back(void **state) {
    (void)state;
    for (size_t room = 0; room < 70; room++) {
        store.room++;
        uint32_t added = 0;
        while (add(added * 40503 % PLACES)) {
            added++;
        }
        assert_true(added >= WEFT_LEAF_ENTRIES / 2 * room / 2);
        check_all();
        weft_address_map_clear(&map, &store);
        memset(model, 0, sizeof model);
    }
    assert_true(atomic_load(&memory.used) <= 70 * sizeof(weft_address_node));
}

typedef struct largest_search {
    weft_address_entry best;
    int asked;
} largest_search;

static bool beats_best(void *context, uint64_t bytes, uint64_t address) {
    largest_search *search = context;
    search->asked++;
    return !search->best.owner || bytes > search->best.bytes ||
           (bytes == search->best.bytes && address < search->best.address);
}

static void take_as_best(void *context, const weft_address_entry *entry) {
    ((largest_search *)context)->best = *entry;
}

static void the_largest_is_found_without_a_walk_of_all(void **state) {
    (void)state;
    for (int rising = 0; rising < 2; rising++) {
        for (uint64_t address = 1; address <= 100000; address++) {
            const weft_address_entry entry = {address, rising ? address : 48, 0, removed};
            assert_null(weft_address_map_find(&map, address));
            assert_true(weft_address_map_add(&map, &store, &entry));
        }
        largest_search search = {0};
        weft_address_map_visit_largest(&map,
                                       &(weft_largest_visitor){beats_best, take_as_best, &search});
        assert_int_equal(search.best.address, rising ? 100000 : 1);
        assert_true(search.asked < 50);
        weft_address_map_clear(&map, &store);
    }
}

#define MAP_TEST(test) cmocka_unit_test_setup_teardown(test, start, stop)

int main(void) {
    const struct CMUnitTest tests[] = {
        MAP_TEST(random_changes_agree_with_the_model),
        MAP_TEST(leaves_stay_filled_in_any_order),
        MAP_TEST(a_full_store_refuses_and_a_cleared_map_gives_its_nodes_back),
        MAP_TEST(the_largest_is_found_without_a_walk_of_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
