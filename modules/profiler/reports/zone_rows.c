// Orders the zones of some statistics, and gives each figure its key.
#include "reports/zone_rows.h"

#include "base/assert.h"
#include "base/error.h"
#include "base/sort.h"
#include "reports/cell_text.h"

#include <math.h>
#include <stdio.h>

// A longer name, such as a C++ template's, would push every figure off the screen.
enum { WIDEST_ZONE_NAME = 60 };

typedef struct listed_zone {
    const weft_source *source;
    const char *shown;
    uint32_t row;
    bool idle, own;
    int64_t value; // that it is ordered by
} listed_zone;
typedef WEFT_ARRAY(listed_zone) listed_zones;

typedef struct keyed_cell {
    const char *key;
    weft_cell cell;
} keyed_cell;

typedef struct zone_label {
    char text[2 * WEFT_MAX_TEXT + 32];
} zone_label;

typedef struct zone_printing {
    weft_statistics *statistics;
    const weft_zone_listing *listing;
    weft_rows *rows;
    size_t figure_of_field[WEFT_MAX_TABLE_COLUMNS];
} zone_printing;

static weft_spread spread_of_calls(weft_breakdown *zones, uint32_t row) {
    if (!zones->request.calls) {
        return (weft_spread){0};
    }
    return weft_distribution_spread(&zones->spreads.items[row].calls);
}

static int64_t value_to_order_by(weft_breakdown *zones, uint32_t row, weft_zone_order order) {
    const weft_stats stats = weft_breakdown_stats(zones, zones->rows.items[row].site);
    const bool of_calls = order >= WEFT_ZONES_BY_AVERAGE && order <= WEFT_ZONES_BY_MAX;
    const weft_spread call = of_calls ? spread_of_calls(zones, row) : (weft_spread){0};
    const int64_t values[] = {
        [WEFT_ZONES_BY_TOTAL] = stats.time.total_ns,
        [WEFT_ZONES_BY_SELF] = stats.self.total_ns,
        [WEFT_ZONES_BY_COUNT] = (int64_t)stats.calls,
        [WEFT_ZONES_BY_AVERAGE] = call.average_ns,
        [WEFT_ZONES_BY_P50] = call.p50_ns,
        [WEFT_ZONES_BY_P95] = call.p95_ns,
        [WEFT_ZONES_BY_P99] = call.p99_ns,
        [WEFT_ZONES_BY_MAX] = call.max_ns,
        [WEFT_ZONES_BY_NAME] = 0,
        [WEFT_ZONES_BY_CHANNEL] = stats.time.total_ns,
    };
    return values[order];
}

static int compare_listed_zones(const void *left, const void *right, void *listing) {
    const listed_zone *a = left, *b = right;
    const int by_channel = weft_compare_channels(a->source->channel, b->source->channel);
    const bool grouped = ((const weft_zone_listing *)listing)->order == WEFT_ZONES_BY_CHANNEL;
    const int orders[] = {grouped ? by_channel : 0, WEFT_ORDER(a->idle, b->idle),
                          WEFT_ORDER(a->own, b->own), WEFT_ORDER(b->value, a->value), by_channel};
    for (size_t i = 0; i < WEFT_COUNT_OF(orders); i++) {
        if (orders[i]) {
            return orders[i];
        }
    }
    return strcmp(a->shown, b->shown);
}

static bool list_zones(weft_breakdown *zones, const weft_zone_listing *listing, listed_zones *out) {
    for (uint32_t i = 1; i < zones->rows.count; i++) {
        const weft_breakdown_row *row = &zones->rows.items[i];
        const weft_source *source = &weft_catalog_site(zones->catalog, row->site)->source;
        if (row->channel ||
            (listing->channel && !weft_text_matches(listing->channel, source->channel))) {
            continue;
        }
        const listed_zone zone = {source,
                                  weft_catalog_shown(zones->catalog, row->site),
                                  i,
                                  row->idle,
                                  strcmp(source->channel, WEFT_OWN_CHANNEL) == 0,
                                  value_to_order_by(zones, i, listing->order)};
        if (!weft_array_append(zones->memory, out, zone)) {
            return false;
        }
    }
    return weft_array_sort(zones->memory, out, compare_listed_zones, (void *)listing);
}

// What tells a signature from those like it may be anywhere in it, so that is never cut.
static zone_label label_zone(const listed_zone *zone, bool cuts, bool gpu, bool open) {
    zone_label label;
    snprintf(label.text, sizeof label.text, "%s/%s", zone->source->channel, zone->shown);
    const char *cut = label.text, *end = label.text + strlen(label.text);
    for (int i = 0; (i < WIDEST_ZONE_NAME || !cuts) && cut < end; i++) {
        weft_text_next(&cut, end);
    }
    const size_t kept = (size_t)(cut - label.text);
    snprintf(label.text + kept, sizeof label.text - kept, "%s%s%s%s", cut < end ? "..." : "",
             gpu ? " (GPU)" : "", zone->idle ? " (idle)" : "", open ? " (open)" : "");
    return label;
}

static bool add_chosen_figures(zone_printing *printing, const keyed_cell *figures,
                               size_t figure_count) {
    weft_cell cells[WEFT_MAX_TABLE_COLUMNS];
    weft_short_text shown[WEFT_MAX_TABLE_COLUMNS];
    size_t count = 0;
    for (const weft_field *field = printing->rows->fields; field->key; field++, count++) {
        size_t *figure = &printing->figure_of_field[count];
        while (*figure + 1 < figure_count && strcmp(figures[*figure].key, field->key) != 0) {
            ++*figure;
        }
        WEFT_ASSERT(strcmp(figures[*figure].key, field->key) == 0);
        weft_cell *cell = &cells[count];
        *cell = figures[*figure].cell;
        if (field->type != WEFT_AS_DURATION || cell->kind == WEFT_CELL_ABSENT) {
            continue;
        }
        if (printing->listing->in_milliseconds) {
            shown[count] = weft_format_fixed((double)cell->integer / 1e6, 3);
            cell->shown = shown[count].text;
        } else if (!cell->integer) {
            cell->shown = "-";
        }
    }
    return weft_rows_add(printing->rows, cells, count);
}

static weft_cell time_cell_if(bool present, int64_t ns) {
    return weft_cell_if(present, weft_integer_cell(ns));
}

static bool add_zone_row(zone_printing *printing, const listed_zone *zone) {
    weft_breakdown *zones = &printing->statistics->zones;
    const weft_zone_listing *listing = printing->listing;
    const uint32_t site = zones->rows.items[zone->row].site;
    const weft_stats stats = weft_breakdown_stats(zones, site);
    const bool calls = zones->request.calls, traced = printing->statistics->traced && !stats.gpu;
    const weft_spread call = spread_of_calls(zones, zone->row);
    const uint64_t open = calls ? zones->spreads.items[zone->row].open_calls : 0;
    const weft_run_times cpu = weft_cpu_report_zone(&printing->statistics->cpu, site);
    const int64_t traced_ns =
        cpu.ns[WEFT_RUN_ON_CPU] + cpu.ns[WEFT_RUN_PREEMPTED] + cpu.ns[WEFT_RUN_ASLEEP];
    const double calls_a_frame = weft_breakdown_measure(zones, zone->row, WEFT_MEASURE_CALLS);
    const double frame_p99 = weft_breakdown_measure(zones, zone->row, WEFT_MEASURE_P99);
    const bool ran = !isnan(frame_p99);
    const weft_short_text calls_shown = weft_format_fixed(calls_a_frame, 1);
    const weft_cell_text path = weft_zone_text(zones->catalog, site);
    const weft_cell_text shown = weft_zone_shown(zones->catalog, site);
    const bool is_signature = weft_catalog_site(zones->catalog, site)->signature;
    const zone_label label = label_zone(zone, !is_signature, stats.gpu, open);
    const weft_section_info section =
        listing->part ? listing->part->section : (weft_section_info){.name = ""};
    const keyed_cell figures[] = {
        {"zone", weft_cell_shown_as(weft_text_cell(path.text), shown.text)},
        {"label", weft_text_cell(label.text)},
        {"channel", weft_text_cell(stats.channel)},
        {"name", weft_name_cell(zones->catalog, site)},
        {"file", weft_text_cell(zone->source->file)},
        {"line", weft_count_cell(zone->source->line)},
        {"site", weft_count_cell(site)},
        {"own", weft_flag_cell(zone->own)},
        {"gpu", weft_flag_cell(stats.gpu)},
        {"idle", weft_flag_cell(zone->idle)},
        {"section", weft_text_cell(section.name)},
        {"section_first_frame", weft_count_cell(section.first_frame)},
        // Over all the frames:
        {"count", weft_count_cell(stats.calls)},
        {"open", weft_cell_if(calls, weft_count_cell(open))},
        {"total_ns", weft_integer_cell(stats.time.total_ns)},
        {"self_ns", weft_integer_cell(stats.self.total_ns)},
        {"suspended_ns", weft_integer_cell(stats.suspended_ns)},
        {"on_cpu_ns", time_cell_if(traced, cpu.ns[WEFT_RUN_ON_CPU])},
        {"preempted_ns", time_cell_if(traced, cpu.ns[WEFT_RUN_PREEMPTED])},
        {"asleep_ns", time_cell_if(traced, cpu.ns[WEFT_RUN_ASLEEP])},
        {"untraced_ns", time_cell_if(traced, stats.time.total_ns - traced_ns)},
        // A frame's worth:
        {"frame_count", weft_cell_shown_as(weft_number_cell(calls_a_frame), calls_shown.text)},
        {"last_ns", weft_integer_cell(stats.time.last_ns)},
        {"frame_average_ns", weft_integer_cell(stats.time.average_ns)},
        {"frame_min_ns", weft_integer_cell(stats.time.frame_min_ns)},
        {"frame_p99_ns", time_cell_if(ran, ran ? (int64_t)frame_p99 : 0)},
        {"frame_max_ns", weft_integer_cell(stats.time.frame_max_ns)},
        {"self_average_ns", weft_integer_cell(stats.self.average_ns)},
        {"self_max_ns", weft_integer_cell(stats.self.frame_max_ns)},
        // A call's:
        {"call_ns", weft_integer_cell(stats.time.call_ns)},
        {"self_call_ns", weft_integer_cell(stats.self.call_ns)},
        {"min_ns", time_cell_if(calls, call.min_ns)},
        {"p50_ns", time_cell_if(calls, call.p50_ns)},
        {"p95_ns", time_cell_if(calls, call.p95_ns)},
        {"p99_ns", time_cell_if(calls, call.p99_ns)},
        {"max_ns", time_cell_if(calls, call.max_ns)},
        {"average_ns",
         weft_integer_cell(listing->average_is_of_calls ? call.average_ns : stats.time.average_ns)},
    };
    return add_chosen_figures(printing, figures, WEFT_COUNT_OF(figures));
}

bool weft_zone_rows_add(weft_statistics *statistics, const weft_zone_listing *listing,
                        weft_rows *rows) {
    zone_printing printing = {.statistics = statistics, .listing = listing, .rows = rows};
    listed_zones zones = {0};
    bool added = list_zones(&statistics->zones, listing, &zones);
    if (!added) {
        weft_fail("cannot list the zones: out of memory");
    }
    const size_t count = listing->top ? WEFT_MIN(listing->top, zones.count) : zones.count;
    for (size_t i = 0; added && i < count; i++) {
        added = add_zone_row(&printing, &zones.items[i]);
    }
    weft_array_release(statistics->zones.memory, &zones);
    return added;
}
