// Adds a block to a breakdown zone by zone, for call trees and for ranges that cut through it.
#include "history/tree.h"
#include "query/breakdown.h"
#include "query/call.h"

typedef struct path_reading {
    weft_breakdown *breakdown;
    const weft_block *block;
    int64_t begin, end; // what counts
} path_reading;

static uint32_t row_for_new_path(weft_breakdown *breakdown, uint32_t parent, uint32_t site) {
    const weft_call_path *paths = breakdown->paths.items;
    if (breakdown->request.shape == WEFT_BY_CHANNEL) {
        return weft_breakdown_zone_row(breakdown, site);
    }
    if (breakdown->request.shape == WEFT_TOP_DOWN) {
        return weft_breakdown_child_row(breakdown, paths[parent].row, site);
    }
    uint32_t row = weft_breakdown_child_row(breakdown, 0, site);
    for (int depth = 1; row && parent && depth < WEFT_BREAKDOWN_CALLERS; depth++) {
        const uint32_t caller = weft_breakdown_child_row(breakdown, row, paths[parent].site);
        if (!caller) {
            break;
        }
        row = caller;
        parent = paths[parent].parent;
    }
    return row;
}

// 0 when there is no room for it.
static uint32_t child_path(weft_breakdown *breakdown, uint32_t parent, uint32_t site) {
    site = weft_catalog_canonical(breakdown->catalog, site);
    const uint32_t recent = breakdown->paths.items[parent].last_child;
    if (recent && breakdown->paths.items[recent].site == site) {
        return recent;
    }
    const weft_map_key key = {(uint64_t)parent << 32 | site, 2};
    const uint32_t *known = weft_map_find(&breakdown->children, key);
    if (known) {
        return breakdown->paths.items[parent].last_child = *known;
    }
    const uint32_t index = (uint32_t)breakdown->paths.count;
    const uint32_t row =
        index < WEFT_BREAKDOWN_ROWS ? row_for_new_path(breakdown, parent, site) : 0;
    uint32_t *slot = row && weft_array_reserve(breakdown->memory, &breakdown->paths, index + 1)
                         ? weft_map_insert(&breakdown->children, key)
                         : NULL;
    if (!slot) {
        breakdown->incomplete = true;
        return 0;
    }
    breakdown->paths.items[breakdown->paths.count++] = (weft_call_path){site, parent, 0, row};
    return *slot = index;
}

// The next row that shares the figures of `row`, or 0.
static uint32_t next_sharing_row(const weft_breakdown *breakdown, uint32_t row) {
    return breakdown->request.shape == WEFT_BOTTOM_UP ? breakdown->rows.items[row].parent : 0;
}

static void charge_path(weft_breakdown *breakdown, uint32_t path, const weft_total *total) {
    for (uint32_t row = breakdown->paths.items[path].row; row;
         row = next_sharing_row(breakdown, row)) {
        weft_breakdown_charge(breakdown, row, total);
    }
}

static uint32_t *path_slot(const path_reading *reading, const weft_span *span) {
    return &reading->breakdown->path_of_span.items[span - reading->block->spans];
}

static void add_span_to_path(const path_reading *reading, const weft_tree_walk *walk) {
    weft_breakdown *breakdown = reading->breakdown;
    const weft_block *block = reading->block;
    uint32_t parent = 0;
    if (walk->depth > 1) {
        const weft_spans above = weft_block_column(block, walk->track, walk->depth - 1);
        parent = *path_slot(reading, &above.items[walk->next[walk->depth - 1] - 1]);
    }
    const int64_t begin = WEFT_MAX(weft_span_begin(block, walk->span), reading->begin);
    const int64_t end = WEFT_MIN(weft_span_end(block, walk->span), reading->end);
    const bool begins_inside = begin == weft_span_begin(block, walk->span) && begin < reading->end;
    const bool wanted = (begin < end || begins_inside) && (parent || walk->depth == 1);
    const uint32_t path = wanted ? child_path(breakdown, parent, weft_span_site(walk->span)) : 0;
    *path_slot(reading, walk->span) = path;
    if (!path) {
        return;
    }
    const int64_t running = weft_track_running_ns(block, walk->track, begin, end);
    // A call under way when a range begins has no earlier block to be counted in.
    const bool counted = walk->span->what & WEFT_SPAN_CONTINUED
                             ? begin == reading->begin
                             : !(walk->span->what & WEFT_SPAN_UNCOUNTED);
    charge_path(breakdown, path,
                &(weft_total){.calls = counted,
                              .total_ns = running,
                              .self_ns = running,
                              .suspended_ns = end - begin - running});
    charge_path(breakdown, parent, &(weft_total){.self_ns = -running});
}

// The time that a thread spent in a fiber is not the self time of the zone that hosted it.
static void take_out_hosted_time(const path_reading *reading, const weft_track *thread) {
    const weft_block *block = reading->block;
    const weft_spans runs = weft_block_column(block, thread, 0);
    for (const weft_span *run = runs.items; run < runs.items + runs.count; run++) {
        const int64_t begin = WEFT_MAX(weft_span_begin(block, run), reading->begin);
        const int64_t end = WEFT_MIN(weft_span_end(block, run), reading->end);
        uint32_t host = 0;
        for (uint32_t depth = 1; begin < end && depth < thread->column_count; depth++) {
            const weft_spans spans = weft_block_column(block, thread, depth);
            const uint32_t at = weft_spans_find(block, spans, begin);
            if (at == spans.count || weft_span_begin(block, &spans.items[at]) > begin) {
                break;
            }
            host = *path_slot(reading, &spans.items[at]);
        }
        charge_path(reading->breakdown, host, &(weft_total){.self_ns = begin - end});
    }
}

static void add_counts_to_paths(const path_reading *reading) {
    weft_breakdown *breakdown = reading->breakdown;
    const weft_block *block = reading->block;
    for (const weft_event *event = block->events; event < block->events + block->event_count;
         event++) {
        const int64_t time = weft_event_time(block, event);
        if (event->kind != WEFT_EVENT_COUNT || !event->depth || time < reading->begin ||
            time >= reading->end) {
            continue;
        }
        const weft_spans spans =
            weft_block_column(block, &block->tracks[event->track], event->depth);
        const uint32_t path =
            event->span < spans.count ? *path_slot(reading, &spans.items[event->span]) : 0;
        for (uint32_t row = breakdown->paths.items[path].row; row;
             row = next_sharing_row(breakdown, row)) {
            weft_breakdown_count(breakdown, row, event);
        }
    }
}

static bool make_room_for_block(weft_breakdown *breakdown, const weft_block *block) {
    size_t span_count = 0, column_count = 1;
    for (const weft_track *track = block->tracks; track < block->tracks + block->track_count;
         track++) {
        column_count = WEFT_MAX(column_count, track->column_count);
        for (uint32_t depth = 0; depth < track->column_count; depth++) {
            const weft_column *column = &block->columns[track->first_column + depth];
            span_count = WEFT_MAX(span_count, (size_t)column->first + column->count);
        }
    }
    weft_memory *memory = breakdown->memory;
    return weft_array_reserve(memory, &breakdown->path_of_span, span_count) &&
           weft_array_reserve(memory, &breakdown->walk_room, column_count) &&
           (breakdown->paths.count ||
            weft_array_append(memory, &breakdown->paths, (weft_call_path){0}));
}

size_t weft_call_paths_add(weft_breakdown *breakdown, const weft_block *block) {
    const weft_breakdown_request *request = &breakdown->request;
    const bool window = request->end > request->begin;
    const path_reading reading = {breakdown, block, window ? request->begin : INT64_MIN,
                                  window ? request->end : INT64_MAX};
    if (block->end <= reading.begin || block->begin >= reading.end) {
        return 0;
    }
    if (!make_room_for_block(breakdown, block)) {
        breakdown->incomplete = true;
        return 0;
    }
    size_t zones = 0;
    for (const weft_track *track = block->tracks; track < block->tracks + block->track_count;
         track++) {
        for (weft_tree_walk walk = weft_tree_start(block, track, breakdown->walk_room.items);
             weft_tree_next(&walk); zones++) {
            add_span_to_path(&reading, &walk);
        }
        if (track->kind == WEFT_TRACK_THREAD) {
            take_out_hosted_time(&reading, track);
        }
    }
    if (request->counters) {
        add_counts_to_paths(&reading);
    }
    return zones;
}
