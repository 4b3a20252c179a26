// A name's number is the offset of its text, which the form that is shown follows.
#include "playtest/name_pool.h"

#include "base/text.h"

void weft_name_pool_init(weft_name_pool *pool, weft_memory *memory) {
    *pool = (weft_name_pool){.texts.memory = memory};
    weft_map_init(&pool->by_hash, memory, sizeof(uint32_t), SIZE_MAX);
}

void weft_name_pool_release(weft_name_pool *pool) {
    weft_buffer_release(&pool->texts);
    weft_map_release(&pool->by_hash);
}

// The tag counts the texts with one hash.
bool weft_name_pool_add(weft_name_pool *pool, const char *text, const char *shown, uint32_t *name) {
    weft_map_key key = {weft_text_hash(text, strlen(text)), 1};
    for (const uint32_t *known; (known = weft_map_find(&pool->by_hash, key)); key.tag++) {
        if (strcmp(weft_name_text(pool, *known), text) == 0) {
            *name = *known;
            return true;
        }
    }
    *name = (uint32_t)pool->texts.bytes.count;
    shown = shown ? shown : "";
    weft_buffer_append(&pool->texts, text, strlen(text) + 1);
    weft_buffer_append(&pool->texts, shown, strlen(shown) + 1);
    const bool fits = !pool->texts.failed && pool->texts.bytes.count < UINT32_MAX;
    uint32_t *slot = fits ? weft_map_insert(&pool->by_hash, key) : NULL;
    if (slot) {
        *slot = *name;
    }
    return slot != NULL;
}

const char *weft_name_text(const weft_name_pool *pool, uint32_t name) {
    return pool->texts.bytes.items + name;
}

const char *weft_name_shown(const weft_name_pool *pool, uint32_t name) {
    const char *text = weft_name_text(pool, name), *shown = text + strlen(text) + 1;
    return *shown ? shown : text;
}

int weft_names_compare(const weft_name_pool *pool, uint32_t a, uint32_t b) {
    return a == b ? 0 : strcmp(weft_name_text(pool, a), weft_name_text(pool, b));
}
