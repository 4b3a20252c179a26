// Adds a block to a breakdown zone by zone, for call trees for chosen tracks, and for ranges that
// cut through it. By channel there are no paths, and a row stands for one.
#include "query/breakdown_rows.h"
#include "query/call.h"

typedef struct path_reading {
    weft_breakdown *breakdown;
    const weft_block *block;
    int64_t begin, end; // what counts
} path_reading;

// How many names, read from the innermost outwards, two paths have in common.
static uint32_t count_common_callers(const weft_call_path *paths, uint32_t a, uint32_t b) {
    uint32_t count = 0;
    for (; a && b && count < WEFT_BREAKDOWN_CALLERS && paths[a].site == paths[b].site; count++) {
        a = paths[a].parent;
        b = paths[b].parent;
    }
    return count;
}

// How many of a path's rows in a bottom-up tree are also those of a call that is around it.
static uint32_t count_repeated_rows(const weft_call_path *paths, uint32_t path) {
    uint32_t most = 0;
    for (uint32_t outer = paths[path].parent; outer && most < WEFT_BREAKDOWN_CALLERS;
         outer = paths[outer].parent) {
        const uint32_t common = count_common_callers(paths, path, outer);
        most = WEFT_MAX(most, common);
    }
    return most;
}

static void give_path_rows(weft_breakdown *breakdown, uint32_t index, bool reentered) {
    weft_call_path *paths = breakdown->paths.items, *path = &paths[index];
    if (breakdown->request.shape == WEFT_TOP_DOWN) {
        path->row = weft_breakdown_child_row(breakdown, paths[path->parent].row, path->site);
        path->fresh_rows = 1;
        return;
    }
    uint32_t count = 0;
    for (uint32_t at = index; at && count < WEFT_BREAKDOWN_CALLERS; at = paths[at].parent) {
        const uint32_t row = weft_breakdown_child_row(breakdown, path->row, paths[at].site);
        if (!row) {
            break;
        }
        path->row = row;
        count++;
    }
    const uint32_t repeated = reentered ? count_repeated_rows(paths, index) : 0;
    path->fresh_rows = count - WEFT_MIN(repeated, count);
}

static uint32_t add_call_path(weft_breakdown *breakdown, weft_map_key key, weft_call_path path,
                              bool reentered) {
    const uint32_t index = (uint32_t)breakdown->paths.count;
    if (index == WEFT_BREAKDOWN_ROWS ||
        !weft_array_reserve(breakdown->memory, &breakdown->paths, index + 1)) {
        return 0;
    }
    breakdown->paths.items[index] = path;
    give_path_rows(breakdown, index, reentered);
    uint32_t *slot =
        breakdown->paths.items[index].row ? weft_map_insert(&breakdown->children, key) : NULL;
    if (!slot) {
        return 0;
    }
    breakdown->paths.count++;
    return *slot = index;
}

// 0 when there is no room for it.
static uint32_t child_path(weft_breakdown *breakdown, uint32_t parent, const weft_span *span) {
    if (breakdown->request.shape == WEFT_BY_CHANNEL) {
        return weft_breakdown_zone_row(breakdown, weft_span_site(span));
    }
    const uint32_t site = weft_catalog_canonical(breakdown->catalog, weft_span_site(span));
    const uint32_t recent = breakdown->paths.items[parent].last_child;
    if (recent && breakdown->paths.items[recent].site == site) {
        return recent;
    }
    const weft_map_key key = {(uint64_t)parent << 32 | site, 2};
    const uint32_t *known = weft_map_find(&breakdown->children, key);
    if (known) {
        return breakdown->paths.items[parent].last_child = *known;
    }
    const uint32_t added =
        add_call_path(breakdown, key, (weft_call_path){.site = site, .parent = parent},
                      span->what & WEFT_SPAN_REENTERED);
    breakdown->incomplete |= !added;
    return added;
}

static uint32_t row_of_path(const weft_breakdown *breakdown, uint32_t path) {
    return breakdown->request.shape == WEFT_BY_CHANNEL ? path : breakdown->paths.items[path].row;
}

// The next row that shares the figures of `row`, or 0.
static uint32_t next_sharing_row(const weft_breakdown *breakdown, uint32_t row) {
    return breakdown->request.shape == WEFT_BOTTOM_UP ? breakdown->rows.items[row].parent : 0;
}

// Rows after the first `fresh_rows` take the call as reentered.
WEFT_ALWAYS_INLINE void charge_path(weft_breakdown *breakdown, uint32_t path, weft_total *total,
                                    uint32_t fresh_rows) {
    for (uint32_t row = row_of_path(breakdown, path), count = 0; row;
         row = next_sharing_row(breakdown, row), count++) {
        if (count == fresh_rows) {
            total->reentered_ns = total->total_ns;
            total->total_ns = total->suspended_ns = 0;
        }
        weft_row_charge(weft_breakdown_row_in_frame(breakdown, row, breakdown->frame), total);
    }
}

static void take_from_self(weft_breakdown *breakdown, uint32_t path, int64_t ns) {
    if (path && ns) {
        charge_path(breakdown, path, &(weft_total){.self_ns = -ns}, 0);
    }
}

static uint32_t *path_slot(const path_reading *reading, const weft_span *span) {
    return &reading->breakdown->path_of_span.items[span - reading->block->spans];
}

// Returns the running time that it charged.
static int64_t add_span_to_path(const path_reading *reading, const weft_track *track,
                                const weft_span *span, uint32_t parent) {
    weft_breakdown *breakdown = reading->breakdown;
    const weft_block *block = reading->block;
    const int64_t begin = WEFT_MAX(weft_span_begin(block, span), reading->begin);
    const int64_t end = WEFT_MIN(weft_span_end(block, span), reading->end);
    const bool begins_inside = begin == weft_span_begin(block, span) && begin < reading->end;
    const uint32_t path = begin < end || begins_inside ? child_path(breakdown, parent, span) : 0;
    *path_slot(reading, span) = path;
    if (!path) {
        return 0;
    }
    const int64_t running = track->kind == WEFT_TRACK_FIBER
                                ? weft_track_running_ns(block, track, begin, end)
                                : end - begin;
    // A call under way when a range begins has no earlier block to be counted in.
    const bool counted = span->what & WEFT_SPAN_CONTINUED ? begin == reading->begin
                                                          : !(span->what & WEFT_SPAN_UNCOUNTED);
    const bool was_parked = span->what & WEFT_SPAN_CONTINUED && reading->end == INT64_MAX;
    weft_total total = {.calls = counted,
                        .total_ns = running,
                        .self_ns = running,
                        .suspended_ns =
                            end - begin - running + (was_parked ? track->parked_ns : 0)};
    charge_path(breakdown, path, &total,
                breakdown->request.shape == WEFT_BY_CHANNEL
                    ? !(span->what & WEFT_SPAN_REENTERED)
                    : breakdown->paths.items[path].fresh_rows);
    return running;
}

// The same by channel, for a whole call that is neither reentered nor on a fiber, as most are.
static int64_t add_plain_span(const path_reading *reading, const weft_span *span) {
    weft_breakdown *breakdown = reading->breakdown;
    const uint32_t row = weft_breakdown_zone_row(breakdown, weft_span_site(span));
    const int64_t ns = span->end - span->begin;
    *path_slot(reading, span) = row;
    weft_row_charge(weft_breakdown_row_in_frame(breakdown, row, breakdown->frame),
                    &(weft_total){.calls = 1, .total_ns = ns, .self_ns = ns});
    return ns;
}

// The column above has been added.
static void add_column_to_paths(const path_reading *reading, const weft_track *track,
                                uint32_t depth) {
    const weft_spans spans = weft_block_column(reading->block, track, depth);
    const weft_span *next_parent = weft_block_column(reading->block, track, depth - 1).items;
    const uint32_t unusual =
        WEFT_SPAN_CONTINUED | WEFT_SPAN_CONTINUES | WEFT_SPAN_UNCOUNTED | WEFT_SPAN_REENTERED;
    const bool by_channel = reading->breakdown->request.shape == WEFT_BY_CHANNEL;
    const bool plain = by_channel && reading->end == INT64_MAX && track->kind != WEFT_TRACK_FIBER;
    uint32_t parent = 0;
    int64_t children_ns = 0;
    for (const weft_span *span = spans.items; span < spans.items + spans.count; span++) {
        if (depth > 1 && (span->what & WEFT_SPAN_FIRST_CHILD)) {
            take_from_self(reading->breakdown, parent, children_ns);
            while (!(next_parent->what & WEFT_SPAN_PARENT)) {
                next_parent++;
            }
            parent = *path_slot(reading, next_parent++);
            children_ns = 0;
        }
        if (plain && !(span->what & unusual)) {
            children_ns += add_plain_span(reading, span);
        } else if (depth > 1 && !by_channel && !parent) {
            *path_slot(reading, span) = 0;
        } else {
            children_ns += add_span_to_path(reading, track, span, parent);
        }
    }
    take_from_self(reading->breakdown, parent, children_ns);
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
        take_from_self(reading->breakdown, host, end - begin);
    }
}

static void add_counts_to_paths(const path_reading *reading) {
    weft_breakdown *breakdown = reading->breakdown;
    const weft_block *block = reading->block;
    for (const weft_event *event = block->events; event < block->events + block->event_count;
         event++) {
        const int64_t time = weft_event_time(block, event);
        if (event->kind != WEFT_EVENT_COUNT || !event->depth || time < reading->begin ||
            time >= reading->end ||
            !weft_breakdown_wants_track(breakdown, &block->tracks[event->track])) {
            continue;
        }
        const weft_spans spans =
            weft_block_column(block, &block->tracks[event->track], event->depth);
        const uint32_t path =
            event->span < spans.count ? *path_slot(reading, &spans.items[event->span]) : 0;
        for (uint32_t row = row_of_path(breakdown, path); row;
             row = next_sharing_row(breakdown, row)) {
            weft_breakdown_count(breakdown, row, event);
        }
    }
}

static bool make_room_for_block(weft_breakdown *breakdown, const weft_block *block) {
    size_t span_count = 0;
    for (const weft_track *track = block->tracks; track < block->tracks + block->track_count;
         track++) {
        for (uint32_t depth = 0; depth < track->column_count; depth++) {
            const weft_column *column = &block->columns[track->first_column + depth];
            span_count = WEFT_MAX(span_count, (size_t)column->first + column->count);
        }
    }
    if (!weft_array_reserve(breakdown->memory, &breakdown->path_of_span, span_count)) {
        return false;
    }
    return breakdown->paths.count ||
           weft_array_append(breakdown->memory, &breakdown->paths, (weft_call_path){0});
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
        if (!weft_breakdown_wants_track(breakdown, track)) {
            continue;
        }
        for (uint32_t depth = 1; depth < track->column_count; depth++) {
            add_column_to_paths(&reading, track, depth);
            zones += weft_block_column(block, track, depth).count;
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
