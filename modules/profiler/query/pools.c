// Allocations by pool and zone.
#include "query/pools.h"

#include "base/assert.h"
#include "base/sort.h"
#include "query/events.h"

typedef struct pool_gathering {
    weft_pool_list *rows;
    size_t wanted;
} pool_gathering;

// Only stores what there is room for: it runs under the ledger's lock.
static void gather_account(void *context, const weft_pool_account *account) {
    pool_gathering *gathering = context;
    if (gathering->wanted++ < gathering->rows->capacity) {
        gathering->rows->items[gathering->rows->count++] = (weft_pool_row){.account = *account};
    }
}

static uint64_t pool_row_key(const weft_pool_row *row) {
    return (uint64_t)row->account.pool << 32 | row->account.zone;
}

static int compare_pool_keys(const void *a, const void *b, void *context) {
    (void)context;
    return WEFT_ORDER(pool_row_key(a), pool_row_key(b));
}

static int compare_pool_rows(const void *left, const void *right, void *context) {
    const weft_pool_account *a = &((const weft_pool_row *)left)->account;
    const weft_pool_account *b = &((const weft_pool_row *)right)->account;
    (void)context;
    int order = WEFT_ORDER(a->pool, b->pool);
    order = order ? order : WEFT_ORDER(a->zone != WEFT_WHOLE_POOL, b->zone != WEFT_WHOLE_POOL);
    return order ? order : WEFT_ORDER(b->live_bytes, a->live_bytes);
}

static void add_churn(weft_pool_list *rows, uint32_t pool, uint32_t zone, const weft_event *event) {
    const uint64_t key = (uint64_t)pool << 32 | zone;
    size_t at;
    WEFT_SEARCH(at, rows->count, pool_row_key(&rows->items[at]) >= key);
    if (at < rows->count && pool_row_key(&rows->items[at]) == key) {
        weft_pool_row *row = &rows->items[at];
        const bool allocates = event->kind == WEFT_EVENT_ALLOC;
        *(allocates ? &row->allocations : &row->frees) += 1;
        *(allocates ? &row->allocated_bytes : &row->freed_bytes) += event->b;
    }
}

bool weft_pools_start(weft_history *history, weft_memory *memory, weft_pool_list *out) {
    pool_gathering gathering = {out, 0};
    do {
        if (!weft_array_reserve(memory, out, 2 * gathering.wanted)) {
            return false;
        }
        out->count = gathering.wanted = 0;
        weft_ledger_accounts(&history->ledger, gather_account, &gathering);
    } while (gathering.wanted > out->count);
    return weft_array_sort(memory, out, compare_pool_keys, NULL);
}

void weft_pools_add(weft_frames frames, weft_pool_list *out) {
    const weft_catalog *catalog = frames.snapshot->catalog;
    for (weft_event_walk walk = weft_events_of(frames); weft_events_next(&walk);) {
        const weft_event *event = walk.event;
        if (event->kind == WEFT_EVENT_ALLOC || event->kind == WEFT_EVENT_FREE) {
            const uint32_t pool = weft_catalog_canonical(catalog, event->site);
            const uint32_t zone = event->kind == WEFT_EVENT_ALLOC ? event->zone : event->other;
            add_churn(out, pool, WEFT_WHOLE_POOL, event);
            add_churn(out, pool, weft_catalog_canonical(catalog, zone), event);
        }
    }
}

bool weft_pools_finish(weft_memory *memory, weft_pool_list *out) {
    return weft_array_sort(memory, out, compare_pool_rows, NULL);
}

typedef struct largest_allocations {
    uint32_t pool;
    weft_allocation *items;
    size_t count, limit;
} largest_allocations;

static bool is_listed_before(const weft_allocation *a, const weft_allocation *b) {
    return a->bytes != b->bytes ? a->bytes > b->bytes : a->address < b->address;
}

static void consider_allocation(void *context, const weft_allocation *allocation) {
    largest_allocations *list = context;
    if (list->pool && allocation->pool != list->pool) {
        return;
    }
    size_t at = list->count;
    list->count += list->count < list->limit;
    for (; at && is_listed_before(allocation, &list->items[at - 1]); at--) {
        if (at < list->limit) {
            list->items[at] = list->items[at - 1];
        }
    }
    if (at < list->limit) {
        list->items[at] = *allocation;
    }
}

size_t weft_pools_largest(weft_history *history, uint32_t pool, weft_allocation *out,
                          size_t limit) {
    largest_allocations list = {pool, out, 0, limit};
    weft_ledger_allocations(&history->ledger, consider_allocation, &list);
    return list.count;
}

static void consider_allocation_once(void *context, const weft_allocation *allocation) {
    const largest_allocations *list = context;
    if (list->count == list->limit &&
        !is_listed_before(allocation, &list->items[list->count - 1])) {
        return;
    }
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].address == allocation->address &&
            list->items[i].pool == allocation->pool) {
            return;
        }
    }
    consider_allocation(context, allocation);
}

void weft_pools_seek_largest(weft_history *history, weft_largest_search *search, size_t most,
                             weft_allocation *out, size_t limit) {
    WEFT_ASSERT(limit > 0 && !search->done);
    largest_allocations list = {0, out, search->count, limit};
    search->done = weft_ledger_more_allocations(&history->ledger, &search->cursor, most,
                                                consider_allocation_once, &list);
    search->count = list.count;
}
