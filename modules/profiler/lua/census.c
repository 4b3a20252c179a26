// In Lua 5.1, 5.3 and 5.4, each object starts with a link to the next older one and a byte for its
// type. All else that is needed of a thread's layout is measured on a scratch state.
#include "lua/census.h"

#include <stdlib.h>

typedef struct object_head {
    struct object_head *older;
    unsigned char type;
} object_head;

typedef struct scratch_blocks {
    char *first; // since it was last cleared
    size_t first_size;
} scratch_blocks;

static void *allocate_scratch(void *context, void *block, size_t old_size, size_t size) {
    (void)old_size;
    scratch_blocks *blocks = context;
    if (!size) {
        free(block);
        return NULL;
    }
    char *moved = block ? realloc(block, size) : calloc(1, size);
    if (!blocks->first) {
        *blocks = (scratch_blocks){moved, size};
    }
    return moved;
}

static const void *word_of_thread(const lua_State *thread, size_t offset) {
    const void *word;
    memcpy(&word, (const char *)thread + offset, sizeof word);
    return word;
}

static bool measure_threads(weft_lua_census *census) {
    scratch_blocks blocks = {0};
    lua_State *scratch = lua_newstate(allocate_scratch, &blocks);
    if (!scratch) {
        return false;
    }
    lua_gc(scratch, LUA_GCSTOP, 0);
    blocks.first = NULL;
    const lua_State *thread = lua_newthread(scratch);
    census->block_size = blocks.first_size;
    census->state_offset = (size_t)((const char *)thread - blocks.first);
    size_t offset = 2 * sizeof(void *);
    while (!word_of_thread(thread, offset) ||
           word_of_thread(thread, offset) != word_of_thread(scratch, offset)) {
        offset += sizeof(void *);
    }
    census->global_offset = offset;
    lua_close(scratch);
    return true;
}

static weft_map_key key_of_thread(const void *thread) {
    return (weft_map_key){(uintptr_t)thread, 1};
}

bool weft_lua_census_open(weft_lua_census *census, lua_State *newest, lua_State *main_thread) {
    weft_memory_init(&census->memory, NULL, SIZE_MAX);
    weft_map_init(&census->threads, &census->memory, sizeof(weft_lua_trip), SIZE_MAX);
    atomic_store(&census->newborn, NULL);
    if (!measure_threads(census)) {
        return false;
    }
    census->global = word_of_thread(newest, census->global_offset);
    bool listed = weft_map_insert(&census->threads, key_of_thread(main_thread));
    for (const object_head *object = (const void *)newest; listed && object;
         object = object->older) {
        listed =
            object->type != LUA_TTHREAD || weft_map_insert(&census->threads, key_of_thread(object));
    }
    return listed;
}

void weft_lua_census_close(weft_lua_census *census) {
    weft_map_release(&census->threads);
}

// Lua fills a new thread in before it allocates the thread's stack. Out of memory, it goes
// unlisted.
void weft_lua_census_before(weft_lua_census *census, void *block, size_t old_size) {
    const char *newborn = atomic_exchange(&census->newborn, NULL);
    const lua_State *thread = newborn ? (const void *)(newborn + census->state_offset) : NULL;
    if (thread && ((const object_head *)thread)->type == LUA_TTHREAD &&
        word_of_thread(thread, census->global_offset) == census->global) {
        weft_map_insert(&census->threads, key_of_thread(thread));
    }
    if (block && old_size == census->block_size) {
        void *listed =
            weft_map_find(&census->threads, key_of_thread((char *)block + census->state_offset));
        if (listed) {
            weft_map_remove(&census->threads, listed);
        }
    }
}

// It is cleared, or what a dead thread left there could pass for a new one.
void weft_lua_census_after(weft_lua_census *census, void *block, size_t size) {
    if (block && size == census->block_size) {
        memset(block, 0, size);
        atomic_store(&census->newborn, block);
    }
}

weft_lua_trip *weft_lua_census_trip(const weft_lua_census *census, const lua_State *thread) {
    return weft_map_find(&census->threads, key_of_thread(thread));
}

weft_lua_trip *weft_lua_census_next(const weft_lua_census *census, size_t *cursor,
                                    lua_State **thread) {
    weft_map_key key;
    weft_lua_trip *trip = weft_map_next(&census->threads, cursor, &key);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the map's keys are numbers
    *thread = trip ? (lua_State *)(uintptr_t)key.id : NULL;
    return trip;
}
