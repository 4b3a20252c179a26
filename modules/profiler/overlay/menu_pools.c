// The memory pools' switches, at the end of the Channels menu.
#include "base/sort.h"
#include "overlay/state.h"

enum { LISTED_POOLS = 128 };

typedef struct listed_pool {
    const char *name;
    bool on;
} listed_pool;

typedef struct listed_pools {
    const weft_catalog *catalog;
    listed_pool items[2 * LISTED_POOLS]; // the second half is for sorting
    size_t count;
} listed_pools;

static void list_pool_switch(void *context, const weft_pool_account *account) {
    listed_pools *pools = context;
    if (account->zone == WEFT_WHOLE_POOL && pools->count < LISTED_POOLS) {
        pools->items[pools->count++] = (listed_pool){
            weft_catalog_name(pools->catalog, account->pool), account->state != WEFT_POOL_OFF};
    }
}

static int compare_listed_pools(const void *a, const void *b, void *context) {
    (void)context;
    return strcmp(((const listed_pool *)a)->name, ((const listed_pool *)b)->name);
}

void weft_offer_pool_switches(weft_menu *menu) {
    const weft_recording *recording = menu->overlay->feed.recording;
    listed_pools pools = {.catalog = recording->history->catalog};
    weft_pool_ledger_accounts(&recording->history->pools, list_pool_switch, &pools);
    weft_sort(pools.items, pools.items + pools.count, pools.count, sizeof *pools.items,
              compare_listed_pools, NULL);
    if (pools.count) {
        weft_menu_heading(menu, "Memory pools");
    }
    for (const listed_pool *pool = pools.items; pool < pools.items + pools.count; pool++) {
        const char *aside = recording->live || pool->on ? "" : "off";
        if (weft_menu_item(menu, pool->on, pool->name, aside) && recording->live) {
            weft_pool_enable(pool->name, !pool->on);
        }
    }
}
