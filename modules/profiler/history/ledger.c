// Pairs frees with allocations, and a lock's waits, acquisitions and releases.
#include "history/ledger.h"

typedef struct live_allocation {
    uint64_t bytes;
    int64_t time;
    uint32_t zone, stack;
} live_allocation;

typedef struct lock_hold {
    int64_t waiting_since, held_since;
    uint32_t site;
    uint32_t count; // above 1 for a recursive lock
    bool waiting, shared;
} lock_hold;

void weft_ledger_init(weft_ledger *ledger, weft_memory *memory, const weft_catalog *catalog,
                      weft_problems *problems) {
    *ledger = (weft_ledger){.catalog = catalog, .problems = problems};
    weft_mutex_init(&ledger->lock);
    weft_map_init(&ledger->accounts, memory, sizeof(weft_pool_account), memory->budget / 32);
    weft_map_init(&ledger->allocations, memory, sizeof(live_allocation), memory->budget / 6);
    weft_map_init(&ledger->holds, memory, sizeof(lock_hold), memory->budget / 32);
}

void weft_ledger_release(weft_ledger *ledger) {
    weft_map_release(&ledger->accounts);
    weft_map_release(&ledger->allocations);
    weft_map_release(&ledger->holds);
    weft_mutex_destroy(&ledger->lock);
}

static void report_mismatch(weft_ledger *ledger, weft_problem_kind kind, const weft_event *event) {
    if (!ledger->lossy) {
        weft_problems_add(ledger->problems, kind, event->site, 1);
    }
}

static void report_full(weft_ledger *ledger, const weft_event *event) {
    weft_problems_add(ledger->problems, WEFT_PROBLEM_LEDGER_FULL, event->site, 1);
    ledger->lossy = true;
}

static weft_map_key account_key(uint32_t pool, uint32_t zone) {
    return (weft_map_key){zone, pool};
}

static void charge_account(weft_pool_account *account, uint32_t pool, uint32_t zone,
                           uint64_t bytes) {
    account->pool = pool;
    account->zone = zone;
    account->live_bytes += bytes;
    account->live_count++;
    account->peak_bytes = WEFT_MAX(account->peak_bytes, account->live_bytes);
    account->allocations++;
    account->allocated_bytes += bytes;
}

static void retire_allocation(weft_ledger *ledger, uint32_t pool, live_allocation *live) {
    const uint32_t zones[] = {WEFT_WHOLE_POOL, live->zone};
    for (size_t i = 0; i < WEFT_COUNT_OF(zones); i++) {
        weft_pool_account *account = weft_map_find(&ledger->accounts, account_key(pool, zones[i]));
        if (account) {
            account->live_bytes -= live->bytes;
            account->live_count--;
        }
    }
    weft_map_remove(&ledger->allocations, live);
}

static void post_alloc(weft_ledger *ledger, int64_t time, const weft_event *event) {
    const uint32_t pool = weft_catalog_canonical(ledger->catalog, event->site);
    const uint32_t zone = weft_catalog_canonical(ledger->catalog, event->zone);
    const weft_map_key key = {event->a, pool}, whole = account_key(pool, WEFT_WHOLE_POOL);
    live_allocation *live = weft_map_find(&ledger->allocations, key);
    if (live) {
        report_mismatch(ledger, WEFT_PROBLEM_REPEATED_ALLOC, event);
        retire_allocation(ledger, pool, live);
    }
    weft_pool_account *account = weft_map_insert(&ledger->accounts, whole)
                                     ? weft_map_insert(&ledger->accounts, account_key(pool, zone))
                                     : NULL;
    live = account ? weft_map_insert(&ledger->allocations, key) : NULL;
    if (!live) {
        report_full(ledger, event);
        return;
    }
    *live = (live_allocation){event->b, time, zone, 0};
    charge_account(account, pool, zone, event->b);
    charge_account(weft_map_find(&ledger->accounts, whole), pool, WEFT_WHOLE_POOL, event->b);
}

static void post_free(weft_ledger *ledger, weft_event *event) {
    const uint32_t pool = weft_catalog_canonical(ledger->catalog, event->site);
    live_allocation *live = weft_map_find(&ledger->allocations, (weft_map_key){event->a, pool});
    if (!live) {
        report_mismatch(ledger, WEFT_PROBLEM_UNMATCHED_FREE, event);
        return;
    }
    event->b = live->bytes;
    event->other = live->zone;
    retire_allocation(ledger, pool, live);
}

void weft_ledger_set_stack(weft_ledger *ledger, uint32_t pool, uint64_t address, uint32_t stack) {
    live_allocation *live = weft_map_find(&ledger->allocations, (weft_map_key){address, pool});
    if (live) {
        live->stack = stack;
    }
}

static void end_wait(lock_hold *hold, int64_t time, weft_event *event) {
    event->b = hold->waiting ? (uint64_t)(time - hold->waiting_since) : 0;
    hold->waiting = false;
}

static void post_lock(weft_ledger *ledger, int64_t time, weft_event *event, uint32_t track) {
    lock_hold *hold = weft_map_insert(&ledger->holds, (weft_map_key){event->a, track});
    if (!hold) {
        report_full(ledger, event);
        return;
    }
    if (event->kind == WEFT_EVENT_LOCK_WAIT) {
        hold->waiting = true;
        hold->waiting_since = time;
    } else if (event->kind == WEFT_EVENT_LOCK_FAILED) {
        end_wait(hold, time, event);
    } else if (event->kind != WEFT_EVENT_LOCK_RELEASED) {
        end_wait(hold, time, event);
        if (hold->count++ == 0) {
            hold->held_since = time;
            hold->site = event->site;
            hold->shared = event->kind == WEFT_EVENT_LOCK_SHARED;
        }
    } else if (!hold->count) {
        report_mismatch(ledger, WEFT_PROBLEM_UNMATCHED_RELEASE, event);
    } else if (--hold->count == 0) {
        event->b = (uint64_t)(time - hold->held_since);
        event->site = hold->site;
        event->other = hold->shared;
    }
    if (!hold->count && !hold->waiting) {
        weft_map_remove(&ledger->holds, hold);
    }
}

// A release may be among the events lost, and would leave its lock held for ever.
static void forget_holds(weft_ledger *ledger) {
    ledger->lossy = true;
    weft_map_clear(&ledger->holds);
}

void weft_ledger_post(weft_ledger *ledger, int64_t begin, weft_event *events, size_t count,
                      const weft_track *tracks) {
    weft_mutex_lock(&ledger->lock);
    for (size_t i = 0; i < count; i++) {
        weft_event *event = &events[i];
        if (event->kind == WEFT_EVENT_ALLOC) {
            post_alloc(ledger, begin + event->time, event);
        } else if (event->kind == WEFT_EVENT_STACK && event->site) {
            weft_ledger_set_stack(ledger, weft_catalog_canonical(ledger->catalog, event->site),
                                  event->b, (uint32_t)event->a);
        } else if (event->kind == WEFT_EVENT_FREE) {
            post_free(ledger, event);
        } else if (event->kind >= WEFT_EVENT_LOCK_WAIT && event->kind <= WEFT_EVENT_LOCK_RELEASED) {
            post_lock(ledger, begin + event->time, event, tracks[event->track].id);
        } else if (event->kind == WEFT_EVENT_GAP_BEGIN || event->kind == WEFT_EVENT_GAP_END) {
            forget_holds(ledger);
        }
    }
    weft_mutex_unlock(&ledger->lock);
}

void weft_ledger_note_loss(weft_ledger *ledger) {
    weft_mutex_lock(&ledger->lock);
    forget_holds(ledger);
    weft_mutex_unlock(&ledger->lock);
}

void weft_ledger_accounts(weft_ledger *ledger, void (*visit)(void *, const weft_pool_account *),
                          void *context) {
    weft_mutex_lock(&ledger->lock);
    weft_map_key key;
    const weft_pool_account *account;
    for (size_t cursor = 0; (account = weft_map_next(&ledger->accounts, &cursor, &key));) {
        if (account->pool) { // one made just as the ledger filled up was never charged
            visit(context, account);
        }
    }
    weft_mutex_unlock(&ledger->lock);
}

bool weft_ledger_more_allocations(weft_ledger *ledger, size_t *cursor, size_t most,
                                  void (*visit)(void *, const weft_allocation *), void *context) {
    weft_mutex_lock(&ledger->lock);
    weft_map_key key;
    const live_allocation *live;
    for (; most && (live = weft_map_next(&ledger->allocations, cursor, &key)); most--) {
        visit(context, &(weft_allocation){(uint32_t)key.tag, live->zone, key.id, live->bytes,
                                          live->time, live->stack});
    }
    weft_mutex_unlock(&ledger->lock);
    return most != 0;
}

void weft_ledger_allocations(weft_ledger *ledger, void (*visit)(void *, const weft_allocation *),
                             void *context) {
    size_t cursor = 0;
    weft_ledger_more_allocations(ledger, &cursor, SIZE_MAX, visit, context);
}

bool weft_ledger_restore_account(weft_ledger *ledger, const weft_pool_account *account) {
    weft_pool_account *stored =
        weft_map_insert(&ledger->accounts, account_key(account->pool, account->zone));
    if (stored) {
        *stored = *account;
    }
    return stored != NULL;
}

bool weft_ledger_restore_allocation(weft_ledger *ledger, const weft_allocation *allocation) {
    live_allocation *live = weft_map_insert(&ledger->allocations,
                                            (weft_map_key){allocation->address, allocation->pool});
    if (live) {
        *live = (live_allocation){allocation->bytes, allocation->time, allocation->zone, 0};
    }
    return live != NULL;
}
