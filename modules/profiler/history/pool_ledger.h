// The live allocations of each memory pool, and their sums by zone and by call stack. Any thread
// may call these. What they visit, they visit under a lock that holds up the collector.
#pragma once

#include "base/map.h"
#include "history/address_map.h"
#include "record/catalog.h"
#include "record/problem.h"

// How far a pool's live figures and peaks can be trusted. Captures store these numbers.
typedef enum weft_pool_state {
    WEFT_POOL_EXACT,
    WEFT_POOL_PARTIAL, // they leave some allocations out: it was off, or the ledger was full
    WEFT_POOL_INEXACT, // marks were lost, so they may be too low or too high
    WEFT_POOL_OFF,     // nothing is known to be live
    WEFT_POOL_STATES
} weft_pool_state;

// Since the recording began. Both sites are canonical.
typedef struct weft_pool_account {
    uint32_t pool;
    uint32_t zone; // that made the allocations: 0 for none, WEFT_WHOLE_POOL for the pool's sum
    uint64_t live_bytes, live_count, peak_bytes;
    uint64_t allocations, allocated_bytes;
    weft_pool_state state; // the pool's
} weft_pool_account;

#define WEFT_WHOLE_POOL UINT32_MAX

typedef struct weft_allocation {
    uint32_t pool, zone;
    uint64_t address, bytes;
    int64_t time;
    uint32_t stack; // 0 unless it asked for one
} weft_allocation;

typedef enum weft_pool_mark_kind {
    WEFT_POOL_ALLOCATE,   // a: the address; b: bytes
    WEFT_POOL_FREE,       // a: the address
    WEFT_POOL_FREE_RANGE, // a and b: its first and last address
    WEFT_POOL_STACK,      // a: the call stack; b: the address of its allocation
} weft_pool_mark_kind;

typedef struct weft_pool_mark {
    uint64_t a, b;
    uint32_t time, kind;
    uint32_t site;
    uint32_t zone; // canonical
} weft_pool_mark;

// What was freed of the allocations that one zone made in one pool.
typedef struct weft_pool_frees {
    uint32_t pool, zone;
    uint64_t count, bytes;
} weft_pool_frees;

typedef struct weft_open_account weft_open_account;
typedef struct weft_open_pool weft_open_pool;

struct weft_open_account {
    weft_pool_account figures; // of a call stack's, only the live bytes
    uint32_t stack;
    weft_open_account *of_zone; // itself, unless it is a call stack's
    weft_open_account *next, *next_charged, *next_freeing;
    bool is_charged; // since the pool was last emptied
    uint64_t freed_count, freed_bytes;
};

struct weft_open_pool {
    weft_open_account whole; // first, so that it is found like any other
    weft_address_map live;   // whose owners are accounts
    uint64_t least, most;    // of the addresses since it was last emptied
    weft_open_account *accounts, *stack_accounts, *charged;
    weft_open_account *recent; // that allocated last, or NULL
    weft_open_pool *next;
};

typedef struct weft_pool_ledger {
    const weft_catalog *catalog;
    weft_problems *problems;
    weft_mutex lock;
    weft_address_store store;
    weft_map accounts;   // pointers, by pool, zone and call stack
    size_t account_room; // in bytes
    weft_open_pool *pools;
    weft_open_account *freeing; // those with frees that have not been taken
    bool lost_marks;
} weft_pool_ledger;

void weft_pool_ledger_init(weft_pool_ledger *ledger, weft_memory *memory,
                           const weft_catalog *catalog, weft_problems *problems);
void weft_pool_ledger_release(weft_pool_ledger *ledger);

// `marks` are in order of time from `begin`.
void weft_pool_ledger_post(weft_pool_ledger *ledger, int64_t begin, const weft_pool_mark *marks,
                           size_t count);
// Visits what has been freed since the last call.
void weft_pool_ledger_take_frees(weft_pool_ledger *ledger,
                                 void (*visit)(void *context, const weft_pool_frees *),
                                 void *context);
void weft_pool_ledger_note_loss(weft_pool_ledger *ledger);
// A pool that goes off forgets its live allocations, since their frees will not be seen.
void weft_pool_ledger_switch(weft_pool_ledger *ledger, uint32_t pool, bool on);

// ---- pool_listing.c --------------------------------------------------------------------------

// The order is arbitrary.
void weft_pool_ledger_accounts(weft_pool_ledger *ledger,
                               void (*visit)(void *context, const weft_pool_account *),
                               void *context);
// The live bytes of each call stack in each zone, as one allocation with no address or time.
void weft_pool_ledger_stacks(weft_pool_ledger *ledger,
                             void (*visit)(void *context, const weft_allocation *), void *context);
// Stores the largest live allocations, largest first, and returns how many.
size_t weft_pool_ledger_largest(weft_pool_ledger *ledger, weft_allocation *out, size_t limit);

// A zeroed one is at the start.
typedef struct weft_allocation_cursor {
    bool started;
    weft_open_pool *pool; // NULL at the end
    uint64_t address;
} weft_allocation_cursor;

// Stores the next live allocations, by pool and address, and returns how many; 0 at the end.
// `limit` is at least WEFT_LEAF_ENTRIES. One that stays live from the first call to the last is
// given exactly once.
size_t weft_pool_ledger_list(weft_pool_ledger *ledger, weft_allocation_cursor *cursor,
                             weft_allocation *out, size_t limit);

// For rebuilding a saved ledger, on one thread. False when out of memory.
bool weft_pool_ledger_restore_account(weft_pool_ledger *ledger, const weft_pool_account *account);
bool weft_pool_ledger_restore_state(weft_pool_ledger *ledger, uint32_t pool, weft_pool_state state);
bool weft_pool_ledger_restore_allocation(weft_pool_ledger *ledger,
                                         const weft_allocation *allocation);

// These two find or add, and are NULL when there is no room. The caller holds the lock.
weft_open_pool *weft_pool_ledger_open(weft_pool_ledger *ledger, uint32_t pool);
weft_open_account *weft_pool_ledger_open_account(weft_pool_ledger *ledger, weft_open_pool *pool,
                                                 uint32_t zone);
