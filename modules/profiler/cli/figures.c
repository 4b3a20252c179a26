// Choosing and ordering zones, and describing frames.
#include "cli/figures.h"

#include "base/error.h"
#include "base/sort.h"
#include "base/text.h"
#include "cli/terminal.h"
#include "query/call.h"
#include "query/tally.h"

#include <inttypes.h>

#define SORT_KEYS "total|self|count|average|p50|p95|p99|max|name"

typedef struct zone_order {
    const weft_catalog *catalog;
    size_t key; // an index into SORT_KEYS
} zone_order;

static int64_t sort_value(const weft_zone_summary *zone, size_t key) {
    const int64_t values[] = {zone->total_ns,        zone->self_ns,     (int64_t)zone->count,
                              zone->call.average_ns, zone->call.p50_ns, zone->call.p95_ns,
                              zone->call.p99_ns,     zone->call.max_ns, 0};
    return values[key];
}

static int compare_zones(const void *left, const void *right, void *context) {
    const zone_order *order = context;
    const weft_zone_summary *a = left, *b = right;
    const weft_source *first = &weft_catalog_site(order->catalog, a->site)->source;
    const weft_source *second = &weft_catalog_site(order->catalog, b->site)->source;
    int result =
        !strcmp(first->channel, WEFT_OWN_CHANNEL) - !strcmp(second->channel, WEFT_OWN_CHANNEL);
    result = result ? result : WEFT_ORDER(sort_value(b, order->key), sort_value(a, order->key));
    result = result ? result : weft_compare_channels(first->channel, second->channel);
    return result ? result : strcmp(first->name, second->name);
}

// A pattern that matches nothing is more likely a slip than a question.
static bool check_channel(const input *input, const char *pattern) {
    const weft_catalog *catalog = &input->capture->catalog;
    for (uint32_t i = 0; i < weft_catalog_channel_count(catalog); i++) {
        if (weft_text_matches(pattern, weft_catalog_channel_name(catalog, i))) {
            return true;
        }
    }
    return weft_fail("%s has no channel \"%s\"; `weft info` lists them", input->path, pattern);
}

bool figures_check_track(const input *input, const char *pattern) {
    weft_track_list tracks = {0};
    const bool listed = weft_tracks_list(weft_frames_all(&input->snapshot), input->memory, &tracks);
    bool found = false;
    for (size_t i = 0; i < tracks.count; i++) {
        weft_track_name fallback;
        found |= weft_text_matches(
            pattern, weft_track_label(input->snapshot.catalog, &tracks.items[i], &fallback));
    }
    weft_array_release(input->memory, &tracks);
    return !listed ? input_lacks_memory(input)
                   : found || weft_fail("%s has no track \"%s\"; `weft info` lists them",
                                        input->path, pattern);
}

bool figures_zones(const input *input, const arguments *arguments, weft_zone_summary_list *out) {
    const weft_zone_filter filter = {arguments->given[OPTION_CHANNEL],
                                     arguments->given[OPTION_TRACK]};
    zone_order order = {.catalog = input->snapshot.catalog};
    if (!option_choice(OPTION_SORT, arguments->given[OPTION_SORT], SORT_KEYS, &order.key) ||
        (filter.channel && !check_channel(input, filter.channel)) ||
        (filter.track && !figures_check_track(input, filter.track))) {
        return false;
    }
    if (!weft_zones_summarise(input->frames, filter, input->memory, out) ||
        !weft_array_sort(input->memory, out, compare_zones, &order)) {
        return input_lacks_memory(input);
    }
    out->count = WEFT_MIN(out->count, arguments->top);
    return true;
}

void figures_json_spread(weft_json_writer *json, const weft_spread *spread) {
    weft_json_integer(json, "min_ns", spread->min_ns);
    weft_json_integer(json, "average_ns", spread->average_ns);
    weft_json_integer(json, "p50_ns", spread->p50_ns);
    weft_json_integer(json, "p95_ns", spread->p95_ns);
    weft_json_integer(json, "p99_ns", spread->p99_ns);
    weft_json_integer(json, "max_ns", spread->max_ns);
}

static uint64_t frame_number(const input *input, size_t index) {
    return input->snapshot.frames.items[input->frames.first + index].number;
}

void figures_json_frames(weft_json_writer *json, const input *input,
                         const weft_overview *overview) {
    weft_json_count(json, "frames", overview->frames);
    if (overview->frames) {
        weft_json_count(json, "first_frame", frame_number(input, 0));
        weft_json_count(json, "last_frame", frame_number(input, overview->frames - 1));
    } else {
        weft_json_literal(json, "first_frame", "null");
        weft_json_literal(json, "last_frame", "null");
    }
    weft_json_integer(json, "duration_ns", overview->duration_ns);
    weft_json_open(json, "frame_time", '{');
    figures_json_spread(json, &overview->frame_time);
    weft_json_close(json, '}');
    weft_json_flag(json, "complete", !input->capture->missing[0]);
}

bool figures_json_print(weft_json_writer *json) {
    weft_json_close(json, '}');
    weft_buffer_append(&json->text, "\n", 1);
    return terminal_print(&json->text);
}

void figures_describe_frames(weft_buffer *out, const input *input, const weft_overview *overview) {
    weft_buffer_printf(out, "%" PRIu64, overview->frames);
    if (overview->frames) {
        weft_buffer_printf(out, " (%" PRIu64 "-%" PRIu64 ")", frame_number(input, 0),
                           frame_number(input, overview->frames - 1));
    }
    weft_buffer_printf(out, "%s in %s",
                       overview->frames < input->frames.count ? " and one unfinished," : "",
                       weft_format_duration(overview->duration_ns).text);
}

void figures_describe_spread(weft_buffer *out, const weft_spread *spread) {
    weft_buffer_printf(
        out, "median %s, p95 %s, p99 %s, max %s", weft_format_duration(spread->p50_ns).text,
        weft_format_duration(spread->p95_ns).text, weft_format_duration(spread->p99_ns).text,
        weft_format_duration(spread->max_ns).text);
}
