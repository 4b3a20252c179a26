// Checking budgets as they are given, and measuring blocks for them.
#include "query/budgets.h"

#include "base/error.h"
#include "base/privacy.h"

#include <math.h>

static bool budget_has_name(weft_budget_kind kind) {
    return kind != WEFT_BUDGET_FRAME && kind != WEFT_BUDGET_GPU;
}

static bool check_budget(const weft_budget *budget, const char *name) {
    const bool plot = budget->kind == WEFT_BUDGET_PLOT;
    if (!*name || strlen(name) > WEFT_MAX_BUDGET_NAME) {
        return weft_fail("a %s's budget needs a name of 1 to %d bytes",
                         weft_budget_kind_name(budget->kind), WEFT_MAX_BUDGET_NAME);
    }
    if (budget->kind == WEFT_BUDGET_ZONE && !strpbrk(name, "/*")) {
        return weft_fail("a zone is named as \"channel/name\", not \"%s\"", name);
    }
    if (plot ? !isfinite(budget->limit) : !(budget->limit >= 0 && budget->limit <= 1e9)) {
        return weft_fail("the budget for %s must be %s", name,
                         plot ? "a finite number" : "from 0 to 1000000000 milliseconds");
    }
    return (budget->percentile >= 0 && budget->percentile <= 100) ||
           weft_fail("the percentile for %s must be at most 100, and not negative", name);
}

bool weft_limits_add(weft_limit_list *list, weft_memory *memory, const weft_budget *budget,
                     int line) {
    if ((unsigned)budget->kind > WEFT_BUDGET_PLOT) {
        return weft_fail("a budget's kind is %d, which is not a weft_budget_kind", budget->kind);
    }
    const char *name = budget->kind == WEFT_BUDGET_FRAME ? "frame"
                       : budget->kind == WEFT_BUDGET_GPU ? "GPU"
                       : budget->name                    ? budget->name
                                                         : "";
    if (!check_budget(budget, name)) {
        return false;
    }
    if (list->count == WEFT_MAX_BUDGETS) {
        return weft_fail("there can be at most %d budgets", WEFT_MAX_BUDGETS);
    }
    weft_limit limit = {.kind = budget->kind,
                        .line = line,
                        .limit = budget->kind == WEFT_BUDGET_PLOT ? budget->limit
                                                                  : round(budget->limit * 1e6),
                        .percentile = budget->percentile > 0 ? budget->percentile : 100};
    weft_text_copy(limit.name, sizeof limit.name, name);
    weft_privacy_hide(limit.name, WEFT_SECRET_CERTAIN); // as the names that it must match are
    return weft_array_append(memory, list, limit) ||
           weft_fail("cannot store the budgets: out of memory");
}

bool weft_limits_copy(weft_limit_list *to, weft_memory *memory, const weft_limit_list *from) {
    if (!weft_array_reserve(memory, to, from->count)) {
        return false;
    }
    for (to->count = 0; to->count < from->count; to->count++) {
        to->items[to->count] = from->items[to->count];
    }
    return true;
}

static bool link_site(weft_gauge *gauge, weft_memory *memory, size_t limit, uint32_t site,
                      weft_zone_match match) {
    if (!weft_array_reserve(memory, &gauge->first, site + (size_t)1)) {
        return false;
    }
    const weft_gauge_link link = {.site = site,
                                  .next = gauge->first.items[site],
                                  .limit = (uint16_t)limit,
                                  .match = (uint8_t)match};
    if (!weft_array_append(memory, &gauge->links, link)) {
        return false;
    }
    gauge->first.items[site] = (uint32_t)gauge->links.count;
    gauge->matches[limit] = link.match;
    return true;
}

static uint32_t find_site_of_limit(const weft_catalog *catalog, const weft_limit *limit) {
    const weft_site_kind kind =
        limit->kind == WEFT_BUDGET_PLOT ? WEFT_SITE_PLOT : WEFT_SITE_CHANNEL;
    return !budget_has_name(limit->kind)     ? 0
           : limit->kind == WEFT_BUDGET_ZONE ? weft_catalog_find_whole_zone(catalog, limit->name)
                                             : weft_catalog_find(catalog, kind, "", limit->name);
}

// Links those of the sites up to `count` that are new, and that the limit means.
static bool link_new_sites(weft_gauge *gauge, weft_memory *memory, const weft_catalog *catalog,
                           const weft_limit *limit, size_t index, uint32_t count) {
    const uint32_t whole = find_site_of_limit(catalog, limit);
    if (whole) {
        return link_site(gauge, memory, index, whole, WEFT_MATCHES_WHOLE);
    }
    const bool is_pattern = strchr(limit->name, '*');
    for (uint32_t id = gauge->sites_seen; limit->kind == WEFT_BUDGET_ZONE && id < count; id++) {
        const weft_site *site = weft_catalog_site(catalog, id);
        if (site->canonical != id || !(is_pattern || weft_site_has_short_names(site))) {
            continue;
        }
        const weft_zone_match match = weft_zone_matches(site, limit->name);
        if (match && match >= gauge->matches[index] &&
            !link_site(gauge, memory, index, id, match)) {
            return false;
        }
    }
    return true;
}

bool weft_gauge_update(weft_gauge *gauge, weft_memory *memory, const weft_catalog *catalog,
                       const weft_limit_list *limits) {
    const uint32_t count = weft_catalog_count(catalog);
    for (size_t i = 0; gauge->sites_seen != count && i < limits->count; i++) {
        if (gauge->matches[i] != WEFT_MATCHES_WHOLE &&
            !link_new_sites(gauge, memory, catalog, &limits->items[i], i, count)) {
            return false;
        }
    }
    gauge->sites_seen = count;
    return true;
}

void weft_gauge_release(weft_gauge *gauge, weft_memory *memory) {
    weft_array_release(memory, &gauge->first);
    weft_array_release(memory, &gauge->links);
    *gauge = (weft_gauge){0};
}

void weft_gauge_start_frame(const weft_limit_list *limits, double *values) {
    for (size_t i = 0; i < limits->count; i++) {
        values[i] = NAN;
    }
}

// A plot's measure is its largest value in the frame, and any other is a sum.
static void measure_site(weft_gauge *gauge, const weft_block *block, uint32_t site, double amount,
                         bool adds, double *values) {
    uint32_t at = site < gauge->first.capacity ? gauge->first.items[site] : 0;
    for (weft_gauge_link *link; at; at = link->next) {
        link = &gauge->links.items[at - 1];
        double *value = &values[link->limit];
        if (!weft_gauge_link_counts(gauge, link)) {
            continue;
        }
        const bool carries_on = !isnan(*value) && link->frame == block->frame;
        link->sum = adds && carries_on ? link->sum + amount : amount;
        link->frame = block->frame;
        if (!(link->sum <= *value)) {
            *value = link->sum;
            gauge->sites[link->limit] = site;
        }
    }
}

void weft_gauge_add_block(weft_gauge *gauge, const weft_catalog *catalog,
                          const weft_limit_list *limits, const weft_block *block, double *values) {
    const bool gpu = block->flags & WEFT_BLOCK_GPU;
    bool has_plots = false;
    for (size_t i = 0; i < limits->count; i++) {
        has_plots |= limits->items[i].kind == WEFT_BUDGET_PLOT;
        if (limits->items[i].kind == (gpu ? WEFT_BUDGET_GPU : WEFT_BUDGET_FRAME)) {
            const int64_t ns = gpu ? block->busy_ns : block->end - block->begin;
            values[i] = (isnan(values[i]) ? 0 : values[i]) + (double)ns;
        }
    }
    for (uint32_t i = 0; gauge->first.capacity && i < block->total_count; i++) {
        const weft_total *total = &block->totals[i];
        const weft_site *site = weft_catalog_site(catalog, total->site);
        measure_site(gauge, block, site->canonical, (double)total->total_ns, true, values);
        if (!weft_site_is_idle(catalog, total->site)) {
            measure_site(gauge, block, catalog->channels[site->channel], (double)total->self_ns,
                         true, values);
        }
    }
    for (uint32_t i = 0; has_plots && i < block->event_count; i++) {
        const weft_event *event = &block->events[i];
        if (event->kind == WEFT_EVENT_PLOT) {
            measure_site(gauge, block, weft_catalog_canonical(catalog, event->site), event->number,
                         false, values);
        }
    }
    for (uint32_t i = 0; has_plots && i < block->held_count; i++) {
        if (block->flags & WEFT_BLOCK_ENDS_FRAME) {
            measure_site(gauge, block, block->held[i].site, block->held[i].value, false, values);
        }
    }
}
