// Pairs frees with allocations, and keeps the accounts. Reading them is in pool_listing.c.
#include "history/pool_ledger.h"

// Shares of the memory budget. Call stacks' accounts leave half of theirs to the zones'.
enum { LIVE_ALLOCATIONS_DIVISOR = 5, POOL_ACCOUNTS_DIVISOR = 16 };
enum { ALLOCATIONS_IN_CACHE = 4096 };

void weft_pool_ledger_init(weft_pool_ledger *ledger, weft_memory *memory,
                           const weft_catalog *catalog, weft_problems *problems) {
    const size_t nodes = memory->budget / LIVE_ALLOCATIONS_DIVISOR / sizeof(weft_address_node);
    *ledger = (weft_pool_ledger){.catalog = catalog,
                                 .problems = problems,
                                 .store = {.memory = memory, .room = nodes},
                                 .account_room = memory->budget / POOL_ACCOUNTS_DIVISOR};
    weft_mutex_init(&ledger->lock);
    weft_map_init(&ledger->accounts, memory, sizeof(void *), ledger->account_room / 2);
}

static void release_open_accounts(weft_memory *memory, weft_open_account *account) {
    for (weft_open_account *next; account; account = next) {
        next = account->next;
        weft_memory_release(memory, account, sizeof *account);
    }
}

void weft_pool_ledger_release(weft_pool_ledger *ledger) {
    weft_memory *memory = ledger->store.memory;
    for (weft_open_pool *pool = ledger->pools, *next; pool; pool = next) {
        next = pool->next;
        weft_address_map_clear(&pool->live, &ledger->store);
        release_open_accounts(memory, pool->accounts);
        release_open_accounts(memory, pool->stack_accounts);
        weft_memory_release(memory, pool, sizeof *pool);
    }
    weft_address_store_release(&ledger->store);
    weft_map_release(&ledger->accounts);
    weft_mutex_destroy(&ledger->lock);
}

// ---- Accounts --------------------------------------------------------------------------------

static weft_map_key open_account_key(uint32_t pool, uint32_t zone, uint32_t stack) {
    return (weft_map_key){(uint64_t)stack << 32 | zone, pool};
}

static weft_open_account *find_open_account(const weft_pool_ledger *ledger, weft_map_key key) {
    weft_open_account **found = weft_map_find(&ledger->accounts, key);
    return found ? *found : NULL;
}

// `size` is that of an account, or of a pool that starts with one.
static weft_open_account *add_open_account(weft_pool_ledger *ledger, weft_map_key key,
                                           size_t size) {
    weft_memory *memory = ledger->store.memory;
    weft_open_account *account =
        size <= ledger->account_room ? weft_memory_allocate_zeroed(memory, size) : NULL;
    weft_open_account **slot = account ? weft_map_insert(&ledger->accounts, key) : NULL;
    if (!slot) {
        weft_memory_release(memory, account, size);
        return NULL;
    }
    ledger->account_room -= size;
    account->figures.pool = (uint32_t)key.tag;
    account->figures.zone = (uint32_t)key.id;
    account->stack = (uint32_t)(key.id >> 32);
    account->of_zone = account;
    return *slot = account;
}

weft_open_pool *weft_pool_ledger_open(weft_pool_ledger *ledger, uint32_t site) {
    const weft_map_key key = open_account_key(site, WEFT_WHOLE_POOL, 0);
    weft_open_pool *pool = (weft_open_pool *)find_open_account(ledger, key);
    if (pool) {
        return pool;
    }
    pool = (weft_open_pool *)add_open_account(ledger, key, sizeof *pool);
    if (pool) {
        pool->least = UINT64_MAX;
        pool->next = ledger->pools;
        ledger->pools = pool;
    }
    return pool;
}

weft_open_account *weft_pool_ledger_open_account(weft_pool_ledger *ledger, weft_open_pool *pool,
                                                 uint32_t zone) {
    const weft_map_key key = open_account_key(pool->whole.figures.pool, zone, 0);
    weft_open_account *account = find_open_account(ledger, key);
    if (account) {
        return account;
    }
    account = add_open_account(ledger, key, sizeof *account);
    if (account) {
        account->next = pool->accounts;
        pool->accounts = account;
    }
    return account;
}

static weft_open_account *open_stack_account(weft_pool_ledger *ledger, weft_open_pool *pool,
                                             weft_open_account *of_zone, uint32_t stack) {
    const weft_map_key key = open_account_key(of_zone->figures.pool, of_zone->figures.zone, stack);
    weft_open_account *account = find_open_account(ledger, key);
    if (account ||
        ledger->account_room < ledger->store.memory->budget / POOL_ACCOUNTS_DIVISOR / 2) {
        return account;
    }
    account = add_open_account(ledger, key, sizeof *account);
    if (account) {
        account->of_zone = of_zone;
        account->next = pool->stack_accounts;
        pool->stack_accounts = account;
    }
    return account;
}

static void list_as_charged(weft_open_pool *pool, weft_open_account *account) {
    if (!account->is_charged) {
        account->is_charged = true;
        account->next_charged = pool->charged;
        pool->charged = account;
    }
}

WEFT_ALWAYS_INLINE void charge_figures(weft_pool_account *figures, uint64_t bytes) {
    figures->live_bytes += bytes;
    figures->live_count++;
    figures->peak_bytes = WEFT_MAX(figures->peak_bytes, figures->live_bytes);
    figures->allocations++;
    figures->allocated_bytes += bytes;
}

WEFT_ALWAYS_INLINE void discharge_account(weft_open_pool *pool, weft_open_account *account,
                                          uint64_t count, uint64_t bytes) {
    if (account->stack) {
        account->figures.live_bytes -= bytes;
    }
    account->of_zone->figures.live_bytes -= bytes;
    account->of_zone->figures.live_count -= count;
    pool->whole.figures.live_bytes -= bytes;
    pool->whole.figures.live_count -= count;
}

WEFT_ALWAYS_INLINE void count_frees(weft_pool_ledger *ledger, weft_open_account *of_zone,
                                    uint64_t count, uint64_t bytes) {
    if (!of_zone->freed_count) {
        of_zone->next_freeing = ledger->freeing;
        ledger->freeing = of_zone;
    }
    of_zone->freed_count += count;
    of_zone->freed_bytes += bytes;
}

void weft_pool_ledger_take_frees(weft_pool_ledger *ledger,
                                 void (*visit)(void *, const weft_pool_frees *), void *context) {
    weft_mutex_lock(&ledger->lock);
    for (weft_open_account *account = ledger->freeing; account; account = account->next_freeing) {
        visit(context, &(weft_pool_frees){account->figures.pool, account->figures.zone,
                                          account->freed_count, account->freed_bytes});
        account->freed_count = account->freed_bytes = 0;
    }
    ledger->freeing = NULL;
    weft_mutex_unlock(&ledger->lock);
}

// ---- Marks -----------------------------------------------------------------------------------

// Where the ledger has missed something, a mismatch is not the program's fault.
static void report_pool_mismatch(const weft_pool_ledger *ledger, const weft_open_pool *pool,
                                 weft_problem_kind kind, const weft_pool_mark *mark) {
    if (!ledger->lost_marks && pool->whole.figures.state == WEFT_POOL_EXACT) {
        weft_problems_add(ledger->problems, kind, mark->site, 1);
    }
}

static WEFT_NOINLINE void forget_repeated(weft_pool_ledger *ledger, weft_open_pool *pool,
                                          const weft_address_entry *live,
                                          const weft_pool_mark *mark) {
    report_pool_mismatch(ledger, pool, WEFT_PROBLEM_REPEATED_ALLOC, mark);
    discharge_account(pool, live->owner, 1, live->bytes);
    weft_address_map_remove(&pool->live, &ledger->store, live);
}

WEFT_ALWAYS_INLINE void post_allocation(weft_pool_ledger *ledger, weft_open_pool *pool,
                                        int64_t begin, const weft_pool_mark *mark) {
    weft_open_account *account = pool->recent;
    if (!account || account->figures.zone != mark->zone) {
        account = pool->recent = weft_pool_ledger_open_account(ledger, pool, mark->zone);
    }
    const weft_address_entry *earlier = weft_address_map_find(&pool->live, mark->a);
    if (WEFT_UNLIKELY(earlier)) {
        forget_repeated(ledger, pool, earlier, mark);
    }
    const weft_address_entry live = {mark->a, mark->b, begin + mark->time, account};
    if (!account || !weft_address_map_add(&pool->live, &ledger->store, &live)) {
        weft_problems_add(ledger->problems, WEFT_PROBLEM_LEDGER_FULL, mark->site, 1);
        pool->whole.figures.state = WEFT_POOL_PARTIAL;
        return;
    }
    pool->least = WEFT_MIN(pool->least, mark->a);
    pool->most = WEFT_MAX(pool->most, mark->a);
    list_as_charged(pool, account);
    charge_figures(&account->figures, mark->b);
    charge_figures(&pool->whole.figures, mark->b);
}

static WEFT_NOINLINE void post_unmatched_free(weft_pool_ledger *ledger, weft_open_pool *pool,
                                              const weft_pool_mark *mark) {
    report_pool_mismatch(ledger, pool, WEFT_PROBLEM_UNMATCHED_FREE, mark);
    weft_open_account *unknown = weft_pool_ledger_open_account(ledger, pool, 0);
    if (unknown) {
        count_frees(ledger, unknown, 1, 0);
    }
}

WEFT_ALWAYS_INLINE void post_free(weft_pool_ledger *ledger, weft_open_pool *pool,
                                  const weft_pool_mark *mark) {
    const weft_address_entry *live = weft_address_map_find(&pool->live, mark->a);
    if (WEFT_UNLIKELY(!live)) {
        post_unmatched_free(ledger, pool, mark);
        return;
    }
    weft_open_account *account = live->owner;
    count_frees(ledger, account->of_zone, 1, live->bytes);
    discharge_account(pool, account, 1, live->bytes);
    weft_address_map_remove(&pool->live, &ledger->store, live);
}

// It takes a step for each account that has allocated since the last time.
static void empty_pool(weft_pool_ledger *ledger, weft_open_pool *pool, bool counts_as_freed) {
    for (weft_open_account *account = pool->charged; account; account = account->next_charged) {
        weft_pool_account *figures = &account->figures;
        if (counts_as_freed && figures->live_count) {
            count_frees(ledger, account, figures->live_count, figures->live_bytes);
        }
        figures->live_bytes = figures->live_count = 0;
        account->is_charged = false;
    }
    pool->charged = NULL;
    pool->least = UINT64_MAX;
    pool->most = 0;
    pool->whole.figures.live_bytes = pool->whole.figures.live_count = 0;
    weft_address_map_clear(&pool->live, &ledger->store);
}

typedef struct range_freeing {
    weft_pool_ledger *ledger;
    weft_open_pool *pool;
} range_freeing;

static void free_in_range(void *context, void *owner, uint64_t count, uint64_t bytes) {
    const range_freeing *freeing = context;
    weft_open_account *account = owner;
    count_frees(freeing->ledger, account->of_zone, count, bytes);
    discharge_account(freeing->pool, account, count, bytes);
}

static WEFT_NOINLINE void post_range(weft_pool_ledger *ledger, weft_open_pool *pool, uint64_t first,
                                     uint64_t last) {
    if (first <= pool->least && last >= pool->most) {
        empty_pool(ledger, pool, true);
        return;
    }
    weft_address_map_remove_range(&pool->live, &ledger->store, first, last, free_in_range,
                                  &(range_freeing){ledger, pool});
}

static WEFT_NOINLINE void post_stack(weft_pool_ledger *ledger, weft_open_pool *pool,
                                     const weft_pool_mark *mark) {
    weft_address_entry *live = weft_address_map_find(&pool->live, mark->b);
    weft_open_account *of_zone = live ? live->owner : NULL;
    if (!of_zone || of_zone->stack || !(uint32_t)mark->a) {
        return;
    }
    weft_open_account *account = open_stack_account(ledger, pool, of_zone, (uint32_t)mark->a);
    if (!account) {
        weft_problems_add(ledger->problems, WEFT_PROBLEM_TOO_MANY_STACKS, mark->site, 1);
        return;
    }
    list_as_charged(pool, account);
    account->figures.live_bytes += live->bytes;
    weft_address_map_set_owner(&pool->live, live, account);
}

// For a large pool whose latest marks have been all over it. Returns the mark to ask again at.
static const weft_pool_mark *prefetch_for_marks(weft_open_pool *pool, const weft_pool_mark *mark,
                                                const weft_pool_mark *end) {
    const unsigned count = (unsigned)WEFT_MIN(end - mark, WEFT_MOST_PREFETCHED);
    if (pool->live.descents > WEFT_MOST_PREFETCHED / 2 &&
        pool->whole.figures.live_count > ALLOCATIONS_IN_CACHE) {
        uint64_t addresses[WEFT_MOST_PREFETCHED];
        for (unsigned i = 0; i < count; i++) {
            addresses[i] = mark[i].a;
        }
        weft_address_map_prefetch(&pool->live, addresses, count);
    }
    pool->live.descents = 0;
    return mark + count;
}

void weft_pool_ledger_post(weft_pool_ledger *ledger, int64_t begin, const weft_pool_mark *marks,
                           size_t count) {
    weft_mutex_lock(&ledger->lock);
    weft_open_pool *pool = NULL;
    uint32_t site = 0;
    const weft_pool_mark *unfetched = marks;
    for (const weft_pool_mark *mark = marks; mark < marks + count; mark++) {
        if (mark->site != site) {
            site = mark->site;
            const uint32_t name = weft_catalog_canonical(ledger->catalog, site);
            if (!pool || pool->whole.figures.pool != name) {
                pool = weft_pool_ledger_open(ledger, name);
            }
        }
        if (WEFT_UNLIKELY(mark >= unfetched) && pool) {
            unfetched = prefetch_for_marks(pool, mark, marks + count);
        }
        if (WEFT_UNLIKELY(!pool)) {
            weft_problems_add(ledger->problems, WEFT_PROBLEM_LEDGER_FULL, site, 1);
            ledger->lost_marks = true;
        } else if (WEFT_UNLIKELY(pool->whole.figures.state == WEFT_POOL_OFF)) {
            continue;
        } else if (mark->kind == WEFT_POOL_ALLOCATE) {
            post_allocation(ledger, pool, begin, mark);
        } else if (mark->kind == WEFT_POOL_FREE) {
            post_free(ledger, pool, mark);
        } else if (mark->kind == WEFT_POOL_FREE_RANGE) {
            post_range(ledger, pool, mark->a, mark->b);
        } else {
            post_stack(ledger, pool, mark);
        }
    }
    weft_mutex_unlock(&ledger->lock);
}

void weft_pool_ledger_note_loss(weft_pool_ledger *ledger) {
    weft_mutex_lock(&ledger->lock);
    ledger->lost_marks = true;
    weft_mutex_unlock(&ledger->lock);
}

void weft_pool_ledger_switch(weft_pool_ledger *ledger, uint32_t site, bool on) {
    weft_mutex_lock(&ledger->lock);
    weft_open_pool *pool = weft_pool_ledger_open(ledger, site);
    if (pool) {
        empty_pool(ledger, pool, false);
        pool->whole.figures.state = on ? WEFT_POOL_PARTIAL : WEFT_POOL_OFF;
    }
    ledger->lost_marks |= !pool;
    weft_mutex_unlock(&ledger->lock);
}
