// Which memory pools are on: the user's rules, and the gates that the pools' sites test.
#pragma once

#include "record/catalog.h"

enum { WEFT_MAX_SWITCHED_POOLS = 1024 };

typedef struct weft_pool_rule {
    struct weft_pool_rule *older;
    bool enabled;
    char pattern[];
} weft_pool_rule;

// Told of each pool, by its canonical site, just before it goes off or on again, under the lock.
typedef void weft_pool_observer(void *context, uint32_t pool, bool on);

typedef struct weft_pool_switches {
    weft_catalog *catalog;
    uint32_t session;
    weft_mutex lock;
    weft_pool_rule *rules; // newest first
    unsigned gate_count;
    weft_pool_observer *observe; // set with the first rule
    void *observe_context;
} weft_pool_switches;

void weft_pool_switches_init(weft_pool_switches *switches, weft_catalog *catalog, uint32_t session);
void weft_pool_switches_release(weft_pool_switches *switches);

// As a channel's gate, for any site of a pool. Pools past the limit share one that is always open.
const uint32_t *weft_pool_switches_gate(weft_pool_switches *switches, uint32_t site);

static inline bool weft_pool_switches_is_on(weft_pool_switches *switches, uint32_t site) {
    return !WEFT_LOAD_(weft_pool_switches_gate(switches, site));
}

// False when out of memory.
bool weft_pool_switches_set(weft_pool_switches *switches, const char *pattern, bool enabled,
                            weft_pool_observer *observe, void *context);
// What the rules say of a name, whether or not it has appeared.
bool weft_pool_switches_allow(weft_pool_switches *switches, const char *name);
