// Budgets, and measuring blocks for them.
#pragma once

#include "base/buffer.h"
#include "base/text.h"
#include "history/snapshot.h"

#include <weft/explain.h>

enum { WEFT_MAX_BUDGETS = 256, WEFT_MAX_BUDGET_NAME = 255 };

// A weft_budget that has been checked, and owns its name.
typedef struct weft_limit {
    weft_budget_kind kind;
    int line;                            // in its file, or 0
    double limit;                        // nanoseconds, or a plot's own unit
    double percentile;                   // 100 for the maximum
    char name[WEFT_MAX_BUDGET_NAME + 1]; // "frame" and "GPU" for those
} weft_limit;
typedef WEFT_ARRAY(weft_limit) weft_limit_list;

// Sets the error, naming the budget and what is wrong with it, on failure.
bool weft_limits_add(weft_limit_list *list, weft_memory *memory, const weft_budget *budget,
                     int line);
// Replaces the contents of `to`. False, with no change, when out of memory.
bool weft_limits_copy(weft_limit_list *to, weft_memory *memory, const weft_limit_list *from);

// "frame", "gpu", "zone", "channel" or "plot".
const char *weft_budget_kind_name(weft_budget_kind kind);
// "max", "p95" or "p99.9".
weft_short_text weft_limit_statistic(const weft_limit *limit);

// A site that a limit names. A limit that names several zones holds for each of them.
typedef struct weft_gauge_link {
    uint32_t site; // canonical
    uint32_t next; // the site's next link, plus 1
    uint16_t limit;
    uint8_t match; // a weft_zone_match
    uint64_t frame;
    double sum; // in that frame
} weft_gauge_link;

// Measures blocks for a list of limits, at a cost in names rather than in limits. Names may appear
// in the catalog at any time. A zeroed one is ready, and must be released when the list changes.
typedef struct weft_gauge {
    uint32_t sites_seen;
    uint32_t sites[WEFT_MAX_BUDGETS];  // whose measure it last took, or 0
    uint8_t matches[WEFT_MAX_BUDGETS]; // the best so far
    WEFT_ARRAY(weft_gauge_link) links;
    WEFT_ARRAY(uint32_t) first; // each site's first link, plus 1; used up to its capacity
} weft_gauge;

// False once a zone has appeared that the limit's name fits better.
static inline bool weft_gauge_link_counts(const weft_gauge *gauge, const weft_gauge_link *link) {
    return link->match == gauge->matches[link->limit];
}

// Looks up the names that are new. False when out of memory.
bool weft_gauge_update(weft_gauge *gauge, weft_memory *memory, const weft_catalog *catalog,
                       const weft_limit_list *limits);
void weft_gauge_release(weft_gauge *gauge, weft_memory *memory);
// A frame has a value for each limit, which is NaN until something is measured for it.
void weft_gauge_start_frame(const weft_limit_list *limits, double *values);
// For the GPU's budget it adds up the blocks that it is given, whichever queue they are of.
void weft_gauge_add_block(weft_gauge *gauge, const weft_catalog *catalog,
                          const weft_limit_list *limits, const weft_block *block, double *values);

// A limit or a measure of it, with its unit.
weft_short_text weft_budget_format(const weft_limit *limit, uint32_t style, double value);
