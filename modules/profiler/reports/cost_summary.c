// The estimate of Weft's cost in words, as a table and as JSON.
#include "reports/cost_summary.h"

#include "base/text.h"
#include "reports/table.h"

static int64_t nearest_ns(double ns) {
    return (int64_t)WEFT_MIN(ns + 0.5, 9e18);
}

static weft_short_text spell_cost(double ns) {
    return weft_format_duration(nearest_ns(ns));
}

void weft_cost_add_json(const weft_own_cost *cost, const weft_catalog *catalog,
                        weft_json_writer *json) {
    if (!cost->is_known) {
        weft_json_literal(json, "cost", "null");
        return;
    }
    weft_json_open(json, "cost", '{');
    weft_json_integer(json, "total_ns", nearest_ns(cost->total_ns));
    weft_json_number(json, "share", cost->share);
    weft_json_integer(json, "marks_ns", nearest_ns(cost->marks_ns));
    weft_json_integer(json, "collecting_ns", nearest_ns(cost->collecting_ns));
    weft_json_integer(json, "frame_ns", nearest_ns(cost->frame_ns));
    weft_json_integer(json, "own_zones_ns", nearest_ns(cost->own_zones_ns));
    weft_json_integer(json, "zone_ns", nearest_ns(cost->zone_ns));
    weft_json_open(json, "costly_zones", '[');
    for (size_t i = 0; i < cost->costly_count; i++) {
        const weft_costly_zone *zone = &cost->costly[i];
        const weft_source *source = &weft_catalog_site(catalog, zone->site)->source;
        weft_json_open(json, NULL, '{');
        weft_json_text(json, "channel", source->channel);
        weft_json_text(json, "name", source->name);
        weft_json_number(json, "calls", zone->calls);
        weft_json_integer(json, "call_ns", nearest_ns(zone->call_ns));
        weft_json_integer(json, "cost_ns", nearest_ns(zone->cost_ns));
        weft_json_close(json, '}');
    }
    weft_json_close(json, ']');
    weft_json_count(json, "costly_zones_unlisted", cost->costly_unlisted);
    weft_json_close(json, '}');
}

void weft_cost_describe(const weft_own_cost *cost, weft_buffer *out) {
    if (!cost->is_known) {
        return;
    }
    weft_buffer_printf(out, "about %s a frame (%s%%): marks %s, collecting %s, the rest %s",
                       spell_cost(cost->total_ns).text,
                       weft_format_fixed(100 * cost->share, 1).text,
                       spell_cost(cost->marks_ns).text, spell_cost(cost->collecting_ns).text,
                       spell_cost(cost->frame_ns + cost->own_zones_ns).text);
}

void weft_cost_print_zones(const weft_own_cost *cost, const weft_catalog *catalog,
                           weft_buffer *out) {
    if (!cost->costly_count) {
        return;
    }
    weft_buffer_printf(out, "\nThese zones take less than the %s that timing one costs:\n",
                       spell_cost(cost->zone_ns).text);
    weft_table table = weft_table_start(out->memory, "lrrr");
    weft_table_heading(&table, "zone|calls/frame|average/call|cost/frame");
    for (size_t i = 0; i < cost->costly_count; i++) {
        const weft_costly_zone *zone = &cost->costly[i];
        weft_table_cell(&table, "%s/%s", weft_catalog_site(catalog, zone->site)->source.channel,
                        weft_catalog_shown(catalog, zone->site));
        weft_table_text(&table, weft_format_fixed(zone->calls, 1).text);
        weft_table_text(&table, spell_cost(zone->call_ns).text);
        weft_table_text(&table, spell_cost(zone->cost_ns).text);
    }
    weft_table_finish(&table, out);
    if (cost->costly_unlisted) {
        weft_buffer_printf(out, "and %zu more\n", cost->costly_unlisted);
    }
}
