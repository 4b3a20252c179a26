// Gives every slice a lane on which it nests. One that overlaps its neighbours moves to another
// lane of its owner, so that no time is cut off. The result is a list of actions in order of time.
#include "base/error.h"
#include "base/sort.h"
#include "formats/trace.h"

#define NO_SLICE UINT32_MAX

// Writers round "ts" and "dur" apart, to whole microseconds, so an end may be off by this much.
enum { ROUNDING_NS = 1000 };

typedef struct lane_state {
    uint32_t top; // the innermost open slice
    uint32_t depth;
} lane_state;

typedef struct busy_lane {
    int64_t until;
    uint32_t lane;
} busy_lane;

typedef struct placer {
    trace *trace;
    WEFT_ARRAY(uint32_t) parents; // of each slice
    WEFT_ARRAY(lane_state) lanes;
    // For the owner in hand:
    WEFT_ARRAY(busy_lane) heap; // its lanes that are handed out in turn, the soonest free first
    weft_map lane_of_group;     // where each group last had to go
    uint32_t lane_count;
} placer;

static bool add_action(trace *trace, int64_t time, trace_action_kind kind, uint32_t lane,
                       size_t index) {
    const trace_action action = {time, (uint32_t)index, (uint16_t)lane, (uint8_t)kind};
    return weft_array_append(trace->memory, &trace->actions, action) || trace_lacks_memory(trace);
}

// Ends the lane's slices that are over by `time`.
static bool drain_lane(placer *placer, uint32_t lane, int64_t time) {
    lane_state *state = &placer->lanes.items[lane];
    for (; state->depth; state->depth--, state->top = placer->parents.items[state->top]) {
        const int64_t end = placer->trace->slices.items[state->top].end;
        if (end > time) {
            break;
        }
        if (!add_action(placer->trace, end, ACTION_END, lane, state->top)) {
            return false;
        }
    }
    return true;
}

// Whether the slice fits inside what is open on a drained lane.
static bool nests_in(const placer *placer, uint32_t lane, const trace_slice *slice) {
    const lane_state *state = &placer->lanes.items[lane];
    const trace_slice *parent = state->depth ? &placer->trace->slices.items[state->top] : NULL;
    return parent && parent->group == slice->group && parent->end >= slice->end &&
           state->depth < TRACE_MAX_DEPTH;
}

static bool add_lane(placer *placer, uint32_t owner, uint32_t number) {
    trace *trace = placer->trace;
    if (trace->lanes.count == TRACE_MAX_LANES) {
        return weft_fail(
            "%s is too large: its threads and overlapping slices need more than %d lanes",
            trace->options.name, TRACE_MAX_LANES);
    }
    return (weft_array_append(trace->memory, &trace->lanes, ((trace_lane){owner, number})) &&
            weft_array_append(trace->memory, &placer->lanes, ((lane_state){NO_SLICE, 0}))) ||
           trace_lacks_memory(trace);
}

// Puts `entry` in the heap's place `at`, and moves it to where it belongs.
static void settle_in_heap(placer *placer, size_t at, busy_lane entry) {
    busy_lane *heap = placer->heap.items;
    for (; at && heap[(at - 1) / 2].until > entry.until; at = (at - 1) / 2) {
        heap[at] = heap[(at - 1) / 2];
    }
    for (size_t child; (child = 2 * at + 1) < placer->heap.count; at = child) {
        child += child + 1 < placer->heap.count && heap[child + 1].until < heap[child].until;
        if (heap[child].until >= entry.until) {
            break;
        }
        heap[at] = heap[child];
    }
    heap[at] = entry;
}

// A lane on which the slice is outermost. An async owner's first lane is handed out like the rest.
static bool take_free_lane(placer *placer, const trace_slice *slice, uint32_t *lane) {
    trace *trace = placer->trace;
    if (placer->heap.count && placer->heap.items->until <= slice->begin) {
        *lane = placer->heap.items->lane;
        settle_in_heap(placer, 0, (busy_lane){slice->end, *lane});
        return drain_lane(placer, *lane, slice->begin);
    }
    const bool first = !placer->heap.count && trace->owners.items[slice->owner].async;
    *lane = first ? slice->owner : (uint32_t)trace->lanes.count;
    if (!first && !add_lane(placer, slice->owner, ++placer->lane_count)) {
        return false;
    }
    if (!weft_array_reserve(trace->memory, &placer->heap, placer->heap.count + 1)) {
        return trace_lacks_memory(trace);
    }
    settle_in_heap(placer, placer->heap.count++, (busy_lane){slice->end, *lane});
    return true;
}

static void trim_slice(trace *trace, trace_slice *slice, int64_t end) {
    trace->report.notes[NOTE_ROUNDED] += !slice->trimmed;
    slice->trimmed = (uint16_t)WEFT_MIN(slice->trimmed + slice->end - end, 16 * ROUNDING_NS);
    slice->end = end;
}

// Whether only rounding can have made the slice end after `outer`. One of the same name and length
// is another call beside it, and a beginning and an end that were written apart are exact.
static bool overshoots_by_rounding(const trace_slice *slice, const trace_slice *outer) {
    const int64_t outer_end = outer->end + outer->trimmed;
    const bool is_twin =
        slice->site == outer->site && slice->end - slice->begin >= outer_end - outer->begin;
    return slice->end != TRACE_NEVER && slice->end - outer_end <= ROUNDING_NS && !is_twin &&
           (slice->edge == EDGE_WHOLE || outer->edge == EDGE_WHOLE);
}

// Makes the slice nest on its thread's drained lane, if rounding is all that stands in the way. It
// may end just after its parent, and begin just before the slices ahead of it end.
static void mend_rounding(placer *placer, trace_slice *slice) {
    trace *trace = placer->trace;
    const lane_state *lane = &placer->lanes.items[slice->owner];
    uint32_t at = lane->top, ahead = 0;
    for (; ahead < lane->depth; ahead++, at = placer->parents.items[at]) {
        const trace_slice *open = &trace->slices.items[at];
        if (open->end >= slice->end) {
            break;
        }
        const int64_t overlap = open->end - slice->begin;
        const bool may_follow = overlap <= ROUNDING_NS && open->edge == EDGE_WHOLE;
        if (overshoots_by_rounding(slice, open) &&
            (!may_follow || slice->end - open->end <= overlap)) {
            trim_slice(trace, slice, open->end);
            break;
        }
        if (!may_follow) {
            return;
        }
    }
    for (at = lane->top; ahead; ahead--, at = placer->parents.items[at]) {
        trim_slice(trace, &trace->slices.items[at], slice->begin);
    }
}

static bool choose_lane(placer *placer, trace_slice *slice, uint32_t *lane) {
    trace *trace = placer->trace;
    const uint32_t home = slice->owner;
    const bool async = trace->owners.items[home].async;
    uint32_t *last =
        weft_map_insert(&placer->lane_of_group, (weft_map_key){slice->group, home + 1});
    if (!last) {
        return trace_lacks_memory(trace);
    }
    const uint32_t other = *last ? *last - 1 : home;
    if (!drain_lane(placer, home, slice->begin) || !drain_lane(placer, other, slice->begin)) {
        return false;
    }
    if (!async && !nests_in(placer, other, slice)) {
        mend_rounding(placer, slice);
        if (!drain_lane(placer, home, slice->begin)) {
            return false;
        }
    }
    const lane_state *at_home = &placer->lanes.items[home];
    const bool fits_home = !async && (!at_home->depth || nests_in(placer, home, slice));
    // Where it fits both, it belongs to the slice that began later.
    if (nests_in(placer, other, slice) &&
        (!fits_home || !at_home->depth || placer->lanes.items[other].top > at_home->top)) {
        *lane = other;
    } else if (fits_home) {
        *lane = home;
    } else if (take_free_lane(placer, slice, lane)) {
        *last = *lane + 1;
        trace->report.notes[NOTE_OVERLAPPING] += !async;
    } else {
        return false;
    }
    return true;
}

static bool place_slices(placer *placer) {
    trace *trace = placer->trace;
    for (uint32_t i = 0; i < trace->slices.count; i++) {
        trace_slice *slice = &trace->slices.items[i];
        if (!i || slice->owner != slice[-1].owner) {
            placer->heap.count = 0;
            placer->lane_count = 1;
        }
        uint32_t lane = 0;
        if (!choose_lane(placer, slice, &lane) ||
            !add_action(trace, slice->begin, ACTION_BEGIN, lane, i)) {
            return false;
        }
        lane_state *state = &placer->lanes.items[lane];
        placer->parents.items[i] = state->top;
        *state = (lane_state){i, state->depth + 1};
    }
    for (uint32_t lane = 0; lane < trace->lanes.count; lane++) {
        // What never ends stays open, but it may hold slices that do.
        if (!drain_lane(placer, lane, TRACE_NEVER - 1)) {
            return false;
        }
    }
    return true;
}

// When the next slice begins on the point's thread, or the point's own time if none does.
static int64_t next_slice_time(const trace *trace, const trace_point *point) {
    const trace_slice *slices = trace->slices.items;
    size_t next;
    WEFT_SEARCH(next, trace->slices.count,
                slices[next].owner > point->owner ||
                    (slices[next].owner == point->owner && slices[next].begin >= point->time));
    return next < trace->slices.count && slices[next].owner == point->owner ? slices[next].begin
                                                                            : point->time;
}

static bool place_points(trace *trace) {
    for (size_t i = 0; i < trace->points.count; i++) {
        const trace_point *point = &trace->points.items[i];
        const int64_t time =
            point->flow_role & FLOW_BINDS_TO_NEXT ? next_slice_time(trace, point) : point->time;
        if (!add_action(trace, time, ACTION_POINT, point->owner, i)) {
            return false;
        }
    }
    for (size_t i = 0; i < trace->samples.count; i++) {
        const trace_sample *sample = &trace->samples.items[i];
        if (!add_action(trace, sample->time, ACTION_SAMPLE, sample->owner, i)) {
            return false;
        }
    }
    return true;
}

static int compare_slices(const void *left, const void *right, void *context) {
    const trace_slice *a = left, *b = right;
    (void)context;
    return a->owner != b->owner   ? WEFT_ORDER(a->owner, b->owner)
           : a->begin != b->begin ? WEFT_ORDER(a->begin, b->begin)
                                  : WEFT_ORDER(b->end, a->end);
}

static int compare_actions(const void *a, const void *b, void *context) {
    (void)context;
    return WEFT_ORDER(((const trace_action *)a)->time, ((const trace_action *)b)->time);
}

// No later mark ends the last frame. A slice may mark only a frame's start, so its own end is taken
// for the frame's only if it is as long as the frame before, and so might be a slow one.
static bool end_last_marked_frame(trace *trace) {
    trace_frame_end last = {0};
    int64_t previous = 0;
    for (size_t i = 0; i < trace->frame_ends.count; i++) {
        const trace_frame_end *end = &trace->frame_ends.items[i];
        previous =
            end->time == last.time ? previous : WEFT_MAX(previous, WEFT_MIN(end->time, last.time));
        last = end->time >= last.time ? *end : last;
    }
    for (size_t i = 0; i < trace->slices.count; i++) {
        const trace_slice *slice = &trace->slices.items[i];
        if (slice->begin == last.time && slice->end != TRACE_NEVER &&
            slice->end - slice->begin >= last.time - previous &&
            strcmp(weft_catalog_name(&trace->capture->catalog, slice->site),
                   trace->options.frame_mark) == 0) {
            last.time = slice->end;
            return weft_array_append(trace->memory, &trace->frame_ends, last) ||
                   trace_lacks_memory(trace);
        }
    }
    return true;
}

static bool place_frames(trace *trace) {
    if (trace->options.frame_mark && !end_last_marked_frame(trace)) {
        return false;
    }
    for (size_t i = 0; i < trace->frame_ends.count; i++) {
        if (!add_action(trace, trace->frame_ends.items[i].time, ACTION_END_FRAME, 0, i)) {
            return false;
        }
    }
    for (size_t i = 0; i < trace->sections.count; i++) {
        if (!add_action(trace, trace->sections.items[i].time, ACTION_SECTION, 0, i)) {
            return false;
        }
    }
    return true;
}

static bool place_everything(placer *placer) {
    trace *trace = placer->trace;
    if (!weft_array_sort(trace->memory, &trace->slices, compare_slices, NULL)) {
        return trace_lacks_memory(trace);
    }
    if (!weft_array_reserve(trace->memory, &placer->parents, trace->slices.count)) {
        return trace_lacks_memory(trace);
    }
    for (uint32_t owner = 0; owner < trace->owners.count; owner++) {
        if (!add_lane(placer, owner, 1)) {
            return false;
        }
    }
    // The sort is stable, so at one time a frame ends first and points come last.
    if (!place_frames(trace)) {
        return false;
    }
    if (!place_slices(placer)) {
        return false;
    }
    if (!place_points(trace)) {
        return false;
    }
    if (!weft_array_sort(trace->memory, &trace->actions, compare_actions, NULL)) {
        return trace_lacks_memory(trace);
    }
    return true;
}

bool trace_place(trace *trace) {
    placer placer = {.trace = trace};
    weft_map_init(&placer.lane_of_group, trace->memory, sizeof(uint32_t), SIZE_MAX);
    const bool placed = place_everything(&placer);
    weft_array_release(trace->memory, &placer.parents);
    weft_array_release(trace->memory, &placer.lanes);
    weft_array_release(trace->memory, &placer.heap);
    weft_map_release(&placer.lane_of_group);
    return placed;
}
