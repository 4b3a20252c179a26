// What outlasts any block: live allocations, and who holds or awaits each lock. As a block is
// sealed, the ledger fills in what its events lack, such as a free's size or a hold's length.
#pragma once

#include "base/map.h"
#include "history/block.h"
#include "record/problem.h"

// Since the recording began. Both sites are canonical.
typedef struct weft_pool_account {
    uint32_t pool;
    uint32_t zone; // that made the allocations: 0 for none, WEFT_WHOLE_POOL for the pool's sum
    uint64_t live_bytes, live_count, peak_bytes;
    uint64_t allocations, allocated_bytes;
} weft_pool_account;

#define WEFT_WHOLE_POOL UINT32_MAX

typedef struct weft_allocation {
    uint32_t pool, zone;
    uint64_t address, bytes;
    int64_t time;
    uint32_t stack; // 0 unless it asked for one
} weft_allocation;

typedef struct weft_ledger {
    const weft_catalog *catalog;
    weft_problems *problems;
    weft_mutex lock;
    weft_map accounts;    // of weft_pool_account
    weft_map allocations; // by address and pool
    weft_map holds;       // by lock and track
    bool lossy;           // events were lost, so a mismatch is not the program's fault
} weft_ledger;

void weft_ledger_init(weft_ledger *ledger, weft_memory *memory, const weft_catalog *catalog,
                      weft_problems *problems);
void weft_ledger_release(weft_ledger *ledger);

// `events` are in order of time from `begin`, and their `track` indexes `tracks`.
void weft_ledger_post(weft_ledger *ledger, int64_t begin, weft_event *events, size_t count,
                      const weft_track *tracks);
void weft_ledger_note_loss(weft_ledger *ledger);

// These run `visit` under the ledger's lock, which holds up the collector. The order is arbitrary.
void weft_ledger_accounts(weft_ledger *ledger,
                          void (*visit)(void *context, const weft_pool_account *), void *context);
void weft_ledger_allocations(weft_ledger *ledger,
                             void (*visit)(void *context, const weft_allocation *), void *context);
// Visits `most` more, from a cursor that starts at 0, and returns whether that was the last. One
// that moves in the table between two calls may be missed, or visited twice.
bool weft_ledger_more_allocations(weft_ledger *ledger, size_t *cursor, size_t most,
                                  void (*visit)(void *context, const weft_allocation *),
                                  void *context);

// For rebuilding a saved ledger. False when out of memory.
bool weft_ledger_restore_account(weft_ledger *ledger, const weft_pool_account *account);
bool weft_ledger_restore_allocation(weft_ledger *ledger, const weft_allocation *allocation);
// Gives a live allocation its call stack. `pool` is canonical.
void weft_ledger_set_stack(weft_ledger *ledger, uint32_t pool, uint64_t address, uint32_t stack);
