// Texts that many files repeat, each kept once and known by a number.
#pragma once

#include "base/buffer.h"
#include "base/map.h"

typedef struct weft_name_pool {
    weft_buffer texts;
    weft_map by_hash;
} weft_name_pool;

void weft_name_pool_init(weft_name_pool *pool, weft_memory *memory);
void weft_name_pool_release(weft_name_pool *pool);

// `shown` is its form for people, or NULL if that is the same. False when out of memory.
bool weft_name_pool_add(weft_name_pool *pool, const char *text, const char *shown, uint32_t *name);

// These last until the next is added.
const char *weft_name_text(const weft_name_pool *pool, uint32_t name);
const char *weft_name_shown(const weft_name_pool *pool, uint32_t name);
// By their texts, so the order does not depend on which came first.
int weft_names_compare(const weft_name_pool *pool, uint32_t a, uint32_t b);
