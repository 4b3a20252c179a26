// Reads the pools' ledger, and rebuilds a saved one.
#include "history/pool_ledger.h"

void weft_pool_ledger_accounts(weft_pool_ledger *ledger,
                               void (*visit)(void *, const weft_pool_account *), void *context) {
    weft_mutex_lock(&ledger->lock);
    for (const weft_open_pool *pool = ledger->pools; pool; pool = pool->next) {
        weft_pool_account figures = pool->whole.figures;
        // One that has only been freed from has nothing to say.
        if (!figures.allocations && figures.state == WEFT_POOL_EXACT) {
            continue;
        }
        const bool inexact = ledger->lost_marks && figures.state != WEFT_POOL_OFF;
        const weft_pool_state state = inexact ? WEFT_POOL_INEXACT : figures.state;
        figures.state = state;
        visit(context, &figures);
        for (const weft_open_account *account = pool->accounts; account; account = account->next) {
            figures = account->figures;
            figures.state = state;
            if (figures.allocations) {
                visit(context, &figures);
            }
        }
    }
    weft_mutex_unlock(&ledger->lock);
}

static weft_allocation allocation_of_entry(const weft_address_entry *entry) {
    const weft_open_account *account = entry->owner;
    return (weft_allocation){.pool = account->figures.pool,
                             .zone = account->figures.zone,
                             .address = entry->address,
                             .bytes = entry->bytes,
                             .time = entry->time,
                             .stack = account->stack};
}

void weft_pool_ledger_stacks(weft_pool_ledger *ledger,
                             void (*visit)(void *, const weft_allocation *), void *context) {
    weft_mutex_lock(&ledger->lock);
    for (const weft_open_pool *pool = ledger->pools; pool; pool = pool->next) {
        for (weft_open_account *account = pool->stack_accounts; account; account = account->next) {
            const weft_address_entry sum = {.bytes = account->figures.live_bytes, .owner = account};
            const weft_allocation allocation = allocation_of_entry(&sum);
            if (sum.bytes) {
                visit(context, &allocation);
            }
        }
    }
    weft_mutex_unlock(&ledger->lock);
}

typedef struct largest_allocations {
    weft_allocation *items;
    size_t count, limit;
    uint32_t pool; // that is being searched
} largest_allocations;

static bool is_listed_before(uint64_t bytes, uint64_t address, uint32_t pool,
                             const weft_allocation *other) {
    if (bytes != other->bytes) {
        return bytes > other->bytes;
    }
    return address != other->address ? address < other->address : pool < other->pool;
}

static bool is_among_largest(void *context, uint64_t bytes, uint64_t address) {
    const largest_allocations *list = context;
    return list->count < list->limit ||
           is_listed_before(bytes, address, list->pool, &list->items[list->count - 1]);
}

static void add_to_largest(void *context, const weft_address_entry *entry) {
    largest_allocations *list = context;
    list->count += list->count < list->limit;
    size_t at = list->count - 1;
    for (; at && is_listed_before(entry->bytes, entry->address, list->pool, &list->items[at - 1]);
         at--) {
        list->items[at] = list->items[at - 1];
    }
    list->items[at] = allocation_of_entry(entry);
}

size_t weft_pool_ledger_largest(weft_pool_ledger *ledger, weft_allocation *out, size_t limit) {
    largest_allocations list = {.items = out, .limit = limit};
    const weft_largest_visitor visitor = {is_among_largest, add_to_largest, &list};
    weft_mutex_lock(&ledger->lock);
    for (const weft_open_pool *pool = ledger->pools; pool && limit; pool = pool->next) {
        list.pool = pool->whole.figures.pool;
        weft_address_map_visit_largest(&pool->live, &visitor);
    }
    weft_mutex_unlock(&ledger->lock);
    return list.count;
}

size_t weft_pool_ledger_list(weft_pool_ledger *ledger, weft_allocation_cursor *cursor,
                             weft_allocation *out, size_t limit) {
    weft_mutex_lock(&ledger->lock);
    if (!cursor->started) {
        *cursor = (weft_allocation_cursor){.started = true, .pool = ledger->pools};
    }
    size_t count = 0;
    while (cursor->pool && count + WEFT_LEAF_ENTRIES <= limit) {
        const weft_address_entry *entries[WEFT_LEAF_ENTRIES];
        const unsigned found = weft_address_map_list(&cursor->pool->live, cursor->address, entries);
        for (unsigned i = 0; i < found; i++) {
            out[count++] = allocation_of_entry(entries[i]);
        }
        cursor->address = cursor->pool->live.most + 1;
        if (!cursor->address) {
            cursor->pool = cursor->pool->next;
        }
    }
    weft_mutex_unlock(&ledger->lock);
    return count;
}

bool weft_pool_ledger_restore_account(weft_pool_ledger *ledger, const weft_pool_account *saved) {
    weft_open_pool *pool = weft_pool_ledger_open(ledger, saved->pool);
    weft_open_account *account =
        pool ? weft_pool_ledger_open_account(ledger, pool, saved->zone) : NULL;
    if (account) {
        account->figures = *saved;
    }
    return account != NULL;
}

bool weft_pool_ledger_restore_state(weft_pool_ledger *ledger, uint32_t site,
                                    weft_pool_state state) {
    weft_open_pool *pool = weft_pool_ledger_open(ledger, site);
    if (pool) {
        pool->whole.figures.state = state;
    }
    return pool != NULL;
}

bool weft_pool_ledger_restore_allocation(weft_pool_ledger *ledger, const weft_allocation *saved) {
    weft_open_pool *pool = weft_pool_ledger_open(ledger, saved->pool);
    weft_open_account *account =
        pool ? weft_pool_ledger_open_account(ledger, pool, saved->zone) : NULL;
    if (!account) {
        return false;
    }
    const weft_address_entry live = {saved->address, saved->bytes, saved->time, account};
    return weft_address_map_find(&pool->live, saved->address) ||
           weft_address_map_add(&pool->live, &ledger->store, &live);
}
