// The gates are a hash table by canonical site, which is read without a lock.
#include "record/pool_switches.h"

#include "base/text.h"

enum { POOL_GATES = 2 * WEFT_MAX_SWITCHED_POOLS };

typedef struct pool_gate {
    atomic_uint closed_in; // the session's number, or 0 while it is on
    atomic_uint pool;      // released once the gate is right; 0 if it is not in use
} pool_gate;

static pool_gate pool_gates[POOL_GATES];
static const uint32_t open_pool_gate = 0;

void weft_pool_switches_init(weft_pool_switches *switches, weft_catalog *catalog,
                             uint32_t session) {
    *switches = (weft_pool_switches){.catalog = catalog, .session = session};
    weft_mutex_init(&switches->lock);
}

static size_t pool_rule_size(const char *pattern) {
    return sizeof(weft_pool_rule) + strlen(pattern) + 1;
}

static void remove_pool_rules(weft_pool_switches *switches, const char *pattern) {
    const bool all = strcmp(pattern, "*") == 0;
    for (weft_pool_rule **link = &switches->rules; *link;) {
        weft_pool_rule *rule = *link;
        if (all || strcmp(rule->pattern, pattern) == 0) {
            *link = rule->older;
            weft_memory_release(switches->catalog->memory, rule, pool_rule_size(rule->pattern));
        } else {
            link = &rule->older;
        }
    }
}

// Sites that were off must call in again, to register with the next session.
void weft_pool_switches_release(weft_pool_switches *switches) {
    for (size_t i = 0; i < POOL_GATES; i++) {
        atomic_store_explicit(&pool_gates[i].closed_in, 0, memory_order_relaxed);
        atomic_store_explicit(&pool_gates[i].pool, 0, memory_order_relaxed);
    }
    remove_pool_rules(switches, "*");
    weft_mutex_destroy(&switches->lock);
}

static bool pool_rules_allow(const weft_pool_switches *switches, const char *name) {
    const weft_pool_rule *rule = switches->rules;
    while (rule && !weft_text_matches(rule->pattern, name)) {
        rule = rule->older;
    }
    return !rule || rule->enabled;
}

// The caller holds the lock.
static void set_pool_gate(weft_pool_switches *switches, pool_gate *gate, uint32_t pool) {
    const bool on = pool_rules_allow(switches, weft_catalog_name(switches->catalog, pool));
    if (on == !atomic_load(&gate->closed_in)) {
        return;
    }
    switches->observe(switches->observe_context, pool, on);
    atomic_store(&gate->closed_in, on ? 0 : switches->session);
}

// The pool's, or the unused one that it would take.
static pool_gate *find_pool_gate(uint32_t pool) {
    for (uint32_t at = pool * 0x9e3779b1u >> 16;; at++) {
        pool_gate *gate = &pool_gates[at % POOL_GATES];
        const uint32_t owner = atomic_load_explicit(&gate->pool, memory_order_acquire);
        if (!owner || owner == pool) {
            return gate;
        }
    }
}

const uint32_t *weft_pool_switches_gate(weft_pool_switches *switches, uint32_t site) {
    const uint32_t pool = weft_catalog_canonical(switches->catalog, site);
    pool_gate *gate = find_pool_gate(pool);
    if (atomic_load(&gate->pool) != pool) {
        weft_mutex_lock(&switches->lock);
        gate = find_pool_gate(pool);
        if (!atomic_load(&gate->pool) && switches->gate_count < WEFT_MAX_SWITCHED_POOLS) {
            switches->gate_count++;
            set_pool_gate(switches, gate, pool);
            atomic_store(&gate->pool, pool);
        }
        weft_mutex_unlock(&switches->lock);
    }
    return atomic_load(&gate->pool) == pool ? (const uint32_t *)&gate->closed_in : &open_pool_gate;
}

bool weft_pool_switches_set(weft_pool_switches *switches, const char *pattern, bool enabled,
                            weft_pool_observer *observe, void *context) {
    weft_pool_rule *rule = weft_memory_allocate(switches->catalog->memory, pool_rule_size(pattern));
    if (!rule) {
        return false;
    }
    rule->enabled = enabled;
    memcpy(rule->pattern, pattern, strlen(pattern) + 1);
    weft_mutex_lock(&switches->lock);
    switches->observe = observe;
    switches->observe_context = context;
    remove_pool_rules(switches, pattern);
    rule->older = switches->rules;
    switches->rules = rule;
    for (pool_gate *gate = pool_gates; gate < pool_gates + POOL_GATES; gate++) {
        const uint32_t pool = atomic_load(&gate->pool);
        if (pool) {
            set_pool_gate(switches, gate, pool);
        }
    }
    weft_mutex_unlock(&switches->lock);
    return true;
}

bool weft_pool_switches_allow(weft_pool_switches *switches, const char *name) {
    const uint32_t pool = weft_catalog_find(switches->catalog, WEFT_SITE_POOL, NULL, name);
    if (pool) {
        return weft_pool_switches_is_on(switches, pool);
    }
    weft_mutex_lock(&switches->lock);
    const bool on = pool_rules_allow(switches, name);
    weft_mutex_unlock(&switches->lock);
    return on;
}
