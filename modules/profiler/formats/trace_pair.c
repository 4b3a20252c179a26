// Pairs beginnings with ends, in order of time whatever their order in the file: of slices, and
// of flows.
#include "base/sort.h"
#include "formats/trace.h"

// How far down the open slices a named end looks for its beginning.
enum { PAIR_SEARCH_DEPTH = 1024 };

typedef WEFT_ARRAY(uint32_t) index_list;

static int compare_edges(const void *left, const void *right, void *context) {
    const trace_slice *slices = context;
    const trace_slice *a = &slices[*(const uint32_t *)left], *b = &slices[*(const uint32_t *)right];
    return a->group != b->group ? WEFT_ORDER(a->group, b->group) : WEFT_ORDER(a->begin, b->begin);
}

// The place in `open` of the innermost slice with the end's name, in its process if there is a
// choice, or the count if there is none. Equal names in a catalog are one string.
static size_t find_beginning(const trace *trace, const index_list *open, const trace_slice *end) {
    const weft_catalog *catalog = &trace->capture->catalog;
    size_t found = open->count;
    for (size_t i = open->count; i-- && open->count - i <= PAIR_SEARCH_DEPTH;) {
        const trace_slice *slice = &trace->slices.items[open->items[i]];
        if (!end->site ||
            weft_catalog_name(catalog, slice->site) == weft_catalog_name(catalog, end->site)) {
            if (slice->owner == end->owner) {
                return i;
            }
            found = found == open->count ? i : found;
        }
    }
    return found;
}

static void close_slice(trace *trace, index_list *open, size_t place, const trace_slice *end) {
    trace_slice *slice = &trace->slices.items[open->items[place]];
    slice->end = end->begin;
    slice->labels[1] = end->labels[0];
    open->count--;
    memmove(open->items + place, open->items + place + 1,
            (open->count - place) * sizeof *open->items);
}

// Takes the edges of one group at one time. An end that matches nothing waits for the others, as
// its beginning may be among them. Failing that, a thread's end closes whatever is innermost,
// since the format does not ask it to repeat the name.
static bool pair_moment(trace *trace, index_list *open, uint32_t *edges, size_t count) {
    size_t waiting = 0;
    for (size_t i = 0; i < count; i++) {
        const trace_slice *edge = &trace->slices.items[edges[i]];
        if (edge->edge == EDGE_BEGIN) {
            if (!weft_array_append(trace->memory, open, edges[i])) {
                return false;
            }
            continue;
        }
        const size_t place = find_beginning(trace, open, edge);
        if (place < open->count) {
            close_slice(trace, open, place, edge);
        } else {
            edges[waiting++] = edges[i];
        }
    }
    for (size_t i = 0; i < waiting; i++) {
        const trace_slice *end = &trace->slices.items[edges[i]];
        size_t place = find_beginning(trace, open, end);
        place -= place && place == open->count && !trace->owners.items[end->owner].async;
        if (place < open->count) {
            close_slice(trace, open, place, end);
        } else {
            trace->report.notes[NOTE_END_WITHOUT_BEGIN]++;
        }
    }
    return true;
}

static bool pair_slices(trace *trace) {
    trace_slice *slices = trace->slices.items;
    index_list edges = {0}, open = {0};
    bool paired = true;
    for (uint32_t i = 0; paired && i < trace->slices.count; i++) {
        paired = slices[i].edge == EDGE_WHOLE || weft_array_append(trace->memory, &edges, i);
    }
    paired = paired && weft_array_sort(trace->memory, &edges, compare_edges, slices);
    for (size_t first = 0, next = 0; paired && first < edges.count; first = next) {
        while (next < edges.count &&
               !compare_edges(&edges.items[first], &edges.items[next], slices)) {
            next++;
        }
        const bool ends_group = next == edges.count ||
                                slices[edges.items[next]].group != slices[edges.items[first]].group;
        paired = pair_moment(trace, &open, edges.items + first, next - first);
        open.count = ends_group ? 0 : open.count;
    }
    weft_array_release(trace->memory, &edges);
    weft_array_release(trace->memory, &open);
    size_t kept = 0;
    for (size_t i = 0; i < trace->slices.count; i++) {
        if (slices[i].edge != EDGE_END) {
            trace->report.notes[NOTE_NEVER_ENDED] += slices[i].end == TRACE_NEVER;
            slices[kept++] = slices[i];
        }
    }
    trace->slices.count = kept;
    return paired;
}

// Flows come last, by id and then by time. At one time a start comes before a step or an end.
static int compare_points(const void *left, const void *right, void *context) {
    const trace_point *a = left, *b = right;
    (void)context;
    if (!a->flow_role || !b->flow_role) {
        return WEFT_ORDER(a->flow_role != 0, b->flow_role != 0);
    }
    const int order =
        a->value != b->value ? WEFT_ORDER(a->value, b->value) : WEFT_ORDER(a->time, b->time);
    return order ? order
                 : WEFT_ORDER((a->flow_role & FLOW_ENDS) * 2 - (a->flow_role & FLOW_STARTS),
                              (b->flow_role & FLOW_ENDS) * 2 - (b->flow_role & FLOW_STARTS));
}

// A trace may use an id again, and a step carries a flow on. Each hop gets a number of its own.
static bool number_flows(trace *trace) {
    if (!weft_array_sort(trace->memory, &trace->points, compare_points, NULL)) {
        return false;
    }
    uint64_t id = 0, number = 0;
    for (size_t i = 0, count = trace->points.count; i < count; i++) {
        trace_point point = trace->points.items[i];
        if (!point.flow_role) {
            continue;
        }
        const bool is_first = !number || point.value != id;
        const trace_point *next = &trace->points.items[i + 1];
        const bool is_last =
            i + 1 == count || next->value != point.value || !(next->flow_role & FLOW_ENDS);
        // A step with nothing before it only starts a flow, and one with nothing after only ends
        // it.
        const bool starts = point.flow_role & FLOW_STARTS;
        const bool ends = (point.flow_role & FLOW_ENDS) && !(starts && is_first);
        number += !ends || is_first;
        id = point.value;
        trace->points.items[i].value = number;
        trace->points.items[i].kind = ends ? WEFT_EVENT_FLOW_END : WEFT_EVENT_FLOW_BEGIN;
        if (ends && starts && !is_last) {
            point.value = ++number;
            if (!weft_array_append(trace->memory, &trace->points, point)) {
                return false;
            }
        }
    }
    return true;
}

bool trace_pair(trace *trace) {
    if (!pair_slices(trace)) {
        return trace_lacks_memory(trace);
    }
    if (!number_flows(trace)) {
        return trace_lacks_memory(trace);
    }
    return true;
}
