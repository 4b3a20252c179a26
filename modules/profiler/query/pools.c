// Allocations by pool and zone.
#include "query/pools.h"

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
        row->allocations += weft_event_allocations(event);
        row->frees += weft_event_frees(event);
        *(weft_event_allocations(event) ? &row->allocated_bytes : &row->freed_bytes) += event->b;
    }
}

bool weft_pools_start(weft_history *history, weft_memory *memory, weft_pool_list *out) {
    pool_gathering gathering = {out, 0};
    do {
        if (!weft_array_reserve(memory, out, 2 * gathering.wanted)) {
            return false;
        }
        out->count = gathering.wanted = 0;
        weft_pool_ledger_accounts(&history->pools, gather_account, &gathering);
    } while (gathering.wanted > out->count);
    return weft_array_sort(memory, out, compare_pool_keys, NULL);
}

void weft_pools_add(weft_frames frames, weft_pool_list *out) {
    const weft_catalog *catalog = frames.snapshot->catalog;
    for (weft_event_walk walk = weft_events_of(frames); weft_events_next(&walk);) {
        const weft_event *event = walk.event;
        if (weft_event_allocations(event) || weft_event_frees(event)) {
            const uint32_t pool = weft_catalog_canonical(catalog, event->site);
            const uint32_t zone = weft_event_allocations(event) ? event->zone : event->other;
            add_churn(out, pool, WEFT_WHOLE_POOL, event);
            add_churn(out, pool, weft_catalog_canonical(catalog, zone), event);
        }
    }
}

bool weft_pools_finish(weft_memory *memory, weft_pool_list *out) {
    return weft_array_sort(memory, out, compare_pool_rows, NULL);
}

const char *weft_pool_state_name(weft_pool_state state) {
    static const char *const names[WEFT_POOL_STATES] = {"exact", "partial", "inexact", "off"};
    return names[state];
}
