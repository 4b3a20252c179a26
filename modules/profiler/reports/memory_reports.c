// The reports on marked allocations: "memory" and "allocations".
#include "query/pools.h"
#include "reports/cell_text.h"
#include "reports/report.h"

#include <inttypes.h>
#include <stdio.h>

enum { ALLOCATIONS_REPORTED = 100 };

static const weft_field pool_fields[] = {
    WEFT_FIELD("pool", TEXT),
    WEFT_FIELD("zone", TEXT),
    WEFT_FIELD("live_bytes", BYTES),
    WEFT_FIELD("live", COUNT),
    WEFT_FIELD("peak_bytes", BYTES),
    WEFT_FIELD("allocations", COUNT),
    WEFT_FIELD("allocated_bytes", BYTES),
    WEFT_FIELD("frees", COUNT),
    WEFT_FIELD("freed_bytes", BYTES),
    WEFT_FIELD("state", TEXT),
    {0},
};

static bool add_churn_to_pools(void *pools, weft_frames frames) {
    weft_pools_add(frames, pools);
    return true;
}

static void add_pool_row(const weft_report_run *run, const weft_pool_row *row) {
    const weft_pool_account *account = &row->account;
    const bool on = account->state != WEFT_POOL_OFF;
    weft_cell_text zone = {"*"}, shown = {"*"};
    if (account->zone != WEFT_WHOLE_POOL) {
        zone = weft_zone_text(run->catalog, account->zone);
        shown = weft_zone_shown(run->catalog, account->zone);
    }
    WEFT_ADD_ROW(run->rows, weft_text_cell(weft_catalog_name(run->catalog, account->pool)),
                 weft_cell_shown_as(weft_text_cell(zone.text), shown.text),
                 weft_cell_if(on, weft_count_cell(account->live_bytes)),
                 weft_cell_if(on, weft_count_cell(account->live_count)),
                 weft_count_cell(account->peak_bytes), weft_count_cell(row->allocations),
                 weft_count_cell(row->allocated_bytes), weft_count_cell(row->frees),
                 weft_count_cell(row->freed_bytes),
                 weft_text_cell(weft_pool_state_name(account->state)));
}

static bool add_pool_rows(const weft_report_run *run, weft_pool_list *pools) {
    if (!weft_pools_start(run->recording->history, run->memory, pools)) {
        return weft_report_lacks_memory();
    }
    if (!weft_recording_walk(run->recording, run->range, add_churn_to_pools, pools)) {
        return false;
    }
    if (!weft_pools_finish(run->memory, pools)) {
        return weft_report_lacks_memory();
    }
    for (size_t i = 0; i < pools->count; i++) {
        add_pool_row(run, &pools->items[i]);
    }
    return true;
}

static bool report_memory(const weft_report_run *run) {
    weft_pool_list pools = {0};
    const bool added = add_pool_rows(run, &pools);
    weft_array_release(run->memory, &pools);
    return added;
}

const weft_report weft_report_memory = {
    .name = "memory",
    .help = "Each pool (zone *) and each zone that allocates from it. Live and peak are the whole "
            "run's. The state is exact, partial (some allocations are left out), inexact (marks "
            "were lost) or off.",
    .fields = pool_fields,
    .run = report_memory,
};

static const weft_field allocation_fields[] = {
    WEFT_FIELD("pool", TEXT),   WEFT_FIELD("zone", TEXT),        WEFT_FIELD("address", TEXT),
    WEFT_FIELD("bytes", BYTES), WEFT_FIELD("time_ns", DURATION), {0},
};

static bool report_allocations(const weft_report_run *run) {
    weft_allocation largest[ALLOCATIONS_REPORTED];
    const size_t count =
        weft_pool_ledger_largest(&run->recording->history->pools, largest, ALLOCATIONS_REPORTED);
    for (size_t i = 0; i < count; i++) {
        char address[24];
        snprintf(address, sizeof address, "0x%" PRIx64, largest[i].address);
        WEFT_ADD_ROW(run->rows, weft_text_cell(weft_catalog_name(run->catalog, largest[i].pool)),
                     WEFT_ZONE_CELL(run->catalog, largest[i].zone), weft_text_cell(address),
                     weft_count_cell(largest[i].bytes), weft_integer_cell(largest[i].time));
    }
    return true;
}

const weft_report weft_report_allocations = {
    .name = "allocations",
    .help = "The 100 largest allocations that are known to be live.",
    .fields = allocation_fields,
    .run = report_allocations,
    .scope = WEFT_WHOLE_RECORDING,
};
