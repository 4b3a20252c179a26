// Pages of queries, and the recordings that own them.
#include "gpu/gpu_pool.h"

bool weft_gpu_pool_init(weft_gpu_pool *pool, weft_memory *memory, uint32_t query_count) {
    const uint32_t count = query_count / WEFT_GPU_PAGE_SIZE;
    pool->memory = memory;
    weft_mutex_init(&pool->lock);
    pool->pages = weft_memory_allocate_zeroed(memory, count * sizeof *pool->pages);
    if (!pool->pages) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        pool->pages[i].first_query = i * WEFT_GPU_PAGE_SIZE;
        pool->pages[i].next = i + 1 < count ? &pool->pages[i + 1] : NULL;
    }
    pool->page_count = pool->free_page_count = count;
    pool->first_free = pool->pages;
    pool->last_free = &pool->pages[count - 1];
    return true;
}

void weft_gpu_pool_release(weft_gpu_pool *pool) {
    for (weft_gpu_recording *list = pool->made_recordings, *next; list; list = next) {
        next = list->next_made;
        weft_array_release(pool->memory, &list->calls);
        weft_memory_release(pool->memory, list, sizeof *list);
    }
    weft_memory_release(pool->memory, pool->pages, pool->page_count * sizeof *pool->pages);
    weft_mutex_destroy(&pool->lock);
}

// The caller holds the lock.
static weft_gpu_recording *take_gpu_recording(weft_gpu_pool *pool) {
    weft_gpu_recording *list = pool->free_recordings;
    if (list) {
        pool->free_recordings = list->next_free;
    } else if ((list = weft_memory_allocate_zeroed(pool->memory, sizeof *list))) {
        list->next_made = pool->made_recordings;
        pool->made_recordings = list;
    } else {
        return NULL;
    }
    memset(list, 0, offsetof(weft_gpu_recording, references));
    atomic_store_explicit(&list->references, 1, memory_order_relaxed);
    return list;
}

weft_gpu_recording *weft_gpu_pool_open(weft_gpu_pool *pool, unsigned slot, void *commands) {
    static _Atomic uint64_t opened;
    const uint64_t serial = atomic_fetch_add_explicit(&opened, 1, memory_order_relaxed) + 1;
    weft_mutex_lock(&pool->lock);
    const bool has_place = pool->free_place_count || pool->places_used < WEFT_GPU_MAX_LISTS;
    weft_gpu_recording *list = has_place ? take_gpu_recording(pool) : NULL;
    if (list) {
        const uint32_t place = pool->free_place_count ? pool->free_places[--pool->free_place_count]
                                                      : pool->places_used++;
        list->id = (serial * WEFT_GPU_MAX_LISTS + place) * WEFT_GPU_MAX_QUEUES + slot;
        list->commands = commands;
        pool->lists[place] = list;
    }
    weft_mutex_unlock(&pool->lock);
    return list;
}

void weft_gpu_pool_close(weft_gpu_pool *pool, weft_gpu_recording *list) {
    const uint32_t place = weft_gpu_list_place(list->id);
    weft_mutex_lock(&pool->lock);
    pool->lists[place] = NULL;
    pool->free_places[pool->free_place_count++] = (uint16_t)place;
    weft_mutex_unlock(&pool->lock);
    weft_gpu_pool_let_go(pool, list);
}

bool weft_gpu_pool_renew(weft_gpu_pool *pool, const weft_gpu_recording *list) {
    weft_mutex_lock(&pool->lock);
    weft_gpu_recording *fresh = take_gpu_recording(pool);
    if (fresh) {
        fresh->id = list->id;
        fresh->immediate = list->immediate;
        fresh->zone_serial = list->zone_serial;
        pool->lists[weft_gpu_list_place(list->id)] = fresh;
    }
    weft_mutex_unlock(&pool->lock);
    return fresh != NULL;
}

static bool drop_gpu_reference(weft_gpu_recording *list) {
    return atomic_fetch_sub_explicit(&list->references, 1, memory_order_acq_rel) == 1;
}

static void free_gpu_recording(weft_gpu_pool *pool, weft_gpu_recording *list) {
    weft_mutex_lock(&pool->lock);
    if (list->first_page) {
        *(pool->first_free ? &pool->last_free->next : &pool->first_free) = list->first_page;
        pool->last_free = list->last_page;
        pool->free_page_count += (list->mark_count + list->room) / WEFT_GPU_PAGE_SIZE;
    }
    list->next_free = pool->free_recordings;
    pool->free_recordings = list;
    weft_mutex_unlock(&pool->lock);
}

void weft_gpu_pool_let_go(weft_gpu_pool *pool, weft_gpu_recording *list) {
    if (!drop_gpu_reference(list)) {
        return;
    }
    while (list->calls.count) {
        weft_gpu_recording *secondary = list->calls.items[--list->calls.count].secondary;
        if (drop_gpu_reference(secondary)) {
            free_gpu_recording(pool, secondary);
        }
    }
    free_gpu_recording(pool, list);
}

bool weft_gpu_pool_add_page(weft_gpu_pool *pool, weft_gpu_recording *list) {
    if (list->fixed) {
        return false;
    }
    weft_mutex_lock(&pool->lock);
    weft_gpu_page *page = pool->first_free;
    if (page) {
        pool->first_free = page->next;
        pool->free_page_count--;
    }
    weft_mutex_unlock(&pool->lock);
    if (!page) {
        return false;
    }
    page->next = NULL;
    page->mark_count = page->query_count = 0;
    if (list->first_page) {
        list->last_page->next = page;
    } else {
        list->first_page = list->page = page;
    }
    list->last_page = page;
    list->room += WEFT_GPU_PAGE_SIZE;
    return true;
}

bool weft_gpu_pool_is_half_used(weft_gpu_pool *pool) {
    weft_mutex_lock(&pool->lock);
    const bool half_used = 2 * pool->free_page_count <= pool->page_count;
    weft_mutex_unlock(&pool->lock);
    return half_used;
}
